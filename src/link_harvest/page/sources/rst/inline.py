"""Gives docutils' inline parser only the words that it needs.

By itself it copies the rest of the paragraph at each mark, searches all of that for an end that may not exist, and
recurses once for each bare URL.
"""

import re
from typing import Any

from docutils import nodes
from docutils.parsers.rst import states
from docutils.utils import escape2null

from link_harvest.errors import PageTooLargeError
from link_harvest.limits import MAX_RST_WORD_CHARS
from link_harvest.page.sources.directives import role_link
from link_harvest.page.sources.rst.parts import folded

# Neither the start of any markup nor a bare URL has a space in it, and each has one of these signs.
_MARKUP_SIGN = re.compile(r"[*`|_]")
_URL_SIGN = re.compile(r"[:@]")
_REST_OF_WORD = re.compile(r"\S*\s?")
_TO_LAST_SPACE = re.compile(r".*\s", re.DOTALL)
_END_PATTERNS = {
    "*": "emphasis", "**": "strong", "`": "interpreted_or_phrase_ref", "``": "literal", "_`": "target",
    "|": "substitution_ref",
}  # fmt: skip
_MOST_UNFOLDED = 100


class WordInliner:
    """Wraps the inliner, since that builds its patterns from the attributes of its own class alone."""

    def __init__(self) -> None:
        self.may_fold = False
        inliner: Any = states.Inliner()
        inliner.interpreted = _role
        inliner.parent = None  # it would only get messages
        self._inliner = inliner
        self.init_customizations = inliner.init_customizations
        self.adjust_uri = inliner.adjust_uri

    def parse(self, source: str, line: int, memo: Any, parent: object) -> tuple[list[Any], list[Any]]:
        """Returns the nodes and the messages, as `Inliner.parse` does."""
        inliner, text = self._inliner, escape2null(source)
        inliner.document, inliner.language, inliner.reporter = memo.document, memo.language, memo.document.reporter
        found: list[Any] = []
        messages: list[Any] = []
        plain: list[str] = []
        next_ends: dict[str, int] = {}
        position = 0
        while start := _search(inliner.patterns.initial, _MARKUP_SIGN, text, position):
            offset, match = start
            mark = match["start"] or match["backquote"] or match["refend"] or match["fnend"]
            if mark in _END_PATTERNS and (match["role"] or not inliner.quoted_start(match)):
                stop = self._past_end(mark, text, offset + match.end(), next_ends)
                match = match.re.match(text[offset:stop], match.start()) or match
            before, inlines, after, notes = inliner.dispatch[mark](inliner, match, line)
            plain += [text[position:offset], before]
            position = offset + len(match.string) - len(after)
            messages += notes
            if inlines:
                found += self._with_bare_urls("".join(plain), line) + inlines
                plain = []
            if self.may_fold and len(found) > _MOST_UNFOLDED:
                found, messages = [folded(found + messages)], []
        return found + self._with_bare_urls("".join(plain) + text[position:], line), messages

    def _past_end(self, mark: str, text: str, start: int, next_ends: dict[str, int]) -> int:
        """Returns how far the text is needed for markup whose content begins at `start`.

        `next_ends` has where the last search for each end stopped, or -1 if there is no further one.
        """
        # An end in the first two characters depends on where the text is cut, so it is left to docutils.
        start = min(start + 2, len(text))
        if 0 <= next_ends.get(mark, 0) < start:
            end = getattr(self._inliner.patterns, _END_PATTERNS[mark]).search(text, start)
            next_ends[mark] = end.start() if end else -1
        return _word_end(text, max(start, next_ends[mark]))

    def _with_bare_urls(self, text: str, line: int) -> list[Any]:
        found: list[Any] = []
        position = 0
        while url := _search(self._inliner.patterns.uri, _URL_SIGN, text, position):
            offset, match = url
            try:
                link = self._inliner.standalone_uri(match, line)
            except states.MarkupMismatch:  # an unknown scheme, after which docutils looks no further
                break
            found += self._with_bare_urls(text[position : offset + match.start()], line) + link
            position = offset + match.end()
            if self.may_fold and len(found) > _MOST_UNFOLDED:
                found = [folded(found)]
        return [*found, nodes.Text(text[position:])] if position < len(text) else found


def _search(pattern: re.Pattern[str], sign: re.Pattern[str], text: str, start: int) -> tuple[int, re.Match[str]] | None:
    """Searches each word that has the sign, with the spaces around it. Returns its offset, and the match in it."""
    stop = start
    while signed := sign.search(text, stop):
        skipped = _TO_LAST_SPACE.match(text, max(start, stop - 1), signed.start())
        offset, stop = skipped.end() - 1 if skipped else start, _word_end(text, signed.start())
        if stop - offset > MAX_RST_WORD_CHARS:
            raise PageTooLargeError(
                f"The reStructuredText has more than {MAX_RST_WORD_CHARS:,} characters with no space between them.",
                "Break the line, or put it in a literal block.",
            )
        if match := pattern.search(text[offset:stop]):
            return offset, match
    return None


def _word_end(text: str, position: int) -> int:
    """The space after the word counts, since patterns look ahead to it."""
    rest = _REST_OF_WORD.match(text, position)
    return rest.end() if rest else position


def _role(rawsource: str, text: str, role: str, line: int) -> tuple[list[nodes.Node], list[nodes.Node]]:
    href, shown = role_link(role.lower(), nodes.unescape(text))
    return [nodes.reference(rawsource, shown, refuri=href) if href else nodes.literal(rawsource, shown)], []
