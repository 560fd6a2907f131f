"""Expands a target such as `docs/**/*.md` that no shell has expanded: it was quoted, or comes from Windows or YAML."""

import os
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path

from link_harvest import formats
from link_harvest.errors import InputError
from link_harvest.sites.paths import absolute
from link_harvest.sites.walk import matcher, walk


def glob_base(text: str) -> str:
    """Returns the directory before a glob's first wildcard. A path that exists, or a URL, stays as it is."""
    if not _has_wildcard(text) or "://" in text or os.path.lexists(text):
        return text
    base = Path(*takewhile(lambda name: not _has_wildcard(name), Path(text).parts))
    is_query = "*" not in text and "=" in text  # example.com?page=2
    return os.fspath(base) if os.path.isdir(absolute(base)) and not is_query else text  # noqa: PTH112 (this never raises)


def expanded(texts: Iterable[str]) -> list[str]:
    """Replaces each glob by the pages that it matches, without those that a folder's walk leaves out."""
    return [each for text in texts for each in (_matches(text) if glob_base(text) != text else [text])]


def _matches(text: str) -> list[str]:
    base = glob_base(text)
    folder, pattern = absolute(base), Path(text).relative_to(base)
    is_match = matcher(["/" + pattern.as_posix()])
    # A format that no walk reads counts as named if the glob ends in its extension.
    named = [pattern.suffix.lower()] if formats.format_when_named(pattern.name) in formats.PAGE_FORMATS else []
    names = (file.relative_to(folder).as_posix() for file in walk(folder, (*formats.PAGE_EXTENSIONS, *named)))
    if matches := [os.fspath(Path(base, name)) for name in names if is_match(name)]:
        return matches
    raise InputError(f"No page matches {text!r}. A glob may have *, **, ? and [a-z], but no braces.")


def _has_wildcard(text: str) -> bool:
    return any(sign in text for sign in "*?[")
