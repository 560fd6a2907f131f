"""Checks real documentation sources, and then a copy of each with planted faults.

    scripts/isolated python benchmarks/real_sources.py FOLDER...

It prints the share of internal links that is not judged, and the errors, for reading. A fault is planted in a link
that had no error, whether or not it was judged, and a fifth of them in navigation. docs/figures.md has the revisions.
"""

import random
import re
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import link_harvest

FAULTS = 50
LAST_WORD = re.compile(r"[^\W\d_]{3}(?=[^/.]*(?:\.\w+)*/?$)")


def check(folder: Path, **options: object) -> link_harvest.CheckResult:
    return link_harvest.check(folder, render="never", max_occurrences=0, log_level="error", **options)


def error_places(result: link_harvest.CheckResult) -> set[tuple[str, int]]:
    errors = (finding for finding in result.findings if finding.severity == "error")
    return {(place.file, place.line) for finding in errors for place in finding.occurrences}


def plant(links: list[tuple[str, int, str, str]]) -> set[tuple[str, int]]:
    """Misspells the last name of some links, and returns their places."""
    random.Random(0).shuffle(links)
    entries = [link for link in links if link[3] == "nav"][: FAULTS // 5]
    planted = set()
    for file, line, href, _ in (*entries, *links):
        lines, faulty = Path(file).read_text().split("\n"), LAST_WORD.sub(r"\g<0>zqx", href, 1)
        is_plain = len(re.findall(rf"(?<![\w/.#-]){re.escape(href)}(?![\w/.#-])", lines[line - 1])) == 1
        if len(planted) < FAULTS and faulty != href and is_plain and (file, line) not in planted:
            lines[line - 1] = re.sub(rf"(?<![\w/.#-]){re.escape(href)}(?![\w/.#-])", faulty, lines[line - 1])
            Path(file).write_text("\n".join(lines))
            planted.add((file, line))
    return planted


def measure(original: str) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        named = Path(original).resolve()
        top = next((each for each in (named, *named.parents) if (each / ".git").exists()), named)
        folder = shutil.copytree(top, Path(temporary, "tree"), symlinks=True) / named.relative_to(top)
        result = check(folder, run=Path(temporary, "run.db"))
        with closing(sqlite3.connect(Path(temporary, "run.db"))) as database:
            links = database.execute(
                "SELECT file, line, raw_href, attribute FROM observations JOIN documents ON url = source_url "
                "WHERE internal OR syntax_rejection = 'no-base' ORDER BY 1, 2, 3"
            ).fetchall()
        faulty = error_places(result)
        planted = plant([link for link in links if link[1] and link[:2] not in faulty and "\\" not in link[2]])
        missed = planted - error_places(check(folder))
        errors, unjudged = [each for each in result.findings if each.severity == "error"], result.coverage.unjudged
        print(
            f"{original}: {len(links):,} internal links, {unjudged / len(links):.1%} not judged, {len(errors)} errors, "
            f"{len(planted) - len(missed)} of {len(planted)} planted faults found"
        )
        for finding in errors:
            place = next((f"{each.file}:{each.line} {each.raw_href}" for each in finding.occurrences), finding.message)
            print(f"  {finding.kind} ({finding.occurrence_count}) {place.removeprefix(f'{folder}/')}")
        for file, line in sorted(missed):
            text = Path(file).read_text().split("\n")[line - 1]
            print(f"  missed {Path(file).relative_to(folder)}:{line} {re.search(r'.{0,60}zqx.{0,30}', text)[0]}")


if __name__ == "__main__":
    for each in sys.argv[1:] or sys.exit(__doc__):
        measure(each)
