"""The ways in which extensions and plugins of MkDocs take one file into another."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from link_harvest.model.sources import TextRule
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.base import Generator
from link_harvest.sites.generators.config import Settings
from link_harvest.sites.generators.files import text_of
from link_harvest.sites.generators.includes import Includes
from link_harvest.sites.generators.links import Resolution
from link_harvest.sites.generators.mkdocs_config import PAGE_DIRECTORY, MkDocsConfig
from link_harvest.sites.paths import absolute

_SCISSORS = r"^[ \t]*+-++8<-++"
_SNIPPETS = (
    TextRule("-8<-", "include", rf"""(?m){_SCISSORS}[ \t]+(["'])(?P<target>.+?)(?P<part>:[\w:,-]*+)?\1$""", True),
    TextRule("-8<-", "include", rf"(?m){_SCISSORS}\n(?=[^:<]*+(?P<part>:)?)(?P<lines>(?:.*+\n)*?){_SCISSORS}$", True),
)
_QUOTED = r"""\s++(?P<quote>["'])(?P<target>[^"'\n]{1,1000}+)(?P=quote)"""
_ADJUSTING = rf"\{{%\s*+include-markdown{_QUOTED}(?P<options>[^%]{{0,1000}}+)%"
_NOT_WHOLE = lazy_pattern(r"\b(?:start|end|rewrite-relative-urls)=")
_OPTIONS_FOR_ALL = {"start", "end", "rewrite_relative_urls"}
# The first adjusts the links in the file, unless it is told not to.
_INCLUDE_MARKDOWN = (
    TextRule("include", "excerpt", rf"\{{%\s*+include-markdown{_QUOTED}", True),
    TextRule("include", "include", rf"\{{%\s*+include{_QUOTED}\s*+(?:%|(?P<part>\w))", True),
)
_MDX_INCLUDE = TextRule(
    "{!",
    "include",
    r"(?<!\\)\{![+-]?>? *+(?P<target>[^!|\[\n]{1,1000}?) *+(?:(?P<part>\[ln:[^\]\n]*\]|!lines=[\d -]*+(?=\})) *+)?"
    r"(?:\|[\w -]*+)?!?\}",
    True,
)


class IncludesWithAppended(Includes):
    """Knows that some files are added to each page. They may only define links, so no page is certain to have one."""

    def __init__(
        self, generator: Generator, resolve: Callable[[Path, str, str], Resolution], appended: set[Path]
    ) -> None:
        super().__init__(generator, resolve)
        self._site, self._appended = generator, appended

    def _holders(self, file: Path) -> Iterator[tuple[Path, bool]]:
        yield from super()._holders(file)
        if file in self._appended:
            yield from ((page, False) for page in self._site.sources)


class IncludeSyntaxes:
    """Those that a site has switched on."""

    def __init__(self, config: MkDocsConfig, project: Path, docs: Path) -> None:
        self._project, self._docs = project, docs
        self.rules: tuple[TextRule, ...] = ()
        self._appended: list[str] = []
        self._folders: list[str] = []
        self._names: dict[Path, set[str]] = {}
        if snippets := config.extensions.get("pymdownx.snippets"):
            self._add(_SNIPPETS, snippets)
            self._appended = snippets.texts("auto_append")
        for name in ("mdx_include", "markdown_include.include"):
            if options := config.extensions.get(name):
                self._add((_MDX_INCLUDE,), options)
                self._folders += [PAGE_DIRECTORY] * options.flag("recursive_relative_path")
        plugin = config.plugins.get("include-markdown")
        self._has_plugin = plugin is not None and "opening_tag" not in plugin
        self._adjusts = self._has_plugin and not (plugin and plugin.values.keys() & _OPTIONS_FOR_ALL)
        if self._has_plugin:
            self.rules += _INCLUDE_MARKDOWN
            # Macros have a tag of the same name.
            self._folders += config.plugins.get("macros", Settings()).texts("include_dir")

    def _add(self, rules: tuple[TextRule, ...], options: Settings) -> None:
        self.rules += rules
        self._folders += options.texts("base_path") or ["."]

    def appended(self) -> set[Path]:
        """Returns the places of the files that are added to each page."""
        return {each for name in self._appended for each in self.candidates(self._docs / "index.md", name)}

    def adjusted(self, file: Path) -> list[Path]:
        """Returns the files that a page takes in whole, with their links adjusted."""
        tags = re.finditer(_ADJUSTING, text_of(file)) if self._adjusts else ()
        names = (tag["target"] for tag in tags if not _NOT_WHOLE.search(tag["options"]))
        return [absolute(self._start_in_plugin(file, name) / name) for name in names]

    def _names_in_plugins_tags(self, file: Path) -> set[str]:
        if file not in self._names:
            tags = (tag for rule in _INCLUDE_MARKDOWN for tag in re.finditer(rule.pattern, text_of(file)))
            self._names[file] = {tag["target"] for tag in tags}
        return self._names[file]

    def _start_in_plugin(self, file: Path, name: str) -> Path:
        return file.parent if name.startswith(("./", "../")) else self._docs

    def folders(self, file: Path) -> list[Path]:
        """Returns the directories in which the tags of a file are looked up."""
        starts = {"$config_dir": self._project, "$docs_dir": self._docs, PAGE_DIRECTORY: file.parent}
        parts = (name.partition("/") for name in self._folders)
        return [
            absolute(starts[first] / rest if first in starts else self._project / (first + slash + rest))
            for first, slash, rest in parts
        ]

    def candidates(self, file: Path, name: str) -> list[Path]:
        """Returns each place where the file that a tag names may be."""
        beside = [self._start_in_plugin(file, name)] * self._has_plugin
        if beside and self._folders and name.startswith(("./", "../")) and name in self._names_in_plugins_tags(file):
            return [absolute(beside[0] / name)]
        # A base path may also be one file, which is then found by its name.
        folders = [each.parent if each.name == name else each for each in self.folders(file)]
        return [absolute(folder / name) for folder in (*beside, *folders)] or [absolute(self._project / name)]
