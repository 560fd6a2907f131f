"""Folds many moves into a few rules with placeholders or a splat, each verified against every known URL."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import takewhile
from urllib.parse import unquote

import msgspec
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.model.comparison import REACHED, WITHOUT_CONTENT, PageVerdict
from link_harvest.patterns import lazy_pattern
from link_harvest.text.redirects_file import SOURCE_VARIABLE, RedirectRule

_LEAST_GAIN = 3  # literal rules that a pattern must save
_MOST_SEGMENTS = 9  # nginx and Apache have no `$10`
_PLAIN = lazy_pattern(r"[\w.~-]*", re.ASCII)
_EXTENSION = lazy_pattern(r"(?:\.[a-z][a-z0-9]{1,4})?/?$")
_DATE_PARTS = ("year", "month", "day")
# Servers disagree on what these become in a captured group.
_UNSAFE_ESCAPE = lazy_pattern(r"%(?:2[35F]|3F|5C|[01].)|//|;", re.IGNORECASE)


class RuleInputs(msgspec.Struct, frozen=True):
    """The facts that the suggested rules must respect, besides the verdicts."""

    old_root: str = ""
    requested_root: str = ""  # NEW's root, or with --via-old OLD's
    working: Mapping[str, str] = {}  # the URLs that work on NEW, and where each ends
    rows: Sequence[tuple[RedirectRule, str]] = ()  # the map's, each with its source as it is requested
    mapped: Mapping[str, int] = {}  # the line of the map that applies to each requested URL


def fold(
    moves: Mapping[str, str], pages: Sequence[PageVerdict], inputs: RuleInputs, style: str
) -> tuple[list[RedirectRule], set[str]]:
    """Returns patterns in the order to try them, and those of the moves (from URL to URL) that they get right."""
    verifier = _PatternVerifier(moves, pages, inputs)
    candidates: dict[RedirectRule, list[str]] = defaultdict(list)
    for url, target in moves.items():
        if "?" not in target and not _UNSAFE_ESCAPE.search(urls.path(url)):
            for rule in _generalisations(url, target, urls.path(inputs.requested_root or url), style):
                candidates[rule].append(url)
    patterns: list[RedirectRule] = []
    right: set[str] = set()
    for rule in sorted(candidates, key=lambda rule: (-len(candidates[rule]), *_breadth(rule))):
        if sum(url not in right for url in candidates[rule]) < _LEAST_GAIN:
            continue
        results = verifier.results(rule, urls.origin(candidates[rule][0]))
        won = {url for url, is_right in results.items() if is_right}
        spoilt = right & results.keys() - won
        if len(won - right) - len(spoilt) >= _LEAST_GAIN:
            # A smaller pattern may be an exception to a larger one, so it comes first.
            patterns.insert(0, rule)
            right.difference_update(spoilt)
            right.update(won)
    return patterns, right


def _breadth(rule: RedirectRule) -> tuple[bool, int, int, str, str]:
    """Of patterns that cover the same moves, the narrowest is best."""
    return "*" in rule.source, rule.source.count(":"), -len(rule.source), rule.source, rule.target


def _generalisations(url: str, target: str, root: str, style: str) -> set[RedirectRule]:
    """Returns the patterns that make this move. Each has a literal start, and then placeholders or a splat."""
    (source, source_end), (goal, goal_end) = _segments(urls.path(url)), _segments(urls.path(target))
    host = "" if urls.origin(url) == urls.origin(target) else urls.origin(target)
    is_regex = style in ("nginx", "apache")
    if source_end == goal_end and source_end.startswith("."):
        source[-1], goal[-1], source_end, goal_end = source[-1] + source_end, goal[-1] + goal_end, "", ""
    if len(source) > _MOST_SEGMENTS or (style == "netlify" and source_end.startswith(".")):
        return set()
    rules: set[RedirectRule] = set()

    def add(parts: list[str], target_parts: list[str], ends: tuple[str, str], numeric: list[str]) -> None:
        literals = (part for part in parts + target_parts if not part.startswith(":") and part != "*")
        if all(map(_PLAIN.fullmatch, literals)) and not set(target_parts).isdisjoint([*names, ":splat"]):
            written = "/" + "/".join(parts) + ends[0], f"{host}/{'/'.join(target_parts)}{ends[1]}"
            digits = tuple(name[1:] for name in numeric if name in parts) if is_regex else ()
            rule = RedirectRule(0, *written, 301, numeric=digits)
            rules.add(replace(rule, bare=style != "netlify" and rule.adds_extension))

    names = _placeholder_names(source)
    numeric = [name for name, segment in zip(names, source, strict=True) if segment.isdigit()]
    for start in range(root.count("/") - 1 if urls.path(url).startswith(root) else 0, len(source)):
        tail = list(zip(source[start:], names[start:], strict=True))
        placed = _placed(goal, tail)
        for keeps_words in (True, False):
            parts = [
                segment if keeps_words and name not in placed and name not in numeric else name
                for segment, name in tail
            ]
            add(source[:start] + parts, placed, (source_end, goal_end), numeric)
        if goal[-len(tail) :] == source[start:]:
            ends = ("", "") if source_end == goal_end else (source_end, goal_end)
            if ends[0] != "/" and (ends[0] or not ends[1] or (ends[1] != "/" and style != "netlify")):
                add([*source[:start], "*"], [*goal[: -len(tail)], ":splat"], ends, numeric)
    return rules


def _placed(goal: list[str], tail: list[tuple[str, str]]) -> list[str]:
    """Puts placeholders for the target's segments. In `/2023/05/05/`, the first 05 is the month."""
    unused = list(tail)
    placed = []
    for segment in goal:
        found = next((pair for pair in unused if pair[0] == segment), None)
        placed.append(found[1] if found else segment)
        unused = [pair for pair in unused if pair is not found]
    return placed


