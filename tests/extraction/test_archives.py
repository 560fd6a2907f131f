"""WARC input: each record's own facts, damage, and reading in parts."""

import gzip
import random
import re

import brotli
import pytest

from link_harvest import extract_many
from link_harvest.extraction import archive_steps
from support.command import cli
from support.pages import PACKINGS, hrefs, kinds, warc_page, warc_record, with_poisonous_workers

LINK = b'<a href="x">a</a>'


def page(number, body=LINK, **fields):
    return warc_page(f"https://example.com/{number}", body, **fields)


def chunked(body):
    return b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (body[:5], body[5:], b""))


@pytest.fixture
def read(tmp_path):
    def results(data, name="a.warc", **options):
        (tmp_path / name).write_bytes(data)
        return list(extract_many(tmp_path / name, workers=1, **options))

    return results


@pytest.mark.parametrize("packing", PACKINGS)
def test_each_page_has_its_own_url_date_charset_and_encodings(read, packing):
    text = '<a href="x">привет</a>'
    records = [
        warc_record("", b"software: test", "warcinfo"),
        warc_record("https://example.com/0", b"GET /0 HTTP/1.1\r\n\r\n", "request"),
        page(0, text.encode("koi8-r"), Content_Type="text/html; charset=koi8-r"),
        page(1, chunked(gzip.compress(text.encode())), Transfer_Encoding="Chunked", Content_Encoding="gzip"),
        page(2, brotli.compress(text.encode()), Content_Encoding="br"),
        page(3, text, Content_Encoding="gzip", Transfer_Encoding="chunked"),  # stored decoded
        warc_record("<https://example.com/4>", text.encode(), "resource", Content_Type="text/html"),
        page("image", b"GIF89a", Content_Type="image/gif"),
        page("untyped", b"GIF89a", Content_Type=""),
        page("moved", status=301),
        warc_record("dns:example.com", b"20200203040506"),
    ]
    results = read(PACKINGS[packing](records), "no-extension")
    assert [[(link.source_url, link.anchor, link.observed_at) for link in each.links] for each in results] == [
        [(f"https://example.com/{number}", "привет", "2020-02-03T04:05:06.000Z")] for number in range(5)
    ]


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize(
    ("record", "words"),
    [
        (page(1, status=404), "HTTP 404"),
        (page(1, record={"WARC_Truncated": "length"}), "only a part"),
        (page(1, record={"WARC_Block_Digest": "sha1:" + "A" * 32}), "Digest"),
        (page(1, record={"Content_Length": "many"}), "Content-Length"),
        (page(1, record={"Content_Length": 50}), "Content-Length"),
        (page(1, Content_Length=999), "shorter"),
        (page(1, chunked(LINK)[:-9], Transfer_Encoding="chunked"), "chunks"),
        (page(1, gzip.compress(LINK)[:-9], Content_Encoding="gzip"), "stops early"),
        (page(1, gzip.compress(LINK * 1000), Content_Encoding="gzip"), "too-large"),
        (page(1, LINK * 30_000), "too-large"),
        (warc_record("https://example.com/1", b"nonsense"), "no HTTP response"),
        (page(1).replace(b"WARC/", b"WORK/"), "does not start"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_record_fails_alone(read, packing, record, words):
    before, bad, after = read(PACKINGS[packing]([page(0), record, page(2)]), max_page_bytes=5000)
    assert (hrefs(before), kinds(bad), hrefs(after)) == (["x"], ["retrieval-failure"], ["x"])
    assert words in bad.findings[0].message


@pytest.mark.parametrize("packing", ["plain", "by record"])
@pytest.mark.parametrize("cut", [0, 1, 2])
def test_a_record_that_is_cut_short_costs_no_other(read, packing, cut):
    parts = [PACKINGS[packing]([page(number, LINK * 9)]) for number in range(3)]
    parts[cut] = parts[cut][:-40]
    assert [each.ok for each in read(b"".join(parts))] == [number != cut for number in range(3)]


def test_a_flipped_byte_in_a_compressed_record_is_noticed(read):
    data = PACKINGS["by record"]([page(0), page(1, b'<a href="y">a</a>'), page(2)]).replace(b'"y"', b'"z"')
    assert [hrefs(each) for each in read(data)] == [["x"], [], ["x"]]


@pytest.mark.parametrize("data", [b"", warc_record("https://example.com/", b"text", "conversion")])
def test_an_archive_with_no_page_says_so(read, data):
    (result,) = read(data)
    assert "no HTML or Markdown page" in result.findings[0].message


@pytest.mark.parametrize("packing", ["plain", "by record"])
def test_where_an_archive_is_cut_into_jobs_changes_nothing(read, monkeypatch, packing):
    """Not with archives stored inside records either, nor with damage anywhere."""
    chance = random.Random(4)
    nested = PACKINGS[packing]([page("nested")] * 5)
    records = [
        page(number, nested, Content_Type="application/warc") if number % 3 else page(number) for number in range(18)
    ]
    whole = PACKINGS[packing](records)
    for damage in range(8):
        data = bytearray(whole)
        for _ in range(damage):
            data[chance.randrange(len(data))] = chance.randrange(256)
        monkeypatch.setattr(archive_steps, "SLICE_BYTES", len(data))
        expected = read(data)
        monkeypatch.setattr(archive_steps, "SLICE_BYTES", chance.randrange(50, 900))
        assert read(data) == expected
        assert damage or [each.page.final_url for each in expected] == [
            f"https://example.com/{n}" for n in range(0, 18, 3)
        ]


def test_workers_and_a_pipe_give_the_same_rows(tmp_path):
    data = PACKINGS["by record"]([page(number, LINK + b" word" * 4000) for number in range(80)])
    (tmp_path / "a.warc.gz").write_bytes(data)
    inline = cli("extract", tmp_path / "a.warc.gz", "--workers", 1, "--output", "jsonl").raw
    assert inline.count(b"\n") == 80
    assert cli("extract", tmp_path / "a.warc.gz", "--workers", 2, "--output", "jsonl").raw == inline
    piped = cli("extract", "-", "--output", "jsonl", stdin=data).raw
    assert piped == re.sub(rb'"input":"[^"]*"', b'"input":"-"', inline)


def test_a_record_that_kills_its_worker_fails_alone(tmp_path):
    (tmp_path / "a.warc").write_bytes(page(0) + page(1, "<title>poison</title>") + page(2))
    assert [kinds(each) for each in with_poisonous_workers([tmp_path / "a.warc"])] == [[], ["retrieval-failure"], []]
