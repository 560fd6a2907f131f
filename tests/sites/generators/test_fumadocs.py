"""Links lead where Fumadocs makes them lead."""

import json

import pytest

from support.navigation import after_moves, dead_entries
from support.sources import HEADINGS, assert_judged

DOCS = "content/docs/"


def site(options="", page="createRelativeLink(source, page)"):
    return {
        "next.config.mjs": "export default withMDX({});",
        "source.config.ts": "export const { docs, meta } = defineDocs();\n"
        "export const posts = defineCollections({ type: 'doc', dir: 'posts' });",
        "lib/shared.ts": "export const route = '/manual';",
        "lib/source.ts": "import { loader } from 'fumadocs-core/source';\nimport { route } from './shared';\n"
        f"loader({{ baseUrl: '/news', source: from(posts) }});\nloader({{ baseUrl: route, source: docs, {options} }});",
        "app/manual/[[...slug]]/page.tsx": page,
    }


def test_collections_groups_and_links_to_files():
    files = site() | {DOCS + "(start)/install.mdx": HEADINGS, DOCS + "guide/index.md": "", "posts/a.mdx": ""}
    files |= {"app/(home)/page.tsx": "", DOCS + "guide.mdx": "## Rival"}
    assert_judged(
        files,
        DOCS + "guide/a.mdx",
        good=["/manual/install#usage-1", "../install", "../%28start%29/install.mdx#usage", "./index.md", "/news/a", "/",
              "/manual/guide#rival", "/manual/guide/index"],
        bad=["/docs/install", "/manual/%28start%29/install", "index.md", "./index.mdx", "../install.mdx", "/manual/a",
             '<Card href="./index.md" />', "/manual/install#no"],
    )  # fmt: skip


def test_a_link_to_a_file_needs_the_sites_code():
    assert_judged(site(page="") | {DOCS + "b.mdx": ""}, DOCS + "a.mdx", good=["./b"], bad=["./b.mdx"])


def test_collections_beside_the_loader_and_another_framework():
    source = "import 'fumadocs-core/source';\nconst a = defineDocs({dir: 'text'});\nloader(a.get(), {baseUrl: '/d'});"
    files = {"package.json": "{}", "src/lib/source.ts": source, "text/b.mdx": ""}
    assert_judged(files, "text/a.mdx", good=["/d/b"], bad=["/d/gone"], unjudged=["/pricing"])


def test_urls_that_code_chooses():
    assert_judged(site("url: own"), DOCS + "a.mdx", good=[], bad=["#no"], unjudged=["/any"])
    files = site("more: openapiSource(api, {baseDir: 'rest/(made)'})") | {
        DOCS + "rest/meta.json": '{"pages": ["(made)"]}'
    }
    assert_judged(
        files, DOCS + "a.mdx", good=[], bad=["/manual/gone"], unjudged=["/manual/rest/a"], target=DOCS + "a.mdx"
    )
    assert dead_entries({}) == ["a.mdx /manual/gone"]


@pytest.mark.parametrize(
    ("parser", "english", "french"), [("dot", "{}.mdx", "{}.fr.mdx"), ("dir", "en/{}.mdx", "fr/{}.mdx")]
)
def test_locales(parser, english, french):
    i18n = f"i18n: {{defaultLanguage: 'en', languages: ['en', 'fr'], parser: '{parser}', HIDE}}"
    pages = {english.format("b"): "## English", english.format("c"): "## English", french.format("b"): "## French"}
    files, page = {DOCS + name: text for name, text in pages.items()}, DOCS + french.format("a")
    good = ["./b.mdx#french", "./c.mdx#english", "/fr/manual/c#english", "/en/manual/b#english"]
    bad = ["./b.mdx#english", "/en/manual/a", "/manual/b"]
    assert_judged(files | site(i18n.replace("HIDE", "")), page, good=good, bad=bad)
    hidden = site(i18n.replace("HIDE", "hideLocale: 'default-locale'"))
    assert_judged(hidden, page, good=["/manual/b#english"], bad=["/manual/gone"])


def test_includes():
    text = (
        "<include>../../parts/a.mdx</include>\n\n<include cwd>lib/shared.ts#part</include>\n\n[x](#part) [x](#code)\n\n"
    )
    text += '<include lang="md">../../parts/b.mdx</include>\n\n<include>a.py</include>'
    files = site() | {DOCS + "a.mdx": text, DOCS + "b.mdx": ""}
    files |= {"parts/a.mdx": "## Part\n\n[x](./b.mdx) [x](./lost.mdx)", "parts/b.mdx": "## Code"}
    files[DOCS + "c.mdx"] = "<include>./gone.mdx#a</include>"
    assert dead_entries(files) == ["a.mdx #code", "a.mdx ./lost.mdx", "a.mdx a.py", "c.mdx ./gone.mdx"]


def test_meta_files():
    entries = ["---Start---", "a", "./guide/b", "...guide", "...", "z...a", "!left", "[A](/manual/a)", "b", "...lost"]
    entries += ["[Icon][B](/manual/gone)", "external:[C](https://a.example/)", "made"]
    files = site() | {DOCS + "meta.json": json.dumps({"pages": entries}), DOCS + "a.md": "", DOCS + "guide/b.mdx": ""}
    files[".gitignore"] = "made/"
    assert dead_entries(files) == ["meta.json /manual/gone", "meta.json b", "meta.json lost"]


def test_a_move_is_fixed():
    def tree(name, route):
        return {
            DOCS + "meta.json": json.dumps({"pages": [name, f"[A](/manual/{route})"]}),
            DOCS + "a.mdx": f"[x](/manual/{route}#usage) [x](./{name}.mdx)",
        }

    files = site() | tree("old", "old") | {DOCS + "old.mdx": HEADINGS}
    assert after_moves(files, {DOCS + "old.mdx": DOCS + "guide/new.mdx"}) == tree("guide/new", "guide/new")


def test_a_loader_may_get_its_collection_through_a_constant():
    source = """import {loader} from 'fumadocs-core/source';
        const pages = createMDXSource(docs);
        export const source = loader({baseUrl: '/docs', source: pages});
        export const blog = loader({baseUrl: '/blog', source: createMDXSource(posts)});"""
    files = {
        "source.config.ts": "export const docs = defineDocs({}), posts = defineCollections({dir: 'content/blog'})",
        "lib/source.ts": source,
    }
    assert_judged(files, "content/docs/a.mdx", good=["/docs/a"], bad=["/docs/gone"])
