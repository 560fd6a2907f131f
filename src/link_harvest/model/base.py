"""Defines the base class of every public value."""

from collections.abc import Callable
from typing import Any, TypeVar

import msgspec

Named = TypeVar("Named")


class Value(msgspec.Struct, frozen=True, rename="camel"):
    """Immutable, with snake_case attributes in Python and camelCase keys in JSON."""

    def to_dict(self) -> dict[str, Any]:
        """The value as the command prints it in JSON."""
        plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self))
        return plain


def schema_name(name: str) -> Callable[[type[Named]], type[Named]]:
    """Sets the name of a class under `$defs`. Published names stay, whatever the classes are called."""

    def rename(kind: type[Named]) -> type[Named]:
        kind.__name__ = name
        return kind

    return rename
