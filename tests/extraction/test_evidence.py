"""`citations --verify` reads each source, and says what it has of each claim."""

import csv
import io
import socket

import pytest

from link_harvest import citations, citations_many
from link_harvest.report.citations import CitationPrinter
from support.command import cli, write_tree
from support.pages import kinds
from support.pdf import pdf
from support.reading import PROSE
from support.server import Reply, redirect

TIDES = (
    f"<title>Tides</title><meta property=article:published_time content=2021-03-04><p>{PROSE}<p>Sea levels rose 4.2 cm."
)
SOURCES = {
    "/": f"<title>Home</title><h1>Welcome</h1><p>{PROSE}",
    "/tides": TIDES,
    "/old": redirect("/tides"),
    "/storms.txt": Reply("Weather\n\nStorms at sea doubled to\n1,200 a year.", type="text/plain"),
    "/paper.pdf": Reply(pdf(["A title."], ["Insurance costs grew by 7.5 per-", "cent."]), type="application/pdf"),
    "/cake": "<title>Cake</title><p>Beat the eggs with the sugar, and bake the cake for an hour.",
    "/app": "<title>App</title><div id=root></div><script src=/app.js></script>",
}


@pytest.fixture
def site(serve):
    return serve(SOURCES)


def verified(site, text):
    text = text.replace("](/", f"]({site.url}/")
    return citations(text, verify=True, allow_host="127.0.0.1", retries=0, workers=1)


def test_each_claim_has_its_evidence(site):
    result = verified(
        site,
        "Sea levels rose 4.2 cm by March 2021. [1](/old) Sea levels rose 42 cm. [1](/old) Storms doubled to 1200. "
        "[2](/storms.txt) Insurance costs grew 7.5%. [3](/paper.pdf) Insurance costs fell. [4](/cake) "
        "It is gone. [5](/gone) It is an app. [6](/app)",
    )
    found = [each for citation in result.citations for each in citation.evidence]
    assert [(each.status, each.missing) for each in found] == [
        ("matched", []), ("mismatch", ["42"]), ("matched", []), ("matched", []), ("unrelated", []),
        ("unchecked", []), ("unchecked", []),
    ]  # fmt: skip
    assert [each.claim for each in found] == [claim for each in result.citations for claim in each.claims]
    assert found[1].passage.endswith("Sea levels rose 4.2 cm.")
    assert found[1].passage_url.startswith(f"{site.url}/tides#:~:text=")
    assert found[3].passage_url == f"{site.url}/paper.pdf#page=2"
    assert (result.ok, kinds(result)) == (True, ["follow-up-failure", "unsupported-claim"])
    again = verified(site, "\n\n".join(f"See [it](<{each.passage_url}>)." for each in found[:4]))
    assert {each.fragment_found for each in again.citations} == {True}


@pytest.mark.parametrize(("count", "missing"), [("1,200", []), ("1,300", ["1,300"])])
def test_any_source_of_a_claim_may_have_its_numbers(site, count, missing):
    result = verified(site, f"Sea levels rose 4.2 cm as storms doubled to {count}. [1](/tides) [2](/storms.txt)")
    assert [each.evidence[0].missing for each in result.citations] == [missing] * 2


def test_a_batch_reads_a_source_once_for_all_its_claims(site):
    pages = [(f"Sea levels rose {size} cm ([Lee]({site.url}/tides)).", None) for size in (4.2, 42)]
    results = citations_many(pages, verify=True, allow_host="127.0.0.1")
    assert [each.citations[0].evidence[0].status for each in results] == ["matched", "mismatch"]
    assert site.hits["/tides"] == 1


