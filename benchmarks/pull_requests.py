"""Replays a repository's commits, and holds `check --since` to two full checks and to twice a plain check's time.

    python benchmarks/pull_requests.py REPOSITORY [--target FOLDER] [--commits 50] [--from REF] [--runs 0]

It works in a clone of its own. The places that a commit should have are those of its full check, less those of its
parent's with the same kind, file and written URL; git says which files were renamed. Each disagreement is printed,
and it exits with 1 if there is any. With --runs, the last commit is then timed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from measuring import Contender, race

CHECK = [sys.executable, "-m", "link_harvest", "check", "--log-level", "silent"]


def git(clone: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=clone, capture_output=True, text=True, check=True).stdout


def places(clone: Path, *arguments: str) -> Counter[tuple[str, str, str]]:
    command = [*CHECK, "--output", "json", "--max-occurrences", "0", *arguments]
    done = subprocess.run(command, cwd=clone, capture_output=True, check=False)
    findings = json.loads(done.stdout)["findings"]
    return Counter(
        (each["kind"], place["file"], place["rawHref"]) for each in findings for place in each["occurrences"]
    )


def replay(clone: Path, target: str, commits: list[str]) -> int:
    git(clone, "checkout", "-q", commits[0] + "^")
    before, counts = places(clone, target), Counter[str]()
    for commit in commits:
        git(clone, "checkout", "-q", commit)
        renames = git(clone, "diff", "-z", "--name-status", "--diff-filter=R", "-l0", "HEAD^", "HEAD").split("\0")
        renamed = dict(zip(renames[1::3], renames[2::3], strict=True))
        after, reported = places(clone, target), places(clone, target, "--since", "HEAD^")
        expected = after - Counter((kind, renamed.get(file, file), href) for kind, file, href in before.elements())
        for label, wrong in (("missed", expected - reported), ("extra", reported - expected)):
            counts[label] += wrong.total()
            for place in wrong:
                print(commit[:9], label, *place)
        counts.update(new=expected.total(), old=after.total() - expected.total(), changed=bool(expected))
        before = after
    print(
        f"{len(commits)} commits, {counts['changed']} with new places: {counts['new']} new and {counts['old']} old "
        f"places, {counts['missed']} missed and {counts['extra']} extra."
    )
    return counts["missed"] + counts["extra"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository")
    parser.add_argument("--target", default=".")
    parser.add_argument("--commits", type=int, default=50)
    parser.add_argument("--from", dest="last", default="HEAD")
    parser.add_argument("--runs", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        clone = Path(scratch, "clone")
        git(Path.cwd(), "clone", "-q", "--shared", arguments.repository, str(clone))
        commits = git(clone, "rev-list", "--first-parent", f"-{arguments.commits}", arguments.last).split()
        wrong = replay(clone, arguments.target, commits[::-1])
        if arguments.runs:
            contenders = [
                Contender(
                    name, [*CHECK, clone / arguments.target, *flags], lambda file: file.stat().st_size > 0, (0, 3)
                )
                for name, flags in (("--since", ["--since", "HEAD^"]), ("--staged", ["--staged"]), ("plain", []))
            ]
            race("The last commit", contenders, arguments.runs, Path(scratch))
    sys.exit(wrong > 0)


if __name__ == "__main__":
    main()
