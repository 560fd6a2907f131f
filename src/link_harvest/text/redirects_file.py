"""Parses and applies redirect rules in the `_redirects` format of Netlify and Cloudflare Pages."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import takewhile
from urllib.parse import parse_qsl, quote, unquote_plus, unquote_to_bytes

import msgspec

from link_harvest import urls
from link_harvest.patterns import lazy_pattern
from link_harvest.text.pattern_index import PatternIndex
from link_harvest.text.tables import SPACES, split_rows

PLACEHOLDER = lazy_pattern(r":([A-Za-z]\w*)")
# The last `*` is the splat. An earlier one must be a whole segment, which keeps matching linear.
SOURCE_VARIABLE = lazy_pattern(r"(\*(?=[^*]*$)|(?<=/)\*(?=/)|(?<=/):[A-Za-z]\w*)")

_ENDS_IN_VARIABLE = lazy_pattern(r"/(?:\*|:[A-Za-z]\w*)/?$")
_ENDS_IN_EXTENSION = lazy_pattern(r":[A-Za-z]\w*\.\w+$")
_STATUS = lazy_pattern(r"([2-5]\d\d)(!?)")


class RedirectRule(msgspec.Struct, frozen=True):
    """One rule: `from [name=value…] to [status][!] [conditions]`."""

    line: int
    source: str  # a path or a URL, with any `name=value` pairs as its query
    target: str
    status: int | None = None  # a host takes None as 301
    forced: bool = False  # it also applies where a file exists
    conditions: tuple[str, ...] = ()  # on the visitor, such as `Country=de`
    numeric: tuple[str, ...] = ()  # the placeholders that match only digits, which the file format cannot say
    bare: bool = False  # it matches only a last segment with no dot, which the file format cannot say either

    @property
    def is_pattern(self) -> bool:
        """Whether the source has a wildcard or a placeholder."""
        path, _, query = self.source.partition("?")
        return bool(SOURCE_VARIABLE.search(path)) or "=:" in query

    @property
    def adds_extension(self) -> bool:
        """Whether it turns `/a` into `/a.html`. Unless it is `bare`, it would go on to `/a.html.html`."""
        fits = _ENDS_IN_VARIABLE.search(self.source) and _ENDS_IN_EXTENSION.search(self.target)
        return bool(fits and self.target.startswith("/") and self.apply(_absolute(self.target)))

    def expression(self, escape: Callable[[str], str]) -> tuple[str, list[str]]:
        """Returns a regular expression for the paths that the source matches, and the names of its groups.

        `escape` writes a percent-encoded literal part. A last slash makes no difference, unless the rule is `bare`.
        """
        first, *parts = _path_parts(self)
        variables, used = parts[::2], PLACEHOLDER.findall(self.target)
        expression, names, end = escape(_normalised(first)), [], "/?"
        for index, (variable, literal) in enumerate(zip(variables, parts[1::2], strict=True), 1):
            is_splat = variable == "*" and "*" not in variables[index:]
            name = "splat" if is_splat else variable[1:]
            part = "[^?]*" if is_splat else "[0-9]+" if name in self.numeric else "[^/?]+"
            is_bare = self.bare and index == len(variables) and name not in self.numeric
            if is_bare:
                part, end = "(?:[^?]*/)?" * is_splat + "[^/?.]+", "/?" * self.source.endswith("/")
            if is_splat and self.target.startswith("/:splat"):
                part = r"(?![/\x5c])" + part  # else the target could name another host
            if name in used:
                part = f"({part})"
                names.append(name)
            if is_splat and not (literal or is_bare) and expression.endswith("/"):
                expression, part, end = expression[:-1], f"(?:/{part})?", ""  # `/news/*` also matches `/news`
            expression += part + escape(_normalised(literal))
        return expression + end, names

    def apply(self, url: str) -> str | None:
        """Returns the target with its placeholders filled in, or None if the rule does not match the URL's path."""
        path_pattern, names, pairs = _compile(self)
        found = path_pattern.fullmatch(_normalised(urls.path(url)))
        if found is None or self.conditions:
            return None
        values = {name: value or "" for name, value in zip(names, found.groups(), strict=True)}
        query = _query(url)
        for name, value in pairs:
            if name in query and value.startswith(":"):
                values[value[1:]] = query[name]
            elif name not in query or unquote_plus(query[name]) != value:
                return None
        return PLACEHOLDER.sub(lambda name: values.get(name[1], name[0]), self.target)


