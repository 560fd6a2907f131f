import pytest

from link_harvest.page.html.microsyntax import parse_refresh, srcset_urls
from support.reading import EVERY_TYPE, only, read, records


def typed(page, **options):
    return " ".join(f"{r.type}:{r.raw_href}" for r in records(page, types=EVERY_TYPE, **options))


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ('<img src=a srcset="a,b.png 1x, c.png 2x," data-src=d>', "image:a image:d image:a,b.png image:c.png"),
        ('<img src="data:image/gif;base64,R0l,GOD" srcset="data:image/png;base64,AA/A 1x, b 2x">', "image:b"),
        ('<img src="" data-src=a>', "image:a"),
        ("<picture><source srcset=a><img src=b></picture><input type=image src=c>", "image:a image:b image:c"),
        ("<svg><image xlink:href=a /></svg><meta property=og:image content=b>", "image:a image:b"),
        ("<video src=a poster=b><source src=c></video>", "video:a image:b video:c"),
        ("<audio src=a><source src=b.ogg></audio>", "audio:a audio:b.ogg"),
        ("<source src=a.ogg><source src=b.MP4?x><source src=c type=audio/x>", "media:a.ogg video:b.MP4?x audio:c"),
        ("<iframe src=//www.youtube.com/embed/x></iframe>", "video://www.youtube.com/embed/x"),
        ("<iframe src=//notyoutube.com/embed/x></iframe>", "frame://notyoutube.com/embed/x"),
        ("<embed src=a.webm><object data=b.pdf></object><iframe src=about:blank>", "video:a.webm frame:b.pdf"),
        ("<frameset><frame src=a></frameset>", "frame:a"),
        ("<link rel='Shortcut Icon' href=a><link rel='alternate stylesheet' href=b>", "icon:a css:b"),
        ("<link rel=preconnect href=a><link rel=dns-prefetch href=b>", ""),
        ("<script src=a></script><link rel=modulepreload href=b>", "js:a js:b"),
        ("<link rel=canonical href=a><link rel=manifest href=b><link rel=preload href=c>", "meta:a meta:b meta:c"),
        ("<meta http-equiv=Refresh content=\"0;URL='/x'\"><meta http-equiv=refresh content=5>", "redirect:/x"),
        ("<html style='background:url(a)'><body background=b><b style=\"x:URL('c')\">", "image:a image:b image:c"),
        ("<a href=a style='background:url(b)'>x</a><map><area href=c></map>", "link:a image:b link:c"),
        ("<style>@import 'a'; @font-face{src:url(b)} p{background:url(c)}</style>", "css:a font:b image:c"),
    ],
)
def test_types(page, expected):
    assert typed(page) == expected


def test_only_the_wanted_types():
    page = "<a href=a><img src=b></a><video src=c poster=d></video>"
    assert [r.raw_href for r in records(page)] == ["a"]
    assert [r.raw_href for r in records(page, types=frozenset({"image"}))] == ["b", "d"]
    assert records(page, types=frozenset()) == []


def test_a_picture_is_explained_by_its_caption():
    record = only("<h1>Port</h1><figure><img src=a alt=Wall><figcaption>At dawn</figcaption>", types=EVERY_TYPE)
    assert (record.anchor, record.context, record.context_kind, record.heading) == (
        "Wall",
        "At dawn",
        "caption",
        "Port",
    )


def test_resources_with_no_text_around_them():
    page = "<link rel=icon href=head><body><main><p>Hi</p><script src=main></script></main><footer><img src=footer>"
    found = records(page, types=EVERY_TYPE)
    assert [(record.region, record.context) for record in found] == [("other", ""), ("main", ""), ("footer", "")]


def test_lines_within_a_style_element():
    assert only("\n<style>\na{}\nb{c:url(d)}</style>", types=EVERY_TYPE).line == 4


@pytest.mark.parametrize(
    ("css", "expected"),
    [
        ("a{clip-path:url(#clip)} /* url(old.png) */ b{content:'url(no)';c:url()}", ""),
        ("a{b:url(data:image/png;base64,AAAA)}", ""),
        ('@import url(a) screen; @import "b" supports(x:url(no));', "css:a css:b"),
        ('a{b:image-set("a" 1x, url(b) 2x type("image/png"))}', "image:a image:b"),
        ('@media print{@font-face{src:local("x"),url(a) format("woff")} p{q:url("b")}}', "font:a image:b"),
        ("@namespace svg url(http://www.w3.org/2000/svg);", ""),
        ("a{b:\\75rl(c\\ d)}", "image:c d"),
        ("a{" * 5000 + "b:url(deep)", "image:deep"),
        ("a{b:url(\\d800)}", "image:\ufffd"),
        ("a{b:url(c) " + "1" * 5000 + "}", "image:c"),
    ],
    ids=range(10),
)
def test_stylesheets(css, expected):
    assert typed(css, format="css") == expected


def test_a_stylesheet_resolves_against_its_own_url():
    body = '@charset "latin1";\r\na{\r\nb:url(../é.png)}'.encode("cp1252")
    document = read(body, url="https://example.com/css/a.css", format="css", types=EVERY_TYPE, charset="no\0")
    (record,) = document.occurrences
    assert (record.resolved_url, record.line) == ("https://example.com/%C3%A9.png", 3)
    assert document.facts.encoding == "windows-1252"


@pytest.mark.parametrize(
    ("value", "expected"),
    [("", []), (" , ,", []), ("a,, b", ["a", "b"]), ("a 1x,b 2x", ["a", "b"]), ("a (x, y) 1x, b (", ["a", "b"])],
)
def test_srcset(value, expected):
    assert srcset_urls(value) == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("0; url = /a;b ", "/a;b"),
        ('1.5,"/a"x', "/a"),
        ("0 /a", "/a"),
        ("0;url='/a", "/a"),
        ("0;urls.html", "urls.html"),
        ("0;", None),
        ("0x;url=/a", None),
        ("url=/a", None),
    ],
)
def test_refresh(content, expected):
    refresh = parse_refresh(content)
    assert (refresh and refresh.url) == expected


@pytest.mark.parametrize(
    ("delay", "expected"), [("0", True), ("00", True), ("0.9", True), ("05", False), ("10", False)]
)
def test_only_a_refresh_without_a_delay_is_immediate(delay, expected):
    assert parse_refresh(f"{delay}; url=/x").is_immediate is expected
