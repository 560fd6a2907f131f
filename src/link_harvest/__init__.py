"""Tells which links a page or a site has, why each is there, where each leads, and what a release broke."""

from importlib import import_module
from typing import TYPE_CHECKING

from link_harvest.version import VERSION

__version__ = VERSION

if TYPE_CHECKING:
    from link_harvest.api import (
        AsyncClient,
        Client,
        changes,
        check,
        citations,
        citations_many,
        compare,
        extract,
        extract_all_links,
        extract_all_links_from_file,
        extract_all_links_from_url,
        extract_file,
        extract_many,
        extract_url,
        harvest,
        login,
        open_run,
        review,
        score_review,
    )
    from link_harvest.errors import (
        BrowserError,
        InputError,
        LinkHarvestError,
        MissingExtraError,
        OutputError,
        PageTooLargeError,
        RunFileError,
        StartError,
        TotalTimeoutError,
        UsageError,
    )
    from link_harvest.jobs.results.changes import ChangesResult
    from link_harvest.jobs.results.check import CheckResult
    from link_harvest.jobs.results.compare import CompareResult
    from link_harvest.jobs.results.review import ReviewSheet
    from link_harvest.jobs.results.run import Run
    from link_harvest.model.changes import ChangesCoverage, ChangesSummary, FieldChange, PageChange, SiteWideChange
    from link_harvest.model.citations import Citation, CitationsResult, Evidence, VerifiedCitation
    from link_harvest.model.comparison import CompareCoverage, CompareSummary, PageVerdict, Suggestion
    from link_harvest.model.coverage import Coverage, Gap
    from link_harvest.model.findings import CheckCoverage, CheckSummary, LinkEdit, Place, SiteFinding, SourceLocation
    from link_harvest.model.outcomes import Progress, Redirect
    from link_harvest.model.pages import (
        Contract,
        Destination,
        ExtractResult,
        Page,
        PageFinding,
        ProviderPage,
        RenderedPage,
        VerifiedDestination,
    )
    from link_harvest.model.records import LinkRecord, Rejection
    from link_harvest.model.resources import Resource, ResourceConfig, group_links_by_type
    from link_harvest.model.reviews import ReviewRate, ReviewRow, ReviewScores, UnitScore
    from link_harvest.model.views import AnchorText, CrawledDestination, CrawledLink, CrawledPage
    from link_harvest.options.checking import CheckOptions
    from link_harvest.options.comparing import ChangesOptions, CompareOptions
    from link_harvest.options.crawling import CrawlOptions, ViewOptions
    from link_harvest.options.extracting import (
        CitationManyOptions,
        CitationOptions,
        ExtractManyOptions,
        ExtractOptions,
        ExtractUrlOptions,
        ResourceOptions,
        ResourceUrlOptions,
    )
    from link_harvest.options.hosts import HostOptions
    from link_harvest.options.reviewing import ReviewOptions
    from link_harvest.options.shared import ClientOptions
    from link_harvest.options.signing_in import LoginOptions
    from link_harvest.report.frames import to_dataframe
else:
    # The command and the workers import this package too, and must not pay for jobs that they will not run.
    _HOMES = (
        "errors",
        "api",
        "model.outcomes",
        "model.records",
        "model.coverage",
        "model.views",
        "model.pages",
        "model.resources",
        "model.findings",
        "model.comparison",
        "model.changes",
        "options.hosts",
        "model.reviews",
        "options.reviewing",
        "model.citations",
        "options.checking",
        "options.comparing",
        "options.crawling",
        "options.shared",
        "options.signing_in",
        "options.extracting",
        "report.frames",
        "jobs.results.run",
        "jobs.results.review",
        "jobs.results.check",
        "jobs.results.compare",
        "jobs.results.changes",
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
    "ChangesCoverage",
    "ChangesOptions",
    "ChangesResult",
    "ChangesSummary",
    "CheckCoverage",
    "CheckOptions",
    "CheckResult",
    "CheckSummary",
    "Citation",
    "CitationManyOptions",
    "CitationOptions",
    "CitationsResult",
    "Client",
    "ClientOptions",
    "CompareCoverage",
    "CompareOptions",
    "CompareResult",
    "CompareSummary",
    "Contract",
    "Coverage",
    "CrawlOptions",
    "CrawledDestination",
    "CrawledLink",
    "CrawledPage",
    "Destination",
    "Evidence",
    "ExtractManyOptions",
    "ExtractOptions",
    "ExtractResult",
    "ExtractUrlOptions",
    "FieldChange",
    "Gap",
    "HostOptions",
    "InputError",
    "LinkEdit",
    "LinkHarvestError",
    "LinkRecord",
    "LoginOptions",
    "MissingExtraError",
    "OutputError",
    "Page",
    "PageChange",
    "PageFinding",
    "PageTooLargeError",
    "PageVerdict",
    "Place",
    "Progress",
    "ProviderPage",
    "Redirect",
    "Rejection",
    "RenderedPage",
    "Resource",
    "ResourceConfig",
    "ResourceOptions",
    "ResourceUrlOptions",
    "ReviewOptions",
    "ReviewRate",
    "ReviewRow",
    "ReviewScores",
    "ReviewSheet",
    "Run",
    "RunFileError",
    "SiteFinding",
    "SiteWideChange",
    "SourceLocation",
    "StartError",
    "Suggestion",
    "TotalTimeoutError",
    "UnitScore",
    "UsageError",
    "VerifiedCitation",
    "VerifiedDestination",
    "ViewOptions",
    "__version__",
    "changes",
    "check",
    "citations",
    "citations_many",
    "compare",
    "extract",
    "extract_all_links",
    "extract_all_links_from_file",
    "extract_all_links_from_url",
    "extract_file",
    "extract_many",
    "extract_url",
    "group_links_by_type",
    "harvest",
    "login",
    "open_run",
    "review",
    "score_review",
    "to_dataframe",
]
