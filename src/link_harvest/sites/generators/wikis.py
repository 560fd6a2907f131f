"""Resolves links in wikis, which name a page wherever it is."""

import os
import posixpath
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from urllib.parse import quote

from link_harvest import formats
from link_harvest.limits import MAX_PAGE_BYTES
from link_harvest.model.sources import Dialect, MarkdownExtension, Role
from link_harvest.page.sources import slugs
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.base import Generator
from link_harvest.sites.generators.files import files_in, text_of
from link_harvest.sites.generators.links import Link, Resolution, join, unjudged
from link_harvest.sites.git import remotes
from link_harvest.sites.names import has_file_extension
from link_harvest.sites.paths import Listings, absolute, is_within
from link_harvest.sites.walk import list_tree

_BLOCK_ID = lazy_pattern(r"\^([A-Za-z0-9-]++)[ \t|]*+$", re.MULTILINE)
_BECOMES_HYPHEN = lazy_pattern(r"[\s<>+]")
_OTHER_MARKUP = (".mediawiki", ".wiki", ".textile", ".rdoc", ".org", ".creole", ".pod", ".rest", ".asc")
_WIKI_TOOL = lazy_pattern(r"(?:^|/)_(?:pages|new|edit|history|compare|toc|access)\b|/[0-9a-f]{40}$")
_LEAST_SAMPLE = 5  # of names, below which the folder above is asked


class Wiki(Generator):
    """A name is the end of a file's path, in any letter case, and a page needs no extension."""

    markdown_extensions: tuple[MarkdownExtension, ...] = ("wiki-links",)
    url_style = "bare"

    def key(self, name: str) -> str:
        return unicodedata.normalize("NFC", name).casefold()

    def is_page(self, file: Path) -> bool:
        return file.suffix.lower() in self.page_extensions

    def named(self, file: Path, name: str) -> Path | None:
        """Returns the file of that name. Among several, the nearest wins."""
        fitting = (
            each for each in self._by_name.get(self.key(posixpath.basename(name)), ()) if self.fits(file, name, each)
        )
        return min(fitting, key=lambda each: (each.parent != file.parent, len(each.parts), each), default=None)

    def fits(self, file: Path, name: str, target: Path) -> bool:
        if name.startswith(("./", "../")):
            name = join("/" + self.relative(file), name)  # which stops at the top
        path, wanted = self.key("/" + self.relative(target)), self.key(name)
        forms = (path, posixpath.splitext(path)[0]) if self.is_page(target) else (path,)
        return wanted in forms or any(form.endswith("/" + wanted) for form in forms)

    def missing(self, file: Path, name: str) -> Resolution:
        """An attachment would be among the others of its kind, and a page at the top."""
        path = absolute((file.parent if name.startswith(("./", "../")) else self.home) / name.lstrip("/"))
        if not has_file_extension(path.name):
            return Resolution(Path(f"{path}{self.page_extensions[0]}"))
        is_attachment = "/" not in name and not self.is_page(path)
        return Resolution(self._usual_folders.get(path.suffix, self.home) / name if is_attachment else path)

    def would_find(self, file: Path, link: Link, missing: Path) -> bool:
        return self.fits(file, link.path, missing)

    def on_disk(self, file: Path, link: Link) -> Resolution:
        """Resolves a link as a code host would, which also shows folders."""
        path = self.beside(file, link.path)
        return Resolution(path, self.listings.exists(path, self.project))

    @cached_property
    def files(self) -> list[Path]:
        """Unlike `files_in`, this keeps a page such as `.NET-Tracker.md`."""
        listed = list_tree(os.fspath(self.home), lambda path, is_folder: not (is_folder and Path(path).name[0] == "."))
        return [Path(path) for path, error in listed if not error]

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for file in self.files:
            for name in (file.name, file.stem) if self.is_page(file) else (file.name,):
                found[self.key(name)].append(file)
        return found

    @cached_property
    def _usual_folders(self) -> dict[str, Path]:
        return dict(place for place, _ in reversed(Counter((f.suffix, f.parent) for f in self.files).most_common()))


