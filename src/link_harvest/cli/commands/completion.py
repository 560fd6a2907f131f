"""Defines `link-harvest completion`."""

import argparse
from typing import TypedDict

from link_harvest.cli.arguments import PROGRAM, build_parser
from link_harvest.cli.commands import SUMMARIES, command_spec
from link_harvest.cli.invocation import CommandSpec, Exit, Invocation, Operand
from link_harvest.errors import UsageError
from link_harvest.options.command import Command

_SHELLS = ("bash", "zsh", "fish", "tcsh", "powershell")


class _NoOptions(TypedDict):
    pass


def completion(call: Invocation) -> Exit:
    import shtab

    shell = call.operands["shell"]
    if shell not in _SHELLS:
        raise UsageError(f"There is no completion for {shell!r}. Choose from {', '.join(_SHELLS)}.")
    root = argparse.ArgumentParser(prog=PROGRAM)
    commands = root.add_subparsers()
    for name, summary in SUMMARIES.items():
        spec = command_spec(name)
        fields = spec.command.flags()
        parser = commands.add_parser(name, help=summary, parents=[build_parser(spec, summary)], add_help=False)
        for action in parser._actions:
            field = fields.get(action.dest)
            # The real parser leaves the choices to `validate`, which refuses in its own words.
            if choices := field.choices if field else _SHELLS if action.dest == "shell" else ():
                action.choices = choices
            elif action.nargs != 0 and (field is None or field.kind == "path" or field.option.reads):
                action.complete = shtab.FILE  # type: ignore[attr-defined]
    call.output.write([shtab.complete(root, shell).encode()])
    return Exit.DONE


SPEC = CommandSpec(
    Command("completion", _NoOptions),
    completion,
    (Operand("shell", "SHELL", f"One of {', '.join(_SHELLS)}."),),
    ("completion bash > ~/.local/share/bash-completion/completions/link-harvest",),
)
