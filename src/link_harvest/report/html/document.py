"""Puts the report together. The summary and the charts are plain HTML; report.js lists the problems and pages."""

import base64
import hashlib
from collections.abc import Iterator
from heapq import nsmallest
from importlib.resources import files
from itertools import chain, islice
from typing import get_args

import jinja2
from markupsafe import Markup

from link_harvest import urls
from link_harvest.findings.kinds import KINDS
from link_harvest.model.comparison import CompareSummary, PageVerdict, Role
from link_harvest.report.comparison import visits_headline
from link_harvest.report.data import ReportData
from link_harvest.report.html import graph
from link_harvest.report.html.entries import GROUPS, ReportEntries, json_member, script_json
from link_harvest.report.html.sections import Sections, square_side
from link_harvest.report.terminal import one_line
from link_harvest.report.wording import new_findings, outcome_word, short
from link_harvest.text.words import counted
from link_harvest.version import VERSION

_WITHOUT_SCRIPTS = 200  # problems listed for a reader whose viewer runs no script
_BUSIEST_PAGES = 5
_DATA = "<!--data-->"  # escaping keeps any text from spelling this


def html_report(report: ReportData) -> Iterator[bytes]:
    move = report.move
    verdicts = move.pages if move else ()
    old = [page for page in verdicts if page.old_url]
    old_pages = [page for page in old if page.role == "page"] or old
    # A move's picture shows what became of the old pages; a check's, the pages on which problems stand.
    root = move.old_root if move else report.root
    pictured = [page.old_url or "" for page in old_pages] if move else [page.url for page in report.overview.pages]
    sections = Sections(_below(root, url) for url in pictured)
    old_urls = {page.old_url for page in old}
    old_url_of = _old_urls_by_new(old_pages)

    def section_of(url: str) -> int:
        url = url if url in old_urls else old_url_of.get(url, url)
        return sections.index_of(_below(root if url in old_urls else report.root, url))

    entries = ReportEntries(report, section_of)
    for page in verdicts:
        entries.add_verdict(page, urls.origin(root))
    entries.add_findings(report.findings)

    new_url_of = {old_url: new_url for new_url, old_url in old_url_of.items()}
    states = {_below(root, url): entries.worst_on(url, new_url_of.get(url, url)) for url in pictured}
    picture, scale = sections.picture(states, urls.path(root))
    before = graph.predecessors(move)
    faults = ((page.verdict, page.old_url, page.message) for page in verdicts if page.severity)
    found = ((finding.kind, short(finding.url, report), finding.message) for finding in new_findings(report))
    opening, _, closing = _render(
        report=report,
        outcome=outcome_word(report),
        move=move,
        visits=visits_headline(report.summary) if isinstance(report.summary, CompareSummary) else None,
        old_pages=_outcomes(old_pages),
        old_urls=_outcomes(old),
        groups={group: sum(n for key, n in entries.tally.items() if key[0] == group) for group in GROUPS},
        kinds=sorted(entries.tally.items(), key=lambda item: GROUPS.index(item[0][0])),
        roles=[(role, entries.roles[role]) for role in get_args(Role) if any(page.role == role for page in old)],
        has_suggestions=entries.has_suggestions,
        busiest=_busiest(entries),
        picture=picture,
        problems_by_section=entries.by_section,
        scale=scale,
        side=square_side(picture.values()),
        depths=graph.depth_rows(report),
        inlink_losses=graph.inlink_losses(report, before),
        first_problems=list(islice(chain(faults, found), _WITHOUT_SCRIPTS)),
    ).partition(_DATA)
    origins = script_json(
        {"origin": urls.origin(report.root), "oldOrigin": urls.origin(root), "folder": entries.folder}
    )[:-1]
    table = json_member(b"table", graph.page_rows(report, entries, before))
    return chain([opening.encode(), origins], table, entries.members(), [b"}", closing.encode()])


def _old_urls_by_new(pages: list[PageVerdict]) -> dict[str, str]:
    """Returns the old URL of each page that came through. Of pages that were merged, one that kept its URL."""
    arrived = sorted((page for page in pages if page.severity != "error"), key=lambda page: not page.redirects)
    return {page.final_url or page.new_url: page.old_url for page in arrived if page.old_url}


def _outcomes(pages: list[PageVerdict]) -> dict[str, int]:
    unknown = sum(page.verdict == "unknown" for page in pages)
    return {"all": len(pages), "unknown": unknown, "failed": sum(page.severity == "error" for page in pages) - unknown}


def _busiest(entries: ReportEntries) -> list[tuple[str, str, int]]:
    """Returns the pages with the most problems, each with its URL, its label and its count."""
    ranked = nsmallest(_BUSIEST_PAGES, entries.by_page.items(), key=lambda item: (-item[1], item[0]))
    names = entries.names(page for page, _ in ranked)
    return [(*name, count) for (_, count), name in zip(ranked, names, strict=True) if count > 1]


def _below(root: str, url: str) -> str:
    return urls.split(url)[2].removeprefix(urls.path(root))


def _render(**values: object) -> str:
    template, style, script = (
        files(__package__).joinpath(name).read_text("utf-8") for name in ("report.html", "report.css", "report.js")
    )
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: one_line(value) if type(value) is str else value,
    )
    environment.filters |= {"number": "{:,}".format, "counted": counted}
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return environment.from_string(template).render(
        values,
        style=Markup(style),
        script=Markup(script),
        script_digest=digest,
        data=Markup(_DATA),
        meanings={kind: facts.meaning for kind, facts in KINDS.items()},
        version=VERSION,
    )
