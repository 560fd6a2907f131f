"""Words what the reports for people have in common. Nothing here is escaped yet."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path

from link_harvest import urls
from link_harvest.model.findings import Place, SiteFinding
from link_harvest.model.records import LinkRecord
from link_harvest.report.data import ReportData
from link_harvest.sites.paths import absolute, from_working_directory, is_within
from link_harvest.sites.repository import REPOSITORY_SITE
from link_harvest.text.files import git_top
from link_harvest.text.words import clipped, counted


def new_findings(report: ReportData) -> Iterator[SiteFinding]:
    return takewhile(lambda finding: not finding.known, report.findings)


def verdict(report: ReportData) -> str:
    """Returns a line such as `Failed: 2 errors, 1 warning (40 known, 3 fixed)`."""
    summary = report.summary
    counts = {"error": summary.errors, "warning": summary.warnings, "notice": summary.notices}
    new = "new " if summary.known else ""
    found = ", ".join(counted(count, new + noun) for noun, count in counts.items() if count) or f"no {new}problems"
    old = ", ".join(
        f"{count:,} {word}" for word, count in (("known", summary.known), ("fixed", summary.fixed)) if count
    )
    return f"{outcome_word(report)}: {found}{f' ({old})' if old else ''}"


def outcome_word(report: ReportData) -> str:
    """With --fail-on never there is no gate, so a site with errors has neither passed nor failed."""
    return "Failed" if not report.ok else "Done" if report.summary.errors else "Passed"


def short(url: str, report: ReportData) -> str:
    """Leaves out the origin, if that is the site's or only stands in for one."""
    for home in (urls.origin(report.root) + "/", REPOSITORY_SITE):
        if url.startswith(home):
            return url[len(home) - 1 :]
    return url


def file_and_line(place: Place) -> tuple[str | None, int | None]:
    """Returns the file to edit: the source if it is known, else the page's own file if it has one."""
    return (place.source.file, place.source.line) if place.source else (place.file, place.line)


def annotated_line(finding: SiteFinding, place: Place | None) -> tuple[str | None, int | None]:
    """Returns the file and line for a code host to mark. It knows files only by their paths in the repository."""
    file, line = file_and_line(place) if place else (finding.file, None)
    return file and _in_repository(file), line


def _in_repository(file: str) -> str:
    path = absolute(file)
    tops = git_top(Path.cwd()), git_top(path.parent)  # in this order, a submodule's file is named by the whole path
    top = next((each for each in tops if each and is_within(path, each)), None)
    return path.relative_to(top).as_posix() if top else from_working_directory(file)


def where(place: Place, report: ReportData | None = None) -> str:
    """Returns `file:line`, which an editor opens, or the page and line."""
    page, (file, line) = place.source_url or "", file_and_line(place)
    if place.page_number:
        return f"{file or page}, page {place.page_number}"
    if file:
        return f"{file}:{line}" if line else file + urls.hash_route(page)
    page = short(page, report) if report else page
    return f"{page} line {place.line}" if place.line else page


def label(place: LinkRecord) -> str:
    """Returns what a person would look for on the page; nothing if the place is a whole page."""
    if not place.element:
        return ""
    if place.type == "link" and place.anchor:
        return f'"{clipped(place.anchor, 60)}"'
    if place.element == "style":
        return clipped(place.raw_href, 60)  # in CSS there is no tag to look for
    return markup(place)


def markup(place: LinkRecord) -> str:
    if isinstance(place, Place) and place.hreflang is not None:
        return f"hreflang={clipped(place.hreflang, 60)}"
    if place.element == "link" and "canonical" in place.rel:
        return "rel=canonical"
    return f"<{place.element} {place.attribute}>" if place.attribute else f"<{place.element}>"


def sentence(place: LinkRecord, width: int) -> str:
    """Returns the context around the anchor; empty if it adds nothing."""
    context = place.context
    if place.type != "link" or not place.anchor or context == place.anchor:
        return ""
    start = max(0, min(context.find(place.anchor) - (width - len(place.anchor[:width])) // 2, len(context) - width))
    return (
        "…" + clipped(context[start:].partition(" ")[2] or context[start:], width) if start else clipped(context, width)
    )


def first_places(finding: SiteFinding, count: int) -> list[Place]:
    """Chooses the places to show. Those with a source come first, since someone can edit them."""
    return sorted(finding.occurrences, key=lambda place: place.source is None)[:count]


def advice(finding: SiteFinding, places: Sequence[Place], report: ReportData) -> tuple[str | None, list[str | None]]:
    """Returns what to try for the whole finding, and what to write at each place if that is not the same for all."""
    replacements = [place.replacement for place in places]
    if len(set(replacements)) > 1:
        return None, replacements
    common = next(iter(replacements), None) or (finding.suggestion and short(finding.suggestion, report))
    return common, [None] * len(places)


def place_message(finding: SiteFinding, place: Place | None, report: ReportData) -> str:
    """Returns the whole finding as one line, for an annotation on one of its places."""
    better, _ = advice(finding, [place] if place else [], report)
    text = f"{short(finding.url, report)}: {finding.message}" + (f" Try {better}" if better else "")
    details = ", ".join(filter(None, (label(place), more_places(finding, len(finding.occurrences))))) if place else ""
    return f"{text} ({details})" if details else text


def more_places(finding: SiteFinding, shown: int) -> str:
    rest = finding.occurrence_count - shown
    if rest <= 0:
        return ""
    in_all = f" ({finding.occurrence_count:,} on {counted(finding.page_count, 'page')})" if finding.page_count else ""
    return f"and {counted(rest, 'more place')}{in_all}" if shown else counted(rest, "place")
