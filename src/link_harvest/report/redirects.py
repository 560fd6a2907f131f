"""Writes the redirect map's rows and the suggestions as a server's rules. No character of a URL can become syntax."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from urllib.parse import unquote, unquote_plus, unquote_to_bytes

import msgspec

from link_harvest import urls
from link_harvest.audit.compare.patterns import RuleInputs, fold
from link_harvest.audit.compare.redirect_map import is_fallback
from link_harvest.errors import UsageError
from link_harvest.model.comparison import PageVerdict
from link_harvest.patterns import lazy_pattern
from link_harvest.report.rows import csv_lines
from link_harvest.text.redirects_file import PLACEHOLDER, RedirectRule, RedirectRules

_NOT_PLAIN = lazy_pattern(rb"[^A-Za-z0-9/_~,=&%-]")
_ESCAPES = lazy_pattern(r"(?:%[0-9A-Fa-f]{2})+")
_MARK = lazy_pattern(r"([!$&'()*+,:;=@~]|%(?:2[146-9A-Ca-c]|3[ABDabd]|40|7[Ee]))")
_NOT_A_LOCATION = lazy_pattern(r"\ufffd|\\|\$|//|/\.\.?(/|$)")
_NETLIFY_PATTERN = lazy_pattern(r"/:|\*|//")
_NETLIFY_PAIR = lazy_pattern(r"[^\s=&#%+/\ufffd][^\s=&#%+\ufffd]*=[^\s=&#%+:\ufffd][^\s=&#%+\ufffd]*")
_NO_INPUTS = RuleInputs()


class _LiteralRule(msgspec.Struct, frozen=True, gc=False):
    """A rule for one URL. Its path and query are percent-encoded, as in a request."""

    path: str
    query: str | None  # None matches any
    target: str
    status: int
    is_vacant: bool  # no rule or file stands at the URL today
    old_url: str
    score: float | None = None


# A string is a comment.
_AnyRule = _LiteralRule | RedirectRule | str


def redirect_rules(
    pages: Sequence[PageVerdict], style: str, inputs: RuleInputs = _NO_INPUTS, *, patterns: bool = False
) -> Iterator[bytes]:
    """Yields the map's rows, then a permanent redirect for each other page that has a suggestion."""
    if style != "csv" and style not in _STYLES:
        raise UsageError(f"There are no redirect rules for {style!r}. Choose nginx, apache, netlify or csv.")
    rules = list(_RuleList(pages, inputs).rules(style, patterns=patterns))
    if style == "csv":
        return csv_lines(chain([("from", "to", "status", "score")], map(_csv_row, rules)))
    opening, write = _STYLES[style]
    return (f"{line}\n".encode() for line in chain([opening], write(rules)))


