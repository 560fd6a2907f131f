"""Finds the errors of a run that is still being crawled, so that a person need not wait for its end."""

import asyncio
import time
from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import groupby
from operator import itemgetter

from msgspec.structs import replace

from link_harvest import urls
from link_harvest.audit.baseline import KnownProblems
from link_harvest.audit.check import unlinked
from link_harvest.audit.check.context import RunContext
from link_harvest.audit.check.judging import known_by_line, problem_name
from link_harvest.audit.check.links import LinkChecker
from link_harvest.audit.check.screening import records_in_doubt
from link_harvest.findings.settings import FindingSettings
from link_harvest.findings.store import FindingStore
from link_harvest.model.findings import Problem, SiteFinding
from link_harvest.store import queries
from link_harvest.store.database import Database
from link_harvest.store.facts import Target
from link_harvest.store.reader import RunReader

_PAUSE_SECONDS = 1.0  # a check that ends sooner has only its report
_PAUSE_PER_SECOND_OF_WORK = 50  # a look costs more as the run grows, and is not to slow the crawl


class EarlyErrors:
    """Judges, now and then, the first link to each URL that has failed for certain, by the rules of the report.

    `show` gets each new error once. Fragments, and failures that may pass, wait for the report.
    """

    def __init__(
        self,
        settings: FindingSettings,
        known: Collection[Problem],
        show: Callable[[SiteFinding], None],
        *,
        has_grace: bool,
    ) -> None:
        self._settings = settings
        self._known = known
        self._show = show
        self._has_grace = has_grace
        self._seen: set[str] = set()  # by key, since a further pass gives the URLs other ids

    async def watch(self, database: Database) -> None:
        work = 0.0
        while True:
            await asyncio.sleep(max(_PAUSE_SECONDS, work * _PAUSE_PER_SECOND_OF_WORK))
            began = time.thread_time()
            for finding in self._new_errors(RunReader(database)):
                self._show(finding)
            work = time.thread_time() - began

    def _new_errors(self, run: RunReader) -> Iterator[SiteFinding]:
        failed = [target for target in queries.failures_so_far(run) if target.key not in self._seen]
        if not (failed and run.site):
            return
        self._seen.update(target.key for target in failed)
        context = RunContext(run)
        certain = [target for target in failed if self._is_certain(context, target)]
        findings = FindingStore(self._settings, partial(problem_name, context))
        self._judge(context, certain, findings)
        findings.finish(KnownProblems(known_by_line(context, self._known).values(), {}, findings.problems()))
        keys = {target.key for target in certain}
        pages = {link.finding.url: page_id for page_id, links in findings.links_by_document() for link in links}
        for finding in findings:
            if finding.url in keys and finding.fails("error"):
                page = run.document(pages[finding.url]) if finding.url in pages else None
                place = f" In {page.file or context.short_form(page.url)}" if page else ""
                yield replace(finding, url=context.short_form(finding.url), message=finding.message + place)

    def _is_certain(self, context: RunContext, target: Target) -> bool:
        result = context.classifier.assess(target)
        if self._has_grace and context.classifier.ends_on_other_host(target):
            return False
        # A catch-all is no error if some later page links to where it leads.
        return result.state == "bad" and not result.may_pass and result.reason != "catch-all"

    def _judge(self, context: RunContext, targets: list[Target], findings: FindingStore) -> None:
        run = context.run
        links = LinkChecker(context, self._settings, findings, lambda finding, *_: finding)
        for page_id, rows in groupby(queries.first_referrers(run, (target.id for target in targets)), itemgetter(0)):
            page, wanted = run.document(page_id), {url for _, url in rows}
            survey = run.survey(page_id)
            records = records_in_doubt(page, survey, wanted) if survey else enumerate(run.references(page_id))
            links.judge(page, (each for each in records if _is_among(each[1].resolved_url or "", wanted)))
        if any(target.sources for target in targets):
            for finding in unlinked.failures(context):
                findings.add(finding)


def _is_among(url: str, spellings: set[str]) -> bool:
    return url in spellings or urls.without_fragment(url) in spellings
