"""The pages and archives in a folder. Unlike a check of a repository, this takes no notice of .gitignore."""
# ruff: noqa: PTH116, PTH118 (Path objects would cost more than the listing itself)

import os
import stat
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from link_harvest import urls
from link_harvest.retrieve.pages.formats import ending, format_by_ending
from link_harvest.retrieve.pages.sources import FileSource, FolderSource, shown

_SKIPPED_FOLDERS = (".git", "node_modules")
_PATH_SAFE = "/!$&'()*+,:;=@[]"


def url_path(relative: str) -> str:
    return quote(relative.replace(os.sep, "/"), _PATH_SAFE, errors="surrogateescape")


def files_in(folder: FolderSource) -> Iterator[FileSource]:
    """Its pages and archives, each directory in code-point order. Links to directories are not followed."""
    site = urls.without_fragment(folder.url).partition("?")[0].removesuffix("/") + "/" if folder.url else None
    root = folder.path if any(Path(folder.path, name).is_file() for name in ("index.html", "index.htm")) else None
    found = False
    for relative, size, fault in _walk(folder.path):
        found = True
        name, path = os.path.join(folder.name, shown(relative)), os.path.join(folder.path, relative)
        yield FileSource(name, path, site and site + url_path(relative), size, root, fault)
    if not found:
        yield FileSource(folder.name, folder.path, fault="the folder has no HTML, Markdown or WARC file")


def _walk(root: str) -> Iterator[tuple[str, int, str | None]]:
    pending = [("", True)]
    while pending:
        relative, is_folder = pending.pop()
        path = os.path.join(root, relative)
        try:
            if is_folder:
                with os.scandir(path) as listing:
                    entries = [(entry.name, entry.is_dir(follow_symlinks=False)) for entry in listing]
                wanted = (entry for entry in sorted(entries, reverse=True) if _is_wanted(*entry))
                pending += [(os.path.join(relative, name), is_dir) for name, is_dir in wanted]
            elif stat.S_ISREG((facts := os.stat(path)).st_mode):
                yield relative, facts.st_size, None
        except OSError as error:
            yield relative, 0, error.strerror


def _is_wanted(name: str, is_folder: bool) -> bool:
    if is_folder:
        return name not in _SKIPPED_FOLDERS
    # macOS leaves a binary "._page.html" beside each file that it copies to another system.
    return (format_by_ending(name) is not None or ending(name) == "warc") and not name.startswith("._")
