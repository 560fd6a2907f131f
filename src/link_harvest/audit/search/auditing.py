"""Applies the audit's rules, and makes one finding of each cause."""

from collections import defaultdict
from collections.abc import Container, Iterator
from functools import partial

from msgspec.structs import replace

from link_harvest import urls
from link_harvest.audit.check.context import RunContext
from link_harvest.audit.deadline import StopDeadline
from link_harvest.audit.search.annotations import canonical_faults, hreflang_faults, sitemap_faults
from link_harvest.audit.search.content import content_faults
from link_harvest.audit.search.links import link_faults
from link_harvest.audit.search.site import AuditedSite, AuditFault, Spot
from link_harvest.concurrency import in_thread
from link_harvest.errors import UsageError
from link_harvest.findings.kinds import KINDS, MANY_URLS
from link_harvest.findings.settings import FindingSettings
from link_harvest.findings.store import FindingStore, HeldLink
from link_harvest.model.findings import Place, Problem, SiteFinding, place_of, whole_page
from link_harvest.phrases import Phrase
from link_harvest.store.facts import StoredDocument
from link_harvest.text.words import counted

_RULES = (canonical_faults, hreflang_faults, sitemap_faults, link_faults, content_faults)
_MOST_SENTENCES = 3
_CLOSURES = {"noindex": "`noindex`", "robots-txt": "robots.txt"}


async def audit(
    context: RunContext, settings: FindingSettings, findings: FindingStore, known: Container[Problem], end: StopDeadline
) -> str:
    """Adds the findings, and returns a note on what was audited. Raises `OutOfTimeError` after an interruption."""
    if "annotations" in context.run.lacks or not context.run.header.resources:
        raise UsageError(
            Phrase("This run lacks what {--audit} needs. Check the site itself, or crawl it with {--all}.")
        )
    if not context.site.is_browsed:
        raise UsageError(Phrase("Search engines read no source files. Leave out {--audit}, or check the build."))
    site = AuditedSite(context, settings, end)
    await in_thread(partial(_add_findings, site, findings, known))
    return _note(site)


def _add_findings(site: AuditedSite, findings: FindingStore, known: Container[Problem]) -> None:
    links: list[HeldLink] = []
    for rule in _RULES:
        faults = [fault for fault in rule(site) if not site.is_silenced(fault)]
        by_finding = defaultdict(list)
        for fault in _merged(site, faults, known):
            by_finding[fault.kind, fault.url].append(fault)
        for group in by_finding.values():
            links += _add(site, group, findings)
    # A page is read again for each run of its links, so they must not come finding by finding.
    for link in sorted(links, key=lambda link: (link.page.id, link.position)):
        findings.add_link(*link)


def _merged(site: AuditedSite, faults: list[AuditFault], known: Container[Problem]) -> Iterator[AuditFault]:
    """The same fault at many URLs, or on every page, is a template's. It is named for the site and the cause.

    One that the baseline has stays merged, so that mending most of its URLs makes no new finding of the rest.
    """
    causes: defaultdict[tuple[str, str], dict[str, AuditFault]] = defaultdict(dict)
    for fault in faults:
        if fault.cause:
            causes[fault.kind, fault.cause].setdefault(fault.url, fault)
    many = min(MANY_URLS, max(2, len(site.indexable)))
    for fault in faults:
        alike, name = causes.get((fault.kind, fault.cause or "")), f"{site.root}#{fault.cause}"
        if alike and (len(alike) >= many or (fault.kind, site.short(name)) in known):
            first = next(iter(alike.values()))
            message = f"{counted(len(alike), 'URL')}, such as {site.short(first.url)}: {first.message}"
            yield replace(fault, url=name, message=message, suggestion=None)
        else:
            yield fault


def _add(site: AuditedSite, faults: list[AuditFault], findings: FindingStore) -> Iterator[HeldLink]:
    """Adds a finding, and yields those of its places that are still to be described."""
    first, spots = faults[0], {(fault.spot.url, fault.spot.position): fault.spot for fault in faults}
    finding = SiteFinding(
        kind=first.kind,
        severity=KINDS[first.kind].severity,
        url=first.url,
        message=" ".join(list(dict.fromkeys(fault.message for fault in faults))[:_MOST_SENTENCES]),
        suggestion=first.suggestion,
    )
    if any(spot.position is None for spot in spots.values()):
        findings.add_with_places(replace(finding, occurrences=[_place(site, spot) for spot in spots.values()]))
        return
    findings.add(finding)
    for page, position, line in spots.values():
        assert isinstance(page, StoredDocument) and position is not None
        yield HeldLink(first.kind, first.url, page, position, line)


def _place(site: AuditedSite, spot: Spot) -> Place:
    page = spot.page
    if isinstance(page, str):
        return whole_page(page, site.run.header.started, None)
    if spot.position is None:
        return whole_page(page.url, page.observed_at, page.file)
    return place_of(site.references(page.id)[spot.position], page.url, page.observed_at, page.file)


def _note(site: AuditedSite) -> str:
    note = f"The audit found {len(site.indexable):,} of {counted(len(site.pages), 'page')} indexable"
    if site.closed_by:
        return f"{note}, but for the {' and '.join(map(_CLOSURES.__getitem__, site.closed_by))} that closes them all."
    canonical = site.open[0].facts.canonical_url if site.open and not site.indexable else None
    if canonical and not site.context.is_own(canonical):
        host = urls.split(canonical)[1]
        return f"{note}, so their metadata was not judged. If {host} is this site, add --alias {host}."
    return f"{note}."
