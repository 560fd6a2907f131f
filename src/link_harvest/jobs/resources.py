"""Runs `resources`, which lists the images, media, styles, scripts, icons and links that a page uses."""

from collections.abc import AsyncGenerator, Iterable, Mapping
from contextlib import aclosing
from typing import Unpack

from msgspec.structs import asdict, replace

from link_harvest.errors import InputError, PageTooLargeError, StartError, UsageError
from link_harvest.extraction.batch import Batch
from link_harvest.extraction.inputs.opening import Input, given_page, one_file, one_url, with_listed
from link_harvest.extraction.resources import PageResources, ResourceListing, resources_of
from link_harvest.extraction.tasks import ParseScheduler, ParseTask
from link_harvest.jobs.session import Session
from link_harvest.jobs.streams import only_result, reader_for
from link_harvest.model.pages import TooLargeFinding, action_of
from link_harvest.model.records import LinkType
from link_harvest.model.resources import Resource, ResourceConfig
from link_harvest.options.declaration import FilePath
from link_harvest.options.extracting import ResourceCommandOptions, ResourceOptions, ResourceUrlOptions
from link_harvest.phrases import Phrase


async def extract_all_links(
    session: Session,
    html: str | bytes,
    config: ResourceConfig | None = None,
    *,
    total_timeout: float | None = None,
    **options: Unpack[ResourceOptions],
) -> list[Resource]:
    """Returns one entry for each type and URL in a page given as HTML or Markdown, ascending by URL."""
    chosen = resource_options(session, options, config)
    page = given_page(html, chosen["url"], chosen["input_format"], chosen["max_page_bytes"])
    return await _of_one(session, page, chosen, total_timeout)


async def extract_all_links_from_file(
    session: Session,
    path: FilePath,
    config: ResourceConfig | None = None,
    *,
    total_timeout: float | None = None,
    **options: Unpack[ResourceOptions],
) -> list[Resource]:
    """Returns one entry for each type and URL in a file. One that is missing or is no page is an InputError."""
    chosen = resource_options(session, options, config)
    file = one_file(session, path, chosen["url"], chosen["max_page_bytes"])
    return await _of_one(session, file, chosen, total_timeout)


async def extract_all_links_from_url(
    session: Session,
    url: str,
    config: ResourceConfig | None = None,
    *,
    total_timeout: float | None = None,
    **options: Unpack[ResourceUrlOptions],
) -> list[Resource]:
    """Returns one entry for each type and URL in the page at a URL. One that gives no page is a StartError."""
    return await _of_one(session, one_url(url), resource_options(session, options, config), total_timeout)


def resource_options(
    session: Session, given: Mapping[str, object], config: ResourceConfig | None = None
) -> ResourceCommandOptions:
    """Keywords win over the `config`."""
    if not isinstance(config, ResourceConfig | None):
        raise UsageError("The second argument must be a ResourceConfig. Give the page's URL as url=.")
    configured = {
        name.removeprefix("include_").removesuffix("_relative_urls"): value
        for name, value in asdict(config or ResourceConfig()).items()
    }
    return session.options(ResourceCommandOptions, given, configured)


async def resource_stream(
    session: Session, inputs: Iterable[Input], options: ResourceCommandOptions
) -> AsyncGenerator[PageResources, None]:
    wanted: dict[LinkType, bool] = {
        "link": options["content_links"] or options["external_links"],
        "image": options["images"],
        "video": options["videos"],
        "audio": options["audios"],
        "media": options["videos"] or options["audios"],
        "css": options["css"],
        "js": options["js"],
        "icon": options["icons"],
    }
    # All types are read, so that the base which is guessed from the first absolute URL depends on no switch.
    reader = reader_for(options, frozenset(wanted), guess_base=True, stage="references")
    types = frozenset(kind for kind, is_wanted in wanted.items() if is_wanted)
    listing = ResourceListing(
        replace(reader, reads_pdf=False), types, options["content_links"], options["external_links"], options["resolve"]
    )
    inputs = with_listed(session, inputs, options["input_list"])
    scheduler = ParseScheduler(await session.parsers(options), ParseTask(listing, None, options["max_page_bytes"]))
    async with aclosing(Batch(session, options, scheduler, options["url"]).results(inputs)) as results:
        async for outcome, _ in results:
            yield outcome.result


async def _of_one(
    session: Session, source: Input, options: ResourceCommandOptions, total_timeout: float | None
) -> list[Resource]:
    """A list has no place for a failure, and an empty one would pass for a page that uses nothing."""
    found = await only_result(resource_stream(session, [source], options), total_timeout)
    if found.failure is None:
        return resources_of(found.titles)
    unread = StartError if found.page.requested_url else InputError
    kind = PageTooLargeError if isinstance(found.failure, TooLargeFinding) else unread
    where = f"{found.page.input}: " if found.page.input else ""
    raise kind(Phrase("{}{} {}", where, found.failure.message, action_of(found.failure)))
