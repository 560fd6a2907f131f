"""Rehearses `check --sources` and `check --fix` on a real documentation tree. Both work on a copy.

    scripts/isolated python benchmarks/documentation.py sources REPOSITORY DOCS 'mkdocs build -q -d {out}'
    python benchmarks/documentation.py moves REPOSITORY DOCS

`sources` builds the tree twice: as it is, and with a word before each link that names its file and line. The second
build gives the true source of each body link of the first. It exits with 1 unless 95% get that source and under 1%
another.

`moves` moves 20 linked files with `git mv` and runs --fix. It exits with 1 unless that leaves no new error, and changes
nothing but URLs.
"""

import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import chdir, closing
from pathlib import Path

import link_harvest
from link_harvest.audit.check.context import RunContext
from link_harvest.audit.check.source_map import SourceMap
from link_harvest.store.database import Database
from link_harvest.store.reader import RunReader

# Where a link may begin. These need not be exact: a word before something else does no harm.
LINK_STARTS = {
    ".md": re.compile(r"(?<![!\]\w\\`=])\[(?![^\]]*\]:|[ x^!]\]?)|<(?=https?://|a href)"),
    ".rst": re.compile(r"(?<![^\s(])(?::[a-z:]+:`|`(?=[^`]*(?:`_|$))|(?=https?://)|(?=[\w.-]+_(?:[\s,.)]|$)))"),
}
# Not in headings, directives, definitions and tables of fixed width, whose syntax another word would break.
FIXED_LINE = re.compile(r"\s*(?:#|\.\. |__ |:[\w-]+: |[|+=].*[|+=]$(?<=\+))")
MARK = re.compile(r"zq(\d+)x(\d+)qz\W*$")


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def mark_links(files):
    for number, file in enumerate(files):
        lines = file.read_text().split("\n")
        for index, line in enumerate(lines):
            if not FIXED_LINE.match(line):
                lines[index] = LINK_STARTS[file.suffix].sub(rf"zq{number}x{index + 1}qz \g<0>", line)
        file.write_text("\n".join(lines))


def read(folder, file):
    link_harvest.check(folder, run=file, render="never", log_level="error")
    return closing(RunReader(Database.for_reading(file)))


def hyperlinks(run, page):
    return [(index, link) for index, link in enumerate(run.occurrences(page.id)) if link.type == "link"]


def sources(docs, command):
    files = sorted(file for file in Path(docs).rglob("*") if file.suffix in LINK_STARTS and not file.is_symlink())
    files = [file for file in files if file.name not in ("README.md", "SUMMARY.md")]  # menus are read from these
    run("sh", "-c", command.format(out="../plain"))
    mark_links(files)
    run("sh", "-c", command.format(out="../marked"))
    run("git", "checkout", ".")
    counts = Counter()
    with read("../plain", "../p.db") as plain, read("../marked", "../m.db") as marked, read(docs, "../s.db") as tree:
        source_map = SourceMap(RunContext(tree), None)
        twins = {page.url: page for page in marked.documents()}
        for page in plain.documents("WHERE kind = 'page' AND content_type = 'text/html'"):
            links, marked_links = hyperlinks(plain, page), hyperlinks(marked, twins[page.url])
            if len(links) != len(marked_links):
                counts["pages that the marks changed"] += 1
                continue
            found = source_map.match(page, plain.occurrences(page.id))
            for (index, link), (_, twin) in zip(links, marked_links, strict=True):
                mark, source = MARK.search(twin.context[: twin.anchor_start or 0]), found.get(index)
                if mark and link.region == "main":
                    truth = files[int(mark[1])].as_posix(), int(mark[2])
                    result = "none" if source is None else "right" if (source.file, source.line) == truth else "wrong"
                    counts[result] += 1
                    if result != "right":
                        print(result, *truth, repr(link.anchor), link.raw_href, source and (source.file, source.line))
                elif source and link.region != "main":
                    counts["menu links given a source"] += 1
    total = counts["right"] + counts["wrong"] + counts["none"]
    print(
        f"{total} body links: {counts['right'] / total:.1%} right, {counts['wrong'] / total:.1%} wrong.", dict(counts)
    )
    return counts["right"] >= 0.95 * total and counts["wrong"] < 0.01 * total


def errors(result):
    """Names each faulty link by what a move leaves as it is."""
    places = (place for finding in result.findings if finding.severity == "error" for place in finding.occurrences)
    return Counter((place.line, place.anchor or place.type) for place in places)


def moves(docs):
    before = errors(link_harvest.check(docs, run="../before.db", max_occurrences=0, log_level="error"))
    with closing(RunReader(Database.for_reading("../before.db"))) as tree:
        context = RunContext(tree)
        linked = {
            context.site.part(link.resolved_url).path_of(link.resolved_url.partition("#")[0])
            for page in tree.documents()
            for link in tree.references(page.id)
            if link.internal and link.type == "link" and not link.raw_href.startswith("#")
        }
    choice = random.Random(1)
    here = Path.cwd()
    files = sorted(
        path.relative_to(here) for path in linked if path and path.is_relative_to(here / docs) and path.is_file()
    )
    pages = [file for file in files if file.stem.lower() not in ("index", "_index", "readme")]
    for number, file in enumerate(choice.sample(pages, min(20, len(pages)))):
        folder = choice.choice([file.parent / "moved", Path(docs) / "other/place", file.parent])
        folder.mkdir(parents=True, exist_ok=True)
        run("git", "mv", file, folder / f"{file.stem}-{number}{file.suffix}")
    broken = errors(link_harvest.check(docs, max_occurrences=0)) - before
    fixed = link_harvest.check(docs, max_occurrences=0, fix=True)
    left = errors(fixed) - before
    changes = run("git", "diff", "--word-diff=porcelain", r"--word-diff-regex=[^][()<>`\"'[:space:]]+|[^[:space:]]")
    changed = {line[1:].strip() for line in changes.splitlines() if line[:1] in "+-" and line[:3] not in ("+++", "---")}
    other = changed - {url for edit in fixed.edits for url in (edit.old, edit.new)}
    print(f"{broken.total()} links broken, {len(fixed.edits)} edits, {left.total()} links left.", *left)
    print(f"{len(other)} changes that are no URL.", *sorted(other))
    return not (left or other)


if __name__ == "__main__":
    job, repository, *arguments = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        run("git", "clone", "--shared", repository, f"{folder}/tree")
        with chdir(f"{folder}/tree"):
            sys.exit(not {"sources": sources, "moves": moves}[job](*arguments))
