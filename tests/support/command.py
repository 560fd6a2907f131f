"""The command, run as a user runs it."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "link_harvest"]


@dataclass
class Result:
    status: int
    raw: bytes
    stderr: str

    @property
    def stdout(self):
        return self.raw.decode()

    @property
    def json(self):
        return json.loads(self.raw)


def cli(*arguments, stdin=b"", cwd=None, env=None):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        cwd=cwd,
        env=os.environ | (env or {}),
        timeout=180,
        check=False,
    )
    result = Result(done.returncode, done.stdout, done.stderr.decode())
    assert "Traceback" not in result.stderr, result.stderr
    assert "A fault in link-harvest" not in result.stderr, result.stderr
    return result


def write_tree(folder, files):
    """Makes the files, given as {relative path: text or bytes}, and returns the folder."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
