import os
import re
from pathlib import Path

import pytest

from link_harvest.audit.fix.git import GitHistory
from support.checking import check
from support.command import write_tree
from support.repositories import commit, git, move, repository

TEMPLATE = "".join(f"Every output has setting number {number}, which is described here.\n" for number in range(12))
PNG = b"\x89PNG\0" + bytes(range(256)) * 4


def twin(subject, title=None):
    head = f"# {subject} output\n\n" if title is None else title
    return f"{head}{TEMPLATE}\nIt sends events to {subject}.\n{subject} must be running.\n"


def page(subject):
    return f"# {subject}\n\n" + "".join(f"Fact {number} about {subject}.\n" for number in range(6))


A, B, C = map(page, "ABC")


def apply(changes):
    for name, content in changes.items():
        if content is None:
            Path(name).unlink()
            for directory in Path(name).parents[:-1]:
                if not any(directory.iterdir()):
                    directory.rmdir()
        else:
            write_tree(Path(), {name: content})


def fixed():
    check(".", fix=True)
    return " ".join(re.findall(r"\((.*?)\)", Path("README.md").read_text()))


def linking(hrefs):
    return "# Links\n" + " ".join(f"[x]({href})" for href in hrefs.split())


def twins(title):
    return [{"redis.md": twin("Redis", title)}, {"redis.md": None, "kafka.md": twin("Kafka", title)}]


A_TO_B = [{"a.md": A}, {"a.md": None, "b.md": A}]
STUB = "# Overview\nComing soon."
# The links, what they must become, and the commits.
HISTORIES = {
    "twin": ("redis.md", "redis.md", twins(None)),
    "twin with no title": ("redis.md", "redis.md", twins("")),
    "twin with the same title": ("redis.md", "redis.md", twins("# Output\n")),
    "twin in a template that others show": (
        "1.md",
        "1.md",
        [{"1.md": twin("X", "# O\n"), "2.md": twin("Y", "# O\n")}, {"1.md": None, "3.md": twin("Z", "# O\n")}],
    ),
    "twins that all move and swap names": (
        "a/1.md a/2.md",
        "b/2.md b/1.md",
        [
            {"a/1.md": twin("X", "# O\n"), "a/2.md": twin("Y", "# O\n")},
            {
                "a/1.md": None,
                "a/2.md": None,
                "b/2.md": twin("X", "# O\n") + "New.",
                "b/1.md": twin("Y", "# O\n") + "Too.",
            },
        ],
    ),
    "empty": ("api/index.md", "api/index.md", [{"api/index.md": ""}, {"api/index.md": None, "__init__.py": ""}]),
    "empty of one kind": ("a.md", "a.md", [{"a.md": "\n"}, {"a.md": None, "b.md": "\n"}]),
    "only a title": ("a.md", "b.md", [{"a.md": "# A"}, {"a.md": None, "b.md": "# A"}]),
    "stub": ("a/x.md", "a/x.md", [{"a/x.md": STUB, "b/x.md": STUB}, {"a/x.md": None, "c/x.md": STUB}]),
    "another kind": ("a.md", "a.md", [{"a.md": A}, {"a.md": None, "a.py": A}]),
    "another dialect": ("a.md", "a.mdx", [{"a.md": A}, {"a.md": None, "a.mdx": A}]),
    "image": ("a.png", "i/b.png", [{"a.png": PNG}, {"a.png": None, "i/b.png": PNG}]),
    "another image": ("a.png", "a.png", [{"a.png": PNG}, {"a.png": None, "b.png": PNG + b"x"}]),
    "only the logo": ("g/", "g/", [{"g/a.md": A, "g/l.png": PNG}, {"g/a.md": None, "g/l.png": None, "i/l.png": PNG}]),
    "the logo later": (
        "g/",
        "g/",
        [{"g/a.md": A, "g/l.png": PNG}, {"g/a.md": None}, {"g/l.png": None, "i/l.png": PNG}],
    ),
    "directory": (
        "g/ g/empty.md",
        "h/ h/empty.md",
        [{"g/a.md": A, "g/empty.md": ""}, {"g/a.md": None, "g/empty.md": None, "h/a.md": A, "h/empty.md": ""}],
    ),
    "into another directory": ("g/", "g/", [{"g/a.md": A, "h/b.md": B}, {"g/a.md": None, "h/a.md": A}]),
    "deleted, and another added": ("a.md", "a.md", [*A_TO_B, {"b.md": None}, {"b.md": B}]),
    "overwritten": ("a.md", "a.md", [*A_TO_B, {"b.md": B}]),
    "overwritten by a twin": (
        "a.md",
        "a.md",
        [{"a.md": twin("X")}, {"a.md": None, "b.md": twin("X")}, {"b.md": twin("Y")}],
    ),
    "deleted and reverted": ("a.md", "b.md", [*A_TO_B, {"b.md": None}, {"b.md": A}]),
    "moved on, with a new file in its place": ("a.md", "c.md", [*A_TO_B, {"b.md": B, "c.md": A}]),
    "swapped": (
        "a.md b.md",
        "y.md x.md",
        [{"a.md": A, "b.md": B}, {"a.md": None, "b.md": None, "x.md": A, "y.md": B}, {"x.md": B, "y.md": A}],
    ),
    "both holders of a name moved": ("a.md", "a.md", [*A_TO_B, {"a.md": C}, {"a.md": None, "c.md": C}]),
    "linked after the name was reused": (
        "",
        "c.md",
        [*A_TO_B, {"a.md": C, "README.md": linking("a.md")}, {"a.md": None, "c.md": C}],
    ),
    "rewritten before the move": (
        "celery.md",
        "b.md",
        [
            {"celery.md": page("Celery")},
            {"celery.md": "# With Celery\nNew."},
            {"celery.md": None, "b.md": "# With Celery\nNew."},
        ],
    ),
    "included by the next holder of its name": (
        "a.md",
        "c.md",
        [*A_TO_B, {"a.md": '--8<-- "b.md"'}, {"a.md": None, "c.md": '--8<-- "b.md"'}],
    ),
    "retitled later": ("a.md", "b.md", [*A_TO_B, {"b.md": A.replace("# A", "# All about A")}]),
    "edited while moved": ("a.md", "b.md", [{"a.md": A}, {"a.md": None, "b.md": A.replace("Fact 1", "Truth 1")}]),
}


