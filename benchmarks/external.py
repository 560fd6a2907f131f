"""Measures `check --external` against many hosts on loopback, and prints Markdown tables. For Linux.

Run it as `benchmarks/run external`, or by itself under scripts/isolated with lychee on the PATH.
"""

import asyncio
import json
import os
import random
import resource
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import uvloop
from measuring import Contender, race, run_cases
from servers import free_port

import link_harvest

# Given a host and a path: the status, 0 to reset the connection, or None never to respond.
Behaviour = Callable[[str, str], int | None]

DAY = 86_400
LATENCY_SECONDS = 0.1
TIMEOUT_SECONDS = 5
CONNECTIONS = 4


def healthy(host: str, path: str) -> int:
    return 404 if path == "/robots.txt" else 200


def addresses(count: int) -> list[str]:
    return [f"127.0.{1 + number // 250}.{1 + number % 250}" for number in range(count)]


@contextmanager
def serving(hosts: list[str], port: int, behaviour: Behaviour, latency: float = 0) -> Iterator[Counter[str]]:
    """Serves each address on the port, and yields the number of requests by host."""
    requests: Counter[str] = Counter()
    transports: set[asyncio.Transport] = set()
    loop = uvloop.new_event_loop()

    class Server(asyncio.Protocol):
        def connection_made(self, transport: asyncio.Transport) -> None:
            self.transport, self.host, self.received = transport, transport.get_extra_info("sockname")[0], b""
            transports.add(transport)

        def data_received(self, data: bytes) -> None:
            self.received += data
            if self.received.endswith(b"\r\n\r\n"):
                requests[self.host] += 1
                status, self.received = behaviour(self.host, self.received.split()[1].decode()), b""
                if status is not None:
                    loop.call_later(latency, self.respond, status)

        def respond(self, status: int) -> None:
            if status == 0:
                self.transport.abort()
            elif not self.transport.is_closing():
                self.transport.write(
                    b"HTTP/1.1 %d X\r\nContent-Type: text/html\r\nContent-Length: 7\r\n\r\n<p>Page" % status
                )

    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    server = loop.run_until_complete(loop.create_server(Server, hosts, port, reuse_address=True))
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        yield requests
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        for each in (server, *transports):
            each.close()
        loop.run_until_complete(server.wait_closed())
        loop.close()


def write_site(scratch: Path, urls: Iterable[str]) -> Path:
    site = scratch / "site"
    site.mkdir(exist_ok=True)
    (site / "index.html").write_text("".join(f'<p><a href="{url}">A link</a>\n' for url in urls))
    return site


def speed(runs: int, scratch: Path) -> None:
    """Times 5,000 URLs on 200 hosts beside lychee, with the same limits for each host."""
    hosts, port = addresses(200), free_port()
    site = write_site(scratch, (f"http://{host}:{port}/{number}" for host in hosts for number in range(25)))
    ours = [
        *("link-harvest", "check", site, "--external", "--allow-host", "127.*", "--output", "json", "--retries", 0),
        *("--concurrency", CONNECTIONS, "--timeout-ms", TIMEOUT_SECONDS * 1000),
    ]
    lychee = [
        *("lychee", site / "index.html", "--no-progress", "--format", "json", "--max-retries", 0),
        *("--host-concurrency", CONNECTIONS, "--host-request-interval", "0ms", "--timeout", TIMEOUT_SECONDS),
        *("--max-concurrency", CONNECTIONS * len(hosts)),
    ]
    for title, hung in (("one of which hangs", hosts[100]), ("all healthy", None)):
        failing = 25 if hung else 0

        def reports(cached: int, failing: int = failing) -> Callable[[Path], bool]:
            def check(printed: Path) -> bool:
                report = json.loads(printed.read_bytes())
                coverage = report["coverage"]
                return (len(report["findings"]), coverage["cached"], coverage["uncheckedExternal"] <= failing) == (
                    failing,
                    cached,
                    True,
                )

            return check

        def lychee_reports(printed: Path, failing: int = failing) -> bool:
            return json.loads(printed.read_bytes())["successful"] == 5000 - failing

        cache = ["--cache", scratch / f"{failing}.db"]
        contenders = [
            Contender("link-harvest", ours, reports(0), (0, 3)),
            Contender("filling `--cache`", [*ours, *cache, "--cache-max-age", 0], reports(0), (0, 3)),
            Contender("a second run with `--cache`", [*ours, *cache], reports(5000 - failing), (0, 3)),
            Contender("lychee", lychee, lychee_reports, (0, 2)),
        ]
        with serving(
            hosts, port, lambda host, path, hung=hung: None if host == hung else healthy(host, path), LATENCY_SECONDS
        ):
            race(f"5,000 URLs on 200 hosts with 100 ms latency, {title}", contenders, runs, scratch)


