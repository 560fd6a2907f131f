"""The ids that GitHub and each generator give to headings."""

import re
from collections.abc import Callable
from html import escape, unescape
from typing import NamedTuple

from link_harvest.model.sources import Dialect, HeadingIdRule
from link_harvest.page.sources import headings, slugs
from link_harvest.page.sources.headings import Heading
from link_harvest.patterns import lazy_pattern

_MAX_HEADING_CHARS = 1000
_ATTRIBUTES = lazy_pattern(r"\{:? *(?:[#.]|[\w-]+=)[^{}]*\}\s*$")
_ID_ATTRIBUTE = lazy_pattern(r"""(?<![^\s{:])(?:#|id=["']?)([^\s"'{}]+)""")
_MDX_COMMENT = lazy_pattern(r"\{(/\*.*\*/)\}$")
_COMMENT_ID = r"(?:<!--|\{/\*) *#(\S+?)(?: [^<>{}]*?)?(?:-->|\*/\})$"
_BRACKETED_ID = r"\[#([^\[\]]+)\]$"
_DOCSIFY_OPTION = lazy_pattern(r"(?<!\S):[\w-]++(?!:)=?[\w%-]*|\{docsify-ignore(?:-all)?\}")
_TEMPLATE_TAG = r"\{\{.*?\}\}|\{%.*?%\}"

_Edit = Callable[[str], str]


class _Way(NamedTuple):
    """How one version of a generator, with one choice of settings, names a heading."""

    slug: Callable[[Heading], str]
    needs: tuple[str, ...] = ()  # a dialect with the opposite of one of these extensions rules it out
    repeats: tuple[str, int] = ("-", 1)  # what joins a repeated heading's number to its id, and the first number


class _Rule(NamedTuple):
    ways: tuple[_Way, ...]  # the likeliest first
    has_attributes: bool = True  # whether `{#id}` works without a plugin
    own_id: str = ""  # another syntax for choosing the id
    own_slug: _Edit = str  # what becomes of that id
    reserves_ids: bool = False  # whether a later heading avoids an id that was chosen
    first_level: int = 1  # the headings above it have no id
    counts_title: bool = True  # whether those still count among the repeated ones
    names_html: bool = False  # whether a heading in raw HTML gets an id
    expression: str = ""  # what the build replaces before it makes the id
    transliterated_below: int = 0  # the code point up to which it spells other scripts in ASCII
    page_ids: tuple[str, ...] = ()


_OPPOSITES = {"smart-punctuation": "plain-punctuation", "emoji": "no-emoji"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}


def _of(slug: _Edit, edit: _Edit | None = None) -> Callable[[Heading], str]:
    return lambda heading: slug((heading.edited(edit) if edit else heading).text)


def _smart_or_plain(slug: _Edit, repeats: tuple[str, int] = ("-", 1)) -> tuple[_Way, _Way]:
    smart = _Way(_of(slug, headings.with_smart_punctuation), ("smart-punctuation",), repeats)
    return smart, _Way(_of(slug), ("plain-punctuation",), repeats)


def _with_comment(slug: Callable[[Heading], str]) -> Callable[[Heading], str]:
    """To remark, a comment in MDX is an expression, and its code is part of the text."""

    def name(heading: Heading) -> str:
        comment = _MDX_COMMENT.search(heading.source)
        return slug(heading._replace(text=heading.text + comment[1]) if comment else heading)

    return name


def _with_entities(slug: Callable[[Heading], str]) -> Callable[[Heading], str]:
    """An entity stays as it is written, so that its name gets into the id."""

    def name(heading: Heading) -> str:
        written = {unescape(each): each for each in re.findall(r"&#?\w+;", heading.source_without_code)}
        return slug(
            heading.edited(lambda text: "".join(written.get(sign, sign) for sign in text)) if written else heading
        )

    return name


def _docsify(heading: Heading) -> str:
    """It takes the Markdown as it is written, less the destinations of links."""
    return slugs.docsify(re.sub(r"\[([^\[\]]+)\]\([^()]+\)", r"\1", heading.source or heading.text))


def _docsify_before_5(heading: Heading) -> str:
    """It takes the HTML, so that the names of entities get into the id."""
    return slugs.docsify_before_5(escape(_DOCSIFY_OPTION.sub("", heading.text)).replace("&#x27;", "&#39;"))


