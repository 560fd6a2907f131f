"""Defines an option, and reads a group's annotations as a list of them."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from os import PathLike
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import msgspec

from link_harvest.phrases import OptionRef, Phrase

FilePath = str | PathLike[str]
Kind = Literal["switch", "integer", "number", "text", "path", "list", "switch-or-text", "table"]


class Option(msgspec.Struct, frozen=True):
    """An option's default, help and checks. It annotates a field of an options group."""

    default: Any
    help: str
    metavar: str | None = None
    minimum: float | None = None
    check: Callable[[str], object] | None = None  # raises ValueError, with the fix, for a bad text or list item
    parse: Callable[[Any], Any] | None = None  # checks a table and returns its normal form; raises ValueError
    choices: tuple[str, ...] = ()  # where they come from a table, and so cannot be a Literal
    implies: tuple[str, str, str] | None = None  # another option, the value that this gives it, and one that it refuses
    flag_only: bool = False  # changes the user's files, so no settings file may set it
    several: bool = False  # one flag takes several values; every list option may also be repeated
    tuning: bool = False  # cannot change what a site gives, so it may differ when a run is resumed
    secret: bool = False  # never printed, logged or stored
    local: bool = False  # names a file or a program, or lifts a guard or a limit: not for callers of the service
    explicit: bool = False  # runs a program or steers secrets: not from a settings file that was found by itself
    writes: Literal["file", "database"] | None = None  # names a file that is written; any other path is read
    reads: bool = False  # its items may name files that are read
    receives_credentials: bool = False  # steers where credentials go: as `explicit`, but only when there are some


class Field(msgspec.Struct, frozen=True):
    """An option in its group."""

    name: str
    option: Option
    kind: Kind
    nullable: bool
    choices: tuple[str, ...]

    @property
    def key(self) -> str:
        """The spelling in a settings file."""
        return self.name.replace("_", "-")

    @property
    def flag(self) -> str:
        return f"--{self.key}"

    @property
    def ref(self) -> OptionRef:
        return OptionRef(self.name)

    @property
    def meaning(self) -> str:
        """The help for a keyword or a JSON key. That of a switch which is on by default describes its --no- flag."""
        text = self.option.help
        if self.option.default is not True:
            return text
        first, *rest = Phrase.of([text]).parts
        return Phrase.of(["If false: ", first[0].lower() + first[1:] if isinstance(first, str) else first, *rest])

    @property
    def camel(self) -> str:
        first, *rest = self.name.split("_")
        return first + "".join(word.title() for word in rest)


@cache
def fields_of(group: type) -> dict[str, Field]:
    fields = {}
    for name, annotation in group.__annotations__.items():
        declared, option = get_args(annotation)
        members = get_args(declared) if get_origin(declared) in (Union, UnionType) else (declared,)
        choices = tuple(choice for member in members if get_origin(member) is Literal for choice in get_args(member))
        fields[name] = Field(name, option, _kind(members), NoneType in members, option.choices or choices)
    return fields


def _kind(members: tuple[Any, ...]) -> Kind:
    origins = {get_origin(member) or member for member in members}
    if bool in origins:
        return "switch-or-text" if str in origins else "switch"
    kinds: dict[Any, Kind] = {Sequence: "list", Mapping: "table", PathLike: "path", int: "integer", float: "number"}
    return next((kind for origin, kind in kinds.items() if origin in origins), "text")
