"""Compares `check` on documentation sources with what the real generator builds from them, link by link.

    python benchmarks/differential.py install [GENERATOR...]
    scripts/isolated python benchmarks/differential.py links [GENERATOR...] [--seeds N]
    scripts/isolated python benchmarks/differential.py moves [GENERATOR...] [--seeds N]

Each seed makes a random project. A first build shows the URLs and ids of its pages, from which right and wrong links
are written. A second shows which of them work.

`links` fails on any error for a link that works, and if under 90% of the dead ones are errors. `moves` keeps the
links that work, moves pages with `git mv`, and runs --fix. It fails unless the strict build then passes, and each link
still leads to its page.
"""

import argparse
import importlib
import pkgutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import projects
from projects.base import Project
from projects.built import Fate

import link_harvest

LEAST_FOUND = 0.9
MOVES = 3
GENERATORS = [
    name for _, name, _ in pkgutil.iter_modules(projects.__path__) if name not in ("base", "built") and name[0] != "_"
]


def project_class(name: str) -> type[Project]:
    module = importlib.import_module(f"projects.{name}")
    members = (each for each in vars(module).values() if isinstance(each, type) and each.__module__ == module.__name__)
    return next(each for each in members if issubclass(each, Project))


def git(project: Project, *arguments: str) -> None:
    settings = ["-c", "user.name=T", "-c", "user.email=t@example.com"]
    subprocess.run(["git", *settings, *arguments], cwd=project.folder, check=True, capture_output=True)


def build(project: Project) -> None:
    project.write()
    git(project, "add", "-A")
    git(project, "commit", "--allow-empty", "-m", "Write")
    if (done := project.build()).returncode:
        sys.exit(f"The build in {project.folder} failed:\n{done.stdout[-3000:]}")


def with_links(project: Project) -> dict[str, Fate]:
    git(project, "init")
    build(project)
    built = project.read_build().pages
    for page in project.pages:
        # A list may quote the page, and an untranslated one is repeated under each language.
        holders = [(len(each.markers), len(path), path) for path, each in built.items() if page.marker in each.markers]
        if holders:
            page.url, page.ids = project.own_url(min(holders)[2]), built[min(holders)[2]].heading_ids
    for number, page in enumerate(project.pages):
        texts = (f"link{number * project.links_per_page + each}text" for each in range(project.links_per_page))
        page.links = {text: project.link(page, text) for text in texts}
    build(project)
    return project.read_build().fates(project.own_url)


def verdicts(project: Project) -> tuple[dict[str, str], list[str]]:
    """Returns the kind of each link's finding by the link's text, and the errors that are about no such link."""
    result = link_harvest.check(project.folder, render="never", max_occurrences=0, severity=["unjudged=notice"])
    texts = {text: text for page in project.pages for text in page.links}
    kinds, others = {}, []
    for finding in result.findings:
        for place in finding.occurrences if finding.severity == "error" or finding.kind == "unjudged" else ():
            line = Path(place.file).read_text().split("\n")[place.line - 1]
            if text := texts.get(place.anchor) or next((text for text in texts if text in line), None):
                kinds[text] = finding.kind
            elif finding.kind != "unjudged":
                others.append(f"{place.file}:{place.line} {place.raw_href}")
        if finding.severity == "error" and not finding.occurrences:
            others.append(finding.message)
    return kinds, others


def compare_links(project: Project, counts: Counter[str]) -> None:
    fates = with_links(project)
    kinds, others = verdicts(project)
    for other in others:
        counts["false"] += 1
        print(f"  false: {other}")
    for page in project.pages:
        for text, markup in page.links.items():
            fate, kind = fates.get(text), kinds.get(text)
            if fate is None or fate.works is None:  # its page is not built, or it leaves the site
                continue
            is_error = kind not in (None, "unjudged")
            outcome = ("false" if is_error else "good") if fate.works else "found" if is_error else "missed"
            counts.update([outcome, "links", *["unjudged"] * (kind == "unjudged")])
            if outcome in ("false", "missed"):
                print(f"  {outcome} ({kind or 'passed'}): {page.file} at {page.url}: {markup} -> {fate.href}")


def compare_moves(project: Project, counts: Counter[str]) -> None:
    before = with_links(project)
    kinds, _ = verdicts(project)
    for page in project.pages:
        page.links = {
            text: markup
            for text, markup in page.links.items()
            if text in before and before[text].works and text not in kinds and project.passes_strict_build(markup)
        }
    project.write()
    git(project, "commit", "-am", "Keep the links that work")
    if project.build(strict=True).returncode:
        counts["seeds whose strict build failed before the moves"] += 1
        return
    for page in project.random.sample([page for page in project.pages if page.can_move and page.url], MOVES):
        place = project.new_place(page)
        (project.folder / place).parent.mkdir(parents=True, exist_ok=True)
        git(project, "mv", page.file, place)
        print(f"  moved {page.file} to {place}")
    counts["edits"] += len(link_harvest.check(project.folder, render="never", fix=True).edits)
    if (done := project.build(strict=True)).returncode:
        counts["failed builds"] += 1
        print(done.stdout[-3000:])
        return
    after = project.read_build().fates(project.own_url)
    for page in project.pages:
        for text, markup in page.links.items():
            counts["links"] += 1
            if not (text in after and after[text].works and after[text].markers == before[text].markers):
                counts["astray"] += 1
                print(f"  astray: {page.file}: {markup} -> {after.get(text)}")


def run(name: str, arguments: argparse.Namespace) -> bool:
    counts: Counter[str] = Counter()
    for seed in range(arguments.first, arguments.first + arguments.seeds):
        print(f"{name}, seed {seed}", flush=True)
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(arguments.keep or temporary, f"{name}-{seed}").absolute()
            folder.mkdir(parents=True)
            (compare_links if arguments.task == "links" else compare_moves)(project_class(name)(seed, folder), counts)
    print(f"{name}: " + ", ".join(f"{count} {what}" for what, count in sorted(counts.items())), flush=True)
    if arguments.task == "moves":
        return counts["edits"] > 0 and not (counts["failed builds"] or counts["astray"])
    return not counts["false"] and counts["found"] >= LEAST_FOUND * (counts["found"] + counts["missed"]) > 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=("install", "links", "moves"))
    parser.add_argument("generators", nargs="*", metavar="GENERATOR", help=f"{', '.join(GENERATORS)} (default: all)")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--keep", metavar="FOLDER", help="leave the projects there")
    given = parser.parse_args()
    if given.task == "install":
        for each in given.generators or GENERATORS:
            project_class(each).install()
    else:
        passed = [run(each, given) for each in given.generators or GENERATORS]
        sys.exit(not all(passed))
