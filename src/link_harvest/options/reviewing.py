"""Declares the options of `review`."""

from typing import Annotated

from link_harvest.options.context import ContextBoundOptions
from link_harvest.options.declaration import FilePath, Option
from link_harvest.options.extracting import ListOptions, LocalUrlOptions, ReadingOptions
from link_harvest.options.shared import PolicyOptions


class ReviewOptions(ReadingOptions, PolicyOptions, LocalUrlOptions, ListOptions, ContextBoundOptions, total=False):
    """The keywords of `review`."""

    sample: Annotated[int, Option(200, "How many links to put on the sheet.", "N", minimum=1)]
    seed: Annotated[int, Option(0, "Another number gives another sample.", "S", minimum=0)]


class ReviewCommandOptions(ReviewOptions, total=False):
    """The options of the `review` command."""

    score: Annotated[
        FilePath | None, Option(None, "Score this filled-in sheet instead of writing one.", "FILE", local=True)
    ]
