"""Groups the findings of a host that is down, for the reports that people read."""

from collections.abc import Iterator

from msgspec.structs import replace

from link_harvest import urls
from link_harvest.model.findings import SiteFinding
from link_harvest.report.data import ReportData
from link_harvest.report.wording import new_findings
from link_harvest.text.words import counted

_MAX_PLACES = 20

_GroupKey = tuple[str | None, str, str]  # origin, kind and severity


def down_host(finding: SiteFinding, report: ReportData) -> str | None:
    """Returns the origin of the finding's host, if the finding only says that the host is down."""
    origin = urls.origin(finding.url)
    return origin if finding.kind in ("broken", "blocked") and origin in report.down_hosts else None


def grouped_findings(report: ReportData) -> Iterator[tuple[SiteFinding, int]]:
    """Yields the new findings, each with the number that it stands for. Those of a host that is down are one."""
    key: _GroupKey
    groups: dict[_GroupKey, tuple[SiteFinding, int]] = {}
    for finding in new_findings(report) if report.down_hosts else ():
        if host := down_host(finding, report):
            key = host, finding.kind, finding.severity
            group, count = groups.get(key, (finding, 0))
            groups[key] = _merged(group, finding) if count else finding, count + 1
    for finding in new_findings(report):
        key = down_host(finding, report), finding.kind, finding.severity
        if key[0] is None:
            yield finding, 1
        elif key in groups:
            group, count = groups.pop(key)
            message = f"The host is down for {counted(count, 'URL')}, such as {urls.split(group.url)[2]}: "
            yield replace(group, url=key[0], message=message + group.message) if count > 1 else group, count


def _merged(group: SiteFinding, finding: SiteFinding) -> SiteFinding:
    return replace(
        group,
        occurrences=(group.occurrences + finding.occurrences)[:_MAX_PLACES],
        occurrence_count=group.occurrence_count + finding.occurrence_count,
        page_count=0,  # not known: the findings may share pages
    )
