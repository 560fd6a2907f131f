"""Gives the browser the storage state, and keeps it from every origin that the user did not type.

The fetcher adds credentials to requests. The browser has the stored ones only so that scripts can read them and
WebSockets carry them, and it would hand a cookie to other ports and to subdomains too.
"""

from typing import Any

import msgspec

from link_harvest import urls
from link_harvest.retrieve.cookies import Cookie
from link_harvest.retrieve.credentials import Credentials


class StorageState:
    """The user's cookies and local storage, for the browser."""

    def __init__(self, credentials: Credentials, url: str) -> None:
        self._credentials = credentials
        state = credentials.storage_state
        self.cookies = [
            msgspec.to_builtins(msgspec.convert(cookie, Cookie)) | {"httpOnly": bool(cookie.get("httpOnly"))}
            for cookie in state.get("cookies", ())
            if credentials.reach(url) and _covers(cookie, url)
        ]
        self.origins = [entry for entry in state.get("origins") or () if self._is_typed(entry)]

    def _is_typed(self, entry: Any) -> bool:
        url = urls.resolve_web(str(entry.get("origin"))) if isinstance(entry, dict) else None
        return url is not None and self._credentials.reach(url)

    def exposed_to(self, url: str) -> list[dict[str, Any]]:
        """The stored cookies that the browser would let this URL have, and should not."""
        return [] if self._credentials.reach(url) else [cookie for cookie in self.cookies if _covers(cookie, url)]

    def cleaned(self, url: str, headers: dict[str, str]) -> dict[str, str]:
        secret = {cookie["name"] for cookie in self.exposed_to(url)}
        if not secret:
            return headers
        others = {name: value for name, value in headers.items() if name.lower() != "cookie"}
        line = next((value for name, value in headers.items() if name.lower() == "cookie"), "")
        kept = "; ".join(pair for pair in line.split("; ") if pair.partition("=")[0] not in secret)
        return others | {"Cookie": kept} if kept else others


def _covers(cookie: dict[str, Any], url: str) -> bool:
    return f".{urls.hostname(url)}".endswith("." + cookie["domain"].lower().removeprefix("."))
