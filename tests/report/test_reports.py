import csv
import io
import json
import re
from html import escape
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

import link_harvest
from link_harvest import UsageError
from support.checking import check, printed
from support.command import write_tree
from support.server import links

HOSTILE = "=1+1 <img src=x> ]]> [a](//evil.example) `x` {0} @team \x1b[2J\x9b\u202e\uffff www.evil.example"


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pages = {f"site/p{n}.html": '<p>Text.\n<p>Read <a href="/Terms.html">the terms</a> first.' for n in range(5)}
    home = links(*(name.removeprefix("site/") for name in pages), "terms.html#no", "d", "old")
    write_tree(tmp_path, {"site/index.html": home, "site/terms.html": "T", "site/d/index.html": "D", **pages})
    return check("site", baseline_text="broken /old")


@pytest.fixture
def hostile(tmp_path):
    text = escape(HOSTILE)
    page = f'<p>Before <a href="/gone?{text}">{text}</a> <a href="#{text}">a</a> <a href="http://[{text}">b</a>'
    return check(write_tree(tmp_path, {"index.html": links("x"), "<b>`x` [y] @z.html": page}))


def test_text(site):
    assert (
        printed(site, "text")
        == (
            "error: broken  The destination gives an error, or no response.\n"
            "  /Terms.html  No such file.\n"
            "      try /terms.html\n"
            '      site/p0.html:2  "the terms"  in: Read the terms first.\n'
            '      site/p1.html:2  "the terms"  in: Read the terms first.\n'
            '      site/p2.html:2  "the terms"  in: Read the terms first.\n'
            "      and 2 more places (5 on 5 pages)\n"
        )
        + printed(site, "text").split("pages)\n", 1)[1]
    )
    assert printed(site, "text").endswith("0 URLs unchecked.\nFailed: 2 new errors, 1 new notice (1 known).\n")
    assert b"\x1b[1;31merror" in b"".join(site.report("text", colour=True))


def test_long_lists_fold_and_say_so(tmp_path):
    result = check(
        write_tree(tmp_path, {"index.html": links(*(f"/{'x' * (n % 30)}y{'z' * (n // 30)}" for n in range(900)))})
    )
    text, markdown = printed(result, "text"), printed(result, "markdown")
    assert text.count("\n") < 80
    assert "and 850 more" in text
    assert "index.html (900)" in text
    assert len(markdown) < 65_536
    assert "875 more findings" in markdown


def test_json(site):
    report = json.loads(printed(site, "json"))
    assert report == site.to_dict()
    assert list(report) == ["ok", "summary", "coverage", "findings"]
    first = report["findings"][0]
    assert first | {"occurrences": []} == {
        "kind": "broken", "severity": "error", "url": "https://site.invalid/Terms.html", "status": 404, "error": None,
        "message": "No such file.", "redirects": [], "suggestion": "https://site.invalid/terms.html", "known": False,
        "file": None, "occurrenceCount": 5, "pageCount": 5, "occurrences": [], "failingSince": None, "lastOk": None,
    }  # fmt: skip
    record = link_harvest.extract_file("site/p0.html", url="https://site.invalid/p0.html").links[0].to_dict()
    assert first["occurrences"][0] == record | {
        "file": "site/p0.html",
        "source": None,
        "replacement": "/terms.html",
        "column": 9,
    }
    assert json.loads(b"".join(site.report(offset=1, limit=2)))["findings"] == report["findings"][1:3]
    assert site.findings[-1].known
    with pytest.raises(UsageError, match="sarif"):
        site.report("xml")


def test_csv_has_a_row_for_each_place(site):
    rows = list(csv.DictReader(io.StringIO(printed(site, "csv"))))
    assert [(row["kind"], row["file"], row["line"], row["known"]) for row in rows[4:]] == [
        ("broken", "site/p4.html", "2", "false"),
        ("missing-fragment", "site/index.html", "1", "false"),
        ("permanent-redirect", "site/index.html", "1", "false"),
        ("broken", "site/index.html", "1", "true"),
    ]


