"""Finds the pages that have nothing of their own: a "not found" or "gone" notice, or a refresh to another URL."""

from turbohtml import Document, parse

from link_harvest.model.documents import SHORT_PAGE_CHARS
from link_harvest.page.html.microsyntax import parse_refresh
from link_harvest.page.html.walls import TEMPLATE, text_length
from link_harvest.page.text import collapse
from link_harvest.text.words import (
    TEXT_SAYS_GONE,
    explains_a_status,
    is_apology,
    is_bare_status,
    is_not_found_notice,
    tells_of_a_missing_page,
    title_parts,
)

_BARE_NOTICE_CHARS = 200
_OPENING_CHARS = 300
_LONGEST_FORWARD_SECONDS = 30  # a later refresh ends a session or turns a slide


def says_not_found(tree: Document, title: str | None) -> bool:
    """An article that is named for the error has more text beside its links, or shows code."""
    element = tree.select_one("main h1") or tree.select_one("h1")
    heading = collapse(element.text) if element is not None else ""
    is_named = is_not_found_notice(title) or is_not_found_notice(heading)
    if not (is_named or is_bare_status(heading)):
        return False
    content = tree.select_one("main, [role=main]") or tree.select_one("body")
    if content is None or content.select_one("pre"):
        return False
    length = text_length(content, f"{TEMPLATE}, a, h1")
    if length > SHORT_PAGE_CHARS // 2 or explains_a_status(text := collapse(content.text)):
        return False
    if not is_named:  # a number alone may be a room's or an issue's
        return tells_of_a_missing_page(text.replace("404", ""))
    # A paragraph, or a heading that names a subject, outweighs the notice unless the text says the same.
    is_plain = (
        not heading
        or any(says(heading) for says in (is_not_found_notice, is_apology, is_bare_status))
        or heading.casefold() in title_parts(title)
    )
    return (is_plain and length <= _BARE_NOTICE_CHARS) or tells_of_a_missing_page(text.replace(heading, "", is_plain))


def opens_with_gone_notice(body: bytes) -> bool:
    """Tells whether a page's content starts by saying that its subject was removed or is no longer available."""
    tree = parse(body)
    for element in tree.select(f"{TEMPLATE}, script, style, pre"):
        element.extract()
    content = tree.select_one("main, [role=main]") or tree.select_one("body")
    opening = collapse(" ".join(content.strings))[:_OPENING_CHARS] if content else ""
    return TEXT_SAYS_GONE.search(opening) is not None


def refresh_target(tree: Document) -> str | None:
    """Returns the URL, as written, to which a `meta` element soon sends the reader."""
    found = (parse_refresh(meta.attr("content") or "") for meta in tree.select("meta[http-equiv=refresh i]"))
    return next((refresh.url for refresh in found if refresh and refresh.seconds <= _LONGEST_FORWARD_SECONDS), None)
