"""Tells which of a run's faulty links an earlier commit had too, wherever they stood then."""

import contextvars
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from link_harvest import urls
from link_harvest.audit.coverage import SourceCounts
from link_harvest.findings.store import HeldLink
from link_harvest.model.findings import Problem
from link_harvest.model.records import Occurrence
from link_harvest.sites.generators.files import text_of
from link_harvest.sites.paths import absolute
from link_harvest.store import queries
from link_harvest.store.reader import RunReader

# The link's own text shows these, so they are known of a link to another host that nobody requested.
_NEED_NO_REQUEST = ("forbidden-host", "mixed-content", "empty-anchor")


class TreeVersion:
    """The files and the run of one version of a folder. It reads the files that `absolute` gives when it is made."""

    def __init__(self, run: RunReader) -> None:
        self._run = run
        self._locate = contextvars.copy_context().run
        self.lines = cache(self._read_lines)
        self.counts = cache(lambda file: Counter(self.lines(file)))
        self._records = cache(run.references)

    def _read_lines(self, file: str | None) -> list[str]:
        return [line.strip() for line in text_of(self._locate(absolute, file)).split("\n")] if file else []

    def record(self, link: HeldLink) -> Occurrence:
        return self._records(link.page.id)[link.position]

    def line(self, link: HeldLink) -> str:
        lines = self.lines(link.page.file)
        return lines[link.line - 1] if link.line and link.line <= len(lines) else ""

    def wording(self, link: HeldLink) -> str:
        """Returns the link's line without its URL, which a move may have had to change."""
        return self.line(link).replace(self.record(link).raw_href, "")

    def neighbours(self, link: HeldLink) -> tuple[str, str]:
        lines, index = self.lines(link.page.file), min(link.line or 0, len(self.lines(link.page.file)))
        before, after = range(index - 2, -1, -1), range(index, len(lines))
        return next((lines[n] for n in before if lines[n]), ""), next((lines[n] for n in after if lines[n]), "")

    def target_file(self, link: HeldLink) -> str | None:
        target = queries.target_for_link(self._run, urls.without_fragment(self.record(link).resolved_url or ""))
        document_id = target.outcome.document_id if target else None
        return self._run.document(document_id).file if document_id else None

    @cached_property
    def links_to_other_hosts(self) -> list[HeldLink]:
        run, found = self._run, []
        is_elsewhere = cache(lambda url: (target := queries.target_for_link(run, url)) and not target.in_scope)
        for page in map(run.document, queries.documents_with_records(run)):
            for position, record in enumerate(run.references(page.id)):
                if is_elsewhere(urls.without_fragment(record.resolved_url or "")):
                    found.append(HeldLink("broken", record.resolved_url or "", page, position, record.line))
        return found


class Earlier(NamedTuple):
    """What a check of the earlier commit found, with no request to another host."""

    version: TreeVersion
    links: Sequence[HeldLink]
    problems: set[Problem]
    counts: SourceCounts

    def new_among(self, links: Sequence[HeldLink], run: RunReader, reaches_other_hosts: bool) -> list[HeldLink]:
        """Returns those of a later run's faulty links that this commit lacks, or has without that fault."""
        now = TreeVersion(run)
        new = _unpaired(now, links, self.version, self.links)
        if not (new and reaches_other_hosts):
            return new
        # This commit's links to other hosts were not requested, so they count as having had their faults all along.
        old = set(map(_spot, now.links_to_other_hosts)) - set(map(_spot, _added_elsewhere(now, self)))
        return [link for link in new if link.kind in _NEED_NO_REQUEST or _spot(link) not in old]


class Since(NamedTuple):
    """The commit to compare with. `earlier` checks it, and gives None if it has nothing to check."""

    label: str
    earlier: Callable[[], Awaitable[Earlier | None]]
    reaches_other_hosts: bool


def added_urls(run: RunReader, earlier: Earlier | None) -> set[str]:
    """Returns the URLs on other hosts that have a link which the earlier commit lacks."""
    return {urls.without_fragment(link.url) for link in _added_elsewhere(TreeVersion(run), earlier)}


