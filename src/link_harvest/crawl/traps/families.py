"""Keeps the account of what each family of URLs has yielded, and says how many more are worth a request."""

from collections import Counter, defaultdict

import msgspec

from link_harvest.crawl.traps.novelty import Novelty
from link_harvest.limits import TRAP_PATIENCE
from link_harvest.page.url_shapes import Family, names_in

BELOW = "…"  # ends the shape of the paths at which a directory repeats its page
SUBROUTES = "#/…/"  # and this, that of an app's routes which go on from another

_PATIENCE_PER_PAGE = 5  # a family that has had real pages is given up later
_MOST_EARNED_PATIENCE = 100
_SHORT_PATIENCE = 3
_NEAR_MISSES_PER_MISS = 16
_TRIES_OF_A_NAME = 2
_MISSES_PER_PAGE = 2  # with more, a family is mostly views


class Account(msgspec.Struct):
    """What some URLs have yielded."""

    results: int = 0
    pages: int = 0  # results that were pages
    hits: int = 0
    yields: int = 0  # results with more than new labels
    misses: float = 0
    streak: float = 0  # misses in a row
    under_way: int = 0
    entrance: str = ""  # its first URL, or the first after many real pages
    segments: set[str] = set()  # below a directory, those at which its page came again

    def add(self, novelty: Novelty) -> None:
        self.results += 1
        self.yields += novelty > Novelty.LABELS
        if novelty >= Novelty.LINKS:  # which is no hit, or two families of lists would keep each other going
            self.hits, self.streak = self.hits + (novelty == Novelty.CONTENT), 0
        else:
            weight = 1 / _NEAR_MISSES_PER_MISS if novelty else 1
            self.misses, self.streak = self.misses + weight, self.streak + weight

    def used(self, *, planned: bool) -> float:
        """Returns the misses in a row; with `planned`, as they would be if all that is under way missed too."""
        return self.streak + planned * self.under_way

    @property
    def is_fruitful(self) -> bool:
        return self.hits > 0 and self.misses <= _MISSES_PER_PAGE * self.hits


class Families:
    """Parameters combine into ever more families, so doubtful queries also share accounts by path and by name."""

    def __init__(self) -> None:
        self.accounts: defaultdict[Family, Account] = defaultdict(Account)
        self.queries: defaultdict[str, Account] = defaultdict(Account)  # by shape
        self._names: defaultdict[str, Account] = defaultdict(Account)
        self.tries: Counter[tuple[str, str]] = Counter()  # by shape and name, in the order in which they came
        self._reserved: list[Account] = []
        self._reserved_names: Counter[tuple[str, str]] = Counter()

    def add(self, family: Family, url: str, novelty: Novelty, *, is_page: bool, was_doubtful: bool) -> None:
        account = self.accounts[family]
        account.add(novelty)
        account.pages += is_page
        is_past_real_pages = not account.streak and account.results - account.misses > TRAP_PATIENCE
        account.entrance = "" if is_past_real_pages else account.entrance or url
        self.tries.update((family.shape, name) for name in dict.fromkeys(names_in(url)))
        if family.names and not account.is_fruitful:
            shared = self.queries[family.shape]
            shared.entrance = shared.entrance or url
            shared.pages += is_page
            for each in self._shared_by(family) if was_doubtful else ():
                each.add(novelty)

    def add_repeat(self, family: Family, segment: str) -> None:
        self.accounts[family].segments.add(segment)

    def is_fruitful(self, family: Family) -> bool:
        return family in self.accounts and self.accounts[family].is_fruitful

    def is_promising(self, family: Family) -> bool:
        return self.is_fruitful(family) or self.accounts[family].results < _SHORT_PATIENCE

    def has_pages(self, family: Family) -> bool:
        return family in self.accounts and self.accounts[family].pages > 0

    def is_spent(self, family: Family) -> bool:
        return not self._has_room(family, planned=False)

    def reserve(self, family: Family) -> bool:
        """Takes one of the requests that the family has left, unless those that are planned may spend it."""
        if not self._has_room(family, planned=True):
            return False
        for account in (self.accounts[family], *self._shared_by(family)):
            account.under_way += 1
            self._reserved.append(account)
        self._reserved_names.update((family.shape, name) for name in family.names)
        return True

    def settle(self) -> None:
        """Is called once the reserved requests have their results."""
        for account in self._reserved:
            account.under_way = 0
        self._reserved, self._reserved_names = [], Counter()

    def _shared_by(self, family: Family) -> list[Account]:
        return [self.queries[family.shape], *(self._names[name] for name in family.names)] if family.names else []

    def _usual_patience(self, family: Family, *, planned: bool) -> int:
        """It is short for repeats, for exports, which lead nowhere, and for a name that has been a trap elsewhere."""
        own, shared = self.accounts[family], self.queries[family.shape]
        gives_files = family.names and shared.entrance and not (shared.pages or own.pages)
        is_known = own.misses == own.results and any(
            self._names[name].used(planned=planned) >= TRAP_PATIENCE for name in family.names
        )
        return _SHORT_PATIENCE if gives_files or is_known or family.shape.endswith(BELOW) else TRAP_PATIENCE

    def _has_room(self, family: Family, *, planned: bool) -> bool:
        own, usual = self.accounts[family], self._usual_patience(family, planned=planned)
        earned = min(_PATIENCE_PER_PAGE * own.hits, _MOST_EARNED_PATIENCE)
        if own.used(planned=planned) >= usual + earned * (own.is_fruitful or len(family.names) < 2):
            return False
        used = self.queries[family.shape].used(planned=planned)
        if not family.names or own.is_fruitful or used < usual:
            return True
        names = [(family.shape, name) for name in family.names]
        is_untried = any(self.tries[each] + planned * self._reserved_names[each] < _TRIES_OF_A_NAME for each in names)
        return (is_untried or len(names) == 1) and used < 4 * usual
