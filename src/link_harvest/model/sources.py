"""Defines the dialects of source files, and the facts that a run stores about one. See docs/generators.md."""

from typing import Literal, get_args

import msgspec

GeneratorName = Literal["github", "mkdocs", "sphinx", "docusaurus", "vitepress", "hugo", "jekyll", "mdbook"]
MarkdownExtension = Literal["admonitions", "definition-lists", "directives", "mdx", "templates"]
HeadingIdRule = Literal["github", "python-markdown", "docutils", "vitepress", "mdbook"]
# A construct whose target is a name for the generator to look up. It is the `attribute` of the link's record.
Role = Literal["doc", "ref", "download", "link", "post_url", "relative_url", "figure"]

ROLES: tuple[Role, ...] = get_args(Role)
# GitHub puts this before every id. On a generator's page it marks the ids that only GitHub's view of the file has.
GITHUB_ID_PREFIX = "user-content-"


class Dialect(msgspec.Struct, frozen=True, kw_only=True):
    """The syntax of a source file. The default reads the extensions that cannot be mistaken for plain Markdown."""

    generator: str | None = None  # None unless a generator's rules resolve the file's links
    extensions: frozenset[MarkdownExtension] = frozenset({"admonitions", "directives", "templates"})
    heading_ids: HeadingIdRule = "github"
    exact_ids: bool = True  # False if the site has its own rule for the punctuation in a heading's id
    preprocessed: bool = False  # whether the site runs code of its own on the text, which may add ids
    undefined_references: bool = False  # whether `[text][label]` with no definition gets a record

    @classmethod
    def of_file(cls, name: str) -> "Dialect":
        """Returns the dialect of a file whose generator is not known."""
        return cls(extensions=frozenset({"mdx"})) if name.lower().endswith(".mdx") else cls()


class SourceFacts(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Facts about a source file. Stored in run files: only add fields, with a default."""

    generator: str | None = None
    exact_ids: bool = True
    html_links: tuple[int, ...] = ()  # the indexes of the records in raw HTML, which most generators do not rewrite
