"""Rules with patterns: those of a redirect map, and those that --patterns suggests."""

import random
import shutil

import pytest

from link_harvest import PageVerdict, Suggestion
from link_harvest.audit.compare.patterns import RuleInputs
from link_harvest.report.redirects import redirect_rules
from link_harvest.text.redirects_file import RedirectRules, parse_redirects_file
from support.command import cli
from support.moving import apache, by_path, compare, compare_builds, local, location, nginx, post, verdicts
from support.server import Reply

SITE = "http://site.example"
NAMES = ["a", "b.c", "caf%C3%A9", "two%20words", "e", "f"]


def rules(moves, style, *, deleted=(), working=()):
    pages = [
        PageVerdict(
            old_url=SITE + old,
            new_url=SITE + old,
            verdict="lost",
            status=404,
            suggestion=new and Suggestion(SITE + new, 1),
            message="",
        )
        for old, new in (moves | dict.fromkeys(deleted)).items()
    ]
    inputs = RuleInputs(SITE + "/", SITE + "/", {SITE + path: SITE + path for path in (*working, *moves.values())})
    return b"".join(redirect_rules(pages, style, inputs, patterns=True)).decode()


MOVES = (
    {f"/202{number % 3}/0{number + 1}/1{number}/{name}/": f"/posts/{name}/" for number, name in enumerate(NAMES)}
    | {f"/docs/{path}": f"/manual/{path}" for path in ("", "a.html", "x/b.html", "y/c.pdf")}
    | {f"/help/{name}.html": f"/faq/{name}/" for name in NAMES}
    | {"/2020/01/01/renamed/": "/posts/other/", "/docs/what%3F": "/manual/what%3F", "/?p=1": "/posts/a/"}
)


def test_moves_fold_into_patterns_with_their_exceptions_first():
    assert rules(MOVES, "csv", deleted=["/2021/05/05/deleted/"]).splitlines()[1:] == [
        "/?p=1,/posts/a/,301,1",
        "/2020/01/01/renamed/,/posts/other/,301,1",
        "/docs/what%3F,/manual/what%3F,301,1",
        "/docs/*,/manual/:splat,301,",
        "/:year/:month/:day/:slug/,/posts/:slug/,301,",
        "/help/:slug.html,/faq/:slug/,301,",
    ]


@pytest.mark.parametrize("serve_with", [nginx, apache], ids=["nginx", "apache"])
def test_a_real_server_sends_every_url_where_it_should_go(tmp_path, serve_with):
    if serve_with is apache and not shutil.which("apache2"):
        pytest.skip("Apache is not installed")
    written = rules(MOVES | {f"/flat/{name}": f"/{name}" for name in ("x/1", "y", "z/2/3")}, serve_with.__name__)
    assert written.count("301") == 7
    with serve_with(tmp_path, tmp_path, written) as server:
        assert {path: location(server, path).replace("%c3%a9", "%C3%A9") for path in MOVES} == MOVES
        assert location(server, "/2019/12/31/unlisted?x=a%20b") == "/posts/unlisted/?x=a%20b"
        assert [location(server, path) for path in ("/a/b/c/d/", "/docsy")] == [None] * 2
        assert location(server, "/flat//other.example") in (None, "/other.example")


def test_a_pattern_is_narrowed_until_it_harms_no_url():
    moves = {f"/blog/{section}/{name}/": f"/{section}/{name}/" for section in ("x", "y") for name in "abc"}
    assert rules(moves, "netlify").splitlines()[1:] == ["/blog/:part2/:slug/ /:part2/:slug/ 301"]
    only_x = ["/blog/y/a/ /y/a/ 301", "/blog/y/b/ /y/b/ 301", "/blog/y/c/ /y/c/ 301", "/blog/x/:slug/ /x/:slug/ 301"]
    assert rules(moves, "netlify", working=["/blog/y/stays/"]).splitlines()[1:] == only_x
    assert rules(moves, "netlify", deleted=["/blog/y/gone/"], working=["/y/gone/"]).splitlines()[1:] == only_x


def test_any_moves_are_folded_without_harm():
    rng, folded = random.Random(4), 0
    for _ in range(60):
        paths = {"/" + "/".join(rng.choices("abc12", k=rng.randint(1, 3))) + "/" for _ in range(60)}
        paths = rng.sample(sorted(paths), len(paths))
        start, working, deleted = rng.choice(["/n", "/n/m", "/a"]), paths[:1], paths[1:3]
        moves = {path: start + (path[2:] if rng.random() < 0.9 else "/odd" + path) for path in paths[3:]}
        moves = {old: new for old, new in moves.items() if new not in paths and old not in moves.values()}
        written = parse_redirects_file(rules(moves, "netlify", deleted=deleted, working=working))
        folded += any(rule.is_pattern for rule in written)
        server = RedirectRules(written)
        ends = {path: (server.match(SITE + path) or (None, None))[1] for path in (*paths, *moves.values())}
        assert {path: ends[path] for path in moves} == moves
        assert not any(ends[path] for path in (*working, *moves.values()))
        assert {ends[path] for path in deleted}.isdisjoint([*working, *moves.values()])
    assert folded > 30


def test_patterns_need_a_style(tmp_path):
    result = cli("compare", tmp_path, tmp_path, "--patterns")
    assert (result.status, "Add --suggest-redirects" in result.stderr) == (2, True)


