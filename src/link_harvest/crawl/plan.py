"""Describes what a crawl is to do. `crawl`, `check` and `compare` differ only in their plans."""

from collections.abc import Callable, Collection, Iterable, Sequence
from enum import Flag, auto
from typing import Any, Literal, cast

import msgspec

from link_harvest.crawl.start.targets import Starts
from link_harvest.model.sites import Site
from link_harvest.options.crawling import SiteOptions
from link_harvest.retrieve.credentials import OriginCredentials
from link_harvest.store.cache import LinkCache
from link_harvest.store.reader import RunReader


class Needs(Flag):
    """What a job wants of a crawl besides each link's destination. The crawl does no work for the rest."""

    NOTHING = 0
    RESOURCES = auto()  # images, styles and the like, and what stylesheets name
    SOFT_404S = auto()  # what a made-up path gives
    IDS = auto()  # the fragment ids of the site's pages that are linked but not read
    OTHER_HOSTS_PAGES = auto()  # their ids and facts
    MOVES = auto()  # whether each permanent redirect is a catch-all
    RECORDS = auto()  # each link's record; the `links` and `destinations` views do without
    CONTEXTS = auto()  # every record's context, at once
    MAIN_TEXT = auto()  # which records are in the main text
    PROFILES = auto()  # what `compare` needs of each page
    PAGE_BYTES = auto()  # to work out contexts and profiles later, for the pages that turn out to need them
    FINDINGS_ONLY = auto()  # few pages will need their records, and none once the job has ended

    # A run file holds everything, since the site may be gone when it is read.
    RUN_FILE = RECORDS | CONTEXTS | MAIN_TEXT | PROFILES
    WHOLE_SITE = RESOURCES | SOFT_404S
    JUDGING = WHOLE_SITE | IDS | RECORDS | PAGE_BYTES


class Plan(msgspec.Struct, frozen=True, kw_only=True):
    """The start URLs, scope and options of one crawl."""

    starts: Starts
    options: SiteOptions
    needs: Needs
    # The pages that are read: the host's, those under the start's directory, or `files` alone.
    extent: Literal["host", "directory", "files"] = "host"
    files: Sequence[str] = ()  # URLs of a folder's pages, to be read whether or not they are linked
    sitemap: bool | str = False
    also_hosts: Sequence[str] = ()  # globs of other hosts whose URLs are requested
    also_only: Collection[str] | None = None  # if set, the only ones of those hosts' URLs that are
    asked: Callable[[Site], Iterable[str]] | None = None  # URLs to request whether or not they are linked or in scope
    # URLs with their depths, to request once the links have run out, so that the order before stays a plain crawl's.
    revisited: Callable[[Site], Iterable[tuple[str, int]]] | None = None
    grant: OriginCredentials | None = None  # credentials of its own for an origin among those
    cache: LinkCache | None = None  # other hosts' results from earlier runs
    previous: RunReader | None = None  # whose pages stand for those that have not changed
    required_text: str | None = None  # which the first start must show when the crawl begins and ends

    def __post_init__(self) -> None:
        if self.options["run"] is not None:
            msgspec.structs.force_setattr(self, "needs", (self.needs | Needs.RUN_FILE) & ~Needs.FINDINGS_ONLY)

    @property
    def leaves_traps(self) -> bool:
        return Needs.WHOLE_SITE in self.needs and self.starts.site.is_remote and not self.options["follow_traps"]

    @property
    def probes_fragments(self) -> bool:
        """Whether the run's fragments will be judged, now or from its file, and a browser may be asked about them."""
        is_judged = Needs.IDS in self.needs or (Needs.WHOLE_SITE | Needs.RUN_FILE) in self.needs
        return is_judged and self.starts.site.is_browsed and self.options["render"] != "never"

    def with_options(self, **options: object) -> "Plan":
        """Returns the plan with other options. It keeps its needs, so a run with no file may hold all that one does."""
        return msgspec.structs.replace(self, options=cast(SiteOptions, {**self.options, **options}))

    def option(
        self, name: Literal["domain", "max_depth", "within", "keep_trailing_slash", "alias", "all", "previous", "run"]
    ) -> Any:
        """Returns an option that only some jobs have, or None."""
        return self.options.get(name)
