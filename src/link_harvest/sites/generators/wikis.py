"""Resolves links in wikis, which name a page wherever it is."""

from link_harvest.sites.generators.base import Generator


class Obsidian(Generator):
    name = "obsidian"
    config_files = (".obsidian",)
    relative_links = "file"
    markdown_extensions = ("wiki-links",)


class GithubWiki(Generator):
    name = "github-wiki"
    markdown_extensions = ("wiki-links",)
