"""Links lead where Nextra makes them lead."""

from support.moved_sources import fixed_after_moves
from support.navigation import after_moves, dead_entries
from support.sources import HEADINGS, assert_judged

CATCH_ALL = "importPage(params.path)"
LOCALES = "i18n: {locales: ['en', 'fr'], defaultLocale: 'en'}"


def config(settings=""):
    return {"next.config.mjs": f"import nextra from 'nextra';\nexport default nextra({{}})({{ {settings} }});"}


def test_content_and_app():
    files = config("basePath: '/p'") | {
        "src/app/layout.jsx": "const metadata = { metadataBase: new URL('https://a.example') };",
        "src/app/docs/[[...path]]/page.jsx": CATCH_ALL,
        "src/app/(legal)/terms/page.mdx": "## Terms",
        "src/app/(legal)/terms/part.mdx": "",
        "src/app/_private/page.mdx": "",
        "src/app/team/page.tsx": "",
        "src/app/team/[name]/page.tsx": "",
        "src/content/guide/Set Up.md": HEADINGS,
        "public/a.png": "",
    }
    assert_judged(
        files,
        "src/content/guide/index.mdx",
        good=["/docs/guide/Set%20Up#usage-1", "guide/Set%20Up.mdx", "/terms#terms", "/team", "![x](/a.png)",
              '<a href="/p/terms">x</a>', "https://a.example/p/docs/guide"],
        bad=["./Set%20Up.md", "/p/terms", "/guide", "/terms/part", "/_private", "/team/a/b", "![x](./a.png)",
             '<a href="/terms.md">x</a>', "https://a.example/p/docs/gone"],
        unjudged=["/team/a"],
    )  # fmt: skip


def test_in_pages_a_link_starts_from_the_route():
    files = config("trailingSlash: true") | {"pages/guide/b.mdx": "", "pages/guide/index.mdx": "", "pages/api/a.md": ""}
    bad = ["../b", "./index.mdx", "/api/a"]
    assert_judged(files, "pages/guide/a.mdx", good=["./b.mdx", "b/", '<a href="../b/">x</a>'], bad=bad)


def test_in_content_a_relative_link_is_left_to_the_browser():
    files = config("trailingSlash: true") | {"content/guide/index.mdx": "", "content/guide/b.mdx": ""}
    assert_judged(files, "content/guide/a.mdx", good=["../index"], bad=["/guide/index"])


def test_redirects_and_rewrites():
    rules = """redirects: async () => [{source: '/old', destination: '/b'}, {source: '/v1/:rest*', destination: '/'},
        {source: '/:all*', has: [{type: 'host'}], destination: '/'}, ...moved.map(([source, destination]) =>
        ({source, destination}))], rewrites: () => [{source: '/:path*.txt', destination: '/text/:path*'}]"""
    files = config(rules) | {"pages/b.mdx": "", "moved.json": '[["/listed", "/b"]]'}
    files["next.config.mjs"] += "import moved from './moved.json';"
    assert_judged(
        files, "pages/a.mdx", good=["/old"], bad=["/gone"], unjudged=["/v1", "/v1/a/b", "/a/b.txt", "/listed"]
    )


def test_locales_in_directories():
    files = config(LOCALES) | {"app/[lang]/[[...path]]/page.jsx": CATCH_ALL, "content/en/b.mdx": "## English"}
    files |= {"content/fr/b.mdx": "## French", "content/en/c.mdx": ""}
    assert_judged(files, "content/fr/a.mdx", good=["/en/b#english", "b#french"], bad=["/b", "/fr/c"])
    files["middleware.js"] = "export { middleware } from 'nextra/locales';"
    assert_judged(files, "content/fr/a.mdx", good=["/b#french", "/c"], bad=["/gone", "/fr/c"])


def test_locales_in_the_names_of_files():
    files = config(LOCALES) | {"pages/b.en.mdx": "## English", "pages/b.fr.mdx": "## French"}
    files["pages/_meta.fr.json"] = '{"a": "A", "b": "B"}'
    assert_judged(files, "pages/a.fr.mdx", good=["/b#french", "./b", "/en/b#english"], bad=["/b#english", "/gone"])


def test_meta_files():
    files = config() | {
        "app/docs/[[...path]]/page.jsx": CATCH_ALL,
        "app/docs/extra/page.jsx": "",
        "app/page.mdx": "",
        "app/_meta.global.js": "export default {index: '', docs: {items: {a: '', lost: ''}}};",
        "content/a.mdx": "",
        "content/guide/b.mdx": "",
        "content/_meta.tsx": """const meta = {'*': {}, a: 'A', guide: {title: <b>B</b>}, extra: '', b: 'B',
            made: make(), line: {type: 'separator'},
            away: {href: '/docs/a'}, astray: {href: '/gone'}};\nexport default meta;""",
    }
    assert dead_entries(files) == ["_meta.global.js lost", "_meta.tsx /gone", "_meta.tsx b"]


def test_a_move_is_fixed():
    files = config() | {"content/old.mdx": HEADINGS, "content/a.mdx": "[x](/old#usage) [x](./old.mdx)"}
    files["content/_meta.js"] = "export default {old: 'Old'};"
    assert after_moves(files, {"content/old.mdx": "content/new-name.mdx"}) == {
        "content/a.mdx": "[x](/new-name#usage) [x](./new-name.mdx)",
        "content/_meta.js": "export default {\"new-name\": 'Old'};",
    }


def test_a_key_is_not_turned_into_a_path():
    files = config() | {"content/old.mdx": HEADINGS, "content/_meta.js": "export default {old: 'Old'};"}
    assert after_moves(files, {"content/old.mdx": "content/guide/old.mdx"}) == {}
    assert dead_entries({}) == ["_meta.js old"]


def test_a_computed_base_does_not_matter_to_a_markdown_link():
    files = config("basePath: process.env.BASE") | {"pages/b.mdx": ""}
    assert_judged(files, "pages/a.mdx", good=["/b"], bad=["/gone"])


def test_a_move_adds_no_base_and_an_empty_directory_is_no_page():
    page = '<Card href="/old" /> <a href="/docs/old">x</a>'
    files = {
        "app/old/page.mdx": HEADINGS,
        "app/a/page.mdx": page,
        "app/_meta.js": "export default {a: 'A', old: 'Old'}",
    }
    fixed = fixed_after_moves(config("basePath: '/docs'") | files, {"app/old/page.mdx": "app/new/page.mdx"})
    assert fixed["app/a/page.mdx"] == page.replace("old", "new")
    assert "new: 'Old'" in fixed["app/_meta.js"]


def test_a_redirects_destination_follows_a_move():
    rules = "async redirects() { return [{source: '/older', destination: '/old', permanent: true}] }"
    fixed = fixed_after_moves(config(rules) | {"pages/old.mdx": HEADINGS}, {"pages/old.mdx": "pages/new.mdx"})
    assert "destination: '/new'" in fixed["next.config.mjs"]


def test_a_link_loses_its_last_slash():
    assert_judged(config() | {"pages/index.mdx": ""}, "pages/a.mdx", good=["/index/"], bad=["/a/index/"])
