"""Regions, from landmarks, names and position."""

import random

import pytest

from support.reading import EVERY_TYPE, PROSE, by_href, random_page, records

BODY = f"<p>{PROSE * 2} See <a href=cited>the report</a>.</p>" + f"<p>{PROSE * 3}</p>" * 3


def test_landmarks():
    page = """<header><a href=header>x</a><nav><a href=nav>x</a></nav></header>
    <main><article><footer><a href=main>x</a></footer></article><aside><a href=aside>x</a></aside></main>
    <div><a href=other>x</a></div><div role=contentinfo><ul class=menu><li><a href=footer>x</a></ul></div>"""
    assert all(href == region for href, region in by_href(page, "region").items())


def test_regions_from_names():
    page = f"""<div id=header><a href=header>x</a><ul class=mainMenu><li><a href=nav>x</a></ul></div>
    <div class="wrap content-sidebar-wrap"><div><h1>Title</h1>{BODY}</div>
    <div id=sidebar><a href=aside>x</a></div></div>
    <div class=site-footer><ul class=nav><li><a href=footer>x</a></ul></div>"""
    expected = {"header": "header", "nav": "nav", "cited": "main", "aside": "aside", "footer": "footer"}
    assert by_href(page, "region") == expected


def test_regions_of_a_table_layout_with_no_names():
    page = f"""<table><tr><td colspan=3><a href=logo><img alt=Site></a>
    <tr><td><a href=home>Home</a><br><a href=news>News</a><td><h1>Title</h1>{BODY}<td><a href=side>Friends</a>
    <tr><td colspan=3>© 1999 <a href=owner>Owner</a></table>"""
    expected = {"logo": "header", "home": "nav", "news": "nav", "cited": "main", "side": "aside", "owner": "footer"}
    assert by_href(page, "region") == expected
    assert by_href(page, "heading") == {**dict.fromkeys(expected), "cited": "Title"}


def test_regions_of_a_flat_page():
    page = f"<p><a href=home>Home</a> | <a href=up>Up</a><h1>Title</h1>{BODY}<hr><p>By <a href=me>me</a>"
    assert by_href(page, "region") == {"home": "nav", "up": "nav", "cited": "main", "me": "footer"}


@pytest.mark.parametrize(
    "page",
    [
        "<a href=a>A</a> <a href=b>B</a>",
        "<h1>Index</h1><ul><li><a href=a>A</a><li><a href=b>B</a></ul>",
        f"<h1>Title</h1><p>{PROSE}<h2>See also</h2><p><a href=a>First page</a>, <a href=b>Second page</a>",
        f"<form><h1>Title</h1><p>{PROSE * 8} <a href=a>A</a><p><a href=b>B</a></form>",
    ],
)
def test_a_simple_page_is_all_content(page):
    assert [(record.region, record.in_content) for record in records(page)] == [("main", True)] * 2


def test_small_print_is_not_the_content_of_a_page_of_links():
    page = f"<ul><li><a href=a>A</a></ul><div class=footer><p>{PROSE} <a href=b>Terms</a></div>"
    assert by_href(page, "region") == {"a": "main", "b": "footer"}


@pytest.mark.parametrize(
    ("claim", "is_article"),
    [
        ('<script type=application/ld+json>{"@graph": [{"@type": ["OpinionNewsArticle"]}]}</script>', True),
        ("<p itemscope itemtype=https://schema.org/BlogPosting>", True),
        ("<p class=byline>By <a href=no>Lee</a><p><a href='//social.test/?u=https://example.com/'>Tell</a>", True),
        ("<p itemscope itemtype=https://schema.org/BlogPosting>" * 2, False),
        ('<script type=application/ld+json>{"@type": "Article"}</script>', False),
        ('<script type=application/ld+json>[1, {"@type": {}, "@graph": "NewsArticle"}]</script>', False),
        ('<script type=application/ld+json>{"@type": "NewsArticle"</script>', False),
    ],
)
def test_what_makes_a_page_an_article(claim, is_article):
    page = f"<h1>Title</h1>{claim}<div>{BODY}</div><ul><li><a href=listed>Ten walls</a></ul>"
    assert by_href(page, "region")["listed"] == ("footer" if is_article else "main")


def test_an_image_proxy_is_no_share_button():
    top = "<p class=byline>By Lee<p><img src='//images.test/?url=https://example.com/a.png'>"
    page = f"<h1>Title</h1>{top}<div>{BODY}</div><ul><li><a href=listed>Ten walls</a></ul>"
    assert by_href(page, "region", types=EVERY_TYPE)["listed"] == "main"


@pytest.mark.parametrize("name", ["js-code-nav-container", "sidebar-layout", "comments-open", "above-footer"])
def test_a_name_does_not_move_most_of_the_text_out_of_the_main_region(name):
    tools = "<ul>" + "<li><a href=tool>Some command</a>" * 30 + "</ul>"
    assert by_href(f"<main>{tools}<div class={name}><h1>Title</h1>{BODY}</div></main>", "region")["cited"] == "main"


def test_the_model_changes_nothing_but_its_own_verdict():
    def others(page, main_text):
        found = records(page, types=EVERY_TYPE, main_text=main_text)
        return [(r.region, r.heading, r.context, r.context_kind, r.anchor) for r in found]

    for seed in range(100):
        page = random_page(random.Random(seed))
        assert others(page, True) == others(page, False), seed
