"""Lays a commit or git's index out as a temporary folder, at a cost that follows what differs from the working tree.

Whatever is the same in both is a symlink into the working tree. Nothing is ever written there, nor to `.git`.
"""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from link_harvest.errors import InputError, UsageError
from link_harvest.phrases import OptionRef, Phrase
from link_harvest.sites.git import (
    RAW,
    ChangedFile,
    GitError,
    blob_contents,
    differences,
    fields,
    local_objects,
    run_git,
    without_filters,
)
from link_harvest.sites.listing import is_source
from link_harvest.sites.paths import ORIGINAL_MARK, StandIn, absolute, is_within, original_of
from link_harvest.text.files import git_top

_ABSENT, _SYMLINK, _SUBMODULE = "000000", "120000", "160000"
_BLOBS_AT_ONCE = 200


class Revision:
    """The repository that holds the `targets`, as a commit has it or, if `ref` is None, as the index does."""

    def __init__(self, targets: Sequence[str], ref: str | None) -> None:
        self._option = OptionRef("staged") if ref is None else OptionRef("since", ref)
        self._targets = [original_of(absolute(target)) for target in targets]
        tops = set(map(git_top, self._targets))
        top = min(tops, key=lambda each: len(each.parts) if each else 0)
        if top is None or not all(is_within(target, top) for target in self._targets):
            raise UsageError(
                Phrase("{} needs files in one git repository. Elsewhere, use {--baseline FILE}.", self._option)
            )
        self.top = top
        self.changed: set[Path] = set()  # the paths that differ from the working tree, once it is laid out
        with self._explaining_git():
            self.commit = None if ref is None else _last_shared_commit(top, ref)
            self._untracked = _untracked(top)
            # A file that git ignores has no history, so an earlier commit is taken to have had it as it is now.
            self._absent = self._untracked if ref is None else _untracked(top, "--exclude-standard")
        for typed, target in zip(targets, self._targets, strict=True):
            self._require_tracked(typed, {target, *target.parents})

    def _require_tracked(self, typed: str, lineage: set[Path]) -> None:
        if self.commit is None and lineage & self._untracked:
            raise UsageError(Phrase("{} is not in git's index. Add it, or turn {--staged} off.", typed))
        if lineage & self._untracked and not lineage & self._absent:
            raise UsageError(
                Phrase(
                    "git ignores {}, so {} cannot tell what is new in it. Check its sources, or use {--baseline FILE}.",
                    typed,
                    self._option,
                )
            )

    @contextmanager
    def laid_out(self) -> Iterator[StandIn]:
        with tempfile.TemporaryDirectory(prefix="link-harvest-", ignore_cleanup_errors=True) as folder:
            # Two levels down, since a project's config is also looked for a little above it.
            stand_in = StandIn(self.top, Path(folder, "revision", self.top.name))
            try:
                with self._explaining_git():
                    self._lay_out(stand_in)
            except OSError as error:
                raise InputError(
                    Phrase("{} cannot write to {}: {}. Make room, or set TMPDIR.", self._option, folder, error.strerror)
                ) from None
            yield stand_in

    def _lay_out(self, stand_in: StandIn) -> None:
        listed = fields(run_git(self.top, "ls-files", "-z", "-t", "--stage", own_index=True))
        sparse, symlinks = {}, []
        for about, _, name in (
            entry.partition("\t") for entry in listed if entry[0] == "S" or entry.startswith(_SYMLINK, 2)
        ):
            tag, mode, blob, _ = about.split()
            if tag == "S" and not os.path.lexists(self.top / name):
                sparse[name] = ChangedFile(mode, _ABSENT, blob, "", "S", name)
            elif mode == _SYMLINK:  # it must lead to the revision's file, so its directory cannot be the working tree's
                symlinks.append(self.top / name)
        # The index has what a sparse checkout leaves out. An earlier commit is to lack it, as the working tree does.
        differing = [each for each in _differences(self.top, self.commit) if each.name not in sparse]
        differing += [] if self.commit else sparse.values()
        # Before any link into the working tree exists, so that no name can lead a write there.
        self.changed = changed = set(_write_differences(self.top, differing, stand_in))
        walked = {*self._targets, *(self.top / os.path.relpath(t.resolve(), self.top.resolve()) for t in self._targets)}
        left_out = changed | self._absent
        opened = {parent for path in (*left_out, *symlinks, *walked) for parent in path.parents}
        _Filler(left_out, opened, walked, self._untracked).fill(self.top, stand_in.copy, is_walked=False)

    @contextmanager
    def _explaining_git(self) -> Iterator[None]:
        try:
            yield
        except GitError as error:
            raise InputError(Phrase("{} needs git, which failed: {}.", self._option, error)) from None


def _last_shared_commit(top: Path, ref: str) -> str:
    """Returns the commit, or the one at which HEAD's branch left it: what others did since is not this change."""
    named = _commit(top, ref)
    if named is None and ref == "HEAD":  # the first commit is about to be made
        return run_git(top, "hash-object", "-t", "tree", "--stdin").decode().strip()
    if named is None:
        is_shallow = b"true" in run_git(top, "rev-parse", "--is-shallow-repository")
        fix = (
            "This clone is shallow: run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`."
            if is_shallow
            else "Check the name, or fetch it. A branch that is not checked out is `origin/NAME`."
        )
        raise UsageError(Phrase("{--since =}: the repository has no such commit. {}", ref, fix))
    with suppress(GitError):  # a shallow clone may have both commits, and nothing that joins them
        heads = filter(None, ("HEAD", _commit(top, "MERGE_HEAD")))
        return run_git(top, "merge-base", named, *heads).decode().strip()
    return named


