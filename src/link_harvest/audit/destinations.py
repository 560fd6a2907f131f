"""Classifies responses as good, bad or unknown, for `check`, `compare` and `--verify` alike."""

import re
from itertools import takewhile
from typing import Literal, NamedTuple

from link_harvest import urls
from link_harvest.crawl.scope import is_home, may_mean_home, site_contains
from link_harvest.findings.kinds import KINDS
from link_harvest.model.findings import FindingKind, SiteFinding
from link_harvest.model.outcomes import INCOMPLETE_CHAIN
from link_harvest.page.policies.accounts import is_account_route
from link_harvest.retrieve.folder.site import NEAR_MISS
from link_harvest.store import queries
from link_harvest.store.facts import Outcome, Site, Soft404Probe, Target
from link_harvest.store.reader import RunReader

PERMANENT_STATUSES = (301, 308)
GONE_STATUSES = (404, 410)
ERROR_PAGE = re.compile(r"/_?(?:[45]\d[\dx]|not-?found|error|offline)(?:\.x?html?|/|/index\.html?)?$", re.IGNORECASE)

_ERROR_MESSAGES = {
    "timeout": "No response in time",
    "dns": "The host name is unknown",
    "connection": "The connection failed",
    "tls": "The secure connection failed",
    "too-large": "Too large to read",
    "redirect-loop": "The redirects never end",
    "bad-response": "The response cannot be read",
}


class Classification(NamedTuple):
    """The class of a response, with its cause."""

    state: Literal["good", "bad", "unknown"]
    cause: Literal[
        "ok", "hidden", "skipped", "challenge", "unauthorized", "throttled", "certificate-chain",
        "no-response", "unavailable", "redirect-loop", "http-error",
    ]  # fmt: skip

    @property
    def may_be_temporary(self) -> bool:
        return self.cause in ("no-response", "unavailable")


class Fault(NamedTuple):
    """The finding that a link to the URL gets."""

    kind: FindingKind
    message: str
    suggestion: str | None = None


def classify(outcome: Outcome, *, other_host: bool = False) -> Classification:
    """Classifies the last response of a redirect chain. Other hosts often refuse programs with 403 or 999."""
    status = outcome.status or 0
    is_throttled = status == 429 or outcome.throttled
    if outcome.unknown and not is_throttled:
        return Classification("unknown", "hidden")
    if outcome.skipped:
        return Classification("unknown", "skipped")
    if outcome.accepted:
        return Classification("good", "ok")
    if other_host and outcome.detail == INCOMPLETE_CHAIN:  # a browser fetches what is missing
        return Classification("unknown", "certificate-chain")
    if outcome.error:
        return Classification("bad", "redirect-loop" if outcome.error == "redirect-loop" else "no-response")
    if outcome.challenge:
        return Classification("unknown", "challenge")
    if status in (401, 407) or (other_host and status in (403, 999)):
        return Classification("unknown", "unauthorized")
    if is_throttled:
        return Classification("unknown", "throttled")
    if status >= 400:
        return Classification("bad", "unavailable" if status in (408, 503) else "http-error")
    return Classification("good", "ok")


def judge_response(url: str, outcome: Outcome, site: Site | None = None, *, other_host: bool = True) -> Fault | None:
    """Returns what is wrong with a URL, as far as its own responses show. A skipped URL has no fault."""
    result = classify(outcome, other_host=other_host)
    return _failure(outcome, result) or (None if outcome.unknown else _redirect(url, outcome, site))


def _failure(outcome: Outcome, result: Classification) -> Fault | None:
    after = _after_redirect(outcome)
    if outcome.skipped == "robots" and not outcome.unknown:
        return Fault("blocked", f"Not verified: {outcome.detail or 'robots.txt disallows it'}.")
    if result.cause in ("ok", "skipped", "hidden"):  # `incomplete` accounts for what a wall or an outage hid
        return None
    if result.state == "unknown":
        causes = {"challenge": "a bot challenge", "certificate-chain": INCOMPLETE_CHAIN}
        cause = causes.get(result.cause, f"HTTP {outcome.status}")
        return Fault("blocked", f"Not verified: {cause}{after}.")
    if outcome.error is None:
        return Fault("broken", f"HTTP {outcome.status}{after}.")
    detail = f": {outcome.detail}".rstrip(".") if outcome.detail and outcome.error != "dns" else ""
    kind: FindingKind = "redirect-loop" if result.cause == "redirect-loop" else "broken"
    return Fault(kind, f"{_ERROR_MESSAGES[outcome.error]}{after}{detail}.")


