"""Runs `login`: lets a person sign in, and saves the state that `--storage-state` gives to the other jobs."""

import os
import select
import sys
from contextlib import suppress
from typing import Unpack

import msgspec

from link_harvest.crawl.start.targets import web_starts
from link_harvest.errors import OutputError, UsageError
from link_harvest.jobs.session import Session
from link_harvest.options.declaration import fields_of
from link_harvest.options.files import claiming_files
from link_harvest.options.signing_in import LoginOptions
from link_harvest.phrases import Phrase
from link_harvest.writing.replacing import replacing, require_writable


async def login(session: Session, url: str, **options: Unpack[LoginOptions]) -> None:
    """Opens a browser for a person to sign in, and saves its state when they press Enter or close the window."""
    chosen = session.options(LoginOptions, options)
    path, program = chosen["storage_state"], chosen["browser_path"]
    if not path:
        raise UsageError(Phrase("Say where to save the sign-in, with {--storage-state FILE}."))
    session.require_files(path)
    starts = web_starts([url], session.require_files) if isinstance(url, str) else None
    if starts is None:
        raise UsageError("Give the URL of the site to sign in to, such as https://app.example.com/.")
    with claiming_files(fields_of(LoginOptions), chosen):
        require_writable(path)
        from link_harvest.retrieve.browser.sign_in import signed_in_state

        state = await signed_in_state(
            starts.urls[0],
            os.fspath(program) if program else None,
            insecure=chosen["insecure"],
            opened=_prompt,
            is_done=_was_enter_pressed,
        )
        if not (state["cookies"] or state["origins"]):
            raise OutputError(
                Phrase(
                    "The site set no cookie and no local storage, so nothing was saved. Finish signing in first. "
                    "If the browser itself asked for the password, give {--auth} to the check instead."
                )
            )
        with replacing(path, private=True) as file:
            file.write(msgspec.json.format(msgspec.json.encode(state)) + b"\n")


def _prompt() -> None:
    print("Sign in in the browser's window. Then press Enter here, or close the window.", file=sys.stderr, flush=True)


def _was_enter_pressed() -> bool:
    """Never waits: a thread that did would outlive the call, and take a line from the caller's program."""
    if sys.platform == "win32":
        import msvcrt

        return msvcrt.kbhit() and msvcrt.getwch() == "\r"
    with suppress(OSError, ValueError, AttributeError):  # with no stdin, there is still the window to close
        stdin = sys.stdin.fileno()
        return bool(select.select([stdin], [], [], 0)[0]) and b"\n" in os.read(stdin, 4096)
    return False
