"""Defines `link-harvest extract`."""

from link_harvest.cli.invocation import CommandSpec, Exit, Invocation
from link_harvest.cli.pages import INPUTS, print_pages
from link_harvest.jobs.commands.pages import EXTRACT
from link_harvest.report.pages import PagePrinter


def extract(call: Invocation) -> Exit:
    from link_harvest.jobs.extract import extract_options, extract_stream

    return print_pages(call, extract_options, extract_stream, PagePrinter)


SPEC = CommandSpec(
    EXTRACT,
    extract,
    (INPUTS,),
    examples=(
        "extract https://example.com/post --policy citations --kept-only",
        "extract saved.html --url https://example.com/ --output table",
        'extract https://example.com/docs/ --expect-anchor "API reference" --verify',
        "extract crawl.warc.gz --output jsonl --out-file links.jsonl",
    ),
)
