"""Records a run in the `--cache` file, and applies `--grace` to the failures of other hosts."""

from datetime import datetime

from msgspec.structs import replace

from link_harvest import urls
from link_harvest.audit.destinations import ResponseClassifier
from link_harvest.model.findings import SiteFinding
from link_harvest.model.outcomes import GONE_STATUSES, Outcome
from link_harvest.options.caching import parse_duration
from link_harvest.store.cache import LinkCache
from link_harvest.store.reader import RunReader


class History:
    """Knows since when each URL that ends on another host has been broken. Making one records the run."""

    def __init__(self, cache: LinkCache, run: RunReader, grace: str | None) -> None:
        self._cache = cache
        self._grace = grace
        self._time = run.end.time if run.end else run.header.started
        classifier = ResponseClassifier(run)
        self._urls: dict[str, str] = {}  # as requested, by key
        states = []
        for target in run.targets():
            if target.outcome.skipped != "external" and classifier.ends_on_other_host(target):
                self._urls[target.key] = target.url
                if _was_requested(target.outcome):
                    states.append((target.url, classifier.assess(target).state))
        cache.record(states, self._time)

    def apply(self, finding: SiteFinding) -> SiteFinding:
        """Returns the finding with its URL's history, and as a warning if it is within the grace period."""
        url = self._urls.get(urls.without_fragment(finding.url))
        if url and finding.kind in ("missing-fragment", "wrong-type"):
            self._cache.forget_result(url)  # the response was good, but may have been mended by the next run
        if url is None or finding.kind not in ("broken", "soft-404", "blocked", "redirect-loop"):
            return finding
        failing_since, last_ok = self._cache.history(url)
        finding = replace(finding, failing_since=failing_since, last_ok=last_ok)
        if finding.kind not in ("broken", "soft-404") or self._grace is None:
            return finding
        if last_ok is None and (finding.status in GONE_STATUSES or finding.error == "dns"):
            return replace(finding, message=f"{finding.message} It has never worked.")
        since = datetime.fromisoformat(failing_since or self._time)
        message = f"{finding.message} Failing since {since:%Y-%m-%d}"
        if datetime.fromisoformat(self._time) - since >= parse_duration(self._grace):
            return replace(finding, message=f"{message}.")
        return replace(finding, severity="warning", message=f"{message}, within the grace period of {self._grace}.")


def _was_requested(outcome: Outcome) -> bool:
    """A run that did not request a URL says nothing about it: it neither ends nor begins a series of failures."""
    return not (outcome.skipped or outcome.cached or outcome.code == "not-requested")
