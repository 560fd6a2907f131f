"""Defines the base class of every public value."""

from typing import Any

import msgspec


class Value(msgspec.Struct, frozen=True, rename="camel"):
    """Immutable, with snake_case attributes in Python and camelCase keys in JSON."""

    def to_dict(self) -> dict[str, Any]:
        """The value as the command prints it in JSON."""
        plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self))
        return plain
