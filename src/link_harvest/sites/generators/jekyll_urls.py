"""Fills in Jekyll's permalinks."""

import posixpath
import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from typing import NamedTuple

from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.config import Settings
from link_harvest.sites.generators.dates import parse_date

DATED_NAME = lazy_pattern(r"(\d{2,4}-\d\d?-\d\d?)-(.*)")

_STYLES = {
    "date": "/:categories/:year/:month/:day/:title:output_ext",
    "pretty": "/:categories/:year/:month/:day/:title/",
    "ordinal": "/:categories/:year/:y_day/:title:output_ext",
    "weekdate": "/:categories/:year/W:week/:short_day/:title:output_ext",
    "none": "/:categories/:title:output_ext",
}
_DATE_TOKENS = {
    "year": "%Y", "month": "%m", "day": "%d", "hour": "%H", "minute": "%M", "second": "%S", "short_year": "%y",
    "short_month": "%b", "long_month": "%B", "short_day": "%a", "long_day": "%A", "y_day": "%j", "week": "%V",
    "w_year": "%G", "w_day": "%u",
}  # fmt: skip


class Entry(NamedTuple):
    """A page, or a collection's document."""

    collection: str  # empty for a page
    path: str  # in the collection or the site, less the extension
    folders: list[str]  # those above `_posts`, which are categories
    matter: Settings  # with the defaults

    def dates(self, zone: tzinfo | None) -> list[datetime]:
        """Returns the date in each zone that the build may show it in, the likeliest first."""
        named = DATED_NAME.fullmatch(posixpath.basename(self.path))
        text = str(self.matter.get("date") or (named and named[1]))
        date = parse_date(text)
        if date is None:
            return []
        # YAML takes a time with seconds and no zone for UTC, unless it is quoted.
        moment = date.replace(tzinfo=UTC) if not date.tzinfo and text.count(":") == 2 else date
        with suppress(OverflowError):
            moment = moment.astimezone(zone or UTC) if moment.tzinfo else moment
        return [moment] if zone and date.tzinfo else [moment, date]

    def pattern(self, settings: Settings) -> str:
        style = settings.text("permalink", "date")
        own = settings.named_sections("collections").get(self.collection, Settings()).text("permalink")
        if pattern := self.matter.text("permalink") or own:
            return pattern
        if self.collection == "posts":
            return _STYLES.get(style, style)
        template = _STYLES.get(style, style)
        ending = "/" if template.endswith("/") else ".html" * (template.endswith(":output_ext") and style != "weekdate")
        if self.collection:
            return "/:collection/:path" + ending
        return "/:path/" if posixpath.basename(self.path) == "index" else "/:path/:basename" + ending

    def values(self, date: datetime | None) -> dict[str, str]:
        directory, name = posixpath.split(self.path)
        if not self.collection:
            return {"path": directory, "basename": name.rstrip("."), "output_ext": ".html"}
        named = DATED_NAME.fullmatch(name)
        slug = self.matter.text("slug") or (named[2] if named else name).rstrip(".")
        listed = self.matter.get("categories")
        names = [*self.folders, *(listed.split() if isinstance(listed, str) else self.matter.texts("categories"))]
        categories = dict.fromkeys(each.lower() for each in (*names, *self.matter.texts("category")))
        values = {
            "collection": self.collection,
            "path": self.path.rstrip("."),
            "output_ext": ".html",
            "name": _slug(name).lower(),
            "title": _slug(slug, "._~!$&'()+,;=@"),
            "slug": _slug(slug).lower(),
            "categories": "/".join(categories),
            "slugified_categories": "/".join(dict.fromkeys(map(_slug, categories))),
        }
        if date:
            values |= {token: date.strftime(form) for token, form in _DATE_TOKENS.items()}
            values |= {"i_month": str(date.month), "i_day": str(date.day)}
        return values


def _slug(text: str, kept: str = "") -> str:
    signs = (s if s in kept or s.isdecimal() or unicodedata.category(s)[0] in "LM" else "-" for s in text)
    return re.sub("-+", "-", "".join(signs)).strip("-")
