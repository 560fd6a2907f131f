"""Standard input and other pipes, which can be read only once and only by this process."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import IO

import msgspec

from link_harvest.clock import now
from link_harvest.model.pages import Page
from link_harvest.retrieve.pages.files import HEAD_BYTES, read_stream, starts_an_archive, unreadable
from link_harvest.retrieve.pages.retrieved import Retrieved
from link_harvest.retrieve.pages.sources import PipeSource


class PipedArchive(msgspec.Struct, frozen=True):
    name: str
    file: IO[bytes]  # a temporary copy, since going on after damage takes a step back; closing it deletes it


def drain(source: PipeSource, limit: int) -> Retrieved | PipedArchive:
    page = Page(input=source.name, final_url=source.url, method="inline", observed_at=now())
    if source.path is None and sys.stdin is None:
        return unreadable(page, "standard input is closed")
    try:
        with Path(source.path).open("rb") if source.path else nullcontext(sys.stdin.buffer) as pipe:
            head = pipe.read(HEAD_BYTES)
            if not starts_an_archive(head):
                return read_stream(pipe, head, page, source.url, limit)
            return PipedArchive(source.name, _copy(head, pipe))
    except OSError as error:
        return unreadable(page, error.strerror)


def _copy(head: bytes, pipe: IO[bytes]) -> IO[bytes]:
    import shutil
    import tempfile

    copy = tempfile.TemporaryFile()  # noqa: SIM115 (whoever reads it closes it)
    copy.write(head)
    shutil.copyfileobj(pipe, copy)
    return copy
