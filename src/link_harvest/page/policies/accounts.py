"""Tells a site's sign-in, account and cart pages from articles about such things."""

import re
from functools import lru_cache
from urllib.parse import unquote

from link_harvest import urls
from link_harvest.formats import SERVER_PAGE_EXTENSION
from link_harvest.patterns import lazy_pattern

# Names are compared whole, in lower case, without hyphens, underscores or an extension.
_SIGN_IN = {"login", "logon", "signin", "signon", "wplogin", "userlogin", "sessionexpired", "sessiontimeout"}
_ACCOUNT_ACTIONS = _SIGN_IN | {
    "logout", "logoff", "signout", "signup", "userlogout", "createaccount", "myaccount", "forgotpassword",
    "resetpassword", "lostpassword", "passwordreset", "addtocart", "shoppingcart", "viewcart",
}  # fmt: skip
# These are also ordinary words, so they count only at the top of a site, or under a locale or one of the areas.
_TOP_SIGN_IN = {"auth", "sso"}
_TOP_LEVEL = _TOP_SIGN_IN | {"account", "accounts", "register", "registration", "cart", "basket", "checkout", "wpadmin"}
_AREAS = {"user", "users", "member", "members", "customer", "my", "shop", "store", "secure", "index"}
# Under these, a page called "login" is about signing in.
_CONTENT = {"blog", "docs", "doc", "documentation", "help", "guide", "guides", "wiki", "tag", "tags", "news", "article"}
_SIGN_IN_HOSTS = ("login.", "signin.", "accounts.", "auth.", "sso.")
_HOSTS = (*_SIGN_IN_HOSTS, "account.", "myaccount.", "checkout.", "cart.")
_ACTION_PARAMETERS = ("action", "do", "mode", "title")
_LOCALE = lazy_pattern(r"[a-z]{2}(?:[-_][a-z]{2,4})?")
_NOISE = lazy_pattern(rf"[-_]|\.(?:html?|{SERVER_PAGE_EXTENSION})$")
_AUTHORIZATION_PATH = lazy_pattern(
    r"/(?:oauth2?|oidc|openid-connect|connect|saml2?)/(?:[\w.-]+/)*(?:auth|authori[sz]e|sso)(?:/|$)", re.IGNORECASE
)
_RETURN_PARAMETER = lazy_pattern(
    r"(?:return|redirect|redir|back|callback|next|continue|goto|forward|target|dest|destination|camefrom|from|rd|service)"
    r"(?:to)?(?:ur[il]|path|page)?"
)
_NAMESPACE = lazy_pattern(r"special(?::|%3a)")


@lru_cache(maxsize=4096)
def is_account_route(url: str) -> bool:
    return _is_route(url, _HOSTS, _ACCOUNT_ACTIONS, _TOP_LEVEL)


def is_sign_in_route(url: str) -> bool:
    return _is_route(url, _SIGN_IN_HOSTS, _SIGN_IN, _TOP_SIGN_IN)


def is_authorization_request(url: str) -> bool:
    """Whether the URL asks an identity provider to sign someone in, by OAuth or SAML."""
    names = set(urls.parameter_names(url))
    has_parameters = "SAMLRequest" in names or (
        "client_id" in names and bool(names & {"redirect_uri", "response_type"})
    )
    return has_parameters or _AUTHORIZATION_PATH.search(urls.path(url)) is not None


def is_sign_in_url(url: str) -> bool:
    return is_sign_in_route(url) or is_authorization_request(url)


def has_return_parameter(url: str) -> bool:
    """Whether the query names a path or a URL to go back to."""
    pairs = (pair.partition("=") for pair in urls.query_pairs(url))
    return any(
        unquote(value).startswith(("/", *urls.WEB_SCHEMES)) and _RETURN_PARAMETER.fullmatch(_normalize(name.lower()))
        for name, _, value in pairs
    )


def _is_route(url: str, hosts: tuple[str, ...], names: set[str], top_names: set[str]) -> bool:
    location, _, query = urls.without_fragment(url.lower()).partition("?")
    host = urls.hostname(location)
    if host.startswith(hosts) and host.count(".") > 1:
        return True
    route = urls.hash_route(url.lower()).lstrip("#!").partition("?")[0]
    return any(_path_has(path, names, top_names) for path in (urls.path(location), route)) or _query_has(query, names)


def _normalize(text: str) -> str:
    return _NOISE.sub("", _NAMESPACE.sub("", text))


def _path_has(path: str, names: set[str], top_names: set[str]) -> bool:
    at_top, in_content = True, False
    for segment in filter(None, path.split("/")):
        name = _normalize(segment)
        if (name in names and (not in_content or _NAMESPACE.match(segment))) or (at_top and name in top_names):
            return True
        at_top = at_top and (name in _AREAS or bool(_LOCALE.fullmatch(segment)))
        in_content = in_content or name in _CONTENT
    return False


def _query_has(query: str, names: set[str]) -> bool:
    for pair in query.split("&"):
        name, _, value = pair.partition("=")
        if _normalize(name) in names.intersection(("addtocart", "logout")) or (
            name in _ACTION_PARAMETERS and _normalize(value) in names
        ):
            return True
    return False
