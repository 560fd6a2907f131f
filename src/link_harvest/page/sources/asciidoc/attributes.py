"""A document's attributes, the conditions on them, and the lists of attributes that blocks and macros have."""

import operator
import re
from collections import ChainMap
from collections.abc import Callable, Mapping

from link_harvest.patterns import lazy_pattern

REFERENCE = lazy_pattern(r"(?<!\\)\{(\w[\w-]*+|counter2?:[\w:-]{1,100}+)\}")
SOFT = "@"  # ends a value from outside that the document may change

_BUILT_IN = {
    "empty": "", "blank": "", "sp": " ", "nbsp": "\xa0", "zwsp": "\u200b", "wj": "\u2060", "apos": "'", "quot": '"',
    "lsquo": "‘", "rsquo": "’", "ldquo": "“", "rdquo": "”", "deg": "°", "plus": "+", "brvbar": "¦", "vbar": "|",
    "amp": "&", "lt": "<", "gt": ">", "startsb": "[", "endsb": "]", "caret": "^", "asterisk": "*", "tilde": "~",
    "backslash": "\\", "backtick": "`", "two-colons": "::", "two-semicolons": ";;", "cpp": "C++", "pp": "++",
    "asciidoctor": "", "backend": "html5", "backend-html5": "", "basebackend": "html", "basebackend-html": "",
    "outfilesuffix": ".html", "sectids": "",
}  # fmt: skip
_MAX_VALUE_CHARS = 20_000
_PASSED = lazy_pattern(r"pass:([a-z,]*+)\[(.*)\]", re.DOTALL)
_ITEM = lazy_pattern(r"""\s*+(?:([\w-]++)\s*+=\s*+)?(?:"((?:[^"\\]|\\.)*+)"|'([^']*+)'(?!\w)|([^,]*+))\s*+,?""")
_COMPARISON = lazy_pattern(r"([^=!<>]*+)([=!<>]=|[<>])(.*)")
_OPERATORS: dict[str, Callable[..., bool]] = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip


class Attributes:
    """The values at one place in a document. An attribute that nothing is known to set counts as unset."""

    def __init__(self, given: Mapping[str, str]) -> None:
        self.file = 0  # the number of the file that is being read
        self.inherited: dict[int, dict[str, str | None]] = {}  # what each file uses and does not set, as `given` is
        self.alternatives: dict[str, set[str]] = {}  # the values in branches that are off
        self.is_off = False
        self._locked = {name for name, value in given.items() if not value.endswith(SOFT)}
        start = _BUILT_IN | {name: value.removesuffix(SOFT) for name, value in given.items()}
        self._values = ChainMap[str, tuple[str | None, int | None]]({name: (start[name], None) for name in start})

    def switch(self, *, is_off: bool) -> None:
        """Enters or leaves a branch that is off. What it sets lasts only to its end."""
        if is_off != self.is_off:
            self._values, self.is_off = self._values.new_child() if is_off else self._values.parents, is_off

    def get(self, name: str) -> str | None:
        value, setter = self._values.get(name, (None, None))
        if setter != self.file:
            given = value if value is None or name in self._locked else value + SOFT
            self.inherited.setdefault(self.file, {}).setdefault(name, given)
        return value

    def set(self, name: str, written: str) -> None:
        """Applies an entry. A `!` at either end of the name unsets it."""
        key, passed = name.strip("!").lower(), _PASSED.fullmatch(written)
        if key in self._locked:
            return
        value = self.expand(passed[2] if passed else written)
        self._values[key] = None if "!" in name else value, self.file
        if self.is_off and "!" not in name:
            self.alternatives.setdefault(key, set()).add(value)

    def expand(self, text: str) -> str:
        """Replaces the references that are known, while the text stays of a sensible length."""
        room = _MAX_VALUE_CHARS

        def value_of(reference: re.Match[str]) -> str:
            nonlocal room
            value = self.get(reference[1].lower())
            room -= len(value or "")
            return reference[0] if value is None or room < 0 else value

        return REFERENCE.sub(value_of, text) if "{" in text else text

    def holds(self, directive: str, names: str, expression: str) -> bool:
        """Evaluates `ifdef`, `ifndef` or `ifeval`."""
        if directive == "ifeval":
            return self._compares(expression)
        are_set = [self.get(name.lower()) is not None for name in re.split("[,+]", names)]
        return (all if "+" in names else any)(are_set) == (directive == "ifdef")

    def _compares(self, expression: str) -> bool:
        if not (found := _COMPARISON.fullmatch(expression)):
            return False
        sides = [self.expand(side).strip() for side in (found[1], found[3])]
        if any(map(REFERENCE.search, sides)):
            return False
        try:
            return _OPERATORS[found[2]](*map(float, sides))
        except ValueError:
            return _OPERATORS[found[2]](*(side.strip("\"'") for side in sides))


def parse_list(text: str) -> dict[str, str]:
    """Reads what stands between a block's or a macro's brackets. An unnamed item is under its number, from 1."""
    items = (found for found in _ITEM.finditer(text) if found[0])
    return {
        found[1] or str(number): (found[2] or found[3] or found[4] or "").strip()
        for number, found in enumerate(items, 1)
    }
