"""Components in MDX and Vue: tags whose names have a capital, and whose attributes may be expressions."""

import re
from collections.abc import Callable
from html import escape, unescape
from typing import NamedTuple

from link_harvest.page.sources.conversion import escaped, link_html, role_href
from link_harvest.patterns import lazy_pattern

_EXPRESSION = r"\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\}"
_NAME = r"[\w:@.#-]++"
_VALUE = rf""""[^"]*+"|'[^']*+'|{_EXPRESSION}|[^\s"'<>{{}}`]++"""
# No group may capture inside a possessive repeat: Python's `re` can then raise a SystemError.
_ATTRIBUTE_LIST = rf"(?:\s++(?:{_NAME}(?:\s*+=\s*+(?:{_VALUE}))?+|{_EXPRESSION}))*+"
JSX_TAG = rf"<(?P<end>/?)(?P<name>[A-Za-z][\w.-]*+)(?P<attributes>{_ATTRIBUTE_LIST})\s*+(?P<empty>/?)>"

_TAGS = lazy_pattern(JSX_TAG)
_ATTRIBUTES = lazy_pattern(rf"({_NAME})(?:\s*+=\s*+({_VALUE}))?|{_EXPRESSION}")
_COMPONENT = lazy_pattern(r"[A-Z][A-Z0-9]*[a-z]|(?:router|nuxt)-link$")
# `CTA` or `ui.Card`. HTML may be in capitals too, so these count only with an `href` that HTML would not have.
_LINK_COMPONENT = lazy_pattern(r"<(?:(?!(?:A|AREA|BASE|LINK)\s)[A-Z]|\w+\.)[\w.]*+\s(?s:.*?)\bhref\s*=")
_LITERAL = lazy_pattern(r"""(?:\{\s*)?(["'`])((?:(?!\1|\$\{).)*)\1(?:\s*\})?""", re.DOTALL)
_NO_NAMES = ("class", "className", "style", "type", "variant", "icon", "color", "size", "src", "alt", "lang")

_ROUTER_LINK = lazy_pattern(r"(?i)(?:router|nuxt|gatsby)?-?link")
# On any other component, `to` or `url` may as well be a mount point or an API's endpoint.
_LEADS_SOMEWHERE = lazy_pattern(r"(?i)link|card|button|btn|tile|cta\b|banner|feature|redirect")
_PATH = lazy_pattern(r"(?:\.{0,2}/|https?://)[^\s{}<>*]*")
_MEDIA_ATTRIBUTE = lazy_pattern(r"(?i).*(?:src|img|image|url|icon|logo|poster|cover|thumbnail)(?:light|dark)?")
_MEDIA = lazy_pattern(r"(?i)[^{}<>*\n]+\.(?:(png|jpe?g|gif|svg|webp|avif)|mp[34]|webm|mov|ogg)(?:[?#]\S*)?")
_MEDIA_ELEMENTS = ("Image", "Img", "Video", "Audio", "Source")  # these pass `src` on to the element


class Attribute(NamedTuple):
    start: int  # the tag's own, if it is on the same line
    value: str
    is_literal: bool = True


class Tag(NamedTuple):
    start: int
    name: str  # empty for a fragment
    attributes: dict[str, Attribute]
    is_end: bool = False
    is_empty: bool = False
    text: str = ""  # of an element in an expression, which is taken as a whole


Piece = tuple[int, str]  # one line of HTML, after the offset of its source


