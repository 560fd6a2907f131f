"""A blocking client raises where waiting would never end."""

import asyncio
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import link_harvest
from link_harvest.jobs import loop


@pytest.fixture
def site(serve):
    return serve({"/": "<p>A page."})


@pytest.mark.parametrize("call", [lambda client: client.extract("<p>"), link_harvest.Client.close])
def test_a_client_refuses_a_call_from_its_own_callback(site, call):
    with link_harvest.Client(render="never") as client:
        with pytest.raises(link_harvest.UsageError, match="own callback"):
            client.harvest(start=site.url, progress=lambda now: call(client))
        assert client.extract_url(site.url).page.status == 200


def test_a_plain_function_works_in_a_callback(site):
    statuses = []
    with link_harvest.Client(render="never") as client:
        client.harvest(
            start=site.url, progress=lambda now: statuses.append(link_harvest.extract_url(site.url).page.status)
        )
    assert set(statuses) == {200}


def test_total_timeout_holds_while_a_callback_blocks_the_loop(site, monkeypatch):
    monkeypatch.setattr(loop, "_CLEANUP_SECONDS", 0)
    entered, released = threading.Event(), threading.Event()
    with link_harvest.Client(render="never") as client, ThreadPoolExecutor() as threads:
        crawl = threads.submit(client.harvest, start=site.url, progress=lambda now: entered.set() or released.wait(60))
        entered.wait(60)
        with pytest.raises(link_harvest.TotalTimeoutError):
            client.extract("<p>", total_timeout=0.1)
        assert not crawl.done()
        released.set()
        assert crawl.result().coverage.pages_read == 1


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_after_a_fork_the_child_is_refused_and_the_parent_goes_on(site):
    with link_harvest.Client(render="never") as client:
        client.extract_url(site.url)
        if (child := os.fork()) == 0:
            status = 1
            try:
                with pytest.raises(link_harvest.UsageError, match="forked"):
                    client.extract_url(site.url)
                client.close()
                status = 0
            finally:
                os._exit(status)
        assert os.waitpid(child, 0)[1] == 0
        assert client.extract_url(site.url).page.status == 200


def test_an_async_client_refuses_a_second_event_loop(site):
    client = link_harvest.AsyncClient(render="never")
    with asyncio.Runner() as first:
        first.run(client.extract_url(site.url))
        with pytest.raises(link_harvest.UsageError, match="another event loop"):
            asyncio.run(client.extract_url(site.url))
        first.run(client.aclose())