def _hugo_before_0_144(heading: Heading) -> str:
    return slugs.hugo(_ATTRIBUTES.sub("", heading.source) or heading.text)


def _trimmed(text: str) -> str:
    return slugs.github(text.strip())


def _in_python_markdown(slug: _Edit) -> _Rule:
    def way(edit: _Edit, punctuate: _Edit, *needs: str) -> _Way:
        return _Way(_of(slug, lambda text: punctuate(edit(text))), needs, ("_", 1))

    emoji = (headings.without_emoji, "emoji"), (headings.without_shortcodes, "emoji"), (str, "no-emoji")
    punctuation = (str, "plain-punctuation"), (headings.with_dashes, "smart-punctuation")
    ways = tuple(way(edit, punctuate, first, second) for punctuate, second in punctuation for edit, first in emoji)
    return _Rule(ways, has_attributes=False, reserves_ids=True)


# A browser encodes some characters of a fragment by itself, so the plain form may work too.
_ANCHOR_WAYS = _Way(_of(slugs.percent_encoded)), _Way(_of(slugs.spaced))
_ELEVENTY = _Rule(
    (_Way(_of(slugs.eleventy), repeats=("-", 2)),),
    has_attributes=False,
    names_html=True,
    expression=_TEMPLATE_TAG,
    transliterated_below=0x900,
)
_RULES: dict[HeadingIdRule, _Rule] = {
    "github": _Rule((_Way(_of(_trimmed)), _Way(_of(slugs.github)))),
    "python-markdown": _in_python_markdown(slugs.python_markdown),
    "pymdownx": _in_python_markdown(slugs.pymdownx),
    # MyST also resolves GitHub's, and Sphinx normalises a label.
    "docutils": _Rule((_Way(_of(slugs.docutils)), _Way(_of(_trimmed))), has_attributes=False),
    "vitepress": _Rule(
        tuple(
            _Way(_with_entities(_of(slugs.vitepress, edit)))
            for edit in (headings.without_emoji, headings.without_shortcodes)
        ),
        reserves_ids=True,
    ),
    "mdbook": _Rule((*_smart_or_plain(slugs.mdbook), *_smart_or_plain(slugs.mdbook_before_0_5)), names_html=True),
    "docusaurus": _Rule(
        (_Way(_with_comment(_of(slugs.github, headings.without_directives))), _Way(_of(slugs.github))),
        own_id=_COMMENT_ID,
        first_level=2,
    ),
    "starlight": _Rule(
        (
            *(way._replace(slug=_with_comment(way.slug)) for way in _smart_or_plain(slugs.github)),
            *_smart_or_plain(lambda text: slugs.github(text).removesuffix("-")),  # before Astro 6
            *_smart_or_plain(lambda text: _trimmed(headings.without_badges(text))),  # with the plugin for badges
        ),
        has_attributes=False,
        expression=r"\{ *frontmatter\b[^{}]*\}",
        page_ids=("_top",),
    ),
    "mintlify": _Rule(_smart_or_plain(slugs.mintlify, ("-", 2)), reserves_ids=True, names_html=True),
    "nextra": _Rule(
        (_Way(_with_comment(_of(slugs.github))),),
        has_attributes=False,
        own_id=_BRACKETED_ID,
        own_slug=slugs.github,
        reserves_ids=True,
        first_level=2,
        counts_title=False,
    ),
    "fumadocs": _Rule((_Way(_with_comment(_of(slugs.github))),), has_attributes=False, own_id=_BRACKETED_ID),
    "hugo": _Rule(
        (_Way(_of(slugs.hugo, headings.with_dashes)), _Way(_of(slugs.hugo)), _Way(_hugo_before_0_144)),
        reserves_ids=True,
        expression=_TEMPLATE_TAG,
    ),
    "kramdown": _Rule(_smart_or_plain(slugs.github), expression=_TEMPLATE_TAG),
    "zola": _Rule(
        (_Way(_of(slugs.ascii_words)),), reserves_ids=True, expression=_TEMPLATE_TAG, transliterated_below=0x110000
    ),
    "docsify": _Rule(
        (_Way(_docsify), _Way(_docsify_before_5)),
        has_attributes=False,
        own_id=r"(?<!\S):id=([\w%-]+)",
        own_slug=slugs.docsify,
    ),
    "eleventy-id-attribute": _ELEVENTY,
    "markdown-it-anchor": _Rule(_ANCHOR_WAYS, has_attributes=False, expression=_TEMPLATE_TAG),
    # For a site whose plugin is not known: either of those, also with another common function.
    "eleventy": _ELEVENTY._replace(
        ways=(
            *_ELEVENTY.ways,
            *_ANCHOR_WAYS,
            *(_Way(_of(slug)) for slug in (slugs.eleventy, slugs.ascii_words, _trimmed)),
        )
    ),
}


