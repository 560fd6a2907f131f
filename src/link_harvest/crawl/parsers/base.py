"""What a job asks of a place to parse."""

from collections.abc import Callable
from typing import Protocol, TypeVar, TypeVarTuple

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


class ParserCrashedError(Exception):
    """The job killed its worker, and again when it was tried on another."""


class Parsers(Protocol):
    @property
    def capacity(self) -> int:
        """How many jobs to keep under way so that no worker idles."""

    def expect(self, jobs: int) -> None:
        """Says about how many jobs are still to come, which decides whether workers repay their start."""

    async def run(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """`function` is at the top of a module and holds no state; its arguments and result can be pickled."""

    async def close(self) -> None: ...
