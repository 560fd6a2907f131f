"""Gives the links of a repository's source files the URLs of the files that they mean."""

from pathlib import Path

from link_harvest import urls
from link_harvest.model.records import Occurrence
from link_harvest.model.sources import ROLES, SourceFacts
from link_harvest.retrieve.folder.paths import is_within
from link_harvest.retrieve.folder.repository import ABOVE_ROOT, NOT_PUBLISHED, Repository


def resolve_source_links(links: list[Occurrence], source: SourceFacts, url: str, repository: Repository) -> None:
    """Points each link at the file that it means. One that only a build can resolve gets no URL, and `no-base`."""
    file, html_links = repository.file_of(url), frozenset(source.html_links)
    for index, link in enumerate(links):
        # On GitHub the browser's own resolution is right, unless the link leaves the repository or is a template.
        may_differ = link.internal and (source.generator or "../" in link.raw_href)
        is_template = "{" in link.raw_href and link.syntax != "undefined-reference"
        if file and (may_differ or is_template or link.attribute in ROLES):
            _resolve(link, file, repository, is_html=index in html_links)


def _resolve(link: Occurrence, file: Path, repository: Repository, *, is_html: bool) -> None:
    attribute = link.attribute if link.type == "link" or link.attribute in ROLES else "src"
    found = repository.tree.resolve(file, link.raw_href, attribute, is_html=is_html)
    is_inside = found.path is not None and is_within(found.path, repository.root)
    if not found.judged:
        link.resolved_url, link.internal, link.syntax = None, None, "no-base"
    elif found.url:
        link.resolved_url, link.internal, link.syntax = found.url, False, None
    elif found.exists and not is_inside:
        link.resolved_url = link.syntax = None  # it works, and the repository has no URL for it
    elif found.path is not None:
        written = link.resolved_url or urls.resolve(link.raw_href, repository.url_of(file)) or repository.site_url
        url = repository.url_of(found.path) if is_inside else urls.without_fragment(written)
        if urls.path(written).rstrip("/") == urls.path(url).rstrip("/"):
            url = urls.without_fragment(written)  # as written, with any last slash and query
        if not found.exists and repository.locate(url):
            url = f"{url.partition('?')[0]}?{NOT_PUBLISHED if is_inside else ABOVE_ROOT}"
        fragment = written[len(urls.without_fragment(written)) :] if found.keeps_fragment else ""
        link.resolved_url, link.internal, link.syntax = url + fragment, True, None