class UniqueIds:
    """Numbers the repeated ids of one page."""

    def __init__(self, separator: str = "-", first: int = 1) -> None:
        self._separator, self._first = separator, first
        self._repeats: dict[str, int] = {}

    def next(self, stem: str) -> str:
        slug = stem
        # Python-Markdown numbers an empty id from its first use.
        while slug in self._repeats or (not slug and self._separator == "_"):
            self._repeats[stem] = self._repeats.get(stem, 0) + 1
            slug = f"{stem}{self._separator}{self._repeats[stem] + self._first - 1}"
        self._repeats[slug] = 0
        return slug


class HeadingIds:
    """Names the headings of one page, in order, as its generator does."""

    def __init__(self, dialect: Dialect) -> None:
        self._rule = rule = _RULES[dialect.heading_ids]
        ways = [way for way in rule.ways if dialect.extensions.isdisjoint(map(_OPPOSITES.get, way.needs))]
        if not dialect.exact_ids:  # the site's own function may keep letters that the rule drops
            ways.append(_Way(_of(_trimmed), repeats=rule.ways[0].repeats))
        self._ways = [(way.slug, UniqueIds(*way.repeats)) for way in ways]
        self._has_attributes = rule.has_attributes or "attributes" in dialect.extensions
        self._expression = rule.expression or (_TEMPLATE_TAG if dialect.preprocessed else "")
        self.names_html, self.page_ids = rule.names_html, rule.page_ids
        self.hints: set[str] = set()  # the known part of each heading whose id only the build can tell
        self.are_unknown = False  # whether there is one with no such part

    def next(self, heading: Heading) -> list[str]:
        """Returns each id that the heading may have, the likeliest first."""
        rule = self._rule
        heading = heading._replace(text=heading.text[:_MAX_HEADING_CHARS], source=heading.source[:_MAX_HEADING_CHARS])
        if heading.level < rule.first_level:
            if rule.counts_title:
                self._named(heading)
            return []
        prose = heading.source_without_code or heading.text
        if rule.own_id and (own := re.search(rule.own_id, prose)):
            return self._chosen(rule.own_slug(own[1]))
        if not (attributes := _ATTRIBUTES.search(prose)):
            return self._named(heading)
        own = _ID_ATTRIBUTE.search(attributes[0])
        bare = heading._replace(text=_ATTRIBUTES.sub("", heading.text).rstrip())
        ids = self._chosen(own[1]) if own else self._named(bare)
        return ids if self._has_attributes else [*ids, *self._named(heading)]

    def declared(self, name: str) -> list[str]:
        """Returns the forms of an id that the author chose."""
        return [name, slugs.docutils(name)] if self._rule is _RULES["docutils"] else [name]

    def _chosen(self, name: str) -> list[str]:
        return [name, *{ids.next(name) for _, ids in self._ways} - {name}] if self._rule.reserves_ids else [name]

    def _named(self, heading: Heading) -> list[str]:
        self._note_unknown_parts(heading)
        return list(filter(None, dict.fromkeys(ids.next(slug(heading)) for slug, ids in self._ways)))

    def _note_unknown_parts(self, heading: Heading) -> None:
        limit = self._rule.transliterated_below
        foreign = limit and any(ord(sign) < limit for sign in slugs.needs_transliteration(heading.text))
        if foreign or (self._expression and re.search(self._expression, heading.source)):
            parts = re.split(self._expression, heading.text)
            parts = [each for part in parts for each in re.split(r"[^\0-\x7f]", part)] if foreign else parts
            known = max(map(slugs.github, parts), key=len).replace("-", "")
            # Fewer letters would fit too many ids to mean anything.
            self.hints.update([known] if len(known) > 2 else ())
            self.are_unknown |= len(known) <= 2