def _commit(top: Path, ref: str) -> str | None:
    found = run_git(top, "cat-file", "--batch-check", stdin=os.fsencode(" ".join(ref.split()) + "^{commit}\n")).split()
    return found[0].decode() if found[1:2] == [b"commit"] else None


def _untracked(top: Path, *flags: str) -> set[Path]:
    listed = run_git(top, "ls-files", "-z", "--others", "--directory", *flags, own_index=True)
    return {top / name for name in fields(listed)}


def _differences(top: Path, commit: str | None) -> list[ChangedFile]:
    command = ("diff-index", commit) if commit else ("diff-files",)
    listed = run_git(top, *without_filters(top), *command, *RAW, "--ignore-submodules=dirty", own_index=not commit)
    found = next(differences(listed))
    if name := next((each.name for each in found if each.status == "U" and not commit), None):
        raise UsageError(Phrase("{} has a conflict, so {--staged} has no file to check. Resolve it.", name))
    return found


def _write_differences(top: Path, differing: Iterable[ChangedFile], stand_in: StandIn) -> Iterator[Path]:
    """Writes the revision's files that the working tree lacks or has changed, and yields all paths that differ."""
    files: dict[Path, ChangedFile] = {}
    for each in differing:
        path = _below(top, each.name)
        if each.old_mode == each.new_mode == _SUBMODULE:
            if os.path.lexists(path / ".git") and _commit(path, each.old):
                yield from _write_differences(path, _differences(path, each.old), stand_in)
            continue
        yield path
        if each.old_mode == _SUBMODULE:
            stand_in.place_of(path).mkdir(parents=True, exist_ok=True)
        elif each.old_mode != _ABSENT:
            files[stand_in.place_of(path)] = each
    _write_files(top, files)


def _below(top: Path, name: str) -> Path:
    """A commit may come from a stranger, and git's own checks of its names run only in a checkout."""
    path = Path(os.path.normpath(top / name))
    if not is_within(path, top) or any(part.lower() == ".git" for part in path.relative_to(top).parts):
        raise GitError(f"the commit has a file named {name!r}")
    return path


def _write_files(top: Path, files: dict[Path, ChangedFile]) -> None:
    for directory in {path.parent for path in files}:
        directory.mkdir(parents=True, exist_ok=True)
    waiting, local = list(files.items()), cache(lambda: local_objects(top))
    for start in range(0, len(waiting), _BLOBS_AT_ONCE):
        batch = waiting[start : start + _BLOBS_AT_ONCE]
        try:
            contents = list(blob_contents(top, [each.old for _, each in batch]))
        except GitError:
            contents = _local_contents(top, [each for _, each in batch], local())
        for (path, each), data in zip(batch, contents, strict=True):
            with suppress(FileExistsError):  # where letter case does not count, two names may be one file
                if each.old_mode != _SYMLINK or not _link(path, os.fsdecode(data)):
                    with path.open("xb") as file:
                        file.write(data)


def _local_contents(top: Path, files: list[ChangedFile], local: set[str]) -> list[bytes]:
    """A file outside a sparse checkout that was never fetched is left empty: links to it work."""
    if name := next((each.name for each in files if each.old not in local and each.status != "S"), None):
        raise GitError(f"this clone lacks a version of {name}. In a partial clone, `git diff --stat REF` fetches it")
    contents = blob_contents(top, [each.old for each in files if each.old in local])
    return [next(contents) if each.old in local else b"" for each in files]


def _link(path: Path, destination: str | Path) -> bool:
    """Returns False where a user may make no symlink, as on Windows."""
    try:
        path.symlink_to(destination, target_is_directory=os.name == "nt" and (path.parent / destination).is_dir())
    except FileExistsError:
        raise
    except OSError:
        return False
    return True


class _Filler:
    """Adds what the revision shares with the working tree."""

    def __init__(self, left_out: set[Path], opened: set[Path], walked: Iterable[Path], untracked: set[Path]) -> None:
        self._left_out = left_out
        self._opened = opened  # the directories in which something differs
        self._walked = set(walked)  # a check tells a symlink from a page there, so all below these is opened too
        self._untracked = untracked

    def fill(self, directory: Path, copy: Path, *, is_walked: bool) -> None:
        is_walked = is_walked or directory in self._walked
        with os.scandir(directory) as listing:
            entries = list(listing)
        if not entries:  # a submodule that is not checked out
            copy.mkdir(parents=True, exist_ok=True)
        has_directory = False  # git has no directory without a file
        for entry in entries:
            path, place = directory / entry.name, copy / entry.name
            is_directory = entry.is_dir(follow_symlinks=False)
            if path in self._left_out or (is_directory and place.is_symlink()):
                continue
            is_tracked = is_directory and entry.name != ".git" and path not in self._untracked
            if is_tracked and (is_walked or path in self._opened or path in self._walked):
                self.fill(path, place, is_walked=is_walked)
                continue
            if not has_directory:
                copy.mkdir(parents=True, exist_ok=True)
                has_directory = True
            with suppress(FileExistsError):
                self._add(entry, path, place)

    def _add(self, entry: os.DirEntry[str], path: Path, place: Path) -> None:
        if entry.name == ".git":
            place.mkdir()
            (place.parent / ORIGINAL_MARK).write_bytes(bytes(path.parent))
        elif entry.is_symlink():
            _link(place, path.readlink())
        elif is_source(path) or not _link(place, path):
            if entry.is_file():
                with suppress(PermissionError), path.open("rb") as original, place.open("xb") as file:
                    shutil.copyfileobj(original, file)
            elif entry.is_dir() and entry.name != "node_modules":
                self.fill(path, place, is_walked=True)
