"""Measures whether each source gets the right claim: scripts/isolated python benchmarks/claims.py [PAPER.pdf...]

With no file, it reads one report in each style as Markdown, as HTML, and as the PDF that Chromium prints of that.
For papers it prints each source with its entry and its claims, for you to label.
"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

import link_harvest
from link_harvest.model.documents import ParseOptions
from link_harvest.page.reader import read_document

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from support.reports import ONLY_MARKDOWN, STYLES, as_html, faults


def printed(pages: dict[str, str]) -> dict[str, bytes]:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        return {name: page.set_content(html) or page.pdf() for name, html in pages.items()}


def measure_styles() -> None:
    html = {name: as_html(text) for name, text in STYLES.items() if name not in ONLY_MARKDOWN}
    for kind, reports in {"markdown": STYLES, "html": html, "pdf": printed(html)}.items():
        results = {name: link_harvest.citations(each, input_format=kind, workers=1) for name, each in reports.items()}
        wrong = {name: found for name, result in results.items() if (found := faults(result.citations))}
        print(f"{kind}: right in {len(reports) - len(wrong)} of {len(reports)} styles")
        for name, found in wrong.items():
            print(f"  {name}: {found}")


def list_sources(paper: Path) -> None:
    options = ParseOptions(format="pdf", for_citations=True, for_run=False)
    contexts = {each.resolved_url: each.context for each in read_document(paper.read_bytes(), options).occurrences}
    result = link_harvest.citations(paper, workers=1)
    print(f"\n## {paper.name}: {len(result.citations)} sources", *(each.message for each in result.findings))
    for number, each in enumerate(result.citations, 1):
        print(f"{number}. {each.url}\n   at: {contexts[each.url][:80]}", *each.claims, sep="\n   - ")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        list_sources(Path(name))
    if not sys.argv[1:]:
        measure_styles()
