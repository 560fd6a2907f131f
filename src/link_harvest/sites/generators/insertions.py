"""Tells whether a component, a shortcode or a comment stands for content with ids of its own."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path

from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.files import files_in, text_of

_DIRECTORIES = ("src", "app", "components", "layouts", "templates", "_includes", "themes", "snippets", ".vitepress")
_EXTENSIONS = (".js", ".jsx", ".ts", ".tsx", ".astro", ".vue", ".svelte", ".html", ".njk", ".liquid", ".mdx")
# It writes a heading or an id that it computes, or renders other Markdown.
_MAKES_IDS = lazy_pattern(
    r"<h[1-6][\s>]|<Heading|\bid=[\"']?\{|:id=|<Content\b|<\w*Markdown|\.Content\b|\breadFile\b|RenderShortcodes"
    r"|load_data|^\s*#{1,6} |\.mdx?[\"']"
)
# It writes a heading or an id, or takes text from elsewhere.
_HOOK_MAKES_IDS = lazy_pattern(
    r"""(?m)(?:["']|\\n)#{1,6} |^ *#{2,6} |["']#["'] *\*|<h[1-6]|\bid=|\{:? *#|\bread_text\(|\b(?:url)?open\("""
    r"|\.(?:render|get)\(|subprocess"
)
_NAMED_FOR_CONTENT = lazy_pattern(r"(?i)include|import|readfile|partial|reference|api|changelog|readme|docs?$|content")


class InsertionSources:
    """An insertion adds no id unless its source, or with no source its name, suggests that."""

    def __init__(self, project: Path, hooks: Iterable[Path]) -> None:
        self._project = project
        self._hooks = list(hooks)
        self.adds_ids = cache(self._adds_ids)

    def _adds_ids(self, name: str) -> bool:
        if name.startswith("<!--"):
            return any(name[4:-3] in code and _HOOK_MAKES_IDS.search(code) for code in self._code_of_hooks)
        if files := self._by_name.get(_key(name.rpartition("/")[2])):
            return any(_MAKES_IDS.search(text_of(file)) for file in files)
        return _NAMED_FOR_CONTENT.search(name) is not None

    @cached_property
    def _code_of_hooks(self) -> list[str]:
        return list(map(text_of, self._hooks))

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        files = defaultdict(list)
        for file in (file for name in _DIRECTORIES for file in files_in(self._project / name)):
            if file.suffix in _EXTENSIONS:
                files[_key(file.parent.name if file.stem == "index" else file.stem)].append(file)
        return files


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
