"""Finds the syntax that gives a page ids besides its headings': declared ids, and text that a generator inserts."""

import re

from link_harvest.patterns import lazy_pattern

# `{#id}`, `{: id="id" .class }` and `{/* #id */}` after a heading or a phrase; `(id)=` before one.
_DECLARED_ID = lazy_pattern(
    r"""\{[^{}#\n]{0,100}?(?:#|\bid=["']?)([\w.:+-]{1,200}+)[^{}\n]{0,100}+\}|\((?<!.\()([\w./:-]{1,200}+)\)=$""", re.M
)
_HEADING_ATTRIBUTES = lazy_pattern(r"\{:? *(?:[#.]|[\w-]+=)[^{}]*\}\s*$")
_CHUNK_LABEL = lazy_pattern(r"^#\| *label: *([\w.:-]+)", re.M)  # of a figure or a table in Quarto
_INCLUSION = lazy_pattern(
    r"\n[ \t]*(?:-+8<-+|\{!|\{%-? *(?:include|for)|\{\{[#<%] *(?:include|readfile)|<!-- *@include"
    r"|import .{1,200} from ['\"](?!@theme/|@docusaurus/)[^'\"]*\.mdx?['\"])"
)
# What a site's own code may replace or name: a comment, a variable, a tab.
_PREPROCESSED = lazy_pattern(rb"<!--(?! *link-harvest)|\{\{|\n *=== |\A *=== ")
_OPENS_BLOCK = lazy_pattern(r"^[ \t]*::: +\S", re.M)
_CLOSES_BLOCK = lazy_pattern(r"^[ \t]*:::+ *$", re.M)
_SHORTCODE = lazy_pattern(r"^\{\{[<%] *(/?)([\w/-]+)", re.M)
# These come with Hugo, and add no headings.
_INERT_SHORTCODES = {"figure", "gist", "instagram", "param", "qr", "ref", "relref", "tweet", "vimeo", "x", "youtube"}


def declared_ids(text: str) -> list[str]:
    return [after or before for after, before in _DECLARED_ID.findall(text)] if "{" in text or ")=" in text else []


def chunk_labels(code: str) -> list[str]:
    return _CHUNK_LABEL.findall(code)


def declares_id(heading: str) -> bool:
    return _DECLARED_ID.search(heading) is not None


def without_attributes(heading: str) -> str:
    return _HEADING_ATTRIBUTES.sub("", heading[:1000]).strip()


def may_be_preprocessed(data: bytes) -> bool:
    return _PREPROCESSED.search(data) is not None


def awaits_content(text: str) -> bool:
    """Whether a generator is to put another file's text, or an API's reference, into the page. `text` has no code."""
    # `::: package.module` stands alone, while a `::: tip` is closed again. So it is with shortcodes.
    shortcodes = _SHORTCODE.findall(text) if "{{" in text else []
    if {name for _, name in shortcodes} - {name for end, name in shortcodes if end} - _INERT_SHORTCODES:
        return True
    if ":::" in text and len(_OPENS_BLOCK.findall(text)) > len(_CLOSES_BLOCK.findall(text)):
        return True
    return _INCLUSION.search(f"\n{text}") is not None
