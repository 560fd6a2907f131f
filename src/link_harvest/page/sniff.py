"""Recognises bytes that are not the text of a page, by their signature."""

import codecs

from link_harvest.patterns import lazy_pattern

# The kinds that have a fix of their own.
EMPTY = "empty"
MHTML = "an MHTML archive"
SAFARI_ARCHIVE = "a Safari web archive"
UNMARKED_UTF_16 = "UTF-16 text without a byte-order mark"
UTF_32 = "UTF-32 text, which browsers do not read"
OLD_OFFICE = "an office document"  # or a new one with a password
ZIP = "a ZIP archive or an office document"

HEAD_BYTES = 1024
_TEXT_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_SIGNATURES = (
    (rb"\s*%PDF-", "a PDF"),
    (rb"\x89PNG\r\n", "a PNG image"),
    (rb"\xff\xd8\xff", "a JPEG image"),
    (rb"GIF8[79]a", "a GIF image"),
    (rb"RIFF....WEBP", "a WebP image"),
    (rb"\0\0..ftyp(?:avif|heic|mif1)", "an image"),
    (rb"II\*\0|MM\0\*|BM....\0\0\0\0|\0\0\x01\0", "an image"),
    (rb"\0\0..ftyp|\x1aE\xdf\xa3|OggS\0|ID3[\x02-\x04]|RIFF....(?:WAVE|AVI )", "an audio or video file"),
    (rb"PK\x03\x04", ZIP),
    (rb"\xd0\xcf\x11\xe0", OLD_OFFICE),
    (rb"\{\\rtf", "an RTF document"),
    (rb"\x1f\x8b", "gzip data"),
    (rb"BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf", "a compressed file"),
    (rb"bplist00", SAFARI_ARCHIVE),
    (rb"SQLite format 3\0", "an SQLite database"),
    (rb"WARC/[01]\.\d+\r?\n", "a WARC archive"),
    (rb"\xff\xfe\0\0|\0\0\xfe\xff", UTF_32),
)
_SIGNATURE = lazy_pattern(b"(?s)" + b"|".join(b"(%s)" % pattern for pattern, _ in _SIGNATURES))
_MAIL_HEADER = lazy_pattern(rb"(?i)(?:from|mime-version|snapshot-content-location|subject|date|content-type):")
_MULTIPART = lazy_pattern(rb"(?im)^content-type:\s*multipart/related")
_SVG_REFERENCE = lazy_pattern(rb"""href|@import|url\(\s*["']?(?!#|data:)[\w./]""")
_SVG_START = lazy_pattern(rb"(?:\s*<[?!][^>]*>)*\s*<svg\s")
_BINARY_BYTES = bytes([*range(9), 11, *range(14, 27), *range(28, 32)])
_MARKUP_START = lazy_pattern(rb"(?:\xef\xbb\xbf)?\s*<[!?a-zA-Z][^\0]")
# The first tag or doctype, after any comments and an XML declaration.
_FIRST_TAG = lazy_pattern(
    rb"(?is)(?:\xef\xbb\xbf)?(?:\s|<!--.*?-->|<\?xml[^>]*>)*+<(?:!doctype\s+)?([a-z][a-z\d]*)[\s/>]"
)
_XML_ROOT = lazy_pattern(rb"(?s)(?:\xef\xbb\xbf)?(?:\s|<!--.*?-->|<[?!](?!--)[^>]*>)*+<(?:\w+:)?(\w+)[\s/>]")
XML_ROOTS = {"rss": "feed", "feed": "feed", "RDF": "feed", "urlset": "sitemap", "sitemapindex": "sitemap"}
_FRAGMENT_START = lazy_pattern(
    rb"(?is)(?:\xef\xbb\xbf)?(?:\s|<!--.*?-->)*+<(?:a|article|aside|b|base|blockquote|br|center|div|dl|figure|footer"
    rb"|form|h[1-6]|header|iframe|img|link|main|meta|nav|ol|p|pre|script|section|span|style|table|title|ul)[\s/>]"
)


def is_web_page(opening: bytes, *, is_labelled: bool) -> bool:
    """Tells HTML by its first bytes. If it `is_labelled` as HTML, any tag will do that does not begin an image."""
    found = _FIRST_TAG.match(opening) if b"<" in opening[:HEAD_BYTES] else None
    tag = found[1].lower() if found else None
    return tag not in (None, b"svg") if is_labelled else tag in (b"html", b"head", b"body")


def format_by_first_tag(body: bytes) -> str | None:
    """Returns the format of a whole web page, a feed or a sitemap, whatever its name or media type says."""
    if is_web_page(body, is_labelled=False):
        return "html"
    root = _XML_ROOT.match(body)
    return XML_ROOTS.get(root[1].decode()) if root else None


def begins_as_html(body: bytes) -> bool:
    """Also true of a part of a page."""
    return is_web_page(body, is_labelled=False) or _FRAGMENT_START.match(body) is not None


def is_word_document(body: bytes) -> bool:
    """A ZIP file lists its members at its end."""
    return body.startswith(b"PK\x03\x04") and b"word/document" in body[-(1 << 16) :]


def not_a_page(body: bytes) -> str | None:
    """Returns words that complete "It is ...", or None if the bytes are text."""
    head = body[:HEAD_BYTES]
    if head.lstrip()[:14].lower().startswith((b"<!doctype html", b"<html")):
        return None
    if found := _SIGNATURE.match(head):
        return _SIGNATURES[(found.lastindex or 1) - 1][1]
    if head.startswith(_TEXT_MARKS):
        return None if len(head) > 2 else EMPTY
    head = head.removeprefix(codecs.BOM_UTF8)
    if not head.strip() and not body[HEAD_BYTES:].strip():
        return EMPTY
    if _MAIL_HEADER.match(head) and _MULTIPART.search(body[: HEAD_BYTES * 8]):
        return MHTML
    is_svg = _SVG_START.match(head) and body[-HEAD_BYTES:].rstrip().endswith(b"</svg>")
    if is_svg and not _SVG_REFERENCE.search(body):
        return "an SVG image"  # one with links is read
    # Real pages have the odd stray control character; a binary file is full of them.
    controls = len(head) - len(head.translate(None, _BINARY_BYTES))
    if controls * 20 <= len(head) or _MARKUP_START.match(head):
        return None
    is_utf16 = len(head) > 8 and not (any(head[0:8:2]) and any(head[1:8:2])) and any(head[:8])
    return UNMARKED_UTF_16 if is_utf16 else "binary data"
