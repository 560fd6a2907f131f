"""Lists the input formats, and tells a document's format by its media type, its extension or its content."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from link_harvest.patterns import lazy_pattern
from link_harvest.text.files import decode
from link_harvest.text.words import counted


class InputFormat(NamedTuple):
    """A row of `INPUT_FORMATS`."""

    name: str
    extensions: tuple[str, ...]  # in lower case
    media_types: tuple[str, ...]  # a folder serves the format as the first
    reader: str  # `module:function`, imported on first use: (body, ParseOptions) -> Document
    is_page: bool = True  # as opposed to a resource that a page loads
    is_source: bool = False  # what authors edit in a repository, as opposed to what a site serves
    file_names: tuple[str, ...] = ()  # whole names that have the format, in lower case
    named_only: bool = False  # read when the user names the file, and never when a crawl or a walk finds it


MDX = ".mdx"  # Markdown with components
GENERATOR_EXTENSIONS = (MDX, ".mdoc", ".qmd", ".rmd")  # dialects of Markdown that only a generator can finish
SERVER_PAGE_EXTENSION = r"php\d?|aspx?|jsp|cfm|cgi|do|action"  # a pattern: pages that a server generates
LLMS_TXT = "llms.txt"  # Markdown that a site serves as it is
NAVIGATION = "navigation"
# Formats of documentation that have no reader. Their files are counted.
UNREAD_EXTENSIONS = (".org", ".textile", ".rdoc", ".pod", ".mediawiki", ".wiki", ".creole", ".dita", ".texi", ".djot")
INPUT_FORMATS = {
    row.name: row
    for row in (
        InputFormat(
            "html",
            (".html", ".htm", ".xhtml", ".shtml"),
            ("text/html", "application/xhtml+xml"),
            "link_harvest.page.html.reader:read_html",
        ),
        InputFormat(
            "markdown",
            (".md", ".markdown", ".mdown", ".mkd", *GENERATOR_EXTENSIONS),
            ("text/markdown", "text/x-markdown"),
            "link_harvest.page.markdown.reader:read_markdown",
            is_source=True,
            file_names=(LLMS_TXT, "llms-full.txt"),
        ),
        InputFormat(
            "rst",
            (".rst", ".rst.inc"),
            ("text/x-rst", "text/prs.fallenstein.rst"),
            "link_harvest.page.sources.rst.reader:read_rst",
            is_source=True,
        ),
        InputFormat(
            "asciidoc",
            (".adoc", ".asciidoc"),
            ("text/asciidoc", "text/x-asciidoc"),
            "link_harvest.page.sources.asciidoc.reader:read_asciidoc",
            is_source=True,
        ),
        InputFormat(
            "notebook",
            (".ipynb",),
            ("application/x-ipynb+json",),
            "link_harvest.page.sources.notebooks:read_notebook",
            is_source=True,
        ),
        InputFormat(
            NAVIGATION,
            (),  # only a generator knows its config files
            ("text/x-navigation",),
            "link_harvest.page.sources.navigation:read_navigation",
            is_source=True,
            named_only=True,
        ),
        InputFormat("pdf", (".pdf",), ("application/pdf",), "link_harvest.page.pdf.reader:read_pdf", named_only=True),
        InputFormat(
            "docx",
            (".docx",),
            ("application/vnd.openxmlformats-officedocument.wordprocessingml.document",),
            "link_harvest.page.documents.word:read_docx",
            named_only=True,
        ),
        InputFormat(
            "email", (".eml",), ("message/rfc822",), "link_harvest.page.documents.mail:read_email", named_only=True
        ),
        InputFormat("text", (".txt",), ("text/plain",), "link_harvest.page.documents.plain:read_text", named_only=True),
        InputFormat(
            "feed",
            (".rss", ".atom", ".rdf"),
            ("application/xml", "application/rss+xml", "application/atom+xml", "application/rdf+xml"),
            "link_harvest.page.documents.feeds:read_feed",
            named_only=True,
        ),
        InputFormat(
            "sitemap",
            (".xml",),
            ("application/xml", "text/xml"),
            "link_harvest.page.documents.feeds:read_feed",
            named_only=True,
        ),
        InputFormat("css", (".css",), ("text/css",), "link_harvest.page.css:read_stylesheet", is_page=False),
        InputFormat("svg", (".svg",), ("image/svg+xml",), "link_harvest.page.html.svg:read_svg", is_page=False),
        InputFormat(
            "manifest",
            (".webmanifest",),
            ("application/manifest+json",),
            "link_harvest.page.html.manifest:read_manifest",
            is_page=False,
        ),
    )
}
PAGE_FORMATS = {name: row for name, row in INPUT_FORMATS.items() if row.is_page and row.extensions}
_FOUND_FORMATS = [row for row in PAGE_FORMATS.values() if not row.named_only]
PAGE_EXTENSIONS = tuple(extension for row in _FOUND_FORMATS for extension in row.extensions)
SOURCE_EXTENSIONS = tuple(extension for row in PAGE_FORMATS.values() if row.is_source for extension in row.extensions)
FORMAT_BY_MEDIA_TYPE = {media_type: row for row in INPUT_FORMATS.values() for media_type in row.media_types}
# These leave a file's format to its content.
DOWNLOAD_TYPES = (
    "application/octet-stream",
    "binary/octet-stream",
    "application/x-pdf",
    "application/download",
    "application/gzip",
    "application/x-gzip",
)

_GENERIC_TYPES = ("application/json", "application/octet-stream", "text/plain")
_HTML_START = lazy_pattern(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype\s+html|html)", re.IGNORECASE)
_EXTENSION = lazy_pattern(r"(?<=.)\.[a-z][a-z\d]{0,9}$")  # not the end of `2301.00001v2` or `page.1`
_MOST_KINDS = 6
_SAMPLE = 1 << 16
_WHOLE_HTML = lazy_pattern(r"<(?:!doctype|html|head|body)[\s>]", re.IGNORECASE)
_TAG = lazy_pattern(r"<[a-z][a-z0-9]*[\s/>]", re.IGNORECASE)
_MARKDOWN_LINK = lazy_pattern(r"\]\(|^ {0,3}\[[^\]\n]{1,200}\]:", re.MULTILINE)
_BLANK_LINE = lazy_pattern(r"\n[ \t\r]*\n")
_VERBATIM = lazy_pattern(r"<(script|style|pre|code|textarea)\b.*?(?:</\1>|\Z)", re.IGNORECASE | re.DOTALL)
_MARKDOWN_BLOCK = lazy_pattern(r"\n\r?\n(?:#{1,6} |```)|\n={3,}\r?\n")


def format_by_extension(name: str) -> str | None:
    """Returns the format of a file name or a URL's path, if it is that of a page that crawls and walks read."""
    return _format_among(_FOUND_FORMATS, name)


