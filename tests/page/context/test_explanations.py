"""Anchors, contexts and headings."""

import pytest

from support.reading import PROSE, by_href, only, records

LINK = "<a href=x>the paper</a>"


def contexts(page):
    return [(record.context_kind, record.context) for record in records(page)]


@pytest.mark.parametrize(
    ("inside", "anchor"),
    [
        ('<img alt="Logo">', "Logo"),
        ("Read<br>More", "Read More"),
        ("<h3>Title</h3><p>Text</p>", "Title Text"),
        ("un<b>believ</b>able", "unbelievable"),
        (" a \n&nbsp; b&shy;c ", "a bc"),
        ("Go<script>x()</script><style>a{}</style><span hidden>no</span><i style='display: none'>no</i>", "Go"),
        ("<img alt=Icon> Text", "Text"),
        ("<img alt=Lazy><noscript><img alt=Lazy></noscript>", "Lazy"),
        ("<svg><title>Feed</title><desc>Long</desc></svg>", "Feed"),
        ("<i aria-label=Search>\uf002</i>", "Search"),
        ("<img alt=''>", ""),
    ],
)
def test_anchor(inside, anchor):
    assert only(f"<a href=x>{inside}</a>").anchor == anchor


def test_anchor_fallbacks_in_order():
    page = (
        "<a href=1 aria-label=L title=T><img alt=A></a><a href=2 aria-label=L title=T><svg><title>S</title></svg></a>"
        "<a href=3 title=T><svg><title>S</title></svg></a><a href=4 title=T></a><map><area href=5 alt=A></map>"
    )
    assert [record.anchor for record in records(page)] == ["A", "L", "S", "T", "A"]


def test_links_in_a_closed_menu_keep_their_words():
    assert only("<ul hidden><li><a href=x>Pricing</a></ul>").anchor == "Pricing"


@pytest.mark.parametrize(
    ("before", "sentence", "after"),
    [
        ("", "See Dr. Lee, e.g. v2.1 of {}.", " Next sentence."),
        ("前の文。", "詳しくは{}を参照。", "次の文。"),
        ("It rained! ", "J. R. Smith of the U.S. Senate wrote {} (Fig. 2).", " Did he?"),
        ("Apples, pears etc. ", "The rest is in {}, i.e. Part 2.", " End."),
        ("He said “Stop.” ", "Then {} came out.[1][2]", " It sold."),
        ("", "5.4. Constraints in {} hold.", " Always."),
        ("Nothing is returned. ", "sqlite3_open() is in {}.", ""),
        ("One line<br>", "Another that cites {} and goes on.", "<br>Last"),
    ],
)
def test_sentence(before, sentence, after):
    page = f"<p>{before}{sentence.format(LINK)}{after}</p>"
    assert contexts(page) == [("sentence", sentence.format("the paper"))]


def test_a_wrapped_line_does_not_end_its_sentence():
    assert contexts(f"<p>We read<br>all of {LINK}.") == [("sentence", "We read all of the paper.")]


def test_a_stop_inside_the_link_does_not_cut_it():
    assert only("<p>Read <a href=x>Go. Now.</a> soon. Later.").context == "Read Go. Now. soon."


def test_the_same_anchor_twice_gets_its_own_sentence():
    found = contexts("<p>Apples are <a href=1>here</a>. Pears are <a href=2>here</a> too.")
    assert found == [("sentence", "Apples are here."), ("sentence", "Pears are here too.")]


def test_no_script_text_in_a_context():
    assert only(f"<p>See <script>var a</script><select><option>No</select>{LINK}.").context == "See the paper."


def test_plain_text_has_paragraphs():
    assert only(f"<pre>Title\n\n  We cite\n  {LINK} here\n\nEnd</pre>").context == "We cite the paper here"


@pytest.mark.parametrize("wrapper", ["<p>{}", "<li>{}", "<h2>{}</h2>", "<table><tr><th>A<th>B<tr><td>1<td>{}"])
def test_long_contexts_are_cut_at_words_around_the_link(wrapper):
    context = only(wrapper.format("before " * 200 + LINK + " afterwards" * 200)).context
    assert 470 < len(context) <= 500
    assert set(context.split()) == {"before", "the", "paper", "afterwards"}


