"""Defines the result of `review`."""

import msgspec

from link_harvest.model.pages import Page, PageFinding
from link_harvest.model.reviews import ReviewRow
from link_harvest.report.review import sheet_report


class ReviewSheet(msgspec.Struct, frozen=True):
    """A sample of links for a reviewer. `failures` has the pages that gave none, each with the reason."""

    rows: list[ReviewRow]
    pages_read: int
    failures: list[tuple[Page, PageFinding]]

    def to_csv(self) -> str:
        """Returns the sheet as the command prints it, with empty columns for the reviewer."""
        return b"".join(sheet_report(self.rows)).decode()
