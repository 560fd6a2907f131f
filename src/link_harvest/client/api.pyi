# Written by scripts/signatures from the declared options. Do not edit.
from collections.abc import AsyncGenerator, Callable, Iterable, Iterator, Mapping, Sequence
from os import PathLike
from typing import Literal, Self

from link_harvest.client.results.check import CheckResult
from link_harvest.client.results.compare import CompareResult
from link_harvest.client.results.review import ReviewSheet
from link_harvest.client.results.run import Run
from link_harvest.model.citations import CitationsResult
from link_harvest.model.outcomes import Progress
from link_harvest.model.pages import Contract, ExtractResult
from link_harvest.model.records import LinkRecord
from link_harvest.model.resources import Resource, ResourceConfig
from link_harvest.model.reviews import ReviewScores
from link_harvest.options.hosts import HostOptions
from link_harvest.store.reader import RunReader

def harvest(
    *,
    total_timeout: float | None = None,
    progress: Callable[[Progress], object] | None = None,
    user_agent: str = "link-harvest/0.1.0",
    timeout_ms: int = 5000,
    retries: int = 2,
    concurrency: int | None = None,
    rate: float | None = None,
    header: Sequence[str] | Mapping[str, str] = (),
    auth: str | None = None,
    storage_state: str | PathLike[str] | None = None,
    hosts: Mapping[str, HostOptions] | None = None,
    insecure: bool = False,
    allow_host: Sequence[str] = (),
    render: Literal["auto", "always", "never"] = "auto",
    wait_for: str | None = None,
    settle_ms: int = 250,
    scroll: bool = False,
    click: str | None = None,
    max_rounds: int = 50,
    browser_path: str | PathLike[str] | None = None,
    max_page_bytes: int = 52428800,
    max_page_links: int = 500000,
    workers: int | None = None,
    cluster: str | None = None,
    log_level: Literal["silent", "error", "warn", "info", "debug"] = "warn",
    context_chars: int = 500,
    context: Literal["auto", "sentence", "block", "section"] = "auto",
    max_pages: int = 1000,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    drop_param: Sequence[str] = (),
    follow_actions: bool = False,
    ignore_robots: bool = False,
    site_url: str | None = None,
    run: str | PathLike[str] | None = None,
    resume: bool = False,
    policy: Sequence[str] = (),
    view: Literal["links", "observations", "destinations", "pages"] = "links",
    dedupe: Literal["none", "url", "full"] = "none",
    start: Sequence[str | PathLike[str]] | str | PathLike[str] = (),
    domain: str | None = None,
    max_depth: int | None = 2,
    all: bool = False,
    sitemap: bool | str = False,
    keep_trailing_slash: bool = False,
    within: str | None = None,
) -> Run:
    """Crawls a site or a folder from `start`. The keywords are the flags of `link-harvest crawl`.

    Args:
        total_timeout: Raise TotalTimeoutError after this many seconds.
        progress: Called with a Progress after each URL.
        user_agent: The User-Agent header, also matched against robots.txt.
        timeout_ms: Time for one request, from sending it to its last byte.
        retries: Further attempts after a temporary failure.
        concurrency: Most connections to one host (default: 16 to the site, 4 to others).
        rate: Most requests a second to one host.
        header: A header for the origins that you typed.
        auth: Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).
        storage_state: Cookies and local storage of a signed-in browser, as Playwright saves them.
        hosts: By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.
        insecure: Accept any TLS certificate.
        allow_host: A host that may be reached although its address is private.
        render: When to run a page's scripts in a browser.
        wait_for: In a render, wait for this element instead of a quiet network.
        settle_ms: In a render, the last pause before the page is read.
        scroll: Render, and scroll until no new link appears.
        click: Render, and click this until no new link appears.
        max_rounds: Most rounds of `scroll` and `click` on one page.
        browser_path: The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).
        max_page_bytes: Largest page, file or sitemap, after decompression.
        max_page_links: Most records on one page.
        workers: Parsing processes; 1 parses in this one (default: by cores and size of the job).
        cluster: Parse on the Dask cluster with this scheduler.
        log_level: How much to log on stderr.
        context_chars: Most characters in a context.
        context: The unit of text that each record has as its context.
        max_pages: Most distinct URLs to request.
        include: Read only pages whose URL matches; others get just a status.
        exclude: Never request a URL that matches.
        drop_param: URLs that differ only in this query parameter are one destination.
        follow_actions: Also request links that act, such as sign-out and delete.
        ignore_robots: Disregard robots.txt and its Crawl-delay.
        site_url: The URL that a folder stands for (default: from its home page or sitemap).
        run: Keep the run in this SQLite file.
        resume: Continue the run in `run`, and request again what failed or was hidden.
        policy: A policy that marks records as rejected: a built-in name or a TOML file.
        view: Which rows to print.
        dedupe: Links view: a row per occurrence, per URL and anchor text, or per URL.
        start: Where to start: one or more URLs, or a folder.
        domain: The host to stay on (default: where the first start lands).
        max_depth: Read pages up to this many links from a start.
        all: The whole site: no depth limit, 100,000 URLs, the sitemap, resources.
        sitemap: Also start from this sitemap, or from the site's own.
        keep_trailing_slash: Show /about/ and /about as different URLs.
        within: Observations view: mark links outside this element as rejected.
    """

def open_run(
    path: str | PathLike[str],
    *,
    total_timeout: float | None = None,
    policy: Sequence[str] = (),
    view: Literal["links", "observations", "destinations", "pages"] = "links",
    dedupe: Literal["none", "url", "full"] = "none",
) -> Run:
    """Opens a run file, to read it with no network. The keywords are the flags of `link-harvest export`.

    Args:
        total_timeout: Raise TotalTimeoutError after this many seconds.
        policy: A policy that marks records as rejected: a built-in name or a TOML file.
        view: Which rows to print.
        dedupe: Links view: a row per occurrence, per URL and anchor text, or per URL.
    """

def check(
    target: str | PathLike[str] | Sequence[str | PathLike[str]] | Run | RunReader,
    *,
    baseline_text: str | None = None,
    total_timeout: float | None = None,
    progress: Callable[[Progress], object] | None = None,
    user_agent: str = "link-harvest/0.1.0",
    timeout_ms: int = 20000,
    retries: int = 2,
    concurrency: int | None = None,
    rate: float | None = None,
    header: Sequence[str] | Mapping[str, str] = (),
    auth: str | None = None,
    storage_state: str | PathLike[str] | None = None,
    hosts: Mapping[str, HostOptions] | None = None,
    insecure: bool = False,
    allow_host: Sequence[str] = (),
    render: Literal["auto", "always", "never"] = "auto",
    wait_for: str | None = None,
    settle_ms: int = 250,
    scroll: bool = False,
    click: str | None = None,
    max_rounds: int = 50,
    browser_path: str | PathLike[str] | None = None,
    max_page_bytes: int = 52428800,
    max_page_links: int = 500000,
    workers: int | None = None,
    cluster: str | None = None,
    log_level: Literal["silent", "error", "warn", "info", "debug"] = "warn",
    context_chars: int = 500,
    context: Literal["auto", "sentence", "block", "section"] = "auto",
    max_pages: int = 100000,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    drop_param: Sequence[str] = (),
    follow_actions: bool = False,
    ignore_robots: bool = False,
    site_url: str | None = None,
    run: str | PathLike[str] | None = None,
    resume: bool = False,
    fail_on: Literal["error", "warning", "never"] = "error",
    ignore: Sequence[str] = (),
    ignore_url: Sequence[str] = (),
    severity: Sequence[str] | Mapping[str, str] = (),
    forbid_host: Sequence[str] = (),
    max_occurrences: int = 20,
    external: bool = False,
    also_host: Sequence[str] = (),
    alias: Sequence[str] = (),
    generator: Literal["github", "mkdocs", "sphinx", "docusaurus", "vitepress", "hugo", "jekyll", "mdbook"]
    | None = None,
    exclude_path: Sequence[str] = (),
    cache: str | PathLike[str] | None = None,
    cache_max_age: str = "7d",
    grace: str | None = None,
    sources: str | PathLike[str] | None = None,
    fix: bool = False,
    diff: bool = False,
    external_fragments: bool = False,
    root: str | PathLike[str] | None = None,
    baseline: str | PathLike[str] | None = None,
    write_baseline: str | PathLike[str] | None = None,
) -> CheckResult:
    """Checks URLs, folders and files, or a run. The keywords are the flags of `link-harvest check`.

    Args:
        baseline_text: A baseline as text, such as CheckResult.baseline() returns.
        total_timeout: Raise TotalTimeoutError after this many seconds.
        progress: Called with a Progress after each URL.
        user_agent: The User-Agent header, also matched against robots.txt.
        timeout_ms: Time for one request, from sending it to its last byte.
        retries: Further attempts after a temporary failure.
        concurrency: Most connections to one host (default: 16 to the site, 4 to others).
        rate: Most requests a second to one host.
        header: A header for the origins that you typed.
        auth: Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).
        storage_state: Cookies and local storage of a signed-in browser, as Playwright saves them.
        hosts: By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.
        insecure: Accept any TLS certificate.
        allow_host: A host that may be reached although its address is private.
        render: When to run a page's scripts in a browser.
        wait_for: In a render, wait for this element instead of a quiet network.
        settle_ms: In a render, the last pause before the page is read.
        scroll: Render, and scroll until no new link appears.
        click: Render, and click this until no new link appears.
        max_rounds: Most rounds of `scroll` and `click` on one page.
        browser_path: The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).
        max_page_bytes: Largest page, file or sitemap, after decompression.
        max_page_links: Most records on one page.
        workers: Parsing processes; 1 parses in this one (default: by cores and size of the job).
        cluster: Parse on the Dask cluster with this scheduler.
        log_level: How much to log on stderr.
        context_chars: Most characters in a context.
        context: The unit of text that each record has as its context.
        max_pages: Most distinct URLs to request.
        include: Read only pages whose URL matches; others get just a status.
        exclude: Never request a URL that matches.
        drop_param: URLs that differ only in this query parameter are one destination.
        follow_actions: Also request links that act, such as sign-out and delete.
        ignore_robots: Disregard robots.txt and its Crawl-delay.
        site_url: The URL that a folder stands for (default: from its home page or sitemap).
        run: Keep the run in this SQLite file.
        resume: Continue the run in `run`, and request again what failed or was hidden.
        fail_on: The least severity of a new finding that fails the gate.
        ignore: Turn a kind of finding off.
        ignore_url: Report nothing about a URL that matches.
        severity: Make a kind of finding an error, warning or notice.
        forbid_host: An old or staging host that no link may name.
        max_occurrences: Most places to list for one finding; 0 lists all.
        external: Also request the URLs on every other host.
        also_host: Also request the URLs on this host, such as a CDN.
        alias: Take this host's URLs as the site's own (production's, on staging).
        generator: Read source files by this generator's rules (default: found from its config file).
        exclude_path: In a folder, do not read these files; written as in .gitignore.
        cache: Keep other hosts' good results, and their history, in this file.
        cache_max_age: How long a good result in the cache is reused.
        grace: A broken link to another host is a warning until it has failed for this long.
        sources: The folder that the site was built from; findings then name its lines.
        fix: Edit the source files where the right link is certain.
        diff: Print what `fix` would change, and write nothing.
        external_fragments: With `external` or `also_host`, also warn of fragments that other hosts' pages
            lack.
        root: The folder that `/` means in a link (for Markdown, default: git's top level).
        baseline: The problems in this file are known, and do not fail.
        write_baseline: Store today's problems in this file.
    """

