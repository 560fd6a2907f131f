"""Folders, lists and mixed inputs: in order, lazily, and one failure at a time."""

import gzip
import itertools
import os
import threading

import pytest

from link_harvest import InputError, TotalTimeoutError, extract_many
from link_harvest.extraction.inputs.input_list import read_input_list
from support.command import cli, write_tree
from support.pages import hrefs, kinds, warc_page, with_poisonous_workers
from support.server import links

A, B = "https://example.com/a,b;v=1", "https://example.com/c"


def test_a_folder_gives_its_pages_in_order_each_at_its_own_url(tmp_path):
    files = {
        "b b.HTM": links("x"),
        "a/é.md.gz": gzip.compress(b"[a](x)"),
        "c.warc": warc_page("https://archive.example/", links("x")),
        "style.css": "a {}",
        "node_modules/a.html": links("x"),
        "._b.html": b"\0\5",
    }
    results = list(extract_many(write_tree(tmp_path, files), url="https://example.com/docs"))
    assert [(each.links[0].source_url, each.links[0].resolved_url) for each in results] == [
        ("https://example.com/docs/a/%C3%A9.md.gz", "https://example.com/docs/a/x"),
        ("https://example.com/docs/b%20b.HTM", "https://example.com/docs/x"),
        ("https://archive.example/", "https://archive.example/x"),
    ]


def test_a_linked_directory_is_read_and_a_loop_of_links_ends(tmp_path):
    write_tree(tmp_path, {"site/a.html": links("1"), "elsewhere/b.html": links("2")})
    (tmp_path / "site/docs").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/up").symlink_to(tmp_path)
    (tmp_path / "site/self").symlink_to("self")
    assert [hrefs(each) for each in extract_many(tmp_path / "site")] == [["1"], ["2"]]


def test_failures_are_results_in_their_place(serve, tmp_path):
    second_requested = threading.Event()
    site = serve(
        {
            "/slow": lambda _: second_requested.wait(30) and links("1"),
            "/quick": lambda _: second_requested.set() or links("2"),
        }
    )
    write_tree(tmp_path, {"a.html": links("3"), "empty/a.txt": "", "links/z.html": links("4")})
    (tmp_path / "links/gone.html").symlink_to("nowhere")
    inputs = [f"{site.url}/slow", tmp_path / "missing.html", f"{site.url}/quick", (tmp_path / "a.html").as_uri()]
    inputs += [tmp_path / "empty", "http://[bad", "ftp://example.com/", "a\0b", tmp_path / "links"]
    failure = ["retrieval-failure"]
    assert [hrefs(each) or kinds(each) for each in extract_many(inputs)] == [
        ["1"], failure, ["2"], ["3"], failure, failure, failure, failure, failure, ["4"],
    ]  # fmt: skip


def test_inputs_are_taken_only_as_results_are(tmp_path):
    file = write_tree(tmp_path, {"a.html": links("x")}) / "a.html"
    taken = itertools.count()
    results = extract_many((file for _ in taken), workers=1)
    assert len(list(itertools.islice(results, 100))) == 100
    results.close()
    assert next(taken) < 400


def test_total_timeout_covers_the_whole_batch(serve):
    site = serve({"/": links("x"), "/stall": lambda request: request.server.closing.wait() and None})
    with pytest.raises(TotalTimeoutError, match=r"0\.3 s"):
        list(extract_many([site.url, f"{site.url}/stall"], total_timeout=0.3))


def test_workers_print_the_same_bytes(tmp_path):
    write_tree(tmp_path, {f"{number}.html": links(*range(number)) for number in range(100)} | {"pdf.html": "%PDF-1"})
    (tmp_path / os.fsdecode(b"caf\xe9.html")).write_text(links("x"))
    inline, spread = (cli("extract", tmp_path, "--url", "https://example.com/", "--workers", n) for n in (1, 2))
    assert (inline.status, len(inline.json)) == (3, 102)
    assert spread == inline


def test_a_file_that_kills_its_worker_fails_alone(tmp_path):
    write_tree(tmp_path, {f"{number}.html": "<title>poison</title>" if number == 2 else "<p>a" for number in range(4)})
    assert [kinds(each) for each in with_poisonous_workers([tmp_path])] == [[], [], ["retrieval-failure"], []]


@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}",
        f"\ufeff# my pages\r\n\r\n  {A}  \r\n{B}\r\n",
        f"URL\n{A}\n{B}\n",
        f"Pages to read, March 2026\n\nurl\n{A}\n{B}\n",
        f"{A};\n;\n{B};\n",
        f'sep=;\nNote;Page URL\n"first; best";"{A}"\nsecond;{B}\n',
        f'url,note\n"{A}","over\ntwo lines"\n{B},\n',
        f"| Note | URL |\n| --- | --- |\n| first | {A} |\n| second | {B} |\n",
        f"{A}\tfirst\n{B}\tsecond\n",
        f'"{A}";first\n{B};second\n',
        f'"{A}"\n“{B}”\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    (tmp_path / "list").write_bytes(text.encode(encoding))
    assert read_input_list(tmp_path / "list") == [A, B]


def test_a_list_of_two_columns_needs_no_header(tmp_path):
    (tmp_path / "list").write_text(f"{B};home\n{B}/d;other\n")
    assert read_input_list(tmp_path / "list") == [B, f"{B}/d"]


@pytest.mark.parametrize("data", [b"", b"url\n", b"PK\x03\x04\0\0", b'url,note\n"a.html,b\nc.html,d\n'])
def test_a_list_that_names_nothing_is_an_error(tmp_path, data):
    (tmp_path / "list").write_bytes(data)
    with pytest.raises(InputError):
        list(extract_many(input_list=tmp_path / "list"))
