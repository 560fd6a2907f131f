"""Validates the options that a caller gave, and fills in the defaults."""

import logging
import math
import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar, cast

from link_harvest.errors import UsageError
from link_harvest.options.declaration import Field, Kind, fields_of
from link_harvest.phrases import OptionRef, Phrase

Group = TypeVar("Group")

_EXPECTED: dict[Kind, tuple[tuple[type, ...], str]] = {
    "switch": ((bool,), "true or false"),
    "integer": ((int,), "a whole number"),
    "number": ((int, float), "a number"),
    "text": ((str,), "text"),
    "path": ((str,), "a path"),
    "list": ((list,), "text or a list of texts"),
    "switch-or-text": ((bool, str), "true, false or text"),
}


_LEVELS = {
    "silent": logging.CRITICAL + 1,
    "error": logging.ERROR,
    "warn": logging.WARNING,
    "info": logging.INFO,
    "debug": logging.DEBUG,
}


def resolve(group: type[Group], *layers: Mapping[str, object]) -> Group:
    """The group's defaults, overlaid with each layer in turn."""
    fields = fields_of(cast(type, group))
    values = {
        name: list(field.option.default) if field.kind == "list" else field.option.default
        for name, field in fields.items()
    }
    for layer in layers:
        for name, value in layer.items():
            if name not in fields:
                raise UsageError(Phrase("Unknown option {}. {}", repr(name), nearest(name, fields)))
            values[name] = validate(fields[name], value)
    for name, field in fields.items():
        if field.option.implies and values[name]:
            other, implied, refused = field.option.implies
            if values[other] == refused:
                raise UsageError(
                    Phrase("{} does not work with {}. Leave out one.", field.ref, OptionRef(other, refused))
                )
            values[other] = implied
    return cast(Group, values)


def only(group: type, values: Mapping[str, Any]) -> dict[str, Any]:
    """Those of `values` that the group declares."""
    return {name: value for name, value in values.items() if name in fields_of(group)}


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence that proposes the known name most like a mistyped one."""
    from difflib import get_close_matches

    matches = get_close_matches(name, list(known), n=1, cutoff=0.5)
    return f"Did you mean {matches[0]}?" if matches else Phrase("See {--help} for what is known.")


def validate(field: Field, given: object, *, in_table: bool = False) -> object:
    """Returns the value in its plain form. An error names a value `in_table` by its key there."""
    if given is None and field.nullable:
        return None
    if field.option.parse:
        try:
            return field.option.parse(given)
        except ValueError as error:
            stop = "" if str(error).endswith((".", "?")) else "."
            raise UsageError(Phrase("{}: {}{}", field.key, error, stop)) from None
    value = _plain(field, given)
    types, expected = _EXPECTED[field.kind]
    items = value if isinstance(value, list) else [value]
    wrong_type = not isinstance(value, types) or (isinstance(value, bool) and bool not in types)
    if wrong_type or (field.kind == "list" and not all(isinstance(item, str) for item in items)):
        raise _refusal(field, given, f"must be {expected}", in_table)
    for item in items:
        try:
            _check(field, item)
        except ValueError as error:
            raise _refusal(field, item, error, in_table) from None
    return value


def _plain(field: Field, value: object) -> object:
    """Python callers may give a path object, one value for a list, or a mapping of headers."""
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if field.kind != "list":
        return value
    if isinstance(value, Mapping):
        return [f"{name}: {text}" for name, text in value.items()]
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [] if value is None else [value]
    return [os.fspath(item) if isinstance(item, os.PathLike) else item for item in value]


def _check(field: Field, item: object) -> None:
    option = field.option
    if field.choices and item not in field.choices:
        raise ValueError(f"must be one of {', '.join(field.choices)}")
    if isinstance(item, int | float) and option.minimum is not None:
        if not item >= option.minimum:
            raise ValueError(f"must be {option.minimum:g} or more")
        if item > math.ldexp(1, 53):
            raise ValueError("is too large. Give a smaller number")
    if isinstance(item, str) and option.check:
        option.check(item)


def _refusal(field: Field, value: object, problem: str | ValueError, in_table: bool) -> UsageError:
    # A URL may carry user:password@, so it is as little to be echoed as a declared secret.
    hidden = field.option.secret or "@" in str(value)
    option = OptionRef(field.name, "" if hidden else repr(value))
    return UsageError(Phrase("{}: {}.", option.written_as(field.key) if in_table else option, problem))


def set_log_level(name: object) -> None:
    logging.getLogger("link_harvest").setLevel(_LEVELS[str(name)])
