"""docsify's rules, as benchmarks/projects/docsify.py finds them in a browser."""

import shutil
from pathlib import Path

import pytest

from support.checking import check
from support.command import write_tree
from support.repositories import move, repository
from support.sources import HEADINGS, assert_judged


def site(settings="", **more):
    home = f'<div id="app"></div><script>const a = {{ext: ".no"}}; window.$docsify = {{{settings}}}</script>'
    pages = {"docs/README.md": "# Home", "docs/guide/README.md": "", "docs/guide/install.md": HEADINGS}
    return {"docs/index.html": home, "docs/guide/a.png": "", "docs/file.pdf": "", **pages, **more}


def test_a_link_is_a_route_from_the_top():
    assert_judged(
        site(**{"docs/guide/_sidebar.md": "[x](guide/install)"}), "docs/guide/page.md",
        good=["guide/install.md", "/guide/install?id=set-up--run", "guide/install#Usage-1", "guide/install#_2-ways",
              "/", "guide/", "?id=home", "../guide/install", "![x](a.png)", "![x](/a.png)",
              "#/guide/install ':ignore'", '<a href="#/guide/install?id=usage">x</a>', '<img src="guide/a.png">',
              "gone ':disabled'", "file.pdf ':ignore'"],
        bad=["install.md", "guide", "guide/install/", "guide//", "guide/install?id=gone", "#/guide/install", "file.pdf",
             "![x](guide/a.png)", '<a href="#/gone">x</a>', '<a href="/guide/install">x</a>', "gone.pdf ':ignore'"],
        unjudged=['<img src="/project/a.png">'],
    )  # fmt: skip


@pytest.mark.parametrize(
    ("settings", "good", "bad", "unjudged"),
    [
        ("relativePath: true", ["install", "../README.md", "/guide/install"], ["guide/install"], []),
        ("basePath: 'guide/'", ["install"], ["guide/install"], []),
        ("basePath: '/project/guide/'", ["install"], ["guide/install"], []),
        ("homepage: 'guide/install.md'", ["/?id=usage"], ["/?id=home"], []),
        ("alias: {'/old/(.*)': '/guide/$1', '/log': 'https://a.example/x'}", ["old/install"], ["old/gone"], ["log"]),
        ("alias: {'/short': '/guid%65/install'}", ["short"], [], []),
        ("fallbackLanguages: ['de']", ["de/guide/install"], ["fr/guide/install", "de/gone"], []),
        ("noCompileLinks: ['.*pdf'], routes: {'/made/.*': f}", ["file.pdf"], ["gone.pdf"], ["made/x"]),
        ("relativePath: isLocal()", ["install.md", "guide/install.md"], ["gone.md"], ["gone"]),
        ("markdown: {renderer: {link() {}}}", ["guide/install"], [], ["gone"]),
    ],
)
def test_settings(settings, good, bad, unjudged):
    assert_judged(site(settings), "docs/guide/page.md", good=good, bad=bad, unjudged=unjudged)


def test_a_sidebars_relative_link_must_work_on_each_page_that_shows_it():
    good = ["/guide/install", "/README.md", "#usage"]
    assert_judged(site("relativePath: true"), "docs/_sidebar.md", good=good, bad=["guide/install", "#/guide/"])


def test_an_included_file_is_part_of_its_page():
    files = site(**{"docs/parts/note.md": "## Note\n\n![x](a.png)", "docs/guide/a.js": ""})
    good = ["../parts/note.md ':include'", "#note", "a.js ':include :type=code'"]
    assert_judged(files, "docs/guide/page.md", good=good, bad=["gone.js ':include'", "#gone"])


def test_the_folder_needs_no_browser():
    write_tree(
        Path.cwd(), site(**{"docs/index.html": '<div id="app"></div><script src="//a.example/docsify.js"></script>'})
    )
    assert check("docs", render="never").ok


def test_a_file_of_a_served_repository_may_be_meant_for_the_code_host():
    files = {
        "a/listed.md": "",
        "index.html": "<script>$docsify = {}</script>",
        "_sidebar.md": "[x](a/listed)",
        "a/b.md": "",
    }
    assert_judged(files, "a/unlisted.md", good=["b.md"], bad=["gone.md"])
    Path("a/unlisted.md").unlink()
    assert_judged(files, "a/listed.md", good=["a/b.md"], bad=["b.md"])


def test_links_follow_a_move(tmp_path):
    links = '[a](guide/{0}.md) [b](/guide/{0}?id=usage) <a href="#/guide/{0}?id=usage">c</a>\n'
    shutil.rmtree(".git")
    repository(
        tmp_path,
        site(
            "fallbackLanguages: ['de']",
            **{"docs/_sidebar.md": links.format("install"), "docs/de/a.md": "[a](/de/guide/install)"},
        ),
    )
    move(tmp_path, "docs/guide/install.md", "docs/guide/setup.md")
    assert check(".", fix=True).ok
    assert Path("docs/_sidebar.md").read_text() == links.format("setup")
    assert Path("docs/de/a.md").read_text() == "[a](/de/guide/setup)"
