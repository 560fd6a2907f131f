"""One page's identity, destinations, contract and findings."""

import gzip
import hashlib
import random

import pytest

from link_harvest import Contract, InputError, TotalTimeoutError, UsageError, extract, extract_file
from support.pages import PAGE, hrefs, kinds

HTML = '<title>T</title><nav><a href="/api">API  Reference</a></nav><main><p>Read <a href="guide">the guide</a>.</main>'
SHELL = '<div id="root"></div><script src="/app.js"></script>'


def test_the_identity_of_a_file(tmp_path):
    file = tmp_path / "café 1.HTM.gz"
    file.write_bytes(gzip.compress(HTML.encode()))
    assert extract_file(file, url="https://me:secret@example.com").to_dict()["page"] == {
        "input": str(file), "requestedUrl": None, "finalUrl": "https://example.com/", "canonicalUrl": None,
        "baseUrl": "https://example.com/", "baseSource": "url", "status": None, "contentType": "text/html",
        "encoding": "windows-1252", "title": "T", "method": "file", "renderReason": None,
        "sha256": hashlib.sha256(HTML.encode()).hexdigest(), "observedAt": "2026-01-01T00:00:00.000Z",
    }  # fmt: skip
    bare = extract_file(file)
    assert {(link.source_url, link.rejection.reason) for link in bare.links} == {(file.as_uri(), "no-base")}
    assert "--url" in bare.findings[0].next_action


def test_the_base_option_wins():
    result = extract('<base href="/one/"><a href="x">a</a>', url=PAGE, base_url="https://b.example/two/")
    link = result.links[0]
    assert (result.page.base_source, link.resolved_url, link.source_url) == ("option", "https://b.example/two/x", PAGE)


@pytest.mark.parametrize(
    ("text", "content_type"),
    [
        ('Some text, then <a href="x">a</a>', "text/html"),
        ('<a href="x">a</a><script>f[0](1)</script>', "text/html"),
        ("See [a](x)", "text/markdown"),
        ('<p align="center">Logo</p>\n\n## Use\n[a](x)', "text/markdown"),
    ],
)
def test_the_format_is_guessed_from_the_content(text, content_type):
    result = extract(text, url=PAGE)
    assert (result.page.content_type, hrefs(result)) == (content_type, ["x"])


def test_a_destination_has_all_its_records_and_all_that_was_done_to_them():
    html = (
        '<a href="/a">1</a> <a href="/b"></a> <a href="/a?utm_id=1#x">2</a> <a href="tel:1">3</a> <a href="/c?">4</a>'
    )
    html = f"<p>The sentence that explains them names {html} in turn."
    result = extract(html, url=PAGE, policy=["default", "crawl-queue"])
    first = {"fetchKey": "https://example.com/a", "transformations": ["drop-fragment", "drop-param:utm_id"]}
    assert result.to_dict()["destinations"][0] == first | {"internal": True, "links": [0, 2]}
    assert (result.ok, kinds(result)) == (True, ["link-invalid", "duplicate-destination"])
    kept = extract(html, url=PAGE, policy=["default", "crawl-queue"], kept_only=True)
    assert (kept.links, kept.findings) == (result.kept, result.findings)
    assert [each.links for each in kept.destinations] == [[0, 1], [2]]


def test_a_link_with_no_words_is_an_incomplete_record_but_a_script_is_not():
    result = extract('<div><a href="/a"></a></div><script src="s.js"></script>', url=PAGE, policy="all", types="all")
    assert [(finding.kind, finding.count) for finding in result.findings] == [("record-incomplete", 1)]


def test_no_links_none_kept_and_no_page_are_three_results():
    results = [extract("<p>Words."), extract(HTML, url=PAGE, within="aside"), extract(HTML, max_page_bytes=10)]
    assert [(each.ok, kinds(each), len(each.links)) for each in results] == [
        (True, [], 0),
        (False, ["task-invalid"], 2),
        (False, ["retrieval-failure"], 0),
    ]


