"""Resolves references as Antora does: by the id of a resource."""

from link_harvest.sites.generators.base import Generator


class Antora(Generator):
    name = "antora"
    config_files = ("antora.yml",)
    default_content = "modules"
    page_extensions = (".adoc",)
    url_style = "html"
