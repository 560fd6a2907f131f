"""Judges how a page's links and images are written."""

from collections.abc import Iterator

from link_harvest import urls
from link_harvest.audit.search.site import AuditedSite, AuditFault, Spot
from link_harvest.findings.kinds import KINDS
from link_harvest.model.records import Occurrence
from link_harvest.store.facts import StoredDocument

_INSECURE = "An https page links to it over http."
_NOFOLLOW = "It is indexable, but a link to it is `nofollow`."


def link_faults(site: AuditedSite) -> Iterator[AuditFault]:
    indexable = {page.id for page in site.indexable}
    for page in site.pages.values():
        is_secure = page.url.startswith("https:")
        for position, link in enumerate(site.references(page.id)):
            is_insecure = is_secure and link.type == "link" and (link.resolved_url or "").startswith("http:")
            if not (link.resolved_url and (link.lacks_alt or link.rel or is_insecure)):
                continue
            url = urls.without_credentials(urls.without_fragment(link.resolved_url))
            spot = Spot(page, position, link.line)
            if link.lacks_alt and link.raw_href.strip():  # else it is an `empty-src`
                # One gallery keeps its images in one folder, and avatars come from one host.
                source = urls.path(url).rpartition("/")[0] + "/" if site.context.is_own(url) else urls.split(url)[1]
                yield AuditFault("missing-alt", url, KINDS["missing-alt"].meaning, spot, f"alt={source}")
            if is_insecure and _is_on_site(site, url, page):
                yield AuditFault("insecure-link", url, _INSECURE, spot, "http", "https" + url[4:])
            to = site.arrival(url) if page.id in indexable and _is_nofollow(link) else None
            if to and to.page and not to.obstacle and to.page.id in indexable and to.page.id != page.id:
                yield AuditFault("internal-nofollow", to.url, _NOFOLLOW, spot, "nofollow")


def _is_on_site(site: AuditedSite, url: str, page: StoredDocument) -> bool:
    target = site.index.target(url)
    return urls.site_name(url) == urls.site_name(page.url) or bool(target and target.in_scope)


def _is_nofollow(link: Occurrence) -> bool:
    """Google also takes commas between the values. A visitor's link and a paid one are `nofollow` on purpose."""
    values = set(",".join(link.rel).split(","))
    return link.type == "link" and "nofollow" in values and values.isdisjoint(("ugc", "sponsored"))