class Obsidian(Wiki):
    name = "obsidian"
    config_files = (".obsidian",)
    page_extensions = (".md",)

    def configure(self, config: Path | None) -> None:
        self.excluded = [".*"]
        self.exact_ids = False  # a link has the heading's text, whose punctuation does not count
        self.reports_undefined_references = False
        self._block_ids = cache(lambda file: {name.lower() for name in _BLOCK_ID.findall(text_of(file))})

    def resolve_file(self, file: Path, link: Link) -> Resolution:
        name = link.path.strip()
        target = self.named(file, name) if name else file
        if target is None and link.role == "wiki":
            target = self._by_alias.get(self.key(name))
        if target:
            return Resolution(target, True, fragment=self._id(target, link.fragment))
        if link.role == "wiki":
            return self.missing(file, name)
        found = self.on_disk(file, link)
        return found if found.exists or "/" in name else self.missing(file, name)

    def spellings(self, file: Path, target: Path, role: Role | None) -> Iterable[str]:
        return (target.name, self.relative(target)) if role == "wiki" else ()

    def _id(self, target: Path, fragment: str) -> str:
        """Several headings may lead down to the one that is meant. In an attachment a fragment is for its viewer."""
        last = fragment.rpartition("#")[2].strip()
        if not self.is_page(target) or (last.startswith("^") and last[1:].lower() in self._block_ids(target)):
            return ""
        return quote(last if last.startswith("^") else slugs.github(last))

    @cached_property
    def _by_alias(self) -> dict[str, Path]:
        """Obsidian only suggests an alias, but the programs that publish a vault follow one."""
        pages = ((file, self.front_matter(file)) for file in self.files if self.is_page(file))
        return {self.key(name): file for file, keys in pages for name in (*keys.texts("aliases"), *keys.texts("alias"))}


class GithubWiki(Wiki):
    """Every page is served at the wiki's top, whatever its folder."""

    name = "github-wiki"

    @classmethod
    def find_config(cls, project: Path, listings: Listings) -> Path | None:
        names = listings.names_in(project)
        if ".order" in names or ".attachments" in names:  # Azure DevOps names its wikis alike, and has other rules
            return None
        is_wiki = project.name.endswith(".wiki") and any(name.startswith("Home.") for name in names)
        if "Home.md" in names and not is_wiki:
            is_wiki = "_Sidebar.md" in names or "_Footer.md" in names or _wiki_url(project, listings) is not None
        return project if is_wiki else None

    def configure(self, config: Path | None) -> None:
        self.excluded = [".*/"]
        self.set_url(_wiki_url(self.project, self.listings) or "")

    def key(self, name: str) -> str:
        return super().key(_BECOMES_HYPHEN.sub("-", name))

    def is_page(self, file: Path) -> bool:
        return file.suffix.lower() in (*formats.SOURCE_EXTENSIONS, *_OTHER_MARKUP)

    def site_paths(self, file: Path) -> list[str]:
        return ["/" + _BECOMES_HYPHEN.sub("-", file.stem)]

    def resolve_file(self, file: Path, link: Link) -> Resolution:
        name = link.path.strip()
        if link.role != "wiki":
            # The home page is also served without a last slash, so that its links need the `wiki/`.
            name = re.sub(r"^(?:\./)?(?:(?:\.\./)?wiki/)?", "", name)
            if name.startswith("/") and self.host and (path := self.below_base(name)):
                name = path[1:] or "Home"
        if not link.path:
            found = Resolution(file, True)
        elif link.role != "wiki" and name.startswith(("/", "../")):
            return unjudged("code-host")
        else:
            found = self._find(file, name or "Home")
        fragment = quote(_BECOMES_HYPHEN.sub("-", link.fragment.strip())) if link.role == "wiki" else None
        return found._replace(fragment=fragment, on_code_host=True)

    def resolve_site_path(self, file: Path, path: str) -> Resolution:
        return self._find(file, path.strip("/") or "Home")._replace(on_code_host=True)

    def makes_first_segment(self, path: str) -> bool:
        return True

    def _find(self, file: Path, name: str) -> Resolution:
        name = name.rstrip("/") or "Home"
        if target := self.named(file, name) or self.named(file, name.replace("/", "-")):
            return Resolution(target, True)
        if _WIKI_TOOL.search(name):
            return unjudged("code-host")
        return self.missing(file, name if has_file_extension(name) else name.replace(" ", "-"))

    def spellings(self, file: Path, target: Path, role: Role | None) -> Iterable[str]:
        if not self.is_page(target):
            return (self.relative(target),)
        return (target.stem.replace("-", " ") if role == "wiki" else self.site_paths(target)[0][1:],)


