"""Links lead where Eleventy makes them lead."""

from pathlib import Path

import pytest

from support.checking import check, found
from support.command import write_tree
from support.repositories import git, repository
from support.sources import HEADINGS, assert_judged


def config(*lines, settings="dir: { input: 'src' }"):
    return {".eleventy.js": f"module.exports = (config) => {{ {'; '.join(lines)}; return {{ {settings} }} }}"}


def matter(text):
    return f"---\n{text}\n---\n"


def test_each_template_is_a_directory():
    files = config("config.addPlugin(IdAttributePlugin)") | {
        "src/docs/b.md": HEADINGS,
        "src/notes/notes.md": "Notes",
        "src/about.njk": "About",
        "src/feed.11ty.js": "export const data = { permalink: '/feed.xml' }",
        "src/_includes/base.njk": '<footer id="contact"></footer>',
        "src/_data/site.json": '{"url": "https://d.example"}',
    }
    assert_judged(
        files,
        "src/docs/a.md",
        good=["/docs/b/#set-up-and-run", "../b/#usage-2", "/notes/", "/about/", "/feed.xml", "#contact"],
        bad=["b/", "b.md", "/notes/notes/", "/_includes/base/", "/docs/b/#usage-1", "https://d.example/docs/gone/"],
        unjudged=["/about/#team"],
    )


@pytest.mark.parametrize(
    "files",
    [
        config("config.setInputDirectory('site')", settings=""),
        {"eleventy.config.mjs": "export const config = { dir: { input: './site/' } }"},
        config(settings="") | {"package.json": '{"scripts": {"build": "eleventy --input=site"}}'},
    ],
)
def test_the_input_directory(files):
    assert_judged(files | {"site/b.md": "B"}, "site/a.md", good=["/b/"], bad=["/site/b/"])


def test_permalinks_from_front_matter_and_from_data_files():
    files = config() | {
        "src/own.md": matter("permalink: mine.html"),
        "src/none.md": matter("permalink: false"),
        "src/posts/posts.json": '{"permalink": "/blog/{{ page.fileSlug }}/"}',
        "src/posts/2024-01-02-first.md": "First",
        "src/posts/deep/second/index.md": "Second",
        "src/posts/third.md": matter("title: My Third\npermalink: '/t/{{ title | slugify }}/'"),
        "src/news/news.11tydata.js": "module.exports = { permalink: '/n/{{ page.date | year }}/' }",
        "src/news/item.md": "Item",
        "src/list.njk": matter("pagination:\n  data: collections.all\n  size: 5"),
    }
    assert_judged(
        files,
        "src/a.md",
        good=["/mine.html", "/blog/first/", "/blog/second/", "/t/my-third/", "/list/"],
        bad=["/own/", "/none/", "/posts/2024-01-02-first/", "/blog/third/", "/news/item/", "/list/more/"],
        unjudged=["/n/2024/", "/list/2/"],
    )


def test_a_function_may_give_any_permalink():
    files = config() | {"src/p/p.11tydata.js": "export default { permalink: (data) => data.slug }", "src/p/b.md": "B"}
    assert_judged(files, "src/a.md", good=["/a/"], bad=["/gone.png"], unjudged=["/any/"])


def test_ignored_files_and_drafts():
    lines = "config.ignores.add('src/skip.md')", "config.addPreprocessor('drafts', '*', (data) => !data.draft)"
    files = config(*lines) | {".eleventyignore": "src/old\n", "src/draft.md": matter("draft: true")}
    files |= dict.fromkeys(["src/skip.md", "src/old/b.md", "src/new/old/b.md"], "Text")
    assert_judged(files, "src/a.md", good=["/new/old/b/"], bad=["/skip/", "/old/b/", "/draft/"])


def test_a_readme_keeps_the_code_hosts_rules():
    assert_judged(config(settings="") | {"docs/b.md": "B"}, "README.md", good=["docs/b.md"], bad=["docs/gone.md"])


def test_passthrough_copies():
    copies = ("'src/img'", "'./src/docs/**/*.{jpg,gif}'", "{ public: '/', 'art/d.png': 'logo.png' }",
              "{ 'src/r': '_redirects' }",
              "{ 'node_modules/x/dist': 'x' }")  # fmt: skip
    files = config(*(f"config.addPassthroughCopy({each})" for each in copies)) | {"src/r": "/old/ /a/"}
    files |= dict.fromkeys(["src/img/a.png", "src/docs/in/b.jpg", "src/docs/left.png", "public/c.pdf", "art/d.png"], "")
    assert_judged(
        files,
        "src/a.md",
        good=["![x](/img/a.png)", "../docs/in/b.jpg", "/c.pdf", "/logo.png"],
        bad=["![x](img/a.png)", "/docs/left.png", "/public/c.pdf", "/art/d.png"],
        unjudged=["/x/style.css", "/old/"],
    )


