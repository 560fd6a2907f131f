"""Links lead where Starlight makes them lead."""

from pathlib import Path

import pytest

from support.checking import check, found
from support.command import write_tree
from support.moved_sources import fixed_after_moves
from support.navigation import after_moves, dead_entries
from support.sources import HEADINGS, assert_judged

DOCS = "src/content/docs/"


def site(astro="", starlight="", start=""):
    config = f"{start}\nexport default defineConfig({{ {astro} integrations: [starlight({{ {starlight} }})] }});"
    return {"astro.config.mjs": config, DOCS + "Guide/Set Up.md": HEADINGS}


def test_slugs_drafts_and_other_pages():
    files = site("redirects: {'/old': '/guide/set-up', '/v1/[...rest]': '/v20/'},") | {
        DOCS + "v2.0/index.mdx": "",
        DOCS + "own.md": "---\nslug: My/place\n---",
        DOCS + "draft.md": "---\ndraft: true\n---",
        DOCS + "_part.md": "",
        DOCS + "_folder/a.md": "",
        DOCS + "a.png": "",
        ".gitignore": "/src/content/docs/api/\ncli.mdx",
        "src/pages/Plain.md": "",
        "src/pages/about/index.astro": "",
        "src/pages/tags/[tag].astro": "",
        "src/pages/[...slug].md.ts": "",
        "public/b.png": "",
    }
    assert_judged(
        files,
        DOCS + "links.md",
        good=["/guide/set-up/#usage-1", "../guide/set-up#_top", "/v20/", "/My/place/", "/_folder/a/", "/Plain",
              "/about/", "/old/#usage", "![x](a.png)", "![x](/b.png)"],
        bad=["/Guide/Set%20Up/", "guide/set-up/", "./Guide/Set%20Up.mdx", "/v2.0/", "/own/", "/draft/", "/_part/",
             "/old/#no", "/tags/a/b/", "![x](./gone.png)", "<img src=a.png>"],
        unjudged=["/tags/a/", "/guide/set-up.md", "/v1/a/b", "/about/#team", "/api/a.b", "/cli/",
                  "#starlight__on-this-page", "![x](~/a.png)"],
    )  # fmt: skip


@pytest.mark.parametrize(
    ("setting", "good", "bad"),
    [
        ("build: {format: 'file'},", ["guide/set-up.html", "/guide/set-up"], ["/guide/set-up/"]),
        ("build: {format: 'preserve'},", ["guide/set-up.html"], ["/guide/set-up/"]),
        ("trailingSlash: 'never',", ["guide/set-up", "/guide/set-up/"], ["/guide/set-up.html"]),
        (
            "site: 'https://a.example', base: '/p',",
            ["/p/guide/set-up/", "https://a.example/p/guide/set-up/"],
            ["/guide/set-up/", "https://a.example/p/guide/gone/"],
        ),
    ],
)
def test_settings_that_shape_urls(setting, good, bad):
    assert_judged(site(setting), DOCS + "a.md", good=good, bad=bad)


def test_a_base_that_is_computed():
    good, bad = ["/p/guide/set-up/", "/guide/set-up/"], ["/p/guide/gone/", "/guide/gone/"]
    assert_judged(site("base: process.env.BASE,"), DOCS + "a.md", good=good, bad=bad, unjudged=["/pricing/"])


@pytest.mark.parametrize("locales", ["{en: {}, fr: {}}", "makeLocales(list)"])
def test_a_translation_falls_back_by_slug(locales):
    files = site(starlight=f"defaultLocale: 'en', locales: {locales}") | {
        DOCS + "en/a.md": "---\nslug: en/own\n---\n## English",
        DOCS + "en/b.md": "## English",
        DOCS + "en/c.md": "## English",
        DOCS + "fr/b.md": "## French",
        DOCS + "fr/c.md": "---\ndraft: true\n---",
    }
    good, bad = ["/fr/own/#english", "/fr/b/#french", "/fr/c/#english"], ["/fr/a/", "/fr/b/#english", "/b/", "/en/z/"]
    assert_judged(files, DOCS + "fr/z.md", good=good, bad=bad)


