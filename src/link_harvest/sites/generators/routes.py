"""The paths that a JavaScript framework serves besides the documentation's: from scripts, and by redirects."""

import re
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import unquote

from link_harvest.model.sources import Doubt
from link_harvest.patterns import lazy_pattern

# In a file's name, `[id]`, `[...rest]` or `[[...rest]]`. In a rule, `:id`, `:rest*`, `(a|b)` or `*`.
_PARAMETER = lazy_pattern(r"\[\[?[^\[\]/]*+\]\]?|:\w++(?:\(.*\))?[*+?]?|\(.*\)[*+?]?|\*")
_ONE_SEGMENT = lazy_pattern(r"\[[\w-]++\]|:\w++")
_MAX_ROUTE_CHARS = 500


class Routes:
    """A path here has no last slash, since the frameworks serve or redirect both forms."""

    def __init__(self) -> None:
        self.scripts: dict[str, Path] = {}
        self.redirects: dict[str, str] = {}  # with their destinations
        self._patterns: dict[tuple[str, int | None], Doubt] = {}  # a glob, and how many slashes a match has

    def add_script(self, route: str, file: Path) -> None:
        if not self._add_pattern(route, "generated"):
            self.scripts[route.rstrip("/")] = file

    def add_redirect(self, source: str, destination: str = "") -> None:
        """The destination is empty if it is not known."""
        route = "/" + unquote(source).lstrip("/")
        if not self._add_pattern(route, "redirect"):
            self.redirects.setdefault(route.rstrip("/"), destination)

    def doubt_about(self, path: str) -> Doubt | None:
        path = path.rstrip("/")
        if path in self.redirects:
            return "redirect"
        fitting = ((glob, doubt) for (glob, depth), doubt in self._patterns.items() if depth in (None, path.count("/")))
        return next((doubt for glob, doubt in fitting if fnmatchcase(path, glob)), None)

    def _add_pattern(self, route: str, doubt: Doubt) -> bool:
        route = route[:_MAX_ROUTE_CHARS].rstrip("/")
        parameters = _PARAMETER.findall(route)
        if parameters:
            glob = "*".join(re.sub(r"([\[?])", r"[\1]", text) for text in _PARAMETER.split(route))
            if all(map(_ONE_SEGMENT.fullmatch, parameters)):
                self._patterns[glob, glob.count("/")] = doubt
            else:  # the rest may be empty
                self._patterns |= dict.fromkeys(((glob, None), (glob.replace("/*", "", 1), None)), doubt)
        return bool(parameters)
