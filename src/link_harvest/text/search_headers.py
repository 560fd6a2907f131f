"""Parses what a response tells search engines: robots directives, and the canonical and alternate URLs of `Link`."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from link_harvest import clock
from link_harvest.patterns import lazy_pattern

CRAWLERS = ("robots", "googlebot")

_DIRECTIVE = lazy_pattern(r"([\w-]+)(\s*:\s*)?")
_WITH_VALUE = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")
_MEANINGS = {"noindex": ("noindex",), "nofollow": ("nofollow",), "none": ("noindex", "nofollow")}
_DATE = lazy_pattern(r"(?:[A-Za-z]+,)?[^,]{0,60}")  # a comma ends the directive, unless it follows a weekday
_LINK = lazy_pattern(r'<([^<>]*)>((?:[^,"<]|"[^"]*")*)')


class Directives(NamedTuple):
    """The directives that hold for all crawlers or for Googlebot."""

    robots: tuple[str, ...]  # `nofollow` and `noindex`
    unavailable_after: str | None  # a timestamp


class Relation(NamedTuple):
    """One link of a `Link` header."""

    href: str
    rel: list[str]
    hreflang: str | None


def directives_of(values: Iterable[str]) -> Directives:
    """Each value is a `meta` element's content or one X-Robots-Tag."""
    found: set[str] = set()
    ends = []
    for value in values:
        applies, is_argument = True, False
        for match in _DIRECTIVE.finditer(value):
            word, colon = match[1].lower(), match[2]
            if colon and not is_argument and word not in _WITH_VALUE and word[0].isalpha():
                applies = word in CRAWLERS  # as in `otherbot: noindex`
            elif applies and not is_argument:  # the `none` of `max-image-preview: none` is no directive
                found.update(_MEANINGS.get(word, ()))
                if word == "unavailable_after" and (date := _DATE.match(value, match.end())):
                    ends.append(_timestamp(date[0].strip()))
            is_argument = bool(colon) and word in _WITH_VALUE
    return Directives(tuple(sorted(found)), min(filter(None, ends), default=None))


def _timestamp(date: str) -> str | None:
    """Reads ISO 8601, RFC 822 and RFC 850. Google ignores a rule whose date it cannot read."""
    from email.utils import parsedate_to_datetime

    for parse, text in (
        (datetime.fromisoformat, date),
        (parsedate_to_datetime, date),
        (parsedate_to_datetime, f"{date} 00:00"),
    ):
        with suppress(ValueError, OverflowError):
            moment = parse(text)
            return clock.timestamp(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    return None


def relations_of(link_header: str | None) -> Iterator[Relation]:
    for href, parameters in _LINK.findall(link_header) if link_header else ():
        from email.message import Message

        message = Message()
        message["link"] = "_" + parameters
        rel, hreflang, anchor = (message.get_param(name, header="link") for name in ("rel", "hreflang", "anchor"))
        if isinstance(rel, str) and not anchor:  # with an anchor, it is about another resource
            yield Relation(href, rel.lower().split(), hreflang if isinstance(hreflang, str) else None)


def link_header_of(values: Iterable[str]) -> str | None:
    """Joins the `Link` headers that may matter to a search engine. Most only preload."""
    return ", ".join(each for each in values if "canonical" in each.lower() or "hreflang" in each.lower()) or None
