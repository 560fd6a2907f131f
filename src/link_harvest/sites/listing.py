"""Finds the pages in the folders and files that `check` was given, and the site or repository that they are in."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec

from link_harvest import formats
from link_harvest.errors import InputError, NoPagesError, UsageError
from link_harvest.model.profile import SourceRules
from link_harvest.options.checking import AuditOptions
from link_harvest.options.crawling import SiteOptions
from link_harvest.phrases import Phrase
from link_harvest.sites.build import Folder
from link_harvest.sites.names import PLACEHOLDER_SITE
from link_harvest.sites.opening import has_home, is_build, open_folder, root_of_site
from link_harvest.sites.paths import (
    Listings,
    absolute,
    common_directory,
    is_bundler_input,
    is_within,
    original_of,
    shown_path,
)
from link_harvest.sites.repository import REPOSITORY_SITE, Repository, SiteWithRepository
from link_harvest.sites.view import INDEX_FILES
from link_harvest.sites.walk import exclusion, is_ignored, walk
from link_harvest.store.facts import UnreadSources
from link_harvest.text.files import git_top

log = logging.getLogger(__name__)

_DOCUMENTS = tuple(each for name in ("pdf", "docx", "email", "feed") for each in formats.INPUT_FORMATS[name].extensions)
# A build may hold copies of these for download, whose links were written for another place.
_COPIED_SOURCES = (".rst", ".rst.inc", ".adoc", ".asciidoc", ".ipynb", ".qmd", ".rmd")


class FileTree(msgspec.Struct, frozen=True):
    """The files to check, with the folder that serves them."""

    folder: Folder
    start: str
    files: list[str]  # the URL of each page
    whole_site: bool  # every page of a site is among them, so its sitemap and its orphans mean something


def html_pages(folder: Folder) -> list[str]:
    """Returns the URL of every HTML file in a site's folder."""
    return [folder.page_url(file) for file in walk(folder.root, (*formats.PAGE_EXTENSIONS, "")) if _is_html(file)]


def read_tree(typed: Sequence[str], options: AuditOptions, root: str | None) -> FileTree:
    """Lists the pages. HTML files are a site, unless they lie among source files with no home page."""
    top = _given_root(root, typed) if root else None
    excluded, others = options["exclude_path"], list[Path]()
    found = {path: list(_pages_in(path, excluded, others)) for path in map(absolute, typed)}
    files = list(dict.fromkeys(file for pages in found.values() for file in pages))
    served = dict.fromkeys(filter(_is_served, files))
    site, pages = None, []
    if served:
        site_root = top or root_of_site(
            [path for path, pages in found.items() if any(page in served for page in pages)]
        )
        if len(served) == len(files) or options["site_url"] or (has_home(site_root) and not _is_input(site_root)):
            site = open_folder(site_root, options)
            pages, files = list(map(site.page_url, served)), [file for file in files if file not in served]
            if is_build(site_root) or is_ignored(site_root):
                files = [file for file in files if not file.name.lower().endswith(_COPIED_SOURCES)]
    folder = site
    if files or (others and not site):
        named = common_directory(found)
        repository = Repository(
            top or _repository_root(named, is_named=named in found),
            REPOSITORY_SITE if site else PLACEHOLDER_SITE,
            options["max_page_bytes"],
            SourceRules.of(options),
            named,
        )
        files += _further_files(repository, [path for path in found if path.is_dir()], files, others, excluded)
        pages += map(repository.url_of, files)
        directories = {max(path, repository.root) for path in repository.tree.other_generators(files)}
        repository.generated = [repository.url_of(path).removesuffix("/") + "/" for path in sorted(directories)]
        folder = SiteWithRepository(site, repository) if site else repository
    pages = [url for url in pages if _is_chosen(url, options)]
    if folder is None or not pages:
        raise NoPagesError(
            f"There is no HTML or Markdown file to check in {', '.join(map(shown_path, typed))}. "
            "Build the site first, or see what .gitignore and your exclusions leave out."
        )
    start = folder.site_url if folder.site_url in pages else pages[0]
    folder.show_like(typed[0])
    return FileTree(folder, start, pages, whole_site=site is not None and site.root in found and not excluded)


