"""The last step of the guide's workflow, with the real command and a stand-in for `gh`."""

import os
import subprocess
import sys
from pathlib import Path

import yaml
from markdown_it import MarkdownIt

from support.command import ROOT, write_tree
from support.watching import page


def test_an_issue_is_opened_on_a_night_with_changes(tmp_path):
    tokens = MarkdownIt().parse((ROOT / "docs/guides/watch-a-site.md").read_text())
    (workflow,) = (yaml.safe_load(token.content) for token in tokens if "cron:" in token.content)
    script = 'gh() { cat "$6"; }\n' + workflow["jobs"]["changes"]["steps"][-1]["run"]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def night(site):
        environment = os.environ | {"PATH": path, "SITE": site, "GITHUB_STEP_SUMMARY": "summary.md"}
        done = subprocess.run(["bash", "-ec", script], env=environment, cwd=tmp_path, capture_output=True, check=False)
        return done.returncode, b"`Spam`" in done.stdout

    write_tree(tmp_path, {"good/index.html": page("home"), "bad/index.html": page("home", title="Spam")})
    assert [night("good"), night("bad"), night("missing")] == [(0, False), (0, True), (1, False)]
