"""The command, in each format."""

import csv
import io
import json
from xml.etree import ElementTree

import pytest

from link_harvest.report.formats import REPORT_OUTPUTS
from support.command import ROOT, cli
from support.moving import compare, new_page, old_routes
from support.server import redirect

EXAMPLES = ROOT / "examples/site", ROOT / "examples/site-moved"


@pytest.fixture
def sites(serve):
    old = old_routes("/lost", "/swept", "/slow") | {"/lost": "<title>=1+1 \x1b[31m&lt;b></title><p>Words of its own"}
    new = {"/": new_page("Home", "/broken", "/also-home"), "/swept": redirect("/"), "/also-home": redirect("/")}
    return serve(old), serve(new | {"/slow": redirect("/x", 302), "/x": new_page("/slow")})


def printed(result, output, **window):
    return b"".join(result.report(output, **window)).decode()


def test_the_exit_status_follows_the_gate_and_not_the_format():
    assert cli("compare", *EXAMPLES, "--output", "json", "--fail-on", "never").status == 0
    rules = cli("compare", *EXAMPLES, "--suggest-redirects", "netlify")
    assert rules.status == 3
    assert "/docs/install.html /docs/getting-started.html 301\n" in rules.stdout
    assert "launch" not in rules.stdout
    assert cli("compare", EXAMPLES[0], EXAMPLES[0]).status == 2


def test_json_counts_pages_and_findings(sites):
    result = compare(*sites)
    document = json.loads(printed(result, "json"))
    assert document == result.to_dict()
    assert list(document) == ["ok", "summary", "coverage", "findings", "pages"]
    assert (document["summary"]["errors"], document["summary"]["warnings"]) == (3, 2)
    counts = {verdict: count for verdict, count in document["summary"]["verdicts"].items() if count}
    assert counts == {"lost": 1, "redirect-to-home": 1, "temporary-redirect": 1, "kept": 1}
    assert json.loads(printed(result, "json", offset=1, limit=2))["pages"] == document["pages"][1:3]


def test_every_format_has_both_the_pages_and_the_findings(sites):
    result = compare(*sites)
    errors, warnings = ["lost", "broken", "redirect-to-home"], ["redirect-to-home", "temporary-redirect"]
    expected = [("error", kind) for kind in errors] + [("warning", kind) for kind in warnings]
    sarif = json.loads(printed(result, "sarif"))["runs"][0]["results"]
    assert [(each["level"], each["ruleId"]) for each in sarif] == expected
    assert [each.get("type") for each in ElementTree.fromstring(printed(result, "junit")).iter("failure")] == errors
    text, markdown = printed(result, "text"), printed(result, "markdown")
    assert all(f"{level}: {kind}" in text and f"{level.title()}: {kind}" in markdown for level, kind in expected)
    assert "4 old URLs: 1 lost, 1 redirect-to-home, 1 temporary-redirect, 1 kept." in text
    rows = list(csv.DictReader(io.StringIO(printed(result, "csv"))))
    assert sorted((row["severity"], row["verdict"] or row["finding"]) for row in rows if row["severity"]) == sorted(
        expected
    )
    assert rows[0]["title"].startswith("'=1+1")


def test_the_bytes_do_not_depend_on_concurrency(sites):
    one, many = compare(*sites, concurrency=1), compare(*sites, concurrency=16)
    assert all(printed(one, output) == printed(many, output) for output in REPORT_OUTPUTS)
