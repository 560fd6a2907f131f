"""The one extractor: a document's bytes in, its records and facts out. It holds no state, so it runs anywhere."""

import gc

import msgspec
import turbohtml

from link_harvest.errors import UsageError
from link_harvest.model.documents import Document, ParseOptions
from link_harvest.page.css import read_stylesheet
from link_harvest.page.html.reader import read_html


def read_document(body: bytes | str, reading: ParseOptions) -> Document:
    """Raises `PageTooLargeError` past `reading.max_links`, and `UsageError` for a bad `reading.within`."""
    if reading.within is not None:
        check_selector(reading.within)
    read = {"html": read_html, "css": read_stylesheet, "markdown": _read_markdown}[reading.format]
    # Reading makes many objects and no cycles, so collecting meanwhile costs a tenth of the time and frees nothing.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return read(body, reading)
    finally:
        if collecting:
            gc.enable()


def check_selector(selector: str) -> None:
    try:
        turbohtml.parse("").select(selector)
    except (ValueError, RecursionError) as error:
        raise UsageError(
            f"--within {selector[:80]!r} is not a CSS selector: {error}. Write one such as 'main' or 'div.post'."
        ) from None


def _read_markdown(body: bytes | str, reading: ParseOptions) -> Document:
    from link_harvest.page.markdown.reader import markdown_to_html

    page = markdown_to_html(body, reading.charset, reading.max_links)
    document = read_html(page.html, reading)
    facts = msgspec.structs.replace(
        document.facts, encoding=page.encoding, title=page.title, awaits_content=page.awaits_content
    )
    return msgspec.structs.replace(document, facts=facts)
