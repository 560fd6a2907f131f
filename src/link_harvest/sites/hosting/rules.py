"""Defines what a host's rules say of a URL, and matches those that are regular expressions."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple, Protocol

from link_harvest import urls
from link_harvest.text.pattern_index import PatternIndex

Locate = Callable[[str], Path | None]  # the file of a URL, or the directory that it names without a last slash


class Route(NamedTuple):
    """A redirect, an error, or with status 200 another URL's content."""

    status: int
    target: str
    cause: str = ""  # for an error's message
    keeps_query: bool = True  # unless the target has its own
    is_same_page: bool = False  # the URL is only another spelling of the target
    may_be_function: bool = False  # if the folder lacks the target


class HostRules(Protocol):
    def route(self, url: str, locate: Locate) -> Route | None:
        """Returns None if the URL is left to the files."""


class PathRule(NamedTuple):
    """A rule whose source is a regular expression for the whole path."""

    start: str  # what each path that it matches begins with
    pattern: re.Pattern[str]
    status: int
    target: Callable[[re.Match[str]], str]
    cause: str
    fits: Callable[[str], bool] | None = None  # a further test of the URL


class PathRules:
    """Finds the first rule that matches. It tries only those whose start the path has."""

    def __init__(self, rules: Iterable[PathRule]) -> None:
        self._index: PatternIndex[tuple[int, PathRule]] = PatternIndex()
        for number, rule in enumerate(rules):
            self._index.add((rule.start, ""), (number, rule))

    def route(self, url: str) -> Route | None:
        path = urls.path(url)
        for _, rule in sorted(self._index.matches(path), key=lambda entry: entry[0]):
            if (found := rule.pattern.fullmatch(path)) and (rule.fits is None or rule.fits(url)):
                return Route(rule.status, rule.target(found), f"{rule.cause} gives {rule.status}.")
        return None


def with_path(url: str, path: str) -> str:
    return urls.origin(url) + path + "".join(url.partition("?")[1:])


def has_page(url: str, locate: Locate) -> bool:
    path = locate(url)
    return path is not None and (not path.is_dir() or locate(with_path(url, urls.path(url) + "/")) is not None)


def has_html_twin(url: str, locate: Locate) -> bool:
    """Whether the URL is `/page/`, and the only file for it is `page.html`."""
    path = urls.path(url)
    return path.endswith("/") and not locate(url) and bool(locate(with_path(url, path.rstrip("/") + ".html")))
