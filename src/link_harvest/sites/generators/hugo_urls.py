"""Computes the URLs of one of Hugo's pages from its place, its front matter and the settings."""

import posixpath
import re
import unicodedata
from datetime import datetime
from typing import Literal, NamedTuple

from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.config import Settings
from link_harvest.sites.generators.dates import is_future, parse_date, zone_named
from link_harvest.sites.generators.hugo_config import ENVIRONMENT, HugoConfig, is_selected
from link_harvest.sites.generators.links import join

Kind = Literal["home", "section", "taxonomy", "term", "page"]
UNKNOWN = "\0"  # in a path, for a part that only the build can tell

_TOKEN = lazy_pattern(r"\\:|:(\w+)(?:\[([^][]+)\])?")
_DATE_KEYS = {
    "date": ("date", "publishdate", "pubdate", "published", "lastmod", "modified"),
    "publishDate": ("publishdate", "pubdate", "published", "date"),
    "expiryDate": ("expirydate", "unpublishdate"),
}
_DATE_TOKENS = {
    "year": "%Y", "month": "%m", "day": "%d", "monthname": "%B", "weekday": "%w", "weekdayname": "%A",
    "2006": "%Y", "06": "%y", "01": "%m", "02": "%d", "Jan": "%b",
}  # fmt: skip
_DATED_NAME = lazy_pattern(r"\d{4}-\d\d-\d\d(?:[-_ T]\d\d-\d\d-\d\d)?[-_ ]*(.*)")


class Node(NamedTuple):
    """A page in the tree of content, with or without a file."""

    language: str
    path: str  # as its file has it, less extension, language and index name; `/` for the home page
    kind: Kind
    matter: Settings  # with what cascades to it
    section: str = "/"  # the path of the nearest list, which may be the page itself
    # Whether the language in its file's name has capitals. Where letter case counts, some versions keep it in the URL.
    has_odd_name: bool = False

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)


def key_of(path: str) -> str:
    """Returns a path in the form in which Hugo looks it up."""
    return path.lower().replace(" ", "-")


