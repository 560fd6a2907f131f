"""Suggests what a broken link meant. A wrong suggestion is worse than none, so each is the only candidate."""

import posixpath
import re
from collections.abc import Collection
from difflib import SequenceMatcher
from functools import cache, lru_cache
from urllib.parse import unquote

from link_harvest import urls
from link_harvest.formats import PAGE_EXTENSIONS, SERVER_PAGE_EXTENSION
from link_harvest.patterns import lazy_pattern
from link_harvest.store import queries
from link_harvest.store.reader import RunReader

_MIN_SIMILARITY = 0.84
_MAX_CANDIDATES = 2000  # names for one link; past that a near miss is as likely chance as a typo
_MAX_COMPARISONS = 3_000_000  # for one judgement, so that a site with everything broken is not judged for hours
_MAX_NAME_CHARS = 200
_EXTENSIONS = "|".join((*map(re.escape, PAGE_EXTENSIONS), rf"\.(?:{SERVER_PAGE_EXTENSION})"))
_PAGE_SUFFIX = lazy_pattern(rf"(?:/(?:index|readme))?(?:{_EXTENSIONS}|/)$|/index$")
_DIGITS = lazy_pattern(r"\d+")
# Suffixes that name a host far more often than a file.
_BARE_HOST = lazy_pattern(
    r"(?:www\.(?:[\w-]+\.)+[a-z]{2,}|(?:[\w-]+\.)+(?:com|org|net|edu|gov|io|dev|co\.uk|de|fr|eu|info))(?::\d+)?(?:[/?#]|$)",
    re.IGNORECASE,
)
_BARE_MAIL_ADDRESS = lazy_pattern(r"[\w.+-]+@(?:[\w-]+\.)+(?:com|org|net|edu|gov|info|example|[a-z]{2})", re.IGNORECASE)


class Suggester:
    """Suggests the URL or the id that a faulty link probably meant."""

    def __init__(self, run: RunReader) -> None:
        self._run = run
        self._comparisons = 0
        self._working = cache(self._index_working)

    def for_url(self, url: str, raw_href: str, *, as_file: bool = False) -> str | None:
        """Suggests a URL for one of the site that does not exist. With `as_file`, it is no web page."""
        written = raw_href.strip()
        if _BARE_MAIL_ADDRESS.fullmatch(written) and not written.lower().endswith((".js", ".md")):
            return f"mailto:{written}"
        if _BARE_HOST.match(written):
            return urls.resolve_web(f"https://{written}")
        if urls.hash_route(url):  # its path is only the app's
            return None
        found = self._working_like(_stem(url), as_file)
        return found if found != url else None

    def for_fragment(self, fragment: str, ids: Collection[str]) -> str | None:
        wanted = letters_of(fragment)
        self._comparisons += len(ids)
        if self._comparisons > _MAX_COMPARISONS:
            return None
        alike = [name for name in ids if letters_of(name) == wanted]
        alike = [name for name in alike if name.casefold() == fragment.casefold()] or alike
        if len(alike) == 1:
            return alike[0]
        if nearest := self._nearest(fragment, ids):
            return nearest
        opening = f"{fragment.lower()}-"
        lengthened = [name for name in ids if name.lower().startswith(opening)]  # a heading that has gained words
        return lengthened[0] if len(lengthened) == 1 else None

    def _working_like(self, stem: str, as_file: bool) -> str | None:
        """Tries another case or extension, the site's own path, the same name elsewhere, and then a typo."""
        by_stem, by_name, by_directory = self._working(as_file)
        host, _, path = stem.partition("/")
        prefixed = _stem(self._run.site.root + path) if self._run.site else stem
        directory, name = posixpath.split(stem)
        if stem in by_stem or prefixed in by_stem:
            return by_stem.get(stem) or by_stem[prefixed]
        if (elsewhere := by_name.get(f"{host}/{name}")) and not name.isdigit():
            return elsewhere
        sibling = self._nearest(name, by_directory.get(directory, ()))
        return by_stem[f"{directory}/{sibling}"] if sibling else None

    def _index_working(self, files_only: bool) -> tuple[dict[str, str], dict[str, str | None], dict[str, list[str]]]:
        """Indexes the working URLs by stem, by host and name (None if several share it), and names by directory."""
        by_stem: dict[str, str] = {}
        by_name: dict[str, str | None] = {}
        by_directory: dict[str, list[str]] = {}
        for url in queries.working_urls(self._run, files_only=files_only):
            stem = _stem(url)
            if by_stem.setdefault(stem, url) is url:
                directory, name = posixpath.split(stem)
                key = f"{stem.partition('/')[0]}/{name}"
                by_name[key] = None if key in by_name else url
                by_directory.setdefault(directory, []).append(name)
        return by_stem, by_name, by_directory

    def _nearest(self, wanted: str, names: Collection[str]) -> str | None:
        """Names that differ in a number are neighbours in a series, and not typos."""
        if len(names) > _MAX_CANDIDATES or len(wanted) > _MAX_NAME_CHARS or self._comparisons > _MAX_COMPARISONS:
            return None
        self._comparisons += len(names)
        numbers = _DIGITS.findall(wanted)
        matcher = SequenceMatcher(b=wanted.lower(), autojunk=False)
        close = []
        for name in names:
            if abs(len(name) - len(wanted)) <= 2 and _DIGITS.findall(name) == numbers:
                matcher.set_seq1(name.lower())
                if matcher.quick_ratio() >= _MIN_SIMILARITY and _is_typo(matcher):
                    close.append(name)
        return close[0] if len(close) == 1 else None


def _is_typo(matcher: "SequenceMatcher[str]") -> bool:
    """Tells whether two names are alike, with at most two characters wrong."""
    wrong = sum(max(a2 - a1, b2 - b1) for tag, a1, a2, b1, b2 in matcher.get_opcodes() if tag != "equal")
    return wrong <= 2 and matcher.ratio() >= _MIN_SIMILARITY


def _stem(url: str) -> str:
    """Returns the host and path, in lower case, without what static hosts add to a page's name or leave out."""
    return urls.split(url)[1] + _PAGE_SUFFIX.sub("", unquote(urls.path(url)).lower())


@lru_cache(maxsize=10_000)
def letters_of(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
