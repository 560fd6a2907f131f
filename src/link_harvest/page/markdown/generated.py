"""Finds the ids that an author declares in a page's text."""

import re

from link_harvest.patterns import lazy_pattern

# `{#id}`, `{: id="id" .class }` and `{/* #id */}` after a heading or a phrase; `(id)=` before one.
_DECLARED_ID = lazy_pattern(
    r"""\{[^{}#\n]{0,100}?(?:#|\bid=["']?)([\w.:+-]{1,200}+)[^{}\n]{0,100}+\}|\((?<!.\()([\w./:-]{1,200}+)\)=$""", re.M
)
_CHUNK_LABEL = lazy_pattern(r"^#\| *label: *([\w.:-]+)", re.M)  # of a figure or a table in Quarto


def declared_ids(text: str) -> list[str]:
    return [after or before for after, before in _DECLARED_ID.findall(text)] if "{" in text or ")=" in text else []


def chunk_labels(code: str) -> list[str]:
    return _CHUNK_LABEL.findall(code)
