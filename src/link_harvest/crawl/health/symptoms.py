"""Reduces a response to what a wall would repeat, so that alike responses can be counted."""

from collections.abc import Hashable
from http import HTTPStatus
from operator import itemgetter
from urllib.parse import unquote

import msgspec
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.assess.assessment import assess_response, stand_in_of
from link_harvest.crawl.rendering import FinalPage
from link_harvest.crawl.scope import Scope
from link_harvest.crawl.soft404.pages import Block, blocks_of, decode_blocks
from link_harvest.crawl.visits import Hop, Visit
from link_harvest.model.coverage import GapCause
from link_harvest.model.documents import SHORT_PAGE_CHARS, PageFacts, Placeholder
from link_harvest.model.outcomes import GONE_STATUSES, PERMANENT_STATUSES, Redirect
from link_harvest.page.policies.accounts import is_account_route, is_authorization_request
from link_harvest.store.facts import PackedPage

# Numbers of alike responses.
MANY = 8
FEW = 3
ALWAYS_RENDERED = ("shell", "requested")
_EVIDENT_CAUSES: dict[str | None, GapCause] = {
    "challenge": "bot-challenge",
    "unauthorized": "sign-in",
    "sign-in": "sign-in",
    "consent": "consent",
}
_MESSAGE_TYPES = ("application/json", "text/plain")


class Observation(msgspec.Struct, frozen=True):
    """The response that a URL gave, after its redirects."""

    url: str
    redirects: tuple[Redirect, ...]
    hop: Hop
    last_url: str  # as it was requested, with a query that the response may hide
    rendered: bool = False
    sampled: "Observation | None" = None  # what a browser made of a page that has content without one

    @classmethod
    def of(cls, url: str, visit: Visit, final: FinalPage | None = None) -> "Observation":
        """Takes what a browser built only where the HTML alone shows nothing, since samples are not repeatable."""
        built = None
        if final and final.reason:
            hop = replace(final.hop, sent_at=visit.last.sent_at)
            built = cls(
                url, visit.chain.redirects + final.redirects, hop, hop.response.url + final.route, rendered=True
            )
            if final.reason in ALWAYS_RENDERED:
                return built
        last_url = visit.legs[-1].url if visit.legs else visit.last.response.url
        return cls(url, visit.chain.redirects, visit.last, last_url, sampled=built)


class Symptom(msgspec.Struct, frozen=True):
    """A response, reduced to what a wall would repeat."""

    key: tuple[Hashable, ...]
    cause: GapCause = "wall"
    at_end: int = MANY  # how many in a row, at the end of the run, are worth a check
    is_evident: bool = False  # it is a sign-in or a challenge by itself, so that only its extent is in doubt
    is_cumulative: bool = False  # good pages in between do not clear it, as a site may be partly public
    suspect_from: int = 2  # how many put their results in doubt
    placeholder: Placeholder | None = None


