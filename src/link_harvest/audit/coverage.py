"""Keeps the one account of what a run did not read: each gap with its cause, its size and its fix."""

import mimetypes
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Self, get_args

import msgspec

from link_harvest import urls
from link_harvest.assess.assessment import Reason, assess_response
from link_harvest.findings.doubts import DOUBTS
from link_harvest.model.coverage import Coverage, Gap, GapCause, StopReason
from link_harvest.model.sites import LackedText
from link_harvest.model.sources import Doubt
from link_harvest.phrases import Phrase
from link_harvest.retrieve.response import may_be_html
from link_harvest.sites.stored import site_of
from link_harvest.store import coverage as stored
from link_harvest.store import queries
from link_harvest.store.facts import SeedSource, Target, UnreadSources
from link_harvest.store.reader import RunReader
from link_harvest.text.words import counted

# A query parameter is named as the cause of a capped crawl if it multiplied this many URLs.
_MIN_REPEAT_SHARE = 0.25
_MIN_REPEATS = 3
_MIN_UNJUDGED = 20
_FORMAT_WITH_SOURCE_GAPS = 3  # an older run gives the findings that it gave then
_STOP_REASONS: tuple[StopReason, ...] = ("interrupted", "max-pages", "max-depth")

_SIGN_IN_FIX = Phrase("Give a valid session with {--storage-state}, {--header} or {--auth}.")
# For each cause that leaves a URL's result unknown: what happened, and the fix.
_CAUSES: dict[GapCause, tuple[str, str]] = {
    "interrupted": ("The run was interrupted", ""),
    "sign-in": ("The site required a sign-in", _SIGN_IN_FIX),
    "bot-challenge": ("The site showed a bot challenge", Phrase("Pass it with {--storage-state}, or lower {--rate}.")),
    "consent": ("The site showed a consent wall", Phrase("Pass it with {--storage-state}.")),
    "maintenance": ("The site showed a maintenance page", "Try again when it is back."),
    "placeholder": (
        "The host showed a placeholder or an error page in place of the site",
        "Check the URL, and that the site is deployed and works.",
    ),
    "required-text": (Phrase("The start page did not show the text of {--require-text}"), _SIGN_IN_FIX),
    "blocked": (
        "The site began to block us",
        Phrase("Lower {--rate}, or give a valid session with {--storage-state} or {--header}."),
    ),
    "wall": (
        "The site began to give one page for every URL, as a sign-in wall, maintenance or a block does",
        Phrase("Try again later, or give a valid session with {--storage-state} or {--header}."),
    ),
    "outage": ("The site had an outage and did not come back in time", "Try again when it is back."),
    "unstable": ("The site's responses kept changing", Phrase("Try again later, or raise {--retries}.")),
    "throttled": ("The server kept asking us to slow down", Phrase("Lower {--concurrency} or {--rate}.")),
    "local-error": (
        "This machine ran out of file descriptors, ports or memory, or could not reach its proxy",
        Phrase("Raise `ulimit -n`, or lower {--concurrency}."),
    ),
    "robots": (
        "robots.txt could not be read, which allows nothing",
        Phrase("Try again later, or add {--ignore-robots}."),
    ),
    "no-response": ("The server did not respond", Phrase("Crawl again, or {--exclude} them.")),
    "server-error": ("The server gave an error", Phrase("Crawl again, or {--exclude} them.")),
}


class ExplainedGap(msgspec.Struct, frozen=True):
    """A gap, with the sentences that tell a person about it."""

    gap: Gap
    message: str


class SourceCounts(msgspec.Struct, frozen=True):
    """How much of a folder's sources was judged and read."""

    doubts: Counter[Doubt]  # the reasons of the internal links that were not judged
    links: int  # all that are internal
    unread: int  # documentation files
    read: int

    @classmethod
    def of(cls, run: RunReader, doubts: Counter[Doubt], links: int) -> Self:
        unread = run.header.unread_sources
        return cls(doubts, links, unread.count if unread else 0, unread.others if unread else 0)

    def beyond(self, earlier: Self) -> "SourceCounts":
        """Returns what a change added. Links whose reason for doubt it only altered were unjudged before."""
        has_grown = self.doubts.total() - earlier.doubts.total() >= _MIN_UNJUDGED
        doubts = self.doubts - earlier.doubts if has_grown else Counter()
        links = max(self.links - earlier.links, doubts.total())
        return SourceCounts(doubts, links, self.unread - earlier.unread, max(self.read - earlier.read, 0))


