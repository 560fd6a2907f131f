"""Runs git, and asks it what a repository tracks and where it is published."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from link_harvest.patterns import lazy_pattern
from link_harvest.sites.paths import original_of

RAW = ("-z", "--raw", "--no-renames")  # the form of a diff that `differences` reads

_TIMEOUT_SECONDS = 60
# A repository's own settings must not start a program, and a partial clone must not fetch what it lacks.
_GIT = ("git", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never")
# git sets these for a hook. They name one repository, and by paths from the directory that the hook started in.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_REMOTE_URL = lazy_pattern(r"(?:[a-z+]+://)?(?:[^@/]+@)?([\w-]+(?:\.[\w-]+)+)(?::\d+(?=/))?[:/]/?(.+?)(?:\.git)?/?")
_USUAL_BRANCHES = ("main", "master")


class GitError(Exception):
    """git did not do what it was asked. The message says why."""


class Remote(NamedTuple):
    host: str
    path: str  # such as `owner/name`
    branches: tuple[str, ...]  # the default one, or the usual names if the clone does not record it


class ChangedFile(NamedTuple):
    """A line of a raw diff. The ids and modes of an absent file are zeros."""

    old_mode: str
    new_mode: str
    old: str
    new: str
    status: str
    name: str  # the path from the repository's top


def run_git(top: Path, *arguments: str, stdin: bytes = b"", own_index: bool = False) -> bytes:
    """With `own_index`, a hook gets the index of the commit that is being made, which for `commit -a` is another."""
    import subprocess

    environment = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
    if own_index and (index := os.environ.get("GIT_INDEX_FILE")):
        environment["GIT_INDEX_FILE"] = index
    try:
        done = subprocess.run(
            [*_GIT, *arguments],
            cwd=original_of(top),
            env=environment,
            input=stdin,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            check=True,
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


def differences(output: bytes) -> Iterator[list[ChangedFile]]:
    """Parses raw diffs, of which a commit's id starts the next."""
    found: list[ChangedFile] = []
    entries = iter(fields(output))
    for field in entries:
        if field.startswith(":"):
            found.append(ChangedFile._make([*field[1:].split(), next(entries)]))
        else:
            yield found
            found = []
    yield found


def without_filters(top: Path) -> list[str]:
    """Returns the arguments that turn off the programs that git would run on each file of the work tree."""
    names = [name for name in fields(run_git(top, "config", "-z", "--list", "--name-only")) if name[:7] == "filter."]
    if any("=" in name for name in names):
        raise GitError("a filter with `=` in its name cannot be turned off. Rename it in git's settings")
    return [argument for name in names for argument in ("-c", f"{name}=")]


def blob_contents(top: Path, blobs: Sequence[str]) -> Iterator[bytes]:
    output, end = run_git(top, "cat-file", "--batch", stdin="\n".join(blobs).encode()) if blobs else b"", -1
    for blob in blobs:
        start = output.index(b"\n", end + 1) + 1
        size = output[end + 1 : start].split()[-1]
        if not size.isdigit():
            raise GitError(f"the clone lacks the object {blob}")
        end = start + int(size)
        yield output[start:end]


def local_objects(top: Path) -> set[str]:
    """In a partial clone, git gives up at the first object that it would have to fetch. These it has."""
    listed = run_git(top, "cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
    return set(listed.decode().split())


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
