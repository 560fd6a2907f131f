"""Writes WordprocessingML as the HTML that links and claims need.

An unknown element is read for what it holds, so that no kind of container hides a link. Converters made for display
drop such elements, and with them simple fields, shapes and right-to-left text.
"""

import re
from collections.abc import Iterable, Mapping
from itertools import groupby
from xml.etree.ElementTree import Element

import msgspec

from link_harvest.page.sources.conversion import escaped

_UNSHOWN = ("del", "moveFrom", "pPr", "rPr")
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "<br>", "cr": "<br>", "noBreakHyphen": "-", "imagedata": "<img>"}
_TABLE_TAGS = {"tbl": "table", "tr": "tr", "tc": "td"}
_FIELD_WORD = re.compile(r'(\\[lot]\s*)?(?:"([^"]*)"|([^\s"\\][^\s"]*))|\\.')
_HEADING = re.compile(r"heading ([1-6])|title", re.IGNORECASE)


class Styles:
    """Says what a paragraph is: a heading, an item of a list, or neither."""

    def __init__(self, roots: list[Element]) -> None:
        def by_id(tag: str, key: str) -> dict[str, Element]:
            return {_attribute(each, key): each for root in roots for each in root.iterfind(f"{{*}}{tag}")}

        self._styles, formats = by_id("style", "styleId"), by_id("abstractNum", "abstractNumId")
        self._bulleted = {
            key
            for key, each in by_id("num", "numId").items()
            if _value(formats.get(_value(each, "abstractNumId")), "lvl", "numFmt") == "bullet"
        }

    def of(self, paragraph: Element) -> tuple[str, str, tuple[str, str] | None]:
        """Returns the HTML before and after it, and the tag and id of its list. An item stays open for nested ones."""
        style = self._styles.get(_value(paragraph, "pPr", "pStyle"))
        if heading := _HEADING.fullmatch(_value(style, "name")):
            return f"<h{heading[1] or 1}>", f"</h{heading[1] or 1}>", None
        numbering = _value(paragraph, "pPr", "numPr", "numId") or _value(style, "pPr", "numPr", "numId")
        if numbering in ("", "0"):
            return "<p>", "</p>", None
        tags = ("<li>", "") if _value(paragraph, "pPr", "numPr", "ilvl") in ("", "0") else ("<ul><li>", "</ul>")
        return *tags, ("ul" if numbering in self._bulleted else "ol", numbering)


class _Field(msgspec.Struct):
    code: list[str]
    href: str | None  # of its result


