"""Groups URLs into families, by the shape of their path and the names in their query."""

from typing import NamedTuple
from urllib.parse import unquote_plus

from link_harvest import urls
from link_harvest.patterns import lazy_pattern

# In a shape:
ANY_ID = "\0"
ANY_NAME = "\1"

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}(?=/|$)"
# A version, such as `v2`, names a part of the site. The rest are a UUID, a hash, a number and a month.
_ID = lazy_pattern(
    r"(?i)(%[0-9a-f]{2}|(?<=/)v\d+(?=/)|(?<=/)v?\d+(?:\.\d+)+(?=/))"
    r"|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<![a-z])(?=[a-f]*\d)[0-9a-f]{7,}(?![a-z])|\d+"
    rf"|(?<=/\d{{4}}/)({_MONTH})"
)
_LAST_NAME = lazy_pattern(r"[^/:]*/?$")
_WORD = lazy_pattern(r"[^\W_]+")
_DATE = lazy_pattern(  # with separators, without, or as Unix time
    r"(?<!\d)(?:(?:19|20)\d\d(?:(?:0[1-9]|1[0-2])(?:[0-3]\d)?|(?:[/_-]\d\d?){0,2})|\d{10}|\d{13})(?!\d)"
    rf"(?:/{_MONTH}(?:/\d\d?(?!\d))?)?"
)
_ID_QUERY = lazy_pattern(r"\w+=\d+")


class Family(NamedTuple):
    """The URLs that differ only in their ids and their parameters' values."""

    shape: str
    names: frozenset[str] = frozenset()


def family_of(url: str) -> Family | None:
    """Returns None for a URL with no id and no query, of which a site has only as many as it has pages."""
    path = urls.path(url) + urls.hash_route(url).partition("?")[0]
    family = Family(shape_of(path), frozenset(names_in(url)))
    return family if family.names or family.shape != path else None


def names_in(url: str) -> list[str]:
    return list(map(shape_of, urls.parameter_names(url)))


def shape_of(text: str) -> str:
    return _ID.sub(lambda found: found[1] or (ANY_NAME if found[2] else ANY_ID), text)


def shown(shape: str, any_id: str = "*") -> str:
    return shape.replace(ANY_ID, any_id).replace(ANY_NAME, "*")


def words_in(url: str) -> set[str]:
    """Returns the words and numbers of the path and the query, in lower case."""
    return set(_WORD.findall(unquote_plus(urls.without_fragment(urls.split(url)[2])).lower()))


def numbers_in(url: str) -> set[str]:
    """Returns the numbers that may be the page's own id. A URL with a date has none."""
    return set() if has_date(url) else set(filter(str.isdigit, words_in(url)))


def has_date(url: str) -> bool:
    return bool(url) and any(map(_DATE.fullmatch, words_in(url)))


def subject_of(url: str, page_url: str) -> str | None:
    """Returns what a link is about: its URL, less dates and the hashes that its page's URL has too.

    A link with a query has none, as it may be any view of a page, unless the query is only an id.
    """
    query = url.partition("?")[2]
    if query and not _ID_QUERY.fullmatch(query):
        return None
    hashes = {word for word in words_in(page_url) if not (word.isalpha() or word.isdigit())}
    return " ".join(word for word in _WORD.findall(_DATE.sub("", url).lower()) if word not in hashes)


def siblings_of(url: str) -> Family:
    """Returns the family of a URL that has none of its own: the names in its directory, or in its `namespace:`."""
    return Family(_LAST_NAME.sub(ANY_NAME, urls.path(url), count=1))
