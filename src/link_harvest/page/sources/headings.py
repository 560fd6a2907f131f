"""A Markdown heading, and what generators do to its text before they make an id of it."""

import re
from collections.abc import Callable
from typing import NamedTuple

from link_harvest.patterns import lazy_pattern

_CODE_SPAN = lazy_pattern(r"(?s)\\.|(`++)((?:[^`]++|(?!\1(?!`))`++)*+)\1")
_DASHES = lazy_pattern("--+")
_SHORTCODE = lazy_pattern(r":([\w+-]++):")
_ICON = lazy_pattern("(?:material|fontawesome|octicons|simple|lucide)-")
_TEXT_DIRECTIVE = lazy_pattern(r"(?<!:):[^\W_][\w-]*+(?<![_-])(?!:)(?:\[([^\[\]]*)\])?(?:\{[^{}]*\})?")


class Heading(NamedTuple):
    text: str  # without markup, comments and images
    source: str = ""
    level: int = 2

    def edited(self, edit: Callable[[str], str]) -> "Heading":
        """Edits the text outside code."""
        parts, done = list[str](), 0
        for span in _CODE_SPAN.finditer(self.source) if "`" in self.source else ():
            code = (span[2] or "").strip()
            if code and (start := self.text.find(code, done)) >= 0:
                parts += edit(self.text[done:start]), code
                done = start + len(code)
        return self._replace(text="".join(parts) + edit(self.text[done:]))

    @property
    def source_without_code(self) -> str:
        return _CODE_SPAN.sub(lambda span: "`" if span[1] else span[0][1], self.source)


def with_dashes(text: str) -> str:
    """Smart punctuation. Quotes and dots need no change where an id drops them in either form."""
    return _DASHES.sub("—", text)


def with_smart_punctuation(text: str) -> str:
    text = re.sub(r'(?<![^\s(\[])"', "“", re.sub(r"(?<![^\s(\[])'", "‘", with_dashes(text)))
    return text.replace('"', "”").replace("'", "’").replace("...", "…")


def without_emoji(text: str) -> str:
    """Removes the shortcodes that are sure to be an emoji or an icon."""
    return _SHORTCODE.sub(lambda code: "" if _is_emoji(code[1]) else code[0], text)


def without_shortcodes(text: str) -> str:
    """Also removes any other that stands alone, since each site may have further icons."""
    return re.sub(r"(?<![\w:]):[\w+-]++:(?![\w:])", "", without_emoji(text))


def without_directives(text: str) -> str:
    """Of `:name[label]{attributes}` only the label is text."""
    return _TEXT_DIRECTIVE.sub(r"\1", text)


def without_badges(text: str) -> str:
    return re.sub(r":badge\[[^\[\]]*\](?:\{[^{}]*\})?", "", text)


def _is_emoji(name: str) -> bool:
    from rich.emoji import Emoji

    return name == name.lower() and (bool(_ICON.match(name)) or Emoji.replace(f":{name}:") != f":{name}:")
