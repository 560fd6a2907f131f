"""Reads Hugo's settings from all of its config files, with the languages and the directories that they name."""

from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from link_harvest.sites.generators import globs
from link_harvest.sites.generators.config import Settings, read_data
from link_harvest.sites.paths import absolute

FORMATS = (".toml", ".yaml", ".yml", ".json")
ENVIRONMENT = "production"


class Mount(NamedTuple):
    source: Path
    component: str  # `content`, `static`, `assets` or `layouts`
    target: str  # the path in the component: empty, or with a slash before it
    languages: tuple[str, ...]


class HugoConfig:
    """Languages are in lower case, as they are in URLs."""

    def __init__(self, project: Path, config: Path | None) -> None:
        folders = (project / "config" / name for name in ("_default", ENVIRONMENT))
        further = [file for folder in folders for file in sorted(folder.glob("*.*")) if file.suffix in FORMATS]
        self.files = list(dict.fromkeys(filter(None, (config, *further))))
        values: dict[str, Any] = {}
        for file in self.files:
            values = _merged(values, _under_its_key(file))
        self.settings = settings = Settings(values)
        own = {name.lower(): each for name, each in settings.named_sections("languages").items()}
        self.default_language = settings.text("defaultContentLanguage").lower() or (
            "en" if "en" in own else next(iter(own), "en")
        )
        self._own = {self.default_language: Settings()} | own
        self.languages = {name: Settings(_merged(values, each.values)) for name, each in self._own.items()}
        self.disabled = {name.lower() for name in settings.texts("disableLanguages")}
        self.disabled |= {name for name, each in own.items() if each.flag("disabled")}
        self.is_multihost = any("baseURL" in each for each in own.values())
        self.imports = settings.section("module").sections("imports")
        names = [*settings.texts("theme"), *(each.text("path") for each in self.imports)]
        homes = (project / settings.text("themesDir", "themes"), project / "_vendor")
        places = ([absolute(home / name) for home in homes] for name in names)
        self.themes = [next((each for each in both if each.is_dir()), both[0]) for both in places]
        self.mounts = self._mounts(project)

    def prefix(self, language: str) -> str:
        is_at_top = language == self.default_language and not self.settings.flag("defaultContentLanguageInSubdir")
        return "" if is_at_top or self.is_multihost else f"/{language}"

    def languages_of(self, options: Settings) -> tuple[str, ...]:
        """Returns the languages that a mount or a target names, if it names any."""
        named = [*options.texts("lang"), *options.section("sites", "matrix").texts("languages")]
        return tuple(name for name in self.languages if any(is_selected(glob, name) for glob in named))

    def languages_naming(self, page: str) -> list[str]:
        """Returns the languages whose own menus have an entry for a page; all, if none does."""
        return self._languages_by_entry.get(page.rstrip("/")) or list(self.languages)

    @cached_property
    def _languages_by_entry(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for language, options in self._own.items():
            for menus in (options.section("menus"), options.section("menu")):
                for entry in (entry for name in menus.values for entry in menus.sections(name)):
                    found.setdefault(entry.text("pageRef").rstrip("/"), []).append(language)
        return found

    def _mounts(self, project: Path) -> list[Mount]:
        default, settings = (self.default_language,), self.settings
        mounts = [self._mount(project, each) for each in settings.section("module").sections("mounts")]
        for language, options in self._own.items():
            if directory := options.text("contentDir"):
                mounts.append(Mount(absolute(project / directory), "content", "", (language,)))
        if not any(each.component == "content" and not each.target and default[0] in each.languages for each in mounts):
            directory = settings.text("contentDir", "content")
            mounts.append(Mount(absolute(project / directory), "content", "", default))
        mounts.sort(key=lambda each: (default[0] not in each.languages, bool(each.target)))
        static = dict.fromkeys(
            name for each in self.languages.values() for name in each.texts("staticDir") or ["static"]
        )
        folders = [("static", project / name) for name in static]
        folders += [("assets", project / settings.text("assetDir", "assets"))]
        folders += [("layouts", project / settings.text("layoutDir", "layouts"))]
        folders += [(name, theme / name) for theme in self.themes for name in ("static", "assets", "layouts")]
        return mounts + [Mount(absolute(folder), component, "", default) for component, folder in folders]

    def _mount(self, project: Path, options: Settings) -> Mount:
        component, slash, target = options.text("target").strip("/").partition("/")
        languages = self.languages_of(options) or (self.default_language,)
        return Mount(absolute(project / options.text("source")), component, slash + target, languages)


def is_selected(glob: str, name: str) -> bool:
    return globs.matches(glob.removeprefix("! ").lower(), name) != glob.startswith("! ")


def _under_its_key(file: Path) -> dict[str, Any]:
    """`menus.fr.toml` holds `languages.fr.menus`, and `languages.fr.toml` all of `languages.fr`."""
    data, (key, _, language) = read_data(file), file.stem.partition(".")
    is_whole = key in ("hugo", "config") or (key == "languages" and language)
    if not is_whole and list(Settings(data).values) != [key]:
        data = {key: data}
    return {"languages": {language: data}} if language else Settings(data).values


def _merged(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    merged = {key.lower(): value for key, value in first.items()}
    for key, value in second.items():
        old = merged.get(key.lower())
        merged[key.lower()] = _merged(old, value) if isinstance(old, dict) and isinstance(value, dict) else value
    return merged
