"""Finds what the pages that arrived on NEW lost on the way: text, indexing, metadata and anchors."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import unquote

import msgspec

from link_harvest import urls
from link_harvest.assess.places import site_contains
from link_harvest.audit.check.context import RunContext
from link_harvest.audit.compare.matching import PageMatcher
from link_harvest.audit.compare.names import name_of, segments_of
from link_harvest.audit.compare.old_urls import names_site
from link_harvest.audit.compare.pages import JudgedUrl, importance
from link_harvest.audit.compare.roles import first_page
from link_harvest.audit.compare.side import ComparedPage
from link_harvest.audit.indexing import Indexability, header_facts
from link_harvest.findings.kinds import KINDS
from link_harvest.findings.settings import FindingSettings
from link_harvest.model.comparison import REACHED
from link_harvest.model.documents import PageFacts
from link_harvest.model.findings import CompareKind, SiteFinding, whole_page
from link_harvest.model.outcomes import Outcome
from link_harvest.options.comparing import CompareOptions
from link_harvest.patterns import lazy_pattern
from link_harvest.store import queries
from link_harvest.text.words import counted, title_parts

# The types of structured data, and the `hreflang`, that a theme may give to every page.
_GENERIC_VALUES = frozenset({"WebSite", "WebPage", "Organization", "Person", "BreadcrumbList", "x-default"})
_DOCUMENT_TYPE = lazy_pattern(r"application/.*(?:pdf|msword|ms-excel|ms-powerpoint|document|epub|rtf)")
_CLOSURES = {
    "noindex": "`noindex` in a robots meta element or an X-Robots-Tag header.",
    "unavailable-after": "the date of `unavailable_after` has passed.",
}


class MovedPage(msgspec.Struct, frozen=True, gc=False):
    """An old page, and what it has become."""

    was: ComparedPage
    url: str  # on NEW
    now: ComparedPage | None  # None if robots.txt kept us from it
    is_same_page: bool = True  # else it only redirects to a replacement
    text_kept: float | None = None  # only if over half is gone


class PageGroup(msgspec.Struct, frozen=True, gc=False):
    """The pages of one finding, which get their places only when the finding is stored."""

    kind: CompareKind
    url: str
    message: str
    pages: list[str]
    is_warning: bool = False


class Regressions:
    """Compares each old page with its successor. Only what was right on OLD can be lost."""

    def __init__(self, matcher: PageMatcher, judged: Sequence[JudgedUrl], options: CompareOptions) -> None:
        self._matcher, self._old, self._new, self._options = matcher, matcher.old, matcher.new, options
        self._old_index, self._new_index = Indexability(self._old.run), Indexability(self._new.run)
        settings = FindingSettings.of(options)
        ranked = sorted(judged, key=lambda each: importance(each.page))
        self._moves, self._documents = (
            [move for move in moves if move and not settings.ignores_url(move.url, urls.split(move.url)[2])]
            for moves in (map(self._move, ranked), map(self._document_move, ranked))
        )

    def groups(self) -> Iterator[PageGroup]:
        checks = {
            "deindexed": self._deindexed,
            "content-changed": self._content_changed,
            "metadata-lost": self._metadata_lost,
            "anchor-lost": self._anchors_lost,
        }
        for kind, check in checks.items():
            if (self._matcher.has_profiles or kind == "anchor-lost") and kind not in self._options["ignore"]:
                yield from check()

    def _move(self, judged: JudgedUrl) -> MovedPage | None:
        entry, page, content, new = judged.entry, judged.page, judged.content, self._new
        was = self._old.page(entry.before) if entry.before and entry.role in ("page", "listing") else None
        target = new.target(entry.new_url)
        if was is None or target is None:
            return None
        if target.outcome.skipped == "robots":
            return MovedPage(was, target.outcome.final_url or entry.new_url, None)
        if page.verdict in REACHED and (now := new.page(target.outcome)):
            # The map may send a page that is gone to any other.
            is_changed = content.is_changed and (content.is_same_page or not entry.expected_url)
            return MovedPage(was, now.url, now, content.is_same_page, content.text_kept if is_changed else None)
        now = new.page_at(page.suggestion.url) if page.suggestion else None
        return MovedPage(was, now.url, now) if now else None

    def _document_move(self, judged: JudgedUrl) -> MovedPage | None:
        """Search engines also index a PDF or an office file, which has only headers to tell them."""
        before = judged.entry.before
        if not (before and _DOCUMENT_TYPE.match(before.content_type or "")) or "annotations" in self._old.run.lacks:
            return None
        target = self._new.target(judged.entry.new_url) if judged.page.verdict in REACHED else None
        now = _as_page(target.outcome) if target else None
        return MovedPage(_as_page(before), now.url, now) if now else None

    def _content_changed(self) -> Iterator[PageGroup]:
        for move in self._moves:
            if move.text_kept is not None:
                message = f"It keeps {move.text_kept:.0%} of the text of the old {urls.split(move.was.url)[2]}."
                yield PageGroup("content-changed", move.url, message, [move.url])

    def _deindexed(self) -> Iterator[PageGroup]:
        moves = [move for move in self._moves if not self._closure(self._old_index, move.was.url, move.was)]
        causes: dict[str, dict[str, None]] = defaultdict(dict)
        is_closed = bool(moves) and self._is_closed_staging(moves)
        moves += (move for move in self._documents if not self._closure(self._old_index, move.was.url, move.was))
        for move in moves:
            closure = None if is_closed else self._closure(self._new_index, move.url, move.now)
            faults = (self._canonical_fault(move, canonical) for canonical in self._canonicals(move.now))
            if cause := closure or next(filter(None, faults), None):
                causes[cause][move.url] = None
        groups = [
            PageGroup("deindexed", "", f"{counted(len(pages), 'page')}: {cause}", list(pages))
            for cause, pages in causes.items()
        ]
        if is_closed:
            cause = self._closure(self._new_index, moves[0].url, moves[0].now)
            message = f"All of this host is closed to search engines: {cause} Open it at the launch."
            pages = list(dict.fromkeys(move.url for move in moves))
            groups.append(PageGroup("deindexed", "", message, pages, is_warning=True))
        return _named(groups)

    @staticmethod
    def _closure(index: Indexability, url: str, page: ComparedPage | None) -> str | None:
        facts = PageFacts(robots=page.robots, unavailable_after=page.unavailable_after) if page else PageFacts()
        if (reason := index.why_not(url, facts)) in _CLOSURES:
            return _CLOSURES[reason or ""]
        crawler = index.disallowed_for(url)
        return crawler and f"disallowed by robots.txt for {'all crawlers' if crawler == '*' else crawler}."

    def _is_closed_staging(self, moves: list[MovedPage]) -> bool:
        if self._options["via_old"] or site_contains(self._new.site, self._old.root):
            return False
        return all(self._closure(self._new_index, move.url, move.now) for move in moves) and all(
            self._closure(self._new_index, page.url, page) for page in self._new.pages.values()
        )

    def _canonicals(self, page: ComparedPage | None) -> list[str]:
        """The head may name the page itself, and a header another."""
        named = (page.canonical_url, *(self._new.profile(page.id).canonicals if page.id else ())) if page else ()
        return [url for url in named if url and page and url != page.url]

    def _canonical_fault(self, move: MovedPage, canonical: str) -> str | None:
        old, new, was = self._old, self._new, move.was
        if was.canonical_url and segments_of(was.canonical_url) != segments_of(was.url):
            return None  # it named another page on OLD too
        # A copy of the old site names its real host in its own canonicals.
        old_host = urls.split(was.canonical_url or "")[1]
        host = urls.split(canonical)[1]
        is_old = host == old_host or names_site(canonical, old.site, self._options["alias"])
        if not (is_old or site_contains(new.site, canonical)):
            return f"the canonical URL is on {host}. If that will be the site's host, add --alias {host}."
        local = urls.origin(new.root) + urls.split(canonical)[2]
        same_pages = [move.url, *([] if site_contains(new.site, canonical) else [was.url])]
        if move.now and self._matcher.new_roles.is_later_page(move.now):
            same_pages.append(first_page(move.url))
        if any(_location(canonical) == _location(url) for url in same_pages):
            return None
        if new.is_home(local) and "?" not in local:
            return None if new.is_home(move.url) else "the canonical URL is the home page."
        target = new.target(local)
        if target is None or (result := new.responses.assess(target)).reason in ("no-response", "unavailable"):
            return None
        is_dead = result.state == "bad" and result.reason != "redirect-to-home"
        if is_dead:
            return "the canonical URL leads to no page."
        other = new.page_at(local)
        return "the canonical URL is a page with other text." if other and not self._stands_for(other, move) else None

    def _stands_for(self, other: ComparedPage, move: MovedPage) -> bool:
        """A page may yield to a copy or to one with its text, a file to any page, and a sorted list to the list."""
        now = move.now
        if not (now and now.id) or self._new.text(now.id) == self._new.text(other.id):
            return True
        if now.id in self._matcher.new_roles.listings and segments_of(now.url) == segments_of(other.url):
            return True
        overlap = self._matcher.similarity.overlap(move.was.id, other.id)
        return overlap.kept >= overlap.lost

    def _metadata_lost(self) -> Iterator[PageGroup]:
        pages_by_loss: dict[str, dict[str, None]] = defaultdict(dict)
        for move in self._moves:
            self._matcher.check_time()
            for loss in self._losses(move.was, move.now) if move.now and move.is_same_page else ():
                pages_by_loss[loss][move.url] = None
        # What the same pages lost is what their template lost.
        losses_by_pages: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for loss, pages in pages_by_loss.items():
            losses_by_pages[tuple(pages)].append(loss)
        return _named(
            PageGroup("metadata-lost", "", f"{counted(len(pages), 'page')}: {'; '.join(losses)}.", list(pages))
            for pages, losses in losses_by_pages.items()
        )

    def _losses(self, was: ComparedPage, now: ComparedPage) -> Iterator[str]:
        before, after = self._old.profile(was.id), self._new.profile(now.id)
        if was.title and not now.title:
            yield "the title is gone"
        elif was.title != now.title and self._has_only_site_name(was, now):
            yield "the title has only the site's name"
        if before.description and not after.description:
            yield "the description is gone"
        if before.h1 and not after.h1:
            yield "the h1 is gone"
        # One type or language in place of another is a choice, not a loss, unless it is one that any page has.
        for name, old, new in (
            ("hreflang", before.hreflang, after.hreflang),
            ("structured data", before.structured_data, after.structured_data),
        ):
            gone, added = set(old) - set(new), set(new) - set(old)
            if gone and (not added or (added <= _GENERIC_VALUES and not gone <= _GENERIC_VALUES)):
                yield f"{name} is gone ({', '.join(sorted(gone))})"
        if "nofollow" in now.robots and "nofollow" not in was.robots and "noindex" not in now.robots:
            yield "`nofollow` was added"

    def _has_only_site_name(self, was: ComparedPage, now: ComparedPage) -> bool:
        old_names, new_names = self._matcher.old_names, self._matcher.new_names
        if was is self._old.home or not all(new_names.is_site_wide(name_of(part)) for part in title_parts(now.title)):
            return False
        return any(old_names.only_holder(name_of(part)) is was for part in title_parts(was.title))

    def _anchors_lost(self) -> Iterator[PageGroup]:
        linked = self._linked_fragments()
        before, after = RunContext(self._old.run).fragments, RunContext(self._new.run).fragments
        pages_by_fragment: dict[str, dict[str, None]] = defaultdict(dict)
        for move in self._moves:
            if move.now is None or not move.is_same_page:
                continue
            for fragment in linked.get(move.was.id, ()):
                is_missing = after.status(move.now.id, fragment, None) == "missing"
                if is_missing and before.status(move.was.id, fragment, None) == "fine":
                    pages_by_fragment[fragment][move.url] = None
        for fragment, pages in pages_by_fragment.items():
            message = (
                f'{counted(len(pages), "page")}: the id "{unquote(fragment)}" is gone, which the old site linked to.'
            )
            yield PageGroup(
                "anchor-lost", f"{urls.without_fragment(next(iter(pages)))}#{fragment}", message, list(pages)
            )

    def _linked_fragments(self) -> dict[int, tuple[str, ...]]:
        """Returns the fragments of each old page that another page, or its own table of contents, linked to."""
        old, roles = self._old, self._matcher.old_roles
        page_ids: dict[str, int] = {}
        linked: dict[int, tuple[str, ...]] = {}
        self_linked: dict[str, list[int]] = defaultdict(list)

        def add(page_id: int, fragment: str) -> None:
            if fragment not in (known := linked.get(page_id, ())):
                linked[page_id] = (*known, sys.intern(fragment))

        for source in old.pages.values():
            self._matcher.check_time()
            own_id = roles.original(source).id
            for link in old.run.references(source.id):
                url, _, fragment = (link.resolved_url or "").partition(":~:")[0].partition("#")
                if link.type != "link" or not fragment:
                    continue
                if url not in page_ids:
                    page_ids[url] = roles.original(page).id if (page := old.page_at(url)) else 0
                if page_ids[url] not in (0, own_id):
                    add(page_ids[url], fragment)
                elif page_ids[url] == source.id and _names_a_section(link.anchor or "", fragment):
                    self_linked[fragment].append(own_id)
        # What most pages link to in themselves is the template's, such as "Skip to content".
        most = max(2, len(roles.own_texts()) // 2)
        for fragment, pages in self_linked.items():
            for page_id in pages if len(set(pages)) <= most else ():
                add(page_id, fragment)
        return linked


def _as_page(file: Outcome) -> ComparedPage:
    facts, url = header_facts(file), file.final_url or ""
    return ComparedPage(
        0, url, None, False, facts.canonical_url, facts.robots or (), None, False, facts.unavailable_after
    )


def _names_a_section(text: str, fragment: str) -> bool:
    """Tells an entry in a table of contents from a footnote's mark or a permalink such as `#comment-41`."""
    return any(map(str.isalpha, text)) and not unquote(fragment)[-1].isdigit()


def finding_of(group: PageGroup, new: RunContext) -> SiteFinding:
    """Builds a group's finding. Its places are whole pages, so they have no link."""
    time = new.run.header.started
    return SiteFinding(
        kind=group.kind,
        severity="warning" if group.is_warning else KINDS[group.kind].severity,
        url=group.url,
        message=group.message,
        occurrences=[whole_page(url, time, queries.file_of_page(new.run, url)) for url in group.pages],
    )


def _named(groups: Iterable[PageGroup]) -> Iterator[PageGroup]:
    """Gives each group the URL of one of its pages, since no two findings of a kind may have the same."""
    taken: set[str] = set()
    for number, group in enumerate(sorted(groups, key=lambda group: len(group.pages))):
        url = next((page for page in group.pages if page not in taken), f"{group.pages[0]}#{number}")
        taken.add(url)
        yield msgspec.structs.replace(group, url=url)


def _location(url: str) -> tuple[list[str], str]:
    return segments_of(urls.without_fragment(url)), urls.without_fragment(url).partition("?")[2]
