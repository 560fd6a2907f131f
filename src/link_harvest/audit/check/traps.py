"""Reports each crawl trap that a run left, at the link that opens it."""

from shlex import quote

from link_harvest import urls
from link_harvest.findings.store import FindingStore
from link_harvest.model.findings import SiteFinding
from link_harvest.page.url_shapes import shown
from link_harvest.store import queries
from link_harvest.store.facts import TrapLog
from link_harvest.store.reader import RunReader
from link_harvest.text.words import counted

_NAMED = 8  # parameters
_AMONG_REAL_PAGES = "Real pages have such URLs too, so do not exclude them. --follow-traps reads on."


def report_traps(run: RunReader, findings: FindingStore) -> None:
    traps = (run.database.fact(TrapLog) or TrapLog()).traps
    for label, count in queries.skipped_traps(run) if traps else ():
        if (trap := traps.get(label)) is None:
            continue
        parameters = shown(", ".join(trap.parameters[:_NAMED])) + ", …" * (len(trap.parameters) > _NAMED)
        fix = f"To request none of them: --exclude {quote(trap.exclude)}" if trap.exclude else _AMONG_REAL_PAGES
        message = (
            f"It leads into {label}{f' (by {parameters})' if parameters else ''}, which stopped showing new content, "
            f"so {counted(count, 'URL')} went unchecked, and all behind. {fix}"
        )
        findings.add(SiteFinding(kind="crawl-trap", severity="notice", url=trap.entrance, message=message))
        entrances = (target.id for target in queries.targets_with_key(run, trap.entrance))
        if first := next(queries.first_referrers(run, entrances), None):
            page, written = run.document(first[0]), first[1]
            for index, link in enumerate(run.references(page.id)):
                if written in (link.resolved_url, urls.without_fragment(link.resolved_url or "")):
                    findings.add_link("crawl-trap", trap.entrance, page, index, link.line)
                    break