def test_junit_fails_where_the_gate_does(site, tmp_path):
    suite = ElementTree.fromstring(printed(site, "junit")).find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "skipped")] == ["4", "2", "1"]
    assert [case[0].tag for case in suite.iter("testcase")] == ["failure", "failure", "system-out", "skipped"]
    assert "site/p4.html:2" in suite.find("testcase/failure").text
    clean = ElementTree.fromstring(printed(check(tmp_path / "site/terms.html"), "junit"))
    assert (clean.get("tests"), clean.get("failures"), len(list(clean.iter("testcase")))) == ("1", "0", 1)


def test_sarif_marks_each_line_and_knows_it_again_when_it_moves(site, tmp_path):
    def results(result):
        (run,) = json.loads(printed(result, "sarif"))["runs"]
        assert all(run["tool"]["driver"]["rules"][each["ruleIndex"]]["id"] == each["ruleId"] for each in run["results"])
        return run["results"]

    before = results(site)
    assert [each["level"] for each in before] == ["error"] * 6 + ["note"]
    assert before[0]["locations"] == [
        {"physicalLocation": {"artifactLocation": {"uri": "site/p0.html"}, "region": {"startLine": 2}}}
    ]
    page = tmp_path / "site/p0.html"
    page.write_text("\n\n" + page.read_text())
    prints = [each["partialFingerprints"]["link/v1"] for each in before]
    assert [
        each["partialFingerprints"]["link/v1"] for each in results(check("site", baseline_text="broken /old"))
    ] == prints
    assert len(set(prints)) == 7


@pytest.mark.parametrize("output", ["text", "json", "junit", "sarif", "markdown", "github"])
def test_no_control_character_gets_through(hostile, output):
    text = printed(hostile, output)
    assert "1+1" in text
    assert not set(text) & set("\x1b\x9b")


def test_hostile_text_stays_text(hostile):
    cells = [cell for row in csv.reader(io.StringIO(printed(hostile, "csv"))) for cell in row]
    assert any(cell.startswith("'=1+1") for cell in cells)
    assert not any(cell.startswith("=") for cell in cells)
    assert "<img src=x> ]]>" in "".join(ElementTree.fromstring(printed(hostile, "junit")).itertext())
    messages = [each["message"]["text"] for each in json.loads(printed(hostile, "sarif"))["runs"][0]["results"]]
    assert any(r"\[a\](//evil.example) `x` {{0}}" in message for message in messages)
    html = MarkdownIt().render(printed(hostile, "markdown")).replace("\uffff", "")
    tree = ElementTree.fromstring(f"<div>{html}</div>")
    assert {element.tag for element in tree.iter()} == {"div", "h2", "h3", "p", "strong", "ul", "li", "code"}
    assert "<img src=x> ]]> [a](//evil.example) `x` {0} @team" in "".join(tree.itertext())
    for code in tree.iter("code"):
        code.text = ""
    assert "@" not in "".join(tree.itertext())


def test_sarif_has_what_github_requires_also_for_a_live_site(serve):
    site = serve({"/a:b": links("/gone"), "/": links("/a:b")})
    (run,) = json.loads(printed(check(site.url), "sarif"))["runs"]
    assert all(rule["fullDescription"]["text"] and rule["help"]["text"] for rule in run["tool"]["driver"]["rules"])
    (result,) = run["results"]
    uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert (uri, urlsplit(uri).scheme) == (f"127.0.0.1%3A{site.server_port}/a:b", "")
    assert result["partialFingerprints"]["primaryLocationLineHash"]


def test_annotations_are_escaped_and_say_what_to_write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_tree(tmp_path, {"a,b:c\n::error::.md": "\n[100%\nsure](B.md#x)", "b.md": "# x"})
    lines = printed(check("."), "github").splitlines()
    assert [line for line in lines if line.startswith("::")] == [
        "::error file=a%2Cb%3Ac%0A%3A%3Aerror%3A%3A.md,line=2,title=link-harvest broken"
        '::/B.md: No such file. Try b.md#x ("100%25 sure")'
    ]
    assert lines[-1] == "Failed: 1 error."


def test_places_that_need_different_text_each_show_their_own(tmp_path):
    write_tree(tmp_path, {"a.md": "[x](B.md)", "b.md": "B", "sub/c.md": "[x](../B.md)"})
    assert re.findall(r"try (\S+)", printed(check(tmp_path), "text")) == ["b.md", "../b.md"]
