"""Whether a page has the place that a fragment names."""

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

_MOST_REMEMBERED_IDS = 400_000
_FEW_IDS = 64
_MOST_JOINED_CHARS = 30_000_000
_MOST_REFRESHES = 5
_MOST_FORWARDING_TEXT = 1000
_LINES = re.compile(r"L\d+(?:C\d+)?(?:-L\d+(?:C\d+)?)?|readme|(?:user-content-)?fn(?:ref)?-.+")
_FRAGMENT_SAFE = "!#$%&'()*+,/:;=?@[\\]^{|}"


class _FragmentPage(msgspec.Struct, frozen=True):
    """One that may lack an id."""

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
        self._remembered = 0
        self._joined: dict[int, str] = {}
        self._joined_chars = 0
        self._page = lru_cache(maxsize=20_000)(self._page_to_judge)
        self._letters_of_ids = lru_cache(maxsize=100)(lambda page_id: frozenset(map(letters_of, self.ids(page_id))))

    def has(self, document_id: int, name: str) -> bool:
        """Asked for every link. A few ids are kept as one string, far smaller than a set, so a site's fit."""
        joined = self._joined.get(document_id)
        if joined is None:
            if self._joined_chars > _MOST_JOINED_CHARS:
                self._joined.clear()
                self._joined_chars = 0
            ids = self._run.fragment_ids(document_id)
            joined = self._joined[document_id] = "\0".join(["", *ids, ""]) if len(ids) <= _FEW_IDS else ""
            self._joined_chars += len(joined) + 100
        return f"\0{name}\0" in joined if joined else name in self.ids(document_id)

    def ids(self, document_id: int) -> frozenset[str]:
        known = self._ids.get(document_id)
        if known is None:
            if self._remembered > _MOST_REMEMBERED_IDS:
                self._ids.clear()
                self._remembered = 0
            known = self._ids[document_id] = frozenset(self._run.fragment_ids(document_id))
            self._remembered += len(known) + 3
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
        answer = target.outcome
        page = self._page(answer.document_id or 0)
        meant = self._suggestions.for_fragment(unquote(fragment), self.ids(page.id)) if page else None
        holder = answer.final_url if answer.redirects else "The page"
        return SiteFinding(
            kind="missing-fragment",
            severity="error",
            url=url,
            status=answer.status,
            message=f'{holder} has no {"heading or " if page and page.by_github else ""}id "{unquote(fragment)}".',
            redirects=list(answer.redirects),
            suggestion=meant
            and f"{answer.final_url if answer.redirects else target.key}#{quote(meant, _FRAGMENT_SAFE)}",
        )

    def _page_to_judge(self, document_id: int) -> _FragmentPage | None:
        """None if its ids are not known. A page that only forwards its visitors is judged by where they arrive."""
        document = self._as_read(self._run.document(document_id))
        for _ in range(_MOST_REFRESHES):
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
        """A file's other addresses are only glimpsed, and never rendered."""
        seeded = self._files.seeded(document.url) if document.kind == "glimpse" else None
        return self._run.document(seeded.outcome.document_id) if seeded and seeded.outcome.document_id else document


def forwards_to(run: RunReader, document: StoredDocument) -> str | None:
    """Where a page with little but a meta refresh sends its visitors."""
    if document.facts.text_length > _MOST_FORWARDING_TEXT:
        return None
    found = (each.resolved_url for each in run.occurrences(document.id) if each.type == "redirect")
    return next((url for url in map(urls.without_fragment, filter(None, found)) if url != document.url), None)
