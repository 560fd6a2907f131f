"""Bounds the memory of one call in a worker process."""

import sys
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")

_MAX_BYTES = 1 << 30


def within_memory_limit(function: Callable[..., Result], *arguments: object) -> Result:
    """Calls a function whose native code may inflate a small file without bound. Past the limit, the worker dies."""
    if sys.platform != "linux":  # other systems do not count mapped memory against this limit
        return function(*arguments)
    import resource

    before = soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (soft if 0 <= soft < _MAX_BYTES else _MAX_BYTES, hard))
    try:
        return function(*arguments)
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)
