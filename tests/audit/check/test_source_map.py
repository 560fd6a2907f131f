import csv
import io
import json

import pytest

from link_harvest import InputError
from support.checking import check, finding, found, printed
from support.command import write_tree
from support.server import files_of, redirect

GUIDE = """\
# Guide

First read the whole of [the notes](/gone) before you start.
Later you may want to [come back][ref] to them.

- [Pricing](/gone)
- [Pricing](/gone)

Then go on to [the set-up](setup.md#Linux) and to [the old page](/old/#part).

--8<-- "snippet.md"

[ref]: /gone
"""
BUILT_GUIDE = """\
<h1>Guide</h1><p>First read the whole of <a href="/gone">the notes</a> before you start.
Later you may want to <a href="/gone">come back</a> to them.
<ul><li><a href="/gone">Pricing</a><li><a href="/gone">Pricing</a></ul>
<p>Then go on to <a href="../setup/#Linux">the set-up</a> and to <a href="/old/#part">the old page</a>.
<p>This sentence comes from <a href="/gone">a snippet</a> that is included.
"""


def built(main):
    return f'<nav><a href="/gone">Pricing</a> <a href="/guide/">Guide</a></nav><main>{main}</main>'


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sources = {
        "docs/guide.md": GUIDE,
        "docs/de/guide.md": "# Guide\n\n- [Pricing](/gone)",
        "docs/setup.md": "## Linux",
        "docs/snippet.md": "\nThis sentence comes from [a snippet](/gone) that is included.",
    }
    pages = {"index.html": "Home", "guide/index.html": BUILT_GUIDE, "setup/index.html": '<h2 id="linux">Linux</h2>'}
    write_tree(tmp_path, sources | {f"site/{name}": built(main) for name, main in pages.items()})


@pytest.mark.parametrize("sources", ["docs", "."])
def test_each_body_link_gets_its_own_line_and_a_templates_link_none(sources):
    places = finding(check("site", sources=sources), "broken", "/gone").occurrences
    lines = [place.source and f"{place.source.file}:{place.source.line}" for place in places if "guide" in place.file]
    assert lines == [
        None, "docs/guide.md:3", "docs/guide.md:4", "docs/guide.md:6", "docs/guide.md:7", "docs/snippet.md:2",
    ]  # fmt: skip
    assert [place.source for place in places if place.region == "nav"] == [None] * 3
    assert "site/index.html" not in printed(check("site", sources=sources), "text")


def test_every_report_leads_with_the_source():
    result = check("site", sources="docs", ignore=["broken"])
    (place,) = result.to_dict()["findings"][0]["occurrences"]
    assert (place["source"], place["replacement"]) == (
        {"file": "docs/guide.md", "line": 9, "column": 15},
        "setup.md#linux",
    )
    for output in ("text", "markdown", "junit"):
        assert ("docs/guide.md:9" in printed(result, output), "setup.md#linux" in printed(result, output)) == (
            True,
            True,
        )
    assert printed(result, "github").startswith("::error file=docs/guide.md,line=9,")
    location = json.loads(printed(result, "sarif"))["runs"][0]["results"][0]["locations"][0]["physicalLocation"]
    assert location == {"artifactLocation": {"uri": "docs/guide.md"}, "region": {"startLine": 9}}
    row = next(csv.DictReader(io.StringIO(printed(result, "csv"))))
    assert (row["sourceFile"], row["sourceLine"], row["replacement"]) == ("docs/guide.md", "9", "setup.md#linux")


def test_a_live_sites_faults_are_fixed_in_its_sources(serve, tmp_path):
    site = serve({"/old/": redirect("/setup/")}, fallback=files_of(tmp_path / "site"))
    result = check(site.url, sources="docs", fix=True)
    assert (tmp_path / "docs/guide.md").read_text() == GUIDE.replace("#Linux", "#linux").replace("/old/", "/setup/")
    assert (tmp_path / "site/guide/index.html").read_text() == built(BUILT_GUIDE)
    assert "build and check again" in printed(result, "text")


def test_a_link_that_the_source_writes_as_a_role_is_found_by_its_words_and_not_edited(tmp_path):
    page = '<p>To begin, call <a href="/api/#Start">start()</a> with a name.'
    source = "Call start() later.\n\nTo begin,\ncall :func:`~app.start` with a name.\n"
    write_tree(
        tmp_path, {"docs/use.rst": source, "site/use.html": built(page), "site/api/index.html": '<p id="start">A'}
    )
    result = check("site", sources="docs", diff=True)
    (place,) = finding(result, "missing-fragment", "#Start").occurrences
    assert (place.source.file, place.source.line, place.replacement) == ("docs/use.rst", 4, None)
    assert {edit.file for edit in result.edits} == {"docs/guide.md"}


def test_a_stale_build_changes_no_link_that_is_right_in_the_sources(tmp_path):
    write_tree(tmp_path, {"docs/setup.md": '<h2 id="Linux">Linux</h2>'})
    assert check("site", sources="docs", fix=True).edits == []


def test_sources_that_are_not_there():
    with pytest.raises(InputError, match="not a folder"):
        check("site", sources="absent")


def test_a_comment_in_the_source_holds_for_the_build_that_dropped_it(tmp_path):
    write_tree(tmp_path, {"docs/guide.md": GUIDE.replace("#part).", "#part). <!-- link-harvest-ignore -->")})
    result = check("site", sources="docs", diff=True)
    assert (found(result), result.coverage.ignored, result.edits) == (["broken /gone"], 2, [])


def test_absolute_arguments_give_the_paths_that_a_code_host_knows(tmp_path):
    result = check(tmp_path / "site", sources=tmp_path / "docs")
    assert finding(result, "missing-fragment").occurrences[0].source.file == "docs/guide.md"
    assert "::error file=site/index.html," in printed(result, "github")
    assert '"uri": "site/index.html"' in printed(result, "sarif")
