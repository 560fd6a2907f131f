import random
from typing import get_args

import pytest
from msgspec.structs import replace

from link_harvest.model.records import ContextUnit
from support.reading import EVERY_TYPE, PROSE, by_href, only, random_page, records

LINK = "<a href=x>the paper</a>"


@pytest.mark.parametrize(
    ("markup", "sentence", "block", "kind"),
    [
        (f"<p>It held. See {LINK}.<br>It fell.</p>", "See the paper.", "It held. See the paper. It fell.", "block"),
        (f"<ul><li>It held. See {LINK}.<li>No</ul>", "See the paper.", "It held. See the paper.", "list-item"),
        (f"<table><tr><th>A<th>B<tr><td>1902<td>{LINK}</table>", "the paper", "A: 1902 | B: the paper", "table-row"),
        (f"<div class=card><p>It held.</p><p>{LINK}</p></div>", "the paper", "It held. the paper", "card"),
    ],
)
def test_units(markup, sentence, block, kind):
    found = {unit: only(f"<h2>Walls</h2>{markup}", context_unit=unit) for unit in get_args(ContextUnit)}
    assert found["sentence"].context == sentence
    assert (found["block"].context, found["block"].context_kind) == (block, kind)
    assert (found["section"].context, found["section"].context_kind) == (f"Walls — {block}", kind)


def test_a_sentence_may_be_all_links_but_a_menu_is_no_sentence():
    links = "<a href=x>It</a> <a href=y>fell</a>"
    assert by_href(f"<p>It held. {links}.", "context", context_unit="sentence")["x"] == "It fell."
    assert by_href(f"<p>{links}", "context", context_unit="sentence")["x"] == "It"


def test_a_section_does_not_repeat_its_heading():
    assert only(f"<h2>On {LINK}</h2>", context_unit="section").context == "On the paper"


def test_the_bound_decides_between_an_item_and_its_sentence():
    page = f"<ul><li>{PROSE * 7}See {LINK}.</ul>"
    assert only(page).context == "See the paper."
    assert only(page, context_chars=1000).context == f"{PROSE * 7}See the paper."
    assert only(page, context_unit="block", context_chars=30).context == "harbour wall. See the paper."


def test_anchor_start_tells_a_link_from_the_same_words_before_it():
    assert only(f"<p>First. Not the paper, but <b> {LINK}</b>.").anchor_start == len("Not the paper, but ")
    assert only("<p>Some words beside a long picture <a href=x><img alt=Map></a>.").anchor_start is None


@pytest.mark.parametrize("seed", range(3))
def test_only_the_context_changes_with_the_unit_and_the_bound(seed):
    def identity(record):
        return replace(record, context="", context_kind="block", anchor_start=None)

    rng = random.Random(seed)
    for _ in range(80):
        page, unit, bound = random_page(rng), rng.choice(get_args(ContextUnit)), rng.choice((1, 7, 40, 500, 5000))
        found = records(page, types=EVERY_TYPE, context_unit=unit, context_chars=bound, main_text=False)
        assert list(map(identity, found)) == list(map(identity, records(page, types=EVERY_TYPE, main_text=False)))
        for record in found:
            assert len(record.context) <= bound
            assert record.context == " ".join(record.context.split()), page
            if record.anchor and record.anchor in record.context:
                assert record.context[record.anchor_start :].startswith(record.anchor), page
            else:
                assert record.anchor_start is None, page


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("یہ پہلا ہے۔ دوسرا @ ہے۔ تیسرا", "دوسرا X ہے۔"),
        ("זה ראשון.\u200f זה @ שני.\u200f שלישי", "זה X שני.\u200f"),
        ("Սա առաջինն է։ Սա @ է։ Վերջ", "Սա X է։"),
        ("Es war kalt. Im 19. Jahrhundert kam @ auf. Ende", "Im 19. Jahrhundert kam X auf."),
        ("Nach dem 2. Weltkrieg kam @ bis 3. Mai. Ende", "Nach dem 2. Weltkrieg kam X bis 3. Mai."),
        ("Es waren genau 19. Dann kam @ dazu. Ende", "Dann kam X dazu."),
        ("Er sagte: „Es hält.“ Dann kam @ dazu. Ende", "Dann kam X dazu."),
        ("Il a dit : « Ça tient. » Puis @ est venu. Fin", "Puis X est venu."),
        ("یہ پہلا ہے۔دوسرا @ ہے۔تیسرا", "دوسرا X ہے۔"),
        ("Es war kalt. Am 3. Okt. 1990 kam @ auf. Ende", "Am 3. Okt. 1990 kam X auf."),
    ],
    ids=range(10),
)
def test_sentences_in_other_languages(text, sentence):
    assert only("<p>" + text.replace("@", "<a href=x>X</a>")).context == sentence


