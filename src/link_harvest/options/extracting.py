"""Declares the options of the jobs that read single pages."""

from collections.abc import Collection, Sequence
from typing import Annotated, Literal, TypedDict, get_args

from link_harvest.formats import PAGE_FORMATS
from link_harvest.model.records import LINK_TYPES, Region
from link_harvest.options import checks
from link_harvest.options.declaration import FilePath, Option
from link_harvest.options.shared import ClientOptions, PolicyOptions


def type_names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _check_types(text: str) -> None:
    for name in type_names(text):
        _require_among(name, ("all", *LINK_TYPES))


def _check_region(text: str) -> None:
    _require_among(text, get_args(Region))


def _require_among(name: str, known: Collection[str]) -> None:
    if name not in known:
        raise ValueError(f"must be among {', '.join(known)}")


def _check_not_blank(text: str) -> None:
    if not text.strip():
        raise ValueError("is empty, so every link would meet it. Give a part of the anchor")


class ReadingOptions(ClientOptions, total=False):
    base_url: Annotated[
        str | None,
        Option(
            None,
            "Resolve relative links against this, whatever the page says.",
            "URL",
            check=checks.web_url,
            gets_keys=True,
        ),
    ]
    input_format: Annotated[
        str | None,
        Option(None, "Read inputs as this (default: by type, extension and content).", choices=tuple(PAGE_FORMATS)),
    ]


class LocalUrlOptions(TypedDict, total=False):
    url: Annotated[
        str | None,
        Option(None, "The URL of a file, or of a folder's root.", "URL", check=checks.web_url, gets_keys=True),
    ]


class ListOptions(TypedDict, total=False):
    input_list: Annotated[
        FilePath | None, Option(None, "A file with more inputs, one a line.", "FILE", local=True, gets_keys=True)
    ]


class ExtractUrlOptions(ReadingOptions, PolicyOptions, total=False):
    """The keywords of `extract_url`."""

    types: Annotated[
        Sequence[str],
        Option((), "Record these types, or all of them (default: link).", "all|TYPE,...", check=_check_types),
    ]
    within: Annotated[str | None, Option(None, "Mark links outside this element as rejected.", "SELECTOR")]
    kept_only: Annotated[bool, Option(False, "Leave out the rejected records.")]
    expect_anchor: Annotated[
        Sequence[str], Option((), "Contract: a kept anchor holds this, in any case.", "TEXT", check=_check_not_blank)
    ]
    expect_url: Annotated[
        Sequence[str], Option((), "Contract: a kept URL matches this.", "REGEX", check=checks.regular_expression)
    ]
    expect_region: Annotated[
        Sequence[str], Option((), "Contract: a kept link stands in this region.", "REGION", check=_check_region)
    ]
    min_links: Annotated[int, Option(0, "Contract: at least this many records are kept.", "N", minimum=0)]
    verify: Annotated[bool, Option(False, "Request each destination once, and add its response.")]
    verify_host: Annotated[Sequence[str], Option((), "Verify, but only destinations on this host.", "GLOB")]
    via: Annotated[
        Literal["anycrawler"] | None,
        Option(None, "Read URLs through this service (its key: ANYCRAWLER_API_KEY).", explicit=True),
    ]
    via_url: Annotated[
        str,
        Option(
            "https://api.anycrawler.com",
            "The base URL of that service.",
            "URL",
            check=checks.web_url,
            local=True,
            explicit=True,
        ),
    ]


class ExtractOptions(ExtractUrlOptions, LocalUrlOptions, total=False):
    """The keywords of `extract` and `extract_file`."""


class ExtractManyOptions(ExtractOptions, ListOptions, total=False):
    """The keywords of `extract_many`."""


class ResourceUrlOptions(ReadingOptions, total=False):
    """The keywords of `extract_all_links_from_url`."""

    content_links: Annotated[bool, Option(True, "Leave out links within the site.")]
    external_links: Annotated[bool, Option(True, "Leave out links to other sites.")]
    images: Annotated[bool, Option(True, "Leave out images.")]
    videos: Annotated[bool, Option(True, "Leave out videos.")]
    audios: Annotated[bool, Option(True, "Leave out audio.")]
    css: Annotated[bool, Option(True, "Leave out stylesheets.")]
    js: Annotated[bool, Option(True, "Leave out scripts.")]
    icons: Annotated[bool, Option(True, "Leave out icons.")]
    resolve: Annotated[bool, Option(True, "Keep URLs as they are written.")]


class ResourceOptions(ResourceUrlOptions, LocalUrlOptions, total=False):
    """The keywords of `extract_all_links` and `extract_all_links_from_file`."""


class ResourceCommandOptions(ResourceOptions, ListOptions, total=False):
    group: Annotated[bool, Option(False, "Group the entries by type.")]
