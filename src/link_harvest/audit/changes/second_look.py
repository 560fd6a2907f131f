"""Takes from the pages' differences whatever also differs between two requests that follow each other."""

from collections.abc import Hashable, Iterable

from link_harvest.audit.changes.differences import PageComparer, PageDifference, is_known_to
from link_harvest.audit.changes.passages import TextEdit, shape_of
from link_harvest.audit.changes.snapshot import Snapshot
from link_harvest.model.records import LinkRecord


def drop_unsteady(differences: Iterable[PageDifference], old: Snapshot, new: Snapshot, again: Snapshot) -> None:
    """`again` is a run that has read these pages once more."""
    comparer, pairs = PageComparer(new, again, str, ()), []
    for found in differences:
        first, second = new.state(found.url), again.state(found.url)
        if first and second and first.document and second.document:
            unsteady = comparer.compare(found.url, first, second)
            _drop_fields(found, unsteady)
            _drop_tokens(found, unsteady)
            pairs.append((found, unsteady))
    _drop_passages(pairs)
    # A box of random posts may be the same twice by chance, but hardly on every page that has it.
    shared = {_box_of(link) for _, each in pairs for link in each.added + each.removed if link.region != "main"}
    for found, unsteady in pairs:
        boxes = shared.union(map(_box_of, unsteady.added + unsteady.removed))
        passing = {(link.resolved_url, _box_of(link)) for link in unsteady.removed}
        found.removed = [link for link in found.removed if _box_of(link) not in boxes]
        # What stays in such a box is a change only if it leads to another site, where no link led before.
        found.added = [
            link
            for link in found.added
            if (link.resolved_url, _box_of(link)) not in passing
            and not (_box_of(link) in boxes and (link.internal or is_known_to(old, link.resolved_url)))
        ]


def _drop_fields(found: PageDifference, unsteady: PageDifference) -> None:
    # The second run knows too little of the site to tell whether a canonical URL is the page's own.
    noisy = unsteady.fields.keys() - {"indexability"}
    found.fields = {name: values for name, values in found.fields.items() if name not in noisy}


def _drop_passages(pairs: list[tuple[PageDifference, PageDifference]]) -> None:
    # A timer or a random quotation may be the same twice by chance, so what one page shows serves the others.
    worded = (each for _, unsteady in pairs for each in unsteady.passages if _has_words(each))
    everywhere = {mark for each in worded for mark in _marks(each)}
    for found, unsteady in pairs:
        here = {mark for each in unsteady.passages for mark in _marks(each)}
        passing = {each.old for each in unsteady.passages if each.old}
        boxes = {each.in_main and each.place for each in unsteady.passages if not each.is_numeric}
        taken = {each.place for each in found.passages if not each.old and each.new in everywhere}
        found.passages = [
            each
            for each in found.passages
            if here.isdisjoint(_marks(each))
            and everywhere.isdisjoint(_marks(each))
            # New words beside a timer are a change.
            and not (each.new in passing and (each.is_numeric or not each.old))
            and (each.new or not (each.place in taken or (each.in_main and each.place) in boxes))
        ]


def _marks(passage: TextEdit) -> set[Hashable]:
    """Returns what a passage shares with another state of the same timer or random box."""
    if passage.is_numeric:
        return {(passage.place, shape_of(passage.old or ""))}
    return set(filter(None, passage.texts))


def _has_words(passage: TextEdit) -> bool:
    return any(map(str.isalpha, passage.old or passage.new or ""))


def _drop_tokens(found: PageDifference, unsteady: PageDifference) -> None:
    """Drops from both the links that stay, but with another query each time."""
    tokens = set(map(_without_query, unsteady.added)) & set(map(_without_query, unsteady.removed))
    for links in (found.added, found.removed, unsteady.added, unsteady.removed):
        links[:] = [link for link in links if _without_query(link) not in tokens]


def _without_query(link: LinkRecord) -> Hashable:
    return link.type, link.anchor, (link.resolved_url or link.raw_href).partition("?")[0]


def _box_of(link: LinkRecord) -> Hashable:
    return link.type, link.region, link.heading, link.context_kind
