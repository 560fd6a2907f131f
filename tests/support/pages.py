"""Archives, and small helpers for the tests of the one-page jobs."""

import gzip
import os

from link_harvest.jobs.extract import extract_options, extract_stream
from link_harvest.jobs.loop import LoopThread
from link_harvest.jobs.session import Session

PAGE = "https://example.com/docs/page.html"


def kinds(result):
    return [finding.kind for finding in result.findings]


def hrefs(result):
    return [link.raw_href for link in result.links]


def warc_record(url, block, kind="response", **fields):
    headers = {"WARC-Type": kind, "WARC-Target-URI": url, "WARC-Date": "2020-02-03T04:05:06Z"}
    headers |= {"Content-Length": len(block)} | {name.replace("_", "-"): value for name, value in fields.items()}
    return f"WARC/1.1\r\n{_lines(headers)}\r\n".encode() + block + b"\r\n\r\n"


def warc_page(url, body, status=200, record=None, **fields):
    headers = {"Content-Type": "text/html"} | {name.replace("_", "-"): value for name, value in fields.items()}
    body = body.encode() if isinstance(body, str) else body
    return warc_record(url, f"HTTP/1.1 {status} X\r\n{_lines(headers)}\r\n".encode() + body, **(record or {}))


def _lines(headers):
    return "".join(f"{name}: {value}\r\n" for name, value in headers.items())


PACKINGS = {
    "plain": b"".join,
    "by record": lambda records: b"".join(gzip.compress(record, 0, mtime=0) for record in records),
    "as a whole": lambda records: gzip.compress(b"".join(records), mtime=0),
}


def die_on_poison(result):
    """Runs in a worker."""
    if result.page.title == "poison":
        os._exit(1)
    return result


def with_poisonous_workers(inputs):
    loop, session = LoopThread(), Session({})
    try:
        options = extract_options(session, {"workers": 2})
        return list(loop.iterate(extract_stream(session, inputs, options, die_on_poison)))
    finally:
        loop.run(session.close())
        loop.close()
