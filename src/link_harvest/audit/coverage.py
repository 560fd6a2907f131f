"""Works out what a run did not read, and how to read it."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import asdict

from link_harvest import urls
from link_harvest.model.findings import CheckCoverage
from link_harvest.store import queries
from link_harvest.store.reader import RunReader
from link_harvest.store.views import count_observations
from link_harvest.text.words import counted

_MIN_REPEAT_SHARE = 0.25
_MIN_REPEATS = 3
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


class CoverageGap(msgspec.Struct, frozen=True):
    cause: str  # interrupted, max-pages, max-depth, throttled or shell
    message: str


def coverage_gaps(run: RunReader) -> list[CoverageGap]:
    found = []
    options = run.header.options
    if run.ending is None or run.ending.interrupted:
        path = run.database.path
        fix = (
            f"To continue, repeat the command with --run {path} --resume."
            if path
            else "With --run FILE a run can be resumed."
        )
        found.append(CoverageGap("interrupted", f"Interrupted before the end. {fix}"))
    if count := queries.skip_reasons(run)["max-pages"]:
        fix = "Raise it to go further."
        if name := _repeating_parameter(run):
            fix = f"Many differ only in the query parameter {name!r}: "
            fix += f"try --drop-param {name} or --exclude, or raise the cap."
        found.append(
            CoverageGap(
                "max-pages", f"--max-pages {options['max_pages']} left {counted(count, 'URL')} unrequested. {fix}"
            )
        )
    causes = {
        "max-depth": f"beyond --max-depth {options.get('max_depth')} went unread. Raise it, or use --all.",
        "throttled": "went unread because the server kept asking us to slow down. Lower --concurrency or --rate.",
        "shell": f"stayed empty because scripts did not build the content. {_shell_fix(run)}",
    }
    unread = queries.unread_reasons(run)
    for cause, words in causes.items():
        if count := unread[cause]:
            found.append(CoverageGap(cause, f"{counted(count, 'page')} {words}"))
    return found


def _shell_fix(run: RunReader) -> str:
    if run.header.options.get("render") == "never":
        return "Leave out --render never."
    if run.render_log.browser_missing:
        return "Install Chromium, Chrome or Edge."
    return "Try a longer --timeout-ms, or --wait-for; crawl's --view pages and --view destinations have the cause."


def _repeating_parameter(run: RunReader) -> str | None:
    """The parameter on most of the URLs that repeat another's path, if those are a good part of the crawl."""
    repeats: Counter[str] = Counter()
    total, previous = 0, None
    for key in queries.keys_competing_for_cap(run):
        path = key.partition("?")[0]
        pairs = set(key.partition("?")[2].split("&"))
        if previous and previous[0] == path:
            repeats.update(set(urls.parameter_names("?" + "&".join(pairs - previous[1]))))
        total, previous = total + 1, (path, pairs)
    name, count = min(repeats.items(), key=lambda item: (-item[1], item[0]), default=(None, 0))
    return name if count >= max(_MIN_REPEATS, total * _MIN_REPEAT_SHARE) else None


def reasons_incomplete(run: RunReader) -> list[str]:
    reasons = [gap.message for gap in coverage_gaps(run)]
    if queries.start_is_obstructed(run) and not run.header.folder:
        reasons.append("The start page is a bot challenge or a consent wall. Pass it with --storage-state.")
    if files := queries.unreadable_files(run):
        count, first = len(files), files[0].url
        reasons.append(f"{counted(count, 'file')} could not be read as a page ({first}). Use --exclude-path.")
    if not reasons and not queries.has_content(run):
        reasons.append("No page had any text or link. Check the URL, or build the site first.")
    return reasons


def left_unjudged(run: RunReader, pages: int) -> str:
    fix = f" To judge all that was read: link-harvest check {run.database.path}" if run.database.path else ""
    return f"Interrupted with the links of {counted(pages, 'page')} not judged.{fix}"


def unchecked_by_reason(run: RunReader) -> dict[str, int]:
    counts = queries.skip_reasons(run)
    return {reason: counts[reason] for reason in _WHY_UNCHECKED if reason in counts}


def check_coverage(run: RunReader, unchecked: dict[str, int], *, complete: bool) -> CheckCoverage:
    fields: dict[str, Any] = asdict(run.coverage()) | {"complete": complete}
    return CheckCoverage(**fields, unchecked=sum(unchecked.values()), unchecked_external=unchecked.get("external", 0))


def notes(run: RunReader, coverage: CheckCoverage, unchecked: dict[str, int], passed_over: int) -> Iterator[str]:
    records = count_observations(run)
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
