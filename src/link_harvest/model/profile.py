"""Describes a generator that has no profile of its own, as users write it in the settings file."""

from collections.abc import Mapping
from typing import Any, Literal, Self

import msgspec

from link_harvest.model.sources import HeadingIdRule

UrlStyle = Literal["directory", "html", "bare"]  # `/guide/install/`, `/guide/install.html`, `/guide/install`
RelativeLinks = Literal["url", "file", "root"]  # what they resolve from: the page's URL, its file, or the site's root
Folders = str | list[str] | dict[str, str]  # from the repository's top; in a table, each with its path on the site


class Profile(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """The keys of one table under `generators`. docs/generators.md explains each."""

    content: Folders
    static: Folders = []
    url: str = "/"
    index: list[str] = msgspec.field(default_factory=lambda: ["index", "README"])
    url_style: UrlStyle = "directory"
    relative_links: RelativeLinks = "url"
    ids: HeadingIdRule = "github"
    fallback_locale: str | None = None
    path_key: str | None = None
    generated: list[str] = []


def with_prefixes(folders: Folders) -> dict[str, str]:
    named = (
        folders if isinstance(folders, dict) else dict.fromkeys([folders] if isinstance(folders, str) else folders, "")
    )
    return {folder: f"/{prefix.strip('/')}/".replace("//", "/") for folder, prefix in named.items()}


class SourceRules(msgspec.Struct, frozen=True):
    """What the options say about reading source files."""

    generator: str | None = None
    profiles: tuple[Profile, ...] = ()
    aliases: tuple[str, ...] = ()  # globs of the hosts that the built site is served on

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        tables = (options.get("generators") or {}).values()
        return cls(options.get("generator"), tuple(Profile(**each) for each in tables), tuple(options.get("alias", ())))
