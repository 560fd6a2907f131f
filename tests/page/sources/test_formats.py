"""Each source format and Markdown dialect gives its links, on their own lines."""

import json
import random

import pytest

import link_harvest
from link_harvest.errors import PageTooLargeError
from link_harvest.model.documents import ParseOptions
from link_harvest.model.records import LINK_TYPES
from link_harvest.model.sources import Dialect
from link_harvest.page.reader import read_document
from support.checking import check, finding, found
from support.command import write_tree


def read(text, form="markdown", dialect=None):
    options = ParseOptions(url="https://a.example/", format=form, types=frozenset(LINK_TYPES), dialect=dialect)
    return read_document(text, options).occurrences


def placed(*arguments):
    return [(link.raw_href, link.line) for link in read(*arguments)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('!!! note "[t](t)"\n\n    [a](a)\n\n        [code](no)\n\n[b](b)', [("t", 1), ("a", 3), ("b", 7)]),
        ('- x\n\n    === "Tab"\n\n        ???+ tip\n\n            [a](a)', [("a", 7)]),
        ("Text\n\n    [code](no)", []),
        ('- !!! note "[t](t)"\n\nText\n    !!! note [a](a)', [("t", 1), ("a", 4)]),
        ("```\n!!! note\n$$\n:::{tip}\n```\n[a](a)\n\n$$\n\n:::", [("a", 6)]),
        ("[a][in]\n\n:::{note}\n[b][out]\n\n[in]: a\n:::\n\n[out]: b", [("a", 1), ("b", 4)]),
        ("<div markdown>\n[a](a)\n</div>", [("a", 2)]),
        ("````{note}\n:class: x\n\n[a](a)\n```{tip} [b](b)\n```\n````\n[c](c)", [("a", 4), ("b", 5), ("c", 8)]),
        ("> ```{note}\n> [a](a)\n> ```", [("a", 2)]),
        ("```{r}\nf[[1]](x)\n```\n:::{code-block}\n[no](no)\n:::", []),
        ("```{figure} a.png\n---\ntarget: b\n---\n[c](c)\n```", [("a.png", 1), ("b", 3), ("c", 5)]),
        ("```{toctree}\n:glob:\n\na\nB <b>\nc/*\n```\n{doc}`D <d>` {func}`f`", [("a", 4), ("b", 5), ("d", 8)]),
        ('[a]({{< ref "a b.md" >}}) <a href="{% link c.md %}">c</a>', [("a b.md", 1), ("c.md", 1)]),
        ("{% highlight md %}\n[no](no)\n{% endhighlight %}\n[a](a)", [("a", 4)]),
        ("$f[h](t)$ and $$g[i](u)$$\n\n$$\n- a[j](v)\n$$\n[a](a)", [("a", 6)]),
        ("$$\nM[i](j)\n\nN[k](l)\n$$\n[a](a)\n\n$$\n\n[b](b)\n\n$$x$$", [("a", 6), ("b", 10)]),
        ("[a](a) {% comment %}[no](no){% endcomment %} [b](b)", [("a", 1), ("b", 1)]),
        (r"\(f[h](t)\) \\[ g[i](u) \\] \begin{align}x_{1}[j](v)\end{align}", []),
        (r"\([a](a)\) \[[b](b)\] \(see[c](c.md)\)", [("a", 1), ("b", 1), ("c.md", 1)]),
        ("$5, see [plan](x.md) or pay $6", [("x.md", 1)]),
        ("[$5](a) or [6$](b), US$7 ([c](c))/$HOME", [("a", 1), ("b", 1), ("c", 1)]),
        (
            'URLs must begin with "https://", as in http://host:port or https://... but not <http://[>',
            [("http://[", 1)],
        ),
        ('<Card title="T"\n  href="a">\n\nOne.\n\nTwo.\n\n</Card> <Card :href="no" />', [("a", 2)]),
    ],
)
def test_markdown_extensions(text, expected):
    assert placed(text) == expected


def test_a_myst_comment_holds_no_link():
    text = "% [a](a)\n\n[b](b)"
    assert (placed(text, "markdown", Dialect(generator="sphinx")), len(placed(text))) == ([("b", 3)], 2)


