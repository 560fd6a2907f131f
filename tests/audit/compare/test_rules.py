"""Suggested redirects, and a rehearsal of a move behind a real nginx."""

import random
import re
from urllib.parse import unquote

import pytest

from link_harvest import PageVerdict, Suggestion, urls
from link_harvest.audit.compare.redirect_map import parse_redirect_map
from link_harvest.report.redirects import redirect_rules
from support.command import write_tree
from support.moving import compare, location, new_page, nginx, page, suggested, verdicts

SITE = "http://site.example"
AWKWARD = [
    "/a b", "/it's", '/say "hi"', "/$uri", "/cost$1", "/a;b", "/{x}", "/a.b", "/a+b", "/(x)[y]", "/café", "/100%25",
    "/a%0Ab", "/a%5C", "/a%23b", "/%FF", "/star*", "/:name", "/a//b", "/p?id=1", "/p?id=10", "/p?a=$1&b=%22x;y%22",
    "/File:x", "/p?q=café", "/p?q=a+b", "/p?flag", "/p?x=a\\", "/p",
]  # fmt: skip


def moves(status=404):
    """Each awkward URL is lost, and has an awkward successor."""
    pairs = [(urls.resolve(SITE + path), urls.resolve(f"{SITE}/new{path}")) for path in AWKWARD]
    return [
        PageVerdict(old_url=old, new_url=old, verdict="lost", status=status, suggestion=Suggestion(new, 1), message="")
        for old, new in pairs
    ]


def rules(pages, style):
    return b"".join(redirect_rules(pages, style)).decode()


def decoded(url):
    return unquote(url.removeprefix(SITE), "latin-1")


def assert_literal(server, pages):
    for each in pages:
        assert decoded(location(server, each.new_url.removeprefix(SITE)) or "") == decoded(each.suggestion.url)
    for near in ("/aXb", "/aab", "/starry", "/x", "/a%20bc", "/x/a%20b", "/xy", "/cost"):
        assert location(server, near) is None
    assert location(server, "/a.b?utm=1") == "/new/a.b?utm=1"
    assert location(server, "/p?id=100") == "/new/p?id=100"


@pytest.mark.parametrize("status", [404, 200], ids=["locations", "conditions"])
def test_nginx_takes_every_url_literally(tmp_path, status):
    with nginx(tmp_path, tmp_path, rules(moves(status), "nginx")) as server:
        assert_literal(server, moves())


def test_apache_rules_hold_no_live_character():
    written = rules(moves(), "apache")
    assert 'RewriteRule "^/?cost\\x241$" "/new/cost\\$1" [R=301,L,NE]\n' in written
    assert 'RewriteRule "^/?say\\x20\\x22hi\\x22$" "/new/say\\%20\\%22hi\\%22" [R=301,L,NE]\n' in written
    assert 'RewriteCond %{QUERY_STRING} "^id=1$"\nRewriteRule "^/?p$" "/new/p?id=1" [R=301,L,NE,QSD]\n' in written
    patterns = re.findall(r'^RewriteRule "([^" ]+)" "[^" ]+" \[', written, re.MULTILINE)
    paths = {decoded(each.new_url.partition("?")[0]).replace("//", "/") for each in moves()}
    assert len(patterns) == len(AWKWARD)
    assert all(sum(bool(re.search(pattern, path)) for path in paths) == 1 for pattern in patterns)


@pytest.mark.parametrize("style", ["csv", "netlify"])
def test_rules_read_back_as_a_map(style):
    written = rules(moves(), style)
    read = parse_redirect_map(written, "rules")
    expected = {(decoded(each.old_url), decoded(each.suggestion.url)) for each in moves()}
    if style == "netlify":
        beyond = re.findall(r"^# Netlify cannot match just this URL: (\S+) should", written, re.MULTILINE)
        assert beyond == ["/:name", "/a//b", "/p?flag", "/p?q=a+b", "/star*"]
        assert "/p q=café /new/p?q=caf%C3%A9 301!\n" in written
        expected = {pair for pair in expected if pair[0] not in beyond}
    assert {(decoded(urls.resolve(row.source, SITE)), decoded(row.target)) for row in read.rows} == expected
    assert not any(row.is_pattern for row in read.rows)


def test_a_rule_leaves_alone_the_pages_that_differ_only_by_a_query(tmp_path):
    goal = Suggestion(f"{SITE}/item?id=1", 1)
    lost = PageVerdict(
        old_url=f"{SITE}/item", new_url=f"{SITE}/item", verdict="lost", status=404, suggestion=goal, message=""
    )
    with nginx(tmp_path, tmp_path, rules([lost], "nginx")) as server:
        assert (location(server, "/item"), location(server, "/item?id=1")) == ("/item?id=1", None)
    assert 'RewriteCond %{QUERY_STRING} "^$"' in rules([lost], "apache")
    assert parse_redirect_map(rules([lost], "netlify") + "/a /b", "rules").rows[0].source == "/a"


def test_a_target_cannot_name_another_host():
    goal = Suggestion(f"{SITE}//other.example/", 1)
    lost = PageVerdict(old_url=f"{SITE}/a", new_url=f"{SITE}/a", verdict="lost", suggestion=goal, message="")
    assert all(goal.url in rules([lost], style) for style in ("nginx", "apache", "netlify", "csv"))


FAULTS = {
    "lost": "",
    "redirected": "location = {old} {{ return 301 {new}; }}",
    "temporary-redirect": "location = {old} {{ return 302 {new}; }}",
    "redirect-chain": "location = {old} {{ return 301 /via{old}; }} location = /via{old} {{ return 301 {new}; }}",
    "redirect-loop": "location = {old} {{ return 301 {old}; }}",
    "redirect-to-home": "location = {old} {{ return 301 /; }}",
    "soft-404": "location = {old} {{ try_files /404.html =404; }}",
    "wrong-target": "location = {old} {{ return 301 /page-0.html; }}",
    "unknown": "location = {old} {{ return 444; }}",
}


def test_a_rehearsal_finds_every_planted_fault_and_its_rules_fix_the_losses(tmp_path):
    rng = random.Random(1)
    paths = [f"/page-{number}.html" for number in range(80)]
    chosen = rng.sample(paths[1:], 41)
    deleted, renamed = chosen[:5], {path: f"/{rng.getrandbits(32):x}.html" for path in chosen[5:]}
    planted = dict(zip(renamed, [*FAULTS] * 4, strict=True))
    names = {path: renamed.get(path, path) for path in paths if path not in deleted}
    old = write_tree(tmp_path / "old", {"index.html": page("Home", *paths)} | {p[1:]: page(p) for p in paths})
    pages = {"index.html": new_page("Home", *names.values()), "404.html": new_page("Page not found")}
    new = write_tree(tmp_path / "new", pages | {name[1:]: new_page(path) for path, name in names.items()})
    faults = "\n".join(FAULTS[fault].format(old=path, new=renamed[path]) for path, fault in planted.items())
    with nginx(tmp_path, new, faults) as server:
        result = compare(old, server, redirect_map_text="\n".join(map(",".join, renamed.items())))
    assert verdicts(result) == dict.fromkeys(["/", *paths], "kept") | planted | dict.fromkeys(deleted, "lost")
    assert list(result.findings) == []
    losses = ("lost", "soft-404", "redirect-to-home", "redirect-loop")
    assert suggested(result) == {path: renamed[path] for path, fault in planted.items() if fault in losses}
    with nginx(tmp_path, new, result.redirect_rules("nginx") + faults) as server:
        after = verdicts(compare(old, server))
    assert {path for path, verdict in after.items() if verdict in losses} == set(deleted)
