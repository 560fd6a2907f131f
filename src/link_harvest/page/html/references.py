"""Finds the elements of a page that name a URL, and the type of each reference."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

from turbohtml import Document, Element, Namespace

from link_harvest.errors import PageTooLargeError, too_many_links
from link_harvest.limits import MAX_PAGE_BYTES
from link_harvest.model.documents import ParseOptions
from link_harvest.model.records import LINK_TYPES, LinkType, Occurrence
from link_harvest.page.css import css_urls
from link_harvest.page.html.json_references import import_map_urls, json_ld_urls, json_urls
from link_harvest.page.html.media import embedded_type, preloaded_type, source_type
from link_harvest.page.html.microsyntax import parse_refresh, srcset_urls
from link_harvest.page.resolver import is_inline
from link_harvest.page.text import collapse

# The type, the attribute, the URL, and how many lines below the element's start tag it stands.
_Found = tuple[LinkType, str | None, str, int]

MAX_URL_TEXT = 4 * MAX_PAGE_BYTES  # characters in all the URLs of one page
MAX_LABEL_CHARS = 2000  # of an attribute, since the parser may repeat it on thousands of links
_MAX_REL_CHARS = 200

_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original")
_SOURCE_SETS = ("srcset", "data-srcset", "data-lazy-srcset")
_ICON_RELS = {"icon", "apple-touch-icon", "apple-touch-icon-precomposed", "mask-icon", "fluid-icon"}
_PRELOAD_RELS = {"preload", "prefetch"}
# Left out are those that name an origin or an endpoint, for which a GET means nothing: `preconnect`, `pingback`...
_META_RELS = {
    *("canonical", "alternate", "amphtml", "manifest", "prerender", "next", "prev", "previous", "search", "author"),
    *("help", "license", "copyright", "privacy-policy", "terms-of-service"),
}
_JSON_SCRIPTS = {"importmap": import_map_urls, "application/ld+json": json_ld_urls}
_STYLED = r"[style*=url i], [style*=image i], [style*='\\'], [background]"
_PAINT_ATTRIBUTES = ("fill", "stroke", "filter", "mask", "clip-path", "marker-start", "marker-mid", "marker-end")
_PAINTED = ",".join(f"[{name}*='url(']" for name in _PAINT_ATTRIBUTES)
_IMAGE_PROPERTIES = {"og:image", "og:image:url", "og:image:secure_url", "twitter:image", "twitter:image:src"}


class References(NamedTuple):
    """A page's records in document order, each beside the element that it came from."""

    elements: list[Element]
    records: list[Occurrence]


def find_references(tree: Document, options: ParseOptions) -> References:
    """Finds the references of the wanted types. An `iframe`'s `srcdoc` gives one record, which holds its markup."""
    wanted, limit = options.types, options.max_links
    links = "link" in wanted
    styled, candidates = candidate_elements(tree, options)
    elements: list[Element] = []
    records: list[Occurrence] = []
    size = 0
    for element in candidates:
        tag, attribute = element.tag, element.attr
        if tag == "a" and links and (href := attribute("href")) is not None and not (styled and element in styled):
            # Nearly every record is one of these, and a call to `Occurrence.unexplained` would add a fifth to its cost.
            record = Occurrence(
                href, None, "", "", "block", None, "other", None, "link", "a", "href", (), 0, element.source_line, None,
                False, True,
            )  # fmt: skip
            if title := attribute("title"):
                record.title = _title(title)
            if rel := attribute("rel"):
                record.rel = _rel(rel)
            records.append(record)
            elements.append(element)
            size += len(href)
        else:
            for record in islice(_records(element, element in styled, wanted), limit + 1):
                records.append(record)
                elements.append(element)
                size += len(record.raw_href)
        if len(records) > limit:
            raise too_many_links(limit)
        if size > MAX_URL_TEXT:  # the parser repeats an unclosed link in every block after it
            raise PageTooLargeError("The page repeats a huge link too often.", "Close its <a> element.")
    for link in tree.select(r"a[xlink\:href]:not([href])"):
        if link.namespace is Namespace.SVG:  # from here on, a link is an element with an `href`
            link.attrs["href"] = link.attr("xlink:href")
    return References(elements, records)


