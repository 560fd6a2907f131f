"""Markdown is read as GitHub reads it, and every link keeps its line."""

import random

import pytest

from link_harvest import extract
from link_harvest.model.documents import ParseOptions
from link_harvest.page.reader import read_document
from support.pages import PAGE, hrefs

EVERYTHING = """\
---
title: "Field notes"
source: https://front.example/
---
# Notes

Some `code over
two lines`, [a](7_(y) "a title over
two lines"), [![alt](9.png)](9) and
[a reference][ref], then https://bare.example/10. Also <a href="10b">raw</a>.[^1]

| Name | Where |
| ---- | ----- |
| One  | [cell](14) |

- item
  ```
  [no](fenced)
  ```
  > [quoted](20) and `[no](span)`

    [indented in the item](22)

<div>
<a href="25">block</a>
</div>

[^1]: A [note](28).

[ref]: 10-ref
"""


def read(text, **options):
    return extract(text, url=PAGE, input_format="markdown", **options)


def test_every_form_of_link_is_found_on_its_own_line():
    result = read(EVERYTHING, types="all")
    assert [(link.raw_href, link.line) for link in result.links] == [
        ("7_(y)", 8), ("9", 9), ("9.png", 9), ("10-ref", 10), ("https://bare.example/10", 10), ("10b", 10),
        ("14", 14), ("20", 20), ("22", 22), ("25", 25), ("28", 28),
    ]  # fmt: skip
    assert {link.region for link in result.links} == {"main"}
    assert result.page.title == "Field notes"


@pytest.mark.parametrize(
    ("saved", "encoding"),
    [
        (lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"), "utf-8"),
        (lambda text: text.replace("\n", "\r").encode(), "utf-8"),
        (lambda text: b"\xff\xfe" + text.encode("utf-16-le"), "utf-16le"),
        (lambda text: text.encode("cp1252"), "windows-1252"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(saved, encoding):
    text = EVERYTHING + "\n[crème brûlée](café)\n"
    result = read(saved(text))
    assert (result.links, result.page.encoding) == (read(text).links, encoding)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[a](<my file.md>) [b](café?q=é)", ["my file.md", "café?q=é"]),
        ("[a](javascript:alert(1)) [b](data:text/plain,x)", ["javascript:alert(1)", "data:text/plain,x"]),
        ("[a](docs\\a.md)", ["docs%5Ca.md"]),
        ("(see https://a.example/x_(y)), www.b.example.", ["https://a.example/x_(y)", "http://www.b.example"]),
        ('"https://a.example/" 见：https://b.example/', ["https://a.example/", "https://b.example/"]),
        ("setup.py, example.com and xhttps://a.example", []),
        ("[https://a.example/](b)", ["b"]),
        ("https://a.example/__init__.py _https://b.example/_", ["https://a.example/__init__.py", "https://b.example/"]),
        ("https://a.example/?a=1&amp;b&hl; www.a_b.example", ["https://a.example/?a=1&amp;b"]),
        ("a.b@c.example, mailto:d@e.example, f@g, `h@i.example`", ["mailto:a.b@c.example", "mailto:d@e.example"]),
        ('<a href="a">https://no.example/</a> https://b.example/', ["a", "https://b.example/"]),
        ("[a][^1]\n\n[a]: a\n[^1]: A note.", ["a"]),
        ("[a](\ud800)", ["\ufffd"]),
        ("Put it in a <textarea> or a <title>.\n\n[after](a)", ["a"]),
        ("<script>\n'[no](a)'\n</script>\n\n[b](b)", ["b"]),
        ("+++\nurl = 'https://front.example/'\n+++\n[a](a)", ["a"]),
        ("---\n\nA rule, then [a](a).\n\n---\n", ["a"]),
        ("> " * 600 + "[deep](a)\n\n[b](b)", ["a", "b"]),
        ("".join(f"{'  ' * depth}- [x]({depth})\n" for depth in range(80)), [str(depth) for depth in range(80)]),
    ],
)
def test_which_text_is_a_link(text, expected):
    assert hrefs(read(text)) == expected


def test_every_use_of_a_long_reference_is_a_link():
    assert len(read(f"[r]: https://a.example/{'x' * 200}\n\n" + "[r]\n\n" * 1000).links) == 1000


def test_a_table_without_outer_bars_interrupts_a_paragraph():
    (link,) = read("Text\nName | Where\n-|-\nOne | [cell](a)").links
    assert link.context == "Name: One | Where: cell"


def test_rows_of_dashes_do_not_make_a_table_too_large():
    assert len(read("|a|b|\n|-|-|\n" + "| - | - |\n" * 2000 + "|[a](a)|").links) == 1


def test_a_footnote_mark_is_no_part_of_a_context():
    (link,) = read("First.[^a] See [this](x).[^a] Last.\n\n[^a]: A note.").links
    assert link.context == "See this."


def test_headings_have_githubs_ids():
    text = "# A `b` & c!\n## Café_1\n## Café_1\nCafé_1\n---\n## [Link](x) ![no](i.png)\n\n<h2>Raw one</h2>"
    document = read_document(text, ParseOptions(format="markdown"))
    assert sorted(document.fragment_ids) == ["a-b--c", "café_1", "café_1-1", "café_1-2", "link-", "raw-one"]
    assert document.facts.title == "A b & c!"


@pytest.mark.parametrize("link", ["[a](b)", " http://a.example/", "<http://a.example/>", "[a][R] ", "[r][] ", "[r] "])
def test_too_many_links_are_refused_before_they_are_parsed(link, monkeypatch):
    monkeypatch.delattr("link_harvest.page.markdown.reader.convert")
    text = "[r]: https://a.example/\n\n" + link * 500_001
    assert "--max-page-links" in read(text, workers=1).findings[0].next_action


def test_brackets_that_name_no_definition_are_not_counted_as_links():
    assert len(read("[r]: https://a.example/\n\n[r]\n\n```\n" + "[x] " * 500_001).links) == 1


def test_lines_are_right_in_any_mix_of_blocks():
    pieces = [
        "[a]({})", "- [a]({})", "> [a]({})", "## [a]({})", "", "`x", "y`", "a&#10;b [a]({})", '<a href="{}">a</a>',
        "| a | [a]({}) |", "|---|---|", "===", "[^1]: [a]({})", "![a", "](i)", "    code", "1. x\\", "<!--", "-->",
    ]  # fmt: skip
    chance, found = random.Random(1), 0
    for _ in range(300):
        lines = [chance.choice(pieces).format(number) for number in range(1, 25)]
        links = read_document("\n".join(lines), ParseOptions(format="markdown")).occurrences
        numbered = [link for link in links if link.raw_href.isdigit()]
        assert [link.line for link in numbered] == [int(link.raw_href) for link in numbered], lines
        found += len(numbered)
    assert found > 1000


def test_a_huge_definition_with_many_uses_is_refused():
    assert "huge link" in read(f"[r]: {'x' * 100_000}\n\n" + "[r] " * 3000, workers=1).findings[0].message
