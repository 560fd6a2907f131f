"""Reduces a page to its distinct destinations, which is all that a check needs of a page that has no finding."""

from collections import defaultdict
from operator import attrgetter, methodcaller

from turbohtml import Document, Element

from link_harvest.model.documents import ParseOptions, Survey
from link_harvest.page.html.references import MAX_URL_TEXT, candidate_elements, references_of
from link_harvest.page.resolver import Resolver

_href_of, _tag_of = methodcaller("attr", "href"), attrgetter("tag")
_NAVIGATING = ("link", "frame", "redirect")


def survey_page(tree: Document, options: ParseOptions, resolver: Resolver) -> tuple[Survey, list[Element]] | None:
    """Returns the survey and the links' elements, or None if the page has something that only records can tell.

    Its time goes into the loop over the plain links, which therefore calls nothing of ours.
    """
    if tree.select_one(r"a[xlink\:href]"):
        return None
    styled, candidates = candidate_elements(tree, options)
    elements = list(candidates)
    hrefs: list[str | None] = list(map(_href_of, elements))
    others = [index for index, tag in enumerate(map(_tag_of, elements)) if tag != "a"]
    if any(element.tag == "a" for element in styled):
        return None
    fragments: defaultdict[str, list[str]] = defaultdict(list)  # by what is written before them, in document order
    resources: list[str] = []
    start = 0
    for stop in (*others, len(elements)):
        for href in hrefs[start:stop]:
            if href is not None:
                target, _, fragment = href.partition("#")
                fragments[target].append(fragment)
        if stop < len(elements):
            hrefs[stop], element = None, elements[stop]
            for kind, _, written, _ in references_of(element, element in styled, options.types):
                if kind in _NAVIGATING:
                    return None
                resources.append(written)
                fragments[written.partition("#")[0]]
        start = stop + 1
    links = [element for element, href in zip(elements, hrefs, strict=True) if href is not None]
    count = len(links) + len(resources)
    if count > options.max_links or sum(map(len, filter(None, hrefs))) + count * resolver.base_length > MAX_URL_TEXT:
        return None
    loaded = {written.partition("#")[0] for written in resources}
    survey = _resolved(fragments, loaded, resolver, Survey(count, len(links), {}, {}, [], []))
    if survey and survey.other_schemes:
        targets = set(survey.other_schemes)
        survey.other_schemes = [
            href for href in dict.fromkeys([*hrefs, *resources]) if href and href.partition("#")[0] in targets
        ]
    return (survey, links) if survey else None


def _resolved(written: dict[str, list[str]], resources: set[str], resolver: Resolver, survey: Survey) -> Survey | None:
    for target, fragments in written.items():
        url, _, syntax = resolver.resolve(target)
        is_resource = target in resources
        # White space is cut from the end of a reference, and so from a target only if no `#` follows.
        if target and target[-1] <= " ":
            return None
        if url is None or (syntax and is_resource):
            if syntax != "unsupported-scheme":
                return None
            survey.other_schemes.append(target)
            continue
        if is_resource and url.startswith("http:") and resolver.is_secure:
            return None
        url = url.partition("#")[0]
        survey.links[url] = survey.links.get(url, 0) + len(fragments)
        if named := set(fragments) - {""}:
            survey.fragments.setdefault(url, []).extend(resolver.resolve_fragments(named))
        if "//" in target or "\\" in target:
            survey.named_in_full.append((target, url))
    return survey