def test_another_tool_may_copy_or_make_assets():
    files = config() | {"package.json": '{"devDependencies": {"gulp": "5"}}', "src/img/a.png": ""}
    assert_judged(files, "src/a.md", good=["/img/a.png"], bad=["/img/gone.png", "/gone/"], unjudged=["/css/main.css"])


@pytest.mark.parametrize(
    ("plugin", "good", "bad"),
    [
        ("Other", ["/p/b/", "{{ '/b/' | url }}", "{{ '/p/' | url }}"], ["/p/gone/", "{{ '/gone/' | url }}"]),
        ("HtmlBasePlugin", ["/b/", "/p/"], ["/p/b/", "{{ '/b/' | url }}"]),
    ],
)
def test_the_path_prefix(plugin, good, bad):
    files = config(f"config.addPlugin({plugin})", settings="pathPrefix: '/p/'") | {"b.md": "B", "index.md": "Home"}
    assert_judged(files, "a.md", good=good, bad=bad)


def test_links_to_input_paths():
    files = config("config.addPlugin(InputPathToUrlTransformPlugin)") | {"src/docs/b.md": "B", "src/c.njk": "C"}
    good = ["b.md", "docs/b.md", "/docs/b.md", "src/docs/b.md", "../c.njk", "{{ 'docs/b.md' | inputPathToUrl }}"]
    good.append("{{ '/docs/b.md' | url }}")
    assert_judged(files, "src/docs/a.md", good=good, bad=["gone.md", "{{ 'gone.md' | inputPathToUrl }}"])


def test_fix_follows_a_moved_page():
    links = "[x](/docs/NAME/#usage) [x](../docs/NAME/) [x](docs/NAME.md) [x]({{ '/docs/NAME/' | url }})"
    files = config("config.addPlugin(InputPathToUrlTransformPlugin)")
    Path(".git/HEAD").unlink()
    repository(Path.cwd(), files | {"src/a.md": links.replace("NAME", "b"), "src/docs/b.md": HEADINGS})
    git("mv", "src/docs/b.md", "src/docs/c.md")
    assert check(".", fix=True).ok
    assert Path("src/a.md").read_text() == links.replace("NAME", "c")


def test_an_input_directory_with_a_home_page_is_no_built_site():
    files = config() | {"src/index.html": '<a href="/a/">x</a>'}
    write_tree(Path.cwd(), files | {"src/a.md": "[x](/) [y](/gone/)"})
    errors = [each for each in check("src").findings if each.severity == "error"]
    assert [place.raw_href for each in errors for place in each.occurrences] == ["/gone/"]


def test_html_with_front_matter_is_judged():
    links = '<a href="../a/">x</a> <a href="a/">y</a> <a href="{{ page.url }}">z</a>'
    write_tree(Path.cwd(), config() | {"src/b.html": matter("layout: base") + links, "src/a.md": "[x](/b/#any)"})
    errors = [each for each in check(".").findings if each.severity == "error"]
    assert [place.raw_href for each in errors for place in each.occurrences] == ["a/"]


def test_a_template_for_redirects_makes_only_the_paths_that_pages_name():
    files = config() | {
        "src/redirect.html": "---\npagination: {data: all}\npermalink: '{{ redirect.from }}/index.html'\n---",
        "src/b.md": "---\n  permalink: /new/\n  redirect_from: [old/]\n---",
    }
    assert_judged(files, "src/a.md", good=["/new/"], bad=["/gone/"], unjudged=["/old/"])


def test_a_menu_and_the_host_in_data_files():
    files = {
        "src/_data/navigation.yaml": "- url: /docs/a/\n- url: /docs/b/\n- url: /docs/gone/",
        "src/_data/site.yaml": "url: https://a.test",
        "src/docs/a.md": "[x](https://a.test/docs/lost/)",
        "src/docs/b.md": "B",
    }
    write_tree(Path.cwd(), config() | files)
    assert found(check(".")) == ["broken /src/docs/gone", "broken /src/docs/lost"]


@pytest.mark.parametrize(
    ("function", "is_known"),
    [
        ("(data) => data.draft ? false : data.permalink", True),
        ("function (data) { if (data.draft) { return false }; return data.permalink }", True),
        ("(data) => data.permalink || `/${data.slug}/`", False),
    ],
)
def test_a_computed_permalink_that_only_hides_drafts_moves_no_page(function, is_known):
    dead = {"bad": ["/gone/"]} if is_known else {"bad": [], "unjudged": ["/gone/"]}
    data = {"src/src.11tydata.js": f"module.exports = {{eleventyComputed: {{permalink: {function}}}}}"}
    assert_judged(config() | data, "src/a.md", good=[], **dead)
    Path("src/src.11tydata.js").unlink()
    added = config(f"config.addGlobalData('eleventyComputed.permalink', () => {function})")
    assert_judged(added, "src/a.md", good=[], **dead)
