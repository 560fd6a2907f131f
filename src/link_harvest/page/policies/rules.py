"""Defines a policy, and applies a list of them to a page's links."""

from collections.abc import Callable, Sequence

import msgspec

from link_harvest import urls
from link_harvest.errors import UsageError
from link_harvest.model.records import LinkRecord, Occurrence, PolicyFunction, Rejection

# Given an occurrence and its page's URL, whether to reject it. Picklable, since policies travel to workers.
Predicate = Callable[[Occurrence, str | None], bool]

OUTSIDE_MAIN = "outside-main"  # the one reason that needs the main-text model, and that has a detail


class Policy(msgspec.Struct, frozen=True):
    """A named list of rules, or a user's function, that rejects records."""

    name: str
    rules: tuple[tuple[str, Predicate], ...] = ()  # each reason with its predicate, in order
    drop_params: tuple[str, ...] = ()
    function: PolicyFunction | None = None


class Policies:
    """A list of policies, of which the first to reject a link gives its rejection."""

    def __init__(self, policies: Sequence[Policy], internal_hosts: Sequence[str] = ()) -> None:
        self._policies = [
            (policy, [(rejects, Rejection(policy.name, reason)) for reason, rejects in policy.rules])
            for policy in policies
        ]
        self._internal_hosts = internal_hosts
        self.drop_params = tuple(dict.fromkeys(glob for policy in policies for glob in policy.drop_params))
        self.needs_main_text = any(reason == OUTSIDE_MAIN for policy in policies for reason, _ in policy.rules)
        self.has_function = any(policy.function for policy in policies)  # so it cannot be sent to a worker

    def records(
        self, occurrences: list[Occurrence], source_url: str | None, observed_at: str, own_url: str | None = None
    ) -> list[LinkRecord]:
        """Makes the records. `own_url` is the URL that the page declares, used if it was not read from the web."""
        page_url = source_url if source_url and source_url.startswith(urls.WEB_SCHEMES) else own_url

        def first_rejection(link: Occurrence) -> Rejection | None:
            for policy, rules in self._policies:
                for rejects, rejection in rules:
                    if rejects(link, page_url):
                        if link.content_detail and rejection.reason == OUTSIDE_MAIN:
                            return Rejection(policy.name, OUTSIDE_MAIN, link.content_detail)
                        return rejection
                if policy.function and (
                    reason := _call(policy.name, policy.function, link.record(source_url, observed_at))
                ):
                    return Rejection(policy.name, reason)
            return None

        links = map(self._widen_internal, occurrences) if self._internal_hosts else occurrences
        return [link.record(source_url, observed_at, None if link.syntax else first_rejection(link)) for link in links]

    def _widen_internal(self, link: Occurrence) -> Occurrence:
        if not link.internal and link.resolved_url and urls.host_matches(link.resolved_url, self._internal_hosts):
            return msgspec.structs.replace(link, internal=True)
        return link


def _call(name: str, function: PolicyFunction, record: LinkRecord) -> str | None:
    """Returns the reason for which a user's function rejects a record, if it does."""
    try:
        result = function(record)
    except Exception as error:  # the user's bug must end the call, and not pass for a page that failed to parse
        raise UsageError(f"The policy {name!r} raised {error!r} for the link {record.raw_href[:200]!r}.") from error
    if result is None or isinstance(result, bool):
        return "rejected" if result is False else None
    if isinstance(result, str) and result:
        return result
    raise UsageError(
        f"The policy {name!r} returned {result!r:.80}. Return True or None to keep a record, and False or a reason "
        "to reject it; wrap a test such as re.search() in bool()."
    )
