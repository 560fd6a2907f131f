"""The endings of the files that are pages, in lower case."""

import codecs
import re
from typing import Literal

InputFormat = Literal["html", "markdown"]

HTML = (".html", ".htm", ".xhtml", ".shtml")
MDX = ".mdx"  # Markdown with components, which only a site's generator can finish
MARKDOWN = (".md", ".markdown", ".mdown", ".mkd", MDX)


_SAMPLE = 1 << 16
_WHOLE_HTML = re.compile(r"<(?:!doctype|html|head|body)[\s>]", re.IGNORECASE)
_TAG = re.compile(r"<[a-z][a-z0-9]*[\s/>]", re.IGNORECASE)
_MARKDOWN_LINK = re.compile(r"\]\(|^ {0,3}\[[^\]\n]{1,200}\]:", re.MULTILINE)
_MARKDOWN_BLOCK = re.compile(r"\n\r?\n(?:#{1,6} |```)|\n={3,}\r?\n")


def ending(name: str) -> str:
    """In lower case, without the dot and without a last `.gz`."""
    _, dot, last = name.lower().removesuffix(".gz").rpartition(".")
    return last if dot else ""


def format_by_extension(name: str) -> InputFormat | None:
    last = f".{ending(name)}"
    return "html" if last in HTML else "markdown" if last in MARKDOWN else None


def format_by_content(body: bytes | str) -> InputFormat:
    text = body[:_SAMPLE]
    if isinstance(text, bytes):
        text = text.decode(
            "utf-16" if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8", "ignore"
        )
    text = text.lstrip("\ufeff \t\r\n")
    if text.startswith(("# ", "---", "+++", "<http:", "<https:")):
        return "markdown"
    if _WHOLE_HTML.search(text):
        return "html"
    # A README often opens with a centred logo, so a first tag does not settle it.
    if _MARKDOWN_LINK.search(text) and (not text.startswith("<") or _MARKDOWN_BLOCK.search(text)):
        return "markdown"
    return "html" if text.startswith("<") or _TAG.search(text) else "markdown"
