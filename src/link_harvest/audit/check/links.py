"""Judges every link of a run, in one pass."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote

import msgspec
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.audit.check.contacts import contact_fault
from link_harvest.audit.check.context import RunContext
from link_harvest.audit.check.external_fragments import has_fragment
from link_harvest.audit.check.fragments import FragmentStatus
from link_harvest.audit.check.references import is_loaded, names_host, needs_file
from link_harvest.findings.doubts import DOUBTS
from link_harvest.findings.kinds import KINDS
from link_harvest.findings.settings import FindingSettings
from link_harvest.findings.store import FindingStore
from link_harvest.model.findings import FindingKind, SiteFinding
from link_harvest.model.outcomes import GONE_STATUSES
from link_harvest.model.records import Occurrence
from link_harvest.model.sources import Doubt
from link_harvest.page.heading_routes import heading_joint, split_heading
from link_harvest.store import queries
from link_harvest.store.facts import StoredDocument, Target

_MAX_CACHED = 250_000
_NAVIGATING_TYPES = frozenset({"link", "frame", "redirect"})


class _Destination(msgspec.Struct, frozen=True, gc=False):
    """The facts that judge a link to a URL. One is cached for each URL, so it is small."""

    key: str
    fault: FindingKind | None = None
    is_gone: bool = False
    is_web_page: bool = False
    document_id: int | None = None  # set if fragments are judged
    fragment: str | None = None
    is_external: bool = False
    page_id: int | None = None  # the document that stands for the page, under whichever URL
    forbidden: bool = False
    old: bool = False
    forbidden_redirect: str | None = None

    @property
    def is_suspect(self) -> bool:
        return bool(self.fault or self.forbidden or self.old or self.forbidden_redirect)


class _PageLink(NamedTuple):
    page: StoredDocument
    position: int
    record: Occurrence


# Gives a destination's finding its suggestion, when its first link is found.
Suggest = Callable[[SiteFinding, Target, StoredDocument, Occurrence], SiteFinding]


class LinkChecker:
    """Judges each reference of a run's pages, and stores the findings."""

    def __init__(
        self, context: RunContext, settings: FindingSettings, findings: FindingStore, suggest: Suggest
    ) -> None:
        self.linked: set[int | None] = set()  # the documents that another page leads to
        self.doubts: Counter[Doubt] = Counter()  # the links that were not judged, by the reason
        self.source_doubts: Counter[Doubt] = Counter()  # those of them in a repository's files
        self.source_links = 0  # all that are internal there
        self.ignored = 0
        self.ignored_urls: set[str] = set()
        self._context = context
        self._run = context.run
        self._settings = settings
        self._findings = findings
        self._suggest = suggest
        self._excluded = [re.compile(pattern) for pattern in self._run.header.options.get("exclude", ())]
        self._destinations: dict[str, _Destination] = {}
        self._document = lru_cache(maxsize=1000)(self._run.document)
        self._old_host: str | None = None

    def judge(
        self, page: StoredDocument, links: Iterable[tuple[int, Occurrence]], ignored_in_sources: Collection[int] = ()
    ) -> None:
        """Judges links, each with its index on the page. Most are good, and a good one costs no call of ours."""
        has_id = self._context.fragments.has
        secure = page.url.startswith("https:") and self._context.site.part(page.url).is_browsed
        rendered = page.render_reason is not None
        own_id = self._context.twins.get(page.id, page.id)
        destinations, has_patterns = self._destinations, bool(self._settings.ignore_url)
        linked = set() if page.facts.source else self.linked  # no visitor finds a page through llms.txt
        is_source = not self._context.site.part(page.url).is_browsed
        for position, link in links:
            resolved = link.resolved_url
            is_marked = link.ignored or position in ignored_in_sources
            is_ignored = (is_marked or has_patterns) and self._is_ignored(link, is_marked=is_marked)
            self.source_links += is_source and not is_ignored and (link.internal or link.syntax == "no-base")
            if resolved is None or (link.syntax and link.type != "link"):
                if not is_ignored:
                    self._judge_syntax(_PageLink(page, position, link))
                continue
            url, _, fragment = resolved.partition("#")
            joint = "#"
            if rendered and fragment.startswith(("/", "!/")):
                url, fragment, joint = self._split_route(resolved, page)
            to = destinations.get(url) or self._look_up(url)
            if to.page_id != own_id and link.type in _NAVIGATING_TYPES:
                linked.add(to.page_id)
            if is_ignored:
                continue
            if link.type != "link" and to.is_web_page and needs_file(link, page):
                self._judge_fault("wrong-type", to, url, _PageLink(page, position, link))
            elif to.fault:
                self._judge_fault(to.fault, to, url, _PageLink(page, position, link))
            if to.forbidden or to.old or to.forbidden_redirect:
                self._judge_host(to, url, _PageLink(page, position, link))
            if link.type != "link":
                if secure and url.startswith("http:") and is_loaded(link):
                    self._report_mixed_content(urls.without_credentials(url), _PageLink(page, position, link))
                continue
            if fragment and to.document_id and not has_id(to.document_id, fragment):
                self._judge_fragment(to, to.document_id, url, fragment, joint, _PageLink(page, position, link))
            if not link.anchor and (link.raw_href or not page.facts.source):  # `[](){#id}` only declares an id
                self._report("empty-anchor", to.key, _PageLink(page, position, link))

    def destination(self, url: str) -> _Destination:
        return self._destinations.get(url) or self._look_up(url)

    def _split_route(self, resolved: str, page: StoredDocument) -> tuple[str, str, str]:
        """Returns the URL that the crawl read for a link to a route, the heading that it names, and what joins them."""
        joint = heading_joint(page.url, page.facts)
        url = split_heading(resolved, joint)[0]
        if joint is None and (document_id := self.destination(url).document_id):
            reached = self._document(document_id)
            joint = heading_joint(reached.url, reached.facts)
        return url, split_heading(resolved, joint)[1], joint or "#"

    def _is_ignored(self, link: Occurrence, *, is_marked: bool) -> bool:
        url = link.resolved_url or link.raw_href
        if not (is_marked or self._settings.ignores_url(url, self._context.short_form(url), link.raw_href)):
            return False
        self.ignored += 1
        self.ignored_urls |= {url, urls.without_fragment(url)}
        return True

    def _look_up(self, url: str) -> _Destination:
        if len(self._destinations) >= _MAX_CACHED:
            self._destinations.clear()
        forbid, old = self._settings.forbid_host, self._settings.old_hosts
        to = _Destination(urls.without_credentials(url))
        if forbid or old:
            to = replace(to, forbidden=urls.host_matches(url, forbid), old=urls.host_matches(url, old))
        if target := queries.target_for_link(self._run, url):
            classifier, outcome = self._context.classifier, target.outcome
            finding = classifier.finding(target)
            final = outcome.final_url if outcome.redirects else None
            leaves = forbid and final and urls.host_matches(final, forbid) and not urls.host_matches(target.url, forbid)
            to = replace(
                to,
                key=url if target.key == url else target.key,
                fault=finding.kind if finding else None,
                is_gone=outcome.status in GONE_STATUSES,
                is_web_page=classifier.gives_web_page(target),
                document_id=outcome.document_id if classifier.assess(target).state == "good" else None,
                fragment=outcome.fragment,
                is_external=not self._context.is_own(final) if final else not target.in_scope,
                page_id=self._context.twins.get(outcome.document_id, outcome.document_id),
                forbidden_redirect=final if leaves else None,
            )
        self._destinations[url] = to
        return to

    def _judge_syntax(self, link: _PageLink) -> None:
        """Judges a link that has no destination."""
        record = link.record
        if record.syntax == "malformed" and not record.raw_href:
            self._report("malformed-link", link.page.url, link, "The link has no destination.")
        elif record.syntax == "malformed":
            if not self._is_unjudged(link.page.url, link):
                self._report("malformed-link", record.raw_href, link, "A browser cannot read this as a URL.")
        elif record.syntax == "undefined-reference":
            url = f"{link.page.url}#{quote(record.raw_href)}"
            self._report("undefined-reference", url, link, f"[{record.raw_href}] has no definition.")
        elif record.syntax == "no-base":
            source = link.page.facts.source
            self._leave(link, source.doubts.get(link.position, "generator") if source else "generator")
        elif record.syntax == "empty-href":
            if record.attribute == "src":
                self._report("empty-src", link.page.url, link)
        elif record.syntax == "unsupported-scheme" and (message := contact_fault(record.raw_href)):
            self._report("malformed-contact", record.raw_href, link, message)

    def _judge_fault(self, kind: FindingKind, to: _Destination, url: str, link: _PageLink) -> None:
        # A form's action is requested without its fields, so any other response may be right.
        if link.record.type == "form" and not (kind == "broken" and to.is_gone):
            return
        if kind == "soft-404" and url == link.page.url:  # the error page's own "skip to content"
            return
        if self._is_neighbour(url, link.record) or self._is_unjudged(url, link):
            return
        if self._findings.lacks(kind, to.key):
            target = queries.target_for_link(self._run, url)
            if target and (finding := self._context.classifier.finding(target, as_file=kind == "wrong-type")):
                self._findings.add(self._suggest(finding, target, link.page, link.record))
        self._findings.add_link(kind, to.key, link.page, link.position, link.record.line)

    def _is_unjudged(self, url: str, link: _PageLink) -> bool:
        doubt = self._context.site.part(url).doubt_about(link.record, link.page)
        if doubt:
            self._leave(link, doubt)
        return doubt is not None

    def _leave(self, link: _PageLink, doubt: Doubt) -> None:
        self.doubts[doubt] += 1
        self.source_doubts[doubt] += not self._context.site.part(link.page.url).is_browsed
        if "unjudged" not in self._settings.ignore:
            written = link.record.raw_href.strip()
            url = link.record.resolved_url or urls.resolve_web(written, link.page.url)
            self._report("unjudged", url if url and doubt != "template" else written, link, DOUBTS[doubt][0])

    def _is_neighbour(self, url: str, link: Occurrence) -> bool:
        """Written in full, a URL outside a folder's path is another site's; written as a path, it is a mistake."""
        return names_host(link.raw_href) and queries.is_outside_folder(self._run, url)

    def _judge_fragment(
        self, to: _Destination, document_id: int, url: str, written: str, joint: str, link: _PageLink
    ) -> None:
        fragments = self._context.fragments
        if to.is_external and not self._run.header.options.get("external_fragments"):
            return
        self._judge_directive(to, document_id, url, written, link)
        written = written.partition(":~:")[0]
        fragment = written if to.fragment is None else to.fragment.partition(":~:")[0]
        if to.is_external:
            found = has_fragment(fragment, fragments.ids(document_id), self._document(document_id).facts)
            if found is None:
                self._leave(link, "script")
            if found is not False:
                return
            status: FragmentStatus = "missing"
        else:
            source = link.page.facts.source
            is_on_site = source and link.position not in source.code_host_links
            status = fragments.status(document_id, fragment, source if is_on_site else None)
            if status == "unjudged":
                self._leave(link, "inserted")
            if status in ("fine", "unjudged") or self._is_unjudged(url, link):
                return
            verdict = fragments.verdict(document_id, fragment)
            if verdict == "unknown":
                self._leave(link, "script")
            is_on_page = to.page_id == self._context.twins.get(link.page.id, link.page.id)
            if verdict in ("reached", "unknown") or (verdict == "button" and is_on_page):
                return
        if self._has_dropped_parameter(url):
            self._leave(link, "parameter")
            return
        key = f"{split_heading(to.key, joint)[0]}{joint}{written}"
        if self._is_excluded(key):
            return
        if self._findings.lacks("missing-fragment", key) and (target := queries.target_for_link(self._run, url)):
            if status == "dropped":
                finding = fragments.finding_of_dropped(key, target, fragment)
            else:
                finding = fragments.finding(key, target, fragment, joint)
            self._findings.add(replace(finding, severity="warning") if to.is_external else finding)
        self._findings.add_link("missing-fragment", key, link.page, link.position, link.record.line)

    def _judge_directive(self, to: _Destination, document_id: int, url: str, written: str, link: _PageLink) -> None:
        """Judges `#:~:text=` and `#page=`. A fault is a warning, since the reader still gets the page, from its top."""
        message = self._context.fragments.lacking_place(document_id, written if to.fragment is None else to.fragment)
        key = f"{to.key}#{written}"
        if message and not self._has_dropped_parameter(url) and not self._is_excluded(key):
            if self._findings.lacks("missing-fragment", key):
                self._findings.add(SiteFinding(kind="missing-fragment", severity="warning", url=key, message=message))
            self._findings.add_link("missing-fragment", key, link.page, link.position, link.record.line)

    def _is_excluded(self, key: str) -> bool:
        if is_excluded := any(pattern.search(key) for pattern in self._excluded):
            self.ignored += 1
            self.ignored_urls.add(key)
        return is_excluded

    def _has_dropped_parameter(self, url: str) -> bool:
        """The page may have been read without the parameter, and so without the ids that it adds."""
        return urls.fetch_key(url, self._run.header.options.get("drop_param", ()))[0] != urls.fetch_key(url)[0]

    def _judge_host(self, to: _Destination, url: str, link: _PageLink) -> None:
        if to.forbidden_redirect:
            self._report("forbidden-host", to.key, link, f"Redirects to a forbidden host: {to.forbidden_redirect}.")
        # On the staging host itself, a relative link is as it should be.
        if not names_host(link.record.raw_href) and urls.origin(url) == urls.origin(link.page.url):
            return
        _, host, rest = urls.split(url)
        if to.forbidden:
            self._report("forbidden-host", urls.without_credentials(url), link, f"{host} is forbidden.", rest)
        if to.old:
            self._old_host = self._old_host or urls.origin(url) + "/"
            self._report("old-host", self._old_host, link, f"Links still name the old host, {host}.")

    def _report_mixed_content(self, url: str, link: _PageLink) -> None:
        self._report("mixed-content", url, link, "An https page loads it over http.", "https" + url[4:])

    def _report(
        self, kind: FindingKind, url: str, link: _PageLink, message: str | None = None, suggestion: str | None = None
    ) -> None:
        if self._findings.lacks(kind, url):
            severity, meaning, _ = KINDS[kind]
            self._findings.add(
                SiteFinding(kind=kind, severity=severity, url=url, message=message or meaning, suggestion=suggestion)
            )
        self._findings.add_link(kind, url, link.page, link.position, link.record.line)
