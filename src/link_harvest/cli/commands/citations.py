"""Defines `link-harvest citations`."""

from collections.abc import AsyncGenerator, Iterable

from msgspec.structs import replace

from link_harvest.cli.invocation import CommandSpec, Exit, Invocation
from link_harvest.cli.messages import LOGGER
from link_harvest.cli.pages import INPUTS, print_pages
from link_harvest.extraction.inputs.opening import Input
from link_harvest.jobs.commands.pages import CITATIONS
from link_harvest.jobs.session import Session
from link_harvest.model.citations import Citation, CitationsResult
from link_harvest.options.extracting import CitationManyOptions
from link_harvest.report.citations import CitationPrinter
from link_harvest.report.pages import Printed
from link_harvest.text.words import counted


def citations(call: Invocation) -> Exit:
    from link_harvest.jobs.citations import citation_options, citation_stream

    fail_on, failures, unjudged = call.value("fail_on"), 0, 0

    def gated_stream(
        session: Session, inputs: Iterable[Input], options: CitationManyOptions, printer: CitationPrinter
    ) -> AsyncGenerator[Printed, None]:
        def count_and_print(result: CitationsResult) -> Printed:
            nonlocal failures, unjudged
            unjudged += sum(citation.verdict in ("blocked", "unknown") for citation in result.citations)
            failures += sum(_fails(citation, fail_on) for citation in result.citations)
            return printer(result)

        return citation_stream(session, inputs, options, count_and_print)

    call = replace(call, given={name: value for name, value in call.given.items() if name != "fail_on"})
    if not fail_on:
        return print_pages(call, citation_options, citation_stream, CitationPrinter)
    status = print_pages(
        replace(call, given=call.given | {"verify": True}), citation_options, gated_stream, CitationPrinter
    )
    if unjudged:
        LOGGER.warning("%s could not be judged: blocked, or not requested.", counted(unjudged, "source"))
    if failures:
        LOGGER.error("%s failed --fail-on %s.", counted(failures, "source"), fail_on)
    return Exit.FINDINGS if failures else status


def _fails(citation: Citation, fail_on: str) -> bool:
    is_doubtful = fail_on == "mismatch" and any(each.is_doubtful for each in citation.evidence)
    return is_doubtful or citation.verdict in ("broken", "soft-404")


SPEC = CommandSpec(
    CITATIONS,
    citations,
    (INPUTS,),
    examples=(
        "citations https://example.com/article --external-only --output markdown",
        'citations https://example.com/article --query "how fast is the sea rising" --top 5 --verify',
        "citations report.pdf --fail-on mismatch --output table",
    ),
)
