"""The command as a user meets it: flags, errors, exit statuses, pipes and terminals."""

import json
import os
import pty
import socket
import subprocess

import pytest

import link_harvest
from support.command import COMMAND, ROOT, cli, write_tree
from support.server import Reply, files_of, links


@pytest.fixture
def site(serve):
    return serve(fallback=files_of(ROOT / "examples/site"))


def test_version_and_help():
    assert cli("--version").stdout == f"link-harvest {link_harvest.__version__}\n"
    assert "compare" in cli("--help").stdout
    assert "--max-depth N" in cli("crawl", "--help").stdout
    assert cli().status == 2


def test_command_lines_for_the_npm_tool(site, tmp_path):
    start = f"http://localhost:{site.server_port}"
    assert cli("--start", start, "--domain", "localhost").json["domain"] == "localhost"
    deep = cli("--start", start, "--max-depth", 3, "--output", "csv").stdout
    assert deep.startswith("url,discoveredOn,depth,anchorText,finalUrl,status,contentType\n")
    saved = cli("--start", start, "--out-file", tmp_path / "results.json", "--log-level", "info")
    assert (saved.stdout, f"info: 200 {start}/about/" in saved.stderr) == ("", True)
    assert json.loads((tmp_path / "results.json").read_text())["options"]["logLevel"] == "info"
    merged = cli("--start", start, "--dedupe", "full", "--output", "csv").stdout
    assert f"{start}/pricing.html,1,2,{start}/pricing.html,404," in merged
    assert cli("--start", start, "--maxDepth=0", "--settleMs", 0).json["options"]["maxDepth"] == 0


def test_starts_follow_one_flag_or_several(site):
    starts = [site.url + "/about/", site.url + "/blog/", site.url]
    assert cli("crawl", "--start", *starts[:2], "--start", starts[2]).json["start"] == starts
    assert cli("crawl", *starts).json["start"] == starts


def test_a_bare_host_means_https(site):
    result = cli("--start", site.url.removeprefix("http://"))
    assert (result.status, "https://127.0.0.1" in result.stderr, "write http://" in result.stderr) == (1, True, True)


@pytest.mark.parametrize(
    ("flags", "status", "words"),
    [
        (["--max-dept", "1"], 2, "Did you mean --max-depth?"),
        (["--max-depth", "deep"], 2, "--max-depth 'deep': must be a whole number"),
        (["--max-pages", "0"], 2, "must be 1 or more"),
        (["--rate", "nan"], 2, "--rate"),
        (["--output", "xml"], 2, "one of json, csv, jsonl"),
        (["--include", "(a"], 2, "--include '(a': not a regular expression"),
        (["--within", "a[["], 2, "a[["),
        (["--policy", "citation"], 2, "citations"),
        (["--domain", "https://example.com"], 2, "no scheme"),
        (["--header", "no colon"], 2, "'Name: value'"),
        (["--resume"], 2, "--run FILE"),
        (["--start", "ftp://example.com"], 2, "not an http or https URL"),
        (["--out-file", "missing/out.json"], 1, "Cannot write missing/out.json"),
        (["--out-file", "."], 1, "Cannot write ."),
        (["--run", "missing/run.db"], 1, "Cannot create missing/run.db"),
        (["--storage-state", "missing.json"], 1, "missing.json"),
        (["--start", "./missing"], 1, "no file or folder"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_a_mistake_is_one_line_and_costs_no_request(site, tmp_path, flags, status, words):
    result = cli("--start", site.url, *flags, cwd=tmp_path)
    assert (result.status, result.stdout, site.seen, result.stderr.count("\n")) == (status, "", [], 1)
    assert words in result.stderr


def test_an_unreadable_start_fails_and_leaves_files_as_they_were(serve, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as unused:
        dead = f"http://127.0.0.1:{unused.getsockname()[1]}"
    blocked = serve({"/robots.txt": Reply("User-agent: *\nDisallow: /", type="text/plain")})
    write_tree(tmp_path, {"out.json": "earlier"})
    for start, words in [(dead, "connection was refused"), (blocked.url, "--ignore-robots"), (serve().url, "HTTP 404")]:
        result = cli("--start", start, "--retries", 0, "--out-file", "out.json", "--run", "run.db", cwd=tmp_path)
        assert (result.status, words in result.stderr, result.stderr.count("\n")) == (1, True, 1)
        assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out.json": "earlier"}


def test_an_incomplete_crawl_says_so_unless_silenced(site):
    result = cli("--start", site.url, "--max-pages", 2)
    assert (result.status, "incomplete" in result.stderr) == (0, True)
    assert cli("--start", site.url, "--max-pages", 2, "--log-level", "silent").stderr == ""


def test_excel_marks_csv_alone(site):
    assert cli("--start", site.url, "--output", "csv", "--excel").raw.startswith(b"\xef\xbb\xbfurl,")
    assert cli("--start", site.url, "--excel").raw.startswith(b"{")


def test_a_closed_pipe_is_quiet(tmp_path):
    write_tree(tmp_path, {"index.html": links(*["/"] * 5000)})
    with subprocess.Popen([*COMMAND, "--start", tmp_path], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize("unbuffered", ["1", ""])
def test_a_pipe_that_takes_a_part_at_a_time_gets_everything(tmp_path, unbuffered):
    write_tree(tmp_path, {"index.html": links(*["/"] * 2000)})
    ours, theirs = os.pipe()
    os.set_blocking(theirs, False)
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    with (
        subprocess.Popen([*COMMAND, "--start", tmp_path], stdout=theirs, env=environment),
        os.fdopen(ours, "rb") as pipe,
    ):
        os.close(theirs)
        assert len(json.load(pipe)["links"]) == 2000


def test_a_full_disk_is_an_error(site):
    result = cli("--start", site.url, "--out-file", "/dev/full")
    assert (result.status, "No space left" in result.stderr) == (1, True)


def on_a_terminal(arguments, stream):
    ours, theirs = pty.openpty()
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, stream: theirs}
    with (
        subprocess.Popen([*COMMAND, *arguments], env=os.environ | {"TERM": "xterm"}, **streams),
        os.fdopen(ours, "rb", 0) as screen,
    ):
        os.close(theirs)
        shown = b""
        try:
            while data := screen.read(4096):
                shown += data
        except OSError:
            pass  # how Linux says that the other end has closed
    return shown.decode()


def test_the_progress_bar_shows_on_a_terminal_only(site):
    assert "pages read" in on_a_terminal(["--start", site.url], "stderr")
    assert cli("--start", site.url, "--max-depth", 9).stderr == ""


def test_a_terminal_gets_no_control_characters_from_a_page(serve):
    site = serve({"/": '<a href="/">a\x1b]0;title\x07b\u202ec</a>'})
    assert "a]0;titlebc" in on_a_terminal(["--start", site.url, "--output", "csv"], "stdout")


def test_an_out_file_named_for_another_format_gets_a_warning(tmp_path):
    def warning(*flags):
        return cli("check", ROOT / "examples/site", "--out-file", *flags, cwd=tmp_path).stderr

    assert warning("r.html") == "warning: r.html will hold text, not html. Add --output html.\n"
    assert warning("r.txt") == warning("r.json", "--output", "sarif") == ""