def compare(
    old: str | PathLike[str] | Run | RunReader,
    new: str | PathLike[str] | Run | RunReader,
    *,
    redirect_map_text: str | None = None,
    urls_text: str | None = None,
    total_timeout: float | None = None,
    progress: Callable[[Progress], object] | None = None,
    user_agent: str = "link-harvest/0.1.0",
    timeout_ms: int = 20000,
    retries: int = 2,
    concurrency: int | None = None,
    rate: float | None = None,
    header: Sequence[str] | Mapping[str, str] = (),
    auth: str | None = None,
    storage_state: str | PathLike[str] | None = None,
    hosts: Mapping[str, HostOptions] | None = None,
    insecure: bool = False,
    allow_host: Sequence[str] = (),
    render: Literal["auto", "always", "never"] = "auto",
    wait_for: str | None = None,
    settle_ms: int = 250,
    scroll: bool = False,
    click: str | None = None,
    max_rounds: int = 50,
    browser_path: str | PathLike[str] | None = None,
    max_page_bytes: int = 52428800,
    max_page_links: int = 500000,
    workers: int | None = None,
    cluster: str | None = None,
    log_level: Literal["silent", "error", "warn", "info", "debug"] = "warn",
    context_chars: int = 500,
    context: Literal["auto", "sentence", "block", "section"] = "auto",
    max_pages: int = 100000,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    drop_param: Sequence[str] = (),
    follow_actions: bool = False,
    ignore_robots: bool = False,
    site_url: str | None = None,
    run: str | PathLike[str] | None = None,
    resume: bool = False,
    fail_on: Literal["error", "warning", "never"] = "error",
    ignore: Sequence[str] = (),
    ignore_url: Sequence[str] = (),
    severity: Sequence[str] | Mapping[str, str] = (),
    forbid_host: Sequence[str] = (),
    max_occurrences: int = 20,
    external: bool = False,
    also_host: Sequence[str] = (),
    alias: Sequence[str] = (),
    generator: Literal["github", "mkdocs", "sphinx", "docusaurus", "vitepress", "hugo", "jekyll", "mdbook"]
    | None = None,
    exclude_path: Sequence[str] = (),
    redirect_map: str | PathLike[str] | None = None,
    suggest_redirects: Literal["nginx", "apache", "netlify", "csv"] | None = None,
    patterns: bool = False,
    urls: Sequence[str | PathLike[str]] = (),
    ignore_role: Sequence[Literal["page", "listing", "duplicate", "feed", "file"]] = (),
    via_old: bool = False,
    assets: bool = True,
    old_auth: str | None = None,
    old_header: Sequence[str] | Mapping[str, str] = (),
    old_site_url: str | None = None,
) -> CompareResult:
    """Compares two URLs, folders or runs. The keywords are the flags of `link-harvest compare`.

    Args:
        redirect_map_text: A redirect map as text.
        urls_text: Further old URLs as text, in any form that `urls` reads from a file.
        total_timeout: Raise TotalTimeoutError after this many seconds.
        progress: Called with a Progress after each URL.
        user_agent: The User-Agent header, also matched against robots.txt.
        timeout_ms: Time for one request, from sending it to its last byte.
        retries: Further attempts after a temporary failure.
        concurrency: Most connections to one host (default: 16 to the site, 4 to others).
        rate: Most requests a second to one host.
        header: A header for the origins that you typed.
        auth: Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).
        storage_state: Cookies and local storage of a signed-in browser, as Playwright saves them.
        hosts: By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.
        insecure: Accept any TLS certificate.
        allow_host: A host that may be reached although its address is private.
        render: When to run a page's scripts in a browser.
        wait_for: In a render, wait for this element instead of a quiet network.
        settle_ms: In a render, the last pause before the page is read.
        scroll: Render, and scroll until no new link appears.
        click: Render, and click this until no new link appears.
        max_rounds: Most rounds of `scroll` and `click` on one page.
        browser_path: The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).
        max_page_bytes: Largest page, file or sitemap, after decompression.
        max_page_links: Most records on one page.
        workers: Parsing processes; 1 parses in this one (default: by cores and size of the job).
        cluster: Parse on the Dask cluster with this scheduler.
        log_level: How much to log on stderr.
        context_chars: Most characters in a context.
        context: The unit of text that each record has as its context.
        max_pages: Most distinct URLs to request.
        include: Read only pages whose URL matches; others get just a status.
        exclude: Never request a URL that matches.
        drop_param: URLs that differ only in this query parameter are one destination.
        follow_actions: Also request links that act, such as sign-out and delete.
        ignore_robots: Disregard robots.txt and its Crawl-delay.
        site_url: The URL that a folder stands for (default: from its home page or sitemap).
        run: Keep the run in this SQLite file.
        resume: Continue the run in `run`, and request again what failed or was hidden.
        fail_on: The least severity of a new finding that fails the gate.
        ignore: Turn a kind of finding off.
        ignore_url: Report nothing about a URL that matches.
        severity: Make a kind of finding an error, warning or notice.
        forbid_host: An old or staging host that no link may name.
        max_occurrences: Most places to list for one finding; 0 lists all.
        external: Also request the URLs on every other host.
        also_host: Also request the URLs on this host, such as a CDN.
        alias: Take this host's URLs as the site's own (production's, on staging).
        generator: Read source files by this generator's rules (default: found from its config file).
        exclude_path: In a folder, do not read these files; written as in .gitignore.
        redirect_map: Where each old URL should lead: CSV, or Netlify's format.
        suggest_redirects: Print the suggestions as rules, instead of the report.
        patterns: Fold the suggested rules into patterns and their exceptions.
        urls: More old URLs: a list, or a Search Console or analytics export.
        ignore_role: Leave out the old URLs of this role.
        via_old: After the cut-over: request the old URLs themselves.
        assets: If false: leave out OLD's images, styles, scripts and fonts, unless a link leads to them.
        old_auth: Basic authentication for OLD; `auth` is for NEW.
        old_header: A header for OLD; `header` is for NEW.
        old_site_url: The URL that OLD stands for, if it is a folder.
    """

def extract(
    html: str | bytes,
    *,
    contract: Contract | None = None,
    total_timeout: float | None = None,
    user_agent: str = "link-harvest/0.1.0",
    timeout_ms: int = 20000,
    retries: int = 2,
    concurrency: int | None = None,
    rate: float | None = None,
    header: Sequence[str] | Mapping[str, str] = (),
    auth: str | None = None,
    storage_state: str | PathLike[str] | None = None,
    hosts: Mapping[str, HostOptions] | None = None,
    insecure: bool = False,
    allow_host: Sequence[str] = (),
    render: Literal["auto", "always", "never"] = "auto",
    wait_for: str | None = None,
    settle_ms: int = 250,
    scroll: bool = False,
    click: str | None = None,
    max_rounds: int = 50,
    browser_path: str | PathLike[str] | None = None,
    max_page_bytes: int = 52428800,
    max_page_links: int = 500000,
    workers: int | None = None,
    cluster: str | None = None,
    log_level: Literal["silent", "error", "warn", "info", "debug"] = "warn",
    base_url: str | None = None,
    input_format: str | None = None,
    context_chars: int = 500,
    context: Literal["auto", "sentence", "block", "section"] = "auto",
    policy: Sequence[str | Callable[[LinkRecord], bool | str | None]] | Callable[[LinkRecord], bool | str | None] = (),
    within: str | None = None,
    internal_host: Sequence[str] = (),
    types: Sequence[str] = (),
    kept_only: bool = False,
    expect_anchor: Sequence[str] = (),
    expect_url: Sequence[str] = (),
    expect_region: Sequence[str] = (),
    min_links: int = 0,
    verify: bool = False,
    verify_host: Sequence[str] = (),
    via: Literal["anycrawler"] | None = None,
    via_url: str = "https://api.anycrawler.com",
    url: str | None = None,
    encoding: str | None = None,
) -> ExtractResult:
    """Returns the link records of a page given as HTML, Markdown or PDF. `url` is the page's own URL.

    Args:
        contract: What the kept records must hold, in addition to the expect_ keywords.
        total_timeout: Raise TotalTimeoutError after this many seconds.
        user_agent: The User-Agent header, also matched against robots.txt.
        timeout_ms: Time for one request, from sending it to its last byte.
        retries: Further attempts after a temporary failure.
        concurrency: Most connections to one host (default: 16 to the site, 4 to others).
        rate: Most requests a second to one host.
        header: A header for the origins that you typed.
        auth: Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).
        storage_state: Cookies and local storage of a signed-in browser, as Playwright saves them.
        hosts: By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.
        insecure: Accept any TLS certificate.
        allow_host: A host that may be reached although its address is private.
        render: When to run a page's scripts in a browser.
        wait_for: In a render, wait for this element instead of a quiet network.
        settle_ms: In a render, the last pause before the page is read.
        scroll: Render, and scroll until no new link appears.
        click: Render, and click this until no new link appears.
        max_rounds: Most rounds of `scroll` and `click` on one page.
        browser_path: The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).
        max_page_bytes: Largest page, file or sitemap, after decompression.
        max_page_links: Most records on one page.
        workers: Parsing processes; 1 parses in this one (default: by cores and size of the job).
        cluster: Parse on the Dask cluster with this scheduler.
        log_level: How much to log on stderr.
        base_url: Resolve relative links against this, whatever the page says.
        input_format: Read inputs as this (default: by type, extension and content).
        context_chars: Most characters in a context.
        context: The unit of text that each record has as its context.
        policy: A policy that marks records as rejected: a built-in name or a TOML file.
        within: Mark links outside this element as rejected.
        internal_host: Count links to this host as internal too, as in '*.example.com'.
        types: Record these types, or all of them (default: link).
        kept_only: Leave out the rejected records.
        expect_anchor: Contract: a kept anchor holds this, in any case.
        expect_url: Contract: a kept URL matches this.
        expect_region: Contract: a kept link stands in this region.
        min_links: Contract: at least this many records are kept.
        verify: Request each destination once, and add its response.
        verify_host: Verify, but only destinations on this host.
        via: Read URLs through this service (its key: ANYCRAWLER_API_KEY).
        via_url: The base URL of that service.
        url: The URL of a file, or of a folder's root.
        encoding: The encoding of files and bytes, whatever they declare.
    """

def extract_file(
    path: str | PathLike[str],
    *,
    contract: Contract | None = None,
    total_timeout: float | None = None,
    user_agent: str = "link-harvest/0.1.0",
    timeout_ms: int = 20000,
    retries: int = 2,
    concurrency: int | None = None,
    rate: float | None = None,
    header: Sequence[str] | Mapping[str, str] = (),
    auth: str | None = None,
    storage_state: str | PathLike[str] | None = None,
    hosts: Mapping[str, HostOptions] | None = None,
    insecure: bool = False,
    allow_host: Sequence[str] = (),
    render: Literal["auto", "always", "never"] = "auto",
    wait_for: str | None = None,
    settle_ms: int = 250,
    scroll: bool = False,
    click: str | None = None,
    max_rounds: int = 50,
    browser_path: str | PathLike[str] | None = None,
    max_page_bytes: int = 52428800,
    max_page_links: int = 500000,
    workers: int | None = None,
    cluster: str | None = None,
    log_level: Literal["silent", "error", "warn", "info", "debug"] = "warn",
    base_url: str | None = None,
    input_format: str | None = None,
    context_chars: int = 500,
    context: Literal["auto", "sentence", "block", "section"] = "auto",
    policy: Sequence[str | Callable[[LinkRecord], bool | str | None]] | Callable[[LinkRecord], bool | str | None] = (),
    within: str | None = None,
    internal_host: Sequence[str] = (),
    types: Sequence[str] = (),
    kept_only: bool = False,
    expect_anchor: Sequence[str] = (),
    expect_url: Sequence[str] = (),
    expect_region: Sequence[str] = (),
    min_links: int = 0,
    verify: bool = False,
    verify_host: Sequence[str] = (),
    via: Literal["anycrawler"] | None = None,
    via_url: str = "https://api.anycrawler.com",
    url: str | None = None,
    encoding: str | None = None,
) -> ExtractResult:
    """Returns the link records of a file, gzipped or not. A path that names no single page is an InputError.

    Args:
        contract: What the kept records must hold, in addition to the expect_ keywords.
        total_timeout: Raise TotalTimeoutError after this many seconds.
        user_agent: The User-Agent header, also matched against robots.txt.
        timeout_ms: Time for one request, from sending it to its last byte.
        retries: Further attempts after a temporary failure.
        concurrency: Most connections to one host (default: 16 to the site, 4 to others).
        rate: Most requests a second to one host.
        header: A header for the origins that you typed.
        auth: Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).
        storage_state: Cookies and local storage of a signed-in browser, as Playwright saves them.
        hosts: By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.
        insecure: Accept any TLS certificate.
        allow_host: A host that may be reached although its address is private.
        render: When to run a page's scripts in a browser.
        wait_for: In a render, wait for this element instead of a quiet network.
        settle_ms: In a render, the last pause before the page is read.
        scroll: Render, and scroll until no new link appears.
        click: Render, and click this until no new link appears.
        max_rounds: Most rounds of `scroll` and `click` on one page.
        browser_path: The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).
        max_page_bytes: Largest page, file or sitemap, after decompression.
        max_page_links: Most records on one page.
        workers: Parsing processes; 1 parses in this one (default: by cores and size of the job).
        cluster: Parse on the Dask cluster with this scheduler.
        log_level: How much to log on stderr.
        base_url: Resolve relative links against this, whatever the page says.
        input_format: Read inputs as this (default: by type, extension and content).
        context_chars: Most characters in a context.
        context: The unit of text that each record has as its context.
        policy: A policy that marks records as rejected: a built-in name or a TOML file.
        within: Mark links outside this element as rejected.
        internal_host: Count links to this host as internal too, as in '*.example.com'.
        types: Record these types, or all of them (default: link).
        kept_only: Leave out the rejected records.
        expect_anchor: Contract: a kept anchor holds this, in any case.
        expect_url: Contract: a kept URL matches this.
        expect_region: Contract: a kept link stands in this region.
        min_links: Contract: at least this many records are kept.
        verify: Request each destination once, and add its response.
        verify_host: Verify, but only destinations on this host.
        via: Read URLs through this service (its key: ANYCRAWLER_API_KEY).
        via_url: The base URL of that service.
        url: The URL of a file, or of a folder's root.
        encoding: The encoding of files and bytes, whatever they declare.
    """

def extract_url(
    url: str,
    *,
    contract: Contract | None = None,
    total_timeout: float | None = None,
    user_agent: str = "link-harvest/0.1.0",
    timeout_ms: int = 20000,
    retries: int = 2,
    concurrency: int | None = None,
    rate: float | None = None,
    header: Sequence[str] | Mapping[str, str] = (),
    auth: str | None = None,
    storage_state: str | PathLike[str] | None = None,
    hosts: Mapping[str, HostOptions] | None = None,
    insecure: bool = False,
    allow_host: Sequence[str] = (),
    render: Literal["auto", "always", "never"] = "auto",
    wait_for: str | None = None,
    settle_ms: int = 250,
    scroll: bool = False,
    click: str | None = None,
    max_rounds: int = 50,
    browser_path: str | PathLike[str] | None = None,
    max_page_bytes: int = 52428800,
    max_page_links: int = 500000,
    workers: int | None = None,
    cluster: str | None = None,
    log_level: Literal["silent", "error", "warn", "info", "debug"] = "warn",
    base_url: str | None = None,
    input_format: str | None = None,
    context_chars: int = 500,
    context: Literal["auto", "sentence", "block", "section"] = "auto",
    policy: Sequence[str | Callable[[LinkRecord], bool | str | None]] | Callable[[LinkRecord], bool | str | None] = (),
    within: str | None = None,
    internal_host: Sequence[str] = (),
    types: Sequence[str] = (),
    kept_only: bool = False,
    expect_anchor: Sequence[str] = (),
    expect_url: Sequence[str] = (),
    expect_region: Sequence[str] = (),
    min_links: int = 0,
    verify: bool = False,
    verify_host: Sequence[str] = (),
    via: Literal["anycrawler"] | None = None,
    via_url: str = "https://api.anycrawler.com",
) -> ExtractResult:
    """Returns the link records of the page at a URL. A page that cannot be fetched is a result that is not
            `ok`.

    Args:
        contract: What the kept records must hold, in addition to the expect_ keywords.
        total_timeout: Raise TotalTimeoutError after this many seconds.
        user_agent: The User-Agent header, also matched against robots.txt.
        timeout_ms: Time for one request, from sending it to its last byte.
        retries: Further attempts after a temporary failure.
        concurrency: Most connections to one host (default: 16 to the site, 4 to others).
        rate: Most requests a second to one host.
        header: A header for the origins that you typed.
        auth: Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).
        storage_state: Cookies and local storage of a signed-in browser, as Playwright saves them.
        hosts: By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.
        insecure: Accept any TLS certificate.
        allow_host: A host that may be reached although its address is private.
        render: When to run a page's scripts in a browser.
        wait_for: In a render, wait for this element instead of a quiet network.
        settle_ms: In a render, the last pause before the page is read.
        scroll: Render, and scroll until no new link appears.
        click: Render, and click this until no new link appears.
        max_rounds: Most rounds of `scroll` and `click` on one page.
        browser_path: The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).
        max_page_bytes: Largest page, file or sitemap, after decompression.
        max_page_links: Most records on one page.
        workers: Parsing processes; 1 parses in this one (default: by cores and size of the job).
        cluster: Parse on the Dask cluster with this scheduler.
        log_level: How much to log on stderr.
        base_url: Resolve relative links against this, whatever the page says.
        input_format: Read inputs as this (default: by type, extension and content).
        context_chars: Most characters in a context.
        context: The unit of text that each record has as its context.
        policy: A policy that marks records as rejected: a built-in name or a TOML file.
        within: Mark links outside this element as rejected.
        internal_host: Count links to this host as internal too, as in '*.example.com'.
        types: Record these types, or all of them (default: link).
        kept_only: Leave out the rejected records.
        expect_anchor: Contract: a kept anchor holds this, in any case.
        expect_url: Contract: a kept URL matches this.
        expect_region: Contract: a kept link stands in this region.
        min_links: Contract: at least this many records are kept.
        verify: Request each destination once, and add its response.
        verify_host: Verify, but only destinations on this host.
        via: Read URLs through this service (its key: ANYCRAWLER_API_KEY).
        via_url: The base URL of that service.
    """

