import os
import random

import pytest

import link_harvest
from link_harvest import InputError, UsageError
from link_harvest.retrieve.response import Request, any_body
from link_harvest.sites.build import Folder
from link_harvest.sites.repository import Repository
from support.checking import check, finding, found, path_of, printed
from support.command import write_tree
from support.server import links


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def repository(folder, files):
    return write_tree(folder, {".git/HEAD": "", ".git/notes.md": "[x](gone)", **files})


def test_each_file_is_read_once_whatever_its_urls(tmp_path):
    write_tree(tmp_path / "public", {
        "index.html": links("index.html", "a", "a.html?q", "d/", "d/index.html#no", "old/", "café.html", "bare"),
        "a.html": "\n" + links("/gone"),
        "d/index.html": links("/gone"),
        "old/index.htm": links("/gone"),
        "café.html": links("/gone"),
        "bare": "<!DOCTYPE html>" + links("/gone"),
    })  # fmt: skip
    result = check("public")
    assert found(result) == ["broken /gone", "missing-fragment /d/index.html#no"]
    assert sorted((place.file, place.line) for place in finding(result, "broken").occurrences) == [
        ("public/a.html", 2),
        ("public/bare", 1),
        ("public/café.html", 1),
        ("public/d/index.html", 1),
        ("public/old/index.htm", 1),
    ]
    assert result.coverage.pages_read == 6


def test_orphans_are_checked_and_named(tmp_path):
    write_tree(tmp_path, {
        "index.html": links("a"),
        "a.html": "A",
        "alone.html": links("alone.html", "gone"),
        "404.html": "Not found",
        "moved.html": '<meta http-equiv=refresh content="0; url=/a">',
    })  # fmt: skip
    result = check(".")
    assert found(result) == ["broken /gone", "orphan-page /alone.html"]
    assert finding(result, "orphan-page").file == "alone.html"
    assert found(check(".", exclude_path=["index.html"])) == ["broken /gone"]


def test_suggestions(tmp_path):
    meant = {
        "www.example.com/x": "https://www.example.com/x",
        "team@example.com": "mailto:team@example.com",
        "Img/Logo.PNG": "/img/logo.png",
        "guide.md": "/guide.html",
        "instalation.html": "/installation.html",
        "old/place/api.html": "/docs/api.html",
        "release-2.html": None,
        "uninstallation-notes.html": None,
    }
    pages = dict.fromkeys(("guide.html", "installation.html", "docs/api.html", "release-1.html", "img/logo.png"), "x")
    write_tree(tmp_path, {"index.html": links(*meant), **pages})
    suggested = {
        each.occurrences[0].raw_href: each.suggestion and each.suggestion.removeprefix("https://site.invalid")
        for each in check(".").findings
        if each.kind == "broken"
    }
    assert suggested == meant


def test_a_folder_hosted_under_a_path(tmp_path):
    hrefs = (
        "/about/",
        "/project/about/",
        "https://org.example/about/",
        "https://org.example/project/gone",
        "/a.png",
        "/",
    )
    write_tree(tmp_path, {"index.html": links(*hrefs), "about/index.html": "About", "a.png": "x"})
    result = check(".", site_url="https://org.example/project/")
    assert {path_of(each.url): path_of(each.suggestion) for each in result.findings} == {
        "/about/": "/project/about/",
        "/a.png": "/project/a.png",
        "/": "/project/",
        "/project/gone": None,
    }
    assert finding(result, "broken", "example/about/").occurrence_count == 1
    assert result.coverage.unchecked_external == 1


def test_named_files_alone_are_read(tmp_path):
    write_tree(tmp_path / "site", {
        "index.html": "<p id=a>" + links("elsewhere"),
        "style.css": "",
        "docs/page.html": links("../index.html#a", "../index.html#b", "/style.css"),
    })  # fmt: skip
    result = check("site/docs/page.html")
    assert (found(result), result.coverage.pages_read) == (["missing-fragment /index.html#b"], 1)
    assert result.findings[0].occurrences[0].file == "site/docs/page.html"


def test_markdown_is_read_as_its_repository_shows_it(tmp_path):
    repository(tmp_path, {
        "README.md": "# Top\n[x](not-asked-for.md)",
        "src/main.py": "",
        "docs/unlinked.md": "Alone",
        "docs/page.html": "Page",
        "docs/guide.md": "[a](../README.md#top) [b](/src) [c](../src/) [d](/src/main.py) [e](.) [f](../../issues)\n"
        "\nSee [the notes](Unlinked.md), [g](page) and ![h](http://cdn.example/h.png).",
    })  # fmt: skip
    result = check("docs")
    assert found(result) == ["broken /docs/Unlinked.md", "broken /docs/page"]
    wrong_case = finding(result, "broken", ".md")
    assert path_of(wrong_case.suggestion) == "/docs/unlinked.md"
    place = wrong_case.occurrences[0]
    assert (place.file, place.line, place.anchor) == ("docs/guide.md", 3, "the notes")
    assert found(check("docs/guide.md")) == found(result)
    assert "broken /src" in found(check("docs", root="docs"))


