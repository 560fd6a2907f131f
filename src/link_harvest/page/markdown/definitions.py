"""The link reference definitions of a file, which its directives share."""

import re
from collections import Counter
from typing import Any

from link_harvest.errors import PageTooLargeError
from link_harvest.page.html.references import MAX_URL_TEXT
from link_harvest.patterns import lazy_pattern

IGNORE_MARK = "link-harvest-ignore"
_LEAST_EXPANSION = 100_000
_LABEL = lazy_pattern(rb"\[((?:[^\[\]\\]|\\.){1,4000}+)\]")


class Definitions:
    def __init__(self) -> None:
        self.targets: dict[str, tuple[str, str]] = {}  # each label's destination and title
        self.ignored: set[str] = set()  # the labels whose definition follows the comment, which holds for each use
        self._longest = 0

    def __len__(self) -> int:
        return len(self.targets) + len(self.ignored)

    def add(self, label: str, destination: str, title: str) -> None:
        self.targets.setdefault(normalized(label), (destination, title))
        self._longest = max(self._longest, len(destination) + len(title))

    def look_up(self, link: Any) -> tuple[str, str] | None:
        return self.targets.get(normalized(link["reference"]))

    def padding(self, data: bytes) -> int:
        """Returns how much longer the text must be for the parser, which stops resolving references without a word
        once their destinations add up to more than the text itself."""
        allowed = max(len(data), _LEAST_EXPANSION)
        if not self.targets or 4 * self._longest * data.count(b"]") < allowed:
            return 0
        needed = 1
        for label, uses in Counter(_LABEL.findall(data)).items():
            name = normalized(re.sub(r"\n[ \t>]*", " ", label.decode()))
            needed += uses * len("".join(self.targets.get(name, ())).encode())
        if needed > MAX_URL_TEXT:
            raise PageTooLargeError("The Markdown refers to a huge link too often.", "Shorten its definition.")
        return needed - len(data) if needed > allowed else 0


def normalized(label: str) -> str:
    return " ".join(label.split()).casefold()
