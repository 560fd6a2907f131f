"""Which links are main text, on pages that the model did not train on."""

import re
import subprocess
import sys

import pytest

from link_harvest import extract
from support.reading import EVERY_TYPE, PAGE, PROSE, records

ARTICLE = '<meta property="og:type" content="article">'
BODY = f"<p>{PROSE * 2} See <a href=cited>the report</a>.</p>" + f"<p>{PROSE * 3}</p>" * 3
MENU = "<nav><a href=/>Home</a> <a href=/news>News</a></nav>"
FOOTER = "<footer><p>© 2024 The Harbour Post. <a href=/terms>Terms</a></footer>"


def content(page, **options):
    return [record.raw_href for record in records(page, **options) if record.in_content]


BOILERPLATE = [
    ("<div class=byline>By <a href=no>Lee</a></div>", "byline"),
    ("<p>By <a rel=author href=no>Lee</a></p>", "byline"),
    ("<p>Words of <a href=/author/lee/>Lee</a>, 3 May</p>", "byline"),
    ("<p><a href='//social.test/add?url=https%3A%2F%2Fexample.com%2Fdocs%2F'>Keep</a></p>", "share bar"),
    ("<ul class=shareBar><li><a href=//social.test>Share</a></ul>", "share bar"),
    ("<p><span class=post-tags><a href=//other.test>Ports</a></span></p>", "tags"),
    (f"<section id=comments><p>{PROSE * 20} <a href=no>mine</a></section>", "comments"),
    ("<div class=comments><div class=author><a href=no>Sam</a></div><p>Well said.</div>", "comments"),
    ("<p>Related: <a href=no>Wall falls</a> and other news</p>", "related stories"),
    ("<h3>You may also like</h3><ul><li><a href=//other.test>Walls</a> of the world</ul>", "related stories"),
    ("<aside class=related><a href=no>Wall falls</a></aside>", "related stories"),
    ("<aside><h2>Related stories</h2><ul><li><a href=no>Wall falls</a></ul></aside>", "related stories"),
    ("<p><a href=no>Ten walls that you must see</a></p>", None),
    ("<div class=ad-slot><a href=//shop.test>Cheap boats</a></div>", "advertisement"),
    ("<figure><img><figcaption>Photo by <a href=//other.test>Lee</a></figcaption></figure>", "caption"),
    ("<p>Get all of this and more by way of our weekly newsletter, which is <a href=no>here</a>.</p>", "promotion"),
    ("<p><a href=big.jpg><img alt=Wall></a></p>", "image"),
    (f"<p><a href=/u/lee><img alt='@lee' src=lee.png></a> {PROSE}</p>", "image"),
    (f"<p><a href=/File:Wall.jpg title=Enlarge></a> {PROSE}</p>", "image"),
    (f"<p>{PROSE} (<a href=wall.jpg>Click to enlarge</a>)</p>", "image"),
    (f"<p>{PROSE} <a href=/wiki/ISBN>ISBN</a> <a href=/find/1>978-0-19-852663-6</a>.</p>", "identifier lookup"),
    (f"<p>{PROSE} <a href=//books.test/1>ISBN 0-19-852663-X</a>.</p>", "identifier lookup"),
    (f"<h2>History <span>[<a href='?action=edit&section=1'>bearbeiten</a>]</span></h2><p>{PROSE}", "edit link"),
    (f"<p>{PROSE} <a href=//code.test/edit/main/a.md>Edit this page</a>", "edit link"),
]


@pytest.mark.parametrize(("part", "detail"), BOILERPLATE)
def test_an_articles_boilerplate_is_rejected_with_its_detail(part, detail):
    page = f"{ARTICLE}<article><h1>Title</h1><div>{BODY}{part}</div></article>"
    cited, *others = extract(page, url=PAGE, policy="citations").links
    assert cited.rejection is None
    assert {link.rejection and (link.rejection.reason, link.rejection.detail) for link in others} == {
        ("outside-main", detail)
    }


@pytest.mark.parametrize(
    "part",
    [
        "<h2>References</h2><ol><li><a href=yes>An earlier report</a></ol>",
        "<h2>See also<span>[edit]</span></h2><ul><li><a href=yes>Harbours</a></ul>",
        "<aside class=footnotes><p><a href=yes>Note</a></aside>",
        "<p>Source: <a href=yes>The archive</a></p>",
        "<p>Follow the <a href=yes>instructions</a> to sign up for the trial.</p>",
        "<div class=social-embed><blockquote><p>What a wall <a href=yes>pic</a></blockquote></div>",
        "<pre>make</pre><ul><li><a href=yes>Installing</a></ul>",
    ],
)
def test_sources_and_quotations_are_content(part):
    assert content(f"{ARTICLE}<article><h1>Title</h1><div>{BODY}{part}</div></article>") == ["cited", "yes"]


