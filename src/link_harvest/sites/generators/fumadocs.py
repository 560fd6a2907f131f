"""Resolves links as Fumadocs does."""

from link_harvest.sites.generators.base import Generator


class Fumadocs(Generator):
    name = "fumadocs"
    config_files = ("source.config.ts",)
    default_content = "content/docs"
    default_static = ("public",)
    page_extensions = (".mdx", ".md")
    url_style = "bare"
    bundles_images = adds_base = True
    markdown_extensions = ("mdx",)
    heading_ids = "fumadocs"
