"""Finds the file that a broken link in a folder certainly means: one that was renamed, or is in another letter case."""

import os
import re
from functools import cache, cached_property, lru_cache
from pathlib import Path
from urllib.parse import unquote

from link_harvest import formats, urls
from link_harvest.audit.check.context import RunContext
from link_harvest.audit.fix.renames import Renames
from link_harvest.audit.fix.rewriting import rewrite
from link_harvest.model.records import Occurrence
from link_harvest.model.sources import ROLES
from link_harvest.retrieve.folder.paths import Listings, absolute
from link_harvest.retrieve.folder.site import INDEX_FILES
from link_harvest.retrieve.folder.source_tree import SourceTree, page_stem
from link_harvest.retrieve.folder.walk import git_top, is_ignored
from link_harvest.store.facts import StoredDocument


class FileFinder:
    """Looks at the checked folder as it is now. If it is gone, nothing is found."""

    def __init__(self, context: RunContext, folder: str) -> None:
        self._run = context.run
        self._files = context.files
        self._folder = absolute(folder)
        self._listings = Listings()
        self._former_paths = cache(self._find_former_paths)
        self._in_other_case = cache(self._find_other_case)
        self._names_by_case = lru_cache(maxsize=256)(self._index_names)
        self._present_path = cache(lambda path: self._renames.present_path(path) if self._renames else None)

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
        missing, file = self._files.path_of(url), self._files.path_of(page.url)
        moved = (missing and self._present_path(missing)) or (file and self._by_site_path(file, link))
        renamed = {moved, self._target_before_move(page, link)} - {None}
        # Each of the two renames explains the link, and they lead to different files.
        if len(renamed) > 1:
            return None
        path = (
            renamed.pop() if renamed else missing and self._in_other_case(missing, self._implied_extensions(page, url))
        )
        meant = path and self._files.url_of(path, url)
        if not path or not meant:
            return None
        if self._files.in_repository(url):
            return meant + "/" * (path.is_dir() and urls.path(url).endswith("/") and not meant.endswith("/"))
        return _as_served(meant, url, is_directory=path.is_dir())

    def write(self, page: StoredDocument, link: Occurrence, url: str) -> str | None:
        """Returns a source file's link to another file, by its generator's rules and with the link's own fragment."""
        file, target, written = self._files.path_of(page.url), self._files.path_of(url), link.raw_href.strip()
        if not (self.tree and file and target):
            return None
        if not target.exists():  # a file that only the build has
            return rewrite(written, url, url, page.url, keep_query=True)
        return self.tree.href_for(file, target, written, link.attribute, is_html=self._is_html(page, link))

    def was_moved(self, page: StoredDocument) -> bool:
        return bool(self._former_paths(page.url))

    def _find_former_paths(self, page_url: str) -> list[Path]:
        name = self._files.of(page_url) if self._renames else None
        return self._renames.former_paths(absolute(name)) if self._renames and name else []

    def _target_before_move(self, page: StoredDocument, link: Occurrence) -> Path | None:
        """Returns the file that the link led to before its own file was moved."""
        for former in reversed(self._former_paths(page.url)):
            in_repository = self._files.in_repository(page.url)
            if found := (self._source_target if in_repository else self._served_target)(former, page, link):
                return found
        return None

    def _source_target(self, former: Path, page: StoredDocument, link: Occurrence) -> Path | None:
        assert self.tree
        found = self.tree.resolve(former, link.raw_href, link.attribute, is_html=self._is_html(page, link))
        if found.exists:
            return found.path
        if found.judged:
            return (found.path and self._present_path(found.path)) or self._by_site_path(former, link)
        # The link named a file that the build supplies, and still should.
        literal, file = _literal_path(former, link), self._files.path_of(page.url)
        if not (literal and literal.suffix and file and self.tree.generator_of(file)):
            return None
        href = Path(os.path.relpath(literal, file.parent)).as_posix()
        return None if self.tree.resolve(file, href, link.attribute).judged else literal

    def _served_target(self, former: Path, page: StoredDocument, link: Occurrence) -> Path | None:
        base = self._files.url_of(former, page.url)
        url = base and urls.resolve_web(link.raw_href, base)
        path = self._files.path_of(url) if url else None
        return path and (self._served_file(path) or self._present_path(path))

    def _by_site_path(self, file: Path, link: Occurrence) -> Path | None:
        """Returns the renamed source whose page the link named, on a site whose paths are not its files'."""
        if not (self.tree and self._renames and self.tree.generator_of(file)):
            return None
        pages = self._former_pages
        path, literal = self.tree.site_path_of_link(file, link.raw_href), _literal_path(file, link)
        found = pages.get((self.tree.generator_of(file), _page_key(path))) if path else None
        return found or (literal and self._present_path(literal))

    @cached_property
    def _former_pages(self) -> dict[tuple[object, str], Path]:
        """Maps each site and path that a renamed source was published at to the file."""
        assert self.tree and self._renames
        return {
            (self.tree.generator_of(former), _page_key(path)): present
            for former, present in self._renames.moves()
            if (path := self.tree.former_site_path(former, present))
        }

    def _is_html(self, page: StoredDocument, link: Occurrence) -> bool:
        indexes = page.facts.source.html_links if page.facts.source else ()
        records = self._run.references(page.id) if indexes else []
        return any((records[index].type, records[index].position) == (link.type, link.position) for index in indexes)

    def _served_file(self, path: Path) -> Path | None:
        names = (path, Path(f"{path}.html"), *(path / name for name in INDEX_FILES))
        return next((file for file in names if self._listings.exists(file, self._folder) and file.is_file()), None)

    def _implied_extensions(self, page: StoredDocument, url: str) -> tuple[str, ...]:
        """Returns the extensions that a link may leave out."""
        if self._files.in_repository(url):
            return formats.SOURCE_EXTENSIONS if page.facts.source and page.facts.source.generator else ()
        return () if "." in urls.path(url).rpartition("/")[2] else (".html",)

    def _find_other_case(self, missing: Path, extensions: tuple[str, ...]) -> Path | None:
        """Returns the one existing path that differs only in letter case, or also by an implied extension."""
        top = next(parent for parent in missing.parents if self._folder.is_relative_to(parent))
        path = top
        for name in missing.relative_to(top).parts:
            names = self._names_by_case(path)
            found = [name] if name in self._listings.names_in(path) else names.get(name.casefold(), [])
            if not found and name == missing.name and not name.lower().endswith(formats.SOURCE_EXTENSIONS):
                stem = page_stem(Path(name)).name.casefold()
                found = [each for extension in extensions for each in names.get(stem + extension, ())]
            if len(found) != 1:
                return None
            path /= found[0]
        return path if str(page_stem(path)) != str(page_stem(missing)) or _differs_in_case(path, missing) else None

    def _index_names(self, directory: Path) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self._listings.names_in(directory):
            names.setdefault(name.casefold(), []).append(name)
        return names


def _differs_in_case(one: Path, other: Path) -> bool:
    return str(one) != str(other) and str(one).casefold() == str(other).casefold()


def _literal_path(file: Path, link: Occurrence) -> Path | None:
    """Returns the path that a relative link names on disk, whatever a generator makes of it."""
    path = unquote(re.split("[?#]", link.raw_href.strip())[0])
    is_relative = path and not path.startswith(("/", "@", "~")) and not re.search(r"[:{\\\0]", path)
    return absolute(file.parent / path) if is_relative and link.attribute not in ROLES else None


def _page_key(site_path: str) -> str:
    return page_stem(Path(site_path.casefold())).as_posix()


def _as_served(url: str, like: str, *, is_directory: bool) -> str:
    """Leaves out of a file's URL what a static host adds, unless the old URL had it too."""
    old_name, (directory, _, name) = urls.path(like).rpartition("/")[2], url.rpartition("/")
    if is_directory:
        return url.removesuffix("/") + "/"
    if name in INDEX_FILES and old_name.lower() not in INDEX_FILES:
        return directory + "/"
    return url if "." in old_name else url.removesuffix(".html")
