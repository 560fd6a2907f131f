"""Presents the options as Python keywords: in signatures, in docstrings and in error messages."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from inspect import Parameter
from typing import Any, TypedDict, TypeVar, get_args

from link_harvest.errors import LinkHarvestError
from link_harvest.options.crawling import CRAWL_DEFAULTS, CrawlOptions
from link_harvest.options.declaration import Field, fields_of
from link_harvest.phrases import OptionRef, Phrase, respelled

Function = TypeVar("Function", bound=Callable[..., Any])

# The arguments that only Python has.
_MEANINGS = {
    "total_timeout": "Raise TotalTimeoutError after this many seconds.",
    "progress": "Called with a Progress after each URL.",
    "baseline_text": "A baseline as text, such as CheckResult.baseline() returns.",
    "redirect_map_text": "A redirect map as text.",
    "urls_text": "Further old URLs as text, in any form that `urls` reads from a file.",
    "contract": "What the kept records must hold, in addition to the expect_ keywords.",
    "config": "What to list. The keywords override it.",
}


class NoOptions(TypedDict):
    """The keywords of a job that takes no options."""


def lists_keywords(function: Function) -> Function:
    """Spells out `**options` for `help()` and `inspect.signature`. The function itself is not wrapped."""
    signature = inspect.signature(function)
    *named, options = signature.parameters.values()
    keywords, meanings = _keywords_of(get_args(options.annotation)[0])
    own = "".join(f"\n    {each.name}: {_MEANINGS[each.name]}" for each in named if each.name in _MEANINGS)
    parameters = [*named, *keywords]
    vars(function)["__signature__"] = signature.replace(parameters=parameters)
    types = {each.name: each.annotation for each in parameters} | {"return": signature.return_annotation}
    # A quoted type is imported only with its job, and would make `typing.get_type_hints` fail.
    function.__annotations__ = {
        name: kind for name, kind in types.items() if kind is not Parameter.empty and not isinstance(kind, str)
    }
    function.__doc__ = f"{function.__doc__}\n\nArgs:{own}{meanings}"
    return function


@cache
def _keywords_of(group: type) -> tuple[list[Parameter], str]:
    fields, defaults = fields_of(group), CRAWL_DEFAULTS if group is CrawlOptions else {}

    def in_docstring(option: OptionRef) -> str:
        return _as_keyword(fields, option) if option.value else f"`{option.name}`"

    parameters, meanings = [], []
    for name, field in fields.items():
        default, annotation = defaults.get(name, field.option.default), group.__annotations__[name].__origin__
        parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation))
        meaning = field.meaning
        meanings.append(f"\n    {name}: {respelled(meaning, in_docstring) if isinstance(meaning, Phrase) else meaning}")
    return parameters, "".join(meanings)


@contextmanager
def errors_naming_keywords(group: type) -> Iterator[None]:
    """Renders the errors of a call that takes the options of `group`."""
    try:
        yield
    except LinkHarvestError as error:
        first, *rest = Phrase.of([error]).parts or [""]
        if isinstance(first, OptionRef) and not first.value:
            first = first.name  # the subject of a sentence, and not something to type
        error.args = (str(respelled(Phrase.of([first, *rest]), partial(_as_keyword, fields_of(group)))),)
        raise


def _as_keyword(fields: dict[str, Field], option: OptionRef) -> str:
    name, value = option
    if name not in fields:
        return option.written_as("help()" if name == "help" else name)
    if value:
        return f"{name}={value!r}" if value in fields[name].choices else f"{name}={value}"
    return f"{name}=True" if fields[name].kind == "switch" else name