def extract_many(
    inputs: Iterable[str | PathLike[str] | tuple[str | bytes, str | None]] | str | PathLike[str] = (),
    *,
    contract: Contract | None = None,
    total_timeout: float | None = None,
    user_agent: str = "link-harvest/0.1.0",
    timeout_ms: int = 20000,
    retries: int = 2,
    concurrency: int | None = None,
    rate: float | None = None,
    header: Sequence[str] | Mapping[str, str] = (),
    auth: str | None = None,
    storage_state: str | PathLike[str] | None = None,
    hosts: Mapping[str, HostOptions] | None = None,
    insecure: bool = False,
    allow_host: Sequence[str] = (),
    render: Literal["auto", "always", "never"] = "auto",
    wait_for: str | None = None,
    settle_ms: int = 250,
    scroll: bool = False,
    click: str | None = None,
    max_rounds: int = 50,
    browser_path: str | PathLike[str] | None = None,
    max_page_bytes: int = 52428800,
    max_page_links: int = 500000,
    workers: int | None = None,
    cluster: str | None = None,
    log_level: Literal["silent", "error", "warn", "info", "debug"] = "warn",
    base_url: str | None = None,
    input_format: str | None = None,
    context_chars: int = 500,
    context: Literal["auto", "sentence", "block", "section"] = "auto",
    policy: Sequence[str | Callable[[LinkRecord], bool | str | None]] | Callable[[LinkRecord], bool | str | None] = (),
    within: str | None = None,
    internal_host: Sequence[str] = (),
    types: Sequence[str] = (),
    kept_only: bool = False,
    expect_anchor: Sequence[str] = (),
    expect_url: Sequence[str] = (),
    expect_region: Sequence[str] = (),
    min_links: int = 0,
    verify: bool = False,
    verify_host: Sequence[str] = (),
    via: Literal["anycrawler"] | None = None,
    via_url: str = "https://api.anycrawler.com",
    url: str | None = None,
    encoding: str | None = None,
    input_list: str | PathLike[str] | None = None,
) -> Iterator[ExtractResult]:
    """Yields a result for each page of the URLs, paths and (html, url) pairs, in order, failures included.

    Args:
        contract: What the kept records must hold, in addition to the expect_ keywords.
        total_timeout: Raise TotalTimeoutError after this many seconds.
        user_agent: The User-Agent header, also matched against robots.txt.
        timeout_ms: Time for one request, from sending it to its last byte.
        retries: Further attempts after a temporary failure.
        concurrency: Most connections to one host (default: 16 to the site, 4 to others).
        rate: Most requests a second to one host.
        header: A header for the origins that you typed.
        auth: Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).
        storage_state: Cookies and local storage of a signed-in browser, as Playwright saves them.
        hosts: By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.
        insecure: Accept any TLS certificate.
        allow_host: A host that may be reached although its address is private.
        render: When to run a page's scripts in a browser.
        wait_for: In a render, wait for this element instead of a quiet network.
        settle_ms: In a render, the last pause before the page is read.
        scroll: Render, and scroll until no new link appears.
        click: Render, and click this until no new link appears.
        max_rounds: Most rounds of `scroll` and `click` on one page.
        browser_path: The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).
        max_page_bytes: Largest page, file or sitemap, after decompression.
        max_page_links: Most records on one page.
        workers: Parsing processes; 1 parses in this one (default: by cores and size of the job).
        cluster: Parse on the Dask cluster with this scheduler.
        log_level: How much to log on stderr.
        base_url: Resolve relative links against this, whatever the page says.
        input_format: Read inputs as this (default: by type, extension and content).
        context_chars: Most characters in a context.
        context: The unit of text that each record has as its context.
        policy: A policy that marks records as rejected: a built-in name or a TOML file.
        within: Mark links outside this element as rejected.
        internal_host: Count links to this host as internal too, as in '*.example.com'.
        types: Record these types, or all of them (default: link).
        kept_only: Leave out the rejected records.
        expect_anchor: Contract: a kept anchor holds this, in any case.
        expect_url: Contract: a kept URL matches this.
        expect_region: Contract: a kept link stands in this region.
        min_links: Contract: at least this many records are kept.
        verify: Request each destination once, and add its response.
        verify_host: Verify, but only destinations on this host.
        via: Read URLs through this service (its key: ANYCRAWLER_API_KEY).
        via_url: The base URL of that service.
        url: The URL of a file, or of a folder's root.
        encoding: The encoding of files and bytes, whatever they declare.
        input_list: A file with more inputs, one a line.
    """

def citations(
    page: str | PathLike[str] | bytes,
    *,
    total_timeout: float | None = None,
    user_agent: str = "link-harvest/0.1.0",
    timeout_ms: int = 20000,
    retries: int = 2,
    concurrency: int | None = None,
    rate: float | None = None,
    header: Sequence[str] | Mapping[str, str] = (),
    auth: str | None = None,
    storage_state: str | PathLike[str] | None = None,
    hosts: Mapping[str, HostOptions] | None = None,
    insecure: bool = False,
    allow_host: Sequence[str] = (),
    render: Literal["auto", "always", "never"] = "auto",
    wait_for: str | None = None,
    settle_ms: int = 250,
    scroll: bool = False,
    click: str | None = None,
    max_rounds: int = 50,
    browser_path: str | PathLike[str] | None = None,
    max_page_bytes: int = 52428800,
    max_page_links: int = 500000,
    workers: int | None = None,
    cluster: str | None = None,
    log_level: Literal["silent", "error", "warn", "info", "debug"] = "warn",
    base_url: str | None = None,
    input_format: str | None = None,
    context_chars: int = 500,
    context: Literal["auto", "sentence", "block", "section"] = "auto",
    policy: Sequence[str | Callable[[LinkRecord], bool | str | None]] | Callable[[LinkRecord], bool | str | None] = (),
    within: str | None = None,
    internal_host: Sequence[str] = (),
    url: str | None = None,
    encoding: str | None = None,
    external_only: bool = False,
    query: str | None = None,
    top: int | None = None,
    verify: bool = False,
) -> CitationsResult:
    """Returns the sources that one page cites. `page` is a URL, a file's path, or the page's own text or
            bytes.

    Args:
        total_timeout: Raise TotalTimeoutError after this many seconds.
        user_agent: The User-Agent header, also matched against robots.txt.
        timeout_ms: Time for one request, from sending it to its last byte.
        retries: Further attempts after a temporary failure.
        concurrency: Most connections to one host (default: 16 to the site, 4 to others).
        rate: Most requests a second to one host.
        header: A header for the origins that you typed.
        auth: Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).
        storage_state: Cookies and local storage of a signed-in browser, as Playwright saves them.
        hosts: By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.
        insecure: Accept any TLS certificate.
        allow_host: A host that may be reached although its address is private.
        render: When to run a page's scripts in a browser.
        wait_for: In a render, wait for this element instead of a quiet network.
        settle_ms: In a render, the last pause before the page is read.
        scroll: Render, and scroll until no new link appears.
        click: Render, and click this until no new link appears.
        max_rounds: Most rounds of `scroll` and `click` on one page.
        browser_path: The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).
        max_page_bytes: Largest page, file or sitemap, after decompression.
        max_page_links: Most records on one page.
        workers: Parsing processes; 1 parses in this one (default: by cores and size of the job).
        cluster: Parse on the Dask cluster with this scheduler.
        log_level: How much to log on stderr.
        base_url: Resolve relative links against this, whatever the page says.
        input_format: Read inputs as this (default: by type, extension and content).
        context_chars: Most characters in a context.
        context: The unit of text that each record has as its context.
        policy: A policy that marks records as rejected: a built-in name or a TOML file.
        within: Mark links outside this element as rejected.
        internal_host: Count links to this host as internal too, as in '*.example.com'.
        url: The URL of a file, or of a folder's root.
        encoding: The encoding of files and bytes, whatever they declare.
        external_only: Leave out the links within the page's own site.
        query: Keep what has a word of this text, most relevant first.
        top: Keep only the first N, or with `query` the best N.
        verify: Request each source, and add its status, title and verdict.
    """

def citations_many(
    inputs: Iterable[str | PathLike[str] | tuple[str | bytes, str | None]] | str | PathLike[str] = (),
    *,
    total_timeout: float | None = None,
    user_agent: str = "link-harvest/0.1.0",
    timeout_ms: int = 20000,
    retries: int = 2,
    concurrency: int | None = None,
    rate: float | None = None,
    header: Sequence[str] | Mapping[str, str] = (),
    auth: str | None = None,
    storage_state: str | PathLike[str] | None = None,
    hosts: Mapping[str, HostOptions] | None = None,
    insecure: bool = False,
    allow_host: Sequence[str] = (),
    render: Literal["auto", "always", "never"] = "auto",
    wait_for: str | None = None,
    settle_ms: int = 250,
    scroll: bool = False,
    click: str | None = None,
    max_rounds: int = 50,
    browser_path: str | PathLike[str] | None = None,
    max_page_bytes: int = 52428800,
    max_page_links: int = 500000,
    workers: int | None = None,
    cluster: str | None = None,
    log_level: Literal["silent", "error", "warn", "info", "debug"] = "warn",
    base_url: str | None = None,
    input_format: str | None = None,
    context_chars: int = 500,
    context: Literal["auto", "sentence", "block", "section"] = "auto",
    policy: Sequence[str | Callable[[LinkRecord], bool | str | None]] | Callable[[LinkRecord], bool | str | None] = (),
    within: str | None = None,
    internal_host: Sequence[str] = (),
    url: str | None = None,
    encoding: str | None = None,
    external_only: bool = False,
    query: str | None = None,
    top: int | None = None,
    verify: bool = False,
    input_list: str | PathLike[str] | None = None,
) -> Iterator[CitationsResult]:
    """Yields the citations of each page of the inputs, which are as for `extract_many`.

    Args:
        total_timeout: Raise TotalTimeoutError after this many seconds.
        user_agent: The User-Agent header, also matched against robots.txt.
        timeout_ms: Time for one request, from sending it to its last byte.
        retries: Further attempts after a temporary failure.
        concurrency: Most connections to one host (default: 16 to the site, 4 to others).
        rate: Most requests a second to one host.
        header: A header for the origins that you typed.
        auth: Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).
        storage_state: Cookies and local storage of a signed-in browser, as Playwright saves them.
        hosts: By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.
        insecure: Accept any TLS certificate.
        allow_host: A host that may be reached although its address is private.
        render: When to run a page's scripts in a browser.
        wait_for: In a render, wait for this element instead of a quiet network.
        settle_ms: In a render, the last pause before the page is read.
        scroll: Render, and scroll until no new link appears.
        click: Render, and click this until no new link appears.
        max_rounds: Most rounds of `scroll` and `click` on one page.
        browser_path: The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).
        max_page_bytes: Largest page, file or sitemap, after decompression.
        max_page_links: Most records on one page.
        workers: Parsing processes; 1 parses in this one (default: by cores and size of the job).
        cluster: Parse on the Dask cluster with this scheduler.
        log_level: How much to log on stderr.
        base_url: Resolve relative links against this, whatever the page says.
        input_format: Read inputs as this (default: by type, extension and content).
        context_chars: Most characters in a context.
        context: The unit of text that each record has as its context.
        policy: A policy that marks records as rejected: a built-in name or a TOML file.
        within: Mark links outside this element as rejected.
        internal_host: Count links to this host as internal too, as in '*.example.com'.
        url: The URL of a file, or of a folder's root.
        encoding: The encoding of files and bytes, whatever they declare.
        external_only: Leave out the links within the page's own site.
        query: Keep what has a word of this text, most relevant first.
        top: Keep only the first N, or with `query` the best N.
        verify: Request each source, and add its status, title and verdict.
        input_list: A file with more inputs, one a line.
    """

