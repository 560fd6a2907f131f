"""Finds the signs that scripts decide where a page's fragments lead."""

from collections.abc import Collection
from urllib.parse import unquote

from turbohtml import Document, Element

from link_harvest.model.documents import FragmentHints
from link_harvest.page.heading_routes import find_heading_route
from link_harvest.page.html.facts import Scripts
from link_harvest.page.layout.boxes import HEADINGS
from link_harvest.page.scripts import prevents_default, reads_hash, sets_ids

_OWN_LINK = "a[href^='#']"
# What a script finds a control by, or what tells assistive software that it is one.
_HOOKED_LINK = (
    f"{_OWN_LINK}:is([role], [id], [onclick], [aria-controls], [aria-expanded], [aria-haspopup], [data-toggle],"
    " [data-action], [class*=btn], [class*=button], [class*=toggle], [class*=js-])"
)
_FRAME = "nav, aside, footer, dialog, [role=navigation i]"
_ANCHOR = "[id], a[name]"
_HEADINGS_LOOKED_AT = 12


def fragment_hints(tree: Document, scripts: Scripts, ids: Collection[str], *, rendered: bool) -> FragmentHints:
    inline, is_scripted = "\n".join(scripts.texts), any(scripts)
    selector = _OWN_LINK if prevents_default(inline) else _HOOKED_LINK if is_scripted else f"{_OWN_LINK}[onclick]"
    links = tree.select(selector)
    known = {"", *ids} if links else set()
    loose = [(name, link) for link in links if (name := unquote((link.attr("href") or "")[1:])) not in known]
    buttons = {name for name, link in loose if _is_button(link)}
    return FragmentHints(
        may_gain_ids=not rendered and bool(scripts.sources or sets_ids(inline)) and _has_bare_headings(tree),
        reads_hash=reads_hash(inline),
        buttons=tuple(sorted(buttons)),
        controls=tuple(sorted({name for name, _ in loose if not name.startswith(("/", "!"))} - buttons)),
        heading_route=find_heading_route(tree) if rendered else None,
    )


def _is_button(link: Element) -> bool:
    handler = (link.attr("onclick") or "").rstrip("; \n")
    return (
        (link.attr("role") or "").lower() == "button" or prevents_default(handler) or handler.endswith("return false")
    )


def _has_bare_headings(tree: Document) -> bool:
    bare = anchored = 0
    for heading in tree.iter_elements(HEADINGS):
        if heading.closest(_FRAME) is None:
            if _has_anchor(heading):
                anchored += 1
            else:
                bare += 1
            if bare + anchored == _HEADINGS_LOOKED_AT:
                break
    return bare > 0 and bare >= anchored


def _has_anchor(heading: Element) -> bool:
    """Generators put the id on the heading, in it, on an empty link before it, or on the section that it opens."""
    return (
        heading.matches("[id], a:is([id], [name]):not([href]) + *, :is(section, .section)[id] > :first-of-type")
        or heading.select_one(_ANCHOR) is not None
    )
