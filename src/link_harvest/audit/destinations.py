"""What is wrong with a destination's answer, whoever links to it."""

from http import HTTPStatus
from itertools import takewhile

from link_harvest import urls
from link_harvest.crawl.scope import is_home, may_mean_home, site_contains
from link_harvest.findings.kinds import KINDS
from link_harvest.model.findings import FindingKind, SiteFinding
from link_harvest.page.policies.accounts import is_account_route
from link_harvest.retrieve.folder.site import NEAR_MISS
from link_harvest.store import queries
from link_harvest.store.facts import Target
from link_harvest.store.reader import RunReader

_PERMANENT = (301, 308)
_TURNED_AWAY = (401, 429)
_TURNED_AWAY_ELSEWHERE = (403, 999)
_FAILURES = {
    "timeout": "No answer in time",
    "dns": "The host name is unknown",
    "connection": "The connection failed",
    "tls": "The secure connection failed",
    "too-large": "Too large to read",
    "redirect-loop": "The redirects never end",
    "bad-response": "The answer cannot be read",
}


class ResponseClassifier:
    def __init__(self, run: RunReader) -> None:
        self._run = run
        self._site = run.site
        self._soft = queries.soft_404_ids(run)
        self._sink = self._where_unknown_paths_go()
        self._sink_is_linked = bool(self._sink) and any(
            not target.sources for target in queries.targets_with_key(run, (run.probe and run.probe.final_url) or "")
        )

    def _where_unknown_paths_go(self) -> str | None:
        """The page that the made-up path was sent to, unless that is the home page or a sign-in form."""
        probe, site = self._run.probe, self._site
        if not (site and probe and probe.final_url and probe.status == HTTPStatus.OK):
            return None
        final = probe.final_url
        stayed = probe.url.rpartition("/")[2] in urls.path(final)
        return None if stayed or is_home(final, site) or is_account_route(final) else _address(final)

    def is_soft_404(self, target: Target) -> bool:
        return target.outcome.document_id in self._soft or (self._sank(target) and not self._sink_is_linked)

    def finding(self, target: Target) -> SiteFinding | None:
        """Still without its places."""
        verdict = self._failure(target) or self._detour(target)
        if verdict is None:
            return None
        (kind, message, suggestion), answer = verdict, target.outcome
        return SiteFinding(
            kind=kind,
            severity=KINDS[kind].severity,
            url=target.key,
            status=answer.status,
            error=answer.error,
            message=message,
            redirects=list(answer.redirects),
            suggestion=suggestion,
        )

    def _failure(self, target: Target) -> tuple[FindingKind, str, str | None] | None:
        answer = target.outcome
        after = f" after a redirect to {answer.final_url}" if answer.redirects and answer.final_url else ""
        if answer.skipped == "robots":
            return "blocked", f"Not verified: {answer.detail or 'robots.txt disallows it'}.", None
        if answer.error:
            says_more = answer.detail and answer.error != "dns"
            words = _FAILURES[answer.error] + after + (f": {answer.detail}".rstrip(".") if says_more else "") + "."
            return "redirect-loop" if answer.error == "redirect-loop" else "broken", words, None
        if answer.challenge:
            return "blocked", f"Not verified: a bot check stands in the way{after}.", None
        if answer.status in _TURNED_AWAY or (answer.status in _TURNED_AWAY_ELSEWHERE and self._is_elsewhere(target)):
            return "blocked", f"Not verified: HTTP {answer.status}{after}.", None
        if answer.failing:
            meant = answer.detail.removeprefix(NEAR_MISS) if answer.detail and NEAR_MISS in answer.detail else None
            is_file = self._run.header.folder and target.in_scope and answer.status == HTTPStatus.NOT_FOUND
            return "broken", "No such file." if is_file else f"HTTP {answer.status}{after}.", meant
        if self.is_soft_404(target):
            like = "view that any made-up route" if urls.hash_route(target.key) else "page that any made-up path"
            return "soft-404", f"HTTP {answer.status}{after}, but with the {like} gets.", None
        return None

    def _detour(self, target: Target) -> tuple[FindingKind, str, str | None] | None:
        answer = target.outcome
        final = answer.final_url
        # A hop that comes back with a cookie, or that a script makes, is nothing that a link could avoid.
        hops = [hop for hop in answer.redirects if hop.url != final and hop.status != HTTPStatus.OK]
        if not hops or final is None:
            return None
        if self._sank(target):
            return "redirect-to-home", f"Redirects to {final}, as any made-up path does.", None
        if self._leads_home(target.url, final):
            return "redirect-to-home", f"Redirects to the home page, {final}.", None
        lasting = len(list(takewhile(lambda hop: hop.status in _PERMANENT, hops)))
        arrival = f"{final}#{answer.fragment}" if answer.fragment else final
        better = [*(hop.url for hop in hops), arrival][lasting] if lasting else None
        if len(hops) > 1:
            return "redirect-chain", f"{len(hops)} redirects lead to {final}.", better
        return ("permanent-redirect", f"Moved for good ({hops[0].status}).", better) if better else None

    def _sank(self, target: Target) -> bool:
        final = target.outcome.final_url
        if not (self._sink and final and target.outcome.redirects):
            return False
        return _address(final) == self._sink and urls.path(target.url).rstrip("/") != urls.path(final).rstrip("/")

    def _leads_home(self, url: str, final: str) -> bool:
        """A short link that leads to another site's home page does what it was made for."""
        site = self._site
        if site is None or may_mean_home(url, site) or "?" in final or not is_home(final, site):
            return False
        return urls.hostname(url).removeprefix("www.") == urls.hostname(final).removeprefix("www.")

    def _is_elsewhere(self, target: Target) -> bool:
        final = target.outcome.final_url
        if final and target.outcome.redirects and self._site:
            return not site_contains(self._site, final)
        return not target.in_scope


def _address(url: str) -> str:
    return urls.origin(url) + urls.path(url)
