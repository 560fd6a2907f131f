"""Resolves references in AsciiDoc files that belong to no site, as Asciidoctor does."""

import os
import posixpath
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from link_harvest import urls
from link_harvest.model.sources import INCLUDE_ROLES, Dialect, Role
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.asciidoc import UNKNOWN_ATTRIBUTE, AsciiDocGenerator
from link_harvest.sites.generators.files import by_name, files_in, is_for_code_host, text_of
from link_harvest.sites.generators.includes import Origin
from link_harvest.sites.generators.links import Link, Resolution, unjudged
from link_harvest.sites.generators.outlines import Outlines
from link_harvest.sites.paths import absolute, is_within
from link_harvest.text.files import git_top

_BUILD_FILE = lazy_pattern(
    r"(?i)(?:gnu)?makefile|rakefile|gemfile|justfile|pom\.xml|package\.json|cmakelists\.txt|meson\.build|netlify\.toml"
    r"|\.gitlab-ci\.yml|\.travis\.yml|[\w-]+\.(?:gradle(?:\.kts)?|sh|mk)|doctoolchainconfig\.groovy"
)
# Of generators that take AsciiDoc pages, and give them attributes and URLs by rules that are not known here.
_SITE_FILES = frozenset({
    "_config.yml", "_config.yaml", "hugo.toml", "hugo.yaml", "jbake.properties", "_distro_map.yml", "nanoc.yaml",
    "config.rb", "gatsby-config.js", "book.json", "site.xml", "mkdocs.yml", "astro.config.mjs",
})  # fmt: skip


class _Build(NamedTuple):
    """What the files in and above a directory tell of how its documents are published."""

    directories: tuple[Path, ...] = ()  # of the build files that mention AsciiDoc
    text: str = ""  # of those, in lower case
    is_site: bool = False
    documents: tuple[str, ...] = ()  # the globs in its commands; none unless they tell all that is converted

    def converts(self, file: Path) -> bool:
        return any(fnmatchcase(file.as_posix().lower(), "*/" + glob) for glob in self.documents)


