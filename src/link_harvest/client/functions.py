"""The plain functions: each is one call on a Client of its own."""

import inspect
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Concatenate

from link_harvest.client.clients import Client, Parameters, Result


def _once(method: Callable[Concatenate[Client, Parameters], Result]) -> Callable[Parameters, Result]:
    def function(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        with Client() as client:
            return method(client, *arguments, **keywords)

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


harvest = _once(Client.harvest)
open_run = _once(Client.open_run)
check = _once(Client.check)
compare = _once(Client.compare)
extract = _once(Client.extract)
extract_file = _once(Client.extract_file)
extract_url = _once(Client.extract_url)
extract_many = _while_iterated(Client.extract_many)
extract_all_links = _once(Client.extract_all_links)
extract_all_links_from_file = _once(Client.extract_all_links_from_file)
extract_all_links_from_url = _once(Client.extract_all_links_from_url)
