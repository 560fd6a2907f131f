"""Says what a check read and what it left out, as counts and as sentences."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import asdict

from link_harvest.audit.check.links import LinkChecker
from link_harvest.audit.coverage import ExplainedGap, coverage_of, describe_unread
from link_harvest.findings.doubts import DOUBTS
from link_harvest.model.findings import CheckCoverage
from link_harvest.store import queries
from link_harvest.store.coverage import skip_reasons
from link_harvest.store.reader import RunReader
from link_harvest.store.views import count_observations
from link_harvest.text.words import counted

_WHY_UNCHECKED = {
    "external": "on other hosts (--external requests them)",
    "excluded": "matched by --exclude",
    "action": "that would act, such as sign-out (--follow-actions)",
    "robots": "barred by robots.txt",
    "refused-address": "at private addresses (--allow-host)",
    "served-by-host": "that only the host can serve (/_vercel/, proxies in its rules)",
    "trap": "in crawl traps (--follow-traps)",
    "max-pages": "past --max-pages",
    "interrupted": "not reached",
    "unavailable": "not requested after a wall or an outage",
    "local-error": "for lack of resources on this machine",
}


def check_coverage(run: RunReader, gaps: Sequence[ExplainedGap], links: LinkChecker) -> CheckCoverage:
    fields: dict[str, Any] = asdict(coverage_of(run, gaps))
    skipped = skip_reasons(run)
    return CheckCoverage(
        **fields,
        unchecked=skipped.total(),
        unchecked_external=skipped["external"],
        unjudged=links.doubts.total(),
        unread_files=run.header.unread_sources.count if run.header.unread_sources else 0,
        ignored=links.ignored,
        cached=queries.count_cached(run),
    )


def notes(run: RunReader, coverage: CheckCoverage, links: LinkChecker, since: str | None) -> Iterator[str]:
    cached = f", {coverage.cached:,} of them from the cache" if coverage.cached else ""
    yield (
        f"Read {counted(coverage.pages_read, 'page')} with {counted(count_observations(run), 'link')}; "
        f"checked {counted(coverage.requested, 'URL')}{cached}."
    )
    if not coverage.complete:
        yield "The site was not read whole."
    skipped, whys = skip_reasons(run), _WHY_UNCHECKED
    if since:
        yield f"Only what is new since {since} is listed."
        if run.header.options.get("external"):
            whys = whys | {"external": "on other hosts, to which no link is new"}
    reasons = ", ".join(f"{skipped[reason]:,} {why}" for reason, why in whys.items() if skipped[reason])
    yield f"{counted(coverage.unchecked, 'URL')} unchecked{': ' + reasons if reasons else ''}."
    if links.doubts:
        reasons = ", ".join(f"{count:,} {DOUBTS[doubt][1]}" for doubt, count in links.doubts.most_common())
        yield f"{counted(coverage.unjudged, 'link')} not judged: {reasons} (--severity unjudged=notice lists them)."
    if unread := run.header.unread_sources:
        yield f"{describe_unread(run, unread)}."
    if links.ignored:
        yield f"{counted(links.ignored, 'link')} ignored."
    if not run.header.resources:
        yield "The run has no images, styles or scripts; make it with check --run or crawl --all."
    if coverage.browser_missing:
        yield "No browser was found, so scripted pages were read without their scripts."
    if coverage.scripted_not_rendered:
        fix = "install Chromium, Chrome or Edge" if coverage.browser_missing else "use --render always"
        pages = counted(coverage.scripted_not_rendered, "scripted page")
        yield f"{pages} not rendered: to check the links that scripts add, {fix}."
    yield from run.header.rule_notes
    yield from run.site.sitemap_problems if run.site else ()