def extract_all_links(
    html: str | bytes,
    config: ResourceConfig | None = None,
    *,
    total_timeout: float | None = None,
    user_agent: str = "link-harvest/0.1.0",
    timeout_ms: int = 20000,
    retries: int = 2,
    concurrency: int | None = None,
    rate: float | None = None,
    header: Sequence[str] | Mapping[str, str] = (),
    auth: str | None = None,
    storage_state: str | PathLike[str] | None = None,
    hosts: Mapping[str, HostOptions] | None = None,
    insecure: bool = False,
    allow_host: Sequence[str] = (),
    render: Literal["auto", "always", "never"] = "auto",
    wait_for: str | None = None,
    settle_ms: int = 250,
    scroll: bool = False,
    click: str | None = None,
    max_rounds: int = 50,
    browser_path: str | PathLike[str] | None = None,
    max_page_bytes: int = 52428800,
    max_page_links: int = 500000,
    workers: int | None = None,
    cluster: str | None = None,
    log_level: Literal["silent", "error", "warn", "info", "debug"] = "warn",
    base_url: str | None = None,
    input_format: str | None = None,
    content_links: bool = True,
    external_links: bool = True,
    images: bool = True,
    videos: bool = True,
    audios: bool = True,
    css: bool = True,
    js: bool = True,
    icons: bool = True,
    resolve: bool = True,
    url: str | None = None,
    encoding: str | None = None,
) -> list[Resource]:
    """Returns one entry for each type and URL in a page given as HTML or Markdown, ascending by URL.

    Args:
        config: What to list. The keywords override it.
        total_timeout: Raise TotalTimeoutError after this many seconds.
        user_agent: The User-Agent header, also matched against robots.txt.
        timeout_ms: Time for one request, from sending it to its last byte.
        retries: Further attempts after a temporary failure.
        concurrency: Most connections to one host (default: 16 to the site, 4 to others).
        rate: Most requests a second to one host.
        header: A header for the origins that you typed.
        auth: Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).
        storage_state: Cookies and local storage of a signed-in browser, as Playwright saves them.
        hosts: By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.
        insecure: Accept any TLS certificate.
        allow_host: A host that may be reached although its address is private.
        render: When to run a page's scripts in a browser.
        wait_for: In a render, wait for this element instead of a quiet network.
        settle_ms: In a render, the last pause before the page is read.
        scroll: Render, and scroll until no new link appears.
        click: Render, and click this until no new link appears.
        max_rounds: Most rounds of `scroll` and `click` on one page.
        browser_path: The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).
        max_page_bytes: Largest page, file or sitemap, after decompression.
        max_page_links: Most records on one page.
        workers: Parsing processes; 1 parses in this one (default: by cores and size of the job).
        cluster: Parse on the Dask cluster with this scheduler.
        log_level: How much to log on stderr.
        base_url: Resolve relative links against this, whatever the page says.
        input_format: Read inputs as this (default: by type, extension and content).
        content_links: If false: leave out links within the site.
        external_links: If false: leave out links to other sites.
        images: If false: leave out images.
        videos: If false: leave out videos.
        audios: If false: leave out audio.
        css: If false: leave out stylesheets.
        js: If false: leave out scripts.
        icons: If false: leave out icons.
        resolve: If false: keep URLs as they are written.
        url: The URL of a file, or of a folder's root.
        encoding: The encoding of files and bytes, whatever they declare.
    """

def extract_all_links_from_file(
    path: str | PathLike[str],
    config: ResourceConfig | None = None,
    *,
    total_timeout: float | None = None,
    user_agent: str = "link-harvest/0.1.0",
    timeout_ms: int = 20000,
    retries: int = 2,
    concurrency: int | None = None,
    rate: float | None = None,
    header: Sequence[str] | Mapping[str, str] = (),
    auth: str | None = None,
    storage_state: str | PathLike[str] | None = None,
    hosts: Mapping[str, HostOptions] | None = None,
    insecure: bool = False,
    allow_host: Sequence[str] = (),
    render: Literal["auto", "always", "never"] = "auto",
    wait_for: str | None = None,
    settle_ms: int = 250,
    scroll: bool = False,
    click: str | None = None,
    max_rounds: int = 50,
    browser_path: str | PathLike[str] | None = None,
    max_page_bytes: int = 52428800,
    max_page_links: int = 500000,
    workers: int | None = None,
    cluster: str | None = None,
    log_level: Literal["silent", "error", "warn", "info", "debug"] = "warn",
    base_url: str | None = None,
    input_format: str | None = None,
    content_links: bool = True,
    external_links: bool = True,
    images: bool = True,
    videos: bool = True,
    audios: bool = True,
    css: bool = True,
    js: bool = True,
    icons: bool = True,
    resolve: bool = True,
    url: str | None = None,
    encoding: str | None = None,
) -> list[Resource]:
    """Returns one entry for each type and URL in a file. One that is missing or is no page is an InputError.

    Args:
        config: What to list. The keywords override it.
        total_timeout: Raise TotalTimeoutError after this many seconds.
        user_agent: The User-Agent header, also matched against robots.txt.
        timeout_ms: Time for one request, from sending it to its last byte.
        retries: Further attempts after a temporary failure.
        concurrency: Most connections to one host (default: 16 to the site, 4 to others).
        rate: Most requests a second to one host.
        header: A header for the origins that you typed.
        auth: Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).
        storage_state: Cookies and local storage of a signed-in browser, as Playwright saves them.
        hosts: By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.
        insecure: Accept any TLS certificate.
        allow_host: A host that may be reached although its address is private.
        render: When to run a page's scripts in a browser.
        wait_for: In a render, wait for this element instead of a quiet network.
        settle_ms: In a render, the last pause before the page is read.
        scroll: Render, and scroll until no new link appears.
        click: Render, and click this until no new link appears.
        max_rounds: Most rounds of `scroll` and `click` on one page.
        browser_path: The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).
        max_page_bytes: Largest page, file or sitemap, after decompression.
        max_page_links: Most records on one page.
        workers: Parsing processes; 1 parses in this one (default: by cores and size of the job).
        cluster: Parse on the Dask cluster with this scheduler.
        log_level: How much to log on stderr.
        base_url: Resolve relative links against this, whatever the page says.
        input_format: Read inputs as this (default: by type, extension and content).
        content_links: If false: leave out links within the site.
        external_links: If false: leave out links to other sites.
        images: If false: leave out images.
        videos: If false: leave out videos.
        audios: If false: leave out audio.
        css: If false: leave out stylesheets.
        js: If false: leave out scripts.
        icons: If false: leave out icons.
        resolve: If false: keep URLs as they are written.
        url: The URL of a file, or of a folder's root.
        encoding: The encoding of files and bytes, whatever they declare.
    """

def extract_all_links_from_url(
    url: str,
    config: ResourceConfig | None = None,
    *,
    total_timeout: float | None = None,
    user_agent: str = "link-harvest/0.1.0",
    timeout_ms: int = 20000,
    retries: int = 2,
    concurrency: int | None = None,
    rate: float | None = None,
    header: Sequence[str] | Mapping[str, str] = (),
    auth: str | None = None,
    storage_state: str | PathLike[str] | None = None,
    hosts: Mapping[str, HostOptions] | None = None,
    insecure: bool = False,
    allow_host: Sequence[str] = (),
    render: Literal["auto", "always", "never"] = "auto",
    wait_for: str | None = None,
    settle_ms: int = 250,
    scroll: bool = False,
    click: str | None = None,
    max_rounds: int = 50,
    browser_path: str | PathLike[str] | None = None,
    max_page_bytes: int = 52428800,
    max_page_links: int = 500000,
    workers: int | None = None,
    cluster: str | None = None,
    log_level: Literal["silent", "error", "warn", "info", "debug"] = "warn",
    base_url: str | None = None,
    input_format: str | None = None,
    content_links: bool = True,
    external_links: bool = True,
    images: bool = True,
    videos: bool = True,
    audios: bool = True,
    css: bool = True,
    js: bool = True,
    icons: bool = True,
    resolve: bool = True,
) -> list[Resource]:
    """Returns one entry for each type and URL in the page at a URL. One that gives no page is a StartError.

    Args:
        config: What to list. The keywords override it.
        total_timeout: Raise TotalTimeoutError after this many seconds.
        user_agent: The User-Agent header, also matched against robots.txt.
        timeout_ms: Time for one request, from sending it to its last byte.
        retries: Further attempts after a temporary failure.
        concurrency: Most connections to one host (default: 16 to the site, 4 to others).
        rate: Most requests a second to one host.
        header: A header for the origins that you typed.
        auth: Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).
        storage_state: Cookies and local storage of a signed-in browser, as Playwright saves them.
        hosts: By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.
        insecure: Accept any TLS certificate.
        allow_host: A host that may be reached although its address is private.
        render: When to run a page's scripts in a browser.
        wait_for: In a render, wait for this element instead of a quiet network.
        settle_ms: In a render, the last pause before the page is read.
        scroll: Render, and scroll until no new link appears.
        click: Render, and click this until no new link appears.
        max_rounds: Most rounds of `scroll` and `click` on one page.
        browser_path: The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).
        max_page_bytes: Largest page, file or sitemap, after decompression.
        max_page_links: Most records on one page.
        workers: Parsing processes; 1 parses in this one (default: by cores and size of the job).
        cluster: Parse on the Dask cluster with this scheduler.
        log_level: How much to log on stderr.
        base_url: Resolve relative links against this, whatever the page says.
        input_format: Read inputs as this (default: by type, extension and content).
        content_links: If false: leave out links within the site.
        external_links: If false: leave out links to other sites.
        images: If false: leave out images.
        videos: If false: leave out videos.
        audios: If false: leave out audio.
        css: If false: leave out stylesheets.
        js: If false: leave out scripts.
        icons: If false: leave out icons.
        resolve: If false: keep URLs as they are written.
    """

def review(
    inputs: Iterable[str | PathLike[str]] | str | PathLike[str] = (),
    *,
    total_timeout: float | None = None,
    user_agent: str = "link-harvest/0.1.0",
    timeout_ms: int = 20000,
    retries: int = 2,
    concurrency: int | None = None,
    rate: float | None = None,
    header: Sequence[str] | Mapping[str, str] = (),
    auth: str | None = None,
    storage_state: str | PathLike[str] | None = None,
    hosts: Mapping[str, HostOptions] | None = None,
    insecure: bool = False,
    allow_host: Sequence[str] = (),
    render: Literal["auto", "always", "never"] = "auto",
    wait_for: str | None = None,
    settle_ms: int = 250,
    scroll: bool = False,
    click: str | None = None,
    max_rounds: int = 50,
    browser_path: str | PathLike[str] | None = None,
    max_page_bytes: int = 52428800,
    max_page_links: int = 500000,
    workers: int | None = None,
    cluster: str | None = None,
    log_level: Literal["silent", "error", "warn", "info", "debug"] = "warn",
    base_url: str | None = None,
    input_format: str | None = None,
    policy: Sequence[str] = (),
    url: str | None = None,
    encoding: str | None = None,
    input_list: str | PathLike[str] | None = None,
    context_chars: int = 500,
    sample: int = 200,
    seed: int = 0,
) -> ReviewSheet:
    """Returns a seeded sample of the links in URLs, files and folders, each with its context in a random unit.

    Args:
        total_timeout: Raise TotalTimeoutError after this many seconds.
        user_agent: The User-Agent header, also matched against robots.txt.
        timeout_ms: Time for one request, from sending it to its last byte.
        retries: Further attempts after a temporary failure.
        concurrency: Most connections to one host (default: 16 to the site, 4 to others).
        rate: Most requests a second to one host.
        header: A header for the origins that you typed.
        auth: Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).
        storage_state: Cookies and local storage of a signed-in browser, as Playwright saves them.
        hosts: By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.
        insecure: Accept any TLS certificate.
        allow_host: A host that may be reached although its address is private.
        render: When to run a page's scripts in a browser.
        wait_for: In a render, wait for this element instead of a quiet network.
        settle_ms: In a render, the last pause before the page is read.
        scroll: Render, and scroll until no new link appears.
        click: Render, and click this until no new link appears.
        max_rounds: Most rounds of `scroll` and `click` on one page.
        browser_path: The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).
        max_page_bytes: Largest page, file or sitemap, after decompression.
        max_page_links: Most records on one page.
        workers: Parsing processes; 1 parses in this one (default: by cores and size of the job).
        cluster: Parse on the Dask cluster with this scheduler.
        log_level: How much to log on stderr.
        base_url: Resolve relative links against this, whatever the page says.
        input_format: Read inputs as this (default: by type, extension and content).
        policy: A policy that marks records as rejected: a built-in name or a TOML file.
        url: The URL of a file, or of a folder's root.
        encoding: The encoding of files and bytes, whatever they declare.
        input_list: A file with more inputs, one a line.
        context_chars: Most characters in a context.
        sample: How many links to put on the sheet.
        seed: Another number gives another sample.
    """

def score_review(path: str | PathLike[str]) -> ReviewScores:
    """Returns the scores of each unit of context in a review sheet that was filled in and saved as CSV."""

class Client:
    """Runs the jobs as blocking calls that share connections, workers and a browser."""
    def __init__(
        self,
        *,
        user_agent: str = "link-harvest/0.1.0",
        timeout_ms: int = 20000,
        retries: int = 2,
        concurrency: int | None = None,
        rate: float | None = None,
        header: Sequence[str] | Mapping[str, str] = (),
        auth: str | None = None,
        storage_state: str | PathLike[str] | None = None,
        hosts: Mapping[str, HostOptions] | None = None,
        insecure: bool = False,
        allow_host: Sequence[str] = (),
        render: Literal["auto", "always", "never"] = "auto",
        wait_for: str | None = None,
        settle_ms: int = 250,
        scroll: bool = False,
        click: str | None = None,
        max_rounds: int = 50,
        browser_path: str | PathLike[str] | None = None,
        max_page_bytes: int = 52428800,
        max_page_links: int = 500000,
        workers: int | None = None,
        cluster: str | None = None,
        log_level: Literal["silent", "error", "warn", "info", "debug"] = "warn",
    ) -> None:
        """Takes the defaults for the client's calls.

        Args:
            user_agent: The User-Agent header, also matched against robots.txt.
            timeout_ms: Time for one request, from sending it to its last byte.
            retries: Further attempts after a temporary failure.
            concurrency: Most connections to one host (default: 16 to the site, 4 to others).
            rate: Most requests a second to one host.
            header: A header for the origins that you typed.
            auth: Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).
            storage_state: Cookies and local storage of a signed-in browser, as Playwright saves them.
            hosts: By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.
            insecure: Accept any TLS certificate.
            allow_host: A host that may be reached although its address is private.
            render: When to run a page's scripts in a browser.
            wait_for: In a render, wait for this element instead of a quiet network.
            settle_ms: In a render, the last pause before the page is read.
            scroll: Render, and scroll until no new link appears.
            click: Render, and click this until no new link appears.
            max_rounds: Most rounds of `scroll` and `click` on one page.
            browser_path: The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).
            max_page_bytes: Largest page, file or sitemap, after decompression.
            max_page_links: Most records on one page.
            workers: Parsing processes; 1 parses in this one (default: by cores and size of the job).
            cluster: Parse on the Dask cluster with this scheduler.
            log_level: How much to log on stderr.
        """

    def close(self) -> None:
        """Closes the connections, and ends the workers and the browser."""

    def __enter__(self) -> Self: ...
    def __exit__(self, *raised: object) -> None: ...

    harvest = staticmethod(harvest)
    open_run = staticmethod(open_run)
    check = staticmethod(check)
    compare = staticmethod(compare)
    extract = staticmethod(extract)
    extract_file = staticmethod(extract_file)
    extract_url = staticmethod(extract_url)
    extract_many = staticmethod(extract_many)
    citations = staticmethod(citations)
    citations_many = staticmethod(citations_many)
    extract_all_links = staticmethod(extract_all_links)
    extract_all_links_from_file = staticmethod(extract_all_links_from_file)
    extract_all_links_from_url = staticmethod(extract_all_links_from_url)
    review = staticmethod(review)
    score_review = staticmethod(score_review)

