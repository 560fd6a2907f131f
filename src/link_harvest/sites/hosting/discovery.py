"""Finds the host of a build folder from the files in and above it, and reads that host's rules."""

import json
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import msgspec

from link_harvest import urls
from link_harvest.errors import LinkHarvestError
from link_harvest.model.sites import StaticHost
from link_harvest.sites.hosting.rules import HostRules
from link_harvest.sites.paths import absolute, is_within
from link_harvest.sites.walk import is_ignored
from link_harvest.text.files import git_top, read_text
from link_harvest.text.words import counted

if TYPE_CHECKING:
    from link_harvest.sites.hosting.cloudflare import Cloudflare

_CONFIGS: dict[str, StaticHost] = {
    "netlify.toml": "netlify",
    "vercel.json": "vercel",
    **dict.fromkeys(("wrangler.toml", "wrangler.json", "wrangler.jsonc"), "cloudflare"),
}
_DOMAINS: dict[str, StaticHost] = {
    ".netlify.app": "netlify",
    ".vercel.app": "vercel",
    **dict.fromkeys((".pages.dev", ".workers.dev"), "cloudflare"),
}
_ONLY_FOR_CLOUDFLARE = ("_routes.json", "_worker.js")
_UNREAD_IN_FOLDER = (".htaccess", "web.config", "_worker.js", "serve.json")
_UNREAD_NEAR = ("firebase.json", "staticwebapp.config.json", "vercel.ts", "nginx.conf", "Caddyfile", "render.yaml")
_LEVELS_WITHOUT_GIT = 3  # as far as from docs/.vitepress/dist to its project


class _Config(Protocol):
    @property
    def published(self) -> list[str]:
        """The folders that the file may mean, from its own. Empty if it names none."""


class Note(NamedTuple):
    """A sentence for the report, with `{}` for the file."""

    file: Path
    text: str


class Hosting:
    """The rules of the `chosen` host, or else of each host whose files are there. They apply in turn."""

    def __init__(
        self, root: Path, site_url: str, chosen: StaticHost | None, names_in: Callable[[Path], frozenset[str]]
    ) -> None:
        self.notes: list[Note] = []
        self.rules: list[HostRules] = []
        self._root, self._names_in = root, names_in
        domain = urls.hostname(site_url)
        known = chosen or next((host for suffix, host in _DOMAINS.items() if domain.endswith(suffix)), None)
        configs: dict[StaticHost, tuple[Path, Any]] = {}
        for file in self._nearest(_CONFIGS):
            if known not in (None, _CONFIGS[file.name]):
                self._leave(file, "the site is on another host")
            elif config := self._read(file):
                configs[_CONFIGS[file.name]] = file, config
        hosts = {known} if known else set(configs)
        if not known and names_in(root).intersection(_ONLY_FOR_CLOUDFLARE):
            hosts.add("cloudflare")
        self._add_rules(hosts, configs, is_known=known is not None)
        for file in (*self._present(root, _UNREAD_IN_FOLDER), *self._nearest(_UNREAD_NEAR)):
            self._leave(file, "it has no reader")

    def _add_rules(self, hosts: set[StaticHost], configs: dict[StaticHost, tuple[Path, Any]], is_known: bool) -> None:
        file = next(self._present(self._root, ["_redirects"]), None)
        text = read_text(file, "the redirect rules") if file else ""
        if "netlify" in hosts or (file and not is_known and "cloudflare" not in hosts):
            from link_harvest.sites.hosting.netlify import Netlify

            self.rules.append(Netlify(text, configs["netlify"][1] if "netlify" in configs else None))
        elif "cloudflare" in hosts:
            self.rules.append(self._cloudflare(text, configs["cloudflare"][1] if "cloudflare" in configs else None))
        elif file:
            self._leave(file, "the site is on another host")
        if "netlify" in configs:
            self.notes.append(Note(configs["netlify"][0], "The rules of {} apply."))
        if "vercel" in configs:
            self._add_vercel(*configs["vercel"])
        if len(self.rules) > 1 or {"netlify", "cloudflare"} <= hosts:
            self.notes.append(Note(self._root, "{} has the rules of several hosts. --hosting names the one to use."))

    def _cloudflare(self, text: str, config: Any) -> "Cloudflare":
        from link_harvest.sites.hosting.cloudflare import Cloudflare

        rules = Cloudflare(text, config, has_error_page="404.html" in self._names_in(self._root))
        if text:
            note, lines = "{} is read as Cloudflare does", rules.ignored
            note += f", which ignores {counted(len(lines), 'line')}, such as line {lines[0]}." if lines else "."
            self.notes.append(Note(self._root / "_redirects", note))
        return rules

    def _add_vercel(self, file: Path, config: Any) -> None:
        from link_harvest.sites.hosting.vercel import Vercel

        try:
            self.rules.append(Vercel(config, self._names_in(file.parent)))
        except ValueError as error:
            self._leave(file, str(error))
        else:
            self.notes.append(Note(file, "The rules of {} apply."))

    def _read(self, file: Path) -> _Config | None:
        try:
            config = _parsed(file)
        except (ValueError, RecursionError, LinkHarvestError) as error:
            self._leave(file, str(error).rstrip("."))
            return None
        if not config.published:
            if _CONFIGS[file.name] == "cloudflare":  # a Worker with no site
                return None
            # The host's settings or a framework name the folder. HTML that git tracks further down is no build.
            if file.parent in (self._root, self._root.parent) or is_ignored(self._root) or not git_top(self._root):
                return config
            self._leave(file, "it names no folder to publish")
            return None
        if any(is_within(self._root, absolute(file.parent / name)) for name in config.published):
            return config
        if file.parent == self._root and not any(os.path.isdir(file.parent / name) for name in config.published):  # noqa: PTH112
            return config  # the build has copied it
        self._leave(file, f"it is for the folder {config.published[-1]}")
        return None

    def _leave(self, file: Path, why: str) -> None:
        self.notes.append(Note(file, f"The rules of {{}} were not read: {why}."))

    def _nearest(self, names: Collection[str]) -> list[Path]:
        """Returns those of the files that the nearest directory with any has."""
        top, lineage = git_top(self._root), (self._root, *self._root.parents)
        near = (
            takewhile(lambda each: is_within(each, top), lineage) if top else islice(lineage, _LEVELS_WITHOUT_GIT + 1)
        )
        return next(filter(None, (list(self._present(directory, names)) for directory in near)), [])

    def _present(self, directory: Path, names: Iterable[str]) -> Iterator[Path]:
        files = (directory / name for name in names if name in self._names_in(directory))
        return (file for file in files if file.is_file() or file.name == "_worker.js")


def _parsed(file: Path) -> _Config:
    from link_harvest.sites.hosting import cloudflare, netlify, vercel

    kinds: dict[StaticHost, type[_Config]] = {
        "netlify": netlify.NetlifyConfig,
        "vercel": vercel.VercelConfig,
        "cloudflare": cloudflare.WranglerConfig,
    }
    text, kind = read_text(file, "the file"), kinds[_CONFIGS[file.name]]
    if file.suffix == ".toml":
        return msgspec.toml.decode(text, type=kind, strict=False)
    if file.stem == "wrangler":  # whose JSON may have comments, as JavaScript does
        from link_harvest.page.sources.scripts import Module

        objects = Module(text, is_json=True).objects
        text = json.dumps(objects[-1][1] if objects else None, default=str)
    return msgspec.json.decode(text, type=kind, strict=False)
