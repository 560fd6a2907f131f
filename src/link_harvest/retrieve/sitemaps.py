"""Reads sitemaps in the forms that sitemaps.org allows: XML, an index, RSS, Atom or text, each perhaps gzipped."""

from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from xml.parsers import expat

import msgspec

from link_harvest import urls
from link_harvest.errors import InputError, PageTooLargeError
from link_harvest.retrieve.decompression import GZIP_MAGIC, BrokenCompressionError, decompress
from link_harvest.retrieve.response import Response
from link_harvest.text.files import decode_text

_MAX_SITEMAPS = 50_000  # the protocol's own bound on an index
_ROOTS = ("urlset", "sitemapindex", "rss", "feed", "RDF")
_PAGE_ELEMENTS = (("url", "loc"), ("item", "link"))
_SITEMAP_ELEMENTS = (("sitemap", "loc"), ("sitemapindex", "sitemap"))


class Sitemap(msgspec.Struct):
    """The pages and further sitemaps that one sitemap lists."""

    pages: list[str] = []
    sitemaps: list[str] = []
    problem: str | None = None  # what was listed before it is kept
    translations: list[list[str]] = []  # for each entry with `hreflang`, its URL and those that it names


async def walk(
    first: Iterable[str], get: Callable[[str], Awaitable[Response]], limit: int
) -> AsyncIterator[tuple[str, Response, Sitemap]]:
    """Yields each sitemap and those that it lists, once and in a fixed order: URL, response and content."""
    queue = deque(dict.fromkeys(first))
    seen = set(queue)
    while queue:
        requested = queue.popleft()
        response = await get(requested)
        sitemap = (
            parse_sitemap(response.body or b"", response.url, limit)
            if response.ok
            else Sitemap(problem=response.describe())
        )
        for url in sitemap.sitemaps:
            if url not in seen and len(seen) < _MAX_SITEMAPS:
                seen.add(url)
                queue.append(url)
        yield requested, response, sitemap


def parse_sitemap(body: bytes, url: str, limit: int) -> Sitemap:
    try:
        body = decompress(body, "gzip", limit) if body.startswith(GZIP_MAGIC) else body
        text = decode_text(body, "it").lstrip()
    except (BrokenCompressionError, PageTooLargeError) as error:
        return Sitemap(problem=str(error))
    except InputError:
        return Sitemap(problem="it is not text")
    if text.startswith("<"):
        return _XmlReader(url).read(text)
    pages = [page for line in text.split("\n") if (page := urls.resolve_web(line))]
    return Sitemap(pages, problem=None if pages else "it lists no URL")


class _XmlReader:
    """Reads XML by element names alone, since real sitemaps use all sorts of namespaces."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._found = Sitemap()
        self._open: list[str] = []
        self._text: list[str] = []
        self._alternates: list[str] = []  # of the open entry

    def read(self, text: str) -> Sitemap:
        parser = expat.ParserCreate("utf-8")
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text.append
        parser.EntityDeclHandler = _refuse_entity
        try:
            parser.Parse(text.encode(), True)
        except expat.ExpatError as error:
            self._found.problem = f"it is not well-formed XML: {error}"
        except ValueError as error:
            self._found.problem = str(error)
        return self._found

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        name = name.rpartition(":")[2]
        if not self._open and name not in _ROOTS:
            raise ValueError("it is a web page" if name.lower() == "html" else "it is XML, but no sitemap or feed")
        self._open.append(name)
        self._text.clear()
        if self._open[-2:] == ["entry", "link"] and attributes.get("rel", "alternate") == "alternate":
            self._add(self._found.pages, attributes.get("href", ""))
        elif self._open[-2:] == ["url", "link"] and "hreflang" in attributes:
            self._add(self._alternates, attributes.get("href", ""))

    def _end(self, name: str) -> None:
        place = tuple(self._open[-2:])
        if place in _PAGE_ELEMENTS:
            self._add(self._found.pages, "".join(self._text))
        elif place in _SITEMAP_ELEMENTS:
            self._add(self._found.sitemaps, "".join(self._text))
        elif name.rpartition(":")[2] == "url" and self._alternates:
            self._found.translations.append(self._found.pages[-1:] + self._alternates)
            self._alternates = []
        self._open.pop()
        self._text.clear()

    def _add(self, found: list[str], text: str) -> None:
        url = urls.resolve_web(text, self._url) if text.strip() else None
        if url:
            found.append(url)


def _refuse_entity(*declaration: object) -> None:
    raise ValueError("it declares XML entities, which can expand without bound")
