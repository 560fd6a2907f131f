"""Links lead where mdBook makes them lead."""

from support.sources import HEADINGS, assert_judged


def test_mdbook():
    files = {
        "book.toml": '[book]\nsrc = "text"',
        "text/guide/README.md": "# G",
        "text/install.md": HEADINGS + "# A --b",
    }
    assert_judged(
        files,
        "text/links.md",
        good=[
            "install.md#usage-1",
            "install.html#own",
            "install.md#a-b",
            "guide/index.html",
            "guide/index.md",
            "guide/",
        ],
        bad=["instal.md", "instal.html", "guide/README.html", "install.md#no"],
        unjudged=["print.html", "../std/index.html"],
    )
