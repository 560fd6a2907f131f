"""A temporary run parses pages only as far as it must, and gives the same bytes as a run file, which holds all."""

import pytest

import link_harvest
from link_harvest.cli.entry import exit_status_of
from link_harvest.jobs.results.run import reader_of
from link_harvest.page import reader
from support.checking import check
from support.checking import printed as printed_findings
from support.command import ROOT
from support.crawling import printed
from support.server import files_of, links

SITE, MOVED = ROOT / "examples/site", ROOT / "examples/site-moved"
FILLER = "<p>" + "A sentence that makes the page too long to be laid out anyway. " * 60


@pytest.fixture
def site(serve):
    """The example site, with long pages."""
    files = files_of(SITE)

    def respond(request):
        reply = files(request)
        if reply.type == "text/html":
            reply.body = reply.body.replace(b"</main>", FILLER.encode() + b"</main>")
        return reply

    return serve(fallback=respond)


@pytest.mark.parametrize("options", [{}, {"policy": ["citations"], "context": "block"}, {"within": "main"}])
def test_a_python_run_offers_every_field(site, tmp_path, options):
    options = options | {"start": site.url, "all": True, "render": "never"}
    staged, full = link_harvest.harvest(**options), link_harvest.harvest(run=tmp_path / "run.db", **options)
    assert printed(staged) == printed(full)
    for view in ("observations", "pages", "destinations"):
        assert list(getattr(staged, view)) == list(getattr(full, view))
    assert any(record.heading and record.context != record.anchor for record in staged.observations)


@pytest.mark.parametrize("view", ["links", "observations", "destinations", "pages"])
def test_the_command_prints_the_same_with_and_without_a_run_file(site, tmp_path, view):
    command = ["crawl", site.url, "--all", "--render", "never", "--view", view, "--out-file"]
    exit_status_of([*command, str(tmp_path / "staged")])
    exit_status_of([*command, str(tmp_path / "full"), "--run", str(tmp_path / "run.db")])
    assert (tmp_path / "staged").read_bytes() == (tmp_path / "full").read_bytes()


def test_a_python_run_can_be_compared(site, tmp_path):
    options = {"start": site.url, "render": "never", "max_depth": 9}
    staged, full = link_harvest.harvest(**options), link_harvest.harvest(run=tmp_path / "run.db", **options)
    assert link_harvest.compare(staged, MOVED).to_dict() == link_harvest.compare(full, MOVED).to_dict()
    assert reader_of(staged).profile(1) == reader_of(full).profile(1) is not None


@pytest.mark.parametrize("live", [True, False])
def test_check_prints_the_same(site, tmp_path, live):
    target = site.url if live else SITE
    staged, full = check(target), check(target, run=tmp_path / "run.db")
    assert staged.findings
    for output in ("json", "csv", "text", "html"):
        assert printed_findings(staged, output) == printed_findings(full, output)


def test_check_explains_only_the_pages_with_a_listed_place(serve, monkeypatch):
    explained, read_document = [], reader.read_document

    def spy(body, options):
        explained.extend([options.url] * (options.stage == "explanation"))
        return read_document(body, options)

    monkeypatch.setattr(reader, "read_document", spy)
    site = serve({"/": links("/a", "/b", "/c"), "/a": links("/gone"), "/b": links("/gone", "/a"), "/c": "<p>Fine"})
    check(site.url, workers=1, max_occurrences=1)
    assert explained == [f"{site.url}/a"]
