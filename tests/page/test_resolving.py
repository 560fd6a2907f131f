import pytest

from link_harvest import urls
from link_harvest.errors import PageTooLargeError, UsageError
from link_harvest.page.reader import check_selector
from support.reading import EVERY_TYPE, PAGE, by_href, only, read, records


@pytest.mark.parametrize(
    ("written", "raw", "resolved"),
    [
        ("  /a\n/b\t", "  /a\n/b\t", "https://example.com/a/b"),
        ("\\a\\b", "\\a\\b", "https://example.com/a/b"),
        ("/x?a=1&copy=2&amp;b", "/x?a=1&copy=2&b", "https://example.com/x?a=1&copy=2&b"),
        ("www.example.com/x", "www.example.com/x", "https://example.com/docs/www.example.com/x"),
        ("https://faß.example/", "https://faß.example/", "https://xn--fa-hia.example/"),
        ("../../../../x", "../../../../x", "https://example.com/x"),
        ("a//b", "a//b", "https://example.com/docs/a//b"),
        ("a b%zz.html", "a b%zz.html", "https://example.com/docs/a%20b%zz.html"),
        ("a #b", "a #b", "https://example.com/docs/a%20#b"),
        ("#café au lait", "#café au lait", PAGE + "#caf%C3%A9%20au%20lait"),
        ("#", "#", PAGE + "#"),
        ("?q", "?q", PAGE + "?q"),
        ("https:?q", "https:?q", PAGE + "?q"),
    ],
)
def test_resolves_as_a_browser(written, raw, resolved):
    record = only(f'<a href="{written}">x</a>')
    assert (record.raw_href, record.resolved_url, record.syntax) == (raw, resolved, None)


def test_syntax_reasons_leave_other_links_alone():
    page = '<a href="http://[bad">a</a><a href="mailto:a@b">b</a><a href=" ">c</a><a href=ok>d</a><a name=no>e</a>'
    assert [(r.resolved_url, r.internal, r.syntax) for r in records(page)] == [
        (None, None, "malformed"),
        (None, None, "unsupported-scheme"),
        (PAGE, True, "empty-href"),
        ("https://example.com/docs/ok", True, None),
    ]


def test_without_a_base():
    page = '<a href=x>a</a><a href="#top">b</a><a href="http://[bad">c</a><a href="">d</a><a href=https://b.test>e</a>'
    assert [r.syntax for r in records(page, url=None)] == ["no-base", "no-base", "malformed", "empty-href", None]
    assert records(page, url=None)[-1].internal is None


def test_internal_means_same_origin():
    expected = {
        "https://me@example.com:443/": True,
        "http://example.com/": False,
        "https://example.com:8443/": False,
        "https://example.com.evil.test/": False,
        "https://example.com@evil.test/": False,
    }
    assert by_href("".join(f'<a href="{url}">x</a>' for url in expected), "internal") == expected


def test_first_base_with_an_href_counts_wherever_it_stands():
    document = read('<a href="x">x</a><base target=_top><base href="/one/"><base href="/two/">')
    assert document.occurrences[0].resolved_url == "https://example.com/one/x"
    assert document.facts.base_source == "base-element"


@pytest.mark.parametrize("base", ["javascript:0", "data:text/html,x", "http://[bad"])
def test_unusable_base_is_ignored(base):
    assert only(f'<base href="{base}"><a href=x>x</a>').resolved_url == "https://example.com/docs/x"


def test_base_fallbacks_in_order():
    parts = [
        ('<base href="https://base.test/b/">', "https://base.test/b/", "base-element"),
        ('<meta property="og:url" content="https://og.test/o">', "https://og.test/o", "og-url"),
        ('<link rel=Canonical href="https://canon.test/c">', "https://canon.test/c", "canonical"),
        ('<a href=x>x</a><a href="https://first.test/a/b">y</a>', "https://first.test/", "first-absolute-url"),
    ]
    for index, (_, base, source) in enumerate(parts):
        page = "".join(markup for markup, _, _ in parts[index:])
        facts = read(page, url=None, guess_base=True).facts
        assert (facts.base_url, facts.base_source) == (base, source)
        assert read(page, base_url="https://given.test/").facts.base_source == "option"
    assert read(parts[-1][0], url=None).facts.base_url is None
    assert read(parts[1][0]).facts.base_source == "url"


def test_query_is_sent_in_the_pages_encoding():
    page = '<meta charset=windows-1252><a href="/é?q=é&#x4e2d;#é">x</a>'.encode("cp1252")
    assert only(page).resolved_url == "https://example.com/%C3%A9?q=%E9%26%2320013%3B#%C3%A9"
    assert only('<a href="?q=é">x</a>'.encode("utf-16")).resolved_url == PAGE + "?q=%C3%A9"


def test_the_same_href_on_other_pages():
    for url in ("https://a.test/x/1", "https://a.test/x/2?next=/y/", "https://a.test/y/1", "http://b.test/"):
        for href in ("p", "../p", "?p", "#p", "//c.test", "http:p", "https:"):
            assert only(f'<a href="{href}">x</a>', url=url).resolved_url == urls.resolve(href, url)


def test_inert_markup_has_no_links_but_noscript_has():
    link = "<a href=no>x</a>"
    page = f"<!--{link}--><script>'{link}'</script><textarea>{link}</textarea><template>{link}</template>"
    assert only(page + "<noscript><a href=yes>Plain</a></noscript>").anchor == "Plain"


