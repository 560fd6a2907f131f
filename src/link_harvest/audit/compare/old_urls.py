"""Lists the URLs to request from the new site: those that worked on the old one, and those in the user's files."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from urllib.parse import unquote

import msgspec
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.audit.compare.redirect_map import RedirectMap, is_fallback, is_removal
from link_harvest.audit.compare.roles import PageRoles, role_by_url
from link_harvest.audit.compare.side import ComparedSite
from link_harvest.audit.compare.url_lists import UrlList
from link_harvest.errors import InputError
from link_harvest.findings.settings import FindingSettings
from link_harvest.model.comparison import Role
from link_harvest.model.outcomes import Outcome
from link_harvest.model.sites import Site
from link_harvest.options.comparing import CompareOptions
from link_harvest.phrases import Phrase
from link_harvest.store import queries
from link_harvest.text.redirects_file import RedirectRule, RedirectRules, is_url
from link_harvest.text.tables import line_error
from link_harvest.text.words import counted

_LINES_NAMED = 5


class UserFiles(msgspec.Struct, frozen=True):
    """The user's files about the old URLs."""

    redirect_map: RedirectMap | None = None
    url_lists: Sequence[UrlList] = ()


class OldUrl(msgspec.Struct, gc=False):
    """A URL of the old site, with what is known of it before it is judged."""

    old_url: str
    new_url: str  # what to request
    role: Role
    before: Outcome | None = None  # None if only the user's files know it
    inbound_links: int = 0
    visits: int | None = None
    row: RedirectRule | None = None
    expected_url: str | None = None


def normalised(url: str) -> str:
    """Returns a form in which `/a%20b`, `/a b` and the same URL under https are equal."""
    _, host, rest = urls.split(url)
    return host + unquote(urls.without_fragment(rest), errors="surrogateescape") + urls.hash_route(url)


def names_site(url: str, site: Site, aliases: Sequence[str]) -> bool:
    """Tells whether a URL that a user wrote is on the site's host, with or without `www.`, or on an alias."""
    hosts = {urls.split(hop)[1].removeprefix("www.") for hop in (site.root, *site.start_hops)}
    return urls.split(url)[1].removeprefix("www.") in hosts or urls.host_matches(url, aliases)


def listed_urls(url_list: UrlList, old: Site, aliases: Sequence[str]) -> Iterator[tuple[str | None, int | None]]:
    """Yields each URL of a list as OLD would name it, or None if it is on another host, and its visits."""
    for written, visits in url_list.visits.items():
        url = _resolved(written, old.root)
        yield _on_host_of(old.root, url) if names_site(url, old, aliases) else None, visits


