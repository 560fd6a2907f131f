"""Links lead where Sphinx makes them lead."""

from pathlib import Path

from support.moved_sources import fixed_after_moves
from support.sources import HEADINGS, assert_judged

SPHINX = {
    "docs/conf.py": "import gone\nextensions = ['myst_parser']\nhtml_static_path = ['_static']",
    "docs/install.md": "(Install-Label)=\n" + HEADINGS,
    "docs/other.rst": ".. _other label:\n\nWhat's new\n==========\n",
    "docs/_static/a.txt": "",
    "docs/a.png": "",
}


def test_sphinx():
    assert_judged(
        SPHINX | {"docs/Makefile": "all:\n\tsphinx-build -b dirhtml . out"},
        "docs/sub/links.rst",
        good=[":doc:`../install`", ":doc:`x </other>`", ":ref:`Other Label`", ":ref:`install-label`",
              ":download:`/a.png`", "../other.html#what-s-new", "../install.html#install-label", "../_static/a.txt",
              ":ref:`genindex`", ":doc:`../../other`", "../../other/"],
        bad=[":doc:`install`", ":ref:`gone`", ":download:`a.png`", "../other.rst", "../other.html#whats-new"],
        unjudged=[":doc:`python:tutorial`", "../genindex.html"],
        form="`x <{}>`__",
    )  # fmt: skip


def test_myst():
    good = ["install.md#set-up--run", "install.md#set-up-run", "other", "/other.rst", "install-label", "#install-label"]
    bad = ["instal.md", "instal", "install.md#no", "#no", "![x](gone.png)"]
    assert_judged(SPHINX, "docs/links.md", good=good, bad=bad, unjudged=["package.Class"])


def test_a_label_may_come_from_an_extension():
    files = {"docs/conf.py": "extensions = []\nif True:\n    extensions.append('sphinx.ext.autodoc')"}
    assert_judged(files, "docs/a.rst", good=[], bad=[":doc:`gone`"], unjudged=[":ref:`in-a-docstring`"])


def test_an_excluded_document_is_not_built():
    files = SPHINX | {"docs/conf.py": "exclude_patterns = ['other.*']"}
    assert_judged(files, "docs/a.rst", good=[":doc:`install`"], bad=[":doc:`other`", "`x <install/>`__"])
    files = {"docs/conf.py": "exclude_patterns = []\nif quick:\n    exclude_patterns.append('other.rst')"}
    assert_judged(files, "docs/a.rst", good=[], bad=[], unjudged=[":doc:`other`"])


def test_myst_includes_a_file_from_outside_the_sources():
    files = {"docs/source/conf.py": "extensions = ['myst_parser']", "docs/source/b.md": "# B"}
    files["docs/source/a.md"] = "```{include} /../../parts/p.md\n```\n\n```{literalinclude} conf.py\n```"
    assert_judged(files, "parts/p.md", good=["[x](b.md)", "{doc}`b`"], bad=["{doc}`no`", "[x](p.md)"], form="{}")
    assert_judged({}, "docs/source/c.md", good=[], bad=["```{literalinclude} no.py"], form="{}", target="docs")


def test_fix_writes_a_documents_name_without_escapes():
    files = {"docs/conf.py": "", "docs/b.rst": "B\n=\n", "docs/a.rst": ":doc:`b`\n\n.. toctree::\n\n   b\n"}
    after = fixed_after_moves(files, {"docs/b.rst": "docs/é b.rst"})
    assert after["docs/a.rst"] == ":doc:`é b`\n\n.. toctree::\n\n   é b\n"


def test_a_label_may_be_in_a_docstring():
    files = {"docs/conf.py": "extensions = ['sphinx.ext.autodoc']", "tool/__init__.py": '"""\n.. _inner:\n\nA\n=\n"""'}
    assert_judged(files, "docs/a.rst", good=[], bad=[":ref:`gone`"], unjudged=[":ref:`inner`"])


def test_docstrings_may_be_in_another_repository():
    files = {"docs/conf.py": "extensions = ['sphinx.ext.autodoc']"}
    assert_judged(files, "docs/a.rst", good=[], bad=[], unjudged=[":ref:`inner`"])


PARTS = {
    "docs/conf.py": "html_extra_path = ['../src/key.html']",
    "src/key.html": "Key",
    "docs/use/page.rst": "Page\n====\n\nText of its own, by which it is known.\n\n.. include:: parts/a.rst.inc\n",
    "docs/use/parts/a.rst.inc": ".. include:: parts/b.rst.inc\n",
    "docs/use/parts/b.rst.inc": ".. _inner:\n\nInner\n-----\n",
}


def test_nested_parts_have_labels_and_links():
    assert_judged(PARTS, "docs/a.rst", good=[":ref:`inner`"], bad=[], unjudged=["key.html"], form="`x <{}>`__")
    Path("docs/a.rst").unlink()
    assert_judged(PARTS, "docs/use/parts/b.rst.inc", good=[":doc:`page`"], bad=[":ref:`gone`", ":doc:`../page`"])


def test_a_nested_include_starts_from_the_page_that_moved():
    fixed = fixed_after_moves(PARTS, {"docs/use/page.rst": "docs/page.rst"})
    assert fixed["docs/use/parts/a.rst.inc"] == ".. include:: use/parts/b.rst.inc\n"