def _added_elsewhere(now: TreeVersion, earlier: Earlier | None) -> list[HeldLink]:
    links = now.links_to_other_hosts
    return _unpaired(now, links, earlier.version, earlier.version.links_to_other_hosts) if earlier else links


def _spot(link: HeldLink) -> tuple[int, int]:
    return link.page.id, link.position


_Key = Callable[[TreeVersion, HeldLink], Hashable]
_Test = Callable[[HeldLink, HeldLink], bool]


def _unpaired(
    now: TreeVersion, links: Iterable[HeldLink], then: TreeVersion, earlier: Iterable[HeldLink]
) -> list[HeldLink]:
    """Gives each earlier link to at most one of today's, the surest pairs first, and returns the rest of today's."""
    new, old = list(links), list(earlier)
    for key, fits in _rules(now, then):
        if not (new and old):
            break
        waiting = defaultdict[Hashable, list[HeldLink]](list)
        for link in reversed(old):
            waiting[link.kind, key(then, link)].append(link)
        left, taken = [], set()
        for link in new:
            others = waiting.get((link.kind, key(now, link)), [])
            index = next((n for n in reversed(range(len(others))) if fits is None or fits(others[n], link)), None)
            if index is None:
                left.append(link)
            else:
                taken.add(id(others.pop(index)))
        new, old = left, [link for link in old if id(link) not in taken]
    return new


def _rules(now: TreeVersion, then: TreeVersion) -> Iterator[tuple[_Key, _Test | None]]:
    """Yields, in order, what two links must share to be one link, and any further test of the earlier and the later."""

    def has_moved_with_line(old: HeldLink, new: HeldLink) -> bool:
        left, came = then.line(old), now.line(new)
        has_left = now.counts(old.page.file)[left] < then.counts(old.page.file)[left]
        return bool(left) and has_left and now.counts(new.page.file)[came] > then.counts(new.page.file)[came]

    @cache
    def is_same_file(old: str | None, new: str | None) -> bool:
        is_renamed = old != new and not (any(now.lines(old)) or any(then.lines(new)))
        return old == new or (is_renamed and _are_alike(set(then.lines(old)) - {""}, set(now.lines(new)) - {""}))

    def was_renamed(old: HeldLink, new: HeldLink) -> bool:
        return is_same_file(old.page.file, new.page.file)

    def was_reworded(old: HeldLink, new: HeldLink) -> bool:
        return was_renamed(old, new) and _are_alike(set(then.wording(old).split()), set(now.wording(new).split()))

    def has_followed_target(old: HeldLink, new: HeldLink) -> bool:
        if new.kind != "missing-fragment" or not was_renamed(old, new):
            return False
        target = now.target_file(new)
        return target is not None and is_same_file(then.target_file(old), target)

    def both(key: _Key, fits: _Test | None = None) -> Iterator[tuple[_Key, _Test | None]]:
        """A link that moves keeps either its text, or its destination."""
        yield lambda version, link: (key(version, link), version.record(link).raw_href), fits
        yield lambda version, link: (key(version, link), link.url), fits

    def file(link: HeldLink) -> str:
        return link.page.file or link.page.url

    yield lambda _, link: (file(link), link.page.sha256, link.position, link.url), None  # needs no file read
    yield from both(lambda version, link: (file(link), version.wording(link), version.neighbours(link)))
    yield from both(lambda version, link: (file(link), version.wording(link)))
    yield from both(lambda version, link: (version.wording(link), version.neighbours(link)), has_moved_with_line)
    yield from both(lambda version, link: version.wording(link), has_moved_with_line)
    yield from both(lambda version, link: (file(link), version.record(link).anchor))
    yield from both(lambda version, link: version.record(link).anchor, was_renamed)
    yield from both(lambda _, link: None, was_reworded)
    yield lambda version, link: (version.record(link).anchor, link.url.partition("#")[2]), has_followed_target


def _are_alike(one: set[str], other: set[str]) -> bool:
    return bool(one) and len(one & other) * 2 >= max(len(one), len(other))
