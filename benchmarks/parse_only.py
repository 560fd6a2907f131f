"""Parses a folder's HTML files on all cores and only counts their links: the limit for any job that reads them."""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import turbohtml


def count_links(file: Path) -> int:
    return len(turbohtml.parse(file.read_bytes()).select("a[href], area[href]"))


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        print(sum(pool.map(count_links, Path(sys.argv[1]).rglob("*.html"), chunksize=16)), "links")
