"""Compiles a regular expression when it is first used. A small job needs few, and would spend a tenth on the rest."""

import re
from typing import Any, AnyStr, cast


class _LazyPattern:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        value = vars(self)[name] = getattr(re.compile(self.pattern, self._flags), name)
        return value


def lazy_pattern(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """The result has a pattern's methods, at their full speed, but `re`'s functions do not take it."""
    return cast("re.Pattern[AnyStr]", _LazyPattern(pattern, flags))
