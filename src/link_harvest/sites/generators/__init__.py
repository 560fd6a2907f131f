"""The documentation generators. To add one, declare a subclass of `Generator` and list it here."""

from link_harvest.sites.generators.base import Generator
from link_harvest.sites.generators.docusaurus import Docusaurus
from link_harvest.sites.generators.hugo import Hugo
from link_harvest.sites.generators.jekyll import Jekyll
from link_harvest.sites.generators.mdbook import MdBook
from link_harvest.sites.generators.mkdocs import MkDocs
from link_harvest.sites.generators.sphinx import Sphinx
from link_harvest.sites.generators.vitepress import VitePress

# If two build the same file, the first counts.
GENERATORS: tuple[type[Generator], ...] = (MkDocs, Docusaurus, VitePress, MdBook, Hugo, Sphinx, Jekyll)

# Generators whose rules are not known: a config file, and the content directory from there. In their sources only a
# link to a file is judged.
OTHER_GENERATORS = {
    ".vuepress": ".",
    "_sidebar.md": ".",  # docsify
    "_config.yml": ".",  # Jupyter Book, Hexo
    "_quarto.yml": ".",
    "_bookdown.yml": ".",
    "zensical.toml": "docs",
    "astro.config.mjs": "src",
    "astro.config.ts": "src",
    "config.toml": "content",  # Zola
    "docusaurus.config.js": "i18n",
    "docusaurus.config.ts": "i18n",
}