class RedirectRules:
    """Finds the rules that match a URL. It tries only the rules whose literal parts the URL has."""

    def __init__(self, rules: Iterable[RedirectRule]) -> None:
        self._index: PatternIndex[RedirectRule] = PatternIndex()
        for rule in rules:
            if not rule.conditions:
                self._index.add(_literal_parts(rule), rule)

    def match(self, url: str, *, forced_only: bool = False) -> tuple[RedirectRule, str] | None:
        """Returns the first matching rule and its target."""
        return next(self.matches(url, forced_only=forced_only), None)

    def matches(self, url: str, *, forced_only: bool = False) -> Iterator[tuple[RedirectRule, str]]:
        """Yields each matching rule in order, with its target. A source that names a host matches only on that host."""
        pairs = (f"&{name}={unquote_plus(value)}&" for name, value in sorted(_query(url).items()))
        text = f"{_normalised(urls.path(url))}?{''.join(pairs)} {urls.hostname(url)}"
        for rule in sorted(self._index.matches(text), key=lambda rule: rule.line):
            if (rule.forced or not forced_only) and (target := rule.apply(url)) is not None:
                yield rule, target


def _literal_parts(rule: RedirectRule) -> list[str]:
    """Returns what every URL that the rule matches has, in the order and the spelling of `RedirectRules.matches`."""
    # A slash before a splat, or at the end, may be absent.
    path = [_normalised(literal).rstrip("/") for literal in _path_parts(rule)[::2]]
    pairs = sorted(dict(_source_pairs(rule)).items())
    query = [f"&{name}=" if value.startswith(":") else f"&{name}={value}&" for name, value in pairs]
    return [*path, *query, "" if rule.source.startswith("/") else f" {urls.hostname(_absolute(rule.source))}"]


def parse_redirects_file(text: str) -> list[RedirectRule]:
    """Parses the rules as a host does, which ignores the lines that it cannot read."""
    rules = []
    for line, words in split_rows(text.splitlines(), SPACES):
        with suppress(ValueError):
            rules.append(parse_rule(line, words))
    return rules


def parse_rule(line: int, words: list[str]) -> RedirectRule:
    """Parses the words of one line. Raises `ValueError` with the cause and the fix."""
    source, *rest = words or [""]
    query = list(takewhile(lambda word: "=" in word and not is_url(word), rest))
    target, *rest = rest[len(query) :] or [""]
    if _STATUS.fullmatch(target):
        target, rest = "", [target, *rest]
    status = _STATUS.fullmatch(rest[0]) if rest else None
    conditions = tuple(rest[bool(status) :])
    if not all("=" in word for word in conditions):
        raise ValueError("there is more than two URLs and a status. Write a space in a path as %20.")
    source = f"{source}?{'&'.join(query)}" if query else source
    code, forced = (int(status[1]), bool(status[2])) if status else (None, False)
    return checked(RedirectRule(line, source, target, code, forced, conditions))


def checked(rule: RedirectRule) -> RedirectRule:
    """Returns the rule, or raises `ValueError` if it lacks a URL that its status needs."""
    redirects = rule.status is None or 300 <= rule.status < 400
    if redirects and not rule.target:
        raise ValueError("there is no new URL. Give one, or the status 410 if the page is removed.")
    for url in (rule.source, rule.target) if redirects else (rule.source,):
        if not (is_url(url) and _absolute(url)) or "\n" in url:
            shown = url.rpartition("@")[2][:80]
            raise ValueError(f"{shown!r} is not a URL. Write a path that starts with /, or a whole URL.")
    return rule


def is_url(text: str) -> bool:
    return text.lower().startswith(("/", *urls.WEB_SCHEMES))


def _absolute(source: str) -> str:
    return urls.resolve_web(source, "http://site.invalid/") or ""


def _path_parts(rule: RedirectRule) -> list[str]:
    """Returns the literal parts of the source's path, with a variable between each and the next."""
    return SOURCE_VARIABLE.split(urls.path(_absolute(rule.source)).rstrip("/"))


def _source_pairs(rule: RedirectRule) -> list[tuple[str, str]]:
    return parse_qsl(urls.without_fragment(_absolute(rule.source)).partition("?")[2], keep_blank_values=True)


def _query(url: str) -> dict[str, str]:
    return dict(pair.partition("=")[::2] for pair in urls.without_fragment(url).partition("?")[2].split("&"))


def _normalised(path: str) -> str:
    """Percent-encodes a path in one way, however it was written."""
    return "/".join(quote(unquote_to_bytes(segment), "!$&'()*+,;=:@") for segment in path.split("/"))


@lru_cache(maxsize=4096)
def _compile(rule: RedirectRule) -> tuple[re.Pattern[str], list[str], list[tuple[str, str]]]:
    expression, names = rule.expression(re.escape)
    return re.compile(expression), names, _source_pairs(rule)
