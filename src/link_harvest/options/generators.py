"""Checks the `generators` table of a settings file, and the keyword of that name."""

import os
import re
from collections.abc import Mapping
from typing import Any

import msgspec

from link_harvest.model.profile import Profile, with_prefixes
from link_harvest.options.resolving import nearest
from link_harvest.phrases import Phrase

_EXAMPLE = '[check.generators.docs] with content = "docs"'


def checked_generators(given: object) -> dict[str, dict[str, Any]]:
    """Returns the tables with Python's spelling of the keys. Raises ValueError, with the fix."""
    if not isinstance(given, Mapping) or not all(isinstance(table, Mapping) for table in given.values()):
        raise ValueError(f"must have a named table for each site, as in {_EXAMPLE}")
    tables = {}
    for name, table in given.items():
        try:
            tables[str(name)] = msgspec.to_builtins(_profile(table))
        except ValueError as error:
            raise ValueError(Phrase("{}: {}", repr(name), error)) from None
    return tables


def _profile(table: Mapping[Any, Any]) -> Profile:
    values = {str(key).replace("-", "_"): value for key, value in table.items()}
    fields = {field.name: field for field in msgspec.structs.fields(Profile)}
    for key in values.keys() - fields.keys():
        known = (name.replace("_", "-") for name in fields)
        raise ValueError(Phrase("unknown key {}. {}", repr(key.replace("_", "-")), nearest(key, known)))
    if not values.get("content"):
        raise ValueError(f"names no folder of sources. Write it as {_EXAMPLE}")
    for key, value in values.items():
        kind = fields[key].type
        try:
            values[key] = msgspec.convert([value] if kind == list[str] and isinstance(value, str) else value, kind)
        except msgspec.ValidationError:
            choices = [each for each in getattr(kind, "__args__", ()) if isinstance(each, str)]
            expected = f"one of {', '.join(choices)}" if choices else "text, or a list of texts"
            raise ValueError(f"{key.replace('_', '-')} must be {expected}") from None
    profile = Profile(**values)
    for folder in (*with_prefixes(profile.content), *with_prefixes(profile.static)):
        if os.path.isabs(folder) or ".." in re.split(r"[/\\]", folder):  # noqa: PTH117
            raise ValueError(f"{folder!r} leads out of the repository. Write a path from its top")
    if not profile.url.startswith(("/", "http://", "https://")):
        raise ValueError(f"url {profile.url!r} is ambiguous. Start a URL with https://, or a path with /")
    return profile