def test_an_item_comes_without_its_sublist():
    page = "<ul><li>Fruit: <a href=1>all</a><ul><li><p><a href=2>Apples</a>. Red.</ul>See <a href=3>more</a><li>Other"
    assert contexts(page) == [("list-item", "Fruit: all"), ("list-item", "Apples. Red."), ("list-item", "See more")]


def test_a_long_item_gives_its_sentence():
    assert contexts(f"<li>{PROSE * 9} See {LINK}. {PROSE}") == [("sentence", "See the paper.")]


def test_terms_and_definitions_explain_each_other():
    page = "<dl><dt><a href=1>API</a><dd>Calls<dt>Author<dd><a href=2>Lee</a></dl>"
    assert contexts(page) == [("list-item", "API Calls"), ("list-item", "Author Lee")]


@pytest.mark.parametrize(
    "card",
    [
        "<div class=card><h3>{0}</h3><p>About {0}.</p><a href={0}>Read more</a></div>",
        "<div><div><h3>{0}</h3></div><p>About {0}. <a href={0}>Read more</a></p></div>",
        "<article><b>{0}</b><p>About {0}.</p><footer><a href={0}>Read more</a></footer></article>",
        "<li><h3>{0}</h3><p>About {0}.</p><a href={0}>Read more</a></li>",
        "<a href={0}><h3>{0}</h3><p>About {0}.</p>Read more</a>",
        "<div><h3><a href={0}>{0}</a></h3><p>About {0}.</p>Read more</div>",
    ],
)
def test_each_card_is_its_own_context(card):
    page = "<h1>Shop</h1><div>" + "".join(card.format(name) for name in ("Ash", "Elm", "Oak")) + "</div>"
    assert contexts(page) == [("card", f"{name} About {name}. Read more") for name in ("Ash", "Elm", "Oak")]


def test_a_post_in_a_list_is_a_card_however_many_links_it_has():
    def post(name):
        tags = "".join(f"<li><a href=/tags/{number}>T{number}</a>" for number in range(9))
        return f"<article><h2>{name}</h2><ul>{tags}</ul><div><a href={name}>Read more</a></div></article>"

    *_, last = contexts(f"<main>{post('One')}{post('Two')}</main>")
    assert last == ("card", "Two T0 T1 T2 T3 T4 T5 T6 T7 T8 Read more")


def test_a_link_that_holds_a_block_does_not_make_a_sentence_of_its_menu():
    page = "<nav><a href=1><div><img alt=''></div><b>Brand</b></a><a href=2>Docs</a><a href=3>Blog</a></nav>"
    assert contexts(page) == [("block", "Brand"), ("block", "Docs"), ("block", "Blog")]


def test_an_item_comes_without_its_submenu():
    assert contexts("<ul><li><a href=1>Guide</a><nav>Contents<ul><li>Start</ul></nav></ul>") == [("list-item", "Guide")]


def test_an_item_that_holds_sections_is_only_layout():
    page = f"<ul><li><h2>Own</h2><p>{'Word. ' * 100}</p><h2>Inherited</h2><div>{LINK}</div></ul>"
    assert contexts(page) == [("block", "the paper")]


@pytest.mark.parametrize(
    "heading",
    ["Usage<button>Copy link</button>", "<button>Usage</button>", "<a href=#usage>◆</a> Usage"],
)
def test_a_heading_is_its_words_without_its_controls(heading):
    assert by_href(f"<h2>{heading}</h2><p>See {LINK}.", "heading")["x"] == "Usage"


def test_a_short_article_is_no_card():
    assert contexts("<article><h1>Title</h1><p>Text.</p><p><a href=x>Download</a></article>") == [("block", "Download")]


def test_cards_without_a_wrapper():
    page = "".join(f"<h3>{name}</h3><p>About {name}.</p><a href={name}>More</a>" for name in ("Ash", "Elm"))
    assert contexts(page) == [("block", "Ash About Ash. More"), ("block", "Elm About Elm. More")]


