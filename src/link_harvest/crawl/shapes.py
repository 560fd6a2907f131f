"""Makes up URLs with the shape of a real one, which a server's pattern for that URL would match too."""

import re
import string
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from link_harvest import urls
from link_harvest.crawl.soft404.pages import PROBE_NAME
from link_harvest.patterns import lazy_pattern

_MAX_VARIED = 3  # of the segments before the last
_LONG_ID_DIGITS = 9  # more than most sites have given out, and still a 32-bit number
_TOKEN = lazy_pattern(
    r"%[0-7][0-9a-f]"
    r"|(?P<id>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<![a-z])(?=[a-f]*\d)[0-9a-f]{7,}(?![a-z])|\d+)"
    r"|(?P<word>[a-z]+|(?:%[89a-f][0-9a-f])+)",
    re.IGNORECASE,
)
_EXTENSION = lazy_pattern(r"(?:\.[a-z][a-z0-9]{0,4})*\Z", re.IGNORECASE)
_VERSION = lazy_pattern(r"v\d+(?:\.\w+)*|\d+(?:\.\w+)+", re.IGNORECASE)
_YEAR = lazy_pattern(r"(?:19|20)\d\d")
_DATE = lazy_pattern(rf"(?<!\d){_YEAR.pattern}(?:[/-]\d\d?){{0,2}}(?!\d)")


def _rotation(*alphabets: str) -> dict[int, int]:
    return str.maketrans("".join(alphabets), "".join(each[-3:] + each[:-3] for each in alphabets))


_OTHER_LETTERS = _rotation(string.ascii_lowercase, string.ascii_uppercase)
_OTHER_HEX = _rotation(string.digits, "abcdef", "ABCDEF")


class Sibling(NamedTuple):
    """A made-up URL, and which part of the real one it replaces. The name is the path's last segment."""

    url: str
    varies: Literal["name", "name's id", "directory", "date", "query"]


class Shape:
    """A URL, split into the parts that may say which page it means."""

    def __init__(self, url: str) -> None:
        self._origin, path = urls.origin(url), urls.path(url)
        self._query = url.partition("?")[2]
        *self._directories, name = (path.rstrip("/") or "/").split("/")
        self._stem = name if path.endswith("/") else _EXTENSION.sub("", name)
        self._ending = "/" if path.endswith("/") else name.removeprefix(self._stem)
        self._values = [pair.partition("=")[2] or pair for pair in self._query.split("&")]
        self.words = tokens_of(self._stem, "word")
        self.name_ids = _ids(self._stem)
        self.query_ids = _ids(" ".join(self._values))
        self.directory_ids = _ids("/".join(each for each in self._directories if not _VERSION.fullmatch(each)))

    def plain_sibling(self) -> Sibling:
        """Returns the one that no site has, whereas a sibling with the same shape may be a real page."""
        return Sibling(self._url(stem=PROBE_NAME), "name")

    def path_siblings(self) -> Iterator[Sibling]:
        """Yields URLs that differ in one part each, since a pattern may spell out all the others."""
        for index in (0, -1):
            yield Sibling(self._url(stem=_with_other_word(self._stem, index)), "name")
        for stem in _with_other_ids(self._stem):
            yield Sibling(self._url(stem=stem), "name's id")
        before = self._directories
        dates = {
            date.string.count("/", 0, position)
            for date in _DATE.finditer("/".join(before))
            for position in range(*date.span())
        }
        for index, segment in list(enumerate(before))[-_MAX_VARIED:]:
            if _VERSION.fullmatch(segment):  # one page for all versions is the same page
                continue
            others = _with_other_ids(segment)
            if not others and index == len(before) - 1 > 1:  # as in /user/alice/profile
                others = [_with_other_word(segment, -1)]
            for other in others:
                directories = [*before[:index], other, *before[index + 1 :]]
                yield Sibling(self._url(directories=directories), "date" if index in dates else "directory")

    def query_siblings(self) -> Iterator[Sibling]:
        """Yields URLs with other values. Ids change together, since one of them is enough to name the page."""
        values = self._values
        changed = [[PROBE_NAME] * len(values)]
        if any(map(_with_other_ids, values)):
            changed += [[(_with_other_ids(value) or [value])[index] for value in values] for index in (0, -1)]
        else:
            changed.append([_with_other_word(value, -1) for value in values])
        pairs = list(zip(self._query.split("&"), values, strict=True))
        for others in changed:
            query = "&".join(pair.removesuffix(old) + new for (pair, old), new in zip(pairs, others, strict=True))
            yield Sibling(self._url(query=query), "query")

    def _url(self, directories: list[str] | None = None, stem: str | None = None, query: str | None = None) -> str:
        query = query or self._query
        path = "/".join([*(directories or self._directories), (stem or self._stem) + self._ending])
        return self._origin + ("/" if path == "//" else path) + (query and f"?{query}")


def tokens_of(text: str, kind: Literal["id", "word"]) -> set[str]:
    return {token[0].lower() for token in _TOKEN.finditer(text) if token.lastgroup == kind}


def _ids(text: str) -> set[str]:
    """Many pages share a date, so that is no id."""
    return tokens_of(_DATE.sub(" ", text), "id")


def _with_other_word(text: str, index: int) -> str:
    words = [token for token in _TOKEN.finditer(text) if token["word"]]
    if not words:
        return text
    word = words[index]
    other = word[0] * 2 if word[0].startswith("%") else word[0].translate(_OTHER_LETTERS)
    return text[: word.start()] + other + text[word.end() :]


def _with_other_ids(text: str) -> list[str]:
    """Returns the text with ids of the same length, and with long numbers, which are less likely to be in use."""

    def with_ids(other: Callable[[str], str]) -> str:
        return _TOKEN.sub(lambda token: other(token[0]) if token["id"] else token[0], text)

    return [other for other in dict.fromkeys(map(with_ids, (_other_id, _long_id))) if other != text]


def _other_id(old: str) -> str:
    if not old.isdigit():  # a UUID's version comes later
        return old[:8].translate(_OTHER_HEX) + old[8:]
    if len(old) <= 2 or _YEAR.fullmatch(old):  # a month stays a month
        return old[:-1] + ("2" if old.endswith("1") else "1")
    return ("8" if old.startswith("9") else "9") + old[1:].translate(_OTHER_HEX)


def _long_id(old: str) -> str:
    return _other_id(old).rjust(_LONG_ID_DIGITS, "9") if old.isdigit() else _other_id(old)
