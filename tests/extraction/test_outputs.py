"""What the extract command prints, and its exit status."""

import csv
import io
import json
import subprocess
import sys

import pytest

from link_harvest import extract, extract_file
from link_harvest.report.pages import PagePrinter
from support.command import cli, write_tree
from support.pages import PAGE
from support.server import links, redirect

FILES = {
    "page.html": '<link rel="canonical" href="/c"><p><a href="a">One}\n</a> <a href="b"></a>',
    "none.html": "<p>Only words.",
    "rejected.html": '<a href="b"></a>',
}


@pytest.fixture
def run(tmp_path):
    write_tree(tmp_path, FILES)
    return lambda *arguments, **keywords: cli("extract", *arguments, "--url", PAGE, cwd=tmp_path, **keywords)


def test_one_page_is_an_object_and_the_same_as_in_python(run, tmp_path):
    done, result = run(tmp_path / "page.html"), extract_file(tmp_path / "page.html", url=PAGE)
    assert (done.status, done.stderr, done.json) == (0, "", result.to_dict())
    assert done.raw == b"".join(PagePrinter("json").report(result))
    assert list(done.json) == ["page", "ok", "findings", "links", "destinations"]


def test_a_batch_is_an_array_also_of_one(run, tmp_path):
    (tmp_path / "list.txt").write_text("page.html\n")
    assert len(run("--input-list", "list.txt").json) == 1
    done = run("page.html", "-", stdin=b"[a](b)")
    assert done.stdout == json.dumps(done.json, indent=2) + "\n"
    assert [page["links"][0]["rawHref"] for page in done.json] == ["a", "b"]


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["none.html"], 0),
        (["page.html", "--expect-anchor", "two", "--output", "csv"], 3),
        (["page.html", "missing.html"], 3),
        (["missing.html", "gone.html"], 1),
        (["page.html", "--policy", "citation"], 2),
        (["https://example.com/"], 2),
        ([], 2),
    ],
)
def test_exit_status(run, arguments, status):
    done = run(*arguments)
    assert (done.status, bool(done.stderr), bool(done.raw)) == (status, status != 0, status != 2)


def test_every_input_has_a_row(run):
    arguments = (*FILES, "missing.html", "--kept-only", "--output")
    link, *others = map(json.loads, run(*arguments, "jsonl").stdout.splitlines())
    assert list(link)[-5:] == ["requestedUrl", "canonicalUrl", "pageSha256", "input", "finding"]
    assert (link["anchor"], link["canonicalUrl"], len(link["pageSha256"])) == ("One}", "https://example.com/c", 64)
    expected = [("none.html", None), ("rejected.html", "task-invalid"), ("missing.html", "retrieval-failure")]
    assert [(row["input"], row["finding"] and row["finding"]["kind"]) for row in others] == expected
    first, *rows = csv.DictReader(io.StringIO(run(*arguments, "csv").stdout))
    assert (first["resolvedUrl"], first["pageSha256"]) == (link["resolvedUrl"], link["pageSha256"])
    assert [(row["input"], row["finding"] or None) for row in rows] == expected
    table = run(*arguments, "table").stdout
    assert all(words in table for words in ("One}", "The page has no links.", "task-invalid:", "retrieval-failure:"))


def test_verify_shows_in_every_row(serve):
    site = serve(
        {"/": links("/old#a", "/gone", "mailto:a@example.com", "/old#b"), "/old": redirect("/new"), "/new": "a"}
    )
    rows = [json.loads(line) for line in cli("extract", site.url, "--verify", "--output", "jsonl").stdout.splitlines()]
    assert [(row["status"], row["verdict"]) for row in rows] == [
        (200, "moved"),
        (404, "broken"),
        (None, None),
        (200, "moved"),
    ]
    assert (rows[0]["finalUrl"], rows[0]["redirects"]) == (
        f"{site.url}/new",
        [{"url": f"{site.url}/old", "status": 301}],
    )
    header, first, *others = csv.reader(
        io.StringIO(cli("extract", site.url, "gone.html", "--verify", "--output", "csv").stdout)
    )
    assert header[18:24] == ["requestedUrl", "canonicalUrl", "pageSha256", "input", "finding", "findingMessage"]
    assert (first[header.index("status")], first[header.index("redirects")], first[-1]) == ("200", "1", "moved")
    assert {len(row) for row in others} == {len(header)}


def test_hostile_text_stays_text():
    result = extract('<title>\x1b[2J</title><a href="=1+1\n\x1b[0m">=cmd()\x1b[31m\x9b\u202e</a>')
    row = next(csv.DictReader(io.StringIO(b"".join(PagePrinter("csv").report(result)).decode())))
    assert (row["anchor"][:2], row["rawHref"][:2]) == ("'=", "'=")
    assert b"".join(PagePrinter("table").report(result)).decode().replace("\n", "").isprintable()


def test_a_saved_page_loads_nothing_heavy(tmp_path):
    script = "import sys; from link_harvest.cli import main; main(sys.argv[1:]); print(*sys.modules, file=sys.stderr)"
    command = [sys.executable, "-c", script, "extract", write_tree(tmp_path, FILES) / "page.html"]
    loaded = set(subprocess.run(command, capture_output=True, text=True, check=True, cwd=tmp_path).stderr.split())
    assert "turbohtml" in loaded
    assert not loaded & {"aiohttp", "rich", "uvloop", "playwright", "pyromark", "warcio", "sqlite3", "jinja2"}
    assert not loaded & {"pypdfium2", "email"}
