"""link-harvest extract"""

from contextlib import aclosing

from link_harvest.cli.invocation import CommandSpec, Exit, Invocation
from link_harvest.cli.pages import INPUTS, Tally, needs_network, opened_inputs
from link_harvest.cli.running import run_job
from link_harvest.client.session import Session
from link_harvest.commands import EXTRACT


def extract(call: Invocation) -> Exit:
    from link_harvest.client.jobs.extract import extract_options, extract_stream
    from link_harvest.extraction.inputs.opening import holds_many
    from link_harvest.report.pages import PagePrinter

    inputs = opened_inputs(call)
    is_batch = len(inputs) != 1 or bool(call.value("input_list")) or holds_many(inputs[0])
    printer = PagePrinter(call.value("output"), is_batch)
    tally = Tally()

    async def job(session: Session) -> None:
        async with aclosing(extract_stream(session, inputs, extract_options(session, call.keywords), printer)) as pages:
            async for page in pages:
                call.output.write((printer.before(tally.pages), page.data))
                was_read = page.problem is None or page.problem.kind != "retrieval-failure"
                tally.add(page.input, page.problem, was_read=was_read)
                if call.output.closed:
                    break

    run_job(job, network=needs_network(call))
    call.output.write([printer.after()])
    return tally.status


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
