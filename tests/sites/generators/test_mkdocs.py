"""Links lead where MkDocs makes them lead."""

from pathlib import Path

import pytest

from support.checking import check
from support.command import write_tree
from support.moved_sources import fixed_after_moves
from support.sources import HEADINGS, assert_judged


def test_mkdocs():
    files = {
        "mkdocs.yml": "site_url: https://a.example/p/\ndocs_dir: pages\nextra: {a: !ENV [A, b]}\nplugins:\n"
        "- search\n- redirects: {redirect_maps: {old.md: index.md}}\n",
        ".gitignore": "/pages/cli.md",
        "LICENSE.md": "MIT",
        "pages/index.md": "# Home",
        "pages/guide/install.md": HEADINGS,
        "pages/a.png": "",
    }
    assert_judged(
        files,
        "pages/guide/links.md",
        good=["install.md#set-up-run", "install.md#usage_1", "../install/#own", "/p/guide/install/", "../index.md",
              "../../", "![x](../a.png)", "<img src=../../a.png>"],
        bad=["instal.md", "install", "../install.html", "install.md#set-up--run", "install.md#Usage",
             "install.md#named", "/p/gone/", "../../LICENSE.md", "<img src=../a.png>", "<a href=install.md>x</a>"],
        unjudged=["../cli.md", "/p/old/", "/neighbour/", "install.md#fn:1", "{{ base }}/x"],
    )  # fmt: skip


def test_mkdocs_without_directory_urls_and_with_its_own_heading_ids():
    config = "use_directory_urls: false\nmarkdown_extensions:\n- toc: {slugify: !!python/name:own.slugify ''}"
    files = {"mkdocs.yml": config, "docs/install.md": HEADINGS}
    assert_judged(files, "docs/a.md", good=["install.html#Set-up--run"], bad=["../install/", "install.md#no"])


def test_a_hook_may_add_ids_where_a_page_has_a_comment():
    files = {"mkdocs.yml": "hooks: [own.py]", "docs/b.md": "## <!-- setting -->", "docs/c.md": '## C { id="9.7" }'}
    assert_judged(files, "docs/a.md", good=["c.md#9.7"], bad=["c.md#c"], unjudged=["b.md#setting"])


def errors(files):
    write_tree(Path.cwd(), files)
    places = (place for each in check(".").findings if each.severity == "error" for place in each.occurrences)
    return sorted(place.raw_href for place in places)


def test_settings_are_merged_through_each_inherited_file():
    files = {
        "mkdocs.yml": "INHERIT: config/a.yml\nmarkdown_extensions: {tables: {}}\nsite_url: !ENV URL",
        "config/a.yml": "INHERIT: b.yml\nuse_directory_urls: !ENV [FLAT, false]",
        "config/b.yml": "INHERIT: a.yml\ndocs_dir: !ENV [A, B, pages]\nmarkdown_extensions: {pymdownx.emoji: {}}",
        "pages/b.md": "##:tada: Party",
    }
    assert_judged(
        files, "pages/a.md", good=["b.html#party"], bad=["b/", "b.md#tada-party", "no such.md"], unjudged=["/x/"]
    )


def test_navigation_is_that_of_the_nearest_file():
    nav = "nav:\n- a.md\n- B: [gone.md, draft.md, 'api/', '... | *.md', 'mailto:a@b.example']"
    files = {"mkdocs.yml": "INHERIT: a.yml\ndraft_docs: draft.md", "a.yml": f"INHERIT: b.yml\n{nav}"}
    files |= {"b.yml": "nav: [unused.md]", "docs/a.md": "# A", "docs/draft.md": "# D"}
    assert errors(files) == ["draft.md", "gone.md"]


@pytest.mark.parametrize(("plugin", "name"), [("awesome-pages", ".pages"), ("awesome-nav", ".nav.yml")])
def test_navigation_in_each_directory(plugin, name):
    files = {"mkdocs.yml": f"plugins: [{plugin}]", "docs/top.md": "# T", "docs/g/a.md": "# A", "docs/g/sub/b.md": "# B"}
    assert errors(files | {f"docs/g/{name}": "title: G\nnav: [a.md, sub, ..., Top: top.md]"}) == ["top.md"]


