"""Resolves links as Starlight does: each is a URL, and only images are files beside the page."""

from pathlib import Path

from link_harvest.sites.generators.base import Generator
from link_harvest.sites.generators.files import text_of
from link_harvest.sites.paths import Listings


class Starlight(Generator):
    name = "starlight"
    config_files = tuple(f"astro.config.{extension}" for extension in ("mjs", "ts", "js", "mts"))
    default_content = "src/content/docs"
    default_static = ("public",)
    page_extensions = (".md", ".mdx", ".mdoc")
    path_key = "slug"
    bundles_images = True
    heading_ids = "starlight"

    @classmethod
    def find_config(cls, project: Path, listings: Listings) -> Path | None:
        """Astro also builds sites of other kinds."""
        config = super().find_config(project, listings)
        return config if config and "starlight" in text_of(config) else None
