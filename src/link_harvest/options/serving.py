"""Declares the options of `serve` and `mcp`. They are the operator's, and hold for every caller."""

from typing import Annotated, TypedDict

from link_harvest.limits import WHOLE_SITE_PAGES
from link_harvest.options.command import Command
from link_harvest.options.declaration import Option
from link_harvest.options.shared import ClientOptions

# Credentials are not among these: they would go to whatever URL a caller names.
SESSION_OPTIONS = (
    "allow_host",
    "user_agent",
    "browser_path",
    "browser_url",
    "max_page_bytes",
    "max_page_links",
    "workers",
    "cluster",
)


def _address(text: str) -> None:
    if not text.strip():
        raise ValueError("is empty. Give 127.0.0.1 for this machine only, or 0.0.0.0 for every network")


class ServiceOptions(TypedDict, total=False):
    """The limits that `serve` and `mcp` share."""

    max_pages: Annotated[int, Option(WHOLE_SITE_PAGES, "Most URLs that a caller's job may request.", "N", minimum=1)]
    max_jobs: Annotated[int, Option(4, "Most crawls, checks and comparisons that run at once.", "N", minimum=1)]
    max_waiting: Annotated[int, Option(100, "Most jobs that wait for their turn; more are refused.", "N", minimum=0)]
    job_timeout: Annotated[float, Option(3600, "End a job that runs for longer than this.", "SECONDS", minimum=1)]
    page_timeout: Annotated[
        float, Option(120, "End a request for single pages that takes longer than this.", "SECONDS", minimum=1)
    ]
    keep_results: Annotated[float, Option(3600, "Forget a job this long after its end.", "SECONDS", minimum=1)]


class ListeningOptions(ServiceOptions, total=False):
    """The options of `serve`."""

    host: Annotated[
        str, Option("127.0.0.1", "Where to listen; off loopback, set LINK_HARVEST_TOKEN.", "ADDRESS", check=_address)
    ]
    port: Annotated[int, Option(8765, "The port to listen on; 0 takes a free one.", "N", minimum=0)]


class AgentOptions(ServiceOptions, total=False):
    """The options of `mcp`."""

    patience: Annotated[
        float,
        Option(45, "Respond to a call after this long, with a cursor if its job still runs.", "SECONDS", minimum=0.1),
    ]


def _with_session_options(group: type) -> type:
    shared = {name: ClientOptions.__annotations__[name] for name in SESSION_OPTIONS}
    return type(group.__name__, (), {"__annotations__": group.__annotations__ | shared})


SERVE = Command("serve", _with_session_options(ListeningOptions), leading=("host", "port", "allow_host"))
MCP = Command("mcp", _with_session_options(AgentOptions), leading=("allow_host",))
