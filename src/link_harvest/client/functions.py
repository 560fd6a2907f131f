"""The plain functions: each is one call on a client of its own."""

import inspect
from collections.abc import Callable, Coroutine, Iterator
from functools import wraps
from typing import Any, Concatenate

from link_harvest.client.clients import AsyncClient, Client, Parameters, Result
from link_harvest.client.loop import run_alone


def _once(
    method: Callable[Concatenate[AsyncClient, Parameters], Coroutine[Any, Any, Result]],
) -> Callable[Parameters, Result]:
    def function(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        async def call() -> Result:
            async with AsyncClient() as client:
                return await method(client, *arguments, **keywords)

        return run_alone(call())

    return _named_after(method, function)


def _while_iterated(
    method: Callable[Concatenate[Client, Parameters], Iterator[Result]],
) -> Callable[Parameters, Iterator[Result]]:
    def function(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Iterator[Result]:
        with Client() as client:
            yield from method(client, *arguments, **keywords)

    return _named_after(method, function)


def _named_after(method: Callable[..., object], function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """So that help() shows the job's own text and parameters."""
    signature = inspect.signature(method)
    named = wraps(method)(function)
    vars(named).update(__signature__=signature.replace(parameters=list(signature.parameters.values())[1:]))
    named.__module__ = "link_harvest"
    return named


harvest = _once(AsyncClient.harvest)
open_run = _once(AsyncClient.open_run)
check = _once(AsyncClient.check)
compare = _once(AsyncClient.compare)
extract = _once(AsyncClient.extract)
extract_file = _once(AsyncClient.extract_file)
extract_url = _once(AsyncClient.extract_url)
extract_many = _while_iterated(Client.extract_many)
extract_all_links = _once(AsyncClient.extract_all_links)
extract_all_links_from_file = _once(AsyncClient.extract_all_links_from_file)
extract_all_links_from_url = _once(AsyncClient.extract_all_links_from_url)
