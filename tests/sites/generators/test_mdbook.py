"""Links lead where mdBook makes them lead."""

from pathlib import Path

from support.checking import check, found
from support.command import write_tree
from support.moved_sources import fixed_after_moves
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


BOOK = {
    "book.toml": '[output.html]\nsmart-punctuation = true\n[output.html.redirect]\n"/b.html#old" = "a.html"',
    "src/SUMMARY.md": "- [A](a.md)\n- [B](b.md)\n- [G](<my guide/README.md>)\n- [Not yet written]()",
    "src/b.md": "# A --b\n\n{{#include ../parts/p.md}}\n\\{{#include no.md}}",
    "src/my guide/README.md": "# G",
    "src/unlisted.md": "# U",
    "parts/p.md": "## Shared",
    "README.md": "# R",
}


def test_only_the_summarys_chapters_are_built():
    assert_judged(
        BOOK,
        "src/a.md",
        good=["b.md#a-b", "b.md#shared", "my%20guide/index.md", "/b.html", "index.html"],
        bad=["unlisted.md", "my%20guide/README.md", "SUMMARY.md", "../README.md", "b.md#a---b", "/my%20guide/no.html"],
        unjudged=["b.md#old", "/neighbour/a.html"],
    )


def test_an_included_files_links_start_from_the_chapter():
    assert_judged(BOOK | {"src/a.md": "# A"}, "parts/p.md", good=["a.md", "#a-b"], bad=["../src/a.md", "p.md"])


def test_each_tag_names_a_file():
    tags = ["{{#include no.rs:2:4}}", "{{#rustdoc_include no.rs:all}}", "{{#playground no.rs editable}}"]
    assert_judged(BOOK, "src/a.md", good=["{{#include ../README.md:1}}"], bad=tags, form="{}")


def test_fix_follows_a_chapter_that_the_summary_does_not_name_yet():
    files = BOOK | {"src/a.md": "[x](b.md) [y](b.html)", "parts/p.md": "[x](a.md)"}
    after = fixed_after_moves(files, {"src/b.md": "src/né/b.md"})
    assert (after["src/a.md"], after["parts/p.md"]) == ("[x](né/b.md) [y](né/b.html)", "[x](../a.md)")
    assert "(né/b.md)" in after["src/SUMMARY.md"]


def test_fix_does_not_take_a_moved_chapters_link_for_one_to_itself():
    files = {"book.toml": "", "src/SUMMARY.md": "[A](README.md)\n[B](b/README.md)", "src/README.md": "# A"}
    fixed_after_moves(files | {"src/b/README.md": "[x](../index.md)"}, {"src/b/README.md": "src/b/c/README.md"})
    assert Path("src/b/c/README.md").read_text() == "[x](../../index.md)"


def test_tabs_leave_a_pages_anchors_judged():
    text = '{{#tabs }}\n{{#tab name="Rust" }}\nText.\n{{#endtab }}\n{{#endtabs }}\n'
    files = {"book.toml": "[preprocessor.tabs]", "src/b.md": text, "src/c.md": "{{#api tool}}"}
    assert_judged(files, "src/a.md", good=[], bad=["b.md#no"], unjudged=["b.md#tab-rust", "c.md#no"])


def test_a_redirect_must_lead_somewhere(tmp_path):
    config = '[output.html]\nsite-url = "/"\n[output.html.redirect]\n'
    config += '"/a.html" = "/guide/b.html"\n"/c.html" = "/guide/gone.html"\n'
    write_tree(tmp_path, {"book.toml": config, "src/guide/b.md": "B"})
    assert found(check(".")) == ["broken /src/guide/gone.html"]


def test_an_admonish_block_is_markdown(tmp_path):
    text = '```admonish note id="own"\n[a](gone.md)\n```\n\n[b](#own) [c](#admonition-note) [d](#no)\n'
    write_tree(tmp_path, {"book.toml": "[preprocessor.admonish]", "src/a.md": text})
    assert found(check(".")) == ["broken /src/gone.md", "missing-fragment /src/a.md#no"]


def test_the_books_own_preprocessor_may_look_a_title_up():
    files = {"book.toml": '[preprocessor.own]\ncommand = "cargo run"'}
    assert_judged(files, "src/a.md", good=[], bad=["#no"], unjudged=["#Length%20timer"])
