"""Finds the elements of a page that name a URL, and the type of each reference."""

from collections.abc import Callable, Iterator
from itertools import islice

from turbohtml import Document, Element

from link_harvest.errors import PageTooLargeError, too_many_links
from link_harvest.limits import MAX_PAGE_BYTES
from link_harvest.model.documents import ParseOptions
from link_harvest.model.records import LinkType
from link_harvest.page.css import css_urls
from link_harvest.page.html.media import embedded_type, source_type
from link_harvest.page.html.microsyntax import parse_refresh, srcset_urls
from link_harvest.page.resolver import is_inline

# The element, the type, the attribute, the URL as written, and the line.
Reference = tuple[Element, LinkType, str | None, str, int | None]
# The type, the attribute, the URL, and how many lines below the element's start tag it stands.
_Found = tuple[LinkType, str | None, str, int]

MAX_URL_TEXT = 4 * MAX_PAGE_BYTES  # characters in all the URLs of one page

_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original")
_SOURCE_SETS = ("srcset", "data-srcset", "data-lazy-srcset")
_ICON_RELS = {"icon", "apple-touch-icon", "apple-touch-icon-precomposed", "mask-icon", "fluid-icon"}
_META_RELS = {"canonical", "alternate", "manifest", "preload"}
_IMAGE_PROPERTIES = {"og:image", "og:image:url", "og:image:secure_url", "twitter:image", "twitter:image:src"}


def find_references(tree: Document, options: ParseOptions) -> list[Reference]:
    """Returns the references of the wanted types, in document order."""
    wanted, limit = options.types, options.max_links
    links, styled = "link" in wanted, "image" in wanted
    tags = [tag for tag, (_, types) in _READERS.items() if not wanted.isdisjoint(types)]
    elements = tree.select(",".join([*tags, "[style]", "[background]"])) if styled else tree.iter_elements(tags)
    references: list[Reference] = []
    size = 0
    for element in elements:
        tag, line, known = element.tag, element.source_line, len(references)
        if tag == "a" and links and not (styled and element.attr("style")):  # nearly every record: the fast path
            if (href := element.attr("href")) is not None:
                references.append((element, "link", "href", href, line))
        else:
            found = (
                (element, kind, attribute, url, line and line + lines_down)
                for kind, attribute, url, lines_down in _references(element, tag, styled)
                if kind in wanted and (kind == "link" or not is_inline(url))
            )
            references.extend(islice(found, limit + 1))
        if len(references) > known:
            size += len(references[-1][3])
            if len(references) > limit:
                raise too_many_links(limit)
            if size > MAX_URL_TEXT:  # the parser repeats an unclosed link in every block after it
                raise PageTooLargeError("The page repeats a huge link too often. Close its <a> element.")
    return references


def _references(element: Element, tag: str, styled: bool) -> Iterator[_Found]:
    if tag in _READERS:
        yield from _READERS[tag][0](element)
    if styled:
        if tag in ("body", "table", "tr", "td", "th"):
            yield from _attributes(element, "image", "background")
        for url, kind, _ in css_urls(element.attr("style") or ""):
            yield kind, "style", url, 0


def _attributes(element: Element, kind: LinkType, *names: str) -> Iterator[_Found]:
    for name in names:
        value = element.attr(name)
        if value is not None:
            yield kind, name, value, 0


def _sources(element: Element, kind: LinkType) -> Iterator[_Found]:
    lazy = [reference for reference in _attributes(element, kind, *_LAZY_SOURCES) if reference[2].strip()]
    if not lazy or element.attr("src"):  # an empty `src` that a script will fill is no error
        yield from _attributes(element, kind, "src")
    yield from lazy


def _candidates(element: Element) -> Iterator[_Found]:
    for name in _SOURCE_SETS:
        for url in srcset_urls(element.attr(name) or ""):
            yield "image", name, url, 0


def _hyperlink(element: Element) -> Iterator[_Found]:
    return _attributes(element, "link", "href")


def _image(element: Element) -> Iterator[_Found]:
    yield from _sources(element, "image")
    yield from _candidates(element)


def _svg_image(element: Element) -> Iterator[_Found]:
    return _attributes(element, "image", "href" if element.attr("href") is not None else "xlink:href")


def _input(element: Element) -> Iterator[_Found]:
    if (element.attr("type") or "").lower() == "image":
        yield from _attributes(element, "image", "src")


def _source(element: Element) -> Iterator[_Found]:
    yield from _sources(element, source_type(element))
    yield from _candidates(element)


def _video(element: Element) -> Iterator[_Found]:
    yield from _sources(element, "video")
    yield from _attributes(element, "image", "poster")


def _audio(element: Element) -> Iterator[_Found]:
    return _sources(element, "audio")


def _embedded(element: Element) -> Iterator[_Found]:
    references = _attributes(element, "frame", "data") if element.tag == "object" else _sources(element, "frame")
    for _, name, url, _ in references:
        if url.strip():
            yield embedded_type(element, url), name, url, 0


def _script(element: Element) -> Iterator[_Found]:
    return _attributes(element, "js", "src")


def _style(element: Element) -> Iterator[_Found]:
    for url, kind, line in css_urls(element.text):
        yield kind, None, url, line - 1


def _link(element: Element) -> Iterator[_Found]:
    rel = set((element.attr("rel") or "").lower().split())
    if "stylesheet" in rel:
        yield from _attributes(element, "css", "href")
    elif rel & _ICON_RELS:
        yield from _attributes(element, "icon", "href")
    elif "modulepreload" in rel:
        yield from _attributes(element, "js", "href")
    elif rel & _META_RELS:
        yield from _attributes(element, "meta", "href")


def _meta(element: Element) -> Iterator[_Found]:
    content = element.attr("content")
    if not content:
        return
    if (element.attr("http-equiv") or "").strip().lower() == "refresh":
        if refresh := parse_refresh(content):
            yield "redirect", "content", refresh.url, 0
    elif (element.attr("property") or element.attr("name") or "").lower() in _IMAGE_PROPERTIES:
        yield "image", "content", content, 0


_EMBEDDED_TYPES = ("frame", "video", "audio", "image")
# For each tag, its reader and the types that it can give.
_READERS: dict[str, tuple[Callable[[Element], Iterator[_Found]], tuple[str, ...]]] = {
    "a": (_hyperlink, ("link",)),
    "area": (_hyperlink, ("link",)),
    "img": (_image, ("image",)),
    "image": (_svg_image, ("image",)),
    "input": (_input, ("image",)),
    "source": (_source, ("image", "video", "audio", "media")),
    "video": (_video, ("video", "image")),
    "audio": (_audio, ("audio",)),
    "iframe": (_embedded, _EMBEDDED_TYPES),
    "frame": (_embedded, _EMBEDDED_TYPES),
    "embed": (_embedded, _EMBEDDED_TYPES),
    "object": (_embedded, _EMBEDDED_TYPES),
    "script": (_script, ("js",)),
    "style": (_style, ("css", "image", "font")),
    "link": (_link, ("css", "icon", "js", "meta")),
    "meta": (_meta, ("redirect", "image")),
}