class WordWriter:
    """Converts the parts of one document. The main text comes first, since it numbers the notes."""

    def __init__(self, styles: Styles) -> None:
        self._styles = styles
        self._note_numbers: dict[str, int] = {}

    def story(self, root: Element, targets: Mapping[str, str]) -> str:
        """`targets` has the URL of each relationship of the part."""
        self._targets = targets
        self._html: list[str] = []
        self._pieces: list[tuple[str | None, str]] = []  # the open paragraph's HTML, with the href that each is in
        self._fields = [_Field([], None)]  # the open ones, which may span paragraphs, after one that stands for none
        self._list: tuple[str, str] | None = None
        self._read_each(root, None)
        self._enter_list(None)
        return "".join(self._html)

    def notes(self, root: Element, targets: Mapping[str, str]) -> str:
        by_id = {f"{_name(each)}-{_attribute(each, 'id')}": each for each in root}
        items = [
            f'<li id="{escaped(key)}">{self.story(each, targets)}</li>'
            for key, each in by_id.items()
            if key in self._note_numbers
        ]
        return f"<ol>{''.join(items)}</ol>"

    def _read_each(self, nodes: Iterable[Element], href: str | None) -> None:
        for node in nodes:
            if (name := _name(node)) not in _UNSHOWN:
                self._read(node, name, node.get("href", href))  # as an old-style shape has it

    def _read(self, node: Element, name: str, href: str | None) -> None:
        match name:
            case "t":
                self._add(href, escaped(node.text or ""))
            case "r" if _value(node, "rPr", "vertAlign") == "superscript" and node.find("{*}t") is not None:
                start = len(self._pieces)
                self._read_each(node, href)
                self._pieces[start:] = [(link, f"<sup>{html}</sup>") for link, html in self._pieces[start:]]
            case "p":
                self._paragraph(node, href)
            case "hyperlink":
                key = _attribute(node, "id")
                self._read_each(node, _joined(key and self._targets[key], _attribute(node, "anchor")))
            case "fldSimple":
                self._read_each(node, _field_href(_attribute(node, "instr")) or href)
            case "instrText":
                self._fields[-1].code.append(node.text or "")
            case "fldChar":
                self._step_field(_attribute(node, "fldCharType"))
            case "docPr" | "cNvPr":  # a drawing, and each of its shapes
                link = self._targets.get(_attribute(node.find("{*}hlinkClick"), "id"), href)
                self._add(link, f'<img alt="{escaped(node.get("descr", "") if name == "docPr" else "")}">')
            case "footnoteReference" | "endnoteReference":
                key = f"{name.removesuffix('Reference')}-{_attribute(node, 'id')}"
                number = self._note_numbers.setdefault(key, len(self._note_numbers) + 1)
                self._pieces.append((None, f'<sup><a href="#{escaped(key)}">[{number}]</a></sup>'))
            case "AlternateContent":  # the same thing for new and for old programs
                self._read_each(node[:1], href)
            case _ if name in _TABLE_TAGS:
                self._enter_list(None)
                self._html.append(f"<{_TABLE_TAGS[name]}>")
                self._read_each(node, href)
                self._enter_list(None)
                self._html.append(f"</{_TABLE_TAGS[name]}>")
            case _ if name in _CHARACTERS:
                self._add(href, _CHARACTERS[name])
            case _:
                self._read_each(node, href)

    def _add(self, href: str | None, html: str) -> None:
        self._pieces.append((href or self._fields[-1].href, html))

    def _step_field(self, step: str) -> None:
        field = self._fields[-1]
        if step == "begin":
            self._fields.append(_Field([], field.href))
        elif len(self._fields) > 1 and step == "separate":
            field.href, field.code = _field_href("".join(field.code)) or field.href, []
        elif len(self._fields) > 1:
            self._fields.pop()

    def _paragraph(self, node: Element, href: str | None) -> None:
        """The paragraphs of a text box come before the one that holds it."""
        outer, self._pieces = self._pieces, []
        self._read_each(node, href)
        pieces, self._pieces = self._pieces, outer
        if not pieces:
            return
        before, after, in_list = self._styles.of(node)
        self._enter_list(in_list)
        self._html.append(before)
        self._html += (
            f'<a id="{escaped(_attribute(each, "name"))}"></a>' for each in node.iterfind("{*}bookmarkStart")
        )
        for link, group in groupby(pieces, lambda piece: piece[0]):
            html = "".join([html for _, html in group]).replace("</sup><sup>", "")
            self._html.append(f'<a href="{escaped(link)}">{html}</a>' if link else html)
        self._html.append(after)

    def _enter_list(self, new: tuple[str, str] | None) -> None:
        if new != self._list:
            self._html += f"</{self._list[0]}>" if self._list else "", f"<{new[0]}>" if new else ""
            self._list = new


def _field_href(code: str) -> str | None:
    """Reads `HYPERLINK "url" \\l "fragment" \\o "tip"`, whose switches may come in any order."""
    words = [(switch.strip(), quoted or bare) for switch, quoted, bare in _FIELD_WORD.findall(code) if quoted or bare]
    if not words or words[0][1].upper() != "HYPERLINK":
        return None
    first = dict(reversed(words[1:]))
    return _joined(first.get("", "").replace("\\\\", "\\"), first.get("\\l"))


def _joined(url: str | None, fragment: str | None) -> str | None:
    return f"{(url or '').partition('#')[0]}#{fragment}" if fragment else url


def _name(node: Element) -> str:
    """The strict and the transitional form have different namespaces."""
    return node.tag.rpartition("}")[2]


def _attribute(node: Element | None, name: str) -> str:
    pairs = () if node is None else node.items()
    return next((value for key, value in pairs if key.endswith(f"}}{name}")), "")


def _value(node: Element | None, *path: str) -> str:
    for name in path:
        node = None if node is None else next((each for each in node if _name(each) == name), None)
    return _attribute(node, "val")
