"""`login`, with a real window on a virtual screen and real keys."""

import json
import os
import shutil
import stat
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest

import link_harvest
from support.command import COMMAND, cli
from support.server import Reply, links, redirect

# Its script tells the test that the page is there to be typed into.
FORM = """<title>Sign in</title><form method=post action=/session><input type=password name=password autofocus></form>
<script>onfocus = onmousemove = () => fetch("/ready")</script>"""
HOME = links("/private") + "<script>localStorage.token = 'kept'; fetch('/arrived')</script>"


@pytest.fixture(scope="module")
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool, which scripts/test installs")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "800x600x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as screen:
        try:
            yield f":{screen.stdout.readline().strip()}"
        finally:
            screen.terminate()


@pytest.fixture
def desktop(display, serve):
    """The environment. Whatever a whole browser asks of its maker goes to a proxy that has nothing."""
    proxy = serve().url
    return {"DISPLAY": display, "WAYLAND_DISPLAY": "", "all_proxy": proxy, "no_proxy": "127.0.0.1"}


@pytest.fixture
def site(serve):
    def private(page):
        return lambda request: page if "s3cret" in request.headers.get("Cookie", "") else redirect("/login", 303)

    def session(request):
        cookie = {"Set-Cookie": "session=s3cret; HttpOnly"} if request.body == b"password=open" else {}
        return redirect("/", 303, **cookie)

    ready, arrived = threading.Event(), threading.Event()
    site = serve(
        {
            "/": private(HOME),
            "/private": private(links("/gone")),
            "/login": FORM,
            "/session": session,
            "/ready": lambda _: ready.set() or Reply(status=204),
            "/arrived": lambda _: arrived.set() or Reply(status=204),
        }
    )
    site.ready, site.arrived = ready, arrived
    return site


def xdotool(desktop, *arguments):
    subprocess.run(["xdotool", *arguments], env=os.environ | desktop, check=True)


@contextmanager
def window(command, desktop, stdin=subprocess.PIPE):
    with subprocess.Popen(command, stdin=stdin, stderr=subprocess.PIPE, env=os.environ | desktop, text=True) as process:
        try:
            assert "press Enter" in process.stderr.readline()
            yield process
        finally:
            process.kill()


def sign_in(site, desktop):
    # With no window manager, the keys go to the window under the pointer.
    for step in range(300):
        xdotool(desktop, "mousemove", str(300 + step % 2), "400")
        if site.ready.wait(0.2):
            break
    xdotool(desktop, "click", "1", "key", "Tab", "type", "open\n")
    assert site.arrived.wait(60)


def assert_signed_in(site, state):
    assert stat.S_IMODE(state.stat().st_mode) == 0o600
    assert json.loads(state.read_text())["origins"][0]["localStorage"] == [{"name": "token", "value": "kept"}]
    report = cli("check", site.url, "--storage-state", state, "--render", "never", "--output", "json").json
    assert report["coverage"]["complete"]
    assert [each["url"] for each in report["findings"]] == [site.url + "/gone"]


def test_enter_saves_the_sign_in_for_its_owner_alone(site, desktop, tmp_path):
    state = tmp_path / "state.json"
    state.write_text("{}")
    state.chmod(0o644)
    with window([*COMMAND, "login", site.url, "--storage-state", state], desktop) as process:
        sign_in(site, desktop)
        said = process.communicate("\n", timeout=60)[1]
    assert (process.returncode, "Saved" in said, "s3cret" in said) == (0, True, False)
    assert_signed_in(site, state)


def test_closing_the_window_saves_it_too_also_from_python(site, desktop, tmp_path):
    state = tmp_path / "state.json"
    script = f"import link_harvest; link_harvest.login({site.url!r}, storage_state={str(state)!r})"
    with window([sys.executable, "-c", script], desktop, subprocess.DEVNULL) as process:
        sign_in(site, desktop)
        xdotool(desktop, "key", "ctrl+w")
        assert process.wait(60) == 0, process.stderr.read()
    assert_signed_in(site, state)


def test_with_nothing_to_save_the_earlier_state_stays(site, desktop, tmp_path):
    state = tmp_path / "state.json"
    state.write_text("earlier")
    result = cli("login", site.url, "--storage-state", state, stdin=b"\n", env=desktop)
    assert (result.status, "nothing was saved" in result.stderr) == (1, True)
    assert ([*tmp_path.iterdir()], state.read_text()) == ([state], "earlier")


def test_a_site_that_is_down(serve, desktop, tmp_path):
    site = serve({"/": lambda _: None})
    result = cli("login", site.url, "--storage-state", tmp_path / "state.json", env=desktop)
    assert (result.status, "cannot open" in result.stderr) == (1, True)


def test_no_screen_and_no_browser_say_what_to_do(display, site, tmp_path):
    def error(screen, *flags):
        environment = {"DISPLAY": screen, "WAYLAND_DISPLAY": ""}
        result = cli("login", site.url, "--storage-state", tmp_path / "state.json", *flags, env=environment)
        assert (result.status, result.stderr.count("\n")) == (1, 1)
        return result.stderr

    shell = tmp_path / "chromium-headless-shell"
    shell.touch(0o700)
    assert "no screen" in error("")
    assert "no screen" in error("not-a-display")
    assert "playwright install" in error(display, "--browser-path", tmp_path / "none")
    assert "has no window" in error(display, "--browser-path", shell)
    assert not site.seen


def test_the_file_is_settled_before_a_window_opens(site, tmp_path):
    run = tmp_path / "run.db"
    link_harvest.harvest(start=site.url, run=run, render="never").close()
    assert "is a database" in cli("login", site.url, "--storage-state", run).stderr
    assert "Cannot write" in cli("login", site.url, "--storage-state", tmp_path / "no/state.json").stderr
    assert "--storage-state FILE" in cli("login", site.url).stderr
    with pytest.raises(link_harvest.UsageError, match="URL"):
        link_harvest.login(str(tmp_path), storage_state=tmp_path / "state.json")
