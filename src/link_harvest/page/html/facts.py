"""Reads an HTML page's title, scripts, ids and block hashes."""

import zlib
from typing import NamedTuple

from turbohtml import Document, Namespace, parse

from link_harvest.model.documents import PageText
from link_harvest.page.layout.boxes import Layout
from link_harvest.page.text import collapse

_MAX_HEADING_CHARS = 200
_SCRIPT_TYPES = ("javascript", "ecmascript", "jscript", "livescript")


class Scripts(NamedTuple):
    """The scripts that a browser would run."""

    sources: list[str]
    texts: list[str]


def title_of(tree: Document) -> str | None:
    for element in tree.select("title"):
        if element.namespace is Namespace.HTML:
            return collapse(element.text) or None
    return None


def heading_of(tree: Document) -> str | None:
    """Returns the first `h1`, or else the first lower heading. One in `main` goes before the site's name."""
    for selector in ("main h1", "h1", "h2, h3, h4, h5, h6"):
        if (heading := tree.select_one(selector)) is not None:
            return collapse(heading.text)[:_MAX_HEADING_CHARS] or None
    return None


def scripts_of(tree: Document) -> Scripts:
    sources, texts = [], []
    for script in tree.select("script"):
        kind = (script.attr("type") or "").strip().lower()
        runs = kind in ("", "module") or kind.partition(";")[0].rstrip("0123456789. ").endswith(_SCRIPT_TYPES)
        if not runs or script.attr("nomodule") is not None or script.closest("noscript"):
            continue
        if (source := script.attr("src")) is not None:
            if source.strip():
                sources.append(source)
        elif text := script.text.strip():
            texts.append(text)
    return Scripts(sources, texts)


def names_generator(body: bytes) -> bool:
    """Tells a page that a site generator built from one that an author wrote."""
    return parse(body).select_one('meta[name="generator" i]') is not None


def fragment_ids(tree: Document) -> list[str]:
    if tree.select_one("a[name]"):
        elements = tree.select("[id], a[name]")
        names = [
            name for each in elements for name in (each.attr("id"), each.attr("name") if each.tag == "a" else None)
        ]
    else:
        names = [element.attr("id") for element in tree.select("[id]")]
    return list(dict.fromkeys(filter(None, names)))


def text_of(tree: Document, layout: Layout, title: str | None) -> PageText:
    dated = tree.iter_elements(("time", "meta"))
    values = (each.attr("datetime") or each.attr("content") or "" for each in dated)
    dates = [value[:10] for value in values if value[:4].isdecimal() and value[4:5] in ("-", "/")]
    blocks = [block for run in layout.runs if (block := layout.text[run.start : run.end])]
    return PageText("\n".join(blocks), "\n".join([title or "", *dates]))


def block_hashes(layout: Layout) -> list[tuple[int, int]]:
    text = layout.text
    blocks = [block for run in layout.runs if (block := text[run.start : run.end])]
    return list(zip(map(zlib.crc32, map(str.encode, blocks)), map(len, blocks), strict=True))
