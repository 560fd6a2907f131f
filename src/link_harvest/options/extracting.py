"""Declares the options of the jobs that read single pages."""

import codecs
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any, Literal, TypedDict, get_args

from msgspec.structs import replace

from link_harvest.formats import PAGE_FORMATS
from link_harvest.model.records import LINK_TYPES, PolicyFunction, Region
from link_harvest.options import checks
from link_harvest.options.context import ContextOptions
from link_harvest.options.declaration import FilePath, Option, fields_of
from link_harvest.options.shared import ClientOptions, PolicyOptions
from link_harvest.phrases import Phrase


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


def _check_query(text: str) -> None:
    if not any(character.isalnum() for character in text):
        raise ValueError("has no word to search for. Give a question or a few keywords")


def _parse_policies(given: Any) -> list[Any]:
    is_one = isinstance(given, str) or not isinstance(given, Iterable)
    items = [] if given is None else [given] if is_one else list(given)
    if not all(callable(item) or isinstance(item, str | os.PathLike) for item in items):
        raise ValueError("must be a name, a file or a function, or a list of them")
    return [item if callable(item) else os.fspath(item) for item in items]


def encoding_label(name: str) -> str:
    """Returns the Encoding Standard's name for one of its labels, or for Python's name of the same codec."""
    import webencodings

    known = {
        encoding.codec_info.name: encoding for encoding in map(webencodings.lookup, webencodings.LABELS) if encoding
    }
    encoding = webencodings.lookup(name)
    with suppress(LookupError, ValueError):
        codec = codecs.lookup(name).name
        encoding = encoding or known.get(codec) or webencodings.lookup(codec.replace("_", "-"))
    if encoding is None or encoding.name == "replacement":
        raise ValueError("not an encoding that browsers read. Give one such as utf-8, windows-1252 or shift_jis")
    return str(encoding.name)


def verifies(options: Mapping[str, object]) -> bool:
    return bool(options.get("verify") or options.get("verify_host"))


class ReadingOptions(ClientOptions, total=False):
    """The options of every job that reads single pages."""

    base_url: Annotated[
        str | None,
        Option(
            None,
            "Resolve relative links against this, whatever the page says.",
            "URL",
            check=checks.web_url,
            receives_credentials=True,
        ),
    ]
    input_format: Annotated[
        str | None,
        Option(None, "Read inputs as this (default: by type, extension and content).", choices=tuple(PAGE_FORMATS)),
    ]


class LocalUrlOptions(TypedDict, total=False):
    """The options for inputs that have no URL or charset of their own."""

    url: Annotated[
        str | None,
        Option(
            None, "The URL of a file, or of a folder's root.", "URL", check=checks.web_url, receives_credentials=True
        ),
    ]
    encoding: Annotated[
        str | None,
        Option(
            None, "The encoding of files and bytes, whatever they declare.", "NAME", check=encoding_label, local=True
        ),
    ]


class ListOptions(TypedDict, total=False):
    """The option that names a file of more inputs."""

    input_list: Annotated[
        FilePath | None,
        Option(None, "A file with more inputs, one a line.", "FILE", local=True, receives_credentials=True),
    ]


class RecordOptions(ReadingOptions, ContextOptions, total=False):
    """The options that `extract` and `citations` share."""

    policy: Annotated[
        Sequence[str | PolicyFunction] | PolicyFunction,
        replace(fields_of(PolicyOptions)["policy"].option, parse=_parse_policies),
    ]
    within: Annotated[str | None, Option(None, "Mark links outside this element as rejected.", "SELECTOR")]
    internal_host: Annotated[
        Sequence[str],
        Option((), "Count links to this host as internal too, as in '*.example.com'.", "GLOB", check=checks.host_glob),
    ]


class ExtractUrlOptions(RecordOptions, total=False):
    """The keywords of `extract_url`."""

    types: Annotated[
        Sequence[str],
        Option((), "Record these types, or all of them (default: link).", "all|TYPE,...", check=_check_types),
    ]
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


class CitationOptions(RecordOptions, LocalUrlOptions, total=False):
    """The keywords of `citations`."""

    external_only: Annotated[bool, Option(False, "Leave out the links within the page's own site.")]
    query: Annotated[
        str | None, Option(None, "Keep what has a word of this text, most relevant first.", "TEXT", check=_check_query)
    ]
    top: Annotated[
        int | None, Option(None, Phrase("Keep only the first N, or with {--query} the best N."), "N", minimum=1)
    ]
    verify: Annotated[bool, Option(False, "Request each source, and add its verdict and the evidence for its claims.")]


class CitationManyOptions(CitationOptions, ListOptions, total=False):
    """The keywords of `citations_many`."""


class CitationCommandOptions(CitationManyOptions, total=False):
    """The options of the `citations` command."""

    fail_on: Annotated[
        Literal["broken", "mismatch"] | None,
        Option(None, "Verify, and exit with 3 if a source is broken, or also if it lacks what is claimed."),
    ]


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
    """The options of the `resources` command."""

    group: Annotated[bool, Option(False, "Group the entries by type.")]
