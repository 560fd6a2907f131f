"""Checks a page's records against a contract."""

import re
from collections import Counter
from collections.abc import Iterator

from link_harvest.model.pages import Contract, PageFinding
from link_harvest.model.records import LinkRecord
from link_harvest.phrases import Phrase
from link_harvest.text.words import counted

NO_BASE_ACTION = Phrase("Give the page's own URL with {--url}.")

_LOOK_AGAIN = Phrase(
    "Check that this is the right page. "
    "If scripts build the links, read its URL with {--render always} and name what to wait for with {--wait-for}."
)


def contract_findings(contract: Contract, links: list[LinkRecord]) -> list[PageFinding]:
    """Returns one finding for what the page lacks, and one for what it has but the policies rejected."""
    absent, rejected = [], []
    rejected_links: list[LinkRecord] = []
    for wanted, least, matches in _expectations(contract, links):
        if sum(link.rejection is None for link in matches) >= least:
            continue
        if len(matches) < least:
            absent.append(wanted)
        else:
            rejected.append(wanted)
            rejected_links += matches
    findings = []
    if absent:
        findings.append(
            PageFinding("content-invalid", f"The page lacks {'; '.join(absent)}.", _LOOK_AGAIN, len(absent))
        )
    if rejected:
        findings.append(
            _task_invalid(f"The page has {'; '.join(rejected)}, but not among the kept", rejected_links, len(rejected))
        )
    return findings


def nothing_kept(links: list[LinkRecord]) -> list[PageFinding]:
    """Returns a finding if the page has usable links and the policies rejected them all."""
    if any(link.rejection is None for link in links):
        return []
    usable = [link for link in links if link.rejection and link.rejection.policy != "syntax"]
    if not usable:
        return []
    return [_task_invalid(f"The page has {counted(len(usable), 'usable link')}, but none is kept", usable, len(usable))]


def tally(reasons: Counter[str]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in sorted(reasons.items(), key=lambda e: (-e[1], e[0])))


def _task_invalid(problem: str, links: list[LinkRecord], count: int) -> PageFinding:
    reasons = Counter(f"{link.rejection.reason} ({link.rejection.policy})" for link in links if link.rejection)
    action = Phrase("Choose another {--policy} or {--within}, or take it that the page has no such evidence.")
    if "no-base (syntax)" in reasons:
        action = NO_BASE_ACTION
    return PageFinding("task-invalid", f"{problem}: {tally(reasons)}.", action, count)


def _expectations(contract: Contract, links: list[LinkRecord]) -> Iterator[tuple[str, int, list[LinkRecord]]]:
    """Yields each expectation in words, with how many records it needs and those that would meet it."""
    for text in contract.expect_anchor:
        part = " ".join(text.split()).casefold()
        matches = [link for link in links if part in " ".join(link.anchor.split()).casefold()]
        yield f"a link with {text!r} in its anchor", 1, matches
    for pattern in contract.expect_url:
        search = re.compile(pattern).search
        matches = [link for link in links if search(link.resolved_url or link.raw_href)]
        yield f"a link whose URL matches {pattern!r}", 1, matches
    for region in contract.expect_region:
        yield f"a link in the region {region}", 1, [link for link in links if link.region == region]
    if contract.min_links:
        yield f"the {counted(contract.min_links, 'link')} expected ({len(links):,} found)", contract.min_links, links
