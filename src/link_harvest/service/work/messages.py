"""What the service and a worker say to each other."""

from collections.abc import Awaitable, Callable
from typing import Any

import msgspec

from link_harvest.service.failures import Failure


class Order(msgspec.Struct, frozen=True):
    """A call of `function(bench, *arguments)`. It is at the top of a module, and its result is small."""

    function: Callable[..., Awaitable[Any]]
    arguments: tuple[object, ...]
    files: tuple[str, ...] = ()  # the service's own run files, which are the only ones that the order may open


class Done(msgspec.Struct, frozen=True):
    value: Any
    failure: Failure | None
    worn: bool  # the worker should make way for a new one