MAP = """
/blog/special/ /special/ 302
/blog/* /news/:splat
/shop/:kind/:name /buy/:name 301!
/labs/* /gone.html 410
/old-offer/ /404.html 410
/ /de/ 302 Language=de
/* /404.html 404
"""


def test_a_map_s_patterns_are_checked_and_its_rows_stay_in_the_rules(tmp_path):
    old = [
        "/blog/a/",
        "/blog/b/",
        "/blog/special/",
        "/blog/stays/",
        "/shop/x/y/",
        "/labs/1/",
        "/labs/2/",
        "/moved/",
        "/z/",
    ]
    new = {"/news/a/": "/blog/a/", "/news/b/": "/blog/b/", "/special/": "/blog/special/", "/buy/y": "/shop/x/y/"}
    new |= {"/blog/stays/": "/blog/stays/", "/labs/2/": "/labs/2/", "/arrived/": "/moved/"}
    built = {path + ".html" * (path[-1] != "/"): post(title, theme="New") for path, title in new.items()}
    built |= {"/_redirects": "/blog/b/ /news/a/\n" + MAP, "/404.html": "Not found", "/gone.html": "Gone"}
    result = compare_builds(tmp_path, {path: post(path) for path in old}, built, redirect_map_text=MAP)
    assert [verdicts(result)[path] for path in old] == [
        "redirected", "wrong-target", "redirected", "kept", "redirected", "removed", "wrong-target", "lost", "lost",
    ]  # fmt: skip
    assert local(by_path(result)["/blog/b/"].expected_url) == "/news/b/"
    rows = [line.split()[:2] for line in MAP.strip().splitlines()]
    written = [line.split()[:2] for line in result.redirect_rules("netlify").splitlines()[1:]]
    assert written == [*rows[:-1], ["/moved/", "/arrived/"], rows[-1]]
    assert "\n/old-offer/,/404.html,410," in result.redirect_rules("csv")
    for serve_with in (nginx, apache) if shutil.which("apache2") else (nginx,):
        with serve_with(tmp_path, tmp_path, result.redirect_rules(serve_with.__name__)) as server:
            paths = ("/blog/b/", "/blog/stays/", "/shop/k/n", "/moved/", "/blog/special/", "/old-offer/", "/labs/1/")
            assert [location(server, path, statuses=True) for path in paths] == [
                "/news/b/", 404, "/buy/n", "/arrived/", 302, 410, 410,
            ]  # fmt: skip


def test_rows_that_close_a_url_are_checked(serve):
    paths = ["/admin/a", "/private", "/open"]
    old = serve({"/": post("Home", links=paths)} | {path: post(path) for path in paths})
    new = serve(
        {"/": post("Home"), "/admin/a": Reply(status=401), "/private": Reply(status=403), "/open": post("/open")}
    )
    result = compare(old, new, redirect_map_text="/admin/* /login 401\n/private /no 403!\n/open /no 403!")
    assert [verdicts(result)[path] for path in paths] == ["removed", "removed", "wrong-target"]


ESCAPED = """
/tag/:name /tags/:name/
/find/:name /search?q=:name
/faq/:name /help#:name
/café/* /cafe/:splat
/r&d/* /research/:splat
/thé /tea
"""


@pytest.mark.parametrize("serve_with", [nginx, apache], ids=["nginx", "apache"])
def test_a_real_server_passes_escapes_on_as_they_came(tmp_path, serve_with):
    result = compare_builds(tmp_path, {}, {}, redirect_map_text=ESCAPED)
    names = ("r%26d", "what%3F", "a%20b", "100%25", "c%23", "caf%c3%a9")
    forms = {"/tag/{}": "/tags/{}/", "/find/{}": "/search?q={}", "/faq/{}": "/help#{}", "/r&d/{}": "/research/{}"}
    expected = {old.format(name): new.format(name) for old, new in forms.items() for name in names}
    expected |= {"/caf%c3%a9/a": "/cafe/a", "/caf%C3%A9/a?b=%26": "/cafe/a?b=%26", "/r%26d/a": "/research/a"}
    expected |= {"/th%c3%a9": "/tea", "/faq/a?utm=1": "/help#a"}
    with serve_with(tmp_path, tmp_path, result.redirect_rules(serve_with.__name__)) as server:
        assert {path: location(server, path) for path in expected} == expected


@pytest.mark.parametrize("serve_with", [nginx, apache], ids=["nginx", "apache"])
@pytest.mark.parametrize("folders", [[""], ["", "/a", "/a/b"]], ids=["flat", "nested"])
def test_moves_that_add_an_extension_are_one_rule_that_does_not_loop(tmp_path, serve_with, folders):
    moves = {f"{folder}/p{n}": f"{folder}/p{n}.html" for folder in folders for n in range(12)}
    assert rules(moves, "csv", working=["/", "/logo.png", "/docs/"]).count("301") == 1
    written = rules(moves, serve_with.__name__, working=["/", "/logo.png", "/docs/"])
    assert written.count("301") == 1
    with serve_with(tmp_path, tmp_path, written) as server:
        assert {path: location(server, path) for path in moves} == moves
        assert not any(location(server, path) for path in (*moves.values(), "/", "/logo.png", "/docs/", "//a"))
