"""Defines a policy, and applies a list of them to a page's links."""

from collections.abc import Callable, Sequence

import msgspec

from link_harvest import urls
from link_harvest.model.records import LinkRecord, Occurrence, Rejection

# Given an occurrence and its page's URL, whether to reject it. Picklable, since policies travel to workers.
Predicate = Callable[[Occurrence, str | None], bool]


class Policy(msgspec.Struct, frozen=True):
    name: str
    rules: tuple[tuple[str, Predicate], ...] = ()  # each reason with its rejects, in order
    drop_params: tuple[str, ...] = ()


class Policies:
    """A list of policies, of which the first to reject a link gives its rejection."""

    def __init__(self, policies: Sequence[Policy]) -> None:
        self._rules = [
            (rejects, Rejection(policy.name, reason)) for policy in policies for reason, rejects in policy.rules
        ]
        self.drop_params = tuple(dict.fromkeys(glob for policy in policies for glob in policy.drop_params))

    def records(
        self, occurrences: list[Occurrence], source_url: str | None, observed_at: str, own_url: str | None = None
    ) -> list[LinkRecord]:
        """Makes the records. `own_url` is the URL that the page declares, used if it was not read from the web."""
        page_url = source_url if source_url and source_url.startswith(urls.WEB_SCHEMES) else own_url
        records = []
        for occurrence in occurrences:
            found = None
            if not occurrence.syntax:
                for rejects, rejection in self._rules:
                    if rejects(occurrence, page_url):
                        found = rejection
                        break
            records.append(occurrence.record(source_url, observed_at, found))
        return records
