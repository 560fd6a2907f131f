"""Resolves links as Eleventy does: each is a URL."""

from link_harvest.sites.generators.base import Generator


class Eleventy(Generator):
    name = "eleventy"
    config_files = (".eleventy.js", *(f"eleventy.config.{extension}" for extension in ("js", "mjs", "cjs")))
    path_key = "permalink"
    markdown_extensions = ("templates",)
    heading_ids = "eleventy"
