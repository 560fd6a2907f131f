"""Decides an old URL's verdict from the new site's responses."""

from link_harvest import urls
from link_harvest.assess.places import site_contains
from link_harvest.audit.compare.content import PageContent
from link_harvest.audit.compare.old_urls import OldUrl, normalised
from link_harvest.audit.compare.redirect_map import is_removal
from link_harvest.audit.compare.side import ComparedSite, succeeded
from link_harvest.audit.compare.soft404 import CERTAIN, NOT_FOUND_PAGE
from link_harvest.audit.coverage import describe_cause
from link_harvest.model.comparison import Verdict
from link_harvest.model.outcomes import PERMANENT_STATUSES, Outcome, Redirect, SkipReason
from link_harvest.store.facts import Target
from link_harvest.text.redirects_file import RedirectRule

Decision = tuple[Verdict, str]

_REMOVED_STATUSES = {404, 410, 451}  # one does as well as another
_SOFT_404S = {"not-found": NOT_FOUND_PAGE, "parked": "the page of a parked domain"}
_FIXES = {401: " Give --auth or --header.", 407: " Sign in to the proxy.", 429: " Lower --rate."}
_WHY_SKIPPED: dict[SkipReason, str] = {
    "robots": "robots.txt does not allow it. If the site is yours, add --ignore-robots.",
    "excluded": "--exclude bars it.",
    "trap": "the URL is too long, or repeats a path segment.",
    "action": "it looks like an action, such as signing out. To request it, add --follow-actions.",
    "refused-address": "its host has a private address. To reach it, add --allow-host.",
    "external": "it is on another host.",
    "max-pages": "--max-pages was reached. Raise it.",
    "unavailable": "the site had stopped responding.",
    "local-error": "this machine ran out of file descriptors, ports or memory.",
    "served-by-host": "only the host serves it, which a folder cannot show. Compare with the deployed site.",
    "interrupted": "the run was interrupted.",
}


