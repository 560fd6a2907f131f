"""Finds what a generator is to put into a page, since that may bring ids which the file lacks."""

import re

from link_harvest.model.sources import INCLUDE_ROLES, Dialect
from link_harvest.patterns import lazy_pattern

_INCLUSION = lazy_pattern(
    r"\n[ \t]*(?:-+8<-+|\{!|\{%-? *(?:include|for)|\{\{[#<%] *(?:include|readfile)|<!-- *@include"
    r"|import .{1,200} from ['\"](?!@theme/|@docusaurus/)[^'\"]*\.mdx?['\"]).*"
)
_DEFAULT_IMPORT = lazy_pattern(r"import +(\w+) +from")
_OPENS_BLOCK = lazy_pattern(r"^[ \t]*::: +\S", re.M)
_CLOSES_BLOCK = lazy_pattern(r"^[ \t]*:::+ *$", re.M)
_SHORTCODE = lazy_pattern(r"\{\{[<%] *(/?)([\w/-]+)([^{}]{0,1000})")
_PARAMETER = lazy_pattern(r'"([^"]+)"|(?<=[ =])([\w.-]+)(?=[ >%])')
# What a site's own code may replace or name: a comment, a tab, and a variable that is a block or in a heading.
_COMMENT = lazy_pattern(r"<!-- *(?!link-harvest)([^\n]{1,200}?) *-->")
_TAB = lazy_pattern(rb'^[ \t]*(===[+!]* +".+"|/{3,} *tab *\|.+)', re.M)
_TAB_TITLE = lazy_pattern(r'^(?:===[+!]* +"(.+)"|/{3,} *tab *\|(.+))', re.M)
_VARIABLE_BLOCK = lazy_pattern(r"^[ \t]*\{\{[^\n]*\}\}[ \t]*$", re.M)
_END_TAG = lazy_pattern(r"\{\{ *#end(\w+)")


class Insertions:
    """Collects them from the prose of one page."""

    def __init__(self, dialect: Dialect, names: set[str], id_hints: set[str]) -> None:
        self._dialect = dialect
        self.names = names  # whether one of these adds ids, only its own source can tell
        self.id_hints = id_hints
        self.are_unknown = dialect.is_filled  # whether the page gets text that cannot be read

    def read(self, text: str) -> None:
        """`text` has no code."""
        dialect = self._dialect
        if "{{" in text:
            self._read_shortcodes(text)
        known = [rule.marker for rule in dialect.text_rules if rule.role in INCLUDE_ROLES]
        unread = _INCLUSION.findall(f"\n{text}")
        if "import" in known:  # the text of such a component is read
            self.names.difference_update(name for tag in unread for name in _DEFAULT_IMPORT.findall(tag))
        if dialect.preprocessed:
            comments = _COMMENT.findall(text)
            self.names.update(f"<!--{comment}-->" for comment in comments)
            self.id_hints.update(comments, map("".join, _TAB_TITLE.findall(text)))
            # A pair of tags, such as mdBook's for tabs, only wraps text that is in the file.
            blocks = _VARIABLE_BLOCK.findall(text)
            closed = {f"#{end}{name}" for tag in blocks for name in _END_TAG.findall(tag) for end in ("", "end")}
            self.id_hints.update(value for tag in blocks for value in re.findall('"([^"]+)"', tag))
            unread += [tag for tag in blocks if closed.isdisjoint(re.findall(r"#\w+", tag)[:1])]
        # `::: package.module` stands alone, while a `::: tip` is closed again.
        if ":::" in text and dialect.generator in (None, "mkdocs", "custom"):
            self.are_unknown |= len(_OPENS_BLOCK.findall(text)) > len(_CLOSES_BLOCK.findall(text))
        self.are_unknown |= any(not any(each in tag for each in known) for tag in unread)

    def _read_shortcodes(self, text: str) -> None:
        shortcodes = _SHORTCODE.findall(text)
        unclosed = {name for _, name, _ in shortcodes} - {name for end, name, _ in shortcodes if end}
        self.names |= unclosed
        self.are_unknown |= bool(unclosed - {"ref", "relref", "figure"}) and not self._dialect.generator
        self.id_hints.update(
            "".join(value) for *_, parameters in shortcodes for value in _PARAMETER.findall(parameters)
        )


def tab_titles(data: bytes) -> list[str]:
    """Returns the lines that open tabs, which are in no paragraph."""
    return [line.decode() for line in _TAB.findall(data)] if b"===" in data or b"///" in data else []
