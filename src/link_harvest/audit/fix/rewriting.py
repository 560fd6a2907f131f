"""Writes a new URL in the style of the link that it replaces."""

import posixpath
import re
from urllib.parse import unquote

from link_harvest import urls
from link_harvest.patterns import lazy_pattern

_PARTS = lazy_pattern(r"((?:[a-z][a-z0-9+.-]*:)?//[^/?#]*)?([^?#]*)([^#]*)(.*)", re.IGNORECASE | re.DOTALL)
# Left as they are, these would end the URL in Markdown, in an attribute or in a srcset.
_DELIMITER = lazy_pattern(r"[ ()'\"<>]")
_ENCODED_NON_ASCII = lazy_pattern(r"(?:%[89A-F][0-9A-F])+", re.IGNORECASE)


def rewrite(written: str, resolved: str, wanted: str, base: str, *, keep_query: bool) -> str:
    """Returns what to write for `wanted`, where `written` gave `resolved` on a page with the URL `base`.

    A relative link stays relative, the fragment stays, and each part that does not change keeps its spelling.
    """
    if not wanted.startswith(urls.WEB_SCHEMES):  # a mail address, or the path of a URL on a forbidden host
        return wanted + "".join(written.partition("#")[1:]) * wanted.startswith("/")
    authority, path, query, fragment = _PARTS.findall(written)[0]
    _, _, new_query, new_fragment = _PARTS.findall(wanted)[0]
    query = query if keep_query or new_query == _PARTS.findall(resolved)[0][2] else new_query
    start = _authority(authority, resolved, wanted)
    new_path = urls.path(wanted)
    if not (start or path.startswith("/")):
        new_path = _relative(path, new_path, urls.path(base))
    spellings = {unquote(segment): segment for segment in path.split("/")}
    segments = (spellings.get(unquote(segment)) or _spelled(segment, path) for segment in new_path.split("/"))
    return str(start + "/".join(segments) + query + (fragment or new_fragment))


def with_fragment(written: str, fragment: str) -> str:
    url, _, old = written.partition("#")
    return f"{url}#{_spelled(fragment, old)}"


def _authority(written: str, resolved: str, wanted: str) -> str:
    origin = urls.origin(wanted)
    if origin == urls.origin(resolved) or (not written and urls.site_name(wanted) == urls.site_name(resolved)):
        return written
    return origin.partition(":")[2] if written.startswith("//") else origin


def _relative(written: str, path: str, base: str) -> str:
    """Keeps the way that the link takes, such as `../docs/`, if only letter case changes on it."""
    directory = posixpath.dirname(base)
    steps = re.match(r"(?:\.\.?/)*", written)
    lead = steps[0] if steps else ""
    start = posixpath.normpath(posixpath.join(directory, lead)).rstrip("/") + "/"
    stays_below_root = lead.count("..") < base.count("/")
    is_same_way = (
        path.startswith(start) and unquote(path[len(start) :]).casefold() == unquote(written[len(lead) :]).casefold()
    )
    if is_same_way and stays_below_root:
        return lead + path[len(start) :]
    relative = posixpath.relpath(path, directory) + "/" * path.endswith("/")
    needs_dot = written.startswith("./") or ":" in relative.partition("/")[0]
    return f"./{relative}" if needs_dot and not relative.startswith(("./", "../")) else relative


def _spelled(text: str, like: str) -> str:
    """Writes letters beyond ASCII as they are, unless the old link had them percent-encoded."""
    if not _ENCODED_NON_ASCII.search(like):
        text = _ENCODED_NON_ASCII.sub(lambda run: plain if (plain := unquote(run[0])).isalnum() else run[0], text)
    return _DELIMITER.sub(lambda match: f"%{ord(match[0]):02X}", text)


def written_path(href: str) -> str:
    return href.strip().partition("#")[0].partition("?")[0]