@pytest.mark.parametrize("case", HISTORIES)
def test_a_link_follows_its_document_or_stays(tmp_path, case):
    hrefs, expected, (first, *commits) = HISTORIES[case]
    repository(tmp_path, {"README.md": linking(hrefs), **first})
    for changes in commits:
        commit()
        apply(changes)
    uncommitted = check(".", diff=True).edits
    commit()
    assert check(".", diff=True).edits == uncommitted
    assert fixed() == expected


def test_a_likely_move_is_a_suggestion_with_a_reason(tmp_path, caplog):
    first, second = twins(None)
    repository(tmp_path, {"README.md": linking("redis.md"), **first})
    apply(second)
    (broken,) = check(".", fix=True).findings
    assert (broken.occurrences[0].replacement, "another title" in caplog.text) == ("kafka.md", True)


@pytest.mark.parametrize("is_pulled", [False, True])
def test_a_move_is_followed_through_a_merge(tmp_path, is_pulled):
    repository(tmp_path, {"README.md": linking("a.md c.md"), "a.md": A, "c.md": twin("X")})
    git("checkout", "-b", "side")
    apply({"a.md": None, "b.md": A, "c.md": None})
    commit()
    apply({"b.md": A.replace("# A", "# Z"), "d.md": twin("Y")})
    commit()
    git("checkout", "main")
    apply({"a.md": A + "More.\n"})
    commit()
    git("checkout", "side" if is_pulled else "main")
    git("merge", "main" if is_pulled else "side")
    assert fixed() == "b.md c.md"


