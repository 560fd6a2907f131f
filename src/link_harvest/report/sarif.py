"""Writes new findings as SARIF 2.1.0, with a result for each place, so that a code host marks each line."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from urllib.parse import quote

from link_harvest import urls
from link_harvest.findings.kinds import KINDS
from link_harvest.model.findings import Place, SiteFinding
from link_harvest.patterns import lazy_pattern
from link_harvest.report.data import ReportData
from link_harvest.report.rows import json_array, json_text
from link_harvest.report.terminal import one_line
from link_harvest.report.wording import annotated_line, new_findings, place_message, short
from link_harvest.version import VERSION

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"error": "error", "warning": "warning", "notice": "note"}
_RULE_INDEXES = {kind: index for index, kind in enumerate(KINDS)}
_MAX_RESULTS = 25_000  # GitHub refuses a run with more
_RESULTS = "the results"
# Brackets would make a link in a message, and braces a placeholder.
_MESSAGE_ESCAPES = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})
_LONE_PERCENT = lazy_pattern(r"%(?![0-9A-Fa-f]{2})")


def sarif_report(report: ReportData) -> Iterator[bytes]:
    rules = [
        {
            "id": kind,
            "name": kind.title().replace("-", ""),
            "shortDescription": {"text": info.meaning},
            "fullDescription": {"text": f"{info.meaning} {info.help}"},
            "help": {"text": info.help, "markdown": info.help},
            "defaultConfiguration": {"level": _LEVELS[info.severity]},
        }
        for kind, info in KINDS.items()
    ]
    count = sum(len(finding.occurrences) or 1 for finding in new_findings(report))
    cut = [f"Only the first {_MAX_RESULTS:,} of {count:,} results are listed."] if count > _MAX_RESULTS else []
    notes = [{"level": "note", "message": _message(note)} for note in (*report.notes, *cut)]
    run = {
        "tool": {"driver": {"name": "link-harvest", "version": VERSION, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "results": _RESULTS,
    }
    before, _, after = json_text({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}).rpartition(
        json_text(_RESULTS)
    )
    yield before
    results = (result for finding in new_findings(report) for result in _results(finding, report))
    yield from json_array(islice(results, _MAX_RESULTS), 3)
    yield after + b"\n"


def _results(finding: SiteFinding, report: ReportData) -> Iterator[dict[str, object]]:
    seen: Counter[str] = Counter()
    places: list[Place | None] = [*finding.occurrences] or [None]
    for place in places:
        file, line = annotated_line(finding, place)
        page = (place and place.source_url) or finding.url
        seen[file or page] += 1
        # Neither the line nor the site's host, so that a result stays the same one when those change.
        identity = (finding.kind, short(finding.url, report), file or short(page, report), str(seen[file or page]))
        digest = hashlib.sha256("\n".join(identity).encode()).hexdigest()
        uri = _file_uri(file) if file else _page_uri(page)
        location = {"artifactLocation": {"uri": uri}, "region": {"startLine": line or 1}}
        yield {
            "ruleId": finding.kind,
            "ruleIndex": _RULE_INDEXES[finding.kind],
            "level": _LEVELS[finding.severity],
            "message": _message(place_message(finding, place, report)),
            "locations": [{"physicalLocation": location}],
            "partialFingerprints": {"link/v1": digest[:32], "primaryLocationLineHash": f"{digest[:16]}:1"},
            "properties": {
                "url": finding.url,
                "suggestion": finding.suggestion,
                "replacement": place and place.replacement,
            },
        }


def _message(text: str) -> dict[str, str]:
    return {"text": one_line(text).translate(_MESSAGE_ESCAPES)}


def _file_uri(file: str) -> str:
    return Path(file).as_uri() if Path(file).is_absolute() else quote(file)


def _page_uri(url: str) -> str:
    """Returns `host/path`, since GitHub refuses a URI with a web scheme. A port's colon would read as one too."""
    _, host, rest = urls.split(url)
    return quote(host) + quote(_LONE_PERCENT.sub("%25", rest), "%/:@!$&'()*+,;=")
