"""Reads a build as a static host would serve it, with no code of link-harvest's. This is the truth about each link."""

import re
from collections import defaultdict
from collections.abc import Callable
from html.parser import HTMLParser
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote, urljoin, urlsplit

HOST = "https://docs.example"

_LINK_TEXT = re.compile(r"\blink\d+text\b")
_MARKER = re.compile(r"\bpage\d+mark\b")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


class Fate(NamedTuple):
    """What became of one link."""

    works: bool | None  # None if it leads out of the site
    href: str | None  # None if the generator left only its text
    markers: frozenset[str] = frozenset()  # of the page that it leads to


class BuiltPage(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.ids: set[str] = set()
        self.heading_ids: list[str] = []
        self.links: defaultdict[str, set[str | None]] = defaultdict(set)  # the hrefs, by the link's text
        self.markers: set[str] = set()
        self.refresh: str | None = None
        self._href: str | None = None
        self._section: str | None = None
        self._in_heading = self._is_hidden = False
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        self.ids.update(filter(None, (values.get("id"), values.get("name") if tag == "a" else None)))
        self._is_hidden |= tag in ("script", "style", "title")
        self._in_heading |= tag in _HEADINGS
        if self._in_heading:
            self.heading_ids += filter(None, (values.get("id"), self._section))
        self._section = values.get("id") if tag == "section" else self._section if tag == "span" else None
        if tag == "a":
            self._href = values.get("href")
        elif tag == "img" and _LINK_TEXT.fullmatch(values.get("alt", "")):
            self.links[values["alt"]].add(values.get("src"))
        elif tag == "meta" and values.get("http-equiv", "").lower() == "refresh":
            self.refresh = values["content"].partition("=")[2].strip("'\" ")

    def handle_endtag(self, tag: str) -> None:
        self._href = None if tag == "a" else self._href
        self._in_heading &= tag not in _HEADINGS
        self._is_hidden &= tag not in ("script", "style", "title")

    def handle_data(self, data: str) -> None:
        if not self._is_hidden:
            self.markers.update(_MARKER.findall(data))
            for text in _LINK_TEXT.findall(data):
                self.links[text].add(self._href)


class Build:
    def __init__(self, folder: Path, base: str) -> None:
        self._files = {base + file.relative_to(folder).as_posix(): file for file in folder.rglob("*") if file.is_file()}
        self._base = base
        self.pages = {
            path.removesuffix("index.html") if file.name == "index.html" else path: BuiltPage(file.read_text())
            for path, file in sorted(self._files.items())
            if file.suffix == ".html" and file.name != "print.html"  # mdBook's repeats all the others
        }

    def fates(self, own_url: Callable[[str], str]) -> dict[str, Fate]:
        """Returns the worst of each link, which may be on several pages. `own_url` gives the path that visitors use."""
        fates = defaultdict(list)
        for path, page in self.pages.items():
            for text, hrefs in page.links.items():
                fates[text] += [self._follow(own_url(path), href) for href in sorted(filter(None, hrefs)) or [None]]
        return {text: min(each, key=lambda fate: (False, None, True).index(fate.works)) for text, each in fates.items()}

    def _follow(self, start: str, href: str | None) -> Fate:
        if href is None:
            return Fate(False, None)
        if href.startswith("data:"):
            return Fate(True, href[:20])
        url = urlsplit(urljoin(HOST + quote(start), href))
        path, fragment = unquote(url.path) or "/", unquote(url.fragment)
        if url.netloc != urlsplit(HOST).netloc or not (path + "/").startswith(self._base):
            return Fate(None, href)
        names = [path + "index.html"] if path.endswith("/") else [path, path + ".html", path + "/index.html"]
        name = next((name for name in names if name in self._files), None)
        page = name and (self.pages.get(name) or self.pages.get(name.removesuffix("index.html")))
        if page and page.refresh and page.refresh != href:
            return self._follow(path, page.refresh + "#" * bool(fragment) + url.fragment)._replace(href=href)
        as_parsed = quote(url.fragment, "!#$%&'()*+,/:;=?@[\\]^{|}")  # a browser tries this before it decodes
        works = name is not None and (not (page and fragment) or fragment in page.ids or as_parsed in page.ids)
        return Fate(works, href, frozenset(page.markers if page else ()))