class OldUrls:
    """The old URLs, each with its role, its visits and its row in the redirect map."""

    def __init__(self, old: ComparedSite, new_root: str, files: UserFiles, options: CompareOptions) -> None:
        self.notes: list[str] = []
        self.omissions: list[str] = []  # what the user may believe was compared, and was not
        self.roles = PageRoles(old)
        self.ignored_roles = options["ignore_role"]
        self.map_rows: list[tuple[RedirectRule, str]] = []  # each with its source as it is requested
        self._old, self._new_root, self._options = old, new_root, options
        self._entries: dict[str, OldUrl] = {}
        self._add_working()
        for url_list in files.url_lists:
            self._add_list(url_list)
        if files.redirect_map:
            self._add_map(files.redirect_map)
        self._listed = list(self._entries.values())
        del self._entries
        patterns = [re.compile(pattern) for pattern in options["exclude"]]
        self._leave_out(
            "--exclude", lambda each: any(p.search(each.old_url) or p.search(each.new_url) for p in patterns)
        )
        if (settings := FindingSettings.of(options)).ignore_url:
            self._leave_out(
                "--ignore-url", lambda each: settings.ignores_url(each.old_url, urls.split(each.old_url)[2])
            )
        self._leave_out("--ignore-role", lambda each: each.role in self.ignored_roles)

    def __iter__(self) -> Iterator[OldUrl]:
        return iter(self._listed)

    def counterpart(self, old_url: str) -> str:
        """Returns the same path below NEW's root. One outside OLD's root keeps its whole path."""
        local, root = urls.split(old_url)[2], urls.path(self._old.root)
        if local.startswith(root):
            return self._new_root + local.removeprefix(root)
        return urls.origin(self._new_root) + local

    def _to_request(self, old_url: str) -> str:
        return old_url if self._options["via_old"] else self.counterpart(old_url)

    def _key(self, url: str) -> str:
        """Merges spellings by today's --drop-param too, since a stored OLD may have been made without it."""
        return urls.fetch_key(url, self._options["drop_param"])[0] + urls.hash_route(url)

    def _add_working(self) -> None:
        old, outside, left_out = self._old, 0, 0
        inbound_links = queries.inbound_links(old.run)
        for target in filter(old.works, old.targets()):
            url, links = target.url, inbound_links[old.key(target.url)]
            if not old.holds(url):
                outside += 1
            elif not (self._options["assets"] or old.page(target.outcome) or target.sources or links):
                left_out += 1
            else:
                entry = OldUrl(url, self._to_request(url), self.roles.of(url, target.outcome), target.outcome, links)
                first = self._entries.setdefault(key := self._key(url), entry)
                if first is not entry:
                    shorter = min(first, entry, key=lambda each: len(each.old_url))
                    self._entries[key] = replace(shorter, inbound_links=first.inbound_links + links)
        if outside:
            self.omissions.append(f"Not compared: {counted(outside, 'URL')} of OLD outside {old.root}.")
        if left_out:
            self.notes.append(f"--no-assets left out {counted(left_out, 'old URL')}.")

    def _finder(self) -> Callable[[str], OldUrl]:
        """Returns a function that finds the entry for a URL however the user spelt it, or adds one."""
        spellings = {normalised(key): entry for key, entry in reversed(self._entries.items())}

        def find(url: str) -> OldUrl:
            key = self._key(url)
            entry = self._entries.get(key) or spellings.get(normalised(key))
            if entry is None:
                entry = OldUrl(url, self._to_request(url), role_by_url(url))
                self._entries[key] = spellings[normalised(key)] = entry
            return entry

        return find

    def _add_list(self, url_list: UrlList) -> None:
        find, name, elsewhere = self._finder(), url_list.name, 0
        for url, visits in listed_urls(url_list, self._old.site, self._aliases()):
            if url is None or not self._old.holds(url):
                elsewhere += 1
                continue
            # Analytics tools drop a path's last slash.
            entry = find(url + "/" if url not in self._entries and url + "/" in self._entries else url)
            if visits is not None:
                entry.visits = (entry.visits or 0) + visits
        if elsewhere == len(url_list.visits):
            host = Counter(urls.split(_resolved(url, self._old.root))[1] for url in url_list.visits).most_common()[0][0]
            raise InputError(
                Phrase("{} has no URL under {}. If {} is the site, add {--alias =}.", name, self._old.root, host, host)
            )
        if elsewhere:
            self.omissions.append(f"Not compared: {counted(elsewhere, 'URL')} of {name} outside {self._old.root}.")
        if url_list.has_unnamed_counts:
            self.omissions.append(f"{name} gave no visits: no column is named clicks, visits, sessions or views.")
        if url_list.skipped:
            self.omissions.append(f"Skipped in {name}: {_lines(url_list.skipped)}, with no URL and no path from /.")

    def _aliases(self) -> list[str]:
        """A user's file may name NEW's host for the site."""
        return [*self._options["alias"], "{}:{}".format(*urls.host_and_port(self._new_root)).replace("[", "[[]")]

    def _add_map(self, redirect_map: RedirectMap) -> None:
        find, patterns = self._finder(), []
        conditional, overruled = [], []
        for row in redirect_map.rows:
            source = self._source(row, redirect_map.name)
            target = _resolved(row.target, "http://site.invalid/").removeprefix("http://site.invalid")
            requested = urls.split(self._to_request(source))[2]
            self.map_rows.append((replace(row, target=target if is_url(row.target) else ""), requested))
            if row.conditions:
                conditional.append(row.line)
            elif row.is_pattern:
                if not is_fallback(row):
                    patterns.append(replace(row, source=urls.split(source)[2]))
            elif (entry := find(source)).row is None:
                entry.row, entry.expected_url = row, self._expected(row, row.target)
            elif (entry.row.target, is_removal(entry.row)) != (row.target, is_removal(row)):
                overruled.append(row.line)
        rules = RedirectRules(patterns)
        for entry in self._entries.values() if patterns else ():
            if entry.row is None and (found := rules.match(entry.old_url)):
                entry.row, entry.expected_url = found[0], self._expected(*found)
        used = {entry.row.line for entry in self._entries.values() if entry.row}
        self.notes.append(f"The redirect map gave {counted(len(used), 'row')} to check.")
        reasons = (
            (conditional, "a condition depends on the visitor"),
            ([row.line for row in patterns if row.line not in used], "no old URL is left for the pattern to match"),
            (overruled, "an earlier row has the same old URL"),
        )
        self.omissions += [f"Not checked in the map: {_lines(lines)}, since {why}." for lines, why in reasons if lines]

    def _source(self, row: RedirectRule, map_name: str) -> str:
        url = _resolved(row.source, self._old.root)
        if not names_site(url, self._old.site, self._aliases()):
            host = urls.split(url)[1]
            fix = Phrase("If it stands for the site, add {--alias =}; else remove the row.", host)
            raise line_error(map_name, row.line, Phrase("{} is neither OLD nor NEW. {}", host, fix))
        local, new_path = urls.split(urls.without_fragment(url))[2], urls.path(self._new_root)
        # A map that was written for NEW's server has NEW's paths on both sides.
        if not local.startswith(urls.path(self._old.root)) and local.startswith(new_path) and new_path != "/":
            return self._old.root + local.removeprefix(new_path)
        return _on_host_of(self._old.root, url)

    def _expected(self, row: RedirectRule, target: str) -> str | None:
        """Returns where the row should lead. A map is written for production, which may be OLD's host."""
        if not 300 <= (row.status or 301) < 400:
            return None
        url = _resolved(target, self._new_root)
        is_own = names_site(url, self._old.site, self._options["alias"])
        return urls.origin(self._new_root) + urls.split(url)[2] if is_own else url

    def _leave_out(self, flag: str, is_left_out: Callable[[OldUrl], bool]) -> None:
        count = len(self._listed)
        self._listed = [entry for entry in self._listed if not is_left_out(entry)]
        if count > len(self._listed):
            self.notes.append(f"{flag} left out {counted(count - len(self._listed), 'old URL')}.")


def _resolved(written: str, root: str) -> str:
    return urls.without_credentials(urls.resolve_web(written, root) or root)


def _on_host_of(root: str, url: str) -> str:
    return urls.origin(root) + urls.split(urls.without_fragment(url))[2] + urls.hash_route(url)


def _lines(numbers: list[int]) -> str:
    rest = f" and {len(numbers) - _LINES_NAMED:,} more" if len(numbers) > _LINES_NAMED else ""
    return f"line{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:_LINES_NAMED]))}{rest}"
