"""Completes a parsed source file with what only its repository can tell: where its links lead, and its further ids."""

import re
from pathlib import Path
from urllib.parse import unquote

import msgspec
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.model.records import Occurrence
from link_harvest.model.sources import OWN_SCHEME, ROLES, Doubt, SourceFacts
from link_harvest.sites.build import Folder
from link_harvest.sites.generators.base import Generator
from link_harvest.sites.generators.links import Link, Resolution, join, unjudged
from link_harvest.sites.names import ABOVE_ROOT, NOT_PUBLISHED
from link_harvest.sites.paths import is_within
from link_harvest.sites.source_tree import SourceTree
from link_harvest.store.edges import edges_of
from link_harvest.store.facts import PackedPage

_decode_occurrences = msgspec.json.Decoder(list[Occurrence]).decode


def finish_source(page: PackedPage, file: Path, repository: Folder, tree: SourceTree) -> PackedPage:
    links = _decode_occurrences(page.occurrences)
    if not page.facts.source:  # HTML with front matter, to which templates add ids
        name = tree.dialect_of(file).generator
        source = SourceFacts(generator=name, html_links=tuple(range(len(links))))
        page = replace(page, facts=replace(page.facts, source=source, awaits_content=True))
    assert page.facts.source
    source = _resolve_links(links, page.facts.source, file, repository, tree)
    page = replace(page, occurrences=msgspec.json.encode(links), edges=edges_of(links, False, None))
    generator, awaits_content = tree.generator_of(file), page.facts.awaits_content
    if generator and source.includes_text:
        whole, is_complete = tree.includes(generator).whole(file) or (None, False)
        awaits_content |= not is_complete
        if whole and whole.facts.source:
            ids = dict.fromkeys((*msgspec.json.decode(page.fragment_ids), *whole.fragment_ids))
            page = replace(page, fragment_ids=msgspec.json.encode(list(ids)))
            source = replace(source, inserts=whole.facts.source.inserts, id_hints=whole.facts.source.id_hints)
            awaits_content |= whole.facts.awaits_content
    if source.inserts and not awaits_content:
        awaits_content = any(map((generator or tree).insertions.adds_ids, source.inserts))
    return replace(page, facts=replace(page.facts, awaits_content=awaits_content, source=replace(source, inserts=())))


def finish_copy(
    page: PackedPage, file: Path, repository: Folder, site: Generator, static: tuple[str, Path]
) -> PackedPage:
    """Resolves the links of an HTML file in a directory that is copied to a path on the site."""
    links, doubts = _decode_occurrences(page.occurrences), dict[int, Doubt]()
    start = urls.path(repository.url_of(static[1])).rstrip("/") + "/"
    own = site.base + static[0][1:]
    base = urls.path(page.facts.base_url or repository.url_of(file))
    base = unquote(own + base.removeprefix(start) if base.startswith(start) else base)
    for index, link in enumerate(links):
        written = unquote(re.split("[?#]", link.raw_href.strip())[0])
        if link.internal and written and "\0" not in written:
            path = site.below_base(join(base, written))
            found = site.checked(file, Link(path), site.resolve_site_path(file, path)) if path else unjudged("outside")
            _point(link, found, file, repository)
            doubts |= {index: found.doubt} if found.doubt else {}
    # No browser is asked which ids its scripts add.
    source = SourceFacts(generator=site.name, doubts=doubts)
    facts = replace(page.facts, source=source, awaits_content=page.facts.awaits_content or page.facts.scripted)
    return replace(page, facts=facts, occurrences=msgspec.json.encode(links), edges=edges_of(links, False, None))


def finish_template(page: PackedPage) -> PackedPage:
    """Keeps only the literal links to other hosts. The rest are code, or start from pages that are not known."""
    links = [
        each for each in _decode_occurrences(page.occurrences) if each.internal is False and "{" not in each.raw_href
    ]
    counts = {"record_count": len(links), "link_count": sum(each.type == "link" for each in links)}
    return replace(page, occurrences=msgspec.json.encode(links), edges=edges_of(links, False, None), **counts)


def _resolve_links(
    links: list[Occurrence], source: SourceFacts, file: Path, repository: Folder, tree: SourceTree
) -> SourceFacts:
    """Points each link at the file that it means. One that only a build can resolve gets no URL, and `no-base`."""
    html_links, doubts, on_code_host = frozenset(source.html_links), dict(source.doubts), []
    for index, link in enumerate(links):
        if index in source.doubts:  # which the reader has left unjudged
            continue
        # On GitHub the browser's own resolution is right, unless the link leaves the repository or is a template.
        may_differ = link.internal and (source.generator or "../" in link.raw_href)
        may_differ = may_differ or (source.generator and link.raw_href.startswith(OWN_SCHEME))
        is_template = "{" in link.raw_href and link.syntax != "undefined-reference"
        found, is_markup = None, index not in html_links
        if link.syntax == "empty-href" and is_markup and _is_placeholder(links, index, file, tree):
            link.resolved_url, link.syntax = None, "malformed"
        elif may_differ or is_template or link.attribute in ROLES:
            attribute = link.attribute if link.type == "link" or link.attribute in ROLES else "src"
            found = tree.resolve(file, tree.whole_href(file, link), attribute, is_html=index in html_links)
        elif link.resolved_url and not link.internal:
            found = tree.resolve_own_url(file, link.resolved_url)
        if found:
            _point(link, found, file, repository)
            doubts |= {index: found.doubt} if found.doubt else {}
            on_code_host += [index] * found.on_code_host
    return replace(source, doubts=doubts, code_host_links=tuple(on_code_host))


def _is_placeholder(links: list[Occurrence], index: int, file: Path, tree: SourceTree) -> bool:
    """Whether a link with no destination waits for one, as `[todo]()` does. A badge is often left so on purpose."""
    link, generator = links[index], tree.generator_of(file)
    if generator and generator.allows_empty_links(file):
        return False
    is_badge = any(each.type == "image" and each.line == link.line for each in links[index + 1 : index + 2])
    return link.type == "link" and bool(link.anchor) and not (link.raw_href or is_badge)


def _point(link: Occurrence, found: Resolution, file: Path, repository: Folder) -> None:
    is_inside = found.path is not None and is_within(found.path, repository.root)
    if not found.judged:
        link.resolved_url, link.internal, link.syntax = None, None, "no-base"
    elif found.url:
        link.resolved_url, link.internal, link.syntax = found.url, False, None
    elif found.exists and not is_inside:
        link.resolved_url = link.syntax = None  # it works, and the repository has no URL for it
    elif found.path is not None:
        written = link.resolved_url or urls.resolve(link.raw_href, repository.url_of(file)) or repository.site_url
        fragment = "".join(written.partition("#")[1:])
        if found.fragment is not None:
            fragment = found.fragment and f"#{found.fragment}"
        if not written.startswith(repository.site_url):
            written = repository.site_url
        url = repository.url_of(found.path) if is_inside else urls.without_fragment(written)
        if urls.path(written).rstrip("/") == urls.path(url).rstrip("/"):
            url = urls.without_fragment(written)  # as written, with any last slash and query
        if not found.exists and repository.locate(url):
            url = f"{url.partition('?')[0]}?{NOT_PUBLISHED if is_inside else ABOVE_ROOT}"
        link.resolved_url, link.internal, link.syntax = url + fragment, True, None
