import json
import os
import subprocess
import sys

from support.command import ROOT


def test_a_dask_cluster_gives_the_same_bytes_also_when_a_worker_is_killed(tmp_path):
    trial = subprocess.run(
        [sys.executable, ROOT / "scripts/isolated", sys.executable, "-m", "support.cluster_trial"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT / "tests")},
        capture_output=True,
        text=True,
        timeout=400,
        check=False,
    )
    assert trial.returncode == 0, trial.stderr
    facts = json.loads((tmp_path / "facts.json").read_text())
    here, on_cluster = facts["extracted"]
    assert (here.count("\n"), on_cluster) == (2 * 121 * 9, here)
    here, on_cluster, with_a_death = facts["crawled"]
    assert here == on_cluster == with_a_death
    assert json.loads(here)["count"] > 1000
    assert facts["busy"] == [True, True]
    assert facts["deadly"] == "ParserCrashedError"
    assert "No Dask scheduler responds" in facts["absent"]
