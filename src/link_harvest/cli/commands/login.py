"""Defines `link-harvest login`."""

import logging
import sys

from link_harvest.cli.invocation import CommandSpec, Exit, Invocation, Operand
from link_harvest.cli.messages import LOGGER
from link_harvest.cli.running import run_job
from link_harvest.options.signing_in import LOGIN


def login(call: Invocation) -> Exit:
    from link_harvest.jobs import login as login_job

    run_job(lambda session: login_job.login(session, call.operands["url"], **call.keywords), network=False)
    if LOGGER.isEnabledFor(logging.WARNING):
        path = call.value("storage_state")
        print(f"Saved. Give --storage-state {path} to check, and guard it like a password.", file=sys.stderr)
    return Exit.DONE


SPEC = CommandSpec(
    LOGIN,
    login,
    (Operand("url", "URL", "The site, or its sign-in page."),),
    ("login https://app.example.com --storage-state state.json",),
)
