"""Measures link-harvest beside its peers and prints Markdown tables. benchmarks/run installs them first."""

import compileall
import json
import os
import re
import shutil
import sqlite3
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urljoin

from coordinator import pages_per_second
from generate import LINKS_PER_PAGE, generate
from interfaces import through_every_interface
from measuring import Contender, race, run_cases
from servers import serving, serving_mkdocs

import link_harvest

HERE = Path(__file__).parent
LIBRARIES = HERE.parent / ".venv-peers/libraries"  # selectolax, and those that only the release needs
WHOLE = ("--max-depth", 999, "--max-pages", 1_000_000)


class Manual(NamedTuple):
    folder: Path
    pages: int
    links: int


MANUALS = {
    "Python": Manual(Path("/usr/share/doc/python3.11/html"), 526, 164_177),
    "PostgreSQL": Manual(Path("/usr/share/doc/postgresql-doc-15/html"), 1169, 25_194),
    "SQLite": Manual(Path("/usr/share/doc/sqlite3"), 758, 51_066),
}
PYTHON = MANUALS["Python"]
BROWSERS = ("chromium-headless-shell", "chromium")
RENDERED_PAGES = 40
RELEASE = "a760388"
# Debian's updates move the counts a little.
NEARLY = 0.99


def has_lines(count: int) -> Callable[[Path], bool]:
    def check(printed: Path) -> bool:
        with printed.open("rb") as lines:
            return sum(1 for _ in lines) >= count * NEARLY

    return check


def has_bytes(expected: bytes) -> Callable[[Path], bool]:
    return lambda printed: printed.read_bytes() == expected


def reports(pattern: str, count: int) -> Callable[[Path], bool]:
    """Whether the number that the pattern finds near the start or end of the output, or in the log, is high enough."""

    def check(printed: Path) -> bool:
        with printed.open("rb") as file:
            text = file.read(20_000)
            file.seek(max(0, printed.stat().st_size - 20_000))
            text += file.read() + printed.with_suffix(".log").read_bytes()
        found = re.search(pattern.encode(), text)
        return found is not None and int(found[1]) >= count * NEARLY

    return check


def pages_read(count: int) -> Callable[[Path], bool]:
    return reports(r'"pagesRead": (\d+)', count)


def names_pages(count: int) -> Callable[[Path], bool]:
    def check(printed: Path) -> bool:
        links = json.loads(printed.read_bytes())["links"]
        return len({page for link in links for page in link["discoveredOn"]}) >= count * NEARLY

    return check


def ours(command: list[object], check: Callable[[Path], bool], statuses: tuple[int, ...] = (0,)) -> list[Contender]:
    return [
        Contender("link-harvest", ["link-harvest", *command], check, statuses),
        Contender("link-harvest, `--render never`", ["link-harvest", *command, "--render", "never"], check, statuses),
    ]


def parser_alone(manual: Manual) -> Contender:
    command = [sys.executable, HERE / "parse_only.py", manual.folder]
    return Contender("the HTML parser alone", command, reports(r"(\d+) links", manual.links))


def linkinator(site: str, manual: Manual, *flags: object) -> Contender:
    # It follows only URLs that begin with its start. Its JSON output lingers until the server closes the connection,
    # so its text is timed.
    command = ["linkinator", f"{site}/", "--recurse", "--skip", f"^(?!{site})", "--verbosity", "error", *flags]
    return Contender("linkinator", command, reports(r"[Ss]canned \D*(\d+)", manual.pages), (0, 1))


def against_linkinator(runs: int, scratch: Path, *, delayed: bool = False) -> None:
    for name, manual in MANUALS.items():
        with serving(manual.folder, scratch, delayed=delayed) as site:
            start = f"{site}/index.html"
            equal = ["--concurrency", 16] if delayed else []
            contenders = [
                *ours(["--start", start, *WHOLE, "--dedupe", "full", *equal], pages_read(manual.pages)),
                parser_alone(manual),
                linkinator(site, manual, *equal),
            ]
            race(f"crawl --dedupe full, {name} manual{', 50 ms latency' * delayed}", contenders, runs, scratch)


def second_crawl(runs: int, scratch: Path) -> None:
    """Each crawl with --previous must print what a fresh one does."""
    with serving(PYTHON.folder, scratch) as site:
        contenders = []
        for render in ("never", "auto"):
            crawl = ["env", "SOURCE_DATE_EPOCH=0", "link-harvest", "--start", f"{site}/index.html", *WHOLE]
            crawl += ["--dedupe", "full", "--render", render]
            run = scratch / f"{render}.db"
            subprocess.run(list(map(str, [*crawl, "--run", run])), check=True, stdout=subprocess.DEVNULL)
            fresh = subprocess.check_output(list(map(str, crawl)))
            contenders += [
                Contender(f"`--render {render} --previous`", [*crawl, "--previous", run], has_bytes(fresh)),
                Contender(f"`--render {render}`", crawl, pages_read(PYTHON.pages)),
            ]
        race(
            "crawl --dedupe full of the unchanged Python manual", [*contenders, linkinator(site, PYTHON)], runs, scratch
        )


