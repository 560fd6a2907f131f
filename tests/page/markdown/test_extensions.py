"""Syntax that only some generators have."""

import pytest

from link_harvest.model.documents import ParseOptions
from link_harvest.model.sources import Dialect
from link_harvest.page.reader import read_document


def read(text, *extensions, generator=None):
    dialect = Dialect(generator=generator, extensions=frozenset(extensions))
    return read_document(text, ParseOptions(format="markdown", types=frozenset({"link", "image"}), dialect=dialect))


def test_a_destination_may_hold_spaces():
    text = """[a](no such.md) ![b](it's (1).png "A title") [c](c "A title") [d](<d e>) `[no](n o)`"""
    links = read(text, "spaced-links").occurrences
    assert [(link.raw_href, link.column) for link in links] == [
        ("no such.md", 1), ("it's (1).png", 17), ("c", 46), ("d e", 63),
    ]  # fmt: skip
    assert [link.raw_href for link in read(text).occurrences] == ["c", "d e"]


def test_a_heading_needs_no_space():
    text = "Text\n##One\n\n> #Two\n\nNot #three\n\n```\n#four\n```\n"
    assert (sorted(read(text, "tight-headings").fragment_ids), list(read(text).fragment_ids)) == (["one", "two"], [])


@pytest.mark.parametrize(
    ("generator", "text", "expected"),
    [
        ("obsidian", "[[a_b_ c#D e|text]] ![[f.png|100]]", [("a_b_ c#D e", "text"), ("f.png", "f.png")]),
        ("obsidian", "|a|\n|-|\n|[[b\\|text]]|", [("b", "text")]),
        ("github-wiki", "[[text|Page Name]] [[a.png|alt=x]]", [("Page Name", "text"), ("a.png", "a.png")]),
        ("github-wiki", "[[text|https://a.example/]] [[_TOC_]]", [("https://a.example/", "text")]),
        ("obsidian", "`[[a]]` \\[[b]] [[ -f x ]] [[1, 2]] $[[c]]$ [[1]](d)\n\n    [[e]]", [("d", "[1]")]),
    ],
)
def test_wiki_links(generator, text, expected):
    links = read(text, "wiki-links", generator=generator).occurrences
    assert [(link.raw_href, link.anchor) for link in links] == expected
