"""The one extractor: a document's bytes in, its records and facts out."""

import zlib
from collections import Counter

import turbohtml

from link_harvest import urls
from link_harvest.errors import PageTooLargeError, UsageError
from link_harvest.model.documents import BaseSource, Document, PageFacts, Reading
from link_harvest.model.records import LinkType, Occurrence, Region, SyntaxReason

_SOURCES: dict[str, tuple[LinkType, str]] = {
    "a": ("link", "href"),
    "area": ("link", "href"),
    "img": ("image", "src"),
    "script": ("js", "src"),
    "iframe": ("frame", "src"),
    "frame": ("frame", "src"),
    "link": ("css", "href"),
    "meta": ("redirect", "content"),
    "video": ("video", "src"),
    "audio": ("audio", "src"),
}
_REGIONS: dict[str, Region] = {"nav": "nav", "header": "header", "footer": "footer", "aside": "aside"}


def check_selector(selector: str) -> None:
    try:
        turbohtml.parse("").select(selector)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"--within {selector!r} is not a CSS selector: {error}") from None


def _text(node: turbohtml.Node | None) -> str:
    return " ".join(node.text.split()) if node else ""


def read_document(body: bytes | str, reading: Reading) -> Document:
    if reading.format == "markdown":
        from link_harvest.page.markdown import markdown_to_html

        body = markdown_to_html(body, reading.charset).html
    try:
        tree = turbohtml.parse(
            body,
            encoding=reading.charset if isinstance(body, bytes) else None,
            scripting=reading.rendered,
            allow_declarative_shadow_roots=False,
        )
    except LookupError:
        tree = turbohtml.parse(body, scripting=reading.rendered, allow_declarative_shadow_roots=False)
    tree.remove("template:not([shadowrootmode=open])")
    base = reading.base_url or reading.url
    source: BaseSource | None = "option" if reading.base_url else "url" if base else None
    element = tree.select_one("base[href]")
    if element and not reading.base_url and (found := urls.resolve_web(element.attr("href") or "", base)):
        base, source = found, "base-element"
    home = reading.url or base
    inside = (
        {e for scope in tree.select(reading.within) for e in scope.iter_elements(None, True)}
        if reading.within
        else None
    )
    occurrences: list[Occurrence] = []
    counts: Counter[str] = Counter()
    heading = None
    for element in tree.iter_elements([*_SOURCES, "h1", "h2", "h3"]):
        if element.tag not in _SOURCES:
            heading = _text(element)
            continue
        kind, attribute = _SOURCES[element.tag]
        raw = element.attr(attribute)
        rel = tuple((element.attr("rel") or "").lower().split())
        if raw is None or kind not in reading.types or (kind == "css" and "stylesheet" not in rel):
            continue
        if kind == "redirect":
            at = raw.lower().find("url=")
            if at < 0 or (element.attr("http-equiv") or "").lower() != "refresh":
                continue
            raw = raw[at + 4 :].strip("'\"")
        if len(occurrences) >= reading.max_links:
            raise PageTooLargeError(f"The page has more than {reading.max_links:,} links. Raise --max-page-links.")
        url = urls.resolve(raw, base)
        syntax: SyntaxReason | None = None
        if not raw.strip():
            syntax = "empty-href"
        elif url is None:
            syntax = "no-base" if base is None and urls.resolve(raw, "http://a/") else "malformed"
        elif not url.startswith(urls.WEB_SCHEMES):
            syntax, url = "unsupported-scheme", None
        landmark = element.closest("nav,header,footer,aside")
        region = _REGIONS[landmark.tag] if landmark else "main"
        occurrences.append(
            Occurrence(
                raw,
                url,
                _text(element) if kind == "link" else element.attr("alt") or "",
                _text(element.closest("p,li,td"))[:500],
                "block",
                heading,
                region,
                urls.origin(url) == urls.origin(home) if url and home else None,
                kind,
                element.tag,
                attribute,
                rel,
                counts[kind],
                None if reading.rendered else element.source_line,
                syntax,
                region == "main",
                inside is None or element in inside,
            )
        )
        counts[kind] += 1
    scripts = tree.select("script")
    sources = {url for s in scripts if (src := s.attr("src")) and (url := urls.resolve_web(src, base))}
    canonical = tree.select_one("link[rel~=canonical][href]")
    ids = [e.attr("id") or "" for e in tree.select("[id]")] + [e.attr("name") or "" for e in tree.select("a[name]")]
    title = _text(tree.select_one("title")) or None
    tree.remove("script,style,title")
    length = len(_text(tree))
    facts = PageFacts(
        encoding=tree.encoding and tree.encoding.lower(),
        title=title,
        canonical_url=urls.resolve_web(canonical.attr("href") or "", base) if canonical else None,
        base_url=base,
        base_source=source,
        scripted=bool(scripts),
        scripts=tuple(sorted(sources)),
        obstacle="shell" if scripts and length < 50 and not occurrences else None,
        text_length=length,
    )
    texts = [text for e in tree.select("p,h1,h2,h3,li,pre") if (text := _text(e))]
    return Document(facts, occurrences, ids, [(zlib.crc32(t.encode("utf-8", "replace")), len(t)) for t in texts])