class Asciidoctor(AsciiDocGenerator):
    """Each document is converted in its place. With no sign of a build, it is read on GitHub."""

    name = "asciidoctor"
    relative_links = "file"

    @classmethod
    def may_claim(cls, file: Path) -> bool:
        return file.suffix.lower() in cls.page_extensions

    def configure(self, config: Path | None) -> None:
        self._top = git_top(self.project) or self.project
        self._build_in = cache(self._find_build)

    @cached_property
    def outlines(self) -> Outlines:
        return Outlines(self, self.project)

    def documents(self) -> Iterable[Path]:
        return self.sources

    def attributes_for(self, page: Path) -> dict[str, str]:
        given = {"docname": page.stem, "docdir": page.parent.as_posix(), "docfilesuffix": page.suffix}
        if self._build_in(page.parent).directories or self._build_in(page.parent).is_site:
            return given
        return given | {"env": "github", "env-github": "", "outfilesuffix": page.suffix}

    def has_page(self, file: Path, *, is_included: bool) -> bool:
        return not is_included or is_for_code_host(file)

    def origins(self, file: Path) -> list[Origin]:
        # GitHub shows each chapter by itself, so with no build its links may start from either place.
        is_built = bool(self._build_in(file.parent).directories)
        return [Origin(page, is_certain and is_built) for page, is_certain in super().origins(file)]

    def is_adrift(self, file: Path) -> bool:
        if is_for_code_host(file) or not self.outlines.is_page(file):
            return False
        is_part = self._build_in(file.parent).directories and not self.outlines.of(file).has_title
        return bool(is_part) or file.name.startswith("_") or self.outlines.may_be_included(file)

    def dialect_of(self, file: Path) -> Dialect:
        from link_harvest.page.sources.asciidoc.reader import SHOWN_ON_GITHUB

        dialect, build = super().dialect_of(file), self._build_in(file.parent)
        more = ((SHOWN_ON_GITHUB, ""),) if is_for_code_host(file) or not build.directories else ()
        has_own_ids = build.is_site or "idprefix" in build.text or "idseparator" in build.text
        # The ids that GitHub would give to included sections are not worked out.
        is_loose = has_own_ids or bool(more and len(self.outlines.of(file).shares) > 1)
        return replace(dialect, variables=dialect.variables + more, exact_ids=not is_loose)

    def find_include(self, holder: Path, target: str) -> Resolution:
        if "://" in target or "\0" in target or (os.path.isabs(target) and not is_within(absolute(target), self._top)):  # noqa: PTH117
            return unjudged("outside")
        # A build tool may start from its own directory.
        return self.first_file(start / target for start in (holder.parent, *self._build_in(holder.parent).directories))

    def resolve_file(self, file: Path, link: Link) -> Resolution:
        if link.role in INCLUDE_ROLES:
            found = self.find_include(file, link.path)
        elif link.role == "xref":
            found = self._cross_reference(file, link)
        elif link.role == "figure":
            found = self._image(file, link.path)
        else:
            found = self._at(file, link.path)
            found = self._as_page(file, found) if link.extension == ".html" else found
        if not (found.is_dead and found.path):
            return found
        build = self._build_in(file.parent)
        if not is_within(found.path, self._top) and (build.directories or link.role not in ("xref", "figure")):
            return unjudged("outside" if link.role or build.directories else "code-host")
        if is_for_code_host(file):
            return found
        if build.is_site:
            return unjudged("generator")
        return unjudged("outside") if build.directories and link.path.startswith("/") else found

    def may_generate(self, file: Path, link: Link, missing: Path) -> bool:
        """A build also makes such things as an API's reference, and other formats of a document."""
        build = self._build_in(file.parent)
        if link.role or is_for_code_host(file) or build.documents or not build.directories:
            return False
        is_other_format = link.extension in (".pdf", ".epub") and self.is_file(missing.with_suffix(file.suffix))
        return is_other_format or (missing.stem == "index" and not self.listings.names_in(missing.parent))

    def spellings(self, file: Path, target: Path, role: Role | None) -> Iterable[str]:
        for page in [origin.page for origin in self.outlines.origins(file)] or [file] if role == "figure" else ():
            for directory in sorted(self._image_directories(page, "")):
                yield Path(os.path.relpath(target, page.parent / directory)).as_posix()

    def _at(self, page: Path, path: str) -> Resolution:
        """Finds what a URL's path names: a file, a directory, or the page that a document becomes."""
        target = absolute((self._top if path.startswith("/") else page.parent) / path.lstrip("/"))
        if self.listings.exists(target, self.project):
            return Resolution(target, True)
        is_page = target.suffix == ".html" or (target.name and self._build_in(page.parent).directories)
        stem = str(target).removesuffix(".html")
        found = self.first_file(Path(stem + end) for end in self.page_extensions) if is_page else None
        return found if found and (found.exists or target.suffix == ".html") else Resolution(target)

    def _cross_reference(self, page: Path, link: Link) -> Resolution:
        outline = self.outlines.of(page)
        names = [link.path + end for end in self.page_extensions if link.extension not in self.page_extensions]
        names.insert(len(names) * (not link.extension), link.path)
        own = self.first_file(page.parent / name for name in names)
        is_in_page = own.path in outline.shares and outline.shares[own.path].is_whole
        # That is a reference within the page, so the id may be in another of its files.
        if is_in_page and own.path and link.fragment and link.fragment not in self.outlines.of(own.path).ids:
            return self.in_page(page, link.fragment)
        # The prefix is for a site's URLs, or leads from a document's place to that of the others.
        starts = [start for start in ("", outline.attributes.get("relfileprefix")) if start is not None]
        found = [self._at(page, start + name) for start in starts for name in names]
        files = (each for each in found if each.exists and each.path and not each.path.is_dir())
        best = next(files, found[0]._replace(exists=False))
        return best if is_in_page else self._as_page(page, best)

    def _as_page(self, page: Path, found: Resolution) -> Resolution:
        """A chapter has no page of its own if the build names the documents to convert, and leaves it out."""
        build, chapter = self._build_in(page.parent), found.path
        is_left_out = (
            chapter and build.converts(page) and not (build.converts(chapter) or self.outlines.is_page(chapter))
        )
        return found._replace(exists=False) if is_left_out and not is_for_code_host(page) else found

    def _image(self, page: Path, path: str) -> Resolution:
        directories = sorted(self._image_directories(page, path)) if not path.startswith("/") else [""]
        others = sorted(self.outlines.of(page).other_image_directories)
        paths = [posixpath.join(directory, path) for directory in (*directories, *others)]
        if url := "://" in paths[0] and not UNKNOWN_ATTRIBUTE.search(paths[0]) and urls.resolve_web(paths[0]):
            return Resolution(None, url=url)
        found = [self._at(page, each.removeprefix(self._top.as_posix())) for each in paths]
        if existing := next((each for each in found if each.exists), None):
            return existing
        if any(UNKNOWN_ATTRIBUTE.search(each) for each in paths[: len(directories)]):
            return unjudged("template")
        if paths[0].startswith("/") and self._build_in(page.parent).directories:
            return unjudged("outside")
        return unjudged("setting") if self._may_get_image(page, path) else found[0]

    def _image_directories(self, page: Path, path: str) -> set[str]:
        known = self.outlines.of(page).image_directories
        return known.get(path) or set().union(*known.values()) or {""}

    def _may_get_image(self, page: Path, path: str) -> bool:
        """Whether a build may set `imagesdir`, or copy the image to where the page wants it."""
        is_built = self._build_in(page.parent).directories and not is_for_code_host(page)
        is_set_outside = "imagesdir" in self._build_in(page.parent).text
        ending = "/" + posixpath.normpath(path).lstrip("./")
        places = self._images_by_name.get(posixpath.basename(path), ()) if is_built else ()
        return any(each.as_posix().endswith(ending if is_set_outside else "/images" + ending) for each in places)

    @cached_property
    def _images_by_name(self) -> dict[str, list[Path]]:
        return by_name(files_in(self.project))

    def _find_build(self, directory: Path) -> _Build:
        is_top = directory == self._top or not is_within(directory, self._top)
        above, names = _Build() if is_top else self._build_in(directory.parent), self.listings.names_in(directory)
        files = [directory / name for name in sorted(names) if _BUILD_FILE.fullmatch(name)]
        files += files_in(directory / ".github/workflows") if is_top else ()
        text = "\n".join(each for file in files if "asciidoc" in (each := text_of(file).lower()))
        directories = (directory, *above.directories) if text else above.directories
        documents = _documents_in(text + above.text) if text else above.documents
        is_site = (
            above.is_site or not names.isdisjoint(_SITE_FILES) or (directory.name == "modules" and "ROOT" in names)
        )
        return _Build(directories, text + above.text, is_site, documents)


def _documents_in(text: str) -> tuple[str, ...]:
    """Returns the documents in the `asciidoctor` commands of a build file, if it has no other way to name one."""
    commands = [line for line in text.splitlines() if "asciidoctor " in line and " install " not in line]
    named = [[word for word in re.findall(r"[\w./*-]+", line) if word.endswith(".adoc")] for line in commands]
    if "plugin" in text or not all(named) or any(sign in line for line in commands for sign in "${%"):
        return ()
    return tuple(word.lstrip("./").replace("**/", "*") for words in named for word in words)
