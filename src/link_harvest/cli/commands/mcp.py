"""Defines `link-harvest mcp`."""

from importlib.util import find_spec

from link_harvest.cli.invocation import CommandSpec, Exit, Invocation
from link_harvest.errors import MissingExtraError
from link_harvest.options.serving import MCP


def mcp(call: Invocation) -> Exit:
    if not find_spec("mcp"):
        raise MissingExtraError.for_extra("mcp", "link-harvest mcp")
    from link_harvest.service.mcp.server import speak

    speak({name: call.value(name) for name in MCP.fields()})
    return Exit.DONE


SPEC = CommandSpec(MCP, mcp, examples=("mcp", "mcp --allow-host localhost:3000"))
