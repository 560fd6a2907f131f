"""A file is read by the rules of the project that it is in."""

import json
from pathlib import Path

import pytest

from link_harvest.audit.fix.respelling import href_for
from link_harvest.sites.source_tree import SourceTree
from support.checking import check, found, printed
from support.command import write_tree
from support.sources import HEADINGS, assert_judged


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
    assert href_for(SourceTree(tmp_path), tmp_path / "docs/old/a.md", tmp_path / "docs/new/b.md", like) == expected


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
