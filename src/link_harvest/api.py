"""Defines the public functions and clients. Written by scripts/signatures from jobs/: do not edit.

Each call imports its own job, so that a program does not wait for those that it does not use.
"""

from collections.abc import AsyncGenerator, AsyncIterable, Iterable, Iterator, Sequence
from contextlib import aclosing
from typing import TYPE_CHECKING, Unpack

from link_harvest.jobs.clients import AsyncRunner, BlockingRunner, iterate_once, run_once
from link_harvest.jobs.keywords import NoOptions, lists_keywords
from link_harvest.model.citations import CitationsResult
from link_harvest.model.outcomes import ProgressCallback
from link_harvest.model.pages import Contract, ExtractResult
from link_harvest.model.resources import Resource, ResourceConfig
from link_harvest.model.reviews import ReviewScores
from link_harvest.options.checking import CheckOptions
from link_harvest.options.comparing import ChangesOptions, CompareOptions
from link_harvest.options.crawling import CrawlOptions, ViewOptions
from link_harvest.options.declaration import FilePath
from link_harvest.options.extracting import (
    CitationManyOptions,
    CitationOptions,
    ExtractManyOptions,
    ExtractOptions,
    ExtractUrlOptions,
    ResourceOptions,
    ResourceUrlOptions,
)
from link_harvest.options.reviewing import ReviewOptions
from link_harvest.options.shared import ClientOptions
from link_harvest.options.signing_in import LoginOptions

if TYPE_CHECKING:
    from link_harvest.jobs.results.changes import ChangesResult
    from link_harvest.jobs.results.check import CheckResult
    from link_harvest.jobs.results.compare import CompareResult
    from link_harvest.jobs.results.review import ReviewSheet
    from link_harvest.jobs.results.run import Run


@lists_keywords
def harvest(
    site: FilePath | Sequence[FilePath] | None = None,
    *,
    total_timeout: float | None = None,
    progress: ProgressCallback | None = None,
    **options: Unpack[CrawlOptions],
) -> "Run":
    """Crawls a site or a folder from `site` or `start`. The keywords are the flags of `link-harvest crawl`."""
    from link_harvest.jobs.crawl import harvest

    return run_once(
        CrawlOptions, lambda session: harvest(session, site, total_timeout=total_timeout, progress=progress, **options)
    )


@lists_keywords
def open_run(path: FilePath, *, total_timeout: float | None = None, **options: Unpack[ViewOptions]) -> "Run":
    """Opens a run file, to read it with no network. The keywords are the flags of `link-harvest export`."""
    from link_harvest.jobs.crawl import open_run

    return run_once(
        ViewOptions, lambda session: open_run(session, path, total_timeout=total_timeout, **options), network=False
    )


@lists_keywords
def check(
    target: "FilePath | Sequence[FilePath] | Run",
    *,
    baseline_text: str | None = None,
    total_timeout: float | None = None,
    progress: ProgressCallback | None = None,
    **options: Unpack[CheckOptions],
) -> "CheckResult":
    """Checks URLs, folders and files, or a run. The keywords are the flags of `link-harvest check`."""
    from link_harvest.jobs.check import check

    return run_once(
        CheckOptions,
        lambda session: check(
            session, target, baseline_text=baseline_text, total_timeout=total_timeout, progress=progress, **options
        ),
    )


@lists_keywords
def compare(
    old: "FilePath | Run",
    new: "FilePath | Run",
    *,
    redirect_map_text: str | None = None,
    urls_text: str | None = None,
    total_timeout: float | None = None,
    progress: ProgressCallback | None = None,
    **options: Unpack[CompareOptions],
) -> "CompareResult":
    """Compares two URLs, folders or runs. The keywords are the flags of `link-harvest compare`."""
    from link_harvest.jobs.compare import compare

    return run_once(
        CompareOptions,
        lambda session: compare(
            session,
            old,
            new,
            redirect_map_text=redirect_map_text,
            urls_text=urls_text,
            total_timeout=total_timeout,
            progress=progress,
            **options,
        ),
    )


