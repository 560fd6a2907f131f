"""Chromium's start, death and end. Only processes that a test itself started are signalled."""

import os
import signal
import subprocess
import threading
from contextlib import suppress

import psutil
import pytest

from link_harvest.errors import BrowserError
from link_harvest.retrieve.browser.browser import Browser
from support.command import COMMAND
from support.server import links


def role(process):
    with suppress(psutil.Error):
        line = " ".join(process.cmdline())
        if "--type=" in line:
            return line.partition("--type=")[2].split()[0]
        return "browser" if "--remote-debugging-pipe" in line else "driver" if "run-driver" in line else None


@pytest.fixture(scope="module")
def bystanders():
    return set(psutil.Process().children(recursive=True))


@pytest.fixture
def kill(bystanders):
    def kill_all(wanted):
        for process in set(psutil.Process().children(recursive=True)) - bystanders:
            if role(process) == wanted:
                process.kill()

    return kill_all


def test_a_crashed_tab_costs_one_page(render, serve, scripted, kill):
    site = serve({"/": scripted("fetch('/crash')"), "/crash": lambda _: kill("renderer"), "/next": links("/a")})
    job = render.job(site.url + "/", retries=0)
    response = render(site.url + "/", job).response
    assert (response.error, response.detail) == ("bad-response", "the page crashed or closed the browser's tab")
    assert render(site.url + "/next", job).hrefs == ["/a"]


@pytest.mark.parametrize("victim", ["browser", "driver"])
def test_a_dead_browser_is_started_again_and_the_page_is_not_lost(render, serve, scripted, kill, victim):
    def once(request):
        if site.hits["/once"] == 1:
            kill(victim)
            request.server.closing.wait()
        return "again"

    site = serve({"/": scripted("link(await (await fetch('/once')).text())"), "/once": once})
    assert render(site.url + "/", wait_for="a").hrefs == ["again"]


def test_a_program_that_is_no_browser_is_named_with_the_cure(render, tmp_path):
    program = tmp_path / "browser"
    program.write_text(f"#!/bin/sh\necho started >> {tmp_path}/starts\n")
    program.chmod(0o755)
    browser, job, starts = Browser(str(program)), render.job("https://site.invalid/"), []
    for _ in range(2):
        with pytest.raises(BrowserError, match=f"{program} did not start.*playwright install.*--browser-path"):
            render.loop.run(browser.render(job, "https://site.invalid/"))
        starts.append((tmp_path / "starts").read_text())
    render.loop.run(browser.close())
    assert starts[0] == starts[1]


@pytest.mark.parametrize(
    ("send", "number", "status"),
    [(os.killpg, signal.SIGINT, 130), (os.kill, signal.SIGTERM, 130), (os.killpg, signal.SIGKILL, -9)],
    ids=["ctrl-c", "sigterm", "sigkill"],
)
def test_no_process_outlives_the_command(serve, scripted, send, number, status):
    spinning = threading.Event()
    site = serve({"/": scripted("fetch('/now'); for (;;);"), "/now": lambda _: spinning.set() or ""})
    flags = ["--start", site.url, "--render", "always", "--timeout-ms", "600000"]
    with subprocess.Popen(
        [*COMMAND, *flags], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, start_new_session=True
    ) as command:
        try:
            assert spinning.wait(60)
            family = psutil.Process(command.pid).children(recursive=True)
            assert {"driver", "browser", "renderer"} <= set(map(role, family))
            send(command.pid, number)
            assert b"Traceback" not in command.communicate(timeout=30)[1]
        finally:
            command.kill()
    assert command.returncode == status
    for _ in range(300):
        family = [process for process in psutil.wait_procs(family, timeout=0.1)[1] if role(process)]
    assert not family
