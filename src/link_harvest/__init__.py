"""Which links a page or a site has, why each is there, where each leads, and what a release broke."""

from importlib import import_module
from typing import TYPE_CHECKING

from link_harvest.version import VERSION

__version__ = VERSION

if TYPE_CHECKING:
    from link_harvest.errors import BrowserError, InputError, LinkHarvestError, MissingExtraError, OutputError, RunFileError, StartError, TotalTimeoutError, UsageError, PageTooLargeError
    from link_harvest.model.outcomes import Redirect
    from link_harvest.model.progress import Progress
    from link_harvest.model.records import LinkRecord, Rejection
    from link_harvest.model.views import AnchorText, Coverage, CrawledDestination, CrawledLink, CrawledPage
    from link_harvest.model.pages import ExtractResult, Page, RenderedPage, ProviderPage, PageFinding, Destination, VerifiedDestination, Contract
    from link_harvest.model.resources import Resource, ResourceConfig, group_links_by_type
    from link_harvest.model.problems import SiteFinding, Place, CheckSummary, CheckCoverage
    from link_harvest.model.comparison import PageVerdict, Suggestion, CompareSummary, CompareCoverage
    from link_harvest.client.functions import harvest, open_run, extract, extract_file, extract_url, extract_many, extract_all_links, extract_all_links_from_file, extract_all_links_from_url, check, compare
    from link_harvest.client.run import Run
    from link_harvest.client.clients import AsyncClient, Client
    from link_harvest.client.check_result import CheckResult
    from link_harvest.client.compare_result import CompareResult
else:
    # The command and the workers import this package too, and must not pay for jobs that they will not run.
    _HOMES = ('errors', 'model.outcomes', 'model.progress', 'model.records', 'model.views', 'model.pages', 'model.resources', 'model.problems', 'model.comparison', 'client.functions', 'client.run', 'client.clients', 'client.check_result', 'client.compare_result')

    def __getattr__(name: str) -> object:
        for home in _HOMES if name in __all__ else ():
            module = import_module(f"{__name__}.{home}")
            if hasattr(module, name):
                return globals().setdefault(name, getattr(module, name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


__all__ = ['BrowserError', 'InputError', 'LinkHarvestError', 'MissingExtraError', 'OutputError', 'RunFileError', 'StartError', 'TotalTimeoutError', 'UsageError', 'PageTooLargeError', 'Redirect', 'Progress', 'LinkRecord', 'Rejection', 'AnchorText', 'Coverage', 'CrawledDestination', 'CrawledLink', 'CrawledPage', 'ExtractResult', 'Page', 'RenderedPage', 'ProviderPage', 'PageFinding', 'Destination', 'VerifiedDestination', 'Contract', 'Resource', 'ResourceConfig', 'group_links_by_type', 'SiteFinding', 'Place', 'CheckSummary', 'CheckCoverage', 'PageVerdict', 'Suggestion', 'CompareSummary', 'CompareCoverage', 'harvest', 'open_run', 'extract', 'extract_file', 'extract_url', 'extract_many', 'extract_all_links', 'extract_all_links_from_file', 'extract_all_links_from_url', 'check', 'compare', 'Run', 'AsyncClient', 'Client', 'CheckResult', 'CompareResult', '__version__']
