"""Tells what each URL is for: a page, a listing of pages, a duplicate of one, a feed, or a file."""

from collections import defaultdict
from typing import NamedTuple
from urllib.parse import unquote

from link_harvest import urls
from link_harvest.audit.compare.side import ComparedPage, ComparedSite
from link_harvest.audit.compare.similarity import raw_overlap
from link_harvest.formats import SERVER_PAGE_EXTENSION
from link_harvest.model.comparison import Role
from link_harvest.model.outcomes import Outcome
from link_harvest.model.profiles import PageProfile
from link_harvest.patterns import lazy_pattern
from link_harvest.retrieve.response import may_be_html, parse_content_type

_PAGINATION = lazy_pattern(r"(?<=/)page/?\d{1,4}/?$|\?paged?=\d+$")
_TAXONOMY = lazy_pattern(r"/(tag|categor|author)(?:s|y|ies)?/((?:[^/]+/)*[^/]+?)(?:/|/index\.html?|\.html?)?$")
_DATE = lazy_pattern(r"(?:^|/blog|/news|/posts|/archives?|(?=/\d{4}/\d))/((?:19|20)\d\d(?:/[0-3]?\d){0,2})/?$")
_LISTING_PARAMETERS = frozenset({"cat", "tag", "author", "m", "s"})
_FEED_TYPE = lazy_pattern(r"rss|atom|rdf|feed\+json|oembed")
_FEED_PATH = lazy_pattern(
    r"/(?:feeds?|rss|atom)(?:/(?:rss2?|atom))?/?$|/(?:feed|rss|atom|index|[\w-]*sitemap[\w-]*|wlwmanifest)\.(?:xml|json)$"
    r"|\.(?:rss|atom)$|/wp-json(?:/|$)|/xmlrpc\.php$"
)
_FILE_PATH = lazy_pattern(rf"\.(?!(?:[sx]?html?|{SERVER_PAGE_EXTENSION}|md)$)[a-z][a-z0-9]{{1,4}}$")
_SAME_TEXT = 0.9
_MOSTLY_SAME_TEXT = 0.5


class ListingName(NamedTuple):
    """The kind and name of a listing, as its URL gives them."""

    kind: str  # "tag", "categor", "author" or "date"
    name: str


def first_page(url: str) -> str:
    """Returns the URL without its page number."""
    return _PAGINATION.sub("", url)


def listing_name(url: str) -> ListingName | None:
    path = unquote(urls.path(first_page(url))).casefold()
    if found := _TAXONOMY.search(path):
        return ListingName(found[1], found[2])
    found = _DATE.search(path)
    return ListingName("date", found[1]) if found else None


def is_listing(url: str, profile: PageProfile) -> bool:
    name = listing_name(url)
    # Below a category there may be subcategories, but also products or posts.
    return profile.is_listing or bool(name and (name.kind == "date" or "/" not in name.name))


def role_by_url(url: str) -> Role:
    """Guesses the role of a URL that OLD's run did not read."""
    path = urls.path(url).lower()
    if _FEED_PATH.search(path):
        return "feed"
    if _FILE_PATH.search(path):
        return "file"
    return "listing" if listing_name(url) or first_page(url) != url else "page"


class PageRoles:
    """The roles of one side's pages."""

    def __init__(self, site: ComparedSite) -> None:
        self._site = site
        self.listings: set[int] = set()  # the home page may be one, though its role is `page`
        self.originals: dict[int, ComparedPage] = {}  # of the duplicates
        self.duplicates: dict[int, list[ComparedPage]] = defaultdict(list)  # of the originals
        self.ranked = sorted(site.pages.values(), key=_preference)
        firsts: dict[int, ComparedPage] = {}
        for page in self.ranked:
            profile = site.profile(page.id)
            if self._lists_pages(page, profile):
                self.listings.add(page.id)
            original = firsts.setdefault(hash((profile.sketch, page.title)), page) if profile.sketch else page
            if original is page:
                original = self._declared_original(page) or page
            original = self.originals.get(original.id, original)
            if original is not page and page.id not in self.duplicates:
                self.originals[page.id] = original
                self.duplicates[original.id].append(page)

    def of(self, url: str, outcome: Outcome | None) -> Role:
        if outcome is None:
            return role_by_url(url)
        page, media_type = self._site.page(outcome), parse_content_type(outcome.content_type)[0]
        if page is None:
            guess = role_by_url(outcome.final_url or url)
            if may_be_html(media_type):
                return guess
            is_endpoint = guess != "file" and media_type.endswith(("xml", "json"))
            return "feed" if is_endpoint or _FEED_TYPE.search(media_type) else "file"
        if page is self._site.home and not outcome.redirects:
            return "page"
        if outcome.redirects or page.id in self.originals:
            return "duplicate"
        return "listing" if page.id in self.listings else "page"

    def original(self, page: ComparedPage) -> ComparedPage:
        return self.originals.get(page.id, page)

    def is_later_page(self, page: ComparedPage) -> bool:
        return page.id in self.listings and first_page(page.url) != page.url

    def own_texts(self) -> list[int]:
        """Returns the pages whose text is their own, the best to link to first."""
        pages = [page.id for page in self.ranked if page.id not in self.originals]
        own = [page for page in pages if page not in self.listings]
        # It takes two pages to tell a template.
        return own if len(own) > 1 else pages

    def _lists_pages(self, page: ComparedPage, profile: PageProfile) -> bool:
        if is_listing(page.url, profile):
            return True
        if urls.path(page.url) == urls.path(self._site.root) and _LISTING_PARAMETERS & {
            *urls.parameter_names(page.url)
        }:
            return True
        first = self._site.page_at(first_page(page.url)) if first_page(page.url) != page.url else None
        # The last page of a listing may have a single entry. `/page/12/` may also be a page by its id.
        return first is not None and first.id in self.listings and self._site.profile(first.id).h1 == profile.h1

    def _declared_original(self, page: ComparedPage) -> ComparedPage | None:
        """Returns its canonical page, or the one without its query, if their texts agree."""
        site, bare = self._site, page.url.partition("?")[0]
        for url, least in ((page.canonical_url, _MOSTLY_SAME_TEXT), (bare, _SAME_TEXT)):
            other = site.page_at(url) if url and url != page.url else None
            if other and other is not page and (url == page.canonical_url or other.title == page.title):
                texts = site.text(page.id), site.text(other.id)
                if texts[0] == texts[1] or raw_overlap(*texts).closeness >= least:
                    return other
        return None


def _preference(page: ComparedPage) -> tuple[bool, bool, bool, int, str]:
    return page.canonical_url is not None, not page.is_read, "?" in page.url, len(page.url), page.url
