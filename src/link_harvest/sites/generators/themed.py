"""What Hugo, Jekyll and Zola share: the site's own templates take links from shortcodes and menus, and add ids."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from link_harvest.errors import PageTooLargeError
from link_harvest.model.documents import ParseOptions
from link_harvest.model.sources import Dialect, TextRule
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.base import Generator
from link_harvest.sites.generators.files import files_in, text_of
from link_harvest.sites.generators.links import Link, Resolution, join, unjudged
from link_harvest.sites.generators.menus import has_paths
from link_harvest.sites.paths import absolute, is_within

_LINK_KEYS = ("link", "href", "url")
_FILE_KEYS = ("src", "image", "img")
_LITERAL_ID = lazy_pattern(r"""\sid=["']?([\w.:-]+)["'\s>]""")
_READS_FILE = lazy_pattern(r'\b(?:readFile|os\.ReadFile) +"([^"\0]{1,500}\.md)"')
# A template that puts something before a value: `href="/docs/{{`, `printf "img/%s"`, `"/img/" ~ name`.
_BUILDS_A_PATH = lazy_pattern(
    r"""(?:href|src)=["'](?:\{\{[^{}]{0,200}\}\})?[^"'{#\s]*[^"'{#\s/][^"'{#\s]*\{\{|printf +"[^"\n]{0,200}/"""
    r"""|path\.Join|readFile|load_data|Match\b|["'][^"'\s]{1,200}/["'] *(?:~|\| *append|[($.])|prepend: *["']"""
)
# One that looks a value up, puts the site's base before it, or hands it to other code that may.
_CHANGES_A_VALUE = lazy_pattern(
    r"(?i)\.GetPage|resources\.|ref +[$.]|(?:rel|abs)(?:lang)?url|_url\b|baseurl|permalink|\.path\b|resize_image"
    r"|partial|markdown|RenderString|::|\{%-? *include"
)
_VALUE = r"""(?:"[^"]{0,2000}+"|'[^']{0,2000}+'|`[^`]{0,2000}+`|[^\s"'`,>%}]{1,500}+)"""
# No template is given a link in these. One that is not closed takes the rest, or each would search all of it.
_COMMENT = r"<!--(?s:.*?-->|.*)"
LIQUID_VERBATIM = r"\{%-? *(?P<block>raw|comment|highlight)\b(?s:.*?\{%-? *end(?P=block)|.*)"


class Themed(Generator):
    """A subclass fills `templates`, and says how its shortcodes are written."""

    shortcode_marker: ClassVar[str]
    shortcode_start: ClassVar[str]  # a pattern for all that is before the first parameter, with NAME for the name
    shortcode_folders: ClassVar[tuple[str, ...]]  # in a directory of templates
    own_shortcodes: ClassVar[tuple[str, ...]] = ()  # which the format's reader knows

    lacks_theme = False  # whether the site has a theme whose files are elsewhere

    def resolve(self, file: Path, link: Link) -> Resolution:
        if link.role == "route":
            found = self._route(file, link)
            return unjudged("name") if found.is_dead and not self._are_entries_paths(file) else found
        return super().resolve(file, link)

    def checked(self, file: Path, link: Link, found: Resolution) -> Resolution:
        found = super().checked(file, link, found)
        # A menu often leads to a part of a page that only its template has.
        if link.fragment and found.exists and (link.fragment in self._template_ids or file in self.navigation_files):
            return found._replace(fragment="")
        return found

    def route_prefixes(self, file: Path) -> Iterable[str]:
        """Returns what a template may put before a path, apart from the base."""
        return ("",)

    def look_up(self, file: Path, link: Link) -> Resolution | None:
        """Returns the page or the file that a template finds, if it takes the value for a name."""
        return None

    def _route(self, file: Path, link: Link) -> Resolution:
        """A template may take the value for a URL, for a path on the site or for a name."""
        plain, is_menu = link._replace(role=None, is_html=True), file in self.navigation_files
        if not link.path:
            return unjudged("template") if is_menu else self.checked(file, link, Resolution(file, True))
        if not (is_menu or self.lacks_theme or self._changes_values):
            return self.checked(file, plain, self.resolve_url(file, plain))
        path = join("/", link.path.lstrip("/"))
        prefixes = () if link.path.startswith(".") and not is_menu else self.route_prefixes(file)
        readings = [self.resolve_site_path(file, prefix + path) for prefix in prefixes]
        as_url = self.resolve_url(file, plain._replace(path=path) if is_menu else plain)
        if as_url.doubt != "outside" or not readings or not (is_menu or self.makes_first_segment(path)):
            readings.insert(0, as_url)
        readings += filter(None, [self.look_up(file, link)])
        found = min((self.checked(file, plain, each) for each in readings), key=lambda r: (not r.exists, r.judged))
        is_file = link.extension not in ("", *self.page_extensions)
        if found.is_dead and is_file and not link.path.startswith((".", "/")) and self.lacks_theme:
            return unjudged("template")  # a shortcode that cannot be read may have a folder for its files
        return found

    def has_own_menus(self) -> bool:
        """Whether the generator defines what a menu's entry means. Else each theme does."""
        return False

    def _are_entries_paths(self, file: Path) -> bool:
        if file not in self.navigation_files or self.has_own_menus():
            return True
        if file not in self._has_paths:
            self._has_paths[file] = has_paths(file, lambda path: self._route(file, Link(path, role="route")).is_dead)
        return self._has_paths[file]

    @cached_property
    def _changes_values(self) -> bool:
        return any(map(_CHANGES_A_VALUE.search, self._shortcodes.values()))

    @cached_property
    def _has_paths(self) -> dict[Path, bool]:
        return {}

    @cached_property
    def _template_ids(self) -> set[str]:
        """Also has those of the Markdown files that a template shows beside a page's own text."""
        from link_harvest.page.reader import read_document

        files = (file for directory in self.templates for file in files_in(directory) if file.suffix == ".html")
        text = "\n".join(map(text_of, files))
        parts = (absolute(self.project / name.lstrip("/")) for name in _READS_FILE.findall(text))
        shown = "\n\n".join(text_of(each) for each in parts if is_within(each, self.project))
        ids = set(_LITERAL_ID.findall(text))
        with suppress(PageTooLargeError):
            options = ParseOptions(format="markdown", types=frozenset(), stage="references", dialect=self.dialect)
            ids.update(read_document(shown, options).fragment_ids if shown else ())
        return ids

    @cached_property
    def _shortcodes(self) -> dict[str, str]:
        """The text of each one's template, by its name. The site's own replaces a theme's."""
        folders = [directory / name for directory in self.templates for name in self.shortcode_folders]
        files = ((file.relative_to(each).as_posix(), file) for each in reversed(folders) for file in files_in(each))
        return {name.partition(".")[0]: text_of(file) for name, file in files}

    @cached_property
    def dialect(self) -> Dialect:
        self.text_rules += (self._parameter_rule(),)
        return super().dialect

    def _parameter_rule(self) -> TextRule:
        """Finds the literal links among the parameters of each shortcode that takes them as they are."""
        skipped = [
            *self.own_shortcodes,
            *(name for name, text in self._shortcodes.items() if _BUILDS_A_PATH.search(text)),
        ]
        name = "".join(rf"(?!{re.escape(each)}(?![\w/-]))" for each in skipped) + r"\w[\w./-]{0,200}+"
        others = rf"(?:[\s,]*+[\w-]++ *+= *+{_VALUE}){{0,30}}?[\s,]*+"
        text = r"""(?:[^"'`{}\s]|\b'\b){1,1000}"""
        values = dict.fromkeys(_LINK_KEYS, text) | dict.fromkeys(_FILE_KEYS, text + r"\.[A-Za-z]\w+")
        parameters = "".join(
            rf"""(?:(?={others}{key} *= *["'`](?P<target_{key}>{value})["'`]))?""" for key, value in values.items()
        )
        start = self.shortcode_start.replace("NAME", name)
        return TextRule(self.shortcode_marker, "route", f"{_COMMENT}|{LIQUID_VERBATIM}|{start}{parameters}")
