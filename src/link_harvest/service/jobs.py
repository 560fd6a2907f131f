"""Tracks jobs, which outlive a request: the state of each, and a folder with its result until that expires."""

import asyncio
import logging
import secrets
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from link_harvest.model.base import Value
from link_harvest.model.outcomes import Progress
from link_harvest.patterns import lazy_pattern
from link_harvest.phrases import Spelling
from link_harvest.service.errors import Failure, ServiceError, failure_of
from link_harvest.service.workers.queue import TaskQueue
from link_harvest.service.workers.task import WorkerTask

log = logging.getLogger(__name__)

State = Literal["queued", "running", "done", "failed", "cancelled"]

JOB_ID = lazy_pattern(r"[0-9a-f]{32}")
_MOST_KEPT = 1000


class JobStatus(Value, frozen=True):
    id: str
    state: State
    progress: Progress
    error: Failure | None


class Submission:
    """One submitted job: its state, progress and folder."""

    def __init__(self, kind: str, parent: Path, spelling: Spelling) -> None:
        self.id = secrets.token_hex(16)
        self.kind = kind
        self.folder = parent / self.id
        self.state: State = "queued"
        self.progress = Progress()
        self.error: Failure | None = None
        self.value: Any = None  # what the task returned
        self.printing: Any = None  # how its caller wants it shown
        self.ended = asyncio.Event()
        self._spelling = spelling
        self._task: asyncio.Task[Any] | None = None

    @property
    def status(self) -> JobStatus:
        return JobStatus(self.id, self.state, self.progress, self.error)

    def begin(self, queue: TaskQueue, work: WorkerTask, then: Callable[["Submission"], None]) -> None:
        self._task = queue.start(work, self._advance)
        self._task.add_done_callback(self._end)
        self._task.add_done_callback(lambda _: then(self))

    def cancel(self) -> None:
        """Once `ended` is set, no further request is made."""
        if self._task and not self._task.cancelling():
            self._task.cancel()

    def require_result(self) -> None:
        if self.error:
            raise ServiceError(self.error.code, self.error.message)
        if self.state == "cancelled":
            raise ServiceError("cancelled", f"The job {self.id} was cancelled, so it has no result. Start another.")
        if self.state != "done":
            raise ServiceError("not-ready", f"The job {self.id} is {self.state}. Try again when it is done.")

    def _advance(self, progress: Progress) -> None:
        self.state, self.progress = "running", progress

    def _end(self, task: "asyncio.Task[Any]") -> None:
        if task.cancelled():
            self.state = "cancelled"
        elif error := task.exception():
            self.state, self.error = "failed", failure_of(error, self._spelling)
            if not isinstance(error, ServiceError):
                log.error("A job could not be started.", exc_info=error)
        else:
            self.state, self.value = "done", task.result()
        self._task = None  # it holds the worker task, with the caller's credentials
        self.ended.set()
        log.info("%s %s: %s.", self.kind, self.id[:8], self.state)


class Submissions:
    """The jobs by id, each kept for a time after it ends."""

    def __init__(self, parent: Path, keep_seconds: float) -> None:
        self._parent = parent
        self._keep_seconds = keep_seconds
        self._jobs: dict[str, Submission] = {}
        self._expiries: dict[Submission, asyncio.TimerHandle] = {}  # of the jobs that have ended, oldest first

    def submit(
        self, kind: str, queue: TaskQueue, task_for: Callable[[Path], WorkerTask], spelling: Spelling
    ) -> Submission:
        """`task_for` is given the job's folder; `spelling` is how its caller knows the options."""
        queue.require_room()
        job = Submission(kind, self._parent, spelling)
        job.folder.mkdir(parents=True)
        try:
            job.begin(queue, task_for(job.folder), self._keep)
        except BaseException:
            _remove(job.folder)
            raise
        self._jobs[job.id] = job
        return job

    def find(self, job_id: str) -> Submission:
        if job_id not in self._jobs:
            kept = f"{self._keep_seconds:g} s after its end"
            raise ServiceError("not-found", f"There is no such job. Each is forgotten {kept}; start another.")
        return self._jobs[job_id]

    def forget(self, job: Submission) -> None:
        """Removes a job that has ended."""
        if timer := self._expiries.pop(job, None):
            timer.cancel()
            del self._jobs[job.id]
            _remove(job.folder)

    def _keep(self, job: Submission) -> None:
        self._expiries[job] = asyncio.get_running_loop().call_later(self._keep_seconds, self.forget, job)
        if job.state != "done":
            _remove(job.folder)
        if len(self._expiries) > _MOST_KEPT:
            self.forget(next(iter(self._expiries)))


def _remove(folder: Path) -> None:
    """Removes it on a thread, since removing a large run takes a while."""
    asyncio.get_running_loop().run_in_executor(None, shutil.rmtree, folder, True)
