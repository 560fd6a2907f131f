"""Finds the indexable pages that lack a title, description or `h1`, or share one or their text with another."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from link_harvest.audit.compare.roles import first_page, is_listing
from link_harvest.audit.compare.similarity import Corpus, TextSample, TextSimilarity
from link_harvest.audit.graph import connected
from link_harvest.audit.search.languages import code_fault
from link_harvest.audit.search.site import AuditedSite, AuditFault, Spot
from link_harvest.model.findings import AuditKind
from link_harvest.page.sketch import hashes_of
from link_harvest.patterns import lazy_pattern
from link_harvest.store.facts import StoredDocument
from link_harvest.text.words import clipped, counted

_SAME_TEXT = 0.9
_FEWEST_WORDS = 10  # of their own, which two pages must share
_QUOTED_CHARS = 80
_LAST_NUMBER = lazy_pattern(r"[/?&_-](?:[a-z]+[=/_-]?)?\d+(?:/|\.html?)?$")


def content_faults(site: AuditedSite) -> Iterator[AuditFault]:
    # What an app shows before its scripts have run is not what Google indexes.
    pages = sorted((page for page in site.indexable if not page.facts.obstacle), key=lambda p: (len(p.url), p.url))
    copies: set[int] = set()
    for group in _same_texts(site, pages):
        copies.update(page.id for page in group[1:])
        if len(group := _unrelated(site, group)) > 1:
            message = f"{counted(len(group), 'page')} have the same main text, and none names another as canonical."
            yield from _duplicates("duplicate-content", group[0].url, message, group)
    holders: defaultdict[tuple[str, str], list[StoredDocument]] = defaultdict(list)
    for page in pages:
        profile = site.profile(page)
        for name, value in (("title", page.facts.title), ("description", profile.description), ("h1", profile.h1)):
            if not value:
                yield AuditFault("missing-metadata", page.url, f"It has no {name}.", Spot(page), name)
            elif page.id not in copies:
                holders[name, value].append(page)
    yield from _shared_metadata(site, holders)


def _shared_metadata(site: AuditedSite, holders: dict[tuple[str, str], list[StoredDocument]]) -> Iterator[AuditFault]:
    """What the same pages share is one finding."""
    shared: defaultdict[tuple[int, ...], dict[str, str]] = defaultdict(dict)
    for (name, value), pages in holders.items():
        if len(pages) > 1 and len(pages := _unrelated(site, pages)) > 1:
            shared[tuple(page.id for page in pages)][name] = value
    for ids, values in shared.items():
        quoted = (f'the {name} "{clipped(value, _QUOTED_CHARS)}"' for name, value in values.items())
        message = f"{counted(len(ids), 'page')} have {' and '.join(quoted)}."
        # A page may share its title with some pages, and its description with others.
        url = site.pages[ids[0]].url + ("" if "title" in values else f"#{min(values)}")
        yield from _duplicates("duplicate-metadata", url, message, [site.pages[each] for each in ids])


def _duplicates(kind: AuditKind, url: str, message: str, pages: list[StoredDocument]) -> Iterator[AuditFault]:
    """Pages whose URLs differ only in a language have a cause in common: the site does not join its translations."""
    paths = {tuple(part for part in page.url.lower().split("/") if code_fault(part)) for page in pages}
    cause = "languages" if len(paths) == 1 else None
    advice = " If they are translations, join them with hreflang." if cause else ""
    return (AuditFault(kind, url, message + advice, Spot(page), cause) for page in pages)


def _unrelated(site: AuditedSite, pages: Iterable[StoredDocument]) -> list[StoredDocument]:
    """Keeps one of the pages of a sequence, and one of a page's languages. Google lets those be alike."""
    kept, taken = [], set[str]()
    for page in pages:
        profile = site.profile(page)
        first = (_LAST_NUMBER.sub("", page.url) if profile.is_listing else first_page(page.url)).rstrip("/")
        if first not in taken and page.url not in taken:
            kept.append(page)
        arrivals = map(site.arrival, site.translations(page))
        taken.update([first], (each.page.url for each in arrivals if each and each.page))
    return kept


def _same_texts(site: AuditedSite, pages: list[StoredDocument]) -> list[list[StoredDocument]]:
    """Groups pages whose text, less the template's, is all but the same. A listing's text is that of other pages."""
    corpus = Corpus(
        [page.id for page in pages if not is_listing(page.url, site.profile(page))],
        lambda page_id: TextSample(hashes_of(site.profile(site.pages[page_id]).sketch)),
    )
    similarity = TextSimilarity(corpus, corpus)
    firsts: dict[str, int] = {}
    pairs = [(firsts.setdefault(page.sha256, page.id), page.id) for page in pages]
    for page_id in corpus.pages:
        for other in similarity.candidates(page_id):
            overlap = similarity.overlap(page_id, other) if other != page_id else None
            if overlap and overlap.kept >= _FEWEST_WORDS and overlap.closeness >= _SAME_TEXT:
                pairs.append((page_id, other))
    groups = connected([page.id for page in pages], pairs)
    return [[site.pages[each] for each in group] for group in groups if len(group) > 1]
