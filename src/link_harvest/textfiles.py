"""Small text files that people write: settings, lists, baselines, maps. Any editor's encoding and line ends."""

import codecs
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from link_harvest.errors import InputError
from link_harvest.limits import MAX_PAGE_BYTES

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode_text(data: bytes, name: str) -> str:
    """Text with LF line ends and no byte-order mark. `name` says in an error what was being read."""
    encoding = next((encoding for mark, encoding in _MARKS if data.startswith(mark)), "utf-8-sig")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode("cp1252", "replace")
    if "\0" in text:
        raise InputError(f"{name} is not a text file. Save it as plain text in UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: str | PathLike[str], what: str) -> str:
    """The text of a file. `what` is its role in an error message, such as "the baseline"."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_PAGE_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {what} {path}: {cause}. Check the path.") from None
    if len(data) > MAX_PAGE_BYTES:
        raise InputError(f"Cannot read {what} {path}: it is over {MAX_PAGE_BYTES >> 20} MiB. Split it.")
    return decode_text(data, str(path))


def content_lines(text: str) -> Iterator[tuple[int, str]]:
    """The numbered, stripped lines that are neither blank nor `#` comments."""
    for number, line in enumerate(text.split("\n"), 1):
        stripped = line.strip()
        if stripped and not stripped.startswith("#"):
            yield number, stripped
