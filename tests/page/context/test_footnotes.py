import pytest

from link_harvest import extract
from support.reading import PAGE, by_href, records

MARK = "<sup id=back><a href=#note>[3]</a></sup>"
SOURCE = "<a href=source>The report</a>"


@pytest.mark.parametrize(
    ("markup", "sentence"),
    [
        ("Prices rose 5%.<sup><a href=x>3</a></sup> Then they fell.", "Prices rose 5%.3"),
        ("Prices rose in 2019.<a href=x><sup>a</sup></a> Then they fell.", "Prices rose in 2019.a"),
        ("Prices rose.<sup><a href=y>3</a>,<a href=x>4</a></sup> Then they fell.", "Prices rose.3,4"),
        ("“Prices rose.” <sup>[<a href=x>note</a>]</sup> Then they fell.", "“Prices rose.” [note]"),
        ("Prices rose.<a href=x>†</a> Then they fell.", "Prices rose.†"),
        ("Prices rose. (<a href=x>source</a>) Costs doubled.", "Prices rose. (source)"),
        ("Prices rose. (Via <a href=y>A</a>, <a href=x>B</a>). Costs doubled.", "Prices rose. (Via A, B)."),
        ("Prices rose. [<a href=x>PDF</a>]", "Prices rose. [PDF]"),
        ("价格上涨。<sup><a href=x>3</a></sup>成本翻倍。", "价格上涨。3"),
        ("Prices rose 5%.<sup>3</sup> Then <a href=x>costs</a> fell.", "Then costs fell."),
        ("Prices rose. <a href=x>(full report)</a> Costs doubled.", "Prices rose. (full report)"),
        ("Prices rose. (Source: <a href=x>Lee</a>.) Costs doubled.", "Prices rose. (Source: Lee.)"),
        ("Prices rose.<sup><a href=x>3</a></sup>Costs doubled.", "Prices rose.3"),
        ("Prices rose in the U.S.<sup><a href=x>3</a></sup> Costs doubled.", "Prices rose in the U.S.3"),
        ("She said “no.”<a href=x>[a]</a> Costs doubled.", "She said “no.”[a]"),
        ("Prices rose.<a href=x>[3]</a><sup>:&hairsp;23–25&hairsp;</sup> Costs doubled.", "Prices rose.[3]: 23–25"),
        ("Prices rose.<a href=y>[3]</a>:&hairsp;9&hairsp;<a href=x>[4]</a> Costs doubled.", "Prices rose.[3]: 9 [4]"),
        # These are no marks.
        ("Prices rose. (<a href=x>Lee</a>) showed why.", "(Lee) showed why."),
        ("Prices rose. (See <a href=x>the table</a>.) Costs doubled.", "(See the table.)"),
        ("It failed. <a href=x>404</a> Not Found came back.", "404 Not Found came back."),
        ("Lee et al.<sup><a href=x>3</a></sup> showed why. Then more.", "Lee et al.3 showed why."),
    ],
)
def test_a_mark_after_a_stop_belongs_to_the_sentence_before(markup, sentence):
    assert by_href(f"<p>First this happened. {markup}</p>", "context")["x"] == sentence


