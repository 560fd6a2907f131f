"""Declares the options of `login`."""

from typing import Annotated, TypedDict

from link_harvest.options.command import Command
from link_harvest.options.declaration import FilePath, Option
from link_harvest.options.shared import BrowserPathOption, InsecureOption


class LoginOptions(TypedDict, total=False):
    """The options of `login`."""

    storage_state: Annotated[
        FilePath | None,
        Option(None, "Save the cookies and local storage here, for you alone.", "FILE", local=True, writes="file"),
    ]
    browser_path: BrowserPathOption
    insecure: InsecureOption


LOGIN = Command("login", LoginOptions)
