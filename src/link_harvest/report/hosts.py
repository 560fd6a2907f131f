"""Tells which findings only say that their host is down, for the reports that people read."""

from link_harvest import urls
from link_harvest.model.findings import SiteFinding
from link_harvest.report.data import ReportData


def down_host(finding: SiteFinding, report: ReportData) -> str | None:
    """Returns the origin of the finding's host, if the finding only says that the host is down."""
    origin = urls.origin(finding.url)
    return origin if finding.kind in ("broken", "blocked") and origin in report.down_hosts else None
