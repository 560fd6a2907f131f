"""Writes new findings as Markdown that fits in a comment on a pull request."""

import re
from collections.abc import Iterator
from html import escape

from link_harvest.findings.kinds import KINDS
from link_harvest.model.findings import SiteFinding
from link_harvest.patterns import lazy_pattern
from link_harvest.report.data import ReportData
from link_harvest.report.folding import folded_findings
from link_harvest.report.terminal import one_line
from link_harvest.report.wording import advice, first_places, label, more_places, short, verdict, where
from link_harvest.text.words import clipped, counted

MAX_COMMENT_BYTES = 55_000  # GitHub takes 65,536 characters
_MAX_OF_A_KIND = 25
_PLACES = 3
_MAX_PART_CHARS = 400
# What could start markup, a bare link or an emoji in the middle of a line.
_SPECIAL = lazy_pattern(r"[\\`*_\[\]|~$!]|:(?=\S)|(?<=www)\.", re.IGNORECASE)
_MENTION = lazy_pattern(r"\S*(?:@|#\d)\S*")
_PLAIN_CODE = lazy_pattern(r"[^`<>&\[\]|]+")


def markdown_report(report: ReportData) -> Iterator[bytes]:
    yield f"## link-harvest {report.command}: {markdown_code(report.subject)}\n\n**{verdict(report)}.**\n".encode()
    if report.hint:
        yield f"\n{markdown_text(report.hint)}\n".encode()
    section, of_kind, size, left_out = None, 0, 0, 0
    for finding, count in folded_findings(report):
        heading = ""
        if (finding.severity, finding.kind) != section:
            section, of_kind = (finding.severity, finding.kind), 0
            heading = f"\n### {finding.severity.title()}: {finding.kind}\n\n{KINDS[finding.kind].meaning}\n\n"
        of_kind += 1
        if of_kind > _MAX_OF_A_KIND or size > MAX_COMMENT_BYTES:
            left_out += count
            continue
        item = (heading + "".join(_item(finding, report))).encode()
        size += len(item)
        yield item
    if left_out:
        yield f"\n{counted(left_out, 'more finding')} not shown; `--output html` lists all.\n".encode()
    if report.notes:
        yield f"\n{markdown_text(' '.join(report.notes), 2000)}\n".encode()


def _item(finding: SiteFinding, report: ReportData) -> Iterator[str]:
    places = first_places(finding, _PLACES)
    better, replacements = advice(finding, places, report)
    subject = markdown_code(finding.file or short(finding.url, report))
    yield f"- {subject}: {markdown_text(finding.message)}{_try(better)}\n"
    for place, replacement in zip(places, replacements, strict=True):
        parts = filter(None, (where(place, report), label(place)))
        yield f"  - {' '.join(map(markdown_code, parts))}{_try(replacement)}\n"
    if rest := more_places(finding, len(places)):
        yield f"  - {rest}\n"


def _try(text: str | None) -> str:
    return f" Try {markdown_code(text)}." if text else ""


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", escape(text, quote=False))


def markdown_text(text: str, width: int = _MAX_PART_CHARS) -> str:
    """Escapes text. No escape keeps a code host from reading `@name` or `#12` as a mention; only code does."""
    return _MENTION.sub(r"<code>\g<0></code>", _escaped(clipped(one_line(text), width)))


def markdown_code(text: str) -> str:
    plain = clipped(one_line(text), _MAX_PART_CHARS)
    return f"`{plain}`" if _PLAIN_CODE.fullmatch(plain) else f"<code>{_escaped(plain)}</code>"