class _RuleList:
    """Puts the rules in the order in which a server must try them."""

    def __init__(self, pages: Sequence[PageVerdict], inputs: RuleInputs) -> None:
        self._inputs = inputs
        # A server never sees an app's #/route.
        self._pages = [page for page in pages if "#" not in page.new_url]
        # Where /item is lost and /item?id=7 works, the rule for the first must leave the second alone.
        ends = (
            page.suggestion.url if page.suggestion else page.final_url if page.status == 200 else "" for page in pages
        )
        self._varies_by_query = {url.partition("?")[0] for url in ends if url and "?" in url}

    def rules(self, style: str, *, patterns: bool) -> Iterator[_AnyRule]:
        inputs = self._inputs
        unmapped = [page for page in self._pages if page.new_url not in inputs.mapped]
        moves = {page.new_url: page.suggestion.url for page in unmapped if page.suggestion}
        folded, covered = fold(moves, unmapped, inputs, style) if patterns else ([], set())
        if style in ("csv", "netlify"):
            yield from (row for row, _ in inputs.rows if not is_fallback(row))
        else:
            yield from self._map_for_server()
        if patterns:  # the rule for a path also takes `?replytocom=1` there
            covered |= {
                url
                for url, target in moves.items()
                if (bare := url.partition("?")[0]) != url and moves.get(bare) == target
                if bare not in self._varies_by_query and "?" not in target
            }
        literals = (
            self._literal(page, page.suggestion.url, 301, page.suggestion.score)
            for page in unmapped
            if page.suggestion and page.new_url not in covered
        )
        yield from sorted(literals, key=_order)
        yield from map(self._under_old_root, folded) if style == "csv" else folded
        if style in ("csv", "netlify"):
            yield from (row for row, _ in inputs.rows if is_fallback(row))

    def _map_for_server(self) -> Iterator[_AnyRule]:
        """Yields the map's rows for nginx or Apache, whose rules know no conditions and never give way to a file."""
        pages_by_line = defaultdict(list)
        for page in self._pages:
            pages_by_line[self._inputs.mapped.get(page.new_url)].append(page)
        literals: list[_LiteralRule] = []
        others: list[_AnyRule] = []
        rows = [(row, msgspec.structs.replace(row, source=source)) for row, source in self._inputs.rows]
        capturing = self._lines_that_capture_a_page([rule for row, rule in rows if row.is_pattern])
        for row, rule in rows:
            if row.conditions or row.status == 200 or is_fallback(row):
                others.append(f"Line {row.line} of the map is yours to translate: {_netlify_row(row)}")
            elif row.is_pattern and "?" not in rule.source and row.line not in capturing:
                others.append(rule)
            else:
                literals += (
                    self._literal(page, rule.apply(page.new_url) or row.target, row.status or 301)
                    for page in pages_by_line[row.line]
                    if not (row.is_pattern and page.verdict == "kept")
                )
        return chain(sorted(literals, key=_order), others)

    def _lines_that_capture_a_page(self, patterns: list[RedirectRule]) -> set[int]:
        origin = urls.origin(self._pages[0].new_url) if self._pages else ""
        pages = (url for url, end in self._inputs.working.items() if url == end and urls.origin(url) == origin)
        rules = RedirectRules(patterns)
        return {rule.line for url in pages for rule, _ in rules.matches(url)} if patterns else set()

    def _literal(self, page: PageVerdict, target: str, status: int, score: float | None = None) -> _LiteralRule:
        asked = page.new_url
        path, _, query = urls.split(asked)[2].partition("?")
        return _LiteralRule(
            path,
            query if query or asked in self._varies_by_query else None,
            _local(target) if score is not None and urls.origin(asked) == urls.origin(target) else target,
            status,
            is_vacant=page.status == 404 and not page.redirects,
            old_url=page.old_url or asked,
            score=score,
        )

    def _under_old_root(self, rule: RedirectRule) -> RedirectRule:
        """A map names the old URLs as OLD had them."""
        old, new = urls.path(self._inputs.old_root), urls.path(self._inputs.requested_root)
        return msgspec.structs.replace(rule, source=old + rule.source.removeprefix(new)) if old != new else rule


def _order(rule: _LiteralRule) -> tuple[str, bool, str]:
    return rule.path, not rule.query, rule.query or ""


def _local(url: str) -> str:
    """Returns the URL from its path on, unless that starts with two slashes and so would name a host."""
    local = urls.split(url)[2]
    return url if local.startswith("//") else local


def _encoded(text: str, characters: str) -> str:
    return text.translate({ord(character): f"%{ord(character):02X}" for character in characters})


def _pattern(text: bytes) -> str:
    """Returns a regular expression for just these bytes, with nothing that a configuration file would interpret."""
    return _NOT_PLAIN.sub(lambda match: b"\\." if match[0] == b"." else b"\\x%02x" % match[0][0], text).decode()


def _any_case(text: str) -> str:
    """As `_pattern`, for percent-encoded text. Clients write an escape in either case."""
    return _ESCAPES.sub(
        lambda run: run[0] if run[0].replace("%", "").isdigit() else f"(?i:{run[0]})", _pattern(text.encode())
    )


def _as_sent(path: str) -> str:
    """Returns a regular expression for a path in a request. A mark such as `&` may come escaped or not."""
    pieces = _MARK.split(path)
    marks = (unquote(mark) for mark in pieces[1::2])
    pieces[1::2] = [f"(?:{_pattern(mark.encode())}|{_any_case(f'%{ord(mark):02X}')})" for mark in marks]
    pieces[::2] = map(_any_case, pieces[::2])
    return "".join(pieces)


def _with_groups(target: str, names: list[str], sign: str) -> str:
    return PLACEHOLDER.sub(lambda name: f"{sign}{names.index(name[1]) + 1}" if name[1] in names else name[0], target)


def _csv_row(rule: _AnyRule) -> tuple[object, ...]:
    if isinstance(rule, _LiteralRule):
        path, mark, query = _local(rule.old_url).partition("?")
        source = _encoded(path, "*").replace("/:", "/%3A") + mark + query.replace("=:", "=%3A")
        return source, rule.target, rule.status, rule.score
    if isinstance(rule, RedirectRule) and not rule.conditions:
        return rule.source, rule.target, f"{rule.status or 301}{'!' * rule.forced}", None
    return (f"# {rule if isinstance(rule, str) else _netlify_row(rule)}",)


