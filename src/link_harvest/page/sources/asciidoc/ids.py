"""Registers a document's ids: those that the author wrote, and those that Asciidoctor makes from titles."""

import re
import unicodedata

from link_harvest.page.sources.asciidoc.attributes import REFERENCE
from link_harvest.page.sources.asciidoc.parts import Scan
from link_harvest.page.sources.conversion import escaped

NAME = r"(?:[^\W\d]|:)[\w:.-]{0,500}+"

_MAX_HINT_CHARS = 100
_MIN_HINT_LETTERS = 3


def add_id(scan: Scan, name: str, *titles: str) -> str:
    """Returns the HTML for the id. A reference may also name it by one of the titles."""
    if "{" in name and REFERENCE.search(name):
        add_hint(scan, name)
    if not scan.attributes.is_off:
        scan.taken.setdefault(name, 1)
    for title in titles:
        if " " in title or title != title.lower():  # else it is taken for an id
            scan.ids_by_title.setdefault(title, name)
    scan.ids[name] = None
    return f'<span id="{escaped(name)}"></span>'


def add_hint(scan: Scan, text: str) -> None:
    hint = max(REFERENCE.split(text)[::2], key=len)[:_MAX_HINT_CHARS]
    scan.id_hints.add(hint)
    scan.awaits_ids |= sum(map(str.isalnum, hint)) < _MIN_HINT_LETTERS


def add_section_id(scan: Scan, text: str, *titles: str) -> str:
    """`text` is the title as it is shown."""
    attributes = scan.attributes
    if attributes.get("sectids") is None:
        return ""
    if "{" in text and REFERENCE.search(text):
        add_hint(scan, text)
    own = tuple("_" if (value := attributes.get(name)) is None else value for name in ("idprefix", "idseparator"))
    other = tuple(
        min(attributes.alternatives.get(name) or [value])
        for name, value in zip(("idprefix", "idseparator"), own, strict=True)
    )
    stems = {
        _stem(prefix + letters, prefix, separator[:1]): separator[:1]
        for prefix, separator in dict.fromkeys((own, other))
        for letters in _letters(text.lower())
    }
    return "".join(add_id(scan, _unique(scan, stem, separator), *titles) for stem, separator in stems.items())


def _letters(text: str) -> list[str]:
    """Returns what stays of a title in Ruby, which keeps combining marks, and in JavaScript, which does not."""
    if text.isascii():
        return [re.sub(r"[^\w .-]", "", text)]
    kinds = [(sign, unicodedata.category(sign)) for sign in text]
    kept = [(sign, kind) for sign, kind in kinds if kind[0] in "LMN" or kind == "Pc" or sign in " .-"]
    return [
        "".join(sign for sign, kind in kept if kind != "No"),
        "".join(sign for sign, kind in kept if kind[0] != "M"),
    ]


def _stem(text: str, prefix: str, separator: str) -> str:
    if not separator:
        return text.replace(" ", "")
    text = re.sub(f"[ .{re.escape(separator)}-]+" if separator != "-" else "[ .-]+", lambda _: separator, text)
    return text.removesuffix(separator).removeprefix("" if prefix else separator)


def _unique(scan: Scan, stem: str, separator: str) -> str:
    name = stem
    while name in scan.taken and not scan.attributes.is_off:
        scan.taken[stem] += 1
        name = f"{stem}{separator}{scan.taken[stem]}"
    return name
