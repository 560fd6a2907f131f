"""Links lead where Sphinx makes them lead."""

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
        SPHINX,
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
