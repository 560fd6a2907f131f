"""Checks that a page has the id that a fragment names."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Literal
from urllib.parse import quote, unquote

import msgspec

from link_harvest import urls
from link_harvest.audit.check.external_fragments import LINE_ANCHOR
from link_harvest.audit.check.suggestions import Suggester, letters_of
from link_harvest.model.findings import SiteFinding
from link_harvest.model.sources import GITHUB_ID_PREFIX, SourceFacts
from link_harvest.page.heading_routes import split_heading
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.view import IdRules, SiteView
from link_harvest.store import queries
from link_harvest.store.facts import FragmentProbes, FragmentVerdict, StoredDocument, Target
from link_harvest.store.reader import RunReader
from link_harvest.text.words import counted

_MAX_CACHED_IDS = 400_000
_FEW_IDS = 64
_FEW_NAMES = 4
_MAX_JOINED_CHARS = 30_000_000
_MAX_REFRESHES = 5
_FORMAT_WITH_REFRESHES = 3  # an older run gives the findings that it gave then
# Lines, the tabs of a repository's front page, and footnotes.
_GITHUB_FRAGMENT = lazy_pattern(rf"{LINE_ANCHOR.pattern}|readme|[\w.-]+-ov-file|(?:user-content-)?fn(?:ref)?-.+")
_IS_LINK = lazy_pattern(r"\S*(?:#\w|://)")  # which names an id, and makes none
# Footnotes, tabs, lines of code, numbered sections and the page's frame.
_THEME_FRAGMENT = lazy_pattern(
    r"(?:user-content-)?(?:fn(?:ref)?|footnote)[-:\d].*|(?:starlight)?__.+|admonition-.+|tab-panel-\d+|id\d+|(?:main-?|VP)?[Cc]ontent|main|app"
)
_FRAGMENT_SAFE = "!#$%&'()*+,/:;=?@[\\]^{|}"


FragmentStatus = Literal["fine", "missing", "dropped", "unjudged"]


class _FragmentPage(msgspec.Struct, frozen=True, kw_only=True):
    """The facts that decide how a page's ids are matched."""

    id: int
    scripted: bool
    is_pdf: bool  # whose named destinations are not read
    has_generator: bool  # its ids follow a known generator's rule
    rules: IdRules
    id_hints: tuple[str, ...]  # as their letters


