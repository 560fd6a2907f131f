"""Finds the links, images and anchors in a paragraph."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from link_harvest.page.sources.asciidoc.attributes import parse_list
from link_harvest.page.sources.asciidoc.ids import NAME, add_id
from link_harvest.page.sources.asciidoc.masking import CLOSING_BRACKET, SILENT, Cover, Finder, MaskedText
from link_harvest.page.sources.asciidoc.parts import MacroTarget, MediaKind, Part, RawHtml, Scan, SourceLine, TargetKind
from link_harvest.page.sources.conversion import escaped, is_bare_url
from link_harvest.patterns import lazy_pattern

_MAX_TARGET_CHARS = 4000
_ANCHOR = lazy_pattern(
    rf"(?<!\\)(?:\[\[\[?({NAME})(?:, *+([^\[\]\n]{{1,500}}+))?\]\]\]?|anchor:({NAME})\[([^\[\]]*+)\])"
)
# After a letter, a macro's name is the end of an extension's, as in `extlink:`.
_IMAGE = lazy_pattern(r"(?<![\\a-z])i(mage|con):(?=[^:\s\[])")
# Only what is between their brackets is shown.
_WRAPPER = lazy_pattern(r"(?<!\\)(?:(?:kbd|btn|indexterm2):\[([^\[\]]*+)\]|footnote(?:ref)?:[\w-]{0,100}+(?=\[))")
_URL_START = r"(?<![^\s<>()\[\];\"'\1\2\4])"
_LINK = lazy_pattern(
    r"(?<!\\)(?:(?<![a-z])(?P<macro>link|mailto|xref):(?!:)|(?P<angles><<)(?=[\w#/.:{\1\4])"
    rf"|{_URL_START}(?:(?P<url>(?:https?|ftp|irc|file)://)|(?P<unknown>\{{[^\W\d][\w-]*+\}})))"
    r"|(?<![^\s(\1])(?P<email>\w[\w.%+-]{0,63}+@[^\W_][\w-]{0,62}(?:\.[\w-]{1,63}){0,8}\.[a-zA-Z]{2,5}\b)"
)
_MAY_LINK = lazy_pattern(r"[:<{@]")
_BARE_URL = lazy_pattern(r"(?:[^\s\[\]<\1\2\4]|\x01++[^\s\[\]<\1\2\4]*+\x02*+)*+")
_OPENING_BRACKET = lazy_pattern(r"\[")
_SPACE = lazy_pattern(r"[\s\]]")
_LINE_END = lazy_pattern(r"\n")
_ANGLES = lazy_pattern(">>")
_COMMA = lazy_pattern(",")


class Inline:
    """Adds a paragraph's parts to the scan."""

    def __init__(self, lines: Sequence[SourceLine], scan: Scan, *, is_typeset: bool) -> None:
        self._scan = scan
        self._is_typeset = is_typeset
        self._text = text = MaskedText(lines, scan)
        self._finder = Finder("")
        self._placed: list[tuple[int, Part]] = [(place, RawHtml(html, text.line(place))) for place, html in text.html]
        self._placed += [(0, add_id(scan, name)) for name in text.ids]
        self._labels: dict[int, str] = {}  # the text of each link that does not show its own
        # In Asciidoctor's order, by which an image may stand in a link, and a link in a footnote.
        for search in (self._wrappers, self._anchors, self._images) if "[" in text.mask else ():
            self._finder = Finder(text.mask)
            text.cover(search())
        if _MAY_LINK.search(text.mask):
            self._finder = Finder(text.mask)
            text.cover(self._links())
        shown, position = [], 0
        for place, part in [*sorted(self._placed, key=lambda each: each[0]), (len(text.mask), "")]:
            label = self._labels.get(place, "") if isinstance(part, MacroTarget) and not part.text else ""
            before = text.shown(position, place)
            scan.parts += [escaped(before), part, escaped(label)]
            shown += [before, label]
            position = place
        self.shown = "".join(shown)

    def _wrappers(self) -> Iterator[Cover]:
        for found in _WRAPPER.finditer(self._text.mask):
            start, end = found.span(1) if found[1] is not None else (found.end(), found.end())
            yield from ((found.start(), start, SILENT), (end, found.end(), SILENT))

    def _anchors(self) -> Iterator[Cover]:
        for found in _ANCHOR.finditer(self._text.mask):
            self._placed.append((found.start(), add_id(self._scan, found[1] or found[3], found[2] or found[4] or "")))
            yield *found.span(), SILENT

    def _brackets(self, start: int, stop: re.Pattern[str]) -> tuple[int, int] | None:
        """Returns the places of the brackets after a target, if `stop` does not come first."""
        opening = self._finder.next(_OPENING_BRACKET, start)
        if opening >= self._finder.next(stop, start) or opening - start > _MAX_TARGET_CHARS:
            return None
        closing = self._finder.next(CLOSING_BRACKET, opening)
        return (opening, closing) if closing < len(self._text.mask) else None

    def _images(self) -> Iterator[Cover]:
        text, position = self._text, 0
        while found := _IMAGE.search(text.mask, position):
            position = found.end()
            if (brackets := self._brackets(position, _LINE_END)) and not text.mask[brackets[0] - 1].isspace():
                opening, closing = brackets
                if found[1] == "mage":
                    target = self._target("image", position, opening)
                    parts = media_parts(self._scan, "image", target, parse_list(text.target(opening + 1, closing)))
                    self._placed += [(found.start(), part) for part in parts]
                position = closing + 1
                yield found.start(), position, SILENT

    def _links(self) -> Iterator[Cover]:
        position = 0
        while found := _LINK.search(self._text.mask, position):
            covers = self._in_angles(found) if found["angles"] else self._macro(found) or self._bare(found)
            position = covers[-1][1] if covers else found.end()
            yield from covers

    def _macro(self, found: re.Match[str]) -> list[Cover]:
        is_xref = found["macro"] == "xref"
        start = found.end() if found["macro"] in ("link", "xref") else found.start()
        brackets = None if found["email"] else self._brackets(start, _LINE_END if is_xref else _SPACE)
        if not brackets or brackets[0] == start or (is_xref and not re.match(r"[\w#/.:{\1\4]", self._text.mask[start])):
            return []
        opening, closing = brackets
        target = self._target("xref" if is_xref else "link", start, opening)
        if is_xref and not posixpath.splitext(target.expanded)[1]:
            target = _as_id(target)
        end = closing - (self._text.mask[closing - 1] == "^")
        label = self._text.shown(opening + 1, end)
        if "=" in label or (found["macro"] == "mailto" and "," in label):
            items = parse_list(label)
            if "id" in items:
                self._placed.append((found.start(), add_id(self._scan, items["id"])))
            if len(items) > 1 or "1" not in items:
                return self._link(target, found.start(), closing + 1, label=items.get("1", "").removesuffix("^"))
        return self._link(target, found.start(), closing + 1, shown=(opening + 1, end))

    def _in_angles(self, found: re.Match[str]) -> list[Cover]:
        start = found.end()
        closing = self._finder.next(_ANGLES, start)
        end = min(self._finder.next(_COMMA, start), closing)
        if closing == len(self._text.mask) or end - start > _MAX_TARGET_CHARS:
            return []
        target = _as_id(self._target("xref", start, end), is_certain=True)
        return self._link(target, found.start(), closing + 2, shown=(min(end + 1, closing), closing))

    def _bare(self, found: re.Match[str]) -> list[Cover]:
        text, start = self._text, found.start()
        before = text.mask[start - 1 : start]
        if found["email"]:
            address = "mailto:" + found[0]
            return self._link(
                MacroTarget("link", address, address, text.line(start)), *found.span(), shown=found.span()
            )
        if not found["url"] or before in ("'", '"'):
            return []
        run = _BARE_URL.match(text.mask, start)
        url = (run[0].partition(">")[0] if before == "<" else run[0].rstrip(",.?!);:")) if run else ""
        end = start + len(url)
        if len(url) <= len(found[0]) or not is_bare_url(text.target(start, end)):
            return [(end, end, SILENT)] if end > found.end() else []
        return self._link(self._target("link", start, end), start, end)

    def _target(self, kind: TargetKind, start: int, end: int) -> MacroTarget:
        text = self._text
        expanded = text.target(start, end, is_typeset=self._is_typeset and "://" not in text.mask[start:end])
        is_optional = self._scan.attributes.is_off
        return MacroTarget(kind, text.written(start, end), expanded, text.line(start), is_optional=is_optional)

    def _link(
        self, target: MacroTarget, start: int, end: int, *, shown: tuple[int, int] | None = None, label: str = ""
    ) -> list[Cover]:
        """The link's text is the part `shown`, else the label, else its target."""
        self._placed += [(start, target), (end, "</a>")]
        if shown and shown[0] < shown[1]:
            return [(start, shown[0], SILENT), (shown[1], end, SILENT)]
        self._labels[start] = label or target.expanded.removeprefix("#")
        return [(start, end, SILENT)]


