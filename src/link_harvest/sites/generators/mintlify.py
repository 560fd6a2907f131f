"""Resolves links as Mintlify does: each is a path on the site."""

from pathlib import Path

from link_harvest.sites.generators.base import Generator
from link_harvest.sites.generators.files import text_of
from link_harvest.sites.paths import Listings


class Mintlify(Generator):
    name = "mintlify"
    config_files = ("docs.json", "mint.json")
    default_static = (".",)
    page_extensions = (".mdx", ".md")
    url_style = "bare"
    markdown_extensions = ("mdx",)
    heading_ids = "mintlify"

    @classmethod
    def find_config(cls, project: Path, listings: Listings) -> Path | None:
        """Other programs write a docs.json too."""
        config = super().find_config(project, listings)
        return config if config and '"navigation"' in text_of(config) else None
