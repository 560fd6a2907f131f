"""Runs git, and asks it what a repository tracks and where it is published."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from link_harvest.patterns import lazy_pattern

_TIMEOUT_SECONDS = 60
# A repository's own settings must not start a program, and a partial clone must not fetch what it lacks.
_GIT = ("git", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never")
_REMOTE_URL = lazy_pattern(r"(?:[a-z+]+://)?(?:[^@/]+@)?([\w-]+(?:\.[\w-]+)+)(?::\d+(?=/))?[:/]/?(.+?)(?:\.git)?/?")
_USUAL_BRANCHES = ("main", "master")


class GitError(Exception):
    """git did not do what it was asked. The message says why."""


class Remote(NamedTuple):
    host: str
    path: str  # such as `owner/name`
    branches: tuple[str, ...]  # the default one, or the usual names if the clone does not record it


def run_git(top: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    import subprocess

    try:
        done = subprocess.run(
            [*_GIT, *arguments], cwd=top, input=stdin, capture_output=True, timeout=_TIMEOUT_SECONDS, check=True
        )
    except subprocess.TimeoutExpired:
        raise GitError(f"it took over {_TIMEOUT_SECONDS} s") from None
    except subprocess.CalledProcessError as error:
        raise GitError(" ".join(error.stderr.decode(errors="replace").split()).rstrip(".")) from None
    except OSError as error:
        raise GitError(f"it cannot be run ({error.strerror})") from None
    return done.stdout


def fields(output: bytes) -> list[str]:
    """Splits the output of a command that was given `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def tracked_though_ignored(top: Path) -> set[Path]:
    """Returns those files, with the directories that they are in."""
    with suppress(GitError):
        files = [top / name for name in fields(run_git(top, "ls-files", "-z", "-ci", "--exclude-standard"))]
        return {path for file in files for path in (file, *file.parents)}
    return set()


def remotes(top: Path) -> Iterator[Remote]:
    with suppress(GitError):
        settings = fields(run_git(top, "config", "-z", "--local", "--get-regexp", r"^remote\..*\.url$"))
        heads = os.fsdecode(run_git(top, "for-each-ref", "--format=%(symref)", "refs/remotes/*/HEAD")).split()
        for key, _, url in (setting.partition("\n") for setting in settings):
            prefix = f"refs/remotes/{key.removeprefix('remote.').removesuffix('.url')}/"
            branches = tuple(head.removeprefix(prefix) for head in heads if head.startswith(prefix))
            if found := _REMOTE_URL.fullmatch(url):
                yield Remote(found[1].lower(), found[2], branches or _USUAL_BRANCHES)
