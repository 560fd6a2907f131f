"""Nothing in a tree of sources is skipped in silence."""

import subprocess
from pathlib import Path

import pytest

from support.checking import check, finding, found, printed
from support.command import write_tree
from support.sources import assert_judged


def links(count, form):
    return "".join(f"[x]({form.format(number)})\n" for number in range(count))


def test_the_kind_is_off_until_it_gets_a_severity():
    text = "[a]({{ a }})\n[b](/other/)\n[c](/p/404.html)\n[d](#fn:1)\n"
    write_tree(Path.cwd(), {"mkdocs.yml": "site_url: https://a.example/p/", "docs/a.md": text})
    result = check(".")
    assert (found(result), result.coverage.unjudged) == ([], 4)
    assert "4 links not judged: 1 with a template expression, 1 to a neighbouring site" in printed(result, "text")
    result = check(".", severity={"unjudged": "error"})
    reasons = {place.line: each.message for each in result.findings for place in each.occurrences}
    assert not result.ok
    for line, words in enumerate(("expression", "out of this site", "may make it", "adds to the page"), 1):
        assert words in reasons[line]


@pytest.mark.parametrize(("unjudged", "good", "is_complete"), [(19, 0, True), (20, 20, True), (20, 19, False)])
def test_a_folder_that_is_mostly_unjudged_is_incomplete(unjudged, good, is_complete):
    text = links(unjudged, "/route-{}/") + links(good, "a.md?{}") + links(30, "../../issues/{}")
    text += links(30, "/quiet-{}/")
    write_tree(Path.cwd(), {"docs/.vuepress/config.js": "", "docs/a.md": text})
    result = check(".", ignore_url="quiet")
    assert (result.ok, result.coverage.complete) == (is_complete, is_complete)
    assert check("docs/a.md", ignore_url="quiet").ok
    if not is_complete:
        assert [(gap.cause, gap.count) for gap in result.coverage.gaps] == [("unjudged", 20)]
        assert "20 of 39" in finding(result, "incomplete").message
        assert "`generators`" in finding(result, "incomplete").message


@pytest.mark.parametrize(("unread", "read", "is_complete"), [(19, 1, True), (20, 20, True), (20, 19, False)])
def test_files_with_no_reader_are_counted(unread, read, is_complete, tmp_path):
    files = {f"{number}.org": "[[./gone.org]]" for number in range(unread)} | {"notes.txt": "a"}
    write_tree(tmp_path / "docs", files | {f"{number}.md": "Text" for number in range(read)})
    result = check(".", run=tmp_path / "run.db")
    assert (result.coverage.unread_files, result.ok) == (unread, is_complete)
    assert f"{unread} documentation files not read, in a format that has no reader, such as docs/0.org" in printed(
        check(tmp_path / "run.db"), "text"
    )
    assert check(".", exclude_path="*.org").coverage.unread_files == 0


def test_a_source_that_only_the_generator_knows_as_one_is_counted():
    write_tree(Path.cwd(), {"docs/conf.py": "source_suffix = '.txt'", "docs/a.txt": "", "b.txt": "", "README.md": "R"})
    assert check(".").coverage.unread_files == 1


def test_a_symlink_is_read_where_a_generator_builds_it(tmp_path):
    write_tree(tmp_path, {"mkdocs.yml": "", "README.md": "[x](docs/a.md)", "docs/a.md": "A", "other/b.md": "B"})
    (tmp_path / "docs/index.md").symlink_to("../README.md")
    (tmp_path / "other/index.md").symlink_to("../README.md")
    assert found(check(".")) == ["broken /docs/docs/a.md"]


def test_a_tracked_file_is_read_although_it_is_ignored(tmp_path):
    write_tree(tmp_path, {".gitignore": "build/\n", "a.md": "A", "build/b.md": "[x](b)", "build/c.md": "[x](c)"})
    (tmp_path / ".git/HEAD").unlink()
    subprocess.run("git init -q && git add -f build/b.md", shell=True, check=True)
    assert found(check(".")) == ["broken /build/b"]


def test_a_link_with_no_destination_is_an_error():
    assert_judged({"b.png": ""}, "a.md", good=["[![b](b.png)]()", "[](){#a}"], bad=["[todo]()"], form="{}")


def test_a_page_that_the_host_redirects_is_not_judged():
    files = {
        "mkdocs.yml": "",
        "docs/_redirects": "/a /b\n/gone /b 410\n/* /index.html 200",
        "netlify.toml": '[[redirects]]\nfrom = "/old/*"\nto = "/:splat"',
        "vercel.json": '{"redirects": [{"source": "/v/:slug(.*)", "destination": "/"}]}',
    }
    assert_judged(files, "docs/c.md", good=[], bad=["/gone/", "/older/"], unjudged=["/a/", "/old/x/", "/v/x/y"])