@lists_keywords
def changes(
    old: "FilePath | Run",
    new: "FilePath | Run",
    *,
    total_timeout: float | None = None,
    progress: ProgressCallback | None = None,
    **options: Unpack[ChangesOptions],
) -> "ChangesResult":
    """Says what differs between two URLs, folders or runs of one site. The keywords are the command's flags."""
    from link_harvest.jobs.changes import changes

    return run_once(
        ChangesOptions,
        lambda session: changes(session, old, new, total_timeout=total_timeout, progress=progress, **options),
    )


@lists_keywords
def extract(
    html: str | bytes,
    *,
    contract: Contract | None = None,
    total_timeout: float | None = None,
    **options: Unpack[ExtractOptions],
) -> ExtractResult:
    """Returns the link records of a page given as HTML, Markdown or PDF. `url` is the page's own URL."""
    from link_harvest.jobs.extract import extract

    return run_once(
        ExtractOptions,
        lambda session: extract(session, html, contract=contract, total_timeout=total_timeout, **options),
        network=False,
    )


@lists_keywords
def extract_file(
    path: FilePath,
    *,
    contract: Contract | None = None,
    total_timeout: float | None = None,
    **options: Unpack[ExtractOptions],
) -> ExtractResult:
    """Returns the link records of a file, gzipped or not. A path that names no single page is an InputError."""
    from link_harvest.jobs.extract import extract_file

    return run_once(
        ExtractOptions,
        lambda session: extract_file(session, path, contract=contract, total_timeout=total_timeout, **options),
        network=False,
    )


@lists_keywords
def extract_url(
    url: str,
    *,
    contract: Contract | None = None,
    total_timeout: float | None = None,
    **options: Unpack[ExtractUrlOptions],
) -> ExtractResult:
    """Returns the link records of the page at a URL. A page that cannot be fetched is a result that is not `ok`."""
    from link_harvest.jobs.extract import extract_url

    return run_once(
        ExtractUrlOptions,
        lambda session: extract_url(session, url, contract=contract, total_timeout=total_timeout, **options),
    )


@lists_keywords
def extract_many(
    inputs: Iterable[FilePath | tuple[str | bytes, str | None]]
    | AsyncIterable[FilePath | tuple[str | bytes, str | None]]
    | FilePath = (),
    *,
    contract: Contract | None = None,
    total_timeout: float | None = None,
    **options: Unpack[ExtractManyOptions],
) -> Iterator[ExtractResult]:
    """Yields a result for each page of the URLs, paths and (html, url) pairs, in order, failures included."""
    from link_harvest.jobs.extract import extract_many

    return iterate_once(
        ExtractManyOptions,
        lambda session: extract_many(session, inputs, contract=contract, total_timeout=total_timeout, **options),
    )


@lists_keywords
def citations(
    page: FilePath | bytes, *, total_timeout: float | None = None, **options: Unpack[CitationOptions]
) -> CitationsResult:
    """Returns the sources that one page cites. `page` is a URL, a file's path, or the page's own text or bytes."""
    from link_harvest.jobs.citations import citations

    return run_once(CitationOptions, lambda session: citations(session, page, total_timeout=total_timeout, **options))


@lists_keywords
def citations_many(
    inputs: Iterable[FilePath | tuple[str | bytes, str | None]]
    | AsyncIterable[FilePath | tuple[str | bytes, str | None]]
    | FilePath = (),
    *,
    total_timeout: float | None = None,
    **options: Unpack[CitationManyOptions],
) -> Iterator[CitationsResult]:
    """Yields the citations of each page of the inputs, which are as for `extract_many`."""
    from link_harvest.jobs.citations import citations_many

    return iterate_once(
        CitationManyOptions, lambda session: citations_many(session, inputs, total_timeout=total_timeout, **options)
    )


@lists_keywords
def extract_all_links(
    html: str | bytes,
    config: ResourceConfig | None = None,
    *,
    total_timeout: float | None = None,
    **options: Unpack[ResourceOptions],
) -> list[Resource]:
    """Returns one entry for each type and URL in a page given as HTML or Markdown, ascending by URL."""
    from link_harvest.jobs.resources import extract_all_links

    return run_once(
        ResourceOptions,
        lambda session: extract_all_links(session, html, config, total_timeout=total_timeout, **options),
        network=False,
    )


