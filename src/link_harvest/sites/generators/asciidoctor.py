"""Resolves references in AsciiDoc files that belong to no site, as Asciidoctor does."""

from link_harvest.sites.generators.base import Generator


class Asciidoctor(Generator):
    name = "asciidoctor"
    page_extensions = (".adoc",)
    url_style = "html"
    relative_links = "file"
