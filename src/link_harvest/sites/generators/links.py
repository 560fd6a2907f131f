"""A link in a source file, and what it turns out to mean."""

import posixpath
from pathlib import Path
from typing import NamedTuple

from link_harvest.model.sources import Doubt, Role


class Link(NamedTuple):
    """A link that names no host."""

    path: str  # decoded, without query and fragment
    fragment: str = ""
    role: Role | None = None
    is_image: bool = False  # or another resource that the page loads
    is_html: bool = False  # written as raw HTML

    @property
    def extension(self) -> str:
        return posixpath.splitext(self.path)[1].lower()


class Resolution(NamedTuple):
    """The target of a link in a source file."""

    path: Path | None  # the file meant, or where it would be; None if the link names no file of the tree
    exists: bool = False  # whether the link reaches it
    doubt: Doubt | None = None  # why only a build can tell
    fragment: str | None = None  # the id that the link means, unless that is its own fragment; "" for none
    url: str | None = None  # on another host, if a variable of the config file stood for its start
    on_code_host: bool = False  # so the file has the ids that GitHub gives it

    @property
    def judged(self) -> bool:
        return self.doubt is None

    @property
    def is_dead(self) -> bool:
        return self.path is not None and not self.exists


def unjudged(doubt: Doubt) -> Resolution:
    return Resolution(None, doubt=doubt)


def join(page: str, path: str) -> str:
    """Resolves a decoded URL path against a page's."""
    joined = posixpath.normpath(posixpath.join(posixpath.dirname(page), path))
    is_directory = path.rpartition("/")[2] in ("", ".", "..")
    return joined + "/" * (is_directory and not joined.endswith("/"))
