"""Reads and writes baselines, which list the problems that a site is known to have."""

import csv
import re
from collections.abc import Iterable
from urllib.parse import quote

from link_harvest import urls
from link_harvest.errors import InputError
from link_harvest.findings.kinds import KINDS
from link_harvest.model.findings import Problem
from link_harvest.options.resolving import nearest
from link_harvest.text.files import content_lines

FORMAT_VERSION = 1

_MARK = re.compile(r"^\W*link-harvest[ ,;\t]baseline[ ,;\t](\d{1,9})\b", re.MULTILINE)
_FIRST_CELL = re.compile(r'"?(?P<kind>[\w-]+)"?\s*?(?P<separator>[,;\t]|\s(?!\s*[,;]))\s*(?P<rest>.*)')
_HAS_DESTINATION = re.compile(r'[\s,;"](?:/|https?://)\S')  # so it is a damaged line, and no title
_UNSAFE = re.compile(r'[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff]|^[",;#]')


def problem(kind: str, destination: str) -> Problem:
    """Names a problem. A malformed link may hold anything, and must still be one word on one line."""
    return kind, _UNSAFE.sub(lambda found: quote(found[0]), destination)


def moved(problems: Iterable[Problem], old_root: str, new_root: str) -> set[Problem]:
    """Renames the problems for a site that has moved to another path."""
    old, new = urls.path(old_root), urls.path(new_root)
    return {(kind, new + url.removeprefix(old) if url.startswith(old) else url) for kind, url in problems}


def baseline_text(problems: Iterable[Problem]) -> str:
    lines = (f"{kind} {destination}\n" for kind, destination in sorted(problems))
    return "".join([f"# link-harvest baseline {FORMAT_VERSION}\n", *lines])


def parse_baseline(text: str, name: str) -> set[Problem]:
    """Also as an editor or a spreadsheet saves it: with a title or a header row, other separators, quotes."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    mark = _MARK.search(text)
    if mark and int(mark[1]) > FORMAT_VERSION:
        raise InputError(f"{name} is from a newer link-harvest (format {mark[1]}). Upgrade, or write it again.")
    problems: set[Problem] = set()
    heading = None
    for number, line in content_lines(text):
        if line.startswith('"#') or not line.strip(',;" \t'):
            continue
        kind, destination = _cells(line)
        if kind in KINDS and destination:
            problems.add(problem(kind, destination))
        elif kind and destination.startswith(("/", *urls.WEB_SCHEMES)):
            raise InputError(f"{name}, line {number}: {kind[:40]!r} is no kind of finding. {nearest(kind[:40], KINDS)}")
        elif problems or kind in KINDS or _HAS_DESTINATION.search(line):
            raise _not_a_problem(name, number)
        else:
            heading = heading or number
    if heading and not (problems or mark):
        raise _not_a_problem(name, heading)
    return problems


def _cells(line: str) -> tuple[str, str]:
    """The kind and the destination; empty where the line has none. A destination may itself hold commas."""
    found = _FIRST_CELL.match(line)
    if found is None:
        return line.strip('"').lower(), ""
    kind, separator, rest = found["kind"].lower(), found["separator"], found["rest"]
    if separator in ",;" or rest.startswith('"'):
        try:
            rest = next(csv.reader([rest], delimiter=separator))[0] if rest else ""
        except csv.Error:
            return kind, ""
    words = rest.split(maxsplit=1)
    has_one_word = len(words) == 1 or (len(words) == 2 and words[1].startswith("#"))
    return kind, words[0] if has_one_word else ""


def _not_a_problem(name: str, number: int) -> InputError:
    return InputError(
        f"{name}, line {number}: not a kind and a destination, such as `broken /gone`. "
        "Fix the line, start it with #, or make the file with --write-baseline."
    )
