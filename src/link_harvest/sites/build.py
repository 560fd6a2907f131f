"""Serves a folder as a static host would."""

import errno
import os
import posixpath
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from msgspec.structs import replace

from link_harvest import urls
from link_harvest.limits import MAX_PAGE_BYTES
from link_harvest.model.outcomes import Outcome
from link_harvest.model.sites import StaticHost
from link_harvest.page.sniff import HEAD_BYTES
from link_harvest.retrieve.decompression import too_large
from link_harvest.retrieve.response import Request, Response
from link_harvest.sites.names import media_type_of, quoted
from link_harvest.sites.paths import Listings, absolute, is_within, original_of, shown_path
from link_harvest.sites.view import INDEX_FILES, LIVE, SiteView
from link_harvest.sites.walk import Confinement
from link_harvest.text.files import read_text
from link_harvest.text.search_headers import link_header_of
from link_harvest.writing.gate import require_unlinked

if TYPE_CHECKING:
    from link_harvest.sites.hosting.discovery import Hosting
    from link_harvest.sites.hosting.rules import Route
    from link_harvest.text.headers_file import HeaderRules

_SCRIPT_INDEX = "index.php"  # the directory's URL works, but only the host knows its page
_HOST_PATHS = ("/_vercel/", "/.netlify/", "/cdn-cgi/", "/_next/image")


