"""Finds the file that a link in a folder means: one that was moved, or is in another letter case."""

import html
import os
import posixpath
import re
from functools import cache, cached_property, lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from link_harvest import formats, urls
from link_harvest.audit.check.context import RunContext
from link_harvest.audit.check.suggestions import letters_of
from link_harvest.audit.fix.git import MAX_COMMITS
from link_harvest.audit.fix.inclusions import FolderInclusions
from link_harvest.audit.fix.renames import SEVERAL, Fate, Renames, WasLinked, agreed
from link_harvest.audit.fix.respelling import href_for
from link_harvest.audit.fix.rewriting import rewrite, written_path
from link_harvest.audit.fix.strays import after_own_move, after_targets_move, is_unchanged
from link_harvest.model.records import Occurrence
from link_harvest.model.sources import ROLES
from link_harvest.sites.build import Folder
from link_harvest.sites.generators.files import files_in
from link_harvest.sites.generators.links import Link
from link_harvest.sites.git import GitError
from link_harvest.sites.paths import Listings, absolute, page_stem
from link_harvest.sites.repository import REPOSITORY_SITE
from link_harvest.sites.source_tree import NAME_ROLES, SourceTree, role_of
from link_harvest.sites.view import INDEX_FILES
from link_harvest.sites.walk import is_ignored
from link_harvest.store.facts import StoredDocument
from link_harvest.text.files import git_top

_UNKNOWN_BASE = "it is not known that the file's generator starts its links from the file"


class Meant(NamedTuple):
    """The URL of the file that a link means, without a fragment, with the reason why that is not certain."""

    url: str
    doubt: str | None


