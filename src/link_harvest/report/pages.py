"""Prints the results of `extract`, a page at a time, so that workers can do it and a batch can stream."""

from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

import msgspec
from msgspec.structs import astuple

from link_harvest.model.citations import CitationsResult
from link_harvest.model.pages import FAILING_KINDS, WARNING_KINDS, ExtractResult, Page, PageFinding, VerifiedDestination
from link_harvest.model.records import LinkRecord, Rejection
from link_harvest.report.records import ADDED_COLUMNS, RECORD_COLUMNS, added_cells, record_cells
from link_harvest.report.rows import all_keys, csv_lines, json_lines, json_text, null_keys
from link_harvest.report.terminal import one_line, table_lines

Result = TypeVar("Result", ExtractResult, CitationsResult)

_PAGE_COLUMNS = ("requestedUrl", "canonicalUrl", "pageSha256", "input", "finding", "findingMessage")
_VERIFY_COLUMNS = (
    "status", "finalUrl", "contentType", "destinationCanonicalUrl", "redirects", "error", "skipped", "verdict",
)  # fmt: skip


class Printed(msgspec.Struct, frozen=True):
    """A page's part of the output, and what the exit status and the log need to know of it."""

    data: bytes
    input: str | None
    problem: PageFinding | None  # the first finding that makes it not `ok`
    warnings: list[PageFinding]  # findings to log, since a format that has only rows cannot show them


class ResultPrinter(msgspec.Struct, Generic[Result], frozen=True):
    """Prints results as JSON, and leaves the other formats to a subclass."""

    output: str
    batch: bool = False
    verified: bool = False

    def __call__(self, result: Result) -> Printed:
        page = result.page
        name = f"{page.input} ({page.requested_url})" if page.method == "warc" and page.requested_url else page.input
        if self.output == "json":
            data = json_text(result, 1) if self.batch else json_text(result) + b"\n"
        else:
            data = b"".join(self.chunks(result))
        unseen = result.findings if self.output in ("csv", "jsonl") else []
        return Printed(data, name, first_problem(result), [each for each in unseen if each.kind in WARNING_KINDS])

    def before(self, index: int) -> bytes:
        """Returns what goes before the page with this index."""
        if self.output == "json" and self.batch:
            return b",\n  " if index else b"[\n  "
        if self.output == "csv" and not index:
            return b"".join(csv_lines([self.columns()]))
        return b"\n" if self.output in ("table", "markdown") and index else b""

    def after(self) -> bytes:
        return b"\n]\n" if self.output == "json" and self.batch else b""

    def report(self, result: Result) -> list[bytes]:
        """Returns what the command prints for one page."""
        return [self.before(0), self(result).data, self.after()]

    def columns(self) -> tuple[str, ...]:
        raise NotImplementedError

    def chunks(self, result: Result) -> Iterator[bytes]:
        raise NotImplementedError


class PagePrinter(ResultPrinter[ExtractResult], frozen=True):
    """Prints one page's records."""

    def columns(self) -> tuple[str, ...]:
        return (*RECORD_COLUMNS, *_PAGE_COLUMNS, *ADDED_COLUMNS, *(_VERIFY_COLUMNS if self.verified else ()))

    def chunks(self, result: ExtractResult) -> Iterator[bytes]:
        return {"jsonl": self._json_rows, "csv": self._csv_rows, "table": _table}[self.output](result)

    def _json_rows(self, result: ExtractResult) -> Iterator[bytes]:
        page = result.page
        identity = {"requestedUrl": page.requested_url, "canonicalUrl": page.canonical_url, "pageSha256": page.sha256}
        identity |= {"input": page.input, "finding": None}
        if not result.links:
            finding = _why_no_row(result)
            blank = null_keys(LinkRecord) | identity | dict.fromkeys(_VERIFY_COLUMNS if self.verified else ())
            return json_lines([blank | {"finding": finding and all_keys(finding)}])
        if self.verified:
            responses = (dict(zip(_VERIFY_COLUMNS, values, strict=True)) for values in _responses(result))
            return json_lines(
                link.to_dict() | identity | more for link, more in zip(result.links, responses, strict=True)
            )
        # A raw line end stands only after a row's closing brace, so the page's members can be spliced in there.
        suffix = b"," + next(json_lines([identity]))[1:]
        return (chunk.replace(b"}\n", suffix) for chunk in json_lines(result.links))

    def _csv_rows(self, result: ExtractResult) -> Iterator[bytes]:
        page = result.page
        identity = (page.requested_url, page.canonical_url, page.sha256)
        if not result.links:
            finding = _why_no_row(result)
            why = (finding.kind, finding.message) if finding else (None, None)
            cells = (*[None] * len(RECORD_COLUMNS), *identity, page.input, *why)
            return csv_lines([(*cells, *[None] * (len(self.columns()) - len(cells)))])
        rows = ((*record_cells(link), *identity, None, None, None, *added_cells(link)) for link in result.links)
        if not self.verified:
            return csv_lines(rows)
        return csv_lines(
            (*row, *(len(value) if isinstance(value, list) else value for value in values))
            for row, values in zip(rows, _responses(result), strict=True)
        )


def first_problem(result: Result) -> PageFinding | None:
    return next((finding for finding in result.findings if finding.kind in FAILING_KINDS), None)


def page_heading(page: Page) -> str:
    return " - ".join(filter(None, (page.final_url or page.requested_url or page.input, page.title)))


def finding_lines(result: Result) -> list[str]:
    return [f"{finding.kind}: {finding.message} {finding.next_action}" for finding in result.findings]


def text_lines(lines: Iterable[str]) -> Iterator[bytes]:
    yield "".join(f"{one_line(line)}\n" for line in lines).encode()


def _why_no_row(result: ExtractResult) -> PageFinding | None:
    """None for a page that simply has no links."""
    return first_problem(result) or next(iter(result.findings), None)


def _responses(result: ExtractResult) -> list[tuple[object, ...]]:
    """Returns the values of `_VERIFY_COLUMNS` for each record. One that was not verified has only nulls."""
    values: list[tuple[object, ...]] = [(None,) * len(_VERIFY_COLUMNS)] * len(result.links)
    for destination in result.destinations:
        if isinstance(destination, VerifiedDestination):
            for index in destination.links:
                values[index] = astuple(destination)[-len(_VERIFY_COLUMNS) :]
    return values


def _table(result: ExtractResult) -> Iterator[bytes]:
    links = result.links
    lines = [page_heading(result.page)]
    if links:
        rows = [
            (
                str(link.page_number or link.line or ""),
                link.region,
                link.type,
                link.anchor,
                _rejected(link.rejection),
                link.resolved_url or link.raw_href,
            )
            for link in links
        ]
        lines += table_lines(
            ("PAGE" if links[0].page_number else "LINE", "REGION", "TYPE", "ANCHOR", "REJECTED", "URL"), rows
        )
        lines.append(f"records: {len(links):,}, kept: {len(result.kept):,}, destinations: {len(result.destinations):,}")
    elif not result.findings:
        lines.append("The page has no links.")
    return text_lines([*lines, *_verified_lines(result), *finding_lines(result)])


def _rejected(rejection: Rejection | None) -> str:
    if rejection is None:
        return ""
    return f"{rejection.reason} ({rejection.detail})" if rejection.detail else rejection.reason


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
