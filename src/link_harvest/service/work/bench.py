"""What an order has to work with."""

import logging
from collections.abc import Callable, Collection, Mapping

from link_harvest.client.session import Session
from link_harvest.model.progress import Progress


class Bench(Session):
    """A confined session that may open the run files of the order at hand, and no other file."""

    def __init__(self, options: Mapping[str, object], progress: Callable[[Progress], None]) -> None:
        super().__init__(options, confined=True)
        self.progress = progress
        self.files: Collection[str] = ()
        self.warnings: list[str] = []  # what the command would have said on stderr

    def require_files(self, name: object) -> None:
        if str(name) not in self.files:
            super().require_files(name)

    async def clear(self) -> None:
        """Between orders. Were every worker to keep its own parsing processes, there would be dozens."""
        for choice in [(workers, cluster) for workers, cluster in self._parsers if cluster is None]:
            await self._parsers.pop(choice).close()
        self.files, self.warnings = (), []


class KeepWarnings(logging.Handler):
    def __init__(self, bench: Bench) -> None:
        super().__init__(logging.WARNING)
        self._bench = bench

    def emit(self, record: logging.LogRecord) -> None:
        self._bench.warnings.append(record.getMessage())
