"""Defines the two clients, and turns a job into a method of both and into a plain function."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import aclosing
from typing import Any, Self, Unpack

from link_harvest.client.keywords import document, errors_naming_keywords
from link_harvest.client.loop import LoopThread, run_alone
from link_harvest.client.session import Session
from link_harvest.errors import UsageError
from link_harvest.options.shared import ClientOptions

Job = Callable[..., Any]  # an async function, or an async generator, whose first argument is a Session


class _BaseClient:
    def __init__(self, **options: Unpack[ClientOptions]) -> None:
        """Takes the defaults for the client's calls."""
        with errors_naming_keywords(_BaseClient.__init__):
            self._session: Session | None = Session(options)

    def _open_session(self) -> Session:
        if self._session is None:
            raise UsageError("The client is closed. Make its calls inside the `with` block.")
        return self._session


class AsyncClient(_BaseClient):
    """Runs the jobs as coroutines that share connections, workers and a browser."""

    async def aclose(self) -> None:
        """Closes the connections, and ends the workers and the browser."""
        session, self._session = self._session, None
        if session:
            await session.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *raised: object) -> None:
        await self.aclose()


class Client(_BaseClient):
    """Runs the jobs as blocking calls that share connections, workers and a browser."""

    def __init__(self, **options: Unpack[ClientOptions]) -> None:
        super().__init__(**options)
        self._loop = LoopThread()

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


def _variants(job: Job) -> tuple[Job, Job, Job]:
    """Returns the job as AsyncClient's method, as Client's, and as a plain function."""

    async def awaitable(self: _BaseClient, /, *arguments: Any, **keywords: Any) -> Any:
        with errors_naming_keywords(job):
            return await job(self._open_session(), *arguments, **keywords)

    def blocking(self: Client, /, *arguments: Any, **keywords: Any) -> Any:
        self._open_session()
        return self._loop.run(awaitable(self, *arguments, **keywords), keywords.get("total_timeout"))

    def plain(*arguments: Any, **keywords: Any) -> Any:
        async def call() -> Any:
            async with AsyncClient() as client:
                return await awaitable(client, *arguments, **keywords)

        return run_alone(call())

    return awaitable, blocking, plain


def _streaming_variants(job: Job) -> tuple[Job, Job, Job]:
    """As `_variants`, for a job that yields its results."""

    async def iterated(self: _BaseClient, /, *arguments: Any, **keywords: Any) -> Any:
        with errors_naming_keywords(job):
            async with aclosing(job(self._open_session(), *arguments, **keywords)) as results:
                async for result in results:
                    yield result

    def blocking(self: Client, /, *arguments: Any, **keywords: Any) -> Iterator[Any]:
        self._open_session()
        return self._loop.iterate(iterated(self, *arguments, **keywords))

    def plain(*arguments: Any, **keywords: Any) -> Iterator[Any]:
        with Client() as client:
            yield from blocking(client, *arguments, **keywords)

    return iterated, blocking, plain


def publish(job: Job) -> Job:
    """Adds the job to both clients, and returns it as a plain function."""
    awaitable, blocking, plain = (_streaming_variants if inspect.isasyncgenfunction(job) else _variants)(job)
    setattr(AsyncClient, job.__name__, document(awaitable, job, "AsyncClient"))
    setattr(Client, job.__name__, document(blocking, job, "Client"))
    return document(plain, job)


document(Client.__init__, _BaseClient.__init__, "Client")
document(_BaseClient.__init__, _BaseClient.__init__, "AsyncClient")
# Unpickling then finds the classes through the package, which adds their methods.
Client.__module__ = AsyncClient.__module__ = "link_harvest"