def test_mdx():
    text = """\
import A from 'https://no.example/a.js'

<Tabs>
    <Tab label="[no](no)">
        [a](a)
    </Tab>
</Tabs>
<Card
  icon={<Icon size={{ x: 1 }} />}
  href={"b"}
>
  Text
</Card>

{/* [no](no)

[no](no) */}
<Link to="c">https://no.example/</Link>
"""
    assert placed(text, "markdown", Dialect.of_file("a.mdx")) == [("a", 5), ("b", 10), ("c", 18)]


def test_a_component_may_spread_its_properties():
    text = '<Card lang={lang} {...props} />\n\n<Card {...props} href="a" />'
    assert placed(text, "markdown", Dialect.of_file("a.mdx")) == [("a", 3)]


def test_indentation_in_mdx_keeps_lists_and_fences():
    text = "<Tabs>\n    - One\n        - [a](a)\n\n    ```\n    [no](no)\n\n    ```\n    [b](b)\n\n>     [c](c)"
    links = read(text, "markdown", Dialect.of_file("a.mdx"))
    assert [(link.raw_href, link.line) for link in links] == [("a", 3), ("b", 9), ("c", 11)]
    assert links[0].context_kind == "list-item"


def test_directives_that_never_close_are_refused():
    with pytest.raises(PageTooLargeError, match="nests its directives"):
        read(":::{note}\n" * 40)


RST = """\
Title `in it <1>`_
==================

A paragraph, with ``https://code.example/`` and
`a link over
two lines <5>`_, named_, `an alias`_, anonymous__ and
https://bare.example/7. URLs begin with "https://". See `Title in it`_.

.. _named: 6a
.. _an alias: named_
__ 6b

.. note:: :doc:`13` and :py:class:`no`.

   .. figure:: 15.png
      :target: 16

      `Caption <18>`_

.. code-block:: rst

   `no <no>`_

+-----------+----------+
| a         | `b <25>`_|
| `c <26>`_ |          |
+-----------+----------+

.. |badge| image:: 29.svg
.. raw:: html

   <a href="32">raw</a>

.. toctree::
   :hidden:

   37

.. A comment, `no <no>`_.
"""


def test_restructuredtext():
    assert placed(RST, "rst") == [
        ("1", 1), ("5", 5), ("6a", 6), ("6a", 6), ("6b", 6), ("https://bare.example/7", 7), ("#title-in-it", 7),
        ("13", 13), ("15.png", 15), ("16", 16), ("18", 18), ("26", 26), ("25", 25), ("29.svg", 29), ("32", 32),
        ("37", 37),
    ]  # fmt: skip
    (link,) = read("Part\n====\n\nOne. See `the guide <a>`_ first. Two.", "rst")
    assert (link.anchor, link.context, link.heading) == ("the guide", "See the guide first.", "Part")


def test_restructuredtext_reads_no_other_file(tmp_path):
    other = write_tree(tmp_path, {"a": '`a <a>`_ <a href="a">a</a>'}) / "a"
    text = f".. include:: {other}\n\n.. raw:: html\n   :file: {other}\n\n.. csv-table::\n   :file: {other}\n"
    assert [(link.attribute, link.resolved_url) for link in read(text, "rst")] == [("include", None)]


def test_restructuredtext_lines_are_right_in_any_mix_of_blocks():
    pieces = [
        "`a <{}>`__", "- `a <{}>`__", "  `a <{}>`__", "", "", ".. note:: `a <{}>`__", "   :doc:`{}`", "============",
        ":Field: `a <{}>`__", ".. image:: {}", "| `a <{}>`__", ".. [1] `a <{}>`__", "text::", ".. own::", "\f",
    ]  # fmt: skip
    chance, count = random.Random(1), 0
    for _ in range(60):
        lines = [chance.choice(pieces).format(number) for number in range(1, 25)]
        links = [(int(href), line) for href, line in placed("\n".join(lines), "rst") if href.isdigit()]
        assert [line for _, line in links] == [number for number, _ in links], lines
        count += len(links)
    assert count > 300


CELLS = [
    {"cell_type": "markdown", "source": ["# My Title\n", "\n", "[a](a) ", "\n```\n", "unclosed"]},
    {"cell_type": "code", "source": ["# [no](no)"], "outputs": [{"text": "[no](no)"}]},
    {"cell_type": "markdown", "source": "One string.\n\n[b](b) [c](#My-Title)"},
    {"cell_type": "markdown", "source": []},
    {"source": ["x\r\n", "![d](d)\r\n"], "cell_type": "markdown"},
]


