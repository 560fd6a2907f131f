"""The records of a page that has been laid out."""

from turbohtml import Element

from link_harvest.model.records import LINK_TYPES, Occurrence
from link_harvest.page.anchors import anchor_of
from link_harvest.page.contexts import Contexts
from link_harvest.page.headings import Headings
from link_harvest.page.layout import Layout
from link_harvest.page.places import Place
from link_harvest.page.references import Reference
from link_harvest.page.resolver import Resolution
from link_harvest.page.text import collapse, excerpt


def describe(
    layout: Layout,
    places: list[Place],
    references: list[Reference],
    resolutions: list[Resolution],
    selected: set[Element] | None,
) -> list[Occurrence]:
    context_of, heading_above = Contexts(layout).of, Headings(layout).above
    positions = dict.fromkeys(LINK_TYPES, 0)
    occurrences = []
    spots = iter(layout.spots)
    previous = None
    for (element, kind, attribute, raw, line), (url, internal, syntax) in zip(references, resolutions, strict=True):
        if element is not previous:  # one element may have several references
            previous = element
            spot = next(spots)
            anchor = anchor_of(layout, spot)
            context, context_kind = context_of(spot)
            context = context or excerpt(anchor, 0, len(anchor), 0, 0)
            place = places[spot.run]
            heading = heading_above(spot.run, place.fence)
            rel = tuple(tokens.lower().split()) if (tokens := element.attr("rel")) else ()
            title = collapse(words) if (words := element.attr("title")) else ""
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
                place.region,
                internal,
                kind,
                element.tag,
                attribute,
                rel,
                position,
                line,
                syntax,
                place.in_content and not spot.is_clutter,
                selected is None or element in selected,
                title,
            )
        )
    return occurrences
