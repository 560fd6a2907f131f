"""Declares each route's body: its command's flags, and keys for the command's operands and files."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, TypedDict

from msgspec.structs import replace

from link_harvest.formats import DOWNLOAD_TYPES, PAGE_FORMATS
from link_harvest.jobs.commands.pages import CITATIONS, EXTRACT, RESOURCES
from link_harvest.jobs.commands.sites import CHANGES, CHECK, COMPARE, CRAWL
from link_harvest.options import checks
from link_harvest.options.command import Command
from link_harvest.options.declaration import Field, Option, fields_of
from link_harvest.retrieve.response import parse_content_type
from link_harvest.service.forms import Form, is_for_callers, reworded


class _PageBody(TypedDict):
    url: Annotated[str | None, Option(None, "The page to read; with `html`, its own URL.", check=checks.web_url)]
    html: Annotated[str, Option(None, "The page itself, as HTML or Markdown. It is not fetched.")]


class _Crawl(TypedDict):
    start: Annotated[Sequence[str], Option((), "Where to start: one or more URLs.")]


class _Check(TypedDict):
    target: Annotated[Sequence[str], Option((), "One or more URLs, or the id of a finished crawl or check.")]
    baseline: Annotated[
        str | None, Option(None, "Known problems, which do not fail: what a check gives with output=baseline.")
    ]


class _Compare(TypedDict):
    old: Annotated[str, Option(None, "The old site's URL, or the id of a finished crawl or check of it.")]
    new: Annotated[str, Option(None, "The new site's URL, or the id of a finished crawl or check of it.")]
    redirect_map: Annotated[str | None, Option(None, "Where each old URL should lead: CSV, or Netlify's format.")]
    urls: Annotated[
        str | None, Option(None, "More old URLs: a list, or a Search Console or analytics export, as text.")
    ]


class _Changes(TypedDict):
    old: Annotated[str, Option(None, "The id of an earlier crawl, check or changes of the site, or a URL.")]
    new: Annotated[str, Option(None, "The site's URL, or the id of a later crawl, check or changes of it.")]


_ROUTES: tuple[tuple[Command, type, tuple[str, ...]], ...] = (
    (EXTRACT, _PageBody, ()),
    (CITATIONS, _PageBody, ()),
    (RESOURCES, _PageBody, ()),
    (CRAWL, _Crawl, ("start",)),
    (CHECK, _Check, ("target",)),
    (COMPARE, _Compare, ("old", "new")),
    (CHANGES, _Changes, ("old", "new")),
)
OUTPUTS = {command.name: command.outputs for command, _, _ in _ROUTES}
OUTPUTS["check"] += ("baseline",)


# A page of any site may post plain text here without asking first, so that type is not taken.
FILE_TYPES: dict[str, str | None] = {
    **{media_type: row.name for row in PAGE_FORMATS.values() for media_type in row.media_types if row.name != "text"},
    **dict.fromkeys(DOWNLOAD_TYPES),
}
FILE_COMMANDS = (EXTRACT.name, CITATIONS.name)


def file_options(form: Form, content_type: str, query: Iterable[tuple[str, str]], body: bytes) -> dict[str, Any]:
    """Returns the options of a request whose body is the document, and whose keys are therefore in its query."""
    values: dict[str, list[str]] = {}
    for key, value in query:
        values.setdefault(key.partition("[")[0], []).append(value)  # JavaScript writes a list as `key[0]` or `key[]`
    given = form.read({key: each if each[1:] else each[0] for key, each in values.items()})
    media_type, charset = parse_content_type(content_type)
    return {"input_format": FILE_TYPES[media_type], "encoding": charset} | given | {"html": body}


def forms(max_pages: int) -> dict[str, Form]:
    return {
        command.name: Form(f"{command.name.title()}Request", _fields(command, own), max_pages=max_pages, required=needs)
        for command, own, needs in _ROUTES
    }


def _fields(command: Command, own: type) -> list[Field]:
    flags = {name: field for name, field in command.fields().items() if is_for_callers(field)}
    output = reworded(flags["output"], "The format of the result.", default="json")
    flags["output"] = replace(output, choices=OUTPUTS[command.name])
    return [*fields_of(own).values(), *(field for name, field in flags.items() if name not in fields_of(own))]
