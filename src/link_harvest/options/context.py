"""Declares the options that choose each record's context."""

from typing import Annotated, TypedDict

from link_harvest.limits import MAX_CONTEXT_CHARS
from link_harvest.model.records import ContextUnit
from link_harvest.options.declaration import Option


class ContextBoundOptions(TypedDict, total=False):
    """The option that limits a context's length."""

    context_chars: Annotated[int, Option(MAX_CONTEXT_CHARS, "Most characters in a context.", "N", minimum=1)]


class ContextOptions(ContextBoundOptions, total=False):
    """The options that choose a context's unit and length."""

    context: Annotated[ContextUnit, Option("auto", "The unit of text that each record has as its context.")]


class ContextSettings(TypedDict):
    """The same choices, as keywords of `ParseOptions`."""

    context_unit: ContextUnit
    context_chars: int


def parse_settings(options: ContextOptions) -> ContextSettings:
    return {"context_unit": options["context"], "context_chars": options["context_chars"]}
