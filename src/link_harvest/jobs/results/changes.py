"""What `changes` found, as Python sees it."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import msgspec

from link_harvest.audit.changes.comparison import SiteChanges
from link_harvest.model.changes import ChangesCoverage, ChangesSummary
from link_harvest.report.changes import ChangesData, changes_report
from link_harvest.store.reader import RunReader


class ChangesResult:
    """The result of `changes`. `changed` says whether anything did. `ok` is false only under `exit_code`."""

    def __init__(
        self,
        found: SiteChanges,
        coverage: ChangesCoverage,
        notes: list[str],
        old: RunReader,
        new: RunReader,
        *,
        exit_code: bool,
        replaces_old: bool,
    ) -> None:
        counts = Counter(page.change for page in found.pages)
        self.summary = ChangesSummary(
            compared=found.compared,
            changed=counts["changed"],
            added=counts["added"],
            removed=counts["removed"],
            site_wide=len(found.site_wide),
            new_hosts=len(found.new_hosts),
            not_compared=len(found.not_compared),
        )
        self.coverage = coverage
        self.pages = found.pages
        self.site_wide = found.site_wide
        self.new_hosts = list(found.new_hosts)
        self.not_compared = found.not_compared
        self.changed = bool(found.pages or found.site_wide or found.new_hosts)
        self.interrupted = coverage.new.stopped_by == "interrupted"
        self.ok = not (self.interrupted or (exit_code and (self.changed or not coverage.new.complete)))
        self._data = ChangesData(
            ok=self.ok,
            subject=" ".join(new.header.start),
            root=new.site.root if new.site else "",
            since=old.header.started,
            summary=self.summary,
            coverage=coverage,
            found=found,
            notes=notes,
            replaces_old=replaces_old,
        )

    def report(
        self, output: str = "json", *, offset: int = 0, limit: int | None = None, colour: bool = False
    ) -> Iterator[bytes]:
        """Yields what the command prints. `offset` and `limit` choose among the pages."""
        pages = self.pages[offset : None if limit is None else offset + limit]
        found = msgspec.structs.replace(self._data.found, pages=pages)
        return changes_report(msgspec.structs.replace(self._data, found=found, colour=colour), output)

    def to_dict(self) -> dict[str, Any]:
        """Returns the JSON output."""
        return msgspec.json.decode(b"".join(self.report()), type=dict[str, Any])

    def __repr__(self) -> str:
        return f"<ChangesResult of {self._data.subject}: changed={self.changed}, {len(self.pages)} pages>"
