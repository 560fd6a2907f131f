"""Finds the links whose markup shows that a click does more than open a page."""

from turbohtml import Element

from link_harvest import urls
from link_harvest.model.documents import ActionMarks
from link_harvest.page.html.references import References
from link_harvest.patterns import lazy_pattern

# The names that Rails, Turbo, Unpoly, Inertia, ASP.NET and htmx use.
_METHOD = lazy_pattern(r"(?:^|[-:])method$")
_SENDS = lazy_pattern(r"(?:data-)?(?:hx|ic)-(?:post|put|patch|delete)")
_HANDLER = lazy_pattern(r"click|submit")


def action_marks(references: References) -> ActionMarks | None:
    confirmed: set[str] = set()
    other_method, plain = set(), set()
    for element, record in zip(*references, strict=True):
        if record.resolved_url and record.raw_href.strip()[:1] not in ("", "#"):
            url, attributes = urls.without_fragment(record.resolved_url), _attributes(element)
            if record.type not in ("link", "form"):
                plain.add(url)
            elif _has_other_method(attributes):
                other_method.add(url)
            else:
                (confirmed if _asks_first(attributes) else plain).add(url)
    other_method -= plain | confirmed
    return ActionMarks(tuple(sorted(confirmed)), tuple(sorted(other_method))) if confirmed or other_method else None


def _attributes(element: Element) -> dict[str, str]:
    return {name.lower(): (element.attr(name) or "").strip().lower() for name in element.attrs}


def _has_other_method(attributes: dict[str, str]) -> bool:
    return any(
        (_METHOD.search(name) and value in ("post", "put", "patch", "delete"))
        or _SENDS.match(name)
        or (_HANDLER.search(name) and ".submit(" in value and "confirm" not in value)
        for name, value in attributes.items()
    )


def _asks_first(attributes: dict[str, str]) -> bool:
    return any(
        "confirm" in name or ("confirm" in value and (name in ("class", "data-toggle") or _HANDLER.search(name)))
        for name, value in attributes.items()
    )
