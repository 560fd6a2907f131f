"""Chooses which responses are parsed, as what, and to which stage."""

import msgspec
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.crawl.packing import Unreadable, pack, unpack
from link_harvest.crawl.plan import Needs, Plan
from link_harvest.crawl.scope import Scope
from link_harvest.formats import format_of_response
from link_harvest.model.documents import ParseOptions, Stage
from link_harvest.model.records import LINK_TYPES, LinkType
from link_harvest.options.context import parse_settings
from link_harvest.page.sniff import EMPTY, not_a_page
from link_harvest.retrieve.credentials import Credentials
from link_harvest.retrieve.response import Response
from link_harvest.sites.view import SiteView
from link_harvest.store.facts import DocumentKind, PackedPage, PageBytes
from link_harvest.workers import ParserCrashedError
from link_harvest.workers.parsers import Parsers

_FOLLOWED_TYPES: frozenset[LinkType] = frozenset({"link", "frame", "redirect"})
_ALL_TYPES = frozenset(LINK_TYPES)


class PageRules(msgspec.Struct, frozen=True, kw_only=True):
    """How a job parses its pages. They are plain data, so that a worker can apply them."""

    options: ParseOptions
    needs: Needs
    needs_blocks: bool  # true until the probe shows that the site has no soft 404s
    folder_url: str | None

    @property
    def with_records(self) -> bool:
        return Needs.RECORDS in self.needs

    @property
    def with_text(self) -> bool:
        """Whether text directives will be judged, now or from the run's file."""
        return Needs.JUDGING in self.needs or Needs.RUN_FILE in self.needs

    def options_for(self, response: Response, kind: DocumentKind, part: SiteView, *, is_own: bool) -> ParseOptions:
        row = format_of_response(response.media_type, urls.path(response.url))
        name, is_lean = row.name if row else "html", Needs.FINDINGS_ONLY in self.needs
        stage: Stage = "references"
        # What a repository's records lead to is not in its files, and only a lean check keeps the two apart.
        if kind != "glimpse" and (
            Needs.CONTEXTS in self.needs or kind != "page" or not (part.is_browsed or (is_lean and name == "markdown"))
        ):
            stage = "explanation"
        elif (self.options.profile or self.needs_blocks) if is_own else kind == "glimpse":
            stage = "text"
        elif is_lean and kind == "page" and name == "html" and not self.options.find_actions:
            stage = "survey"
        options = replace(
            self.options,
            url=response.url,
            format=name,
            charset=response.charset,
            types=frozenset() if kind == "glimpse" else self.options.types,
            stage=stage,
            # For text directives. Other pages' bytes are kept, from which the few that need it are read again.
            keep_text=self.with_text and (stage == "explanation" or (kind == "glimpse" and not is_own)),
            fingerprint=self.options.fingerprint and kind == "page",
            robots_header=response.robots_tag,
            link_header=response.link_header,
        )
        return part.parse_options(options)

    def finished(
        self, page: PackedPage, kind: DocumentKind, part: SiteView, body: bytes, options: ParseOptions
    ) -> PackedPage:
        page = part.finished(page, options.url or "")
        is_whole = options.stage == "explanation" and (options.profile or not part.is_browsed)
        if kind == "page" and Needs.PAGE_BYTES in self.needs and not is_whole:
            return replace(page, original=PageBytes(body, options))
        return page


class DocumentReader:
    """Parses a page only as far as the job needs at once. Its bytes are kept if more may be wanted later."""

    def __init__(self, plan: Plan, scope: Scope, parsers: Parsers, credentials: Credentials) -> None:
        self._credentials = credentials
        self.masks_secrets = credentials.are_any
        self._plan = plan
        self._scope = scope
        self._parsers = parsers
        options = ParseOptions(
            types=_ALL_TYPES if Needs.RESOURCES in plan.needs else _FOLLOWED_TYPES,
            within=plan.option("within"),
            max_links=plan.options["max_page_links"],
            main_text=Needs.MAIN_TEXT in plan.needs,
            profile=Needs.PROFILES in plan.needs,
            find_actions=credentials.are_any,
            fingerprint=plan.leaves_traps,
            **parse_settings(plan.options),
        )
        folder_url = plan.starts.folder.site_url if plan.starts.folder else None
        needs_blocks = Needs.SOFT_404S in plan.needs and plan.starts.site.may_have_soft_404s
        self.rules = PageRules(options=options, needs=plan.needs, needs_blocks=needs_blocks, folder_url=folder_url)

    def kind_at(self, depth: int, url: str, media_type: str) -> DocumentKind | None:
        return self.kind_of(url, media_type) if self._scope.within_depth(depth) else None

    def kind_of(self, url: str, media_type: str) -> DocumentKind | None:
        """Says what a successful response is read as, depth allowing; None if only its status matters."""
        row = format_of_response(media_type, urls.path(url))
        if row is None:
            return None
        is_listed = row.is_page and self._plan.extent == "files" and self._scope.wants_page(url)
        if not (is_listed or self._scope.part(url).reads(row)):
            return None
        if not row.is_page:
            return "stylesheet" if Needs.RESOURCES in self._plan.needs and self._scope.contains(url) else None
        if self._scope.wants_page(url):
            return "page"
        wants_ids = (Needs.IDS if self._scope.contains(url) else Needs.OTHER_HOSTS_PAGES) in self._plan.needs
        return "glimpse" if wants_ids else None

    def scans_script(self, url: str) -> bool:
        """Says whether a URL is one of the site's scripts, whose text may show that fragments need a browser."""
        return urls.path(url).endswith((".js", ".mjs")) and self._plan.probes_fragments and self._scope.contains(url)

    async def read(
        self, response: Response, kind: DocumentKind, *, rendered: bool = False, source: Response | None = None
    ) -> PackedPage | Unreadable:
        """Parses a response. For a `rendered` DOM, `source` is what the server sent, for the records' lines."""
        part = self._scope.part(response.url)
        options = self.rules.options_for(response, kind, part, is_own=self._scope.contains(response.url))
        if rendered:
            # Beside a render, parsing in full costs nothing.
            options = replace(
                options,
                format="html",
                charset="utf-8",
                rendered=True,
                stage="explanation",
                profile=True,
                keep_text=True,
            )
            if source:
                options = replace(options, source=source.body, source_charset=source.charset)
        body = self._credentials.masked(response.body or b"")
        page = await self._parse(body, options)
        return page if isinstance(page, Unreadable) else self.rules.finished(page, kind, part, body, options)

    async def read_text(self, response: Response, *, rendered: bool = False) -> PackedPage | None:
        """Parses a response for its facts and blocks alone."""
        page = await self.read(response, "glimpse", rendered=rendered)
        return page if isinstance(page, PackedPage) else None

    async def _parse(self, body: bytes, options: ParseOptions) -> PackedPage | Unreadable:
        try:
            packed = await self._parsers.run(
                pack, body, options, self.rules.folder_url, self.rules.with_records, isolated=options.format == "pdf"
            )
        except ParserCrashedError as error:
            return Unreadable("bad-response", str(error))
        return packed if isinstance(packed, Unreadable) else unpack(packed)


def is_download(response: Response, part: SiteView) -> bool:
    """Says whether a body that claims to be a page is binary. An empty page is a page."""
    if not response.body or not_a_page(response.body) in (None, EMPTY):
        return False
    if not part.is_browsed and response.body.rstrip().endswith(b"</svg>"):
        return False  # a template's part
    row = format_of_response(response.media_type, urls.path(response.url))
    return not (row and row.named_only)