def _as_id(target: MacroTarget, *, is_certain: bool = False) -> MacroTarget:
    """A reference with no `#` is to an id, unless an unknown attribute may hold a file's name."""
    if "#" in target.expanded or ("{" in target.expanded and not is_certain):
        return target
    return target._replace(written="#" + target.written, expanded="#" + target.expanded)


def media_parts(scan: Scan, kind: MediaKind, target: MacroTarget, items: dict[str, str]) -> list[Part]:
    """Returns an image, a video or a sound, in the link that its attributes give it."""
    name = posixpath.splitext(posixpath.basename(target.expanded))[0]
    text = items.get("alt") or items.get("1") or re.sub("[_-]", " ", name)
    directory = items.get("imagesdir", scan.attributes.get("imagesdir") or "")
    media = target._replace(kind=kind, text=text, directory=directory)
    anchor = add_id(scan, items["id"]) if "id" in items else ""
    if items.get("link", "self") not in ("", "self"):
        return [anchor, target._replace(kind="link", written=items["link"], expanded=items["link"]), media, "</a>"]
    if reference := items.get("xref"):
        link = target._replace(kind="xref", written=reference, expanded=reference)
        return [anchor, link if posixpath.splitext(reference)[1] else _as_id(link), media, "</a>"]
    return [anchor, media]
