"""Parses HTML in any encoding to the tree that a browser would show."""

import codecs
import re
from functools import partial

import turbohtml
import webencodings
from turbohtml import Element

from link_harvest.errors import PageTooLargeError
from link_harvest.limits import MAX_PAGE_LINKS
from link_harvest.model.documents import ParseOptions
from link_harvest.page.text import well_formed
from link_harvest.patterns import lazy_pattern
from link_harvest.phrases import Phrase

_ELEMENTS_PER_LINK = 4
# Guessing a legacy encoding from fewer non-ASCII bytes than this is wrong more often than the default is.
_BYTES_TO_GUESS_FROM = 200
_ASCII = bytes(range(128))
# turbohtml does not read the XML declaration. One that is readable as ASCII and says UTF-16 is false.
_XML_ENCODING = lazy_pattern(rb"""<\?xml[^>]*\sencoding\s*=\s*["'](?!(?i:utf-16))([\w-]+)""")
# XHTML may close these with a slash. Read as HTML, the rest of the page would be their text.
_SELF_CLOSED = r"(<(script|style|title|textarea|iframe)\b[^<>]*)/>(?![^<]*</(?i:\2))"
_XML_STARTS = (b"<?xml", codecs.BOM_UTF8 + b"<?xml")


def parse_html(body: bytes | str, options: ParseOptions) -> turbohtml.Document:
    """Returns the page's tree, without inert templates and with open shadow roots in region."""
    refuse_too_many_elements(body, options.max_links)
    parse = partial(turbohtml.parse, scripting=options.rendered, allow_declarative_shadow_roots=False)
    if isinstance(body, str):
        tree = parse(well_formed(re.sub(_SELF_CLOSED, r"\1></\2>", body) if body.startswith("<?xml") else body))
    else:
        body = re.sub(_SELF_CLOSED.encode(), rb"\1></\2>", body) if body.startswith(_XML_STARTS) else body
        charset = _known(options.charset)
        may_guess = not charset and len(body.translate(None, _ASCII)) >= _BYTES_TO_GUESS_FROM
        tree = parse(body, encoding=charset, detect_encoding=may_guess)
        declared = tree.encoding_confidence != "certain" and _XML_ENCODING.match(body[:200])
        if declared and (charset := _known(declared[1].decode())):
            tree = parse(body, encoding=charset)
    if tree.select_one("template"):
        tree.remove("template:not([shadowrootmode=open i])")
        for template in reversed(list(tree.iter_elements("template"))):
            _compose_shadow_root(template)
    return tree


def elements_within(tree: turbohtml.Document, selector: str) -> set[Element]:
    """Returns the elements that match, with all that they hold."""
    found: set[Element] = set()
    for element in tree.select(selector):
        if element not in found:
            found.update(element.iter_elements(None, True))
    return found


def _known(label: str | None) -> str | None:
    """Returns the label if it names an encoding. A browser ignores any other, and turbohtml raises."""
    return label if label and label.isascii() and webencodings.lookup(label) else None


def refuse_too_many_elements(body: bytes | str, max_links: int) -> None:
    """Counts start tags before parsing, since a tree takes up to forty times the bytes of its source."""
    limit = _ELEMENTS_PER_LINK * max(max_links, MAX_PAGE_LINKS)
    if len(body) <= limit:
        return
    start_tags = body.count("<") - body.count("</") if isinstance(body, str) else body.count(b"<") - body.count(b"</")
    if start_tags > limit:
        raise PageTooLargeError(
            f"The page has more than {limit:,} elements, too many for a limit of {max_links:,} links.",
            Phrase("Raise {--max-page-links} to read it."),
        )


def _compose_shadow_root(template: Element) -> None:
    """Puts a shadow root's content into its host, and the host's own children into the slots that show them."""
    host = template.parent
    if host is None:
        return
    slots: dict[str, Element] = {}
    for slot in template.iter_elements("slot"):
        slots.setdefault(slot.attr("name") or "", slot)
    filled = set()
    for child in list(host.children) if slots else ():
        name = child.attr("slot") or "" if isinstance(child, Element) else ""
        if child != template and name in slots:
            if name not in filled:
                slots[name].clear()
                filled.add(name)
            slots[name].append(child)
    for slot in slots.values():
        slot.tag = "span"  # so that an outer shadow root does not take it for one of its own
    for content in list(template.children):
        if isinstance(content, turbohtml.DocumentFragment):
            template.insert_before(*content.children)
        else:
            template.insert_before(content)
    template.decompose()


def scripts_in(html: str) -> list[tuple[str | None, str]]:
    """Returns the `src` and the text of each script."""
    return [(script.attr("src"), script.text) for script in parse_html(html, ParseOptions()).select("script")]
