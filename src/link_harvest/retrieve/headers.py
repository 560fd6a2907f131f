"""Parses the values of response headers."""

from collections.abc import Iterable
from datetime import UTC, datetime

from link_harvest.retrieve.response import parse_content_type

_FOR_EVER_SECONDS = 1e9


def content_type(headers: Iterable[str]) -> str | None:
    """Returns the one Content-Type that a response's headers of that name amount to."""
    joined = ", ".join(dict.fromkeys(headers))
    if "," not in joined:
        return joined or None
    media_type, charset = parse_content_type(joined)
    return f"{media_type}; charset={charset}" if media_type and charset else media_type or None


def retry_after(header: str | None, server_date: str | None = None) -> float | None:
    """Returns the seconds to wait. A date is measured against the server's own clock, which may be off."""
    if header is None:
        return None
    if header.isascii() and header.strip().isdigit():
        return min(float(header), _FOR_EVER_SECONDS)
    until = http_date(header)
    return max(0, (until - (http_date(server_date) or datetime.now(UTC))).total_seconds()) if until else None


def http_date(text: str | None) -> datetime | None:
    from email.utils import parsedate_to_datetime

    try:
        moment = parsedate_to_datetime(text or "")
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