@pytest.mark.parametrize("url", ["//archive.test/find?url=https://other.test/", "//other.test/author/lee/"])
def test_another_sites_urls_are_no_share_button_or_byline(url):
    assert content(f"{ARTICLE}<div>{BODY}<p>From <a href='{url}'>Lee</a></div>") == ["cited", url]


@pytest.mark.parametrize("kind", ["", ARTICLE])
@pytest.mark.parametrize(
    "sources",
    [
        "<section><h2>References</h2><ol>{}</ol></section>",
        "<h2>Sources</h2><ul>{}</ul>",
        "<p><b>Further reading:</b></p><ul>{}</ul>",
        "<div class=references><ol>{}</ol></div>",
        "<footer><h2>Notes</h2><ol>{}</ol></footer>",
    ],
)
def test_a_list_of_sources_below_the_text_is_content(kind, sources):
    listed = sources.format("<li><a href=yes>An earlier report on walls</a>" * 3)
    teasers = "<ul class=related><li><a href=no>Ten walls</a></ul>"
    page = f"{kind}<main><article><h1>Title</h1><div>{BODY}</div>{listed}{teasers}</article></main>"
    assert content(page) == ["cited", "yes", "yes", "yes"]


def test_what_follows_an_articles_sources_is_not_one():
    after = (
        "<h2>Sources</h2><ul><li><a href=yes>A report</a></ul><p><a href=no>Ten walls</a><h2>Links</h2><a href=no>x</a>"
    )
    assert content(f"{ARTICLE}<article><h1>Title</h1><div>{BODY}</div>{after}</article>") == ["cited", "yes"]


def test_an_article_in_parts_among_unnamed_teasers():
    teasers = "<div>" + "<div><h3><a href=no>Another story about a wall</a></h3></div>" * 9 + "</div>"
    second = f"<div><div class=text><p>{PROSE} Also <a href=second>this</a>.</div></div>"
    page = f"{ARTICLE}<div><div><div class=text>{BODY}</div></div>{second}</div>{teasers}"
    assert content(page) == ["cited", "second"]


def test_a_manuals_section_ids_are_subjects():
    sections = "".join(
        f"<section id={name}><h2>{name}</h2><p>See <a href={name}>this</a>.</section>"
        for name in ("comments", "menus", "related-modules")
    )
    page = f"<div role=main><section id=syntax><h1>Syntax</h1>{sections}</section></div>"
    assert content(page) == ["comments", "menus", "related-modules"]


def test_teasers_under_a_heading_on_a_page_that_is_no_article():
    page = f"<main><h1>Title</h1>{BODY}<h2>Related posts</h2><a href=no>Other</a><h2>End</h2><a href=yes>x</a></main>"
    assert content(page) == ["cited", "yes"]


def test_markdown_is_all_content():
    text = "[a](a) | [b](b)\n\n# Title\n\n## Related posts\n\n- [c](c)\n\n© 2020 [d](d)\n"
    found = records(text, format="markdown")
    assert [(r.region, r.in_content, r.line) for r in found] == [("main", True, line) for line in (1, 1, 7, 9)]


@pytest.mark.parametrize("frame", ["{}", MENU + "<main>{}</main>" + FOOTER, ARTICLE + MENU + "<article>{}</article>"])
@pytest.mark.parametrize(
    "text",
    [
        "<p>See <a href=yes>this</a>.</p>",
        "<p>Prices rose by 5%, <a href=//stats.test/yes>the office said</a>.</p>",
        "<h1>Notes</h1><p>Tides are <a href=yes>measured</a> hourly.<p>Gauges <a href=//b.test/yes>drift</a>.",
        "<h1>Reading</h1><ul><li><a href=//a.test/yes>Tides</a>: a primer<li><a href=//b.test/yes>Waves</a>: a survey",
        f"<h1>Title</h1><p>{PROSE}<sup><a href=//a.test/yes>1</a></sup> {PROSE}",
        "<h1>潮汐</h1><p>港の防波堤について、委員会は火曜日に<a href=yes>報告書</a>を公表した。",
    ],
)
def test_a_short_text_keeps_its_links(frame, text):
    assert content(frame.format(text)) == re.findall(r"href=([^>]+)", text)


@pytest.mark.parametrize("kind", ["", ARTICLE])
@pytest.mark.parametrize("name", ["u-hide-print", "js-code-nav-container", "social-wrap", "comments-open", "ad-free"])
def test_no_class_outweighs_the_text(kind, name):
    page = f"{kind}{MENU}<main><div class={name}><h1>Title</h1>{BODY}</div><p>{PROSE * 4}</main>{FOOTER}"
    assert content(page) == ["cited"]


