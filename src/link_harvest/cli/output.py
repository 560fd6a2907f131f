"""Writes a result to stdout, or to a file that is written whole or not at all."""

import codecs
import errno
import os
import sys
import time
from collections.abc import Iterable
from contextlib import AbstractContextManager, ExitStack
from typing import BinaryIO, Self

from link_harvest.report.rows import BYTE_ORDER_MARK
from link_harvest.report.terminal import printable
from link_harvest.writing.gate import is_standard_output
from link_harvest.writing.replacing import cannot_write, replacing


class Output(AbstractContextManager["Output"]):
    """The destination of a result. It is opened before the work starts, so that a bad path costs no request."""

    def __init__(self, path: str | None, *, byte_order_mark: bool = False) -> None:
        self.path = None if path and is_standard_output(path) else path
        self.is_terminal = path is None and sys.stdout.isatty()
        self._prefix = BYTE_ORDER_MARK if byte_order_mark else b""
        self._stream: BinaryIO | None = None
        self._written = False
        self._exits = ExitStack()
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def __enter__(self) -> Self:
        self._stream = self._exits.enter_context(replacing(self.path)) if self.path else sys.stdout.buffer
        return self

    def __exit__(self, *raised: object) -> None:
        if raised[0] is None and self._written:
            self._exits.close()
        else:
            self._exits.__exit__(GeneratorExit, GeneratorExit(), None)  # no result: what was at the path stays

    def write(self, chunks: Iterable[bytes], *, styled: bool = False) -> None:
        """Appends `chunks`. `styled` text has colours of ours, and has already been made printable."""
        self._written = True
        for chunk in chunks:
            data = printable(self._decoder.decode(chunk)).encode() if self.is_terminal and not styled else chunk
            if not self._put(self._prefix + data):
                return
            self._prefix = b""

    def finish(self) -> None:
        """Puts the file in place now, for a command whose next step depends on that."""
        self._exits.close()

    @property
    def closed(self) -> bool:
        """Whether the reader has gone, as `head` does. That is no error, and changes no exit status."""
        return self._stream is None

    def _put(self, data: bytes) -> bool:
        if self._stream is None:
            return False
        try:
            if self.is_terminal and sys.platform == "win32":
                # A console reads raw bytes in its own code page. The stream converts them to UTF-16.
                self._stream.write(data)
                self._stream.flush()
            else:
                _write_whole(self._stream, data)
        except OSError as error:
            self._stream = None
            if not _is_closed_pipe(error):
                raise cannot_write(self.path or "to stdout", error) from None
        return self._stream is not None


def _is_closed_pipe(error: OSError) -> bool:
    return isinstance(error, BrokenPipeError) or (sys.platform == "win32" and error.errno == errno.EINVAL)


def _write_whole(stream: BinaryIO, data: bytes) -> None:
    """Writes all of `data`. With PYTHONUNBUFFERED, `stream.write` silently loses what a full pipe does not take."""
    rest = memoryview(data)
    while rest:
        try:
            rest = rest[os.write(stream.fileno(), rest) :]
        except BlockingIOError:
            time.sleep(0.01)  # on Windows, select() takes only sockets
