"""Measures `compare` on two large sites: `python benchmarks/large_move.py FOLDER PAGES…`.

The move is the worst case for matching. Every page has another URL, another title and a word changed in each sentence,
and one in fifty is deleted. The sites and their runs stay in FOLDER, so a second run only compares.
"""

import csv
import itertools
import random
import sys
from pathlib import Path

from measuring import Contender, race

COMMAND = [sys.executable, "-m", "link_harvest"]
_WORDS = [f"w{number}" for number in range(20_000)]
_FREQUENCIES = list(itertools.accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))  # Zipf's law
_DELETED_EVERY = 50


def path(number: int, side: str) -> str:
    if number == 0:
        return "/index.html"
    return f"/s{number // 500}/p{number}.html" if side == "old" else f"/articles/{number // 500}/{number * 7}.html"


def exists(number: int, side: str) -> bool:
    return side == "old" or number % _DELETED_EVERY != 1


def page(number: int, pages: int, side: str) -> str:
    chance = random.Random(number)
    sentences = [chance.choices(_WORDS, cum_weights=_FREQUENCIES, k=20) for _ in range(15)]
    for words in sentences if side == "new" else ():
        words[10] = "changed"
    linked = (each % pages for each in (number + 1, number + 2, *range(number * 8, number * 8 + 8)))
    links = "".join(f'<li><a href="{path(each, side)}#top">More</a>' for each in linked if exists(each, side))
    text = "".join(f"<p>{' '.join(words)}.</p>" for words in sentences)
    return f"<!doctype html><title>{side}{number}</title><h1>{side}{number}</h1>{text}<ul>{links}</ul>"


def build(folder: Path, pages: int, side: str) -> Path:
    for number in range(pages) if not folder.exists() else ():
        if exists(number, side):
            file = folder / path(number, side)[1:]
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(page(number, pages, side))
    return folder


def has_every_suggestion(printed: Path, pages: int) -> bool:
    with printed.open() as file:
        found = {row["from"]: row["to"] for row in csv.DictReader(file)}
    return found == {path(number, "old"): path(number, "new") for number in range(1, pages) if exists(number, "new")}


def main(folder: Path, sizes: list[int]) -> None:
    for pages in sizes:
        scratch = folder / str(pages)
        sites = [build(scratch / side, pages, side) for side in ("old", "new")]
        runs = [scratch / "move.old.db", scratch / "move.db"]
        rules = ["--suggest-redirects", "csv", "--patterns", "--max-pages", pages * 3, "--render", "never"]

        def is_right(printed: Path, pages: int = pages) -> bool:
            return has_every_suggestion(printed, pages)

        contenders = [Contender("Two run files", [*COMMAND, "compare", *runs, *rules], is_right, [3])]
        if not runs[1].exists():
            command = [*COMMAND, "compare", *sites, "--run", runs[1], *rules]
            contenders.insert(0, Contender("Reading two folders too", command, is_right, [3]))
        race(f"{pages:,} pages a side", contenders, 1, scratch)


if __name__ == "__main__":
    main(Path(sys.argv[1]), [int(size) for size in sys.argv[2:]])
