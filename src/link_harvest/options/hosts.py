"""Settings for single hosts: the `hosts` table of a settings file, and the keyword of that name."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, TypedDict, cast

from link_harvest import urls
from link_harvest.errors import UsageError
from link_harvest.options import checks
from link_harvest.options.declaration import Option, fields_of
from link_harvest.options.resolving import nearest, validate
from link_harvest.patterns import lazy_pattern
from link_harvest.phrases import Phrase

_VARIABLE = lazy_pattern(r"\$\{([^}]*)\}")
_WILDCARD = lazy_pattern(r"[*?\[\]]")


class _Declared(TypedDict, total=False):
    header: Annotated[
        Sequence[str] | Mapping[str, str],
        Option((), "Headers for the host. `${NAME}` is an environment variable.", check=checks.header, secret=True),
    ]
    rate: Annotated[float | None, Option(None, "Most requests a second.", minimum=0.001)]
    concurrency: Annotated[int | None, Option(None, "Most connections.", minimum=1)]


class HostOptions(_Declared, total=False):
    """The settings of the hosts that one glob matches: `header`, `accept`, `rate` and `concurrency`."""

    accept: Sequence[int]


def checked_hosts(given: object) -> dict[str, HostOptions]:
    """Returns the table with each value in its plain form. Raises ValueError, with the fix."""
    if not isinstance(given, Mapping):
        raise ValueError('must be a table for each host, as in [hosts."github.com"]')
    hosts = {}
    for glob, table in given.items():
        name = "a key" if "@" in str(glob) else repr(glob)
        try:
            hosts[_checked_glob(glob)] = options = _checked_table(table)
            if options.get("header") and not _ends_in_domain(glob):
                raise ValueError(
                    "could match a stranger's host, so it gets no header. "
                    "Write a host, an IP address, or a glob that ends in a domain, such as *.example.com"
                )
        except ValueError as error:
            raise ValueError(Phrase("{}: {}", name, error)) from None
    return hosts


def _checked_glob(glob: object) -> str:
    if not isinstance(glob, str):
        raise ValueError("must be text")
    checks.host_glob(glob)
    if not glob.isascii() and (url := urls.resolve(f"http://{glob}/")):
        return urls.split(url)[1]
    return glob.lower()


def _checked_table(table: object) -> HostOptions:
    if not isinstance(table, Mapping):
        raise ValueError('must be a table of settings under a host, as in [hosts."github.com"]')
    fields = fields_of(_Declared)
    options: dict[str, Any] = {}
    for key, value in table.items():
        if key == "accept":
            options[key] = _checked_statuses(value)
        elif key in fields:
            options[key] = validate(fields[key], value, in_table=True)
        elif isinstance(value, Mapping) and key != "headers":
            raise ValueError('a host with dots needs quotes, as in [hosts."github.com"]')
        else:
            raise ValueError(Phrase("unknown key {}. {}", repr(key), nearest(str(key), [*fields, "accept"])))
    return cast(HostOptions, options)


def _checked_statuses(value: object) -> list[int]:
    statuses: list[Any] = list(value) if isinstance(value, list | tuple | set | frozenset | range) else [value]
    if not all(str(status).isdecimal() and 200 <= int(status) <= 999 for status in statuses):
        raise ValueError("accept must be a list of HTTP statuses, such as [403, 429]")
    return sorted(map(int, statuses))


def _ends_in_domain(glob: str) -> bool:
    if glob.startswith("["):
        return urls.resolve(f"http://{glob.partition(']')[0]}]/") is not None
    labels = glob.partition(":")[0].rstrip(".").split(".")
    if not any(map(_WILDCARD.search, labels)):
        return True
    return len(labels) > 2 and not any(map(_WILDCARD.search, labels[-2:])) and not labels[-1].isdigit()


class HostSettings:
    """Finds the settings for a URL. It holds secrets, so it has no repr of its own."""

    def __init__(self, hosts: Mapping[str, HostOptions] | None) -> None:
        """`hosts` is checked already. Raises UsageError if a header names a variable that is not set."""
        # The most specific glob comes last, and wins: one with no wildcard, and then the longest.
        self._globs = sorted(hosts or (), key=lambda glob: ("*" not in glob and "?" not in glob, len(glob)))
        self._hosts = hosts or {}
        self._headers = {glob: _expanded(glob, self._hosts[glob].get("header", ())) for glob in self._globs}

    def _matching(self, url: str) -> list[str]:
        return self._globs and [glob for glob in self._globs if urls.host_matches(url, [glob])]

    def headers(self, url: str) -> dict[str, str]:
        globs = self._matching(url)
        if not (globs and urls.is_secure(url)):
            return {}
        return {name: value for glob in globs for name, value in self._headers[glob].items()}

    def all_headers(self) -> list[dict[str, str]]:
        return [headers for headers in self._headers.values() if headers]

    def accepts(self, url: str, status: int | None) -> bool:
        globs = self._matching(url)
        return bool(globs) and any(status in self._hosts[glob].get("accept", ()) for glob in globs)

    def rate(self, url: str) -> float | None:
        return next(filter(None, (self._hosts[glob].get("rate") for glob in reversed(self._matching(url)))), None)

    def concurrency(self, url: str) -> int | None:
        globs = reversed(self._matching(url))
        return next(filter(None, (self._hosts[glob].get("concurrency") for glob in globs)), None)


def _expanded(glob: str, lines: Iterable[str]) -> dict[str, str]:
    def value_of(variable: re.Match[str]) -> str:
        # A CI job that may not see a secret gets it as an empty variable.
        value = os.environ.get(variable[1], "").strip()
        try:
            checks.header_value(value)
            if not value:
                raise ValueError("is not set, or is empty. Set it, or remove the header")
        except ValueError as error:
            raise UsageError(f"hosts: {glob!r}: the environment variable {variable[1]} {error}.") from None
        return value

    return {name: _VARIABLE.sub(value_of, text) for name, text in headers_by_name(lines).items()}


def headers_by_name(lines: Iterable[str]) -> dict[str, str]:
    return {name.strip().title(): text.strip() for name, _, text in (line.partition(":") for line in lines)}
