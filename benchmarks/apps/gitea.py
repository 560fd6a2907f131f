"""Gitea on SQLite with one repository: three files, four commits and three issues."""

import base64
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from wordpress import free_port, server

from .hosting import FRAGMENT, PASSWORD, USER, Application, Fault, Known, Site, Visitor, call, prose, proxy_rules

REPOSITORY = f"/{USER}/tide"

_SETTINGS = """RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
DOMAIN = 127.0.0.1
ROOT_URL = {url}/
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[log]
LEVEL = Warn
"""
# Each {} is a paragraph.
_README = """# Tide

{}

Go to [usage](#usage), [the licence](#licence) or [tuning](#fine-tuning). There is [a guide](docs/guide.md).

![The gauge](docs/gauge-photo.png)

## Usage

{}

Read [how to contribute](CONTRIBUTING.md).

## Licence

{}
"""
_GUIDE = """# Guide

{}

First read about [usage](../README.md#usage).

## Calibration

{}

The offsets are in [the table](offset-table.csv).
"""
_CODE = 'def height(reading, datum):\n    """Returns the height above the datum."""\n    return reading - datum\n'
# In a comment, Gitea takes `/` for the repository, so these links are whole URLs. Each copy puts in its own origin.
_ORIGIN = "http://origin.invalid"
_ISSUES = {
    "The gauge drifts in cold weather": f"The [usage]({_ORIGIN}{REPOSITORY}#usage) does not mention it.",
    "Heights are rounded twice": "This may be the cause of #1.",
    "Publish the readings": f"The plan is in [the old tracker]({_ORIGIN}{REPOSITORY}/issues/9041).",
}


class Gitea(Application):
    name = "gitea"
    bound = 1500
    private = "/notifications"
    pages = (
        REPOSITORY,
        *(f"{REPOSITORY}/src/branch/main/{path}" for path in ("README.md", "docs", "docs/guide.md", "tide.py")),
        f"{REPOSITORY}/commits/branch/main",
        f"{REPOSITORY}/issues",
        *(f"{REPOSITORY}/issues/{number}" for number in range(1, len(_ISSUES) + 1)),
    )
    faults = (
        Fault("dead link in the README", "CONTRIBUTING.md"),
        Fault("dead image in the README", "gauge-photo.png"),
        Fault("missing fragment in the README", "fine-tuning", FRAGMENT),
        Fault("dead link in docs/guide.md", "offset-table.csv"),
        Fault("dead link in a comment on the last issue", "/issues/9041"),
    )
    known = (
        Known(
            rf"missing-fragment 200 {REPOSITORY}/activity[/\w]*#(closed-issues|(merged|proposed)-pull-requests)$",
            "The activity page links to the sections that it leaves out when they are empty.",
        ),
        Known(rf"broken 404 {REPOSITORY}/blame/commit/\w+/$", "A hidden menu by the README names no file to blame."),
        Known(rf"broken 404 {REPOSITORY}/_edit//", "At a commit, the link to edit the README names no branch."),
    )

    def install(self) -> None:
        if not (self.programs / "bin/gitea").exists():
            call("micromamba", "create", "--yes", "--prefix", self.programs, "--channel", "conda-forge", "gitea=1.25")

    def seed(self, site: Site) -> None:
        with self.run(site):
            account = ["--username", USER, "--password", PASSWORD, "--email", f"{USER}@example.com"]
            call(*self._command(site), "admin", "user", "create", *account, "--must-change-password=false")
            _fill(Visitor(site))
            # The dashboard and the search are fed by queues.
            call(*self._command(site), "manager", "flush-queues")

    @contextmanager
    def run(self, site: Site) -> Iterator[None]:
        port, home = free_port(), site.folder / "gitea"
        home.mkdir(exist_ok=True)
        (home / "app.ini").write_text(_SETTINGS.format(port=port, url=site.url))
        if (file := home / "data/gitea.db").exists():
            with closing(sqlite3.connect(file)) as database, database:
                database.execute("UPDATE comment SET content = replace(content, ?, ?)", (_ORIGIN, site.url))
        if _real_user() == 0:
            site.folder.chmod(0o755)
            call("chown", "-R", "nobody:nogroup", home)
        with server([*self._command(site), "web"], port, site.folder / "gitea.log"), site.front(proxy_rules(port)):
            yield

    def sign_in(self, site: Site, visitor: Visitor) -> None:
        visitor.submit("/user/login", user_name=USER, password=PASSWORD)

    def _command(self, site: Site) -> list[object]:
        home = site.folder / "gitea"
        environment = ["env", "-i", f"HOME={home}", "USER=git", f"PATH={self.programs / 'bin'}:{os.defpath}"]
        return [*_unprivileged(), *environment, "gitea", "--work-path", home, "--config", home / "app.ini"]


def _real_user() -> int:
    """scripts/isolated makes an ordinary user look like root; this is the id outside it."""
    return os.geteuid() or int(Path("/proc/self/uid_map").read_text().split()[1])


def _unprivileged() -> list[str]:
    """Gitea does not run as root. Returns the start of a command that runs it as an ordinary user."""
    if os.geteuid():
        return []
    if user := _real_user():
        return ["unshare", f"--map-user={user}", f"--map-group={user}"]
    return ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]


def _fill(visitor: Visitor) -> None:
    def api(method: str, path: str, **fields: object) -> dict:
        headers = {"Authorization": f"Basic {_base64(f'{USER}:{PASSWORD}')}", "Content-Type": "application/json"}
        return json.loads(visitor.open(f"/api/v1{path}", json.dumps(fields).encode(), method=method, headers=headers))

    paragraphs = prose()
    readme, guide = (text.format(*(next(paragraphs) for _ in range(3))) for text in (_README, _GUIDE))
    api("POST", "/user/repos", name="tide", description="Reads a tide gauge", default_branch="main")
    # All files are in the first commit, so that no old commit has a dead link that the newest lacks.
    files = {"README.md": readme, "docs/guide.md": guide, "tide.py": _CODE}
    creations = [{"operation": "create", "path": path, "content": _base64(text)} for path, text in files.items()]
    first = api("POST", f"/repos{REPOSITORY}/contents", files=creations, message="Read the gauge")
    blobs = {file["path"]: file["sha"] for file in first["files"]}
    for path, text, message in (
        ("tide.py", _CODE.replace("reading - datum", "round(reading - datum, 2)"), "Round to centimetres"),
        ("docs/guide.md", f"{guide}\n{next(paragraphs)}\n", "Explain the offsets"),
        ("README.md", f"{readme}\n{next(paragraphs)}\n", "Say more about the licence"),
    ):
        api("PUT", f"/repos{REPOSITORY}/contents/{path}", content=_base64(text), message=message, sha=blobs[path])
    for title, comment in _ISSUES.items():
        issue = api("POST", f"/repos{REPOSITORY}/issues", title=title, body=next(paragraphs))
        # The dashboard shows how a comment starts, and the link is to be on the issue's page alone.
        text = f"{next(paragraphs)} {next(paragraphs)} {next(paragraphs)}\n\n{comment}"
        api("POST", f"/repos{REPOSITORY}/issues/{issue['number']}/comments", body=text)


def _base64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()
