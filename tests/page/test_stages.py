"""Each stage of the extractor gives what the full one does, as far as it goes."""

import random
from pathlib import Path

import pytest
from msgspec.structs import replace

from link_harvest.model.documents import SHORT_PAGE_CHARS
from support.reading import EVERY_TYPE, PROSE, random_page, read

LONG = f"<p>{PROSE * 40}</p>"
EXPLANATION = {
    "context": "",
    "context_kind": "block",
    "heading": None,
    "region": "other",
    "in_content": False,
    "anchor_start": None,
    "content_detail": None,
    "cited_by": (),
    "column": None,
}


def assert_stages_agree(page):
    full, text, references = (read(page, types=EVERY_TYPE, stage=s) for s in ("explanation", "text", "references"))
    expected = [replace(record, **EXPLANATION) for record in full.occurrences]
    assert references.occurrences == text.occurrences == expected, page
    assert references.fragment_ids == text.fragment_ids == full.fragment_ids
    assert (text.facts, text.blocks) == (full.facts, full.blocks), page
    if full.facts.text_length <= SHORT_PAGE_CHARS:
        assert (references.facts, references.blocks) == (text.facts, text.blocks), page
    else:
        assert SHORT_PAGE_CHARS < references.facts.text_length <= full.facts.text_length, page
        assert replace(references.facts, text_length=0) == replace(text.facts, text_length=0), page


@pytest.mark.parametrize("seed", range(4))
def test_on_random_markup(seed):
    rng = random.Random(seed)
    for _ in range(75):
        assert_stages_agree(rng.choice(("", LONG, LONG)) + random_page(rng))


def test_on_the_example_site():
    pages = sorted((Path(__file__).parents[2] / "examples").rglob("*.html"))
    assert pages
    for page in pages:
        assert_stages_agree(page.read_text("utf-8") + LONG)


@pytest.mark.parametrize(
    "markup",
    [
        "<a href=x>one<br>Two<div>three</div>four<button>five</button></a>",
        "<a href=x>a<my-card>b<span><p>c</p></span></my-card><b role=heading>d</b></a>",
        "<a href=x>a \u200b<sup>b</sup>\xad <small>\ufeff</small>c<span hidden>no</span><script>no</script></a>",
        "<a href=x><span alt=no><svg><title>Icon</title></svg></span></a><a href=y title=Glyph>\ue001</a>",
        f"<a href=x> {PROSE * 9}<table><td><a href=y>inner</a><a href=z>next</a></table></a>",
        "<div>" * 600 + "<a href=x>deep <b>text</b></a>",
        "<a href=x style='background:url(y)'>Text</a><link rel=icon href=z title=Body>",
        "<svg><a xlink:href=x><text>One</text><text>Two</text></a></svg><iframe srcdoc='<a href=y>In</a>'></iframe>",
    ],
    ids=range(8),
)
def test_on_anchors_that_are_more_than_their_text(markup):
    assert_stages_agree(LONG + markup)


@pytest.mark.parametrize(
    ("page", "obstacle"),
    [
        (f"<nav>{PROSE * 20}</nav><div id=root></div><script src=app.js></script>", "shell"),
        (f"<div><p>{'We use cookies on this site. ' * 50}</p><button>Accept all</button></div>", "consent"),
    ],
)
def test_the_first_stage_sees_an_obstacle_on_a_page_that_is_not_short(page, obstacle):
    assert read(page, stage="references").facts.obstacle == obstacle


def test_the_first_stage_does_not_lay_out_an_ordinary_page():
    assert read(LONG + "<a href=x><div>Text</div></a>", stage="references").blocks == []


def test_main_text_is_judged_only_on_request():
    page = f"<main><p>{PROSE * 3}<a href=x>Text</a> {PROSE}</p></main>"
    (judged,), (unjudged,) = (read(page, main_text=wanted).occurrences for wanted in (True, False))
    assert judged.in_content
    assert unjudged == replace(judged, in_content=False)


def test_every_stage_sees_a_wall():
    page = f"<nav>{PROSE * 40}</nav><form><input name=user><input type=password></form>"
    assert read(page, stage="references").facts.wall == "sign-in"
    assert_stages_agree(page)
    assert read("<h1>Down for maintenance</h1>", stage="references").facts.wall == "maintenance"