class HugoUrls:
    def __init__(self, config: HugoConfig) -> None:
        self._config = config

    def own(self, node: Node) -> str:
        settings, prefix = self._config.languages[node.language], self._config.prefix(node.language)
        if node.kind == "home":
            return prefix + "/" + UNKNOWN * (node.has_odd_name and settings.flag("disablePathToLower"))
        if url := node.matter.text("url"):
            url = self._expanded(url, node, settings)
            path = _tidy(url if url.startswith("/") else f"{prefix}/{url}")
            return path if "." in url or path.endswith("/") else path + "/"
        if pattern := self._pattern(node, settings):
            path = self._expanded(pattern, node, settings)
        else:
            path = key_of(node.path)
            if settings.flag("disablePathToLower"):
                path = node.path + UNKNOWN * node.has_odd_name
            slug = self._slug(node) if node.kind in ("page", "term") else ""
            path = posixpath.join(posixpath.dirname(path), slug) if slug else path
        path = _tidy("/".join([prefix, *(_sanitized(name, settings) for name in path.split("/"))])).rstrip("/")
        ugly = settings.get("uglyURLs")
        is_ugly = Settings(ugly).flag(node.path.split("/")[1]) if isinstance(ugly, dict) else settings.flag("uglyURLs")
        return path + (".html" if is_ugly and node.kind in ("page", "term") else "/")

    def aliases(self, node: Node, own: str) -> list[str]:
        """Versions differ on whether one gets the language's prefix, and on where a relative one starts."""
        prefix, found = self._config.prefix(node.language), []
        for alias in node.matter.texts("aliases"):
            starts = (own.rstrip("/"), prefix + key_of(node.path))
            paths = [prefix + alias, alias] if alias.startswith("/") else [join(start, alias) for start in starts]
            for path in map(_tidy, paths):
                found += [path] if path.endswith(".html") else [path.rstrip("/") + "/"]
                found += [path.rstrip("/") + ".html"] * (own.endswith(".html") and not path.endswith(".html"))
        return list(dict.fromkeys(found))

    def is_published(self, node: Node) -> bool:
        settings = self._config.languages[node.language]
        start, end = self._date(node, "publishDate"), self._date(node, "expiryDate")
        zone = zone_named(settings.text("timeZone")) if start or end else None
        return not (
            node.language in self._config.disabled
            or (node.matter.flag("draft") and not settings.flag("buildDrafts"))
            or (start and is_future(start, zone) and not settings.flag("buildFuture"))
            or (end and end.year > 1 and not is_future(end, zone) and not settings.flag("buildExpired"))
        )

    def is_target(self, target: Settings, node: Node) -> bool:
        """Whether the `target` of a permalink or a cascade selects the page."""
        facts = {"path": key_of(node.path), "kind": node.kind, "environment": ENVIRONMENT}
        names_languages = "lang" in target or "languages" in target.section("sites", "matrix")
        if names_languages and node.language not in self._config.languages_of(target):
            return False
        return all(is_selected(target.text(key), fact) for key, fact in facts.items() if target.text(key))

    def _pattern(self, node: Node, settings: Settings) -> str:
        rules = (each for each in settings.sections("permalinks") if self.is_target(each.section("target"), node))
        if rule := next(rules, None):
            return rule.text("pattern")
        table, is_single = settings.section("permalinks"), node.kind in ("page", "term")
        section = "/" if node.kind == "page" and node.path.count("/") == 1 else node.path.split("/")[1]
        return table.section(node.kind).text(section) or (table.text(section) if is_single else "")

    def _expanded(self, pattern: str, node: Node, settings: Settings) -> str:
        sections = [name for name in key_of(node.section).split("/") if name]
        slug, title = self._slug(node), str(node.matter.get("title") or "")
        base_name = UNKNOWN if node.has_odd_name else node.name
        file_name = base_name if node.kind == "page" else ""
        texts = {
            "title": title,
            "slug": slug or title,
            "filename": file_name,
            "slugorfilename": slug or file_name,
            "contentbasename": base_name,
            "slugorcontentbasename": slug or base_name,
        }

        def value(token: re.Match[str]) -> str:
            name = token[1]
            if name in texts:
                return _sanitized(texts[name], settings)
            if name in ("section", "sections"):
                return "/".join(_slice(sections, token[2] or (":1" if name == "section" else ":")))
            date = self._date(node, "date") if name in _DATE_TOKENS else None
            return date.strftime(_DATE_TOKENS[name]) if date else UNKNOWN if name else ":"

        return _TOKEN.sub(value, pattern).replace("+", " ")  # Hugo decodes it as a query

    def _date_keys(self, name: str) -> list[str]:
        keys = self._config.settings.section("frontmatter").texts(name) or [":default"]
        return [each for key in keys for each in (_DATE_KEYS[name] if key == ":default" else [key.lower()])]

    def _date(self, node: Node, name: str) -> datetime | None:
        for key in self._date_keys(name):
            if key in (":git", ":filemodtime"):
                return None
            value = node.name[:10] if key == ":filename" else node.matter.get(key)
            if date := value and parse_date(value):
                return date
        return None

    def _slug(self, node: Node) -> str:
        """A date that is taken from the file's name leaves the rest as the slug."""
        if slug := node.matter.get("slug"):
            return str(slug).strip("-")
        dated = _DATED_NAME.fullmatch(node.name)
        for key in self._date_keys("date") if dated else ():
            if key == ":filename" and dated:
                return dated[1]
            if key in node.matter:
                break
        return ""


def _slice(names: list[str], cut: str) -> list[str]:
    def index(text: str) -> int | None:
        return len(names) - 1 if text == "last" else int(text) if text.isdecimal() and len(text) < 9 else None

    start, colon, end = cut.partition(":")
    return names[index(start) :][:1] if not colon else names[index(start) : index(end)]


def _tidy(path: str) -> str:
    return join("/", re.sub("/+", "/", path).lstrip("/"))


def _sanitized(text: str, settings: Settings) -> str:
    """Drops what Hugo allows in no path. White space becomes a hyphen, unless one is beside it."""
    if settings.flag("removePathAccents"):
        marked = unicodedata.normalize("NFD", text)
        text = unicodedata.normalize("NFC", "".join(sign for sign in marked if unicodedata.category(sign) != "Mn"))
    words = "".join(filter(_stays, text)).split()
    text = "".join(
        "-" * (index > 0 and not (words[index - 1].endswith("-") or word.startswith("-"))) + word
        for index, word in enumerate(words)
    )
    return text if settings.flag("disablePathToLower") else text.lower()


def _stays(sign: str) -> bool:
    return sign in "./\\_#+~-@" + UNKNOWN or sign.isdecimal() or sign.isspace() or unicodedata.category(sign)[0] in "LM"
