"""Links lead where Docusaurus makes them lead."""

from pathlib import Path

import pytest

from support.checking import check
from support.command import write_tree
from support.repositories import git, repository
from support.sources import HEADINGS, assert_judged


def test_docusaurus_with_its_docs_beside_it():
    files = {
        "website/docusaurus.config.js": "module.exports = { baseUrl: '/p/', presets: [['classic', /** @type {X} */ ({\n"
        "docs: { path: '../docs', editUrl: ({docPath}) => `x/${docPath}` } })]],\n"
        "plugins: [['@docusaurus/plugin-content-docs', { id: 'api', path: 'api', routeBasePath: 'reference' }]] }",
        "website/static/img/a.png": "",
        "website/src/pages/index.js": "",
        "website/src/pages/about.md": "# About",
        "website/blog/2024-01-02-news.md": "# News",
        "website/api/calls.md": "# Calls",
        "docs/01-guide/02-install.mdx": "import Tabs from '@theme/Tabs'\n\n" + HEADINGS,
        "docs/01-guide/index.md": "# Guide",
        "docs/01-guide/renamed.md": "---\nid: other\n---\n",
        "docs/moved.md": "---\nslug: /elsewhere\n---\n",
    }
    assert_judged(
        files,
        "docs/01-guide/links.md",
        good=["./install#set-up--run", "02-install.mdx#own", "/docs/guide/install/", "/docs/guide", "other", "moved.md",
              "../elsewhere", "/", "/about", "/blog/2024/01/02/news", "/reference/calls", "![x](/img/a.png)",
              "![x](@site/static/img/a.png)", "<Link to='/docs/guide/other'>x</Link>"],
        bad=["./instal", "./02-install", "./renamed", "../moved", "./moved.md", "./install#no", "/gone",
             "![x](/img/gone.png)", "<Card icon={<A b={{c: 1}} />} href={'/docs/gone'} />"],
        unjudged=["/#hero", "/blog/tags/a", "/docs/category/guide", "<img src={require('./a.png')} />"],
        target="docs",
    )  # fmt: skip


def test_docusaurus_with_versions():
    files = {
        "docusaurus.config.ts": "export default { title: 'T' } satisfies Config",
        "versions.json": '["2.0", "1.0"]',
        "versioned_docs/version-2.0/two.md": "2",
        "versioned_docs/version-1.0/one.md": "1",
        "docs/next.md": "3",
    }
    assert_judged(files, "docs/a.md", good=["next", "/docs/two", "/docs/1.0/one"], bad=["two", "/docs/one", "/docs/a"])


DRAFT = "---\ndraft: true\n---\n"
FRENCH = "i18n/fr/docusaurus-plugin-content-docs/current"


def config(settings="", docs="", base="'/'"):
    preset = f"presets: [['classic', {{ docs: {{ {docs} }} }}]]"
    text = f"module.exports = {{ url: 'https://d.example', baseUrl: {base}, {preset},\n{settings} }}"
    return {"docusaurus.config.js": text}


def errors():
    found = [place for each in check(".").findings if each.severity == "error" for place in each.occurrences]
    return sorted((Path(place.file).name, place.raw_href) for place in found)


def test_pages_that_are_not_published():
    files = config(docs="exclude: ['old/**', '**/_*.{md,mdx}']") | {
        "docs/draft.md": DRAFT,
        "docs/quiet.md": "---\nunlisted: true\n---\n",
        "docs/old/b.md": "B",
        "docs/_part.md": "Part",
        "blog/post.md": "Post",
    }
    assert_judged(
        files,
        "docs/a.md",
        good=["quiet.md", "/blog/post", "@site/blog/post.md", "https://d.example/docs/quiet"],
        bad=["draft.md", "/docs/draft", "old/b", "./_part.md", "../blog/post.md", "https://d.example/docs/gone"],
    )


