"""Obsidian's vaults, GitHub's wikis, and notes that only their links show to be a wiki."""

import shutil
from pathlib import Path

import pytest

from support.checking import check
from support.command import write_tree
from support.repositories import git, move, repository
from support.sources import HEADINGS, assert_judged

NOTE = "---\naliases: [Other name]\n---\n" + HEADINGS + "\n## Q: why a.b?\n\nA claim. ^claim-1\n"
VAULT = {".obsidian/app.json": "{}", "deep/in/My Note.md": NOTE, "v1.2.md": "", "files/a.png": "", "files/b.pdf": ""}
WIKI = {"Home.md": "", "_Footer.md": "", "guide/Getting-Started.md": HEADINGS, ".NET.md": "", "images/a.png": ""}


def test_a_vaults_names():
    assert_judged(
        VAULT, "deep/page.md", form="[[{}]]",
        good=["My Note", "my note|text", "in/My Note.md", "./in/My Note", "v1.2", "Other name", "![[a.png|100]]",
              "My Note#Set-up & run", "My Note#Install#usage", "My Note#Q why a b", "My Note#^claim-1", "![[My Note]]",
              "b.pdf#page=3"],
        bad=["Gone", "text|My Note", "n/My Note", "../My Note", "a", "My Note#Gone", "My Note#^gone",
             "![[gone.png]]", "#Gone"],
    )  # fmt: skip


def test_a_vaults_markdown_links_are_names_too():
    good = ["My%20Note.md#Set-up%20&%20run", "![x](a.png)", "../files/"]
    assert_judged(VAULT, "deep/page.md", good=good, bad=["Gone.md", "My%20Note.md#gone"])


def test_a_github_wiki():
    assert_judged(
        WIKI, "deep/Page.md",
        good=["Getting-Started", "getting-started#Usage", "./Home", "../wiki/Home", ".NET", "![x](images/a.png)"],
        bad=["Gone", "Getting-Started#gone", "![x](images/gone.png)"],
        unjudged=["../issues/1", "/owner/other", "_pages"],
    )  # fmt: skip
    good = ["Getting Started", "text|Getting Started#set-up--run", "/images/a.png|alt=x", "_TOC_"]
    assert_judged(WIKI, "deep/Page.md", form="[[{}]]", good=good, bad=["Getting Started|text", "gone.png"])


def test_a_wiki_is_known_by_its_remote():
    shutil.rmtree(".git")
    git("init")
    git("remote", "add", "origin", "git@github.com:o/r.wiki.git")
    good, bad = ["a-b", "/o/r/wiki/A-b", "https://github.com/o/r/wiki/A-b#usage"], ["https://github.com/o/r/wiki/Gone"]
    assert_judged({"x/A-b.md": HEADINGS}, "Home.md", good=good, bad=bad)


@pytest.mark.parametrize(
    ("good", "bad"),
    [(["One Two|text", "three", "three#usage"], ["Gone"]), (["text|One Two", "x|three", "One-Two"], ["x|Gone"])],
)
def test_notes_without_a_config_file(good, bad):
    files = {"notes/One Two.md": "", "notes/a/three.md": HEADINGS, "tools/README.md": "Add a [[bin]] table."}
    assert_judged(files, "notes/page.md", form="[[{}]]", good=good, bad=bad)


def test_the_other_links_of_such_notes_are_the_code_hosts():
    files = {"notes/a.md": HEADINGS, "LICENSE": ""}
    assert_judged(files, "notes/page.md", good=["![[a]]", "../LICENSE", "a.md#Usage", "."], bad=["gone.md"])


def test_brackets_that_mostly_name_no_file_are_text():
    write_tree(Path.cwd(), {"a.md": "[[b]], [[package]] and [[Wikipedia article]]", "b.md": ""})
    assert check(".").ok


def test_a_plain_readme_does_not_list_the_repository(monkeypatch):
    monkeypatch.delattr("link_harvest.sites.generators.wikis.list_tree")
    write_tree(Path.cwd(), {"README.md": "Run [[ -f x ]] on [[1, 2]] or `[[a]]`.\n\n```toml\n[[bin]]\n```\n[[toc]]"})
    assert check("README.md", workers=1).ok


@pytest.mark.parametrize(
    ("files", "old", "new", "before", "after"),
    [
        (VAULT, "deep/in/My Note.md", "x/New one.md", "[[My Note]] [[my note#Usage|a]]",
         "[[New one]] [[New one#Usage|a]]"),
        (VAULT, "files/a.png", "files/new.png", "![[a.png|100]]", "![[new.png|100]]"),
        (WIKI, "guide/Getting-Started.md", "First-Steps.md", "[[a|Getting Started]] [b](Getting-Started#usage)",
         "[[a|First Steps]] [b](First-Steps#usage)"),
        ({"a/old.md": NOTE, "b.md": "", "c.md": ""}, "a/old.md", "a/new.md", "[[b]] [[c]] [[old]]",
         "[[b]] [[c]] [[new]]"),
    ],
)  # fmt: skip
def test_links_follow_a_rename(tmp_path, files, old, new, before, after):
    shutil.rmtree(".git")
    repository(tmp_path, {**files, old: files[old] or "A picture", "Page.md": before})
    move(tmp_path, old, new)
    assert check(".", fix=True).ok
    assert Path("Page.md").read_text() == after


def test_a_path_stops_at_the_vaults_top():
    assert_judged(VAULT, "deep/page.md", good=["![x](../../files/a.png)"], bad=["![x](../../files/b.png)"])


def test_fix_tells_a_name_from_a_heading_and_leaves_only_what_would_change_an_id(tmp_path, caplog):
    text = "[[Filters#Filters for dates]] [[Filters#Filters for dates|x]]\n\n### [[Filters]]\n"
    shutil.rmtree(".git")
    repository(tmp_path, VAULT | {"Filters.md": HEADINGS + "\n## Filters for dates\n", "a.md": text})
    git("mv", "Filters.md", "All Filters.md")
    check(".", fix=True)
    assert Path("a.md").read_text() == text.replace("[Filters#", "[All Filters#")
    assert caplog.text.count("could not be changed safely") == 1
