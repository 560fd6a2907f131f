"""Links that still work after a move, but reach another document."""

from pathlib import Path

import pytest

from support.checking import check
from support.command import write_tree
from support.repositories import commit, git, move, repository

SSL = "# SSL\n\nHow to verify a certificate.\n\nSee the [list](index.md#top).\n"
INDEXES = {"docs/index.md": "# Home\n\nWelcome.\n\n## Top\n", "docs/howto/index.md": "# Guides\n\nAll.\n\n## Top\n"}
PAGES = {"async.md": "# Async\n\nAwait each call.\n", "http2.md": "# HTTP/2\n\nStreams share a connection.\n"}


def edits(**options):
    return [(edit.old, edit.new) for edit in check(".", diff=True, **options).edits]


@pytest.fixture
def moved(tmp_path):
    def make(files):
        repository(tmp_path, {"docs/howto/ssl.md": SSL, **INDEXES, **files})
        move(tmp_path, "docs/howto/ssl.md", "docs/ssl.md")
        return Path("docs/ssl.md")

    return make


@pytest.mark.parametrize("files", [{}, {"mkdocs.yml": ""}])
def test_a_moved_files_link_keeps_its_document(moved, files):
    file = moved(files)
    assert edits() == [("index.md#top", "howto/index.md#top")]
    assert edits(ignore=["broken"]) == []
    commit()
    assert check(".", fix=True).ok
    assert (file.read_text(), edits()) == (SSL.replace("(index", "(howto/index"), [])
    commit()
    file.write_text(SSL)  # the author wants the home page after all
    assert edits() == []


def test_a_built_pages_link_keeps_its_document(tmp_path):
    pages = {"index.html": "<h1>Home</h1>", "a/index.html": "<h1>A</h1>", "a/b.html": '<h1>B</h1><a href="./">up</a>'}
    repository(tmp_path, pages)
    move(tmp_path, "a/b.html", "b.html")
    assert edits() == [("./", "./a/")]


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"docs/a.md": '--8<-- "ssl.md"'}, "included in other pages"),
        ({"docs/index.md": "# Guides\n\nOf the next version.\n"}, "put there for it"),
    ],
)
def test_a_moved_files_link_in_doubt_is_named(moved, caplog, files, reason):
    moved(files)
    assert edits() == []
    assert "may mean `howto/index.md#top`" in caplog.text
    assert reason in caplog.text


def test_a_target_that_was_added_for_the_link_stays(tmp_path):
    repository(tmp_path, {"a/ssl.md": SSL, "a/index.md": "# A"})
    move(tmp_path, "a/ssl.md", "b/ssl.md")
    write_tree(tmp_path, {"b/index.md": "# B"})
    assert edits() == []


def test_links_that_the_author_has_corrected_stay(moved):
    file = moved({"docs/howto/ssl.md": SSL + "\nOr the [list](../index.md#top).\n"})
    commit()
    file.write_text(SSL.replace("(index", "(howto/index") + "\nOr the [list](index.md#top).\n")
    assert edits() == []


def test_after_a_swap_only_a_link_that_names_its_document_follows_it(tmp_path, caplog):
    repository(tmp_path, {"README.md": "[Async](async.md) [more](http2.md) [Async](http2.md#)", **PAGES})
    for old, new in (("async.md", "x"), ("http2.md", "async.md"), ("x", "http2.md")):
        git("mv", old, new)
    assert edits() == [("async.md", "http2.md")]
    assert "`http2.md` works, but may mean `async.md`" in caplog.text
    check(".", fix=True)
    assert edits() == []


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_name_that_a_new_page_takes_is_a_suggestion(tmp_path, caplog, is_committed):
    repository(tmp_path, {"README.md": "[HTTP/2](http2.md)", **PAGES})
    move(tmp_path, "http2.md", "h2.md")
    if is_committed:
        commit()
    write_tree(tmp_path, {"http2.md": "# Protocols\n\nThere are three.\n", "new.md": "[x](http2.md)"})
    assert edits() == []
    assert "1 file, such as README.md: `http2.md` works, but may mean `h2.md`" in caplog.text
