"""Text that is safe to show in a terminal."""

import re

# C0 and C1 controls, and the marks that reorder the rest of a line.
_CONTROLS = "\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069"
_CONTROL = re.compile(f"[{_CONTROLS}]")
_LINE_BREAK = re.compile("[\t\n\u2028\u2029]")


def printable(text: str) -> str:
    """The text without control characters. Tabs and line feeds stay."""
    return _CONTROL.sub("", text)


def one_line(text: str) -> str:
    return _LINE_BREAK.sub(" ", printable(text))
