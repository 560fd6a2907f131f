"""Runs `extract`, which lists the links on a page and why each is there."""

import os
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Iterable, Mapping
from contextlib import aclosing
from typing import Any, Unpack, cast

from msgspec.structs import asdict

from link_harvest.errors import UsageError
from link_harvest.extraction.inputs.opening import Inputs, PagePair, given_page, one_file, one_url
from link_harvest.extraction.links import LinkExtraction
from link_harvest.jobs.session import Session
from link_harvest.jobs.streams import only_result, page_stream, reader_for, until_timeout
from link_harvest.model.pages import Contract, ExtractResult
from link_harvest.model.records import LINK_TYPES, LinkType, PolicyFunction
from link_harvest.options.context import parse_settings
from link_harvest.options.declaration import FilePath
from link_harvest.options.extracting import ExtractManyOptions, ExtractOptions, ExtractUrlOptions, type_names, verifies
from link_harvest.page.policies import load_policies
from link_harvest.page.reader import check_selector


async def extract(
    session: Session,
    html: str | bytes,
    *,
    contract: Contract | None = None,
    total_timeout: float | None = None,
    **options: Unpack[ExtractOptions],
) -> ExtractResult:
    """Returns the link records of a page given as HTML, Markdown or PDF. `url` is the page's own URL."""
    chosen = extract_options(session, options, contract)
    page = given_page(html, chosen["url"], chosen["input_format"], chosen["max_page_bytes"])
    return cast(ExtractResult, await only_result(extract_stream(session, [page], chosen), total_timeout))


async def extract_file(
    session: Session,
    path: FilePath,
    *,
    contract: Contract | None = None,
    total_timeout: float | None = None,
    **options: Unpack[ExtractOptions],
) -> ExtractResult:
    """Returns the link records of a file, gzipped or not. A path that names no single page is an InputError."""
    chosen = extract_options(session, options, contract)
    file = one_file(session, path, chosen["url"], chosen["max_page_bytes"])
    return cast(ExtractResult, await only_result(extract_stream(session, [file], chosen), total_timeout))


async def extract_url(
    session: Session,
    url: str,
    *,
    contract: Contract | None = None,
    total_timeout: float | None = None,
    **options: Unpack[ExtractUrlOptions],
) -> ExtractResult:
    """Returns the link records of the page at a URL. A page that cannot be fetched is a result that is not `ok`."""
    chosen = extract_options(session, options, contract)
    return cast(ExtractResult, await only_result(extract_stream(session, [one_url(url)], chosen), total_timeout))


async def extract_many(
    session: Session,
    inputs: Iterable[FilePath | PagePair] | AsyncIterable[FilePath | PagePair] | FilePath = (),
    *,
    contract: Contract | None = None,
    total_timeout: float | None = None,
    **options: Unpack[ExtractManyOptions],
) -> AsyncGenerator[ExtractResult, None]:
    """Yields a result for each page of the URLs, paths and (html, url) pairs, in order, failures included."""
    chosen = extract_options(session, options, contract)
    several = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    async with aclosing(until_timeout(extract_stream(session, several, chosen), total_timeout)) as results:
        async for result in results:
            yield result


def extract_options(
    session: Session, given: Mapping[str, object], contract: Contract | None = None
) -> ExtractManyOptions:
    """A `contract` adds to what the keywords expect."""
    options = session.options(ExtractManyOptions, given)
    if contract is None:
        return options
    if not isinstance(contract, Contract):
        raise UsageError('contract must be a Contract, as in Contract(expect_anchor=["API reference"]).')
    more = session.options(ExtractManyOptions, asdict(contract))
    options["expect_anchor"] = [*options["expect_anchor"], *more["expect_anchor"]]
    options["expect_url"] = [*options["expect_url"], *more["expect_url"]]
    options["expect_region"] = [*options["expect_region"], *more["expect_region"]]
    options["min_links"] = max(options["min_links"], more["min_links"])
    return options


async def extract_stream(
    session: Session,
    inputs: Inputs,
    options: ExtractManyOptions,
    pack: Callable[[ExtractResult], Any] | None = None,
) -> AsyncGenerator[Any, None]:
    """Yields the results, or what `pack` makes of each."""
    extraction = link_extraction(session, options)
    verifier = None
    if verifies(options):
        from link_harvest.extraction.verify import DestinationVerifier

        verifier = DestinationVerifier(await session.parsers(options), options["verify_host"])
    stream = page_stream(session, inputs, options, extraction, pack, verifier, extraction.policies.has_function)
    async with aclosing(stream) as results:
        async for result in results:
            yield result


def link_extraction(session: Session, options: ExtractManyOptions) -> LinkExtraction:
    within = options["within"]
    if within is not None:
        check_selector(within)
    names = {name for text in options["types"] for name in type_names(text)} or {"link"}
    types: frozenset[LinkType] = frozenset(kind for kind in LINK_TYPES if kind in names or "all" in names)
    contract = Contract(
        expect_anchor=options["expect_anchor"],
        expect_url=options["expect_url"],
        expect_region=options["expect_region"],
        min_links=options["min_links"],
    )
    policies = load_policies(
        cast("list[str | PolicyFunction]", options["policy"]),
        within=within is not None,
        files=not session.confined,
        internal_hosts=options["internal_host"],
    )
    reader = reader_for(
        options,
        types,
        within=within,
        find_actions=verifies(options),
        main_text=policies.needs_main_text,
        **parse_settings(options),
    )
    return LinkExtraction(
        reader,
        policies,
        contract if any(asdict(contract).values()) else None,
        options["kept_only"],
        loads_more=bool(options["scroll"] or options["click"]),
    )
