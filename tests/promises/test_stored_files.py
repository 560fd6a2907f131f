"""Files as a release wrote them open whole in every later one. The fixtures are never made again."""

import json
import shutil
from contextlib import closing

import pytest

from link_harvest.store.database import Database
from link_harvest.store.reader import RunReader
from support.command import ROOT, cli
from support.stored_sites import OLD, serve_sites


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(ROOT / "tests/fixtures/format-1", tmp_path / "stored")


def holds(now, then):
    """Whether `now` says all that `then` did. Objects may have gained keys."""
    if isinstance(then, dict):
        return isinstance(now, dict) and all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return isinstance(now, list) and len(now) == len(then) and all(map(holds, now, then))
    return now == then


@pytest.mark.parametrize("view", ["links", "observations", "destinations", "pages"])
def test_a_run_gives_the_rows_that_it_gave(stored, view):
    assert holds(
        cli("export", "run.db", "--view", view, cwd=stored).json, json.loads((stored / f"{view}.json").read_text())
    )


def test_a_run_is_judged_and_its_baseline_absorbs_the_findings(stored):
    kinds = [finding["kind"] for finding in cli("check", "run.db", "--output", "json", cwd=stored).json["findings"]]
    assert {"broken", "missing-fragment", "permanent-redirect"} <= set(kinds)
    result = cli("check", "run.db", "--baseline", "baseline.txt", "--output", "json", cwd=stored)
    assert (result.status, result.json["summary"]["known"], result.json["summary"]["fixed"]) == (0, len(kinds), 0)


def test_a_run_stands_for_the_old_site(stored):
    (stored / "site/guide/index.html").rename(stored / "site/manual.html")
    pages = cli("compare", "run.db", "site", "--output", "json", cwd=stored).json["pages"]
    lost = next(page for page in pages if page["oldUrl"] == "https://site.invalid/guide/")
    assert (lost["verdict"], lost["suggestion"]["url"]) == ("lost", "https://site.invalid/manual.html")


def test_an_interrupted_run_goes_on(stored):
    assert cli("export", "interrupted.db", cwd=stored).json["coverage"]["stoppedBy"] == "interrupted"
    assert holds(
        cli("--run", "interrupted.db", "--resume", cwd=stored).json, json.loads((stored / "links.json").read_text())
    )


def test_settings_and_a_policy_mean_what_they_meant(stored):
    document = cli("crawl", "--config", "settings.toml", cwd=stored).json
    assert (document["options"]["userAgent"], document["options"]["maxDepth"]) == ("stored/1", 5)
    rejected = {
        link["rawHref"] for link in document["observations"] if (link["rejection"] or {}).get("policy") == "own"
    }
    assert rejected == {"https://other.example/"}
    assert cli("check", "site", "--config", "settings.toml", cwd=stored).status == 0


def test_every_fact_of_a_run_is_read_back(stored):
    with closing(RunReader(Database.for_reading(stored / "live/check.db"))) as run:
        assert (run.header.command, run.site.root, run.probe.title) == ("check", f"{OLD}/", "Not found")
        assert (run.end.interrupted, [revealed for _, _, revealed in run.render_log.samples]) == (False, [True])


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("check check.db", "check.json"),
        ("export crawl.db --view pages", "pages.json"),
        ("compare move.old.db move.db", "move.json"),
    ],
)
def test_runs_of_live_sites_give_what_they_gave(stored, line, output):
    assert holds(cli(*line.split(), "--output", "json", cwd=stored / "live").json, printed_then(stored, output))


def test_an_interrupted_check_resumes_with_its_probe_and_render_samples(stored, serve):
    proxy, env = serve_sites(serve)
    resumed = cli("check", "--run", "interrupted.db", "--resume", "--output", "json", cwd=stored / "live", env=env)
    assert holds(resumed.json, printed_then(stored, "check.json"))
    assert proxy.hits[f"{OLD}/last"] == 1
    assert not proxy.hits.keys() & {f"{OLD}/app/", f"{OLD}/guide"}


def printed_then(stored, name):
    """Without the messages, whose wording is not promised."""
    text = (stored / "live" / name).read_text()
    return json.loads(text, object_hook=lambda members: {key: members[key] for key in members.keys() - {"message"}})


@pytest.fixture
def format_2(tmp_path):
    return shutil.copytree(ROOT / "tests/fixtures/format-2", tmp_path / "stored")


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("check live.db", "live.json"),
        ("check folder.db", "folder.json"),
        ("export live.db --view destinations", "destinations.json"),
        ("export folder.db --view pages", "pages.json"),
        ("compare move.old.db move.db", "move.json"),
    ],
)
def test_a_format_2_run_gives_what_it_gave_and_is_not_changed(format_2, line, output):
    before = {file: file.read_bytes() for file in format_2.glob("*.db")}
    now = cli(*line.split(), "--output", "json", cwd=format_2).json
    assert holds(now, json.loads((format_2 / output).read_text()))
    assert {file: file.read_bytes() for file in format_2.glob("*.db*")} == before


def test_a_format_2_run_that_was_stopped_while_it_healed_keeps_its_pages(format_2, serve):
    proxy = serve({f"{OLD}/late": "<title>Late</title>Healed"})
    resumed = cli("--run", "healing.db", "--resume", "--view", "pages", cwd=format_2, env={"http_proxy": proxy.url})
    assert sorted(page["url"].removeprefix(OLD) for page in resumed.json["pages"]) == [
        "/",
        "/late",
        "/m",
        "/n",
        "/only-listed",
    ]


def test_a_cache_still_stands_in_for_requests_and_has_its_history(format_2, serve):
    proxy = serve()
    line = "check links.md --external --allow-host * --cache cache.db --output json"
    result = cli(*line.split(), cwd=format_2, env={"http_proxy": proxy.url, "SOURCE_DATE_EPOCH": "1767312000"}).json
    assert (result["coverage"]["cached"], result["findings"][0]["failingSince"]) == (1, "2026-01-01T00:00:00.000Z")
