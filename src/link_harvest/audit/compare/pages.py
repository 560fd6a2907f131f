"""Gives every old URL its verdict, and lists the pages that only the new site has."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from link_harvest.audit.compare.content import ContentJudge, PageContent
from link_harvest.audit.compare.matching import PageMatcher
from link_harvest.audit.compare.old_urls import OldUrl, OldUrls
from link_harvest.audit.compare.side import ComparedSite
from link_harvest.audit.compare.suggestions import suggestions
from link_harvest.audit.compare.verdicts import Decision, VerdictAssigner
from link_harvest.audit.deadline import OutOfTimeError
from link_harvest.findings.settings import FindingSettings
from link_harvest.model.comparison import VERDICTS, WITHOUT_CONTENT, PageVerdict
from link_harvest.model.outcomes import Outcome

_RANKS = {verdict: rank for rank, verdict in enumerate(VERDICTS)}
_NO_CONTENT = PageContent()


class JudgedUrl(msgspec.Struct, gc=False):
    """An old URL with its verdict."""

    entry: OldUrl
    content: PageContent
    page: PageVerdict


def judge_urls(matcher: PageMatcher, entries: OldUrls, settings: FindingSettings) -> list[JudgedUrl]:
    """Raises `OutOfTimeError` if it is interrupted before there are verdicts."""
    old, new = matcher.old, matcher.new
    contents, verdicts = ContentJudge(matcher).judge(_in_time(entries, matcher)), VerdictAssigner(old, new)
    judged = []
    for entry in _in_time(entries, matcher):
        target, content = new.target(entry.new_url), contents.pop(entry.old_url, _NO_CONTENT)
        page = _page(old, entry, verdicts.of(entry, target, content), target.outcome if target else None)
        text_kept = content.text_kept
        if text_kept is None and page.verdict == "soft-404" and page.role == "page" and matcher.has_profiles:
            text_kept = 0.0  # the page that any unknown path gets is not kept as a page
        severity = page.severity and settings.severity.get(page.verdict, page.severity)
        judged.append(JudgedUrl(entry, content, replace(page, text_kept=text_kept, severity=severity)))
    with suppress(OutOfTimeError):
        lost = [each.entry for each in judged if each.page.verdict in WITHOUT_CONTENT]
        found = suggestions(matcher, lost, [each.page for each in judged if each.page.verdict == "soft-404"])
        for each in judged:
            if each.entry.old_url in found:
                each.page = replace(each.page, suggestion=found[each.entry.old_url])
    return judged


def _in_time(entries: OldUrls, matcher: PageMatcher) -> Iterator[OldUrl]:
    for entry in entries:
        matcher.check_time()
        yield entry


def unjudged_pages(old: ComparedSite, entries: OldUrls) -> list[PageVerdict]:
    decision: Decision = "unknown", "Not judged: the run was interrupted."
    return in_order(_page(old, entry, decision, None) for entry in entries)


def _page(old: ComparedSite, entry: OldUrl, decision: Decision, response: Outcome | None) -> PageVerdict:
    was = old.page(entry.before) if entry.before else None
    response = response or Outcome()
    return PageVerdict(
        old_url=entry.old_url,
        new_url=entry.new_url,
        verdict=decision[0],
        status=response.status,
        final_url=entry.new_url if response.final_url == entry.new_url else response.final_url,  # one string, not two
        redirects=list(response.redirects),
        inbound_links=entry.inbound_links,
        expected_url=entry.expected_url,
        title=was.title if was else None,
        message=sys.intern(decision[1]),
        role=entry.role,
        visits=entry.visits,
    )


def added_pages(matcher: PageMatcher, pages: list[PageVerdict], entries: OldUrls) -> Iterator[PageVerdict]:
    """Yields NEW's pages, but for those that an old URL rightly leads to."""
    new = matcher.new
    counterparts = (entries.counterpart(entry.old_url) for entry in entries)
    taken = set(filter(new.page_at, counterparts))
    taken.update(page.final_url for page in pages if page.final_url and not page.verdict.startswith("wrong-"))
    for page in new.pages.values():
        target = new.target(page.url) if page.is_read and page.url not in taken and new.holds(page.url) else None
        if target is None or target.outcome.redirects:
            continue
        role = matcher.new_roles.of(page.url, target.outcome)
        if role not in entries.ignored_roles:
            yield PageVerdict(
                old_url=None,
                new_url=page.url,
                verdict="added",
                status=target.outcome.status,
                final_url=page.url,
                title=page.title,
                message="Only on the new site.",
                role=role,
            )


def in_order(pages: Iterable[PageVerdict]) -> list[PageVerdict]:
    """Sorts the worst verdict first; within one, by visits and then by the links that led to the URL."""
    return sorted(pages, key=lambda page: (_RANKS[page.verdict], *importance(page)))


def importance(page: PageVerdict) -> tuple[int, int, str]:
    return -(page.visits or 0), -page.inbound_links, page.old_url or page.new_url
