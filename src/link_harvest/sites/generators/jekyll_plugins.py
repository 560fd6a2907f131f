"""Tells which plugins build a Jekyll site, and at which paths they may make pages."""

import re
from collections.abc import Iterator
from glob import escape
from pathlib import Path

from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.config import Settings
from link_harvest.sites.generators.files import files_in, text_of
from link_harvest.text.files import git_top

_ON_GITHUB_PAGES = ("jekyll-relative-links", "jekyll-optional-front-matter", "jekyll-readme-index")
_GEM = lazy_pattern(r"""(?m)^[ \t]*gem[ (]+["']([\w-]+)""")
_BUILD_SCRIPTS = (".github/workflows/*.y*ml", ".gitlab-ci.yml", "netlify.toml", "vercel.json")
_MAKES_PAGES = lazy_pattern(r"""(?:pages|docs)(?: *<<|\.push|\.concat)|permalink["']\] *=[^=]|< *(?:Jekyll::)?Page""")
_NAMED_FOR_PAGES = lazy_pattern("page[-_]?gen|data_?page|asciidoc|textile|tagging|i18n|contentful")


class Plugins:
    def __init__(self, project: Path, source: Path, settings: Settings) -> None:
        self._settings = settings
        self._folders = [source / name for name in settings.texts("plugins_dir") or ["_plugins"]]
        folders = dict.fromkeys((project, git_top(project) or project))
        gems = _GEM.findall(next(filter(None, (text_of(each / "Gemfile") for each in folders)), ""))
        self.names = {*settings.texts("plugins"), *settings.texts("gems"), *gems}
        scripts = (file for each in folders for glob in _BUILD_SCRIPTS for file in each.glob(glob))
        # GitHub Pages builds with its own gems, whatever the Gemfile has, unless a script does the build.
        has_own_build = gems and any(re.search(r"jekyll b(?:uild)?\b", text_of(file)) for file in scripts)
        if "github-pages" in gems or not has_own_build:
            self.names.update(_ON_GITHUB_PAGES)

    def unknown_paths(self) -> Iterator[str]:
        """Yields globs."""
        settings = self._settings
        scripts = (file for folder in self._folders for file in files_in(folder) if file.suffix == ".rb")
        if any(map(_NAMED_FOR_PAGES.search, self.names)) or any(_MAKES_PAGES.search(text_of(f)) for f in scripts):
            yield "/*"
        if self.names & {"jekyll-polyglot", "jekyll-multiple-languages-plugin"}:
            yield from (f"/{escape(language)}/*" for language in settings.texts("languages"))
        patterns = [settings.text("paginate_path"), settings.section("pagination").text("permalink")]
        yield from (f"*{_as_glob(each, '[0-9]*')}" for each in patterns if ":num" in each)
        archives, autopages = settings.section("jekyll-archives"), settings.section("autopages")
        if "jekyll-archives" in settings:
            usual = {"year": "/:year/", "tag": "/tag/:name/", "category": "/category/:name/"}
            for options in (archives, *map(archives.section, archives.values)):
                patterns = list((usual | options.section("permalinks").values).values())
                yield from (_as_glob(str(each), "*") for each in patterns)
        if autopages.flag("enabled"):
            for kind, name in (("tags", "tag"), ("categories", "category"), ("collections", "collection")):
                yield _as_glob(autopages.section(kind).text("permalink", f"/{name}/:name"), "*")


def _as_glob(pattern: str, wildcard: str) -> str:
    """The glob fits the page's file, which the path of any link to it implies."""
    glob = re.sub(r":\w+", wildcard, escape("/" + pattern.lstrip("/")).replace(":year", "[12][0-9][0-9][0-9]"))
    return glob + "index.html" * glob.endswith("/")
