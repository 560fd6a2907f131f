"""A plain check reads only what findings need. It must report what a check that keeps every record does."""

import os
import random

import pytest

from link_harvest import InputError
from support.checking import check, printed
from support.command import cli, write_tree

PAGES = ["index.html", "a.html", "b c.html", "d/index.html", "d/e.html", "d/f/café.html", "alone.html"]
TARGETS = [
    *("", "a.html", "/a", "a.html?q=1", "../a.html", " a.html ", "A.html", "b c.html", "b%20c.html", "d", "/d/"),
    *("e.html", "f/café.html", "..\\a.html", "/logo.png", "/site/a.html"),
    *("https://example.test/site/a.html", "//example.test/x"),
]  # fmt: skip
FAULTY = ["gone.html", "http://[bad", "mailto:nobody", "tel:", "http://example.test/logo.png", "https://other.test/"]
FRAGMENTS = ["", "", "", "#one", "#%C3%A9", "#é", "#top", "#", "#one:~:text=a", "#named"]
PLAIN = ['<a href="{}">text</a>', '<a href="{}"><b>bold</b> text</a>', '<a href="{}"><img alt="x" src="/logo.png"></a>']
UNUSUAL = [
    *('<a href="{}"></a>', '<a href="{}"><span hidden>x</span></a>', '<a href="{}" title="t"> </a>', '<img src="{}">'),
    *('<iframe src="{}"></iframe>', '<area href="{}" alt="a">', '<form action="{}"></form>', '<base href="{}">'),
    *('<a href="{}" style="background: url(no.png)">s</a>', '<svg><a xlink:href="{}"><text>t</text></a></svg>'),
    *('<a href="{}" data-link-harvest-ignore>i</a>', '<link rel="stylesheet" href="{}">', '<script src="{}"></script>'),
    *('<meta http-equiv="refresh" content="0; url={}">', '<img srcset="{} 2x">'),
    "<iframe srcdoc=\"<a href='{}'>s</a>\">",
]  # fmt: skip
MARKDOWN = ["[text]({})", "![alt]({})", '<a href="{}">raw</a>', "[]({})", "`[code]({})`", "| [cell]({}) |\n| - |\n"]


def reference(chance, forms, unusual):
    is_odd = chance.random() < 0.1
    target = chance.choice(TARGETS + FAULTY if is_odd else ["", "/a.html", "/d/"])
    fragment = chance.choice([*FRAGMENTS, "#absent", "#ONE"] if chance.random() < 0.1 else FRAGMENTS)
    return chance.choice(unusual if chance.random() < 0.07 else forms).format(target + fragment)


def random_site(seed):
    chance = random.Random(seed)

    def page(name):
        filler = "<p>A sentence of the page.</p>" * chance.choice([0, 60, 200])
        body = "\n".join(f"<p>See {reference(chance, PLAIN, UNUSUAL)}.</p>" for _ in range(chance.randrange(8)))
        ids = '<h1 id=one>One</h1><i id="é"></i><a name=named></a>'
        return f"<!doctype html><meta charset=utf-8><title>{name}</title>{ids}{filler}{body}"

    return {name: page(name) for name in PAGES} | {"logo.png": b"\x89PNG"}


def reports(target, **options):
    result = check(target, **options)
    return [printed(result, output) for output in ("json", "html")]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("seed", range(60))
def test_a_folder_gets_the_same_report(seed, tmp_path):
    write_tree(tmp_path / "public", random_site(seed))
    options = [{}, {"site_url": "https://example.test/site/"}, {"max_occurrences": 1}, {"forbid_host": ["other.test"]}]
    assert reports("public", **options[seed % 4]) == reports("public", run="run.db", **options[seed % 4])


@pytest.mark.parametrize("seed", range(8))
def test_a_live_site_gets_the_same_report(seed, serve):
    files = random_site(seed)
    site = serve({f"/{name}".removesuffix("index.html"): body for name, body in files.items()})
    assert reports(site.url) == reports(site.url, run="run.db")


@pytest.mark.parametrize("seed", range(12))
def test_markdown_gets_the_same_report(seed, tmp_path):
    chance = random.Random(seed)

    def page():
        blocks = [f"Plain words.\n\nSee {reference(chance, MARKDOWN[:2], MARKDOWN)} here." for _ in range(6)]
        return "\n\n".join(["# One", *blocks]).replace(".html", ".md")

    files = {f"docs/{name.replace('.html', '.md')}": page() for name in PAGES}
    write_tree(tmp_path / "tree", files | ({"mkdocs.yml": "site_name: Test"} if seed % 2 else {}))
    assert reports("tree") == reports("tree", run="run.db")


def test_the_commands_workers_give_the_same_bytes(tmp_path):
    files = {f"{seed}/{name}": body for seed in range(20) for name, body in random_site(seed).items()}
    write_tree(tmp_path / "public", files | random_site(20))
    one, two = (cli("check", "public", "--output", "json", "--render", "never", "--workers", n) for n in (1, 2))
    assert (two.status, two.raw) == (3, one.raw)
    assert two.json["coverage"]["pagesRead"] == 21 * len(PAGES)


def test_a_file_that_changes_before_its_finding_is_explained_is_named(tmp_path):
    write_tree(tmp_path, {"index.html": '<a href="a.html">a</a>', "a.html": '<a href="gone.html">gone</a>'})

    def rebuild(now):
        if now.pages_read == 2:
            (tmp_path / "a.html").write_text("<p>Another page")

    with pytest.raises(InputError, match=r"a\.html changed while it was being checked"):
        check(os.fspath(tmp_path), progress=rebuild)
