"""Suggested redirects as a server's rules. No character of an address can become syntax."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from urllib.parse import unquote, unquote_to_bytes

from link_harvest import urls
from link_harvest.errors import UsageError
from link_harvest.model.comparison import PageVerdict
from link_harvest.report.rows import csv_lines

_NOT_PLAIN = re.compile(rb"[^A-Za-z0-9/_~,=&-]")


class _Rule:
    """Paths and queries are percent-encoded, as in a request."""

    def __init__(self, page: PageVerdict, asked: str, goal: str, score: float) -> None:
        self.path, _, self.query = urls.split(asked)[2].partition("?")
        local = urls.split(goal)[2]
        # A Location that starts with two slashes would name a host.
        self.target = local if urls.origin(asked) == urls.origin(goal) and not local.startswith("//") else goal
        self.score = score
        self.old_url = page.old_url or asked
        self.is_vacant = page.status == 404 and not page.redirects  # no rule or file stands at the address today


def redirect_rules(pages: Iterable[PageVerdict], style: str) -> Iterator[bytes]:
    """A permanent redirect for each page that has a suggestion."""
    # A server never sees an app's #/route.
    rules = [
        _Rule(page, page.new_url, page.suggestion.url, page.suggestion.score)
        for page in pages
        if page.suggestion and "#" not in page.new_url
    ]
    # A rule without a query also takes the requests that have one, so it comes last.
    rules.sort(key=lambda rule: (rule.path, not rule.query, rule.query))
    if style == "csv":
        rows = ((_local(rule.old_url), rule.target, 301, rule.score) for rule in rules)
        return csv_lines(chain([("from", "to", "status", "score")], rows))
    if style not in _STYLES:
        raise UsageError(f"There are no redirect rules for {style!r}. Choose nginx, apache, netlify or csv.")
    opening, write = _STYLES[style]
    return (f"{lines}\n".encode() for lines in chain([opening], write(rules)))


def _local(url: str) -> str:
    local = urls.split(url)[2]
    return url if local.startswith("//") else _encoded(local, "*")


def _encoded(text: str, characters: str) -> str:
    return text.translate({ord(character): f"%{ord(character):02X}" for character in characters})


def _pattern(text: bytes) -> str:
    """A regular expression for just these bytes, with nothing in it that a configuration file reads as its own."""
    return _NOT_PLAIN.sub(lambda match: b"\\." if match[0] == b"." else b"\\x%02x" % match[0][0], text).decode()


def _nginx(rules: list[_Rule]) -> Iterator[str]:
    locations = set()
    for rule in rules:
        passed_on = "" if rule.query or "?" in rule.target or "#" in rule.target else "$is_args$args"
        action = 'return 301 "' + _encoded(rule.target, '$"\\') + passed_on + '";'
        location = unquote(rule.path)
        is_plain = location.isprintable() and not re.search(r"\ufffd|\\|\$|//|/\.\.?(/|$)", location)
        if rule.is_vacant and is_plain and not rule.query:
            if location not in locations:
                locations.add(location)
                quoted = location.replace('"', '\\"')
                yield f'location = "{quoted}" {{ {action} }}'
        else:
            # A location cannot see the query, and nginx refuses a second one for an address that has one already.
            ending = f"\\?{_pattern(rule.query.encode())}$" if rule.query else "(\\?|$)"
            yield f'if ($request_uri ~ "^{_pattern(rule.path.encode())}{ending}") {{ {action} }}'


def _apache(rules: list[_Rule]) -> Iterator[str]:
    yield "RewriteEngine On"
    for rule in rules:
        if rule.query:
            yield f'RewriteCond %{{QUERY_STRING}} "^{_pattern(rule.query.encode())}$"'
        path = _pattern(re.sub(b"/+", b"/", unquote_to_bytes(rule.path))[1:])
        target = _encoded(rule.target, '"\\').replace("$", "\\$").replace("%", "\\%")
        yield f'RewriteRule "^/?{path}$" "{target}" [R=301,L,NE{",QSD" if rule.query else ""}]'


def _netlify(rules: list[_Rule]) -> Iterator[str]:
    for rule in rules:
        pairs = rule.query.split("&") if rule.query else []
        scheme, _, rest = ("", "", rule.target) if rule.target.startswith("/") else urls.split(rule.target)
        target = (urls.origin(rule.target) if scheme else "") + _encoded(rest, ":*")
        if all(re.fullmatch(r"[^=/:][^=:]*=[^=]+", pair) for pair in pairs):
            # Without the "!", a file at the path would win.
            status = "301" if rule.is_vacant and not pairs else "301!"
            yield " ".join([_encoded(rule.path, ":*"), *(_encoded(pair, ":*") for pair in pairs), target, status])
        else:
            yield f"# Netlify matches only name=value pairs: {rule.path}?{rule.query} should lead to {target}"


_STYLES: dict[str, tuple[str, Callable[[list[_Rule]], Iterator[str]]]] = {
    "nginx": ("# Suggested by link-harvest. Include this at the top of the server block.", _nginx),
    "apache": ("# Suggested by link-harvest. Put this first in the virtual host, or in the root's .htaccess.", _apache),
    "netlify": ("# Suggested by link-harvest. Put this at the top of _redirects.", _netlify),
}
