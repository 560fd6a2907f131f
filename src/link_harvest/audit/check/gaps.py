"""What a run did not read or request. A site that was not read is never called clean."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import asdict

from link_harvest.crawl.shortfalls import counted, shortfalls
from link_harvest.model.problems import CheckCoverage
from link_harvest.store.facts import Source
from link_harvest.store.reader import RunReader

_WHY_UNCHECKED = {
    "external": "on other hosts (--external requests them)",
    "excluded": "matched by --exclude",
    "action": "that would act, such as sign-out (--follow-actions)",
    "robots": "barred by robots.txt",
    "refused-address": "at private addresses (--allow-host)",
    "trap": "too long or repetitive",
    "max-pages": "past --max-pages",
    "interrupted": "not reached",
}


def reasons_incomplete(run: RunReader) -> list[str]:
    reasons = [shortfall.message for shortfall in shortfalls(run)]
    walled = (
        "challenge OR document_id IN (SELECT id FROM documents WHERE json_extract(facts, '$.obstacle') = 'consent')"
    )
    if run.count_targets(f"sources & {Source.START:d} AND ({walled})") and not run.header.folder:
        reasons.append("A bot check or a consent wall stands in for the start page. Pass it with --storage-state.")
    no_text = f"sources & {Source.FILE:d} AND state = 'done' AND document_id IS NULL AND error IS NULL"
    odd_files = f"{no_text} AND (status = 200 OR skipped = 'trap')"
    if count := run.count_targets(odd_files):
        first = next(run.targets(f"WHERE {odd_files} ORDER BY id")).url
        reasons.append(f"{counted(count, 'file')} could not be read as a page ({first}). Use --exclude-path.")
    has_content = (
        "SELECT 1 FROM documents WHERE kind = 'page' AND (record_count OR json_extract(facts, '$.text_length'))"
    )
    if not reasons and not any(run.rows(f"{has_content} LIMIT 1")):
        reasons.append("No page had any text or link. Check the address, or build the site first.")
    return reasons


def left_unjudged(run: RunReader, pages: int) -> str:
    cure = f" To judge all that was read: link-harvest check {run.database.path}" if run.database.path else ""
    return f"Interrupted with the links of {counted(pages, 'page')} not judged.{cure}"


def unchecked_by_reason(run: RunReader) -> dict[str, int]:
    query = (
        "SELECT CASE WHEN state = 'done' THEN skipped ELSE 'interrupted' END, count(*) FROM targets "
        "WHERE skipped IS NOT NULL OR state != 'done' GROUP BY 1"
    )
    counts = dict(run.rows(query))
    return {reason: counts[reason] for reason in _WHY_UNCHECKED if reason in counts}


def check_coverage(run: RunReader, unchecked: dict[str, int], *, complete: bool) -> CheckCoverage:
    fields: dict[str, Any] = asdict(run.coverage()) | {"complete": complete}
    return CheckCoverage(**fields, unchecked=sum(unchecked.values()), unchecked_external=unchecked.get("external", 0))


def notes(run: RunReader, coverage: CheckCoverage, unchecked: dict[str, int], passed_over: int) -> Iterator[str]:
    records = run.number("SELECT sum(record_count) FROM documents")
    yield (
        f"Read {counted(coverage.pages_read, 'page')} with {counted(records, 'link')}; "
        f"checked {counted(coverage.requested, 'URL')}."
    )
    if not coverage.complete:
        yield "The site was not read whole."
    reasons = ", ".join(f"{count:,} {_WHY_UNCHECKED[reason]}" for reason, count in unchecked.items())
    yield f"{counted(coverage.unchecked, 'URL')} unchecked{': ' + reasons if reasons else ''}."
    if passed_over:
        yield f"{counted(passed_over, 'link')} not judged: placeholders, or meant for a built site or the code host."
    if not run.header.resources:
        yield "The run has no images, styles or scripts; make it with check --run or crawl --all."
    if coverage.browser_missing:
        yield "No browser was found, so scripted pages were read without their scripts."
    yield from run.site.sitemap_problems if run.site else ()
