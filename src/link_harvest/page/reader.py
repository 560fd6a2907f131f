"""Extracts the records and facts of a document in any format. It holds no state, so it runs in any process."""

import gc
from collections.abc import Callable
from functools import cache
from pkgutil import resolve_name

import turbohtml

from link_harvest.errors import UsageError
from link_harvest.formats import INPUT_FORMATS
from link_harvest.model.documents import Document, ParseOptions
from link_harvest.phrases import OptionRef, Phrase

_imported = cache(resolve_name)


def read_document(body: bytes | str, options: ParseOptions) -> Document:
    """Parses a document. Raises `PageTooLargeError` past `max_links`, and `UsageError` for a bad `within`."""
    if options.within is not None:
        check_selector(options.within)
    read: Callable[[bytes | str, ParseOptions], Document] = _imported(INPUT_FORMATS[options.format].reader)
    # Reading makes many objects and no cycles, so collecting meanwhile costs a tenth of the time and frees nothing.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return read(body, options)
    finally:
        if collecting:
            gc.enable()


def check_selector(selector: str) -> None:
    try:
        turbohtml.parse("").select(selector)
    except (ValueError, RecursionError) as error:
        raise UsageError(
            Phrase(
                "{} is not a CSS selector: {}. Write one such as 'main' or 'div.post'.",
                OptionRef("within", repr(selector[:80])),
                error,
            )
        ) from None
