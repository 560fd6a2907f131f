"""Resolves links as Docusaurus does: links to Markdown files and assets are rewritten, and any other is a route."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from glob import escape
from pathlib import Path

from msgspec.structs import replace

from link_harvest.model.sources import INCLUDE_ROLES, OWN_SCHEME, KeyRule, Role
from link_harvest.page.sources.scripts import COMPUTED
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.config import Script, Settings
from link_harvest.sites.generators.docusaurus_sections import DocSection, DocSections
from link_harvest.sites.generators.files import files_in
from link_harvest.sites.generators.links import Link, Resolution, join, unjudged
from link_harvest.sites.generators.mdx import MDX_IMPORT
from link_harvest.sites.generators.modules import SCRIPT_EXTENSIONS
from link_harvest.sites.generators.scripted import Scripted, as_ignore_patterns
from link_harvest.sites.paths import absolute, is_within
from link_harvest.sites.walk import matcher

_NUMBER_PREFIX = lazy_pattern(r"^(?!\d+[-_.]\d)\d+\s*[-_.]+\s*(?=[^-_.\s])")  # a date or a version keeps its number
_DATED = lazy_pattern(r"(.*)(\d{4})[-/](\d\d?)[-/](\d\d?)[-/]?(.*)")
_OF_PLUGINS = ("/search", "/search/", "/llms*.txt", "/opensearch.xml")
_COMPONENTS = (".js", ".jsx", ".ts", ".tsx")

_EXPORTED = r"^(?!/\?|/\w*\(\))(?!.*/(?:customProps|keywords)/)"
_SIDEBAR_RULES = (
    KeyRule(_EXPORTED + r".*/\[\]$"),
    KeyRule(_EXPORTED + ".*/id$", having=(("type", "doc|ref"),)),
    KeyRule(_EXPORTED + ".*/href$", "route", having=(("type", "link"),)),
)
_CATEGORY_RULES = (KeyRule("^/link/id$", having=(("type", "doc"),)),)
_CONFIG_RULES = (
    KeyRule("/(?:navbar|footer)/.*/docId$"),
    KeyRule("/(?:navbar|footer)/(?:.*/)?(?:to|href|logo/src|logo/srcDark)$", "route"),
    KeyRule(r"/redirects/\[\]/to$", "route"),
)


class Docusaurus(Scripted):
    name = "docusaurus"
    config_files = tuple(f"docusaurus.config{extension}" for extension in SCRIPT_EXTENSIONS)
    default_content = "docs"
    page_extensions = (".md", ".mdx")
    heading_ids = "docusaurus"
    markdown_extensions = ("mdx",)
    adds_base = adds_base_to_html = True
    text_rules = (replace(MDX_IMPORT, role="include"),)  # see `starts_at_own_file`

    def configure(self, config: Path | None) -> None:
        script = Script(config)
        site = script.outermost("baseUrl")
        if isinstance(site.get("baseUrl"), str):
            self.set_url(site.text("url"))
        self.set_url(self.setting(site, "baseUrl"))
        directories = script.outermost("staticDirectories").texts("staticDirectories") or ["static"]
        self.static = [("/", absolute(self.project / directory)) for directory in directories]
        self._trailing_slash = script.outermost("trailingSlash").get("trailingSlash")
        self.computes_paths |= self._trailing_slash is COMPUTED or "parseFrontMatter" in script.text
        self._tolerates_images = "onBrokenMarkdownImages" in script.text
        self._sections = sections = DocSections(self.project, script, self.home, self.listings)
        if not sections.by_directory:
            raise ValueError("it has no docs, blog or pages")
        self.content = {directory: each.locale + each.prefix for directory, each in sections.by_directory.items()}
        self.fallbacks |= sections.originals
        self.computes_paths |= sections.is_computed
        self._adds_routes = sections.has_other_routes or "createRedirects" in script.text
        self._adds_routes |= any(each.get("redirects") is COMPUTED for _, each in script.objects)
        self._redirects_html = any("html" in each.texts("fromExtensions") for _, each in script.objects)
        moved = [path.rstrip("/") for _, each in script.objects if "to" in each for path in each.texts("from")]
        for locale in sorted({section.locale for section in sections.by_directory.values()}):
            self.static += [(f"{locale}/", directory) for prefix, directory in self.static if locale and prefix == "/"]
            self.generated += [locale + path for path in _OF_PLUGINS]
            self.redirected += [escape(locale + path) + end for path in moved for end in ("", "/")]
        self.generated += sections.generated
        self.menus = dict.fromkeys(sections.sidebars, _SIDEBAR_RULES) | ({config: _CONFIG_RULES} if config else {})
        self.navigation = {
            os.path.relpath(directory, self.project) + "/**/_category_.*": _CATEGORY_RULES
            for directory in sections.docs()
        }
        self._ids = cache(self._read_ids)
        self._matcher = cache(self._make_matcher)

    def _make_matcher(self, directory: Path, key: str, default: str) -> Callable[[str], bool]:
        return matcher(as_ignore_patterns(self._sections.by_directory[directory].options.texts(key) or [default]))

    def builds(self, file: Path) -> bool:
        return super().builds(file) and self._matcher(self.content_of(file), "include", "**")(self.relative(file))

    def _section(self, file: Path) -> DocSection:
        return self._sections.by_directory[self.content_of(file)]

    def _original(self, file: Path) -> Path:
        directory = self.content_of(file)
        return self.fallbacks[directory] / self.relative(file) if directory in self.fallbacks else file

    def _is_partial(self, file: Path) -> bool:
        return self._matcher(self.content_of(file), "exclude", "**/_*")(self.relative(file))

    def is_draft(self, file: Path) -> bool:
        is_left_over = (original := self._original(file)) != file and not self.is_file(original)
        is_draft = self.front_matter(file).flag("draft") or not self._section(file).is_built
        return is_draft or self._is_partial(file) or (is_left_over and self.is_file(file))

    def has_page(self, file: Path, *, is_included: bool) -> bool:
        return self.builds(file) and not self._is_partial(file)

    def site_paths(self, file: Path) -> list[str]:
        if self._is_partial(file):
            return []
        section, name = self._section(file), posixpath.splitext(self.relative(file))[0]
        matter = self.front_matter(file) if file.suffix in self.page_extensions else Settings()
        if section.kind == "docs":
            slug = self._doc_slug(file, matter)
        else:
            slug = matter.text("slug") or (_post_slug(name) if section.kind == "blog" else _page_slug(name))
        route = self.content[self.content_of(file)] + slug.lstrip("/")
        bare = route.rstrip("/")
        if self._trailing_slash is False:  # the page is the file `name.html`
            own = bare if bare != section.locale else bare + "/"
        else:
            own = bare + "/" if self._trailing_slash is True else route
        has_html = self._redirects_html or self._trailing_slash is False
        return [own, bare + "/", *[bare + ".html"] * has_html]

    def _doc_id(self, file: Path) -> str:
        *parents, stem = posixpath.splitext(self.relative(file))[0].split("/")
        matter, parser = self.front_matter(file), self._section(file).options.get("numberPrefixParser")
        if matter.flag("parse_number_prefixes", True) and parser is not False:
            *parents, stem = (_NUMBER_PREFIX.sub("", part) for part in (*parents, stem))
        return "/".join([*parents, matter.text("id", stem)])

    def _doc_slug(self, file: Path, matter: Settings) -> str:
        parents = self.relative(file).lower().split("/")[-2:-1]
        is_index = file.stem.lower() in ("index", "readme", *parents)
        doc_id = self._doc_id(file)
        return join("/" + doc_id, matter.text("slug") or ("" if is_index else doc_id.rpartition("/")[2]))

    @cached_property
    def pages(self) -> dict[str, Path]:
        """Adds the pages that are React components."""
        components = {
            path + "index.html" * path.endswith("/"): file
            for directory, section in self._sections.by_directory.items()
            if section.kind == "pages"
            for file in files_in(self.fallbacks.get(directory, directory))
            if file.suffix in _COMPONENTS
            for path in self.site_paths(directory / self.relative(file))
        }
        return super().pages | components

    def complete(self, file: Path, href: str, role: Role | None) -> str:
        return href.removeprefix(OWN_SCHEME)

    def starts_at_own_file(self, file: Path, link: Link) -> bool:
        """An imported file is compiled by itself, which is when links to files are rewritten."""
        is_file = link.is_image or link.extension in self.page_extensions or _is_asset(link)
        return link.role in INCLUDE_ROLES or (is_file and not link.is_html)

    def resolve(self, file: Path, link: Link) -> Resolution:
        """A page that a translation lacks is built again in that language, where the link must work too."""
        found = super().resolve(file, link)
        is_repeated = self.fallbacks and found.exists and link.path and not (link.role or link.is_html)
        if is_repeated and self.has_page(file, is_included=False) and self.is_file(file):
            places = (
                each / self.relative(file) for each, own in self.fallbacks.items() if own == self.content_of(file)
            )
            for place in places:
                if not self.is_file(place) and (there := super().resolve(place, link)).is_dead:
                    return there
        return found

    def resolve_file(self, file: Path, link: Link) -> Resolution | None:
        source = self.present(file) or file  # for a page that is not translated, the original
        if link.role == "nav":
            return self._resolve_id(file, link.path)
        if link.role == "route" and not self.builds(file):
            return self.resolve_url(file, link) if link.path else unjudged("name")
        if link.role in INCLUDE_ROLES:
            is_file = link.path.startswith((".", "@site/"))
            return self.first_file([self._file_named(source, link.path)]) if is_file else unjudged("name")
        if not link.path and not self.has_page(file, is_included=False):
            return unjudged("name")  # the fragment is on a page that imports the partial, and none was found
        if (
            link.role
            or link.is_html
            or not (link.is_image or _is_asset(link) or link.extension in self.page_extensions)
        ):
            return None
        if link.path.startswith(("@", "~")) and not link.path.startswith("@site/"):
            return unjudged("name")
        if link.extension in self.page_extensions:
            found = self._resolve_page_file(file, link)
            is_aliased = link.path.startswith("@") and self.is_file(path := self._file_named(source, link.path))
            if is_aliased and (not found.exists or self.is_draft(path)):  # it becomes a download
                return found._replace(exists=True, fragment="")
        elif link.path.startswith("/"):
            found = self.first_file(directory / link.path[1:] for _, directory in self.static)
        else:
            found = Resolution(path := self._file_named(source, link.path), self.is_file(path))
        if found.exists or link.path.startswith("@") or (link.is_image and not self._tolerates_images):
            return found
        # What is no file stays a URL. A route may have a dot in it, as a version has.
        by_url = self.resolve_url(file, link)
        is_route = not (link.is_image or link.extension in self.page_extensions)
        return by_url if by_url.exists or (is_route and not by_url.judged) else found

    def _file_named(self, file: Path, path: str) -> Path:
        is_aliased = path.startswith("@site/")
        return absolute(self.project / path.removeprefix("@site/") if is_aliased else file.parent / path)

    def _page_files(self, file: Path, link: Link) -> list[Path]:
        own = [self._file_named(self.present(file) or file, link.path)] * (not link.path.startswith("/"))
        if link.path.startswith(("./", "../", "@site/")):
            return own
        roots = dict.fromkeys((self.content_of(file), self.content_of(self._original(file)), self.project))
        return [*own, *(absolute(root / link.path.lstrip("/")) for root in roots)]

    def _resolve_page_file(self, file: Path, link: Link) -> Resolution:
        """Only a source of the same plugin is found, and not one whose translation is built in its place."""
        paths = self._page_files(file, link)
        present = list(filter(self.is_file, paths))
        if not self.builds(file):
            return Resolution((present or paths)[0], bool(present))
        section = self._section(file)
        translations = [each for each in self.fallbacks if self._sections.by_directory[each].locale == section.locale]
        for path in sorted(filter(self.builds, present), key=self.is_draft):
            replacements = (
                each / self.relative(path) for each in translations if self.fallbacks[each] == self.content_of(path)
            )
            is_same_build = self._section(path).plugin == section.plugin and self._section(path).locale in (
                "",
                section.locale,
            )
            if is_same_build and not any(map(self.is_file, replacements)):
                return Resolution(path, True)
        return Resolution((present or paths)[0])

    def _docs_named_by(self, file: Path) -> list[Path]:
        """Returns the directories whose docs a navigation file names by their ids."""
        if file in self._sections.sidebars or file.stem == "_category_":
            return [self._sections.sidebars.get(file) or self.content_of(file)]
        # The navbar's entries are shown outside the docs too, where they lead to the latest version.
        return [directory for directory, each in self._sections.docs().items() if each.is_latest or self.computes_paths]

    def _read_ids(self, directory: Path) -> dict[str, Path]:
        own = (file for file in self.sources if self.content_of(file) == directory and not self._is_partial(file))
        return {self._doc_id(file): file for file in own}

    def _resolve_id(self, file: Path, doc_id: str) -> Resolution:
        directories = self._docs_named_by(file)
        for directory in directories:
            # A category names one of its own docs by the id's last part.
            local = [posixpath.dirname(self._doc_id(file)) + "/" + doc_id] if file.stem == "_category_" else []
            if found := next(filter(None, map(self._ids(directory).get, (*local, doc_id))), None):
                return Resolution(found, True)
        return Resolution(absolute(directories[0] / doc_id.lstrip("/"))) if directories else unjudged("setting")

    def spellings(self, file: Path, target: Path, role: Role | None) -> Iterator[str]:
        if role == "nav" and self.builds(target):
            yield (doc_id := self._doc_id(target))
            if file.stem == "_category_" and file.parent == target.parent:
                yield doc_id.rpartition("/")[2]

    def would_find(self, file: Path, link: Link, missing: Path) -> bool:
        if link.role == "nav":
            is_named = self.content_of(missing) in self._docs_named_by(file)
            return is_named and link.path in self.spellings(file, missing, "nav")
        return not (link.role or link.is_html) and missing in self._page_files(file, link)

    def checked(self, file: Path, link: Link, found: Resolution) -> Resolution:
        # A sidebar leaves out a draft that it names, and the alias makes a download of what is no page.
        takes_drafts = link.role == "nav" or link.path.startswith("@site/")
        return found if takes_drafts and found.exists else super().checked(file, link, found)

    def site_path_of_link(self, file: Path, link: Link) -> str | None:
        """A translation's base ends with its locale."""
        if not self.builds(file):
            start = "/" * (file in self.navigation_files and not link.path.startswith("/"))
            return super().site_path_of_link(file, link._replace(path=start + link.path))
        locale, path = self._section(file).locale, super().site_path_of_link(file, link)
        if not (locale and link.path.startswith("/")) or (link.path + "/").startswith(self.base + locale[1:] + "/"):
            return path
        # A component adds the base, and an `a` or `img` element does not.
        is_as_written = (link.is_html or link.is_image) and path and self.resolve_site_path(file, path).exists
        return path if is_as_written else locale + join("/", link.path[1:])

    def may_generate(self, file: Path, link: Link, missing: Path) -> bool:
        is_among_docs = (
            self.listings.names_in(missing.parent)
            and is_within(missing, self.content_of(missing))
            and self._section(missing).kind == "docs"
        )
        return (
            self._adds_routes
            and not _is_asset(link)
            and link.extension not in self.page_extensions
            and not is_among_docs
        )


def _is_asset(link: Link) -> bool:
    return link.extension not in ("", ".html", ".md", ".mdx")


def _page_slug(name: str) -> str:
    return re.sub(r"(?i)(^|/)index$", r"\1", name)


def _post_slug(name: str) -> str:
    name = name.removesuffix("/index")
    dated = _DATED.fullmatch(name)
    return f"{dated[2]}/{dated[3]}/{dated[4]}/{dated[1]}{dated[5]}" if dated else name