class Notes(Generator):
    """Markdown with no config file, which is taken for a wiki's where most `[[names]]` are those of files."""

    name = "obsidian"
    page_extensions = (".md",)

    @classmethod
    def may_claim(cls, file: Path) -> bool:
        return bool(_wiki_tags(file))

    def configure(self, config: Path | None) -> None:
        self._kinds = (Obsidian(self.project, None, self.listings), GithubWiki(self.project, None, self.listings))
        self._tags = cache(_wiki_tags)
        self._kind_in = cache(self._find_kind)
        self._likeliest = cache(self._find_likeliest)

    def builds(self, file: Path) -> bool:
        return super().builds(file) and (not file.exists() or self._kind_in(file.parent) is not None)

    def dialect_of(self, file: Path) -> Dialect:
        return self._kind_of(file).dialect

    def resolve_file(self, file: Path, link: Link) -> Resolution:
        kind = self._kind_of(file)
        if link.role:
            return kind.resolve_file(file, link)
        found = kind.on_disk(file, link) if link.path else Resolution(file, True)
        if found.exists:
            return found._replace(on_code_host=True)
        if (by_name := kind.resolve_file(file, link)).exists:
            return by_name
        is_file = has_file_extension(link.path) and link.extension != ".html" and not link.path.startswith("/")
        return found if is_file and found.path and is_within(found.path, self.project) else unjudged("generator")

    def spellings(self, file: Path, target: Path, role: Role | None) -> Iterable[str]:
        return self._kind_of(file).spellings(file, target, role) if role else ()

    def would_find(self, file: Path, link: Link, missing: Path) -> bool:
        return bool(link.role) and self._kind_of(file).would_find(file, link, missing)

    def _kind_of(self, file: Path) -> Obsidian | GithubWiki:
        return self._kind_in(file.parent) or self._kinds[0]

    def _find_kind(self, folder: Path) -> Obsidian | GithubWiki | None:
        """Notes elsewhere in the repository say nothing about a folder in which no name leads anywhere."""
        kind = self._likeliest(folder)
        files = (folder / name for name in self.listings.names_in(folder))
        return kind if kind and any(found for _, found in self._outcomes(kind, files)) else None

    def _find_likeliest(self, folder: Path) -> Obsidian | GithubWiki | None:
        files = list(files_in(folder))
        outcomes = {kind: dict(self._outcomes(kind, files)) for kind in self._kinds}
        kind = max(outcomes, key=lambda each: sum(outcomes[each].values()))
        if len(outcomes[kind]) < _LEAST_SAMPLE and folder != self.project and is_within(folder, self.project):
            return self._likeliest(folder.parent)
        return kind if 2 * sum(outcomes[kind].values()) > len(outcomes[kind]) else None

    def _outcomes(self, kind: Wiki, files: Iterable[Path]) -> Iterator[tuple[str, bool]]:
        """Yields each tag that names a file, and whether there is one."""
        from link_harvest.page.markdown.wiki_links import read_wiki_link

        for file in files:
            for tag in self._tags(file):
                link = read_wiki_link(tag, kind.name)
                if link and not link.is_url and (name := link.target.partition("#")[0]):
                    yield tag, kind.resolve(file, Link(name, role="wiki")).exists


def _wiki_tags(file: Path) -> list[str]:
    """Most files have none, which their bytes tell."""
    with suppress(OSError):
        if (
            file.suffix == ".md"
            and file.is_file()
            and file.stat().st_size <= MAX_PAGE_BYTES
            and b"[[" in file.read_bytes()
        ):
            from link_harvest.page.markdown.wiki_links import tags_in

            return tags_in(text_of(file))
    return []


def _wiki_url(project: Path, listings: Listings) -> str | None:
    found = remotes(project) if ".git" in listings.names_in(project) else ()
    return next((f"https://{host}/{path[:-5]}/wiki/" for host, path, _ in found if path.endswith(".wiki")), None)
