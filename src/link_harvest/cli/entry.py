"""Runs a command line, and returns its exit status."""

import signal
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from link_harvest.cli.arguments import PROGRAM, build_parser, parse
from link_harvest.cli.commands import SUMMARIES, command_spec
from link_harvest.cli.invocation import CommandSpec, Exit, Invocation
from link_harvest.cli.lychee import settings_hint
from link_harvest.cli.messages import LOGGER, start_logging
from link_harvest.cli.output import Output
from link_harvest.clock import now
from link_harvest.errors import LinkHarvestError, UsageError
from link_harvest.options.files import as_inputs, claiming_files
from link_harvest.options.resolving import nearest, set_log_level
from link_harvest.options.settings import load_settings
from link_harvest.version import VERSION


def exit_status_of(arguments: Sequence[str] | None) -> Exit:
    start_logging()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return _dispatch(list(sys.argv[1:] if arguments is None else arguments))
    except LinkHarvestError as error:
        LOGGER.error("%s", error)
        return Exit.USAGE if isinstance(error, UsageError) else Exit.FAILED
    except MemoryError:
        LOGGER.error("Out of memory. Lower --concurrency, --max-page-bytes or --max-page-links.")
        return Exit.FAILED
    except Exception as error:
        LOGGER.debug("Where it happened:", exc_info=True)
        LOGGER.error("A fault in link-harvest (%s). Report what --log-level debug prints.", type(error).__name__)
        return Exit.FAILED


def _dispatch(arguments: list[str]) -> Exit:
    if not arguments:
        sys.stderr.write(_overview())
        return Exit.USAGE
    first = arguments[0]
    if first in ("--version", "-V", "--help", "-h", "help"):
        with Output(None) as output:
            output.write([(f"{PROGRAM} {VERSION}\n" if first in ("--version", "-V") else _overview()).encode()])
        return Exit.DONE
    if first.startswith("-"):
        return _run(command_spec("crawl"), arguments)
    if first in SUMMARIES:
        return _run(command_spec(first), arguments[1:])
    if not first.isalpha():
        raise UsageError(f"Name a command first. To crawl a site: {PROGRAM} --start URL. See {PROGRAM} --help.")
    raise UsageError(f"Unknown command {first!r}. {nearest(first, SUMMARIES)}")


def _run(chosen: CommandSpec, arguments: list[str]) -> Exit:
    command = chosen.command
    flags = parse(build_parser(chosen, SUMMARIES[command.name]), chosen, arguments)
    operands = {operand.name: flags.pop(operand.name, []) for operand in chosen.operands}
    inputs = [file for each in chosen.operands for file in as_inputs(each.role, operands[each.name])]
    given, settings = load_settings(
        flags.pop("config", None),
        flags,
        [file.path for file in inputs],
        command,
        SUMMARIES,
        lambda name: command_spec(name).command,
    )
    set_log_level(given.get("log_level", "warn"))
    if command.name == "check" and settings is None and (hint := settings_hint()):
        LOGGER.warning("%s", hint)
    now()  # a bad SOURCE_DATE_EPOCH is wrong usage, to be told before any work
    usual = None if given.get("score") else next(iter(command.outputs), None)
    is_csv = "csv" in (given.get("output", usual), given.get("suggest_redirects"))
    with (
        claiming_files(command.fields(), given, inputs + as_inputs("the settings file", settings)),
        Output(given.get("out_file"), byte_order_mark=is_csv and given.get("excel", False)) as output,
    ):
        _warn_of_other_format(given, command.outputs)
        return chosen.run(Invocation(command, operands, given, output))


def _warn_of_other_format(given: Mapping[str, Any], formats: Sequence[str]) -> None:
    """A file's name does not choose the format, though `report.html` looks as if it did."""
    extension = str(given.get("out_file") or "").rpartition(".")[2].lower()
    if extension in formats[1:] and not (given.get("output") or given.get("suggest_redirects")):
        LOGGER.warning("%s will hold %s, not %s. Add --output %s.", given["out_file"], formats[0], extension, extension)


def _overview() -> str:
    commands = "".join(f"  {name:<10} {summary}\n" for name, summary in SUMMARIES.items())
    return (
        f"usage: {PROGRAM} COMMAND [options]\n\ncommands:\n{commands}\n"
        f"With no command, the options are crawl's:\n"
        f"  {PROGRAM} --start https://example.com --dedupe full --output csv\n\n"
        f"{PROGRAM} COMMAND --help lists a command's options; --version prints the version.\n"
    )
