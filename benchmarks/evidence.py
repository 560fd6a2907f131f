"""Measures the evidence of `citations --verify`: scripts/isolated python benchmarks/evidence.py CLAIMS.jsonl.gz

The file is a split of WiCE (github.com/ryokamoi/wice). Each claim's page is served on loopback, a paragraph for each
sentence. With --before SRC, the `src` folder of a commit that has no evidence, it also compares CPU times.
"""

import argparse
import gzip
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from html import escape
from pathlib import Path

import link_harvest
from link_harvest.model.citations import Evidence

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from support.pdf import pdf
from support.server import Reply, Site

WORDS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
NUMBER = re.compile(rf"(?<![\w.,])\d+(?:[.,]\d+)*|\b(?:{'|'.join(WORDS)})\b")


def page(sentences: list[str]) -> str:
    return "<!doctype html><title>Source</title><main>" + "".join(f"<p>{escape(each)}</p>" for each in sentences)


def report(claims: list[tuple[str, str]]) -> str:
    """Each is a claim and a URL. A short list item is one claim, even if it has two sentences."""
    items = (f'<li>{escape(claim)} (<a href="{url}">source</a>)' for claim, url in claims)
    return f"<!doctype html><main><ul>{''.join(items)}</ul></main>"


def evidence(site: Site, claims: list[tuple[str, int]]) -> list[Evidence]:
    """Each is a claim and the number of its page, and is a report of its own, so that no two cite together."""
    reports = [(report([(claim, f"{site.url}/{number}")]), None) for claim, number in claims]
    results = link_harvest.citations_many(reports, verify=True, policy="default", allow_host="127.0.0.1")
    return [result.citations[0].evidence[0] for result in results]


def altered_number(claim: str, chance: random.Random) -> str | None:
    """Changes one digit or number word. The source may have the new number elsewhere."""
    if not (numbers := list(NUMBER.finditer(claim))):
        return None
    found = chance.choice(numbers)
    if found[0] in WORDS:
        new = chance.choice([word for word in WORDS if word != found[0]])
    else:
        at = chance.choice([at for at, each in enumerate(found[0]) if each.isdigit()][-2:])
        new = found[0][:at] + chance.choice([each for each in "123456789" if each != found[0][at]]) + found[0][at + 1 :]
    return claim[: found.start()] + new + claim[found.end() :]


def altered_quotation(claim: str, chance: random.Random, vocabulary: list[str]) -> str | None:
    """Puts a word of another claim in the place of a quoted one."""
    quoted = (re.compile(r"[A-Za-z]{3,}").finditer(claim, *each.span()) for each in re.finditer(r'"[^"]+"', claim))
    if not (words := [word for each in quoted for word in each]):
        return None
    found = chance.choice(words)
    new = chance.choice([word for word in vocabulary if word != found[0].lower()])
    return claim[: found.start()] + (new.title() if found[0][0].isupper() else new) + claim[found.end() :]


def share(flags: list[bool]) -> str:
    return f"{sum(flags) / len(flags):.1%} of {len(flags)}"


def measure_accuracy(site: Site, rows: list[dict], numbers: range) -> dict[str, str]:
    found = dict(zip(numbers, evidence(site, [(rows[n]["claim"], n) for n in numbers]), strict=True))
    supported = [n for n in numbers if rows[n]["label"] == "supported"]

    def has_marked_sentence(n: int) -> bool:
        marked = (rows[n]["evidence"][index] for group in rows[n]["supporting_sentences"] for index in group)
        return any(" ".join(sentence.split()) in (found[n].passage or "") for sentence in marked if sentence.strip())

    chance = random.Random(1)
    vocabulary = sorted({word for row in rows for word in re.findall(r"\b[a-z]{4,}\b", row["claim"])})
    changes = {
        "number": lambda claim: altered_number(claim, chance),
        "quoted word": lambda claim: altered_quotation(claim, chance, vocabulary),
    }
    claims = {
        name: [(new, n) for n in supported * 5 if (new := change(rows[n]["claim"]))] for name, change in changes.items()
    }
    altered = {name: evidence(site, each) for name, each in claims.items()}
    altered["number or quoted word"] = [*altered["number"], *altered["quoted word"]]

    def is_new(claim: str, n: int) -> bool:
        known = NUMBER.findall(" ".join([rows[n]["claim"], *rows[n]["evidence"]]).lower())
        return not set(NUMBER.findall(claim)) <= set(known)

    pairs = zip(claims["number"], altered["number"], strict=True)
    altered["number that is nowhere on the page"] = [result for claim, result in pairs if is_new(*claim)]
    swapped = evidence(site, [(rows[n]["claim"], (n + 100) % len(rows)) for n in numbers])
    return {
        "The passage holds a whole marked sentence": share(
            [has_marked_sentence(n) for n in numbers if rows[n]["label"] != "not_supported"]
        ),
        "Supported, and not `matched`": share([found[n].status != "matched" for n in supported]),
        "Others, `mismatch` or `unrelated`": share([found[n].is_doubtful for n in numbers if n not in supported]),
        **{
            f"An altered {name} is `mismatch`": share([each.status == "mismatch" for each in results])
            for name, results in altered.items()
        },
        "Another claim's page is `unrelated`": share([each.status == "unrelated" for each in swapped]),
    }


