"""Holds the user's settings for findings."""

import re
from collections.abc import Mapping, Sequence
from typing import Self, get_args

import msgspec

from link_harvest.findings.kinds import KINDS
from link_harvest.model.findings import AuditKind, FindingKind, Severity
from link_harvest.options.checking import JudgeOptions, parse_severity

_OFF_BY_DEFAULT = ("unjudged",)


class FindingSettings(msgspec.Struct, frozen=True, kw_only=True):
    """The options that silence findings, change their severity or limit their places."""

    ignore: Sequence[str] = ()
    ignore_url: Sequence[re.Pattern[str]] = ()
    severity: Mapping[str, Severity] = {}
    forbid_host: Sequence[str] = ()
    max_occurrences: int = 20  # 0 for all
    old_hosts: Sequence[str] = ()  # globs; the links that name one are a single `old-host` finding
    audit: bool = False

    @classmethod
    def of(cls, options: JudgeOptions, *, old_hosts: Sequence[str] = ()) -> Self:
        severity = dict(map(parse_severity, options["severity"]))
        audit = bool(options.get("audit"))
        unaudited = () if audit else get_args(AuditKind)  # so that a baseline's lines do not count as fixed
        return cls(
            ignore=[*options["ignore"], *unaudited, *(kind for kind in _OFF_BY_DEFAULT if kind not in severity)],
            audit=audit,
            ignore_url=list(map(re.compile, options["ignore_url"])),
            severity=severity,
            forbid_host=options["forbid_host"],
            max_occurrences=options["max_occurrences"],
            old_hosts=old_hosts,
        )

    def ignores(self, kind: str, *spellings: str) -> bool:
        """Tells whether to leave out a finding. `incomplete` is about the whole run, so no URL silences it."""
        return kind in self.ignore or (kind != "incomplete" and self.ignores_url(*spellings))

    def ignores_url(self, *spellings: str) -> bool:
        return any(pattern.search(url) for pattern in self.ignore_url for url in spellings)

    def severity_of(self, kind: FindingKind, default: Severity | None = None) -> Severity:
        return self.severity.get(kind) or default or KINDS[kind].severity