@pytest.mark.parametrize(
    "files",
    [
        {"mkdocs.yml": "", "docs/a.md": '--8<-- "part.md"'},
        {"mkdocs.yml": "", "docs/a.md": "--8<--\nother.md\ndocs/inc/part.md:1:3\n--8<--\n"},
        {"mkdocs.yml": "markdown_extensions:\n- pymdownx.snippets:\n    auto_append:\n    - inc/part.md\n"},
        {"book.toml": '[book]\nsrc = "docs"', "docs/a.md": "{{#include inc/part.md:top}}"},
        {"docs/.vitepress/config.js": "", "docs/a.md": "<!--@include: ./inc/part.md{1,3}-->"},
        {"docs/conf.py": "", "docs/a.md": "```{include} inc/part.md\n```"},
        {"docs/_config.yml": "", "docs/a.md": "{% include_relative inc/part.md %}"},
        {"docs/a.md": '{{< readfile file="inc/part.md" >}}'},
    ],
)
def test_links_that_may_not_start_from_their_file_stay(tmp_path, caplog, files):
    repository(tmp_path, {"docs/part.md": "See [b](b.md).", "docs/b.md": B, **files})
    move(tmp_path, "docs/part.md", "docs/inc/part.md")
    assert check(".", fix=True).edits == []
    assert "such as docs/inc/part.md" in caplog.text


@pytest.mark.parametrize("config", [{"docs/_sidebar.md": ""}, {"docs/index.html": "<script>$docsify = {}</script>"}])
def test_links_that_start_from_the_sites_root_stay(tmp_path, config):
    repository(tmp_path, {"docs/part.md": "See [b](b.md).", "docs/b.md": B, **config})
    move(tmp_path, "docs/part.md", "docs/inc/part.md")
    result = check(".", fix=True)
    assert (result.edits, result.ok) == ([], True)


def test_an_example_of_an_inclusion_or_another_books_does_not_count(tmp_path):
    examples = {"c.md": "```\n{{#include a.md}}\n```", "other/src/c.md": "{{#include ./x/a.md}}"}
    repository(tmp_path, {"a.md": A + "[b](b.md)", "b.md": B, **examples})
    move(tmp_path, "a.md", "sub/a.md")
    assert check(".", fix=True).ok


def test_a_moved_files_link_means_what_it_meant_when_it_was_written(tmp_path):
    repository(tmp_path, {"a.md": A + "[b](b.md)", "b.md": B, "c.md": C})
    apply({"a.md": None, "sub/a.md": A + "[b](b.md)"})
    commit()
    apply({"sub/a.md": A + "[b](b.md) [written since](c.md)", "b.md": page("Other")})
    assert check(".", fix=True).edits == []


@pytest.mark.parametrize(
    ("config", "name", "old", "new", "form", "before", "after"),
    [
        ("book.toml", "src/a.md", "src/b.md", "src/sub/README.md", "{}", "b.md", "sub/index.md"),
        ("book.toml", "src/SUMMARY.md", "src/b.md", "src/sub/README.md", "{}", "b.md", "sub/README.md"),
        ("_config.yml", "a.md", "b.md", "sub/b.md", "{{% link {} %}}#b", "b.md", "sub/b.md"),
        (
            "hugo.toml",
            "content/p/a.md",
            "content/d/b.md",
            "content/e/c.md",
            '{{{{< relref "{}" >}}}}#b',
            "d/b.md",
            "e/c.md",
        ),
        ("hugo.toml", "content/p/a.md", "content/d/b.md", "content/e/c.md", '{{{{< relref "{}" >}}}}', "/d/b", "/e/c"),
        ("hugo.toml", "content/p/a.md", "content/d/b.md", "content/e/c.md", '{{{{< ref "{}" >}}}}', "b.md", "e/c.md"),
        ("docusaurus.config.js", "docs/p/a.md", "docs/d/b.md", "docs/e/c.md", "{}", "d/b.md", "../e/c.md"),
    ],
)
def test_a_generators_own_way_to_name_a_page(tmp_path, config, name, old, new, form, before, after):
    repository(tmp_path, {config: "", name: f"[x]({form.format(before)})", old: B})
    move(tmp_path, old, new)
    assert check(".", fix=True).ok
    assert (tmp_path / name).read_text() == f"[x]({form.format(after)})"


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() != 0, reason="only root can give a folder away")
def test_a_repository_of_another_owner_is_named(tmp_path, caplog, monkeypatch):
    repository(tmp_path, {"README.md": linking("a.md"), "a.md": A})
    move(tmp_path, "a.md", "b.md")
    os.chown(tmp_path, 12345, -1)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_SYSTEM", os.devnull)
    assert (fixed(), "safe.directory" in caplog.text) == ("a.md", True)