@pytest.mark.parametrize(
    "notes",
    [
        f"<ol><li id=note><a href=#back>^</a> <cite>{SOURCE}</cite></li><li id=next><a href=other>No</a></ol>",
        f"<aside id=note><span>[<a href=#back>3</a>]</span><p>{SOURCE}</p></aside><p><a href=other>No</a>",
        f"<dl><dt id=note><a href=#back>3</a><dd><p>{SOURCE}<dt>4<dd><a href=other>No</a></dl>",
        f"<table><tr><td><a id=note href=#back>3</a><td>{SOURCE}<tr><td>4<td><a href=other>No</a></table>",
        f"<p><a href=other>No</a><br><span id=note></span>3. {SOURCE} <a href=#back>↩</a></p>",
        f"<a href=#next>[4]</a><br><a name=note>3</a> {SOURCE} <a href=#back>↩</a><br>"
        "<a name=next>4</a> <a href=other>No</a>",
        f"<ol><li><a href=#back>3</a><p id=note>Lee<p>{SOURCE}<li><p>Wu<p><a href=other>No</a></ol>",
        f"<div><a id=note href=#back>3.</a></div><div>{SOURCE}</div><div>4.</div><div><a href=other>No</a></div>",
    ],
    ids=range(8),
)
def test_a_link_in_a_note_has_the_sentences_that_cite_it(notes):
    cited = by_href(f"<p>It was cold. Prices rose.{MARK} Then they fell.</p>{notes}", "cited_by")
    assert {href: claims for href, claims in cited.items() if href in ("source", "#back", "#note")} == {
        "#note": (),
        "#back": (),
        "source": ("Prices rose.[3]",),
    }
    assert "Prices rose.[3]" not in cited["other"]


def test_each_citing_sentence_comes_once_and_in_order():
    page = (
        f"<p>Prices rose (<a href='{PAGE}#r%C3%A9f'>Lee et al., 2019</a>). "
        "Wages<a href=#réf>[1]</a> fell<a href=#réf>[1]</a>."
        "<table><tr><th>Year<th>Source<tr><td>1902<td><a href=#réf>[1]</a></table>"
        f"<ul><li id=réf>{SOURCE}</ul>"
    )
    expected = ("Prices rose (Lee et al., 2019).", "Wages[1] fell[1].", "Year: 1902 | Source: [1]")
    assert by_href(page, "cited_by")["source"] == expected
    assert by_href(page, "cited_by", context_unit="block", context_chars=5)["source"] == expected


def test_a_short_reference_passes_its_claim_on_to_the_bibliography():
    page = f"<p>Prices rose.{MARK}<ol><li id=note><a href=#lee>Lee 2019</a>, p. 4.</ol><ul><li id=lee>{SOURCE}</ul>"
    assert by_href(page, "cited_by")["source"] == ("Prices rose.[3]",)


@pytest.mark.parametrize(
    "page",
    [
        f"<p>See <a href=#note>the notes</a> for more.<p id=note>{SOURCE}",
        f"<p>See section <a href=#note>3</a> for more.<section id=note><h2>Three</h2><p>{SOURCE}</section>",
        f"<p>See figure <a href=#note>3</a>.<figure id=note><figcaption>{SOURCE}</figcaption></figure>",
        f"<p><a href=#note>1</a> <a href=#two>2</a><p id=note>{SOURCE}",
        f"<p>Prices rose.{MARK} {SOURCE} says so.<p id=note>Go <a href=#back>[3]</a> back.",
    ],
    ids=range(5),
)
def test_other_links_within_a_page_cite_nothing(page):
    assert by_href(page, "cited_by")["source"] == ()


def test_a_note_inside_another_ends_with_its_own_block():
    marks = "".join(f"<p>Claim {name} holds.<a href=#{name}>[1]</a></p>" for name in "ab")
    cited = by_href(f"{marks}<div id=a><a href=x>X</a><p id=b><a href=y>Y</a></p><a href=z>Z</a></div>", "cited_by")
    assert (cited["x"], cited["y"], cited["z"]) == (("Claim a holds.[1]",), ("Claim b holds.[1]",), ())


def test_the_citing_sentences_are_bounded():
    page = "".join(f"<p>Claim number {n} holds.{MARK}" for n in range(80)) + f"<p id=note>{SOURCE}"
    assert len(records(page)[-1].cited_by) == 50


def test_markdown_footnotes():
    text = (
        "It was cold. Prices rose. [^my-note] Then they fell.\n\nSo did wages[^my-note].\n\n[^my-note]: [Report](r)\n"
    )
    (link,) = extract(text, url=PAGE, input_format="markdown").links
    assert link.cited_by == ["Prices rose.", "So did wages."]
