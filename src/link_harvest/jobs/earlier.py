"""Checks the commit that `check --since` names, at most once and only when a finding needs it."""

import os
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from link_harvest.audit.check.judging import find_earlier
from link_harvest.audit.check.since import Earlier
from link_harvest.audit.deadline import StopDeadline
from link_harvest.errors import NoPagesError
from link_harvest.findings.settings import FindingSettings
from link_harvest.options.checking import CheckOptions
from link_harvest.sites.listing import is_source
from link_harvest.sites.paths import absolute, is_within, original_of
from link_harvest.sites.revisions import Revision
from link_harvest.store.reader import RunReader


class EarlierCommit:
    """`crawl` reads targets with the check's options, and requests no other host. `stack` ends up with its files."""

    def __init__(
        self,
        ref: str,
        targets: Sequence[str],
        crawl: Callable[[list[str]], Awaitable[RunReader]],
        options: CheckOptions,
        deadline: StopDeadline,
        stack: ExitStack,
    ) -> None:
        self._revision = Revision(targets, ref)
        self._targets = targets
        self._crawl = crawl
        self._options = options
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
        named = [original_of(absolute(each)) for each in self._targets]
        paths = list(filter(None, (each if absolute(each).exists() else self._former_folder(each) for each in named)))
        # Both versions must show a file by the same path, and the first target's form decides that.
        spelled = os.fspath if Path(self._targets[0]).is_absolute() else os.path.relpath
        targets = [spelled(each) for each in (*paths, *self._other_sources(named, paths))]
        try:
            run = self._stack.enter_context(closing(await self._crawl(targets))) if targets else None
        except NoPagesError:
            return None
        return await find_earlier(run, FindingSettings.of(self._options), self._deadline) if run else None

    def _former_folder(self, folder: Path) -> Path | None:
        """Returns the folder that had most of the files of a folder that the commit lacks."""
        changed = self._revision.changed
        inside = {file.relative_to(folder).parts for file in changed if is_within(file, folder)}
        left = (file for file in changed if not os.path.lexists(file))
        counts = Counter(each for file in left for each in file.parents if file.parts[len(each.parts) :] in inside)
        return min(counts, key=lambda each: (-counts[each], each), default=None)

    def _other_sources(self, named: list[Path], targets: list[Path]) -> list[Path]:
        """Returns the changed source files beyond the targets, from which a link may have moved."""
        sources = sorted(filter(is_source, self._revision.changed))
        # Without a config file, a generator's site is the folder that holds all that is named.
        if self._options["generator"] or not any(is_within(file, each) for file in sources for each in named):
            return []
        root = original_of(absolute(Path(self._options["root"] or self._revision.top)))
        beyond = (file for file in sources if not any(is_within(file, each) for each in targets))
        return [file for file in beyond if is_within(file, root) and absolute(file).is_file()]
