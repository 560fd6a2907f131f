"""Users describe a generator that has no profile."""

from pathlib import Path

import pytest

from link_harvest import InputError, UsageError
from support.checking import check, found
from support.command import write_tree
from support.sources import HEADINGS, assert_judged

FILES = {"text/guide/install.md": HEADINGS, "text/guide/README.md": "G", "files/a.png": ""}


@pytest.mark.parametrize(
    ("table", "good", "bad"),
    [
        ({}, ["/guide/install/", "../install/#set-up--run", "/guide/", "install.md"], ["install/", "/install/"]),
        ({"url-style": "html"}, ["install.html", "/guide/index.html"], ["../install/"]),
        ({"url_style": "bare"}, ["install", "/guide/install/", "/guide"], ["../install"]),
        ({"relative-links": "file"}, ["install", "./install.md"], ["gone.md"]),
        ({"relative-links": "root"}, ["guide/install/"], ["install/"]),
        ({"content": {"text": "manual"}, "static": "files"}, ["/manual/guide/", "/a.png"], ["/guide/", "/b.png"]),
        ({"url": "https://a.example/p"}, ["/p/guide/", "https://a.example/p/guide/"], ["https://a.example/p/guide/b"]),
        ({"ids": "python-markdown"}, ["install.md#usage_1"], ["install.md#usage-1"]),
        ({"index": "install"}, ["/guide/#usage", "/guide/README/"], ["/guide/install/"]),
    ],
)
def test_each_key(table, good, bad):
    assert_judged(FILES, "text/guide/a.md", good=good, bad=bad, generators={"own": {"content": "text"} | table})


@pytest.mark.parametrize(
    ("content", "original", "translated"),
    [("text", "text/en", "text/fr"), ("text", "text", "text/fr"), ({"en/t": "/", "fr/t": "fr"}, "en/t", "fr/t")],
)
def test_a_translation_falls_back(content, original, translated):
    options = {"generators": {"own": {"content": content, "fallback-locale": "en"}}}
    good, bad = ["/fr/b/#usage", "b.md"], ["/fr/c/", "/fr/b/#no"]
    assert_judged({f"{original}/b.md": HEADINGS}, f"{translated}/a.md", good=good, bad=bad, **options)


def test_a_stored_run_keeps_the_table(tmp_path):
    write_tree(tmp_path, FILES | {"text/a.md": "[x](/guide/Install/) [x](/api/a)"})
    result = check(".", run="run.db", generators={"own": {"content": "text", "generated": "/api/*"}})
    assert found(result) == ["broken /text/guide/Install"]
    assert check("run.db").findings == result.findings


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({"content": "text"}, "a named table for each site"),
        ({"a": {}}, "names no folder"),
        ({"a": {"content": "text", "urlstyle": "html"}}, "Did you mean url-style"),
        ({"a": {"content": "text", "url-style": "pretty"}}, "url-style must be one of"),
        ({"a": {"content": 1}}, "content must be text"),
        ({"a": {"content": "text", "static": "../.."}}, "leads out of the repository"),
        ({"a": {"content": "text", "url": "example.com/"}}, "Start a URL with https://"),
        ({"a": {"content": "txet"}}, "txet is not a folder"),
    ],
)
def test_a_wrong_table_is_refused(table, words):
    write_tree(Path.cwd(), FILES)
    with pytest.raises((UsageError, InputError), match=words):
        check(".", generators=table)
