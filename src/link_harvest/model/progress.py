"""How far a crawl has come."""

from collections.abc import Callable

from link_harvest.model.base import Value


class Progress(Value, frozen=True):
    done: int = 0  # URLs with a result
    total: int = 0  # URLs given a place so far; it grows with each level
    pages_read: int = 0
    depth: int = 0


ProgressCallback = Callable[[Progress], object]
