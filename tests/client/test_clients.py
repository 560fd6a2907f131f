import asyncio
import signal
import subprocess
import sys
import threading
import time

import pytest

import link_harvest
from support.server import links


@pytest.fixture
def site(serve):
    return serve({"/": links("/a"), "/a": "a", "/stall": lambda request: request.server.closing.wait() and None})


def test_a_client_reuses_its_connection_and_its_options_are_defaults(serve):
    ports = set()
    site = serve({"/": lambda request: ports.add(request.client_address[1]) or "home"})
    with link_harvest.Client(user_agent="client") as client:
        client.harvest(start=site.url, ignore_robots=True)
        client.harvest(start=site.url, ignore_robots=True, user_agent="call", header={"X-One": "1"})
    assert [(seen.headers["User-Agent"], seen.headers["X-One"]) for seen in site.seen] == [
        ("client", None),
        ("call", "1"),
    ]
    assert len(ports) == 1
    with pytest.raises(link_harvest.UsageError, match="closed"):
        client.harvest(start=site.url)


def test_blocking_calls_work_inside_a_running_loop(site):
    async def notebook_cell():
        return link_harvest.harvest(start=[site.url]).links[0].discovered_on

    assert asyncio.run(notebook_cell()) == [site.url + "/"]
    assert not [thread for thread in threading.enumerate() if thread.name == "link-harvest"]


def test_a_blocking_call_leaves_the_callers_own_loop_in_place(site):
    with asyncio.Runner() as runner:
        own = runner.get_loop()
        assert link_harvest.harvest(start=site.url).count == 1
        assert asyncio.get_event_loop() is own


@pytest.mark.parametrize("caller", ["link_harvest", "link_harvest.Client()"])
def test_ctrl_c_in_a_script_is_a_keyboard_interrupt_and_the_run_can_go_on(site, tmp_path, caller):
    site.routes["/"] = links("/a", "/stall")
    call = f"{caller}.harvest(start={site.url!r}, run='run', timeout_ms=60_000)"
    # A shell starts its background jobs with SIGINT ignored, and the script would inherit that.
    heed = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    script = f"{heed}\nimport link_harvest\ntry: {call}\nexcept KeyboardInterrupt: print('stopped')"
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stdout=subprocess.PIPE) as process:
        while "/stall" not in site.hits and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.stdout.read() == b"stopped\n"
    site.routes["/stall"] = "back"
    assert link_harvest.harvest(run=tmp_path / "run", resume=True).coverage.pages_read == 3


def test_calls_of_an_async_client_run_side_by_side(site):
    async def main():
        async with link_harvest.AsyncClient() as client:
            return await asyncio.gather(*(client.harvest(start=site.url, max_depth=depth) for depth in (0, 1)))

    assert [run.coverage.pages_read for run in asyncio.run(main())] == [1, 2]


def test_cancelling_leaves_no_task_and_a_run_that_can_go_on(site, tmp_path):
    site.routes["/"] = links("/a", "/stall")

    async def main():
        async with link_harvest.AsyncClient() as client:
            job = asyncio.create_task(client.harvest(start=site.url, run=tmp_path / "run"))
            while "/stall" not in site.hits:
                await asyncio.sleep(0.01)
            job.cancel()
            await asyncio.wait([job])
            assert job.cancelled()
        assert asyncio.all_tasks() == {asyncio.current_task()}

    asyncio.run(main())
    site.routes["/stall"] = "back"
    assert link_harvest.harvest(run=tmp_path / "run", resume=True).coverage.pages_read == 3


def test_total_timeout(site):
    with pytest.raises(link_harvest.TotalTimeoutError):
        link_harvest.harvest(start=site.url + "/stall", total_timeout=0.2)


def test_a_closed_run_says_so(site):
    with link_harvest.harvest(start=site.url) as run:
        assert run.path is None
    with pytest.raises(link_harvest.RunFileError, match="closed"):
        list(run.links)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"max_dept": 1}, "Did you mean max_depth"),
        ({"max_depth": True}, "whole number"),
        ({"include": [1]}, "list of texts"),
    ],
)
def test_keywords_are_checked(options, words):
    with pytest.raises(link_harvest.UsageError, match=words):
        link_harvest.harvest(start="https://example.invalid", **options)


@pytest.mark.parametrize("function", [link_harvest.extract, link_harvest.extract_all_links])
@pytest.mark.parametrize("name", ["https://example.com/", "saved/page.html"])
def test_a_pages_name_is_not_taken_for_its_text(function, name):
    with pytest.raises(link_harvest.UsageError, match="URL or path"):
        function(name)


def test_markdown_may_be_one_bare_url():
    assert link_harvest.extract("https://example.com/", input_format="markdown").links[0].anchor.endswith(".com/")


def test_every_exception_is_one_of_ours():
    errors = [getattr(link_harvest, name) for name in link_harvest.__all__ if name.endswith("Error")]
    assert len(errors) > 1
    assert all(issubclass(error, link_harvest.LinkHarvestError) for error in errors)
