"""The links of PDF files, from LaTeX, from Chromium and written line by line."""

import random
import shutil

import pytest
from playwright.sync_api import sync_playwright

from link_harvest import citations, extract, extract_file
from link_harvest.errors import UnreadableDocumentError
from link_harvest.model.documents import ParseOptions
from link_harvest.page.pdf.reader import read_pdf
from support.command import ROOT
from support.pdf import Text, pdf

PAPER = ROOT / "tests/fixtures/pdf/two-columns.pdf"
FULL = "Words that fill this line to the edge, and"


def links(*pages):
    return read_pdf(pdf(*pages), ParseOptions()).occurrences


def test_latex_in_two_columns():
    result = extract_file(PAPER, url="https://example.com/paper.pdf", workers=1)
    found = {link.raw_href: link for link in result.links}
    data = "https://data.example/stations/north-sea/2025/levels_by_minute/archive.csv"
    plain = "https://plain.example/a/very/long/path/that/must/wrap/over/lines/index.html"
    assert [(link.raw_href, link.anchor[:36], link.page_number) for link in result.links] == [
        ("https://tides.example/report?year=2025&part=2", "the annual report of the internation", 1),
        (data, data[:36], 1),
        ("https://one.example/", "part one", 1),
        ("https://two.example/#intro", "part two", 1),
        ("other.pdf", "the other file", 1),
        ("https://salt.example/method", "the salinity method", 1),
        (plain, plain[:36], 2),
        ("https://short.example/documentation/guides/", "https://short.example/documentation/", 2),
        ("mailto:a@b.example", "the author", 2),
        ("https://hyph.example/", "Internationalization characteristics", 2),
        ("https://fi.example/", "official file", 2),
        ("https://span.example/", "A very long anchor that goes on The ", 2),
        ("https://journal.example/articles/10.1000/surges-of-the-century", "https://journal.example/articles/10.", 3),
        ("https://journal.example/salt", "https://journal.example/salt", 3),
    ]
    first = result.links[0]
    assert first.anchor == "the annual report of the international harbour authority and its partners"
    assert first.context == f"Levels rose by four centimetres, according to {first.anchor}."
    assert (first.heading, first.line, first.anchor_start, first.element) == ("1 Introduction", None, 46, "annotation")
    assert (found[data].anchor, found[plain].element) == (data, "text")
    assert found["other.pdf"].resolved_url == "https://example.com/other.pdf"
    assert (result.page.title, result.page.content_type) == ("Tides of the North Sea", "application/pdf")


def test_footnotes_and_references_are_cited_by_their_marks():
    claims = {each.url: each.claims for each in citations(PAPER, workers=1).citations}
    assert [claim.rstrip("1") for claim in claims["https://salt.example/method"]] == ["Salinity fell."]
    assert claims["https://journal.example/salt"] == ["Then it recovered [1, 2]."]
    assert claims["https://journal.example/articles/10.1000/surges-of-the-century"] == [
        "Storm surges have doubled [1].",
        "Then it recovered [1, 2].",
    ]


def test_a_page_printed_by_chromium_gives_the_links_of_its_html():
    generator = random.Random(1)
    words = "tide gauge harbour level minute station winter report method archive well-known 😀 café".split()  # noqa: SIM905

    def some(most):
        return " ".join(generator.choices(words, k=generator.randint(1, most)))

    sentences = [f'The {some(9)} <a href="https://example.com/{n}">{some(7)}</a> {some(9)} ends.' for n in range(120)]
    # Chromium misplaces the annotations of a paragraph that it splits between two CSS columns.
    paragraphs = [
        f"<p style='break-inside: {'auto' if at < 60 else 'avoid'}'>" + " ".join(sentences[at : at + 3])
        for at in range(0, 120, 3)
    ]
    html = f"<h1>One</h1>{''.join(paragraphs[:20])}<h2>Two</h2><div style='columns: 2'>{''.join(paragraphs[20:])}"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_content(html)
        printed = page.pdf(display_header_footer=True, margin=dict.fromkeys(("top", "bottom", "left", "right"), "2cm"))

    def facts(result):
        return [(link.resolved_url, link.anchor, link.context, link.heading) for link in result.links]

    result = extract(printed, workers=1)
    assert facts(result) == facts(extract(html))
    assert result.links[-1].page_number > 2


