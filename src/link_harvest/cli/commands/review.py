"""Defines `link-harvest review`."""

from link_harvest.cli.invocation import CommandSpec, Exit, Invocation
from link_harvest.cli.messages import LOGGER
from link_harvest.cli.pages import INPUTS, needs_network, opened_inputs
from link_harvest.cli.running import run_job
from link_harvest.errors import InputError, UsageError
from link_harvest.jobs.session import Session
from link_harvest.options.command import Command
from link_harvest.options.resolving import only
from link_harvest.options.reviewing import ReviewCommandOptions, ReviewOptions
from link_harvest.report.review import scores_report, sheet_report
from link_harvest.text.words import counted


def review(call: Invocation) -> Exit:
    return _score(call) if call.value("score") else _write_sheet(call)


def _write_sheet(call: Invocation) -> Exit:
    from link_harvest.jobs.results.review import ReviewSheet
    from link_harvest.jobs.review import draw_sheet

    if call.value("output") != "csv":
        raise UsageError("A review sheet is CSV. The other formats of --output are for --score.")
    inputs = opened_inputs(call)

    async def job(session: Session) -> ReviewSheet:
        return await draw_sheet(session, inputs, session.options(ReviewOptions, only(ReviewOptions, call.given)))

    sheet = run_job(job, network=needs_network(call))
    for page, failure in sheet.failures:
        LOGGER.error("%s: %s %s", page.input, failure.message, failure.next_action)
    if not sheet.pages_read:
        return Exit.FAILED
    if not sheet.rows:
        raise InputError("There is no link to review. Name more pages, or give a --policy that keeps more.")
    if len(sheet.rows) < call.value("sample"):
        LOGGER.warning("The sheet has only %s: the pages have no more.", counted(len(sheet.rows), "link"))
    call.output.write(sheet_report(sheet.rows))
    return Exit.FINDINGS if sheet.failures else Exit.DONE


def _score(call: Invocation) -> Exit:
    from link_harvest.jobs.review import score_review

    if call.operands["inputs"] or call.value("input_list"):
        raise UsageError("--score reads only its sheet. Leave out the inputs, or leave out --score to write a sheet.")
    scores = run_job(lambda session: score_review(session, call.value("score")), network=False)
    call.output.write(scores_report(scores, call.given.get("output", "table")))
    return Exit.DONE


SPEC = CommandSpec(
    Command("review", ReviewCommandOptions, ("csv", "table", "json"), leading=("sample", "seed", "score", "policy")),
    review,
    (INPUTS,),
    examples=("review saved-pages/ --sample 200 --seed 1 --out-file sheet.csv", "review --score sheet.csv"),
)
