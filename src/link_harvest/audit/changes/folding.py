"""Says each change once, although a template, a listing or a page's other URLs show it many times."""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterator
from itertools import takewhile
from operator import eq
from urllib.parse import unquote

from msgspec.structs import replace

from link_harvest import urls
from link_harvest.audit.changes.differences import PageDifference
from link_harvest.audit.changes.passages import TextEdit
from link_harvest.model.changes import FieldChange, FieldName, SiteWideChange
from link_harvest.model.records import LinkRecord
from link_harvest.page.sketch import words_of
from link_harvest.patterns import lazy_pattern

LinkKey = Callable[[LinkRecord], Hashable]
Address = Callable[[LinkRecord], str]

_FEWEST_PAGES = 3
_PAGES_OF_A_SECTION = 10  # so many with one change to their main content have it from a template
_WORDS = lazy_pattern(r"\w+|\W")


def fold_copies(differences: list[PageDifference], key: LinkKey) -> list[PageDifference]:
    """Leaves of a page's copies only what they do not share with it."""
    by_url = {each.url: each for each in differences}
    kept = []
    for each in differences:
        original = by_url.get(each.original)
        if original and original.original == original.url != each.url and original.change == each.change:
            if each.change != "changed":
                continue
            # A copy is not indexable to begin with, so its old value is another.
            shared = {name: values.new for name, values in original.fields.items()}
            each.fields = {name: values for name, values in each.fields.items() if shared.get(name, ()) != values.new}
            each.added = _without(each.added, set(map(key, original.added)), key)
            each.removed = _without(each.removed, set(map(key, original.removed)), key)
            said = {passage.texts for passage in original.passages}
            each.passages = [passage for passage in each.passages if passage.texts not in said]
        kept.append(each)
    return kept


def fold_moves(differences: list[PageDifference], destination: Callable[[LinkRecord], tuple[str, str]]) -> None:
    """Drops the links that only moved on their page, or followed a page to the URL that it now redirects to."""
    moves = {each.url: str(to.new) for each in differences if (to := each.fields.get("redirect")) and not to.old}

    def end(link: LinkRecord) -> Hashable:
        kind, url = destination(link)
        url, _, fragment = url.partition("#")
        return kind, moves.get(url, url), fragment

    for each in differences:
        stayed = set(map(end, each.added)) & set(map(end, each.removed))
        each.added, each.removed = _without(each.added, stayed, end), _without(each.removed, stayed, end)


def fold_listings(differences: list[PageDifference], address: Address) -> None:
    """Drops the text that listings quote, and what came and went as entries moved from one listing to the next."""
    listings = [each for each in differences if each.listed]
    come_or_gone = {each.url for each in differences if each.change != "changed"}
    edited = {each.url: _words_of(each) for each in differences if each and not each.listed}
    moved = {address(link) for each in differences if each.listed or each.change == "added" for link in each.added}
    moved &= {address(link) for each in listings for link in each.removed}
    for each in listings:
        links = each.added + each.removed
        quoted = [edited[url] for url in each.listed if url in edited]
        each.passages = [passage for passage in each.passages if not (links or _is_quoted(passage, quoted))]
        each.has_unknown_passages &= not (links or quoted)
        if not moved.isdisjoint(map(address, links)):
            # Such as an entry's tags and the pager. A link to another site may be anyone's.
            incidental = (
                moved | {address(link) for link in links if link.internal and link.type == "link"} - come_or_gone
            )
            each.added, each.removed = (_without(some, incidental, address) for some in (each.added, each.removed))


def _words_of(page: PageDifference) -> set[bytes]:
    texts = [text for each in page.passages for text in each.texts]
    texts += [str(value) for values in page.fields.values() for value in (values.old, values.new)]
    return set(words_of(" ".join(filter(None, texts))))


def _is_quoted(passage: TextEdit, sources: list[set[bytes]]) -> bool:
    """Says whether one page's changes have most of the words that the passage gained, or most of those that it lost."""
    old, new = (set(words_of(text or "")) for text in passage.texts)
    return any(len(words & source) * 2 > len(words) for words in (new - old, old - new) for source in sources)


