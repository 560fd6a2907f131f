"""Finds the files that a job's options name, and takes them through the gate for what is written."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from typing import Any

from link_harvest.options.declaration import Field
from link_harvest.phrases import OptionRef
from link_harvest.writing.gate import NamedFile, claiming


def claiming_files(
    fields: Mapping[str, Field], values: Mapping[str, Any], inputs: Iterable[NamedFile] = ()
) -> AbstractContextManager[None]:
    """Refuses an output that would replace a file which the options name, or one of the further `inputs`."""
    read = (field for field in fields.values() if field.option.reads or field.kind == "path")
    return claiming(
        outputs_in(fields.values(), values),
        [*_named((field for field in read if not field.option.writes), values), *inputs],
    )


def outputs_in(fields: Iterable[Field], values: Mapping[str, Any]) -> Iterator[NamedFile]:
    return _named((field for field in fields if field.option.writes), values)


def as_inputs(label: str | OptionRef, given: object) -> list[NamedFile]:
    """Returns the paths among a job's operands."""
    items = given if isinstance(given, list | tuple) else [given]
    return [NamedFile(label, os.fspath(item)) for item in items if isinstance(item, str | os.PathLike)]


def _named(fields: Iterable[Field], values: Mapping[str, Any]) -> Iterator[NamedFile]:
    for field in fields:
        for file in as_inputs(field.ref, values.get(field.name) or ()):
            yield file._replace(is_database=field.option.writes == "database")
