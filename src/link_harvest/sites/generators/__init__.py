"""The documentation generators. To add one, declare a subclass of `Generator` and list it here."""

from link_harvest.sites.generators.antora import Antora
from link_harvest.sites.generators.asciidoctor import Asciidoctor
from link_harvest.sites.generators.base import Generator
from link_harvest.sites.generators.docsify import Docsify
from link_harvest.sites.generators.docusaurus import Docusaurus
from link_harvest.sites.generators.eleventy import Eleventy
from link_harvest.sites.generators.fumadocs import Fumadocs
from link_harvest.sites.generators.hugo import Hugo
from link_harvest.sites.generators.jekyll import Jekyll
from link_harvest.sites.generators.mdbook import MdBook
from link_harvest.sites.generators.mintlify import Mintlify
from link_harvest.sites.generators.mkdocs import MkDocs
from link_harvest.sites.generators.nextra import Nextra
from link_harvest.sites.generators.sphinx import Sphinx
from link_harvest.sites.generators.starlight import Starlight
from link_harvest.sites.generators.vitepress import VitePress
from link_harvest.sites.generators.wikis import GithubWiki, Notes, Obsidian
from link_harvest.sites.generators.zola import Zola

# If two build the same file, the first counts.
GENERATORS: tuple[type[Generator], ...] = (
    MkDocs, Docusaurus, VitePress, Starlight, Nextra, Fumadocs, Mintlify, Antora, MdBook, Zola, Hugo, Sphinx, Eleventy,
    Docsify, Jekyll, Obsidian, GithubWiki, Asciidoctor, Notes,
)  # fmt: skip

# Generators whose rules are not known: a config file, and the content directory from there. In their sources only a
# link to a file is judged.
OTHER_GENERATORS = {
    ".vuepress": ".",
    "_config.yml": ".",  # Jupyter Book, Hexo
    "_quarto.yml": ".",
    "_bookdown.yml": ".",
    "pelicanconf.py": "content",
    "nuxt.config.ts": "content",
    "rspress.config.ts": "docs",
    "astro.config.mjs": "src",
    "astro.config.ts": "src",
    "docusaurus.config.js": "i18n",
    "docusaurus.config.ts": "i18n",
}
