"""URLs, folders and runs as OLD and NEW; who gets which secret; stopping and going on."""

import asyncio
import base64
import signal
import subprocess
import threading

import pytest

import link_harvest
from link_harvest.audit import deadline
from link_harvest.jobs import compare as compare_job
from link_harvest.jobs.session import Session
from support.command import COMMAND, cli, write_tree
from support.moving import by_path, compare, new_page, old_routes, page, snapshot, suggested, verdicts
from support.server import Reply, redirect


def basic(pair):
    return "Basic " + base64.b64encode(pair.encode()).decode()


def secrets_seen(site):
    return {(seen.headers["Authorization"], seen.headers["X-Key"]) for seen in site.seen}


def test_a_snapshot_is_enough_when_the_same_url_has_a_new_site(serve, tmp_path):
    site = serve(old_routes("/a", "/b"))
    before = snapshot(site, tmp_path / "old.db")
    stored = before.read_bytes()
    site.routes = {"/": new_page("Home", site.url + "/c"), "/b": new_page("/b"), "/c": new_page("/a")}
    result = compare(before, site)
    assert (verdicts(result), suggested(result)) == ({"/": "kept", "/a": "lost", "/b": "kept"}, {"/a": "/c"})
    assert list(result.findings) == []
    assert before.read_bytes() == stored


def test_judging_that_is_interrupted_passes_nothing(serve, tmp_path, monkeypatch):
    old, new = (snapshot(serve(old_routes("/a")), tmp_path / name) for name in ("old.db", "new.db"))
    monkeypatch.setattr(deadline, "GRACE_SECONDS", 0)
    session = Session({})
    session.interrupted.set()
    result = asyncio.run(compare_job.compare(session, old, new, fail_on="never"))
    assert (result.ok, result.interrupted, result.coverage.new.stopped_by) == (False, True, "interrupted")
    assert [each.verdict for each in result.pages] == ["unknown", "unknown"]


def test_a_stored_new_knows_only_what_it_requested(serve, tmp_path):
    old = snapshot(serve(old_routes("/a", "/b")), tmp_path / "old.db")
    new = serve({"/": new_page("Home", "/a"), "/a": new_page("/a"), "/b": new_page("/b")})
    assert verdicts(compare(old, snapshot(new, tmp_path / "new.db"))) == {"/": "kept", "/a": "kept", "/b": "unknown"}
    live = compare(old, new, run=tmp_path / "asked.db")
    assert live.ok
    assert compare(old, tmp_path / "asked.db").to_dict() == live.to_dict()


def test_folders_with_their_unlinked_pages(tmp_path):
    old = write_tree(tmp_path / "old", {"index.html": page("Home"), "a b.html": page("A"), "d/index.html": page("D")})
    new = write_tree(
        tmp_path / "new", {"index.html": new_page("Home"), "é.html": new_page("A"), "d.html": new_page("D")}
    )
    assert suggested(compare(old, new)) == {"/a%20b.html": "/%C3%A9.html", "/d/": "/d.html"}
    assert "with no _redirects" in b"".join(compare(old, new, redirect_map_text="/x /y").report("text")).decode()
    named = compare(old, new, old_site_url="https://old.example/x/", site_url="https://new.example/")
    assert by_path(named)["/x/d/"].new_url == "https://new.example/d/"
    assert by_path(compare(old, new, site_url="https://both.example/"))["/"].old_url == "https://both.example/"
    with pytest.raises(link_harvest.UsageError, match="old_site_url"):
        compare(old, new, via_old=True)


@pytest.mark.parametrize("options", [{"max_pages": 2}, {"max_depth": 0}, {}], ids=["cap", "depth", "silence"])
def test_an_old_that_was_not_read_whole_never_passes(serve, tmp_path, options):
    routes = old_routes("/a", "/b")
    old = serve(routes if options else routes | {"/b": lambda request: None})
    result = compare(snapshot(old, tmp_path / "old.db", **options), serve(routes))
    assert [(each.kind, each.known) for each in result.findings] == [("incomplete", False)]
    assert (result.ok, result.coverage.old.complete, result.coverage.new.complete) == (False, False, True)


def test_an_error_names_the_side_and_leaves_the_url_as_it_is(serve):
    good, gone = serve(old_routes()), serve({}).url + "/a--start--auth"
    for name, sides in (("OLD", (gone, good)), ("NEW", (good, gone))):
        with pytest.raises(link_harvest.StartError, match=f"^{name}: Cannot read {gone}"):
            compare(*sides)


def test_two_sides_that_are_one_site_are_refused(serve, tmp_path):
    site = serve(old_routes("/a"))
    moved = serve({"/": redirect(site.url + "/")})
    folder = write_tree(tmp_path / "site", {"index.html": page("Home")})
    run = snapshot(serve(old_routes()), tmp_path / "old.db")
    for old, new in ((site, site), (site, site.url + "/index.html"), (moved, site), (site, moved)):
        site.routes["/index.html"] = site.routes["/"]
        with pytest.raises(link_harvest.UsageError, match=r"one site.*: link-harvest crawl URL --all --run old\.db$"):
            compare(old, new)
    for old, new in ((folder, folder / "."), (run, run)):
        with pytest.raises(link_harvest.UsageError, match="OLD and NEW are one"):
            compare(old, new)


def test_a_side_that_cannot_be_read_is_named_with_its_own_flag(serve):
    locked, site = serve(fallback=Reply(status=401)), serve(old_routes())
    with pytest.raises(link_harvest.StartError, match=r"^OLD: .*old_auth"):
        compare(locked, site)
    with pytest.raises(link_harvest.StartError, match=r"^NEW: .* auth"):
        compare(site, locked)


