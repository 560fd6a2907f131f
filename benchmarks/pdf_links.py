"""Measures the PDF reader on real files: python benchmarks/pdf_links.py FILE...

It prints the command's CPU time and memory, and how well URLs are found in plain text. A file's own annotations are
the reference for that: they are removed, and each URL that was spelled out under one must be found again.
"""

import os
import subprocess
import sys
from pathlib import Path

from link_harvest.limits import MAX_PAGE_LINKS
from link_harvest.page.pdf.lines import read_lines
from link_harvest.page.pdf.paragraphs import paragraphs_of

# With no worker process, all of the cost is counted.
COMMAND = (sys.executable, "-m", "link_harvest", "extract", "--workers", "1", "--output", "jsonl")


def cost(file: str) -> str:
    process = subprocess.Popen([*COMMAND, file], stdout=subprocess.PIPE)
    records = sum(1 for _ in process.stdout)
    usage = os.wait4(process.pid, 0)[2]
    return f"{records:,} records, {usage.ru_utime + usage.ru_stime:.1f} s of CPU, {usage.ru_maxrss / 1024:.0f} MiB"


def urls_in_text(file: str) -> str:
    pdf = read_lines(Path(file).read_bytes(), MAX_PAGE_LINKS)
    links = [(span.target, each.text[span.start : span.end]) for each in paragraphs_of(pdf) for span in each.spans]
    known = {target for target, _ in links}
    annotated = {span.target for page in pdf.pages for line in page.lines for span in line.spans}
    annotated = {target for target in annotated if str(target).startswith(("http://", "https://"))}
    spelled_out = {target for target, anchor in links if target in annotated and anchor.replace(" ", "") == target}
    for page in pdf.pages:
        for line in page.lines:
            line.spans = [span for span in line.spans if not isinstance(span.target, str)]
    found = {span.target for each in paragraphs_of(pdf) for span in each.spans}
    return (
        f"{len(pdf.pages):,} pages; {len(spelled_out & found)} of {len(spelled_out)} URLs found in plain text, "
        f"{len(found - known)} wrong"
    )


if __name__ == "__main__":
    costs = [cost(file) for file in sys.argv[1:]]  # first, since a child's peak memory starts at its parent's
    for file, measured in zip(sys.argv[1:], costs, strict=True):
        print(f"{Path(file).name}: {measured}; {urls_in_text(file)}")
