"""Defines `link-harvest citations`."""

from link_harvest.cli.invocation import CommandSpec, Exit, Invocation
from link_harvest.cli.pages import INPUTS, print_pages
from link_harvest.jobs.commands.pages import CITATIONS
from link_harvest.report.citations import CitationPrinter


def citations(call: Invocation) -> Exit:
    from link_harvest.jobs.citations import citation_options, citation_stream

    return print_pages(call, citation_options, citation_stream, CitationPrinter)


SPEC = CommandSpec(
    CITATIONS,
    citations,
    (INPUTS,),
    examples=(
        "citations https://example.com/article --external-only --output markdown",
        'citations https://example.com/article --query "how fast is the sea rising" --top 5 --verify',
        "citations paper.pdf --verify --output table",
    ),
)