@pytest.mark.parametrize(
    ("setting", "good", "bad"),
    [
        ("", ["b", "/docs/b/"], ["../b", "/docs/b.html"]),
        ("trailingSlash: true", ["../b", "/docs/b"], ["b", "/docs/b.html"]),
        ("trailingSlash: false", ["b", "/docs/b.html"], ["../b"]),
        ("plugins: [['client-redirects', { fromExtensions: ['html'] }]]", ["/docs/b.html"], ["/docs/c.html"]),
    ],
)
def test_the_endings_of_routes(setting, good, bad):
    assert_judged(config(setting) | {"docs/b.md": "B"}, "docs/a.md", good=good, bad=bad)


def test_a_number_prefix_and_a_dated_post():
    files = config() | dict.fromkeys(["docs/1-2-b.md", "docs/01 - 2fa.md", "blog/news/2024-01-02-c/index.md"], "Text")
    assert_judged(files, "docs/a.md", good=["1-2-b", "2fa", "/blog/2024/01/02/news/c"], bad=["2-b", "/blog/news/c"])


def test_what_a_computed_value_or_a_plugin_may_move_is_not_judged():
    files = config("plugins: ['showcase', ['client-redirects', { redirects: [{ from: '/docs/old', to: '/docs/b' }] }]]",
                   "routeBasePath: process.env.ROUTE")  # fmt: skip
    unjudged = ["/manual/b", "/showcase", "/docs/old"]
    assert_judged(files | {"docs/b.md": "B"}, "docs/a.md", good=["b"], bad=["gone", "gone.md"], unjudged=unjudged)


def test_a_version_that_is_not_built_or_that_a_script_writes():
    files = config(docs="lastVersion: 'current', onlyIncludeVersions: ['current', '2']") | {
        "versions.json": '["2", "1"]',
        "versioned_docs/version-1/b.md": "B",
    }
    assert_judged(files, "docs/a.md", good=["/docs/a"], bad=["/docs/1/b"], unjudged=["/docs/2/any"])


def test_a_translation_falls_back_to_the_original():
    files = config("i18n: { defaultLocale: 'en', locales: ['en', 'fr', 'de'] }") | {
        "docs/a.md": "A",
        "docs/b.md": "## English",
        "docs/c.md": "## English",
        f"{FRENCH}/c.md": "## Français",
        "static/d.png": "",
    }
    assert_judged(
        files,
        f"{FRENCH}/a.md",
        good=["b#english", "b.md", "./c.md#français", "/docs/c#français", "/fr/docs/b", "![x](/d.png)"],
        bad=["./b.md", "/docs/c#english", "/docs/gone"],
    )


def test_a_page_that_is_not_translated_is_built_in_each_language():
    files = config("i18n: { defaultLocale: 'en', locales: ['en', 'fr', 'de'] }", base="'/p/'")
    files |= dict.fromkeys(["docs/b.md", "docs/c.md", f"{FRENCH}/c.md"], "Text")
    good = ["./b.md", "c.md", "/docs/c"]
    assert_judged(files, "docs/a.md", good=good, bad=["./c.md", "/p/docs/b"], unjudged=["/de/docs/any"])


def test_a_partials_files_start_from_itself_and_its_urls_from_the_page():
    files = config() | {
        "docs/guide/a.mdx": "import Part from '@site/docs/_parts/part.mdx'\n\n## Own\n\n<Part />\n\n[x](#shared)",
        "docs/guide/b.md": "B",
    }
    assert_judged(files, "docs/_parts/part.mdx", good=["../guide/b.md", "b", "#own", "<h2 id='shared'>x</h2>"],
                  bad=["./b.md", "../b", "#gone"])  # fmt: skip


