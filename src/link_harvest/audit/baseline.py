"""Reads and writes baselines, which list the problems that a site is known to have."""

import re
from collections.abc import Iterable, Iterator, Mapping, Set
from urllib.parse import quote

from link_harvest import urls
from link_harvest.errors import InputError
from link_harvest.findings.kinds import KINDS
from link_harvest.model.findings import Problem
from link_harvest.options.resolving import nearest
from link_harvest.phrases import Phrase
from link_harvest.text.pattern_index import PatternIndex
from link_harvest.text.tables import COLUMNS, SPACES, line_error, read_table

FORMAT_VERSION = 1

_MARK = re.compile(r"^\W*link-harvest[ ,;\t]baseline[ ,;\t](\d{1,9})\b", re.MULTILINE)
_WORDS = re.compile(r'[\s,;|"]+')
_NOT_A_PROBLEM = Phrase(
    "not a kind and a destination, such as `broken /gone`. "
    "Fix the line, start it with #, or make the file with {--write-baseline}."
)
_UNSAFE = re.compile(r'[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff]|^[",;#]')


class KnownProblems:
    """The problems of a baseline. A `*` in a destination stands for any text, unless a finding has that very URL."""

    def __init__(self, problems: Iterable[Problem], aliases: Mapping[Problem, Problem], found: Set[Problem]) -> None:
        self._problems = {literal if (literal := problem(*each)) in found else each for each in problems}
        self._aliases = aliases
        self._globs: PatternIndex[Problem] = PatternIndex()
        for each in self._problems:
            if "*" in each[1]:
                self._globs.add(" ".join(each).split("*"), each)

    def __contains__(self, found: object) -> bool:
        return isinstance(found, tuple) and any(self._matches(found))

    def absent_from(self, problems: Iterable[Problem]) -> set[Problem]:
        return self._problems - {each for found in problems for each in self._matches(found)}

    def _matches(self, found: Problem) -> Iterator[Problem]:
        if found in self._problems:
            yield found
        if found in self._aliases:
            yield self._aliases[found]
        yield from self._globs.matches(" ".join(found))


def problem(kind: str, destination: str) -> Problem:
    """Names a problem. A malformed link may hold anything, and must still be one word on one line, and no glob."""
    return kind, _escaped(destination).replace("*", "%2A")


def _escaped(destination: str) -> str:
    return _UNSAFE.sub(lambda found: quote(found[0]), destination)


def moved(problems: Iterable[Problem], old_root: str, new_root: str) -> set[Problem]:
    """Renames the problems for a site that has moved to another path."""
    old, new = urls.path(old_root), urls.path(new_root)
    return {(kind, new + url.removeprefix(old) if url.startswith(old) else url) for kind, url in problems}


def baseline_text(problems: Iterable[Problem]) -> str:
    lines = (f"{kind} {destination}\n" for kind, destination in sorted(problems))
    return "".join([f"# link-harvest baseline {FORMAT_VERSION}\n", *lines])


def updated_baseline(text: str, name: str, fixed: Set[Problem], new: Iterable[Problem]) -> str:
    """Takes the fixed problems out of a baseline and adds the new ones. Its comments and patterns stay."""
    separator, rows = _problems_by_line(text, name)
    kept = [line for number, line in enumerate(_lines(text), 1) if rows.get(number) not in fixed]
    if separator != SPACES or not any(re.search(r"(?:^|\s)#", line) and not _MARK.match(line) for line in kept):
        return baseline_text({*rows.values(), *new} - fixed)
    return "\n".join([*kept, ""]).rstrip("\n") + "\n" + baseline_text(new).partition("\n")[2]


def parse_baseline(text: str, name: str) -> set[Problem]:
    """Parses a baseline, also as an editor or a spreadsheet saves it."""
    return set(_problems_by_line(text, name)[1].values())


def _lines(text: str) -> list[str]:
    return re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))


def _problems_by_line(text: str, name: str) -> tuple[str, dict[int, Problem]]:
    """Returns the separator too."""
    text = "\n".join(_lines(text))
    mark = _MARK.search(text)
    if mark and int(mark[1]) > FORMAT_VERSION:
        raise InputError(f"{name} is from a newer link-harvest (format {mark[1]}). Upgrade, or write it again.")
    table = read_table(text, name, COLUMNS + SPACES, _is_problem)
    for line, cells in table.headings + table.rows:
        if _is_problem(cells) and not (table.separator == SPACES and cells[2:]):
            continue
        kind, *rest = _WORDS.split(" ".join(cells))
        names_url = any(word.startswith(("/", *urls.WEB_SCHEMES)) for word in rest)
        if names_url and kind.lower() not in KINDS:
            raise line_error(
                name, line, Phrase("{} is no kind of finding. {}", repr(kind[:40]), nearest(kind[:40], KINDS))
            )
        is_title = line < table.rows[0].line if table.rows else mark
        if kind.lower() in KINDS or not is_title:
            raise line_error(name, line, _NOT_A_PROBLEM)
    return table.separator, {line: (cells[0].lower(), _escaped(cells[1].split()[0])) for line, cells in table.rows}


def _is_problem(cells: list[str]) -> bool:
    """Tells whether the cells are a kind and one destination. A spreadsheet may have more columns."""
    words = cells[1].partition(" #")[0].split() if cells[1:] else []
    return cells[0].lower() in KINDS and len(words) == 1