def test_no_git_is_named(tmp_path, caplog, monkeypatch):
    repository(tmp_path, {"README.md": linking("a.md")})
    monkeypatch.setenv("PATH", "")
    assert (fixed(), "cannot be run" in caplog.text) == ("a.md", True)


@pytest.mark.parametrize(("flag", "expected"), [("--depth=1", "a.md d.md"), ("--filter=blob:none", "b.md d.md")])
def test_a_clone_that_lacks_history_gives_what_it_has(tmp_path, caplog, monkeypatch, flag, expected):
    repository(tmp_path, {"README.md": linking("a.md c.md"), "a.md": A, "c.md": C + "Older."})
    apply({"a.md": None, "b.md": A, "c.md": C})
    commit()
    git("config", "uploadpack.allowFilter", "true")
    monkeypatch.delenv("GIT_NO_LAZY_FETCH", raising=False)
    git("clone", flag, tmp_path.as_uri(), "clone")
    monkeypatch.chdir("clone")
    git("mv", "c.md", "d.md")
    assert (fixed(), "shallow" in caplog.text) == (expected, "a.md" in expected)


def test_a_link_that_followed_its_file_away_and_back_is_fixed(tmp_path):
    repository(tmp_path, {"README.md": linking("api.md"), "api.md": A})
    for old, new, title in (("api.md", "bridge.md", "# Bridge"), ("bridge.md", "api.md", "# Logs")):
        apply({old: None, new: A.replace("# A", title), "README.md": linking(new)})
        commit()
    move(tmp_path, "api.md", "logs.md")
    assert fixed() == "logs.md"


def test_a_name_that_was_given_up_before_a_move_does_not_confuse_the_moved_files_link(tmp_path):
    repository(tmp_path, {"new/b.md": C, "old/b.md": B, "old/a.md": A + "\n[b](b.md)\n"})
    move(tmp_path, "new/b.md", "c.md")
    commit()
    move(tmp_path, "old/a.md", "new/a.md")
    assert check(".", fix=True).ok
    assert "[b](../old/b.md)" in Path("new/a.md").read_text()


def test_a_copy_for_a_version_is_no_move(tmp_path):
    repository(tmp_path, {"README.md": "[a](docs/a.md)", "docs/a.md": A})
    apply({"v1/a.md": A, "docs/a.md": A + "A new fact.\n"})
    commit()
    move(tmp_path, "docs/a.md", "docs/moved.md")
    assert fixed() == "docs/moved.md"


def test_a_changelogs_older_versions_are_not_read(tmp_path, monkeypatch):
    log = "# Changes\n\n[a](a.md)\n\n" + TEMPLATE * 50
    repository(tmp_path, {"README.md": "[log](log.md)", "log.md": log, "a.md": A})
    for number in range(60):
        apply({"log.md": (log := log + f"Change {number}.\n")})
        commit()
    move(tmp_path, "log.md", "news/log.md")
    read, contents = set(), GitHistory.contents
    monkeypatch.setattr(GitHistory, "contents", lambda self, blobs: read.update(blobs) or contents(self, blobs))
    assert fixed() == "news/log.md"
    assert "[a](../a.md)" in Path("news/log.md").read_text()
    assert len(read) < 40
