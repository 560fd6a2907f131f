"""What a policy is made of."""

from collections.abc import Callable, Sequence

import msgspec

from link_harvest import urls
from link_harvest.model.records import LinkRecord, Occurrence, Rejection

# Given an occurrence and its page's web address, whether to reject it. Picklable, since policies travel to workers.
Test = Callable[[Occurrence, str | None], bool]


class Policy(msgspec.Struct, frozen=True):
    name: str
    rules: tuple[tuple[str, Test], ...] = ()  # each reason with its test, in order
    drop_params: tuple[str, ...] = ()


class Policies:
    def __init__(self, policies: Sequence[Policy]) -> None:
        self._rules = [(test, Rejection(policy.name, reason)) for policy in policies for reason, test in policy.rules]
        self.drop_params = tuple(dict.fromkeys(glob for policy in policies for glob in policy.drop_params))

    def records(
        self, occurrences: list[Occurrence], source_url: str | None, observed_at: str, own_url: str | None = None
    ) -> list[LinkRecord]:
        """`own_url` is the address that a page claims for itself, which counts if it was not read from the web."""
        address = source_url if source_url and source_url.startswith(urls.WEB_SCHEMES) else own_url
        records = []
        for occurrence in occurrences:
            verdict = None
            if not occurrence.syntax:
                for test, rejection in self._rules:
                    if test(occurrence, address):
                        verdict = rejection
                        break
            records.append(occurrence.record(source_url, observed_at, verdict))
        return records
