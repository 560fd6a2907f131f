"""Reading a redirect map, and auditing it row by row."""

import csv
import io
import random

import pytest

from link_harvest import InputError
from link_harvest.audit.compare.redirect_map import parse_redirect_map
from support.moving import by_path, compare, new_page, old_routes, page, verdicts
from support.server import Reply, redirect


def rows(text):
    return [(row.source, row.target, row.status) for row in parse_redirect_map(text, "map").rows]


@pytest.mark.parametrize(
    "text",
    [
        "/a,/b,301\n/c,https://x.example/d,302",
        "from,to,status\n/a,/b,301\n/c,https://x.example/d,302\n",
        'The move\n\nOld URL;New URL;Code;Notes\n/a;/b;301;\n;;;\n/c;https://x.example/d;302;"see; also"',
        'sep=,\n# a "comment\n"/a", "/b", "301.0"\n/c,https://x.example/d,302,"a note\n# in two lines"',
        "newUrl\tOld title\toldUrl\ttype\n/b\tA\t/a\tPermanent\nhttps://x.example/d\tC\t/c\t302 Found",
        "Nr|Alt|Neu|Art\n1|/a|/b|301\n2|/c|https://x.example/d|302",
        "from,to,status\n/a,/b,301\nfrom,to,status\n/c,https://x.example/d,302",
        "# Netlify\n/a   /b  301!  # forced\n\n  /c\t\thttps://x.example/d\t302",
    ],
    ids=["bare", "header", "title-semicolons", "quotes", "reordered", "foreign", "joined", "netlify"],
)  # fmt: skip
def test_every_form_reads_as_the_clean_one(text):
    assert rows(text) == [("/a", "/b", 301), ("/c", "https://x.example/d", 302)]


def test_urls_keep_their_commas_and_spaces():
    assert rows("/a,b /c;d\n/e id=7 x=y /f") == [("/a,b", "/c;d", None), ("/e?id=7&x=y", "/f", None)]
    assert rows('/a b,"/c,d"\n/e,,410\n/f,410') == [("/a b", "/c,d", None), ("/e", "", 410), ("/f", "", 410)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "holds no redirects"),
        ("from,to\n", "holds no redirects"),
        ("/a,/b\n/c\n", "line 2: there is no new URL"),
        ("old.html,new.html\n/a,/b", "line 1: 'old.html' is not a URL"),
        ("/a,/b\n/c,d", "line 2: 'd' is not a URL"),
        ("/a,/b\n/c,http://[", "line 2: 'http://\\[' is not a URL"),
        ("from,to,status\n/a,/b,soon", "line 2: 'soon' is not a status"),
        ("from,to\n/a,/b,c", "line 2: it has more cells"),
        ('/a,/b,"note\n/c,/d\n', "line 1: a quote is never closed"),
        ("/a /b 301\n/c d /e 301", "line 2: .*%20"),
    ],
)
def test_a_faulty_row_is_named(text, words):
    with pytest.raises(InputError, match=words):
        rows(text)


def test_any_table_of_urls_is_read_back():
    rng = random.Random(5)
    for _ in range(300):
        table = [["/" + "".join(rng.choices("ab ,;|\"'#?=&$é", k=5)) + "z" for _ in "12"] for _ in range(4)]
        written = io.StringIO()
        csv.writer(written, delimiter=rng.choice(",;\t"), lineterminator="\n").writerows([["from", "to"], *table])
        assert rows(written.getvalue()) == [(source, target, None) for source, target in table]


def test_any_text_is_read_or_refused():
    rng = random.Random(6)
    parts = ["/a", "http://", "[", "from", "to", "301", "410", "a=b", "*", "#", '"', ",", ";", "\t", " ", "\n", "\x1c"]
    read = 0
    for _ in range(5000):
        try:
            found = rows("".join(rng.choices(parts, k=rng.randrange(12))))
        except InputError:
            continue
        read += 1
        assert all(source.startswith(("/", "http")) for source, _, _ in found)
    assert read


def test_every_row_is_audited(serve, tmp_path, caplog):
    old = serve(old_routes("/right", "/wrong", "/stays", "/a b", "/slash", "/home", "/gone", "/back", "/q?x=1"))
    old.routes["/a%20b"] = page("/a b")
    new = {"/": new_page("Home"), "/stays": new_page("/stays"), "/back": new_page("/back"), "/gone": Reply(status=410)}
    new |= {path: new_page(path) for path in ("/one", "/two", "/dir/", "/one?x=1")}
    new |= {path: redirect("/one") for path in ("/right", "/wrong", "/a%20b", "/unlinked")}
    new |= {"/slash": redirect("/dir"), "/dir": redirect("/dir/"), "/home": redirect("/")}
    new = serve(new | {"/q?x=1": redirect("/one?x=1"), "/offer": redirect("/two", 302)})
    expected = {
        f"{old.url}/right {old.url}/one": "redirected",
        "/wrong /two": "wrong-target",
        "/stays /two": "wrong-target",
        f"/a%20b {new.url}/one#part": "redirected",
        "/slash /dir": "redirect-chain",
        "/home /": "redirected",
        "/gone /404.html 410": "removed",
        "/back /404.html 410": "wrong-target",
        "/q x=1 /one": "redirected",
        "/unlinked /one": "redirected",
        "/forgotten /one": "lost",
        "/offer /two 302": "redirected",
    }
    text = "\r\n".join([*expected, "/blog/* /news/:splat", "/ /de 302 Language=de", "/wrong /one"])
    (tmp_path / "_redirects").write_text(text, "utf-16")
    result = compare(old, new, redirect_map=tmp_path / "_redirects", log_level="warn")
    paths = [line.split()[0].removeprefix(old.url).replace("/q", "/q?x=1") for line in expected]
    assert verdicts(result) == {"/": "kept"} | dict(zip(paths, expected.values(), strict=True))
    wrong = by_path(result)["/wrong"]
    assert (wrong.expected_url, wrong.message) == (
        f"{new.url}/two",
        "Redirects to /one, but line 2 of the map says /two.",
    )
    assert "line 13, since no old URL is left" in caplog.text
    assert "line 14, since a condition" in caplog.text
    assert "line 15, since an earlier row" in caplog.text


def test_a_row_on_a_third_host_is_refused_until_that_is_an_alias(serve):
    old, new = serve(old_routes()), serve({"/": new_page("Home"), "/a": redirect("/b"), "/b": new_page("B")})
    text = "https://www.site.example/a,https://www.site.example/b"
    with pytest.raises(InputError, match=r"line 1: .*alias=www\.site\.example"):
        compare(old, new, redirect_map_text=text)
    assert verdicts(compare(old, new, redirect_map_text=text, alias=["www.site.example"]))["/a"] == "redirected"


def test_a_bad_map_costs_no_request(serve):
    old = serve(old_routes())
    with pytest.raises(InputError):
        compare(old, serve(), redirect_map_text="/a")
    assert old.seen == []
