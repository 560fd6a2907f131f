"""Holds the one assessment of a destination, a pure function of what was received."""

from typing import Literal, NamedTuple, Protocol

from link_harvest import urls
from link_harvest.assess.places import NOT_FOUND_PAGE, has_moved, is_home, leads_home
from link_harvest.model.documents import PageFacts
from link_harvest.model.outcomes import GONE_STATUSES, Code, ErrorKind, Outcome, Redirect, SkipReason, StandIn
from link_harvest.model.sites import Site, Soft404Probe
from link_harvest.page.policies.accounts import is_account_route

State = Literal["good", "bad", "unknown"]
Reason = Literal[
    "ok",
    "gone", "refused", "server-error", "unavailable", "no-response", "too-large", "redirect-loop",
    "not-found", "made-up-path", "catch-all", "parked", "forwards-home", "redirect-to-home",
    "hidden", "skipped", "robots", "robots-unread", "challenge", "unauthorized", "throttled", "protocol",
    "incomplete-chain", "sign-in", "consent",
]  # fmt: skip

_PROTOCOL_STATUSES = (421, 426, 505)  # the server may only want HTTP/2, which we do not speak
_SERVER_FAILURES = frozenset[Reason]({"server-error", "unavailable", "no-response"})
_MAY_PASS = _SERVER_FAILURES | {"hidden", "robots-unread", "challenge", "unauthorized", "throttled", "incomplete-chain"}
_SOFT_404S = frozenset[Reason]({"not-found", "made-up-path", "catch-all", "parked"})


class Assessment(NamedTuple):
    """What is known of a destination."""

    state: State
    reason: Reason

    @property
    def is_server_failure(self) -> bool:
        """Whether this is what a server gives while it is down."""
        return self.reason in _SERVER_FAILURES

    @property
    def may_pass(self) -> bool:
        """Whether another request, later or with credentials, may end better."""
        return self.reason in _MAY_PASS

    @property
    def is_soft_404(self) -> bool:
        return self.reason in _SOFT_404S

    @property
    def leads_home(self) -> bool:
        return self.reason in ("redirect-to-home", "forwards-home")


class Received(Protocol):
    """What a response and a stored outcome have in common."""

    @property
    def status(self) -> int | None: ...
    @property
    def error(self) -> ErrorKind | None: ...
    @property
    def skipped(self) -> SkipReason | None: ...
    @property
    def code(self) -> Code | None: ...
    @property
    def challenge(self) -> bool: ...
    @property
    def throttled(self) -> bool: ...
    @property
    def accepted(self) -> bool: ...


_GOOD = Assessment("good", "ok")


def assess(
    url: str, outcome: Outcome, *, other_host: bool, site: Site | None = None, catch_all: str | None = None
) -> Assessment:
    """Assesses a URL by its redirects, its last response and that page.

    `other_host`: the last response is not the site's own. `catch_all`: where a made-up path led, if one was tried.
    """
    if outcome.unknown and not outcome.throttled:
        return Assessment("unknown", "hidden")
    response = assess_response(outcome, other_host=other_host)
    if response.state != "good":
        return response
    final = outcome.final_url or url
    is_moved = bool(outcome.redirects) and has_moved(url, final)
    if is_moved and outcome.stand_in in ("sign-in", "consent") and not is_account_route(url):
        return Assessment("unknown", outcome.stand_in)
    if outcome.stand_in == "made-up-path" or (other_host and outcome.stand_in == "parked"):
        return Assessment("bad", outcome.stand_in)
    if outcome.stand_in in ("not-found", "forwards-home") and not NOT_FOUND_PAGE.search(urls.path(url)):
        return Assessment("bad", outcome.stand_in)
    if is_moved and catch_all == urls.origin(final) + urls.path(final):
        return Assessment("bad", "catch-all")
    if avoidable_hops(outcome) and leads_home(url, final, site):
        return Assessment("bad", "redirect-to-home")
    return _GOOD


def assess_response(response: Received, *, other_host: bool = False) -> Assessment:
    """The first step of `assess`, for one response by itself. Other hosts often refuse programs with 403 or 999."""
    status = response.status or 0
    if response.skipped == "robots":
        return Assessment("unknown", "robots-unread" if response.code == "robots-unread" else "robots")
    if response.skipped:
        return Assessment("unknown", "skipped")
    if response.code == "render-failed":
        return Assessment("unknown", "hidden")
    if response.accepted:
        return _GOOD
    if other_host and response.code == "incomplete-chain":  # a browser fetches what is missing
        return Assessment("unknown", "incomplete-chain")
    if response.error:
        return Assessment("bad", response.error if response.error in ("too-large", "redirect-loop") else "no-response")
    if response.challenge:
        return Assessment("unknown", "challenge")
    if status < 400:
        return _GOOD
    if status in (401, 407) or (other_host and status in (403, 999)):
        return Assessment("unknown", "unauthorized")
    if response.throttled or status in _PROTOCOL_STATUSES:
        return Assessment("unknown", "throttled" if response.throttled else "protocol")
    if status in (408, 503):
        return Assessment("bad", "unavailable")
    return Assessment("bad", "gone" if status in GONE_STATUSES else "server-error" if status // 100 == 5 else "refused")


def stand_in_of(url: str, facts: PageFacts, site: Site | None = None) -> StandIn | None:
    """Says what the page at a URL shows in place of content, as far as the page alone can tell."""
    if facts.wall == "sign-in" or (facts.asks_to_sign_in and facts.obstacle != "consent"):
        return "sign-in"
    if facts.placeholder == "parked":
        return "parked"
    if facts.obstacle:
        return "consent" if facts.obstacle == "consent" else None
    if facts.says_not_found:
        return "not-found"
    return "forwards-home" if facts.forwards_to and leads_home(url, facts.forwards_to, site) else None


def onward_url(url: str, facts: PageFacts) -> str | None:
    """Returns where a page that is only an alias sends its reader. What is there then stands for it."""
    return None if facts.obstacle or stand_in_of(url, facts) else facts.forwards_to


def catch_all_of(probe: Soft404Probe | None, site: Site | None) -> str | None:
    """Returns the page that the probe was redirected to, unless that is the home page or a sign-in form."""
    if not (site and probe and probe.final_url and probe.status == 200):
        return None
    final = probe.final_url
    stayed = probe.url.rpartition("/")[2] in urls.path(final)
    return None if stayed or is_home(final, site) or is_account_route(final) else urls.origin(final) + urls.path(final)


def avoidable_hops(outcome: Outcome) -> list[Redirect]:
    """No link could avoid a hop that comes back with a cookie, or one that a script makes."""
    return [hop for hop in outcome.redirects if hop.url != outcome.final_url and hop.status != 200]
