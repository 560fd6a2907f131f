"""Resolves and splits URLs as a browser does. Apart from `resolve`, each function takes a resolved URL.

Such a URL is in the WHATWG serialisation: ASCII, lower-case scheme and host, no default port, no dot
segments, always a path. Its delimiters are unambiguous, so cutting at them is exact and far cheaper than parsing again.
"""

import re
import zlib
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from urllib.parse import unquote

import ada_url

from link_harvest.patterns import lazy_pattern

WEB_SCHEMES = ("http://", "https://")

_HIDDEN = "hidden-by-link-harvest-"
_IPV6_BRACKET = lazy_pattern(r"^\[(?=[\da-f.*?]*:)")
_SESSION_PARAMETERS = ("phpsessid", "jsessionid", "aspsessionid*", "cfid", "cftoken", "oscsid", "zenid")
_SESSION_PATH_PARAMETER = lazy_pattern(r";jsessionid=[^/;]*", re.IGNORECASE)
_MAY_HOLD_SESSION = lazy_pattern("|".join(name.rstrip("*") for name in _SESSION_PARAMETERS), re.IGNORECASE)


def resolve(reference: str, base: str | None = None) -> str | None:
    """The absolute URL, of any scheme, or None if there is none."""
    try:
        return ada_url.normalize_url(reference) if base is None else ada_url.join_url(base, reference)
    except ValueError:
        return None


def resolve_web(reference: str, base: str | None = None) -> str | None:
    """As `resolve`, but None unless the result is http or https."""
    url = resolve(reference, base)
    return url if url and url.startswith(WEB_SCHEMES) else None


def without_fragment(url: str) -> str:
    return url.partition("#")[0]


def hash_route(url: str) -> str:
    """`#/path` or `#!/path` if the URL ends in an app's route, else an empty string."""
    _, mark, fragment = url.partition("#")
    return mark + fragment if fragment.startswith(("/", "!/")) else ""


def may_name_an_element(fragment: str) -> bool:
    """False for a route, and for the fragments that mean the top of any page."""
    return bool(fragment) and not fragment.startswith(("/", "!")) and fragment.lower() != "top"


@lru_cache(maxsize=1024)  # a request and its judging ask this of one URL dozens of times
def split(url: str) -> tuple[str, str, str]:
    """Scheme, `host[:port]` without credentials, and the rest from the path's first slash on."""
    scheme, _, rest = url.partition("://")
    authority, slash, tail = rest.partition("/")
    return scheme, authority.rpartition("@")[2], slash + tail


def origin(url: str) -> str:
    scheme, host, _ = split(url)
    return f"{scheme}://{host}"


@lru_cache(maxsize=1024)
def host_and_port(url: str) -> tuple[str, int]:
    """The host name (an IPv6 address keeps its brackets) and the port that a connection goes to."""
    scheme, host, _ = split(url)
    name, colon, port = host.rpartition(":")
    if colon and not host.endswith("]"):
        return name, int(port)
    return host, 443 if scheme == "https" else 80


def hostname(url: str) -> str:
    return host_and_port(url)[0]


def is_ip_address(host: str) -> bool:
    """Takes what `hostname` returns. A domain's last label is never a number."""
    return host.startswith("[") or host.rpartition(".")[2].isdigit()


def is_secure(url: str) -> bool:
    """Whether what is sent to the URL is safe from the network: over https, or to this machine."""
    host = hostname(url)
    is_loopback = host in ("localhost", "[::1]") or (host.startswith("127.") and is_ip_address(host))
    return url.startswith("https:") or is_loopback


def path(url: str) -> str:
    return without_fragment(split(url)[2]).partition("?")[0]


def site_name(url: str) -> str:
    """Returns the host and port, without `www.`."""
    return split(url)[1].removeprefix("www.")


def query_pairs(url: str) -> set[str]:
    return set(without_fragment(url).partition("?")[2].split("&")) - {""}


def parameter_names(url: str) -> list[str]:
    query = without_fragment(url).partition("?")[2]
    return [unquote(pair.partition("=")[0]) for pair in query.split("&") if pair]


def without_credentials(url: str) -> str:
    if "@" not in url:
        return url
    scheme, host, rest = split(url)
    return f"{scheme}://{host}{rest}"


def with_query_hidden(url: str, written: str) -> str:
    """Hides the query of a URL that `written` redirected to, unless it is only passed on from there.

    The checksum keeps apart the ends of two links that differ in nothing else.
    """
    base, _, query = without_fragment(url).partition("?")
    if set(query.split("&")) <= {"", *without_fragment(written).partition("?")[2].split("&")}:
        return url
    return f"{base}?{_HIDDEN}{zlib.crc32(written.encode()):08x}"


def has_hidden_query(url: str) -> bool:
    return url.partition("?")[2].startswith(_HIDDEN)


def host_matches(url: str, globs: Iterable[str]) -> bool:
    """Whether a glob names the URL's host, alone or as `host:port`."""
    name, port = host_and_port(url)
    # The brackets of an IPv6 address are no character class.
    patterns = (_IPV6_BRACKET.sub("[[]", glob.lower()) for glob in globs)
    return any(fnmatchcase(name, pattern) or fnmatchcase(f"{name}:{port}", pattern) for pattern in patterns)


def fetch_key(url: str, drop_params: Iterable[str] = ()) -> tuple[str, tuple[str, ...]]:
    """The key under which spellings of one destination merge, and what was done to get it.

    A key only merges. What is requested is a URL as a page wrote it.
    """
    key, mark, _ = url.partition("#")
    steps = ["drop-fragment"] if mark else []
    globs = [glob.lower() for glob in drop_params]
    if ("?" in key or ";" in key) and _MAY_HOLD_SESSION.search(key):
        globs += _SESSION_PARAMETERS
    if not globs:
        return key, tuple(steps)
    base, mark, query = key.partition("?")
    base, found = _SESSION_PATH_PARAMETER.subn("", base)
    if found:
        steps.append("drop-param:jsessionid")
    kept = []
    for pair in query.split("&") if mark else ():
        name = unquote(pair.partition("=")[0])
        if name and any(fnmatchcase(name.lower(), glob) for glob in globs):
            steps.append(f"drop-param:{name}")
        else:
            kept.append(pair)
    return (f"{base}?{'&'.join(kept)}" if kept else base), tuple(dict.fromkeys(steps))


def display_form(url: str, *, keep_trailing_slash: bool = False) -> str:
    """The form in the `links` view. Never request it: `/about` for `/about/` invents a redirect."""
    if keep_trailing_slash:
        return url
    base, mark, route = url.partition("#")
    base, question, query = base.partition("?")
    if base.endswith("/") and base.count("/") > 3:
        base = base[:-1]
    return base + question + query + mark + route
