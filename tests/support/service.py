"""`link-harvest serve`, run as an operator runs it."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import httpx
import psutil

from support.command import COMMAND

# Backtracks for ever on a URL of this site that ends in many letters.
ENDLESS_PATTERN = r"(a+)+b"
MANY_LETTERS = "/" + "a" * 60


def plain_environment():
    kept = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    kept = {name: value for name, value in kept.items() if name not in ("LINK_HARVEST_TOKEN", "LINK_HARVEST_AUTH")}
    return kept | {"SOURCE_DATE_EPOCH": "1767225600"}


def eventually(condition, seconds=60):
    end = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.02)
    return value


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Service(httpx.Client):
    def __init__(self, *flags, env=None, cwd=None):
        # Not under pytest's folder: Chromium puts a socket there, whose path must be short.
        self._temporary = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.folder = Path(self._temporary.name)
        self.process = subprocess.Popen(
            [*COMMAND, "serve", "--port", "0", *map(str, flags)],
            stderr=subprocess.PIPE,
            env=plain_environment() | {"TMPDIR": str(self.folder)} | (env or {}),
            cwd=cwd,
            text=True,
        )
        first = self.process.stderr.readline()
        assert first.startswith("Listening on "), first
        super().__init__(base_url=first.split()[-1], timeout=120, trust_env=False)

    def result(self, command, **body):
        return self.post(f"/v1/{command}?wait=true", json=body)

    def submit(self, command, **body):
        answer = self.post(f"/v1/{command}", json=body)
        assert answer.status_code == 202, answer.text
        return answer.headers["location"]

    def ended(self, job):
        eventually(lambda: self.get(job).json()["state"] not in ("queued", "running"))
        return self.get(job).json()

    def workers(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def stop(self):
        self.process.terminate()
        self.close()
        log = self.process.communicate(timeout=60)[1]
        self._temporary.cleanup()
        assert "Traceback" not in log, log


def error_of(answer):
    """The status and the code, from an answer that has the one shape of errors."""
    assert answer.headers["content-type"] == "application/json"
    (error,) = answer.json().values()
    assert list(answer.json()) == ["error"] and list(error) == ["code", "message"]
    return answer.status_code, error["code"]
