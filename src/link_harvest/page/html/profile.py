"""Profiles a page for `compare`: its metadata, and a sketch of its main text.

The main text is found by landmarks alone. What is left of the template is known by how many pages repeat it, which
only a comparison can count.
"""

from collections.abc import Iterator

import msgspec
from msgspec.structs import replace
from turbohtml import Document

from link_harvest import urls
from link_harvest.model.documents import ParseOptions
from link_harvest.model.profiles import BlockRole, PageProfile
from link_harvest.page.html.references import language_code
from link_harvest.page.html.robots_meta import related_urls
from link_harvest.page.layout.boxes import HEADINGS, Layout, TextRun
from link_harvest.page.resolver import Resolver
from link_harvest.page.sketch import sketch_of, words_of
from link_harvest.page.text import collapse

_LONGEST_VALUE = 300
_MOST_VALUES = 50
_PERMALINK = "¶\u200b "  # what generators put after a heading
_TYPED = "[itemtype], [typeof]"
_MAIN = "main, [role=main i]"
_BESIDE_MAIN = (
    "nav, aside, footer, dialog, #comments, header:not(:is(main, [role=main i], article, section) *), [role=banner i],"
    " [role=navigation i], [role=complementary i], [role=contentinfo i], [role=search i], [role=dialog i]"
)
_MENU_SHARE = 0.8  # a block with more of its text in links is navigation
_SHORTEST_TEASER, _LONGEST_TEASER = 20, 500  # characters
_LONGEST_INTRODUCTION = 200
_LOREM_IPSUM = frozenset(
    b"lorem ipsum dolor sit amet consectetur adipiscing adipisicing elit eiusmod tempor incididunt labore dolore magna"
    b" aliqua enim minim veniam quis nostrud exercitation ullamco laboris nisi aliquip commodo consequat duis aute"
    b" irure reprehenderit voluptate velit cillum fugiat nulla pariatur excepteur occaecat cupidatat proident deserunt"
    b" mollit laborum consetetur sadipscing elitr diam nonumy eirmod vestibulum pellentesque mauris nunc donec".split()
)


def read_metadata(tree: Document, options: ParseOptions, resolver: Resolver, size: int) -> PageProfile:
    """Reads the metadata, from a tree that still has its scripts."""
    descriptions = (meta.attr("content") for meta in tree.select("meta[name=description i]"))
    heading, picture = tree.select_one("h1"), tree.select_one("h1 img[alt]")
    # A search engine also reads a heading that is hidden, or only a picture.
    unseen = (None if heading is None else heading.text, None if picture is None else picture.attr("alt"))
    alternates = {
        (language_code(language), url)
        for url, language in related_urls(tree, options, resolver, "alternate")
        if language is not None
    }
    types = {name.rpartition("/")[2].rpartition(":")[2] for name in _structured_types(tree)}
    return PageProfile(
        description=next(filter(None, map(_value, descriptions)), None),
        h1=next(filter(None, map(_value, unseen)), None),  # unless one turns out to have visible text
        hreflang=_values({language for language, _ in alternates}),
        alternates=tuple(sorted(alternates)),
        canonicals=tuple(dict.fromkeys(url for url, _ in related_urls(tree, options, resolver, "canonical"))),
        size=size if options.format == "html" else None,
        structured_data=_values(types),
        form_hosts=_values(set(_form_hosts(tree, resolver)) - {urls.hostname(options.url or "")}),
    )


def profile_page(metadata: PageProfile, layout: Layout, url: str | None) -> PageProfile:
    """Adds what depends on the visible text."""
    runs = _main_runs(layout)
    prose = [run for run in runs if not _is_menu(run) or run.box.tag in HEADINGS]
    blocks = [words_of(layout.text[run.start : run.end]) for run in prose]
    words = [word for block in blocks for word in block]
    headings = [box for box in layout.boxes if box.tag == "h1" and box.size]
    # A theme may have the site's name in another `h1`.
    own = [box for box in headings if runs and runs[0].start <= box.start <= runs[-1].start] or headings
    return replace(
        metadata,
        h1=_value(layout.text_of(own[0]).rstrip(_PERMALINK)) if own else metadata.h1,
        sketch=sketch_of(words),
        roles=_roles(layout, set(prose)),
        words=len(words),
        filler_words=sum(len(block) for block in blocks if _is_filler(block)) if b"ipsum" in words else 0,
        # Before the heading there may be a template that has no landmarks.
        is_listing=_is_listing(layout, [run for run in runs if not own or run.start >= own[0].start], url),
    )


