"""Links lead where MkDocs makes them lead."""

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
