"""What a run file or a baseline holds is never lost to a later command."""

import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading

import pytest

import link_harvest
from support.checking import check, found, printed
from support.command import COMMAND, ROOT, cli, write_tree
from support.server import Reply, links, redirect

NOW = 1767225600
WHOLE = {"all": True, "render": "never", "retries": 0}


def sitemap(site, paths):
    entries = "".join(f"<url><loc>{site.url}{path}</loc></url>" for path in paths)
    return Reply(f"<urlset>{entries}</urlset>", type="application/xml")


def good_pages(run):
    """All that the run says of each page, but for its place in the link graph, which a healed page may change."""
    responses = {}
    for row in run.destinations:
        responses.setdefault(row.final_url, set()).add(row.status)
    records = {}
    for record in run.observations:
        records.setdefault(record.source_url, []).append(record.to_dict())
    return {
        page.url: (page.title, page.sha256, page.indexable, responses.get(page.url), records.get(page.url))
        for page in run.pages
    }


def snapshot_site(serve):
    """Thirty pages, most of which only the sitemap names, and one that fails."""
    paths = [f"/{number}" for number in range(29)]
    site = serve({path: f"<title>{path}</title>Page {path}" for path in paths})
    site.routes |= {"/": links(*paths[:4]), "/bad": Reply(status=500), "/sitemap.xml": sitemap(site, [*paths, "/bad"])}
    return site


@pytest.mark.parametrize("change", ["switched off", "parked", "moved", "no sitemap", "robots"])
def test_a_snapshot_outlives_its_site(serve, tmp_path, change):
    site = snapshot_site(serve)
    with link_harvest.harvest(start=site.url, run=tmp_path / "r.db", **WHOLE) as run:
        before = good_pages(run)
    if change == "no sitemap":
        site.routes["/sitemap.xml"] = Reply(status=500)
    elif change == "robots":
        site.routes["/robots.txt"] = Reply("User-agent: *\nDisallow: /", type="text/plain")
    else:
        site.routes = {"/3": site.routes["/3"]} if change == "moved" else {}
        site.fallback = {"parked": "For sale", "moved": redirect("/3")}.get(change, site.fallback)
    with link_harvest.harvest(run=tmp_path / "r.db", resume=True, retries=0) as run:
        assert len(before) == 30 and good_pages(run).items() >= before.items()
        (bad,) = (row for row in run.destinations if row.url.endswith("/bad"))
        assert [gap.cause for gap in run.coverage.gaps] == ["server-error"] * (bad.status == 500)
        assert bad.status == (200 if change in ("parked", "moved") else 500)


def change_at_random(site, paths, chance):
    def anything():
        return chance.choice(
            [
                Reply(status=404), Reply(status=410), Reply(status=403), Reply(status=401), "For sale",
                redirect(chance.choice(paths)), links(*chance.sample(paths, 5)), site.routes[chance.choice(paths)],
                "<title>Sign in</title><form><input type=password></form>",
            ]
        )  # fmt: skip

    share, same = chance.choice([0.1, 0.5, 1]), chance.choice([None, anything()])
    site.routes |= {path: same or anything() for path in paths if chance.random() < share}
    site.fallback = same or chance.choice([site.fallback, anything()])
    site.routes["/sitemap.xml"] = chance.choice([anything(), sitemap(site, chance.sample(paths, 3))])
    rules = f"User-agent: *\nDisallow: {chance.choice(['/', '/1', '/none'])}"
    site.routes["/robots.txt"] = Reply(rules, type="text/plain")


@pytest.mark.parametrize("seed", range(30))
def test_no_good_page_is_lost_however_the_site_changes(serve, tmp_path, seed):
    chance = random.Random(seed)
    paths = ["/", *(f"/{number}" for number in range(24))]
    healthy = {path: f"<title>{path}</title>" + links(*chance.sample(paths, 2)) for path in paths}
    healthy |= {path: redirect(chance.choice(paths)) for path in chance.sample(paths[1:], 3)}
    site = serve(healthy | dict.fromkeys(chance.sample(paths[1:], 3), Reply(status=chance.choice([500, 401]))))
    site.routes["/sitemap.xml"] = sitemap(site, chance.sample(paths, 10))
    options = WHOLE | {"start": site.url, "run": tmp_path / "r.db", "max_pages": chance.choice([14, 100])}
    with link_harvest.harvest(**options) as run:
        kept = good_pages(run)
    assert len(kept) > 3
    for _ in range(2):
        site.routes |= healthy
        change_at_random(site, paths, chance)
        with link_harvest.harvest(**options, resume=True) as run:
            now = good_pages(run)
        assert {url: now.get(url) for url in kept} == kept


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_stopping_a_run_while_it_heals_loses_no_page(serve, tmp_path, stop):
    site, reached = (
        serve({"/": links("/a", "/b"), "/a": Reply(status=500), "/b": links("/c"), "/c": "c"}),
        threading.Event(),
    )
    whole = cli("crawl", site.url, "--retries", "0", "--run", tmp_path / "r.db").raw
    site.routes["/a"] = lambda _: reached.set() or (site.closing.wait() and None)
    with subprocess.Popen([*COMMAND, "--run", tmp_path / "r.db", "--resume"], stdout=subprocess.DEVNULL) as process:
        assert reached.wait(60)
        process.send_signal(stop)
    assert process.returncode in (130, -signal.SIGKILL)
    assert cli("export", tmp_path / "r.db").raw == whole


