"""A real Playwright server on loopback."""

import os
import secrets
import subprocess
import sys
import tempfile
from contextlib import suppress

import psutil


class BrowserServer:
    """Its `url` ends in a `token`, and its `name` is the URL without that."""

    def __init__(self, *, unsafe=True, env=None):
        self.token = secrets.token_hex()
        flags = ["--host", "127.0.0.1", "--path", f"/{self.token}", *["--unsafe"] * unsafe]
        self._temporary = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)  # a killed one leaves its profile
        # It ends when its input does, and so with this process.
        self._process = subprocess.Popen(
            [sys.executable, "-m", "playwright", "run-server", *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"TMPDIR": self._temporary.name} | (env or {}),
        )
        self.url = self._process.stdout.readline().split()[-1]
        self.name = self.url.removesuffix(f"/{self.token}")

    def processes(self):
        """The server and its browsers."""
        return psutil.Process(self._process.pid).children(recursive=True) if self._process.poll() is None else []

    def signal(self, number):
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.communicate()
        self._temporary.cleanup()
