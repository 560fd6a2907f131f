"""Recognises the parts of a URL or a text that differ from one request or build to the next, and mean nothing."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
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
_IN_TEXT = lazy_pattern(
    r"\b(?:[0-9a-f]{8}(?:-[0-9a-f]{4,12}){4}|(?=\d*+[a-f])[0-9a-f]{8,32}+)\b"  # an id, but no checksum
    r"|\b\d\d?:\d\d:\d\d\b|\b\d++\.\d++ ?(?:m?s|secs?|seconds)\b"  # a clock or a timer
    r"|\b(?:(?:\d++ ?|an? )(?:sec|min|h|day|week|month|year)[a-z]*+,? ){1,3}ago\b"
)
_DIGITS = lazy_pattern(r"\d+")
_PART_OF_A_DATE = lazy_pattern(r"\d\d?:\d\d(?: ?[AaPp]\.?[Mm])?|(\d+)(?:st|nd|rd|th)?|[A-Z][a-z]+")
_DAYS_SHOWN = timedelta(days=-1), timedelta(), timedelta(hours=14)  # by a cached page, and in any time zone


def steady_text(observed_at: str, ignored: Sequence[re.Pattern[str]], text: str) -> str:
    """Returns a block without its tokens, and without what only tells when it was requested."""
    for pattern in ignored:
        text = pattern.sub("", text)
    text = _IN_TEXT.sub("*", text)
    observed, numbers = datetime.fromisoformat(observed_at), {each.lstrip("0") for each in _DIGITS.findall(text)}
    days = [day for shift in _DAYS_SHOWN if {str((day := observed + shift).year), str(day.day)} <= numbers]
    if days:
        parts = {part.lstrip("0") for day in days for part in f"{day:%Y %m %d %B %b %A %a}".split()}
        text = _PART_OF_A_DATE.sub(
            lambda part: "*" if ":" in part[0] or (part[1] or part[0]).lstrip("0") in parts else part[0], text
        )
    return text.strip()


def without_noise(url: str, *, is_file: bool = False) -> str:
    """Returns the URL without its tokens, and that of an image, style or script also without its version.

    An id can look like a token, so this only tells whether a URL that is gone and a new one are the same.
    """
    url, mark, fragment = url.partition("#")
    base, _, query = url.partition("?")
    if is_file:
        path_start = base.find("/", len("https://"))
        *folders, name = _HASH_IN_PATH.sub("*", base[path_start:]).split("/")
        # A build may have a folder of its own. Dates and short words in lower case would pass for random too.
        folders = ["*" if _is_random(each) and not each.islower() else each for each in folders]
        base = _SHARD.sub("*", base[:path_start]) + "/".join([*folders, name])
    if len(fragment) >= _SHORTEST_TOKEN and _NUMBER.fullmatch(fragment):  # such as an e-mail address in cipher
        fragment = ""
    kept = [pair for pair in query.split("&") if pair and not _is_noise(pair, is_file)]
    return base + "?" * bool(kept) + "&".join(kept) + mark + fragment


def _is_noise(pair: str, is_file: bool) -> bool:
    name, has_value, value = map(unquote, pair.partition("="))
    if _TOKEN_NAME.fullmatch(name) or (is_file and (not has_value or _VERSION_NAME.fullmatch(name))):
        return True
    value = value if has_value else name
    return not _ID_NAME.fullmatch(name) and bool(_is_random(value) or _NUMBER.fullmatch(value))


def _is_random(word: str) -> bool:
    return bool(_LONG_WORD.fullmatch(word)) and len(_RUN.findall(word)) * 4 >= len(word)
