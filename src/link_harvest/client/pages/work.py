"""What runs where parsing runs. Workers read files themselves, and send back results that are ready to print."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from link_harvest.audit.evidence.reading import Judge, Verdict
from link_harvest.errors import LinkHarvestError
from link_harvest.retrieve.pages.files import read_file
from link_harvest.retrieve.pages.retrieved import Retrieved, failed
from link_harvest.retrieve.pages.sources import FileSource


class Task(msgspec.Struct, frozen=True):
    judge: Judge[Any]
    pack: Callable[[Any], Any] | None  # turns a result into what is sent back
    max_bytes: int

    def run(self, retrieved: Retrieved) -> Verdict[Any]:
        try:
            verdict = self.judge(retrieved)
        except LinkHarvestError:
            raise
        except Exception as error:  # one page in a million must not cost the others
            return self.give_up(retrieved, f"the parser failed with {type(error).__name__}")
        return replace(verdict, result=self.pack(verdict.result)) if self.pack else verdict

    def give_up(self, retrieved: Retrieved, cause: str) -> Verdict[Any]:
        action = "If memory is not short, this is a fault in link-harvest: please report it with the page."
        verdict = self.judge(failed(retrieved.page, f"No page: {cause}.", action))
        return Verdict(self.pack(verdict.result) if self.pack else verdict.result)


class Slice(msgspec.Struct, frozen=True):
    """The pages of the records that begin within a range of an archive's bytes."""

    first: int  # where its first record was taken to begin
    following: int  # where the record after its last begins
    verdicts: list[Verdict[Any]]


def judge_page(task: Task, bodiless: Retrieved, body: bytes | str) -> Verdict[Any]:
    """The body is an argument of its own, because its size decides where this runs."""
    return task.run(replace(bodiless, body=body))


def judge_pages(task: Task, pages: list[Retrieved]) -> list[Verdict[Any]]:
    return [task.run(page) for page in pages]


def judge_files(task: Task, files: list[FileSource], observed_at: str) -> list[Verdict[Any]]:
    return [task.run(read_file(file, task.max_bytes, observed_at)) for file in files]


def judge_slice(task: Task, source: FileSource, start: int, end: int, exact: bool, read_at: str) -> Slice:
    """Unless `start` is known to be `exact`, the first record is searched for."""
    from link_harvest.retrieve.pages.warc import Archive

    with Path(source.path).open("rb") as file:
        archive = Archive(file, source.name, task.max_bytes, read_at)
        first = start if exact else archive.frames.find(start, end)
        verdicts = [task.run(page) for page in archive.pages(first, end)]
        return Slice(first, archive.frames.position, verdicts)
