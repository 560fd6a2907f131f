"""What keeps the cost of reStructuredText proportional to its size changes nothing that docutils finds."""

import gc
import random
import tracemalloc
from itertools import groupby

import pytest
from docutils import frontend, utils
from docutils.parsers.rst import Parser, states

from link_harvest.errors import PageTooLargeError
from link_harvest.page.sources.rst import inline, lines, parser
from link_harvest.page.sources.rst.parts import folded
from support.reading import records

INLINE = [
    "*", "**", "`", "``", "_`", "|", "|_", "_", "__", "`_", "`__", " ", " ", " ", " ", "\n", "a", "name_", "[1]_",
    ":doc:", "\\", "\\ ", "'", "(", ")", ",", "-", " <u>", " <a_>", "http://a.b/c", "foo:bar", "a@b.cd", "`a <u>`_",
    "*e*", "é", "\xa0", "\t", "[#]_",
]  # fmt: skip
BLOCKS = [
    "", "", "", "", "{}", "{}", "- {}", "  {}", "   {}", "     {}", "1. {}", "Title\n=====", "-----", ".. _a:",
    ".. _b: u", ".. _name: a_", "__ u", ".. note:: {}", "   :name: a", ".. |s| replace:: {}", ":F: {}", "| {}",
    ".. [1] {}", "text::", "> quoted", ".. {}", "\n   -- {}", "-o  {}", "=== ===", "=== ===\n{} b\n=== ===",
    "+-----+---+\n|  a_ | é |\n+-----+---+\n| `b`_| c |\n+-----+---+", "|   {}",
]  # fmt: skip


def by_docutils_alone(text, monkeypatch):
    classes = tuple(type(each.__name__, (parser._InertDirectives, each), {}) for each in states.state_classes)
    inliner, settings = states.Inliner(), frontend.get_default_settings(Parser)
    inliner.interpreted = inline._role
    settings.report_level = settings.halt_level = 5
    plain, document = Parser(inliner=inliner), parser._Document(settings, utils.new_reporter("", settings), source="")
    plain.state_classes = classes
    with monkeypatch.context() as patch:
        patch.setattr(parser, "_state_classes", lambda: classes)
        patch.setattr(states.RSTState, "nested_sm_cache", [])
        plain.parse(text, document)
    return folded(document.children).parts


def joined(parts):
    groups = groupby(filter(None, parts), lambda part: isinstance(part, str))
    return ["".join(group) if is_html else list(group) for is_html, group in groups]


@pytest.mark.parametrize("seed", range(3))
def test_the_parts_are_those_of_docutils_alone(monkeypatch, seed):
    monkeypatch.setattr(lines, "_MOST_COPIED", seed)
    monkeypatch.setattr(inline, "_MOST_UNFOLDED", seed)
    chance = random.Random(seed)

    def words(most):
        return "".join(chance.choices(INLINE, k=chance.randrange(most)))

    for _ in range(50):
        blocks = [chance.choice(BLOCKS).format(words(6)) for _ in range(40)]
        text = "\n".join([f"Text {words(60)}\n", *blocks])
        assert joined(parser.parse_rst(text)) == joined(by_docutils_alone(text, monkeypatch)), text


@pytest.mark.parametrize(
    "block", ["- a\n\nb\n\n", "- a\n", ".. note:: a\n\n", "Same\n====\n\n", "*a* `b ", "`a <b>`_ ", " a\n\n -- b\n\n"]
)
def test_finished_nodes_are_freed_without_the_collector(block):
    def peak(count):
        tracemalloc.start()
        gc.disable()
        try:
            parser.parse_rst(block * count)
            return tracemalloc.get_traced_memory()[1]
        finally:
            gc.enable()
            tracemalloc.stop()

    parser.parse_rst(block)
    assert (peak(400) - peak(200)) / 200 < 1200  # bytes; one element takes about 900


def test_a_paragraph_may_have_any_number_of_bare_urls():
    assert len(records("https://a.example/ " * 2000, format="rst")) == 2000


def test_a_long_run_without_spaces_is_refused_only_where_markup_is_looked_for():
    with pytest.raises(PageTooLargeError, match="no space"):
        records("*a*," * 6000, format="rst")
    data = "data:," + "a/" * 20_000
    assert len(records(f"{'字' * 30_000} `a link <{data}>`_\n\n.. _b: {data}\n\n::\n\n  {data}", format="rst")) == 1


def test_a_link_with_a_tab_has_its_own_line():
    assert [each.line for each in records("Text\n`a\tb <c>`_", format="rst")] == [2]
