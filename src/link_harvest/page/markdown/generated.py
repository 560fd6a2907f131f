"""Finds the syntax that gives a page ids besides its headings': declared ids, and text that a generator inserts."""

import re
from collections.abc import Sequence

from markdown_it.token import Token

from link_harvest.page.sources.directives import content_of

# `{#id}`, `{: id="id" .class }` and `{/* #id */}` after a heading or a phrase; `(id)=` before one.
_DECLARED_ID = re.compile(
    r"""\{[^{}#\n]{0,100}?(?:#|\bid=["']?)([\w.:+-]{1,200}+)[^{}\n]{0,100}+\}|^\(([\w./:-]{1,200}+)\)=$""", re.M
)
_HEADING_ATTRIBUTES = re.compile(r"\s*\{:? *(?:[#.]|[\w-]+=)[^{}]*\}\s*$")
_CHUNK_LABEL = re.compile(r"^#\| *label: *([\w.:-]+)", re.M)  # of a figure or a table in Quarto
_INCLUSION = re.compile(
    r"^[ \t]*(?:-+8<-+|\{!|\{%-? *(?:include|for)|\{\{[#<%] *(?:include|readfile)|<!-- *@include"
    r"|import .{1,200} from ['\"](?!@theme/|@docusaurus/)[^'\"]*\.mdx?['\"])",
    re.M,
)
# What a site's own code may replace or name: a comment, a variable, a tab.
_PREPROCESSED = re.compile(r"<!--(?! *link-harvest)|\{\{|^ *=== ", re.M)
_OPENS_BLOCK = re.compile(r"^[ \t]*::: +\S", re.M)
_CLOSES_BLOCK = re.compile(r"^[ \t]*:::+ *$", re.M)
_SHORTCODE = re.compile(r"^\{\{[<%] *(/?)([\w/-]+)", re.M)
# These come with Hugo, and add no headings.
_INERT_SHORTCODES = {"figure", "gist", "instagram", "param", "qr", "ref", "relref", "tweet", "vimeo", "x", "youtube"}


def declared_ids(blocks: Sequence[Token]) -> list[str]:
    ids = []
    for block in blocks:
        if block.type == "inline":
            ids += [after or before for after, before in _DECLARED_ID.findall(block.content)]
        elif block.type in ("fence", "directive") and block.info.startswith("{"):
            ids += [block.meta.get("label", ""), *_CHUNK_LABEL.findall(block.content)]
    return list(filter(None, ids))


def declares_id(heading: str) -> bool:
    return _DECLARED_ID.search(heading) is not None


def without_attributes(heading: str) -> str:
    return _HEADING_ATTRIBUTES.sub("", heading[:1000]).strip()


def may_be_preprocessed(text: str) -> bool:
    return _PREPROCESSED.search(text) is not None


def awaits_content(blocks: Sequence[Token], *, is_sphinx: bool) -> bool:
    """Whether a generator is to put another file's text, or an API's reference, into the page."""
    for name in (block.meta["directive"] for block in blocks if "directive" in block.meta):
        # Elsewhere an unknown name in braces is the language of a code chunk.
        if name.startswith(("include", "eval-rst", "auto", "glossary")) or (
            is_sphinx and content_of(name) == "unknown"
        ):
            return True
    text = "\n".join(block.content for block in blocks if block.type in ("inline", "html_block", "module"))
    # `::: package.module` stands alone, while a `::: tip` is closed again. So it is with shortcodes.
    shortcodes = _SHORTCODE.findall(text)
    alone = {name for _, name in shortcodes} - {name for end, name in shortcodes if end} - _INERT_SHORTCODES
    return bool(alone or _INCLUSION.search(text)) or len(_OPENS_BLOCK.findall(text)) > len(_CLOSES_BLOCK.findall(text))
