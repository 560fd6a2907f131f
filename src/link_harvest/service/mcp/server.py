"""Serves MCP on stdio, through the official SDK."""

import asyncio
import logging
import os
import signal
from collections.abc import Mapping
from typing import Any

import msgspec
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from link_harvest.model.outcomes import Progress
from link_harvest.service.errors import failure_of
from link_harvest.service.mcp.calls import ToolHandler
from link_harvest.service.mcp.tools import INSTRUCTIONS, TOOLS
from link_harvest.service.runtime import ServiceRuntime
from link_harvest.version import VERSION

log = logging.getLogger(__name__)


def speak(options: Mapping[str, Any]) -> None:
    """Serves until stdin ends, or until SIGINT or SIGTERM."""
    asyncio.run(_run(options))


async def _run(options: Mapping[str, Any]) -> None:
    runtime, loop, stopped = ServiceRuntime(options), asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopped.set))
    serving = asyncio.create_task(_serve_stdio(_server(runtime, options["patience"])))
    serving.add_done_callback(lambda _: stopped.set())
    await stopped.wait()
    await runtime.close()
    if not serving.done():
        os._exit(0)  # the SDK reads stdin on a thread that nothing but more input wakes
    serving.result()


async def _serve_stdio(server: Server[Any]) -> None:
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _server(runtime: ServiceRuntime, patience: float) -> Server[Any]:
    tools = {tool.name: ToolHandler(runtime, tool, patience) for tool in TOOLS}

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listed(handler) for handler in tools.values()])

    async def call_tool(context: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
        async def report_progress(progress: Progress) -> None:
            await context.session.report_progress(progress.done, progress.total, f"{progress.pages_read} pages read")

        if call.name not in tools:
            raise MCPError(types.INVALID_PARAMS, f"There is no such tool. The tools are {', '.join(tools)}.")
        handler = tools[call.name]
        try:
            result = await handler.call(call.arguments or {}, report_progress)
        except Exception as error:
            failure = failure_of(error, handler.form.spelling)
            if failure.code == "fault":
                log.exception("A fault in link-harvest. Please report it.")
            return types.CallToolResult(content=[_text(failure.message)], is_error=True)
        return types.CallToolResult(content=[_text(msgspec.json.encode(result).decode())], structured_content=result)

    return Server(
        "link-harvest", version=VERSION, instructions=INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )


def _text(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=text)


def _listed(handler: ToolHandler) -> types.Tool:
    return types.Tool(
        name=handler.tool.name,
        title=handler.tool.title,
        description=handler.tool.description,
        input_schema=_schema(handler.form.type),
        output_schema=_schema(handler.tool.result),
        annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=True),
    )


def _schema(kind: type) -> dict[str, Any]:
    """The protocol wants the object itself at the top, not a reference to it."""
    parts = msgspec.json.schema(kind)["$defs"]
    top: dict[str, Any] = parts.pop(kind.__name__)
    return top | {"$defs": parts} if parts else top
