"""Declares the options of the jobs that read a whole site."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypedDict

from link_harvest.limits import WHOLE_SITE_PAGES
from link_harvest.model.sites import StaticHost
from link_harvest.options import checks
from link_harvest.options.context import ContextOptions
from link_harvest.options.declaration import FilePath, Option, fields_of
from link_harvest.options.shared import ClientOptions, PolicyOptions
from link_harvest.phrases import Phrase

View = Literal["links", "observations", "destinations", "pages"]
Dedupe = Literal["none", "url", "full"]


class SiteOptions(ClientOptions, ContextOptions, total=False):
    """Shared by crawl, check and compare."""

    max_pages: Annotated[int, Option(WHOLE_SITE_PAGES, "Most distinct URLs to request.", "N", minimum=1)]
    include: Annotated[
        Sequence[str],
        Option(
            (), "Read only pages whose URL matches; others get just a status.", "REGEX", check=checks.regular_expression
        ),
    ]
    exclude: Annotated[
        Sequence[str], Option((), "Never request a URL that matches.", "REGEX", check=checks.regular_expression)
    ]
    drop_param: Annotated[
        Sequence[str], Option((), "URLs that differ only in this query parameter are one destination.", "GLOB")
    ]
    follow_actions: Annotated[
        bool,
        Option(False, "Also request links that act, such as sign-out and delete.", receives_credentials=True),
    ]
    follow_traps: Annotated[
        bool, Option(False, "Go on in facets, calendars and other endless URLs, even when they show nothing new.")
    ]
    ignore_robots: Annotated[bool, Option(False, "Disregard robots.txt and its Crawl-delay.")]
    site_url: Annotated[
        str | None,
        Option(
            None,
            "The URL that a folder stands for (default: from its home page or sitemap).",
            "URL",
            check=checks.web_url,
        ),
    ]
    hosting: Annotated[
        StaticHost | None, Option(None, "The host whose redirect rules a folder obeys (default: found from its files).")
    ]
    run: Annotated[
        FilePath | None,
        Option(None, "Keep the run in this SQLite file.", "FILE", tuning=True, local=True, writes="database"),
    ]
    resume: Annotated[
        bool,
        Option(
            False,
            Phrase("Continue the run in {--run}, and request again what failed or was hidden."),
            tuning=True,
            local=True,
            receives_credentials=True,
        ),
    ]


class PreviousOptions(TypedDict, total=False):
    """The option with which `crawl` and `check` build on an earlier run."""

    previous: Annotated[
        FilePath | None,
        Option(
            None,
            Phrase("Download only the pages that changed since this run. {--run} may name it, to replace it."),
            "RUN",
            tuning=True,
            local=True,
        ),
    ]


class ViewOptions(PolicyOptions, total=False):
    """The options that choose how a run is shown, for `crawl` and `export`."""

    view: Annotated[View, Option("links", "Which rows to print.", tuning=True)]
    dedupe: Annotated[
        Dedupe, Option("none", "Links view: a row per occurrence, per URL and anchor text, or per URL.", tuning=True)
    ]


class CrawlOptions(SiteOptions, PreviousOptions, ViewOptions, total=False):
    """The keywords of `harvest`, which are the flags of `link-harvest crawl`."""

    start: Annotated[
        Sequence[FilePath] | FilePath,
        Option(
            (),
            "Where to start: one or more URLs, or a folder.",
            "URL|FOLDER",
            several=True,
            reads=True,
            receives_credentials=True,
        ),
    ]
    domain: Annotated[
        str | None,
        Option(None, "The host to stay on (default: where the first start lands).", "HOST[:PORT]", check=checks.host),
    ]
    max_depth: Annotated[int | None, Option(2, "Read pages up to this many links from a start.", "N", minimum=0)]
    all: Annotated[
        bool,
        Option(
            False, "The whole site: no depth limit, 100,000 URLs, the sitemap, resources, and the timeout of check."
        ),
    ]
    sitemap: Annotated[bool | str, Option(False, "Also start from this sitemap, or from the site's own.", "URL")]
    keep_trailing_slash: Annotated[bool, Option(False, "Show /about/ and /about as different URLs.")]
    within: Annotated[
        str | None, Option(None, "Observations view: mark links outside this element as rejected.", "SELECTOR")
    ]


CRAWL_DEFAULTS = {"timeout_ms": 5000, "max_pages": 1000}
WHOLE_SITE_DEFAULTS = {
    "max_depth": None,
    "max_pages": WHOLE_SITE_PAGES,
    "sitemap": True,
    "timeout_ms": fields_of(ClientOptions)["timeout_ms"].option.default,
}
