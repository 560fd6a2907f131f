"""Works out where a faulty link should lead, and whether that is certain enough to edit the file."""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from link_harvest import urls
from link_harvest.assess.places import ERROR_PAGE, is_home
from link_harvest.audit.check.context import RunContext
from link_harvest.audit.fix.rewriting import rewrite, site_name, with_fragment
from link_harvest.findings.settings import FindingSettings
from link_harvest.model.findings import SiteFinding
from link_harvest.model.outcomes import GONE_STATUSES, PERMANENT_STATUSES
from link_harvest.model.records import Occurrence
from link_harvest.page.policies.accounts import is_account_route
from link_harvest.retrieve.folder.repository import REPOSITORY_SITE
from link_harvest.retrieve.folder.site import PLACEHOLDER_SITE
from link_harvest.store import queries
from link_harvest.store.facts import StoredDocument, Target
from link_harvest.text.words import SAYS_NOT_FOUND

if TYPE_CHECKING:
    from link_harvest.audit.fix.moves import FileFinder


class Correction(NamedTuple):
    """A better destination for a link. A part that is None stays as it is."""

    url: str | None
    fragment: str | None
    is_certain: bool
    keeps_query: bool = True  # false for a redirect, which shows the query that is wanted

    def applied_to(self, written: str, link: Occurrence, page: StoredDocument) -> str:
        """Corrects a link that a browser resolves."""
        if self.url and link.resolved_url:
            base = page.facts.base_url or page.url
            written = rewrite(written, link.resolved_url, self.url, base, keep_query=self.keeps_query)
        return with_fragment(written, self.fragment) if self.fragment else written


class Corrector:
    """Finds the text that should replace a faulty link."""

    def __init__(self, context: RunContext, settings: FindingSettings) -> None:
        self._context = context
        self._run = context.run
        self._settings = settings
        self._destinations: dict[object, Correction] = {}  # many pages have the same link

    @cached_property
    def _finder(self) -> "FileFinder | None":
        if self._run.header.folder is None:
            return None
        from link_harvest.audit.fix.moves import FileFinder

        return FileFinder(self._context, self._run.header.folder)

    def depends_on(self, page: StoredDocument) -> bool:
        """Tells whether a URL may need another correction on this page than on others."""
        return bool(page.facts.source or (self._finder and self._finder.was_moved(page)))

    def destination(self, finding: SiteFinding, target: Target, page: StoredDocument, link: Occurrence) -> Correction:
        """Corrects the URL that has the finding."""
        key = target.id, link.raw_href.partition("#")[0], link.attribute, page.id if self.depends_on(page) else None
        if key not in self._destinations:
            self._destinations[key] = self._destination(finding, target, page, link)
        return self._destinations[key]

    def _destination(self, finding: SiteFinding, target: Target, page: StoredDocument, link: Occurrence) -> Correction:
        if finding.kind in ("permanent-redirect", "redirect-chain"):
            return Correction(finding.suggestion, None, self._has_moved_for_certain(target, link), False)
        if not (target.in_scope and (finding.kind == "soft-404" or finding.status in GONE_STATUSES)):
            return Correction(None, None, False)
        if self._finder and (url := self._finder.meant_url(page, link)):
            return Correction(url, None, True)
        url = finding.suggestion or self._context.suggester.for_url(finding.url, link.raw_href)
        return Correction(url, None, url is not None and not self._finder and url.lower() == finding.url.lower())

    def correct(self, page: StoredDocument, link: Occurrence) -> Correction:
        """Corrects a link's URL and its fragment together, so that one edit leaves nothing more to fix."""
        url, _, fragment = (link.resolved_url or "").partition("#")
        target = queries.target_for_link(self._run, url)
        finding = target and self._context.classifier.finding(target)
        moved = Correction(None, None, True)
        if target and finding and finding.kind not in self._settings.ignore:
            moved = self.destination(finding, target, page, link)
            wanted, own_origin = moved.url, urls.origin(target.url) + "/"
            if wanted and wanted.startswith(own_origin):  # a link to an --alias keeps its host
                moved = moved._replace(url=urls.origin(url) + urls.split(wanted)[2])
            if wanted and finding.kind in ("broken", "soft-404"):
                target = next(queries.targets_with_key(self._run, wanted), None)
        meant = self._fragment(target, fragment, page) if target and link.type == "link" else None
        is_case = meant is not None and unquote(meant).casefold() == unquote(fragment).casefold()
        if moved.url and moved.is_certain:
            return moved._replace(fragment=meant if is_case else None)
        if is_case and finding and finding.kind in ("permanent-redirect", "redirect-chain"):
            return Correction(None, meant, True)
        return moved._replace(fragment=meant, is_certain=is_case and not moved.url)

    def write(self, page: StoredDocument, link: Occurrence, correction: Correction) -> str | None:
        """Returns the corrected link as its page should write it."""
        text = written = link.raw_href.strip()
        has_generator = page.facts.source and page.facts.source.generator
        if has_generator and correction.url and self._context.files.in_repository(correction.url):
            text = (self._finder and self._finder.write(page, link, correction.url)) or ""
            correction = correction._replace(url=None)
        text = text and correction.applied_to(text, link, page)
        return text if text and text != written and not text.startswith((PLACEHOLDER_SITE, REPOSITORY_SITE)) else None

    def _fragment(self, target: Target, fragment: str, page: StoredDocument) -> str | None:
        """Returns the id that a missing fragment probably means."""
        fragments, outcome = self._context.fragments, target.outcome
        if (
            not fragment
            or outcome.document_id is None
            or outcome.fragment
            or "missing-fragment" in self._settings.ignore
        ):
            return None
        if fragments.status(outcome.document_id, fragment, page.facts.source) != "missing":
            return None
        return (fragments.finding(target.key, target, fragment).suggestion or "").partition("#")[2] or None

    def _has_moved_for_certain(self, target: Target, link: Occurrence) -> bool:
        outcome, site = target.outcome, self._run.site
        final = outcome.final_url
        if not final or not site or outcome.cached or not 200 <= (outcome.status or 0) < 300:
            return False
        # Another spelling, such as one with a dropped parameter, may lead elsewhere.
        if urls.split(urls.without_fragment(link.resolved_url or ""))[2] != urls.split(target.url)[2]:
            return False
        if any(
            hop.status not in PERMANENT_STATUSES or site_name(hop.url) != site_name(final) for hop in outcome.redirects
        ):
            return False
        is_downgrade = target.url.startswith("https:") and not final.startswith("https:")
        adds_query = not _query_pairs(final) <= _query_pairs(target.url)
        facts = self._run.document(outcome.document_id).facts if outcome.document_id else None
        is_wall = is_account_route(final) or (facts and (facts.wall or facts.obstacle in ("consent", "challenge")))
        is_error = ERROR_PAGE.search(urls.path(final)) or (facts and SAYS_NOT_FOUND.search(facts.title or ""))
        return not (is_downgrade or adds_query or is_wall or is_error or is_home(final, site))


def _query_pairs(url: str) -> set[str]:
    return set(url.partition("?")[2].split("&")) - {""}