def test_a_file_that_is_appended_to_each_page():
    files = {"mkdocs.yml": "markdown_extensions: [pymdownx.snippets: {auto_append: [p.md]}]", "docs/b.md": "# B"}
    assert_judged(files, "p.md", good=["b.md"], bad=["gone.md"])
    assert_judged({"p.md": "## Legal"}, "docs/a.md", good=[], bad=[], unjudged=["b.md#legal"])


def test_zensical():
    config = '[project]\ndocs_dir = "pages"\nnav = [{"A" = "a.md"}, "gone.md"]\n'
    config += "[project.markdown_extensions.pymdownx.snippets]"
    assert errors({"zensical.toml": config, "pages/a.md": '--8<-- "no.md"\n\n[x](../a/)'}) == ["gone.md", "no.md"]


def test_what_is_not_published():
    files = {"mkdocs.yml": "exclude_docs: |\n  private/\ndraft_docs: '*_draft.md'", "docs/private/a.png": ""}
    files |= dict.fromkeys(("docs/private/a.md", "docs/b_draft.md", "docs/c/index.md", "docs/c/README.md"), "# A")
    bad = ["private/a.md", "/private/a.md", "private/a.png", "/private/a.png", "b_draft.md", "/b_draft/", "c/README.md"]
    assert_judged(files, "docs/a.md", good=["c/index.md"], bad=bad)


@pytest.mark.parametrize(
    ("config", "tag"),
    [
        ("markdown_extensions: [pymdownx.snippets: {base_path: [x, parts]}]", '-8<- "{}:1:4,6"'),
        ("markdown_extensions: [pymdownx.snippets: {base_path: !relative $config_dir/parts}]", "-8<-\n{}:a\n; x\n-8<-"),
        ("markdown_extensions: [mdx_include: {base_path: parts}]", "{{!> {} [ln:1-3] | utf-8 !}}"),
        ("markdown_extensions: [markdown_include.include: {base_path: parts}]", "{{!{}!lines=1 3}}"),
        ("plugins: [include-markdown]", '{{%\n  include-markdown "../parts/{}"\n  start="a"\n%}}'),
        ("plugins: [include-markdown]", "{{% include '../parts/{}' %}}"),
    ],
)
def test_includes(config, tag):
    text = f"{tag.format('p.md')}\n\n[x](#shared) [x](#no)"
    files = {"mkdocs.yml": config, "docs/a.md": text, "docs/b.md": tag.format("gone.md"), "parts/p.md": "## Shared"}
    assert [href.rpartition("/")[2] for href in errors(files)] == ["#no", "gone.md"]


def test_a_plugin_adjusts_the_links_of_a_whole_file():
    files = {"mkdocs.yml": "plugins: [include-markdown]", "docs/b.md": '## B\n{% include-markdown "../p.md" %}'}
    assert_judged(
        files | {"q.md": "Q"}, "p.md", good=["docs/b.md", "#b", "<a href=docs/b/>x</a>"], bad=["b.md", "q.md"]
    )


def test_fix_keeps_a_plugins_include_relative_to_the_page():
    config = "plugins: [include-markdown]\nmarkdown_extensions: [pymdownx.snippets: {base_path: docs}]"
    fixed_after_moves(
        {"mkdocs.yml": config, "docs/a.md": '{% include "../p.md" %}', "p.md": "P"}, {"docs/a.md": "docs/x/a.md"}
    )
    assert Path("docs/x/a.md").read_text() == '{% include "../../p.md" %}'


def test_the_blog_and_tags():
    files = {
        "mkdocs.yml": "plugins: [material/blog, tags]",
        "docs/blog/posts/a.md": "---\ndate: {created: 2024-01-09}\n---\n# What's new?",
        "docs/blog/posts/b.md": "---\ndate: 2024-01-09\ndraft: true\n---\n# B",
        "docs/blog/posts/a.png": "",
        "docs/tags.md": "<!-- material/tags -->",
    }
    assert_judged(
        files,
        "docs/a.md",
        good=["blog/posts/a.md", "/blog/2024/01/09/whats-new/", "/blog/a.png"],
        bad=["blog/posts/b.md", "/blog/2024/01/09/gone/", "/blog/posts/a/"],
        unjudged=["blog/index.md", "blog/category/news.md", "/blog/archive/2024/", "tags.md#tag:news"],
    )
    files = {"docs/blog/posts/c.md": "---\ndate: 2024-01-09\n---\n# A <b>bold</b> title"}
    assert_judged(files, "docs/a.md", good=[], bad=["/blog/gone/"], unjudged=["/blog/2024/01/09/gone/"])