class SymptomReader:
    """Gives the symptoms of one crawl's responses."""

    def __init__(self, scope: Scope, has_credentials: bool) -> None:
        self._start_title: str | None = None
        self._start_blocks: set[Block] = set()
        self._scope = scope
        self._has_credentials = has_credentials
        self._few = 1 if has_credentials else 2  # a session can expire, so less is needed at the end
        self._wall_pages: dict[str, Symptom] = {}  # by URL, as later redirects there come without the page
        self._redirect_keys: dict[str, Hashable] = {}  # the same, for the other ends of temporary redirects

    def note_start(self, page: PackedPage) -> None:
        """Takes the start page, whose title and text the site's other pages may share."""
        self._start_title, self._start_blocks = page.facts.title, set(blocks_of(page))

    def symptom(self, seen: Observation) -> Symptom | None:
        """Returns None for a response that no wall gives, such as an image."""
        response, page = seen.hop.response, seen.hop.page
        moved_to = self.moved_to(seen)
        if moved_to is None or self._scope.contains(response.url):
            if evident := _evident_cause(seen.hop):
                symptom = Symptom((evident,), evident, 1, is_evident=True, is_cumulative=True)
            elif page and (cause := _cause_of_notice(page.facts)):
                # Its text may hold a time, and its title is no sign that it differs from the start page.
                symptom = Symptom(
                    (cause, page.facts.title, len(blocks_of(page))), cause, 1, placeholder=page.facts.placeholder
                )
            else:
                symptom = None
            if symptom and moved_to:
                self._wall_pages[moved_to] = symptom
            elif symptom and symptom.cause == "sign-in" and page and _may_be_linked_form(response.url, page.facts):
                # It may well be the site's own sign-in page, reached by a link, so a later good page clears it.
                return Symptom(("sign-in page", response.url), "sign-in", self._few)
            if symptom:
                return symptom
        if moved_to:
            return self._redirect_symptom(seen, moved_to)
        if response.status in GONE_STATUSES:
            # Some sites give these when a session has expired, or while they are being deployed.
            key = "status", response.status
            return Symptom(key, "blocked") if self._has_credentials else Symptom(key, suspect_from=MANY)
        if (response.status or 0) >= HTTPStatus.BAD_REQUEST and not response.accepted:
            return Symptom(("status", response.status), "blocked", self._few, is_cumulative=True)
        if page and page.facts.obstacle != "shell" and seen.hop.kind != "stylesheet":
            return Symptom(self._page_key(page, response.url), at_end=FEW if page.facts.text_length else MANY)
        if response.ok and response.media_type in _MESSAGE_TYPES and _is_named_like_a_page(response.url):
            return Symptom(("type", response.media_type))
        return None

    def _redirect_symptom(self, seen: Observation, moved_to: str) -> Symptom:
        response, page = seen.hop.response, seen.hop.page
        if moved_to in self._wall_pages:
            return self._wall_pages[moved_to]
        if is_account_route(seen.last_url) or is_authorization_request(seen.last_url) or _returns_to(seen):
            return Symptom(("sign-in",), "sign-in", 1, is_evident=True, is_cumulative=True)
        if all(hop.status in PERMANENT_STATUSES for hop in seen.redirects):
            return Symptom(("redirect", moved_to))
        # A sign-in flow may give its page a new path each time.
        end: Hashable = self._page_key(page, response.url) if page and self._scope.contains(response.url) else moved_to
        end = self._redirect_keys.setdefault(moved_to, end)
        return Symptom(("redirect", end), at_end=self._few, is_cumulative=self._has_credentials)

    def _page_key(self, page: PackedPage, url: str) -> tuple[Hashable, ...]:
        return "page", self.label(url, page.facts, page.blocks, page.sha256), _hash_of_links(page, url)

    def label(self, url: str, facts: PageFacts, blocks: bytes, sha256: str) -> Hashable:
        """Identifies a page by the little that a token, a time or an echoed URL leaves unchanged."""
        path = urls.path(url)
        if facts.title and facts.title != self._start_title and (path == "/" or path not in facts.title):
            return facts.title
        if facts.text_length > SHORT_PAGE_CHARS:
            return sha256
        texts = decode_blocks(blocks)
        texts = [block for block in texts if block not in self._start_blocks] or texts
        return (texts[0], max(texts, key=itemgetter(1)), len(texts)) if texts else None

    def moved_to(self, seen: Observation) -> str | None:
        """Returns where a redirect led, less the parts that a sign-in flow varies. A slash or https is no move."""
        final = seen.hop.response.url
        if not seen.redirects:
            return None
        if not self._scope.contains(final):
            return urls.origin(final)
        path = urls.path(final)
        return None if path.rstrip("/") == urls.path(seen.url).rstrip("/") else path


def _evident_cause(hop: Hop) -> GapCause | None:
    if hop.response.accepted:
        return None
    stand_in = stand_in_of(hop.response.url, hop.page.facts) if hop.page else None
    return _EVIDENT_CAUSES.get(assess_response(hop.response).reason) or _EVIDENT_CAUSES.get(stand_in)


def _cause_of_notice(facts: PageFacts) -> GapCause | None:
    if facts.obstacle == "shell":
        return None
    if facts.placeholder not in (None, "maintenance"):
        return "placeholder"
    return "maintenance" if facts.placeholder or facts.wall == "maintenance" else None


def _may_be_linked_form(url: str, facts: PageFacts) -> bool:
    """A bare password form at any other URL has taken a page's place."""
    return is_account_route(url) or facts.wall != "sign-in"


def _is_named_like_a_page(url: str) -> bool:
    name = urls.path(url).rpartition("/")[2]
    return "." not in name or name.endswith((".html", ".htm"))


def _returns_to(seen: Observation) -> bool:
    """Says whether a temporary redirect carries the requested path in its query, as sign-in flows do."""
    path, query = urls.path(seen.url), seen.last_url.partition("?")[2]
    return path != "/" and seen.redirects[0].status not in PERMANENT_STATUSES and path in unquote(query)


def _hash_of_links(page: PackedPage, url: str) -> int:
    """Leaves out the page's links to itself, which differ with the URL that it was served at."""
    return hash(frozenset({edge.url.partition("?")[0] for edge in page.edges} - {url.partition("?")[0]}))
