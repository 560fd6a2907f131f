"""`citations`: its rows, their ranking, the verdicts on sources, and the formats."""

import csv
import io
import json

import pytest

from link_harvest import UsageError, citations, citations_many, extract
from link_harvest.extraction.ranking import rank
from link_harvest.report.citations import CitationPrinter
from support.command import cli, write_tree
from support.pages import PAGE, kinds
from support.reading import PROSE
from support.server import Reply, redirect

ARTICLE = f"""<title>Tides</title><nav><a href="/">Home</a></nav><main><article><h1>Tides</h1>
<p>{PROSE} Levels rose, says <a href="https://a.example/report#levels">the report</a>. Storms doubled.<sup><a href="#n1">[1]</a></sup></p>
<h2>Salt</h2><p>{PROSE} Salinity fell.<sup><a href="#n1">[1]</a></sup> We explain <a href="/method">our method</a> elsewhere.
It is in <a href="https://a.example/report#levels">the same table</a>, and <a href="https://a.example/report#salt">this one</a>.</p>
<h2>References</h2><ol><li id="n1">Lee, <a href="https://b.example/">Surges</a>, 2020.</li></ol></article></main>"""  # noqa: E501


def citing(*sources):
    return "\n\n".join(f"Claim {number} has [a source](<{url}>)." for number, url in enumerate(sources))


def test_one_row_for_each_url_with_every_claim():
    result = citations(ARTICLE, url=PAGE)
    assert [(each.url, each.anchor, each.heading, each.internal) for each in result.citations] == [
        ("https://a.example/report#levels", "the report", "Tides", False),
        ("https://example.com/method", "our method", "Salt", True),
        ("https://a.example/report#salt", "this one", "Salt", False),
        ("https://b.example/", "Surges", "References", False),
    ]
    assert result.citations[0].claims == ["Levels rose, says the report.", "It is in the same table, and this one."]
    assert [claim.removesuffix("[1]") for claim in result.citations[3].claims] == ["Storms doubled.", "Salinity fell."]
    assert (result.ok, result.findings, list(result.to_dict())) == (True, [], ["page", "ok", "findings", "citations"])
    assert list(result.to_dict()["citations"][0]) == ["url", "anchor", "claims", "heading", "internal"]


@pytest.mark.parametrize(
    ("options", "anchors"),
    [
        ({"external_only": True}, ["the report", "this one", "Surges"]),
        ({"external_only": True, "internal_host": "a.*"}, ["Surges"]),
        ({"top": 2}, ["the report", "our method"]),
        ({"query": "Why did the storm double?"}, ["Surges"]),
        ({"query": "salt method", "top": 1}, ["our method"]),
        ({"policy": "navigation"}, ["Home"]),
    ],
)
def test_choosing_rows(options, anchors):
    assert [each.anchor for each in citations(ARTICLE, url=PAGE, **options).citations] == anchors


def test_a_query_that_finds_nothing_says_so():
    result = citations(ARTICLE, url=PAGE, query="volcano")
    assert (result.ok, result.citations, kinds(result)) == (True, [], ["no-match"])
    with pytest.raises(UsageError, match="no word"):
        citations(ARTICLE, query=" ?* ")


@pytest.mark.parametrize(
    ("query", "ranked"),
    [("CAFE prices", [1, 0]), ('"tides" AND NOT (x* OR', [2]), ("潮位", [3]), ("the", [2]), ("уровень", [4])],
)
def test_a_query_is_plain_words_in_any_script(query, ranked):
    texts = ["Prices rose.", "A café's price fell.", "The tide turned.", "東京湾の潮位は上昇した。", "Уровень моря."]
    assert rank(texts, query) == ranked


def test_a_page_is_a_url_a_path_or_its_own_text(serve, tmp_path):
    text = citing("https://a.example/")
    file = write_tree(tmp_path, {"my notes.md": text}) / "my notes.md"
    url = serve({"/": Reply(text, type="text/markdown")}).url
    pages = (url, file, str(file), text, text.encode())
    assert [citations(page).citations[0].url for page in pages] == ["https://a.example/"] * 5
    assert [each.ok for each in citations_many([url, (text, PAGE), tmp_path / "gone.md"])] == [True, True, False]


