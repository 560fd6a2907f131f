"""Collects the paths that a site's host redirects, from the files that hosts read."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.config import read_optional
from link_harvest.sites.generators.files import text_of
from link_harvest.text.redirects_file import parse_redirects_file

_VARIABLE = lazy_pattern(r"(?:[:(*]|\[\.*\w).*")
# For each file, its lists of rules, and a rule's key for the path.
_HOST_FILES = {
    "netlify.toml": (("redirects",), "from"),
    "vercel.json": (("redirects", "rewrites"), "source"),
}


def redirected_by_host(directories: Iterable[Path]) -> Iterator[str]:
    """Yields globs of paths from the host's root."""
    for directory in directories:
        rules = parse_redirects_file(text_of(directory / "_redirects"))
        yield from as_globs(rule.source for rule in rules if (rule.status or 301) < 400)
        for name, (lists, key) in _HOST_FILES.items():
            settings = read_optional(directory / name)
            entries = (rule for each in lists for rule in settings.sections(each))
            yield from as_globs(rule.text(key) for rule in entries if not re.match("[45]", str(rule.get("status"))))


def as_globs(sources: Iterable[str]) -> Iterator[str]:
    """Takes all from a rule's first variable on as a wildcard. A rule for all paths says nothing of any one."""
    for source in sources:
        path = unquote(urlsplit(source).path if re.match(r"https?://[\w.-]+/", source) else source.partition("?")[0])
        start = "/" + _VARIABLE.sub("", path).lstrip("/")
        is_pattern = _VARIABLE.search(path)
        if start != "/":
            yield from (start + "*", start.rstrip("/")) if is_pattern else (start.rstrip("/"), start.rstrip("/") + "/")