@pytest.mark.parametrize("indent", [None, 1])
def test_a_notebooks_links_have_the_lines_of_its_json(indent):
    text = json.dumps({"cells": CELLS}, indent=indent)
    links = placed(text, "notebook")
    assert [href for href, _ in links] == ["a", "b", "#My-Title", "d"]
    assert all(f"]({href})" in text.split("\n")[line - 1] for href, line in links)


def test_check_and_extract_read_each_format(tmp_path):
    files = {
        "a.rst": "Text.\n\n`x <gone.png>`_",
        "b.ipynb": json.dumps({"cells": [{"cell_type": "markdown", "source": ["[x](gone.png)"]}]}).replace(
            "[{", "[\n\n{"
        ),
        "c.qmd": "```{r}\n```\n[x](gone.png)",
        "d.Rmd": "Text.\n\n[x](gone.png)",
        "e.mdx": '<Tabs>\n\n    <Card href="gone.png" />',
        "llms.txt": "# Site\n\n- [x](gone.png)",
        "other.txt": "[x](gone.png)",
    }
    places = finding(check(write_tree(tmp_path, files)), "broken").occurrences
    assert [(place.file.rpartition("/")[2], place.line) for place in places] == [(name, 3) for name in list(files)[:-1]]
    assert [[link.line for link in result.links] for result in link_harvest.extract_many([tmp_path])] == [[3]] * 6


@pytest.mark.parametrize(("text", "cause"), [('<<<<<<< HEAD\n{"cells": []}', "not valid JSON"), ("[1]", "no cells")])
def test_a_damaged_notebook_is_an_error_that_says_why(tmp_path, text, cause):
    write_tree(tmp_path, {"a.ipynb": text, "b.md": "Text"})
    assert cause in finding(check(tmp_path), "broken").message
    assert cause in link_harvest.extract_file(tmp_path / "a.ipynb").findings[0].message


@pytest.mark.parametrize(
    ("name", "text", "labels"),
    [
        ("a.md", "See\n[the guide][missing] and [setup][].", ["missing", "setup"]),
        ("a.md", "a[i][j], m [i][j], [a-z][0-9], [1][2], `[code][no]`, \\[escaped][no] and f(x)[one][two]", []),
        ("a.md", "[Fine][ref], a[one][two] and\n[x][gone].\n\n[ref]: a.md", ["gone"]),
        ("a.md", '[Defined there][ref]\n\n--8<-- "links.md"', []),
        ("a.rst", "A name_ in prose, and\n`a phrase`_.", ["a phrase"]),
    ],
)
def test_a_reference_with_no_definition_is_a_notice(tmp_path, name, text, labels):
    result = check(write_tree(tmp_path, {name: text}))
    assert result.ok
    assert {each.kind for each in result.findings} <= {"undefined-reference"}
    assert [(place.raw_href, place.line) for each in result.findings for place in each.occurrences] == [
        (label, 2) for label in labels
    ]
    assert not {link.raw_href for link in link_harvest.extract_file(tmp_path / name).links} & set(labels)


def test_a_link_can_be_ignored_in_each_formats_own_comment(tmp_path):
    files = {
        "a.rst": ".. link-harvest-ignore\n\n`x <gone-1>`_\n\n`x <gone-2>`_",
        "b.mdx": "{/* link-harvest-ignore */}\n[x](gone-3.md)\n[x](gone-4.md)",
    }
    assert found(check(write_tree(tmp_path, files))) == ["broken /gone-2", "broken /gone-4.md"]


@pytest.mark.parametrize(
    "text",
    ["|a|\n|-|\n" + "|b|\n" * 600, "|a" * 20 + "\n" + "|-" * 20 + "\nb" * 20, "\n" * 1001, "- " * 3100, "*a* " * 1600],
    ids=range(5),
)
def test_markdown_with_too_many_parts_is_refused(text, monkeypatch):
    monkeypatch.setattr("link_harvest.page.markdown.size.MAX_MARKDOWN_PARTS", 1000)
    with pytest.raises(PageTooLargeError, match="--max-page-links"):
        read(text)
    assert read_document(text, ParseOptions(format="markdown", max_links=5_000_000)).occurrences == []