def test_ruby_text_is_left_out():
    record = only("<p><ruby>東京<rp>(<rt>とうきょう<rp>)</ruby>の<a href=x><ruby>漢字<rt>かんじ</rt></ruby></a>。")
    assert (record.anchor, record.context) == ("漢字", "東京の漢字。")


@pytest.mark.parametrize(("role", "context"), [("cell", "Pump | Manual"), ("", "Pump Manual")])
def test_a_row_by_its_role_needs_no_table_around_it(role, context):
    record = only(f"<div role=row><div role='{role}'>Pump</div><div role='{role}'><a href=x>Manual</a></div></div>")
    assert (record.context_kind, record.context) == ("table-row", context)


def test_a_cell_with_only_a_picture_has_its_label():
    page = (
        "<table><tr><th>Code<th>Name<th>File<th>Size"
        "<tr><td><a href=a><img alt=Git></a><td>Tide<td><a href=b><img alt=PDF></a><td>2 MB</table>"
    )
    assert by_href(page, "context") == {
        "a": "Code: Git | Name: Tide | Size: 2 MB",
        "b": "Name: Tide | File: PDF | Size: 2 MB",
    }


@pytest.mark.parametrize("tag", ["div", "span"])
def test_a_table_made_of_roles_has_rows(tag):
    def row(role, *cells):
        return "<div role=row>" + "".join(f"<{tag} role={role}>{cell}</{tag}>" for cell in cells) + "</div>"

    header, body = row("columnheader", "Year", "Source"), row("gridcell", "1902", LINK)
    record = only(f"<div role=grid><div role=rowgroup>{header}</div><div role=rowgroup>{body}</div></div>")
    assert (record.context_kind, record.context) == ("table-row", "Year: 1902 | Source: the paper")


@pytest.mark.parametrize(
    "quote",
    [
        "<blockquote class=twitter-tweet>It held. We won. — Jo <a href=x>May 1</a></blockquote>",
        "<blockquote><p>It held. We won.</p>— Jo <a href=x>May 1</a></blockquote>",
        "<blockquote><p>It held. We won. —</p><footer>Jo <a href=x>May 1</a></footer></blockquote>",
        "<blockquote><p>It held. We won. —</p><cite><a href=x>Jo May 1</a></cite></blockquote>",
        "<figure><blockquote>It held. We won.</blockquote><figcaption>— Jo <a href=x>May 1</a></figcaption></figure>",
    ],
)
def test_a_quoted_post_is_the_context_of_its_link(quote):
    assert only(f"<p>Before.</p>{quote}").context == "It held. We won. — Jo May 1"


@pytest.mark.parametrize("outer", ["<ul><li>", "<ul><li class=card>", "<div class=card>"])
@pytest.mark.parametrize("inner", ["<div class=card>", "<div>"])
def test_a_link_in_a_nested_card_has_its_own_card(outer, inner):
    page = f"{outer}<h2>Outer</h2><p>Its text.</p>{inner}<h3>Inner</h3><p>Its own.</p><a href=x>See all</a></div>"
    assert only(page).context == "Inner Its own. See all"
