"""Words the assessment of a run's destinations as findings."""

from itertools import takewhile
from typing import NamedTuple

from link_harvest import urls
from link_harvest.assess.assessment import Assessment, Reason, assess, avoidable_hops, catch_all_of
from link_harvest.assess.places import site_contains
from link_harvest.findings.kinds import KINDS
from link_harvest.model.findings import FindingKind, SiteFinding
from link_harvest.model.outcomes import PERMANENT_STATUSES, Outcome
from link_harvest.sites.stored import site_of
from link_harvest.store import queries
from link_harvest.store.facts import Target
from link_harvest.store.reader import RunReader

_ERROR_MESSAGES = {
    "timeout": "No response in time",
    "dns": "The host name is unknown",
    "connection": "The connection failed",
    "tls": "The secure connection failed",
    "too-large": "Too large to read",
    "redirect-loop": "The redirects never end",
    "bad-response": "The response cannot be read",
}
_STATUS, _ERROR = "HTTP {status}{after}", "{error}{after}{more}"
# A skipped URL has no finding, and `incomplete` accounts for what a wall or an outage hid.
_FAULTS: dict[Reason, tuple[FindingKind, str]] = {
    "gone": ("broken", _STATUS),
    "refused": ("broken", _STATUS),
    "server-error": ("broken", _STATUS),
    "unavailable": ("broken", _STATUS),
    "no-response": ("broken", _ERROR),
    "too-large": ("broken", _ERROR),
    "redirect-loop": ("redirect-loop", _ERROR),
    "not-found": ("soft-404", _STATUS + ", but the page says that it was not found"),
    "made-up-path": ("soft-404", _STATUS + ", but with the {like} gets"),
    "catch-all": ("soft-404", _STATUS + ", but with the {like} gets"),
    "parked": ("soft-404", _STATUS + ", but the domain is parked or for sale"),
    "forwards-home": ("redirect-to-home", "The page only forwards to the home page"),
    "redirect-to-home": ("redirect-to-home", "Redirects to the home page, {final}"),
    "robots": ("blocked", "Not verified: {detail}"),
    "robots-unread": ("blocked", "Not verified: {detail}"),
    "challenge": ("blocked", "Not verified: a bot challenge{after}"),
    "incomplete-chain": ("blocked", "Not verified: {detail}{after}"),
    "unauthorized": ("blocked", "Not verified: " + _STATUS),
    "throttled": ("blocked", "Not verified: " + _STATUS),
    "protocol": ("blocked", "Not verified: " + _STATUS),
    "sign-in": ("blocked", "Not verified: it redirects to a sign-in page, {final}"),
    "consent": ("blocked", "Not verified: it redirects to a consent page, {final}"),
}


class Fault(NamedTuple):
    """The finding that a link to the URL gets."""

    kind: FindingKind
    message: str
    suggestion: str | None = None


def redirect_fault(outcome: Outcome) -> Fault | None:
    """Says whether a link to a good destination had better name another URL."""
    final, hops = outcome.final_url, avoidable_hops(outcome)
    if not hops or final is None:
        return None
    permanent = len(list(takewhile(lambda hop: hop.status in PERMANENT_STATUSES, hops)))
    end = f"{final}#{outcome.fragment}" if outcome.fragment else final
    better = [*(hop.url for hop in hops), end][permanent] if permanent else None
    if better and urls.has_hidden_query(better):  # it is for this one visit
        better = None
    if len(hops) > 1:
        return Fault("redirect-chain", f"{len(hops)} redirects lead to {final}.", better)
    return Fault("permanent-redirect", f"Moved permanently ({hops[0].status}).", better) if better else None


def _wrong_type(outcome: Outcome) -> Fault:
    subject = f"Redirects to {outcome.final_url}, which is" if outcome.redirects else "It is"
    return Fault("wrong-type", f"{subject} a web page, not an image, stylesheet, script or font.")


class ResponseClassifier:
    """Assesses the destinations of a run, which knows its site and what a made-up path gives there."""

    def __init__(self, run: RunReader) -> None:
        self._view = site_of(run)
        self._site = run.site
        self._catch_all = catch_all_of(run.probe, run.site)
        # A page that links lead to is a real one, to which the site sends what it does not know.
        self._catch_all_is_linked = bool(self._catch_all) and any(
            not target.sources for target in queries.targets_with_key(run, (run.probe and run.probe.final_url) or "")
        )

    def assess(self, target: Target) -> Assessment:
        other_host = self.ends_on_other_host(target)
        return assess(target.url, target.outcome, other_host=other_host, site=self._site, catch_all=self._catch_all)

    def ends_on_other_host(self, target: Target) -> bool:
        final = target.outcome.final_url
        if final and target.outcome.redirects and self._site:
            return not site_contains(self._site, final)
        return not target.in_scope

    def is_soft_404(self, target: Target) -> bool:
        result = self.assess(target)
        return result.is_soft_404 and not (result.reason == "catch-all" and self._catch_all_is_linked)

    def gives_web_page(self, target: Target) -> bool:
        """Another host's soft 404 stays one, since it may pass and has a grace period."""
        if target.outcome.code != "web-page":
            return False
        result = self.assess(target)
        if result.is_soft_404:
            return not self.ends_on_other_host(target)
        return result.state == "good" or result.leads_home

    def finding(self, target: Target, *, as_file: bool = False) -> SiteFinding | None:
        """Returns the destination's finding, without places. `as_file`: for a link that no web page will serve."""
        outcome = target.outcome
        fault = _wrong_type(outcome) if as_file and self.gives_web_page(target) else self._fault(target)
        return fault and SiteFinding(
            kind=fault.kind,
            severity=KINDS[fault.kind].severity,
            url=target.key,
            status=outcome.status,
            error=outcome.error,
            message=fault.message,
            redirects=list(outcome.redirects),
            suggestion=fault.suggestion,
        )

    def _fault(self, target: Target) -> Fault | None:
        outcome, reason = target.outcome, self.assess(target).reason
        if reason == "gone" and target.in_scope and (why := self._view.part(target.url).why_gone(outcome)):
            return Fault("broken", why, outcome.near_miss)
        if reason == "catch-all" and self._catch_all_is_linked:
            return Fault("redirect-to-home", f"Redirects to {outcome.final_url}, as any made-up path does.")
        if reason not in _FAULTS:
            return None if outcome.unknown else redirect_fault(outcome)
        kind, message = _FAULTS[reason]
        return Fault(
            kind,
            message.format(
                status=outcome.status,
                after=f" after a redirect to {outcome.final_url}" if outcome.redirects and outcome.final_url else "",
                final=outcome.final_url,
                error=outcome.error and _ERROR_MESSAGES[outcome.error],
                detail=outcome.detail or "robots.txt disallows it",
                more=f": {outcome.detail}".rstrip(".") if outcome.detail and outcome.error != "dns" else "",
                like="view that any made-up route" if urls.hash_route(target.key) else "page that any made-up path",
            )
            + ".",
        )
