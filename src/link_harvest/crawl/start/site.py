"""Determines from the start pages which site this is, or why there is none."""

import logging
from collections.abc import Mapping
from itertools import takewhile

from link_harvest import urls
from link_harvest.assess.places import site_contains
from link_harvest.crawl.health.sign_in import ends_at_sign_in
from link_harvest.crawl.health.symptoms import Observation
from link_harvest.crawl.plan import Plan
from link_harvest.crawl.start.sitemap_starts import StartSitemap
from link_harvest.crawl.visits import Visit
from link_harvest.errors import StartError
from link_harvest.model.sites import Site
from link_harvest.page.policies.accounts import is_sign_in_url
from link_harvest.phrases import Phrase
from link_harvest.retrieve.response import Response

log = logging.getLogger(__name__)

_FIXES = {
    "dns": "Check its spelling.",
    "connection": "Check the URL, the port and that the server runs.",
    "tls": Phrase("If you trust the server, add {--insecure}; if it speaks plain HTTP, write http://."),
    "timeout": Phrase("Raise {--timeout-ms} if the server is slow."),
    "redirect-loop": "Start from a page that a browser can open.",
    "robots": Phrase("If the site is yours to crawl, add {--ignore-robots}."),
    401: Phrase("Give {--auth} or {--header}; they go only to the origin that you typed."),
    403: Phrase("Give {--auth}, {--header} or {--storage-state}, or try another {--user-agent}."),
    429: Phrase("Try later, with a lower {--rate}."),
}


def determine_site(plan: Plan, visits: list[Visit], sitemaps: Mapping[str, StartSitemap]) -> Site:
    """Returns the site, given the visits of the plan's start URLs in order, and those of them that are sitemaps."""
    starts = list(zip(plan.starts.urls, visits, strict=False))
    landings = {
        url: landing
        for url, visit in starts
        if (landing := sitemaps[url].root if url in sitemaps else _landing(url, visit))
    }
    problems = {url: _problem(plan, url, visit) for url, visit in starts if url not in landings}
    blocked = [url for url, visit in starts if url in problems and visit.chain.response.skipped == "robots"]
    if blocked or not (landings or plan.files):
        raise StartError(problems[(blocked or list(problems))[0]])
    for problem in problems.values():
        log.log(logging.INFO if plan.files else logging.WARNING, "%s", problem)
    site = _site(plan, landings, [leg.shown for visit in visits for leg in visit.legs])
    for start, landing in landings.items():
        if not (plan.extent == "files" or site_contains(site, landing)):
            host = urls.split(landing)[1]
            subject = start if urls.split(start)[1] == host else f"{start} leads to {landing}, which"
            fix = (
                "check each site by itself"
                if plan.extent == "directory"
                else Phrase("give {--domain =}, or leave out that start", host)
            )
            raise StartError(Phrase("{} is outside {}. A crawl keeps to one host: {}.", subject, site.domain, fix))
    return site


def _landing(start: str, visit: Visit) -> str | None:
    """Returns the page at which a start ends. A sign-in is not the site, so it does not move the start to its host."""
    final = visit.chain.response.url
    if visit.chain.redirects and ends_at_sign_in(Observation.of(start, visit)):
        before = list(takewhile(lambda url: not is_sign_in_url(url), (leg.url for leg in visit.legs[:-1])))
        origin = urls.origin(before[-1] if before else start)
        if visit.last.kind != "page" or urls.split(origin)[1] != urls.split(final)[1]:
            return origin + urls.split(urls.without_fragment(start))[2]
    return final if visit.last.kind == "page" else None


def _site(plan: Plan, landings: dict[str, str], start_hops: list[str]) -> Site:
    folder = plan.starts.folder
    start, landing = (folder.site_url,) * 2 if folder else next(iter(landings.items()))
    named = urls.resolve(f"http://{plan.option('domain')}/") if plan.option("domain") else None
    host = urls.hostname(named or landing)
    ports = {
        urls.host_and_port(url)[1]
        for url in (*plan.starts.urls, *landings.values(), landing)
        if urls.hostname(url) == host
    }
    port = (plan.option("domain") or "").rpartition("]")[2].partition(":")[2]
    return Site(
        domain=f"{host}:{port}" if port else host,
        host=host,
        ports=[int(port)] if port else sorted(ports),
        root=urls.origin(landing) + _directory(start, landing),
        landings=list(landings.values()),
        start_hops=start_hops,
    )


def _directory(start: str, landing: str) -> str:
    """The start's directory. `/docs` that leads to `/docs/` means the latter; `/` that leads to `/en/` the former."""
    typed, landed = urls.path(start), urls.path(landing)
    return typed if typed.endswith("/") and landed.startswith(typed) else landed.rpartition("/")[0] + "/"


def _problem(plan: Plan, url: str, visit: Visit) -> str:
    response = visit.chain.response
    folder = plan.starts.folder
    if folder and response.status == 404:
        fix = "" if plan.option("all") else Phrase(", or add {--all}")
        return Phrase("{} has no index.html. Name one of its pages as the start{}.", plan.starts.shown[0], fix)
    subject = url if response.url == urls.without_fragment(url) else f"{url} (redirected to {response.url})"
    if response.ok:
        return f"{subject} is {response.media_type or 'a download'}, not a page. Start from an HTML page or a sitemap."
    return _cannot_read(subject, response)


def start_error(response: Response) -> StartError:
    return StartError(_cannot_read(response.url, response))


def _cannot_read(subject: str, response: Response) -> str:
    return Phrase.of(filter(None, (Phrase("Cannot read {}: {}.", subject, response.phrase()), _fix(response))), " ")


def _fix(response: Response) -> str:
    cause = response.error or response.skipped or response.status
    return "" if cause in ("too-large", "refused-address", "local-error") else _FIXES.get(cause, "Check the URL.")
