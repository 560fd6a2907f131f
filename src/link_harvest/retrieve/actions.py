"""Recognises links that change something when requested, such as sign-out links."""

import re
from urllib.parse import parse_qsl, unquote

from link_harvest import urls
from link_harvest.formats import SERVER_PAGE_EXTENSION
from link_harvest.patterns import lazy_pattern
from link_harvest.retrieve.verbs import names_an_act

# A whole path segment or parameter value, so that /blog/how-to-log-out is an article.
_ACT = lazy_pattern(
    r"(?:user[-_]?|do[-_]?)?(?:log[-_]?(?:out|off)|sign[-_]?(?:out|off))"
    r"|(?:add[-_]?to|remove[-_]?from|empty|clear)[-_]?(?:cart|basket|bag|wish[-_]?list)"
)
_SERVER_EXTENSION = lazy_pattern(rf"\.(?:{SERVER_PAGE_EXTENSION})$")
_ACTING_NAME = lazy_pattern(
    r"_?(?:\w*[-_]|wp)?nonce|_?(?:csrf|xsrf)(?:[-_]?token)?|authenticity_token|sesskey|sectok|remove_item"
)
_VERB_NAMES = frozenset({"action", "act", "do", "mode", "op", "cmd", "task"})
_VERBS = frozenset({"delete", "remove", "trash", "unsubscribe"})
_CART_STEPS = lazy_pattern(r"/(?:cart|basket)/(?:add|remove|change|clear|update)(?:/|$)")
# Cloudflare rewrites a site's `mailto:` links to this, for a script to restore. Requested, it is a 404.
_HIDDEN_MAIL = "/cdn-cgi/l/email-protection"
_MAY_BE_ACTION = lazy_pattern(r"\?|%|log|sign|cart|basket|bag|wish|cdn-cgi", re.IGNORECASE)


def is_action(url: str, *, signed_in: bool = False, by_script: bool = False) -> bool:
    """`signed_in`: the request would carry a credential. `by_script`: a script's, which also reads with a nonce."""
    if signed_in and names_an_act(url):
        return True
    if not _MAY_BE_ACTION.search(url):
        return False
    path = unquote(urls.path(url)).lower()
    last = path.rstrip("/").rpartition("/")[2].partition(";")[0]
    if _ACT.fullmatch(_SERVER_EXTENSION.sub("", last)) or _CART_STEPS.search(path) or path == _HIDDEN_MAIL:
        return True
    pairs = parse_qsl(urls.without_fragment(url).partition("?")[2].lower(), keep_blank_values=True)
    return any(
        _parameter_acts(name, value) or (not by_script and _ACTING_NAME.fullmatch(name)) for name, value in pairs
    )


def _parameter_acts(name: str, value: str) -> bool:
    if _ACT.fullmatch(name):
        return True
    return name in _VERB_NAMES and (value in _VERBS or _ACT.fullmatch(value) is not None)
