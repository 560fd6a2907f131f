"""Judges every link of a run, in one pass."""

import msgspec
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.audit.check.files import FileLocator
from link_harvest.audit.check.fragments import FragmentChecker
from link_harvest.audit.check.references import is_loaded, means_no_file, names_host
from link_harvest.audit.check.suggestions import Suggester
from link_harvest.audit.destinations import GONE_STATUSES, ResponseClassifier
from link_harvest.findings.kinds import KINDS
from link_harvest.findings.settings import FindingSettings
from link_harvest.findings.store import FindingStore, SourcePage
from link_harvest.model.findings import FindingKind, SiteFinding
from link_harvest.model.records import Occurrence
from link_harvest.store import queries
from link_harvest.store.facts import StoredDocument
from link_harvest.store.reader import RunReader

_MAX_CACHED = 250_000
_NAVIGATING_TYPES = frozenset({"link", "frame", "redirect"})


class _Destination(msgspec.Struct, frozen=True, gc=False):
    """What each link to a URL needs to know of it. A site's worth of these is cached, so it is small."""

    key: str
    fault: FindingKind | None = None
    document_id: int | None = None  # set if fragments are judged
    fragment: str | None = None
    page_id: int | None = None  # the document that stands for the page, under whichever URL
    forbidden: bool = False
    old: bool = False
    forbidden_redirect: str | None = None


