"""Applies `_redirects` as Cloudflare does: a rule beats a file, the default is 302, and a last slash counts."""

import re
from collections.abc import Iterator
from functools import partial

import msgspec

from link_harvest import urls
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.hosting.rules import Locate, PathRule, PathRules, Route, has_html_twin, has_page
from link_harvest.text.redirects_file import PLACEHOLDER

_STATUSES = ("200", "301", "302", "303", "307", "308")
_MAX_STATIC, _MAX_DYNAMIC = 2000, 100  # every rule after the first with a variable counts as dynamic
_VARIABLE = lazy_pattern(r"(\*|:[A-Za-z]\w*)")


class _Assets(msgspec.Struct):
    directory: str | None = None
    not_found_handling: str | None = None


class WranglerConfig(msgspec.Struct):
    """What matters here of `wrangler.toml` or its JSON forms."""

    pages_build_output_dir: str | None = None
    assets: _Assets = msgspec.field(default_factory=_Assets)

    @property
    def published(self) -> list[str]:
        return [each for each in (self.pages_build_output_dir, self.assets.directory) if each is not None]


class Cloudflare:
    """`ignored` has the numbers of the lines that the host leaves out."""

    def __init__(self, redirects_file: str, config: WranglerConfig | None, *, has_error_page: bool) -> None:
        self.ignored: list[int] = []
        self._has_error_page = has_error_page
        self._is_app = bool(config and config.assets.not_found_handling == "single-page-application")
        self._rules = PathRules(self._read(redirects_file))

    def route(self, url: str, locate: Locate) -> Route | None:
        if route := self._rules.route(url):
            return route
        if has_html_twin(url, locate):
            return Route(308, urls.path(url).rstrip("/"))
        return Route(200, "/") if self._is_app and not has_page(url, locate) else None

    def _read(self, text: str) -> Iterator[PathRule]:
        static = dynamic = 0
        for number, line in enumerate(text.splitlines(), 1):
            words = re.split(r"(?:^|\s)#", line)[0].split()
            source, target, status, *_ = words + ["", "", "302"][len(words) :]
            source = urls.path(urls.resolve_web(source, "http://site.invalid/") or "") if "://" not in source else ""
            is_valid = bool(source and target) and len(words) <= 3 and status in _STATUSES
            is_dynamic = bool(dynamic or _VARIABLE.search(source))
            static, dynamic = static + (is_valid and not is_dynamic), dynamic + (is_valid and is_dynamic)
            is_over = dynamic > _MAX_DYNAMIC if is_dynamic else static > _MAX_STATIC
            target = target if "://" in target or target.startswith("/") else "/" + target
            # The host takes `.html` and `index` off each URL, so such a rule would be a loop.
            is_loop = source.endswith(("/", "/*")) and target.endswith(("/index", "/index.html")) and target[0] == "/"
            if is_loop and (source, status) == ("/*", "200") and not self._has_error_page:
                self._is_app = True  # with no 404.html, the host does the same by itself
            elif is_valid and not (is_over or is_loop or (status == "200" and "://" in target)):
                yield _rule(number, source, target, int(status))
            elif words:
                self.ignored.append(number)


def _rule(number: int, source: str, target: str, status: int) -> PathRule:
    parts = _VARIABLE.split(source)
    names = ["splat" if variable == "*" else variable[1:] for variable in parts[1::2]]
    # The host allows a source one splat.
    groups = ["(.*)" if name == "splat" else "([^/]+)" for name in names] if names.count("splat") < 2 else ["(?!)"]
    expression = "".join(re.escape(text) + group for text, group in zip(parts[::2], [*groups, ""], strict=False))
    fill = partial(_filled, target, names)
    return PathRule(parts[0], re.compile(expression), status, fill, f"Line {number} of _redirects")


def _filled(target: str, names: list[str], found: re.Match[str]) -> str:
    values = dict(zip(names, found.groups(), strict=True))
    return PLACEHOLDER.sub(lambda name: values.get(name[1], name[0]), target)
