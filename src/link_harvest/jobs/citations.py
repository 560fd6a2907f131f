"""Runs `citations`, which lists the sources that a page cites and the claims that it cites them for."""

import os
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Iterable, Mapping
from contextlib import aclosing
from typing import Any, Unpack, cast

from link_harvest.extraction.citations import CitationListing
from link_harvest.extraction.inputs.opening import Inputs, PagePair, one_page
from link_harvest.jobs.extract import link_extraction
from link_harvest.jobs.session import Session
from link_harvest.jobs.streams import only_result, page_stream, until_timeout
from link_harvest.model.citations import CitationsResult
from link_harvest.options.declaration import FilePath
from link_harvest.options.extracting import CitationManyOptions, CitationOptions, ExtractManyOptions
from link_harvest.options.resolving import only, resolve


async def citations(
    session: Session,
    page: FilePath | bytes,
    *,
    total_timeout: float | None = None,
    **options: Unpack[CitationOptions],
) -> CitationsResult:
    """Returns the sources that one page cites. `page` is a URL, a file's path, or the page's own text or bytes."""
    chosen = citation_options(session, options)
    source = one_page(session, page, chosen["url"], chosen["max_page_bytes"])
    return cast(CitationsResult, await only_result(citation_stream(session, [source], chosen), total_timeout))


async def citations_many(
    session: Session,
    inputs: Iterable[FilePath | PagePair] | AsyncIterable[FilePath | PagePair] | FilePath = (),
    *,
    total_timeout: float | None = None,
    **options: Unpack[CitationManyOptions],
) -> AsyncGenerator[CitationsResult, None]:
    """Yields the citations of each page of the inputs, which are as for `extract_many`."""
    several = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    stream = citation_stream(session, several, citation_options(session, options))
    async with aclosing(until_timeout(stream, total_timeout)) as results:
        async for result in results:
            yield result


def citation_options(session: Session, given: Mapping[str, object]) -> CitationManyOptions:
    return session.options(CitationManyOptions, given)


async def citation_stream(
    session: Session,
    inputs: Inputs,
    options: CitationManyOptions,
    pack: Callable[[CitationsResult], Any] | None = None,
) -> AsyncGenerator[Any, None]:
    """Yields the results, or what `pack` makes of each."""
    shared = only(ExtractManyOptions, options) | {"policy": options["policy"] or ["citations"]}
    extracting = resolve(ExtractManyOptions, shared)
    extraction = link_extraction(session, extracting)
    listing = CitationListing(extraction, options["external_only"], options["query"], options["top"], options["verify"])
    verifier = None
    if options["verify"]:
        from link_harvest.extraction.source_checks import SourceVerifier

        verifier = SourceVerifier(await session.parsers(options))
    stream = page_stream(session, inputs, extracting, listing, pack, verifier, extraction.policies.has_function)
    async with aclosing(stream) as results:
        async for result in results:
            yield result