def _segments(path: str) -> tuple[list[str], str]:
    """Splits a path into its segments, and its extension or last slash."""
    stem = _EXTENSION.sub("", path, count=1)
    return stem.split("/")[1:], path[len(stem) :]


def _placeholder_names(segments: list[str]) -> list[str]:
    names: list[str] = []
    for index, segment in enumerate(segments):
        follows = _DATE_PARTS.index(names[-1]) + 1 if names and names[-1] in _DATE_PARTS[:-1] else 0
        if segment.isdigit() and len(segment) in ((1, 2) if follows else (4,)) and _DATE_PARTS[follows] not in names:
            names.append(_DATE_PARTS[follows])
        else:
            names.append("slug" if index == len(segments) - 1 and not segment.isdigit() else f"part{index + 1}")
    return [f":{name}" for name in names]


class _PatternVerifier:
    """Tries a pattern on every URL that is known to work on NEW, or that OLD had."""

    def __init__(self, moves: Mapping[str, str], pages: Sequence[PageVerdict], inputs: RuleInputs) -> None:
        self._moves = moves
        self._working = {**inputs.working}
        self._deleted: set[str] = set()
        for page in pages:
            if page.verdict in (*REACHED, "unknown", "wrong-target"):
                # Where it is not known what a URL should do, no pattern may decide that.
                self._working.setdefault(page.new_url, page.final_url or page.new_url)
            elif page.new_url not in moves and page.verdict in WITHOUT_CONTENT and page.role not in ("file", "feed"):
                self._deleted.add(page.new_url)
        self._pages = {_plain(url).rstrip("/") for url in (*self._working.values(), *inputs.working, *moves.values())}
        self._known = sorted({*self._working, *self._deleted, *moves} - inputs.mapped.keys())

    def results(self, rule: RedirectRule, origin: str) -> dict[str, bool]:
        """Returns the moves that the rule captures, and whether it gets each right; none if it would do harm."""
        start = origin + SOURCE_VARIABLE.split(rule.source)[0].rstrip("/")
        known = (self._known[index] for index in range(bisect_left(self._known, start), len(self._known)))
        results = {}
        for url in takewhile(lambda url: url.startswith(start), known):
            result = rule.apply(url) if urls.origin(url) == origin else None
            if result is None:
                continue
            result = _plain(origin + result if result.startswith("/") else result)
            if url in self._moves:
                is_safe = not _UNSAFE_ESCAPE.search(urls.path(url))
                results[url] = is_safe and result == _plain(self._moves[url])
            elif url in self._working:
                # It may only take over a redirect that already goes there.
                if self._working[url] == url or result != _plain(self._working[url].partition("?")[0]):
                    return {}
            elif result.rstrip("/") in self._pages and url.partition("?")[0] not in self._moves:
                return {}
        return results


def _plain(url: str) -> str:
    return unquote(url, errors="surrogateescape")
