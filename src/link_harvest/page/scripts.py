"""Tells from a script's text what it may do with fragments."""

from link_harvest.patterns import lazy_pattern

# It starts with a literal, which lets the search skip through a bundle of megabytes.
_HASH = lazy_pattern(
    r"hash(?:(?<=location\.hash)\b|(?<=location\?\.hash)\b|(?<=location\)\.hash)|(?<=href\)\.hash)|change"
    r"|[\w\s,:]{0,40}\}\s*=\s*(?:\w+\.)?location\b)"
)
# Selector engines compare the hash with an element's id for `:target`, whether or not a page asks for that.
_TARGET_SELECTOR = lazy_pattern(r";\s*return [^;]{0,60}===\s*\w+\.id\b")
_IN_COMMENT = lazy_pattern(r"\n\s*(?://|\*)[^\n]*\Z")
_LONGEST_COMMENT = 200
_SETS_ID = lazy_pattern(r"""\.id\s*(?:\|\||\?\?)?=(?!=)|["']id["']\s*[,\]]|\bid\s*[:=]""")


def reads_hash(script: str) -> bool:
    return any(
        not _TARGET_SELECTOR.match(script, found.end())
        and not _IN_COMMENT.search(script, max(0, found.start() - _LONGEST_COMMENT), found.start())
        for found in _HASH.finditer(script)
    )


def sets_ids(script: str) -> bool:
    return _SETS_ID.search(script) is not None


def prevents_default(script: str) -> bool:
    return "preventDefault" in script
