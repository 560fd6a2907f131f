"""Which links a page or a site has, why each is there, where each leads, and what a release broke."""

from importlib import import_module
from typing import TYPE_CHECKING

from link_harvest.version import VERSION

__version__ = VERSION

if TYPE_CHECKING:
    from link_harvest.client.clients import AsyncClient, Client
    from link_harvest.client.functions import harvest, open_run
    from link_harvest.client.run import Run
    from link_harvest.errors import (
        BrowserError,
        InputError,
        LinkHarvestError,
        MissingExtraError,
        OutputError,
        RunFileError,
        StartError,
        TotalTimeoutError,
        UsageError,
    )
    from link_harvest.model.outcomes import Redirect
    from link_harvest.model.progress import Progress
    from link_harvest.model.records import LinkRecord, Rejection
    from link_harvest.model.views import AnchorText, Coverage, CrawledDestination, CrawledLink, CrawledPage
else:
    # The command and the workers import this package too, and must not pay for jobs that they will not run.
    _HOMES = (
        "errors",
        "model.outcomes",
        "model.progress",
        "model.records",
        "model.views",
        "client.functions",
        "client.run",
        "client.clients",
    )

    def __getattr__(name: str) -> object:
        for home in _HOMES if name in __all__ else ():
            module = import_module(f"{__name__}.{home}")
            if hasattr(module, name):
                return globals().setdefault(name, getattr(module, name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "AnchorText",
    "AsyncClient",
    "BrowserError",
    "Client",
    "Coverage",
    "CrawledDestination",
    "CrawledLink",
    "CrawledPage",
    "InputError",
    "LinkHarvestError",
    "LinkRecord",
    "MissingExtraError",
    "OutputError",
    "Progress",
    "Redirect",
    "Rejection",
    "Run",
    "RunFileError",
    "StartError",
    "TotalTimeoutError",
    "UsageError",
    "__version__",
    "harvest",
    "open_run",
]
