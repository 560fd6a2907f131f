"""What a terminal shows while a check runs."""

import os
import pty
import re
import subprocess
import threading
from contextlib import suppress

import pytest

from link_harvest import Progress
from link_harvest.cli.progress import ProgressLine
from support.command import COMMAND, cli
from support.server import Reply, links


def shown_while_stalled(site, until, *flags):
    """Returns stderr up to the text `until`, before which /slow does not respond."""
    released = threading.Event()
    site.routes["/slow"] = lambda _: released.wait(60) and "Slow"
    ours, theirs = pty.openpty()
    command = [*COMMAND, "check", site.url, "--render", "never", "--retries", "0", *map(str, flags)]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError), os.fdopen(ours, "rb", 0) as screen:
            while until.encode() not in shown and (data := screen.read(4096)):
                shown += data
            process.kill()
        released.set()
    assert until.encode() in shown
    return shown.decode(errors="replace")


def errors_in(shown):
    return re.findall(r"error: (\S+  \S+)", shown)


@pytest.mark.parametrize("flags", [(), ("--run", "run.db")])
def test_an_error_shows_while_the_check_waits_for_the_url_that_it_names(serve, tmp_path, monkeypatch, flags):
    monkeypatch.chdir(tmp_path)
    site = serve({"/": links("/a", "/gone"), "/a": links("/slow")})
    shown = shown_while_stalled(site, "3 of 3 URLs, 2 pages read, 1 error  /slow", *flags)
    assert "error: broken  /gone  HTTP 404. In /\r\n" in shown


def test_only_what_the_report_will_call_an_error_shows(serve, tmp_path):
    marked = '<a href="/marked" data-link-harvest-ignore>marked</a>'
    home = links("/a", "/flaky", "/gone", "/ignored", "/known", "/lowered", "/private", "/a#later") + marked
    routes = {"/flaky": Reply(status=500), "/private": Reply(status=401), "/lowered": "<title>Page not found</title>"}
    site = serve({"/": home, "/a": links("/slow"), **routes})
    (tmp_path / "known").write_text("broken /known\n")
    flags = "--ignore-url", "^/ignored", "--baseline", tmp_path / "known", "--severity", "soft-404=warning"
    assert errors_in(shown_while_stalled(site, "1 error  /slow", *flags)) == ["broken  /gone"]


def test_only_the_first_errors_are_printed_and_a_sitemap_has_some_too(serve):
    site = serve({"/": links("/a"), "/a": links("/slow")})
    site.routes["/sitemap.xml"] = Reply(
        "".join(f"{site.url}/{n}\n{site.url}/{n}p\n" for n in range(12)), type="text/plain"
    )
    site.routes |= {f"/{n}p": f"<title>Page {n}</title>Text {n}" for n in range(12)}
    site.fallback = lambda request: Reply(status=404 if request.path[-1] in "02468" else 410)
    assert len(errors_in(shown_while_stalled(site, "12 errors"))) == 10


def test_without_a_terminal_nothing_shows(serve):
    assert cli("check", serve({"/": links("/gone")}).url).stderr == ""


def test_the_line_goes_on_over_two_crawls_and_has_no_escape_code():
    lines = []
    line = ProgressLine(lines.append)
    line(Progress(5, 5, 3, 1, "http://old.example/a"))
    line(Progress(1, 2, 1, 0, "http://new.example/\x1b[2J\x9b\n"))
    assert lines == ["5 of 5 URLs, 3 pages read  /a", "6 of 7 URLs, 4 pages read  http://new.example/[2J "]