@pytest.mark.parametrize(
    ("first", "second", "url"),
    [
        ("The data is at https://example.com/tides/", "2025/all.csv. More follows.", "/tides/2025/all.csv"),
        ("The data is at https://example.com/north-", "sea and nowhere else.", "/north-sea"),
        ("All of the data is kept at https://example.", "com/tides for a year.", "/tides"),
        ("All of the data is kept for good at https://", "example.com/tides today.", "/tides"),
        ("The data is at https://example.com/index.ht", "ml for a year or two.", "/index.html"),
        ("All of the data is kept for good at this htt", "ps://example.com/tides today.", "/tides"),
        ("https://example.com/measurementsofthewinter", "tides for a year.", "/measurementsofthewintertides"),
        ("https://example.com/measurementsofthewinter", "for a year.", "/measurementsofthewinter"),
        ("The data is at https://example.com/find?q=", "tides for a year or two.", "/find?q=tides"),
        ("The data is at https://example.com/tides/", "archive.", "/tides/archive"),
        ("The data is at https://example.com/tides/", "for a year or two.", "/tides/"),
        ("The data is at https://example.com/tides.", "Nobody disputes it.", "/tides"),
        ("The data is at https://example.com/tides", "and/or on paper.", "/tides"),
        ("The data is at (https://example.com/a_(b))", "2025/26 is the last year.", "/a_(b)"),
        ("At https://example.com/a", "b/c is another line.", "/a"),
    ],
)
def test_a_url_in_the_text_is_joined_over_lines_only_if_it_goes_on(first, second, url):
    (link,) = links([FULL, first, second])
    assert link.raw_href == link.anchor == f"https://example.com{url}"


def test_a_font_of_its_own_shows_where_a_url_ends():
    above = [FULL, FULL, Text("https://example.com/reports/of/the/winter/", bold=True)]
    assert links([*above, Text("tides and more", bold=True)])[0].raw_href.endswith("/winter/tides")
    assert links([*above, "tides/waves and more"])[0].raw_href.endswith("/winter/")


def test_each_url_of_a_list_is_its_own():
    found = links(["https://a.example/reports/", "https://b.example/reports/", "www.c.example/reports"])
    assert [link.resolved_url for link in found] == [
        "https://a.example/reports/", "https://b.example/reports/", "http://www.c.example/reports",
    ]  # fmt: skip


def test_a_sentence_goes_on_past_a_footer_which_is_no_citation():
    def footer(number):
        return Text(f"https://journal.example/ {number}", y=40)

    url = "https://example.com/"
    first = [FULL, Text("then the sentence has a link that goes on", links={"that goes on": url}), footer(1)]
    second = [Text("over the page, and ends.", links={"over the page": url}), footer(2)]
    found = links(first, second)
    assert [(link.anchor, link.page_number, link.region, link.in_content) for link in found] == [
        ("that goes on over the page", 1, "main", True),
        ("https://journal.example/", 1, "footer", False),
        ("https://journal.example/", 2, "footer", False),
    ]
    assert found[0].context.endswith("a link that goes on over the page, and ends.")


def test_a_raised_number_needs_no_link_to_cite_its_footnote():
    page = ["Prices rose.", Text("1", 144, 704, 6), Text("1", y=104, size=5), Text("https://example.com/", 76, 100, 8)]
    (link,) = links(page)
    assert (link.raw_href, [claim.rstrip("1") for claim in link.cited_by]) == ("https://example.com/", ["Prices rose."])


def test_markup_in_a_pdf_stays_text():
    url = 'https://example.com/"><a href="x'
    (link,) = links([Text('See <a href="/x">this</a> & that.', links={"this": url})])
    assert (link.raw_href, link.anchor, link.context) == (url, "this", 'See <a href="/x">this</a> & that.')


def test_damage_gives_records_or_a_named_error():
    generator, whole = random.Random(2), pdf([Text(FULL, links={"fill": "https://example.com/"}), "www.example.org/"])
    outcomes = set()
    for _ in range(150):
        damaged = bytearray(whole)
        for _ in range(generator.randint(1, 8)):
            damaged[generator.randrange(8, len(whole))] = generator.choice(b"0123456789 -./<>[]")
        try:
            outcomes.add(len(read_pdf(bytes(damaged), ParseOptions()).occurrences))
        except UnreadableDocumentError:
            outcomes.add("refused")
    assert {2, "refused"} <= outcomes


@pytest.mark.parametrize(
    ("action", "base", "url"),
    [
        (b"/S /URI /URI (../a.html)", "https://b.example/docs/x/index.html", "https://b.example/docs/a.html"),
        (b"/S /URI /URI (https://b.example/docs/a)", "https://b.example/docs", "https://b.example/docs/a"),
        (b"/S /URI /URI <%s>" % "\ufeffhttps://b.example/é".encode("utf-16-be").hex().encode(), "", "https://b.example/%C3%A9"),
        (b"/S /GoToR /F (other.pdf) /D (part 2)", "", "https://a.example/other.pdf#part%202"),
        (b"/S /GoToR /F (other.pdf) /D [3 /Fit]", "", "https://a.example/other.pdf#page=4"),
    ],
)  # fmt: skip
def test_a_links_target_is_resolved(action, base, url):
    body = pdf([Text("See the guide.", links={"guide": action})], catalog=f"/URI << /Base ({base}) >>" if base else "")
    (link,) = read_pdf(body, ParseOptions(format="pdf", url="https://a.example/a.pdf")).occurrences
    assert link.resolved_url == url
