"""Sphinx's directives and roles, which reStructuredText and MyST write in different ways."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from link_harvest.model.sources import Role
from link_harvest.page.sources.conversion import role_href
from link_harvest.patterns import lazy_pattern

Content = Literal["prose", "code", "toctree", "unknown"]

_CODE = lazy_pattern(
    r"code(?:-block|-cell|-tab)?|sourcecode|literalinclude|math|raw|mermaid|graphviz|digraph|uml|doctest|test\w+"
    r"|ipython|jupyter-execute|plot|productionlist|highlight|prompt|console|csv-table|meta|index|autosummary"
)
_PROSE = lazy_pattern(
    r"admonition|attention|caution|danger|error|hint|important|note|tip|warning|seealso|todo|deprecated|version[\w-]+"
    r"|topic|sidebar|margin|rubric|epigraph|highlights|pull-quote|compound|container|div|only|glossary|hlist|centered"
    r"|(?:list-)?table|figure(?:-md)?|image|tabs?|tab-set|tab-item|group-tab|dropdown|toggle|card(?:-carousel)?"
    r"|grid(?:-item(?:-card)?)?|button-link|replace|contents|role|(?:rst-)?class|default-role|\w+author|currentmodule"
)
_ROLES: dict[str, Role] = {"doc": "doc", "ref": "ref", "numref": "ref", "download": "download"}
_TITLED = lazy_pattern(r"(.*?\S)\s*<([^<>]+)>", re.DOTALL)
_OPTION = lazy_pattern(r":([\w-]+):(?: +(.*)|$)")


class DirectiveLink(NamedTuple):
    """A link in a directive's argument, options or entries."""

    href: str
    text: str
    line: int  # how many lines below the directive's first
    is_image: bool = False


def content_of(name: str) -> Content:
    """Returns what the body of a directive holds. One that is unknown may add any text, and ids, to the page."""
    if name == "toctree":
        return "toctree"
    return "code" if _CODE.fullmatch(name) else "prose" if _PROSE.fullmatch(name) else "unknown"


def role_link(name: str, content: str) -> tuple[str | None, str]:
    """Returns the `href` of a role, or None if it is no link to a page or a file, and its text."""
    titled = _TITLED.fullmatch(content)
    text, target = titled.groups() if titled else (content, content)
    role = _ROLES.get(name.removeprefix("std:"))
    is_link = role and not target.startswith("!")
    return role_href(role, " ".join(target.split())) if role and is_link else None, text


def read_options(lines: Iterable[str]) -> dict[str, tuple[str, int]]:
    """Reads the `:name: value` lines that follow a directive's first, each with its distance from that."""
    options = {}
    for distance, line in enumerate(lines, 1):
        option = _OPTION.fullmatch(line.strip())
        if not option:
            break
        options[option[1]] = option[2] or "", distance
    return options


def directive_links(name: str, argument: str, options: Mapping[str, tuple[str, int]]) -> Iterator[DirectiveLink]:
    """Yields the links in a directive's argument and options."""
    text = options.get("alt", (argument, 0))[0] or name
    if name in ("image", "figure") and argument:
        yield DirectiveLink(argument, text, 0, is_image=True)
    elif name == "button-link" and argument:
        yield DirectiveLink(argument, text, 0)
    elif name in ("include", "literalinclude") and argument and not argument.startswith("<"):  # docutils' own files
        is_code = name == "literalinclude" or "literal" in options or "code" in options
        role: Role = "listing" if is_code else "excerpt" if options.keys() - {"encoding", "parser"} else "include"
        yield DirectiveLink(role_href(role, argument), argument, 0)
    for option in ("target", "link"):
        target, line = options.get(option, ("", 0))
        kind = options.get("link-type", ("url", 0))[0]
        href = target if kind == "url" else role_link(kind, target)[0]
        if target and href and not target.endswith("_"):
            yield DirectiveLink(href, text, line)


def toctree_links(lines: Iterable[tuple[int, str]], *, has_globs: bool) -> Iterator[DirectiveLink]:
    for line, written in lines:
        entry = written.strip()
        href, text = role_link("doc", entry)
        target = entry.rpartition("<")[2].removesuffix(">")
        is_glob = has_globs and any(sign in entry for sign in "*?[")
        if entry and href and not is_glob and target not in ("self", "genindex", "modindex", "search"):
            yield DirectiveLink(target if "://" in target else href, text, line)
