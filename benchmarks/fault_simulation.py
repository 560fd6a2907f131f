"""Runs the fault simulation of the tests on many seeds, with real kills, and counts how the trials ended."""

import argparse
import json
import os
import shutil
import sys
import tempfile
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support import faults


def run_seed(seed, replay=None):
    faults.lose_patience()
    with tempfile.TemporaryDirectory() as folder:
        try:
            return faults.trial(seed, Path(folder), faults.kill_a_process, replay)
        except AssertionError:
            record = shutil.copy(Path(folder, f"{seed}.json"), tempfile.mkdtemp(prefix="faults-"))
            print(f"Seed {seed} failed. To repeat it: --replay {record}\n{traceback.format_exc()}", flush=True)
            return "WRONG"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, default=500)
    parser.add_argument("--jobs", type=int, default=4, help="trials at once; they mostly wait")
    parser.add_argument("--replay", type=Path, metavar="SEED.json", help="repeat the trial that left this record")
    arguments = parser.parse_args()
    os.environ["SOURCE_DATE_EPOCH"] = "1767225600"
    if arguments.replay:
        print(ending := run_seed(int(arguments.replay.stem), json.loads(arguments.replay.read_text())))
        return ending == "WRONG"
    with ProcessPoolExecutor(arguments.jobs) as pool:
        endings = Counter(pool.map(run_seed, range(arguments.first, arguments.first + arguments.seeds)))
    for ending, count in endings.most_common():
        print(f"{count:5}  {ending}")
    return "WRONG" in endings


if __name__ == "__main__":
    sys.exit(main())