def _redirect(url: str, outcome: Outcome, site: Site | None) -> Fault | None:
    final = outcome.final_url
    # No link could avoid a hop that comes back with a cookie, or one that a script makes.
    hops = [hop for hop in outcome.redirects if hop.url != final and hop.status != 200]
    if not hops or final is None:
        return None
    if _leads_home(url, final, site or Site(domain="", host="", ports=[], root=urls.origin(url) + "/")):
        return Fault("redirect-to-home", f"Redirects to the home page, {final}.")
    permanent = len(list(takewhile(lambda hop: hop.status in PERMANENT_STATUSES, hops)))
    end = f"{final}#{outcome.fragment}" if outcome.fragment else final
    better = [*(hop.url for hop in hops), end][permanent] if permanent else None
    if better and urls.has_hidden_query(better):  # it is for this one visit
        better = None
    if len(hops) > 1:
        return Fault("redirect-chain", f"{len(hops)} redirects lead to {final}.", better)
    return Fault("permanent-redirect", f"Moved permanently ({hops[0].status}).", better) if better else None


def _leads_home(url: str, final: str, site: Site) -> bool:
    """A short link that leads to another site's home page does what it was made for."""
    if may_mean_home(url, site) or "?" in final or not is_home(final, site):
        return False
    return urls.hostname(url).removeprefix("www.") == urls.hostname(final).removeprefix("www.")


def _after_redirect(outcome: Outcome) -> str:
    return f" after a redirect to {outcome.final_url}" if outcome.redirects and outcome.final_url else ""


class ResponseClassifier:
    """Judges the destinations of a run, which also knows the site's soft 404s and whether it is a folder."""

    def __init__(self, run: RunReader) -> None:
        self._run = run
        self._site = run.site
        self._soft_404_ids = queries.soft_404_ids(run)
        self._catch_all = catch_all_page(run.probe, run.site)
        self._catch_all_is_linked = bool(self._catch_all) and any(
            not target.sources for target in queries.targets_with_key(run, (run.probe and run.probe.final_url) or "")
        )

    def classify(self, target: Target) -> Classification:
        return classify(target.outcome, other_host=self.ends_on_other_host(target))

    def ends_on_other_host(self, target: Target) -> bool:
        final = target.outcome.final_url
        if final and target.outcome.redirects and self._site:
            return not site_contains(self._site, final)
        return not target.in_scope

    def is_soft_404(self, target: Target) -> bool:
        is_caught = reaches_catch_all(target.url, target.outcome, self._catch_all) and not self._catch_all_is_linked
        return is_caught or target.outcome.document_id in self._soft_404_ids

    def arrives(self, target: Target, finding: SiteFinding | None) -> bool:
        """Tells whether the URL, which has this finding, leads to the page that it names."""
        is_detour = finding is None or finding.kind in ("permanent-redirect", "redirect-chain")
        return is_detour and self.classify(target).state == "good"

    def finding(self, target: Target) -> SiteFinding | None:
        """Returns the destination's finding, without places."""
        fault, outcome = self._fault(target), target.outcome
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
        outcome = target.outcome
        if self._run.header.folder and target.in_scope and outcome.status in GONE_STATUSES:
            if outcome.detail and outcome.detail.startswith(NEAR_MISS):
                return Fault("broken", "No such file.", outcome.detail.removeprefix(NEAR_MISS))
            return Fault("broken", outcome.detail or "No such file.")
        if failure := _failure(outcome, self.classify(target)):
            return failure
        if outcome.unknown:
            return None
        if self.is_soft_404(target):
            like = "view that any made-up route" if urls.hash_route(target.key) else "page that any made-up path"
            return Fault("soft-404", f"HTTP {outcome.status}{_after_redirect(outcome)}, but with the {like} gets.")
        if reaches_catch_all(target.url, target.outcome, self._catch_all):
            return Fault("redirect-to-home", f"Redirects to {outcome.final_url}, as any made-up path does.")
        return _redirect(target.url, outcome, self._site)


def catch_all_page(probe: Soft404Probe | None, site: Site | None) -> str | None:
    """Returns the page that the probe was redirected to, unless that is the home page or a sign-in form."""
    if not (site and probe and probe.final_url and probe.status == 200):
        return None
    final = probe.final_url
    stayed = probe.url.rpartition("/")[2] in urls.path(final)
    return None if stayed or is_home(final, site) or is_account_route(final) else _without_query(final)


def reaches_catch_all(url: str, outcome: Outcome, catch_all: str | None) -> bool:
    final = outcome.final_url
    if not (final and outcome.redirects and _without_query(final) == catch_all):
        return False
    return urls.path(url).rstrip("/") != urls.path(final).rstrip("/")


def _without_query(url: str) -> str:
    return urls.origin(url) + urls.path(url)
