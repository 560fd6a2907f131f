"""Calls for people who already have the pages: pairs, encodings, functions as policies and hosts of their own."""

import pytest

from link_harvest import UsageError, extract, extract_file, extract_many
from support.command import write_tree
from support.pages import PAGE, hrefs, kinds
from support.reading import PROSE
from support.server import links


def test_pairs_are_read_at_their_own_urls_and_a_bad_one_fails_alone():
    html = links("x")
    pairs = [(html, "https://a.example/README.md"), [html.encode(), "https://b.example/"], (html, None)]
    pairs += [(float("nan"), PAGE), (PAGE, html), (html, float("nan"))]
    assert [each.links[0].resolved_url if each.links else kinds(each) for each in extract_many(iter(pairs))] == [
        "https://a.example/x", "https://b.example/x", None, *[["retrieval-failure"]] * 3,
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("encoding", "text", "name"),
    [
        ("cp1251", "Привет", "windows-1251"),
        ("Latin-1", "café", "windows-1252"),
        ("cp932", "潮位", "shift_jis"),
        ("euc_kr", "조위", "euc-kr"),
        ("utf_8", "é", "utf-8"),
        ("utf-16-le", "é", "utf-16le"),
    ],
)
def test_an_encoding_wins_over_what_the_page_declares(encoding, text, name, tmp_path):
    body = f'<meta charset="koi8-r"><a href="/">{text}</a>'.encode(encoding)
    file = write_tree(tmp_path, {"a.html": body}) / "a.html"
    for result in (extract(body, encoding=encoding), extract_file(file, encoding=encoding)):
        assert (result.links[0].anchor, result.page.encoding) == (text, name)


def test_an_encoding_is_for_bytes_and_must_be_known():
    assert extract("[é](x)".encode("cp1250"), encoding="cp1250").links[0].anchor == "é"
    assert extract('<a href="/">é</a>', encoding="cp1251").links[0].anchor == "é"
    with pytest.raises(UsageError, match="encoding='klingon'"):
        extract(b"<p>", encoding="klingon")


def test_a_function_is_a_policy_also_with_workers():
    seen = []
    pages = [(links("a.pdf", "b.html"), PAGE)] * 3
    results = list(extract_many(pages, policy=lambda link: seen.append(link) or ".pdf" in link.raw_href, workers=2))
    assert ([link.raw_href for link in results[2].kept], len(seen)) == (["a.pdf"], 6)
    result = extract(links("#top", "b"), url=PAGE, policy=["crawl-queue", lambda link: "not-wanted"], min_links=1)
    assert ([link.rejection.reason for link in result.links], result.ok) == (["same-page", "not-wanted"], False)


def test_a_function_that_raises_is_not_blamed_on_the_page():
    with pytest.raises(Exception, match="division"):
        extract(links("a"), url=PAGE, policy=lambda link: 1 / 0)
    with pytest.raises(UsageError, match="policy"):
        extract(links("a"), policy=3)


def test_internal_hosts_count_for_policies_and_destinations():
    html = links("https://docs.example.com/", "https://example.org/")
    result = extract(html, url=PAGE, internal_host="*.example.com", policy="crawl-queue", kept_only=True)
    assert (hrefs(result), result.destinations[0].internal) == (["https://docs.example.com/"], True)


def test_a_load_more_control_is_named_and_leaves_the_page_ok():
    items = "".join(f'<li><a href="/{number}">Post {number}</a>' for number in range(10))
    html = f'<p>{PROSE}<ul>{items}</ul><button id="more">Load more</button><script src="/feed.js"></script>'
    result = extract(html, url=PAGE)
    assert (result.ok, kinds(result)) == (True, ["load-more"])
    assert "--click" in result.findings[0].next_action and "--scroll" in result.findings[0].next_action
    assert kinds(extract(html.replace("Load more", "Subscribe"), url=PAGE)) == []
