"""Links lead where Mintlify makes them lead."""

import json

import pytest

from support.navigation import after_moves, dead_entries
from support.sources import HEADINGS, assert_judged


def config(*pages, **settings):
    return json.dumps({"navigation": {"groups": [{"group": "Group", "pages": pages}]}, **settings})


def test_pages_and_redirects():
    redirects = [
        {"source": "/old", "destination": "/guide/install"},
        {"source": "/v1/:rest*", "destination": "/:rest*"},
    ]
    files = {
        "docs.json": config(redirects=redirects),
        ".mintignore": "drafts/",
        "guide/install.mdx": HEADINGS.replace("{#own}", "(old)"),
        "guide/more/index.md": "",
        "guide/README.md": "",
        "drafts/a.mdx": "",
        "snippets/a.mdx": "",
        "img/a.png": "",
    }
    assert_judged(
        files,
        "guide/index.mdx",
        good=["/guide/install#usage-2", "./install", "./install.mdx", "guide/install/", "/guide/more/index", "/",
              "/guide/install.md#named-(old)", "/old#usage", "![x](../img/a.png)", "![x](/img/a.png)"],
        bad=["install", "/guide/Install", "/guide/install#usage-1", "/guide/README", "/drafts/a", "/snippets/a",
             "/old#no", "![x](/img/gone.png)", '<Card href="/gone" />'],
        unjudged=["/v1/a/b", "/guide/install.html"],
    )  # fmt: skip


def test_pages_from_the_description_of_an_api():
    files = {
        "docs.json": config({"group": "API", "openapi": {"source": "api.yaml", "directory": "rest"}}),
        "api.yaml": "paths: {/a: {get: {x-mint: {href: /own/place}}}}",
        "get.mdx": "---\nopenapi: GET /a\n---",
    }
    unjudged = ["/rest/a/b", "/own/place", "/get#body-name"]
    assert_judged(files, "a.mdx", good=["/get"], bad=["/api-reference/a", "/own/other", "/get#no"], unjudged=unjudged)


def test_snippets():
    files = {
        "docs.json": config(),
        "guide/a.mdx": 'import Shared from "/snippets/a.mdx";\n\n<Shared />\n\n'
        '<Snippet file="b" />\n\n[x](#one) [x](#two) [x](#no)',
        "snippets/a.mdx": "## One\n\n[x](./a) [x](/nowhere) [x](#two)",
        "c.mdx": 'import B from "/snippets/gone.mdx";\n\n<Snippet file="lost.mdx" />',
        "_snippets/b.mdx": "## Two",
    }
    assert dead_entries(files) == ["a.mdx #no", "a.mdx /nowhere", "c.mdx /snippets/gone.mdx", "c.mdx lost.mdx"]


def test_navigation_with_references():
    inner = {"group": "Inner", "root": "no-root", "pages": {"$ref": "menus/a.json"}}
    files = {
        "docs.json": config(
            "a", "b", "gone", "GET /a", "api.json POST /a", inner, {"$ref": "lost.json"}, favicon="/a.ico"
        ),
        "menus/a.json": json.dumps(["a", "missing", {"$ref": "b.json"}]),
        "menus/b.json": json.dumps({"group": "Last", "pages": ["README", {"$ref": "a.json"}]}),
        "a.mdx": "",
        "b/index.mdx": "",
        "README.md": "",
    }
    in_config = [f"docs.json {each}" for each in ("/a.ico", "gone", "lost.json", "no-root")]
    assert dead_entries(files) == ["a.json missing", "b.json README", *in_config]


@pytest.mark.parametrize("name", ["docs.json", "mint.json"])
def test_a_move_is_fixed(name):
    def tree(path):
        redirects = [{"source": "/older", "destination": f"/{path}"}]
        return {name: config(path, redirects=redirects), "a.mdx": f'[x](/{path}#usage) <Card href="./{path}" />'}

    assert after_moves(tree("old") | {"old.mdx": HEADINGS}, {"old.mdx": "guide/new.mdx"}) == tree("guide/new")


def test_a_bare_path_may_start_from_the_root():
    files = {"docs.json": config(), "help/b.mdx": ""}
    assert_judged(files, "docs/a.mdx", good=[], bad=["help/gone"], unjudged=["help/b"])


def test_a_snippets_headings_leave_the_other_anchors_judged():
    page = "import Note from '/snippets/note.mdx'\n\n<Note />"
    files = {"docs.json": config(), "snippets/note.mdx": "## Support", "b.mdx": page}
    assert_judged(files, "a.mdx", good=["/b#support"], bad=["/b#no"])
