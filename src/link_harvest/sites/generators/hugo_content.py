"""Arranges a Hugo site's files in its tree of pages: languages, sections, bundles, taxonomies and what cascades."""

import posixpath
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from link_harvest.sites.generators.config import Settings
from link_harvest.sites.generators.files import files_in
from link_harvest.sites.generators.hugo_config import HugoConfig, Mount
from link_harvest.sites.generators.hugo_urls import UNKNOWN, HugoUrls, Kind, Node, key_of
from link_harvest.sites.paths import is_within

EXTENSIONS = (".md", ".markdown", ".mdown", ".html", ".htm", ".adoc", ".asciidoc", ".org", ".rst", ".pandoc", ".pdc")
_LEAF, _BRANCH = "index", "_index"

Key = tuple[str, str]  # a language, and a path as `key_of` gives it


class ContentPlace(NamedTuple):
    language: str
    path: str  # a page's is as in `Node`; any other file's keeps its extension
    bundle: str = ""  # `index` or `_index`, for the file that makes its directory one

    @property
    def key(self) -> Key:
        return self.language, key_of(self.path)


class HugoContent:
    def __init__(self, config: HugoConfig, front_matter: Callable[[Path], Settings]) -> None:
        self._config = config
        self._front_matter = front_matter
        self.urls = HugoUrls(config)
        self.mounts = [each for each in config.mounts if each.component == "content"]
        self.places = cache(self._find_places)

    def place_of_name(self, name: str, language: str) -> ContentPlace:
        """Takes a path in the tree of content apart."""
        stem, extension = posixpath.splitext(name)
        is_page = extension.lower() in EXTENSIONS
        rest, _, suffix = stem.rpartition(".")
        if suffix.lower() in self._config.languages:
            stem, language = rest, suffix.lower()
        directory, last = posixpath.split(stem)
        if is_page and last.lower() in (_LEAF, _BRANCH):
            return ContentPlace(language, directory, last.lower())
        return ContentPlace(language, stem if is_page else stem + extension)

    def _find_places(self, file: Path) -> list[ContentPlace]:
        """A directory may be mounted again, so that its files fill the gaps of another language."""
        holders = [each for each in self.mounts if is_within(file, each.source)]
        deepest = max((len(each.source.parts) for each in holders), default=0)
        own = (each for each in holders if len(each.source.parts) == deepest)
        places = [self._in_mount(file, each, language) for each in own for language in each.languages]
        return list(dict.fromkeys(places)) or [ContentPlace(self._config.default_language, "/" + file.name)]

    def _in_mount(self, file: Path, mount: Mount, language: str) -> ContentPlace:
        return self.place_of_name("/".join([mount.target, *file.parts[len(mount.source.parts) :]]), language)

    @cached_property
    def _files(self) -> list[tuple[ContentPlace, Path]]:
        """A file's own place comes before any that it only fills."""
        sources = dict.fromkeys(each.source for each in self.mounts)
        files = dict.fromkeys(file for each in sources for file in ([each] if each.is_file() else files_in(each)))
        ranked = [(rank, place, file) for file in files for rank, place in enumerate(self.places(file))]
        return [(place, file) for _, place, file in sorted(ranked, key=lambda entry: entry[0])]

    @cached_property
    def _branches(self) -> dict[Key, Path]:
        return {place.key: file for place, file in reversed(self._files) if place.bundle == _BRANCH}

    @cached_property
    def _leaves(self) -> set[str]:
        leaves = {place.key[1] for place, _ in self._files if place.bundle == _LEAF}
        return leaves - {"/", *(path for _, path in self._branches)}

    def is_resource(self, place: ContentPlace) -> bool:
        """Whether a source is only a part of a leaf bundle, with no page of its own."""
        return any(key_of(each) in self._leaves for each in _ancestors(place.path))

    @cached_property
    def pages(self) -> dict[Key, tuple[ContentPlace, Path]]:
        sources = ((place, file) for place, file in reversed(self._files) if file.suffix.lower() in EXTENSIONS)
        return {place.key: (place, file) for place, file in sources if not self.is_resource(place)}

    @cached_property
    def by_name(self) -> dict[Key, list[Path]]:
        named: dict[Key, list[Path]] = {}
        for (language, path), (_, file) in self.pages.items():
            named.setdefault((language, posixpath.basename(path)), []).append(file)
        return named

    @cached_property
    def resources(self) -> dict[str, Path]:
        """The files that are copied, by their path in the tree. All languages share them."""
        return {
            name: file
            for place, file in reversed(self._files)
            if file.suffix.lower() not in EXTENSIONS or file.suffix == ".html"
            for name in (key_of(place.path), key_of(posixpath.join(posixpath.dirname(place.path), file.name)))
        }

    def owners(self, file: Path) -> Iterator[tuple[Node, str]]:
        """Yields the page that a resource belongs to in each language, with the resource's path from there."""
        path = self.places(file)[0].path
        for language in self._config.languages:
            for directory in _ancestors(path):
                key = language, key_of(directory)
                is_bundle = key in self.pages and self.pages[key][0].bundle
                if is_bundle or key in self.implied:
                    node = self.node(*self.pages[key]) if is_bundle else self.implied[key]
                    inner = posixpath.dirname(path)[len(directory) :].strip("/")
                    yield node, posixpath.join(inner, file.name)
                    break

    def taxonomies(self, language: str) -> list[str]:
        settings = self._config.languages[language]
        if "taxonomies" not in settings:
            return ["tags", "categories"]
        return [key_of(name) for name in settings.section("taxonomies").values.values() if isinstance(name, str)]

    def node(self, place: ContentPlace, file: Path) -> Node:
        is_list = place.bundle == _BRANCH or place.path == "/"
        suffix = file.stem.rpartition(".")[2]
        node = self._node(place, self._front_matter(file), is_list=is_list)
        return node._replace(has_odd_name=suffix != suffix.lower() == place.language)

    def _node(self, place: ContentPlace, matter: Settings, *, is_list: bool) -> Node:
        language, path, kind = place.language, place.path, self._kind(place) if is_list else "page"
        lineage = [path] * is_list + list(_ancestors(path))
        lists = (each for each in lineage if (language, key_of(each)) in self._branches or each.count("/") == 1)
        node = Node(language, path, kind, matter, path if is_list else next(lists, "/"))
        files = filter(None, (self._branches.get((language, key_of(each))) for each in lineage))
        values: dict[str, object] = {}
        for holder in (*map(self._front_matter, files), self._config.languages[language]):
            for cascade in (holder.sections("cascade") or [holder.section("cascade")]) if "cascade" in holder else ():
                if self.urls.is_target(cascade.section("target" if "target" in cascade else "_target"), node):
                    values = {key.lower(): value for key, value in cascade.values.items()} | values
        return node._replace(matter=Settings(values | matter.values)) if values else node

    def _kind(self, place: ContentPlace) -> Kind:
        if place.path == "/":
            return "home"
        if key_of(place.path).split("/")[1] not in self.taxonomies(place.language):
            return "section"
        return "taxonomy" if place.path.count("/") == 1 else "term"

    @cached_property
    def folders(self) -> dict[Key, Path]:
        """The directory of each section at the top."""
        return {
            (place.language, "/" + place.key[1].split("/")[1]): folder
            for place, file in self.pages.values()
            if (depth := place.path.count("/") + bool(place.bundle)) > 1
            for folder in file.parents[depth - 2 : depth - 1]
            if any(is_within(folder, each.source) for each in self.mounts)
        }

    @cached_property
    def implied(self) -> dict[Key, Node]:
        """The lists that have no file: the home page, each directory at the top, and taxonomies with their terms."""
        titles: dict[ContentPlace, str] = {}
        for language in self._config.languages:
            titles |= {ContentPlace(language, f"/{name}"): UNKNOWN for name in ("", *self.taxonomies(language))}
        for place, file in self.pages.values():
            if place.path.count("/") > 1:
                titles[ContentPlace(place.language, "/" + place.path.split("/")[1])] = UNKNOWN
            matter = self.node(place, file).matter
            for name in self.taxonomies(place.language):
                terms = matter.get(name) or matter.section("params").get(name) or []
                for term in map(str, terms if isinstance(terms, list) else [terms]):
                    titles[ContentPlace(place.language, f"/{name}/{term}")] = term
        return {
            place.key: self._node(place, Settings({"title": title}), is_list=True)
            for place, title in titles.items()
            if place.key not in self.pages or not self.pages[place.key][0].bundle
        }


def _ancestors(path: str) -> Iterator[str]:
    """Yields the directories above a path, the nearest first."""
    while (parent := posixpath.dirname(path)) != path:
        yield (path := parent)
