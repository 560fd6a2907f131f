"""Defines `link-harvest resources`."""

from contextlib import aclosing

from link_harvest.cli.invocation import CommandSpec, Exit, Invocation
from link_harvest.cli.messages import LOGGER
from link_harvest.cli.pages import INPUTS, FailureCounter, needs_network, opened_inputs
from link_harvest.cli.running import run_job
from link_harvest.jobs.commands.pages import RESOURCES
from link_harvest.jobs.session import Session
from link_harvest.report.resources import resources_report


def resources(call: Invocation) -> Exit:
    from link_harvest.extraction.resources import Titles, add_titles, resources_of
    from link_harvest.jobs.resources import resource_options, resource_stream

    inputs = opened_inputs(call)
    titles: Titles = {}
    tally = FailureCounter()

    async def job(session: Session) -> None:
        async with aclosing(resource_stream(session, inputs, resource_options(session, call.keywords))) as results:
            async for found in results:
                page = found.page
                add_titles(titles, found.titles.items())
                tally.add(page.input, found.failure, was_read=found.failure is None)
                if found.warning:
                    LOGGER.warning("%s: %s %s", page.input, found.warning.message, found.warning.next_action)
                if page.base_source == "first-absolute-url" and call.value("resolve"):
                    guess = "%s has no URL, so its first absolute URL gave the base: %s. If that is wrong, give --url."
                    LOGGER.warning(guess, page.input, page.base_url)

    run_job(job, network=needs_network(call))
    if tally.read:
        call.output.write(resources_report(resources_of(titles), call.value("output"), group=call.value("group")))
    return tally.status


SPEC = CommandSpec(
    RESOURCES,
    resources,
    (INPUTS,),
    examples=(
        "resources https://example.com --group",
        "resources saved.html --url https://example.com/ --no-content-links --no-external-links --output urls",
    ),
)