def fold_templates(differences: list[PageDifference], compared: int, key: LinkKey) -> list[SiteWideChange]:
    """Takes out the changes that many of the `compared` pages share, and returns them by the pages that have them."""
    changed = [each for each in differences if each.change == "changed"]
    holders: defaultdict[Hashable, dict[str, None]] = defaultdict(dict)
    in_content = set()
    for each in changed:
        for part, is_content in _parts(each, key):
            holders[part][each.url] = None
            if is_content:
                in_content.add(part)

    def is_template(part: Hashable, count: int) -> bool:
        is_most = count * 2 > compared or count >= _PAGES_OF_A_SECTION
        return count == compared > 1 or (count >= _FEWEST_PAGES and (is_most or part not in in_content))

    groups: defaultdict[tuple[str, ...], set[Hashable]] = defaultdict(set)
    for part, holding in holders.items():
        if is_template(part, len(holding)):
            groups[tuple(holding)].add(part)
    by_url = {each.url: each for each in changed}
    found = []
    for pages in sorted(groups, key=lambda pages: (-len(pages), pages)):
        first, *_ = [_take(by_url[url], groups[pages], key) for url in pages]
        found.append(replace(first, page_count=len(pages), urls=list(pages)))
    return found


def _parts(page: PageDifference, key: LinkKey) -> Iterator[tuple[Hashable, bool]]:
    """Yields each of a page's changes as other pages would have it, and whether it is to the page's own content."""
    for name, values in page.fields.items():
        if name not in ("status", "redirect"):
            yield _field_part(name, values), True
    for sign, links in (("+", page.added), ("-", page.removed)):
        yield from ((_link_part(sign, link, key), link.region == "main") for link in links)
    yield from ((passage.texts, passage.in_main) for passage in page.passages)


def _take(page: PageDifference, parts: set[Hashable], key: LinkKey) -> SiteWideChange:
    """Removes these parts from a page's changes, and returns them."""
    fields = {name: values for name, values in page.fields.items() if _field_part(name, values) in parts}
    taken = []
    for sign, links in (("+", page.added), ("-", page.removed)):
        taken.append([link for link in links if _link_part(sign, link, key) in parts])
        links[:] = [link for link in links if _link_part(sign, link, key) not in parts]
    passages = [FieldChange(*each.texts) for each in page.passages if each.texts in parts]
    page.fields = {name: values for name, values in page.fields.items() if name not in fields}
    page.passages = [each for each in page.passages if each.texts not in parts]
    return SiteWideChange(
        fields=fields,
        text_changed=bool(passages),
        passages=passages,
        links_added=taken[0],
        links_removed=taken[1],
        page_count=1,
        urls=[page.url],
    )


def _field_part(name: FieldName, values: FieldChange) -> Hashable:
    """Returns the words that differ, such as the site's name in a title or the host of a canonical URL."""
    if name == "indexability":
        return name, str(values.new)
    if name == "hreflang":
        old, new = (set(each) if isinstance(each, dict) else set() for each in (values.old, values.new))
        return name, frozenset(old - new), frozenset(new - old), repr(values) if old == new else None
    before, after = (_WORDS.findall(str(each or "")) for each in (values.old, values.new))
    if not (before and after):  # a template has gained or lost the element
        return name, bool(after)
    for _ in ("start", "end"):
        same = len(list(takewhile(bool, map(eq, before, after))))
        before, after = before[same:][::-1], after[same:][::-1]
    return name, tuple(before), tuple(after)


def _link_part(sign: str, link: LinkRecord, key: LinkKey) -> Hashable:
    """A link that shares or edits its page names that page in its query, and is still the same on all."""
    base, _, query = (link.resolved_url or "").partition("?")
    names_page = (
        query and link.source_url and urls.split(link.source_url)[1] + urls.path(link.source_url) in unquote(query)
    )
    return sign, link.region == "main", (base, link.anchor) if names_page else key(link)


def _without(links: list[LinkRecord], keys: Container[Hashable], key: LinkKey) -> list[LinkRecord]:
    return [link for link in links if key(link) not in keys]
