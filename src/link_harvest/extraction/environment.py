"""Declares what `extract` needs of the client's session, which lies in a higher layer."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Protocol

from link_harvest.options.shared import ClientOptions

if TYPE_CHECKING:
    from link_harvest.retrieve.browser.browser import Browser
    from link_harvest.retrieve.fetcher import Fetcher
    from link_harvest.sites.build import Folder


class Environment(Protocol):
    """The part of the client's session that extraction uses."""

    confined: bool

    def require_files(self, name: object) -> None: ...

    def fetcher(
        self,
        options: ClientOptions,
        typed_urls: Iterable[str],
        folder: "Folder | None" = None,
    ) -> "Fetcher": ...

    def browser(self, options: ClientOptions) -> "Browser": ...
