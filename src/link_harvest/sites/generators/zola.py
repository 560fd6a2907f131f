"""Resolves links as Zola does: `@/` names a file, and any other link is a URL."""

from pathlib import Path

from link_harvest.sites.generators.base import Generator
from link_harvest.sites.generators.files import text_of
from link_harvest.sites.paths import Listings


class Zola(Generator):
    name = "zola"
    config_files = ("zola.toml", "config.toml")
    default_content = "content"
    default_static = ("static",)
    index_names = ("index", "_index")
    path_key = "path"
    markdown_extensions = ("templates",)
    heading_ids = "zola"

    @classmethod
    def find_config(cls, project: Path, listings: Listings) -> Path | None:
        """Many programs have a config.toml, Hugo among them."""
        config = super().find_config(project, listings)
        return config if config and "base_url" in text_of(config) else None