def find_gaps(run: RunReader) -> list[ExplainedGap]:
    """Returns everything that hid pages from the run, in the order of GapCause."""
    gaps = stored.hidden_urls(run)
    if run.end is None or run.end.interrupted:
        gaps.setdefault("interrupted", Gap("interrupted", 0, None))
    if site_of(run).is_remote:
        for cause, url in stored.obstructed_starts(run):
            _add(gaps, cause, url)
    for url, _ in run.site.unread_sitemaps if run.site else ():
        _add(gaps, "sitemap", url)
    for url in stored.unreadable_files(run):
        _add(gaps, "unreadable-file", url)
    if run.stale_since:
        gaps["stale"] = Gap("stale", run.count_targets(), run.site.root if run.site else None)
    if not gaps and run.site and run.site.lost_credentials:
        _add(gaps, "credentials", run.site.root)
    if not gaps and not stored.has_content(run):
        _add(gaps, "empty", run.site.root if run.site else run.header.start[0])
    return _explained(run, gaps)


def old_site_gaps(run: RunReader, exclude: Sequence[str], matters: Callable[[str], bool] = bool) -> list[ExplainedGap]:
    """Returns the gaps of a run that stands for OLD, where a page that failed hides the pages behind it too."""
    gaps = {each.gap.cause: each.gap for each in find_gaps(run)}
    for target in queries.site_targets(run):
        cause = _hole_in_old_site(target)
        if cause and matters(target.url) and not any(re.search(pattern, target.url) for pattern in exclude):
            _add(gaps, cause, target.url)
    return _explained(run, gaps)


def crawl_gaps(run: RunReader) -> list[ExplainedGap]:
    """Returns the gaps that a crawl states. One of a whole site says now what `compare` would when the site is gone."""
    header = run.header
    is_snapshot = header.options.get("all") and header.format >= _FORMAT_WITH_SOURCE_GAPS
    return old_site_gaps(run, header.options["exclude"]) if is_snapshot else find_gaps(run)


def interrupted_gap(run: RunReader, pages: int) -> ExplainedGap:
    """Returns the gap left by an interruption while the links were being judged."""
    fix = f" To judge all that was read: link-harvest check {run.database.path}" if run.database.path else ""
    message = f"Interrupted with the links of {counted(pages, 'page')} not judged.{fix}"
    return ExplainedGap(Gap("interrupted", pages, None), message)


def source_gaps(run: RunReader, counts: SourceCounts) -> Iterator[ExplainedGap]:
    """Yields the gaps of a whole folder's sources."""
    header, doubts = run.header, counts.doubts
    if header.names_files or header.format < _FORMAT_WITH_SOURCE_GAPS:
        return
    # No check could judge a link to the code host's pages.
    count, total = doubts.total() - doubts["code-host"], counts.links - doubts["code-host"]
    if _is_most(count, total):
        doubt = next(each for each, _ in doubts.most_common() if each != "code-host")
        fix = Phrase(", or describe its generator under `generators` in the settings") if doubt == "generator" else ""
        message = Phrase(
            "{} internal links were not judged, mostly links {}. Check the built site{}. {--severity =} lists them.",
            f"{count:,} of {total:,}",
            DOUBTS[doubt][1],
            fix,
            "unjudged=notice",
        )
        yield ExplainedGap(Gap("unjudged", count, None), message)
    if (unread := header.unread_sources) and _is_most(counts.unread, counts.unread + counts.read):
        fix = Phrase("Check the built site, or leave them out with {--exclude-path}.")
        message = Phrase("{}. {}", describe_unread(run, unread), fix)
        yield ExplainedGap(Gap("unread-format", unread.count, unread.example), message)


def describe_unread(run: RunReader, unread: UnreadSources) -> str:
    name = site_of(run).part(unread.example).file_of_page(unread.example)
    return f"{counted(unread.count, 'documentation file')} not read, in a format that has no reader, such as {name}"


def _is_most(count: int, total: int) -> bool:
    return count >= _MIN_UNJUDGED and count * 2 > total


def coverage_of(run: RunReader, gaps: Sequence[ExplainedGap] | None = None) -> Coverage:
    """Returns the run's coverage. `gaps` defaults to those that `find_gaps` gives."""
    found = [each.gap for each in (find_gaps(run) if gaps is None else gaps)]
    causes = {gap.cause for gap in found}
    stopped_by = next((reason for reason in _STOP_REASONS if reason in causes), None)
    return Coverage(not found, stopped_by, *stored.url_counts(run), run.render_log.browser_missing, gaps=found)


def describe_cause(cause: GapCause) -> str:
    """Says why a URL's result is unknown, and what helps."""
    what, fix = _CAUSES[cause]
    return f"{what}. {fix}".rstrip()


def _add(gaps: dict[GapCause, Gap], cause: GapCause, url: str) -> None:
    known = gaps.get(cause)
    gaps[cause] = Gap(cause, known.count + 1, known.example) if known else Gap(cause, 1, url)


def _hole_in_old_site(target: Target) -> GapCause | None:
    outcome, result = target.outcome, assess_response(target.outcome)
    has_left = outcome.redirects and urls.hostname(outcome.final_url or "") != urls.hostname(target.url)
    if result.state == "good" or outcome.unknown or has_left:
        return None
    if result.reason == "no-response":
        return "no-response"
    if result.is_server_failure:
        return "server-error" if may_be_html(mimetypes.guess_type(urls.path(target.url))[0] or "") else None
    causes: dict[Reason, GapCause] = {"challenge": "bot-challenge", "unauthorized": "sign-in"}
    return causes.get(result.reason) if target.sources & SeedSource.SITEMAP else None  # else it is a private corner


