"""The clients. Each job is one async function of a Session; here it becomes a method, awaitable or blocking."""

from collections.abc import AsyncGenerator, Callable, Coroutine, Iterator
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, Unpack

from link_harvest.client.jobs import check as check_job
from link_harvest.client.jobs import compare as compare_job
from link_harvest.client.jobs import crawl as crawl_job
from link_harvest.client.jobs import extract as extract_job
from link_harvest.client.jobs import resources as resources_job
from link_harvest.client.loop import LoopThread
from link_harvest.client.session import Session
from link_harvest.errors import UsageError
from link_harvest.options.shared import ClientOptions

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

Job = Callable[Concatenate[Session, Parameters], Coroutine[Any, Any, Result]]
Stream = Callable[Concatenate[Session, Parameters], AsyncGenerator[Result, None]]


def _awaitable(
    job: Callable[Concatenate[Session, Parameters], Result],
) -> Callable[Concatenate["AsyncClient", Parameters], Result]:
    @wraps(job)
    def method(self: "AsyncClient", /, *arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        return job(self._open_session(), *arguments, **keywords)

    return method


def _blocking(job: Job[Parameters, Result]) -> Callable[Concatenate["Client", Parameters], Result]:
    @wraps(job)
    def method(self: "Client", /, *arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        session = self._open_session()
        return self._loop.run(job(session, *arguments, **keywords))

    return method


def _iterating(stream: Stream[Parameters, Result]) -> Callable[Concatenate["Client", Parameters], Iterator[Result]]:
    @wraps(stream)
    def method(self: "Client", /, *arguments: Parameters.args, **keywords: Parameters.kwargs) -> Iterator[Result]:
        return self._loop.iterate(stream(self._open_session(), *arguments, **keywords))

    return method


class _HasSession:
    def __init__(self, options: ClientOptions) -> None:
        self._session: Session | None = Session(options)

    def _open_session(self) -> Session:
        if self._session is None:
            raise UsageError("The client is closed. Make its calls inside the `with` block.")
        return self._session


class AsyncClient(_HasSession):
    """The jobs, awaitable, sharing connections, workers and a browser. Its options are the defaults of each call."""

    def __init__(self, **options: Unpack[ClientOptions]) -> None:
        super().__init__(options)

    harvest = _awaitable(crawl_job.harvest)
    open_run = _awaitable(crawl_job.open_run)
    check = _awaitable(check_job.check)
    compare = _awaitable(compare_job.compare)
    extract = _awaitable(extract_job.extract)
    extract_file = _awaitable(extract_job.extract_file)
    extract_url = _awaitable(extract_job.extract_url)
    extract_many = _awaitable(extract_job.extract_many)
    extract_all_links = _awaitable(resources_job.extract_all_links)
    extract_all_links_from_file = _awaitable(resources_job.extract_all_links_from_file)
    extract_all_links_from_url = _awaitable(resources_job.extract_all_links_from_url)

    async def aclose(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *raised: object) -> None:
        await self.aclose()


class Client(_HasSession):
    """The jobs, blocking, sharing connections, workers and a browser. Its options are the defaults of each call."""

    def __init__(self, **options: Unpack[ClientOptions]) -> None:
        super().__init__(options)
        self._loop = LoopThread()

    harvest = _blocking(crawl_job.harvest)
    open_run = _blocking(crawl_job.open_run)
    check = _blocking(check_job.check)
    compare = _blocking(compare_job.compare)
    extract = _blocking(extract_job.extract)
    extract_file = _blocking(extract_job.extract_file)
    extract_url = _blocking(extract_job.extract_url)
    extract_many = _iterating(extract_job.extract_many)
    extract_all_links = _blocking(resources_job.extract_all_links)
    extract_all_links_from_file = _blocking(resources_job.extract_all_links_from_file)
    extract_all_links_from_url = _blocking(resources_job.extract_all_links_from_url)

    def close(self) -> None:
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
