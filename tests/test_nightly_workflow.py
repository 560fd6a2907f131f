"""The last step of the docs' nightly workflow, against a stand-in for `gh`."""

import os
import subprocess

import pytest
import yaml
from markdown_it import MarkdownIt

from support.command import ROOT


@pytest.mark.parametrize(
    ("status", "open_issue", "calls"),
    [
        ("0", "", []),
        ("0", "7", ["issue close 7"]),
        ("3", "", ["label create broken-links", "issue create --title"]),
        ("3", "7", ["issue edit 7"]),
        ("", "7", None),
    ],
)
def test_one_issue_follows_the_check(status, open_issue, calls):
    tokens = MarkdownIt().parse((ROOT / "docs/guides/check-documentation.md").read_text())
    (workflow,) = (yaml.safe_load(token.content) for token in tokens if "cron:" in token.content)
    gh = f'gh() {{ if [ "$2" = list ]; then echo {open_issue}; else echo "$1 $2 $3"; fi; }}\n'
    script = gh + workflow["jobs"]["links"]["steps"][-1]["run"]
    environment = os.environ | {"STATUS": status, "REPORT": "report.md"}
    done = subprocess.run(["bash", "-ec", script], env=environment, capture_output=True, text=True, check=False)
    assert (done.stdout.splitlines() if done.returncode == 0 else None) == calls
