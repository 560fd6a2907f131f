"""Judges the URLs that no link brought into the run: start URLs, a folder's files and a sitemap's entries."""

import re
from collections.abc import Collection, Iterator

from msgspec.structs import replace

from link_harvest import urls
from link_harvest.audit.check.files import FileLocator
from link_harvest.audit.check.fragments import forwards_to
from link_harvest.audit.destinations import ResponseClassifier
from link_harvest.crawl.scope import is_home
from link_harvest.findings.kinds import KINDS
from link_harvest.model.findings import SiteFinding
from link_harvest.store import queries
from link_harvest.store.facts import SeedSource, Site
from link_harvest.store.reader import RunReader

_LISTED = SeedSource.FILE | SeedSource.SITEMAP
_ERROR_PAGE = re.compile(r"/_?(?:[45]\d[\dx]|not-?found|error|offline)(?:\.x?html?|/|/index\.html?)?$", re.IGNORECASE)


def failures(run: RunReader, files: FileLocator) -> Iterator[SiteFinding]:
    classifier = ResponseClassifier(run)
    for target in queries.seeds(run, _LISTED | SeedSource.START):
        finding = classifier.finding(target)
        if finding and (finding.severity == "error" or finding.kind == "blocked"):
            if target.sources & SeedSource.FILE:
                yield replace(finding, file=files.of(target.url))
            else:
                origin = "It is a start URL." if target.sources & SeedSource.START else "The sitemap lists it."
                yield replace(finding, message=f"{finding.message} {origin}")


def orphans(run: RunReader, site: Site, files: FileLocator, linked: Collection[int | None]) -> Iterator[SiteFinding]:
    for page in queries.seeded_pages(run, _LISTED):
        if page.id in linked or files.page_id(page.url, page.id) in linked or files.in_repository(page.url):
            continue
        is_entry_page = is_home(page.url, site) or (page.url in site.landings and not run.header.folder)
        if not (is_entry_page or _ERROR_PAGE.search(urls.path(page.url)) or forwards_to(run, page)):
            yield SiteFinding(
                kind="orphan-page",
                severity="notice",
                url=page.url,
                status=page.status,
                message=KINDS["orphan-page"].meaning if run.header.folder else "Only the sitemap names it.",
                file=files.of(page.url),
            )
