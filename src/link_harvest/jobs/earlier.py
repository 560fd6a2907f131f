"""Checks the commit that `check --since` names, at most once and only when a finding needs it."""

import os
from collections.abc import Awaitable, Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from link_harvest.audit.check.judging import find_earlier
from link_harvest.audit.check.since import Earlier
from link_harvest.audit.deadline import StopDeadline
from link_harvest.errors import NoPagesError
from link_harvest.findings.settings import FindingSettings
from link_harvest.sites.listing import is_source
from link_harvest.sites.paths import absolute
from link_harvest.sites.revisions import Revision
from link_harvest.store.reader import RunReader


class EarlierCommit:
    """`crawl` reads targets with the check's options, and requests no other host. `stack` ends up with its files."""

    def __init__(
        self,
        ref: str,
        targets: Sequence[str],
        crawl: Callable[[list[str]], Awaitable[RunReader]],
        settings: FindingSettings,
        deadline: StopDeadline,
        stack: ExitStack,
    ) -> None:
        self._revision = Revision(targets, ref)
        self._targets = targets
        self._crawl = crawl
        self._settings = settings
        self._deadline = deadline
        self._stack = stack
        self._found: list[Earlier | None] = []
        commit = self._revision.commit or ""
        self.label = ref if commit.startswith(ref) else f"{ref} ({commit[:7]})"

    async def checked(self) -> Earlier | None:
        """Returns None if the commit has none of the files."""
        if not self._found:
            with self._stack.enter_context(self._revision.laid_out()).in_force():
                self._found.append(await self._check())
        return self._found[0]

    async def _check(self) -> Earlier | None:
        named = list(self._targets)
        if all(is_source(Path(each)) for each in named):  # their links may have come from a file that is not named
            named += sorted(os.fspath(file) for file in self._revision.changed if is_source(file))
        targets = [each for each in named if os.path.exists(absolute(each))]  # noqa: PTH110 (this never raises)
        try:
            run = self._stack.enter_context(closing(await self._crawl(targets))) if targets else None
        except NoPagesError:
            return None
        return await find_earlier(run, self._settings, self._deadline) if run else None
