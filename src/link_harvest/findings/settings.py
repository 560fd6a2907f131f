"""Holds the user's settings for findings."""

from collections.abc import Sequence
from typing import Self

import msgspec

from link_harvest.options.checking import JudgeOptions


class FindingSettings(msgspec.Struct, frozen=True, kw_only=True):
    ignore: Sequence[str] = ()
    forbid_host: Sequence[str] = ()
    max_occurrences: int = 20  # 0 for all
    old_hosts: Sequence[str] = ()  # globs; the links that name one are a single `old-host` finding

    @classmethod
    def of(cls, options: JudgeOptions, *, old_hosts: Sequence[str] = ()) -> Self:
        return cls(
            ignore=options["ignore"],
            forbid_host=options["forbid_host"],
            max_occurrences=options["max_occurrences"],
            old_hosts=old_hosts,
        )
