"""Starts, reuses and stops worker processes."""

import asyncio
import os
import shutil
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from link_harvest.model.outcomes import Progress
from link_harvest.service.errors import ServiceError
from link_harvest.service.workers.task import TaskResult, WorkerTask
from link_harvest.workers.pipes import command_for, framed, receive

# Before the slow imports, a worker leaves our process group, since Ctrl-C is for the service, and lowers its priority,
# so that the service responds at once on a busy machine. In a session of its own, Linux would disregard that priority.
_PRELUDE = "import os; os.setpgid(0, 0); os.nice(5); " if os.name == "posix" else ""
_SECRETS = ("LINK_HARVEST_TOKEN", "LINK_HARVEST_AUTH", "ANYCRAWLER_API_KEY")
_IDLE_SECONDS = 60
_GRACE_SECONDS = 2  # to close its browser


class _Process:
    def __init__(self, process: asyncio.subprocess.Process, scratch: str) -> None:
        assert process.stdin and process.stdout
        self._process, self._stdin, self._stdout = process, process.stdin, process.stdout
        self._scratch = scratch

    @classmethod
    async def start(cls, folder: Path, options: Mapping[str, object]) -> Self:
        # A worker that is killed cannot remove its temporary files, so they all go where we can.
        scratch = tempfile.mkdtemp(prefix="", dir=folder)
        process = await asyncio.create_subprocess_exec(
            *command_for(f"{__package__}.worker", _PRELUDE),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env={name: value for name, value in os.environ.items() if name not in _SECRETS} | {"TMPDIR": scratch},
        )
        started = cls(process, scratch)
        started._stdin.writelines(framed(options))
        return started

    @property
    def is_alive(self) -> bool:
        return self._process.returncode is None and not self._stdin.is_closing()

    async def run(self, task: WorkerTask, seconds: float, progress: Callable[[Progress], None]) -> TaskResult:
        self._stdin.writelines(framed((task, seconds)))
        while True:
            message: Progress | TaskResult = await receive(self._stdout)
            if isinstance(message, TaskResult):
                return message
            progress(message)

    async def end(self) -> None:
        self._stdin.close()
        try:
            await asyncio.wait_for(self._process.wait(), _GRACE_SECONDS)
        except TimeoutError:
            with suppress(ProcessLookupError):
                self._process.kill()
            await self._process.wait()
        await asyncio.to_thread(shutil.rmtree, self._scratch, ignore_errors=True)


class WorkerPool:
    """Keeps as many workers as there are running tasks; the queues bound that."""

    def __init__(self, folder: Path, options: Mapping[str, object]) -> None:
        self._folder = folder
        self._options = options
        self._idle: dict[_Process, asyncio.TimerHandle] = {}
        self._stopping: set[asyncio.Task[None]] = set()

    async def run(self, task: WorkerTask, seconds: float, progress: Callable[[Progress], None]) -> Any:
        """When this is cancelled or takes more than `seconds`, it raises only after the worker has ended."""
        worker = self._take_idle() or await _Process.start(self._folder, self._options)
        try:
            async with asyncio.timeout(seconds):
                done = await worker.run(task, seconds, progress)
        except BaseException as error:
            await asyncio.shield(self._retire(worker))
            if isinstance(error, asyncio.IncompleteReadError | ConnectionError):
                raise ServiceError("failed", "The work ended its process, perhaps for memory. Request less.") from None
            raise
        if done.should_retire:
            self._retire(worker)
        else:
            self._idle[worker] = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._retire, worker)
        if done.failure:
            raise ServiceError(done.failure.code, done.failure.message)
        return done.value

    async def close(self) -> None:
        for worker in list(self._idle):
            self._retire(worker)
        await asyncio.gather(*self._stopping)

    def _take_idle(self) -> _Process | None:
        """Takes the worker last used, so that those which a burst left over run out their time."""
        while self._idle:
            worker, timer = self._idle.popitem()
            timer.cancel()
            if worker.is_alive:
                return worker
            self._retire(worker)
        return None

    def _retire(self, worker: _Process) -> "asyncio.Task[None]":
        if timer := self._idle.pop(worker, None):
            timer.cancel()
        stopping = asyncio.create_task(worker.end())
        self._stopping.add(stopping)
        stopping.add_done_callback(self._stopping.discard)
        return stopping