class Components:
    """Rewrites the tags of one page, so that what a component links to or shows is a link."""

    def __init__(self) -> None:
        self.inserts: set[str] = set()  # the names of those that stand for text that is not in the file
        self.id_hints: set[str] = set()  # the values of their attributes from which one may make an id
        self._open_links: list[str] = []

    def rewrite(self, html: str, is_closed: Callable[[str], bool], column: Callable[[int], str]) -> str:
        """`is_closed` tells if the same block has an end tag of a name. `column` gives the attribute for an index."""
        return _TAGS.sub(lambda tag: self._rewritten(tag, is_closed, column), html)

    def as_html(self, tag: Tag, is_closed: Callable[[str], bool]) -> list[Piece]:
        """Translates JSX, in which `<Select>` is no `select`, and `<iframe />` is complete."""
        if tag.name[:1].islower() and "." not in tag.name and not _COMPONENT.match(tag.name):
            return [(tag.start, _element(tag))]
        own = {key: each for key, each in tag.attributes.items() if key in ("id", "data-link-harvest-ignore")}
        mark = [(tag.start, _element(Tag(tag.start, "span", own, is_empty=True)))] if own else []
        return mark + self._links(tag, is_closed)

    def _rewritten(self, found: re.Match[str], is_closed: Callable[[str], bool], column: Callable[[int], str]) -> str:
        name, html = found["name"], found.string
        if not (_COMPONENT.match(name) or _LINK_COMPONENT.match(found[0]) or self._open_links[-1:] == [name]):
            return _as_html(found, column)
        start, line_end = found.start(), html.find("\n", *found.span())
        attributes = {
            each[1]: Attribute(each.start() if 0 <= line_end < each.start() else start, unescape(literal[2]))
            for each in _ATTRIBUTES.finditer(html, *found.span("attributes"))
            if (literal := _LITERAL.fullmatch(each[2] or ""))
        }
        parts = []
        for offset, piece in self._links(
            Tag(start, name, attributes, bool(found["end"]), bool(found["empty"])), is_closed
        ):
            parts += ["\n" * html.count("\n", start, offset), piece.replace(" ", column(offset) + " ", 1)]
            start = offset
        return "".join(parts) + "\n" * html.count("\n", start, found.end()) if parts else _as_html(found, column)

    def _links(self, tag: Tag, is_closed: Callable[[str], bool]) -> list[Piece]:
        if tag.is_end:
            return [(tag.start, "</a>")] if self._open_links[-1:] == [tag.name] and self._open_links.pop() else []
        literals = {key: each for key, each in tag.attributes.items() if each.is_literal}
        label = next((literals[key].value for key in ("title", "label", "text", "alt") if key in literals), "")
        label = " ".join((tag.text or label or tag.name).split())
        pieces = [(each.start, html) for key, each in literals.items() if (html := _media(tag, key, label))]
        key, href = next(((key, href) for key in literals if (href := _destination(tag, key)) is not None), ("", ""))
        if key:
            link = f'<a href="{escaped(href)}" aria-label="{escaped(label)}">'
            # An `a` that stayed open past its paragraph would be repeated in each of the following ones.
            if tag.is_empty or not is_closed(tag.name):
                link += f"{escaped(label)}</a>"
            else:
                self._open_links.append(tag.name)
            pieces.insert(0, (literals[key].start, link))
        elif tag.name:
            self.inserts.update([tag.name] * tag.is_empty)
            self.id_hints.update(each.value for key, each in literals.items() if key not in _NO_NAMES)
        return sorted(pieces, key=lambda piece: piece[0])


def _destination(tag: Tag, key: str) -> str | None:
    value = tag.attributes[key].value.replace("\n", "")
    if key == "href" or (key == "to" and _ROUTER_LINK.fullmatch(tag.name)):
        return value
    is_link = key == "link" or (key in ("to", "url") and _LEADS_SOMEWHERE.search(tag.name))
    return _handed_over(value) if is_link and _PATH.fullmatch(value) and not _media(tag, key, "") else None


def _media(tag: Tag, key: str, label: str) -> str | None:
    value = tag.attributes[key].value
    found = _MEDIA_ATTRIBUTE.fullmatch(key) and _MEDIA.fullmatch(value)
    if not found:
        return None
    if not (key == "src" and tag.name in _MEDIA_ELEMENTS):
        if not _PATH.fullmatch(value) or value.startswith("."):  # only the component knows where that starts from
            return None
        value = _handed_over(value)
    return link_html(value, label, is_image=True) if found[1] else f'<video src="{escaped(value)}"></video>'


def _handed_over(value: str) -> str:
    """A component may put the site's base before a path, or leave it to the browser."""
    return value if "//" in value else role_href("route", value)


def _element(tag: Tag) -> str:
    if tag.is_end:
        return f"</{tag.name}>"
    # A computed URL is kept, to count as a link that is not judged.
    kept = ((key, each.value) for key, each in tag.attributes.items() if each.is_literal or key in ("href", "src"))
    start_tag = f"""<{tag.name}{"".join(f' {key}="{escaped(value)}"' for key, value in kept)}>"""
    return f"{start_tag}{escaped(tag.text)}</{tag.name}>" if tag.is_empty and tag.name != "br" else start_tag


def _as_html(tag: re.Match[str], column: Callable[[int], str]) -> str:
    # A `>` in an expression would end the tag for an HTML parser.
    html = _ATTRIBUTES.sub(_quoted, tag[0]) if "{" in tag[0] else tag[0]
    if tag["end"] or not tag["attributes"]:
        return html
    return f"<{tag['name']}{column(tag.start())}{html[len(tag['name']) + 1 :]}"


def _quoted(attribute: re.Match[str]) -> str:
    name, value = attribute[1], attribute[2] or ""
    if not value.startswith("{"):
        return attribute[0]
    literal = _LITERAL.fullmatch(value)
    return f'{name}="{escape(literal[2] if literal else value)}"'