def candidate_elements(tree: Document, options: ParseOptions) -> tuple[set[Element], Iterable[Element]]:
    """Returns the elements whose styles may name an image, and all that may have a reference."""
    tags = _tags_of(options.types)
    selector = f"{_STYLED},{_PAINTED}" if options.format == "svg" else _STYLED
    styled = set(tree.select(selector)) if "image" in options.types else set()
    if not styled:
        return styled, tree.iter_elements(tags)
    both = tree.iter_elements({*tags, *(element.tag for element in styled)})
    return styled, [element for element in both if element.tag in tags or element in styled]


@cache
def _tags_of(wanted: frozenset[LinkType]) -> frozenset[str]:
    return frozenset(tag for tag, (_, types) in _READERS.items() if not wanted.isdisjoint(types))


def references_of(element: Element, is_styled: bool, wanted: frozenset[LinkType]) -> Iterator[_Found]:
    reader = _READERS.get(element.tag)
    found = reader[0](element) if reader else ()
    for reference in chain(found, _style_images(element)) if is_styled else found:
        kind, attribute, url, _ = reference
        if attribute == "srcdoc" or (kind in wanted and (kind == "link" or not is_inline(url))):
            yield reference


def _records(element: Element, is_styled: bool, wanted: frozenset[LinkType]) -> Iterator[Occurrence]:
    lacks_alt = element.tag == "img" and element.attr("alt") is None
    language = element.attr("hreflang") if element.tag == "link" else None
    for kind, attribute, url, lines_down in references_of(element, is_styled, wanted):
        line = element.source_line
        record = Occurrence.unexplained(url, kind, element.tag, attribute, line and line + lines_down)
        record.title, record.rel = _title(element.attr("title") or ""), _rel(element.attr("rel") or "")
        record.hreflang, record.lacks_alt, lacks_alt = language and language_code(language), lacks_alt, False
        yield record


def language_code(hreflang: str) -> str:
    return collapse(hreflang[:_MAX_REL_CHARS]).lower()


def _title(value: str) -> str:
    return value and collapse(value[:MAX_LABEL_CHARS])


def _rel(value: str) -> tuple[str, ...]:
    return tuple(value[:_MAX_REL_CHARS].lower().split())


def _style_images(element: Element) -> Iterator[_Found]:
    if element.tag in ("body", "table", "tr", "td", "th"):
        yield from _attributes(element, "image", "background")
    for name in ("style", *_PAINT_ATTRIBUTES) if element.namespace is Namespace.SVG else ("style",):
        if value := element.attr(name):
            yield from ((kind, name, url, 0) for url, kind, _ in css_urls(value))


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


def _candidates(element: Element, names: tuple[str, ...] = _SOURCE_SETS) -> Iterator[_Found]:
    for name in names:
        if value := element.attr(name):
            yield from (("image", name, url, 0) for url in srcset_urls(value))


def _href(element: Element, kind: LinkType) -> Iterator[_Found]:
    """SVG has an older name for `href`."""
    is_older = element.attr("href") is None and element.namespace is Namespace.SVG
    return _attributes(element, kind, "xlink:href" if is_older else "href")


def _hyperlink(element: Element) -> Iterator[_Found]:
    return _href(element, "link")


def _image(element: Element) -> Iterator[_Found]:
    yield from _sources(element, "image")
    yield from _candidates(element)


def _svg_image(element: Element) -> Iterator[_Found]:
    """`#id` names a part of the same document, not a file."""
    return (found for found in _href(element, "image") if not found[2].lstrip().startswith("#"))


