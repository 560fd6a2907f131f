"""Declares the options of every job: how to request, how to parse, when to render."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, TypedDict

from link_harvest.limits import MAX_PAGE_BYTES, MAX_PAGE_LINKS
from link_harvest.options import checks
from link_harvest.options.declaration import FilePath, Option
from link_harvest.options.hosts import HostOptions, checked_hosts
from link_harvest.phrases import Phrase
from link_harvest.version import VERSION

LogLevel = Literal["silent", "error", "warn", "info", "debug"]
InsecureOption = Annotated[bool, Option(False, "Accept any TLS certificate.", receives_credentials=True)]
BrowserPathOption = Annotated[
    FilePath | None,
    Option(
        None,
        "The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).",
        "FILE",
        tuning=True,
        local=True,
        explicit=True,
    ),
]


class ClientOptions(TypedDict, total=False):
    """The options of every job, and so the keywords of `Client` and `AsyncClient`."""

    user_agent: Annotated[
        str,
        Option(
            f"link-harvest/{VERSION}",
            "The User-Agent header, also matched against robots.txt.",
            "TEXT",
            check=checks.header_value,
        ),
    ]
    timeout_ms: Annotated[
        int, Option(20_000, "Time for one request, from sending it to its last byte.", "MS", minimum=1)
    ]
    retries: Annotated[int, Option(2, "Further attempts after a temporary failure.", "N", minimum=0, tuning=True)]
    concurrency: Annotated[
        int | None,
        Option(
            None, "Most connections to one host (default: 16 to the site, 4 to others).", "N", minimum=1, tuning=True
        ),
    ]
    rate: Annotated[float | None, Option(None, "Most requests a second to one host.", "N", minimum=0.001, tuning=True)]
    header: Annotated[
        Sequence[str] | Mapping[str, str],
        Option((), "A header for the origins that you typed.", "'NAME: VALUE'", check=checks.header, secret=True),
    ]
    auth: Annotated[
        str | None,
        Option(
            None,
            "Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).",
            "USER:PASSWORD",
            check=checks.user_and_password,
            secret=True,
        ),
    ]
    storage_state: Annotated[
        FilePath | None,
        Option(
            None,
            "Cookies and local storage of a signed-in browser, as Playwright saves them.",
            "FILE",
            tuning=True,
            local=True,
        ),
    ]
    hosts: Annotated[
        Mapping[str, HostOptions] | None,
        Option(
            None,
            "By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.",
            parse=checked_hosts,
            tuning=True,
            secret=True,
            local=True,
        ),
    ]
    insecure: InsecureOption
    allow_host: Annotated[
        Sequence[str],
        Option((), "A host that may be reached although its address is private.", "GLOB", local=True, explicit=True),
    ]
    render: Annotated[Literal["auto", "always", "never"], Option("auto", "When to run a page's scripts in a browser.")]
    wait_for: Annotated[
        str | None, Option(None, "In a render, wait for this element instead of a quiet network.", "SELECTOR")
    ]
    settle_ms: Annotated[int, Option(250, "In a render, the last pause before the page is read.", "MS", minimum=0)]
    scroll: Annotated[
        bool, Option(False, "Render, and scroll until no new link appears.", implies=("render", "always", "never"))
    ]
    click: Annotated[
        str | None,
        Option(
            None,
            "Render, and click this until no new link appears.",
            "SELECTOR",
            local=True,
            explicit=True,
            implies=("render", "always", "never"),
        ),
    ]
    max_rounds: Annotated[
        int, Option(50, Phrase("Most rounds of {--scroll} and {--click} on one page."), "N", minimum=1)
    ]
    browser_path: BrowserPathOption
    browser_url: Annotated[
        Sequence[str],
        Option(
            (),
            "Render on this Playwright server, and not here. Several share the pages.",
            "URL",
            check=checks.socket_url,
            tuning=True,
            secret=True,
            local=True,
            explicit=True,
        ),
    ]
    max_page_bytes: Annotated[
        int, Option(MAX_PAGE_BYTES, "Largest page, file or sitemap, after decompression.", "N", minimum=1, local=True)
    ]
    max_page_links: Annotated[int, Option(MAX_PAGE_LINKS, "Most records on one page.", "N", minimum=1, local=True)]
    workers: Annotated[
        int | None,
        Option(
            None,
            "Parsing processes; 1 parses in this one (default: by cores and size of the job).",
            "N",
            minimum=0,
            tuning=True,
            local=True,
        ),
    ]
    cluster: Annotated[
        str | None,
        Option(
            None, "Parse on the Dask cluster with this scheduler.", "ADDRESS", tuning=True, local=True, explicit=True
        ),
    ]
    log_level: Annotated[LogLevel, Option("warn", "How much to log on stderr.", tuning=True, local=True)]


class PolicyOptions(TypedDict, total=False):
    """The option that names the policies to apply."""

    policy: Annotated[
        Sequence[str],
        Option(
            (),
            "A policy that marks records as rejected: a built-in name or a TOML file.",
            "NAME|FILE",
            tuning=True,
            reads=True,
        ),
    ]