def with_latency(runs: int, scratch: Path) -> None:
    against_linkinator(runs, scratch, delayed=True)


def against_scrapy(runs: int, scratch: Path) -> None:
    for name, manual in MANUALS.items():
        with serving(manual.folder, scratch) as site:
            command = ["--start", f"{site}/index.html", *WHOLE, "--view", "observations", "--output", "jsonl"]
            peer = ["scrapy", "runspider", HERE / "spider.py", "-a", f"site={site}", "-o", "-:jsonl"]
            contenders = [*ours(command, has_lines(manual.links)), Contender("Scrapy", peer, has_lines(manual.links))]
            race(f"crawl --view observations --output jsonl, {name} manual", contenders, runs, scratch)


def cost_of_auto(runs: int, scratch: Path) -> None:
    for name in ("Python", "SQLite"):
        with serving(MANUALS[name].folder, scratch) as site:
            command = ["link-harvest", "--start", f"{site}/index.html", *WHOLE, "--dedupe", "full"]
            check = pages_read(MANUALS[name].pages)
            contenders = [
                *(Contender(f"`auto`, {each}", [*command, "--browser-path", each], check) for each in BROWSERS),
                Contender("`--render never`", [*command, "--render", "never"], check),
            ]
            race(f"crawl --dedupe full, {name} manual", contenders, runs, scratch)


def against_the_npm_tool(runs: int, scratch: Path) -> None:
    modules = HERE.parent / ".venv-peers/node_modules"
    with serving(MANUALS["PostgreSQL"].folder, scratch) as site:
        flags = ["--start", f"{site}/index.html", "--max-pages", RENDERED_PAGES]
        for browser in BROWSERS:
            env = ["env", f"LINK_HARVEST_BROWSER={shutil.which(browser)}", f"NODE_PATH={modules}"]
            peer = [*env, "node", "--require", HERE / "use_chromium.cjs", modules / ".bin/link-harvest", *flags]
            contenders = [
                Contender(
                    "link-harvest",
                    [*env, "link-harvest", *flags, "--render", "always"],
                    reports(r'"pagesRendered": (\d+)', RENDERED_PAGES),
                ),
                Contender("@dotsur/link-harvest", peer, names_pages(RENDERED_PAGES)),
            ]
            race(f"--render always, {RENDERED_PAGES} pages, {browser}", contenders, runs, scratch)


