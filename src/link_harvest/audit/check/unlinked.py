"""Judges the URLs that no link brought into the run: start URLs, a folder's files and a sitemap's entries."""

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from link_harvest import urls
from link_harvest.assess.places import ERROR_PAGE, is_home, site_contains
from link_harvest.audit.check.context import RunContext
from link_harvest.audit.graph import LinkGraph, connected, graph_of, reachable
from link_harvest.findings.kinds import MANY_URLS
from link_harvest.findings.settings import FindingSettings
from link_harvest.model.findings import SiteFinding, whole_page
from link_harvest.model.sites import Site
from link_harvest.store import queries
from link_harvest.store.facts import SeedSource, StoredDocument, Target
from link_harvest.text.words import counted

_LISTED = SeedSource.FILE | SeedSource.SITEMAP


def failures(context: RunContext) -> Iterator[SiteFinding]:
    for target in queries.seeds(context.run, _LISTED | SeedSource.START):
        finding = context.classifier.finding(target)
        if finding and (finding.severity == "error" or finding.kind == "blocked"):
            if target.sources & SeedSource.FILE:
                if finding.kind != "soft-404":  # the site's error page is one of its files
                    yield replace(finding, file=context.site.part(target.url).file_of_page(target.url))
            else:
                origin = "It is a start URL." if _is_typed(context, target) else "The sitemap lists it."
                yield replace(finding, message=f"{finding.message} {origin}")


def _is_typed(context: RunContext, target: Target) -> bool:
    site = context.run.site
    return bool(target.sources & SeedSource.START) and not (site and target.url == site.listed_start)


def forbidden_in_sitemaps(site: Site, settings: FindingSettings) -> Iterator[SiteFinding]:
    """The sitemap of a staging site may name the staging host, so the host that is being checked does not count."""
    for url, count in site.sitemap_hosts:
        if urls.host_matches(url, settings.forbid_host) and not site_contains(site, url):
            message = f"{urls.split(url)[1]} is forbidden, and the sitemap lists {counted(count, 'URL')} on it."
            yield SiteFinding(kind="forbidden-host", severity="error", url=url, message=message)


def orphans(context: RunContext, site: Site, linked: Collection[int | None]) -> Iterator[SiteFinding]:
    run = context.run
    if run.header.partial or run.header.options.get("include") or queries.has_excluded_target(run):
        return  # a page that was left out may hold the only link to another
    links, roots = graph_of(run), []
    for page in queries.seeded_pages(run, _LISTED):
        part = context.site.part(page.url)
        is_entry_page = is_home(page.url, site) or (page.url in site.landings and part.is_remote)
        is_exempt = is_entry_page or ERROR_PAGE.search(urls.path(page.url)) or page.facts.forwards_to
        if not part.is_browsed or page.facts.source:
            continue
        if is_exempt:
            roots.append(page.id)
        elif context.twins.get(page.id, page.id) not in linked:
            roots.append(page.id)
            yield _orphan(page, part.orphan_message)
    # What only an orphan links to has the same cause. With no home page, there is nothing to be cut off from.
    if links.depths and links.cut_off:
        yield from _islands(context, links, {*links.depths, *reachable(roots, links.cut_off)})


def _islands(context: RunContext, links: LinkGraph, reached: set[int]) -> Iterator[SiteFinding]:
    """Yields the pages that link only to each other. Many are a section that lacks one link, and so one finding."""
    reached |= {context.twins.get(each, each) for each in reached}
    found = map(context.run.document, sorted(links.cut_off.keys() - reached - context.twins.keys()))
    pages = {
        page.id: page
        for page in sorted(found, key=lambda page: (len(page.url), page.url))
        if page.kind == "page" and context.site.part(page.url).is_browsed and not page.facts.source
    }
    for island in connected(pages, ((page, to) for page in pages for to in links.cut_off[page] if to in pages)):
        members = [pages[each] for each in island]
        message = f"It is one of {counted(len(members), 'page')} that have links only from each other."
        if len(members) >= MANY_URLS:
            places = [whole_page(page.url, page.observed_at, page.file) for page in members]
            yield replace(_orphan(members[0], message), occurrences=places)
        elif members[1:]:
            yield from (_orphan(page, message) for page in members)


def _orphan(page: StoredDocument, message: str) -> SiteFinding:
    return SiteFinding(
        kind="orphan-page", severity="notice", url=page.url, status=page.status, message=message, file=page.file
    )