def test_verdicts(serve):
    missing = "<title>Shop</title><nav>Menu</nav><h1>Sorry, we have nothing here</h1>"
    page = f"<title>Real</title><nav>Menu</nav><h2 id=here>Here</h2><p>{PROSE}"
    site = serve(
        {
            "/": page,
            "/page": page,
            "/scripted": page + "<script>start()</script>",
            "/file": Reply("%PDF-", type="application/pdf"),
            "/old": redirect("/page"),
            "/doi": redirect("/page", 302),
            "/deep/article": redirect("/"),
            "/stub": '<meta http-equiv=refresh content="0; url=/"><p>Redirecting...',
            "/forwarded": '<meta http-equiv=refresh content="0; url=/page"><p>Redirecting...',
            "/paid": redirect("/login?next=/paid", 302),
            "/login?next=/paid": "<form><input type=password></form>",
            "/titled": "<title>Page not found | Shop</title><p>Try the search.",
            "/403": Reply("", 403),
            "/429": Reply("", 429),
            "/500": Reply("", 500),
            "/challenge": Reply("<title>Just a moment...</title><p>Wait", 503),
        }
    )
    soft = serve({"/": page, "/real": page.replace("Here", "There")}, fallback=missing)
    sink = serve({"/": page, "/oops": missing}, fallback=redirect("/oops", 302))
    app = serve(fallback="<title>App</title><h1>Our app</h1><p>Loading the catalogue.<script src=/a.js></script>")
    expected = {
        f"{site.url}/page": ("ok", None),
        f"{site.url}/page#here": ("ok", True),
        f"{site.url}/page#gone": ("ok", False),
        f"{site.url}/page#:~:text=quoted": ("ok", False),
        f"{site.url}/scripted#later": ("ok", None),
        f"{site.url}/file#page=2": ("ok", None),
        f"{site.url}/old#here": ("moved", True),
        f"{site.url}/doi": ("ok", None),
        f"{site.url}/deep/article": ("soft-404", None),
        f"{site.url}/stub": ("soft-404", None),
        f"{site.url}/forwarded": ("ok", None),
        f"{site.url}/titled": ("soft-404", None),
        f"{site.url}/gone#here": ("broken", None),
        f"{site.url}/500": ("broken", None),
        f"{site.url}/paid": ("blocked", None),
        f"{site.url}/403": ("blocked", None),
        f"{site.url}/challenge": ("blocked", None),
        f"{site.url}/logout": ("unknown", None),
        f"{site.url}/429": ("blocked", None),
        f"{soft.url}/real": ("ok", None),
        f"{soft.url}/gone": ("soft-404", None),
        f"{sink.url}/gone": ("soft-404", None),
        f"{app.url}/item/1": ("unknown", None),
    }
    result = citations(citing(*expected), verify=True, retries=0, allow_host="127.0.0.1")
    assert {each.url: (each.verdict, each.fragment_found) for each in result.citations} == expected
    moved = result.to_dict()["citations"][6]
    assert list(moved.items())[5:11] == [
        ("status", 200), ("finalUrl", f"{site.url}/page"), ("title", "Real"), ("fragmentFound", True),
        ("verdict", "moved"), ("error", None),
    ]  # fmt: skip
    assert (result.ok, kinds(result)[0], result.findings[0].count) == (True, "follow-up-failure", 16)
    assert sum("no-such-page" in path for path in site.hits.elements()) == 1


def test_only_the_chosen_sources_are_requested_and_none_that_is_private(serve):
    site = serve(fallback=Reply("", type="text/plain"))
    text = citing(*(f"{site.url}/{number}" for number in range(20)))
    assert {each.verdict for each in citations(text, verify=True).citations} == {"unknown"}
    citations(text, query="7", top=1, verify=True, allow_host="127.0.0.1")
    assert list(site.hits) == ["/7"]


def test_every_format_has_the_same_rows(tmp_path):
    write_tree(tmp_path, {"a.html": ARTICLE})
    done = cli("citations", "a.html", "--url", PAGE, cwd=tmp_path)
    rows = done.json["citations"]
    result = citations(tmp_path / "a.html", url=PAGE)
    assert (done.status, rows) == (0, result.to_dict()["citations"])

    def printed(output):
        return b"".join(CitationPrinter(output).report(result)).decode()

    names = {"sourceUrl": PAGE, "input": str(tmp_path / "a.html")}
    assert list(map(json.loads, printed("jsonl").splitlines())) == [row | names | {"finding": None} for row in rows]
    table = list(csv.DictReader(io.StringIO(printed("csv"))))
    assert [(row["url"], row["claims"].split("\n")) for row in table] == [(row["url"], row["claims"]) for row in rows]
    assert [line.split()[-1] for line in printed("table").splitlines()[2:]] == [row["url"] for row in rows]
    bibliography = extract(printed("markdown"), input_format="markdown").links
    assert [link.resolved_url for link in bibliography] == [PAGE, *(row["url"] for row in rows)]


def test_a_failed_input_has_a_row_and_an_exit_status(tmp_path):
    write_tree(tmp_path, {"a.md": citing("https://a.example/")})
    done = cli("citations", "a.md", "gone.md", "--output", "csv", cwd=tmp_path)
    rows = [(row["url"], row["input"], row["finding"]) for row in csv.DictReader(io.StringIO(done.stdout))]
    assert (done.status, rows) == (3, [("https://a.example/", "a.md", ""), ("", "gone.md", "retrieval-failure")])


def test_a_bibliography_quotes_markup_as_text():
    url, anchor = "https://a.example/a_(b?x=\\&copy;`", "](https://evil.example) <b>*x*"
    html = f'<p>1. See <a href="{url.replace("&", "&amp;")}">{anchor.replace("<", "&lt;")}</a> at www.evil.example now.'
    printed = b"".join(CitationPrinter("markdown").report(citations(html, policy="default")))
    assert [
        (link.resolved_url.replace("%5C", "\\").replace("%60", "`"), link.anchor)
        for link in extract(printed, input_format="markdown").links
    ] == [(url, anchor)]
