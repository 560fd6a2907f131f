"""Works out where a faulty link should lead, and whether that is certain enough to edit the file."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from link_harvest import urls
from link_harvest.audit.check.context import RunContext
from link_harvest.audit.check.references import names_host, needs_file
from link_harvest.audit.fix.rewriting import rewrite, with_fragment, written_path
from link_harvest.findings.settings import FindingSettings
from link_harvest.model.findings import SiteFinding
from link_harvest.model.outcomes import GONE_STATUSES
from link_harvest.model.records import Occurrence
from link_harvest.model.sources import ROLES
from link_harvest.sites.names import PLACEHOLDER_SITE
from link_harvest.sites.repository import REPOSITORY_SITE
from link_harvest.store import queries
from link_harvest.store.facts import StoredDocument, Target

if TYPE_CHECKING:
    from link_harvest.audit.fix.moves import FileFinder
    from link_harvest.audit.fix.redirects import RedirectJudge


class Correction(NamedTuple):
    """A better destination for a link. A part that is None stays as it is."""

    url: str | None
    fragment: str | None
    is_certain: bool
    keeps_query: bool = True  # false for a redirect, which shows the query that is wanted
    doubt: str | None = None  # why a move or a redirect falls short of being certain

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
        if self._context.site.shown_root is None:
            return None
        from link_harvest.audit.fix.moves import FileFinder

        return FileFinder(self._context, self._context.site.shown_root)

    @cached_property
    def _redirects(self) -> "RedirectJudge":
        from link_harvest.audit.fix.redirects import RedirectJudge

        return RedirectJudge(self._run, self._context.classifier)

    @property
    def blind_spot(self) -> str | None:
        """The reason why moved files may have gone unseen."""
        return self._finder.blind_spot if self._destinations and self._finder else None

    @property
    def depends_on_page(self) -> bool:
        """Whether one URL may need another correction on each page, as it does where the pages have a history."""
        return not self._context.site.is_remote

    def destination(self, finding: SiteFinding, target: Target, page: StoredDocument, link: Occurrence) -> Correction:
        """Corrects the URL that has the finding."""
        written = link.raw_href.partition("#")[0], link.type, link.attribute
        key = target.id, finding.kind, written, page.id if self.depends_on_page else None
        if key not in self._destinations:
            self._destinations[key] = self._destination(finding, target, page, link)
        return self._destinations[key]

    def _destination(self, finding: SiteFinding, target: Target, page: StoredDocument, link: Occurrence) -> Correction:
        if finding.kind in ("permanent-redirect", "redirect-chain"):
            doubt = self._redirects.doubt(target, link)
            return Correction(finding.suggestion, None, not doubt, False, doubt)
        if not (target.in_scope and (finding.kind in ("soft-404", "wrong-type") or finding.status in GONE_STATUSES)):
            return Correction(None, None, False)
        if self._finder and (meant := self._finder.meant(page, link)):
            return Correction(meant.url, None, not meant.doubt, doubt=meant.doubt)
        url = finding.suggestion or self._context.suggester.for_url(
            finding.url, link.raw_href, as_file=needs_file(link, page)
        )
        return Correction(url, None, url is not None and not self._finder and url.lower() == finding.url.lower())

    def correct(self, page: StoredDocument, link: Occurrence) -> Correction:
        """Corrects a link's URL and its fragment together, so that one edit leaves nothing more to fix."""
        url, _, fragment = (link.resolved_url or "").partition("#")
        target = queries.target_for_link(self._run, url)
        finding = target and self._context.classifier.finding(target, as_file=needs_file(link, page))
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

    def strays(self) -> Iterator[tuple[StoredDocument, Occurrence, Correction]]:
        """Yields the links that work but were written for another document. This looks at every link's history."""
        if not self._finder or "broken" in self._settings.ignore:
            return
        for page in map(self._run.document, queries.documents_with_records(self._run)):
            for link in self._run.references(page.id):
                url, href = link.resolved_url, link.raw_href
                if not (url and link.internal and written_path(href)) or link.ignored:
                    continue
                meant = self._finder.meant_instead(page, link)
                if meant and not self._settings.ignores_url(url, self._context.short_form(url), href):
                    target = queries.target_for_link(self._run, urls.without_fragment(url))
                    if target and not self._context.classifier.finding(target):
                        yield page, link, Correction(meant.url, None, not meant.doubt, doubt=meant.doubt)

    def write(self, page: StoredDocument, link: Occurrence, correction: Correction) -> str | None:
        """Returns the corrected link as its page should write it."""
        text = written = link.raw_href.strip()
        is_resolved_by_tree = page.facts.source and (
            page.facts.source.generator or names_host(text) or link.attribute in ROLES
        )
        if (
            is_resolved_by_tree
            and correction.url
            and correction.url.startswith(urls.WEB_SCHEMES)
            and self._context.site.part(correction.url).tree
        ):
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