def test_a_refused_resume_leaves_the_file_to_the_byte(tmp_path):
    stored = shutil.copytree(ROOT / "tests/fixtures/format-1", tmp_path / "stored")
    before = {path: path.read_bytes() for path in stored.glob("*.db*")}
    for flags in (["--max-pages", "7"], ["--storage-state", "none.json"]):
        assert cli("--run", "interrupted.db", "--resume", *flags, cwd=stored).status in (1, 2)
    assert cli("check", "site", "--run", "run.db", "--resume", cwd=stored).status == 2
    assert cli("--run", "run.db", "--resume", cwd=stored).status == 0
    assert {path: path.read_bytes() for path in stored.glob("*.db*")} == before


def test_a_run_that_was_killed_with_a_journal_resumes(serve, tmp_path):
    site, file = serve({"/": links("/a"), "/a": "a"}), tmp_path / "r.db"
    whole = cli("crawl", site.url, "--run", file).raw
    script = (
        "import os, sqlite3, sys; sql = sqlite3.connect(sys.argv[1]); sql.execute('PRAGMA cache_size = 1');"
        "sql.execute('UPDATE contents SET blocks = zeroblob(1000000)'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script, file], check=True)
    with pytest.raises(sqlite3.OperationalError, match="readonly"):
        sqlite3.connect(f"file:{file}?mode=ro", uri=True).execute("SELECT * FROM meta")
    assert cli("crawl", "--run", file, "--resume").raw == whole


@pytest.mark.parametrize("heals", [False, True])
def test_a_check_that_is_resumed_long_after_it_finished_is_stale(serve, tmp_path, monkeypatch, heals):
    site, file = serve({"/": links("/a"), "/a": Reply(status=500) if heals else "a"}), tmp_path / "r.db"

    def causes_after(hours, target=site.url, **options):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(NOW + int(hours * 3600)))
        result = check(target, **options)
        assert ("incomplete /" in found(result)) == bool(result.coverage.gaps)
        return [gap.cause for gap in result.coverage.gaps]

    assert [causes_after(hours, run=file, resume=True) for hours in (0, 5)] == [[], []]
    site.routes["/a"] = "a"
    assert [causes_after(hours, run=file, resume=True) for hours in (6.1, 7)] == [["stale"], ["stale"]]
    assert causes_after(8, [], run=file, resume=True) == ["stale"]
    assert causes_after(8, file) == []


def test_an_incomplete_check_writes_no_baseline(serve, tmp_path):
    site = serve({"/": links("/a", "/gone"), "/a": "a"})
    baseline = write_tree(tmp_path, {"b": "broken /gone\n"}) / "b"
    result = check(site.url, write_baseline=baseline, fail_on="never", max_pages=2, ignore="incomplete")
    assert (result.ok, baseline.read_text()) == (False, "broken /gone\n")
    with pytest.raises(link_harvest.OutputError, match="incomplete"):
        result.baseline()


def test_a_baseline_keeps_the_problems_that_were_not_looked_at(serve, tmp_path):
    site = serve({"/": links("/fine", "https://other.example/gone"), "/fine": "fine"})
    baseline = write_tree(tmp_path, {"b": "broken /fine\nbroken https://other.example/gone\n"}) / "b"
    check(site.url, baseline=baseline, write_baseline=baseline)
    assert baseline.read_text().splitlines()[1:] == ["broken https://other.example/gone"]


def test_an_asterisk_is_literal_if_a_finding_has_that_very_url(tmp_path):
    site = write_tree(tmp_path, {"index.html": links("/api/*", "/api/new", "/old/a")})
    result = check(site, baseline_text="broken /api/*\nbroken /old/*")
    assert (found(result), result.summary.known, result.summary.fixed) == (["broken /api/new"], 2, 0)


@pytest.mark.parametrize("output", ["text", "markdown", "github", "html"])
def test_passed_never_stands_beside_an_error(tmp_path, output):
    result = check(write_tree(tmp_path, {"a\x1b[31m.md": "[x](gone.md)"}), fail_on="never")
    report = printed(result, output)
    assert (result.ok, "Passed" in report, "Done" in report, "\x1b" in report) == (True, False, True, False)
