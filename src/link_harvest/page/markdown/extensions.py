"""Finds the generators' syntax that decides which ids a page will have."""

import re
from collections.abc import Sequence

from markdown_it.token import Token

# `{#id}`, `{: #id .class }` and `{/* #id */}` after a heading or a phrase; `(id)=` before one.
_DECLARED_ID = re.compile(r"\{[^{}#\n]{0,100}+#([\w.:-]{1,200}+)[^{}\n]{0,100}+\}|^\(([\w.:-]{1,200}+)\)=$", re.M)
_INCLUSION = re.compile(
    r"^(?:-+8<-+|\{!|\{%-? *include|\{\{[#<%] *(?:include|readfile)|<!-- *@include|import .{1,200} from ['\"])", re.M
)
_FILLING_FENCES = ("{include}", "{eval-rst}", "{auto")
_OPENS_BLOCK = re.compile(r"^::: +\S", re.M)
_CLOSES_BLOCK = re.compile(r"^:::+ *$", re.M)


def declared_ids(blocks: Sequence[Token]) -> list[str]:
    texts = (block.content for block in blocks if block.type == "inline")
    return [after or before for text in texts for after, before in _DECLARED_ID.findall(text)]


def awaits_content(blocks: Sequence[Token]) -> bool:
    """Whether a generator is to put another file's text, or an API's reference, into the page."""
    if any(block.type == "fence" and block.info.startswith(_FILLING_FENCES) for block in blocks):
        return True
    text = "\n".join(block.content for block in blocks if block.type in ("inline", "html_block"))
    # `::: package.module` stands alone, while a `::: tip` is closed again.
    return bool(_INCLUSION.search(text)) or len(_OPENS_BLOCK.findall(text)) > len(_CLOSES_BLOCK.findall(text))
