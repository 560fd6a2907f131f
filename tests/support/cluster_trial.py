"""Runs jobs on a real scheduler with two workers, and saves what came of them. tests/workers/test_cluster.py judges.

A script, so that all of it can run in a network namespace of its own.
"""

import asyncio
import io
import json
import os
import random
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

import link_harvest
from link_harvest.workers.cluster import ClusterParsers
from support import jobs
from support.command import cli, write_tree
from support.crawling import crawl, printed
from support.server import Site, links


def start(processes, *arguments):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    common = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        "scheduler.json",
    ]
    process = subprocess.Popen([sys.executable, "-m", "dask", *arguments, *common], cwd="cluster", **quiet)
    processes.callback(process.wait)
    processes.callback(process.kill)
    return process


def write_archive(path, pages):
    with path.open("wb") as file:
        writer = WARCWriter(file)
        for name, html in pages.items():
            headers = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], protocol="HTTP/1.1")
            payload = io.BytesIO(html.encode())
            writer.write_record(
                writer.create_warc_record(f"https://example.com{name}", "response", payload, http_headers=headers)
            )


async def deadly_job(address):
    parsers = await ClusterParsers.connect(address)
    try:
        return type((await asyncio.gather(parsers.run(jobs.die), return_exceptions=True))[0]).__name__
    finally:
        await parsers.close()


def main():
    from distributed import Client

    chance = random.Random(5)
    paths = [f"/{number}" for number in range(120)]
    pages = {path: f"<h1>{path}</h1>" + links(*chance.sample(paths, 9)) for path in ["/", *paths]}
    write_tree(Path("pages"), {f"{path[1:]}p.html": html for path, html in pages.items()})
    write_archive(Path("pages.warc.gz"), pages)
    Path("cluster").mkdir()
    site = Site(pages)
    with ExitStack() as processes:
        start(processes, "scheduler", "--port", "0")
        workers = [start(processes, "worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with Client(scheduler_file="cluster/scheduler.json", timeout=90) as client:
            client.wait_for_workers(2, timeout=90)
            address = client.scheduler.address
            extracted = [
                cli("extract", "pages", "pages.warc.gz", "--output", "jsonl", *flags).stdout
                for flags in ([], ["--cluster", address])
            ]
            crawled = [
                printed(crawl(site, view="observations", cluster=cluster)).decode() for cluster in (None, address)
            ]
            busy = client.run(lambda dask_worker: dask_worker.state.executed_count > 0)
            run = crawl(
                site, view="observations", cluster=address, progress=lambda now: now.done == 30 and workers[0].kill()
            )
            crawled.append(printed(run).decode())
            for _ in range(2):
                start(processes, "worker", "--nthreads", "1", "--no-nanny")
            client.wait_for_workers(3, timeout=90)
        deadly = asyncio.run(deadly_job(address))
    try:
        crawl(site, cluster="nonsense://")
    except link_harvest.LinkHarvestError as error:
        absent = str(error)
    facts = {
        "extracted": extracted,
        "crawled": crawled,
        "busy": list(busy.values()),
        "deadly": deadly,
        "absent": absent,
    }
    # Not printed: with PYTHONUNBUFFERED, a child that ends meanwhile cuts a long write to a pipe short.
    Path("facts.json").write_text(json.dumps(facts))


if __name__ == "__main__":
    os.environ["DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES"] = "1"
    main()
