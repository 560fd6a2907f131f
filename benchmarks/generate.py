"""A seeded site of any size: `python generate.py FOLDER PAGES`. Each page has 50 links, and all can be reached."""

import random
import sys
from pathlib import Path

LINKS_PER_PAGE = 50

_MENU_LINKS = 10
_CHILDREN = 10
_PAGES_PER_DIRECTORY = 500
_VOCABULARY = """anchor beacon berth buoy cable channel chart current datum depth ebb estuary fathom gauge harbour jetty
keel level mooring neap pilot quay reading sensor shoal signal spring staff station surge swell tide wave"""
_WORDS = _VOCABULARY.split()


def address(number: int) -> str:
    return f"/s{number // _PAGES_PER_DIRECTORY}/p{number}.html" if number else "/index.html"


def page(number: int, pages: int, seed: int = 0) -> str:
    chance = random.Random(f"{seed}/{number}")

    def words(count: int) -> str:
        return " ".join(chance.choices(_WORDS, k=count))

    targets = [child for child in range(number * _CHILDREN + 1, (number + 1) * _CHILDREN + 1) if child < pages]
    targets += [chance.randrange(pages) for _ in range(LINKS_PER_PAGE - _MENU_LINKS - len(targets))]
    sentences = [f'The {words(4)} <a href="{address(target)}#part-1">{words(2)}</a> {words(3)}.' for target in targets]
    sections = (
        f'<h2 id="part-{part}">{words(3)}</h2>\n<p>{" ".join(sentences[start : start + 5])}</p>\n'
        for part, start in enumerate(range(0, len(sentences), 5), 1)
    )
    menu = "".join(f'<li><a href="{address(entry % pages)}">Section {entry}</a>' for entry in range(_MENU_LINKS))
    return (
        f"<!doctype html>\n<title>Page {number}</title>\n<nav><ul>{menu}</ul></nav>\n"
        f"<main><h1>Page {number}</h1>\n{''.join(sections)}</main>\n"
    )


def generate(folder: Path, pages: int, seed: int = 0) -> Path:
    for number in range(pages):
        file = folder / address(number)[1:]
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(page(number, pages, seed))
    return folder


if __name__ == "__main__":
    generate(Path(sys.argv[1]), int(sys.argv[2]))