def cpu_seconds(file: Path, source: str | None) -> float:
    command = [sys.executable, "-m", "link_harvest", "citations", file, "--verify", "--policy", "default"]
    environment = os.environ | ({"PYTHONPATH": source} if source else {})
    process = subprocess.Popen([*command, "--allow-host", "127.0.0.1"], stdout=subprocess.DEVNULL, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("The command failed.")
    return usage.ru_utime + usage.ru_stime


def measure_cost(site: Site, rows: list[dict], before: str, pages: Path | None) -> None:
    for number, row in enumerate(rows[:20]):
        words = " ".join(row["evidence"]).encode("ascii", "ignore").decode()
        lines = [(words * 40)[at : at + 80] for at in range(0, 40_000, 80)]
        body = pdf(*(lines[at : at + 50] for at in range(0, len(lines), 50)))
        site.routes[f"/{number}.pdf"] = Reply(body, type="application/pdf")
    jobs = {"20 pages": (20, ""), f"{len(rows)} pages": (len(rows), ""), "20 PDFs of 10 pages": (20, ".pdf")}
    if pages:
        files = sorted(pages.rglob("*.html.gz"))[: len(rows)]
        site.routes |= {f"/{n}.html": Reply(gzip.decompress(file.read_bytes())) for n, file in enumerate(files)}
        jobs[f"{len(files)} real pages"] = len(files), ".html"
    for name, (count, ending) in jobs.items():
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "report.html")
            file.write_text(report([(rows[n]["claim"], f"{site.url}/{n}{ending}") for n in range(count)]), "utf-8")
            times = [(cpu_seconds(file, before), cpu_seconds(file, None)) for _ in range(5)]
        old, new = map(statistics.median, zip(*times, strict=True))
        print(f"{name}: {old:.2f} s of CPU before, {new:.2f} s with evidence, {new / old - 1:+.0%}")


def measure_growth(site: Site, rows: list[dict]) -> None:
    text = page([sentence for row in rows for sentence in row["evidence"]]).encode() * 4
    for mebibytes in (1, 2, 4, 8):
        site.routes["/large"] = Reply(text[: mebibytes << 20])
        cited = report([(row["claim"], f"{site.url}/large") for row in rows[:20]])
        started = time.process_time()
        link_harvest.citations(cited, verify=True, policy="default", allow_host="127.0.0.1", workers=1)
        print(f"20 claims in a source of {mebibytes} MiB: {time.process_time() - started:.2f} s of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("claims", type=Path)
    parser.add_argument("--before", metavar="SRC")
    parser.add_argument("--pages", type=Path, help="a folder of *.html.gz, to time whole web pages as sources too")
    parser.add_argument("--even-only", action="store_true", help="score only the claims that are for development")
    args = parser.parse_args()
    rows = [json.loads(line) for line in gzip.decompress(args.claims.read_bytes()).splitlines()]
    site = Site({f"/{number}": page(row["evidence"]) for number, row in enumerate(rows)})
    parts = {"Even rows": range(0, len(rows), 2), "Odd rows": range(1, len(rows), 2), "All": range(len(rows))}
    for part, numbers in list(parts.items())[: 1 if args.even_only else None]:
        print(part, *(f"{name}: {value}" for name, value in measure_accuracy(site, rows, numbers).items()), sep="\n  ")
    if args.before:
        measure_cost(site, rows, args.before, args.pages)
    if not args.even_only:
        measure_growth(site, rows)
    site.close()


if __name__ == "__main__":
    main()
