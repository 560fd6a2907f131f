"""Starts a worker: as a new interpreter, or as a copy of this process, which has its imports done."""

import asyncio
import contextvars
import gc
import os
import signal
import socket
import sys
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple, NoReturn

from link_harvest.workers import worker
from link_harvest.workers.pipes import command_for

_BUFFER_BYTES = 1 << 22
_END_SECONDS = 2


class Child(NamedTuple):
    """A worker's streams. `end` raises nothing, which would hide a cancellation."""

    replies: asyncio.StreamReader
    calls: asyncio.StreamWriter
    end: Callable[[], Awaitable[None]]


def can_fork() -> bool:
    """Another thread may hold a lock that the copy needs, and macOS's own libraries do not survive a fork."""
    return sys.platform == "linux" and threading.active_count() == 1


async def spawned() -> Child:
    process = await asyncio.create_subprocess_exec(
        *command_for(worker.__name__),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
        limit=_BUFFER_BYTES,
        start_new_session=True,  # Ctrl-C is for the coordinator, which ends its workers itself
    )

    async def end() -> None:
        with suppress(OSError):
            process.kill()
        with suppress(OSError):  # under a debugger, word of a child's end may never come
            await asyncio.wait_for(process.communicate(), _END_SECONDS)

    assert process.stdout and process.stdin
    return Child(process.stdout, process.stdin, end)


async def forked() -> Child:
    ours, theirs = socket.socketpair()
    with theirs:
        for end_ in (ours, theirs):
            end_.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER_BYTES)
        pid = os.fork()
        if pid == 0:
            _serve_on(theirs.fileno())
    # If this is cancelled the socket closes, and with that the worker ends.
    replies, calls = await asyncio.open_connection(sock=ours, limit=_BUFFER_BYTES)

    async def end() -> None:
        calls.transport.abort()
        with suppress(OSError):
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)

    return Child(replies, calls, end)


def _serve_on(descriptor: int) -> NoReturn:
    """Leaves all of the coordinator's objects as they are: none is collected, and none keeps its file."""
    try:
        gc.freeze()
        os.setsid()
        signal.set_wakeup_fd(-1)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)
        os.dup2(descriptor, 0)
        os.dup2(descriptor, 1)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        os.closerange(3, os.sysconf("SC_OPEN_MAX"))
        contextvars.Context().run(worker.serve)  # it outlives the job that started it
    finally:
        os._exit(0)