def test_plugins():
    start = "import a from 'starlight-openapi'; import b from 'astro-rehype-relative-markdown-links';"
    files = site(starlight="plugins: [a([{base: 'rest'}])]", start=start)
    assert_judged(
        files,
        DOCS + "a.md",
        good=["Guide/Set%20Up.md"],
        bad=["/api/a/", "gone.md"],
        unjudged=["/rest/a/", "Guide/Set%20Up"],
    )
    files = site() | {"src/content.config.ts": "docsLoader({ generateId: own })"}
    assert_judged(files, DOCS + "a.md", good=[], bad=["#no"], unjudged=["/any/"])


def test_only_mdx_imports():
    text = "import Shared from '~/parts/a.mdx';\n\n<Shared />\n"
    files = site() | {
        "tsconfig.json": '{ // aliases\n"compilerOptions": {"paths": {"~/*": ["./src/*"]}}}',
        DOCS + "a.mdx": text + "\n[x](#part) [x](#no)\n\n    [x](/indented/)",
        DOCS + "b.md": "    [x](/code/)",
        DOCS + "c.mdx": "import B from './gone.md';\nimport C from 'package/c.md';",
        "src/parts/a.mdx": "## Part\n\n[x](../guide/set-up/) [x](../lost/) ![x](./a.png)",
        "src/parts/a.png": "",
    }
    assert dead_entries(files) == ["a.mdx #no", "a.mdx ../lost/", "a.mdx /indented/", "c.mdx ./gone.md"]


def test_the_sidebar_and_the_hero():
    sidebar = """sidebar: ['guide/set-up', 'Guide/Set Up', {slug: 'index'}, {label: 'Label', items: ['draft',
        {link: 'guide/set-up/#usage'}, {link: '/lost/'}, {link: 'https://a.example/'}, ...more,
        {autogenerate: {directory: 'Guide'}}, {autogenerate: {directory: 'guide'}}]}]"""
    files = site("base: '/p',", sidebar, "import more from './more.sidebar';") | {
        "more.sidebar.ts": "export default [{label: 'Label', items: [{slug: 'gone'}]}];",
        DOCS + "index.md": "---\nhero:\n  actions:\n    - link: /p/nowhere/\n    - link: /p/guide/set-up/\n---",
        DOCS + "draft.md": "---\ndraft: true\n---",
    }
    in_config = [f"astro.config.mjs {each}" for each in ("/lost/", "Guide/Set Up", "draft", "guide")]
    assert dead_entries(files) == [*in_config, "index.md /p/nowhere/", "more.sidebar.ts gone"]


def test_content_behind_a_symlink():
    write_tree(Path.cwd(), {"astro.config.mjs": "starlight()", "src/content/keep": "", "docs/b.md": ""})
    Path(DOCS).symlink_to("../../docs")
    assert_judged({}, "docs/a.md", good=["/b/"], bad=["b.md"])


def test_a_move_is_fixed():
    def tree(slug):
        sidebar = f"defaultLocale: 'en', locales: {{en: {{}}, fr: {{}}}}, sidebar: ['{slug}', {{link: '/{slug}/'}}]"
        config = site(starlight=sidebar)["astro.config.mjs"]
        return {"astro.config.mjs": config, DOCS + "en/a.md": f"[x](/en/{slug}/#usage) [x](../{slug}/)"}

    files = tree("old-name") | {DOCS + "en/Old Name.md": HEADINGS}
    assert after_moves(files, {DOCS + "en/Old Name.md": DOCS + "en/How To/v1.2.md"}) == tree("how-to/v12")


def test_a_redirect_must_lead_somewhere():
    files = site("redirects: {'/old': '/a', '/lost': {destination: '/gone'}},") | {DOCS + "a.md": "[x](/lost)"}
    write_tree(Path.cwd(), files)
    assert found(check(".")) == [f"broken /{DOCS}gone", f"broken /{DOCS}lost"]


def test_a_component_may_have_an_empty_link():
    assert_judged(site(), DOCS + "a.mdx", good=['<LinkBadge href="" text="x" />'], bad=["![x](gone.png)"])


def test_a_moved_files_import_stays_relative():
    part = {DOCS + "_parts/_note.mdx": "A note."}
    page = {DOCS + "a/page.mdx": "import Note from '../_parts/_note.mdx'\n\n" + HEADINGS}
    fixed_after_moves(site() | part | page, {DOCS + "a/page.mdx": DOCS + "page.mdx"})
    assert Path(DOCS, "page.mdx").read_text().startswith("import Note from './_parts/_note.mdx'")
