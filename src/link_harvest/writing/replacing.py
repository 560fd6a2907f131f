"""Replaces a file's content whole or not at all, and keeps everything else about the file."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from link_harvest.errors import OutputError


def cannot_write(path: object, error: OSError) -> OutputError:
    return OutputError(f"Cannot write {path}: {error.strerror}. Choose a folder that exists, is writable and has room.")


def require_writable(path: str | os.PathLike[str]) -> None:
    """Raises OutputError now, so that a bad path costs no work."""
    with suppress(GeneratorExit), replacing(path):
        raise GeneratorExit


@contextmanager
def replacing(path: str | os.PathLike[str], *, private: bool = False, by_renaming: bool = False) -> Iterator[BinaryIO]:
    """Gives a draft that takes the place of `path` if the block ends well, and leaves no trace if it does not.

    A `private` file is for its owner alone, so it keeps nothing of the one that it replaces. With `by_renaming`,
    the old content is never written over, even if the file then loses its owner or its hard links.
    """
    given = Path(path)
    # A device or a pipe is written directly; a link stays a link.
    is_special = os.path.exists(given) and not os.path.isfile(given)  # noqa: PTH110, PTH113 (these never raise)
    target = Path(os.path.realpath(given))
    draft = given if is_special else target.parent / f".{target.name[:100]}.{os.urandom(4).hex()}.tmp"
    try:
        mode = 0o600 if private else 0o666
        if target.is_file():
            target.open("ab").close()  # renaming would replace a read-only file
            mode = 0o600  # the target may be private
        file = open(draft, "wb", opener=lambda name, flags: os.open(name, flags, mode))  # noqa: SIM115
    except OSError as error:
        raise cannot_write(path, error) from None
    try:
        yield file
        try:
            file.close()
            if not is_special:
                _put_in_place(draft, target, private=private, by_renaming=by_renaming)
        except OSError as error:
            raise cannot_write(path, error) from None
    finally:
        with suppress(OSError):
            file.close()
        if not is_special:
            draft.unlink(missing_ok=True)


def _put_in_place(draft: Path, target: Path, *, private: bool, by_renaming: bool) -> None:
    if by_renaming and target.exists():
        shutil.copymode(target, draft)
    if private or not target.exists() or _becomes_like(draft, target) or by_renaming:
        draft.replace(target)
        return
    # Only the file itself has its hard links, or an owner that we cannot give. What it grows by is written first, so
    # that a full disk leaves it as it was.
    with draft.open("rb") as new, target.open("r+b", buffering=0) as old:
        size = old.seek(0, os.SEEK_END)
        new.seek(size)
        try:
            while rest := new.read(1 << 20):
                new.seek(old.write(rest) - len(rest), os.SEEK_CUR)
        except OSError:
            old.truncate(size)
            raise
    with draft.open("rb") as new, target.open("r+b") as old:
        shutil.copyfileobj(new, old)
        old.truncate()


def _becomes_like(draft: Path, target: Path) -> bool:
    """Gives the draft the target's owner, group, mode and extended attributes. Tells whether renaming loses nothing."""
    if not hasattr(os, "listxattr") or target.stat().st_nlink > 1:
        return False
    try:
        wanted = owner, group, mode, attributes = _metadata(target)
        os.chown(draft, owner, group)
        for name, value in attributes.items():
            os.setxattr(draft, name, value)
        draft.chmod(mode)
        return _metadata(draft) == wanted
    except OSError:
        return False


def _metadata(file: Path) -> tuple[int, int, int, dict[str, bytes]]:
    facts = file.stat()
    attributes = {name: os.getxattr(file, name) for name in os.listxattr(file)}
    return facts.st_uid, facts.st_gid, stat.S_IMODE(facts.st_mode), attributes
