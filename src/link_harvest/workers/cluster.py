"""Parses on a Dask cluster. Workers get bytes or a path, never a credential, and make no request."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any, cast

from link_harvest.errors import LinkHarvestError, MissingExtraError
from link_harvest.phrases import Phrase
from link_harvest.version import VERSION
from link_harvest.workers import ParserCrashedError
from link_harvest.workers.parsers import Arguments, Result

_CONNECT_SECONDS = 10
_WORKER_WAIT_SECONDS = 60
_CALLS_PER_THREAD = 8  # each call makes two trips through the scheduler, so several must be under way


class ClusterParsers:
    """The `Parsers` that run on Dask."""

    def __init__(self, client: Any, address: str) -> None:
        self._client = client
        self._address = address
        self.capacity = _CALLS_PER_THREAD

    @classmethod
    async def connect(cls, address: str) -> "ClusterParsers":
        try:
            import distributed
        except ImportError:
            raise MissingExtraError.for_extra("cluster", Phrase("{--cluster}")) from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        connect: Callable[..., Any] = distributed.Client
        try:
            client = await connect(address, asynchronous=True, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError):
            raise LinkHarvestError(
                f"No Dask scheduler responds at {address}. Start one with `dask scheduler` and give its tcp:// address."
            ) from None
        parsers = cls(client, address)
        try:
            await parsers._inspect_workers()
        except BaseException:
            await parsers.close()
            raise
        return parsers

    async def _inspect_workers(self) -> None:
        try:
            await self._client.wait_for_workers(1, timeout=_WORKER_WAIT_SECONDS)
        except TimeoutError:
            raise LinkHarvestError(
                f"The cluster has no worker. Start one with `dask worker {self._address}`."
            ) from None
        versions = await self._client.run(installed_version, on_error="return")
        mismatched = sorted(
            name for name, version in versions.items() if version != VERSION and not isinstance(version, OSError)
        )
        if mismatched:
            raise LinkHarvestError(f"The Dask worker {mismatched[0]} lacks link-harvest {VERSION}. Install it there.")
        self.capacity = _CALLS_PER_THREAD * max(1, sum((await self._client.nthreads()).values()))

    def expect(self, calls: int) -> None:
        """The cluster is already running."""

    async def run(
        self, function: Callable[[*Arguments], Result], *arguments: *Arguments, isolated: bool = False
    ) -> Result:
        from distributed import KilledWorker
        from distributed.client import FutureCancelledError

        try:
            future = self._client.submit(_Call(function, arguments), key=None, pure=False)
            try:
                return cast(Result, await future)
            finally:
                future.release()
        except KilledWorker:
            raise ParserCrashedError("reading it ended a worker process twice") from None
        except (FutureCancelledError, Exception) as error:
            if isinstance(error, FutureCancelledError) or self._client.status != "running":
                raise LinkHarvestError(
                    Phrase("The Dask scheduler at {} is gone. Start it again, or leave out {--cluster}.", self._address)
                ) from None
            raise

    async def stop_if_idle(self) -> None:
        """Does nothing, since a cluster's workers are not ours to stop."""

    async def close(self) -> None:
        await asyncio.shield(self._client.close())


class _Call:
    """Hides the arguments from Dask, which would search them for keys of other tasks and warn of their size."""

    __name__ = "link-harvest"

    def __init__(self, function: Callable[..., object], arguments: tuple[object, ...]) -> None:
        self._function = function
        self._arguments = arguments

    def __call__(self) -> object:
        return self._function(*self._arguments)


def installed_version() -> str:
    return VERSION