def _is_menu(run: TextRun) -> bool:
    return run.linked >= (run.end - run.start) * _MENU_SHARE


def _roles(layout: Layout, prose: set[TextRun]) -> bytes:
    return bytes(
        BlockRole.MAIN if run in prose else BlockRole.LINKS if _is_menu(run) else BlockRole.BESIDE_MAIN
        for run in layout.runs
        if run.end > run.start
    )


def _value(text: str | None) -> str | None:
    return collapse(text or "")[:_LONGEST_VALUE] or None


def _values(texts: set[str]) -> tuple[str, ...]:
    return tuple(sorted(filter(None, map(_value, texts)))[:_MOST_VALUES])


def _form_hosts(tree: Document, resolver: Resolver) -> Iterator[str]:
    """A form that posts has no record, since its action may not be requested."""
    for element in tree.select("form[method=post i], form[method=post i] [formaction]"):
        action = element.attr("action" if element.tag == "form" else "formaction")
        if action and (url := resolver.resolve(action)[0]):
            yield urls.hostname(url)


def _structured_types(tree: Document) -> Iterator[str]:
    """Yields the types of the page's items, but not of those that are only a property of another."""
    for element in tree.select(_TYPED):
        if element.attr("itemprop") is None and element.attr("property") is None:
            yield from (element.attr("itemtype") or element.attr("typeof") or "").split()
    for script in tree.select("script[type*='ld+json' i]"):
        try:
            items = [msgspec.json.decode(script.text)]
        except (msgspec.DecodeError, RecursionError):
            continue  # a search engine cannot read it either
        for item in items:
            if isinstance(item, list):
                items += item
            elif isinstance(item, dict):
                items += item.get("@type"), item.get("@graph")
            elif isinstance(item, str):
                yield item


def _main_runs(layout: Layout) -> list[TextRun]:
    if not layout.boxes:
        return []
    root = layout.boxes[0].element
    mains, beside = set(root.select(_MAIN)), set(root.select(_BESIDE_MAIN))
    main = max((box for box in layout.boxes if box.element in mains), key=lambda box: box.size, default=layout.boxes[0])
    runs, start = [], main.first_run
    for box in layout.boxes[main.index + 1 : main.stop] if beside else ():
        if box.first_run >= start and box.element in beside:
            runs += layout.runs[start : box.first_run]
            start = box.stop_run
    return [run for run in runs + layout.runs[start : main.stop_run] if run.end > run.start]


def _is_filler(words: list[bytes]) -> bool:
    return sum(map(_LOREM_IPSUM.__contains__, words)) * 5 >= len(words)


def _is_listing(layout: Layout, runs: list[TextRun], url: str | None) -> bool:
    """Tells whether the text has little but entries: links to other pages, each with any teaser after it."""
    teasers: list[int] = []  # the length of each entry's
    linked = other = room = 0
    for run in runs:
        size, is_heading = run.end - run.start, run.box.tag in HEADINGS
        is_title = run.linked * 2 >= size or (run.linked and run.box.tag in ("li", "dt", "article"))
        if is_title and _starts_with_link_to_other_page(layout, run, url):
            # Under a linked heading, a blog may show the whole post.
            room = len(layout.text) if is_heading else max(room, _LONGEST_TEASER)
            linked += run.linked
            teasers.append(size - run.linked)
            continue
        taken = 0 if is_heading else min(size, room)
        room, other = room - taken if taken else 0, other + size - taken
        if taken:
            teasers[-1] += taken
    if sum(length >= _SHORTEST_TEASER for length in teasers) > 1:
        return other <= max(_LONGEST_INTRODUCTION, sum(teasers) // 2)
    # What follows a bare list of links is no teaser: the list may be a menu.
    return len(teasers) > 1 and other + sum(teasers) <= min(_LONGEST_INTRODUCTION, linked // 2)


def _starts_with_link_to_other_page(layout: Layout, run: TextRun, url: str | None) -> bool:
    # A link around a whole card begins in an earlier run.
    links = layout.refs[max(0, run.first_ref - 1) : run.first_ref + 2]
    href = next((link.element.attr("href") for link in links if link.start <= run.start < link.end), None)
    target = urls.resolve_web(href, url) if href else None
    return bool(url and target and urls.hostname(target) == urls.hostname(url) and urls.path(target) != urls.path(url))
