"""Prints the results of `extract`, a page at a time, so that workers can do it and a batch can stream."""

from collections.abc import Iterator

import msgspec

from link_harvest.model.pages import FAILING_KINDS, ExtractResult, PageFinding, VerifiedDestination
from link_harvest.report.records import RECORD_COLUMNS, record_cells
from link_harvest.report.rows import csv_lines, json_lines, json_text
from link_harvest.report.terminal import one_line, table_lines

COLUMNS = (*RECORD_COLUMNS, "requestedUrl", "canonicalUrl", "pageSha256", "input", "finding", "findingMessage")


class Printed(msgspec.Struct, frozen=True):
    """A page's part of the output, and what the exit status and the log need to know of it."""

    data: bytes
    input: str | None
    problem: PageFinding | None  # the first finding that makes it not `ok`


class PagePrinter(msgspec.Struct, frozen=True):
    output: str
    batch: bool = False

    def __call__(self, result: ExtractResult) -> Printed:
        page = result.page
        name = f"{page.input} ({page.requested_url})" if page.method == "warc" and page.requested_url else page.input
        return Printed(b"".join(self._chunks(result)), name, _problem(result))

    def before(self, index: int) -> bytes:
        """Returns what goes before the page with this index."""
        if self.output == "json" and self.batch:
            return b",\n  " if index else b"[\n  "
        if self.output == "csv" and not index:
            return b"".join(csv_lines([COLUMNS]))
        return b"\n" if self.output == "table" and index else b""

    def after(self) -> bytes:
        return b"\n]\n" if self.output == "json" and self.batch else b""

    def _chunks(self, result: ExtractResult) -> Iterator[bytes]:
        if self.output == "json":
            return iter([json_text(result, 1)] if self.batch else [json_text(result), b"\n"])
        return {"jsonl": _json_rows, "csv": _csv_rows, "table": _table}[self.output](result)


def page_report(result: ExtractResult, output: str = "json") -> Iterator[bytes]:
    """Returns what the command prints for one page."""
    printer = PagePrinter(output)
    return iter((printer.before(0), printer(result).data, printer.after()))


def _problem(result: ExtractResult) -> PageFinding | None:
    return next((finding for finding in result.findings if finding.kind in FAILING_KINDS), None)


def _why_no_row(result: ExtractResult) -> PageFinding | None:
    """None for a page that simply has no links."""
    return _problem(result) or next(iter(result.findings), None)


def _json_rows(result: ExtractResult) -> Iterator[bytes]:
    page = result.page
    identity = {"requestedUrl": page.requested_url, "canonicalUrl": page.canonical_url, "pageSha256": page.sha256}
    if not result.links:
        return json_lines([{"input": page.input, "finding": _why_no_row(result), **identity}])
    # A raw line end stands only after a row's closing brace, so the page's members can be spliced in there.
    suffix = b"," + next(json_lines([identity]))[1:]
    return (chunk.replace(b"}\n", suffix) for chunk in json_lines(result.links))


def _csv_rows(result: ExtractResult) -> Iterator[bytes]:
    page = result.page
    identity = (page.requested_url, page.canonical_url, page.sha256)
    if result.links:
        return csv_lines((*record_cells(link), *identity, None, None, None) for link in result.links)
    finding = _why_no_row(result)
    why = (finding.kind, finding.message) if finding else (None, None)
    return csv_lines([(*[None] * len(RECORD_COLUMNS), *identity, page.input, *why)])


def _table(result: ExtractResult) -> Iterator[bytes]:
    page, links = result.page, result.links
    lines = [" - ".join(filter(None, (page.final_url or page.requested_url or page.input, page.title)))]
    if links:
        rows = [
            (
                str(link.line or ""),
                link.region,
                link.type,
                link.anchor,
                link.rejection.reason if link.rejection else "",
                link.resolved_url or link.raw_href,
            )
            for link in links
        ]
        lines += table_lines(("LINE", "REGION", "TYPE", "ANCHOR", "REJECTED", "URL"), rows)
        lines.append(f"records: {len(links):,}, kept: {len(result.kept):,}, destinations: {len(result.destinations):,}")
    elif not result.findings:
        lines.append("The page has no links.")
    lines += _verified_lines(result)
    lines += [f"{finding.kind}: {finding.message} {finding.next_action}" for finding in result.findings]
    yield "".join(f"{one_line(line)}\n" for line in lines).encode()


def _verified_lines(result: ExtractResult) -> list[str]:
    rows = [
        (
            str(each.error or each.skipped or each.status),
            each.fetch_key + (f" -> {each.final_url}" if each.redirects else ""),
        )
        for each in result.destinations
        if isinstance(each, VerifiedDestination)
    ]
    return table_lines(("STATUS", "DESTINATION"), rows) if rows else []
