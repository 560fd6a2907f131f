"""Putting the report together. The summary and the picture are plain HTML; report.js lists the problems."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from heapq import nsmallest
from importlib.resources import files
from itertools import chain, islice

import jinja2
from markupsafe import Markup

from link_harvest import urls
from link_harvest.findings.kinds import KINDS
from link_harvest.model.findings import SiteFinding
from link_harvest.report.data import ReportData
from link_harvest.report.html.entries import GROUPS, Entries, script_json
from link_harvest.report.html.sections import STATES, Sections, square_side
from link_harvest.report.terminal import one_line
from link_harvest.report.wording import short
from link_harvest.version import VERSION

_WITHOUT_SCRIPTS = 200  # problems listed for a reader whose viewer runs no script
_BUSIEST_PAGES = 5
_DATA = "<!--data-->"  # escaping keeps any text from spelling this


def html_report(report: ReportData) -> Iterator[bytes]:
    overview, move = report.overview, report.move
    verdicts = move.pages if move else ()
    # A move's picture shows what became of the old addresses; a check's, the pages on which problems stand.
    root = move.old_root if move else report.root
    pictured: dict[str, str] = (
        {page.old_url: page.severity or "fine" for page in verdicts if page.old_url}
        if move
        else dict.fromkeys(overview.pages, "fine")
    )
    sections = Sections(_below(root, url) for url in pictured)

    @cache
    def section_of(url: str) -> int | None:
        return sections.index_of(_below(report.root, url)) if url.startswith(urls.WEB_SCHEMES) else None

    entries = Entries(section_of)
    troubles: Counter[str] = Counter()
    for page in verdicts:
        section = sections.index_of(_below(root, page.old_url)) if page.old_url else section_of(page.new_url)
        entries.add_verdict(page, section)
    for finding in report.findings:
        entries.add_finding(finding)
        if not (move or finding.known or finding.kind == "incomplete"):
            _mark(pictured, finding)
            if finding.severity != "notice":
                troubles.update({place.file or place.source_url or "" for place in finding.occurrences})
    picture, scale = sections.picture({_below(root, url): state for url, state in pictured.items()}, urls.path(root))
    faults = ((page.verdict, page.old_url, page.message) for page in verdicts if page.severity)
    found = ((finding.kind, finding.url, finding.message) for finding in report.findings if not finding.known)
    opening, _, closing = _render(
        report=report,
        time=overview.time,
        move=move,
        pages_read=len(overview.pages),
        addresses=len(pictured),
        faults=sum(page.severity == "error" for page in verdicts),
        unknown=entries.tally["error", "unknown"],
        groups={group: sum(n for key, n in entries.tally.items() if key[0] == group) for group in GROUPS},
        kinds=sorted(entries.tally.items(), key=lambda item: GROUPS.index(item[0][0])),
        busiest=_busiest(troubles, report),
        picture=picture,
        scale=scale,
        side=square_side(picture.values()),
        has_unlisted_places=entries.has_unlisted_places and not move,
        first_problems=list(islice(chain(faults, found), _WITHOUT_SCRIPTS)),
    ).partition(_DATA)
    origins = b'{"origin":%s,"oldOrigin":%s,' % (script_json(urls.origin(report.root)), script_json(urls.origin(root)))
    return chain([opening.encode(), origins], entries.members(), [b"}", closing.encode()])


def _busiest(troubles: Counter[str], report: ReportData) -> list[tuple[str, str, int]]:
    """The pages with the most problems: each as it is stored and as it is shown, with its count."""
    ranked = nsmallest(_BUSIEST_PAGES, troubles.items(), key=lambda item: (-item[1], item[0]))
    return [(page, short(page, report), count) for page, count in ranked if count > 1]


def _below(root: str, url: str) -> str:
    return urls.split(url)[2].removeprefix(urls.path(root))


def _mark(states: dict[str, str], finding: SiteFinding) -> None:
    pages: Iterable[str | None] = [place.source_url for place in finding.occurrences] or [finding.url]
    for page in pages:
        if page and page in states:
            states[page] = min(states[page], finding.severity, key=STATES.index)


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
    environment.filters["number"] = "{:,}".format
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
