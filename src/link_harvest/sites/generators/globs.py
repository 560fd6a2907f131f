"""Matches the globs of Hugo's and Zola's settings. Unlike `fnmatch` and `pathspec`, they have `{this,that}`."""

import re
from functools import lru_cache

_SIGNS = {"**/": "(?:.*/)?", "**": ".*", "?": "[^/]", "{": "(?:", ",": "|", "}": ")"}


def matches(glob: str, path: str, *, star_spans_slashes: bool = False) -> bool:
    """A glob that cannot be read matches nothing."""
    pattern = _compiled(glob, ".*" if star_spans_slashes else "[^/]*")
    return bool(pattern and pattern.fullmatch(path))


@lru_cache(maxsize=256)
def _compiled(glob: str, star: str) -> re.Pattern[str] | None:
    def translated(part: str) -> str:
        if part.startswith("[") and len(part) > 1:
            return "[" + "^" * (part[1] == "!") + re.escape(part[1:-1].removeprefix("!")).replace(r"\-", "-") + "]"
        return star if part == "*" else _SIGNS.get(part) or re.escape(part)

    try:
        return re.compile("".join(map(translated, re.findall(r"\*\*/?|\[[^][]+\]|.", re.sub(r"\*{3,}", "**", glob)))))
    except re.error:
        return None
