"""What a policy is made of."""

from collections.abc import Callable

import msgspec

from link_harvest.model.records import Occurrence

# Given an occurrence and its page's web address, whether to reject it. Picklable, since policies travel to workers.
Test = Callable[[Occurrence, str | None], bool]


class Policy(msgspec.Struct, frozen=True):
    name: str
    rules: tuple[tuple[str, Test], ...] = ()  # each reason with its test, in order
    drop_params: tuple[str, ...] = ()