def test_a_site_and_its_markdown_each_keep_their_root(tmp_path):
    repository(tmp_path, {
        "LICENSE": "MIT",
        "www/index.html": links("/a.html", "/img/", "README.md"),
        "www/a.html": "A",
        "www/img/x.png": "",
        "www/README.md": "[a](../LICENSE) [b](img) [c](/www/a.html) [d](/a.html)",
    })  # fmt: skip
    result = check("www")
    assert {each.occurrences[0].file: path_of(each.url) for each in result.findings} == {
        "www/index.html": "/img/",
        "www/README.md": "/a.html",
    }


def test_what_a_repository_does_not_mean_as_its_own_files(tmp_path):
    repository(tmp_path, {
        "README.md": "[a](guide) [b]({{site.url}}/x)",
        "docs/_quarto.yml": "",
        "docs/index.md": "[a](/img/logo.svg) [b](../api/) [c](label) [d](gone.md) [e](/docs/lost.md) [f](#no)",
        "templates/base.html": '<a href="{{ url }}">a</a> <link rel=stylesheet href=/static/a.css>',
        "app/public/index.html": "<div id=root></div><script src=/main.js></script>",
    })  # fmt: skip
    result = check(".", render="auto")
    expected = ["broken /docs/gone.md", "broken /docs/lost.md", "broken /guide", "missing-fragment /docs/index.md#no"]
    assert found(result) == expected
    assert "7 links not judged" in printed(result, "text")


@pytest.mark.parametrize("extension", ["md", "markdown", "mdown", "mkd", "MDX", "html", "htm", "xhtml", "shtml"])
def test_check_reads_every_file_that_extract_reads(tmp_path, extension):
    write_tree(tmp_path, {f"a.{extension}": links("gone.png")})
    assert [len(result.links) for result in link_harvest.extract_many([tmp_path])] == [1]
    assert found(check("."), "error") == ["broken /gone.png"]


def test_mdx_is_a_generators_source_wherever_it_lies(tmp_path):
    repository(tmp_path, {
        "README.md": "[a](pages/a.mdx#from-a-component) ![b](@site/b.png)",
        "pages/a.mdx": "import Logo from './logo'\n\n<img src={Logo} /><Part title='From a component' />\n\n"
        "[a](/guide) [b](./b) [c](/c.png) ![d](@site/d.png) ![e](~/e.png) [f](gone.mdx) ![g](./gone.png) [h](#no)",
    })  # fmt: skip
    broken = ["broken /@site/b.png", "broken /pages/gone.mdx", "broken /pages/gone.png"]
    assert found(check(".")) == [*broken, "missing-fragment /pages/a.mdx#no"]


def test_a_dotted_name_in_a_generators_source_is_a_label_and_no_file(tmp_path):
    names = "package.Class", "package.module.call", "gone.png", "gone.ipynb", "data/gone.parquet"
    repository(tmp_path, {"docs/conf.py": "", "docs/a.md": " ".join(f"[x]({name})" for name in names)})
    assert found(check(".")) == ["broken /docs/data/gone.parquet", "broken /docs/gone.ipynb", "broken /docs/gone.png"]


@pytest.mark.parametrize(
    ("settings", "pages"), [("astro.config.ts", "src"), ("docs/_quarto.yml", "docs"), ("docs/.vuepress/a", "docs")]
)
def test_the_sources_of_a_generator_with_no_profile_are_known_by_its_settings(tmp_path, settings, pages):
    repository(tmp_path, {settings: "", f"{pages}/a.md": "[a](../built/)", "notes/a.md": "[a](../gone/)"})
    assert found(check(".")) == ["broken /gone/"]


def read_files(target, **options):
    return sorted(place.file for place in finding(check(target, **options), "broken").occurrences)


def test_the_walk_leaves_out_what_git_does(tmp_path):
    names = "a.md", "node_modules/x/a.md", "out/a.md", "docs/a.tmp.md", "docs/b.md", "docs/keep.tmp.md", "docs/own/a.md"
    repository(tmp_path, dict.fromkeys(names, "[x](/gone.md)") | {
        ".gitignore": "\ufeff/out/\r\n*.tmp.md\r\n!\r\nbad\\\r\n",
        "docs/.gitignore": "!keep.tmp.md\nown",
    })  # fmt: skip
    (tmp_path / "docs/loop").symlink_to(tmp_path)
    (tmp_path / "docs/same.md").symlink_to(tmp_path / "a.md")
    assert read_files(".") == ["a.md", "docs/b.md", "docs/keep.tmp.md"]
    assert read_files("docs") == ["docs/b.md", "docs/keep.tmp.md"]
    for glob in ("b.md", "docs/b.md", "./docs/b*", str(tmp_path / "docs/b.md")):
        assert read_files("docs", exclude_path=[glob]) == ["docs/keep.tmp.md"]
    assert read_files(".", exclude_path=["docs/"]) == ["a.md"]


