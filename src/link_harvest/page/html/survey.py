"""Reduces a page to its distinct destinations, which is all that a check needs of a page that has no finding."""

from collections import defaultdict
from itertools import groupby
from operator import attrgetter, methodcaller

import msgspec
from turbohtml import Document, Element

from link_harvest.model.documents import ParseOptions, Survey, SurveyedReferences
from link_harvest.model.records import FILE_TYPES
from link_harvest.page.html.references import MAX_URL_TEXT, candidate_elements, references_of
from link_harvest.page.resolver import Resolver

_href_of, _tag_of, _line_of = methodcaller("attr", "href"), attrgetter("tag"), attrgetter("source_line")
_NAVIGATING = ("link", "frame", "redirect")


def survey_page(tree: Document, options: ParseOptions, resolver: Resolver) -> tuple[Survey, list[Element]] | None:
    """Returns the survey and the links' elements, or None if the page has something that only records can tell."""
    found = None if tree.select_one(r"a[xlink\:href]") else _references(tree, options)
    if found is None:
        return None
    references, links = found
    count = len(references.hrefs)
    if count > options.max_links or sum(map(len, references.hrefs)) + count * resolver.base_length > MAX_URL_TEXT:
        return None
    survey = _resolved(references, resolver)
    return (survey, links) if survey else None


def _references(tree: Document, options: ParseOptions) -> tuple[SurveyedReferences, list[Element]] | None:
    """Most are plain links, which are taken in bulk between one resource and the next."""
    styled, candidates = candidate_elements(tree, options)
    if any(element.tag == "a" for element in styled):
        return None
    references, links = SurveyedReferences([], [], {}, {}), []
    for tag, group in groupby(candidates, _tag_of):
        if tag == "a":
            elements = list(group)
            hrefs = list(map(_href_of, elements))
            if None in hrefs:
                elements = [element for element, href in zip(elements, hrefs, strict=True) if href is not None]
                hrefs = list(map(_href_of, elements))
            links += elements
            references.hrefs += hrefs
            references.lines += map(_line_of, elements)
            continue
        for element in group:
            for kind, attribute, written, lines_down in references_of(element, element in styled, options.types):
                if kind in _NAVIGATING:
                    return None
                references.resources[len(references.hrefs)] = kind, tag, attribute
                references.hrefs.append(written)
                references.lines.append(element.source_line and element.source_line + lines_down)
    return references, links


def _resolved(references: SurveyedReferences, resolver: Resolver) -> Survey | None:
    hrefs = references.hrefs
    written: defaultdict[str, list[str]] = defaultdict(list)  # the links' fragments, by what is written before them
    for index, href in enumerate(hrefs):
        target, _, fragment = href.partition("#")
        fragments = written[target]
        if index not in references.resources:
            fragments.append(fragment)
    loaded = {hrefs[index].partition("#")[0] for index in references.resources}
    survey = Survey(len(hrefs), len(hrefs) - len(references.resources), {}, {}, [], [], [])
    for target, fragments in written.items():
        url, _, syntax = resolver.resolve(target)
        is_resource = target in loaded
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
        url = references.urls[target] = url.partition("#")[0]
        survey.links[url] = survey.links.get(url, 0) + len(fragments)
        if any(fragments):
            survey.fragments.setdefault(url, []).extend(resolver.resolve_fragments(set(fragments) - {""}))
        if "//" in target or "\\" in target:
            survey.named_in_full.append((target, url))
    if targets := set(survey.other_schemes):
        survey.other_schemes = [href for href in dict.fromkeys(hrefs) if href.partition("#")[0] in targets]
    files = (hrefs[index] for index, (kind, _, _) in references.resources.items() if kind in FILE_TYPES)
    survey.embedded = [url for href in files if (url := references.urls.get(href.partition("#")[0]))]
    survey.references = msgspec.msgpack.encode(references)
    return survey