def test_rendered_page_has_no_lines_and_no_noscript():
    document = read("<body><noscript><a href=no>Off</a></noscript><a href=yes>On</a>", rendered=True)
    assert [(r.raw_href, r.line, r.context) for r in document.occurrences] == [("yes", None, "On")]


def test_open_shadow_roots_are_content_and_their_slots_are_filled():
    page = (
        "<my-link><template shadowrootmode=open><a href=open><slot>Default</slot></a></template>Light text</my-link>"
        "<div><template shadowrootmode=closed><a href=closed>x</a></template></div>"
    )
    assert by_href(page, "anchor") == {"open": "Light text"}


TEXT = "<title>Café</title>\n<p>Voilà\n<A HREF=/é>le café</A>.\n"


@pytest.mark.parametrize(
    ("body", "charset", "encoding"),
    [
        (TEXT.encode("utf-16"), "latin1", "utf-16le"),
        (TEXT.encode("utf-8-sig"), None, "utf-8"),
        (TEXT.encode(), None, "utf-8"),
        (b"<meta charset=koi8-r>" + TEXT.encode(), "utf8", "utf-8"),
        (b"<meta charset=latin1>" + TEXT.encode("cp1252"), None, "windows-1252"),
        (b"<meta charset=nonsense>" + TEXT.encode(), "non\0sense\ud800", "utf-8"),
        (b'<?xml version="1.0" encoding="macintosh"?>' + TEXT.encode("mac-roman"), None, "macintosh"),
        (TEXT.replace("\n", "\r\n").encode(), None, "utf-8"),
        (TEXT.replace("\n", "\r").encode(), None, "utf-8"),
        ("\ufeff" + TEXT, "latin1", None),
    ],
)
def test_any_encoding_gives_the_clean_pages_records(body, charset, encoding):
    document = read(body, charset=charset)
    assert document.occurrences == records(TEXT)
    assert (document.facts.encoding, document.facts.title, document.occurrences[0].line) == (encoding, "Café", 3)


def test_an_undeclared_legacy_encoding_is_guessed_from_enough_text():
    page = ("<p>" + "これは日本語の文章です。" * 20 + "<a href=x>目次</a>").encode("shift_jis")
    assert only(page).anchor == "目次"


def test_xhtml_may_close_a_script_with_a_slash():
    page = '<?xml version="1.0"?><html><head><script src="a.js"/></head><body><a href="x">x</a></body></html>'
    assert only(page).raw_href == only(page.encode()).raw_href == "x"


def test_a_slash_before_an_end_tag_closes_nothing():
    page = '<?xml version="1.0"?><iframe src=/map/></IFRAME><script src="a.js"/><a href="x">x</a>'
    assert [record.raw_href for record in records(page, types=EVERY_TYPE)] == ["/map/", "a.js", "x"]


@pytest.mark.parametrize("text", ["£5", "naïve", "µm"])
def test_a_few_bytes_are_not_enough_to_guess_from(text):
    assert only(f"<p>Some text <a href=x>{text}</a> and more".encode("cp1252")).anchor == text


def test_lone_surrogates_and_nuls_are_replaced():
    record = only('<a href="/\ud800\0">a\udc00\0b</a>')
    assert (record.raw_href, record.anchor) == ("/\ufffd\ufffd", "a\ufffdb")


def test_positions_count_within_each_type():
    found = records("<img src=a><a href=b rel='NoFollow  ugc' title=' A  tip'>x</a><img src=c>", types=EVERY_TYPE)
    assert [(r.type, r.position) for r in found] == [("image", 0), ("link", 0), ("image", 1)]
    assert (found[1].rel, found[1].title, found[1].element, found[1].attribute) == (
        ("nofollow", "ugc"),
        "A tip",
        "a",
        "href",
    )


def test_within_marks_records():
    page = "<div class=post><p><a href=in>x</a></div><a href=out>x</a><span class=post><a href=span>x</a></span>"
    assert by_href(page, "in_selector", within=".post") == {"in": True, "out": False, "span": True}
    assert by_href(page, "in_selector", within="body > a") == {"in": False, "out": True, "span": False}


@pytest.mark.parametrize("selector", ["", "div[", "a >", "\ud800["])
def test_bad_selector(selector):
    with pytest.raises(UsageError, match="--within"):
        check_selector(selector)


def test_links_nested_past_the_limit_are_kept():
    page = "<div>" * 2000 + "<a href=a>First</a><p><a href=b>Second</a>"
    assert by_href(page, "anchor") == {"a": "First", "b": "Second"}


def test_too_many_records():
    assert len(records("<a href=x>x</a>" * 3, max_links=3)) == 3
    with pytest.raises(PageTooLargeError, match="more than 3 links"):
        records("<a href=x>x</a>" * 4, max_links=3)
    with pytest.raises(PageTooLargeError, match="more than 1 links"):
        records("a{b:url(1) url(2)}", format="css", types=EVERY_TYPE, max_links=1)


def test_pages_that_would_exhaust_memory_are_refused():
    with pytest.raises(PageTooLargeError, match="--max-page-links"):
        read(b"<p>" * 2_000_001)
    with pytest.raises(PageTooLargeError, match="huge link"):
        read(f'<p><a href="{"a" * 1_000_000}">' + "<p>x" * 300)
    with pytest.raises(PageTooLargeError, match="base URL"):
        read(f'<base href="/{"a" * 1_000_000}/">' + "<a href=x></a>" * 1000)
