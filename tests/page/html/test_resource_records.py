import html
import random
import tracemalloc

import pytest

from link_harvest.errors import PageTooLargeError
from link_harvest.page import css
from link_harvest.page.html.microsyntax import parse_refresh, srcset_urls
from support.reading import EVERY_TYPE, only, read, records

JSON_LD = "<script type=application/ld+json>{}</script>"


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
        ("<style><![CDATA[ p{background:url(a)} ]]></style>", "image:a"),
        ("<video><track src=a></video><blockquote cite=b><q cite=c></q><del cite=''>", "media:a meta:b meta:c"),
        ("<svg><use href=a#i /><use xlink:href=#own /><feImage href=b /></svg>", "image:a#i image:b"),
        ("<svg><script xlink:href=a /><a xlink:href=b>B</a></svg><a xlink:href=no>", "js:a link:b"),
        ("<link rel=preload as=image href=a imagesrcset='b 1x, c 2x'>", "image:a image:b image:c"),
        ("<link rel=preload as=style href=a><link rel=prefetch as=Script href=b>", "css:a js:b"),
        ("<link rel=prefetch href=a.js><link rel=prefetch href=b.html>", "js:a.js meta:b.html"),
        ("<link rel=next href=a><link rel=license href=b><link rel=pingback href=no>", "meta:a meta:b"),
        ("<form action=a><button formaction=b><input formaction=no formmethod=post></form>", "form:a form:b"),
        ("<form action=no method=POST><button formaction=no></form><form action=''></form>", ""),
        (
            '<script type=importmap>{"imports": {"a": "a", "p/": "p/"}, "scopes": {"/": {"b": "b"}}}</script>',
            "js:a js:b",
        ),
        ('<script type=importmap>{"imports": ["no"]}</script><script type=importmap>{"imports</script>', ""),
        (JSON_LD.format('{"@context": {"image": "no"}, "logo": "a", "x": [{"image": ["b"]}]}'), "image:a image:b"),
        (JSON_LD.format('{"url": "no", "logo": {"url": "a"}, "image": {"@id": "#i"}}'), "image:a"),
        (JSON_LD.format('[{"@type": "ImageObject", "url": "no", "contentUrl": "a"}]'), "image:a"),
        (JSON_LD.format("[" * 5000), ""),
        ("<iframe src=no srcdoc='<a href=a>A</a><meta http-equiv=refresh content=0;b>'></iframe>", "link:a frame:b"),
    ],
    ids=lambda value: value[:40],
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
    ("text", "expected"),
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
def test_stylesheets(text, expected):
    assert typed(text, format="css") == expected


def test_a_stylesheet_reads_the_same_in_chunks(monkeypatch):
    parts = (
        "a{",
        "}",
        ";",
        "@media x{",
        "@font-face{",
        "b:url(a)",
        "url('b;{')",
        "/* ; url(c) { */",
        "'x;url(d)'",
        "\\;",
    )
    parts += ("@import 'e';", "\n", "\r\n", "image-set('f' 1x)", "@supports (x:url(no))", "url(data:a/b;base64,AA/A)")
    rng = random.Random(0)
    sheets = ["".join(rng.choices(parts, k=40)) for _ in range(150)]
    whole = [list(css.css_urls(sheet)) for sheet in sheets]
    monkeypatch.setattr(css, "_CHUNK_CHARS", 16)
    monkeypatch.setattr(css, "_MAX_CACHED_CHARS", 0)
    assert [list(css.css_urls(sheet)) for sheet in sheets] == whole


def test_the_tokens_of_a_large_stylesheet_are_not_all_kept(monkeypatch):
    monkeypatch.setattr(css, "_CHUNK_CHARS", 1000)
    sheet = "@media print{" + "@font-face{b:c d e f}" * 1000 + "a{b:url(last)}}"
    typed("a{b:url(imports)}", format="css")
    tracemalloc.start()
    try:
        assert typed(sheet, format="css") == "image:last"
        assert tracemalloc.get_traced_memory()[1] < 20 * len(sheet)
    finally:
        tracemalloc.stop()


def test_an_endless_declaration_is_refused_but_an_embedded_file_is_not(monkeypatch):
    monkeypatch.setattr(css, "_CHUNK_CHARS", 100)
    monkeypatch.setattr(css, "_MAX_CHUNK_CHARS", 1000)
    assert typed(f"a{{b:url(data:font/woff2;base64,{'A' * 5000});c:url(d)}}", format="css") == "image:d"
    with pytest.raises(PageTooLargeError, match="line 2 has a selector"):
        typed(f"a{{}}\nb{{c:{'1 ' * 5000}url(d)}}", format="css")


def test_the_records_of_a_srcdoc_stand_where_its_frame_does():
    page = (
        "<base href=/b/><a href=a>A</a>\n<nav><iframe srcdoc='\n<p>See <a href=b>B</a>.'></iframe></nav><a href=c>C</a>"
    )
    _, inner, last = records(page)
    assert (inner.resolved_url, inner.line, inner.context, inner.region) == (
        "https://example.com/b/b",
        3,
        "See B.",
        "nav",
    )
    assert (inner.position, last.position) == (1, 2)


def test_deeply_nested_srcdoc_is_refused():
    page = "<a href=x>"
    for _ in range(12):
        page = f'<iframe srcdoc="{html.escape(page)}"></iframe>'
    with pytest.raises(PageTooLargeError, match="srcdoc"):
        read(page)


def test_an_svg_file():
    text = """<?xml version="1.0"?><?xml-stylesheet href="a.css"?>
    <s:svg xmlns:s="http://www.w3.org/2000/svg" xmlns:l="http://www.w3.org/1999/xlink">
    <s:style><![CDATA[ a > b { fill: url(b.png) } ]]></s:style><s:script l:href="c.js"/>
    <s:a l:href="d.html"><s:text>Café</s:text></s:a><s:image href="e.png"/>
    <s:path fill="url(#own)" filter="url(f.svg#blur)"/></s:svg>"""
    found = records(text.encode(), format="svg", types=EVERY_TYPE)
    assert [(record.type, record.raw_href, record.line) for record in found] == [
        *(("css", "a.css", 1), ("image", "b.png", 3), ("js", "c.js", 3)),
        *(("link", "d.html", 4), ("image", "e.png", 4), ("image", "f.svg#blur", 5)),
    ]
    assert (found[3].anchor, found[3].attribute) == ("Café", "xlink:href")


def test_a_manifest():
    text = """{"name": "App",
    "icons": [{"src": "\\/a.png"}, {"src": 3}, null],
    "shortcuts": [{"url": "b", "icons": [{"src": "c"}]}], "screenshots": [{"src": "d"}]}"""
    found = records(text.encode("utf-8-sig"), format="manifest", types=EVERY_TYPE)
    assert [(record.type, record.raw_href, record.line) for record in found] == [
        *(("icon", "/a.png", 2), ("icon", "c", 3), ("meta", "b", 3), ("image", "d", 3))
    ]
    assert typed("<!doctype html>", format="manifest") == ""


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


@pytest.mark.parametrize(("delay", "expected"), [("0", 0), ("00", 0), ("0.9", 0), ("05", 5), ("10", 10)])
def test_the_delay_of_a_refresh_is_in_whole_seconds(delay, expected):
    assert parse_refresh(f"{delay}; url=/x").seconds == expected
