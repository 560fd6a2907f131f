"""Regions, and which links are the page's own content."""

import pytest

from support.reading import EVERY_TYPE, PROSE, by_href, records

ARTICLE = '<meta property="og:type" content="article">'
BODY = f"<p>{PROSE * 2} See <a href=cited>the report</a>.</p>" + f"<p>{PROSE * 3}</p>" * 3


def content(page, **options):
    return [record.raw_href for record in records(page, **options) if record.in_content]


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
    "clutter",
    [
        "<div class=byline>By <a href=no>Lee</a></div>",
        "<p>By <a rel=author href=no>Lee</a></p>",
        "<p>Words of <a href=/author/lee/>Lee</a>, 3 May</p>",
        "<p><a href='//social.test/add?url=https%3A%2F%2Fexample.com%2Fdocs%2F'>Keep</a></p>",
        "<p><span class=post-tags><a href=//other.test>Ports</a></span></p>",
        "<ul class=shareBar><li><a href=//social.test>Share</a></ul>",
        f"<section id=comments><p>{PROSE * 20} <a href=no>mine</a></section>",
        "<p>Related: <a href=no>Wall falls</a> and other news</p>",
        "<p><a href=no>Ten walls that you must see</a></p>",
        "<h3>You may also like</h3><ul><li><a href=//other.test>Walls</a> of the world</ul>",
        "<figure><img><figcaption>Photo by <a href=//other.test>Lee</a></figcaption></figure>",
        "<p>Get all of this and more by way of our weekly newsletter, which is <a href=no>here</a>.</p>",
        "<p><a href=big.jpg><img alt=Wall></a></p>",
    ],
)
def test_an_articles_clutter_is_not_content(clutter):
    assert content(f"{ARTICLE}<article><h1>Title</h1><div>{BODY}{clutter}</div></article>") == ["cited"]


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
    page = f"<main><h1>Title</h1>{claim}<div>{BODY}</div><ul><li><a href=listed>Ten walls</a></ul></main>"
    assert content(page) == (["cited"] if is_article else ["cited", "listed"])


def test_an_image_proxy_is_no_share_button():
    top = "<p class=byline>By Lee<p><img src='//images.test/?url=https://example.com/a.png'>"
    page = f"<main><h1>Title</h1>{top}<div>{BODY}</div><ul><li><a href=listed>Ten walls</a></ul></main>"
    assert content(page, types=EVERY_TYPE)[-2:] == content(page) == ["cited", "listed"]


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
