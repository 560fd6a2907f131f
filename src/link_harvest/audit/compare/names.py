"""Names pages by their slugs, titles and headings."""

import re
from collections import Counter
from urllib.parse import unquote

from link_harvest import urls
from link_harvest.audit.compare.roles import PageRoles
from link_harvest.audit.compare.side import ComparedPage, ComparedSite
from link_harvest.page.sketch import words_of
from link_harvest.patterns import lazy_pattern
from link_harvest.text.words import title_parts

_LONGEST_TITLE = 300

_NOT_THE_SLUG = lazy_pattern(r"(?:/(?:index|default|readme))?(?:\.[a-z]{2,5})?/?$", re.IGNORECASE)
_DATE_OR_ID = lazy_pattern(r"^(?:\d+[-_])+(?=[^\W\d])")
_FEWEST_SITE_WIDE = 3


def segments_of(url: str) -> list[str]:
    """Returns the segments of a page's path, without `index.html` or an extension."""
    return _NOT_THE_SLUG.sub("", unquote(urls.hash_route(url) or urls.path(url))).casefold().split("/")[1:]


def name_of(text: str) -> bytes:
    return b" ".join(words_of(text))


def slug_of(url: str) -> bytes:
    """Returns the last segment's words, after a slash that keeps them apart from titles. It is empty if it has none."""
    name = name_of(_DATE_OR_ID.sub("", "".join(segments_of(url)[-1:]))) if "?" not in url else b""
    return b"/" + name if name and not name.replace(b" ", b"").isdigit() else b""


class PageNames:
    """The names of one side's pages, and how many pages share each."""

    def __init__(self, site: ComparedSite, roles: PageRoles) -> None:
        self._site = site
        self._holders: dict[bytes, ComparedPage] = {}
        self._repeats: Counter[bytes] = Counter()
        pages = [page for page in roles.ranked if page.id not in roles.originals and not roles.is_later_page(page)]
        for page in pages:
            for name in self.titles(page) | {slug_of(page.url)}:
                if self._holders.setdefault(name, page) is not page:
                    self._repeats[name] += 1
        self._most_sharing = max(_FEWEST_SITE_WIDE - 1, len(pages) // 2)

    def titles(self, page: ComparedPage) -> set[bytes]:
        """Returns the parts of the page's title, and its `h1`."""
        return set(filter(None, map(name_of, [*title_parts(page.title), self._site.profile(page.id).h1 or ""])))

    def own_titles(self, page: ComparedPage) -> set[bytes]:
        """Returns the rarest of its titles: not the site's name or a section's."""
        titles = {name for name in self.titles(page) if not self.is_site_wide(name)}
        fewest = min((self._repeats[name] for name in titles), default=0)
        return {name for name in titles if self._repeats[name] == fewest}

    def is_site_wide(self, name: bytes) -> bool:
        return self._repeats[name] >= self._most_sharing

    def only_holder(self, name: bytes) -> ComparedPage | None:
        return self._holders.get(name) if name and name not in self._repeats else None
