"""Measures inputs that could cost the square of their size, each at one size and at ten times that."""

import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from measuring import Contender, race, run_cases

COMMAND = [sys.executable, "-m", "link_harvest"]
MOST_GROWTH = 12
WRITTEN = "Please read all of [the notes](/gone) before you start.\n\n"
BUILT = '<p>Please read all of <a href="/gone">the notes</a> before you start.'

# Writes an input of some size into a folder. Returns the command's arguments, and a test of what it prints.
Case = Callable[[Path, int], tuple[list[object], Callable[[str], bool]]]


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def links(paths: list[str]) -> str:
    return "".join(f'<p><a href="{path}">A page</a>\n' for path in paths)


def summary_has(**counts: int) -> Callable[[str], bool]:
    return lambda printed: counts.items() <= json.loads(printed)["summary"].items()


def with_sources(folder: Path, size: int, sources: dict[str, str], pages: dict[str, str]):
    """The job is done if each of the links is given a source."""
    write(folder / "docs", sources)
    write(folder / "site", {"index.html": "<p>Home"} | {name: f"<main>{page}" for name, page in pages.items()})
    arguments = ["check", folder / "site", "--sources", folder / "docs", "--output", "csv", "--max-occurrences", 0]
    return arguments, lambda printed: printed.count("guide.md") == size


def repeated_link(folder: Path, size: int):
    return with_sources(folder, size, {"guide.md": WRITTEN * size}, {"guide.html": BUILT * size})


def repeated_role(folder: Path, size: int):
    written = WRITTEN.replace("[the notes](/gone)", "{term}`the notes`")
    source, page = ("".join(text.replace("you start", f"step {n}") for n in range(size)) for text in (written, BUILT))
    return with_sources(folder, size, {"guide.md": source}, {"guide.html": page})


def like_pages(folder: Path, size: int):
    sources = {f"v{n}/guide.md": WRITTEN for n in range(size)}
    return with_sources(folder, size, sources, {f"v{n}/guide.html": BUILT for n in range(size)})


def patterns(size: int) -> list[tuple[str, str]]:
    """Returns patterns, each with a path that it matches. Half of them share all that precedes their first wildcard."""
    return [(f"/old{n}/*", f"/old{n}/a") if n % 2 else (f"/*/end{n}.html", f"/a/end{n}.html") for n in range(size)]


def splats(folder: Path, size: int):
    rules = "".join(f"{pattern} /new.html 301\n" for pattern, _ in patterns(size))
    page = links([path for _, path in patterns(size)])
    write(folder, {"index.html": page, "new.html": "<p>New", "_redirects": rules})
    return ["check", folder, "--output", "json"], summary_has(errors=0)


def redirect_map(folder: Path, size: int):
    paths = [path if path.endswith(".html") else f"{path}.html" for _, path in patterns(size)]
    rules = "".join(f"{pattern} /new{n}.html 301\n" for n, (pattern, _) in enumerate(patterns(size)))
    write(folder / "old", {path[1:]: f"<p>Page {n}" for n, path in enumerate(paths)} | {"index.html": "<p>Home"})
    write(folder / "new", {f"new{n}.html": f"<p>Page {n}" for n in range(size)})
    write(folder / "new", {"index.html": "<p>Home", "_redirects": rules})
    arguments = ["compare", folder / "old", folder / "new", "--redirect-map", folder / "new/_redirects"]
    return [*arguments, "--suggest-redirects", "nginx"], lambda printed: printed.count("/new") >= size


def globs(folder: Path, size: int):
    known = "".join(f"broken {pattern}\n" for pattern, _ in patterns(size))
    write(folder, {"site/index.html": links([path for _, path in patterns(size)]), "known.txt": known})
    return ["check", folder / "site", "--baseline", folder / "known.txt", "--output", "json"], summary_has(known=size)


def rst(block: str, folder: Path, size: int):
    count = size // len(block.format(size // len(block)))
    write(folder, {"page.rst": "".join(map(block.format, range(count))) + "\n\n`The end <gone.html>`_\n"})
    return ["check", folder / "page.rst", "--output", "json"], lambda printed: "gone.html" in printed


_SECTION = "Part {0}\n============\n\nSome *text*, `a link <#part-{0}>`_.\n\n- One\n- Two\n\n.. note:: More.\n\n"
CASES: dict[str, tuple[Case, int, str]] = {
    "repeats": (repeated_link, 1_000, "links"),
    "roles": (repeated_role, 1_000, "links"),
    "pages": (like_pages, 300, "pages"),
    "splats": (splats, 1_000, "rules"),
    "map": (redirect_map, 300, "rules"),
    "globs": (globs, 1_000, "globs"),
    "rst-manual": (partial(rst, _SECTION), 100_000, "characters"),
    "rst-lists": (partial(rst, "- a\n\nb\n\n"), 100_000, "characters"),
    "rst-directives": (partial(rst, ".. note:: a\n\n"), 100_000, "characters"),
    "rst-paragraph": (partial(rst, "*a* `b `` "), 100_000, "characters"),
}


def measure(name: str, runs: int, scratch: Path) -> None:
    case, small, unit = CASES[name]
    contenders = []
    for size in (small * 10, small):
        arguments, is_right = case(scratch / str(size), size)
        command = [*COMMAND, *arguments, "--render", "never"]
        contenders.append(Contender(f"{size:,} {unit}", command, partial(_printed_is, is_right), (0, 3)))
    large, small = race(name, contenders, runs, scratch).values()
    if large.cpu > MOST_GROWTH * small.cpu:
        raise SystemExit(f"Ten times the input took {large.cpu / small.cpu:.0f} times the CPU time.")


def _printed_is(is_right: Callable[[str], bool], printed: Path) -> bool:
    return is_right(printed.read_text())


if __name__ == "__main__":
    run_cases({name: partial(measure, name) for name in CASES}, __doc__)
