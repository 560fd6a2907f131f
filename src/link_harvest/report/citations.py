"""Prints the results of `citations`."""

from collections.abc import Iterator
from itertools import zip_longest

from link_harvest.model.citations import Citation, CitationsResult, Evidence, VerifiedCitation
from link_harvest.patterns import lazy_pattern
from link_harvest.report.pages import ResultPrinter, finding_lines, first_problem, page_heading, text_lines
from link_harvest.report.rows import all_keys, csv_lines, json_lines, null_keys
from link_harvest.report.terminal import one_line, table_lines

_COLUMNS = ("url", "anchor", "claims", "heading", "internal")
_VERIFY_COLUMNS = ("status", "finalUrl", "title", "fragmentFound", "verdict")
_PAGE_COLUMNS = ("sourceUrl", "input", "finding", "findingMessage")
_EVIDENCE_COLUMNS = ("error", "evidence", "missing", "passage", "passageUrl")
# In a link's destination, Markdown reads these as an escape, a character reference or code.
_MARKUP_IN_URL = lazy_pattern(r"[\\`<>]|&(?=#?\w+;)")
_LONGEST_TEXT = 2000


class CitationPrinter(ResultPrinter[CitationsResult], frozen=True):
    """Prints one page's citations."""

    def columns(self) -> tuple[str, ...]:
        if self.verified:
            return (*_COLUMNS, *_VERIFY_COLUMNS, *_PAGE_COLUMNS, *_EVIDENCE_COLUMNS)
        return (*_COLUMNS, *_PAGE_COLUMNS)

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
                cells = names | {"finding": problem.kind, "findingMessage": problem.message}
                return csv_lines([tuple(map(cells.get, self.columns()))])
            case "csv":
                return csv_lines(tuple(map((_cells(each) | names).get, self.columns())) for each in result.citations)
            case "table":
                return text_lines([page_heading(page), *self._table(result), *finding_lines(result)])
        return text_lines(_bibliography(result))

    def _table(self, result: CitationsResult) -> list[str]:
        if not result.citations:
            return [] if result.findings else ["The page cites nothing."]
        if not self.verified:
            rows = [(each.anchor, "".join(each.claims[:1]), each.url) for each in result.citations]
            return table_lines(("ANCHOR", "CLAIM", "URL"), rows)
        header, *lines = table_lines(
            ("VERDICT", "EVIDENCE", "ANCHOR", "CLAIM", "URL"),
            [
                (_state(each), _worst(each), each.anchor, "".join(each.claims[:1]), each.url)
                for each in result.citations
            ],
        )
        pairs = zip(lines, result.citations, strict=True)
        return [header, *(each for line, citation in pairs for each in (line, *_doubts(citation)))]


def _cells(citation: Citation) -> dict[str, object]:
    """A cell about claims has a line for each."""
    evidence = citation.evidence
    return citation.to_dict() | {
        "claims": "\n".join(citation.claims),
        "evidence": "\n".join(each.status for each in evidence),
        "missing": "\n".join("; ".join(each.missing) for each in evidence),
        "passage": "\n".join(each.passage or "" for each in evidence),
        "passageUrl": "\n".join(each.passage_url or "" for each in evidence),
    }


def _state(citation: Citation) -> str:
    status = f"HTTP {citation.status}" if citation.status and citation.verdict in ("broken", "blocked") else None
    detail = "no such fragment" if citation.fragment_found is False else citation.error or status
    return f"{citation.verdict} ({detail})" if detail else citation.verdict or ""


def _worst(citation: Citation) -> str:
    statuses = {each.status for each in citation.evidence}
    return next((each for each in ("unrelated", "mismatch", "unchecked", "matched") if each in statuses), "")


def _lack(evidence: Evidence) -> str:
    if evidence.status == "unrelated":
        return "no passage is on this subject"
    return "the source lacks " + ", ".join(f"“{each}”" for each in evidence.missing)


def _doubts(citation: Citation) -> Iterator[str]:
    for each in citation.evidence:
        if each.is_doubtful:
            yield one_line(f"    {each.status}: {_lack(each)}")
            yield one_line(f"      claim:   {each.claim}")
            if each.passage:
                yield one_line(f"      passage: {each.passage}")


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
        indent = " " * len(f"{number}. ")
        for claim, found in zip_longest(citation.claims, citation.evidence):
            yield f"{indent}- “{text(claim)}”"
            if found and found.is_doubtful:
                yield f"{indent}  - **{found.status}**: {text(_lack(found))}"
                if found.passage and found.passage_url:
                    yield f"{indent}  - {link('Closest passage', found.passage_url)}: “{text(found.passage)}”"
            elif found and found.reason and is_there:
                yield f"{indent}  - **unchecked** ({found.reason})"
    for line in finding_lines(result) or ([] if result.citations else ["The page cites nothing."]):
        yield from ("", text(line))
