"""Provides every timestamp, so that SOURCE_DATE_EPOCH fixes all of them."""

import os
from datetime import UTC, datetime

from link_harvest.errors import UsageError


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def now() -> str:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    if not epoch:
        return timestamp(datetime.now(UTC))
    try:
        return timestamp(datetime.fromtimestamp(int(epoch), UTC))
    except (ValueError, OverflowError, OSError):
        raise UsageError(f"SOURCE_DATE_EPOCH is {epoch!r}. Set it to whole seconds since 1970, or unset it.") from None
