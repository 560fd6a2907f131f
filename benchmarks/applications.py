"""Checks real web applications with the default flags, anonymous and signed in.

    python benchmarks/applications.py FOLDER check [NAME...] [--flags='--max-pages 150']
    python benchmarks/applications.py FOLDER serve NAME 'link-harvest check $URL --header "Cookie: $COOKIE"'

It is for Debian 12, with npm and micromamba. The first run installs and seeds the applications in FOLDER. They name
real hosts, so everything after the installation runs under scripts/isolated. `check` prints a table, keeps each report
and request log in FOLDER/results, and exits with 1 if a check misses what it must show.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from apps.datasette import Datasette
from apps.docsify import Docsify
from apps.gitea import Gitea
from apps.hosting import Application, Site, call
from apps.mediawiki import MediaWiki
from apps.wordpress import WordPress

APPLICATIONS = {each.name: each for each in (Datasette, MediaWiki, Gitea, WordPress, Docsify)}
ISOLATED = Path(__file__).resolve().parents[1] / "scripts/isolated"
DEBIAN = ("nginx-light", "postgresql-doc-15", "chromium")
# For an application with no bound of its own, this only says when to give up.
DEFAULT_BOUND = 1500
MOST_SECONDS = 1200


@dataclass
class Check:
    """One run of the product, as it and the server saw it."""

    url: str
    report: dict  # empty if it wrote none
    requests: int
    served: set[str]
    seconds: float
    stopped: bool
    refused: bool  # it could not read the start, and said so in place of a report

    @property
    def complete(self) -> bool:
        return bool(self.report) and self.report["coverage"]["complete"]

    @property
    def errors(self) -> list[str]:
        """Returns each as `KIND STATUS TARGET`."""
        return [
            f"{finding['kind']} {finding['status']} {unquote(finding['url'] or '').removeprefix(self.url)}"
            for finding in self.report.get("findings", ())
            if finding["severity"] == "error" and finding["kind"] != "incomplete"
        ]


class Rehearsal:
    def __init__(self, application: Application, results: Path, flags: list[str]) -> None:
        self.application, self.results, self.flags = application, results, flags
        self.misses: list[str] = []
        self.notes: list[str] = []

    def perform(self) -> None:
        self.visit("anonymous")
        if self.application.private:
            self.visit("signed in")
            self.visit_with_expired_session()

    def visit(self, visitor: str) -> None:
        application = self.application
        with application.fresh_copy() as site:
            cookie = application.cookie(site) if visitor == "signed in" else None
            check = self.check(site, visitor, "/", cookie)
            signed_out = cookie and not application.accepts(site, cookie)
        unread = [page for page in application.pages if page not in check.served]
        planted = {
            fault: [error for error in check.errors if fault.marker in error and error.split()[0] in fault.kinds]
            for fault in application.faults
        }
        unfound = [fault for fault, errors in planted.items() if not errors]
        others = [error for error in check.errors if not any(error in errors for errors in planted.values())]
        known = {fault: [error for error in others if re.match(fault.pattern, error)] for fault in application.known}
        unknown = [error for error in others if not any(error in errors for errors in known.values())]

        misses = [f"page not read: `{page}`" for page in unread]
        misses += [f"fault not found: {fault.description}" for fault in unfound]
        misses += [f"other error: `{error}`" for error in unknown]
        if check.stopped or not check.complete:
            misses.insert(0, "it had to be stopped" if check.stopped else "the check is incomplete")
        if application.bound and check.requests > application.bound:
            misses.insert(0, f"over {application.bound:,} requests")
        if signed_out:
            misses.insert(0, "the check ended its own session")
        self.notes += [
            f"{application.name}, {visitor}: {len(errors)} known, such as `{errors[0]}`. {fault.reason}"
            for fault, errors in known.items()
            if errors
        ]
        self.show(
            visitor,
            check,
            misses,
            f"{len(application.pages) - len(unread)} of {len(application.pages)}",
            f"{len(planted) - len(unfound)} of {len(planted)}",
            f"{len(unknown)}, and {len(others) - len(unknown)} known",
        )

    def visit_with_expired_session(self) -> None:
        with self.application.fresh_copy() as site:
            cookie = self.application.expired(site, self.application.cookie(site))
            check = self.check(site, "expired session", self.application.private, cookie)
        # A check that goes on from the sign-in page fails too, but only because of the planted faults.
        if check.refused:
            misses = []
        elif check.stopped or not check.report:
            misses = ["the check gave no verdict"]
        elif check.report["ok"]:
            misses = ["the check passes"]
        elif check.complete or check.report["coverage"]["stoppedBy"] == "max-pages":
            misses = ["the check fails, but does not notice the sign-in"]
        else:
            misses = []
        self.show("expired session", check, misses, "", "", "")

    def check(self, site: Site, visitor: str, start: str, cookie: str | None) -> Check:
        name = f"{self.application.name}-{visitor.replace(' ', '-')}"
        report, messages = self.results / f"{name}.json", self.results / f"{name}.stderr"
        command = [sys.executable, "-m", "link_harvest", "check", site.url + start, "--output", "json", *self.flags]
        command += ["--header", f"Cookie: {cookie}"] if cookie else []
        most_requests = 3 * (self.application.bound or DEFAULT_BOUND)
        site.forget_requests()
        began, stopped = time.monotonic(), False
        with (
            report.open("w") as output,
            messages.open("w") as errors,
            subprocess.Popen(command, stdout=output, stderr=errors) as process,
        ):
            while not stopped and process.poll() is None:
                time.sleep(0.1)
                stopped = site.request_count() > most_requests or time.monotonic() - began > MOST_SECONDS
            seconds = time.monotonic() - began
            if stopped:
                _interrupt(process)
        shutil.copy(site.log, self.results / f"{name}.requests")
        try:
            result = json.loads(report.read_text())
        except ValueError:
            result = {}
        refused = not result and process.returncode > 0 and "error: Cannot read" in messages.read_text()
        return Check(site.url, result, site.request_count(), site.served(), seconds, stopped, refused)

    def show(self, visitor: str, check: Check, misses: list[str], *cells: str) -> None:
        name = self.application.name
        self.misses += [f"{name}, {visitor}: {miss}" for miss in misses]
        verdict = "passes" if check.report.get("ok") else "fails" if check.complete else "incomplete"
        row = [name, visitor, f"{check.requests:,}", f"{check.seconds:.1f}", *cells]
        row += ["stopped" if check.stopped else "refused" if check.refused else verdict, "MISSED" if misses else "ok"]
        print(f"| {' | '.join(row)} |", flush=True)


def _interrupt(process: subprocess.Popen) -> None:
    """Ctrl-C first, after which the check still reports what it has."""
    process.send_signal(signal.SIGINT)
    with suppress(subprocess.TimeoutExpired):
        process.wait(60)
    process.kill()


def rehearse(applications: list[Application], results: Path, flags: list[str]) -> int:
    results.mkdir(parents=True, exist_ok=True)
    print("| Application | Visitor | Requests | Seconds | Pages read | Faults found | Other errors | Verdict | |")
    print("| --- | --- | ---: | ---: | --- | --- | --- | --- | --- |")
    rehearsals = [Rehearsal(application, results, flags) for application in applications]
    for rehearsal in rehearsals:
        rehearsal.perform()
    misses = [miss for rehearsal in rehearsals for miss in rehearsal.misses]
    notes = [note for rehearsal in rehearsals for note in rehearsal.notes]
    for title, lines in (("Missed", misses), ("The applications' own faults", notes)):
        if lines:
            print(f"\n{title}:\n", *(f"- {line}" for line in lines), sep="\n")
    return int(bool(misses))


def serve(application: Application, command: str) -> int:
    with application.fresh_copy() as site:
        variables = {"URL": site.url, "REQUESTS": str(site.log), "COOKIE": ""}
        if application.private:
            variables |= {"COOKIE": application.cookie(site), "PRIVATE": site.url + application.private}
            variables["EXPIRED"] = application.expired(site, variables["COOKIE"])
        site.forget_requests()
        status = subprocess.run(command, shell=True, env=os.environ | variables, check=False).returncode
        read = len(site.served() & set(application.pages))
        print(f"{site.request_count()} requests; {read} of {len(application.pages)} content pages", file=sys.stderr)
    return status


def install(applications: list[Application]) -> None:
    packages = [*DEBIAN, *(package for application in applications for package in application.debian)]
    if subprocess.run(["dpkg", "--status", *packages], capture_output=True, check=False).returncode:
        apt = [*(["sudo"] if os.geteuid() else []), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
        call(*apt, "update")
        call(*apt, "install", "--yes", "--no-install-recommends", *packages)
    for application in applications:
        application.install()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("folder", type=lambda text: Path(text).resolve(), metavar="FOLDER")
    modes = parser.add_subparsers(dest="mode", required=True)
    check = modes.add_parser("check", help="check the applications, and print the table")
    check.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(APPLICATIONS)} (default: all)")
    check.add_argument("--flags", type=shlex.split, default=[], help="more flags for each check")
    served = modes.add_parser("serve", help="run a shell command while one application is up")
    served.add_argument("names", nargs=1, metavar="NAME", help=", ".join(APPLICATIONS))
    served.add_argument(
        "command",
        help="it gets $URL, $COOKIE, $EXPIRED (an invalid cookie), $PRIVATE (a URL that needs the cookie) and "
        "$REQUESTS (the server's log)",
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(APPLICATIONS):
        parser.error(f"no application {', '.join(sorted(unknown))}; choose from {', '.join(APPLICATIONS)}")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    applications = [APPLICATIONS[name](arguments.folder) for name in arguments.names or APPLICATIONS]
    if not arguments.isolated:
        install(applications)
        os.execv(sys.executable, [sys.executable, ISOLATED, sys.executable, __file__, "--isolated", *sys.argv[1:]])
    os.environ["PATH"] += ":/usr/sbin"
    # The servers are in process groups of their own, so only an orderly exit ends them.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if arguments.mode == "serve":
        return serve(applications[0], arguments.command)
    return rehearse(applications, arguments.folder / "results", arguments.flags)


if __name__ == "__main__":
    sys.exit(main())
