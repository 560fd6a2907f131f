"""Resolves links as docsify does: from the top of the site, unless it is set up otherwise."""

from pathlib import Path

from link_harvest.sites.generators.base import Generator
from link_harvest.sites.generators.files import text_of
from link_harvest.sites.paths import Listings


class Docsify(Generator):
    name = "docsify"
    config_files = ("_sidebar.md", "index.html")
    default_static = (".",)
    index_names = ("README",)
    url_style = "bare"
    relative_links = "root"
    heading_ids = "docsify"

    @classmethod
    def find_config(cls, project: Path, listings: Listings) -> Path | None:
        """Any site has a home page."""
        config = super().find_config(project, listings)
        return config if config and (config.suffix == ".md" or "docsify" in text_of(config)) else None
