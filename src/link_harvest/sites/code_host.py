"""Knows the URLs that GitHub, GitLab, Gitea and Bitbucket give to a repository's files."""

import re
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from link_harvest.patterns import lazy_pattern
from link_harvest.sites.git import remotes
from link_harvest.sites.paths import absolute, is_within

_VIEWS = "blob|tree|raw|blame|edit|src"
_MAY_NAME_A_FILE = lazy_pattern(rf"/(?:{_VIEWS})/|//raw\.githubusercontent\.com/")


class HostedFile(NamedTuple):
    start: str  # the URL up to the path in the repository
    path: Path


class CodeHost:
    """The repository at `top`, as its remotes publish it."""

    def __init__(self, top: Path) -> None:
        self.top = top

    def file_of(self, url: str) -> HostedFile | None:
        """Returns what a URL names on the default branch, whether or not it exists."""
        found = self._start.match(url) if _MAY_NAME_A_FILE.search(url) and self._start else None
        if not found:
            return None
        path = absolute(self.top / unquote(re.split("[?#]", url[found.end() :])[0]).lstrip("/"))
        return HostedFile(found[0], path) if is_within(path, self.top) and "\0" not in str(path) else None

    @cached_property
    def _start(self) -> re.Pattern[str] | None:
        starts = []
        for host, path, branches in remotes(self.top):
            branch = rf"(?:refs/heads/|branch/)?(?:{'|'.join(map(re.escape, (*branches, 'HEAD')))})/"
            starts.append(rf"(?i:(?:www\.)?{re.escape(f'{host}/{path}')})/(?:-/)?(?:{_VIEWS})/{branch}")
            if host == "github.com":
                starts.append(rf"raw\.githubusercontent\.com/(?i:{re.escape(path)})/{branch}")
        return re.compile(f"https?://(?:{'|'.join(starts)})") if starts else None
