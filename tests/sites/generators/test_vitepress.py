"""Links lead where VitePress makes them lead."""

from pathlib import Path

import pytest

from support.checking import check, finding, path_of
from support.command import write_tree
from support.moved_sources import fixed_after_moves
from support.repositories import git, repository
from support.sources import HEADINGS, assert_judged


def test_vitepress():
    files = {
        "docs/.vitepress/config.mts": "// srcDir: 'no'\nconst base = '/p/'\nexport default defineConfig({ base,\n"
        "srcDir: `./src`, rewrites: { 'en/:rest*': ':rest*' }, themeConfig: { sidebar: { base: '/no/' } } })",
        "docs/src/en/index.md": "# Home",
        "docs/src/en/guide/install.md": HEADINGS,
        "docs/src/en/guide/a.png": "",
        "docs/src/packages/[name].md": "# Package",
        "docs/src/public/b.png": "",
    }
    assert_judged(
        files,
        "docs/src/en/guide/links.md",
        good=["./install#set-up-run", "install.md#_2-ways", "/guide/install.html#usage-1", "/", "../", "![x](a.png)",
              "![x](/b.png)", '<Card href="./install" />'],
        bad=["./instal", "./Install", "/en/guide/install", "./install/", "./install#2-ways", "![x](/a.png)",
             '<Card title="x" href="./gone" />'],
        unjudged=["/packages/any"],
    )  # fmt: skip
    assert path_of(finding(check("docs"), "broken", "instal").suggestion) == "/docs/src/en/guide/install.md"


def config(settings):
    return {".vitepress/config.ts": f"export default defineConfig({{ {settings} }})"}


def errors():
    found = [place for each in check(".").findings if each.severity == "error" for place in each.occurrences]
    return sorted(place.raw_href for place in found)


def test_the_base_is_added_even_to_a_path_that_has_it():
    files = config("base: '/p/', sitemap: { hostname: 'https://d.example/p/' }") | {"guide/b.md": "B"}
    assert_judged(
        files,
        "a.md",
        good=["/guide/b", '<a href="/p/guide/b">x</a>', "https://d.example/p/guide/b",
              "<b>[x](/p/guide/b.html){target=_self}</b>"],
        bad=["/p/guide/b", "https://d.example/p/guide/gone", '<a href="guide/b.md">x</a>'],
    )  # fmt: skip


@pytest.mark.parametrize(("setting", "good", "bad"), [("", [], ["/guide"]), ("cleanUrls: true", ["/guide"], [])])
def test_a_directory_needs_its_slash_unless_urls_are_clean(setting, good, bad):
    assert_judged(config(setting) | {"guide/index.md": "G"}, "a.md", good=["/guide/", "guide/INDEX.MD", *good], bad=bad)


def test_settings_in_an_imported_file():
    files = {
        ".vitepress/config/index.ts": "import { shared } from './shared.js'\nexport default { ...shared }",
        ".vitepress/config/shared.ts": "export const shared = defineConfig({ srcExclude: ['{old,private}/**'],\n"
        "rewrites: { 'packages/:name/:rest*/README.md': ':name/:rest*/index.md' } })",
        "private/b.md": "B",
        "packages/core/README.md": "Core",
    }
    assert_judged(files, "a.md", good=["/core/"], bad=["/private/b", "/packages/core/README"])


def test_a_function_may_rewrite_any_page():
    files = config("rewrites: (name) => name.slice(3)") | {"en/b.md": "B"}
    assert_judged(files, "a.md", good=["en/b"], bad=["/gone"], unjudged=["/b", "/b.md"])


def test_includes_and_snippets():
    files = config("srcExclude: ['parts/**']") | {
        "parts/note.md": "## Shared\n\n[x](./b)",
        "guide/b.md": "B",
        "c.js": "",
    }
    assert_judged(
        files,
        "guide/a.md",
        good=["<!--@include: ../parts/note.md-->", "<!-- @include: @/parts/note.md{2,} -->", "#shared",
              "<<< @/c.js#region{1,2} [Title]", "<<< ../c.js"],
        bad=["<!--@include: ./note.md-->", "<<< @/gone.js{2}"],
    )  # fmt: skip


def navigation(name):
    sidebar = f"[{{ base: '/guide/', items: [{{ link: '{name}' }}, {{ items: [{{ link: '{name}#usage' }}] }}] }}]"
    return {
        ".vitepress/config.ts": "import { nav } from './nav'\n"
        "export default { base: '/p/', themeConfig: { nav, sidebar: { '/guide/': sidebar() } } }\n"
        f"function sidebar() {{ return {sidebar} }}",
        ".vitepress/nav.ts": f"export const nav = [{{ text: 'T', link: '/guide/{name}.md' }}]",
        "index.md": f"---\nhero:\n  actions:\n    - text: Start\n      link: /guide/{name}\n---\n",
    }


def test_navigation_inherits_a_base():
    write_tree(Path.cwd(), navigation("gone") | {"gone.md": HEADINGS})
    assert errors() == ["/guide/gone", "/guide/gone.md", "gone", "gone#usage"]


def test_each_entry_has_its_own_base_and_is_no_error_if_that_is_computed():
    groups = ", ".join(f"{{ base: '/{name}/', items: [{{ link: 'start' }}, {{ link: 'gone' }}] }}" for name in "ab")
    sidebar = f"[{groups}, {{ base: computed, items: [{{ link: 'any' }}] }}, ...prefixed([{{ link: '/other' }}])]"
    write_tree(Path.cwd(), config(f"themeConfig: {{ sidebar: {sidebar} }}") | {"a/start.md": "A"})
    assert errors() == ["gone", "gone", "start"]


def test_fix_follows_a_moved_page_in_the_navigation():
    Path(".git/HEAD").unlink()
    repository(Path.cwd(), navigation("install") | {"guide/install.md": HEADINGS})
    git("mv", "guide/install.md", "guide/setup.md")
    assert check(".", fix=True).ok
    expected = navigation("setup")
    assert {name: Path(name).read_text() for name in expected} == expected


@pytest.mark.parametrize("setting", ["srcDir: 'NAME'", "vite: { publicDir: 'NAME' }"])
@pytest.mark.parametrize("name", ["x" * 300, r"a\u0000b"], ids=["long", "null"])
def test_a_directory_that_can_have_no_such_name(setting, name):
    write_tree(Path.cwd(), config(setting.replace("NAME", name)) | {"a.md": "[x](gone.md)"})
    assert errors() == ["gone.md"]


@pytest.mark.parametrize(("version", "good", "bad"), [("^1.6.0", [], ["b#a.b"]), ("2.0.0-alpha.17", ["b#a.b"], [])])
def test_version_2_makes_an_id_of_a_fragment(version, good, bad):
    text = "## a.b\n\n<!--\n\n::: tip\nOld.\n:::-->\n"
    files = {"package.json": f'{{"vitepress": "{version}"}}', "docs/.vitepress/config.js": "", "docs/b.md": text}
    assert_judged(files, "docs/a.md", good=good, bad=[*bad, "b#no"])


def test_a_directory_that_git_ignores_may_get_an_index():
    files = {".gitignore": "docs/ref/", "docs/.vitepress/config.js": ""}
    assert_judged(files, "docs/a.md", good=[], bad=["/other/"], unjudged=["/ref/", "/ref/core"])


def test_a_link_to_a_page_that_becomes_an_index_gets_its_slash():
    files = {".vitepress/config.js": "export default {cleanUrls: true}", "a.md": "[b](/b)", "b.md": HEADINGS}
    assert fixed_after_moves(files, {"b.md": "c/index.md"})["a.md"] == "[b](/c/)"
