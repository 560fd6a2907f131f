"""Reads a repository's recent history from git: what each commit changed, and what is not committed yet."""

import hashlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from link_harvest import formats
from link_harvest.limits import MAX_PAGE_BYTES
from link_harvest.sites.git import (
    RAW,
    GitError,
    blob_contents,
    differences,
    fields,
    local_objects,
    run_git,
    without_filters,
)
from link_harvest.sites.paths import original_of

MAX_COMMITS = 2000
# These two follow HEAD as if they were commits. The first holds only the moves that `git mv` staged.
STAGED, WORK_TREE = "staged", "work tree"

_RAW = (*RAW, "--ignore-submodules")
_REGULAR_FILE = "100"  # the start of its mode


class Change(NamedTuple):
    """The ids of a file's content before and after a step. None where there is no file."""

    old: str | None
    new: str | None


class Step(msgspec.Struct, eq=False):
    """The difference between a commit and one of its parents."""

    commit: str
    parent: str
    changes: dict[str, Change]  # by the path from the repository's top


class GitHistory:
    """One repository. Each method may raise `GitError`."""

    def __init__(self, top: Path) -> None:
        self._top = original_of(top)
        self._on_disk: dict[str, Path] = {}  # content that git does not have yet, by its id
        self._local: set[str] | None = None  # in a partial clone, the objects that it has
        self.commits: dict[str, list[Step]] = {}  # parents first
        self.is_cut_off = False  # whether there are older commits than these
        if not self._git("rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--"):
            return
        lines = self._git("rev-list", "--topo-order", "--parents", f"--max-count={MAX_COMMITS}", "HEAD", "--")
        parents = {commit: rest for commit, *rest in map(str.split, reversed(lines.decode().splitlines()))}
        self._head = next(reversed(parents))
        self.is_cut_off = len(parents) == MAX_COMMITS or b"true" in self._git("rev-parse", "--is-shallow-repository")
        pairs = [(commit, parent) for commit in parents for parent in parents[commit]]
        asked = "".join(f"{commit} {parent}\n" for commit, parent in pairs).encode()
        diffs = _diffs(self._git("diff-tree", "--stdin", "--always", "-r", *_RAW, stdin=asked))
        next(diffs)  # nothing comes before the first commit's id
        for step in [*(Step(*pair, diff) for pair, diff in zip(pairs, diffs, strict=True)), *self._uncommitted()]:
            self.commits.setdefault(step.commit, []).append(step)

    def files_at(self, commit: str) -> dict[str, str]:
        """Returns the id of each file's content, by its path."""
        if commit == STAGED:
            files = self.files_at(self._head) | {
                name: new for name, (_, new) in self.commits[STAGED][0].changes.items()
            }
            return {name: blob for name, blob in files.items() if blob}
        entries = (entry.split("\t", 1) for entry in fields(self._git("ls-tree", "-r", "-z", commit)))
        return {name: about.split()[2] for about, name in entries if about.startswith(_REGULAR_FILE)}

    def contents(self, blobs: Collection[str]) -> Iterator[tuple[str, bytes | None]]:
        """Yields each id with its content; None if that is too large, or a partial clone lacks it."""
        sizes = self.sizes([blob for blob in blobs if blob not in self._on_disk])
        wanted = [blob for blob, size in sizes.items() if size <= MAX_PAGE_BYTES]
        yield from zip(wanted, blob_contents(self._top, wanted), strict=True)
        for blob in sorted(set(blobs).difference(wanted)):
            data, file = None, self._on_disk.get(blob)
            with suppress(OSError):
                data = file.read_bytes() if file and file.stat().st_size <= MAX_PAGE_BYTES else None
            yield blob, data

    def sizes(self, blobs: list[str]) -> dict[str, int]:
        blobs = [blob for blob in blobs if self._local is None or blob in self._local]
        try:
            output = self._git("cat-file", "--batch-check", stdin="\n".join(blobs).encode()) if blobs else b""
        except GitError:
            if self._local is not None:
                raise
            self._local = local_objects(self._top)
            return self.sizes(blobs)
        return {row[0]: int(row[2]) for row in map(str.split, output.decode().splitlines()) if row[1] == "blob"}

    def _uncommitted(self) -> tuple[Step, Step]:
        staged = next(_diffs(self._git("diff-index", "--cached", *_RAW, "HEAD", "--")))
        moved = {old for old, _ in staged.values() if old} & {new for _, new in staged.values()}
        staged = {name: change for name, change in staged.items() if moved.intersection(change)}
        dirty = next(_diffs(self._git(*without_filters(self._top), "diff-index", *_RAW, "HEAD", "--")))
        before = {name: old for name, (old, _) in dirty.items()} | {name: new for name, (_, new) in staged.items()}
        # A file that was moved with plain `mv` is untracked. Other kinds may be many and large, and are not read.
        suffixes = {Path(name).suffix.lower() for name in before}
        for name in fields(self._git("ls-files", "-z", "--others", "--exclude-standard")):
            if Path(name).suffix.lower() in suffixes or formats.format_by_extension(name):
                before.setdefault(name, None)
        changes = {name: Change(old, new) for name, old in before.items() if (new := self._id_on_disk(name)) != old}
        return Step(STAGED, self._head, staged), Step(WORK_TREE, STAGED, changes)

    def _id_on_disk(self, name: str) -> str | None:
        file = self._top / name
        with suppress(OSError):
            if file.is_file() and not file.is_symlink():
                digest = hashlib.new("sha1" if len(self._head) == 40 else "sha256", usedforsecurity=False)
                digest.update(b"blob %d\0" % file.stat().st_size)
                with file.open("rb") as content:
                    blob = hashlib.file_digest(content, lambda: digest).hexdigest()
                self._on_disk[blob] = file
                return blob
        return None

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return run_git(self._top, *arguments, stdin=stdin)


def _diffs(output: bytes) -> Iterator[dict[str, Change]]:
    """Symlinks count as absent."""
    for diff in differences(output):
        changes = {each.name: Change(_id(each.old_mode, each.old), _id(each.new_mode, each.new)) for each in diff}
        yield {name: change for name, change in changes.items() if change.old != change.new}


def _id(mode: str, blob: str) -> str | None:
    return blob if mode.startswith(_REGULAR_FILE) else None
