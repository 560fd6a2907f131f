"""Reads the pages that a generator's config file names, by the rules in its dialect."""

import posixpath
import re
import tomllib
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from link_harvest import urls
from link_harvest.errors import UnreadableDocumentError
from link_harvest.model.documents import Document, ParseOptions
from link_harvest.model.sources import Dialect, KeyRule
from link_harvest.page.markdown.front_matter import explained_yaml_errors
from link_harvest.page.sources.conversion import ConvertedPage, read_converted, source_text
from link_harvest.page.sources.mentions import Mention
from link_harvest.page.sources.scripts import COMPUTED, Module, PlacedText


class _Entry(NamedTuple):
    keys: str
    text: PlacedText
    mapping: dict[str, Any]
    is_key: bool


def read_navigation(body: bytes | str, options: ParseOptions) -> Document:
    text, encoding = source_text(body, options)
    rules = (options.dialect or Dialect()).key_rules
    try:
        roots = _roots(text, posixpath.splitext(urls.path(options.url or ""))[1])
        entries = [entry for keys, value in roots for entry in _entries(keys, value, {}, set())]
    except (ValueError, RecursionError) as error:
        raise UnreadableDocumentError(f"The file cannot be parsed: {error}") from None
    mentions = {mention for entry in entries for rule in rules if (mention := _mention(entry, rule))}
    page = ConvertedPage(
        html="<!doctype html><main></main>",
        encoding=encoding,
        title=None,
        awaits_content=False,
        own_links=set(),
        mentions=sorted(mentions, key=lambda mention: (mention.line, mention.column, mention)),
    )
    return read_converted(page, options)


def _roots(text: str, extension: str) -> list[tuple[str, Any]]:
    if extension == ".toml":
        return [("", _placed_by_search(tomllib.loads(text), text, {}))]
    if extension in (".yml", ".yaml", ""):
        with explained_yaml_errors():
            return [("", _placed_nodes(yaml.compose(text, yaml.BaseLoader), {}))]
    return Module(text, is_json=extension == ".json").roots


def _placed_nodes(node: yaml.Node | None, known: dict[int, Any]) -> Any:
    if node is None or node.tag.startswith("!"):
        return COMPUTED
    if isinstance(node, yaml.ScalarNode):
        return PlacedText.at(node.value, node.start_mark.line + 1, node.start_mark.column + 1 + bool(node.style))
    if id(node) not in known:  # an alias gives the same node again
        known[id(node)] = COMPUTED
        known[id(node)] = (
            {_key(name): _placed_nodes(value, known) for name, value in node.value}
            if isinstance(node, yaml.MappingNode)
            else [_placed_nodes(item, known) for item in node.value]
        )
    return known[id(node)]


def _key(node: yaml.Node) -> str:
    """One such as `!ENV [NAME, default]` is no text."""
    return node.value if isinstance(node.value, str) else f"?{node.start_mark.index}"


def _placed_by_search(value: Any, text: str, searched: dict[str, int]) -> Any:
    """TOML's parser gives no places, but keeps the order. So each text is at the next place that quotes it."""
    if isinstance(value, dict):
        return {key: _placed_by_search(each, text, searched) for key, each in value.items()}
    if isinstance(value, list):
        return [_placed_by_search(each, text, searched) for each in value]
    quoted = isinstance(value, str) and re.compile(f"[\"']{re.escape(value)}[\"']").search(text, searched.get(value, 0))
    if not quoted:
        return value
    start, searched[value] = quoted.span()
    return PlacedText.at(value, text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start) + 1)


def _entries(keys: str, value: Any, mapping: dict[str, Any], seen: set[int]) -> Iterator[_Entry]:
    """Yields each text once, however often a variable or an alias repeats it."""
    if isinstance(value, PlacedText):
        yield _Entry(keys, value, mapping, False)
    elif isinstance(value, dict | list) and id(value) not in seen:
        seen.add(id(value))
        if isinstance(value, list):
            for item in value:
                yield from _entries(f"{keys}/[]", item, mapping, seen)
            return
        for key, each in value.items():
            inner = f"{keys}/{key.replace('/', '_')}"
            if isinstance(key, PlacedText):
                yield _Entry(inner, key, each if isinstance(each, dict) else {}, True)
            yield from _entries(inner, each, value, seen)


def _mention(entry: _Entry, rule: KeyRule) -> Mention | None:
    def has(condition: tuple[str, str]) -> bool:
        key, pattern = condition
        value = entry.mapping.get(key)
        return key in entry.mapping and bool(re.fullmatch(pattern, value if isinstance(value, str) else ""))

    found = entry.is_key == rule.is_key and re.search(rule.keys, entry.keys) and re.fullmatch(rule.text, entry.text)
    if not (found and found[1] and all(map(has, rule.having))) or any(map(has, rule.lacking)):
        return None
    return Mention(rule.role, found[1], entry.text.line, entry.text.column + found.start(1))
