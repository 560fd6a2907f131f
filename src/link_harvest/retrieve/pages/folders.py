"""The pages and archives in a folder. Unlike a check of a repository, this takes no notice of .gitignore."""
# ruff: noqa: PTH116, PTH118, PTH119 (Path objects would cost more than the listing itself)

import os
import stat
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from link_harvest import urls
from link_harvest.retrieve.listing import list_tree
from link_harvest.retrieve.pages.formats import ending, format_by_ending
from link_harvest.retrieve.pages.sources import FileSource, FolderSource, shown

_PATH_SAFE = "/!$&'()*+,:;=@[]"


def url_path(relative: str) -> str:
    return quote(relative.replace(os.sep, "/"), _PATH_SAFE, errors="surrogateescape")


def files_in(folder: FolderSource) -> Iterator[FileSource]:
    """Its pages and archives, each directory in code-point order."""
    site = urls.without_fragment(folder.url).partition("?")[0].removesuffix("/") + "/" if folder.url else None
    root = folder.path if any(Path(folder.path, name).is_file() for name in ("index.html", "index.htm")) else None
    found = False
    for relative, size, fault in _sized(folder.path):
        found = True
        name, path = os.path.join(folder.name, shown(relative)), os.path.join(folder.path, relative)
        yield FileSource(name, path, site and site + url_path(relative), size, root, fault)
    if not found:
        yield FileSource(folder.name, folder.path, fault="the folder has no HTML, Markdown or WARC file")


def _sized(root: str) -> Iterator[tuple[str, int, str | None]]:
    """Each regular file's path below the root, with its size or with why it cannot be read."""
    for path, error in list_tree(root, _is_wanted):
        relative = path.removeprefix(root).lstrip(os.sep)
        try:
            if error:
                raise error
            if stat.S_ISREG((facts := os.stat(path)).st_mode):
                yield relative, facts.st_size, None
        except OSError as fault:
            yield relative, 0, fault.strerror


def _is_wanted(path: str, is_folder: bool) -> bool:
    name = os.path.basename(path)
    # macOS leaves a binary "._page.html" beside each file that it copies to another system.
    return is_folder or ((format_by_ending(name) is not None or ending(name) == "warc") and not name.startswith("._"))
