"""Rendering on Playwright servers. test_browser_traffic.py holds them to the guard."""

import json
import shutil
import signal
import socket
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

import playwright
import psutil
import pytest

import link_harvest
from link_harvest.errors import BrowserError
from link_harvest.retrieve.browser.remote import relay
from support.browser_server import BrowserServer
from support.command import cli
from support.server import Reply, links, redirect
from support.service import Service, error_of

PAGES = 6
APP = """fetch('/data' + location.pathname).then(reply => reply.text())
    .then(html => app.innerHTML = `<h1>Größe ${location.pathname} ${innerWidth} ${new Date(0)}</h1>` + html)"""


@pytest.fixture
def start():
    with ExitStack() as servers:
        yield lambda **settings: servers.enter_context(BrowserServer(**settings))


@pytest.fixture
def app(serve):
    """Its `on_data` is called as each page but the first loads its links."""

    def data(request):
        site.on_data()
        return links("/", "/old", request.path.replace("/data", "/file") + ".txt")

    site = serve(
        {
            "/app.js": Reply(APP, type="text/javascript; charset=utf-8"),
            "/data/": links(*(f"/{number}" for number in range(PAGES))),
            "/old": redirect("/0"),
            **dict.fromkeys(["/", *(f"/{n}" for n in range(PAGES))], "<div id=app></div><script src=/app.js></script>"),
            **{f"/data/{number}": data for number in range(PAGES)},
        }
    )
    site.on_data = lambda: None
    return site


def crawl(site, *servers, flags=()):
    named = [part for server in servers for part in ("--browser-url", server.url)]
    options = ["--view", "observations", "--timeout-ms", 60_000, "--log-level", "debug"]
    result = cli("--start", site.url, *options, *named, *flags, env={"SOURCE_DATE_EPOCH": "0"})
    assert not any(server.token in result.stdout + result.stderr for server in servers)
    return result


def command_of(process):
    with suppress(psutil.Error):
        return " ".join(process.cmdline())
    return ""


def tabs_of(server):
    return sum("--type=renderer" in command_of(process) for process in server.processes())


def crawl_and_kill_one(app, *servers):
    def kill_the_busier():
        victims.append(max(servers, key=tabs_of))
        victims[0].signal(signal.SIGKILL)

    # None of the first pages ends before the kill.
    crowd, victims = threading.Barrier(3, action=kill_the_busier), []
    arrivals = iter(range(crowd.parties))
    app.on_data = lambda: next(arrivals, None) is None or crowd.wait(60)
    app.seen.clear()
    return crawl(app, *servers), victims[0]


def test_two_servers_give_the_bytes_of_a_local_browser_also_when_one_is_killed(app, start, tmp_path):
    local, first, second = crawl(app), start(), start()
    assert local.json["coverage"].items() >= {"complete": True, "pagesRendered": PAGES + 1}.items()

    both = crawl(app, first, second, flags=["--run", tmp_path / "run.db"])
    assert (both.raw, both.stderr.count("Started Chromium")) == (local.raw, 2)
    assert first.token.encode() not in (tmp_path / "run.db").read_bytes()

    # Processes only suggest which server has a page, so the kill may hit an idle one.
    for _ in range(6):
        killed, victim = crawl_and_kill_one(app, first, second)
        assert killed.raw == local.raw
        if max(app.hits[f"/data/{number}"] for number in range(PAGES)) > 1:
            break
        first, second = start(), start()
    assert max(app.hits[f"/data/{number}"] for number in range(PAGES)) == 2
    assert f"Rendering goes on with the other servers. {victim.name} cannot be reached" in killed.stderr


def test_a_page_that_kills_browsers_costs_only_itself(start, render_on, serve, scripted):
    server = start()

    def kill_browser(request):
        for process in server.processes():
            if "--remote-debugging-pipe" in command_of(process) and "--type=" not in command_of(process):
                process.kill()
        request.server.closing.wait()

    site = serve({"/": scripted("fetch('/kill')"), "/kill": kill_browser, "/next": links("/a")})
    render = render_on(server)
    assert render(site.url + "/").response.detail == "the browser died on this page"
    assert (render(site.url + "/next").hrefs, site.hits["/kill"]) == (["/a"], 2)


def test_a_crawl_whose_servers_are_all_gone_fails_and_can_be_resumed(app, start, tmp_path):
    server, run = start(), ["--run", tmp_path / "run.db"]
    app.on_data = lambda: server.signal(signal.SIGKILL)
    failed = crawl(app, server, flags=run)
    assert (failed.status, failed.raw) == (1, b"")
    assert f"error: No browser server is left. {server.name} cannot be reached. Start playwright" in failed.stderr
    app.on_data = lambda: None
    coverage = crawl(app, start(), flags=[*run, "--resume"]).json["coverage"]
    assert coverage.items() >= {"complete": True, "pagesRendered": PAGES + 1}.items()


