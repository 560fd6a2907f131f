"""Opens pages at their doubtful fragments, and says whether a visitor reaches a target.

Each page is first opened at a made-up fragment. That shows the ids that its scripts make, and what it does with any
fragment at all, which is then no sign that a real one works.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from urllib.parse import quote, unquote

import msgspec

from link_harvest import urls
from link_harvest.crawl.fragments.doubts import Doubt
from link_harvest.crawl.pipeline import task_group
from link_harvest.crawl.rendering import Renderer
from link_harvest.crawl.soft404.pages import PROBE_NAME
from link_harvest.crawl.visitor import Visitor
from link_harvest.limits import MAX_FRAGMENT_LOADS
from link_harvest.retrieve.browser.request import Landing
from link_harvest.store.facts import FragmentProbes, FragmentVerdict

# A fixed number, so that what a page learns from those before it does not depend on the machine.
_PAGES_AT_ONCE = 4
_MOST_VISITS_PER_PAGE = 20
_ENOUGH_MISSES = 3
_ENOUGH_IDLE_PAGES = 4
_FRAGMENT_SAFE = "!#$&'()*+,/:;=?@[\\]^{|}"

_Verdicts = dict[str, FragmentVerdict]
_Key = tuple[str, str]  # a page's scripts, and a fragment


class _Question(msgspec.Struct):
    """What is asked of one page, and what the browser saw."""

    doubt: Doubt
    names: list[str]  # the fragments that earlier pages have not settled
    wanted: list[str]  # those of them that need a visit of their own
    loads: int
    visits: dict[str, Landing | None]  # None if the render failed
    control: Landing | None = None


class FragmentProber:
    """Asks about one run's fragments. Pages that show one text under many URLs share what was learnt."""

    def __init__(self, visitor: Visitor, renderer: Renderer) -> None:
        self._visitor = visitor
        self._renderer = renderer
        self._loads_left = MAX_FRAGMENT_LOADS
        self._targets: defaultdict[_Key, set[str]] = defaultdict(set)  # the ids that a script took a visitor to
        self._misses: Counter[_Key] = Counter()
        self._idle_pages: Counter[str] = Counter()  # by their scripts, those on which no fragment came to work
        self._serving: set[str] = set()  # the scripts that have made a fragment work

    async def probe(self, doubts: Iterator[Doubt]) -> FragmentProbes:
        """Raises BrowserError with no browser."""
        verdicts: dict[str, _Verdicts] = {}
        while batch := list(islice(doubts, _PAGES_AT_ONCE)):
            questions = [self._plan(doubt) for doubt in batch]
            async with task_group() as tasks:
                for question in questions:
                    tasks.create_task(self._ask(question))
            for question in questions:
                verdicts[question.doubt.url] = self._conclude(question)
        return FragmentProbes(verdicts)

    def _plan(self, doubt: Doubt) -> _Question:
        names = [name for name in doubt.fragments if not self._targets[doubt.scripts, name] & doubt.ids]
        wanted = [name for name in names if doubt.may_move and not self._is_hopeless(doubt, name)]
        if self._are_idle(doubt):
            return _Question(doubt, names, wanted, 0, {})
        loads = min(1 + min(len(wanted), _MOST_VISITS_PER_PAGE), self._loads_left) if names else 0
        self._loads_left -= loads
        return _Question(doubt, names, wanted, loads, {})

    def _are_idle(self, doubt: Doubt) -> bool:
        """A static manual's scripts may read the hash for a menu, and its many pages need not each show that."""
        is_tried = bool(doubt.scripts) and self._idle_pages[doubt.scripts] >= _ENOUGH_IDLE_PAGES
        is_part = is_tried and any(each.endswith(name) for name in doubt.fragments for each in doubt.ids)
        return is_tried and doubt.scripts not in self._serving and not is_part

    def _is_hopeless(self, doubt: Doubt, name: str) -> bool:
        """The same scripts did nothing with it on other pages, and this one has no id that it is a part of."""
        is_part = any(name in each for each in doubt.ids)
        return bool(doubt.scripts) and self._misses[doubt.scripts, name] >= _ENOUGH_MISSES and not is_part

    async def _ask(self, question: _Question) -> None:
        if not question.loads:
            return
        document = (await self._visitor.download(question.doubt.url)).response
        if not document.ok or document.error:
            return
        control = question.control = await self._renderer.landing(document, PROBE_NAME, question.names)
        lacking = [name for name in question.wanted if name not in control.ids] if control else []
        for name in lacking[: question.loads - 1]:
            question.visits[name] = await self._renderer.landing(document, quote(name, _FRAGMENT_SAFE), ())

    def _conclude(self, question: _Question) -> _Verdicts:
        doubt = question.doubt
        verdicts: _Verdicts = dict.fromkeys(doubt.fragments, "reached")
        for name in question.names:
            verdict = self._verdict(question, name)
            if verdict in ("reached", "button"):
                self._serving.add(doubt.scripts)
            # Past the limit, a finding stays unless these scripts are known to serve fragments.
            verdicts[name] = verdict or ("unknown" if doubt.scripts in self._serving else "missing")
        self._idle_pages[doubt.scripts] += bool(question.control) and doubt.scripts not in self._serving
        return verdicts

    def _verdict(self, question: _Question, name: str) -> FragmentVerdict | None:
        """Returns None if the limit left no load for it."""
        control, key = question.control, (question.doubt.scripts, name)
        if control is None:
            return "unknown" if question.loads else None
        if name in control.ids:
            return "reached"
        if visit := question.visits.get(name):
            if _reaches(name, visit, control):
                scrolled = {place[1:] for place in visit.scrolls - control.scrolls if place.startswith("#")}
                # An id that has the fragment in it follows a rule. Any other may be this page's own choice.
                self._targets[key] |= {each for each in scrolled if name in each}
                return "reached"
            self._misses[key] += 1
        if name in control.buttons:
            return "button"
        if visit or name not in question.wanted:
            return "missing"
        return "unknown" if name in question.visits else None


def _reaches(name: str, visit: Landing, control: Landing) -> bool:
    """Says whether the page did something for this fragment that it does not do for a made-up one."""
    url, _, fragment = visit.url.partition("#")
    if name in visit.ids or visit.scrolls - control.scrolls:
        return True
    if visit.url != control.url and (unquote(fragment) in visit.ids or urls.hash_route(visit.url)):
        return PROBE_NAME not in urls.hash_route(control.url)
    if url != urls.without_fragment(control.url):
        return not urls.may_name_an_element(fragment) and PROBE_NAME not in urls.without_fragment(control.url)
    # It opened a tab. An id that the control lacks altogether may only be random.
    has_revealed = (visit.visible_ids - control.visible_ids) & control.ids
    quotes_fragment = any(PROBE_NAME in heading for heading in control.headings)
    return bool(has_revealed or (visit.headings - control.headings and not quotes_fragment))
