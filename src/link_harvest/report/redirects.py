"""Writes suggested redirects as a server's rules. No character of a URL can become syntax."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain
from urllib.parse import unquote, unquote_plus, unquote_to_bytes

from link_harvest import urls
from link_harvest.errors import UsageError
from link_harvest.model.comparison import PageVerdict, Suggestion
from link_harvest.report.rows import csv_lines

_NOT_PLAIN = re.compile(rb"[^A-Za-z0-9/_~,=&%-]")
_NOT_A_LOCATION = re.compile(r"\ufffd|\\|\$|//|/\.\.?(/|$)")
_NETLIFY_PATTERN = re.compile(r"/:|\*$|//")
_NETLIFY_PAIR = re.compile(r"[^\s=&#%+/\ufffd][^\s=&#%+\ufffd]*=[^\s=&#%+:\ufffd][^\s=&#%+\ufffd]*")


class _Rule:
    """Paths and queries are percent-encoded, as in a request. With a `query` of None, any query matches."""

    def __init__(self, page: PageVerdict, suggestion: Suggestion, varies_by_query: Collection[str]) -> None:
        asked, goal = page.new_url, suggestion.url
        self.path, _, query = urls.split(asked)[2].partition("?")
        self.query = query if query or asked in varies_by_query else None
        self.target = _local(goal) if urls.origin(asked) == urls.origin(goal) else goal
        self.score = suggestion.score
        self.old_url = page.old_url or asked
        self.is_vacant = page.status == 404 and not page.redirects  # no rule or file stands at the URL today


def redirect_rules(pages: Sequence[PageVerdict], style: str) -> Iterator[bytes]:
    """Yields a permanent redirect for each page that has a suggestion."""
    # Where /item is lost and /item?id=7 works, the rule for the first must leave the second alone.
    working = (
        page.suggestion.url if page.suggestion else page.final_url if page.status == 200 else "" for page in pages
    )
    varies_by_query = {url.partition("?")[0] for url in working if url and "?" in url}
    # A server never sees an app's #/route.
    rules = [
        _Rule(page, page.suggestion, varies_by_query) for page in pages if page.suggestion and "#" not in page.new_url
    ]
    rules.sort(key=lambda rule: (rule.path, not rule.query, rule.query or ""))
    if style == "csv":
        rows = ((re.sub(r"\*$", "%2A", _local(rule.old_url)), rule.target, 301, rule.score) for rule in rules)
        return csv_lines(chain([("from", "to", "status", "score")], rows))
    if style not in _STYLES:
        raise UsageError(f"There are no redirect rules for {style!r}. Choose nginx, apache, netlify or csv.")
    opening, write = _STYLES[style]
    return (f"{line}\n".encode() for line in chain([opening], write(rules)))


def _local(url: str) -> str:
    """Returns the URL from its path on, unless that starts with two slashes and so would name a host."""
    local = urls.split(url)[2]
    return url if local.startswith("//") else local


def _encoded(text: str, characters: str) -> str:
    return text.translate({ord(character): f"%{ord(character):02X}" for character in characters})


def _pattern(text: bytes) -> str:
    """Returns a regular expression for just these bytes, with nothing that a configuration file would interpret."""
    return _NOT_PLAIN.sub(lambda match: b"\\." if match[0] == b"." else b"\\x%02x" % match[0][0], text).decode()


def _nginx(rules: list[_Rule]) -> Iterator[str]:
    locations = set()
    for rule in rules:
        passed_on = "$is_args$args" if rule.query is None and not {"?", "#"} & set(rule.target) else ""
        action = 'return 301 "' + _encoded(rule.target, '$"\\') + passed_on + '";'
        location = unquote(rule.path)
        if rule.is_vacant and rule.query is None and location.isprintable() and not _NOT_A_LOCATION.search(location):
            if location not in locations:
                locations.add(location)
                quoted = location.replace('"', '\\"')
                yield f'location = "{quoted}" {{ {action} }}'
        else:
            # A location cannot see the query, and nginx refuses a second one for a URL that has one already.
            suffix = f"\\?{_pattern(rule.query.encode())}$" if rule.query else "(\\?|$)" if rule.query is None else "$"
            yield f'if ($request_uri ~ "^{_pattern(rule.path.encode())}{suffix}") {{ {action} }}'


def _apache(rules: list[_Rule]) -> Iterator[str]:
    yield "RewriteEngine On"
    for rule in rules:
        if rule.query is not None:
            yield f'RewriteCond %{{QUERY_STRING}} "^{_pattern(rule.query.encode())}$"'
        path = _pattern(re.sub(b"/+", b"/", unquote_to_bytes(rule.path))[1:])
        target = _encoded(rule.target, '"\\').replace("$", "\\$").replace("%", "\\%")
        yield f'RewriteRule "^/?{path}$" "{target}" [R=301,L,NE{",QSD" if rule.query else ""}]'


def _netlify(rules: list[_Rule]) -> Iterator[str]:
    """Netlify has no escapes. It matches a path as it is sent, less a last slash, and a query decoded."""
    for rule in rules:
        pairs = [unquote_plus(pair) for pair in rule.query.split("&")] if rule.query else []
        is_ambiguous = rule.query == "" or (not pairs and rule.path.rstrip("/") == rule.target.rstrip("/"))
        is_plain = all(pair.isprintable() and _NETLIFY_PAIR.fullmatch(pair) for pair in pairs)
        if is_ambiguous or not is_plain or _NETLIFY_PATTERN.search(rule.path):
            yield f"# Netlify cannot match just this URL: {_local(rule.old_url)} should lead to {rule.target}"
        else:
            # Without the "!", a file at the path would win.
            status = "301" if rule.is_vacant and not pairs else "301!"
            yield " ".join([rule.path, *pairs, rule.target.replace("/:", "/%3A"), status])


_STYLES: dict[str, tuple[str, Callable[[list[_Rule]], Iterator[str]]]] = {
    "nginx": ("# Suggested by link-harvest. Include this at the top of the server block.", _nginx),
    "apache": ("# Suggested by link-harvest. Put this first in the virtual host, or in the root's .htaccess.", _apache),
    "netlify": ("# Suggested by link-harvest. Put this at the top of _redirects.", _netlify),
}
