"""Jobs are bounded, can be cancelled, expire, and end with the service."""

import http.client
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.server import links
from support.service import ENDLESS_PATTERN, MANY_LETTERS, error_of, eventually, has_ended

ALLOW = ("--allow-host", "127.0.0.1")


@pytest.fixture
def endless(serve):
    """A site in which each page leads to a new one, and the body of a crawl of it."""
    site = serve(fallback=lambda request: links(f"/{len(request.server.seen)}"))
    return site, {"start": site.url, "maxDepth": None, "maxPages": 100_000, "render": "never"}


@pytest.fixture
def stalled(serve):
    """A site whose second page never responds, the body of a crawl of it, and an event for that crawl hanging up."""
    hung_up = threading.Event()
    site = serve({"/": links("/stall"), "/stall": lambda request: request.rfile.read(1) or hung_up.set()})
    return site, {"start": site.url, "render": "never", "timeoutMs": 120_000}, hung_up


def test_a_cancelled_job_makes_no_more_requests(service, stalled):
    site, body, hung_up = stalled
    job = service.submit("crawl", **body)
    eventually(lambda: site.hits["/stall"] and service.get(job).json()["progress"]["pagesRead"])
    assert error_of(service.get(job + "/result")) == (409, "not-ready")
    assert service.delete(job).json()["state"] == "cancelled"
    assert hung_up.wait(60) and site.hits["/stall"] == 1
    assert error_of(service.get(job + "/result")) == (409, "cancelled")
    assert service.delete(job).status_code == 200
    assert error_of(service.get(job)) == (404, "not-found")


def test_leaving_a_wait_cancels_the_job(service, stalled):
    site, body, hung_up = stalled
    connection = http.client.HTTPConnection(service.base_url.netloc.decode())
    connection.request("POST", "/v1/crawl?wait=true", json.dumps(body), {"Content-Type": "application/json"})
    eventually(lambda: site.hits["/stall"])
    connection.close()
    assert hung_up.wait(60)


def test_past_the_limit_the_response_is_429(start_service, endless):
    service, (site, body) = start_service(*ALLOW, "--max-jobs", 1, "--max-waiting", 2), endless
    first, second, third = (service.submit("crawl", **body) for _ in range(3))
    refused = service.post("/v1/crawl", json=body)
    assert error_of(refused) == (429, "busy") and int(refused.headers["retry-after"]) > 0
    assert [service.get(job).json()["state"] for job in (first, second, third)] == ["running", "queued", "queued"]
    assert service.post("/v1/extract", json={"url": site.url}).json()["ok"]  # pages do not wait behind crawls
    assert service.delete(second).json()["state"] == "cancelled"
    service.submit("crawl", **body)
    service.delete(first)
    eventually(lambda: service.get(third).json()["state"] == "running")


def test_the_operators_cap(start_service, endless):
    service, (site, body) = start_service(*ALLOW, "--max-pages", 3), endless
    assert error_of(service.result("crawl", **body)) == (400, "bad-request")
    job = service.submit("crawl", start=site.url, maxDepth=None)
    assert service.ended(job)["progress"]["done"] == 3


def test_a_result_expires_with_its_files(start_service, serve):
    release = threading.Event()
    site = serve({"/": links("/held"), "/held": lambda _: release.wait() and "page"})
    service = start_service(*ALLOW, "--keep-results", 1)
    job = service.submit("crawl", start=site.url, timeoutMs=120_000)
    eventually(lambda: site.hits["/held"])
    assert list(service.folder.rglob("run.db"))
    release.set()
    eventually(lambda: service.get(job).status_code == 404)
    eventually(lambda: not list(service.folder.rglob("run.db")))


def test_an_endless_pattern_delays_nobody_and_is_ended(start_service, serve):
    service, site = start_service(*ALLOW, "--page-timeout", 3), serve(fallback=links(MANY_LETTERS))
    job = service.submit("crawl", start=site.url, exclude=ENDLESS_PATTERN)
    eventually(lambda: site.hits["/"])
    stuck = service.post("/v1/extract", json={"url": site.url, "expectUrl": ENDLESS_PATTERN})
    assert error_of(stuck) == (422, "timeout")
    slow_to_compile = service.submit(
        "crawl", start=site.url, include=[f"(?i){n}" + "[\0-\uffff]" * 1600 for n in range(100)]
    )
    for each in (job, slow_to_compile):
        assert service.get(each).json()["state"] == "running"
        assert service.delete(each).json()["state"] == "cancelled"
    assert all(map(has_ended, service.workers()))


def test_a_worker_that_dies_fails_its_job_alone(start_service, endless):
    service, (site, body) = start_service(*ALLOW), endless
    job = service.submit("crawl", **body)
    eventually(lambda: site.seen)
    service.workers()[0].kill()
    assert service.ended(job)["error"]["code"] == "failed"
    assert service.post("/v1/extract", json={"url": site.url}).json()["ok"]


def test_many_clients_each_get_their_own_response(service, serve):
    site = serve(fallback=lambda request: links(request.path + "/next"))

    def target(number):
        return service.post("/v1/extract", json={"url": f"{site.url}/{number}"}).json()["links"][0]["rawHref"]

    with ThreadPoolExecutor(50) as clients:
        assert list(clients.map(target, range(150))) == [f"/{number}/next" for number in range(150)]
    eventually(lambda: not list(service.folder.rglob("response-*")))


def test_shutdown_responses_those_who_wait_and_leaves_nothing(start_service, endless):
    service, (site, body) = start_service(*ALLOW), endless
    responses = []
    waiting = threading.Thread(target=lambda: responses.append(service.result("crawl", **body)))
    waiting.start()
    eventually(lambda: site.seen)
    workers = service.workers()
    service.process.terminate()
    waiting.join()
    assert error_of(responses[0]) == (503, "shutting-down")
    assert service.process.wait(30) == 0
    assert workers and all(map(has_ended, workers))
    assert list(service.folder.iterdir()) == []


def test_cancelling_a_render_ends_its_browser(start_service, serve):
    site = serve({"/": "<script>setInterval(() => fetch('/beat'), 20)</script>"})
    service = start_service(*ALLOW)
    job = service.submit("crawl", start=site.url, render="always", waitFor="#never", timeoutMs=120_000)
    eventually(lambda: site.hits["/beat"])
    processes = service.workers()
    assert len(processes) > 2 and service.delete(job).json()["state"] == "cancelled"
    eventually(lambda: all(map(has_ended, processes)))


def test_workers_do_not_outlive_a_killed_service(start_service, endless):
    service, (site, body) = start_service(*ALLOW), endless
    service.submit("crawl", **body)
    eventually(lambda: site.seen)
    workers = service.workers()
    service.process.kill()
    eventually(lambda: all(map(has_ended, workers)))
