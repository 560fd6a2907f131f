"""Finds the patterns that many URLs share, such as `/row/N/edit` or `/user/*/feed`."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from link_harvest import urls
from link_harvest.page.url_shapes import shape_of, shown
from link_harvest.patterns import lazy_pattern

# URLs that differ only in numbers nearly always come from one template. Those that differ in a name may be unrelated.
_MIN_NUMBERED = 5
_MIN_NAMED = 20
_MAX_PARTS = 24  # of a URL whose names are compared, since each part makes a pattern as long as the URL
# A path's segment, a parameter or the fragment, each with the mark that leads it.
_PART = lazy_pattern(r"#.*|[?&][^&#]*|/[^/?#]*")
_LEAD = lazy_pattern(r"[?&][^=]*=|.")

_Parts = tuple[str, ...]  # the origin comes first


def shared_patterns(web_urls: Mapping[int, str]) -> Iterator[tuple[str, list[int]]]:
    """Yields each pattern with the keys of its URLs, in their order. A URL is in one at most."""
    parts = {key: (urls.origin(url), *_PART.findall(urls.split(url)[2])) for key, url in web_urls.items()}
    shapes = {key: (origin, *map(_numbered, rest)) for key, (origin, *rest) in parts.items()}
    alike = Counter(shapes.values())
    rest = {key: shape for key, shape in shapes.items() if alike[shape] < _MIN_NUMBERED}
    sizes = Counter(pattern for shape in rest.values() for pattern in _with_a_name_open(shape))
    for key, shape in rest.items():
        best = max(_with_a_name_open(shape), key=sizes.__getitem__, default=shape)
        if sizes[best] >= _MIN_NAMED:
            shapes[key] = best
    groups = defaultdict(list)
    for key, shape in shapes.items():
        groups[shape].append(key)
    for shape, keys in groups.items():
        if len(keys) >= _MIN_NUMBERED:
            yield _narrowed(shape, [parts[key] for key in keys]), keys


def _numbered(part: str) -> str:
    return shown(shape_of(part), "N")


def _opened(part: str) -> str:
    lead = _LEAD.match(part)
    return f"{lead[0] if lead else ''}*"


def _with_a_name_open(shape: _Parts) -> Iterator[_Parts]:
    """Yields the shape with its query's values open, and then also with one other part open.

    Some word of the path stays, since `/*` would be any fault at all.
    """
    if len(shape) > _MAX_PARTS:
        return
    base = tuple(_opened(part) if part[0] in "?&" and "=" in part else part for part in shape)
    if base != shape:
        yield base
    words = {index for index, part in enumerate(base) if part.startswith("/") and part != "/"}
    for index, part in enumerate(base):
        if part.startswith("#") or (index in words and len(words) > 1):
            yield (*base[:index], _opened(part), *base[index + 1 :])


def _narrowed(shape: _Parts, members: Sequence[_Parts]) -> str:
    """Writes out the parts in which the URLs agree after all, as they may in `/v2/`."""
    columns = zip(shape, zip(*members, strict=True), strict=True)
    return "".join(values[0] if len(set(values)) == 1 else open_part for open_part, values in columns)
