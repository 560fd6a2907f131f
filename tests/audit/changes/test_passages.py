"""A change to a page's text is reported with its old and new words, unless it only tells the time or is random."""

import itertools
import random
from collections import Counter

import pytest

import link_harvest
from link_harvest import FieldChange
from link_harvest.audit.changes.noise import steady_text
from link_harvest.audit.changes.passages import Wording, find_passages
from support.command import write_tree
from support.crawling import printed
from support.watching import page, pages, with_etags


@pytest.fixture
def watch(serve, tmp_path):
    """Changes some pages, and runs the night's job."""
    routes = pages()
    site, run = serve(fallback=with_etags(routes, [])), tmp_path / "site.db"

    def tonight(edits, **options):
        routes.update(edits)
        return link_harvest.changes(run, site.url, run=run, render="never", **options)

    return tonight


def texts(result):
    return [(each.old, each.new) for row in result.pages for each in row.passages]


def between(old, new):
    found = find_passages(*(Wording(blocks, b"\1" * len(blocks)) for blocks in (old, new)), str, str)
    return [each.texts for each in found]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("A loaf costs $4.50.", "A loaf costs $9.50."),
        ("1.299 €", "1.499 €"),
        ("Call 02079460001", "Call 02079460999"),
        ("Pay to DE89370400440532013000", "Pay to DE02120300000000202051"),
        ("Open 9:00 to 17:00", "Open 9:00 to 15:00"),
        ("The sale ends on 3 May 2019.", "The sale ends on 9 May 2019."),
        ("pip install tides==3.4.1", "pip install tides==3.4.2"),
    ],
)
def test_a_number(tmp_path, old, new):
    sides = [
        write_tree(tmp_path / name, {"index.html": page("a", f"<p>{text}</p>")})
        for name, text in (("old", old), ("new", new))
    ]
    result = link_harvest.changes(*sides)
    assert texts(result) == [(old, new)]
    assert f"text: {old} → {new}\n".encode() in printed(result, "text")
    assert f",changed,text,{old},{new},".encode() in printed(result, "csv")


def test_a_footer_is_said_once(watch):
    watch(pages(footer="<p>Call 555 0142</p>"))
    result = watch(pages(footer="<p>Call 555 0199</p>"))
    assert [row.passages for row in result.site_wide] == [[FieldChange("Call 555 0142", "Call 555 0199")]]
    assert result.pages == []


def test_a_timer_hides_neither_a_price_nor_new_words_beside_it(watch):
    ticks = itertools.count()

    def shop(price, word):
        return lambda request: page("a", f"<p>${price}</p><p>Share</p><p>{next(ticks)}</p><p>{word} {next(ticks)}</p>")

    watch({"/a": shop(5, "Visitor")})
    assert not watch({}).changed
    assert texts(watch({"/a": shop(6, "Visitor")})) == [("$5", "$6")]
    assert [new.split()[0] for _, new in texts(watch({"/a": shop(6, "Victim")}))] == ["Victim"]


def test_a_random_box_that_is_the_same_twice_on_one_page(watch):
    def quoting(name, *sayings):
        turns = itertools.cycle(sayings)
        return lambda request: page(name, footer=f"<p>{next(turns)}</p>")

    watch({"/a": quoting("a", "Time flies"), "/b": quoting("b", "Time flies")})
    assert not watch({"/a": quoting("a", "Tides turn"), "/b": quoting("b", "Tides turn", "Ships sail")}).changed


def test_a_listing_keeps_its_own_edit_on_the_night_that_an_entry_is_edited(watch):
    def blog(introduction, word):
        entries = (f'<h2><a href="/{name}">Post {name}</a></h2><p>The {name} post begins {word}</p>' for name in "ab")
        listing = f"<title>Blog</title><main><p>{introduction}</p>{''.join(entries)}</main>"
        return {"/": listing} | {f"/{name}": page(name, f"<p>The {name} post begins {word}</p>") for name in "ab"}

    watch(blog("Welcome", "well"))
    assert [len(row.passages) for row in watch(blog("We have closed", "badly")).pages] == [1, 1, 1]


