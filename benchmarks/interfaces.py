"""Times each job through the command, Python, the service and MCP, on a small and a large real input."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.request import Request, urlopen

import turbohtml
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from servers import serving

import link_harvest

DOCS = Path("/usr/share/doc")
ALLOWED = ("--allow-host", "127.0.0.1")
# For each size, a site's folder below DOCS, and one of its pages.
INPUTS = {"small": ("debian/FAQ", "index.html"), "large": ("apache2-doc/manual/en", "mod/core.html")}


class Job(NamedTuple):
    """One job as each interface takes it. None has a browser, whose time is measured elsewhere."""

    name: str
    arguments: list[str]
    call: Callable[[], object]
    body: dict[str, Any]
    tool: str | None
    urls: list[str]  # those that the baseline reads


def jobs_for(site: str, page: str, pages: list[str]) -> Iterator[Job]:
    never = {"render": "never"}
    for name, function, tool in (
        ("extract", link_harvest.extract_url, "extract_links"),
        ("citations", link_harvest.citations, "list_citations"),
        ("resources", link_harvest.extract_all_links_from_url, "list_resources"),
    ):
        yield Job(name, [page], partial(function, page, **never), {"url": page}, tool, [page])

    whole = {"start": site, "all": True, "include": [site]}

    def crawl() -> object:
        with link_harvest.harvest(**whole, **never) as run:
            return list(run.links)

    yield Job("crawl", ["--start", site, "--all", "--include", site], crawl, whole, "crawl_site", pages)
    yield Job("check", [site], partial(link_harvest.check, site, **never), {"target": site}, "check_links", pages)
    compare = partial(link_harvest.compare, site, copy := site.replace("127.0.0.1", "localhost"), **never)
    yield Job("compare", [site, copy], compare, {"old": site, "new": copy}, None, pages * 2)


def read_only(urls: list[str]) -> None:
    """The baseline: four threads fetch the pages, parse them and count their links."""

    def read(url: str) -> int:
        with urlopen(url) as response:
            return len(turbohtml.parse(response.read()).select("a[href]"))

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(read, urls))


def by_command(job: Job) -> None:
    command = ["link-harvest", job.name, *job.arguments, "--render", "never"]
    done = subprocess.run(command, capture_output=True, check=False)
    assert done.returncode in (0, 3) and done.stdout, done.stderr


@contextmanager
def service() -> Iterator[Callable[[Job], None]]:
    command = ["link-harvest", "serve", "--port", "0", *ALLOWED, "--allow-host", "localhost"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        address = process.stderr.readline().split()[-1].rstrip("/")

        def call(job: Job) -> None:
            body, wait = json.dumps(job.body | {"render": "never"}).encode(), "" if "url" in job.body else "?wait=true"
            with urlopen(
                Request(f"{address}/v1/{job.name}{wait}", body, {"Content-Type": "application/json"})
            ) as reply:
                assert reply.status == 200 and reply.read()

        try:
            yield call
        finally:
            process.terminate()


@contextmanager
def agent() -> Iterator[Callable[[Job], None]]:
    """An agent's time is that to the first part of the result."""
    server = StdioServerParameters(command="link-harvest", args=["mcp", *ALLOWED])
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:

        def call(job: Job) -> None:
            arguments = {"url" if name in ("start", "target") else name: value for name, value in job.body.items()}
            result = portal.call(client.call_tool, job.tool, arguments | {"render": "never"})
            assert not result.is_error and result.structured_content["state"] == "done", result.content

        yield call


def milliseconds(work: Callable[[], object], runs: int) -> str:
    """The first call, which warms a lasting process, is not counted."""
    times = []
    for _ in range(runs + 1):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return f"{statistics.median(times[1:]) * 1000:,.0f}"


def through_every_interface(runs: int, scratch: Path) -> None:
    print("\nMilliseconds\n\n| Job | Input | Baseline | Command | Python | Service | MCP |\n" + "| --- " * 7 + "|")
    with ExitStack() as stack:
        origin = stack.enter_context(serving(DOCS, scratch))
        by_service, by_agent = stack.enter_context(service()), stack.enter_context(agent())
        for size, (folder, page) in INPUTS.items():
            files = (file for file in (DOCS / folder).rglob("*.html") if not file.is_symlink())
            pages = [f"{origin}/{file.relative_to(DOCS)}" for file in files]
            for job in jobs_for(f"{origin}/{folder}/", f"{origin}/{folder}/{page}", pages):
                ways = [partial(read_only, job.urls), partial(by_command, job), job.call, partial(by_service, job)]
                cells = [milliseconds(way, runs) for way in ways]
                cells.append(milliseconds(partial(by_agent, job), runs) if job.tool else "")
                print(f"| `{job.name}` | {size} | {' | '.join(cells)} |", flush=True)