def _explained(run: RunReader, gaps: dict[GapCause, Gap]) -> list[ExplainedGap]:
    return [ExplainedGap(gaps[cause], _message(run, gaps[cause])) for cause in get_args(GapCause) if cause in gaps]


def _message(run: RunReader, gap: Gap) -> str:
    options, path = run.header.options, run.database.path
    resume = Phrase("repeat the command with {--run =} {--resume}.", path)
    match gap.cause:
        case "interrupted":
            fix = Phrase("To continue, {}", resume) if path else Phrase("With {--run FILE} a run can be resumed.")
            return Phrase("Interrupted before the end. {}", fix)
        case "max-pages":
            return Phrase(
                "{--max-pages =} left {} unrequested. {}",
                options["max_pages"],
                counted(gap.count, "URL"),
                _cap_fix(run),
            )
        case "max-depth":
            beyond = Phrase("beyond {--max-depth =}", options.get("max_depth"))
            return Phrase("{} {} went unread. Raise it, or use {--all}.", counted(gap.count, "page"), beyond)
        case "shell":
            pages = counted(gap.count, "page")
            return Phrase("{} stayed empty because scripts did not build the content. {}", pages, _shell_fix(run))
        case "sitemap":
            problem = dict(run.site.unread_sitemaps if run.site else ())[gap.example or ""]
            sitemaps = f"{counted(gap.count, 'sitemap')} could not be read whole ({gap.example}: {problem})"
            return Phrase("{}, so pages may be missing. Try again later, or leave it out with {--exclude}.", sitemaps)
        case "unreadable-file":
            return Phrase(
                "{} could not be read as a page ({}). Use {--exclude-path}.", counted(gap.count, "file"), gap.example
            )
        case "stale":
            return f"{path} finished on {(run.stale_since or '')[:10]}, so it shows the site as it was then. Remove it."
        case "credentials":
            return f"The start leads to {gap.example}, which is not sent your credentials. Start from that URL."
        case "required-text" if run.site and run.site.lacked_text:
            return _lacked_text(run.site.lacked_text, options.get("require_text"))
        case "empty":
            return "No page had any text or link. Check the URL, or build the site first."
    what, remedy = _CAUSES[gap.cause]
    again = Phrase(" To request only those again, {}", resume) if path else ""
    hidden = f"{counted(gap.count, 'URL')} such as {gap.example}"
    return Phrase("{}, which hid {} and all behind them. {}{}", what, hidden, remedy, again)


def _lacked_text(lacked: LackedText, text: object) -> str:
    page = f"The start page, {lacked.url},"
    cause = f" ({lacked.problem})" if lacked.problem else ""
    if lacked.at_end:
        what = f"{page} no longer showed {text!r} at the end of the run{cause}, so no page is known to be the real one."
        return Phrase("{} {}", what, _SIGN_IN_FIX)
    fix = Phrase("Check {--require-text}, or give a valid session with {--storage-state}, {--header} or {--auth}.")
    return Phrase("{} {}", f"{page} does not show {text!r}{cause}.", fix)


def _cap_fix(run: RunReader) -> str:
    if name := _repeating_parameter(run):
        return Phrase(
            "Many differ only in the query parameter {}: try {--drop-param =} or {--exclude}, or raise the cap.",
            repr(name),
            name,
        )
    return "Raise it to go further."


def _shell_fix(run: RunReader) -> str:
    if run.header.options.get("render") == "never":
        return Phrase("Leave out {--render never}.")
    if hosts := run.render_log.refused_hosts:
        flags = Phrase.of((Phrase("{--also-host =}", host) for host in hosts), " ")
        return Phrase("A folder's pages load nothing from other hosts unless you add {}.", flags)
    if run.render_log.browser_missing:
        return "Install Chromium, Chrome or Edge."
    return Phrase(
        "Try a longer {--timeout-ms}, or {--wait-for}; crawl's {--view pages} and {--view destinations} have the cause."
    )


def _repeating_parameter(run: RunReader) -> str | None:
    """The parameter on most of the URLs that repeat another's path, if those are a good part of the crawl."""
    repeats: Counter[str] = Counter()
    total, previous = 0, None
    for key in stored.keys_competing_for_cap(run):
        path = key.partition("?")[0]
        pairs = set(key.partition("?")[2].split("&"))
        if previous and previous[0] == path:
            repeats.update(set(urls.parameter_names("?" + "&".join(pairs - previous[1]))))
        total, previous = total + 1, (path, pairs)
    name, count = min(repeats.items(), key=lambda item: (-item[1], item[0]), default=(None, 0))
    return name if count >= max(_MIN_REPEATS, total * _MIN_REPEAT_SHARE) else None
