"""Presents the options as Python keywords: in signatures, in docstrings and in error messages."""

import inspect
import re
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import contextmanager
from functools import cache
from inspect import Parameter, Signature
from typing import Any, TypedDict, get_args, get_origin

from link_harvest.errors import LinkHarvestError
from link_harvest.options.crawling import CRAWL_DEFAULTS, CrawlOptions
from link_harvest.options.declaration import Field, fields_of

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
# A whole command line stays as it is. A flag inside a URL or a quoted value is no flag.
_FLAG = re.compile(
    r"\b(?:link-harvest|playwright|pip) [a-z]+ .*|(?<![\w'/-])--(no-)?([a-z]+(?:-[a-z]+)*)(?: ('[^']*'|-?[\w.]*\w))?"
)


class _NoOptions(TypedDict):
    pass


def document(function: Callable[..., Any], job: Callable[..., Any], owner: str = "") -> Callable[..., Any]:
    """Gives a wrapper of a job the job's name, and a signature and a docstring with every keyword spelled out."""
    signature, text, _ = _described(job)
    parameters = list(signature.parameters.values())
    returns = signature.return_annotation
    if get_origin(returns) is AsyncGenerator and not inspect.isasyncgenfunction(function):
        returns = Iterator[get_args(returns)[0]]  # type: ignore[misc]
    own = [Parameter("self", Parameter.POSITIONAL_ONLY)] if owner else []
    vars(function)["__signature__"] = Signature(own + parameters, return_annotation=returns)
    function.__annotations__ = {each.name: each.annotation for each in parameters} | {"return": returns}
    function.__name__, function.__qualname__ = job.__name__, f"{owner}.{job.__name__}".lstrip(".")
    function.__module__, function.__doc__ = "link_harvest", text
    return function


@cache
def _described(job: Callable[..., Any]) -> tuple[Signature, str, dict[str, Field]]:
    signature = inspect.signature(job)
    _, *parameters = signature.parameters.values()
    takes_options = parameters[-1].kind is Parameter.VAR_KEYWORD
    group = get_args(parameters.pop().annotation)[0] if takes_options else _NoOptions
    fields, defaults = fields_of(group), CRAWL_DEFAULTS if group is CrawlOptions else {}
    meanings = {each.name: _MEANINGS[each.name] for each in parameters if each.name in _MEANINGS}
    for name, field in fields.items():
        default, annotation = defaults.get(name, field.option.default), get_args(group.__annotations__[name])[0]
        parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation))
        meanings[name] = _with_keywords(field.meaning, fields, in_docstring=True)
    lines = "".join(f"\n    {name}: {meaning}" for name, meaning in meanings.items())
    return signature.replace(parameters=parameters), f"{inspect.getdoc(job)}" + (lines and f"\n\nArgs:{lines}"), fields


@contextmanager
def errors_naming_keywords(job: Callable[..., Any]) -> Iterator[None]:
    """Rewords the job's errors, which name flags."""
    try:
        yield
    except LinkHarvestError as error:
        if len(error.args) == 1:
            error.args = (_with_keywords(str(error), _described(job)[2]),)
        raise


def _with_keywords(text: str, fields: dict[str, Field], *, in_docstring: bool = False) -> str:
    def keyword(flag: re.Match[str]) -> str:
        if flag[2] is None:
            return flag[0]
        name, value = flag[2].replace("-", "_"), flag[3]
        rest = f" {value}" if value else ""
        if name == "help":
            return "help()" + rest
        if name not in fields:
            return name + rest
        field = fields[name]
        if in_docstring and not flag[1] and value not in field.choices:
            return f"`{name}`{rest}"
        if field.kind == "switch" and flag.start():
            return f"{name}={not flag[1]}{rest}"
        if value in field.choices:
            return f"{name}={value!r}"
        ends_clause = flag.string[flag.end() :].startswith(":")
        is_value = value and (value[0] in "'-0123456789" or value.isupper() or ends_clause)
        return f"{name}={value}" if is_value else name + rest

    return _FLAG.sub(keyword, text) if "--" in text else text
