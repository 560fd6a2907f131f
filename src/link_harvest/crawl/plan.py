"""Describes what a crawl is to do. `crawl`, `check` and `compare` differ only in their plans."""

from collections.abc import Callable, Iterable, Sequence

import msgspec

from link_harvest.crawl.start.targets import Starts
from link_harvest.options.crawling import SiteOptions
from link_harvest.retrieve.credentials import OriginCredentials
from link_harvest.store.cache import LinkCache
from link_harvest.store.facts import Site


class Plan(msgspec.Struct, frozen=True, kw_only=True):
    """The start URLs, scope and options of one crawl."""

    starts: Starts
    options: SiteOptions
    domain: str | None = None
    max_depth: int | None = None
    sitemap: bool | str = False
    sitemap_expected: bool = False  # the user wrote --sitemap, so its absence is worth a warning
    resources: bool = False  # record and request images, styles and the like, and read stylesheets
    probe: bool = False  # request a path that does not exist, to learn the site's soft 404
    probes_siblings: bool = False  # learn whether a permanent redirect is a catch-all
    under_start: bool = False  # read only the pages under the start's directory
    glimpse: bool = False  # of in-scope pages that are not read, still learn the fragment ids
    also_hosts: Sequence[str] = ()  # globs of other hosts whose URLs are requested
    aliases: Sequence[str] = ()  # globs of hosts whose URLs are taken as the site's
    files: Sequence[str] = ()  # URLs of a folder's pages, to be read whether or not they are linked
    only_files: bool = False  # no other page of the folder is read, so each file is read once
    asked: Callable[[Site], Iterable[str]] | None = None  # URLs to request whether or not they are linked or in scope
    grant: OriginCredentials | None = None  # credentials of its own for an origin among those
    within: str | None = None
    keep_trailing_slash: bool = False
    profiles: bool = False  # work out what `compare` needs of each page
    external_fragments: bool = False  # learn the fragment ids of other hosts' pages
    cache: LinkCache | None = None  # other hosts' results from earlier runs
    explains: bool = False  # every record's context is wanted, so work it out at once
    main_text: bool = False  # a policy needs to know which records are in the main text
    keeps_records: bool = True  # more than the `links` and `destinations` views may be read
    keeps_bytes: bool = True  # contexts or profiles may be wanted after the crawl

    @property
    def is_kept(self) -> bool:
        """Whether the run is a named file, which must hold everything: the site may be gone when it is read."""
        return self.options["run"] is not None