class FragmentChecker:
    """Matches fragments against the ids of a run's pages."""

    def __init__(self, run: RunReader, site: SiteView, twins: Mapping[int | None, int], suggestions: Suggester) -> None:
        self._run = run
        self._site = site
        self._twins = twins
        self._suggestions = suggestions
        self._probes = run.database.fact(FragmentProbes) or FragmentProbes()
        self._ids: dict[int, frozenset[str]] = {}
        self._cached_ids = 0
        self._joined: dict[int, str] = {}
        self._joined_chars = 0
        self._document = lru_cache(maxsize=100)(run.document)
        self._text = lru_cache(maxsize=20)(run.text)
        self._page = lru_cache(maxsize=20_000)(self._page_to_judge)
        self._plain_refresh = lru_cache(maxsize=20_000)(self._refresh_without_script)
        self._github_ids = lru_cache(maxsize=100)(
            lambda page_id: frozenset(name.removeprefix(GITHUB_ID_PREFIX).lower() for name in self.ids(page_id))
        )
        self._letters_of_ids = lru_cache(maxsize=100)(lambda page_id: frozenset(map(letters_of, self.ids(page_id))))

    def has(self, document_id: int, name: str) -> bool:
        """Whether the page has exactly that id. A few ids are cached as one string, far smaller than a set."""
        joined = self._joined.get(document_id)
        if joined is None:
            if self._joined_chars > _MAX_JOINED_CHARS:
                self._joined.clear()
                self._joined_chars = 0
            ids = self._run.fragment_ids(document_id)
            joined = self._joined[document_id] = "\0".join(["", *ids, ""]) if len(ids) <= _FEW_IDS else ""
            self._joined_chars += len(joined) + 100
        return f"\0{name}\0" in joined if joined else name in self.ids(document_id)

    def lacking(self, document_id: int, names: list[str]) -> Iterable[str]:
        """Returns those of the names that the page does not have exactly."""
        if len(names) > _FEW_NAMES:
            return set(names) - self.ids(document_id)
        return [name for name in names if not self.has(document_id, name)]

    def ids(self, document_id: int) -> frozenset[str]:
        known = self._ids.get(document_id)
        if known is None:
            if self._cached_ids > _MAX_CACHED_IDS:
                self._ids.clear()
                self._cached_ids = 0
            known = self._ids[document_id] = frozenset(self._run.fragment_ids(document_id))
            self._cached_ids += len(known) + 3
        return known

    def status(self, document_id: int, fragment: str, source: SourceFacts | None) -> FragmentStatus:
        """Judges a fragment. `source` describes the file that has the link, if that is a source file."""
        if not urls.may_name_an_element(fragment):
            return "fine"
        status = self._status_on(self._page(document_id), fragment, source)
        return "dropped" if status != "missing" and self._dropping_refresh(document_id, fragment) else status

    def lacking_place(self, document_id: int, fragment: str) -> str | None:
        """Says what is wrong if the fragment quotes words that the page lacks, or names a page that a PDF lacks."""
        if "=" not in fragment:
            return None
        from link_harvest.evidence.directives import has_page, has_texts, text_directives

        pages = self._document(document_id).facts.page_count
        if pages and has_page(fragment, pages) is False:
            return f"The PDF has only {counted(pages, 'page')}."
        page = self._page(document_id) if text_directives(fragment) else None
        if page is None or page.rules.are_incomplete or (text := self._text(page.id)) is None:
            return None
        is_found = has_texts(fragment, text.text, self._document(page.id).facts)
        return "The page does not have the text that the link quotes." if is_found is False else None

    def verdict(self, document_id: int, fragment: str) -> FragmentVerdict:
        """Says what the page's scripts make of a fragment that it has no id for."""
        document, name = self._document(document_id), unquote(fragment)
        if name in document.facts.fragment_hints.buttons:
            return "button"
        return self._probes.verdicts.get(document.url, {}).get(name, "missing")

    def _dropping_refresh(self, document_id: int, fragment: str) -> str | None:
        """Returns where a page's meta refresh leads, if that loses the fragment. Only a script can pass one on."""
        onward = self._plain_refresh(document_id)
        return onward if onward and unquote(onward.partition("#")[2]) != unquote(fragment) else None

    def _refresh_without_script(self, document_id: int) -> str | None:
        if self._run.header.format < _FORMAT_WITH_REFRESHES:
            return None
        facts = self._as_read(self._run.document(document_id)).facts
        return None if facts.scripted or facts.source else facts.forwards_to

    def _status_on(self, page: _FragmentPage | None, fragment: str, source: SourceFacts | None) -> FragmentStatus:
        # On a page with scripts, `#tab=2` is state for them.
        if page is None or (page.scripted and "=" in fragment) or page.is_pdf:
            return "fine"
        ids, decoded = self.ids(page.id), unquote(fragment)
        if fragment in ids or decoded in ids:
            return "fine"
        is_on_site = page.has_generator and bool(source and source.generator)
        name = decoded.removeprefix(GITHUB_ID_PREFIX)
        if page.rules.on_code_host and not is_on_site and _GITHUB_FRAGMENT.fullmatch(decoded):
            return "fine"
        if page.rules.is_source and not is_on_site and name.lower() in self._github_ids(page.id):
            return "fine"
        # An unknown rule may differ in the punctuation of a heading's id: `a--b`, `a-b`, `a-b_1`.
        if page.rules.are_loose and letters_of(name) in self._letters_of_ids(page.id):
            return "fine"
        letters, words = letters_of(name), set(map(letters_of, name.split("-")))
        # A short hint is inside too many ids to mean anything, unless it is a whole word.
        is_hinted = any(
            letters in hint or hint in (letters if len(hint) > 2 else words) for hint in page.id_hints if hint
        )
        is_themes = is_on_site and _THEME_FRAGMENT.fullmatch(name)
        return "unjudged" if page.rules.are_incomplete or is_hinted or is_themes else "missing"

    def _ids_to_suggest(self, page: _FragmentPage) -> list[str]:
        """A generator's page also has GitHub's ids, and other spellings of its own, of which the likeliest is first."""
        if not page.has_generator:
            return [name for name in self.ids(page.id) if not name.startswith(GITHUB_ID_PREFIX)]
        ids = (name for name in reversed(self._run.fragment_ids(page.id)) if not name.startswith(GITHUB_ID_PREFIX))
        return list({letters_of(name): name for name in ids}.values())

    def finding(self, url: str, target: Target, fragment: str, joint: str = "#") -> SiteFinding:
        outcome = target.outcome
        page_url = split_heading((outcome.redirects and outcome.final_url) or target.key, joint)[0]
        page = self._page(outcome.document_id or 0)
        meant = self._suggestions.for_fragment(unquote(fragment), self._ids_to_suggest(page)) if page else None
        names = "heading or id" if page and page.rules.is_source else "id"
        holder = outcome.final_url if outcome.redirects else "The page"
        return SiteFinding(
            kind="missing-fragment",
            severity="error",
            url=url,
            status=outcome.status,
            message=f'{holder} has no {names} "{unquote(fragment)}".',
            redirects=list(outcome.redirects),
            suggestion=meant and f"{page_url}{joint}{quote(meant, _FRAGMENT_SAFE)}",
        )

    def finding_of_dropped(self, url: str, target: Target, fragment: str) -> SiteFinding:
        """It is a warning, since the reader does get to the page that has the id."""
        outcome = target.outcome
        onward = urls.without_fragment(self._dropping_refresh(outcome.document_id or 0, fragment) or "")
        return SiteFinding(
            kind="missing-fragment",
            severity="warning",
            url=url,
            status=outcome.status,
            message=f"The page forwards by a meta refresh, which drops the fragment. Link to {onward}#{fragment}.",
            redirects=list(outcome.redirects),
        )

    def _page_to_judge(self, document_id: int) -> _FragmentPage | None:
        """Returns the page at which any meta refreshes end, or None if its ids are not known."""
        document = self._as_read(self._run.document(document_id))
        for _ in range(_MAX_REFRESHES):
            onward = document.facts.forwards_to
            if onward is None:
                break
            arrival = next(queries.targets_with_key(self._run, urls.without_fragment(onward)), None)
            if arrival is None or arrival.outcome.document_id is None:
                return None
            document = self._as_read(self._run.document(arrival.outcome.document_id))
        rendered = document.render_reason is not None
        if document.kind not in ("page", "glimpse") or (document.facts.obstacle and not rendered):
            return None
        facts, rules = document.facts, self._site.part(document.url).id_rules(document)
        rules = rules._replace(
            are_loose=rules.are_loose or bool(facts.source and not facts.source.exact_ids),
            are_incomplete=rules.are_incomplete or facts.awaits_content,
        )
        has_generator = bool(facts.source and facts.source.generator)
        given = facts.source.id_hints if facts.source else ()
        hints = tuple(letters_of(hint) for hint in given if not _IS_LINK.match(hint))
        return _FragmentPage(
            id=document.id,
            scripted=facts.scripted,
            is_pdf=bool(facts.page_count),
            has_generator=has_generator,
            rules=rules,
            id_hints=hints,
        )

    def _as_read(self, document: StoredDocument) -> StoredDocument:
        """Returns the file's own document. At its other URLs it is read for ids only, and never rendered."""
        original = self._twins.get(document.id) if document.kind == "glimpse" and document.file else None
        return self._run.document(original) if original else document
