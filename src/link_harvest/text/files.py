"""Reads text files in any editor's encoding and line ends, and writes files atomically."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

from link_harvest.errors import InputError, OutputError, UsageError
from link_harvest.limits import MAX_PAGE_BYTES


def decode(data: bytes, charset: str | None = None) -> tuple[str, str]:
    """Returns the text of any file but HTML and CSS, whose standards have their own rules, and its encoding."""
    if not data:  # the library would log it as undecodable
        return "", "utf-8"
    from bs4 import UnicodeDammit
    from webencodings import lookup

    declared = [label.name] if (label := lookup(charset or "")) else []
    decoded = UnicodeDammit(data, user_encodings=[*declared, "utf-8", "windows-1252"])
    return decoded.unicode_markup or "", decoded.original_encoding or "utf-8"


def decode_text(data: bytes, name: str) -> str:
    """Text with LF line ends and no byte-order mark. `name` says in an error what was being read."""
    text, _ = decode(data)
    if "\0" in text:
        raise InputError(f"{name} is not a text file. Save it as plain text in UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: str | PathLike[str], what: str) -> str:
    """Returns the text of a file. `what` is its role in an error message, such as "the baseline"."""
    return decode_text(read_bytes(path, what), str(path))


def read_bytes(path: str | PathLike[str], what: str) -> bytes:
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_PAGE_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {what} {path}: {cause}. Check the path.") from None
    if len(data) > MAX_PAGE_BYTES:
        raise InputError(f"Cannot read {what} {path}: it is over {MAX_PAGE_BYTES >> 20} MiB. Split it.")
    return data


def cannot_write(path: object, error: OSError) -> OutputError:
    return OutputError(f"Cannot write {path}: {error.strerror}. Choose a folder that exists, is writable and has room.")


@contextmanager
def replacing(path: str | PathLike[str]) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` if the block ends well, and leaves no trace if it does not."""
    given = Path(path)
    # A device or a pipe is written in place; a link stays a link.
    in_place = os.path.exists(given) and not os.path.isfile(given)  # noqa: PTH110, PTH113 (these never raise)
    target = Path(os.path.realpath(given))
    draft = given if in_place else target.parent / f".{target.name[:100]}.{os.urandom(4).hex()}.tmp"
    try:
        if target.is_file():
            target.open("ab").close()  # renaming would replace a read-only file
        file = draft.open("wb")
    except OSError as error:
        raise cannot_write(path, error) from None
    try:
        yield file
        try:
            file.close()
            if not in_place:
                with suppress(FileNotFoundError):
                    draft.chmod(stat.S_IMODE(target.stat().st_mode))
                draft.replace(target)
        except OSError as error:
            raise cannot_write(path, error) from None
    finally:
        with suppress(OSError):
            file.close()
        if not in_place:
            draft.unlink(missing_ok=True)


def read_toml(path: str | PathLike[str], what: str) -> dict[str, Any]:
    """Reads a settings file or a policy. A fault in either is wrong usage."""
    import tomllib

    try:
        return tomllib.loads(read_text(path, what))
    except InputError as error:
        raise UsageError(str(error)) from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{path} is not valid TOML: {error}. Fix that line; quotes must be straight.") from None
