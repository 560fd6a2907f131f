"""Rehearses `check --fix` on random git histories, as the tests do on a few.

    PYTHONPATH=tests python benchmarks/histories.py SEEDS

It exits with 1 if an edit leads a link to another document, or under 95% of the plain moves are repaired.
"""

import sys
import tempfile
from collections import Counter
from contextlib import chdir

from support.histories import rehearse

total = Counter()
for seed in range(int(sys.argv[1])):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        counts = rehearse(seed)
    total += counts
    if counts["wrong"] or counts["repaired"] < counts["plain"]:
        print(f"Seed {seed}: {dict(counts)}")
print(f"{total['edits']} edits, {total['wrong']} wrong. {total['repaired']} of {total['plain']} plain moves repaired.")
sys.exit(total["wrong"] > 0 or total["repaired"] < 0.95 * total["plain"])