@lists_keywords
def extract_all_links_from_file(
    path: FilePath,
    config: ResourceConfig | None = None,
    *,
    total_timeout: float | None = None,
    **options: Unpack[ResourceOptions],
) -> list[Resource]:
    """Returns one entry for each type and URL in a file. One that is missing or is no page is an InputError."""
    from link_harvest.jobs.resources import extract_all_links_from_file

    return run_once(
        ResourceOptions,
        lambda session: extract_all_links_from_file(session, path, config, total_timeout=total_timeout, **options),
        network=False,
    )


@lists_keywords
def extract_all_links_from_url(
    url: str,
    config: ResourceConfig | None = None,
    *,
    total_timeout: float | None = None,
    **options: Unpack[ResourceUrlOptions],
) -> list[Resource]:
    """Returns one entry for each type and URL in the page at a URL. One that gives no page is a StartError."""
    from link_harvest.jobs.resources import extract_all_links_from_url

    return run_once(
        ResourceUrlOptions,
        lambda session: extract_all_links_from_url(session, url, config, total_timeout=total_timeout, **options),
    )


@lists_keywords
def review(
    inputs: Iterable[FilePath] | FilePath = (), *, total_timeout: float | None = None, **options: Unpack[ReviewOptions]
) -> "ReviewSheet":
    """Returns a seeded sample of the links in URLs, files and folders, each with its context in a random unit."""
    from link_harvest.jobs.review import review

    return run_once(ReviewOptions, lambda session: review(session, inputs, total_timeout=total_timeout, **options))


def score_review(path: FilePath) -> ReviewScores:
    """Returns the scores of each unit of context in a review sheet that was filled in and saved as CSV."""
    from link_harvest.jobs.review import score_review

    return run_once(NoOptions, lambda session: score_review(session, path), network=False)


@lists_keywords
def login(url: str, **options: Unpack[LoginOptions]) -> None:
    """Opens a browser for a person to sign in, and saves its state when they press Enter or close the window."""
    from link_harvest.jobs.login import login

    return run_once(LoginOptions, lambda session: login(session, url, **options))