@pytest.mark.parametrize(
    ("contract", "policy", "expected"),
    [
        (Contract(expect_anchor=["api reference"], expect_url=[r"/docs/guide$"], min_links=2), "all", []),
        (Contract(expect_region=["nav", "main"]), "all", []),
        (Contract(expect_anchor="Pricing"), "all", ["content-invalid"]),
        (Contract(expect_url=["^/api"]), "all", ["content-invalid"]),
        (Contract(expect_region=["footer"]), "all", ["content-invalid"]),
        (Contract(min_links=3), "navigation", ["content-invalid"]),
        (Contract(min_links=2), "navigation", ["task-invalid"]),
        (Contract(expect_anchor=["guide", "Pricing"]), "navigation", ["content-invalid", "task-invalid"]),
    ],
)
def test_a_contract_tells_what_is_absent_from_what_was_rejected(contract, policy, expected):
    result = extract(HTML, url=PAGE, contract=contract, policy=policy)
    assert (result.ok, kinds(result)) == (not expected, expected)


def test_a_contract_adds_to_the_keywords():
    (finding,) = extract(HTML, url=PAGE, contract=Contract(expect_anchor=["one"]), expect_anchor="two").findings
    assert ("'one'" in finding.message, "'two'" in finding.message, finding.count) == (True, True, 2)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b"%PDF-1.7\n<a href=x>", "PDF is damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0", "a PNG image"),
        (b"From: <Saved by Blink>\r\nMIME-Version: 1.0\r\nContent-Type: multipart/related;\r\n", "an MHTML archive"),
        (b'<?xml version="1.0"?>\n<svg width="9"><path d="M0 0"/></svg>\n', "an SVG image"),
        (b"PK\x03\x04", "a ZIP archive"),
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        (HTML.encode("utf-16-le"), "UTF-16 text without a byte-order mark"),
        (bytes(range(256)), "binary data"),
        (SHELL, "empty app shell"),
        ("<title>Just a moment...</title><p>Wait", "bot challenge"),
    ],
)
def test_what_is_not_content_is_named(body, words):
    result = extract(body, url=PAGE)
    assert (result.ok, kinds(result)) == (False, ["content-invalid"])
    assert words in result.findings[0].message


@pytest.mark.parametrize(
    ("body", "options", "words"),
    [
        (gzip.compress(b" " * 10_000), {"max_page_bytes": 5000}, "--max-page-bytes"),
        (gzip.compress(HTML.encode())[:-12], {}, "stops early"),
        (HTML, {"max_page_links": 1}, "--max-page-links"),
    ],
)
def test_a_part_of_a_page_is_never_read_as_the_whole(body, options, words):
    result = extract(body, url=PAGE, **options)
    assert (result.links, kinds(result), result.findings[0].retryable) == ([], ["retrieval-failure"], False)
    assert words in result.findings[0].message + result.findings[0].next_action


@pytest.mark.parametrize(
    "options",
    [
        {"types": "link,img"},
        {"within": "p["},
        {"expect_region": "middle"},
        {"expect_anchor": " "},
        {"contract": Contract(expect_url=["("])},
        {"contract": {"min_links": 1}},
        {"url": "example.com"},
    ],
)
def test_wrong_options_are_refused(options):
    with pytest.raises(UsageError):
        extract(HTML, **options)


def test_a_path_that_is_not_one_page_is_an_error(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        extract_file(tmp_path / "missing.html")
    with pytest.raises(InputError, match="extract_many"):
        extract_file(tmp_path)


def test_total_timeout():
    with pytest.raises(TotalTimeoutError):
        extract(HTML, total_timeout=0)


def test_any_bytes_give_a_result_that_agrees_with_itself():
    pieces = [
        b"<a href=",
        b"/x",
        b"'",
        b">",
        b"</a>",
        b"[a](",
        b")",
        b"\n",
        b"#",
        b"\xff",
        b"\0",
        b"http://[",
        b"?a=1",
        b"<p>",
    ]
    chance = random.Random(2)
    for _ in range(200):
        body = b"".join(chance.choices(pieces, k=40))
        result = extract(body, url=PAGE, policy="crawl-queue", input_format=chance.choice(["html", "markdown", None]))
        assert "retrieval-failure" not in kinds(result), body
        indexes = sorted(index for destination in result.destinations for index in destination.links)
        assert [result.links[index] for index in indexes] == result.kept
