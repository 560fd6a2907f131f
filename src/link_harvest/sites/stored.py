"""Describes a site in a run's header, and opens it again from there. The folder itself may be gone by then."""

from msgspec.structs import replace

from link_harvest.limits import MAX_PAGE_BYTES
from link_harvest.model.profile import SourceRules
from link_harvest.sites.build import Folder
from link_harvest.sites.names import PLACEHOLDER_SITE
from link_harvest.sites.paths import absolute, common_directory
from link_harvest.sites.repository import REPOSITORY_SITE, Repository, SiteWithRepository
from link_harvest.sites.view import LIVE, SiteView
from link_harvest.store.facts import RunHeader
from link_harvest.store.reader import RunReader


def with_site(header: RunHeader, site: SiteView) -> RunHeader:
    header = replace(header, folder=site.shown_root, site_url_hint=site.site_url_hint, rule_notes=site.rule_notes)
    repository = site.repository if isinstance(site, SiteWithRepository) else site
    if not isinstance(repository, Repository):
        return header
    return replace(
        header,
        repository=repository.shown_root,
        repository_url=repository.site_url,
        generated=repository.generated,
        unread_sources=repository.unread,
    )


def site_of(run: RunReader) -> SiteView:
    header = run.header
    if header.folder is None:
        return LIVE
    site = Folder(absolute(header.folder), run.site.root if run.site else PLACEHOLDER_SITE)
    if header.repository and header.repository_url:
        named, rules = common_directory(map(absolute, header.start)), SourceRules.of(header.options)
        repository = Repository(absolute(header.repository), header.repository_url, MAX_PAGE_BYTES, rules, named)
        repository.show_as(header.repository)
        repository.generated = header.generated
        site = SiteWithRepository(site, repository) if header.repository_url == REPOSITORY_SITE else repository
    site.show_as(header.folder)
    return site
