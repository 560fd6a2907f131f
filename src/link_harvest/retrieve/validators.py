"""Holds what a response says of its version, and asks a server whether that is still the current one."""

from datetime import UTC, datetime
from typing import Self

import msgspec

from link_harvest.retrieve.headers import http_date
from link_harvest.retrieve.response import Response

# Reproducible builds give every file one date, in 1970 or 1980, and servers make their ETag of that too.
_FIRST_REAL_DATE = datetime(1990, 1, 1, tzinfo=UTC)


class Validators(msgspec.Struct, frozen=True, array_like=True):
    """A response's ETag and Last-Modified. Run files store them."""

    etag: str | None = None
    last_modified: str | None = None

    @classmethod
    def of(cls, response: Response) -> Self:
        """Leaves out those that could stay the same while the page changes."""
        etag, stamp = (each if each and each.isascii() and each.isprintable() else None for each in response.validators)
        modified, sent = http_date(stamp), http_date(response.date)
        if modified and modified < _FIRST_REAL_DATE:
            return cls()
        # A date counts seconds, so it misses a second change in the second that the response was sent in.
        return cls(etag, stamp if modified and modified < (sent or datetime.now(UTC).replace(microsecond=0)) else None)

    @property
    def request_headers(self) -> tuple[tuple[str, str], ...]:
        if self.etag:
            # Apache marks the ETag of a response that it compresses, and then knows only the unmarked one.
            unmarked = self.etag.replace('-gzip"', '"').replace('-br"', '"')
            return (("If-None-Match", self.etag if unmarked == self.etag else f"{self.etag}, {unmarked}"),)
        return (("If-Modified-Since", self.last_modified),) if self.last_modified else ()