class Client(BlockingRunner):
    """Runs the jobs as blocking calls that share connections, workers and a browser."""

    @lists_keywords
    def __init__(self, /, **options: Unpack[ClientOptions]) -> None:
        """Takes the defaults for the client's calls."""
        super().__init__(options)

    @lists_keywords
    def harvest(
        self,
        /,
        site: FilePath | Sequence[FilePath] | None = None,
        *,
        total_timeout: float | None = None,
        progress: ProgressCallback | None = None,
        **options: Unpack[CrawlOptions],
    ) -> "Run":
        """Crawls a site or a folder from `site` or `start`. The keywords are the flags of `link-harvest crawl`."""
        from link_harvest.jobs.crawl import harvest

        return self._wait(
            CrawlOptions,
            lambda session: harvest(session, site, total_timeout=total_timeout, progress=progress, **options),
            total_timeout,
        )

    @lists_keywords
    def open_run(
        self, /, path: FilePath, *, total_timeout: float | None = None, **options: Unpack[ViewOptions]
    ) -> "Run":
        """Opens a run file, to read it with no network. The keywords are the flags of `link-harvest export`."""
        from link_harvest.jobs.crawl import open_run

        return self._wait(
            ViewOptions, lambda session: open_run(session, path, total_timeout=total_timeout, **options), total_timeout
        )

    @lists_keywords
    def check(
        self,
        /,
        target: "FilePath | Sequence[FilePath] | Run",
        *,
        baseline_text: str | None = None,
        total_timeout: float | None = None,
        progress: ProgressCallback | None = None,
        **options: Unpack[CheckOptions],
    ) -> "CheckResult":
        """Checks URLs, folders and files, or a run. The keywords are the flags of `link-harvest check`."""
        from link_harvest.jobs.check import check

        return self._wait(
            CheckOptions,
            lambda session: check(
                session, target, baseline_text=baseline_text, total_timeout=total_timeout, progress=progress, **options
            ),
            total_timeout,
        )

    @lists_keywords
    def compare(
        self,
        /,
        old: "FilePath | Run",
        new: "FilePath | Run",
        *,
        redirect_map_text: str | None = None,
        urls_text: str | None = None,
        total_timeout: float | None = None,
        progress: ProgressCallback | None = None,
        **options: Unpack[CompareOptions],
    ) -> "CompareResult":
        """Compares two URLs, folders or runs. The keywords are the flags of `link-harvest compare`."""
        from link_harvest.jobs.compare import compare

        return self._wait(
            CompareOptions,
            lambda session: compare(
                session,
                old,
                new,
                redirect_map_text=redirect_map_text,
                urls_text=urls_text,
                total_timeout=total_timeout,
                progress=progress,
                **options,
            ),
            total_timeout,
        )

    @lists_keywords
    def changes(
        self,
        /,
        old: "FilePath | Run",
        new: "FilePath | Run",
        *,
        total_timeout: float | None = None,
        progress: ProgressCallback | None = None,
        **options: Unpack[ChangesOptions],
    ) -> "ChangesResult":
        """Says what differs between two URLs, folders or runs of one site. The keywords are the command's flags."""
        from link_harvest.jobs.changes import changes

        return self._wait(
            ChangesOptions,
            lambda session: changes(session, old, new, total_timeout=total_timeout, progress=progress, **options),
            total_timeout,
        )

    @lists_keywords
    def extract(
        self,
        /,
        html: str | bytes,
        *,
        contract: Contract | None = None,
        total_timeout: float | None = None,
        **options: Unpack[ExtractOptions],
    ) -> ExtractResult:
        """Returns the link records of a page given as HTML, Markdown or PDF. `url` is the page's own URL."""
        from link_harvest.jobs.extract import extract

        return self._wait(
            ExtractOptions,
            lambda session: extract(session, html, contract=contract, total_timeout=total_timeout, **options),
            total_timeout,
        )

    @lists_keywords
    def extract_file(
        self,
        /,
        path: FilePath,
        *,
        contract: Contract | None = None,
        total_timeout: float | None = None,
        **options: Unpack[ExtractOptions],
    ) -> ExtractResult:
        """Returns the link records of a file, gzipped or not. A path that names no single page is an InputError."""
        from link_harvest.jobs.extract import extract_file

        return self._wait(
            ExtractOptions,
            lambda session: extract_file(session, path, contract=contract, total_timeout=total_timeout, **options),
            total_timeout,
        )

    @lists_keywords
    def extract_url(
        self,
        /,
        url: str,
        *,
        contract: Contract | None = None,
        total_timeout: float | None = None,
        **options: Unpack[ExtractUrlOptions],
    ) -> ExtractResult:
        """Returns the link records of the page at a URL. A page that cannot be fetched is a result that is not `ok`."""
        from link_harvest.jobs.extract import extract_url

        return self._wait(
            ExtractUrlOptions,
            lambda session: extract_url(session, url, contract=contract, total_timeout=total_timeout, **options),
            total_timeout,
        )

    @lists_keywords
    def extract_many(
        self,
        /,
        inputs: Iterable[FilePath | tuple[str | bytes, str | None]]
        | AsyncIterable[FilePath | tuple[str | bytes, str | None]]
        | FilePath = (),
        *,
        contract: Contract | None = None,
        total_timeout: float | None = None,
        **options: Unpack[ExtractManyOptions],
    ) -> Iterator[ExtractResult]:
        """Yields a result for each page of the URLs, paths and (html, url) pairs, in order, failures included."""
        from link_harvest.jobs.extract import extract_many

        return self._iterate(
            ExtractManyOptions,
            lambda session: extract_many(session, inputs, contract=contract, total_timeout=total_timeout, **options),
        )

    @lists_keywords
    def citations(
        self, /, page: FilePath | bytes, *, total_timeout: float | None = None, **options: Unpack[CitationOptions]
    ) -> CitationsResult:
        """Returns the sources that one page cites. `page` is a URL, a file's path, or the page's own text or bytes."""
        from link_harvest.jobs.citations import citations

        return self._wait(
            CitationOptions,
            lambda session: citations(session, page, total_timeout=total_timeout, **options),
            total_timeout,
        )

    @lists_keywords
    def citations_many(
        self,
        /,
        inputs: Iterable[FilePath | tuple[str | bytes, str | None]]
        | AsyncIterable[FilePath | tuple[str | bytes, str | None]]
        | FilePath = (),
        *,
        total_timeout: float | None = None,
        **options: Unpack[CitationManyOptions],
    ) -> Iterator[CitationsResult]:
        """Yields the citations of each page of the inputs, which are as for `extract_many`."""
        from link_harvest.jobs.citations import citations_many

        return self._iterate(
            CitationManyOptions, lambda session: citations_many(session, inputs, total_timeout=total_timeout, **options)
        )

    @lists_keywords
    def extract_all_links(
        self,
        /,
        html: str | bytes,
        config: ResourceConfig | None = None,
        *,
        total_timeout: float | None = None,
        **options: Unpack[ResourceOptions],
    ) -> list[Resource]:
        """Returns one entry for each type and URL in a page given as HTML or Markdown, ascending by URL."""
        from link_harvest.jobs.resources import extract_all_links

        return self._wait(
            ResourceOptions,
            lambda session: extract_all_links(session, html, config, total_timeout=total_timeout, **options),
            total_timeout,
        )

    @lists_keywords
    def extract_all_links_from_file(
        self,
        /,
        path: FilePath,
        config: ResourceConfig | None = None,
        *,
        total_timeout: float | None = None,
        **options: Unpack[ResourceOptions],
    ) -> list[Resource]:
        """Returns one entry for each type and URL in a file. One that is missing or is no page is an InputError."""
        from link_harvest.jobs.resources import extract_all_links_from_file

        return self._wait(
            ResourceOptions,
            lambda session: extract_all_links_from_file(session, path, config, total_timeout=total_timeout, **options),
            total_timeout,
        )

    @lists_keywords
    def extract_all_links_from_url(
        self,
        /,
        url: str,
        config: ResourceConfig | None = None,
        *,
        total_timeout: float | None = None,
        **options: Unpack[ResourceUrlOptions],
    ) -> list[Resource]:
        """Returns one entry for each type and URL in the page at a URL. One that gives no page is a StartError."""
        from link_harvest.jobs.resources import extract_all_links_from_url

        return self._wait(
            ResourceUrlOptions,
            lambda session: extract_all_links_from_url(session, url, config, total_timeout=total_timeout, **options),
            total_timeout,
        )

    @lists_keywords
    def review(
        self,
        /,
        inputs: Iterable[FilePath] | FilePath = (),
        *,
        total_timeout: float | None = None,
        **options: Unpack[ReviewOptions],
    ) -> "ReviewSheet":
        """Returns a seeded sample of the links in URLs, files and folders, each with its context in a random unit."""
        from link_harvest.jobs.review import review

        return self._wait(
            ReviewOptions,
            lambda session: review(session, inputs, total_timeout=total_timeout, **options),
            total_timeout,
        )

    def score_review(self, /, path: FilePath) -> ReviewScores:
        """Returns the scores of each unit of context in a review sheet that was filled in and saved as CSV."""
        from link_harvest.jobs.review import score_review

        return self._wait(NoOptions, lambda session: score_review(session, path))

    @lists_keywords
    def login(self, /, url: str, **options: Unpack[LoginOptions]) -> None:
        """Opens a browser for a person to sign in, and saves its state when they press Enter or close the window."""
        from link_harvest.jobs.login import login

        return self._wait(LoginOptions, lambda session: login(session, url, **options))