def descriptors(runs: int, scratch: Path) -> None:
    """Requests 2,000 healthy hosts under `ulimit -n 256`, and fails if any is not found good."""
    hosts, port = addresses(2000), free_port()
    urls = [f"http://{host}:{port}/" for host in hosts]
    (scratch / "urls.txt").write_text("\n".join(urls))
    limited = ["sh", "-c", 'ulimit -n 256 && exec link-harvest "$@" --output json', "sh"]

    def no_finding(printed: Path) -> bool:
        report = json.loads(printed.read_bytes())
        return not report["findings"] and not report["coverage"]["unchecked"]

    def all_read(printed: Path) -> bool:
        return [result["page"]["status"] for result in json.loads(printed.read_bytes())] == [200] * len(urls)

    check = [*limited, "check", write_site(scratch, urls), "--external", "--allow-host", "127.*"]
    extract = [*limited, "extract", "--input-list", scratch / "urls.txt"]
    contenders = [Contender("`check --external`", check, no_finding), Contender("`extract`", extract, all_read, (0, 3))]
    with serving(hosts, port, healthy, LATENCY_SECONDS):
        race("2,000 healthy hosts under `ulimit -n 256`, none reported", contenders, runs, scratch)


# What a failing host gives for robots.txt and for its pages. One more kind refuses connections.
FAILURES = {"reset": (0, 0), "maintenance": (503, 503), "throttling": (429, 429), "backend": (404, 502)}
SETUPS = {
    "Neither": {},
    "`--cache`": {"cache_max_age": "7d"},
    "`--cache --grace 3d`": {"cache_max_age": "7d", "grace": "3d"},
}


def month(runs: int, scratch: Path) -> None:
    """Simulates 30 nightly runs over 200 hosts. Each night 20 fail, and during the month 10 links die for good."""
    hosts, port = addresses(200), free_port()
    urls = [f"http://{host}:{port}/{number}" for host in hosts for number in range(5)]
    site = write_site(scratch, urls)
    print(f"\n30 nights, 1,000 URLs on 200 hosts; seeds 1 to {runs}, a figure for each\n")
    print("| | False errors | Nights with one | Requests | Dead links found | Most nights from failure to error |")
    print("| --- | --- | --- | --- | --- | --- |")
    for number, (name, options) in enumerate(SETUPS.items()):
        months = []
        for seed in range(1, runs + 1):
            cache = {"cache": scratch / f"{number}-{seed}.db"} if options else {}
            months.append(simulate_month(random.Random(seed), site, hosts, port, urls, options | cache))
        cells = (" / ".join(f"{figure:,}" for figure in column) for column in zip(*months, strict=True))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def simulate_month(
    chance: random.Random, site: Path, hosts: list[str], port: int, urls: list[str], options: dict[str, object]
) -> tuple[int, ...]:
    # The last dies early enough to leave the cache and outlast the grace period within the month.
    deaths = {url: chance.randrange(1, 18) for url in chance.sample(urls, 10)}
    first_failure: dict[str, int] = {}
    first_error: dict[str, int] = {}
    false_errors, requests = [], 0
    for night in range(30):
        failing = {host: chance.choice([*FAILURES, "refusing"]) for host in chance.sample(hosts, 20)}
        dead = {url for url, death in deaths.items() if death <= night}

        def behaviour(host: str, path: str, failing: dict[str, str] = failing, dead: set[str] = dead) -> int:
            if host in failing:
                return FAILURES[failing[host]][path != "/robots.txt"]
            return 404 if f"http://{host}:{port}{path}" in dead else healthy(host, path)

        os.environ["SOURCE_DATE_EPOCH"] = str(
            1_767_225_600 + night * DAY + chance.randrange(1800)
        )  # cron is never on time
        with serving([host for host in hosts if failing.get(host) != "refusing"], port, behaviour) as seen:
            findings = link_harvest.check(
                site, external=True, allow_host="127.*", log_level="error", **options
            ).findings
        requests += seen.total()
        errors = {finding.url for finding in findings if finding.severity == "error"}
        false_errors.append(len(errors - dead))
        first_failure = {
            finding.url: night for finding in findings if finding.kind == "broken" and finding.url in dead
        } | first_failure
        first_error = dict.fromkeys(errors & dead, night) | first_error
    del os.environ["SOURCE_DATE_EPOCH"]
    delay = max(first_error[url] - first_failure[url] for url in first_error)
    return sum(false_errors), sum(map(bool, false_errors)), requests, len(first_error), delay


CASES = {"speed": speed, "descriptors": descriptors, "month": month}


if __name__ == "__main__":
    run_cases(CASES, __doc__)
