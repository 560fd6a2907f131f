"""Decides which URLs are in doubt, as only pages with nothing new link to them, and which of those to skip."""

from collections.abc import Iterable

from link_harvest import urls
from link_harvest.crawl.scope import Scope
from link_harvest.crawl.traps.descriptions import described, label_of
from link_harvest.crawl.traps.families import BELOW, SUBROUTES, Families
from link_harvest.crawl.traps.novelty import Novelty, SeenText, only_unfolds
from link_harvest.model.documents import Fingerprint, PageFacts
from link_harvest.page.url_shapes import ANY_NAME, Family, family_of, numbers_in, shape_of, siblings_of, subject_of
from link_harvest.store.database import Database
from link_harvest.store.facts import Edge, Target, Trap, TrapLog
from link_harvest.store.frontier import Frontier
from link_harvest.store.saved import results_in_order


class TrapDetector:
    """Is shown the site's results in crawl order, so what it decides depends on no timing.

    A page with text of its own vouches for all its links. Any other vouches for its resources, and for the links that
    lead out of its family to something new. A URL that no page vouches for is requested until its family is spent.
    """

    def __init__(self, database: Database, frontier: Frontier, scope: Scope) -> None:
        self._database = database
        self._frontier = frontier
        self._scope = scope
        self._text = SeenText()
        self._families = Families()
        self._log = database.fact(TrapLog) or TrapLog()
        self._left = {family for trap in self._log.traps.values() for family in trap.families}
        self._has_news = False
        self._linked: set[int] = set()  # the hash of each key so far
        self._subjects: set[int] = set()  # and of what the new links of pages with no text of their own were about
        self._doubtful: dict[str, Family] = {}  # by key, until a page vouches for it or it has its result
        self._routes_above: dict[str, Fingerprint] = {}  # by key, that of the route which a doubtful one goes on from
        for target, page in results_in_order(database):  # those before a --resume
            self.note(target, page)

    def begin_turn(self) -> None:
        """Is called when all that was admitted has its result."""
        self._families.settle()

    def may_request(self, target: Target) -> bool:
        """If not, the URL has been skipped, or waits to see what others of its family yield."""
        family = None if target.sources else self._doubtful.get(target.key)
        if family is None or self._families.reserve(family):
            return True
        if self._families.is_spent(family):
            if target.key in self._scope.kept:
                return True
            label = label_of(family)
            self._frontier.skip(target.id, "trap", label)
            if family not in self._left:
                self._left.add(family)
                earlier = self._log.traps[label].families if label in self._log.traps else []
                self._log.traps[label] = Trap([*earlier, family])
                self._has_news = True
        return False

    def describe(self, *, at_end: bool = False) -> None:
        """Stores the traps if one has grown, and at the end, when it is known which families have real pages."""
        if self._has_news or (at_end and self._left):
            self._log = TrapLog(
                {label: described(trap.families, self._families) for label, trap in self._log.traps.items()}
            )
            self._database.keep(self._log)
            self._has_news = False

    def note(self, target: Target, page: tuple[str, PageFacts, list[Edge]] | None) -> None:
        """Takes a URL's result, with the URL, facts and edges of its page if no earlier one led to that."""
        doubted = self._doubtful.pop(target.key, None)
        family, novelty = family_of(target.url), Novelty.NOTHING
        if doubted and doubted.shape.endswith(ANY_NAME):
            is_file = not (target.outcome.failing or target.outcome.document_id)
            family, novelty = doubted, Novelty.CONTENT if is_file else Novelty.NOTHING
        if page:
            url, facts, edges = page
            novelty, repeated = self._text.add(url, facts, sum([edge.links for edge in edges]), requested=target.key)
            if (above := self._routes_above.pop(target.key, None)) and doubted:
                family, novelty = doubted, Novelty.NOTHING if only_unfolds(facts, above) else Novelty.CONTENT
            elif repeated:
                family = Family(shape_of(repeated) + BELOW)
                self._families.add_repeat(family, urls.path(url).removeprefix(repeated).partition("/")[0])
            elif doubted and doubted.shape.endswith(BELOW):  # so the directory has real pages too
                self._families.add(doubted, target.key, Novelty.CONTENT, is_page=True, was_doubtful=True)
            links = {self._scope.key_of_link(edge.url): edge.links for edge in edges}
            if novelty == Novelty.CONTENT or (
                novelty == Novelty.NUMBERS and family and not self._families.is_spent(family)
            ):
                self._vouch(links if self._doubtful else (), target.depth + 1)
            else:
                if self._text.is_disclaimed(url, facts):  # its links to other hosts are no more content than its text
                    links = {key: count for key, count in links.items() if self._scope.contains(key)}
                novelty = max(novelty, self._sort_links(url, target.depth + 1, family, links))
            if facts.fingerprint and urls.hash_route(url).strip("#!/"):
                self._doubt_subroutes(url, facts.fingerprint, links)
            self._linked.update(map(hash, links))
        if family:
            self._families.add(family, target.key, novelty, is_page=bool(page), was_doubtful=bool(doubted))

    def _sort_links(self, url: str, depth: int, family: Family | None, links: dict[str, int]) -> Novelty:
        """Vouches for some links of a page with no text of its own, and doubts the rest. Returns their novelty."""
        most = Novelty.NOTHING
        below = url.partition("?")[0].rpartition("/")[0] + "/" if family and family.shape.endswith(BELOW) else None
        for key, count in links.items():
            is_new, is_own = hash(key) not in self._linked, self._scope.contains(key)
            if not (is_new or (not count and key in self._doubtful)):
                continue
            its = family if below and key.startswith(below) else family_of(key)
            if its is None and is_own and count:
                self._doubtful[key] = siblings = siblings_of(key)
                if siblings != family and self._families.is_promising(siblings):
                    most = max(most, self._novelty_of_link(url, key, None))
                continue
            is_out = is_new and (its is None or its != family)
            novelty = self._novelty_of_link(url, key, its) if is_out else Novelty.NOTHING
            leads_to_pages = is_new and is_own and its and its != family and self._families.is_fruitful(its)
            most = max(most, Novelty.LINKS if leads_to_pages else novelty)
            # `<link rel=next>` and a frame are no resources in this sense, since they lead to further pages.
            if novelty or not (count or (its and (its == family or self._families.has_pages(its)))):
                self._vouch([key], depth)
            elif its and is_own:
                self._doubtful[key] = its
        return most

    def _doubt_subroutes(self, url: str, fingerprint: Fingerprint, keys: Iterable[str]) -> None:
        """An app may give each section of a page a route, and each route costs a render."""
        for key in keys:
            if key.startswith(f"{url}/") and hash(key) not in self._linked:
                self._doubtful[key] = Family(shape_of(urls.path(url)) + SUBROUTES)
                self._routes_above[key] = fingerprint

    def _novelty_of_link(self, page_url: str, url: str, family: Family | None) -> Novelty:
        subject = subject_of(url, page_url)
        if subject is None or hash(subject) in self._subjects:
            return Novelty.NOTHING
        self._subjects.add(hash(subject))
        is_series = family and (self._families.is_spent(family) or numbers_in(url) & numbers_in(page_url))
        return Novelty.NUMBERS if is_series else Novelty.LINKS

    def _vouch(self, keys: Iterable[str], depth: int) -> None:
        for key in keys:
            if self._doubtful.pop(key, None):
                self._frontier.release(key, depth, "trap")