class VerdictAssigner:
    """Decides from the failure, then from the destination and its content, then from the redirects."""

    def __init__(self, old: ComparedSite, new: ComparedSite) -> None:
        self._old, self._new = old, new

    def of(self, entry: OldUrl, target: Target | None, content: PageContent) -> Decision:
        if target is None:
            return "unknown", "The stored run of NEW never requested this URL. Compare with the site itself."
        return (
            self._failure(entry, target)
            or self._soft_404(target, content)
            or self._wrong_destination(entry, target, content)
            or self._by_route(entry, target.outcome)
        )

    def _failure(self, entry: OldUrl, target: Target) -> Decision | None:
        response = target.outcome
        status, result = response.status or 0, self._new.responses.assess(target)
        way, row = self._gives(response), entry.row
        if row and is_removal(row) and (status == row.status or {status, row.status} <= _REMOVED_STATUSES):
            return "removed", f"{way} HTTP {status}, as line {row.line} of the map intends."
        if response.unknown:
            return "unknown", describe_cause(response.unknown)
        if response.skipped:
            why = _WHY_SKIPPED[response.skipped]
            return "unknown", f"Not {'followed' if response.redirects else 'requested'}: {why}"
        if result.reason == "redirect-loop":
            return "redirect-loop", "The redirects never arrive at a page."
        if result.reason == "challenge":
            return "unknown", "A bot challenge stands in front of the page."
        if response.unread == "shell":
            return "unknown", "The page stayed empty, as scripts did not build it. Use a working browser."
        if succeeded(response):
            return None
        if response.error:
            cause = f"{response.error} ({response.detail})" if response.detail else response.error
            if response.redirects and response.error == "dns":
                return "lost", f"Redirects to a host that cannot be found: {cause}."
            return "unknown", f"No usable response{' after a redirect' * bool(response.redirects)}: {cause}."
        if result.state == "unknown" or result.reason == "unavailable":
            return "unknown", f"{way} HTTP {status}, which says nothing of the page.{_FIXES.get(status, '')}"
        return "lost", f"{way} HTTP {status}."

    def _soft_404(self, target: Target, content: PageContent) -> Decision | None:
        gives, (state, reason) = content.stand_in, self._new.responses.assess(target)
        if state == "unknown":
            return None
        if self._new.responses.is_soft_404(target):
            gives = _SOFT_404S.get(reason, "the page that any unknown path gets")
        elif gives and gives not in CERTAIN and target.outcome.unread == "scripted":
            return "unknown", "Its text is not there without scripts, and it was not rendered. Add --render always."
        return ("soft-404", f"{self._gives(target.outcome)} HTTP 200, but {gives}.") if gives else None

    def _wrong_destination(self, entry: OldUrl, target: Target, content: PageContent) -> Decision | None:
        response, row = target.outcome, entry.row
        end = response.final_url or entry.new_url
        way = f"Redirects to {self._shown(end)}" if response.redirects else "Responds with no redirect"
        if entry.expected_url and _arrives(entry, response):
            return None
        if response.redirects and not self._ended_there_before(entry, end):
            if self._new.is_home(end):
                return "redirect-to-home", "Redirects to the home page, which search engines take as gone."
            was_the_form = entry.before and entry.before.stand_in == "sign-in" and not entry.before.redirects
            if self._new.responses.assess(target).state == "unknown" and not was_the_form:
                return "unknown", f"{way}, which asks to sign in. Give --storage-state, --auth or --header."
            if self._new.is_catch_all_redirect(target):
                return "redirect-to-home", f"{way}, as any unknown path does."
        if row and entry.expected_url and not self._is_shadowed(row, entry.expected_url, response):
            return "wrong-target", f"{way}, but line {row.line} of the map says {self._shown(entry.expected_url)}."
        if row and is_removal(row):
            return "wrong-target", f"{way}, but line {row.line} of the map says HTTP {row.status}."
        if self._old.holds(end) and not site_contains(self._new.site, end):
            return "wrong-target", f"{way}, on the old host: it never reaches the new site."
        if content.other_page:
            return "wrong-page", f"{self._gives(response)} {content.other_page}."
        return None

    def _is_shadowed(self, row: RedirectRule, expected_url: str, response: Outcome) -> bool:
        """Tells whether a page rightly wins over an unforced pattern, which would send it nowhere or round again."""
        if response.redirects or row.forced or not row.is_pattern:
            return False
        return self._new.page_at(expected_url) is None or row.apply(expected_url) is not None

    def _gives(self, response: Outcome) -> str:
        return f"Redirects to {self._shown(response.final_url)}, which gives" if response.redirects else "Gives"

    def _ended_there_before(self, entry: OldUrl, end: str) -> bool:
        was = (entry.before.final_url if entry.before else None) or entry.old_url
        if self._new.is_home(end):
            return self._old.is_home(was) or self._old.is_home(entry.old_url)
        return was.partition("?")[0].removeprefix(self._old.root) == end.partition("?")[0].removeprefix(self._new.root)

    def _by_route(self, entry: OldUrl, response: Outcome) -> Decision:
        hops, end = response.redirects, self._shown(response.final_url)
        if not hops:
            return "kept", "Works at the same URL."
        meant = (*PERMANENT_STATUSES, entry.row.status if entry.row else None)
        temporary = next((hop.status for hop in hops if hop.status not in meant), None)
        if len(hops) == 1 and not temporary:
            return "redirected", f"Redirects to {end}."
        if entry.before and _route(entry.before, self._old.root) == _route(response, self._new.root):
            return "kept", f"Redirects to {end}, just as on the old site."
        if temporary:
            how = "by a meta refresh or a script" if temporary < 300 else f"with HTTP {temporary}"
            return "temporary-redirect", f"Redirects to {end} {how}. A move should use 301 or 308."
        return "redirect-chain", f"Takes {len(hops)} redirects to reach {end}. Send it there in one."

    def _shown(self, url: str | None) -> str:
        return urls.split(url)[2] if url and urls.origin(url) == urls.origin(self._new.root) else url or ""


def _arrives(entry: OldUrl, response: Outcome) -> bool:
    """Tells whether the redirects lead through the map's target. A server may add a slash, or pass the query on."""
    way = [*(hop.url for hop in response.redirects[1:]), response.final_url or ""]
    goal = entry.expected_url or ""
    passed_on = urls.without_fragment(entry.new_url).partition("?")[2]
    goals = {_plain(goal)}
    if passed_on and "?" not in goal:
        goals.add(_plain(f"{urls.without_fragment(goal)}?{passed_on}"))
    return not goals.isdisjoint(map(_plain, way))


def _plain(url: str) -> str:
    return normalised(urls.display_form(url))


def _route(response: Outcome, root: str) -> list[Redirect]:
    steps = (*response.redirects, Redirect(response.final_url or "", 200))
    return [Redirect(step.url.removeprefix(root), step.status) for step in steps]
