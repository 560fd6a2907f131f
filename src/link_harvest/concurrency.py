"""Ends groups of tasks, and counts the cores that work can be spread over."""

import asyncio
import os
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

T = TypeVar("T")


async def cancel_all(tasks: Iterable["asyncio.Future[Any]"]) -> None:
    """Cancels the tasks and waits until each has ended, however it ends."""
    cancelled = list(tasks)
    for task in cancelled:
        task.cancel()
    await asyncio.gather(*cancelled, return_exceptions=True)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


async def in_thread(work: Callable[[], T]) -> T:
    """Runs work on a thread, so that a service stays responsive. It may read a run, so it is always waited for."""
    task = asyncio.ensure_future(asyncio.to_thread(work))
    try:
        return await asyncio.shield(task)
    finally:
        await asyncio.wait([task])
