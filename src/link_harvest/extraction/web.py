"""Fetches a page, and renders it once if there is a reason to."""

import codecs
import logging
import os
from pathlib import Path
from typing import Any, cast

from msgspec.structs import asdict, replace

from link_harvest import urls
from link_harvest.clock import now
from link_harvest.errors import BrowserError
from link_harvest.extraction.environment import Environment
from link_harvest.extraction.inputs.files import from_bytes, read_file
from link_harvest.extraction.inputs.sources import FileSource, url_path
from link_harvest.extraction.reading import PageOutcome
from link_harvest.extraction.retrieved import Retrieved, from_response
from link_harvest.extraction.tasks import ParseScheduler
from link_harvest.formats import DOWNLOAD_TYPES, PAGE_FORMATS, format_by_content, format_of_response, format_when_named
from link_harvest.model.outcomes import RenderReason
from link_harvest.model.pages import Page, RenderedPage
from link_harvest.options.extracting import ReadingOptions
from link_harvest.retrieve.browser.browser import browser_is_required
from link_harvest.retrieve.fetcher import Fetcher
from link_harvest.retrieve.redirects import fetch_page
from link_harvest.retrieve.response import Response, any_body
from link_harvest.sites.build import Folder
from link_harvest.sites.names import PLACEHOLDER_SITE

log = logging.getLogger(__name__)

_SNIFF_BYTES = 1024


class WebReader:
    """Reads a page from its URL, with the browser if that is needed."""

    def __init__(self, session: Environment, options: ReadingOptions, scheduler: ParseScheduler) -> None:
        self._session = session
        self._options = options
        self._scheduler = scheduler
        self._browser_missing = False

    async def read(self, name: str, url: str, fetcher: Fetcher) -> PageOutcome[Any]:
        forced = self._options["input_format"]
        named = PAGE_FORMATS.get(format_when_named(urls.path(url)) or "")
        download = named.name if named and named.named_only else None  # its format, if the server does not say

        def wants_body(media_type: str) -> bool:
            """The final URL is not known yet, so plain text is read in case it is a source file."""
            may_be_file = media_type in DOWNLOAD_TYPES and (download or "pdf" in url.lower())
            return bool(forced or may_be_file or format_of_response(media_type, "/a.md"))

        chain = await fetch_page(fetcher, url, wants_body)
        if await _is_unread_pdf(chain.response, url, fetcher):
            chain = await fetch_page(fetcher, url, any_body)
        page = Page(input=name, requested_url=urls.without_credentials(url), method="fetch", observed_at=now())
        is_download = chain.response.media_type in DOWNLOAD_TYPES
        fetched = from_response(page, _masked(chain.response, fetcher), forced or (download if is_download else None))
        if is_download and not fetched.finding:  # a sitemap is often gzipped
            plain = from_bytes(fetched.body, fetched.page, fetched.source_url, self._options["max_page_bytes"])
            body = fetcher.credentials.masked(cast(bytes, plain.body))
            fetched = replace(fetched, body=body, finding=plain.finding)
        route = urls.hash_route(url if chain.fragment is None else f"#{chain.fragment}")
        return await self._escalate(fetched, None, fetcher, chain.response, route)

    async def render_file(self, source: FileSource, unrendered: PageOutcome[Any] | None = None) -> PageOutcome[Any]:
        """The browser finds the file's neighbours as if its folder were served."""
        local = read_file(source, self._options["max_page_bytes"], now())
        if local.finding:
            return await self._scheduler.page(local)
        root = Path(source.site_root or Path(source.path).parent)
        relative = url_path(os.path.relpath(source.path, root))
        url = source.url or PLACEHOLDER_SITE + relative
        site = urls.resolve("./" + "../" * relative.count("/"), url) or url
        fetcher = self._session.fetcher(self._options, [], Folder(root, site, self._options["max_page_bytes"]))
        body = local.body if isinstance(local.body, bytes) else local.body.encode()
        kind = self._options["input_format"] or local.format or format_by_content(body)
        document = Response(urls.without_fragment(url), 200, "text/html", body=body)
        return await self._escalate(replace(local, format=kind), unrendered, fetcher, document, urls.hash_route(url))

    async def _escalate(
        self, fetched: Retrieved, outcome: PageOutcome[Any] | None, fetcher: Fetcher, document: Response, route: str
    ) -> PageOutcome[Any]:
        mode = self._options["render"] if fetched.format == "html" and not fetched.is_pdf else "never"
        if mode == "always":
            return await self._scheduler.page(await self._render(fetched, "requested", fetcher, document, route))
        outcome = outcome or await self._scheduler.page(fetched)
        if mode == "never" or not outcome.render_reason or not outcome.scripted or self._browser_missing:
            return outcome
        try:
            rendered = await self._render(fetched, outcome.render_reason, fetcher, document, route)
        except BrowserError as error:
            if browser_is_required(self._options):
                raise
            if not self._browser_missing:
                log.warning("Scripted pages are read without their scripts. %s", error)
            self._browser_missing = True
            return outcome
        if rendered.finding:
            log.warning(
                "%s is read without its scripts. In the browser: %s", fetched.page.input, rendered.finding.message
            )
            return outcome
        return await self._scheduler.page(rendered)

    async def _render(
        self, fetched: Retrieved, reason: RenderReason, fetcher: Fetcher, document: Response, route: str
    ) -> Retrieved:
        rendering = await self._session.browser(self._options).render(fetcher, document.url + route, document)
        page = RenderedPage(**asdict(fetched.page), render_note=rendering.note)
        page = replace(page, method="render", render_reason=reason, observed_at=now())
        if rendering.note:
            log.warning("%s: %s", fetched.page.input, rendering.note)
        response = _masked(rendering.chain.response, fetcher)
        rendered = from_response(page, response, "html", rendering.route)
        if isinstance(rendered.body, bytes):
            rendered = replace(rendered, body=rendered.body.removeprefix(codecs.BOM_UTF8), charset="utf-8")
        if rendering.source:
            rendered = replace(rendered, original=rendering.source.body, original_charset=rendering.source.charset)
        if fetched.web_url is None and response.url.startswith(PLACEHOLDER_SITE):
            # The URL that the file was served at is a placeholder, and no link may be resolved against it.
            rendered = replace(rendered, source_url=fetched.source_url, page=replace(rendered.page, final_url=None))
        return rendered


def _masked(response: Response, fetcher: Fetcher) -> Response:
    return replace(response, body=response.body and fetcher.credentials.masked(response.body))


async def _is_unread_pdf(response: Response, url: str, fetcher: Fetcher) -> bool:
    """Requests the first bytes of a download whose type and URL do not say what it is."""
    if not response.ok or response.body is not None or response.media_type not in DOWNLOAD_TYPES:
        return False
    start = await fetch_page(fetcher, url, any_body, head_bytes=_SNIFF_BYTES)
    return (start.response.body or b"").startswith(b"%PDF-")
