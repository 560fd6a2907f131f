"""Starts a Python process and talks to it: pickles on its stdin and stdout, each after its length."""

import os
import pickle
import struct
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, BinaryIO

if TYPE_CHECKING:
    from asyncio import StreamReader

_LENGTH = struct.Struct("<Q")


def command_for(module: str, prelude: str = "") -> tuple[str, ...]:
    """Returns a command that runs the module's `serve()` with our import path, never the user's script."""
    code = f"{prelude}import sys; sys.path[:] = sys.argv[1:]; from {module} import serve; serve()"
    return sys.executable, "-c", code, *map(str, sys.path)


def framed(message: object) -> tuple[bytes, bytes]:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return _LENGTH.pack(len(data)), data


async def receive(stdout: "StreamReader") -> Any:
    """A child's next message. Raises IncompleteReadError if it has ended."""
    (length,) = _LENGTH.unpack(await stdout.readexactly(_LENGTH.size))
    return pickle.loads(await stdout.readexactly(length))


class Parent:
    """The child's end of the pipes."""

    def __init__(self) -> None:
        # Not sys.stdout.buffer, which PYTHONUNBUFFERED turns into a file that may write only a part.
        self._replies: BinaryIO = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # a stray print must not land among the replies

    def pickles(self) -> Iterator[bytes]:
        """Until the parent closes the pipe or dies."""
        source = os.fdopen(0, "rb", closefd=False)  # a forked child's sys.stdin may hold its parent's input
        while len(header := source.read(_LENGTH.size)) == _LENGTH.size:
            (length,) = _LENGTH.unpack(header)
            if len(data := source.read(length)) == length:
                yield data

    def send(self, message: object) -> None:
        self._replies.writelines(framed(message))
        self._replies.flush()
