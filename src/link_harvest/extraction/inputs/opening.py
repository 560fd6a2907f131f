"""Turns a caller's arguments into pages and archives to read."""

import os
from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator
from itertools import chain
from typing import cast

from msgspec.structs import replace

from link_harvest import urls
from link_harvest.clock import now
from link_harvest.errors import InputError, UsageError
from link_harvest.extraction.environment import Environment
from link_harvest.extraction.inputs.files import PipedArchive, drain, from_bytes, is_archive
from link_harvest.extraction.inputs.sources import (
    FileSource,
    FolderSource,
    PipeSource,
    WebSource,
    files_in,
    is_web,
    local_source,
    web_source,
)
from link_harvest.extraction.retrieved import Retrieved, failed
from link_harvest.formats import format_when_named
from link_harvest.limits import MAX_URL_CHARS
from link_harvest.model.pages import Page
from link_harvest.options.declaration import FilePath
from link_harvest.options.files import as_inputs
from link_harvest.patterns import lazy_pattern
from link_harvest.writing.gate import require_no_output

_MARKUP = lazy_pattern(r"<[a-zA-Z!]|\]\(|https?://|^\s*$")

Opened = WebSource | FileSource | PipedArchive | Retrieved
PagePair = tuple[str | bytes, str | None]  # a page that the caller has, and its URL
Input = FilePath | PagePair | Opened | FolderSource
Inputs = Iterable[Input] | AsyncIterable[Input]


def open_input(name: FilePath, local_url: str | None, limit: int) -> Opened | FolderSource:
    """A pipe is read to its end here."""
    if isinstance(name, str) and is_web(name):
        return web_source(name)
    source = local_source(os.fspath(name), _public_form(local_url))
    return drain(source, limit) if isinstance(source, PipeSource) else source


def open_inputs(session: Environment, inputs: Iterable[Input], local_url: str | None, limit: int) -> Iterator[Opened]:
    for given in inputs:
        if isinstance(given, tuple | list) and len(given) == 2:
            yield _from_pair(*given, limit)
            continue
        if not isinstance(given, str | os.PathLike | Opened | FolderSource):
            raise UsageError(f"An input is a URL, a path or an (html, url) pair, not {type(given).__name__}.")
        if isinstance(given, os.PathLike) or (isinstance(given, str) and not is_web(given)):
            session.require_files(os.fspath(given).rpartition("@")[2])
        source = open_input(given, local_url, limit) if isinstance(given, str | os.PathLike) else given
        yield from files_in(source) if isinstance(source, FolderSource) else (source,)


def _from_pair(body: object, url: object, limit: int) -> Retrieved:
    """A crawler's table has gaps, so a bad pair fails alone."""
    final_url = _public_form(url) if isinstance(url, str) else None
    page = Page(input=final_url, final_url=final_url, method="inline", observed_at=now())
    if url and not final_url:
        fix = "Give (html, url) in that order, with a whole URL such as https://example.com/, or None."
        return failed(page, "The second item of the pair is not an http or https URL.", fix)
    if not isinstance(body, str | bytes | bytearray | memoryview):
        return failed(page, f"The pair's page is {type(body).__name__}.", "Give the page's text or bytes.")
    retrieved = from_bytes(body if isinstance(body, str) else bytes(body), page, final_url, limit)
    return replace(retrieved, format=None)  # a code host shows /README.md as HTML


def with_listed(session: Environment, inputs: Iterable[Input], input_list: FilePath | None) -> Iterable[Input]:
    if input_list is None:
        return inputs
    from link_harvest.extraction.inputs.input_list import read_input_list

    session.require_files(input_list)
    listed = read_input_list(input_list)
    require_no_output(as_inputs("an input", listed))
    return chain(inputs, listed)


async def followed_by(first: AsyncIterable[Input], rest: Iterable[Input]) -> AsyncIterator[Input]:
    async for each in first:
        yield each
    for each in rest:
        yield each


def holds_many(source: Input) -> bool:
    return isinstance(source, FolderSource | PipedArchive) or (isinstance(source, FileSource) and is_archive(source))


def given_page(body: str | bytes, local_url: str | None, input_format: str | None, limit: int) -> Retrieved:
    if not isinstance(body, str | bytes | bytearray | memoryview):
        raise UsageError(
            f"The page is {type(body).__name__}. Give one page's text or bytes; other functions take paths and lists."
        )
    if isinstance(body, str) and not (local_url or input_format) and _only_names_a_page(body):
        raise UsageError("That is a page's URL or path. Give its text, or use the function for a URL or a file.")
    page = Page(input=None, final_url=_public_form(local_url), method="inline", observed_at=now())
    return from_bytes(body if isinstance(body, str) else bytes(body), page, page.final_url, limit)


def _only_names_a_page(text: str) -> bool:
    """Read as Markdown, it would pass for a page with one link or none."""
    is_one_word = len(text) <= MAX_URL_CHARS and len(text.split()) == 1 and not any(sign in text for sign in "<[")
    return is_one_word and (is_web(text) or format_when_named(text) is not None)


def one_file(session: Environment, path: FilePath, local_url: str | None, limit: int) -> Input:
    """Raises InputError unless the path is one page."""
    session.require_files(path)
    source = local_source(os.fspath(path), _public_form(local_url))
    if isinstance(source, FileSource) and source.failure:
        raise InputError(f"Cannot read {source.name}: {source.failure}. Check the path.")
    opened = drain(source, limit) if isinstance(source, PipeSource) else source
    if holds_many(opened):
        raise InputError(f"{source.name} is a folder or an archive, not one page. Read it with extract_many.")
    return opened


def one_page(session: Environment, page: FilePath | bytes, local_url: str | None, limit: int) -> Input:
    """Tells a page's URL or path from its own text, which has markup or more than one line."""
    is_text = isinstance(page, str) and ("\n" in page.strip() or (not is_web(page) and _MARKUP.search(page)))
    if not isinstance(page, str | os.PathLike) or is_text:
        return given_page(cast("str | bytes", page), local_url, None, limit)
    return web_source(page) if isinstance(page, str) and is_web(page) else one_file(session, page, local_url, limit)


def one_url(url: str) -> WebSource:
    if not isinstance(url, str) or not is_web(url):
        raise UsageError("That is not an http or https URL. Write it whole, as in https://example.com/")
    return web_source(url)


def _public_form(local_url: str | None) -> str | None:
    url = urls.resolve_web(local_url) if local_url else None
    return url and urls.without_credentials(url)
