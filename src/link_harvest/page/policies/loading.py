"""Loads the policies that the values of --policy name."""

import os
from collections.abc import Sequence

from link_harvest.errors import UsageError
from link_harvest.model.records import PolicyFunction
from link_harvest.options.resolving import nearest
from link_harvest.page.policies.built_in import BUILT_IN, WITHIN
from link_harvest.page.policies.rules import Policies, Policy
from link_harvest.phrases import Phrase

_TAKEN_NAMES = (*BUILT_IN, WITHIN.name, "syntax")


def load_policies(
    names: Sequence[str | PolicyFunction],
    *,
    within: bool = False,
    files: bool = True,
    internal_hosts: Sequence[str] = (),
) -> Policies:
    """Loads `names`, or `default`. `within` puts the selector's policy first; `files=False` refuses TOML files."""
    chosen = [_load(name, files) for name in names or ("default",)]
    return Policies([WITHIN, *chosen] if within else chosen, internal_hosts)


def _load(name: str | PolicyFunction, files: bool) -> Policy:
    if callable(name):
        label = getattr(name, "__name__", "")
        return Policy(label if label.isidentifier() and label not in _TAKEN_NAMES else "function", function=name)
    if name in BUILT_IN:
        return BUILT_IN[name]
    known = ", ".join(BUILT_IN)
    if not any(mark in name for mark in (".", "/", os.sep)):
        raise UsageError(
            Phrase(
                "Unknown policy {}. {} Built in: {}; or give a FILE.toml.", repr(name), nearest(name, BUILT_IN), known
            )
        )
    if not files:
        raise UsageError(f"The policy {name!r} is a file, and local files are not read here. Use one of: {known}.")
    from link_harvest.page.policies.toml_file import read_policy

    return read_policy(name, _TAKEN_NAMES)
