"""Defines a command as a set of options: its job's, plus those that say where and how to print."""

from collections.abc import Mapping
from typing import Annotated, TypedDict

import msgspec
from msgspec.structs import replace

from link_harvest.options.declaration import Field, FilePath, Option, fields_of
from link_harvest.options.shared import ClientOptions


class PrintOptions(TypedDict, total=False):
    """The options that say where and how a command prints."""

    output: Annotated[str, Option("json", "The format to print.")]
    out_file: Annotated[
        FilePath | None,
        Option(None, "Write here, whole or not at all, instead of to stdout.", "FILE", local=True, writes="file"),
    ]
    excel: Annotated[bool, Option(False, "Start CSV with a byte-order mark, which Excel needs to read UTF-8.")]


class Command(msgspec.Struct, frozen=True):
    """A command's name, options and output formats."""

    name: str
    keywords: type  # the TypedDict of the job's Python call
    outputs: tuple[str, ...] = ()  # the first is the default; a command with none prints no result
    defaults: Mapping[str, object] = {}  # where the command differs from its options' own defaults
    leading: tuple[str, ...] = ()  # the options that --help lists first

    def fields(self) -> dict[str, Field]:
        """Everything that the command takes as a flag or from its table in a settings file."""
        fields = {**fields_of(self.keywords), "log_level": fields_of(ClientOptions)["log_level"]}
        defaults = dict(self.defaults)
        if self.outputs:
            fields |= fields_of(PrintOptions)
            fields["output"] = replace(fields["output"], choices=self.outputs)
            defaults["output"] = self.outputs[0]
        for name, default in defaults.items():
            fields[name] = replace(fields[name], option=replace(fields[name].option, default=default))
        return {name: fields[name] for name in self.leading} | fields

    def flags(self) -> dict[str, Field]:
        """The fields that have a flag. A table is given only in a settings file or from Python."""
        return {name: field for name, field in self.fields().items() if field.kind != "table"}
