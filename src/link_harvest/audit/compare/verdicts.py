"""One address's verdict, from what the new site answered."""

from link_harvest import urls
from link_harvest.audit.compare.old_urls import OldUrl, spelling_free
from link_harvest.audit.compare.redirect_map import GONE_STATUSES
from link_harvest.audit.compare.side import ComparedSite, answered
from link_harvest.audit.compare.soft404 import NO_FILE, NOT_FOUND
from link_harvest.crawl.scope import site_contains
from link_harvest.model.comparison import Verdict
from link_harvest.model.outcomes import Redirect, SkipReason
from link_harvest.page.policies.accounts import is_account_route
from link_harvest.store.facts import Outcome, Target

Ruling = tuple[Verdict, str]

_PERMANENT = (301, 308)
_TURNED_AWAY = {401: "Give --auth or --header.", 407: "Sign in to the proxy.", 408: "", 429: "Lower --rate.", 503: ""}
_WHY_SKIPPED: dict[SkipReason, str] = {
    "robots": "robots.txt does not allow it. If the site is yours, add --ignore-robots.",
    "excluded": "--exclude bars it.",
    "trap": "the URL is too long, or repeats a path segment.",
    "action": "it looks like an action, such as signing out. To request it, add --follow-actions.",
    "refused-address": "its host has a private address. To reach it, add --allow-host.",
    "external": "it is on another host.",
    "max-pages": "--max-pages was reached. Raise it.",
    "interrupted": "the run was interrupted.",
}


class VerdictAssigner:
    def __init__(self, old: ComparedSite, new: ComparedSite, emptied: dict[str, str]) -> None:
        self._old, self._new, self._emptied = old, new, emptied

    def of(self, address: OldUrl, target: Target | None) -> Ruling:
        if target is None:
            return "unknown", "The stored run of NEW never asked for this address. Compare with the site itself."
        return (
            self._unanswered(address, target.outcome)
            or self._misled(address, target)
            or self._by_route(address, target.outcome)
        )

    def _unanswered(self, address: OldUrl, answer: Outcome) -> Ruling | None:
        status = answer.status or 0
        way = f"Redirects to {self._shown(answer.final_url)}, which gives" if answer.redirects else "Gives"
        if answer.skipped:
            return "unknown", f"Not {'followed' if answer.redirects else 'asked'}: {_WHY_SKIPPED[answer.skipped]}"
        if answer.error == "redirect-loop":
            return "redirect-loop", "The redirects never arrive at a page."
        if answer.challenge:
            return "unknown", "A bot check stands in front of the page."
        if status in _TURNED_AWAY:
            return "unknown", f"{way} HTTP {status}, which says nothing of the page. {_TURNED_AWAY[status]}".rstrip()
        if answer.unread == "shell":
            return "unknown", "The page stayed empty, as scripts did not build it. Use a working browser."
        if answered(answer):
            return None
        if answer.error:
            cause = f"{answer.error} ({answer.detail})" if answer.detail else answer.error
            if answer.redirects and answer.error == "dns":
                return "lost", f"Redirects to a host that cannot be found: {cause}."
            return "unknown", f"No usable answer{' after a redirect' * bool(answer.redirects)}: {cause}."
        if address.row and address.row.status in GONE_STATUSES and status in GONE_STATUSES:
            return "removed", f"{way} HTTP {status}, as line {address.row.line} of the map intends."
        return "lost", f"{way} HTTP {status}."

    def _misled(self, address: OldUrl, target: Target) -> Ruling | None:
        answer, row = target.outcome, address.row
        end = answer.final_url or address.new_url
        way = f"Redirects to {self._shown(end)}" if answer.redirects else "Answers with no redirect"
        gives = self._emptied.get(address.old_url)
        if self._new.answers.is_soft_404(target):
            gives = "the page that any unknown path gets"
        elif gives not in (None, NO_FILE, NOT_FOUND) and answer.unread == "scripted":
            return "unknown", "Its text is not there without scripts, and it was not rendered. Add --render always."
        if gives:
            return "soft-404", f"{way + ', which gives' if answer.redirects else 'Gives'} HTTP 200, but {gives}."
        if address.expected_url and _arrives(address, answer):
            return None
        if answer.redirects and not self._ended_there_before(address, end):
            if self._new.is_home(end):
                return "redirect-to-home", "Redirects to the home page, which search engines take as gone."
            if is_account_route(end) and answer.redirects[-1].status not in _PERMANENT:
                return "unknown", f"{way}, which asks to sign in. Give --storage-state, --auth or --header."
            if self._new.is_catch_all_redirect(target):
                return "redirect-to-home", f"{way}, as any unknown path does."
        if row and address.expected_url:
            return "wrong-target", f"{way}, but line {row.line} of the map says {self._shown(address.expected_url)}."
        if row and row.status in GONE_STATUSES:
            return "wrong-target", f"{way}, but line {row.line} of the map says that it is removed."
        if self._old.holds(end) and not site_contains(self._new.site, end):
            return "wrong-target", f"{way}, on the old host: it never reaches the new site."
        return None

    def _ended_there_before(self, address: OldUrl, end: str) -> bool:
        was = (address.before.final_url if address.before else None) or address.old_url
        if self._new.is_home(end):
            return self._old.is_home(was) or self._old.is_home(address.old_url)
        return was.partition("?")[0].removeprefix(self._old.root) == end.partition("?")[0].removeprefix(self._new.root)

    def _by_route(self, address: OldUrl, answer: Outcome) -> Ruling:
        hops, end = answer.redirects, self._shown(answer.final_url)
        if not hops:
            return "kept", "Answers at the same address."
        meant = (*_PERMANENT, address.row.status if address.row else None)
        temporary = next((hop.status for hop in hops if hop.status not in meant), None)
        if len(hops) == 1 and not temporary:
            return "redirected", f"Redirects to {end}."
        if address.before and _route(address.before, self._old.root) == _route(answer, self._new.root):
            return "kept", f"Redirects to {end}, just as on the old site."
        if temporary:
            how = "by a meta refresh or a script" if temporary < 300 else f"with HTTP {temporary}"
            return "temporary-redirect", f"Redirects to {end} {how}. A move should use 301 or 308."
        return "redirect-chain", f"Takes {len(hops)} redirects to reach {end}. Send it there in one."

    def _shown(self, url: str | None) -> str:
        return urls.split(url)[2] if url and urls.origin(url) == urls.origin(self._new.root) else url or ""


def _arrives(address: OldUrl, answer: Outcome) -> bool:
    """Whether the way leads through the map's target. A server may add a slash to it, or pass the query on."""
    way = [*(hop.url for hop in answer.redirects[1:]), answer.final_url or ""]
    goal = address.expected_url or ""
    passed_on = urls.without_fragment(address.new_url).partition("?")[2]
    goals = {_plain(goal)}
    if passed_on and "?" not in goal:
        goals.add(_plain(f"{urls.without_fragment(goal)}?{passed_on}"))
    return not goals.isdisjoint(map(_plain, way))


def _plain(url: str) -> str:
    return spelling_free(urls.display_form(url))


def _route(answer: Outcome, root: str) -> list[Redirect]:
    steps = (*answer.redirects, Redirect(answer.final_url or "", 200))
    return [Redirect(step.url.removeprefix(root), step.status) for step in steps]
