"""50 clients against `link-harvest serve` while a large crawl runs: `python benchmarks/service_load.py [SECONDS]`.

Needs nginx, psutil and the `serve` extra. Exits with 1 if any answer is a server error.
"""

import asyncio
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path

import aiohttp
import psutil
from generate import address, generate, page
from servers import serving

CLIENTS = 50
PAGES = 20_000
SAMPLES = 6


class Load:
    def __init__(self, http: aiohttp.ClientSession, site: str, seconds: float) -> None:
        self.http, self.site, self.seconds = http, site, seconds
        self.end = time.monotonic() + seconds
        self.statuses: Counter[int] = Counter()
        self.health: list[float] = []
        self.crawled = 0

    async def client(self, number: int) -> None:
        """One in ten runs small crawls and checks; the others read single pages."""
        chance = random.Random(number)
        while time.monotonic() < self.end:
            url = self.site + address(chosen := chance.randrange(PAGES))
            pages = [("extract", {"url": url}), ("resources", {"url": url}), ("extract", {"html": page(chosen, PAGES)})]
            sites = [("crawl?wait=true", {"start": url, "maxPages": 20})]
            sites += [("check?wait=true", {"target": url, "maxPages": 20})]
            route, body = chance.choice(pages if number % 10 else sites)
            async with self.http.post(f"/v1/{route}", json=body) as answer:
                await answer.read()
                self.statuses[answer.status] += 1

    async def large_crawls(self) -> None:
        while time.monotonic() < self.end:
            job = await (await self.http.post("/v1/crawl", json={"start": self.site, "all": True})).json()
            while job["state"] in ("queued", "running") and time.monotonic() < self.end:
                await asyncio.sleep(0.5)
                job = await (await self.http.get(f"/v1/jobs/{job['id']}")).json()
            assert job["error"] is None, job
            self.crawled += job["progress"]["pagesRead"]
            await (await self.http.delete(f"/v1/jobs/{job['id']}")).read()

    def watch_health(self, url: str) -> None:
        """On a thread, so that the time is not that of the clients' own event loop."""
        connection = HTTPConnection(url.removeprefix("http://"))
        while time.monotonic() < self.end:
            started = time.perf_counter()
            connection.request("GET", "/healthz")
            assert b'"ok"' in connection.getresponse().read()
            self.health.append((time.perf_counter() - started) * 1000)
            time.sleep(0.05)

    async def watch_memory(self, service: psutil.Process) -> None:
        for sample in range(1, SAMPLES + 1):
            await asyncio.sleep(self.end - self.seconds * (1 - sample / SAMPLES) - time.monotonic())
            own, *workers = await asyncio.to_thread(lambda: [*map(_mib, [service, *service.children(recursive=True)])])
            moment = self.seconds * sample / SAMPLES
            print(f"{moment:4.0f} s: service {own:.0f} MiB; {len(workers)} workers {sum(workers):.0f} MiB (PSS)")


def _mib(process: psutil.Process) -> float:
    with suppress(psutil.NoSuchProcess):
        return process.memory_full_info().pss / 2**20
    return 0


async def measure(service: psutil.Process, url: str, site: str, seconds: float) -> bool:
    async with aiohttp.ClientSession(url) as http:
        load = Load(http, site, seconds)
        watchers = load.large_crawls(), asyncio.to_thread(load.watch_health, url), load.watch_memory(service)
        await asyncio.gather(*watchers, *map(load.client, range(CLIENTS)))
    cuts = statistics.quantiles(load.health, n=100)
    print(f"answers by status: {dict(load.statuses)}; pages read by the large crawl: {load.crawled:,}")
    print(f"/healthz: median {cuts[49]:.0f} ms, 99th percentile {cuts[98]:.0f} ms, most {max(load.health):.0f} ms")
    return max(load.statuses) < 500


def main() -> int:
    seconds = float(sys.argv[1]) if sys.argv[1:] else 60
    command = [sys.executable, "-m", "link_harvest", "serve", "--port", "0", "--allow-host", "127.0.0.1"]
    with tempfile.TemporaryDirectory() as scratch:
        generate(Path(scratch, "site"), PAGES)
        with (
            serving(Path(scratch, "site"), Path(scratch)) as site,
            subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as service,
        ):
            try:
                url = service.stderr.readline().split()[-1]
                return int(not asyncio.run(measure(psutil.Process(service.pid), url, site, seconds)))
            finally:
                service.terminate()
                print(service.stderr.read(), end="")


if __name__ == "__main__":
    sys.exit(main())