def test_each_side_gets_only_its_own_secrets_and_nothing_keeps_them(serve, tmp_path):
    old = serve(old_routes("/a"))
    new = serve({"/": new_page("Home", old.url + "/a"), "/a": redirect(old.url + "/a")})
    result = cli(
        *("compare", old.url, new.url, "--external", "--output", "html", "--run", tmp_path / "move.db"),
        *("--header", "X-Key: sesame-new", "--old-auth", "o:sesame-old", "--old-header", "X-Key: sesame-key"),
        *("--log-level", "debug"),
        env={"LINK_HARVEST_AUTH": "n:sesame-env"},
    )
    assert secrets_seen(new) == {(basic("n:sesame-env"), "sesame-new")}
    assert secrets_seen(old) == {(basic("o:sesame-old"), "sesame-key"), (None, None)}
    kept = [path.read_bytes() for path in tmp_path.iterdir()]
    assert len(kept) == 2
    assert not any(b"sesame" in text for text in (result.raw, result.stderr.encode(), *kept))


def test_via_old_gives_the_old_host_only_the_old_secrets(serve, tmp_path):
    old, new = serve(old_routes("/a")), serve({"/": new_page("Home"), "/a": new_page("/a")})
    before = snapshot(old, tmp_path / "old.db")
    old.routes = {path: redirect(new.url + path) for path in old.routes}
    for own, expected in (({}, None), ({"old_auth": "o:old"}, basic("o:old"))):
        old.seen.clear()
        assert compare(before, new, via_old=True, auth="n:new", header=["X-Key: new"], **own).ok
        assert secrets_seen(old) == {(expected, None)}
        assert secrets_seen(new) == {(basic("n:new"), "new")}


def test_a_confined_session_takes_open_runs_and_an_inline_map_but_no_file(serve, tmp_path):
    before = snapshot(serve(old_routes("/a")), tmp_path / "old.db")
    new = serve({"/": new_page("Home"), "/a": new_page("/a")})

    async def confined(old, **options):
        session = Session({"allow_host": ["127.0.0.1"], "render": "never"}, confined=True)
        try:
            return await compare_job.compare(session, old, new.url, **options)
        finally:
            await session.close()

    with link_harvest.open_run(before) as run:
        assert verdicts(asyncio.run(confined(run, redirect_map_text="/a,/b\r\n")))["/a"] == "wrong-target"
        assert len(run.pages) == 2
        with pytest.raises(link_harvest.UsageError, match="local files"):
            asyncio.run(confined(run, redirect_map=tmp_path / "map.csv"))
    with pytest.raises(link_harvest.UsageError, match="local files"):
        asyncio.run(confined(before))


@pytest.mark.parametrize(
    ("side", "path", "stop"),
    [
        ("old", "/", signal.SIGKILL),
        ("old", "/p20", signal.SIGKILL),
        ("old", "/p20", signal.SIGINT),
        ("new", "/", signal.SIGKILL),
        ("new", "/", signal.SIGTERM),
        ("new", "/p20", signal.SIGKILL),
        ("new", "/p20", signal.SIGINT),
    ],
)
def test_resume_gives_what_an_unbroken_comparison_gives(serve, tmp_path, side, path, stop):
    paths = [f"/p{number:02}" for number in range(30)]
    moved = {"/": new_page("Home", "/moved"), "/moved": new_page("/p00")} | {each: new_page(each) for each in paths[2:]}
    sites = {"old": serve(old_routes(*paths)), "new": serve(moved)}
    unbroken = b"".join(compare(*sites.values()).report())
    site, reached = sites[side], threading.Event()
    response, site.routes[path] = site.routes[path], lambda request: reached.set() or (site.closing.wait() and None)
    run = tmp_path / "move.db"
    arguments = ["compare", sites["old"].url, sites["new"].url, "--output", "json", "--run", str(run)]
    arguments += ["--render", "never"]
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE) as process:
        assert reached.wait(60)
        process.send_signal(stop)
        printed = process.stdout.read()
    if stop != signal.SIGKILL:
        assert process.returncode == 130
        assert b'"stoppedBy": "interrupted"' in printed
        assert f"--run {run} --resume".encode() in printed
    site.routes[path] = response
    sites["old"].seen.clear()
    assert b"".join(compare(*sites.values(), run=run, resume=True).report()) == unbroken
    assert bool(sites["old"].seen) == (side == "old")


def test_a_run_is_not_overwritten_or_resumed_with_other_terms(serve, tmp_path):
    old, new, other = (serve(old_routes("/a")) for _ in range(3))
    run = tmp_path / "move.db"
    first = compare(old, new, run=run).to_dict()
    with pytest.raises(link_harvest.RunFileError, match="Add resume"):
        compare(old, new, run=run)
    for sides, options, name in (
        ((other, new), {}, "another OLD"),
        ((old, other), {}, "another NEW"),
        ((old, new), {"redirect_map_text": "/x,/a"}, "another redirect_map"),
        ((old, new), {"via_old": True}, "another via_old"),
    ):
        with pytest.raises(link_harvest.UsageError, match=name):
            compare(*sides, run=run, resume=True, **options)
    run.unlink()  # as after a kill between the two sides
    assert compare(old, new, run=run, resume=True).to_dict() == first
    assert compare(tmp_path / "move.old.db", run).to_dict() == first