def test_a_source_that_answers_but_is_not_there(site):
    site.routes |= {
        "/parked": "<title>Buy it</title><p>This domain is for sale.",
        "/removed": "<title>News</title><h1>News</h1><p>Sorry, this article is no longer available.",
        "/empty": "",
        "/blank": "<!doctype html><title>News</title>",
        "/report.pdf": SOURCES["/"],
        "/viewer.pdf": TIDES,
        "/history": "<title>Mill</title><p>The mill was built in 1850. It was closed in 1990.",
        "/picture": "<img src=a.png>",
    }
    expected = {
        **dict.fromkeys(("/parked", "/removed", "/empty", "/blank", "/report.pdf"), ("soft-404", None)),
        **dict.fromkeys(("/viewer.pdf", "/history", "/picture"), ("ok", None)),
        **dict.fromkeys(("/paper.pdf#page=2", "/tides#:~:text=levels%20rose"), ("ok", True)),
        **dict.fromkeys(("/paper.pdf#page=900", "/tides#:~:text=fell", "/tides#no:~:text=rose"), ("ok", False)),
    }
    found = verified(site, "\n\n".join(f"See [this]({path})." for path in expected)).citations
    assert {each.url.removeprefix(site.url): (each.verdict, each.fragment_found) for each in found} == expected


def test_a_row_says_why_there_was_no_response(site):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        found = verified(site, f"See [a](http://127.0.0.1:{closed.getsockname()[1]}/) and [b](/gone).").citations
    assert [(each.verdict, each.error) for each in found] == [("broken", "connection"), ("broken", None)]


def test_each_format_shows_a_doubtful_claim_beside_its_passage(site):
    result = verified(site, "Sea levels rose 42 cm. [1](/tides) Storms doubled. [2](/storms.txt)")
    table, markdown, rows = (
        b"".join(CitationPrinter(output, verified=True).report(result)).decode()
        for output in ("table", "markdown", "csv")
    )
    for printed in (table, markdown):
        assert "the source lacks “42”" in printed
        assert "Sea levels rose 4.2 cm." in printed
        assert "1,200" not in printed
    rows = list(csv.DictReader(io.StringIO(rows)))
    assert [(row["evidence"], row["missing"]) for row in rows] == [("mismatch", "42"), ("matched", "")]
    assert list(rows[0])[-6:] == ["findingMessage", "error", "evidence", "missing", "passage", "passageUrl"]


@pytest.mark.parametrize(
    ("path", "size", "fail_on", "status"),
    [
        ("tides", 4.2, "mismatch", 0),
        ("tides", 42, "mismatch", 3),
        ("cake", 4.2, "broken", 0),
        ("gone", 4.2, "broken", 3),
    ],
)
def test_fail_on_verifies_and_sets_the_exit_status(site, tmp_path, path, size, fail_on, status):
    write_tree(tmp_path, {"a.md": f"Sea levels rose {size} cm ([Lee]({site.url}/{path}))."})
    done = cli("citations", "a.md", "--fail-on", fail_on, "--allow-host", "127.0.0.1", cwd=tmp_path)
    assert (done.status, len(done.json["citations"][0]["evidence"])) == (status, 1)


@pytest.mark.parametrize(("claim", "status"), [("4.2 cm as storms doubled to 1,200", "matched"), ("42 cm", "mismatch")])
@pytest.mark.parametrize("selection", [{"top": 1}, {"query": "gauges"}])
def test_a_source_that_is_not_listed_may_have_a_claims_numbers(site, claim, status, selection):
    text = f"Sea levels rose {claim} [1][2].\n\n# Sources\n\n1. Gauges <{site.url}/tides>\n2. <{site.url}/storms.txt>"
    (found,) = citations(text, verify=True, allow_host="127.0.0.1", workers=1, **selection).citations
    assert found.evidence[0].status == status


def test_a_short_claim_is_in_the_language_of_its_page(site):
    claims = "Sea levels at the harbour rose by 4.2 cm over the years.", 'Dr Lee called it "a sudden surge".'
    text = " ".join(f"{claim} [1](/tides)" for claim in claims)
    assert [each.reason for each in verified(site, text).citations[0].evidence] == [None, None]