class AsyncClient(AsyncRunner):
    """Runs the jobs as coroutines that share connections, workers and a browser."""

    @lists_keywords
    def __init__(self, /, **options: Unpack[ClientOptions]) -> None:
        """Takes the defaults for the client's calls."""
        super().__init__(options)

    @lists_keywords
    async def harvest(
        self,
        /,
        site: FilePath | Sequence[FilePath] | None = None,
        *,
        total_timeout: float | None = None,
        progress: ProgressCallback | None = None,
        **options: Unpack[CrawlOptions],
    ) -> "Run":
        """Crawls a site or a folder from `site` or `start`. The keywords are the flags of `link-harvest crawl`."""
        from link_harvest.jobs.crawl import harvest

        return await self._run(
            CrawlOptions,
            lambda session: harvest(session, site, total_timeout=total_timeout, progress=progress, **options),
        )

    @lists_keywords
    async def open_run(
        self, /, path: FilePath, *, total_timeout: float | None = None, **options: Unpack[ViewOptions]
    ) -> "Run":
        """Opens a run file, to read it with no network. The keywords are the flags of `link-harvest export`."""
        from link_harvest.jobs.crawl import open_run

        return await self._run(
            ViewOptions, lambda session: open_run(session, path, total_timeout=total_timeout, **options)
        )

    @lists_keywords
    async def check(
        self,
        /,
        target: "FilePath | Sequence[FilePath] | Run",
        *,
        baseline_text: str | None = None,
        total_timeout: float | None = None,
        progress: ProgressCallback | None = None,
        **options: Unpack[CheckOptions],
    ) -> "CheckResult":
        """Checks URLs, folders and files, or a run. The keywords are the flags of `link-harvest check`."""
        from link_harvest.jobs.check import check

        return await self._run(
            CheckOptions,
            lambda session: check(
                session, target, baseline_text=baseline_text, total_timeout=total_timeout, progress=progress, **options
            ),
        )

    @lists_keywords
    async def compare(
        self,
        /,
        old: "FilePath | Run",
        new: "FilePath | Run",
        *,
        redirect_map_text: str | None = None,
        urls_text: str | None = None,
        total_timeout: float | None = None,
        progress: ProgressCallback | None = None,
        **options: Unpack[CompareOptions],
    ) -> "CompareResult":
        """Compares two URLs, folders or runs. The keywords are the flags of `link-harvest compare`."""
        from link_harvest.jobs.compare import compare

        return await self._run(
            CompareOptions,
            lambda session: compare(
                session,
                old,
                new,
                redirect_map_text=redirect_map_text,
                urls_text=urls_text,
                total_timeout=total_timeout,
                progress=progress,
                **options,
            ),
        )

    @lists_keywords
    async def changes(
        self,
        /,
        old: "FilePath | Run",
        new: "FilePath | Run",
        *,
        total_timeout: float | None = None,
        progress: ProgressCallback | None = None,
        **options: Unpack[ChangesOptions],
    ) -> "ChangesResult":
        """Says what differs between two URLs, folders or runs of one site. The keywords are the command's flags."""
        from link_harvest.jobs.changes import changes

        return await self._run(
            ChangesOptions,
            lambda session: changes(session, old, new, total_timeout=total_timeout, progress=progress, **options),
        )

    @lists_keywords
    async def extract(
        self,
        /,
        html: str | bytes,
        *,
        contract: Contract | None = None,
        total_timeout: float | None = None,
        **options: Unpack[ExtractOptions],
    ) -> ExtractResult:
        """Returns the link records of a page given as HTML, Markdown or PDF. `url` is the page's own URL."""
        from link_harvest.jobs.extract import extract

        return await self._run(
            ExtractOptions,
            lambda session: extract(session, html, contract=contract, total_timeout=total_timeout, **options),
        )

    @lists_keywords
    async def extract_file(
        self,
        /,
        path: FilePath,
        *,
        contract: Contract | None = None,
        total_timeout: float | None = None,
        **options: Unpack[ExtractOptions],
    ) -> ExtractResult:
        """Returns the link records of a file, gzipped or not. A path that names no single page is an InputError."""
        from link_harvest.jobs.extract import extract_file

        return await self._run(
            ExtractOptions,
            lambda session: extract_file(session, path, contract=contract, total_timeout=total_timeout, **options),
        )

    @lists_keywords
    async def extract_url(
        self,
        /,
        url: str,
        *,
        contract: Contract | None = None,
        total_timeout: float | None = None,
        **options: Unpack[ExtractUrlOptions],
    ) -> ExtractResult:
        """Returns the link records of the page at a URL. A page that cannot be fetched is a result that is not `ok`."""
        from link_harvest.jobs.extract import extract_url

        return await self._run(
            ExtractUrlOptions,
            lambda session: extract_url(session, url, contract=contract, total_timeout=total_timeout, **options),
        )

    @lists_keywords
    async def extract_many(
        self,
        /,
        inputs: Iterable[FilePath | tuple[str | bytes, str | None]]
        | AsyncIterable[FilePath | tuple[str | bytes, str | None]]
        | FilePath = (),
        *,
        contract: Contract | None = None,
        total_timeout: float | None = None,
        **options: Unpack[ExtractManyOptions],
    ) -> AsyncGenerator[ExtractResult, None]:
        """Yields a result for each page of the URLs, paths and (html, url) pairs, in order, failures included."""
        from link_harvest.jobs.extract import extract_many

        async with aclosing(
            self._stream(
                ExtractManyOptions,
                lambda session: extract_many(
                    session, inputs, contract=contract, total_timeout=total_timeout, **options
                ),
            )
        ) as results:
            async for result in results:
                yield result

    @lists_keywords
    async def citations(
        self, /, page: FilePath | bytes, *, total_timeout: float | None = None, **options: Unpack[CitationOptions]
    ) -> CitationsResult:
        """Returns the sources that one page cites. `page` is a URL, a file's path, or the page's own text or bytes."""
        from link_harvest.jobs.citations import citations

        return await self._run(
            CitationOptions, lambda session: citations(session, page, total_timeout=total_timeout, **options)
        )

    @lists_keywords
    async def citations_many(
        self,
        /,
        inputs: Iterable[FilePath | tuple[str | bytes, str | None]]
        | AsyncIterable[FilePath | tuple[str | bytes, str | None]]
        | FilePath = (),
        *,
        total_timeout: float | None = None,
        **options: Unpack[CitationManyOptions],
    ) -> AsyncGenerator[CitationsResult, None]:
        """Yields the citations of each page of the inputs, which are as for `extract_many`."""
        from link_harvest.jobs.citations import citations_many

        async with aclosing(
            self._stream(
                CitationManyOptions,
                lambda session: citations_many(session, inputs, total_timeout=total_timeout, **options),
            )
        ) as results:
            async for result in results:
                yield result

    @lists_keywords
    async def extract_all_links(
        self,
        /,
        html: str | bytes,
        config: ResourceConfig | None = None,
        *,
        total_timeout: float | None = None,
        **options: Unpack[ResourceOptions],
    ) -> list[Resource]:
        """Returns one entry for each type and URL in a page given as HTML or Markdown, ascending by URL."""
        from link_harvest.jobs.resources import extract_all_links

        return await self._run(
            ResourceOptions,
            lambda session: extract_all_links(session, html, config, total_timeout=total_timeout, **options),
        )

    @lists_keywords
    async def extract_all_links_from_file(
        self,
        /,
        path: FilePath,
        config: ResourceConfig | None = None,
        *,
        total_timeout: float | None = None,
        **options: Unpack[ResourceOptions],
    ) -> list[Resource]:
        """Returns one entry for each type and URL in a file. One that is missing or is no page is an InputError."""
        from link_harvest.jobs.resources import extract_all_links_from_file

        return await self._run(
            ResourceOptions,
            lambda session: extract_all_links_from_file(session, path, config, total_timeout=total_timeout, **options),
        )

    @lists_keywords
    async def extract_all_links_from_url(
        self,
        /,
        url: str,
        config: ResourceConfig | None = None,
        *,
        total_timeout: float | None = None,
        **options: Unpack[ResourceUrlOptions],
    ) -> list[Resource]:
        """Returns one entry for each type and URL in the page at a URL. One that gives no page is a StartError."""
        from link_harvest.jobs.resources import extract_all_links_from_url

        return await self._run(
            ResourceUrlOptions,
            lambda session: extract_all_links_from_url(session, url, config, total_timeout=total_timeout, **options),
        )

    @lists_keywords
    async def review(
        self,
        /,
        inputs: Iterable[FilePath] | FilePath = (),
        *,
        total_timeout: float | None = None,
        **options: Unpack[ReviewOptions],
    ) -> "ReviewSheet":
        """Returns a seeded sample of the links in URLs, files and folders, each with its context in a random unit."""
        from link_harvest.jobs.review import review

        return await self._run(
            ReviewOptions, lambda session: review(session, inputs, total_timeout=total_timeout, **options)
        )

    async def score_review(self, /, path: FilePath) -> ReviewScores:
        """Returns the scores of each unit of context in a review sheet that was filled in and saved as CSV."""
        from link_harvest.jobs.review import score_review

        return await self._run(NoOptions, lambda session: score_review(session, path))

    @lists_keywords
    async def login(self, /, url: str, **options: Unpack[LoginOptions]) -> None:
        """Opens a browser for a person to sign in, and saves its state when they press Enter or close the window."""
        from link_harvest.jobs.login import login

        return await self._run(LoginOptions, lambda session: login(session, url, **options))
