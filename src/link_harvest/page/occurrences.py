"""The records of a page that has been laid out."""

from turbohtml import Element

from link_harvest.model.records import LINK_TYPES, Occurrence
from link_harvest.page.anchors import MAX_LABEL_CHARS, anchor_of
from link_harvest.page.contexts import Context, Contexts
from link_harvest.page.headings import Headings
from link_harvest.page.layout import Layout, Spot
from link_harvest.page.places import Place
from link_harvest.page.references import Reference
from link_harvest.page.resolver import Resolution
from link_harvest.page.text import collapse, excerpt

_MAX_REL_CHARS = 200
_HEAD = Place("other")
_NO_CONTEXT: Context = ("", "block")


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
    spot: Spot | None
    for (element, kind, attribute, raw, line), (url, internal, syntax) in zip(references, resolutions, strict=True):
        if element is not previous:  # one element may have several references
            previous = element
            spot = next(spots) if kind == "link" else layout.resources[element]
            anchor = anchor_of(layout, spot) if spot else ""
            context, context_kind = context_of(spot) if spot and not spot.is_adrift else _NO_CONTEXT
            context = context or excerpt(anchor, 0, len(anchor), 0, 0)
            place = places[spot.run] if spot else _HEAD
            heading = heading_above(spot.run, place.fence) if spot else None
            in_content = place.in_content and not (spot and spot.is_clutter)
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
                place.region,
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
