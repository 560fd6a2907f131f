"""Folds findings that have one cause into one, so that in text and Markdown they do not bury the others."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, get_args

from msgspec.structs import replace

from link_harvest import urls
from link_harvest.model.findings import CheckKind, SiteFinding
from link_harvest.report.data import ReportData
from link_harvest.report.hosts import down_host
from link_harvest.report.url_patterns import shared_patterns
from link_harvest.report.wording import first_places, new_findings, short
from link_harvest.text.words import counted

_FEW = 8  # so many findings of a kind bury nothing, and each is worth its own lines
_EXAMPLES = 3
# A comparison's own findings are folded already, and each trap's message has its own remedy.
_FOLDED_KINDS = frozenset(get_args(CheckKind)) - {"crawl-trap"}


class _Fold(NamedTuple):
    url: str  # a host's origin, or a pattern
    members: list[int]  # their indexes among the findings
    is_down_host: bool = False


def folded_findings(report: ReportData) -> Iterator[tuple[SiteFinding, int]]:
    """Yields the new findings, each with the number that it stands for. A fold is where its first member would be."""
    places: list[int] = []
    hosts: defaultdict[tuple[str, str, str], list[int]] = defaultdict(list)
    alike: defaultdict[tuple[str, str, int | None, str | None], dict[int, str]] = defaultdict(dict)
    sections: Counter[tuple[str, str]] = Counter()
    for index, finding in enumerate(new_findings(report)):
        places.append(finding.occurrence_count)
        section = finding.kind, finding.severity
        if host := down_host(finding, report):
            hosts[host, *section].append(index)
        elif finding.kind in _FOLDED_KINDS and urls.resolve_web(finding.url) == finding.url:
            alike[*section, finding.status, finding.error][index] = finding.url
            sections[section] += 1
    folds = [_Fold(host, members, is_down_host=True) for (host, *_), members in hosts.items() if len(members) > 1]
    for (kind, severity, *_), web_urls in alike.items():
        if sections[kind, severity] > _FEW:
            folds += (_Fold(pattern, members) for pattern, members in shared_patterns(web_urls))
    # The findings may be on disk, or merged as they are read, so they are passed over and never indexed.
    wanted = {index for fold in folds for index in fold.members[:_EXAMPLES]}
    leading = enumerate(islice(report.findings, max(wanted, default=-1) + 1))
    examples = {index: finding for index, finding in leading if index in wanted}
    fold_of = {index: fold for fold in folds for index in fold.members}
    for index, finding in enumerate(new_findings(report)):
        if (fold := fold_of.get(index)) is None:
            yield finding, 1
        elif index == fold.members[0]:
            shown = [examples[member] for member in fold.members[:_EXAMPLES]]
            yield _merged(fold, shown, sum(places[member] for member in fold.members), report), len(fold.members)


def _merged(fold: _Fold, examples: list[SiteFinding], places: int, report: ReportData) -> SiteFinding:
    first, count = examples[0], counted(len(fold.members), "URL")
    if fold.is_down_host:
        lead = f"The host is down for {count}, such as {urls.split(first.url)[2]}"
    else:
        lead = f"{count} (--output csv lists all), such as {short(first.url, report)}"
    return replace(
        first,
        url=fold.url,
        file=None,
        message=f"{lead}: {first.message}",
        suggestion=None,  # it is one URL's; each place keeps its own replacement
        occurrences=[place for example in examples for place in first_places(example, 1)],
        occurrence_count=places,
        page_count=0,  # not known: the findings may share pages
    )