class AsyncClient:
    """Runs the jobs as coroutines that share connections, workers and a browser."""
    def __init__(
        self,
        *,
        user_agent: str = "link-harvest/0.1.0",
        timeout_ms: int = 20000,
        retries: int = 2,
        concurrency: int | None = None,
        rate: float | None = None,
        header: Sequence[str] | Mapping[str, str] = (),
        auth: str | None = None,
        storage_state: str | PathLike[str] | None = None,
        hosts: Mapping[str, HostOptions] | None = None,
        insecure: bool = False,
        allow_host: Sequence[str] = (),
        render: Literal["auto", "always", "never"] = "auto",
        wait_for: str | None = None,
        settle_ms: int = 250,
        scroll: bool = False,
        click: str | None = None,
        max_rounds: int = 50,
        browser_path: str | PathLike[str] | None = None,
        max_page_bytes: int = 52428800,
        max_page_links: int = 500000,
        workers: int | None = None,
        cluster: str | None = None,
        log_level: Literal["silent", "error", "warn", "info", "debug"] = "warn",
    ) -> None:
        """Takes the defaults for the client's calls.

        Args:
            user_agent: The User-Agent header, also matched against robots.txt.
            timeout_ms: Time for one request, from sending it to its last byte.
            retries: Further attempts after a temporary failure.
            concurrency: Most connections to one host (default: 16 to the site, 4 to others).
            rate: Most requests a second to one host.
            header: A header for the origins that you typed.
            auth: Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).
            storage_state: Cookies and local storage of a signed-in browser, as Playwright saves them.
            hosts: By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.
            insecure: Accept any TLS certificate.
            allow_host: A host that may be reached although its address is private.
            render: When to run a page's scripts in a browser.
            wait_for: In a render, wait for this element instead of a quiet network.
            settle_ms: In a render, the last pause before the page is read.
            scroll: Render, and scroll until no new link appears.
            click: Render, and click this until no new link appears.
            max_rounds: Most rounds of `scroll` and `click` on one page.
            browser_path: The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).
            max_page_bytes: Largest page, file or sitemap, after decompression.
            max_page_links: Most records on one page.
            workers: Parsing processes; 1 parses in this one (default: by cores and size of the job).
            cluster: Parse on the Dask cluster with this scheduler.
            log_level: How much to log on stderr.
        """

    async def aclose(self) -> None:
        """Closes the connections, and ends the workers and the browser."""

    async def __aenter__(self) -> Self: ...
    async def __aexit__(self, *raised: object) -> None: ...
    async def harvest(
        self,
        *,
        total_timeout: float | None = None,
        progress: Callable[[Progress], object] | None = None,
        user_agent: str = "link-harvest/0.1.0",
        timeout_ms: int = 5000,
        retries: int = 2,
        concurrency: int | None = None,
        rate: float | None = None,
        header: Sequence[str] | Mapping[str, str] = (),
        auth: str | None = None,
        storage_state: str | PathLike[str] | None = None,
        hosts: Mapping[str, HostOptions] | None = None,
        insecure: bool = False,
        allow_host: Sequence[str] = (),
        render: Literal["auto", "always", "never"] = "auto",
        wait_for: str | None = None,
        settle_ms: int = 250,
        scroll: bool = False,
        click: str | None = None,
        max_rounds: int = 50,
        browser_path: str | PathLike[str] | None = None,
        max_page_bytes: int = 52428800,
        max_page_links: int = 500000,
        workers: int | None = None,
        cluster: str | None = None,
        log_level: Literal["silent", "error", "warn", "info", "debug"] = "warn",
        context_chars: int = 500,
        context: Literal["auto", "sentence", "block", "section"] = "auto",
        max_pages: int = 1000,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        drop_param: Sequence[str] = (),
        follow_actions: bool = False,
        ignore_robots: bool = False,
        site_url: str | None = None,
        run: str | PathLike[str] | None = None,
        resume: bool = False,
        policy: Sequence[str] = (),
        view: Literal["links", "observations", "destinations", "pages"] = "links",
        dedupe: Literal["none", "url", "full"] = "none",
        start: Sequence[str | PathLike[str]] | str | PathLike[str] = (),
        domain: str | None = None,
        max_depth: int | None = 2,
        all: bool = False,
        sitemap: bool | str = False,
        keep_trailing_slash: bool = False,
        within: str | None = None,
    ) -> Run:
        """Crawls a site or a folder from `start`. The keywords are the flags of `link-harvest crawl`.

        Args:
            total_timeout: Raise TotalTimeoutError after this many seconds.
            progress: Called with a Progress after each URL.
            user_agent: The User-Agent header, also matched against robots.txt.
            timeout_ms: Time for one request, from sending it to its last byte.
            retries: Further attempts after a temporary failure.
            concurrency: Most connections to one host (default: 16 to the site, 4 to others).
            rate: Most requests a second to one host.
            header: A header for the origins that you typed.
            auth: Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).
            storage_state: Cookies and local storage of a signed-in browser, as Playwright saves them.
            hosts: By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.
            insecure: Accept any TLS certificate.
            allow_host: A host that may be reached although its address is private.
            render: When to run a page's scripts in a browser.
            wait_for: In a render, wait for this element instead of a quiet network.
            settle_ms: In a render, the last pause before the page is read.
            scroll: Render, and scroll until no new link appears.
            click: Render, and click this until no new link appears.
            max_rounds: Most rounds of `scroll` and `click` on one page.
            browser_path: The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).
            max_page_bytes: Largest page, file or sitemap, after decompression.
            max_page_links: Most records on one page.
            workers: Parsing processes; 1 parses in this one (default: by cores and size of the job).
            cluster: Parse on the Dask cluster with this scheduler.
            log_level: How much to log on stderr.
            context_chars: Most characters in a context.
            context: The unit of text that each record has as its context.
            max_pages: Most distinct URLs to request.
            include: Read only pages whose URL matches; others get just a status.
            exclude: Never request a URL that matches.
            drop_param: URLs that differ only in this query parameter are one destination.
            follow_actions: Also request links that act, such as sign-out and delete.
            ignore_robots: Disregard robots.txt and its Crawl-delay.
            site_url: The URL that a folder stands for (default: from its home page or sitemap).
            run: Keep the run in this SQLite file.
            resume: Continue the run in `run`, and request again what failed or was hidden.
            policy: A policy that marks records as rejected: a built-in name or a TOML file.
            view: Which rows to print.
            dedupe: Links view: a row per occurrence, per URL and anchor text, or per URL.
            start: Where to start: one or more URLs, or a folder.
            domain: The host to stay on (default: where the first start lands).
            max_depth: Read pages up to this many links from a start.
            all: The whole site: no depth limit, 100,000 URLs, the sitemap, resources.
            sitemap: Also start from this sitemap, or from the site's own.
            keep_trailing_slash: Show /about/ and /about as different URLs.
            within: Observations view: mark links outside this element as rejected.
        """

    async def open_run(
        self,
        path: str | PathLike[str],
        *,
        total_timeout: float | None = None,
        policy: Sequence[str] = (),
        view: Literal["links", "observations", "destinations", "pages"] = "links",
        dedupe: Literal["none", "url", "full"] = "none",
    ) -> Run:
        """Opens a run file, to read it with no network. The keywords are the flags of `link-harvest export`.

        Args:
            total_timeout: Raise TotalTimeoutError after this many seconds.
            policy: A policy that marks records as rejected: a built-in name or a TOML file.
            view: Which rows to print.
            dedupe: Links view: a row per occurrence, per URL and anchor text, or per URL.
        """

    async def check(
        self,
        target: str | PathLike[str] | Sequence[str | PathLike[str]] | Run | RunReader,
        *,
        baseline_text: str | None = None,
        total_timeout: float | None = None,
        progress: Callable[[Progress], object] | None = None,
        user_agent: str = "link-harvest/0.1.0",
        timeout_ms: int = 20000,
        retries: int = 2,
        concurrency: int | None = None,
        rate: float | None = None,
        header: Sequence[str] | Mapping[str, str] = (),
        auth: str | None = None,
        storage_state: str | PathLike[str] | None = None,
        hosts: Mapping[str, HostOptions] | None = None,
        insecure: bool = False,
        allow_host: Sequence[str] = (),
        render: Literal["auto", "always", "never"] = "auto",
        wait_for: str | None = None,
        settle_ms: int = 250,
        scroll: bool = False,
        click: str | None = None,
        max_rounds: int = 50,
        browser_path: str | PathLike[str] | None = None,
        max_page_bytes: int = 52428800,
        max_page_links: int = 500000,
        workers: int | None = None,
        cluster: str | None = None,
        log_level: Literal["silent", "error", "warn", "info", "debug"] = "warn",
        context_chars: int = 500,
        context: Literal["auto", "sentence", "block", "section"] = "auto",
        max_pages: int = 100000,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        drop_param: Sequence[str] = (),
        follow_actions: bool = False,
        ignore_robots: bool = False,
        site_url: str | None = None,
        run: str | PathLike[str] | None = None,
        resume: bool = False,
        fail_on: Literal["error", "warning", "never"] = "error",
        ignore: Sequence[str] = (),
        ignore_url: Sequence[str] = (),
        severity: Sequence[str] | Mapping[str, str] = (),
        forbid_host: Sequence[str] = (),
        max_occurrences: int = 20,
        external: bool = False,
        also_host: Sequence[str] = (),
        alias: Sequence[str] = (),
        generator: Literal["github", "mkdocs", "sphinx", "docusaurus", "vitepress", "hugo", "jekyll", "mdbook"]
        | None = None,
        exclude_path: Sequence[str] = (),
        cache: str | PathLike[str] | None = None,
        cache_max_age: str = "7d",
        grace: str | None = None,
        sources: str | PathLike[str] | None = None,
        fix: bool = False,
        diff: bool = False,
        external_fragments: bool = False,
        root: str | PathLike[str] | None = None,
        baseline: str | PathLike[str] | None = None,
        write_baseline: str | PathLike[str] | None = None,
    ) -> CheckResult:
        """Checks URLs, folders and files, or a run. The keywords are the flags of `link-harvest check`.

        Args:
            baseline_text: A baseline as text, such as CheckResult.baseline() returns.
            total_timeout: Raise TotalTimeoutError after this many seconds.
            progress: Called with a Progress after each URL.
            user_agent: The User-Agent header, also matched against robots.txt.
            timeout_ms: Time for one request, from sending it to its last byte.
            retries: Further attempts after a temporary failure.
            concurrency: Most connections to one host (default: 16 to the site, 4 to others).
            rate: Most requests a second to one host.
            header: A header for the origins that you typed.
            auth: Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).
            storage_state: Cookies and local storage of a signed-in browser, as Playwright saves them.
            hosts: By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.
            insecure: Accept any TLS certificate.
            allow_host: A host that may be reached although its address is private.
            render: When to run a page's scripts in a browser.
            wait_for: In a render, wait for this element instead of a quiet network.
            settle_ms: In a render, the last pause before the page is read.
            scroll: Render, and scroll until no new link appears.
            click: Render, and click this until no new link appears.
            max_rounds: Most rounds of `scroll` and `click` on one page.
            browser_path: The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).
            max_page_bytes: Largest page, file or sitemap, after decompression.
            max_page_links: Most records on one page.
            workers: Parsing processes; 1 parses in this one (default: by cores and size of the job).
            cluster: Parse on the Dask cluster with this scheduler.
            log_level: How much to log on stderr.
            context_chars: Most characters in a context.
            context: The unit of text that each record has as its context.
            max_pages: Most distinct URLs to request.
            include: Read only pages whose URL matches; others get just a status.
            exclude: Never request a URL that matches.
            drop_param: URLs that differ only in this query parameter are one destination.
            follow_actions: Also request links that act, such as sign-out and delete.
            ignore_robots: Disregard robots.txt and its Crawl-delay.
            site_url: The URL that a folder stands for (default: from its home page or sitemap).
            run: Keep the run in this SQLite file.
            resume: Continue the run in `run`, and request again what failed or was hidden.
            fail_on: The least severity of a new finding that fails the gate.
            ignore: Turn a kind of finding off.
            ignore_url: Report nothing about a URL that matches.
            severity: Make a kind of finding an error, warning or notice.
            forbid_host: An old or staging host that no link may name.
            max_occurrences: Most places to list for one finding; 0 lists all.
            external: Also request the URLs on every other host.
            also_host: Also request the URLs on this host, such as a CDN.
            alias: Take this host's URLs as the site's own (production's, on staging).
            generator: Read source files by this generator's rules (default: found from its config file).
            exclude_path: In a folder, do not read these files; written as in .gitignore.
            cache: Keep other hosts' good results, and their history, in this file.
            cache_max_age: How long a good result in the cache is reused.
            grace: A broken link to another host is a warning until it has failed for this long.
            sources: The folder that the site was built from; findings then name its lines.
            fix: Edit the source files where the right link is certain.
            diff: Print what `fix` would change, and write nothing.
            external_fragments: With `external` or `also_host`, also warn of fragments that other hosts' pages
                lack.
            root: The folder that `/` means in a link (for Markdown, default: git's top level).
            baseline: The problems in this file are known, and do not fail.
            write_baseline: Store today's problems in this file.
        """

    async def compare(
        self,
        old: str | PathLike[str] | Run | RunReader,
        new: str | PathLike[str] | Run | RunReader,
        *,
        redirect_map_text: str | None = None,
        urls_text: str | None = None,
        total_timeout: float | None = None,
        progress: Callable[[Progress], object] | None = None,
        user_agent: str = "link-harvest/0.1.0",
        timeout_ms: int = 20000,
        retries: int = 2,
        concurrency: int | None = None,
        rate: float | None = None,
        header: Sequence[str] | Mapping[str, str] = (),
        auth: str | None = None,
        storage_state: str | PathLike[str] | None = None,
        hosts: Mapping[str, HostOptions] | None = None,
        insecure: bool = False,
        allow_host: Sequence[str] = (),
        render: Literal["auto", "always", "never"] = "auto",
        wait_for: str | None = None,
        settle_ms: int = 250,
        scroll: bool = False,
        click: str | None = None,
        max_rounds: int = 50,
        browser_path: str | PathLike[str] | None = None,
        max_page_bytes: int = 52428800,
        max_page_links: int = 500000,
        workers: int | None = None,
        cluster: str | None = None,
        log_level: Literal["silent", "error", "warn", "info", "debug"] = "warn",
        context_chars: int = 500,
        context: Literal["auto", "sentence", "block", "section"] = "auto",
        max_pages: int = 100000,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        drop_param: Sequence[str] = (),
        follow_actions: bool = False,
        ignore_robots: bool = False,
        site_url: str | None = None,
        run: str | PathLike[str] | None = None,
        resume: bool = False,
        fail_on: Literal["error", "warning", "never"] = "error",
        ignore: Sequence[str] = (),
        ignore_url: Sequence[str] = (),
        severity: Sequence[str] | Mapping[str, str] = (),
        forbid_host: Sequence[str] = (),
        max_occurrences: int = 20,
        external: bool = False,
        also_host: Sequence[str] = (),
        alias: Sequence[str] = (),
        generator: Literal["github", "mkdocs", "sphinx", "docusaurus", "vitepress", "hugo", "jekyll", "mdbook"]
        | None = None,
        exclude_path: Sequence[str] = (),
        redirect_map: str | PathLike[str] | None = None,
        suggest_redirects: Literal["nginx", "apache", "netlify", "csv"] | None = None,
        patterns: bool = False,
        urls: Sequence[str | PathLike[str]] = (),
        ignore_role: Sequence[Literal["page", "listing", "duplicate", "feed", "file"]] = (),
        via_old: bool = False,
        assets: bool = True,
        old_auth: str | None = None,
        old_header: Sequence[str] | Mapping[str, str] = (),
        old_site_url: str | None = None,
    ) -> CompareResult:
        """Compares two URLs, folders or runs. The keywords are the flags of `link-harvest compare`.

        Args:
            redirect_map_text: A redirect map as text.
            urls_text: Further old URLs as text, in any form that `urls` reads from a file.
            total_timeout: Raise TotalTimeoutError after this many seconds.
            progress: Called with a Progress after each URL.
            user_agent: The User-Agent header, also matched against robots.txt.
            timeout_ms: Time for one request, from sending it to its last byte.
            retries: Further attempts after a temporary failure.
            concurrency: Most connections to one host (default: 16 to the site, 4 to others).
            rate: Most requests a second to one host.
            header: A header for the origins that you typed.
            auth: Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).
            storage_state: Cookies and local storage of a signed-in browser, as Playwright saves them.
            hosts: By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.
            insecure: Accept any TLS certificate.
            allow_host: A host that may be reached although its address is private.
            render: When to run a page's scripts in a browser.
            wait_for: In a render, wait for this element instead of a quiet network.
            settle_ms: In a render, the last pause before the page is read.
            scroll: Render, and scroll until no new link appears.
            click: Render, and click this until no new link appears.
            max_rounds: Most rounds of `scroll` and `click` on one page.
            browser_path: The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).
            max_page_bytes: Largest page, file or sitemap, after decompression.
            max_page_links: Most records on one page.
            workers: Parsing processes; 1 parses in this one (default: by cores and size of the job).
            cluster: Parse on the Dask cluster with this scheduler.
            log_level: How much to log on stderr.
            context_chars: Most characters in a context.
            context: The unit of text that each record has as its context.
            max_pages: Most distinct URLs to request.
            include: Read only pages whose URL matches; others get just a status.
            exclude: Never request a URL that matches.
            drop_param: URLs that differ only in this query parameter are one destination.
            follow_actions: Also request links that act, such as sign-out and delete.
            ignore_robots: Disregard robots.txt and its Crawl-delay.
            site_url: The URL that a folder stands for (default: from its home page or sitemap).
            run: Keep the run in this SQLite file.
            resume: Continue the run in `run`, and request again what failed or was hidden.
            fail_on: The least severity of a new finding that fails the gate.
            ignore: Turn a kind of finding off.
            ignore_url: Report nothing about a URL that matches.
            severity: Make a kind of finding an error, warning or notice.
            forbid_host: An old or staging host that no link may name.
            max_occurrences: Most places to list for one finding; 0 lists all.
            external: Also request the URLs on every other host.
            also_host: Also request the URLs on this host, such as a CDN.
            alias: Take this host's URLs as the site's own (production's, on staging).
            generator: Read source files by this generator's rules (default: found from its config file).
            exclude_path: In a folder, do not read these files; written as in .gitignore.
            redirect_map: Where each old URL should lead: CSV, or Netlify's format.
            suggest_redirects: Print the suggestions as rules, instead of the report.
            patterns: Fold the suggested rules into patterns and their exceptions.
            urls: More old URLs: a list, or a Search Console or analytics export.
            ignore_role: Leave out the old URLs of this role.
            via_old: After the cut-over: request the old URLs themselves.
            assets: If false: leave out OLD's images, styles, scripts and fonts, unless a link leads to them.
            old_auth: Basic authentication for OLD; `auth` is for NEW.
            old_header: A header for OLD; `header` is for NEW.
            old_site_url: The URL that OLD stands for, if it is a folder.
        """

    async def extract(
        self,
        html: str | bytes,
        *,
        contract: Contract | None = None,
        total_timeout: float | None = None,
        user_agent: str = "link-harvest/0.1.0",
        timeout_ms: int = 20000,
        retries: int = 2,
        concurrency: int | None = None,
        rate: float | None = None,
        header: Sequence[str] | Mapping[str, str] = (),
        auth: str | None = None,
        storage_state: str | PathLike[str] | None = None,
        hosts: Mapping[str, HostOptions] | None = None,
        insecure: bool = False,
        allow_host: Sequence[str] = (),
        render: Literal["auto", "always", "never"] = "auto",
        wait_for: str | None = None,
        settle_ms: int = 250,
        scroll: bool = False,
        click: str | None = None,
        max_rounds: int = 50,
        browser_path: str | PathLike[str] | None = None,
        max_page_bytes: int = 52428800,
        max_page_links: int = 500000,
        workers: int | None = None,
        cluster: str | None = None,
        log_level: Literal["silent", "error", "warn", "info", "debug"] = "warn",
        base_url: str | None = None,
        input_format: str | None = None,
        context_chars: int = 500,
        context: Literal["auto", "sentence", "block", "section"] = "auto",
        policy: Sequence[str | Callable[[LinkRecord], bool | str | None]]
        | Callable[[LinkRecord], bool | str | None] = (),
        within: str | None = None,
        internal_host: Sequence[str] = (),
        types: Sequence[str] = (),
        kept_only: bool = False,
        expect_anchor: Sequence[str] = (),
        expect_url: Sequence[str] = (),
        expect_region: Sequence[str] = (),
        min_links: int = 0,
        verify: bool = False,
        verify_host: Sequence[str] = (),
        via: Literal["anycrawler"] | None = None,
        via_url: str = "https://api.anycrawler.com",
        url: str | None = None,
        encoding: str | None = None,
    ) -> ExtractResult:
        """Returns the link records of a page given as HTML, Markdown or PDF. `url` is the page's own URL.

        Args:
            contract: What the kept records must hold, in addition to the expect_ keywords.
            total_timeout: Raise TotalTimeoutError after this many seconds.
            user_agent: The User-Agent header, also matched against robots.txt.
            timeout_ms: Time for one request, from sending it to its last byte.
            retries: Further attempts after a temporary failure.
            concurrency: Most connections to one host (default: 16 to the site, 4 to others).
            rate: Most requests a second to one host.
            header: A header for the origins that you typed.
            auth: Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).
            storage_state: Cookies and local storage of a signed-in browser, as Playwright saves them.
            hosts: By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.
            insecure: Accept any TLS certificate.
            allow_host: A host that may be reached although its address is private.
            render: When to run a page's scripts in a browser.
            wait_for: In a render, wait for this element instead of a quiet network.
            settle_ms: In a render, the last pause before the page is read.
            scroll: Render, and scroll until no new link appears.
            click: Render, and click this until no new link appears.
            max_rounds: Most rounds of `scroll` and `click` on one page.
            browser_path: The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).
            max_page_bytes: Largest page, file or sitemap, after decompression.
            max_page_links: Most records on one page.
            workers: Parsing processes; 1 parses in this one (default: by cores and size of the job).
            cluster: Parse on the Dask cluster with this scheduler.
            log_level: How much to log on stderr.
            base_url: Resolve relative links against this, whatever the page says.
            input_format: Read inputs as this (default: by type, extension and content).
            context_chars: Most characters in a context.
            context: The unit of text that each record has as its context.
            policy: A policy that marks records as rejected: a built-in name or a TOML file.
            within: Mark links outside this element as rejected.
            internal_host: Count links to this host as internal too, as in '*.example.com'.
            types: Record these types, or all of them (default: link).
            kept_only: Leave out the rejected records.
            expect_anchor: Contract: a kept anchor holds this, in any case.
            expect_url: Contract: a kept URL matches this.
            expect_region: Contract: a kept link stands in this region.
            min_links: Contract: at least this many records are kept.
            verify: Request each destination once, and add its response.
            verify_host: Verify, but only destinations on this host.
            via: Read URLs through this service (its key: ANYCRAWLER_API_KEY).
            via_url: The base URL of that service.
            url: The URL of a file, or of a folder's root.
            encoding: The encoding of files and bytes, whatever they declare.
        """

    async def extract_file(
        self,
        path: str | PathLike[str],
        *,
        contract: Contract | None = None,
        total_timeout: float | None = None,
        user_agent: str = "link-harvest/0.1.0",
        timeout_ms: int = 20000,
        retries: int = 2,
        concurrency: int | None = None,
        rate: float | None = None,
        header: Sequence[str] | Mapping[str, str] = (),
        auth: str | None = None,
        storage_state: str | PathLike[str] | None = None,
        hosts: Mapping[str, HostOptions] | None = None,
        insecure: bool = False,
        allow_host: Sequence[str] = (),
        render: Literal["auto", "always", "never"] = "auto",
        wait_for: str | None = None,
        settle_ms: int = 250,
        scroll: bool = False,
        click: str | None = None,
        max_rounds: int = 50,
        browser_path: str | PathLike[str] | None = None,
        max_page_bytes: int = 52428800,
        max_page_links: int = 500000,
        workers: int | None = None,
        cluster: str | None = None,
        log_level: Literal["silent", "error", "warn", "info", "debug"] = "warn",
        base_url: str | None = None,
        input_format: str | None = None,
        context_chars: int = 500,
        context: Literal["auto", "sentence", "block", "section"] = "auto",
        policy: Sequence[str | Callable[[LinkRecord], bool | str | None]]
        | Callable[[LinkRecord], bool | str | None] = (),
        within: str | None = None,
        internal_host: Sequence[str] = (),
        types: Sequence[str] = (),
        kept_only: bool = False,
        expect_anchor: Sequence[str] = (),
        expect_url: Sequence[str] = (),
        expect_region: Sequence[str] = (),
        min_links: int = 0,
        verify: bool = False,
        verify_host: Sequence[str] = (),
        via: Literal["anycrawler"] | None = None,
        via_url: str = "https://api.anycrawler.com",
        url: str | None = None,
        encoding: str | None = None,
    ) -> ExtractResult:
        """Returns the link records of a file, gzipped or not. A path that names no single page is an InputError.

        Args:
            contract: What the kept records must hold, in addition to the expect_ keywords.
            total_timeout: Raise TotalTimeoutError after this many seconds.
            user_agent: The User-Agent header, also matched against robots.txt.
            timeout_ms: Time for one request, from sending it to its last byte.
            retries: Further attempts after a temporary failure.
            concurrency: Most connections to one host (default: 16 to the site, 4 to others).
            rate: Most requests a second to one host.
            header: A header for the origins that you typed.
            auth: Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).
            storage_state: Cookies and local storage of a signed-in browser, as Playwright saves them.
            hosts: By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.
            insecure: Accept any TLS certificate.
            allow_host: A host that may be reached although its address is private.
            render: When to run a page's scripts in a browser.
            wait_for: In a render, wait for this element instead of a quiet network.
            settle_ms: In a render, the last pause before the page is read.
            scroll: Render, and scroll until no new link appears.
            click: Render, and click this until no new link appears.
            max_rounds: Most rounds of `scroll` and `click` on one page.
            browser_path: The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).
            max_page_bytes: Largest page, file or sitemap, after decompression.
            max_page_links: Most records on one page.
            workers: Parsing processes; 1 parses in this one (default: by cores and size of the job).
            cluster: Parse on the Dask cluster with this scheduler.
            log_level: How much to log on stderr.
            base_url: Resolve relative links against this, whatever the page says.
            input_format: Read inputs as this (default: by type, extension and content).
            context_chars: Most characters in a context.
            context: The unit of text that each record has as its context.
            policy: A policy that marks records as rejected: a built-in name or a TOML file.
            within: Mark links outside this element as rejected.
            internal_host: Count links to this host as internal too, as in '*.example.com'.
            types: Record these types, or all of them (default: link).
            kept_only: Leave out the rejected records.
            expect_anchor: Contract: a kept anchor holds this, in any case.
            expect_url: Contract: a kept URL matches this.
            expect_region: Contract: a kept link stands in this region.
            min_links: Contract: at least this many records are kept.
            verify: Request each destination once, and add its response.
            verify_host: Verify, but only destinations on this host.
            via: Read URLs through this service (its key: ANYCRAWLER_API_KEY).
            via_url: The base URL of that service.
            url: The URL of a file, or of a folder's root.
            encoding: The encoding of files and bytes, whatever they declare.
        """

    async def extract_url(
        self,
        url: str,
        *,
        contract: Contract | None = None,
        total_timeout: float | None = None,
        user_agent: str = "link-harvest/0.1.0",
        timeout_ms: int = 20000,
        retries: int = 2,
        concurrency: int | None = None,
        rate: float | None = None,
        header: Sequence[str] | Mapping[str, str] = (),
        auth: str | None = None,
        storage_state: str | PathLike[str] | None = None,
        hosts: Mapping[str, HostOptions] | None = None,
        insecure: bool = False,
        allow_host: Sequence[str] = (),
        render: Literal["auto", "always", "never"] = "auto",
        wait_for: str | None = None,
        settle_ms: int = 250,
        scroll: bool = False,
        click: str | None = None,
        max_rounds: int = 50,
        browser_path: str | PathLike[str] | None = None,
        max_page_bytes: int = 52428800,
        max_page_links: int = 500000,
        workers: int | None = None,
        cluster: str | None = None,
        log_level: Literal["silent", "error", "warn", "info", "debug"] = "warn",
        base_url: str | None = None,
        input_format: str | None = None,
        context_chars: int = 500,
        context: Literal["auto", "sentence", "block", "section"] = "auto",
        policy: Sequence[str | Callable[[LinkRecord], bool | str | None]]
        | Callable[[LinkRecord], bool | str | None] = (),
        within: str | None = None,
        internal_host: Sequence[str] = (),
        types: Sequence[str] = (),
        kept_only: bool = False,
        expect_anchor: Sequence[str] = (),
        expect_url: Sequence[str] = (),
        expect_region: Sequence[str] = (),
        min_links: int = 0,
        verify: bool = False,
        verify_host: Sequence[str] = (),
        via: Literal["anycrawler"] | None = None,
        via_url: str = "https://api.anycrawler.com",
    ) -> ExtractResult:
        """Returns the link records of the page at a URL. A page that cannot be fetched is a result that is not
                `ok`.

        Args:
            contract: What the kept records must hold, in addition to the expect_ keywords.
            total_timeout: Raise TotalTimeoutError after this many seconds.
            user_agent: The User-Agent header, also matched against robots.txt.
            timeout_ms: Time for one request, from sending it to its last byte.
            retries: Further attempts after a temporary failure.
            concurrency: Most connections to one host (default: 16 to the site, 4 to others).
            rate: Most requests a second to one host.
            header: A header for the origins that you typed.
            auth: Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).
            storage_state: Cookies and local storage of a signed-in browser, as Playwright saves them.
            hosts: By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.
            insecure: Accept any TLS certificate.
            allow_host: A host that may be reached although its address is private.
            render: When to run a page's scripts in a browser.
            wait_for: In a render, wait for this element instead of a quiet network.
            settle_ms: In a render, the last pause before the page is read.
            scroll: Render, and scroll until no new link appears.
            click: Render, and click this until no new link appears.
            max_rounds: Most rounds of `scroll` and `click` on one page.
            browser_path: The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).
            max_page_bytes: Largest page, file or sitemap, after decompression.
            max_page_links: Most records on one page.
            workers: Parsing processes; 1 parses in this one (default: by cores and size of the job).
            cluster: Parse on the Dask cluster with this scheduler.
            log_level: How much to log on stderr.
            base_url: Resolve relative links against this, whatever the page says.
            input_format: Read inputs as this (default: by type, extension and content).
            context_chars: Most characters in a context.
            context: The unit of text that each record has as its context.
            policy: A policy that marks records as rejected: a built-in name or a TOML file.
            within: Mark links outside this element as rejected.
            internal_host: Count links to this host as internal too, as in '*.example.com'.
            types: Record these types, or all of them (default: link).
            kept_only: Leave out the rejected records.
            expect_anchor: Contract: a kept anchor holds this, in any case.
            expect_url: Contract: a kept URL matches this.
            expect_region: Contract: a kept link stands in this region.
            min_links: Contract: at least this many records are kept.
            verify: Request each destination once, and add its response.
            verify_host: Verify, but only destinations on this host.
            via: Read URLs through this service (its key: ANYCRAWLER_API_KEY).
            via_url: The base URL of that service.
        """

    def extract_many(
        self,
        inputs: Iterable[str | PathLike[str] | tuple[str | bytes, str | None]] | str | PathLike[str] = (),
        *,
        contract: Contract | None = None,
        total_timeout: float | None = None,
        user_agent: str = "link-harvest/0.1.0",
        timeout_ms: int = 20000,
        retries: int = 2,
        concurrency: int | None = None,
        rate: float | None = None,
        header: Sequence[str] | Mapping[str, str] = (),
        auth: str | None = None,
        storage_state: str | PathLike[str] | None = None,
        hosts: Mapping[str, HostOptions] | None = None,
        insecure: bool = False,
        allow_host: Sequence[str] = (),
        render: Literal["auto", "always", "never"] = "auto",
        wait_for: str | None = None,
        settle_ms: int = 250,
        scroll: bool = False,
        click: str | None = None,
        max_rounds: int = 50,
        browser_path: str | PathLike[str] | None = None,
        max_page_bytes: int = 52428800,
        max_page_links: int = 500000,
        workers: int | None = None,
        cluster: str | None = None,
        log_level: Literal["silent", "error", "warn", "info", "debug"] = "warn",
        base_url: str | None = None,
        input_format: str | None = None,
        context_chars: int = 500,
        context: Literal["auto", "sentence", "block", "section"] = "auto",
        policy: Sequence[str | Callable[[LinkRecord], bool | str | None]]
        | Callable[[LinkRecord], bool | str | None] = (),
        within: str | None = None,
        internal_host: Sequence[str] = (),
        types: Sequence[str] = (),
        kept_only: bool = False,
        expect_anchor: Sequence[str] = (),
        expect_url: Sequence[str] = (),
        expect_region: Sequence[str] = (),
        min_links: int = 0,
        verify: bool = False,
        verify_host: Sequence[str] = (),
        via: Literal["anycrawler"] | None = None,
        via_url: str = "https://api.anycrawler.com",
        url: str | None = None,
        encoding: str | None = None,
        input_list: str | PathLike[str] | None = None,
    ) -> AsyncGenerator[ExtractResult]:
        """Yields a result for each page of the URLs, paths and (html, url) pairs, in order, failures included.

        Args:
            contract: What the kept records must hold, in addition to the expect_ keywords.
            total_timeout: Raise TotalTimeoutError after this many seconds.
            user_agent: The User-Agent header, also matched against robots.txt.
            timeout_ms: Time for one request, from sending it to its last byte.
            retries: Further attempts after a temporary failure.
            concurrency: Most connections to one host (default: 16 to the site, 4 to others).
            rate: Most requests a second to one host.
            header: A header for the origins that you typed.
            auth: Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).
            storage_state: Cookies and local storage of a signed-in browser, as Playwright saves them.
            hosts: By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.
            insecure: Accept any TLS certificate.
            allow_host: A host that may be reached although its address is private.
            render: When to run a page's scripts in a browser.
            wait_for: In a render, wait for this element instead of a quiet network.
            settle_ms: In a render, the last pause before the page is read.
            scroll: Render, and scroll until no new link appears.
            click: Render, and click this until no new link appears.
            max_rounds: Most rounds of `scroll` and `click` on one page.
            browser_path: The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).
            max_page_bytes: Largest page, file or sitemap, after decompression.
            max_page_links: Most records on one page.
            workers: Parsing processes; 1 parses in this one (default: by cores and size of the job).
            cluster: Parse on the Dask cluster with this scheduler.
            log_level: How much to log on stderr.
            base_url: Resolve relative links against this, whatever the page says.
            input_format: Read inputs as this (default: by type, extension and content).
            context_chars: Most characters in a context.
            context: The unit of text that each record has as its context.
            policy: A policy that marks records as rejected: a built-in name or a TOML file.
            within: Mark links outside this element as rejected.
            internal_host: Count links to this host as internal too, as in '*.example.com'.
            types: Record these types, or all of them (default: link).
            kept_only: Leave out the rejected records.
            expect_anchor: Contract: a kept anchor holds this, in any case.
            expect_url: Contract: a kept URL matches this.
            expect_region: Contract: a kept link stands in this region.
            min_links: Contract: at least this many records are kept.
            verify: Request each destination once, and add its response.
            verify_host: Verify, but only destinations on this host.
            via: Read URLs through this service (its key: ANYCRAWLER_API_KEY).
            via_url: The base URL of that service.
            url: The URL of a file, or of a folder's root.
            encoding: The encoding of files and bytes, whatever they declare.
            input_list: A file with more inputs, one a line.
        """

    async def citations(
        self,
        page: str | PathLike[str] | bytes,
        *,
        total_timeout: float | None = None,
        user_agent: str = "link-harvest/0.1.0",
        timeout_ms: int = 20000,
        retries: int = 2,
        concurrency: int | None = None,
        rate: float | None = None,
        header: Sequence[str] | Mapping[str, str] = (),
        auth: str | None = None,
        storage_state: str | PathLike[str] | None = None,
        hosts: Mapping[str, HostOptions] | None = None,
        insecure: bool = False,
        allow_host: Sequence[str] = (),
        render: Literal["auto", "always", "never"] = "auto",
        wait_for: str | None = None,
        settle_ms: int = 250,
        scroll: bool = False,
        click: str | None = None,
        max_rounds: int = 50,
        browser_path: str | PathLike[str] | None = None,
        max_page_bytes: int = 52428800,
        max_page_links: int = 500000,
        workers: int | None = None,
        cluster: str | None = None,
        log_level: Literal["silent", "error", "warn", "info", "debug"] = "warn",
        base_url: str | None = None,
        input_format: str | None = None,
        context_chars: int = 500,
        context: Literal["auto", "sentence", "block", "section"] = "auto",
        policy: Sequence[str | Callable[[LinkRecord], bool | str | None]]
        | Callable[[LinkRecord], bool | str | None] = (),
        within: str | None = None,
        internal_host: Sequence[str] = (),
        url: str | None = None,
        encoding: str | None = None,
        external_only: bool = False,
        query: str | None = None,
        top: int | None = None,
        verify: bool = False,
    ) -> CitationsResult:
        """Returns the sources that one page cites. `page` is a URL, a file's path, or the page's own text or
                bytes.

        Args:
            total_timeout: Raise TotalTimeoutError after this many seconds.
            user_agent: The User-Agent header, also matched against robots.txt.
            timeout_ms: Time for one request, from sending it to its last byte.
            retries: Further attempts after a temporary failure.
            concurrency: Most connections to one host (default: 16 to the site, 4 to others).
            rate: Most requests a second to one host.
            header: A header for the origins that you typed.
            auth: Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).
            storage_state: Cookies and local storage of a signed-in browser, as Playwright saves them.
            hosts: By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.
            insecure: Accept any TLS certificate.
            allow_host: A host that may be reached although its address is private.
            render: When to run a page's scripts in a browser.
            wait_for: In a render, wait for this element instead of a quiet network.
            settle_ms: In a render, the last pause before the page is read.
            scroll: Render, and scroll until no new link appears.
            click: Render, and click this until no new link appears.
            max_rounds: Most rounds of `scroll` and `click` on one page.
            browser_path: The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).
            max_page_bytes: Largest page, file or sitemap, after decompression.
            max_page_links: Most records on one page.
            workers: Parsing processes; 1 parses in this one (default: by cores and size of the job).
            cluster: Parse on the Dask cluster with this scheduler.
            log_level: How much to log on stderr.
            base_url: Resolve relative links against this, whatever the page says.
            input_format: Read inputs as this (default: by type, extension and content).
            context_chars: Most characters in a context.
            context: The unit of text that each record has as its context.
            policy: A policy that marks records as rejected: a built-in name or a TOML file.
            within: Mark links outside this element as rejected.
            internal_host: Count links to this host as internal too, as in '*.example.com'.
            url: The URL of a file, or of a folder's root.
            encoding: The encoding of files and bytes, whatever they declare.
            external_only: Leave out the links within the page's own site.
            query: Keep what has a word of this text, most relevant first.
            top: Keep only the first N, or with `query` the best N.
            verify: Request each source, and add its status, title and verdict.
        """

    def citations_many(
        self,
        inputs: Iterable[str | PathLike[str] | tuple[str | bytes, str | None]] | str | PathLike[str] = (),
        *,
        total_timeout: float | None = None,
        user_agent: str = "link-harvest/0.1.0",
        timeout_ms: int = 20000,
        retries: int = 2,
        concurrency: int | None = None,
        rate: float | None = None,
        header: Sequence[str] | Mapping[str, str] = (),
        auth: str | None = None,
        storage_state: str | PathLike[str] | None = None,
        hosts: Mapping[str, HostOptions] | None = None,
        insecure: bool = False,
        allow_host: Sequence[str] = (),
        render: Literal["auto", "always", "never"] = "auto",
        wait_for: str | None = None,
        settle_ms: int = 250,
        scroll: bool = False,
        click: str | None = None,
        max_rounds: int = 50,
        browser_path: str | PathLike[str] | None = None,
        max_page_bytes: int = 52428800,
        max_page_links: int = 500000,
        workers: int | None = None,
        cluster: str | None = None,
        log_level: Literal["silent", "error", "warn", "info", "debug"] = "warn",
        base_url: str | None = None,
        input_format: str | None = None,
        context_chars: int = 500,
        context: Literal["auto", "sentence", "block", "section"] = "auto",
        policy: Sequence[str | Callable[[LinkRecord], bool | str | None]]
        | Callable[[LinkRecord], bool | str | None] = (),
        within: str | None = None,
        internal_host: Sequence[str] = (),
        url: str | None = None,
        encoding: str | None = None,
        external_only: bool = False,
        query: str | None = None,
        top: int | None = None,
        verify: bool = False,
        input_list: str | PathLike[str] | None = None,
    ) -> AsyncGenerator[CitationsResult]:
        """Yields the citations of each page of the inputs, which are as for `extract_many`.

        Args:
            total_timeout: Raise TotalTimeoutError after this many seconds.
            user_agent: The User-Agent header, also matched against robots.txt.
            timeout_ms: Time for one request, from sending it to its last byte.
            retries: Further attempts after a temporary failure.
            concurrency: Most connections to one host (default: 16 to the site, 4 to others).
            rate: Most requests a second to one host.
            header: A header for the origins that you typed.
            auth: Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).
            storage_state: Cookies and local storage of a signed-in browser, as Playwright saves them.
            hosts: By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.
            insecure: Accept any TLS certificate.
            allow_host: A host that may be reached although its address is private.
            render: When to run a page's scripts in a browser.
            wait_for: In a render, wait for this element instead of a quiet network.
            settle_ms: In a render, the last pause before the page is read.
            scroll: Render, and scroll until no new link appears.
            click: Render, and click this until no new link appears.
            max_rounds: Most rounds of `scroll` and `click` on one page.
            browser_path: The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).
            max_page_bytes: Largest page, file or sitemap, after decompression.
            max_page_links: Most records on one page.
            workers: Parsing processes; 1 parses in this one (default: by cores and size of the job).
            cluster: Parse on the Dask cluster with this scheduler.
            log_level: How much to log on stderr.
            base_url: Resolve relative links against this, whatever the page says.
            input_format: Read inputs as this (default: by type, extension and content).
            context_chars: Most characters in a context.
            context: The unit of text that each record has as its context.
            policy: A policy that marks records as rejected: a built-in name or a TOML file.
            within: Mark links outside this element as rejected.
            internal_host: Count links to this host as internal too, as in '*.example.com'.
            url: The URL of a file, or of a folder's root.
            encoding: The encoding of files and bytes, whatever they declare.
            external_only: Leave out the links within the page's own site.
            query: Keep what has a word of this text, most relevant first.
            top: Keep only the first N, or with `query` the best N.
            verify: Request each source, and add its status, title and verdict.
            input_list: A file with more inputs, one a line.
        """

    async def extract_all_links(
        self,
        html: str | bytes,
        config: ResourceConfig | None = None,
        *,
        total_timeout: float | None = None,
        user_agent: str = "link-harvest/0.1.0",
        timeout_ms: int = 20000,
        retries: int = 2,
        concurrency: int | None = None,
        rate: float | None = None,
        header: Sequence[str] | Mapping[str, str] = (),
        auth: str | None = None,
        storage_state: str | PathLike[str] | None = None,
        hosts: Mapping[str, HostOptions] | None = None,
        insecure: bool = False,
        allow_host: Sequence[str] = (),
        render: Literal["auto", "always", "never"] = "auto",
        wait_for: str | None = None,
        settle_ms: int = 250,
        scroll: bool = False,
        click: str | None = None,
        max_rounds: int = 50,
        browser_path: str | PathLike[str] | None = None,
        max_page_bytes: int = 52428800,
        max_page_links: int = 500000,
        workers: int | None = None,
        cluster: str | None = None,
        log_level: Literal["silent", "error", "warn", "info", "debug"] = "warn",
        base_url: str | None = None,
        input_format: str | None = None,
        content_links: bool = True,
        external_links: bool = True,
        images: bool = True,
        videos: bool = True,
        audios: bool = True,
        css: bool = True,
        js: bool = True,
        icons: bool = True,
        resolve: bool = True,
        url: str | None = None,
        encoding: str | None = None,
    ) -> list[Resource]:
        """Returns one entry for each type and URL in a page given as HTML or Markdown, ascending by URL.

        Args:
            config: What to list. The keywords override it.
            total_timeout: Raise TotalTimeoutError after this many seconds.
            user_agent: The User-Agent header, also matched against robots.txt.
            timeout_ms: Time for one request, from sending it to its last byte.
            retries: Further attempts after a temporary failure.
            concurrency: Most connections to one host (default: 16 to the site, 4 to others).
            rate: Most requests a second to one host.
            header: A header for the origins that you typed.
            auth: Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).
            storage_state: Cookies and local storage of a signed-in browser, as Playwright saves them.
            hosts: By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.
            insecure: Accept any TLS certificate.
            allow_host: A host that may be reached although its address is private.
            render: When to run a page's scripts in a browser.
            wait_for: In a render, wait for this element instead of a quiet network.
            settle_ms: In a render, the last pause before the page is read.
            scroll: Render, and scroll until no new link appears.
            click: Render, and click this until no new link appears.
            max_rounds: Most rounds of `scroll` and `click` on one page.
            browser_path: The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).
            max_page_bytes: Largest page, file or sitemap, after decompression.
            max_page_links: Most records on one page.
            workers: Parsing processes; 1 parses in this one (default: by cores and size of the job).
            cluster: Parse on the Dask cluster with this scheduler.
            log_level: How much to log on stderr.
            base_url: Resolve relative links against this, whatever the page says.
            input_format: Read inputs as this (default: by type, extension and content).
            content_links: If false: leave out links within the site.
            external_links: If false: leave out links to other sites.
            images: If false: leave out images.
            videos: If false: leave out videos.
            audios: If false: leave out audio.
            css: If false: leave out stylesheets.
            js: If false: leave out scripts.
            icons: If false: leave out icons.
            resolve: If false: keep URLs as they are written.
            url: The URL of a file, or of a folder's root.
            encoding: The encoding of files and bytes, whatever they declare.
        """

    async def extract_all_links_from_file(
        self,
        path: str | PathLike[str],
        config: ResourceConfig | None = None,
        *,
        total_timeout: float | None = None,
        user_agent: str = "link-harvest/0.1.0",
        timeout_ms: int = 20000,
        retries: int = 2,
        concurrency: int | None = None,
        rate: float | None = None,
        header: Sequence[str] | Mapping[str, str] = (),
        auth: str | None = None,
        storage_state: str | PathLike[str] | None = None,
        hosts: Mapping[str, HostOptions] | None = None,
        insecure: bool = False,
        allow_host: Sequence[str] = (),
        render: Literal["auto", "always", "never"] = "auto",
        wait_for: str | None = None,
        settle_ms: int = 250,
        scroll: bool = False,
        click: str | None = None,
        max_rounds: int = 50,
        browser_path: str | PathLike[str] | None = None,
        max_page_bytes: int = 52428800,
        max_page_links: int = 500000,
        workers: int | None = None,
        cluster: str | None = None,
        log_level: Literal["silent", "error", "warn", "info", "debug"] = "warn",
        base_url: str | None = None,
        input_format: str | None = None,
        content_links: bool = True,
        external_links: bool = True,
        images: bool = True,
        videos: bool = True,
        audios: bool = True,
        css: bool = True,
        js: bool = True,
        icons: bool = True,
        resolve: bool = True,
        url: str | None = None,
        encoding: str | None = None,
    ) -> list[Resource]:
        """Returns one entry for each type and URL in a file. One that is missing or is no page is an InputError.

        Args:
            config: What to list. The keywords override it.
            total_timeout: Raise TotalTimeoutError after this many seconds.
            user_agent: The User-Agent header, also matched against robots.txt.
            timeout_ms: Time for one request, from sending it to its last byte.
            retries: Further attempts after a temporary failure.
            concurrency: Most connections to one host (default: 16 to the site, 4 to others).
            rate: Most requests a second to one host.
            header: A header for the origins that you typed.
            auth: Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).
            storage_state: Cookies and local storage of a signed-in browser, as Playwright saves them.
            hosts: By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.
            insecure: Accept any TLS certificate.
            allow_host: A host that may be reached although its address is private.
            render: When to run a page's scripts in a browser.
            wait_for: In a render, wait for this element instead of a quiet network.
            settle_ms: In a render, the last pause before the page is read.
            scroll: Render, and scroll until no new link appears.
            click: Render, and click this until no new link appears.
            max_rounds: Most rounds of `scroll` and `click` on one page.
            browser_path: The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).
            max_page_bytes: Largest page, file or sitemap, after decompression.
            max_page_links: Most records on one page.
            workers: Parsing processes; 1 parses in this one (default: by cores and size of the job).
            cluster: Parse on the Dask cluster with this scheduler.
            log_level: How much to log on stderr.
            base_url: Resolve relative links against this, whatever the page says.
            input_format: Read inputs as this (default: by type, extension and content).
            content_links: If false: leave out links within the site.
            external_links: If false: leave out links to other sites.
            images: If false: leave out images.
            videos: If false: leave out videos.
            audios: If false: leave out audio.
            css: If false: leave out stylesheets.
            js: If false: leave out scripts.
            icons: If false: leave out icons.
            resolve: If false: keep URLs as they are written.
            url: The URL of a file, or of a folder's root.
            encoding: The encoding of files and bytes, whatever they declare.
        """

    async def extract_all_links_from_url(
        self,
        url: str,
        config: ResourceConfig | None = None,
        *,
        total_timeout: float | None = None,
        user_agent: str = "link-harvest/0.1.0",
        timeout_ms: int = 20000,
        retries: int = 2,
        concurrency: int | None = None,
        rate: float | None = None,
        header: Sequence[str] | Mapping[str, str] = (),
        auth: str | None = None,
        storage_state: str | PathLike[str] | None = None,
        hosts: Mapping[str, HostOptions] | None = None,
        insecure: bool = False,
        allow_host: Sequence[str] = (),
        render: Literal["auto", "always", "never"] = "auto",
        wait_for: str | None = None,
        settle_ms: int = 250,
        scroll: bool = False,
        click: str | None = None,
        max_rounds: int = 50,
        browser_path: str | PathLike[str] | None = None,
        max_page_bytes: int = 52428800,
        max_page_links: int = 500000,
        workers: int | None = None,
        cluster: str | None = None,
        log_level: Literal["silent", "error", "warn", "info", "debug"] = "warn",
        base_url: str | None = None,
        input_format: str | None = None,
        content_links: bool = True,
        external_links: bool = True,
        images: bool = True,
        videos: bool = True,
        audios: bool = True,
        css: bool = True,
        js: bool = True,
        icons: bool = True,
        resolve: bool = True,
    ) -> list[Resource]:
        """Returns one entry for each type and URL in the page at a URL. One that gives no page is a StartError.

        Args:
            config: What to list. The keywords override it.
            total_timeout: Raise TotalTimeoutError after this many seconds.
            user_agent: The User-Agent header, also matched against robots.txt.
            timeout_ms: Time for one request, from sending it to its last byte.
            retries: Further attempts after a temporary failure.
            concurrency: Most connections to one host (default: 16 to the site, 4 to others).
            rate: Most requests a second to one host.
            header: A header for the origins that you typed.
            auth: Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).
            storage_state: Cookies and local storage of a signed-in browser, as Playwright saves them.
            hosts: By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.
            insecure: Accept any TLS certificate.
            allow_host: A host that may be reached although its address is private.
            render: When to run a page's scripts in a browser.
            wait_for: In a render, wait for this element instead of a quiet network.
            settle_ms: In a render, the last pause before the page is read.
            scroll: Render, and scroll until no new link appears.
            click: Render, and click this until no new link appears.
            max_rounds: Most rounds of `scroll` and `click` on one page.
            browser_path: The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).
            max_page_bytes: Largest page, file or sitemap, after decompression.
            max_page_links: Most records on one page.
            workers: Parsing processes; 1 parses in this one (default: by cores and size of the job).
            cluster: Parse on the Dask cluster with this scheduler.
            log_level: How much to log on stderr.
            base_url: Resolve relative links against this, whatever the page says.
            input_format: Read inputs as this (default: by type, extension and content).
            content_links: If false: leave out links within the site.
            external_links: If false: leave out links to other sites.
            images: If false: leave out images.
            videos: If false: leave out videos.
            audios: If false: leave out audio.
            css: If false: leave out stylesheets.
            js: If false: leave out scripts.
            icons: If false: leave out icons.
            resolve: If false: keep URLs as they are written.
        """

    async def review(
        self,
        inputs: Iterable[str | PathLike[str]] | str | PathLike[str] = (),
        *,
        total_timeout: float | None = None,
        user_agent: str = "link-harvest/0.1.0",
        timeout_ms: int = 20000,
        retries: int = 2,
        concurrency: int | None = None,
        rate: float | None = None,
        header: Sequence[str] | Mapping[str, str] = (),
        auth: str | None = None,
        storage_state: str | PathLike[str] | None = None,
        hosts: Mapping[str, HostOptions] | None = None,
        insecure: bool = False,
        allow_host: Sequence[str] = (),
        render: Literal["auto", "always", "never"] = "auto",
        wait_for: str | None = None,
        settle_ms: int = 250,
        scroll: bool = False,
        click: str | None = None,
        max_rounds: int = 50,
        browser_path: str | PathLike[str] | None = None,
        max_page_bytes: int = 52428800,
        max_page_links: int = 500000,
        workers: int | None = None,
        cluster: str | None = None,
        log_level: Literal["silent", "error", "warn", "info", "debug"] = "warn",
        base_url: str | None = None,
        input_format: str | None = None,
        policy: Sequence[str] = (),
        url: str | None = None,
        encoding: str | None = None,
        input_list: str | PathLike[str] | None = None,
        context_chars: int = 500,
        sample: int = 200,
        seed: int = 0,
    ) -> ReviewSheet:
        """Returns a seeded sample of the links in URLs, files and folders, each with its context in a random unit.

        Args:
            total_timeout: Raise TotalTimeoutError after this many seconds.
            user_agent: The User-Agent header, also matched against robots.txt.
            timeout_ms: Time for one request, from sending it to its last byte.
            retries: Further attempts after a temporary failure.
            concurrency: Most connections to one host (default: 16 to the site, 4 to others).
            rate: Most requests a second to one host.
            header: A header for the origins that you typed.
            auth: Basic authentication for the origins that you typed (or LINK_HARVEST_AUTH).
            storage_state: Cookies and local storage of a signed-in browser, as Playwright saves them.
            hosts: By host glob, a table of `header`, `accept`, `rate` and `concurrency` for those hosts.
            insecure: Accept any TLS certificate.
            allow_host: A host that may be reached although its address is private.
            render: When to run a page's scripts in a browser.
            wait_for: In a render, wait for this element instead of a quiet network.
            settle_ms: In a render, the last pause before the page is read.
            scroll: Render, and scroll until no new link appears.
            click: Render, and click this until no new link appears.
            max_rounds: Most rounds of `scroll` and `click` on one page.
            browser_path: The Chromium, Chrome or Edge to use (or LINK_HARVEST_BROWSER).
            max_page_bytes: Largest page, file or sitemap, after decompression.
            max_page_links: Most records on one page.
            workers: Parsing processes; 1 parses in this one (default: by cores and size of the job).
            cluster: Parse on the Dask cluster with this scheduler.
            log_level: How much to log on stderr.
            base_url: Resolve relative links against this, whatever the page says.
            input_format: Read inputs as this (default: by type, extension and content).
            policy: A policy that marks records as rejected: a built-in name or a TOML file.
            url: The URL of a file, or of a folder's root.
            encoding: The encoding of files and bytes, whatever they declare.
            input_list: A file with more inputs, one a line.
            context_chars: Most characters in a context.
            sample: How many links to put on the sheet.
            seed: Another number gives another sample.
        """

    async def score_review(self, path: str | PathLike[str]) -> ReviewScores:
        """Returns the scores of each unit of context in a review sheet that was filled in and saved as CSV."""
