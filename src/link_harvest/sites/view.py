"""Defines what the crawler and the audits may ask of a site. The answers here are a live site's."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from link_harvest.formats import InputFormat
from link_harvest.model.documents import ParseOptions
from link_harvest.model.outcomes import Outcome
from link_harvest.model.records import Occurrence
from link_harvest.model.sources import Doubt
from link_harvest.store.facts import PackedPage, StoredDocument

if TYPE_CHECKING:
    from link_harvest.sites.source_tree import SourceTree

INDEX_FILES = ("index.html", "index.htm")


class IdRules(NamedTuple):
    """How the ids that a document was read with relate to those that its readers get."""

    on_code_host: bool = False  # which adds ids of its own
    is_source: bool = False  # GitHub renders it, and ignores letter case in its ids
    are_loose: bool = False  # they follow a rule that we do not know
    are_incomplete: bool = False  # a build adds more


class SiteView:
    """Says what a URL means, which file it is and what to show for it. A folder overrides what it knows better."""

    is_remote = True  # so it can be down, put up a wall, or have pages that only a sitemap names
    is_browsed = True  # visitors load its pages with their resources and scripts
    shown_root: str | None = None  # a folder's path, in the form that the user typed
    site_url_hint: str | None = None  # says which --site-url to give, if the links show that one is needed
    orphan_message = "Only the sitemap names it."

    def part(self, url: str) -> "SiteView":
        """Returns the view that answers for a URL. Whatever no folder serves is live."""
        return self

    @property
    def tree(self) -> "SourceTree | None":
        """The rules by which the site's source files link to each other, if it has any."""
        return None

    @property
    def rule_notes(self) -> list[str]:
        """Sentences on the files of redirect rules that apply, and on those that do not."""
        return []

    @property
    def may_have_soft_404s(self) -> bool:
        return True

    def reads(self, row: InputFormat) -> bool:
        """Says whether a file of this format is read wherever a link or a page leads to it."""
        return not (row.is_source or row.named_only)

    def has_file(self, url: str) -> bool:
        return False

    def parse_options(self, options: ParseOptions) -> ParseOptions:
        return options

    def finished(self, page: PackedPage, url: str) -> PackedPage:
        """Returns a parsed page with what only the site can tell about its links."""
        return page

    def source_of(self, url: str) -> Path | None:
        """Returns the file whose content the URL shows."""
        return None

    def path_of(self, url: str) -> Path | None:
        """Returns the absolute path that a URL names literally, whether or not it exists."""
        return None

    def file_of_page(self, url: str) -> str | None:
        """Returns the path to show for one of the pages that a folder lists."""
        return None

    def page_key(self, url: str, file: str | None) -> str:
        """Returns what the URLs of one page share, such as `/a/` and `/a/index.html`."""
        directory, _, name = url.rpartition("/")
        return directory + "/" if name in INDEX_FILES else url

    def why_gone(self, outcome: Outcome) -> str | None:
        """Returns a better message for a 404 than its status."""
        return None

    def doubt_about(self, link: Occurrence, page: StoredDocument) -> Doubt | None:
        """Says why a link may not be meant for this site's files, so that their lacking it says nothing."""
        return None

    def id_rules(self, document: StoredDocument) -> IdRules:
        return IdRules()


LIVE = SiteView()