def test_ignore_text(watch):
    watch({"/a": page("a", "<p>7 views</p><p>7 views, for $5</p>")})
    result = watch({"/a": page("a", "<p>9 views</p><p>9 views, for $6</p><p>1 views</p>")}, ignore_text=[r"\d+ views"])
    assert texts(result) == [("7 views, for $5", "9 views, for $6")]


def test_a_long_paragraph_shows_its_change(watch):
    words = "the tide comes in " * 50
    watch({"/a": page("a", f"<p>{words}at 5 {words}</p>")})
    line = printed(watch({"/a": page("a", f"<p>{words}at 6 {words}</p>")}), "text").decode().splitlines()[2]
    assert "in at 5 the" in line and "in at 6 the" in line and len(line) < 200


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("Today is Friday, January 31st, 2025", "Today is Saturday, February 1st, 2025", True),
        ("Stand: 31.01.2025 03:41", "Stand: 01.02.2025 03:44", True),
        ("On 2025-01-31 it costs $4", "On 2025-02-01 it costs $5", False),
        ("Posted 23 hours ago", "Posted 1 day, 2 hours ago", True),
        ("Made in 0.02 s at 03:41:07", "Made in 0.31 s at 03:44:59", True),
        ("Ray 8c1f2a9be0d34f17", "Ray 77ab03c1d9e2f5a6", True),
        ("Order 20250001", "Order 20250002", False),
        ("SHA-256: " + "a1" * 32, "SHA-256: " + "b2" * 32, False),
    ],
)
def test_what_only_tells_the_time(old, new, is_same):
    assert (steady_text("2025-01-31T03:41:00Z", (), old) == steady_text("2025-02-01T03:44:00Z", (), new)) == is_same


def test_an_edited_block_is_paired_with_its_earlier_self():
    old = ["Prices", "Rye", "5", "Spelt", "5", "We bake daily"]
    new = ["Prices", "Rye", "6", "Spelt", "5", "New this week", "We bake on Mondays"]
    assert between(old, new) == [("5", "6"), (None, "New this week"), ("We bake daily", "We bake on Mondays")]
    old, new = ["Rye bread", "Rye bread is dark"], ["Pills", "Rye bread is brown"]
    assert between(old, new) == list(zip(old, new, strict=True))


@pytest.mark.parametrize("seed", range(20))
def test_the_passages_are_exactly_what_came_and_went(seed):
    chance = random.Random(seed)
    old, new = ([" ".join(chance.choices("ab12", k=2)) for _ in range(chance.randrange(12))] for _ in range(2))
    found = between(old, new)
    assert Counter(was for was, _ in found if was) == Counter(old) - Counter(new)
    assert Counter(now for _, now in found if now) == Counter(new) - Counter(old)


def test_unrelated_blocks_are_no_edit():
    beside_main = (Wording(["Top", text], b"\1\2") for text in ("Made with Darkfish.", "Classes"))
    assert [each.texts for each in find_passages(*beside_main, str, str)] == [
        ("Made with Darkfish.", None),
        (None, "Classes"),
    ]
    assert between(["2023"], ["Tags:", "A new post."]) == [("2023", None), (None, "Tags:"), (None, "A new post.")]


@pytest.mark.parametrize(
    ("old", "new", "is_change"),
    [("sEDIeljhCHQflxEsyjMXE", "1LltRDJTpQzFlSCo8QP-5", False), ("2024-05-01-v1-a-b", "2024-06-01-v1-a-b", True)],
)
def test_a_builds_own_folder(watch, old, new, is_change):
    watch({"/a": page("a", head=f'<script src="/static/{old}/manifest.js"></script>')})
    assert bool(watch({"/a": page("a", head=f'<script src="/static/{new}/manifest.js"></script>')}).pages) == is_change


def test_a_heading_beside_the_main_text_is_said_once(watch):
    def headed(name):
        return f"<header><h1>{name}</h1></header>" + page("a").replace("<h1>A</h1>", "")

    watch({"/a": headed("Baguette")})
    (row,) = watch({"/a": headed("French stick")}).pages
    assert (list(row.fields), row.passages) == (["h1"], [])
