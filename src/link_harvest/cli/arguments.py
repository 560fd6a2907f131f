"""Builds and parses a command's flags from the declared options."""

import argparse
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NoReturn

from link_harvest.cli.invocation import CommandSpec
from link_harvest.cli.lychee import FLAG_HINTS
from link_harvest.errors import UsageError
from link_harvest.options.command import PrintOptions
from link_harvest.options.declaration import Field, fields_of
from link_harvest.options.resolving import nearest, validate
from link_harvest.options.shared import ClientOptions

PROGRAM = "link-harvest"


class _ArgumentParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message.removeprefix('argument ')}. See {self.prog} --help.")


def build_parser(spec: CommandSpec, summary: str) -> argparse.ArgumentParser:
    name = f"{PROGRAM} {spec.command.name}"
    operands = "".join(f" {operand.metavar}{'...' if operand.count in ('+', '*') else ''}" for operand in spec.operands)
    parser = _ArgumentParser(
        prog=name,
        usage=f"{name}{operands} [options]",
        description=summary,
        epilog="".join(["examples:", *(f"\n  {PROGRAM} {example}" for example in spec.examples)]),
        formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, max_help_position=32),
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    for operand in spec.operands:
        count: dict[str, Any] = {"nargs": operand.count} if operand.count else {}
        parser.add_argument(operand.name, metavar=operand.metavar, help=operand.help, **count)
    printing = parser.add_argument_group("output")
    shared = parser.add_argument_group("requests, rendering and parsing")
    for field in spec.command.flags().values():
        if field.name in fields_of(PrintOptions) or field.name == "log_level":
            _add(printing, field)
        else:
            _add(shared if field.name in fields_of(ClientOptions) else parser, field)
    parser.add_argument("--config", metavar="FILE", help="Settings (default: link-harvest.toml, or pyproject.toml).")
    return parser


def _add(group: "argparse._ActionsContainer", field: Field) -> None:
    option = field.option
    shown_default = option.default not in (None, ()) and not isinstance(option.default, bool)
    text = f"{option.help.removesuffix('.')} (default: {option.default})." if shown_default else option.help
    settings: dict[str, Any] = {"dest": field.name, "help": text.replace("%", "%%")}
    if field.kind == "switch":
        # Each switch has its opposite, to overrule a settings file; the help shows the one that changes the default.
        on, off = field.flag, f"--no-{field.key}"
        hidden = settings | {"help": argparse.SUPPRESS}
        group.add_argument(on, action="store_true", **(hidden if option.default else settings))
        group.add_argument(off, action="store_false", **(settings if option.default else hidden))
        return
    settings["metavar"] = option.metavar or "|".join(field.choices)
    if field.kind == "list":
        settings |= {"action": "extend", "nargs": "+"} if option.several else {"action": "append"}
    elif field.kind == "switch-or-text":
        settings |= {"nargs": "?", "const": True}
    group.add_argument(field.flag, **settings)


def parse(parser: argparse.ArgumentParser, spec: CommandSpec, arguments: Sequence[str]) -> dict[str, Any]:
    """The operands, `config` and the options that were given, each valid."""
    fields = spec.command.flags()
    # The npm tool's parser also takes --maxDepth for --max-depth.
    spellings = {f"--{field.camel}": field.flag for field in fields.values()}
    respelled = [
        spellings.get(flag, flag) + equals + value for flag, equals, value in (a.partition("=") for a in arguments)
    ]
    parsed, unknown = parser.parse_known_intermixed_args(respelled)
    flags = [argument.partition("=")[0] for argument in unknown if argument.startswith("-")]
    if flags:
        hint = FLAG_HINTS.get(flags[0]) if spec.command.name == "check" else None
        raise UsageError(
            f"Unknown flag {flags[0]}. {hint or nearest(flags[0], [each.flag for each in fields.values()])}"
        )
    if unknown:
        # Not echoed: it is often the second half of an unquoted header or password.
        parser.error("An argument belongs to no flag: quote a value that has spaces")
    return {name: _typed(fields[name], value) if name in fields else value for name, value in vars(parsed).items()}


def _typed(field: Field, value: Any) -> object:
    if field.kind in ("integer", "number"):
        with suppress(ValueError):  # left as text, which `validate` refuses in its own words
            value = int(value) if field.kind == "integer" else float(value)
    return validate(field, value)