def against_lychee(runs: int, scratch: Path) -> None:
    for name, manual in MANUALS.items():
        peer = [
            "lychee",
            "--offline",
            "--include-fragments",
            "--no-progress",
            "--format",
            "json",
            f"{manual.folder}/**/*.html",
        ]
        contenders = [
            ours(["check", manual.folder, "--output", "json"], pages_read(manual.pages), (0, 3))[0],
            parser_alone(manual),
            Contender(
                "lychee", [*peer, "--root-dir", manual.folder], reports(r'"total": (\d+)', manual.links // 2), (0, 2)
            ),
        ]
        race(f"check, the {name} manual's folder", contenders, runs, scratch)


def markdown_against_lychee(runs: int, scratch: Path) -> None:
    if not (folder := os.environ.get("MARKDOWN_TREE")):
        print("\nTo time Markdown, set MARKDOWN_TREE to a repository with much of it, such as fastapi/fastapi.")
        return
    folder = Path(folder).absolute()
    count = len(list(folder.rglob("*.md")))
    peer = ["lychee", "--offline", "--include-fragments", "--no-progress", "--format", "json", f"{folder}/**/*.md"]
    contenders = [
        ours(["check", folder, "--output", "json"], pages_read(count), (0, 3))[0],
        Contender("lychee", peer, reports(r'"total": (\d+)', count), (0, 2)),
    ]
    race(f"check, {count:,} Markdown files", contenders, runs, scratch)


def against_selectolax(runs: int, scratch: Path) -> None:
    """Within one process, as a crawler's author would call them. PAGES may name a further folder of saved pages."""
    sys.path.append(str(LIBRARIES))
    from selectolax.lexbor import LexborHTMLParser

    def peer(html: str, url: str) -> list[str]:
        found = (node.attributes for node in LexborHTMLParser(html).css("[href], [src]"))
        return sorted({urljoin(url, each.get("href") or each.get("src")) for each in found})

    def seconds(function: Callable[..., list], pages: list[str]) -> float:
        started = time.perf_counter()
        assert sum(len(function(html, url=f"https://example.com/{n}/a.html")) for n, html in enumerate(pages))
        return time.perf_counter() - started

    print("\nextract_all_links\n\n| Pages | ms a page | selectolax with urljoin | Ratio |\n| --- | --- | --- | --- |")
    for folder in (*(each.folder for each in MANUALS.values()), *map(Path, filter(None, [os.environ.get("PAGES")]))):
        pages = [file.read_text(errors="replace") for file in sorted(folder.rglob("*.html"))]
        rounds = [[seconds(each, pages) for each in (link_harvest.extract_all_links, peer)] for _ in range(runs)]
        own, other = (statistics.median(times) / len(pages) * 1000 for times in zip(*rounds, strict=True))
        print(f"| {folder} | {own:.2f} | {other:.2f} | {own / other:.2f} |", flush=True)


def against_the_release(runs: int, scratch: Path) -> None:
    """A job that is nearly all start-up, and those that explain every link."""
    archive = subprocess.check_output(["git", "archive", RELEASE, "src"], cwd=HERE.parent)
    subprocess.run(["tar", "-x"], input=archive, cwd=scratch, check=True)
    compileall.compile_dir(scratch / "src", quiet=True)

    def both(command: list[object], check: Callable[[Path], bool]) -> list[Contender]:
        return [
            Contender(name, ["env", f"PYTHONPATH={source}", "link-harvest", *command], check)
            for name, source in (("link-harvest", HERE.parent / "src"), (RELEASE, f"{scratch / 'src'}:{LIBRARIES}"))
        ]

    race("check README.md", both(["check", HERE.parent / "README.md"], reports(r"Read (\d+)", 1)), runs * 5, scratch)
    page = both(["extract", PYTHON.folder / "library/json.html"], has_lines(1000))
    race("extract of one saved page (library/json.html)", page, runs * 5, scratch)
    for name, manual in MANUALS.items():
        with serving(manual.folder, scratch) as site:
            command = ["--start", f"{site}/index.html", *WHOLE, "--view", "observations", "--output", "jsonl"]
            contenders = both([*command, "--render", "never"], has_lines(manual.links))
            race(f"crawl --view observations --render never, {name} manual", contenders, runs, scratch)


def live_reload(runs: int, scratch: Path) -> None:
    docs = HERE.parent / "docs"
    with serving_mkdocs(docs, scratch) as site:
        contenders = ours(["check", site, "--output", "json"], pages_read(len(list(docs.rglob("*.md")))), (0, 3))
        race("check of `mkdocs serve`, whose pages hold a long poll open", contenders, runs, scratch)


def many_files(runs: int, scratch: Path) -> None:
    sources = sorted(file for manual in MANUALS.values() for file in manual.folder.rglob("*.html"))
    folder = scratch / "files"
    folder.mkdir()
    for number in range(5000):
        shutil.copy(sources[number % len(sources)], folder / f"{number}.html")
    check = has_lines(2 * sum(manual.links for manual in MANUALS.values()))
    command = ["link-harvest", "extract", folder, "--output", "jsonl", "--workers"]
    contenders = [Contender(f"`--workers {count}`", [*command, count], check, (0, 3)) for count in (2, 1)]
    race("extract over 5,000 files of the manuals", contenders, runs, scratch)


def at_scale(runs: int, scratch: Path) -> None:
    for pages in (10_000, 100_000):
        folder, run = generate(scratch / str(pages), pages), scratch / "run.db"
        with serving(folder, scratch) as site:
            start = f"{site}/index.html"
            crawl = ["link-harvest", "--start", start, *WHOLE, "--dedupe", "full", "--run", run]
            whole = ["--max-pages", 2 * pages, "--output", "json"]
            # Counted and not kept: 2.5 GB of output would time the disk.
            export = ["sh", "-c", 'link-harvest export "$0" --view observations --output jsonl | wc -l', run]
            contenders = [
                Contender("`crawl --dedupe full --run`", crawl, pages_read(pages)),
                Contender("`check FOLDER`", ["link-harvest", "check", folder, *whole], pages_read(pages)),
                Contender("`check URL`", ["link-harvest", "check", start, *whole], pages_read(pages)),
                Contender("`export --view observations`", export, reports(r"(\d+)", pages * LINKS_PER_PAGE)),
            ]
            costs = race(
                f"{pages:,} generated pages, {pages * LINKS_PER_PAGE:,} links (one run)", contenders, 1, scratch
            )
        print("\nms a page: " + ", ".join(f"{name} {cost.wall / pages * 1000:.2f}" for name, cost in costs.items()))
        with closing(sqlite3.connect(run)) as sql:
            (links,) = sql.execute("SELECT sum(link_count) FROM pages").fetchone()
        print(f"Run file: {run.stat().st_size / links:.0f} bytes a link")
        run.unlink()
        shutil.rmtree(folder)


def coordinator_alone(runs: int, scratch: Path) -> None:
    folder = generate(scratch / "site", 10_000)
    with serving(folder, scratch) as site:
        coordinator, parser = pages_per_second(f"{site}/index.html", scratch, runs)
    print(f"\nThe coordinator alone fetches and commits {coordinator:,.0f} generated pages a second;")
    print(f"one core parses {parser:,.0f}.")


CASES = {
    "linkinator": against_linkinator,
    "previous": second_crawl,
    "latency": with_latency,
    "scrapy": against_scrapy,
    "auto": cost_of_auto,
    "render": against_the_npm_tool,
    "lychee": against_lychee,
    "markdown": markdown_against_lychee,
    "selectolax": against_selectolax,
    "interfaces": through_every_interface,
    "released": against_the_release,
    "mkdocs": live_reload,
    "files": many_files,
    "scale": at_scale,
    "coordinator": coordinator_alone,
}


if __name__ == "__main__":
    run_cases(CASES, __doc__)