def test_a_server_that_falls_silent_loses_no_page(start, render_on, serve, scripted, monkeypatch):
    monkeypatch.setattr(relay, "_HEARTBEAT_SECONDS", 4)
    monkeypatch.setattr(relay, "_CONNECT_SECONDS", 120)
    silent, spare = start(), start()

    def data(_):
        if site.hits["/data"] == 1:
            silent.signal(signal.SIGSTOP)
            spare.signal(signal.SIGCONT)
        return "found"

    site = serve({"/": scripted("link(await (await fetch('/data')).text())"), "/data": data})
    spare.signal(signal.SIGSTOP)  # so that the page goes to the other first
    try:
        assert render_on(silent, spare)(site.url + "/", timeout_ms=3000).hrefs == ["found"]
    finally:
        for server in (silent, spare):
            server.signal(signal.SIGCONT)
    assert site.hits["/data"] == 2


def test_each_server_that_cannot_be_used_is_named_with_its_fix(start, serve):
    site = serve({"/": "<div id=app></div><script>0</script>"})
    older, other = start(env={"PW_VERSION_OVERRIDE": "1.1.0"}), start()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nobody = f"ws://127.0.0.1:{closed.getsockname()[1]}"
        urls = [older.url, f"{other.name}/SECRET", nobody.replace("//", "//SECRET:SECRET@") + "/?key=SECRET"]
        with pytest.raises(BrowserError) as raised:
            link_harvest.extract_url(site.url, browser_url=urls)
    assert f"{older.name} runs another version of Playwright. There, run: pip install playwright==" in str(raised.value)
    assert f"{other.name} refused the connection (400). Give the whole URL" in str(raised.value)
    assert f"{nobody} cannot be reached" in str(raised.value)
    assert "SECRET" not in str(raised.value)
    with pytest.raises(BrowserError, match=r"started no browser.*playwright install"):
        link_harvest.extract_url(site.url, browser_url=other.url, browser_path="/no/such/browser")


def test_a_server_that_drops_our_switches_gets_no_page(start, render_on, serve, tmp_path):
    env = {}
    if program := shutil.which("chromium-headless-shell") or shutil.which("chromium"):
        # Such a server starts only the browser that Playwright installed.
        browsers = json.loads((Path(playwright.__file__).parent / "driver/package/browsers.json").read_bytes())
        revision = next(each["revision"] for each in browsers["browsers"] if each["name"] == "chromium-headless-shell")
        for system in ("linux64", "linux-arm64"):
            folder = tmp_path / f"chromium_headless_shell-{revision}/chrome-headless-shell-{system}"
            folder.mkdir(parents=True)
            (folder / "chrome-headless-shell").symlink_to(program)
        env = {"PLAYWRIGHT_BROWSERS_PATH": str(tmp_path), "PLAYWRIGHT_SKIP_VALIDATE_HOST_REQUIREMENTS": "1"}
    site = serve()
    with pytest.raises(BrowserError, match=r"ignores the switches.*--unsafe"):
        render_on(start(unsafe=False, env=env))(site.url + "/")
    assert not site.seen


def test_a_bad_url_is_not_echoed_and_a_found_settings_file_may_name_no_server(tmp_path):
    bad = cli("--start", tmp_path, "--browser-url", "http://127.0.0.1:1/SECRET")
    (tmp_path / "link-harvest.toml").write_text('browser-url = ["ws://127.0.0.1:1/SECRET"]')
    found = cli("--start", tmp_path, cwd=tmp_path)
    assert (bad.status, found.status) == (2, 2)
    assert "not a WebSocket URL" in bad.stderr
    assert "may not set 'browser-url'" in found.stderr
    assert "SECRET" not in bad.stderr + found.stderr


def test_the_operator_of_the_service_names_servers_and_its_callers_cannot(start, serve, scripted):
    server, site = start(), serve({"/": scripted("link('/built')")})
    service = Service("--allow-host", "127.0.0.1", "--browser-url", server.url)
    try:
        request = {"url": site.url, "render": "always"}
        assert f"{site.url}/built" in service.post("/v1/extract", json=request).text
        assert tabs_of(server)
        assert error_of(service.post("/v1/extract", json=request | {"browserUrl": server.url})) == (400, "bad-request")
    finally:
        service.stop()
