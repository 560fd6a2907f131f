"""Checks that a page has the id that a fragment names."""

import re
from functools import lru_cache
from urllib.parse import quote, unquote

import msgspec

from link_harvest import formats, urls
from link_harvest.audit.check.files import FileLocator
from link_harvest.audit.check.suggestions import Suggester, letters_of
from link_harvest.model.findings import SiteFinding
from link_harvest.store import queries
from link_harvest.store.facts import StoredDocument, Target
from link_harvest.store.reader import RunReader

_MAX_CACHED_IDS = 400_000
_FEW_IDS = 64
_MAX_JOINED_CHARS = 30_000_000
_MAX_REFRESHES = 5
_MAX_REDIRECT_PAGE_TEXT = 1000
_LINES = re.compile(r"L\d+(?:C\d+)?(?:-L\d+(?:C\d+)?)?|readme|(?:user-content-)?fn(?:ref)?-.+")
_FRAGMENT_SAFE = "!#$%&'()*+,/:;=?@[\\]^{|}"


class _FragmentPage(msgspec.Struct, frozen=True):
    """A page whose ids are all known."""

    id: int
    scripted: bool
    by_github: bool
    by_generator: bool


class FragmentChecker:
    def __init__(self, run: RunReader, files: FileLocator, suggestions: Suggester) -> None:
        self._run = run
        self._files = files
        self._suggestions = suggestions
        self._ids: dict[int, frozenset[str]] = {}
        self._cached_ids = 0
        self._joined: dict[int, str] = {}
        self._joined_chars = 0
        self._page = lru_cache(maxsize=20_000)(self._page_to_judge)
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

    def ids(self, document_id: int) -> frozenset[str]:
        known = self._ids.get(document_id)
        if known is None:
            if self._cached_ids > _MAX_CACHED_IDS:
                self._ids.clear()
                self._cached_ids = 0
            known = self._ids[document_id] = frozenset(self._run.fragment_ids(document_id))
            self._cached_ids += len(known) + 3
        return known

    def is_missing(self, document_id: int, fragment: str) -> bool:
        if not fragment or fragment.startswith(("/", "!")) or fragment.lower() == "top":
            return False
        page = self._page(document_id)
        # On a page with scripts, `#tab=2` is state for them.
        if page is None or (page.scripted and "=" in fragment):
            return False
        ids, decoded = self.ids(page.id), unquote(fragment)
        if fragment in ids or decoded in ids:
            return False
        if not page.by_github:
            return True
        name = decoded.removeprefix("user-content-")
        if name in ids or name.lower() in ids or _LINES.fullmatch(decoded):
            return False
        # Each generator has its own rule for the punctuation in a heading's id: `a--b`, `a-b`, `a-b_1`.
        return not (page.by_generator and letters_of(name) in self._letters_of_ids(page.id))

    def finding(self, url: str, target: Target, fragment: str) -> SiteFinding:
        outcome = target.outcome
        page = self._page(outcome.document_id or 0)
        meant = self._suggestions.for_fragment(unquote(fragment), self.ids(page.id)) if page else None
        holder = outcome.final_url if outcome.redirects else "The page"
        return SiteFinding(
            kind="missing-fragment",
            severity="error",
            url=url,
            status=outcome.status,
            message=f'{holder} has no {"heading or " if page and page.by_github else ""}id "{unquote(fragment)}".',
            redirects=list(outcome.redirects),
            suggestion=meant
            and f"{outcome.final_url if outcome.redirects else target.key}#{quote(meant, _FRAGMENT_SAFE)}",
        )

    def _page_to_judge(self, document_id: int) -> _FragmentPage | None:
        """Returns the page at which any meta refreshes end, or None if its ids are not known."""
        document = self._as_read(self._run.document(document_id))
        for _ in range(_MAX_REFRESHES):
            onward = forwards_to(self._run, document)
            if onward is None:
                break
            arrival = next(queries.targets_with_key(self._run, onward), None)
            if arrival is None or arrival.outcome.document_id is None:
                return None
            document = self._as_read(self._run.document(arrival.outcome.document_id))
        rendered = document.render_reason is not None
        if document.kind not in ("page", "glimpse") or (document.facts.obstacle and not rendered):
            return None
        if document.facts.awaits_content or urls.path(document.url).lower().endswith(formats.MDX):
            return None
        by_generator = document.url.startswith(tuple(self._run.header.generated))
        return _FragmentPage(
            document.id, document.facts.scripted, self._files.in_repository(document.url), by_generator
        )

    def _as_read(self, document: StoredDocument) -> StoredDocument:
        """Returns the file's own document. At its other URLs it is read for ids only, and never rendered."""
        seeded = self._files.seeded(document.url) if document.kind == "glimpse" else None
        return self._run.document(seeded.outcome.document_id) if seeded and seeded.outcome.document_id else document


def forwards_to(run: RunReader, document: StoredDocument) -> str | None:
    """Returns the URL to which a page with little but a meta refresh redirects."""
    if document.facts.text_length > _MAX_REDIRECT_PAGE_TEXT:
        return None
    found = (each.resolved_url for each in run.occurrences(document.id) if each.type == "redirect")
    return next((url for url in map(urls.without_fragment, filter(None, found)) if url != document.url), None)
