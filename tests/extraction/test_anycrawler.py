"""--via anycrawler, against a stand-in for the service."""

import asyncio
import hashlib
import json

import pytest

from link_harvest import UsageError, extract_url
from link_harvest.retrieve import fetcher
from support.pages import hrefs, kinds
from support.server import Reply

URL = "https://example.com/a?b=1&c=2"


def response(status=200, headers=None, markdown="See [more](/more).", **members):
    results = {"title": "Example", "markdown": markdown, **members.pop("results", {})}
    body = {"ok": True, "status_code": 200, "results": results} if status == 200 else {"ok": False}
    return Reply(json.dumps(body | members), status, "application/json", headers or {})


@pytest.fixture
def service(serve, monkeypatch):
    """Reads URL through a service that gives these responses in turn. Returns the result and the requests."""
    monkeypatch.setattr(fetcher, "_FIRST_BACKOFF_SECONDS", 0.01)

    def read(*responses, key=None, **options):
        if key:
            monkeypatch.setenv("ANYCRAWLER_API_KEY", key)
        waiting = list(responses)
        site = serve(fallback=lambda request: waiting.pop(0))
        return extract_url(URL, via="anycrawler", via_url=site.url, **options), site.seen

    return read


def test_the_free_endpoint_leaves_what_it_does_not_say_null(service):
    result, (request,) = service(response(), auth="me:secret", header="X-Token: secret")
    assert (request.method, request.path) == ("GET", "/free/v1/crawl?url=https%3A%2F%2Fexample.com%2Fa%3Fb%3D1%26c%3D2")
    assert (request.headers["Authorization"], request.headers["X-Token"]) == (None, None)
    page = result.to_dict()["page"]
    assert [page[key] for key in ("finalUrl", "canonicalUrl", "creditsUsed", "providerLinks")] == [None] * 4
    assert (page["method"], page["status"], page["title"]) == ("anycrawler", 200, "Example")
    assert page["sha256"] == hashlib.sha256(b"See [more](/more).").hexdigest()
    assert (result.links[0].resolved_url, result.links[0].context) == ("https://example.com/more", "See more.")


def test_the_page_api_gets_the_key_and_its_links_are_passed_on(service):
    theirs = [{"anything": [1, None]}]
    reply = response(headers={"x-credits-used": 2}, final_url="https://b.example/x/", results={"links": theirs})
    result, (request,) = service(reply, key="k-1", expect_anchor="more")
    assert (request.method, request.path, request.headers["Authorization"]) == ("POST", "/v1/crawl/page", "Bearer k-1")
    assert json.loads(request.body) == {"url": URL, "method": "fetch", "include_links": True}
    assert (result.page.credits_used, result.page.provider_links) == (2, theirs)
    assert result.links[0].resolved_url == "https://b.example/more"


@pytest.mark.parametrize("fetched", ["", "[other](o)"])
def test_an_unmet_contract_buys_one_render(service, fetched):
    result, seen = service(response(markdown=fetched, credits_used=1), response(credits_used=10), key="k", min_links=2)
    sent = {"url": URL, "method": "render", "include_links": True, "browser_wait_until": "networkidle2"}
    assert [json.loads(request.body) for request in seen[1:]] == [sent]
    assert (result.page.render_reason, result.page.credits_used, hrefs(result)) == ("contract", 11, ["/more"])
    assert not result.ok


@pytest.mark.parametrize("options", [{"key": "k"}, {"key": "k", "min_links": 1, "render": "never"}, {"min_links": 1}])
def test_nothing_else_does(service, options):
    result, seen = service(response(markdown=""), **options)
    assert (len(seen), kinds(result)) == (1, ["content-invalid"])


def test_a_failed_render_does_not_cost_the_fetched_page(service):
    result, _ = service(response(credits_used=1), response(402), key="k", min_links=2)
    assert (hrefs(result), result.page.render_reason, result.page.credits_used) == (["/more"], None, 1)


def test_render_always_needs_a_key(service):
    with pytest.raises(UsageError, match="ANYCRAWLER_API_KEY"):
        service(render="always")
    result, (request,) = service(response(), key="k", render="always")
    assert (json.loads(request.body)["method"], result.page.render_reason) == ("render", "requested")


@pytest.mark.parametrize(
    ("status", "retryable", "attempts"),
    [*((status, True, 3) for status in (409, 429, 502, 504)), (502, False, 1), (400, True, 1), (403, True, 1)],
)
def test_only_what_the_service_calls_temporary_is_retried(service, status, retryable, attempts):
    failure = response(
        status, {"x-request-id": "req_7"}, error_code="E", error_message="bad k-secret", retryable=retryable
    )
    result, seen = service(failure, failure, failure, key="k-secret")
    (finding,) = result.findings
    assert (len(seen), finding.kind, finding.retryable) == (attempts, "retrieval-failure", attempts > 1)
    assert "req_7" in finding.message
    assert "k-secret" not in finding.message


@pytest.mark.parametrize(
    "reply", [Reply("<p>Gateway"), response(status_code=404), response(markdown=None), response(ok=False), Reply("[]")]
)
def test_an_answer_without_a_page_is_a_failure(service, reply):
    result, _ = service(reply)
    assert (kinds(result), result.links) == (["retrieval-failure"], [])


@pytest.mark.parametrize(("key", "attempts"), [("k", 1), (None, 3)])
def test_a_paid_request_that_got_no_response_is_not_sent_again(service, key, attempts):
    cut_off = Reply("{", headers={"Content-Length": 99, "Connection": "close"})
    result, seen = service(*[cut_off] * 3, key=key)
    assert (len(seen), kinds(result)) == (attempts, ["retrieval-failure"])


@pytest.mark.parametrize("reply", [None, Reply("Gateway", 502), response(500, retryable=True)])
def test_nor_is_one_that_the_service_does_not_say_to_repeat(service, reply):
    result, seen = service(reply, response(), key="k")
    assert (len(seen), kinds(result)) == (1, ["retrieval-failure"])


def test_a_retry_keeps_to_retry_after_and_every_attempt_counts_towards_the_credits(service, monkeypatch):
    waits, sleep = [], asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: waits.append(seconds) or sleep(0))
    busy = response(409, {"Retry-After": 7, "x-credits-used": 1}, retryable=True)
    result, seen = service(busy, response(credits_used=2), key="k")
    assert (len(seen), result.page.credits_used, 7 in waits) == (2, 3, True)
