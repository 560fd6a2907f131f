"""Defines the dialects of source files, and the facts that a run stores about one. See docs/generators.md."""

from typing import Literal, get_args

import msgspec

GeneratorName = Literal[
    "github", "mkdocs", "sphinx", "docusaurus", "vitepress", "hugo", "jekyll", "mdbook", "starlight", "mintlify",
    "nextra", "fumadocs", "eleventy", "zola", "docsify", "antora", "asciidoctor", "obsidian", "github-wiki",
]  # fmt: skip
MarkdownExtension = Literal[
    "admonitions", "definition-lists", "directives", "mdx", "templates", "wiki-links", "spaced-links", "tight-headings",
    "admonish", "markdown-in-html",
    # These only settle a heading's id. With neither of a pair, it may have the id of either.
    "attributes", "smart-punctuation", "plain-punctuation", "emoji", "no-emoji",
]  # fmt: skip
HeadingIdRule = Literal[
    "github", "python-markdown", "docutils", "vitepress", "mdbook", "docusaurus", "starlight", "mintlify", "nextra",
    "fumadocs", "hugo", "kramdown", "zola", "docsify", "eleventy", "eleventy-id-attribute", "markdown-it-anchor",
    "pymdownx",
]  # fmt: skip
# These take a file into the page: all of its text as it is; a part, or with its links adjusted; or as code.
IncludeRole = Literal["include", "excerpt", "listing"]
# A construct whose target is a name for the generator to look up. It is the `attribute` of the link's record.
Role = Literal[
    "doc", "ref", "download", "link", "post_url", "relative_url", "figure", "nav", "route", "wiki", "xref", IncludeRole
]
# Why a link is not judged. findings/doubts.py has the sentences.
Doubt = Literal[
    "template", "generated", "redirect", "outside", "setting", "name", "generator", "inserted", "code-host",
    "script", "parameter",
]  # fmt: skip

ROLES: tuple[Role, ...] = get_args(Role)
INCLUDE_ROLES: tuple[Role, ...] = get_args(IncludeRole)
TEXT_INCLUDE_ROLES: tuple[Role, ...] = ("include", "excerpt")
OWN_SCHEME = "pathname://"  # Docusaurus puts it before a path that is no route
# GitHub puts this before every id. On a generator's page it marks the ids that only GitHub's view of the file has.
GITHUB_ID_PREFIX = "user-content-"


class TextRule(msgspec.Struct, frozen=True, array_like=True):
    """A tag that names a page or a file, and that a generator replaces before it reads the Markdown."""

    marker: str  # text that each such tag has
    role: Role
    # Each capture of a group whose name starts with `target` is one. If a group `part` matches, an include is an
    # excerpt. A group `lines` holds a target on each line.
    pattern: str
    in_code: bool = False  # whether the tag also works in code
    in_front_matter: bool = False  # whether it is looked for there, and not in the rest


class KeyRule(msgspec.Struct, frozen=True, array_like=True):
    """The texts in a config file that name a page or a file."""

    # Is searched for in the keys that lead to the text, such as `/nav/[]/Guide`, where `[]` is any item of a list.
    # In a script they start with `/name()` for an argument of a call, and with `/?` for what is not exported.
    keys: str
    role: Role = "nav"
    text: str = "(.+)"  # must match the whole text; its first group is the target
    having: tuple[tuple[str, str], ...] = ()  # keys that the same mapping must have, each with a pattern for its value
    lacking: tuple[tuple[str, str], ...] = ()  # and those that it must not
    is_key: bool = False  # the text is the last key itself, and the mapping is that key's value


class Dialect(msgspec.Struct, frozen=True, kw_only=True):
    """The syntax of a source file. The default reads the extensions that cannot be mistaken for plain Markdown."""

    generator: str | None = None  # None unless a generator's rules resolve the file's links
    extensions: frozenset[MarkdownExtension] = frozenset({"admonitions", "directives", "templates"})
    heading_ids: HeadingIdRule = "github"
    exact_ids: bool = True  # False if the site has its own rule for the punctuation in a heading's id
    preprocessed: bool = False  # whether the site runs code of its own on the text, which may add ids
    theme_ids: tuple[str, ...] = ()  # what the theme adds to each page
    is_filled: bool = False  # whether the build adds content with ids to the page, such as a list of tags
    undefined_references: bool = False  # whether `[text][label]` with no definition gets a record
    text_rules: tuple[TextRule, ...] = ()
    key_rules: tuple[KeyRule, ...] = ()  # only for a navigation file
    variables: tuple[tuple[str, str], ...] = ()  # what the site sets for all pages, such as AsciiDoc's attributes

    @classmethod
    def of_file(cls, name: str) -> "Dialect":
        """Returns the dialect of a file whose generator is not known."""
        return cls(extensions=frozenset({"mdx"})) if name.lower().endswith(".mdx") else cls()


class SourceFacts(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Facts about a source file. Stored in run files: only add fields, with a default."""

    generator: str | None = None
    exact_ids: bool = True
    html_links: tuple[int, ...] = ()  # the indexes of the records in raw HTML, which most generators do not rewrite
    code_host_links: tuple[int, ...] = ()  # of those that name a file by its URL on the code host
    doubts: dict[int, Doubt] = {}  # for each record that the generator's rules left without a URL
    includes_text: bool = False
    inserts: tuple[str, ...] = ()  # the components, shortcodes and comments that the build replaces, by name
    id_hints: tuple[str, ...] = ()  # the texts in those from which the build may make an id
