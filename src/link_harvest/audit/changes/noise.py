"""Recognises the parts of a URL that differ from one request or build to the next, and mean nothing."""

import re
from urllib.parse import unquote

from link_harvest.patterns import lazy_pattern

_TOKEN_NAME = lazy_pattern(
    r"_+|.*(?:token|nonce|csrf|xsrf|session|signature|cache|timestamp).*|sid|sig|sess(?:id|key)|expires|ts|cb|rand(?:om)?"
    r"|rnd|x-(?:amz|goog)-.*",
    re.IGNORECASE,
)
_VERSION_NAME = lazy_pattern(r"v|ver|version|rev|t|time|m|h|hash|build|dpl|itok", re.IGNORECASE)  # of a file
_ID_NAME = lazy_pattern(r"(?:.*[_-])?(?i:id)|.*[a-z]Id")
_NUMBER = lazy_pattern(r"[0-9a-fA-F-]{8,}|\d+\.\d{3,}")  # a hash, a UUID, a time or a random fraction
_SHORTEST_TOKEN = 16
_LONG_WORD = lazy_pattern(rf"[\w+/=-]{{{_SHORTEST_TOKEN},}}")
_RUN = lazy_pattern(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
# One of several hosts that serve the same files, as in `i2.cdn.example`.
_SHARD = lazy_pattern(r"(?<=//)[a-z]{0,6}-?\d{1,2}(?=\.[^.]+\.[a-z])")
# What a bundler puts in a file's name, as in `app.3f9a1c2e.js` and `index-B7xk_Qa2.css`.
_HASH_IN_PATH = lazy_pattern(
    r"(?<![0-9A-Za-z])[0-9a-f]{8,}(?![0-9A-Za-z])|(?<=[.-])(?=[\w-]*[A-Z\d])[\w-]{8}(?=\.(?:m?js|css)$)"
)


def without_noise(url: str, *, is_file: bool = False) -> str:
    """Returns the URL without its tokens, and that of an image, style or script also without its version.

    An id can look like a token, so this only tells whether a URL that is gone and a new one are the same.
    """
    url, mark, fragment = url.partition("#")
    base, _, query = url.partition("?")
    if is_file:
        path_start = base.find("/", len("https://"))
        base = _SHARD.sub("*", base[:path_start]) + _HASH_IN_PATH.sub("*", base[path_start:])
    if len(fragment) >= _SHORTEST_TOKEN and _NUMBER.fullmatch(fragment):  # such as an e-mail address in cipher
        fragment = ""
    kept = [pair for pair in query.split("&") if pair and not _is_noise(pair, is_file)]
    return base + "?" * bool(kept) + "&".join(kept) + mark + fragment


def _is_noise(pair: str, is_file: bool) -> bool:
    name, has_value, value = map(unquote, pair.partition("="))
    if _TOKEN_NAME.fullmatch(name) or (is_file and (not has_value or _VERSION_NAME.fullmatch(name))):
        return True
    value = value if has_value else name
    is_random = _LONG_WORD.fullmatch(value) and len(_RUN.findall(value)) * 4 >= len(value)
    return not _ID_NAME.fullmatch(name) and bool(is_random or _NUMBER.fullmatch(value))