class Folder(SiteView):
    """A build folder that stands for the site at `site_url`. It touches the disk only when asked for a file."""

    is_remote = False
    orphan_message = "No page links to this one."

    def __init__(
        self, root: Path, site_url: str, max_bytes: int = MAX_PAGE_BYTES, hosting: StaticHost | None = None
    ) -> None:
        self.hosting = hosting
        self.root = root
        self.shown_root: str = shown_path(root.as_posix())
        self._way_down: tuple[str, ...] = ()  # to the working directory, if paths are shown from there
        self.site_url = site_url  # ends in a slash
        self._origin = urls.origin(site_url)
        self._host = urls.split(site_url)[1]
        self._prefix = unquote(urls.path(site_url), errors="surrogateescape")
        self.max_bytes = max_bytes
        self.redirect_hosts: Sequence[str] = ("*",)  # globs of the other hosts to which a rule is followed
        self.reachable_hosts: Sequence[str] = ("*",)  # and of those that may be contacted at all

    def __getstate__(self) -> dict[str, object]:
        """A worker process gets the folder without what it has looked up."""
        kind = type(self)
        return {
            key: value for key, value in vars(self).items() if not isinstance(getattr(kind, key, 0), cached_property)
        }

    @cached_property
    def _names_in(self) -> Callable[[Path], frozenset[str]]:
        return Listings().names_in

    @cached_property
    def locate(self) -> Callable[[str], Path | None]:
        """Gives the file that a URL names, or the directory that it names without a last slash."""
        return lru_cache(maxsize=4096)(self._locate)

    @cached_property
    def _path_at(self) -> Callable[[tuple[str, ...]], Path | None]:
        return lru_cache(maxsize=4096)(self._find_path)

    @cached_property
    def _by_lower_case(self) -> Callable[[Path], dict[str, str]]:
        return lru_cache(maxsize=256)(self._names_by_lower_case)

    def show_like(self, typed: str) -> None:
        """Shows paths as `typed` is written: absolute, or from the working directory."""
        # On Windows there is no relative path to another drive or to a network share.
        root = original_of(self.root)
        is_relative = not Path(typed).is_absolute() and root.drive == Path.cwd().drive
        self.show_as(shown_path((Path(os.path.relpath(root)) if is_relative else root).as_posix()))

    def show_as(self, shown_root: str) -> None:
        self.shown_root, names = shown_root, shown_root.split("/")
        self._way_down = Path.cwd().parts[-len(names) :] if set(names) == {".."} else ()

    def part(self, url: str) -> SiteView:
        return self if self.serves(url) else LIVE

    def may_contact(self, url: str) -> bool:
        return urls.host_matches(url, self.reachable_hosts)

    def has_file(self, url: str) -> bool:
        return self.locate(url) is not None

    def source_of(self, url: str) -> Path | None:
        return self.locate(url)

    def path_of(self, url: str) -> Path | None:
        path = unquote(urls.path(url), errors="surrogateescape")
        found = absolute(self.root / path.removeprefix(self._prefix)) if path.startswith(self._prefix) else None
        return found if found and is_within(found, self.root) else None

    def file_of_page(self, url: str) -> str | None:
        path = self.path_of(url)
        return self._shown(path / INDEX_FILES[0] if url.endswith("/") else path) if path else None

    def page_key(self, url: str, file: str | None) -> str:
        return f"{self._host}/{file}" if file else url

    def why_gone(self, outcome: Outcome) -> str | None:
        return outcome.detail if outcome.detail and not outcome.near_miss else "No such file."

    def _shown(self, file: Path) -> str:
        names = file.parts[len(self.root.parts) :]
        if self._way_down:
            return shown_path(posixpath.relpath("/".join(("", *names)) or "/", "/".join(("", *self._way_down))))
        relative = shown_path("/".join(names))
        return relative if self.shown_root == "." else f"{self.shown_root.removesuffix('/')}/{relative}"

    def serves(self, url: str) -> bool:
        """Whether the URL is on the site's host and port, by either scheme. Outside the site's path it gets a 404."""
        return urls.split(url)[1] == self._host

    def url_of(self, file: Path) -> str:
        return self.site_url + quoted("/".join(file.relative_to(self.root).parts))

    def page_url(self, file: Path) -> str:
        """Returns the URL that a host would give the page: `dir/` for `dir/index.html`."""
        url = self.url_of(file)
        return url.removesuffix(file.name) if file.name == INDEX_FILES[0] else url

    def _find_path(self, names: Iterable[str]) -> Path | None:
        """Listings are compared, not paths, so that letter case counts on every file system."""
        path = self.root
        for name in names:
            if name not in self._names_in(path):
                return None
            path /= name
        return path

    def _locate(self, url: str) -> Path | None:
        names = self._segments(url)
        if names is None:
            return None
        *directories, last = names
        directory = self._path_at(tuple(directories))
        if directory is None:
            return None
        present = [
            directory / name
            for name in ((last, f"{last}.html") if last else (*INDEX_FILES, _SCRIPT_INDEX))
            if name in self._names_in(directory)
        ]
        # As on the static hosts, `/page` is `page.html` even if there is a directory `page`.
        file = next((path for path in present if path.is_file()), None)
        return file or next((path for path in present[:1] if last and path.is_dir()), None)

    def _segments(self, url: str) -> list[str] | None:
        """Returns the decoded names below the root, the last empty for a directory; None if they leave the root."""
        names = [unquote(segment, errors="surrogateescape") for segment in urls.path(url).split("/")]
        if any(name in (".", "..") or "/" in name or "\\" in name or "\0" in name for name in names):
            return None
        path = "/".join(names)
        if not path.startswith(self._prefix):
            return None
        *directories, last = path.removeprefix(self._prefix).split("/")
        return [*filter(None, directories), last]

    def respond(self, request: Request) -> Response:
        url = request.url
        path = self.locate(url)
        if path is None and urls.path(url).startswith(_HOST_PATHS):  # no rule for all paths applies to these
            return Response(url, skipped="served-by-host")
        if route := self._route(url):
            return self._apply(request, route)
        is_bare_root = unquote(urls.path(url)) + "/" == self._prefix
        if is_bare_root or (path and path.is_dir()):
            location, question, query = url.partition("?")
            return Response(url, 301, location=f"{location}/{question}{query}")
        if path is None:
            return self._not_found(url)
        return self._read(request, path)

    @cached_property
    def _confinement(self) -> Confinement:
        return Confinement(self.root)

    @property
    def may_have_soft_404s(self) -> bool:
        """Whether the host's rules hide missing pages, so that they can only show as soft 404s.

        Serving the home page at every path does not count: that is how an app says that the routes are its own.
        """
        route = self._route(self.site_url + "any-path-at-all")
        if route and route.status == 308:  # it may only be given its last slash
            route = self._route(urls.resolve_web(route.target, self.site_url) or self.site_url) or route
        if not route:
            return False
        page = self.locate(urls.resolve_web(route.target, self.site_url) or self.site_url)
        return route.status < 400 and not (route.status == 200 and page == self.locate(self.site_url))

    @cached_property
    def _hosting(self) -> "Hosting":
        from link_harvest.sites.hosting.discovery import Hosting

        return Hosting(self.root, self.site_url, self.hosting, self._names_in)

    @cached_property
    def _headers(self) -> "HeaderRules | None":
        if "_headers" not in self._names_in(self.root) or not (self.root / "_headers").is_file():
            return None
        from link_harvest.text.headers_file import HeaderRules

        return HeaderRules(read_text(self.root / "_headers", "the header rules"))

    @property
    def rule_notes(self) -> list[str]:
        def shown(file: Path) -> str:
            return posixpath.normpath(f"{self.shown_root}/{Path(os.path.relpath(file, self.root)).as_posix()}")

        return [note.text.replace("{}", shown(note.file), 1) for note in self._hosting.notes]

    def _route(self, url: str) -> "Route | None":
        return next(filter(None, (rules.route(url, self.locate) for rules in self._hosting.rules)), None)

    def _apply(self, request: Request, route: "Route") -> Response:
        url, status, target = request.url, route.status, route.target
        if status >= 400:
            return Response(url, status, detail=route.cause or None)
        rewritten = urls.resolve_web(target, url)
        if status >= 300:
            if rewritten and not (self.serves(rewritten) or urls.host_matches(rewritten, self.redirect_hosts)):
                return Response(url, skipped="external")
            _, question, query = url.partition("?") if route.keeps_query and "?" not in target else ("", "", "")
            location, mark, fragment = target.partition("#")
            return Response(url, status, location=location + question + query + mark + fragment)
        if rewritten is None or not self.serves(rewritten) or urls.path(rewritten).startswith(_HOST_PATHS):
            return Response(url, skipped="served-by-host")  # a proxy or a function
        path = self.locate(rewritten)
        if path and path.is_dir():
            path = self.locate(urls.origin(rewritten) + urls.path(rewritten) + "/")
        if path is None:
            return Response(url, skipped="served-by-host") if route.may_be_function else self._not_found(url)
        response = self._read(request, path)
        return response if route.is_same_page else replace(response, file=None)

    def _not_found(self, url: str) -> Response:
        """Names the file that the URL misses only by letter case, or by lacking the site's own path."""
        names = self._segments(url) or self._segments(self.site_url + urls.path(url)[1:])
        path = self.root
        for name in filter(None, names or ()):
            path /= self._by_lower_case(path).get(name.lower(), name) if name not in self._names_in(path) else name
        meant = self.site_url if path == self.root else self.url_of(path) + "/" * os.path.isdir(path)  # noqa: PTH112
        if names and self.locate(meant):
            return Response(url, 404, detail=f"the folder has {meant}", near_miss=meant)
        return Response(url, 404)

    def _names_by_lower_case(self, directory: Path) -> dict[str, str]:
        return {name.lower(): name for name in sorted(self._names_in(directory), reverse=True)}

    def _read(self, request: Request, path: Path) -> Response:
        require_unlinked(path)
        try:
            return self._contents(request, path)
        except OSError as error:
            return Response(request.url, 403 if error.errno == errno.EACCES else 500, detail=error.strerror)

    def _media_type(self, path: Path) -> str | None:
        return media_type_of(path)

    def _contents(self, request: Request, path: Path) -> Response:
        content_type = self._media_type(path)
        head = Response(request.url, 200, content_type)
        if self._headers:
            values = partial(self._headers.values, request.url)
            robots_tag = "\n".join(values("x-robots-tag")) or None
            head = replace(head, robots_tag=robots_tag, link_header=link_header_of(values("link")))
        if self._confinement.is_left_by(path):
            return head
        if not request.wants_body(content_type or ""):
            return head.sniffed(_opening(path))
        with path.open("rb") as file:
            if request.head_bytes is None and os.fstat(file.fileno()).st_size > self.max_bytes:
                problem = too_large(self.max_bytes)
                return replace(head, error="too-large", detail=str(problem), problem=problem)
            body = file.read(request.head_bytes)
            return replace(head.sniffed(body), body=body, file=self._shown(path))


def _opening(path: Path) -> bytes | None:
    """A file whose content is not needed is there even if it cannot be read."""
    with suppress(OSError), path.open("rb", buffering=0) as file:
        return file.read(HEAD_BYTES)
    return None