def _track(element: Element) -> Iterator[_Found]:
    return _attributes(element, "media", "src")


def _quotation(element: Element) -> Iterator[_Found]:
    """Authors often write a person's name as `cite`, which is no URL."""
    if (url := element.attr("cite")) and url.strip() and ("/" in url or len(url.split()) == 1):
        yield "meta", "cite", url, 0


def _form(element: Element) -> Iterator[_Found]:
    """Only a GET form's action can be requested. An empty one is the page itself."""
    name = "action" if element.tag == "form" else "formaction"
    if (url := element.attr(name)) and url.strip():
        form = element.closest("form")
        method = element.attr("formmethod") or (form and form.attr("method")) or ""
        if form and method.strip().lower() not in ("post", "dialog"):
            yield "form", name, url, 0


def _input(element: Element) -> Iterator[_Found]:
    if (element.attr("type") or "").lower() == "image":
        yield from _attributes(element, "image", "src")
    yield from _form(element)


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


def _iframe(element: Element) -> Iterator[_Found]:
    """A browser ignores `src` when there is a `srcdoc`."""
    return _embedded(element) if element.attr("srcdoc") is None else _attributes(element, "frame", "srcdoc")


def _script(element: Element) -> Iterator[_Found]:
    yield from _href(element, "js") if element.namespace is Namespace.SVG else _attributes(element, "js", "src")
    if select := _JSON_SCRIPTS.get((element.attr("type") or "").partition(";")[0].strip().lower()):
        with suppress(ValueError):  # browsers and search engines skip it too
            yield from ((kind, None, url, line - 1) for url, kind, line in json_urls(element.text, select))


def _style(element: Element) -> Iterator[_Found]:
    for url, kind, line in css_urls(element.text.replace("<![CDATA[", "", 1)):  # XHTML may wrap it so
        yield kind, None, url, line - 1


def _link(element: Element) -> Iterator[_Found]:
    rel = set((element.attr("rel") or "").lower().split())
    if "stylesheet" in rel:
        yield from _attributes(element, "css", "href")
    elif rel & _ICON_RELS:
        yield from _attributes(element, "icon", "href")
    elif "modulepreload" in rel:
        yield from _attributes(element, "js", "href")
    elif rel & _PRELOAD_RELS:
        yield from _attributes(element, preloaded_type(element) or "meta", "href")
        yield from _candidates(element, ("imagesrcset",))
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


_SVG_REFERRERS = ("image", "use", "feImage", "pattern", "linearGradient", "radialGradient", "textPath", "mpath")
_EMBEDDED_TYPES = ("frame", "video", "audio", "image")
# For each tag, its reader and the types that it can give.
_READERS: dict[str, tuple[Callable[[Element], Iterator[_Found]], tuple[str, ...]]] = {
    "a": (_hyperlink, ("link",)),
    "area": (_hyperlink, ("link",)),
    "img": (_image, ("image",)),
    **dict.fromkeys(_SVG_REFERRERS, (_svg_image, ("image",))),
    "input": (_input, ("image", "form")),
    "form": (_form, ("form",)),
    "button": (_form, ("form",)),
    "track": (_track, ("media",)),
    **dict.fromkeys(("blockquote", "q", "ins", "del"), (_quotation, ("meta",))),
    "source": (_source, ("image", "video", "audio", "media")),
    "video": (_video, ("video", "image")),
    "audio": (_audio, ("audio",)),
    "iframe": (_iframe, LINK_TYPES),
    "frame": (_embedded, _EMBEDDED_TYPES),
    "embed": (_embedded, _EMBEDDED_TYPES),
    "object": (_embedded, _EMBEDDED_TYPES),
    "script": (_script, ("js", "image")),
    "style": (_style, ("css", "image", "font")),
    "link": (_link, ("css", "icon", "js", "meta", "image", "video", "audio", "media", "font")),
    "meta": (_meta, ("redirect", "image")),
}