def _further_files(
    repository: Repository, folders: list[Path], files: list[Path], others: list[Path], excluded: Sequence[str]
) -> list[Path]:
    """Returns the files that only a generator makes part of a site, and notes those that cannot be read."""
    tree, is_excluded = repository.tree, exclusion(excluded)
    built = {file for file in others if tree.projects.builder_of(file)}
    linked = [file for file in others if file in built and is_source(file)]
    unread = [
        file
        for file in others
        if not is_source(file) and (file in built or file.suffix.lower() in formats.UNREAD_EXTENSIONS)
    ]
    if unread:
        repository.unread = UnreadSources(len(unread), repository.url_of(unread[0]), len(files) + len(linked))
    for project in dict.fromkeys(filter(None, map(tree.projects.builder_of, (*files, *linked)))):
        # Navigation names any page of its site, so it is read with a folder that has the site's main content.
        if folder := next((each for each in folders if is_within(project.home, each)), None):
            named = (file for file in project.navigation_files if is_within(file, repository.root))
            repository.navigation.update(file for file in named if not is_excluded(file, folder))
    return [*linked, *sorted(repository.navigation)]


def _given_root(root: str, typed: Sequence[str]) -> Path:
    top = absolute(root)
    if not top.is_dir():
        raise InputError(Phrase("{--root} {} is not a folder. Name the folder that `/` means in a link.", root))
    for text in typed:
        if not absolute(text).is_relative_to(top):
            raise UsageError(Phrase("{} is outside {--root} {}. Name a folder above it.", text, root))
    return top


def _pages_in(path: Path, excluded: Sequence[str], others: list[Path]) -> Iterator[Path]:
    """Adds to `others` the files that may be documentation too: those behind a symlink, or of another format."""
    if not path.is_dir():
        if not (path.is_file() and (is_source(path) or _is_html(path) or _is_named_only(path))):
            known = ", ".join(row.extensions[0] for row in formats.PAGE_FORMATS.values())
            raise InputError(
                f"{original_of(path)} is not HTML, Markdown or a run file, and its name ends in none of {known}. "
                "Name such a file, a folder or a URL."
            )
        if formats.format_when_named(path.name) == "pdf":
            from link_harvest.page.pdf.reader import require_pdf_support

            require_pdf_support()
        if not exclusion(excluded)(path, path.parent):
            yield path
        return
    real = path.resolve()
    is_in_place = cache(lambda directory: directory.resolve() == real / directory.relative_to(path))
    # A site's documents are its downloads. Most text and XML files in a repository are no documents.
    documents, skipped = () if has_home(path) else _DOCUMENTS, []
    extensions = (*formats.PAGE_EXTENSIONS, *formats.UNREAD_EXTENSIONS, *documents, ".txt", "")
    for file in walk(path, extensions, excluded=excluded):
        # A repository shows a symlink as a link: a source's relative links are right where it really is.
        if _is_html(file) or (is_source(file) and is_in_place(file.parent) and not file.is_symlink()):
            yield file
        elif file.suffix.lower() in documents:
            skipped.append(file.name)
        elif file.suffix:
            others.append(file)
    if skipped:
        log.warning("%s: %s", shown_path(str(path)), formats.describe_skipped(skipped))


def is_source(file: Path) -> bool:
    return file.name.lower().endswith(formats.SOURCE_EXTENSIONS) or file.name.lower() == formats.LLMS_TXT


def _is_html(file: Path) -> bool:
    return formats.format_of_file(file) == "html" and file.suffix.lower() != ".gz"


def _is_served(file: Path) -> bool:
    """Whether a page is read as a site serves it, if there is a site."""
    if file.name.lower() == formats.LLMS_TXT:
        return has_home(file.parent)
    return not is_source(file) and not _is_named_only(file)


def _is_named_only(file: Path) -> bool:
    return any(row.named_only and file.name.lower().endswith(row.extensions) for row in formats.PAGE_FORMATS.values())


def is_jekyll_source(directory: Path) -> bool:
    """Whether the folder has Jekyll's layouts, or a home page with front matter. No build has either."""
    if (directory / "_config.yml").is_file() and (directory / "_layouts").is_dir():
        return True
    with suppress(OSError), (directory / INDEX_FILES[0]).open("rb") as home:
        return home.read(3) == b"---"
    return False


def _is_input(directory: Path) -> bool:
    """Whether a generator starts from the folder's home page. Only its config tells Eleventy's from a site's."""
    from link_harvest.sites.generators.docsify import loads_docsify
    from link_harvest.sites.projects import Projects

    if is_jekyll_source(directory) or loads_docsify(directory) or is_bundler_input(directory):
        return True
    near = Projects(directory, SourceRules(), directory, Listings()).near(directory)
    return any(each.home == directory for each in near if each.name == "eleventy")


def _repository_root(common: Path, *, is_named: bool) -> Path:
    if top := git_top(common):
        return common if is_ignored(common) else top
    here = Path.cwd()
    return here if not is_named and common.is_relative_to(here) and here.parent != here else common


def _is_chosen(url: str, options: SiteOptions) -> bool:
    include, exclude = ([re.search(pattern, url) for pattern in options[name]] for name in ("include", "exclude"))
    return (not include or any(include)) and not any(exclude)
