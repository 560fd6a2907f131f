"""Builds the records of a page that has been laid out."""

from turbohtml import Element

from link_harvest.model.records import LINK_TYPES, Occurrence
from link_harvest.page.context.anchors import MAX_LABEL_CHARS, anchor_of
from link_harvest.page.context.contexts import Context, ContextFinder
from link_harvest.page.context.headings import HeadingFinder
from link_harvest.page.html.references import Reference
from link_harvest.page.layout.boxes import Layout, ReferenceSpan
from link_harvest.page.regions.assignment import TextRegion
from link_harvest.page.resolver import Resolution
from link_harvest.page.text import collapse, excerpt

_MAX_REL_CHARS = 200
_HEAD = TextRegion("other")
_NO_CONTEXT: Context = ("", "block")


def build_records(
    layout: Layout,
    regions: list[TextRegion],
    references: list[Reference],
    resolutions: list[Resolution],
    selected: set[Element] | None,
    outside: dict[ReferenceSpan, str | None],
) -> list[Occurrence]:
    context_of, heading_above = ContextFinder(layout).of, HeadingFinder(layout).above
    positions = dict.fromkeys(LINK_TYPES, 0)
    occurrences = []
    refs = iter(layout.refs)
    previous = None
    ref: ReferenceSpan | None
    for (element, kind, attribute, raw, line), (url, internal, syntax) in zip(references, resolutions, strict=True):
        if element is not previous:  # one element may have several references
            previous = element
            ref = next(refs) if kind == "link" else layout.resources[element]
            anchor = anchor_of(layout, ref) if ref else ""
            context, context_kind = context_of(ref) if ref and not ref.is_outside_run else _NO_CONTEXT
            context = context or excerpt(anchor, 0, len(anchor), 0, 0)
            region = regions[ref.run] if ref else _HEAD
            heading = heading_above(ref.run, region.fence) if ref else None
            in_content = ref is not None and ref not in outside
            rel = tuple(tokens[:_MAX_REL_CHARS].lower().split()) if (tokens := element.attr("rel")) else ()
            title = collapse(words[:MAX_LABEL_CHARS]) if (words := element.attr("title")) else ""
        position = positions[kind]
        positions[kind] = position + 1
        occurrences.append(
            Occurrence(
                raw,
                url,
                anchor,
                context,
                context_kind,
                heading,
                region.region,
                internal,
                kind,
                element.tag,
                attribute,
                rel,
                position,
                line,
                syntax,
                in_content,
                selected is None or element in selected,
                title,
            )
        )
    return occurrences
