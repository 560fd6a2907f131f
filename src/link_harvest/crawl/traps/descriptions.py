"""Describes the families that a crawl left: their pattern, their first URL, and a safe way to exclude them."""

import re

from link_harvest.crawl.traps.families import BELOW, SUBROUTES, Families
from link_harvest.page.url_shapes import ANY_ID, ANY_NAME, Family, has_date, shown
from link_harvest.store.facts import Trap

_LEAST_REAL_PAGES = 3
_RESULTS_PER_YIELD = 4


def label_of(family: Family) -> str:
    return shown(family.shape) + ("?…" if family.names else "")


def described(spent: list[Family], families: Families) -> Trap:
    """Takes the families of one label, in the order in which they were left."""
    first, names = spent[0], []
    own, shape, pattern = families.accounts[first], first.shape, None
    if first.names:
        if names := _names_to_exclude(spent, families):
            pattern = rf"{_as_pattern(shape)}\?(.*&)?({'|'.join(map(_as_pattern, names))})(=|&|$)"
    elif shape.endswith(BELOW):
        segments = "|".join(map(re.escape, sorted(own.segments)))
        pattern = f"{_as_pattern(shape.removesuffix(BELOW))}({segments})([/?]|$)"
    elif not _has_real_pages(first, families):
        is_routes = shape.endswith(SUBROUTES)
        pattern = _as_pattern(shape.removesuffix(SUBROUTES)) + ("#!?/[^/]+/" if is_routes else "$")
    entrance = own.entrance if own.yields or not first.names else families.queries[shape].entrance
    return Trap(spent, entrance, pattern and f"^https?://[^/]+{pattern}", names)


def _has_real_pages(family: Family, families: Families) -> bool:
    """A calendar's first months are new only by their names."""
    account = families.accounts[family]
    is_mostly_new = account.yields > 1 and account.yields * _RESULTS_PER_YIELD >= account.results
    return (is_mostly_new or account.hits >= _LEAST_REAL_PAGES) and not has_date(account.entrance)


def _names_to_exclude(spent: list[Family], families: Families) -> list[str]:
    """One name rules a family out: the one that came last, of those that lead to no real pages on this path."""
    shape, chosen = spent[0].shape, set[str]()
    on_path = [each for each in families.accounts if each.shape == shape]
    real = {name for each in on_path if _has_real_pages(each, families) for name in each.names}
    order = [name for its_shape, name in families.tries if its_shape == shape]
    for family in spent:
        if family.names.isdisjoint(chosen) and (names := family.names - real):
            chosen.add(max(names, key=[*order, *sorted(names)].index))
    return sorted(chosen)


def _as_pattern(shape: str) -> str:
    parts = map(re.escape, shape.replace(f"{ANY_ID}-{ANY_ID}", ANY_ID).split(ANY_ID))
    return "[0-9a-fA-F-]+".join(parts).replace(ANY_NAME, "[^/:?]+/?")
