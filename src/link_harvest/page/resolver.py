"""Resolves a document's references to URLs, each distinct one once."""

import codecs
import re
from collections.abc import Iterable
from functools import lru_cache
from operator import attrgetter
from urllib.parse import parse_qsl

from link_harvest import urls
from link_harvest.limits import MAX_URL_CHARS
from link_harvest.model.records import Occurrence, SyntaxReason
from link_harvest.patterns import lazy_pattern

Resolution = tuple[str | None, bool | None, SyntaxReason | None]  # URL, internal, syntax error

_CONTROLS_AND_SPACE = "".join(map(chr, range(33)))
_SCHEME = lazy_pattern(r"[a-zA-Z][a-zA-Z0-9+.\-\t\n\r]*:")
_INLINE = lazy_pattern(r"[\0- ]*(?:data|about):", re.IGNORECASE)
_is_verbatim_fragment = re.compile(r"[!#-;=?-_a-~]*").fullmatch  # none of it is escaped by the URL parser
_raw_href_of = attrgetter("raw_href")
_UTF8_QUERIES = (None, "utf-8", "utf-16le", "utf-16be", "replacement")
_SHARED_URL_PARAMETERS = ("u", "url", "link", "text")  # names of query parameters
_MAX_CACHED_CHARS = 300  # characters
_NO_BASE: Resolution = (None, None, "no-base")
_MALFORMED: Resolution = (None, None, "malformed")
_UNSUPPORTED: Resolution = (None, None, "unsupported-scheme")


class Resolver:
    def __init__(self, base: str | None, page_url: str | None, encoding: str | None) -> None:
        self.base_length = len(base or "")
        self.is_secure = bool(page_url and page_url.startswith("https:"))
        self._base = base
        self._directory = urls.resolve(".", base) if base and len(base) < _MAX_CACHED_CHARS else None
        home = page_url or base
        self._origin = urls.origin(home) if home else None
        self._own_prefix = f"{self._origin}/"
        self._encoding = None if encoding in _UTF8_QUERIES else encoding
        self._cache: dict[str, Resolution] = {}

    def resolve(self, reference: str) -> Resolution:
        target, mark, fragment = reference.partition("#")
        if fragment and not _is_verbatim_fragment(fragment):
            return self._resolve(reference)
        # The mark stays in the key: white space before it is part of the URL, at the end it is not.
        key = target + mark
        found = self._cache.get(key)
        if found is None:
            found = self._cache[key] = self._resolve(key)
        if fragment and found[0]:
            return found[0] + fragment, found[1], None
        return found

    def resolve_fragments(self, fragments: set[str]) -> Iterable[str]:
        """Returns them as they stand in a resolved URL."""
        if _is_verbatim_fragment("".join(fragments)):
            return fragments
        return ((urls.resolve(f"http://a/#{each}") or "").partition("#")[2] for each in fragments)

    def resolve_all(self, records: list[Occurrence]) -> None:
        """Resolves each distinct reference once, since many repeat on a page."""
        distinct = dict.fromkeys(map(_raw_href_of, records))
        resolved = dict(zip(distinct, map(self.resolve, distinct), strict=True))
        for record in records:
            record.resolved_url, record.internal, record.syntax = resolved[record.raw_href]

    def leaves_site(self, reference: str) -> bool:
        """Tells whether the reference leads off the page's site, which includes its subdomains."""
        url = self.resolve(reference)[0]
        if url is None or self._origin is None:
            return url is not None
        return not f".{urls.hostname(url)}".endswith("." + urls.hostname(self._origin).removeprefix("www."))

    def passes_site_on(self, reference: str) -> bool:
        """Tells whether the reference passes a URL of this site to another, as a share button does."""
        url = self.resolve(reference)[0]
        if url is None or len(url) > MAX_URL_CHARS or not self.leaves_site(reference):
            return False
        pairs = parse_qsl(urls.without_fragment(url).partition("?")[2])
        shared = (urls.resolve_web(value) for name, value in pairs if name in _SHARED_URL_PARAMETERS)
        return any(each and not self.leaves_site(each) for each in shared)

    def _resolve(self, reference: str) -> Resolution:
        reference = reference.strip(_CONTROLS_AND_SPACE)
        if self._encoding and "?" in reference and not reference.isascii():
            reference = _encode_query(reference, self._encoding)
        if self._directory and _is_plain(reference):
            url = _resolve_cached(reference, self._directory)
        else:
            url = urls.resolve(reference, self._base)
        if url is None:
            if not reference:
                return None, None, "empty-href"
            relative = self._base is None and not _SCHEME.match(reference)
            return _NO_BASE if relative and urls.resolve(reference, "https://base.invalid/") else _MALFORMED
        if not url.startswith(urls.WEB_SCHEMES):
            return _UNSUPPORTED
        internal = None
        if self._origin:
            internal = url.startswith(self._own_prefix) or ("@" in url and urls.origin(url) == self._origin)
        return url, internal, None if reference else "empty-href"


# A site's pages repeat one another's links, and parsing a URL takes twenty times as long as finding it here.
_resolve_cached = lru_cache(maxsize=16384)(urls.resolve)


def _is_plain(reference: str) -> bool:
    """Tells whether a reference is short, and resolves alike on every page of a directory."""
    if not 0 < len(reference) < _MAX_CACHED_CHARS or reference[0] in "?#":
        return False
    return ":" not in reference or reference.startswith(urls.WEB_SCHEMES)


def _encode_query(reference: str, encoding: str) -> str:
    """Encodes the query in the page's own encoding, as a browser does. A path is always UTF-8."""
    import webencodings

    before_fragment, mark, fragment = reference.partition("#")
    path, question, query = before_fragment.partition("?")
    known = webencodings.lookup("gb18030" if encoding == "gbk" else encoding)
    if not question or known is None:
        return reference
    data = known.codec_info.encode(query, "link-harvest-query")[0]
    escaped = "".join(chr(byte) if byte < 0x7F and byte != ord("#") else f"%{byte:02X}" for byte in data)
    return f"{path}?{escaped}{mark}{fragment}"


def _as_character_references(error: UnicodeError) -> tuple[str, int]:
    """Gives what the URL standard sends for a character that the encoding lacks."""
    if not isinstance(error, UnicodeEncodeError):
        raise error
    return "".join(f"%26%23{ord(char)}%3B" for char in error.object[error.start : error.end]), error.end


codecs.register_error("link-harvest-query", _as_character_references)


def is_inline(reference: str) -> bool:
    """Tells whether the reference holds the resource itself, so that there is nothing to list or request."""
    return bool(_INLINE.match(reference))