class LinkChecker:
    def __init__(self, run: RunReader, settings: FindingSettings, findings: FindingStore, files: FileLocator) -> None:
        self.linked: set[int | None] = set()  # the documents that another page leads to
        self.unjudged = 0  # links in a repository that mean none of its files
        self._run = run
        self._settings = settings
        self._findings = findings
        self._files = files
        self._classifier = ResponseClassifier(run)
        self._suggestions = Suggester(run)
        self._fragments = FragmentChecker(run, files, self._suggestions)
        self._destinations: dict[str, _Destination] = {}
        self._old_host: str | None = None

    def judge(self, document: StoredDocument) -> None:
        page = SourcePage(document.url, document.observed_at, self._files.of(document.url))
        secure = document.url.startswith("https:") and not self._files.in_repository(document.url)
        rendered = document.render_reason is not None
        own_id = self._files.page_id(document.url, document.id)
        destinations, linked, has_id = self._destinations, self.linked, self._fragments.has
        for link in self._run.occurrences(document.id):
            resolved = link.resolved_url
            if resolved is None:
                if link.syntax == "malformed" and not self._is_unjudged(page.url, page, link):
                    self._report("malformed-link", link.raw_href, "A browser cannot read this as a URL.", page, link)
                continue
            url, _, fragment = resolved.partition("#")
            if rendered and fragment.startswith(("/", "!/")):
                url, fragment = resolved, ""
            to = destinations.get(url) or self._look_up(url)
            if to.page_id != own_id and link.type in _NAVIGATING_TYPES:
                linked.add(to.page_id)
            if to.fault:
                self._fault(to.fault, to.key, url, page, link)
            if fragment and to.document_id and link.type == "link" and not has_id(to.document_id, fragment):
                self._fragment(to, to.document_id, url, fragment, page, link)
            if to.forbidden or to.old or to.forbidden_redirect:
                self._host(to, url, page, link)
            if link.type == "link":
                if not link.anchor:
                    self._report("empty-anchor", to.key, KINDS["empty-anchor"].meaning, page, link)
            elif secure and url.startswith("http:") and is_loaded(link):
                url = urls.without_credentials(url)
                self._report("mixed-content", url, "An https page loads it over http.", page, link, "https" + url[4:])

    def _look_up(self, url: str) -> _Destination:
        if len(self._destinations) >= _MAX_CACHED:
            self._destinations.clear()
        forbid, old = self._settings.forbid_host, self._settings.old_hosts
        to = _Destination(
            urls.without_credentials(url),
            forbidden=bool(forbid) and urls.host_matches(url, forbid),
            old=bool(old) and urls.host_matches(url, old),
        )
        if target := queries.target_for_link(self._run, url):
            outcome, finding = target.outcome, self._classifier.finding(target)
            final = outcome.final_url if outcome.redirects else None
            arrives = finding is None or finding.kind in ("permanent-redirect", "redirect-chain")
            leaves = forbid and final and urls.host_matches(final, forbid) and not urls.host_matches(target.url, forbid)
            to = replace(
                to,
                key=url if target.key == url else target.key,
                fault=finding.kind if finding else None,
                document_id=outcome.document_id if arrives else None,
                fragment=outcome.fragment,
                page_id=self._files.page_id(outcome.final_url or url, outcome.document_id),
                forbidden_redirect=final if leaves else None,
            )
        self._destinations[url] = to
        return to

    def _fault(self, kind: FindingKind, key: str, url: str, page: SourcePage, link: Occurrence) -> None:
        if self._is_neighbour(url, link) or self._is_unjudged(url, page, link):
            return
        if self._findings.lacks(kind, key):
            target = queries.target_for_link(self._run, url)
            if target and (finding := self._classifier.finding(target)):
                is_gone = target.in_scope and (kind == "soft-404" or finding.status in GONE_STATUSES)
                if is_gone and not finding.suggestion:
                    finding = replace(finding, suggestion=self._suggestions.for_url(key, link.raw_href))
                self._findings.add(finding)
        self._findings.add_place(kind, key, page, link)

    def _is_unjudged(self, url: str, page: SourcePage, link: Occurrence) -> bool:
        unjudged = self._files.in_repository(url) and means_no_file(link, page.url, self._run.header.generated)
        self.unjudged += unjudged
        return unjudged

    def _is_neighbour(self, url: str, link: Occurrence) -> bool:
        """Written in full, a URL outside a folder's path is another site's; written as a path, it is a mistake."""
        if self._run.header.folder is None or not names_host(link.raw_href):
            return False
        return queries.is_outside_folder(self._run, url)

    def _fragment(
        self, to: _Destination, document_id: int, url: str, written: str, page: SourcePage, link: Occurrence
    ) -> None:
        written = written.partition(":~:")[0]
        fragment = written if to.fragment is None else to.fragment.partition(":~:")[0]
        if not self._fragments.is_missing(document_id, fragment) or self._is_unjudged(url, page, link):
            return
        key = f"{to.key}#{written}"
        if self._findings.lacks("missing-fragment", key) and (target := queries.target_for_link(self._run, url)):
            self._findings.add(self._fragments.finding(key, target, fragment))
        self._findings.add_place("missing-fragment", key, page, link)

    def _host(self, to: _Destination, url: str, page: SourcePage, link: Occurrence) -> None:
        if to.forbidden_redirect:
            self._report(
                "forbidden-host", to.key, f"Redirects to a forbidden host: {to.forbidden_redirect}.", page, link
            )
        # On the staging host itself, a relative link is as it should be.
        if not names_host(link.raw_href) and urls.origin(url) == urls.origin(page.url):
            return
        _, host, rest = urls.split(url)
        if to.forbidden:
            self._report("forbidden-host", urls.without_credentials(url), f"{host} is forbidden.", page, link, rest)
        if to.old:
            self._old_host = self._old_host or urls.origin(url) + "/"
            self._report("old-host", self._old_host, f"Links still name the old host, {host}.", page, link)

    def _report(
        self,
        kind: FindingKind,
        url: str,
        message: str,
        page: SourcePage,
        link: Occurrence,
        suggestion: str | None = None,
    ) -> None:
        if self._findings.lacks(kind, url):
            severity = KINDS[kind].severity
            self._findings.add(
                SiteFinding(kind=kind, severity=severity, url=url, message=message, suggestion=suggestion)
            )
        self._findings.add_place(kind, url, page, link)
