"""Lists the URLs to request from the new site: those that worked on the old one, and those in the redirect map."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

import msgspec
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.audit.compare.redirect_map import RedirectMap, RedirectRow
from link_harvest.audit.compare.side import ComparedSite
from link_harvest.errors import InputError
from link_harvest.options.comparing import CompareOptions
from link_harvest.store.facts import Outcome
from link_harvest.text.words import counted

_LINES_NAMED = 5


class OldUrl(msgspec.Struct, frozen=True):
    old_url: str
    new_url: str  # what to request
    before: Outcome | None = None  # None if only the map knows it
    row: RedirectRow | None = None
    expected_url: str | None = None


def normalised(url: str) -> str:
    """Returns a form in which `/a%20b`, `/a b` and the same URL under https are equal."""
    _, host, rest = urls.split(url)
    return host + unquote(urls.without_fragment(rest), errors="surrogateescape") + urls.hash_route(url)


class OldUrls:
    def __init__(
        self,
        old: ComparedSite,
        new_root: str,
        redirect_map: RedirectMap | None,
        options: CompareOptions,
    ) -> None:
        self.notes: list[str] = []
        self.omissions: list[str] = []  # what the user may believe was compared, and was not
        self._old, self._new_root, self._via_old, self._aliases = old, new_root, options["via_old"], options["alias"]
        listed = list(self._working(options["assets"]))
        if redirect_map:
            listed = self._with_rows(listed, redirect_map)
        patterns = [re.compile(pattern) for pattern in options["exclude"]]
        self._listed = [
            entry
            for entry in listed
            if not any(pattern.search(entry.old_url) or pattern.search(entry.new_url) for pattern in patterns)
        ]
        if excluded := len(listed) - len(self._listed):
            self.notes.append(f"--exclude left out {counted(excluded, 'old URL')}.")

    def __iter__(self) -> Iterator[OldUrl]:
        return iter(self._listed)

    def _working(self, assets: bool) -> Iterator[OldUrl]:
        old, outside, left_out = self._old, 0, 0
        for target in old.targets():
            if not old.works(target):
                continue
            is_page = old.page(target.outcome) is not None
            if not old.holds(target.url):
                outside += 1
            elif assets or is_page or target.sources or old.inbound_links(target.url):
                yield OldUrl(target.url, self._to_request(target.url), target.outcome)
            else:
                left_out += 1
        if outside:
            self.omissions.append(f"Not compared: {counted(outside, 'URL')} of OLD outside {old.root}.")
        if left_out:
            self.notes.append(f"--no-assets left out {counted(left_out, 'old URL')}.")

    def _to_request(self, old_url: str) -> str:
        return old_url if self._via_old else self.counterpart(old_url)

    def counterpart(self, old_url: str) -> str:
        """Returns the same path below NEW's root. One outside OLD's root keeps its whole path."""
        local, root = urls.split(old_url)[2], urls.path(self._old.root)
        if local.startswith(root):
            return self._new_root + local.removeprefix(root)
        return urls.origin(self._new_root) + local

    def _with_rows(self, working: list[OldUrl], redirect_map: RedirectMap) -> list[OldUrl]:
        rows: dict[str, tuple[str, RedirectRow]] = {}
        overruled = []
        for row in redirect_map.rows:
            source = self._source(row, redirect_map.name)
            first = rows.setdefault(normalised(source), (source, row))[1]
            if first.target != row.target:
                overruled.append(row.line)
        self.notes.append(f"The redirect map gave {counted(len(rows), 'row')} to check.")
        reasons = (
            (redirect_map.patterns, "a wildcard, placeholder or condition names no one URL"),
            (overruled, "an earlier row has the same old URL"),
        )
        self.omissions += [f"Not checked in the map: {_lines(lines)}, since {why}." for lines, why in reasons if lines]
        known = {normalised(entry.old_url) for entry in working}
        listed = working + [OldUrl(url, self._to_request(url)) for key, (url, _) in rows.items() if key not in known]
        return [
            replace(entry, row=found[1], expected_url=self._expected(found[1]))
            if (found := rows.get(normalised(entry.old_url)))
            else entry
            for entry in listed
        ]

    def _source(self, row: RedirectRow, map_name: str) -> str:
        url = _resolved(row.source, self._old.root)
        is_new_host = urls.split(url)[1] == urls.split(self._new_root)[1]
        if not (is_new_host or self._names_old(url)):
            host = urls.split(url)[1]
            raise InputError(
                f"{map_name}, line {row.line}: {host} is neither OLD nor NEW. "
                f"If it stands for the site, add --alias {host}; else remove the row."
            )
        local, new_path = urls.split(urls.without_fragment(url))[2], urls.path(self._new_root)
        # A map that was written for NEW's server has NEW's paths on both sides.
        if not local.startswith(urls.path(self._old.root)) and local.startswith(new_path) and new_path != "/":
            return self._old.root + local.removeprefix(new_path)
        return urls.origin(self._old.root) + local + urls.hash_route(url)

    def _expected(self, row: RedirectRow) -> str | None:
        """Returns the row's target. A map is written for production, which may be OLD's host."""
        if row.target is None:
            return None
        url = _resolved(row.target, self._new_root)
        return urls.origin(self._new_root) + urls.split(url)[2] if self._names_old(url) else url

    def _names_old(self, url: str) -> bool:
        hosts = {urls.split(hop)[1] for hop in (self._old.root, *self._old.site.start_hops)}
        return urls.split(url)[1] in hosts or urls.host_matches(url, self._aliases)


def _resolved(written: str, root: str) -> str:
    return urls.without_credentials(urls.resolve_web(written, root) or root)


def _lines(numbers: list[int]) -> str:
    rest = f" and {len(numbers) - _LINES_NAMED:,} more" if len(numbers) > _LINES_NAMED else ""
    return f"line{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:_LINES_NAMED]))}{rest}"
