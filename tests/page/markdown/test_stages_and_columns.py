"""The stage `references` skips most of a Markdown file, and still gives the same records, each with its column."""

import json
import random

import pytest

from link_harvest.model.documents import ParseOptions
from link_harvest.model.records import LINK_TYPES
from link_harvest.model.sources import Dialect
from link_harvest.page.reader import read_document

DIALECTS = [
    Dialect(undefined_references=True),
    Dialect(generator="mkdocs", extensions=frozenset({"admonitions", "definition-lists", "templates"})),
    Dialect(generator="hugo", extensions=frozenset({"definition-lists", "templates"})),
    Dialect(generator="sphinx", extensions=frozenset({"directives"}), heading_ids="docutils"),
    Dialect(generator="docusaurus", extensions=frozenset({"mdx"})),
]
# Each `N` becomes a number of its own.
LINKS = [
    "[a](N)", "![a](N)", '<a href="N">a</a>', '<img src="N">', "https://a.example/N", "{doc}`N`", '<Card href="N" />',
    '[a]({{< ref "N" >}})',
]  # fmt: skip
OTHERS = [
    "", "", "", "text", "é *ü* `code`", "**b** {x #N}", "## Heading", "===", "---", "-", "(N)=", "`x", "y`", "a|b",
    "-|-", "[^1]: note", "x[^1]", "<!--", "-->", "<div>", "</div>", "<div markdown>", '<a href="open">', "</a>",
    "<h2>Raw</h2>", "!!! note", '=== "[t](N)"', "```", "```{note} [t](N)", ":::{tip}", ":::", ":name: N", "$$",
    "$a[i](j)$", ": term", "% comment", "<Tabs>", "{/*", "*/}", "import A from 'a.md'", "--8<-- a", "[r]: r",
    "<!-- link-harvest-ignore -->", "[text][r]", "[word][none]", "www.a.example", "a@b.example", "\\[x\\] &amp;",
    '<meta http-equiv=refresh content="0;x">', '*b <a href="open">c* d',
]  # fmt: skip
INDENTS = ["", "", "", "", "", "", "  ", "    ", "\t", "> ", "- "]


def read(text, dialect=DIALECTS[0], stage="references", **options):
    types = frozenset(LINK_TYPES)
    options = {"format": "markdown", **options}
    return read_document(text, ParseOptions(types=types, dialect=dialect, stage=stage, main_text=False, **options))


def random_text(chance):
    pieces = (chance.choice(LINKS if chance.random() < 0.25 else OTHERS) for _ in range(16))
    return "".join(
        chance.choice(INDENTS) + piece.replace("N", str(100 + number)) + chance.choice("\n\n\n ")
        for number, piece in enumerate(pieces)
    )


def summary(document):
    facts = document.facts
    records = [
        (each.raw_href, each.resolved_url, each.type, each.line, each.column, each.anchor, each.ignored, each.syntax)
        for each in document.occurrences
    ]
    return records, document.fragment_ids, facts.source, facts.title, facts.awaits_content, bool(facts.text_length)


@pytest.mark.parametrize("dialect", DIALECTS, ids=lambda dialect: dialect.generator)
def test_the_stages_agree(dialect):
    chance = random.Random(1)
    for _ in range(200):
        text = random_text(chance)
        assert summary(read(text, dialect)) == summary(read(text, dialect, "explanation")), text


@pytest.mark.parametrize("dialect", DIALECTS, ids=lambda dialect: dialect.generator)
def test_a_link_starts_at_its_line_and_column(dialect):
    chance, count = random.Random(2), 0
    for _ in range(200):
        text = random_text(chance)
        for link in read(text, dialect).occurrences:
            number = link.raw_href.removeprefix("https://a.example/")
            if number.isdigit():
                forms = tuple(each.replace("N", number) for each in (*LINKS, "[t](N)"))
                assert text.split("\n")[link.line - 1][link.column - 1 :].startswith(forms), text
                count += 1
    assert count > 200


def test_text_without_links_is_left_out_only_of_a_repositorys_file():
    text = "First.\n\nSecond, with [a](a).\n\nThird."
    assert read(text).facts.text_length < read(text, None).facts.text_length == len("First. Second, with a. Third.")


def test_a_component_has_the_place_of_an_href_on_a_later_line():
    (link,) = read('    <Card title="é"\n      href="a" />', Dialect.of_file("a.mdx")).occurrences
    assert (link.line, link.column) == (2, 7)


def test_a_notebooks_link_has_no_column():
    text = json.dumps({"cells": [{"cell_type": "markdown", "source": "[a](a)"}]})
    assert [link.column for link in read(text, format="notebook").occurrences] == [None]
