"""Reads the dates in front matter, which decide a page's URL and whether it is published yet."""

from datetime import UTC, datetime, timedelta, timezone, tzinfo

from link_harvest import clock
from link_harvest.patterns import lazy_pattern

# Looser than `datetime.fromisoformat`, as the generators are: `2020-1-2 9:30 +0100`.
_DATE = lazy_pattern(
    r"(\d{4})-(\d\d?)-(\d\d?)(?:[Tt ]+(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?)?"
    r"(?: *(?P<utc>Z|UTC|GMT)| *(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?\b)?"
)


def parse_date(value: object) -> datetime | None:
    """Returns the date that a value starts with, with a zone only if it names one."""
    found = _DATE.match(str(value).strip())
    if not found:
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in found.groups()[:6])
    offset = timedelta(hours=int(found["hours"] or 0), minutes=int(found["minutes"] or 0))
    try:
        zone = timezone(-offset if found["sign"] == "-" else offset) if found["sign"] or found["utc"] else None
        return datetime(year, month, day, hour, minute, second, tzinfo=zone)
    except ValueError:
        return None


def zone_named(name: str) -> tzinfo | None:
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name) if name else None
    except (KeyError, ValueError, OSError):
        return None


def is_future(date: datetime, zone: tzinfo | None) -> bool:
    """`zone` is the site's, for a date that has none."""
    return date.replace(tzinfo=date.tzinfo or zone or UTC) > datetime.fromisoformat(clock.now())
