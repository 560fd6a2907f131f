"""Finds the menus that a site keeps in data files, whose meaning is up to its own templates."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from link_harvest.errors import InputError
from link_harvest.model.sources import KeyRule
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.config import read_data
from link_harvest.sites.generators.files import files_in

_MENU_FILE = lazy_pattern(r"(?i)(?:nav|menu|sidebar|toc\b).*\.(?:ya?ml|json)$")
_ENTRY = KeyRule("/(url|link|href)$", "route", r"(/[^/].*)")


def menus_in(data: Path) -> dict[Path, tuple[KeyRule, ...]]:
    return {file: (_ENTRY,) for file in files_in(data) if _MENU_FILE.search(file.relative_to(data).as_posix())}


def has_paths(menu: Path, is_dead: Callable[[str], bool]) -> bool:
    """A template may put a prefix before each entry, which shows in that most of them lead nowhere."""
    paths = set()
    with suppress(ValueError, InputError, RecursionError):
        paths = {re.split("[?#]", each)[0] for each in _entries(read_data(menu), set())}
    return sum(map(is_dead, paths)) * 2 <= len(paths)


def _entries(value: Any, seen: set[int]) -> Iterator[str]:
    """Yields the paths in a menu's data. An alias gives the same list again."""
    if isinstance(value, dict | list) and id(value) not in seen:
        seen.add(id(value))
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            if (
                isinstance(each, str)
                and key in ("link", "href", "url", "path")
                and re.match(r"(\$BASE_URL)?/[^/]", each)
            ):
                yield each[each.index("/") :]
            yield from _entries(each, seen)