class FileFinder:
    """Looks at the checked folder as it is now. If it is gone, nothing is found."""

    def __init__(self, context: RunContext, folder: str) -> None:
        self.blind_spot: str | None = None  # why moves may have gone unseen
        self._run = context.run
        self._site = context.site
        self._folder = absolute(folder)
        self._top = None if is_ignored(self._folder) else git_top(self._folder)
        self._listings = Listings()
        self._in_other_case = cache(self._find_other_case)
        self._names_by_case = lru_cache(maxsize=256)(self._index_names)

    @cached_property
    def tree(self) -> SourceTree | None:
        return self._site.part(REPOSITORY_SITE).tree or self._site.tree

    @cached_property
    def _renames(self) -> Renames:
        assert self._top
        return Renames(self._top)

    @cached_property
    def _inclusions(self) -> FolderInclusions:
        return FolderInclusions(self._top or self._folder)

    def meant(self, page: StoredDocument, link: Occurrence) -> Meant | None:
        url = urls.without_fragment(link.resolved_url or "")
        missing, fate = self._path_of(url), self._fate(page, link)
        other_case = missing and self._in_other_case(missing, self._implied_extensions(page, url))
        if other_case and (fate is None or fate.path in (None, other_case)):
            fate = Fate(other_case, SEVERAL if fate and not fate.path else None)
        if fate is None and self._top and self._renames.is_cut_off:
            self.blind_spot = f"git's history is shallow, or goes back over {MAX_COMMITS:,} commits"
        return self._as_meant(fate, page, link)

    def meant_instead(self, page: StoredDocument, link: Occurrence) -> Meant | None:
        """Returns what a link that works was written for, if a move has turned it to another document."""
        if not (self._top and page.file):
            return None
        path = self._path_of(urls.without_fragment(link.resolved_url or ""))
        file, reached = absolute(page.file), path and self._served_file(path)
        if path and not reached and page.facts.source and page.facts.source.generator and path.is_dir():
            reached = path  # a generator makes a list of its pages
        if not reached or reached == file:
            return None
        try:
            fate = self._fate_of_stray(file, reached, page, link)
        except GitError as error:
            self._lose_history(error)
            return None
        return self._as_meant(fate, page, link)

    def _fate_of_stray(self, file: Path, reached: Path, page: StoredDocument, link: Occurrence) -> Fate | None:
        renames, meant = self._renames, {}
        was_linked = self._was_linked(file, link)
        for former, text, doubt in renames.former_paths(file) if renames.may_have_come(file) else ():
            if _has_link(text, link) and (fate := self._fate_before_move(former, page, link, was_linked)):
                meant[former] = fate, doubt
        if any(fate.path != reached for fate, _ in meant.values()):
            kept = {
                former: Fate(fate.path, fate.doubt or doubt or self._doubt_about_base(page, link, file, former))
                for former, (fate, doubt) in meant.items()
                if fate.doubt != SEVERAL or former.parent != file.parent
                if is_unchanged(link, renames.versions_since(file, renames.commit_before_move(file, former)))
            }
            if kept:
                return after_own_move(renames, file, link, reached, kept)
        return after_targets_move(renames, file, link, reached)

    def _was_linked(self, file: Path, link: Occurrence) -> WasLinked:
        # The link's directories may have been written otherwise at that time.
        return partial(self._renames.had_text, file, posixpath.basename(written_path(link.raw_href).rstrip("/")))

    def _lose_history(self, error: GitError) -> None:
        self._top, self.blind_spot = None, f"git does not show the history: {error}"

    def _as_meant(self, fate: Fate | None, page: StoredDocument, link: Occurrence) -> Meant | None:
        url = urls.without_fragment(link.resolved_url or "")
        meant = fate and fate.path and self._url_of(fate.path, url)
        if not (fate and fate.path and meant):
            return None
        if self._site.part(url).tree:
            meant += "/" * (fate.path.is_dir() and urls.path(url).endswith("/") and not meant.endswith("/"))
        else:
            meant = _as_served(meant, url, is_directory=fate.path.is_dir())
        return Meant(meant, fate.doubt)

    def write(self, page: StoredDocument, link: Occurrence, url: str) -> str | None:
        """Returns a source file's link to another file, by its generator's rules and with the link's own fragment."""
        file, target, written = self._path_of(page.url), self._path_of(url), link.raw_href.strip()
        if not (self.tree and file and target):
            return None
        if not target.exists():  # a file that only the build has
            return rewrite(written, url, url, page.url, keep_query=True)
        prefix = self.tree.whole_href(file, link).removesuffix(link.raw_href)
        href = href_for(self.tree, file, target, prefix + written, link.attribute, is_html=self._is_html(page, link))
        return href.removeprefix(prefix) if href and href.startswith(prefix) else None

    def _path_of(self, url: str) -> Path | None:
        return self._site.part(url).path_of(url)

    def _url_of(self, path: Path, like: str) -> str | None:
        """Returns the URL of a path in the folder that the URL `like` is in, or None if it is outside."""
        part = self._site.part(like)
        return part.url_of(path) if isinstance(part, Folder) and path.is_relative_to(part.root) else None

    def _fate(self, page: StoredDocument, link: Occurrence) -> Fate | None:
        """Asks the history what became of the link's target: as seen from its file, and from where that was before."""
        name = page.file
        if not (self._top and name):
            return None
        file, missing = absolute(name), self._path_of(urls.without_fragment(link.resolved_url or ""))
        try:
            was_linked = self._was_linked(file, link)
            from_here = self._fate_of_missing(missing, file, page, link, was_linked)
            fates = [from_here]
            may_have_moved = from_here or self._renames.looks_moved(file)  # the search reads every version of the file
            for former, text, doubt in self._renames.former_paths(file) if may_have_moved else ():
                if _has_link(text, link) and (fate := self._fate_before_move(former, page, link, was_linked)):
                    # It only now leads to where its own file was, or to a name that was given up before the move.
                    if from_here and (from_here.path == file or self._renames.left_before(missing, file, former)):
                        fates[0] = from_here = None
                    if Fate(fate.path) in fates[1:]:  # a later place of the file has settled it
                        continue
                    is_news = not from_here or fate.path != from_here.path
                    doubt_here = (doubt or self._doubt_about_base(page, link, file, former)) if is_news else None
                    fates.append(fate._replace(doubt=fate.doubt or doubt_here))
            for former, doubt in self._former_holders(file, page):
                if fate := self._fate_before_move(former, page, link, was_linked):
                    fates.append(fate._replace(doubt=fate.doubt or doubt))
        except GitError as error:
            self._lose_history(error)
            return None
        return agreed(fates)

    def _former_holders(self, file: Path, page: StoredDocument) -> list[tuple[Path, str | None]]:
        """Returns the earlier places of the pages that include the file, since its links start from those."""
        tree = self._site.part(page.url).tree
        holders = [each for each in tree.pages_showing(file) if each != file] if tree else []
        moved = filter(self._renames.looks_moved, holders)
        return [(former, doubt) for each in moved for former, _, doubt in self._renames.former_paths(each)]

    def _fate_of_missing(
        self, missing: Path | None, file: Path, page: StoredDocument, link: Occurrence, was_linked: WasLinked
    ) -> Fate | None:
        is_former = file != absolute(page.file or "")
        paths = [missing] if missing and self._renames.knows(missing) else self._former_sources(file, page, link)
        if is_former and paths and all(path != file and self._renames.moved_together(file, path) for path in paths):
            return None  # the link meant the same after the move, so the file's next place tells
        if fate := self._renames.fate(paths, was_linked):
            return fate
        # `git mv` leaves empty directories behind.
        if missing is None or missing.is_file() or any(files_in(missing)):
            return None
        return self._renames.fate_of_directory(missing)

    def _fate_before_move(
        self, former: Path, page: StoredDocument, link: Occurrence, was_linked: WasLinked
    ) -> Fate | None:
        """Returns what became of the file that the link led to before its own file was moved."""
        if not self._site.part(page.url).tree:
            base = self._url_of(former, page.url)
            url = base and urls.resolve_web(link.raw_href, base)
            path = self._path_of(url) if url else None
            if present := path and self._served_file(path):
                return self._renames.fate_of_present(present, was_linked)
            return self._fate_of_missing(path, former, page, link, was_linked)
        assert self.tree
        found = self.tree.resolve(former, link.raw_href, link.attribute, is_html=self._is_html(page, link))
        if found.exists:
            return self._renames.fate_of_present(found.path, was_linked) if found.path else None
        if found.judged:
            return self._fate_of_missing(found.path, former, page, link, was_linked)
        # The link named a file that the build supplies, and still should.
        literal, file = _literal_path(former, link), self._path_of(page.url)
        if not (literal and literal.suffix and file and self.tree.generator_of(file)):
            return None
        href = Path(os.path.relpath(literal, file.parent)).as_posix()
        return None if self.tree.resolve(file, href, link.attribute).judged else Fate(literal)

    def _doubt_about_base(self, page: StoredDocument, link: Occurrence, file: Path, former: Path) -> str | None:
        """Returns the reason why a moved file's links may not start from the file."""
        generator = self.tree and self.tree.generator_of(file)
        if generator and generator.starts_at_own_file(file, Link(link.raw_href, role=role_of(link.attribute))):
            return None
        if self._inclusions.names(file) or self._inclusions.names(former):
            return "the file is included in other pages, and its links may start from those"
        if page.facts.base_source == "base-element":
            return "the page's links start from its `base` element"
        tree = self._site.part(page.url).tree
        for path in (file, former):
            if tree and not tree.generator_of(path):
                is_for_generator = path.name.lower().endswith(formats.GENERATOR_EXTENSIONS)
                if is_for_generator or tree.other_generators([path]):
                    return _UNKNOWN_BASE
        return None

    def _former_sources(self, file: Path, page: StoredDocument, link: Occurrence) -> list[Path]:
        """Returns the missing sources that a link may name, on a site whose paths are not its files'."""
        tree = self._site.part(page.url).tree
        if tree is None:
            return []
        is_html = self._is_html(page, link)
        sites = list(tree.pages_named(file, tree.whole_href(file, link), link.attribute, is_html=is_html))
        if not (sites or tree.generator_of(file)):
            return []
        published, named = self._missing_pages
        sources = [source for site, path in sites for source in published.get((site, _page_key(path)), ())]
        # A role's target may be an id, which need not be the file's name.
        name = _name_key(Path(unquote(written_path(link.raw_href))))
        for source in chain(*named.values()) if link.attribute in NAME_ROLES else named.get(name, ()):
            if source not in sources and tree.would_find(file, link.raw_href, link.attribute, source, is_html=is_html):
                sources.append(source)
        return sources or list(filter(None, [_literal_path(file, link)]))

    @cached_property
    def _missing_pages(self) -> tuple[dict[tuple[object, str], list[Path]], dict[str, list[Path]]]:
        """The sources that are gone: by the site and path that they were published at, and by their names."""
        assert self.tree
        published: dict[tuple[object, str], list[Path]] = {}
        named: dict[str, list[Path]] = {}
        for former, text in self._renames.missing_pages():
            named.setdefault(_name_key(former), []).append(former)
            if path := self.tree.former_site_path(former, text):
                published.setdefault((self.tree.generator_of(former), _page_key(path)), []).append(former)
        return published, named

    def _is_html(self, page: StoredDocument, link: Occurrence) -> bool:
        indexes = page.facts.source.html_links if page.facts.source else ()
        records = self._run.references(page.id) if indexes else []
        return any((records[index].type, records[index].position) == (link.type, link.position) for index in indexes)

    def _served_file(self, path: Path) -> Path | None:
        names = (path, Path(f"{path}.html"), *(path / name for name in INDEX_FILES))
        return next((file for file in names if self._listings.exists(file, self._folder) and file.is_file()), None)

    def _implied_extensions(self, page: StoredDocument, url: str) -> tuple[str, ...]:
        """Returns the extensions that a link may leave out."""
        if self._site.part(url).tree:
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


def _has_link(text: str, link: Occurrence) -> bool:
    """Tells whether an earlier text of its file has the link's path, and not only a longer one that ends alike."""
    path = re.escape(unquote(written_path(link.raw_href)))
    return re.search(rf"(?<![\w./-]){path}(?![\w/-])", unquote(html.unescape(text)).replace("\\", "")) is not None


def _literal_path(file: Path, link: Occurrence) -> Path | None:
    """Returns the path that a relative link names on disk, whatever a generator makes of it."""
    path = unquote(written_path(link.raw_href))
    is_relative = path and not path.startswith(("/", "@", "~")) and not re.search(r"[:{\\\0]", path)
    return absolute(file.parent / path) if is_relative and link.attribute not in ROLES else None


def _name_key(path: Path) -> str:
    """Returns what stays of a page's name in any generator's spelling of it, with or without a language."""
    stem = path.with_name(path.name.partition(".")[0]) if path.name.partition(".")[0] else path
    return letters_of(page_stem(stem).name)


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