@pytest.mark.parametrize("kind", ["", ARTICLE])
@pytest.mark.parametrize("cell", ["The number of seconds to wait", "int"])
def test_a_table_in_a_manual_is_content(kind, cell):
    rows = f"<tr><td><a href=option>timeout</a><td>{cell}" * 6
    page = f"{kind}{MENU}<main><h1>Options</h1>{BODY}<table><tr><th>Name<th>Meaning{rows}</table></main>{FOOTER}"
    assert content(page) == ["cited", *["option"] * 6]


@pytest.mark.parametrize("kind", ["", ARTICLE])
@pytest.mark.parametrize(
    "heading",
    [
        "<h2>References</h2>",
        "<h2>7. References <a href=#r>¶</a></h2>",
        "<div class=heading><h2>Notes and references</h2><span>[<a href=#edit>edit</a>]</span></div>",
    ],
)
def test_subheadings_of_references_are_references(kind, heading):
    listed = "<ul><li><a href=yes>An earlier report on walls</a></ul>"
    after = "<h2>More stories</h2><ul><li><a href=no>Ten walls</a></ul>"
    page = (
        f"{kind}<article><h1>Title</h1><div>{BODY}</div>{heading}<h3>Books</h3>{listed}<h3>Papers</h3>{listed}{after}"
    )
    assert [href for href in content(page) if href[0] != "#"] == ["cited", "yes", "yes"]


def test_an_encyclopedias_references_are_kept_without_their_lookups():
    entry = (
        "<li><a href=#mark>^</a> Lee (2001). <a href=//journal.test/work>Walls</a>. <a href=/wiki/Doi>doi</a>:"
        "<a href=//doi.test/10.1/2>10.1/2</a>. <a href=/wiki/ISSN>ISSN</a> <a href=//catalogue.test/1>0028-0836</a>."
    )
    page = f"{MENU}<main><h1>Walls</h1>{BODY}<h2>References</h2><ol>{entry * 300}</ol></main>{FOOTER}"
    kept = [link.raw_href for link in extract(page, url=PAGE, policy="citations").kept]
    assert kept == ["cited", *["//journal.test/work", "//doi.test/10.1/2"] * 300]


def test_an_identifiers_name_in_a_sentence_is_content():
    assert content(f"<h1>Books</h1>{BODY}<p>{PROSE} Each has an <a href=yes>ISBN</a> on its cover.") == ["cited", "yes"]


def test_a_long_index_is_content_to_its_end():
    entries = "".join(f"<li><a href=yes>Entry {number}</a>" for number in range(205))
    related = "<div class=related><ul><li><a href=no>Other</a></ul></div>"
    page = f"{MENU}<main><h1>Index</h1><div><ul>{entries}</ul></div>{related}</main>{FOOTER}"
    assert content(page) == ["yes"] * 205


def test_a_footers_column_of_sources_is_not_content():
    assert content(f"<main><h1>Title</h1>{BODY}</main><footer><h2>Sources</h2><a href=no>Data</a></footer>") == [
        "cited"
    ]


def test_a_resource_follows_the_text_around_it():
    teaser = "<p>Related: <img src=teaser.png> <a href=no>Wall falls</a>"
    page = f"{ARTICLE}<header><img src=logo.png></header><main><h1>Title</h1>{BODY}<img src=chart.png>{teaser}</main>"
    assert content(page, types=EVERY_TYPE) == ["cited", "chart.png"]


def test_only_the_citations_policy_loads_the_model():
    program = """import sys, link_harvest
for policy in ("default", "navigation", "citations"):
    link_harvest.extract("<p>See <a href=https://a.test/>this</a>.", policy=policy)
    print("link_harvest.page.main_text.model" in sys.modules)"""
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert output.split() == ["False", "False", "True"]


@pytest.mark.parametrize(
    "section",
    [
        f"<h2>Comments</h2><p>A comment starts with a hash sign, as the <a href=yes>grammar</a> says. {PROSE}",
        "<h2>Events</h2><p>A client can subscribe to any <a href=yes>topic</a> that the broker lists.",
        "<h2>Models</h2><p>The <a href=/topics/yes>guide to models</a> explains how a table is declared.",
        "<h2>Sharing</h2><p>Share the <a href=yes>session</a> between threads, since it is costly to open.",
    ],
)
def test_a_manual_may_be_about_what_boilerplate_is_called(section):
    assert len(content(f"{MENU}<main><h1>Guide</h1>{BODY}{section}</main>{FOOTER}")) == 2
