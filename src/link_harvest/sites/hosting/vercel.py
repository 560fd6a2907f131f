"""Applies `vercel.json`: the spelling of URLs, then redirects, then the files, then rewrites."""

import posixpath
import re
from collections.abc import Container, Iterator, Sequence
from functools import partial
from itertools import takewhile
from urllib.parse import parse_qsl

import msgspec

from link_harvest import urls
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.hosting.path_patterns import compile_source, fill_destination
from link_harvest.sites.hosting.rules import Locate, PathRule, PathRules, Route, has_html_twin, has_page, with_path

_CLEANED = lazy_pattern(r"(?:/index(?:\.html)?|\.html)/?\Z")


class _Condition(msgspec.Struct):
    type: str = ""
    key: str = ""
    value: object = None


class _VercelRule(msgspec.Struct, rename="camel"):
    """An entry of `redirects` or `rewrites`, or with `src` one of `routes`."""

    source: str = ""
    destination: object = ""
    permanent: bool = True
    status_code: int | None = None
    has: list[_Condition] = []
    missing: list[_Condition] = []
    src: str = ""
    dest: str = ""
    status: int | None = None
    headers: dict[str, str] = {}
    goes_on: bool = msgspec.field(name="continue", default=False)
    handle: str | None = None


class VercelConfig(msgspec.Struct, rename="camel"):
    """What matters here of `vercel.json`."""

    output_directory: str | None = None
    framework: str | None = ""  # null turns a framework's own routes off
    clean_urls: bool = False
    trailing_slash: bool | None = None
    redirects: list[_VercelRule] = []
    rewrites: list[_VercelRule] = []
    routes: list[_VercelRule] = []

    @property
    def published(self) -> list[str]:
        return [] if self.output_directory is None else [self.output_directory]


class Vercel:
    """A file is served under each spelling that leads to it, with no redirect. Raises ValueError for a bad pattern."""

    def __init__(self, config: VercelConfig, beside: Container[str]) -> None:
        """`beside` has the names in the project's directory."""
        self._config = config
        self._has_functions = "api" in beside
        self._needs_extension = not config.clean_urls and (config.framework is None or "package.json" not in beside)
        early = list(takewhile(lambda rule: rule.handle is None, config.routes))
        late = takewhile(lambda rule: rule.handle in (None, "filesystem"), config.routes[len(early) :])
        self._before_files = PathRules([*_routes(early), *_rules(config.redirects, "Redirect")])
        self._after_files = PathRules([*_routes(list(late)), *_rules(config.rewrites, "Rewrite")])

    def route(self, url: str, locate: Locate) -> Route | None:
        path = urls.path(url)
        spelled = self._spelled(path)
        route = self._before_files.route(with_path(url, spelled))
        if spelled != path and (route or not has_page(url, locate)):
            return Route(308, spelled)
        if route:
            return route
        if self._config.clean_urls and has_html_twin(url, locate):
            return Route(200, path.rstrip("/"), is_same_page=True)
        file = locate(url)
        is_twin = bool(file and file.suffix == ".html") and not path.endswith(("/", ".html"))
        if file and (file.is_dir() or (is_twin and not self._config.clean_urls)):
            if locate(with_path(url, path + "/")):
                return Route(308, spelled) if spelled != path else Route(200, path + "/", is_same_page=True)
            if file.is_dir() or self._needs_extension:
                cause = f"Vercel serves {file.name} without its extension only if vercel.json has cleanUrls."
                return self._after_files.route(url) or Route(404, "", cause * is_twin)
        if has_page(url, locate):
            return None
        route = self._after_files.route(url) or (
            Route(200, path) if self._has_functions and path.startswith("/api/") else None
        )
        return route and route._replace(may_be_function=self._has_functions and route.target.startswith("/api/"))

    def _spelled(self, path: str) -> str:
        """Returns the path to which `cleanUrls` and `trailingSlash` redirect."""
        wants_slash = self._config.trailing_slash
        if self._config.clean_urls:
            path = _CLEANED.sub("", path) or "/"
        if wants_slash is None or (wants_slash and path.startswith("/.well-known")):
            return path
        bare = path.removesuffix("/")
        return bare + "/" if wants_slash and "." not in posixpath.basename(bare) else bare or "/"


def _rules(rules: Sequence[_VercelRule], name: str) -> Iterator[PathRule]:
    for number, rule in enumerate(rules, 1):
        usual = 200 if name == "Rewrite" else 308 if rule.permanent else 307
        start, pattern, names = compile_source(rule.source)
        # An object names one of the project's services.
        fill = partial(fill_destination, rule.destination if isinstance(rule.destination, str) else "/_vercel/", names)
        cause = f"{name} {number} of vercel.json"
        yield PathRule(start, pattern, rule.status_code or usual, fill, cause, partial(_fits, rule))


def _routes(rules: Sequence[_VercelRule]) -> Iterator[PathRule]:
    for rule in rules:
        location = next((value for name, value in rule.headers.items() if name.lower() == "location"), "")
        if rule.src and not rule.goes_on:
            try:
                pattern = re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", rule.src), re.IGNORECASE)
            except re.error as error:
                raise ValueError(f"{rule.src!r}: {error}") from None
            fill = partial(fill_destination, location or rule.dest or "$0", [])
            yield PathRule("", pattern, rule.status or 200, fill, "A route of vercel.json", partial(_fits, rule))


def _fits(rule: _VercelRule, url: str) -> bool:
    """Takes a visitor with no cookie or header of note."""
    query = dict(parse_qsl(url.partition("?")[2], keep_blank_values=True))

    def holds(condition: _Condition) -> bool:
        value = query.get(condition.key) if condition.type == "query" else None
        value = urls.hostname(url) if condition.type == "host" else value
        return value is not None and condition.value in (None, value)

    return all(map(holds, rule.has)) and not any(map(holds, rule.missing))
