"""Defines text that refers to options, which the command, Python and the service each spell in their own way."""

from collections.abc import Callable, Iterable, Iterator
from string import Formatter
from typing import NamedTuple, Self


class OptionRef(NamedTuple):
    """A reference to an option, perhaps with a value: one of its choices, a placeholder such as FILE, or a repr."""

    name: str
    value: str = ""

    def __str__(self) -> str:
        return self.written_as("--" + self.name.replace("_", "-"))

    def written_as(self, name: str) -> str:
        return f"{name} {self.value}" if self.value else name


Spelling = Callable[[OptionRef], str | OptionRef]


class Phrase(str):
    """Text as the command prints it, which also knows where it refers to options.

    In `Phrase("{} exists. Add {--resume}, or {--run FILE}.", path)` only the template, which is always a literal, is
    read for references. An argument brings its own if it is a Phrase, an OptionRef or an error, and is otherwise
    plain text. `{--domain =}` takes the next argument as its value.
    Any operation of `str`, an f-string included, gives plain text.
    """

    parts: tuple[str | OptionRef, ...]

    def __new__(cls, template: str, *arguments: object) -> Self:
        values = iter(arguments)
        parts: list[object] = []
        for text, field, _, _ in Formatter().parse(template):
            parts.append(text)
            if field:
                flag, _, value = field.partition(" ")
                value = str(next(values)) if value == "=" else value
                parts.append(OptionRef(flag.removeprefix("--").replace("-", "_"), value))
            elif field is not None:
                parts.append(next(values))
        return cls.of(parts)

    @classmethod
    def of(cls, items: Iterable[object], separator: str = "") -> Self:
        """Joins the items, and keeps their references."""
        spaced = [each for item in items for each in (separator, item)][1:]
        parts = tuple(part for item in spaced for part in _parts_of(item) if part)
        phrase = str.__new__(cls, "".join(map(str, parts)))
        phrase.parts = parts
        return phrase

    def __reduce__(self) -> tuple[object, ...]:
        return Phrase.of, (self.parts,)


def respelled(text: object, spelling: Spelling) -> Phrase:
    """Returns the text, or an error's message, with what `spelling` makes of each reference."""
    return Phrase.of(spelling(part) if isinstance(part, OptionRef) else part for part in _parts_of(text))


def _parts_of(item: object) -> Iterator[str | OptionRef]:
    if isinstance(item, Exception) and len(item.args) == 1 and isinstance(item.args[0], Phrase):
        item = item.args[0]
    yield from item.parts if isinstance(item, Phrase) else [item if isinstance(item, OptionRef) else str(item)]
