"""Reads the path patterns of `vercel.json`, which are those of path-to-regexp 6: `/:lang(en|de)?/docs/:rest*`."""

import re
from collections.abc import Sequence

from link_harvest.patterns import lazy_pattern

_NAME = lazy_pattern(r":(\w+)")
_REFERENCE = lazy_pattern(r"(/?):([A-Za-z_]\w*)([*+?]?)|\$(\d|[A-Za-z_]\w*)")
_SEGMENT = "[^/#?]+?"


def compile_source(source: str) -> tuple[str, re.Pattern[str], list[str]]:
    """Returns the literal start, the expression, and the name of each group. Raises ValueError for a bad source."""
    expression, names, text, start, at = "", list[str](), "", None, 0
    while at < len(source):
        if source[at] not in ":({":
            at += source[at] == "\\"
            text, at = text + source[at : at + 1], at + 1
            continue
        if source[at] == "{":
            end = _closing(source, at, "{", "}")
            inner = source[at + 1 : end]
            first = next((index for index, sign in enumerate(inner) if sign in ":("), len(inner))
            name, pattern, after = _variable(inner, first) if first < len(inner) else ("", "", first)
            prefix, suffix, at = inner[:first], inner[after:], end + 1
        else:
            name, pattern, at = _variable(source, at)
            prefix, suffix = text[-1] if text.endswith(("/", ".")) else "", ""
            text = text.removesuffix(prefix)
        modifier = source[at] if source[at : at + 1] in ("*", "+", "?") else ""
        start = text if start is None else start
        expression += re.escape(text) + _group(re.escape(prefix), pattern, re.escape(suffix), modifier)
        names += [name] if pattern else []
        text, at = "", at + len(modifier)
    try:
        return text if start is None else start, re.compile(expression + re.escape(text)), names
    except re.error as error:
        raise ValueError(f"{source!r}: {error}") from None


def _variable(source: str, at: int) -> tuple[str, str, int]:
    """Reads `:name`, `(pattern)` or both, and also returns where they end."""
    named = _NAME.match(source, at)
    at = named.end() if named else at
    if source.startswith("(", at):
        end = _closing(source, at, "(", ")")
        return named[1] if named else "", source[at + 1 : end], end + 1
    if named is None:
        raise ValueError(f"{source!r} has a colon with no name")
    return named[1], _SEGMENT, at


def _closing(source: str, at: int, opening: str, closing: str) -> int:
    depth = 0
    while at < len(source):
        depth += (source[at] == opening) - (source[at] == closing)
        if not depth:
            return at
        at += 2 if source[at] == "\\" else 1
    raise ValueError(f"{source!r} lacks a {closing}")


def _group(prefix: str, pattern: str, suffix: str, modifier: str) -> str:
    if not pattern:
        return f"(?:{prefix}){modifier}"
    if modifier not in ("*", "+"):
        return f"(?:{prefix}({pattern}){suffix}){modifier}"
    # `.*` already takes every segment, and repeated it would take exponential time to fail.
    more = "" if pattern in (".*", ".+") else f"(?:{suffix}{prefix}(?:{pattern}))*"
    return f"(?:{prefix}((?:{pattern}){more}){suffix}){'?' * (modifier == '*')}"


def fill_destination(destination: str, names: Sequence[str], found: re.Match[str]) -> str:
    """Fills in `:name`, `$1` and `$name`."""
    named = dict(zip(names, found.groups(""), strict=False)) | found.groupdict("")
    numbered = {str(number): value for number, value in enumerate((found[0], *found.groups("")))}

    def value_of(reference: re.Match[str]) -> str:
        slash, name, modifier, key = reference.groups()
        if key:
            return (named | numbered).get(key, reference[0])
        if name not in named:
            return reference[0]
        starts_query = modifier == "?" and "=" in destination[reference.end() :]
        return slash + named[name] + "?" * starts_query

    return _REFERENCE.sub(value_of, destination)
