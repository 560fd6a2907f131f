"""Prints the results of `citations`."""

from collections.abc import Iterator

from msgspec.structs import astuple

from link_harvest.model.citations import Citation, CitationsResult, VerifiedCitation
from link_harvest.patterns import lazy_pattern
from link_harvest.report.pages import ResultPrinter, finding_lines, first_problem, page_heading, text_lines
from link_harvest.report.rows import all_keys, csv_lines, json_lines, null_keys
from link_harvest.report.terminal import table_lines

_COLUMNS = ("url", "anchor", "claims", "heading", "internal")
_VERIFY_COLUMNS = ("status", "finalUrl", "title", "fragmentFound", "verdict")
_PAGE_COLUMNS = ("sourceUrl", "input", "finding", "findingMessage")
# In a link's destination, Markdown reads these as an escape, a character reference or code.
_MARKUP_IN_URL = lazy_pattern(r"[\\`<>]|&(?=#?\w+;)")
_LONGEST_TEXT = 2000


class CitationPrinter(ResultPrinter[CitationsResult], frozen=True):
    """Prints one page's citations."""

    def columns(self) -> tuple[str, ...]:
        return (*_COLUMNS, *(_VERIFY_COLUMNS if self.verified else ()), *_PAGE_COLUMNS)

    def chunks(self, result: CitationsResult) -> Iterator[bytes]:
        page, problem = result.page, first_problem(result)
        names = {"sourceUrl": page.final_url or page.requested_url, "input": page.input}
        has_failed = problem is not None and not result.citations
        match self.output:
            case "jsonl" if problem and has_failed:
                blank = null_keys(VerifiedCitation if self.verified else Citation)
                return json_lines([blank | names | {"finding": all_keys(problem)}])
            case "jsonl":
                return json_lines(citation.to_dict() | names | {"finding": None} for citation in result.citations)
            case "csv" if problem and has_failed:
                blanks = [None] * (len(self.columns()) - len(_PAGE_COLUMNS))
                return csv_lines([(*blanks, *names.values(), problem.kind, problem.message)])
            case "csv":
                return csv_lines((*_cells(citation), *names.values(), None, None) for citation in result.citations)
            case "table":
                return text_lines([page_heading(page), *self._table(result), *finding_lines(result)])
        return text_lines(_bibliography(result))

    def _table(self, result: CitationsResult) -> list[str]:
        if not result.citations:
            return [] if result.findings else ["The page cites nothing."]
        first = 0 if self.verified else 1
        rows = [(_state(each), each.anchor, "".join(each.claims[:1]), each.url)[first:] for each in result.citations]
        return table_lines(("VERDICT", "ANCHOR", "CLAIM", "URL")[first:], rows)


def _cells(citation: Citation) -> Iterator[object]:
    return ("\n".join(value) if isinstance(value, list) else value for value in astuple(citation))


def _state(citation: Citation) -> str:
    status = f"HTTP {citation.status}" if citation.status and citation.verdict in ("broken", "blocked") else None
    detail = "no such fragment" if citation.fragment_found is False else status
    return f"{citation.verdict} ({detail})" if detail else citation.verdict or ""


def _bibliography(result: CitationsResult) -> Iterator[str]:
    from link_harvest.report.markdown import markdown_text

    def text(words: str) -> str:
        return markdown_text(words, _LONGEST_TEXT)

    def link(words: str, url: str) -> str:
        destination = _MARKUP_IN_URL.sub(r"\\\g<0>", url)
        return f"[{text(words or url)}](<{destination}>)"

    page = result.page
    url = page.final_url or page.requested_url
    yield f"## Sources of {link(page.title or '', url) if url else text(page.title or page.input or 'the page')}"
    for number, citation in enumerate(result.citations, 1):
        is_there = citation.verdict in ("ok", "moved")
        entry = [link((is_there and citation.title) or citation.anchor, citation.url)]
        if citation.heading:
            entry.append(f"under “{text(citation.heading)}”")
        if citation.verdict == "moved":
            entry.append(f"**{_state(citation)}** to {link('', citation.final_url or '')}")
        elif _state(citation) not in ("", "ok"):
            entry.append(f"**{_state(citation)}**")
        yield from ("", f"{number}. {', '.join(entry)}")
        # The quotation mark keeps a claim such as "1. Rest" or "# 5" from starting a list or a heading.
        yield from (f"{' ' * len(f'{number}. ')}- “{text(claim)}”" for claim in citation.claims)
    for line in finding_lines(result) or ([] if result.citations else ["The page cites nothing."]):
        yield from ("", text(line))
