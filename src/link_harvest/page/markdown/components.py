"""Components in MDX and Vue: tags whose names have a capital, and whose attributes may be expressions."""

import re
from collections.abc import Callable
from html import escape, unescape

from link_harvest.patterns import lazy_pattern

_EXPRESSION = r"\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\}"
_NAME = r"[\w:@.#-]++"
_VALUE = rf""""[^"]*+"|'[^']*+'|{_EXPRESSION}|[^\s"'<>{{}}`]++"""
# No group may capture inside a possessive repeat: Python's `re` can then raise a SystemError.
_ATTRIBUTE_LIST = rf"(?:\s++(?:{_NAME}(?:\s*+=\s*+(?:{_VALUE}))?+|{_EXPRESSION}))*+"
JSX_TAG = rf"<(?P<end>/?)(?P<name>[A-Za-z][\w.-]*+)(?P<attributes>{_ATTRIBUTE_LIST})\s*+(?P<empty>/?)>"

_TAGS = lazy_pattern(JSX_TAG)
_ATTRIBUTES = lazy_pattern(rf"({_NAME})(?:\s*+=\s*+({_VALUE}))?|{_EXPRESSION}")
_COMPONENT = lazy_pattern(r"[A-Z][A-Z0-9]*[a-z]")
# `CTA` or `ui.Card`. HTML may be in capitals too, so these count only with an `href` that HTML would not have.
_LINK_COMPONENT = lazy_pattern(r"<(?:(?!(?:A|AREA|BASE|LINK)\s)[A-Z]|\w+\.)[\w.]*+\s(?s:.*?)\bhref\s*=")
_LITERAL = lazy_pattern(r"""(?:\{\s*)?(["'`])((?:(?!\1|\$\{).)*)\1(?:\s*\})?""", re.DOTALL)
_NO_NAMES = ("class", "className", "style", "type", "variant", "icon", "color", "size", "src", "alt", "lang")


class Components:
    """Rewrites the tags of one page, so that a component with an `href` is a link."""

    def __init__(self) -> None:
        self.inserts: set[str] = set()  # the names of those that stand for text that is not in the file
        self.id_hints: set[str] = set()  # the values of their attributes from which one may make an id
        self._open_links: list[str] = []

    def rewrite(self, html: str, is_closed: Callable[[str], bool], column: Callable[[int], str]) -> str:
        """`is_closed` tells if the same block has an end tag of a name. `column` gives the attribute for an index."""
        return _TAGS.sub(lambda tag: self._tag(tag, is_closed, column), html)

    def _tag(self, tag: re.Match[str], is_closed: Callable[[str], bool], column: Callable[[int], str]) -> str:
        name = tag["name"]
        if not (_COMPONENT.match(name) or _LINK_COMPONENT.match(tag[0]) or self._open_links[-1:] == [name]):
            return _as_html(tag, column)
        if tag["end"]:
            closes_link = self._open_links[-1:] == [name] and self._open_links.pop()
            return "</a>" + "\n" * tag[0].count("\n") if closes_link else tag[0]
        literals = {
            each[1]: (unescape(literal[2]), each.start())
            for each in _ATTRIBUTES.finditer(tag["attributes"])
            if (literal := _LITERAL.fullmatch(each[2] or ""))
        }
        href = literals.get("href") or (literals.get("to") if name.endswith("Link") else None)
        if not href:
            if tag["empty"]:
                self.inserts.add(name)
            self.id_hints.update(value for key, (value, _) in literals.items() if key not in _NO_NAMES)
            return _as_html(tag, column)
        before = tag["attributes"].count("\n", 0, href[1])
        label = escape(" ".join(literals.get("title", literals.get("label", (name, 0)))[0].split()))
        place = column(tag.start("attributes") + href[1] if before else tag.start())
        link = "\n" * before + f'<a{place} href="{escape(href[0].replace(chr(10), ""))}" aria-label="{label}">'
        # An `a` that stayed open past its paragraph would be repeated in each of the following ones.
        if tag["empty"] or not is_closed(name):
            link += f"{label}</a>"
        else:
            self._open_links.append(name)
        return link + "\n" * (tag[0].count("\n") - before)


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
