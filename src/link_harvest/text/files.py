"""Reads text files in any editor's encoding and line ends."""

import os
from os import PathLike
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from link_harvest.errors import InputError, UsageError
from link_harvest.limits import MAX_PAGE_BYTES

# Were others allowed, one stray byte could turn a file into an encoding that swallows the brackets of its links.
_ENCODINGS = frozenset({"utf-8", "windows-1252"})


def decode(data: bytes, charset: str | None = None) -> tuple[str, str]:
    """Returns the text of any file but HTML and CSS, whose standards have their own rules, and its encoding."""
    import webencodings
    from turbohtml.detect import Detection, detect

    # The detector is a browser's, so it would take ASCII for Windows' encoding, and obey a `meta` tag in an example.
    guess = None if data.isascii() else detect(data.replace(b"<", b" "), Detection(allowed=_ENCODINGS)).encoding
    text, encoding = webencodings.decode(data, webencodings.lookup(charset or "") or guess or "utf-8")
    return text, encoding.name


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


def git_top(directory: Path) -> Path | None:
    """Returns the top level of the repository that an absolute directory is in."""
    return next((each for each in (directory, *directory.parents) if os.path.lexists(each / ".git")), None)


def local_path(text: str) -> str:
    if not text.lower().startswith("file://"):
        return text
    from urllib.request import url2pathname

    try:
        return url2pathname(urlsplit(text).path)
    except ValueError:
        return text


def read_toml(path: str | PathLike[str], what: str) -> dict[str, Any]:
    """Reads a settings file or a policy. A fault in either is wrong usage."""
    import tomllib

    try:
        return tomllib.loads(read_text(path, what))
    except InputError as error:
        raise UsageError(str(error)) from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{path} is not valid TOML: {error}. Fix that line; quotes must be straight.") from None
