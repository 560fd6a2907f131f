"""Defines a worker task, its result and the session that it runs in."""

import logging
from collections.abc import Awaitable, Callable, Collection, Mapping
from typing import Any

import msgspec

from link_harvest.jobs.session import Session
from link_harvest.model.outcomes import Progress
from link_harvest.phrases import OptionRef, Phrase, Spelling, respelled
from link_harvest.service.errors import Failure


class WorkerTask(msgspec.Struct, frozen=True):
    """A call of `function(context, *arguments)`. It is at the top of a module, and its result is small."""

    function: Callable[..., Awaitable[Any]]
    arguments: tuple[object, ...]
    files: tuple[str, ...] = ()  # the service's own run files, which are the only ones that the task may open
    spelling: Spelling = str  # of the options that its warnings name


class TaskResult(msgspec.Struct, frozen=True):
    """What a worker sends back: a task's value or its failure."""

    value: Any
    failure: Failure | None
    should_retire: bool  # the worker should be replaced


class WorkerContext(Session):
    """A confined session that may open the run files of the current task, and no other file."""

    def __init__(self, options: Mapping[str, object], progress: Callable[[Progress], None]) -> None:
        super().__init__(options, confined=True)
        self.progress = progress
        self.files: Collection[str] = ()
        self.spelling: Spelling = str
        self.warnings: list[str] = []  # what the command would have said on stderr

    def require_files(self, name: object) -> None:
        if str(name) not in self.files:
            super().require_files(name)

    async def clear(self) -> None:
        """Resets it between tasks. Were every worker to keep its own parsing processes, there would be dozens."""
        for choice in [(workers, cluster) for workers, cluster in self._parsers if cluster is None]:
            await self._parsers.pop(choice).close()
        self.files, self.warnings = (), []


class WarningCollector(logging.Handler):
    """Collects the warnings that a task logs."""

    def __init__(self, context: WorkerContext) -> None:
        super().__init__(logging.WARNING)
        self._context = context

    def emit(self, record: logging.LogRecord) -> None:
        def spelled(text: object) -> object:
            return respelled(text, self._context.spelling) if isinstance(text, Phrase | OptionRef | Exception) else text

        template = str(spelled(record.msg))
        self._context.warnings.append(template % tuple(map(spelled, record.args)) if record.args else template)
