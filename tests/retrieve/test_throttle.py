"""The limits on requests to one host."""

import asyncio
import threading
import time
from email.utils import formatdate

import pytest

import link_harvest
from link_harvest.retrieve import throttle
from link_harvest.retrieve.headers import retry_after
from support.crawling import crawl
from support.fetching import fetch, stall
from support.server import Reply, links


class Gauge:
    """A route that records when it is requested, and how many requests it has at once.

    After the first `after` requests it holds each one until `overlap` are open, so that a peak needs no lucky timing.
    """

    def __init__(self, seconds=0.02, overlap=1, after=0):
        self.overlap, self.after, self.has_overlapped = overlap, after, threading.Event()
        self.seconds, self.active, self.peak, self.times = seconds, [], 0, []

    def __call__(self, request):
        self.times.append(time.monotonic())
        self.active.append(1)
        self.peak = max(self.peak, len(self.active))
        if self.peak >= self.overlap:
            self.has_overlapped.set()
        if len(self.times) > self.after and not self.has_overlapped.wait(10):
            self.has_overlapped.set()  # the test fails once, and does not wait again
        time.sleep(self.seconds)
        self.active.pop()
        return "<p>A page."


def numbered(site, count):
    return [f"{site.url}/{number}" for number in range(count)]


@pytest.mark.parametrize(("concurrency", "least", "most"), [(2, 2, 2), (None, 5, 16)])
def test_connections_grow_from_four_to_the_ceiling(serve, concurrency, least, most):
    gauge = Gauge(0.03, overlap=least, after=40)
    fetch(*numbered(serve(fallback=gauge), 60), concurrency=concurrency)
    assert least <= gauge.peak <= most


def test_a_clients_limits_hold_across_its_calls(serve):
    gauge = Gauge()
    site = serve(fallback=gauge)

    async def calls(count, **limits):
        async with link_harvest.AsyncClient(render="never", **limits) as client:
            await asyncio.gather(*map(client.extract_url, numbered(site, count)))

    asyncio.run(calls(30, concurrency=3))
    assert (len(gauge.times), gauge.peak <= 3) == (30, True)
    started = time.monotonic()
    asyncio.run(calls(6, rate=20))
    assert gauge.times[-1] - started >= 5 / 20


def test_a_cancelled_call_gives_its_place_back(serve):
    site = serve({"/page": "<p>A page."}, fallback=stall)

    async def calls():
        async with link_harvest.AsyncClient(render="never", concurrency=1) as client:
            stalled = (client.extract_url(url, total_timeout=0.1) for url in numbered(site, 5))
            errors = await asyncio.gather(*stalled, return_exceptions=True)
            return {type(error) for error in errors}, await client.extract_url(f"{site.url}/page", total_timeout=30)

    errors, result = asyncio.run(calls())
    assert (errors, result.page.status) == ({link_harvest.TotalTimeoutError}, 200)


@pytest.mark.parametrize("status", [429, 503])
def test_a_short_retry_after_holds_the_whole_host(serve, status):
    times = []

    def respond(request):
        times.append(time.monotonic())
        return Reply(status=status, headers={"Retry-After": 1}) if len(times) == 1 else "page"

    responses = fetch(*numbered(serve(fallback=respond), 2), retries=1, concurrency=1)
    assert ([response.status for response in responses], len(times)) == ([200, 200], 3)
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize("status", [429, 503])
def test_after_a_long_retry_after_nothing_is_sent_to_that_host(serve, status):
    site, other = serve(fallback=Reply(status=status, headers={"Retry-After": 120})), serve(fallback="page")
    *responses, elsewhere = fetch(*numbered(site, 50), other.url, retries=2, concurrency=1)
    assert (len(site.seen), elsewhere.status) == (1, 200)
    assert {(response.status, response.throttled) for response in responses} == {(status, True)}
    assert [response.code for response in responses] == [None] + ["not-requested"] * 49


def test_a_long_retry_after_holds_across_calls_until_its_time_is_up(serve, monkeypatch):
    monkeypatch.setattr(throttle, "time", clock := Clock())
    site = serve({"/": Reply(status=429, headers={"Retry-After": 120})}, fallback="<p>A page.")
    with link_harvest.Client(render="never") as client:
        statuses = [client.extract_url(site.url).page.status]
        for clock.ahead in (100, 121):
            statuses.append(client.extract_url(f"{site.url}/page").page.status)
    assert (statuses, len(site.seen)) == ([429, 429, 200], 2)


class Clock:
    ahead = 0

    def monotonic(self):
        return time.monotonic() + self.ahead


def test_a_storm_of_429s_is_waited_out_with_fewer_connections(serve):
    active = threading.Semaphore(2)

    def respond(request):
        if not active.acquire(blocking=False):
            return Reply(status=429, headers={"Retry-After": 0})
        time.sleep(0.02)
        active.release()
        return "page"

    site = serve({"/": links(*(f"/{number}" for number in range(60)))}, fallback=respond)
    assert crawl(site, retries=2).coverage.pages_read == 61


def test_a_host_that_only_ever_says_to_wait_is_given_up(serve, monkeypatch):
    monkeypatch.setattr(throttle, "MAX_THROTTLED_SECONDS", 0.3)
    site = serve(fallback=Reply(status=429, headers={"Retry-After": 1}))
    responses = fetch(*numbered(site, 200), retries=2)
    assert {response.status for response in responses} == {429}
    assert (len(site.seen) < 50, responses[-1].code) == (True, "not-requested")


@pytest.mark.parametrize(("robots", "requests"), [(stall, range(6, 12)), (Reply(status=404), range(13, 16))])
def test_another_host_is_given_up_only_if_its_robots_txt_hangs_too(serve, robots, requests):
    site = serve({"/robots.txt": robots}, fallback=stall)
    responses = fetch(*numbered(site, 12), typed=["http://127.0.0.2/"], timeout_ms=150)
    assert {response.error for response in responses} == {"timeout"}
    assert len(site.seen) in requests


@pytest.mark.parametrize(
    ("header", "date", "seconds"),
    [
        ("120", None, 120),
        (formatdate(1030, usegmt=True), formatdate(1000, usegmt=True), 30),
        ("Sunday, 06-Nov-94 08:49:37 GMT", "Sun Nov  6 08:49:30 1994", 7),
        (formatdate(0, usegmt=True), None, 0),
        ("-1", None, None),
        ("soon", None, None),
        ("²", None, None),
    ],
)
def test_forms_of_retry_after(header, date, seconds):
    assert retry_after(header, date) == seconds


def test_a_hosts_own_limits_win_over_the_clients(serve):
    slow, usual = Gauge(), Gauge(overlap=2)
    urls = numbered(serve(fallback=slow, host="127.0.0.2"), 6) + numbered(serve(fallback=usual), 12)
    started = time.monotonic()
    fetch(*urls, concurrency=4, hosts={"127.0.0.2": {"concurrency": 1, "rate": 20}})
    assert (slow.peak, slow.times[-1] - started >= 5 / 20, usual.peak > 1) == (1, True, True)
