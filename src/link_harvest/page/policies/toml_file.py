"""Reads a user's policy from a TOML file."""

import re
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Any, get_args

from link_harvest import urls
from link_harvest.errors import UsageError
from link_harvest.model.records import LINK_TYPES, Occurrence, Region
from link_harvest.options import checks
from link_harvest.options.resolving import nearest
from link_harvest.page.policies.rules import Policy, Predicate
from link_harvest.phrases import Phrase
from link_harvest.text.files import read_toml

_TOP_KEYS = ("name", "drop-params", "keep", "reject")
_CRITERIA = ("region", "type", "rel", "host", "url")
_CHOICES: dict[str, Collection[str]] = {"region": get_args(Region), "type": LINK_TYPES}


def read_policy(path: str, taken_names: Collection[str]) -> Policy:
    document = read_toml(path, "the policy")
    try:
        return _policy({key.replace("_", "-"): value for key, value in document.items()}, Path(path).stem, taken_names)
    except ValueError as error:
        raise UsageError(Phrase("{}: {}", path, error)) from None


def _policy(document: dict[str, Any], stem: str, taken_names: Collection[str]) -> Policy:
    for key in sorted(document.keys() & _CRITERIA):
        raise ValueError(f"{key!r} belongs in a table. Write [keep] or [reject] above it.")
    _refuse_unknown(document, _TOP_KEYS, "key")
    name = document.get("name", stem)
    if not isinstance(name, str) or not name.strip() or name in taken_names:
        raise ValueError(f'{name!r} cannot name a policy of your own. Write name = "my-policy" at the top.')
    rules = (*_rules(document, "keep"), *_rules(document, "reject"))
    drop_params = _strings("drop-params", document.get("drop-params", []))
    if not rules and not drop_params:
        raise ValueError("the policy has no rule. Add a [keep] or [reject] table, or drop-params.")
    return Policy(name, rules, drop_params)


def _rules(document: dict[str, Any], side: str) -> list[tuple[str, Predicate]]:
    table = document.get(side, {})
    if not isinstance(table, dict):
        raise ValueError(f"{side!r} must be one table. Write [{side}] above its rules.")
    for key in sorted(table.keys() & _TOP_KEYS):
        raise ValueError(f"{key!r} is under [{side}]. Move it to the top of the file.")
    _refuse_unknown(table, _CRITERIA, f"key under [{side}]")
    prefix = "unlisted" if side == "keep" else "excluded"
    return [
        (f"{prefix}-{criterion}", partial(_rejects, criterion, _values(criterion, table[criterion]), side == "reject"))
        for criterion in _CRITERIA
        if criterion in table
    ]


def _values(criterion: str, given: object) -> tuple[str, ...]:
    values = _strings(criterion, given)
    if criterion != "url":
        values = tuple(value.strip().lower() for value in values)
    if criterion in _CHOICES:
        _refuse_unknown(values, _CHOICES[criterion], criterion)
    for value in values:
        if criterion == "host" and "/" in value:
            raise ValueError(f"{value!r} is not a host. Write example.com or *.example.com, with no scheme or path.")
        if criterion == "url":
            try:
                checks.regular_expression(value)
            except ValueError as error:
                raise ValueError(f"url {value!r} is {error}.") from None
    return values


def _strings(key: str, given: object) -> tuple[str, ...]:
    values: list[Any] = given if isinstance(given, list) else [given]
    if not all(isinstance(value, str) for value in values):
        raise ValueError(f"{key!r} must be a string or a list of strings. Put each value in quotes.")
    return tuple(values)


def _refuse_unknown(names: Collection[str], known: Collection[str], what: str) -> None:
    for name in names:
        if name not in known:
            raise ValueError(
                Phrase("unknown {} {}. {} Known: {}.", what, repr(name), nearest(name, known), ", ".join(known))
            )


def _rejects(criterion: str, values: tuple[str, ...], on_match: bool, link: Occurrence, page_url: str | None) -> bool:
    return _matches(criterion, values, link) == on_match


def _matches(criterion: str, values: tuple[str, ...], link: Occurrence) -> bool:
    url = link.resolved_url or ""
    match criterion:
        case "region":
            return link.region in values
        case "type":
            return link.type in values
        case "rel":
            return any(token in values for token in link.rel)
        case "host":
            return urls.host_matches(url, values)
    return any(re.search(pattern, url) for pattern in values)