@pytest.mark.parametrize(
    "ignores", [{".gitignore": "public\n*.html"}, {".gitignore": "public/*"}, {"public/.gitignore": "*"}]
)
def test_an_ignored_build_folder_is_read_whole(tmp_path, ignores):
    files = {"public/index.html": links("/gone"), "public/d/a.html": links("/gone"), "public/a.md": "[x](/d/a.html)"}
    repository(tmp_path, files | ignores)
    assert read_files("public") == ["public/d/a.html", "public/index.html"]


def test_nothing_to_read_is_never_a_pass(tmp_path):
    write_tree(
        tmp_path, {"empty/logo.png": "x", "odd/index.html": "Hi", "odd/b.html": b"%PDF-1.4 ", "big/a.html": "x" * 99}
    )
    with pytest.raises(InputError, match="no HTML or Markdown file"):
        check("empty")
    with pytest.raises(InputError, match="not HTML, Markdown or a run"):
        check("empty/logo.png")
    with pytest.raises(InputError, match="no file or folder"):
        check("./absent")
    with pytest.raises(UsageError, match="outside root"):
        check("odd", root="empty")
    assert "b.html" in finding(check("odd"), "incomplete").message
    too_large = finding(check("big", max_page_bytes=10), "broken")
    assert (too_large.error, too_large.file) == ("too-large", "big/a.html")


def test_a_file_name_that_is_not_utf_8(tmp_path):
    write_tree(tmp_path, {"index.html": "Hi", os.fsdecode(b"caf\xe9.html"): links("gone")})
    result = check(".")
    assert finding(result, "broken").occurrences[0].file == "caf\ufffd.html"
    assert "caf" in printed(result, "sarif")


def test_crawl_all_reads_every_html_file(tmp_path):
    write_tree(tmp_path, {"a.html": "A", "d/index.html": "D", "notes.md": "N"})
    with link_harvest.harvest(start=".", all=True) as run:
        assert [path_of(page.url) for page in run.pages] == ["/a.html", "/d/"]


@pytest.mark.parametrize("kind", [Folder, Repository])
def test_no_url_reaches_or_names_what_is_outside_the_folder(tmp_path, kind):
    write_tree(tmp_path, {"secret.html": "secret", "site/a.html": "a", "site/d/index.html": "d"})
    folder = kind(tmp_path / "site", "https://site.invalid/p/", 1000)
    pieces = (
        "/",
        "/",
        "p",
        "..",
        "%2e%2e",
        "%2F",
        "%5C",
        "%00",
        "%FF",
        "secret.html",
        "SECRET.html",
        "A.html",
        "d",
        "x" * 300,
    )
    choice = random.Random(5)
    for _ in range(3000):
        url = (
            "https://site.invalid/"
            + "p/" * choice.randrange(2)
            + "".join(choice.choices(pieces, k=choice.randrange(6)))
        )
        response = folder.respond(Request(url, any_body))
        assert response.status in (200, 301, 404)
        assert response.body in (None, b"a", b"d")
        assert "secret" not in (response.detail or "")


def test_a_vite_apps_home_page_makes_no_site_of_its_repository(tmp_path):
    home = '<link rel=icon href=favicon.ico><div id=app></div><script type=module src="/src/main"></script>'
    repository(tmp_path, {"index.html": home, "vite.config.mjs": "", "README.md": "[a](gone.md)"})
    assert found(check(".", render="auto")) == ["broken /gone.md"]


def test_a_pull_requests_template_links_from_the_pull_request(tmp_path):
    text = "[a](../blob/main/NEWS.md)"
    repository(tmp_path, {".github/PULL_REQUEST_TEMPLATE.md": text, "docs/a.md": text.replace("NEWS", "B")})
    assert found(check(".")) == ["broken /blob/main/B.md"]


@pytest.mark.parametrize("data", [b"\xef\xbb\xbf", b"\xef\xbb\xbf\n", b"\xff\xfe"])
def test_a_file_with_only_a_byte_order_mark_is_an_empty_page(tmp_path, data):
    write_tree(tmp_path, {"a.md": "[b](b.md)"})
    (tmp_path / "b.md").write_bytes(data)
    assert found(check(tmp_path)) == []


def test_a_script_or_a_style_may_be_compiled_from_the_file_beside_it(tmp_path):
    page = "<script src=a.js></script><script src=b.js></script><link rel=stylesheet href=a.css>"
    repository(tmp_path, {"README.md": "A", "demo/index.html": page, "demo/a.ts": "", "demo/a.scss": ""})
    assert found(check(".")) == ["broken /demo/b.js"]