def format_when_named(name: str) -> str | None:
    """Returns the format of a file that the user named, which may be any."""
    return _format_among(INPUT_FORMATS.values(), name)


def _format_among(rows: Iterable[InputFormat], name: str) -> str | None:
    name = _plain_name(name)
    return next((row.name for row in rows if name.endswith(row.extensions) or name in row.file_names), None)


def extension_of(name: str) -> str | None:
    found = _EXTENSION.search(_plain_name(name))
    return found[0] if found else None


def _plain_name(name: str) -> str:
    """A last `.gz` does not count."""
    return os.path.basename(name).lower().removesuffix(".gz")  # noqa: PTH119 (a Path would drop a last slash)


def format_of_response(media_type: str, path: str) -> InputFormat | None:
    """Returns a response's format. Servers give all sorts of files as plain text, so there the name counts."""
    if media_type in _GENERIC_TYPES and path.lower().endswith(("manifest.json", ".webmanifest")):
        return INPUT_FORMATS["manifest"]  # few servers know its media type
    if media_type == "text/plain":
        named = PAGE_FORMATS.get(format_when_named(path) or "")
        return named if named and (named.is_source or named.named_only) else None
    return FORMAT_BY_MEDIA_TYPE.get(media_type or "text/html")


def format_of_file(file: str | PathLike[str]) -> str | None:
    """Returns the page format of a file in a folder. One with no extension is a page if it begins as HTML."""
    path = Path(file)
    if "." in path.name:
        return format_by_extension(path.name)
    try:
        if not path.is_file():  # opening a named pipe would block
            return None
        with path.open("rb") as content:
            return "html" if _HTML_START.match(content.read(256)) else None
    except OSError:
        return None


def describe_skipped(names: Iterable[str]) -> str:
    """Counts the files that a folder's walk did not read, by their extension."""
    counts = Counter(extension_of(name) or "other" for name in sorted(names))
    kinds = [f"{count:,} {extension}" for extension, count in counts.most_common(_MOST_KINDS)]
    listed = ", ".join(kinds + ["..."] * (len(counts) > _MOST_KINDS))
    return (
        f"{counted(counts.total(), 'file')} skipped ({listed}). "
        "A PDF, DOCX, e-mail, feed, sitemap or text file is read when you name it."
    )


def format_by_content(body: bytes | str) -> str:
    """Chooses HTML or Markdown for a page with neither a media type nor an extension."""
    if isinstance(body, bytes) and _HTML_START.match(body):  # most are, and need not wait for the decoder to load
        return "html"
    text = body if isinstance(body, str) else decode(body[:_SAMPLE])[0]
    text = text[:_SAMPLE].lstrip("\ufeff \t\r\n")
    if text.startswith(("# ", "---", "+++", "<http:", "<https:")):
        return "markdown"
    if _WHOLE_HTML.search(text):
        return "html"
    if text.startswith("<"):  # a README often opens with a centred logo, so a first tag does not settle it
        return "markdown" if _has_markdown_outside_html(text) else "html"
    return "html" if _TAG.search(text) and not _MARKDOWN_LINK.search(text) else "markdown"


def _has_markdown_outside_html(text: str) -> bool:
    """In Markdown, a block of HTML lasts from a line's first tag to a blank line."""
    text = _VERBATIM.sub("<pre>", text)
    prose = (block for block in _BLANK_LINE.split(text) if not block.lstrip().startswith("<"))
    return bool(_MARKDOWN_BLOCK.search(text)) or any(map(_MARKDOWN_LINK.search, prose))
