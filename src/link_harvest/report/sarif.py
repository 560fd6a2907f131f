"""Writes new findings as SARIF 2.1.0, with a result for each place, so that a code host marks each line."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from link_harvest.findings.kinds import KINDS
from link_harvest.model.findings import Place, SiteFinding
from link_harvest.report.data import ReportData
from link_harvest.report.rows import json_array, json_text
from link_harvest.report.terminal import one_line
from link_harvest.report.wording import label, more_places, new_findings, short
from link_harvest.version import VERSION

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"error": "error", "warning": "warning", "notice": "note"}
_RULE_INDEXES = {kind: index for index, kind in enumerate(KINDS)}
_RESULTS = "the results"
# Brackets would make a link in a message, and braces a placeholder.
_MESSAGE_ESCAPES = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})
_LONE_PERCENT = re.compile(r"%(?![0-9A-Fa-f]{2})")


def sarif_report(report: ReportData) -> Iterator[bytes]:
    rules = [
        {"id": kind, "shortDescription": {"text": meaning}, "defaultConfiguration": {"level": _LEVELS[severity]}}
        for kind, (severity, meaning) in KINDS.items()
    ]
    notes = [{"level": "note", "message": _message(note)} for note in report.notes]
    run = {
        "tool": {"driver": {"name": "link-harvest", "version": VERSION, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "results": _RESULTS,
    }
    before, _, after = json_text({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}).rpartition(
        json_text(_RESULTS)
    )
    yield before
    yield from json_array((result for finding in new_findings(report) for result in _results(finding, report)), 3)
    yield after + b"\n"


def _results(finding: SiteFinding, report: ReportData) -> Iterator[dict[str, object]]:
    text = f"{short(finding.url, report)}: {finding.message}"
    if finding.suggestion:
        text += f" Try {short(finding.suggestion, report)}"
    rest = more_places(finding, len(finding.occurrences))
    seen: Counter[str] = Counter()
    places: list[Place | None] = [*finding.occurrences] or [None]
    for place in places:
        file, page = (place.file, place.source_url or finding.url) if place else (finding.file, finding.url)
        seen[file or page] += 1
        # Neither the line nor the site's host, so that a result stays the same one when those change.
        identity = (finding.kind, short(finding.url, report), file or short(page, report), str(seen[file or page]))
        location: dict[str, object] = {"artifactLocation": {"uri": _file_uri(file) if file else _web_uri(page)}}
        if place and place.line:
            location["region"] = {"startLine": place.line}
        yield {
            "ruleId": finding.kind,
            "ruleIndex": _RULE_INDEXES[finding.kind],
            "level": _LEVELS[finding.severity],
            "message": _message(f"{text} ({', '.join(filter(None, (label(place), rest)))})" if place else text),
            "locations": [{"physicalLocation": location}],
            "partialFingerprints": {"link/v1": hashlib.sha256("\n".join(identity).encode()).hexdigest()[:32]},
            "properties": {"url": finding.url, "suggestion": finding.suggestion},
        }


def _message(text: str) -> dict[str, str]:
    return {"text": one_line(text).translate(_MESSAGE_ESCAPES)}


def _file_uri(file: str) -> str:
    return Path(file).as_uri() if Path(file).is_absolute() else quote(file)


def _web_uri(url: str) -> str:
    """A browser leaves characters in a URL that RFC 3986 forbids. Only an IPv6 host may have brackets."""
    parts = _LONE_PERCENT.sub("%25", url).split("/", 3)
    resource, mark, fragment = parts[-1].partition("#")
    safe = "%/:?@!$&'()*+,;="
    return "/".join([*parts[:-1], quote(resource, safe) + mark + quote(fragment, safe)])