@pytest.mark.parametrize(("structure", "form"), [("suffix", "docs/{1}.{0}.md"), ("folder", "docs/{0}/{1}.md")])
def test_a_translation_falls_back_to_the_default_language(structure, form):
    languages = "[{locale: en, default: true}, {locale: fr}]"
    files = {"mkdocs.yml": f"nav: [b.md]\nplugins: [i18n: {{docs_structure: {structure}, languages: {languages}}}]"}
    files |= {form.format("en", "b"): "# One", form.format("fr", "b"): "# Un", form.format("en", "c"): "# C"}
    good = ["b.md#un", "c.md#c", "/fr/c/", "/b/#one", "../b/#un"]
    assert_judged(files, form.format("fr", "a"), good=good, bad=["b.md#one", "gone.md", "/a/"])


def test_an_unknown_plugin_may_move_pages_and_other_versions_share_the_base():
    assert_judged({"mkdocs.yml": "plugins: [own]"}, "docs/a.md", good=[], bad=["gone.md"], unjudged=["../gone/"])
    files = {"mkdocs.yml": "extra: {version: {provider: mike}}", "docs/guide/b.md": "# B"}
    assert_judged(files, "docs/a.md", good=[], bad=["/guide/gone/"], unjudged=["/1.0/guide/b/"])


def test_slugs_that_keep_other_scripts():
    slugify = "!!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}"
    files = {"mkdocs.yml": f"markdown_extensions:\n- toc:\n    slugify: {slugify}", "docs/b.md": "# Мир & café"}
    assert_judged(files, "docs/a.md", good=["b.md#мир--café"], bad=["b.md#cafe", "b.md#мир-café"])


def test_a_hook_leaves_other_anchors_and_pages_judged():
    hook = "text.replace('<!-- badge -->', 'New') if page.file.src_uri != 'log.md' else File('made.md')"
    files = {"mkdocs.yml": "hooks: [own.py]", "own.py": hook, "docs/b.md": "<!-- badge -->", "docs/log.md": "# L"}
    assert_judged(files, "docs/a.md", good=[], bad=["b.md#no", "no.md"], unjudged=["log.md#v1", "made.md", "SITE_URL"])
    files = {"own.py": "text.replace('<!-- badge -->', '## New')"}
    assert_judged(files, "docs/a.md", good=[], bad=[], unjudged=["b.md#new"])


def test_fix_follows_a_move_in_navigation_and_snippets():
    files = {"mkdocs.yml": "nav: [B: b.md]\nmarkdown_extensions: [pymdownx.snippets: {base_path: parts}]"}
    files |= {"docs/b.md": "# B", "docs/a.md": "-8<-\np.md:1:2\n-8<-\n", "parts/p.md": "Shared"}
    after = fixed_after_moves(files, {"docs/b.md": "docs/new/b é.md", "parts/p.md": "parts/new/p.md"})
    assert "[B: new/b é.md]" in after["mkdocs.yml"]
    assert after["docs/a.md"] == "-8<-\nnew/p.md:1:2\n-8<-\n"


def test_a_computed_title_hides_no_entry_and_a_themes_file_keeps_its_place():
    files = {
        "mkdocs.yml": "theme: {custom_dir: theme}\nnav:\n  - !ENV [HOME_TITLE, Home]:\n      - a.md\n",
        "theme/assets/a.svg": "<svg/>",
        "docs/a.md": HEADINGS + "\n![x](assets/a.svg)\n",
    }
    assert fixed_after_moves(files, {"docs/a.md": "docs/net/a.md"})["mkdocs.yml"].endswith("- net/a.md\n")
    assert "(../assets/a.svg)" in Path("docs/net/a.md").read_text()


def test_a_second_config_builds_another_directory():
    files = {"mkdocs.yml": "", "mkdocs.blog.yml": "docs_dir: blog\ntheme: {custom_dir: theme}", "theme/a.svg": "<svg/>"}
    assert_judged(files, "blog/a.md", good=["![x](a.svg)"], bad=["![x](b.svg)"])