def _nginx(rules: list[_AnyRule]) -> Iterator[str]:
    # Every `if` is tried before any `location`, so the exceptions to a pattern must be `if`s too.
    has_patterns = any(isinstance(rule, RedirectRule) for rule in rules)
    locations = set()
    for rule in rules:
        if isinstance(rule, str):
            yield f"# {rule}"
            continue
        target, status = _encoded(rule.target, '$"\\'), rule.status or 301
        query = None if isinstance(rule, RedirectRule) else rule.query
        if isinstance(rule, RedirectRule):
            expression, names = rule.expression(_as_sent)
            target = _with_groups(target, names, "$")
        else:
            expression = _as_sent(rule.path)
        passed_on = "$is_args$args" if query is None and not {"?", "#"} & set(target) else ""
        action = f'return {status} "{target}{passed_on}";' if status < 400 else f"return {status};"
        if has_patterns or isinstance(rule, RedirectRule) or not (location := _location(rule)):
            end = f"\\?{_any_case(query)}$" if query else "(\\?|$)" if query is None else "$"
            yield f'if ($request_uri ~ "^{expression}{end}") {{ {action} }}'
        elif location not in locations:
            locations.add(location)
            yield f'location = "{location}" {{ {action} }}'


def _location(rule: _LiteralRule) -> str | None:
    """A location cannot see the query, and nginx refuses a second one for a URL that has one already."""
    path = unquote(rule.path)
    is_usable = rule.is_vacant and rule.query is None and path.isprintable() and not _NOT_A_LOCATION.search(path)
    return path.replace('"', '\\"') if is_usable else None


def _apache(rules: list[_AnyRule]) -> Iterator[str]:
    yield "RewriteEngine On"
    for rule in rules:
        if isinstance(rule, str):
            yield f"# {rule}"
            continue
        target = _apache_text(_encoded(rule.target, ' "\\'))
        drops_query = "#" in target  # Apache would put it after the fragment
        if isinstance(rule, RedirectRule):
            # A rule's own groups hold decoded text, which no flag encodes again as it came.
            sent, names = rule.expression(_as_sent)
            yield f'RewriteCond %{{THE_REQUEST}} "^\\S+\\s{sent}(?:\\?\\S*)?\\sHTTP/\\S+$"'
            expression, target = "^", _with_groups(target, names, "%")
        else:
            if rule.query is not None:
                yield f'RewriteCond %{{QUERY_STRING}} "^{_any_case(rule.query)}$"'
            # In .htaccess, the path comes without its first slash.
            expression = f"^/?{_pattern(re.sub(b'/+', b'/', unquote_to_bytes(rule.path))[1:])}$"
            drops_query |= bool(rule.query)
        flags = ",NE" + ",QSD" * drops_query
        if (rule.status or 301) >= 400:
            target, flags = "-", ""
        yield f'RewriteRule "{expression}" "{target}" [R={rule.status or 301},L{flags}]'


def _apache_text(text: str) -> str:
    return text.replace("$", "\\$").replace("%", "\\%")


def _netlify(rules: list[_AnyRule]) -> Iterator[str]:
    """Netlify has no escapes. It matches a path as it is sent, less a last slash, and a query decoded."""
    for rule in rules:
        if not isinstance(rule, _LiteralRule):
            yield _netlify_row(rule) if isinstance(rule, RedirectRule) else f"# {rule}"
            continue
        pairs = [unquote_plus(pair) for pair in rule.query.split("&")] if rule.query else []
        is_ambiguous = rule.query == "" or (not pairs and rule.path.rstrip("/") == rule.target.rstrip("/"))
        is_plain = all(pair.isprintable() and _NETLIFY_PAIR.fullmatch(pair) for pair in pairs)
        if is_ambiguous or not is_plain or _NETLIFY_PATTERN.search(rule.path):
            yield f"# Netlify cannot match just this URL: {_local(rule.old_url)} should lead to {rule.target}"
        else:
            # Without the "!", a file at the path would win.
            status = "301" if rule.is_vacant and not pairs else "301!"
            yield " ".join([rule.path, *pairs, rule.target.replace("/:", "/%3A"), status])


def _netlify_row(rule: RedirectRule) -> str:
    path, _, query = rule.source.partition("?")
    words = [path, *query.split("&"), rule.target or "/404.html", f"{rule.status or 301}{'!' * rule.forced}"]
    return " ".join(re.sub(r"\s", "%20", word) for word in [*words, *rule.conditions] if word)


_STYLES: dict[str, tuple[str, Callable[[list[_AnyRule]], Iterable[str]]]] = {
    "nginx": ("# Suggested by link-harvest. Include this at the top of the server block.", _nginx),
    "apache": ("# Suggested by link-harvest. Put this first in the virtual host, or in the root's .htaccess.", _apache),
    "netlify": ("# Suggested by link-harvest. Put this at the top of _redirects.", _netlify),
}
