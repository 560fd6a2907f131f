"""Finds the file that a broken link in a folder certainly means: one that was renamed, or is in another letter case."""

from functools import cache, cached_property
from pathlib import Path

from link_harvest import formats, urls
from link_harvest.audit.check.files import FileLocator
from link_harvest.audit.fix.renames import Renames
from link_harvest.model.records import Occurrence
from link_harvest.retrieve.folder.paths import Listings, absolute
from link_harvest.retrieve.folder.site import INDEX_FILES
from link_harvest.retrieve.folder.source_tree import SourceTree, page_stem
from link_harvest.retrieve.folder.walk import git_top, is_ignored
from link_harvest.store.facts import StoredDocument


class FileFinder:
    """Looks at the checked folder as it is now. If it is gone, nothing is found."""

    def __init__(self, files: FileLocator, folder: str) -> None:
        self._files = files
        self._folder = absolute(folder)
        self._listings = Listings()
        self._present_path = cache(lambda path: self._renames and self._renames.present_path(path))

    @cached_property
    def tree(self) -> SourceTree | None:
        return self._files.source_tree()

    @cached_property
    def _renames(self) -> Renames | None:
        top = git_top(self._folder)
        return Renames(top) if top and not is_ignored(self._folder) else None

    def meant_url(self, page: StoredDocument, link: Occurrence) -> str | None:
        """Returns the URL of that file, without the link's fragment."""
        url = urls.without_fragment(link.resolved_url or "")
        missing = self._files.path_of(url)
        renamed = {missing and self._present_path(missing), self._target_before_move(page, link)} - {None}
        # Each of the two renames explains the link, and they lead to different files.
        if len(renamed) > 1:
            return None
        path = renamed.pop() if renamed else missing and self._in_other_case(missing)
        meant = path and self._files.url_of(path, url)
        if not path or not meant:
            return None
        if self._files.in_repository(url):
            return meant + "/" * (path.is_dir() and urls.path(url).endswith("/") and not meant.endswith("/"))
        return _as_served(meant, url, is_directory=path.is_dir())

    def write(self, page: StoredDocument, link: Occurrence, url: str) -> str | None:
        """Returns a source file's link to another file, by its generator's rules and with the link's own fragment."""
        file, target = self._files.path_of(page.url), self._files.path_of(url)
        if not (self.tree and file and target):
            return None
        return self.tree.href_for(file, target, link.raw_href.strip(), link.attribute, is_html=_is_html(page, link))

    def _target_before_move(self, page: StoredDocument, link: Occurrence) -> Path | None:
        """Returns the file that the link led to before its own file was moved."""
        name = self._files.of(page.url)
        for former in reversed(self._renames.former_paths(absolute(name)) if self._renames and name else []):
            if self.tree and self._files.in_repository(page.url):
                found = self.tree.resolve(former, link.raw_href, link.attribute, is_html=_is_html(page, link))
                path, exists = found.path, found.exists
            else:
                base = self._files.url_of(former, page.url)
                url = base and urls.resolve_web(link.raw_href, base)
                path = self._files.path_of(url) if url else None
                path, exists = (file, True) if path and (file := self._served_file(path)) else (path, False)
            if path and (present := path if exists else self._present_path(path)):
                return present
        return None

    def _served_file(self, path: Path) -> Path | None:
        names = (path, Path(f"{path}.html"), *(path / name for name in INDEX_FILES))
        return next((file for file in names if self._listings.exists(file, self._folder) and file.is_file()), None)

    def _in_other_case(self, missing: Path) -> Path | None:
        """Returns the one existing path that differs only in letter case, or also by a page's extension."""
        top = next(parent for parent in missing.parents if self._folder.is_relative_to(parent))
        path = top
        for name in missing.relative_to(top).parts:
            names = self._listings.names_in(path)
            found = [name] if name in names else [each for each in names if each.casefold() == name.casefold()]
            if not found and name == missing.name and not name.lower().endswith(formats.SOURCE_EXTENSIONS):
                stem = page_stem(Path(name)).name.casefold()
                pages = filter(formats.format_by_extension, names)
                found = [each for each in pages if Path(each).stem.casefold() == stem]
            if len(found) != 1:
                return None
            path /= found[0]
        return path if str(page_stem(path)) != str(page_stem(missing)) or _differs_in_case(path, missing) else None


def _differs_in_case(one: Path, other: Path) -> bool:
    return str(one) != str(other) and str(one).casefold() == str(other).casefold()


def _is_html(page: StoredDocument, link: Occurrence) -> bool:
    return page.facts.source is not None and link.raw_href in page.facts.source.html_hrefs


def _as_served(url: str, like: str, *, is_directory: bool) -> str:
    """Leaves out of a file's URL what a static host adds, unless the old URL had it too."""
    old_name, (directory, _, name) = urls.path(like).rpartition("/")[2], url.rpartition("/")
    if is_directory:
        return url.removesuffix("/") + "/"
    if name in INDEX_FILES and old_name.lower() not in INDEX_FILES:
        return directory + "/"
    return url if "." in old_name else url.removesuffix(".html")
