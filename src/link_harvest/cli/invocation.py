"""Defines what a command declares, and what it is called with."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any

import msgspec

from link_harvest.cli.output import Output
from link_harvest.options.checking import defaults_for
from link_harvest.options.command import Command
from link_harvest.options.resolving import only


class Exit(IntEnum):
    """The exit statuses."""

    DONE = 0
    FAILED = 1
    USAGE = 2
    FINDINGS = 3
    INTERRUPTED = 130


class Operand(msgspec.Struct, frozen=True):
    """A positional argument of a command."""

    name: str
    metavar: str
    help: str
    count: str | None = None  # argparse's nargs
    role: str = "an input"  # its name at the gate for written files


class Invocation(msgspec.Struct, frozen=True):
    """One parsed command line, and where it prints."""

    command: Command
    operands: dict[str, Any]
    given: dict[str, Any]  # what flags and the settings file set, and nothing else
    output: Output

    @property
    def keywords(self) -> Any:
        """For the job's Python call."""
        return only(self.command.keywords, defaults_for(self.given.get("output", "")) | self.given)

    def value(self, name: str) -> Any:
        return self.given.get(name, self.command.fields()[name].option.default)


class CommandSpec(msgspec.Struct, frozen=True):
    """A command's options, operands and examples, and the function that runs it."""

    command: Command
    run: Callable[[Invocation], Exit]
    operands: tuple[Operand, ...] = ()
    examples: tuple[str, ...] = ()  # arguments after "link-harvest"
