"""HTML or Markdown: by a file's ending, else by its content."""

import codecs
import re

from link_harvest.options.extracting import InputFormat

_ENDINGS: dict[str, InputFormat] = {
    "html": "html",
    "htm": "html",
    "xhtml": "html",
    "shtml": "html",
    "md": "markdown",
    "markdown": "markdown",
    "mdown": "markdown",
    "mkd": "markdown",
    "mdx": "markdown",
}
_SAMPLE = 1 << 16
_WHOLE_HTML = re.compile(r"<(?:!doctype|html|head|body|script)[\s>]", re.IGNORECASE)
_TAG = re.compile(r"<[a-z][a-z0-9]*[\s/>]", re.IGNORECASE)
_MARKDOWN_LINK = re.compile(r"\]\(|^ {0,3}\[[^\]\n]{1,200}\]:", re.MULTILINE)
_MARKDOWN_BLOCK = re.compile(r"\n\s*?\n(?:#{1,6} |```)")


def ending(name: str) -> str:
    """In lower case, without the dot and without a last `.gz`."""
    _, dot, last = name.lower().removesuffix(".gz").rpartition(".")
    return last if dot else ""


def format_by_ending(name: str) -> InputFormat | None:
    return _ENDINGS.get(ending(name))


def format_by_content(body: bytes | str) -> InputFormat:
    text = body[:_SAMPLE]
    if isinstance(text, bytes):
        text = text.decode(
            "utf-16" if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8", "ignore"
        )
    text = text.lstrip("\ufeff \t\r\n")
    if text.startswith("<"):
        # A README often opens with a centred logo, so its first tag says little.
        is_readme = _MARKDOWN_LINK.search(text) and _MARKDOWN_BLOCK.search(text) and not _WHOLE_HTML.search(text)
        return "markdown" if is_readme or re.match(r"<https?:", text) else "html"
    if text.startswith(("# ", "---", "+++")) or (_MARKDOWN_LINK.search(text) and not _WHOLE_HTML.search(text)):
        return "markdown"
    return "html" if _TAG.search(text) else "markdown"
