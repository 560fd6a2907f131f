"""Declares the options with which `check` remembers other hosts between runs."""

import re
from datetime import timedelta
from typing import Annotated, TypedDict

from link_harvest.options.declaration import FilePath, Option
from link_harvest.patterns import lazy_pattern

_SECONDS = {
    name: seconds
    for names, seconds in (
        ("s sec second seconds", 1),
        ("m min minute minutes", 60),
        ("h hour hours", 3600),
        ("d day days", 86_400),
        ("w week weeks", 604_800),
    )
    for name in names.split()
}
_PART = lazy_pattern(r"([0-9]{1,6}(?:\.[0-9]+)?) *([a-z]+) *")


def parse_duration(text: str) -> timedelta:
    """Raises ValueError, with the fix, for anything but `0` and numbers with units, as in `90m` or `1d 12h`."""
    if text.strip() == "0":
        return timedelta()
    # A capital M means months to some and minutes to others.
    plain = "" if re.search("M(?![A-Za-z])", text) else text.strip().lower()
    parts = _PART.findall(plain)
    if not 0 < len(parts) <= 5 or _PART.sub("", plain) or any(unit not in _SECONDS for _, unit in parts):
        raise ValueError("not a duration. Write a number and s, m, h, d or w, as in 12h or 7d")
    return timedelta(seconds=sum(float(number) * _SECONDS[unit] for number, unit in parts))


class CacheOptions(TypedDict, total=False):
    """The options of the cache of other hosts' results."""

    cache: Annotated[
        FilePath | None,
        Option(
            None,
            "Keep other hosts' good results, and their history, in this file.",
            "FILE",
            tuning=True,
            local=True,
            explicit=True,
            writes="database",
        ),
    ]
    cache_max_age: Annotated[
        str,
        Option(
            "7d",
            "How long a good result in the cache is reused.",
            "DURATION",
            check=parse_duration,
            tuning=True,
            local=True,
        ),
    ]
    grace: Annotated[
        str | None,
        Option(
            None,
            "A broken link or a soft 404 on another host is a warning until it has failed for this long.",
            "DURATION",
            check=parse_duration,
            tuning=True,
            local=True,
        ),
    ]
