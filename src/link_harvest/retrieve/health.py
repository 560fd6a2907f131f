"""Defines the health of one host: four states, and pure transitions between them.

up ── requests fail ──► probing ── the probe fails ──► paused ── too long ──► stopped
▲───────── a probe works ──┴─────────────────────────────┘
"""

from typing import Literal, Self

import msgspec
from msgspec.structs import replace

from link_harvest.assess.assessment import assess_response
from link_harvest.retrieve.response import Response

MAX_OUTAGE_SECONDS = 75
MAX_PAUSED_SECONDS = 600  # all the outages of a run together
_FAILURES_IN_A_ROW = 4
_MIN_HUNG_URLS = 5


class HostHealth(msgspec.Struct, frozen=True):
    """The site is waited for through an outage. Another host is only given up once it hangs."""

    is_site: bool
    state: Literal["up", "probing", "paused", "stopped"] = "up"
    failures: int = 0  # in a row
    outages: int = 0
    probing_since: float = 0
    paused_seconds: float = 0  # in the outages that are over
    has_recovered: bool = False  # a request failed and then worked, so one failure proves little here
    hung_urls: frozenset[str] = frozenset()  # timed out since the last response to any but a probe
    hung_since: float = 0

    def is_failure(self, response: Response) -> bool:
        return assess_response(response).is_server_failure if self.is_site else response.error == "timeout"

    @property
    def patience(self) -> float:
        """The seconds for which an outage that begins now is waited out."""
        return max(0, min(MAX_OUTAGE_SECONDS, MAX_PAUSED_SECONDS - self.paused_seconds))

    def after_attempt(self, response: Response, now: float, *, had_failed: bool) -> Self:
        """`had_failed`: an earlier attempt at the same URL did."""
        if not self.is_failure(response):
            is_news = self.failures or self.hung_urls or had_failed
            return (
                replace(self, failures=0, hung_urls=frozenset(), has_recovered=self.has_recovered or had_failed)
                if is_news
                else self
            )
        failed = replace(self, failures=self.failures + 1, hung_urls=frozenset())
        if not self.is_site:
            return failed.probing(now) if failed.failures >= _MIN_HUNG_URLS else failed
        if response.error != "timeout":
            return failed.probing(now) if failed.failures >= _FAILURES_IN_A_ROW else failed
        hung = self.hung_urls | {response.url} if len(self.hung_urls) < _MIN_HUNG_URLS else self.hung_urls
        failed = replace(failed, hung_urls=hung, hung_since=self.hung_since if self.hung_urls else now)
        # A server may hang on everything new while a cache still serves the probe.
        is_hung = len(hung) >= _MIN_HUNG_URLS and now - failed.hung_since >= MAX_OUTAGE_SECONDS
        return failed.stopped() if is_hung else failed.probing(now)  # a timeout has cost more than the probe will

    def probing(self, now: float) -> Self:
        return replace(self, state="probing", probing_since=now) if self.state == "up" else self

    def after_probe(self, now: float, *, has_worked: bool) -> Self:
        waited = now - self.probing_since
        match self.state:
            case "probing" if has_worked or not (self.is_site or self.failures):
                return replace(self, state="up", failures=0)
            case "probing":
                return replace(self, state="paused", outages=self.outages + 1) if self.is_site else self.stopped()
            case "paused" if has_worked:
                back = replace(self, state="up", failures=0, hung_urls=frozenset(), has_recovered=True)
                return replace(back, paused_seconds=self.paused_seconds + waited)
            case "paused" if waited >= self.patience:
                return self.stopped()
        return self

    def stopped(self) -> Self:
        return replace(self, state="stopped")
