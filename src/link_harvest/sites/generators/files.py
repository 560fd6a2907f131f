"""Lists and reads a project's files."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from link_harvest.errors import InputError
from link_harvest.sites.walk import list_tree
from link_harvest.text.files import read_text

_FOR_CODE_HOST = ("readme", "contributing", "changelog", "license", "code_of_conduct", "security")


def is_for_code_host(file: Path) -> bool:
    """Whether the file has one of the names that a repository's own documents have."""
    return file.stem.lower() in _FOR_CODE_HOST


def files_in(directory: Path) -> Iterator[Path]:
    if "\0" in os.fspath(directory):  # which the system's calls refuse
        return iter(())
    listed = list_tree(os.fspath(directory), lambda path, _: not os.path.basename(path).startswith("."))  # noqa: PTH119
    return (Path(path) for path, error in listed if not error)


def by_name(files: Iterable[Path]) -> dict[str, list[Path]]:
    named: dict[str, list[Path]] = {}
    for file in files:
        named.setdefault(file.name, []).append(file)
    return named


def text_of(file: Path) -> str:
    """Returns a source's text, or none if it cannot be read. The check reports that when it reads the page."""
    try:
        return read_text(file, "the page") if os.path.isfile(file) else ""  # noqa: PTH113 (a pipe would block)
    except InputError:
        return ""
