"""Provides the public functions and clients, and imports a job only when a program names it or a client.

`JOBS` is all the functions. From it scripts/signatures writes api.pyi, which type checkers and editors read.
"""

from functools import cache
from importlib import import_module

# Each job's name, and its module in client/jobs.
_MODULES = {
    "harvest": "crawl",
    "open_run": "crawl",
    "check": "check",
    "compare": "compare",
    "extract": "extract",
    "extract_file": "extract",
    "extract_url": "extract",
    "extract_many": "extract",
    "citations": "citations",
    "citations_many": "citations",
    "extract_all_links": "resources",
    "extract_all_links_from_file": "resources",
    "extract_all_links_from_url": "resources",
    "review": "review",
    "score_review": "review",
}


@cache
def _published(name: str) -> object:
    from link_harvest.client.methods import publish

    return publish(getattr(import_module(f"link_harvest.client.jobs.{_MODULES[name]}"), name))


def __getattr__(name: str) -> object:
    if name in _MODULES:
        return _published(name)
    if name in ("Client", "AsyncClient", "JOBS"):
        functions = tuple(map(_published, _MODULES))
        return functions if name == "JOBS" else getattr(import_module("link_harvest.client.methods"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
