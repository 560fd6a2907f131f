"""Finds how one page differs between two runs."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from itertools import product

import msgspec

from link_harvest import urls
from link_harvest.audit.changes.noise import steady_text, without_noise
from link_harvest.audit.changes.passages import TextEdit, find_passages
from link_harvest.audit.changes.snapshot import Fields, Snapshot, UrlState
from link_harvest.audit.compare.similarity import raw_overlap
from link_harvest.model.changes import Change, FieldChange, FieldName, FieldValue, PageChange
from link_harvest.model.records import LinkRecord, Occurrence
from link_harvest.store import queries
from link_harvest.store.facts import StoredDocument

Link = Occurrence | LinkRecord

_LEAST_LOSS = 12  # shingles, which one number that changes does not cost


class PageDifference(msgspec.Struct):
    """A page's row while parts may still be taken from it, as noise or as a template's."""

    url: str
    change: Change
    fields: dict[FieldName, FieldChange]
    original: str  # the URL of the page that it is a copy of, or its own
    added: list[LinkRecord] = []
    removed: list[LinkRecord] = []
    passages: list[TextEdit] = []
    has_unknown_passages: bool = False  # one run is too old to have the text, and their sketches differ
    text_kept: float | None = None
    listed: frozenset[str] = frozenset()  # if it is a listing, the URLs that it links to in either run

    def __bool__(self) -> bool:
        return bool(self.change != "changed" or self.fields or self.added or self.removed or self.is_reworded)

    @property
    def is_reworded(self) -> bool:
        return bool(self.passages) or self.has_unknown_passages

    def row(self) -> PageChange:
        kept = self.text_kept
        if kept is not None:  # it is worked out from a sample, which has the noise and may miss one word
            has_lost = self.has_unknown_passages or any(each.old and each.in_main for each in self.passages)
            kept = min(kept, 0.99) if has_lost else kept if self.passages else 1.0
        return PageChange(
            url=self.url,
            change=self.change,
            fields=self.fields,
            text_kept=kept,
            text_changed=self.is_reworded,
            passages=[FieldChange(*each.texts) for each in self.passages],
            links_added=self.added,
            links_removed=self.removed,
        )


class PageComparer:
    """Compares the pages of two runs. `to_new` gives an old URL's counterpart."""

    def __init__(self, old: Snapshot, new: Snapshot, to_new: Callable[[str], str], ignored_text: Sequence[str]) -> None:
        self._old, self._new, self._to_new = old, new, to_new
        self._ignored_text = [re.compile(pattern) for pattern in ignored_text]
        self._drop_params = [name for side in (old, new) for name in side.run.header.options.get("drop_param", ())]
        self.has_resources = old.run.header.resources and new.run.header.resources

    def compare(self, url: str, was: UrlState, now: UrlState) -> PageDifference:
        before, after = was.document, now.document
        original = self._to_new(self._old.original_of(before)) if before else url
        found = PageDifference(url, "changed", self._fields(self._old.fields(was), self._new.fields(now)), original)
        if before and after:
            found.text_kept = 1.0
            if before.sha256 != after.sha256:
                self._compare_contents(found, before, after)
        return found

    def _fields(self, before: Fields, after: Fields) -> dict[FieldName, FieldChange]:
        return {
            name: FieldChange(before[name], value)
            for name, value in after.items()
            if name in before and self._plain(name, before[name]) != self._plain(name, value)
        }

    def _plain(self, name: FieldName, value: FieldValue) -> object:
        if isinstance(value, dict):
            return {language: self._plain("canonical", url) for language, url in value.items()}
        is_url = isinstance(value, str) and name in ("redirect", "canonical")
        return without_noise(self._address(str(value))) if is_url else value

    def _compare_contents(self, found: PageDifference, before: StoredDocument, after: StoredDocument) -> None:
        old, new = self._old, self._new
        was, now = self.links(old, before), self.links(new, after)
        removed, added = self.unmatched(was, now)
        is_one_form = bool(before.render_reason) == bool(after.render_reason)
        if is_one_form or "sample" in (before.render_reason, after.render_reason):
            self._compare_texts(found, before, after)
        if not is_one_form:
            # Which pages are rendered as samples changes with the site, and what scripts do to one is no change.
            removed = [link for link in removed if _is_in_both_forms(link, before, new)]
            added = [link for link in added if _is_in_both_forms(link, after, old)]
        found.removed, found.added = records(removed, before), records(added, after)
        if old.profile(before).is_listing or new.profile(after).is_listing:
            found.listed = frozenset(map(self.address_of, was + now))

    def _compare_texts(self, found: PageDifference, before: StoredDocument, after: StoredDocument) -> None:
        old, new = self._old.site, self._new.site
        if not (old.has_profiles and new.has_profiles):
            found.text_kept = None
            return
        overlap = raw_overlap(old.text(before.id), new.text(after.id))
        found.text_kept = round(overlap.kept_share, 2) if overlap.before else 1.0
        was, now = self._old.wording(before), self._new.wording(after)
        if was is None or now is None:
            found.has_unknown_passages = max(overlap.lost, overlap.gained) >= _LEAST_LOSS
            return
        forms = (partial(steady_text, page.observed_at, self._ignored_text) for page in (before, after))
        names = (values for name, values in found.fields.items() if name in ("title", "h1"))
        said = {pair for each in names for pair in product((each.old, None), (each.new, None))}
        found.passages = [each for each in find_passages(was, now, *forms) if each.texts not in said]

    def links(self, side: Snapshot, page: StoredDocument) -> list[Occurrence]:
        """Returns the page's records of those types that both runs have."""
        return [link for link in side.links(page) if self.has_resources or link.type in ("link", "frame", "redirect")]

    def unmatched(self, old: list[Occurrence], new: list[Occurrence]) -> tuple[list[Occurrence], list[Occurrence]]:
        """Pairs the links of two pages, the surest pairs first, and returns those of each that are left."""
        keys: tuple[Callable[[Occurrence], Hashable], ...] = (
            lambda link: (link.type, link.resolved_url or link.raw_href, link.anchor, link.region, link.context),
            lambda link: (self.destination(link), link.anchor, link.region),
            lambda link: (self.destination(link), link.region),
            self.identity,
        )
        for key in keys:
            old, new = _beyond(old, new, key), _beyond(new, old, key)
        return old, new

    def destination(self, link: Link) -> tuple[str, str]:
        return link.type, self._address(link.resolved_url) if link.resolved_url else link.raw_href

    def address_of(self, link: Link) -> str:
        """Returns the URL that a link would request on NEW."""
        return urls.without_fragment(self.destination(link)[1])

    def identity(self, link: Link) -> Hashable:
        """Returns what a link has in common with itself on another request."""
        kind, url = self.destination(link)
        is_file = kind not in ("link", "frame", "redirect", "form")
        return kind, without_noise(url, is_file=is_file) if link.resolved_url else url, link.anchor

    def _address(self, url: str) -> str:
        _, mark, fragment = url.partition("#")
        return urls.fetch_key(self._to_new(url), self._drop_params)[0] + mark + fragment


def records(links: Iterable[Occurrence], page: StoredDocument) -> list[LinkRecord]:
    return [link.record(page.url, page.observed_at) for link in links]


def is_known_to(side: Snapshot, url: str | None) -> bool:
    """Says whether any page of the run names the URL."""
    return bool(url and queries.target_for_link(side.run, urls.without_fragment(url)))


def _beyond(
    links: list[Occurrence], others: list[Occurrence], key: Callable[[Occurrence], Hashable]
) -> list[Occurrence]:
    """Returns the links for which `others` has no partner with the same key."""
    partners, left = Counter(map(key, others)), []
    for link in links:
        if partners[own := key(link)]:
            partners[own] -= 1
        else:
            left.append(link)
    return left


def _is_in_both_forms(link: Occurrence, page: StoredDocument, other: Snapshot) -> bool:
    """Scripts add links, which have no line. They also take away the pixels and frames in a template's `noscript`."""
    if page.render_reason:
        return link.line is not None
    return bool(link.type == "link" and link.internal) or not is_known_to(other, link.resolved_url)
