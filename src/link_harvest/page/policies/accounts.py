"""Tells a site's sign-in, account and cart pages from articles about such things."""

import re
from functools import lru_cache

from link_harvest import urls
from link_harvest.formats import SERVER_PAGE_EXTENSION

# Names are compared whole, in lower case, without hyphens, underscores or an extension.
_ACCOUNT_ACTIONS = {
    "login", "logon", "logout", "logoff", "signin", "signon", "signout", "signup", "wplogin", "userlogin", "userlogout",
    "createaccount", "myaccount", "forgotpassword", "resetpassword", "lostpassword", "passwordreset", "addtocart",
    "shoppingcart", "viewcart",
}  # fmt: skip
# These are also ordinary words, so they count only at the top of a site, or under a locale or one of the areas.
_TOP_LEVEL = {"account", "accounts", "register", "registration", "cart", "basket", "checkout", "auth", "sso", "wpadmin"}
_AREAS = {"user", "users", "member", "members", "customer", "my", "shop", "store", "secure", "index"}
# Under these, a page called "login" is about signing in.
_CONTENT = {"blog", "docs", "doc", "documentation", "help", "guide", "guides", "wiki", "tag", "tags", "news", "article"}
_HOSTS = ("login.", "signin.", "account.", "accounts.", "myaccount.", "auth.", "sso.", "checkout.", "cart.")
_ACTION_PARAMETERS = ("action", "do", "mode", "title")
_LOCALE = re.compile(r"[a-z]{2}(?:[-_][a-z]{2,4})?")
_NOISE = re.compile(rf"[-_]|\.(?:html?|{SERVER_PAGE_EXTENSION})$")
_NAMESPACE = re.compile(r"special(?::|%3a)")


@lru_cache(maxsize=4096)
def is_account_route(url: str) -> bool:
    location, _, query = urls.without_fragment(url.lower()).partition("?")
    host = urls.hostname(location)
    if host.startswith(_HOSTS) and host.count(".") > 1:
        return True
    route = urls.hash_route(url.lower()).lstrip("#!").partition("?")[0]
    return _is_account_path(urls.path(location)) or _is_account_path(route) or _is_account_query(query)


def _normalize(text: str) -> str:
    return _NOISE.sub("", _NAMESPACE.sub("", text))


def _is_account_path(path: str) -> bool:
    at_top, in_content = True, False
    for segment in filter(None, path.split("/")):
        name = _normalize(segment)
        if (name in _ACCOUNT_ACTIONS and (not in_content or _NAMESPACE.match(segment))) or (
            at_top and name in _TOP_LEVEL
        ):
            return True
        at_top = at_top and (name in _AREAS or bool(_LOCALE.fullmatch(segment)))
        in_content = in_content or name in _CONTENT
    return False


def _is_account_query(query: str) -> bool:
    for pair in query.split("&"):
        name, _, value = pair.partition("=")
        if _normalize(name) in ("addtocart", "logout") or (
            name in _ACTION_PARAMETERS and _normalize(value) in _ACCOUNT_ACTIONS
        ):
            return True
    return False
