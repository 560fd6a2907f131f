"""An embedded image, stylesheet, script or font must not be a web page."""

import gzip

import pytest

from support.checking import check, finding, found
from support.command import write_tree
from support.server import Reply, links, redirect

PAGE = "<!doctype html><title>App</title><p>Welcome to the app"
PNG = b"\x89PNG\r\n\x1a\n" + bytes(40)
EMBEDDING = (
    "<img src=/a.png><link rel=stylesheet href=/a.css><script src=/a.js></script><link rel=icon href=/a.ico>"
    "<style>@font-face { src: url(/a.woff2?#x) }</style>"
)
PATHS = ["/a.css", "/a.ico", "/a.js", "/a.png", "/a.woff2?"]
WRONG = [f"wrong-type {path}" for path in PATHS]


@pytest.mark.parametrize(
    "reply",
    [
        PAGE,
        f"<!-- {'A long licence. ' * 200} --><div>No such file</div>",
        Reply(PAGE, type=None),
        Reply(PAGE, type="image/png"),
        Reply(PAGE, type="text/css"),
        Reply(PAGE + " and more" * 30_000, type="text/javascript"),
        Reply(gzip.compress(PAGE.encode()), type="font/woff2", headers={"Content-Encoding": "gzip"}),
        redirect("/page.html"),
        redirect("/"),
    ],
    ids=["html", "comment", "no type", "as image", "as css", "long", "compressed", "redirect", "to home"],
)
def test_the_body_decides(serve, reply):
    site = serve({"/": f"<p>Hello{EMBEDDING}", "/page.html": PAGE} | dict.fromkeys(PATHS, reply))
    result = check(site.url)
    assert found(result) == WRONG
    assert {(each.severity, each.suggestion) for each in result.findings} == {("error", None)}


@pytest.mark.parametrize(
    "body",
    [
        PNG,
        "document.write('<html><p>Hello')",
        "<!--\nstart();\n//-->",
        '<?xml version="1.0"?><!DOCTYPE svg><svg xmlns="http://www.w3.org/2000/svg"><use href="#a"/></svg>',
        "",
    ],
)
def test_a_real_file_that_is_labelled_as_html_is_none(serve, body):
    assert found(check(serve({"/": f"<p>Hello{EMBEDDING}"} | dict.fromkeys(PATHS, Reply(body))).url)) == []


@pytest.mark.parametrize("run", [None, "run.db"])
def test_a_folder_that_serves_its_home_page_at_every_path(tmp_path, run):
    files = {"index.html": f"<p>Hello{EMBEDDING}{links('/a.png', '/route')}", "_redirects": "/* /index.html 200"}
    result = check(write_tree(tmp_path / "site", files), run=run and tmp_path / run)
    assert found(result) == WRONG
    assert [place.element for place in finding(result, "wrong-type", ".png").occurrences] == ["img"]
    assert not run or found(check(tmp_path / run)) == WRONG


def test_a_site_that_gives_one_page_for_every_missing_file(serve):
    site = serve({"/": f"<p>Hello{EMBEDDING}{links('/gone')}"}, fallback=PAGE)
    assert found(check(site.url)) == ["soft-404 /gone", *WRONG]


def test_a_folders_files(tmp_path):
    home = f"<img src=saved.png><img src=real.png><img src=b.html>{links('b.html')}"
    write_tree(tmp_path, {"index.html": home, "saved.png": PAGE, "real.png": PNG, "b.html": PAGE})
    assert found(check(tmp_path)) == ["wrong-type /b.html", "wrong-type /saved.png"]


def test_what_may_be_a_page(serve):
    home = (
        f"{links('/File:A.png')}<object data=/File:A.png></object><link rel=next href=/File:A.png>"
        "<meta property=og:image content=/File:A.png><link rel=icon href=#><svg><use href=/#icon /></svg>"
    )
    assert found(check(serve({"/": home, "/File:A.png": PAGE}).url)) == []


def test_a_file_behind_a_sign_in_is_unknown(serve):
    site = serve(
        {"/": "<p>Hello<img src=/a.png>", "/a.png": redirect("/login", 302), "/login": "<input type=password>"}
    )
    assert found(check(site.url)) == ["blocked /a.png"]


def test_a_file_is_suggested_and_never_a_page(serve):
    home = "<p>Hello<img src=/Logo.png><img src=/logo.png><img src=/old/a.png><img src=/a.png>"
    result = check(serve({"/": home, "/Logo.png": PAGE, "/logo.png": Reply(PNG), "/a.png": PAGE}).url)
    assert finding(result, "broken").suggestion is None
    assert finding(result, "wrong-type", "Logo.png").occurrences[0].replacement == "/logo.png"


def test_another_host_is_asked_for_an_image_and_its_page_is_not_cached_as_one(serve, tmp_path):
    def picture(request):
        return PAGE if "text/html" in request.headers["Accept"] else Reply(PNG, type="image/png")

    other = serve({"/a.png": picture, "/b.png": PAGE}, host="127.0.0.2")
    site = serve({"/": f"<p>Hello<img src={other.url}/a.png><img src={other.url}/b.png>"})
    for _ in range(2):
        assert found(check(site.url, external=True, cache=tmp_path / "cache.db")) == ["wrong-type /b.png"]
    assert (other.hits["/a.png"], other.hits["/b.png"]) == (1, 2)
