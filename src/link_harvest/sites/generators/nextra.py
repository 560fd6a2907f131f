"""Resolves links as Nextra does."""

from pathlib import Path

from link_harvest.sites.generators.base import Generator
from link_harvest.sites.generators.files import text_of
from link_harvest.sites.paths import Listings


class Nextra(Generator):
    name = "nextra"
    config_files = tuple(f"next.config.{extension}" for extension in ("mjs", "js", "ts", "mts", "cjs"))
    default_content = "content"
    default_static = ("public",)
    page_extensions = (".mdx", ".md")
    url_style = "bare"
    bundles_images = adds_base = True
    markdown_extensions = ("mdx",)
    heading_ids = "nextra"

    @classmethod
    def find_config(cls, project: Path, listings: Listings) -> Path | None:
        """Next.js also builds sites of other kinds."""
        config = super().find_config(project, listings)
        return config if config and "nextra" in text_of(config) else None
