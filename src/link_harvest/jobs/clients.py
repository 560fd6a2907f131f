"""Runs the jobs for the public functions and clients of `api.py`: awaited, blocking, or in a session of their own."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator, Mapping
from contextlib import aclosing
from typing import Self, TypeVar

from link_harvest.errors import UsageError
from link_harvest.jobs.keywords import errors_naming_keywords
from link_harvest.jobs.loop import LoopThread, run_alone
from link_harvest.jobs.session import Session
from link_harvest.options.shared import ClientOptions

Result = TypeVar("Result")
Job = Callable[[Session], Awaitable[Result]]
StreamingJob = Callable[[Session], AsyncGenerator[Result, None]]


class _SessionOwner:
    """Each `group` is the options that the job takes, which its errors name as keywords."""

    def __init__(self, options: Mapping[str, object]) -> None:
        with errors_naming_keywords(ClientOptions):
            self._session: Session | None = Session(options)

    def _open_session(self) -> Session:
        if self._session is None:
            raise UsageError("The client is closed. Make its calls inside the `with` block.")
        return self._session

    async def _run(self, group: type, job: Job[Result]) -> Result:
        with errors_naming_keywords(group):
            return await job(self._open_session())

    async def _stream(self, group: type, job: StreamingJob[Result]) -> AsyncGenerator[Result, None]:
        with errors_naming_keywords(group):
            async with aclosing(job(self._open_session())) as results:
                async for result in results:
                    yield result


class AsyncRunner(_SessionOwner):
    """Runs jobs on the caller's event loop."""

    async def aclose(self) -> None:
        """Closes the connections, and ends the workers and the browser."""
        session, self._session = self._session, None
        if session:
            await session.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *raised: object) -> None:
        await self.aclose()


class BlockingRunner(_SessionOwner):
    """Runs jobs on an event loop in another thread, and waits for them."""

    def __init__(self, options: Mapping[str, object]) -> None:
        super().__init__(options)
        self._loop = LoopThread()

    def _wait(self, group: type, job: Job[Result], total_timeout: float | None = None) -> Result:
        self._open_session()
        return self._loop.run(self._run(group, job), total_timeout)

    def _iterate(self, group: type, job: StreamingJob[Result]) -> Iterator[Result]:
        self._open_session()
        return self._loop.iterate(self._stream(group, job))

    def close(self) -> None:
        """Closes the connections, and ends the workers and the browser."""
        if not self._loop.can_close():
            return
        session, self._session = self._session, None
        if session:
            try:
                self._loop.run(session.close())
            finally:
                self._loop.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()


def run_once(group: type, job: Job[Result], *, network: bool = True) -> Result:
    async def call() -> Result:
        async with AsyncRunner({}) as runner:
            return await runner._run(group, job)

    return run_alone(call(), network=network)


def iterate_once(group: type, job: StreamingJob[Result]) -> Iterator[Result]:
    with BlockingRunner({}) as runner:
        yield from runner._iterate(group, job)
