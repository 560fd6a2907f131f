"""Finds the targets of the tags that a generator replaces before it reads the Markdown, such as includes."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from link_harvest.model.sources import TEXT_INCLUDE_ROLES, Role, TextRule
from link_harvest.page.sources.passages import Cursor
from link_harvest.patterns import lazy_pattern

_LISTED = lazy_pattern(r"^[ \t]*+(?!;)((?:\w++://)?+[^\s:](?:[^\n:]*[^\s:])?)", re.MULTILINE)  # up to any `:part`


class Mention(NamedTuple):
    """A name of a page or a file that stands outside the syntax of links."""

    role: Role
    target: str
    line: int
    column: int


def find_mentions(text: str, rules: Sequence[TextRule]) -> list[Mention]:
    found = [(rule, match) for rule in rules if rule.marker in text for match in re.finditer(rule.pattern, text)]
    if not found:
        return []
    code = fenced_lines(text)
    cursor, mentions, counted, size = Cursor(text.encode(), 0), [], 0, 0
    for start, target, index in sorted(
        (start, target, index) for index, (_, match) in enumerate(found) for start, target in _targets(match)
    ):
        counted, size = start, size + len(text[counted:start].encode())
        (rule, match), line, column = found[index], cursor.line(size), cursor.column(size)
        is_code = line in code or text.count("`", start - column + 1, match.start()) % 2 == 1
        if rule.in_code or not is_code:
            mentions.append(Mention(_role(rule, match, is_code), target, line + 1, column))
    return mentions


def fenced_lines(text: str) -> set[int]:
    """Returns the lines of fenced code, from 0, however far it is indented. A name in braces makes a directive."""
    from pyromark import events_with_range

    if "```" not in text and "~~~" not in text:
        return set()
    flush = "\n".join(line.lstrip() for line in text.split("\n"))
    cursor, lines = Cursor(flush.encode(), 0), set[int]()
    for event, place in events_with_range(flush):
        match event:
            case {"Start": {"CodeBlock": {"Fenced": str(info)}}} if not re.match(r"\{[A-Za-z]", info):
                lines.update(range(cursor.line(place["start"]), cursor.line(place["end"] - 1) + 1))
    return lines


def _targets(match: re.Match[str]) -> Iterator[tuple[int, str]]:
    for name, text in match.groupdict().items():
        if text and name.startswith("target"):
            yield match.start(name), text
        elif text and name == "lines":
            yield from ((match.start(name) + line.start(1), line[1]) for line in _LISTED.finditer(text))


def _role(rule: TextRule, match: re.Match[str], is_code: bool) -> Role:
    if rule.role not in TEXT_INCLUDE_ROLES:
        return rule.role
    return "listing" if is_code else "excerpt" if match.groupdict().get("part") else rule.role
