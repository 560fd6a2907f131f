"""A seeded fault simulation: checks a generated site through a server that misbehaves at random moments."""

import difflib
import json
import random
import socket
import struct
import subprocess
import sys
import threading
import time
from contextlib import suppress

import link_harvest
from link_harvest.retrieve import health, monitor
from support.checking import printed
from support.server import Reply, Site, links, redirect
from support.traps import TRAPS, growing_pager, repeating, serving

SIGN_IN_FORM = "<title>Anmelden</title><form><input name=n><input type=password></form><a href=/vergessen>?</a>"
CHALLENGE = Reply("<title>Just a moment...</title><p>Checking your browser", 403)
WALLS = {
    "redirect": lambda request: SIGN_IN_FORM if "/tor" in request.path else redirect(f"/tor?z={request.path}", 302),
    "form": lambda request: SIGN_IN_FORM,
    "401": lambda request: Reply(status=401),
    "challenge": lambda request: CHALLENGE,
}
FAULTS = ("outage", "resets", "429s", "502s", "slow", "hang", "expiry", "lasting outage")
# Our patience, cut to the length of these outages.
IMPATIENT = ((health, "MAX_OUTAGE_SECONDS", 1), (monitor, "FIRST_PROBE_DELAY_SECONDS", 0.05))
TIMEOUT_MS = 1000
_TRAPS = (growing_pager, repeating)


def lose_patience(assign=setattr):
    for setting in IMPATIENT:
        assign(*setting)


def reset(request):
    request.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    request.connection.close()


def generated_routes(chance, url):
    """Returns a site with dead links and images, a missing fragment, redirects, a 500, a private corner and traps."""
    pages = [f"/{chance.choice('abc')}/{number}" for number in range(chance.randint(15, 40))]
    others = ["/error", "/account", "/moved", f"{pages[1]}#nowhere", *(f"/gone-{number}" for number in range(5))]
    others += [TRAPS[trap][0] for trap in _TRAPS] * chance.randint(0, 1)
    routes = {
        path: f"<title>Page {path}</title><img src=/{chance.randrange(6)}.png alt=x>"
        + links(*chance.sample(pages, 3), *chance.sample(others, chance.randint(0, 1)))
        for path in ["/", *pages]
    }
    return routes | {
        **{f"/{number}.png": Reply(b"png", type="image/png") for number in range(5)},
        "/error": Reply(status=500),
        "/account": redirect("/login", 302),
        "/login": SIGN_IN_FORM,
        "/moved": redirect(pages[0]),
        "/sitemap.xml": Reply("\n".join(url + path for path in chance.sample(pages, 4)), type="text/plain"),
    }


class FaultySite(Site):
    """Injects each of `faults` from its own request number on. With none, it is healthy.

    Which request meets a fault depends on timing, so `fates` records it: for each path, what became of its requests.
    Given such a record to `replay`, the site treats each path's requests the same again, in whatever order they come.
    """

    def __init__(self, chance, replay=None):
        super().__init__(fallback=self._respond)
        self.pages = generated_routes(chance, self.url)
        self.faults = {}
        self.fates = {}
        self._replay = replay or {}
        self._wall = chance.choice(list(WALLS.values()))
        self._dice = random.Random(chance.random())  # its own, so that the trial's later choices are the seed's
        self._began = {}
        self._lock = threading.Lock()

    def _respond(self, request):
        fate = None
        with self._lock:
            if self.faults:
                earlier, recorded = self.fates.setdefault(request.path, []), self._replay.get(request.path)
                fate = recorded[min(len(earlier), len(recorded) - 1)] if recorded else self._draw()
                earlier.append(fate)
        if fate == "hang":
            self.closing.wait(1.5 * TIMEOUT_MS / 1000)
            return None
        if fate in ("reset", "wall"):
            return reset(request) if fate == "reset" else self._wall(request)
        if fate in (429, 502):
            return Reply(status=fate, headers={"Retry-After": 0} if fate == 429 else {})
        time.sleep(fate or 0)
        return self.pages.get(request.path) or serving(*_TRAPS)(request)

    def _draw(self):
        """Returns a fault's name, a status, or the seconds to wait before a healthy response."""
        roll, now = self._dice.random(), time.monotonic()
        begun = (name for name, first in self.faults.items() if len(self.seen) >= first)
        ages = {name: now - self._began.setdefault(name, now) for name in begun}
        if "lasting outage" in ages or ages.get("outage", 1) < 0.4 or ("resets" in ages and roll < 0.15):
            return "reset"
        if ages.get("hang", 1) < 0.3:
            return "hang"
        if "502s" in ages and roll > 0.85:
            return 502
        if "429s" in ages and 0.4 < roll < 0.55:
            return 429
        return "wall" if "expiry" in ages else round(roll**4 * 0.1, 3) * ("slow" in ages)


