"""Runs `review`, which measures how well each unit of context lets a reviewer judge a link."""

import os
from collections.abc import Iterable
from contextlib import aclosing
from typing import Unpack

from link_harvest.extraction.batch import Batch
from link_harvest.extraction.inputs.opening import Input, with_listed
from link_harvest.extraction.review_sample import LinkSample, PageSampler
from link_harvest.extraction.review_scores import score_sheet
from link_harvest.extraction.tasks import ParseScheduler, ParseTask
from link_harvest.jobs.results.review import ReviewSheet
from link_harvest.jobs.session import Session, within_total_timeout
from link_harvest.jobs.streams import reader_for
from link_harvest.model.reviews import ReviewScores
from link_harvest.options.declaration import FilePath
from link_harvest.options.reviewing import ReviewOptions
from link_harvest.page.policies import load_policies
from link_harvest.text.files import read_text


async def review(
    session: Session,
    inputs: Iterable[FilePath] | FilePath = (),
    *,
    total_timeout: float | None = None,
    **options: Unpack[ReviewOptions],
) -> ReviewSheet:
    """Returns a seeded sample of the links in URLs, files and folders, each with its context in a random unit."""
    async with within_total_timeout(total_timeout):
        several = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
        return await draw_sheet(session, several, session.options(ReviewOptions, options))


async def score_review(session: Session, path: FilePath) -> ReviewScores:
    """Returns the scores of each unit of context in a review sheet that was filled in and saved as CSV."""
    return score_sheet(read_text(path, "the review sheet"), os.fspath(path))


async def draw_sheet(session: Session, inputs: Iterable[Input], options: ReviewOptions) -> ReviewSheet:
    policies = load_policies(options["policy"], files=not session.confined)
    reader = reader_for(
        options, frozenset({"link"}), context_chars=options["context_chars"], main_text=policies.needs_main_text
    )
    sampler = PageSampler(reader, policies, options["sample"], options["seed"])
    inputs = with_listed(session, inputs, options["input_list"])
    scheduler = ParseScheduler(await session.parsers(options), ParseTask(sampler, None, options["max_page_bytes"]))
    sample, pages_read, failures = LinkSample(options["sample"]), 0, []
    async with aclosing(Batch(session, options, scheduler, options["url"]).results(inputs)) as results:
        async for outcome, _ in results:
            found = outcome.result
            sample.add(found.links)
            if found.failure:
                failures.append((found.page, found.failure))
            else:
                pages_read += 1
    return ReviewSheet(sample.rows(options["seed"]), pages_read, failures)