def navigation(name):
    navbar = f"navbar: {{ items: [{{ type: 'doc', docId: '{name}' }}, {{ to: 'docs/{name}' }}] }}"
    redirects = f"plugins: [['client-redirects', {{ redirects: [{{ from: '/old', to: '/docs/{name}' }}] }}]]"
    return config(f"themeConfig: {{ {navbar} }}, {redirects}", "sidebarPath: require.resolve('./sidebars.js')") | {
        "sidebars.js": "const names = ['no-id']\nmodule.exports = { main: ['draft', { type: 'category', label: 'L',\n"
        f"link: {{ type: 'generated-index', keywords: ['word'] }},\n"
        f"items: ['{name}', {{ type: 'doc', id: '{name}' }}] }},\n"
        "...names.map((name) => `x/${name}`)] }",
        "docs/01-guide/_category_.yml": f"link:\n  type: doc\n  id: {name}\n",
        "docs/other/_category_.json": '{"link": {"type": "doc", "id": "local"}}',
        "docs/other/local.md": "Local",
        "docs/draft.md": DRAFT,
    }


def test_navigation_names_docs_by_their_ids():
    write_tree(Path.cwd(), navigation("guide/gone") | {"docs/01-guide/gone.md": "---\nid: other\n---\n"})
    assert errors() == [
        ("_category_.yml", "guide/gone"),
        *[("docusaurus.config.js", name) for name in ("/docs/guide/gone", "docs/guide/gone", "guide/gone")],
        *[("sidebars.js", "guide/gone")] * 2,
    ]


def test_a_versions_sidebar_names_its_own_docs():
    files = {
        "versions.json": '["1"]',
        "versioned_sidebars/version-1-sidebars.json": '{"main": {"Group": ["old", "new"]}}',
        "versioned_docs/version-1/old.md": "Old",
        "docs/new.md": "New",
    }
    write_tree(Path.cwd(), config() | files)
    assert errors() == [("version-1-sidebars.json", "new")]


def test_fix_follows_a_moved_doc_in_the_navigation():
    Path(".git/HEAD").unlink()
    repository(Path.cwd(), navigation("guide/install") | {"docs/01-guide/02-install.md": HEADINGS})
    git("mv", "docs/01-guide/02-install.md", "docs/01-guide/03-setup.md")
    assert check(".", fix=True).ok
    expected = navigation("guide/setup")
    assert {name: Path(name).read_text() for name in expected} == expected


STATIC = {
    "docusaurus.config.js": "export default {url: 'https://a.test', baseUrl: '/'}",
    ".gitignore": "/static/api/*",
    "docs/a.md": HEADINGS,
    "static/old/Plain.html": "<p id=here>",
    "static/old/scripted.html": "<script>addIds()</script>",
}


def test_html_in_static_links_from_where_it_is_copied():
    assert_judged(
        STATIC,
        "static/old/deep/links.html",
        good=["/old/Plain.html#here", "../Plain", "../../docs/a#usage"],
        bad=["/old/gone.html", "../Plain.html#no", "../../docs/a.md", "/old/plain.html"],
        unjudged=["/api/v1/a.html", "../scripted.html#line5"],
        form='<a href="{}">x</a>',
    )


def test_a_pathname_is_a_path_on_the_site():
    good, bad = ["pathname:///old/Plain.html"], ["pathname:///old/gone.html"]
    assert_judged(STATIC, "docs/links.md", good=good, bad=bad, unjudged=["pathname:///api/v1/a.html"])


def test_netlify_ignores_letter_case():
    unjudged = ["/old/plain.html", "/docs/A"]
    assert_judged(STATIC | {"netlify.toml": ""}, "docs/links.md", good=[], bad=["/docs/b"], unjudged=unjudged)


def test_a_line_break_in_an_attribute_is_no_part_of_the_url(tmp_path):
    write_tree(tmp_path, STATIC | {"docs/b.md": '<a href="/old/Pl\nain.html">x</a>'})
    assert check(".").ok


def test_a_draft_neither_hides_a_page_nor_judges_a_partial():
    draft = "---\ndraft: true\n---\n\nimport Note from '../_note.mdx'\n"
    files = STATIC | {"docs/b.md": "B", "docs/guide/b.md": draft, "docs/c.mdx": "import Note from './_note.mdx'"}
    assert_judged(files | {"docs/_note.mdx": "[a](./a)"}, "docs/guide/links.md", good=["b.md"], bad=["./b.md"])