class _KilledError(Exception):
    pass


def abort_in_process(site, options, after):
    """Ends a run with no clean-up, which leaves its file as a kill would."""

    def progress(now):
        if len(site.seen) >= after:
            raise _KilledError

    with suppress(_KilledError, link_harvest.StartError):
        link_harvest.check(site.url, progress=progress, **options)


def kill_a_process(site, options, after):
    code = (
        f"import sys; sys.path[:] = {sys.path}; import link_harvest, support.faults; support.faults.lose_patience();"
        f"link_harvest.check({site.url!r}, **{options})"
    )
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and len(site.seen) < after:
            time.sleep(0.002)
        process.kill()


def errors_of(result):
    errors = (each for each in result.findings if each.severity == "error" and each.kind != "incomplete")
    return {(each.kind, each.url) for each in errors}


def assert_trustworthy(result, healthy):
    if result.coverage.complete:
        assert errors_of(result) == errors_of(healthy), errors_of(result) ^ errors_of(healthy)
    else:
        assert not result.ok
        assert errors_of(result) <= errors_of(healthy), errors_of(result) - errors_of(healthy)


def trial(seed, folder, kill=abort_in_process, replay=None):
    """Runs one seed, and returns how the faulty run ended: `exact`, or the causes of its gaps.

    It leaves the fate of each request in the folder, as SEED.json, which `replay` takes.
    """
    assert all(getattr(module, name) == value for module, name, value in IMPATIENT)
    chance = random.Random(seed)
    site = FaultySite(chance, replay)
    options = {"render": "never", "timeout_ms": TIMEOUT_MS, "log_level": "silent", "workers": 1}
    options |= {"header": ["Cookie: session=1"] * (seed % 4 > 0), "retries": chance.choice([0, 2, 2])}
    try:
        healthy = link_harvest.check(site.url, **options)
        assert healthy.coverage.complete
        requests = len(site.seen)
        site.seen.clear()
        # The first two requests are spared: a start URL that fails is an error, not a result.
        site.faults = {name: chance.randint(3, requests) for name in chance.sample(FAULTS, chance.randint(1, 3))}
        options |= {"run": str(folder / f"{seed}.db"), "resume": True, "concurrency": chance.choice([1, 4, 16])}
        if chance.random() < 0.4:
            kill(site, options, chance.randint(10, requests))
            with suppress(link_harvest.RunFileError):  # killed before it began
                assert_trustworthy(link_harvest.check(options["run"]), healthy)
        try:
            faulty = link_harvest.check(site.url, **options)
        except link_harvest.StartError:
            outcome = "start failed"
        else:
            assert_trustworthy(faulty, healthy)
            outcome = ", ".join(gap.cause for gap in faulty.coverage.gaps) or "exact"
        injected, site.faults = site.faults, {}
        expected, resumed = (
            printed(each, "json").splitlines() for each in (healthy, link_harvest.check(site.url, **options))
        )
        assert resumed == expected, "\n".join([f"{injected} {outcome}", *difflib.unified_diff(expected, resumed)])
    finally:
        (folder / f"{seed}.json").write_text(json.dumps(site.fates))
        site.close()
    return outcome
