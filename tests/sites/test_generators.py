"""Links in documentation sources lead where their generator makes them lead."""

import json
from pathlib import Path

import pytest

from link_harvest.sites.source_tree import SourceTree
from support.checking import check, finding, found, path_of, printed
from support.command import write_tree

HEADINGS = "# Install\n\n## Set-up & run\n\n## Usage\n\n## Usage\n\n## 2 ways\n\n## Named {#own}\n"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(write_tree(tmp_path, {".git/HEAD": ""}))


def assert_judged(files, page, *, good, bad, unjudged=(), form="[x]({})", target=".", **options):
    """Writes each link into the page, as a destination or as whole markup, and checks which are errors."""
    links = [*good, *bad, *unjudged]
    text = "".join((link if link[0] in "!<:" else form.format(link)) + "\n\n" for link in links)
    write_tree(Path.cwd(), {**files, page: text})
    result = check(target, **options)
    errors = [place for each in result.findings if each.severity == "error" for place in each.occurrences]
    assert {place.file for place in errors} <= {page}
    assert [links[line // 2] for line in sorted(place.line for place in errors)] == list(bad)
    assert result.coverage.unjudged == len(unjudged)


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
              "../elsewhere", "/about", "/blog/2024/01/02/news", "/reference/calls", "![x](/img/a.png)",
              "![x](@site/static/img/a.png)", "<Link to='/docs/guide/other'>x</Link>"],
        bad=["./instal", "./02-install", "./renamed", "../moved", "./moved.md", "./install#no", "/gone",
             "![x](/img/gone.png)", "<Card icon={<A b={{c: 1}} />} href={'/docs/gone'} />"],
        unjudged=["/", "/blog/tags/a", "/docs/category/guide", "<img src={require('./a.png')} />"],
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
    assert_judged(files, "docs/a.md", good=["next", "/docs/two", "/docs/1.0/one"], bad=["two", "/docs/one"])


def test_hugo():
    files = {
        "config/_default/hugo.toml": 'contentDir = "pages"\n[permalinks]\nposts = "/:year/:slug/"',
        "pages/guide/install.md": "---\naliases: [/old/]\n---\n" + HEADINGS,
        "pages/guide/Mixed Case.md": "+++\ntitle = 'M'\n+++",
        "pages/guide/bundle/index.md": "---\nslug: other\n---",
        "pages/posts/first.md": "---\ntitle: First post\ndate: 2020-02-03\n---",
        "static/img/a.png": "",
    }
    assert_judged(
        files,
        "pages/guide/links.md",
        good=["../install/#set-up--run", "/guide/install#own", "/old/", "/guide/mixed-case/", "../other/",
              "/2020/first-post/", '{{< ref "install.md#usage-1" >}}', "{{% relref first %}}", "![x](/img/a.png)"],
        bad=["./instal", "./install", "install.md", "/posts/first/", "../bundle/", '{{< ref "gone" >}}',
             '{{< ref "install" >}}#no', "![x](/static/img/a.png)"],
        unjudged=["/guide/", "/tags/tea/", "/index.xml", "{{< param home >}}"],
    )  # fmt: skip


def test_hugo_figures():
    files = {"hugo.toml": "", "static/a.png": "", "assets/img/b.png": "", "content/post/c d.png": ""}
    good = ['src="/a.png" link="/post/"', "src=img/b.png", 'alt="src=x" src="c d.png#center"']
    bad = ['src="/gone.png"', "alt=`x` src=`a.png`", 'link="/gone/"', 'caption="By [me](/gone/)"']
    page, form = "content/post/index.md", "{{{{< figure {} >}}}}"
    assert_judged(files, page, good=good, bad=bad, form=form)
    assert_judged({"layouts/shortcodes/figure.html": ""}, page, good=good, bad=[], unjudged=bad[:3], form=form)


def test_a_figure_has_its_own_line_and_is_fixed(tmp_path):
    text = '{{< figure\n  src="/A.png"\n>}}\n\n`{{< figure src="x" >}}` {{</* figure src="y" */>}}'
    write_tree(tmp_path, {"hugo.toml": "", "static/a.png": "", "content/a.md": text})
    assert [place.line for each in check(".").findings for place in each.occurrences] == [2]
    check(".", fix=True)
    assert (tmp_path / "content/a.md").read_text() == text.replace("/A.png", "/a.png")


def test_hugo_with_a_render_hook_and_two_languages():
    files = {
        "hugo.yaml": "languages: {en: {}, fr: {}}",
        "content/install.md": "# Install",
        "content/install.fr.md": "# Installer",
        "content/english.md": "# Only",
    }
    good = ["install.md#installer", "/fr/install/#installer", "/install/", "/english/"]
    assert_judged(files, "content/a.fr.md", good=good, bad=["install.md#install", "/fr/english/", "gone.md"])


def test_jekyll():
    files = {
        "_config.yml": "baseurl: /p\npermalink: pretty\nrepo: https://code.example/r\n"
        "collections:\n  docs: {output: true, permalink: '/manual/:path/'}",
        "index.html": "---\nlayout: home\n---\n<a href=\"{{ '/about/' | relative_url }}\">About</a>",
        "about.md": "---\nredirect_from: /team/\n---\n" + HEADINGS,
        "_docs/install.md": "---\ntitle: I\n---",
        "_posts/2020-02-03-first.md": "---\ncategories: News\n---",
        "assets/a.png": "",
    }
    assert_judged(
        files,
        "_docs/links.md",
        good=["../install/", "/p/about/#set-up--run", "{{ site.baseurl }}/team/",
              "{{ '/news/2020/02/03/first/' | relative_url }}",
              "{% link about.md %}#own", "{{ site.baseurl }}{% post_url 2020-02-03-first %}", "../about.md",
              "![x]({{ site.baseurl }}/assets/a.png)", "{{ site.repo }}/issues"],
        bad=["../instal/", "/p/about.html", "{% link gone.md %}", "{% post_url 2020-02-04-first %}",
             "{{ '/docs/install/' | relative_url }}", "/p/about/#no"],
        unjudged=["{{ page.next.url }}"],
        exclude_path=["index.html"],
    )  # fmt: skip
    assert "site.invalid/%7B" not in printed(check("."), "text")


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


SPHINX = {
    "docs/conf.py": "import gone\nextensions = ['myst_parser']\nhtml_static_path = ['_static']",
    "docs/install.md": "(Install-Label)=\n" + HEADINGS,
    "docs/other.rst": ".. _other label:\n\nWhat's new\n==========\n",
    "docs/_static/a.txt": "",
    "docs/a.png": "",
}


def test_sphinx():
    assert_judged(
        SPHINX,
        "docs/sub/links.rst",
        good=[":doc:`../install`", ":doc:`x </other>`", ":ref:`Other Label`", ":ref:`install-label`",
              ":download:`/a.png`", "../other.html#what-s-new", "../install.html#install-label", "../_static/a.txt",
              ":ref:`genindex`", ":doc:`../../other`", "../../other/"],
        bad=[":doc:`install`", ":ref:`gone`", ":download:`a.png`", "../other.rst", "../other.html#whats-new"],
        unjudged=[":doc:`python:tutorial`", "../genindex.html"],
        form="`x <{}>`__",
    )  # fmt: skip


def test_myst():
    good = ["install.md#set-up--run", "install.md#set-up-run", "other", "/other.rst", "install-label", "#install-label"]
    bad = ["instal.md", "instal", "install.md#no", "#no", "![x](gone.png)"]
    assert_judged(SPHINX, "docs/links.md", good=good, bad=bad, unjudged=["package.Class"])


def test_a_label_may_come_from_an_extension():
    files = {"docs/conf.py": "extensions = []\nif True:\n    extensions.append('sphinx.ext.autodoc')"}
    assert_judged(files, "docs/a.rst", good=[], bad=[":doc:`gone`"], unjudged=[":ref:`in-a-docstring`"])


def test_a_readme_sees_githubs_ids_on_a_generators_page():
    files = {"mkdocs.yml": "", "docs/install.md": HEADINGS}
    assert_judged(files, "README.md", good=["docs/install.md#set-up--run"], bad=["docs/install.md#no", "docs/install"])


@pytest.mark.parametrize(
    "files", [{"_config.yml": "theme: minima"}, {"conf.py": "", "__init__.py": ""}, {"conf.py": "extensions = ['a']"}]
)
def test_a_readme_that_no_generator_builds_follows_githubs_rules(files):
    good = ["src/", "/src", "src/a.py#L1", "#readme-ov-file"]
    assert_judged(files | {"src/a.py": ""}, "README.md", good=good, bad=["gone.md"])


def test_the_generator_can_be_named(tmp_path):
    write_tree(tmp_path, {"mkdocs.yml": "", "docs/b.md": "B", "docs/a.md": "[x](./b)\n\n!!! note\n\n    [x](gone.md)"})
    assert found(check(".")) == ["broken /docs/a/b", "broken /docs/gone.md"]
    assert found(check(".", generator="github")) == ["broken /docs/b"]
    assert found(check("docs", generator="vitepress")) == []


def test_a_config_that_cannot_be_read_leaves_links_unjudged(tmp_path, caplog):
    write_tree(tmp_path, {"mkdocs.yml": "nav: [", "docs/a.md": "[x](../built/) [x](gone.md)"})
    result = check(".")
    assert (found(result), json.loads(printed(result, "json"))["coverage"]["unjudged"]) == (["broken /docs/gone.md"], 1)
    assert "1 link not judged" in printed(result, "text")
    assert "Cannot read" in caplog.text


def test_the_config_may_be_above_a_folder_that_is_in_no_repository(tmp_path):
    (tmp_path / ".git").rename(tmp_path / "was-git")
    files = {"hugo.toml": "", "static/a.png": ""}
    assert_judged(files, "content/a.md", good=["/a/", "![x](/a.png)"], bad=["/b/", "![x](/b.png)"], target="content")


@pytest.mark.parametrize(
    ("config", "like", "expected"),
    [
        ("mkdocs.yml", "b.md#x", "../new/b.md#x"),
        ("mkdocs.yml", "../b/", "../../new/b/"),
        ("docs/.vitepress/config.js", "./b", "../new/b"),
        ("docs/.vitepress/config.js", "/old/b.html", "/new/b.html"),
        ("docusaurus.config.js", "/docs/old/b", "/docs/new/b"),
        ("none", "/docs/old/b.md", "/docs/new/b.md"),
    ],
)
def test_a_link_is_written_again_in_its_own_style(tmp_path, config, like, expected):
    write_tree(tmp_path, {config: "", "docs/old/a.md": "", "docs/new/b.md": ""})
    assert SourceTree(tmp_path).href_for(tmp_path / "docs/old/a.md", tmp_path / "docs/new/b.md", like) == expected


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("a.md", "<details markdown>\n<summary>S</summary>\n[x](gone.md)\n</details>\n[x](gone.md)", [3, 5]),
        ("a.md", '<div markdown="1">\n\n<p>Text</p>\n[x](gone.md)\n</div>', [4]),
        ("a.md", "<div markdown></div>\n\n<details>\n<summary>S</summary>\n[x](gone.md)\n</details>", []),
        ("a.md", "<div markdown>\n<pre>a</b>\n[x](gone.md)\n</pre>\n</div>", []),
        ("a.mdx", '<CTA href="gone.md">x</CTA>\n\n<ui.Card\n  href="gone.md" />\n\n<A href="gone.md">x</A>', [1, 4, 6]),
    ],
)
def test_links_among_tags(name, text, lines):
    write_tree(Path.cwd(), {name: text})
    assert [place.line for each in check(".").findings for place in each.occurrences] == lines