def test_cards_in_one_list_item_stay_apart():
    cards = "".join(f"<div><h3>{name}</h3><a href={name}>More</a></div>" for name in ("Ash", "Elm"))
    assert contexts(f"<ul><li>{cards}</ul>") == [("card", "Ash More"), ("card", "Elm More")]


def test_a_bare_link_takes_the_line_that_introduces_it():
    assert contexts("<p>Done. Get it from:</p><p><a href=x>The shop</a>") == [("block", "Get it from: The shop")]


def test_a_row_has_its_column_labels():
    page = (
        "<table><tr><th>System<th>Chip<th>File"
        "<tr><td rowspan=2>Linux<td>x86<td><a href=1>a.tgz</a><tr><td>ARM<td><a href=2>b.tgz</a>"
        "<tr><td colspan=2>Source<td><a href=3>c.tgz</a></table>"
    )
    assert contexts(page) == [
        ("table-row", "System: Linux | Chip: x86 | File: a.tgz"),
        ("table-row", "Chip: ARM | File: b.tgz"),
        ("table-row", "System: Source | File: c.tgz"),
    ]


def test_a_table_without_headers():
    page = "<table><tr><td><a href=1>json</a><td>Encode data<tr><td><a href=2>csv</a><td>Read rows</table>"
    assert contexts(page) == [("table-row", "json | Encode data"), ("table-row", "csv | Read rows")]


@pytest.mark.parametrize(
    "table",
    [
        "<table><tr><td>Menu<td>{}</table>",
        "<table role=presentation><tr><th>Left<th>Right<tr><td>Menu<td>{}</table>",
        "<table><tr><th colspan=2>Site<tr><td>Menu<td><h1>Title</h1>{}</table>",
    ],
)
def test_a_layout_table_gives_no_labels(table):
    assert contexts(table.format(f"Welcome. Read {LINK}.")) == [("sentence", "Read the paper.")]


def test_captions_headings_and_bare_links():
    page = "<figure><figcaption>By <a href=1>Lee</a></figcaption></figure><h2>On <a href=2>walls</a></h2>"
    page += "<div><a href=3>Home</a><a href=4>Shop</a></div><p><a href=5><img alt=Logo></a><p><a href=6></a>"
    bare = [("block", "Home"), ("block", "Shop"), ("block", "Logo"), ("block", "")]
    assert contexts(page) == [("caption", "By Lee"), ("heading", "On walls"), *bare]


def test_a_heading_ends_with_its_section():
    page = """<header><h1>Site</h1><a href=top>x</a></header>
    <main><a href=first>x</a><article><header><h1>Title</h1></header><a href=lead>x</a>
      <section><h2>Part<a href=#part>¶</a></h2><a href=part>x</a>
        <aside><a href=aside>x</a><h3>Inset</h3><a href=inset>x</a></aside>
        <div class=note><h3>Note</h3><p>Mind <a href=note>this</a>.</p></div><a href=again>x</a></section>
      <a href=after>x</a></article></main><footer><a href=foot>x</a></footer>"""
    assert by_href(page, "heading") == {
        **dict.fromkeys(("first", "aside", "foot")),
        **dict.fromkeys(("#part", "part", "again"), "Part"),
        **dict.fromkeys(("lead", "after"), "Title"),
        "top": "Site",
        "inset": "Inset",
        "note": "Note",
    }


def test_a_wrapped_heading_governs_what_follows_its_wrapper():
    page = "<div class=sect><div class=titlepage><div><h2>Keys</h2></div></div><p>See <a href=x>this</a>.</div>"
    assert only(page).heading == "Keys"


@pytest.mark.parametrize(
    "card",
    ["<a href={0}><p>News</p><h3>{0}</h3></a>", "<li><a href={0}><img></a><div><h3>{0}</h3><p>Text</p></div></li>"],
)
def test_a_link_above_its_cards_heading_belongs_to_it(card):
    page = "<h2>All</h2>" + card.format("Ash") + card.format("Elm") + "<p><a href=rest>More</a>"
    assert by_href(page, "heading") == {"Ash": "Ash", "Elm": "Elm", "rest": "All"}
