"""Holds the user's credentials, and decides which origins get them."""

import base64
import time
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote_to_bytes

import ada_url
import msgspec

from link_harvest import urls
from link_harvest.errors import InputError
from link_harvest.options.declaration import FilePath
from link_harvest.text.files import read_text


class StoredCookie(msgspec.Struct, frozen=True):
    name: str
    value: str
    domain: str
    path: str = "/"
    expires: float = -1
    secure: bool = False

    def belongs_to(self, url: str) -> bool:
        host, path = urls.hostname(url), urls.path(url)
        domain = self.domain.lower()
        return (
            (host == domain.removeprefix(".") or (domain.startswith(".") and host.endswith(domain)))
            and (path == self.path or path.startswith(self.path.removesuffix("/") + "/"))
            and (not self.secure or url.startswith("https:") or host in ("localhost", "127.0.0.1", "[::1]"))
            and not 0 <= self.expires < time.time()
        )


class OriginCredentials:
    """Holds secrets and the URLs whose origins get them. Like Credentials, it has no repr of its own."""

    def __init__(self, typed_urls: Iterable[str], auth: str | None, headers: Iterable[str]) -> None:
        self.typed_urls, self.auth, self.headers = typed_urls, auth, headers


class Credentials:
    """Holds secrets, so it has no repr of its own and is never stored or sent to a worker."""

    def __init__(
        self,
        typed_urls: Iterable[str] = (),
        *,
        auth: str | None = None,
        headers: Iterable[str] = (),
        storage_state: FilePath | None = None,
    ) -> None:
        """`typed_urls` are resolved, and still carry their `user:password@`, which counts for that origin alone."""
        self._headers: dict[str, dict[str, str]] = {}
        self.add(OriginCredentials(typed_urls, auth, headers))
        self.storage_state, self._cookies = _read_storage_state(storage_state) if storage_state else ({}, [])

    def add(self, credentials: OriginCredentials) -> None:
        """Adds credentials. An origin that already has some keeps those."""
        shared = {
            name.strip().title(): text.strip()
            for name, _, text in (line.partition(":") for line in credentials.headers)
        }
        if credentials.auth:
            shared.setdefault("Authorization", _basic(credentials.auth.encode("utf-8", "surrogateescape")))
        by_origin: dict[str, dict[str, str]] = {}
        for url in credentials.typed_urls:
            parsed = ada_url.URL(url)
            for origin in {urls.origin(url), _upgraded(parsed)}:
                own = by_origin.setdefault(origin, dict(shared))
                if parsed.username or parsed.password:
                    own["Authorization"] = _basic(unquote_to_bytes(f"{parsed.username}:{parsed.password}"))
        self._headers = by_origin | self._headers

    def reach(self, url: str) -> bool:
        """Returns whether the URL's origin is one that the user typed, or its https upgrade."""
        return urls.origin(url) in self._headers

    def headers_for(self, url: str, site_cookie: str = "") -> dict[str, str]:
        """Returns the user's headers and cookies if the origin gets them, and the cookies that the site just set."""
        headers = dict(self._headers.get(urls.origin(url), ()))
        if site_cookie or self._cookies:
            stored = [f"{c.name}={c.value}" for c in self._cookies if c.belongs_to(url)] if self.reach(url) else []
            pairs = (
                pair.strip() for line in (*stored, headers.get("Cookie", ""), site_cookie) for pair in line.split(";")
            )
            newest = {pair.partition("=")[0]: pair for pair in pairs if pair}
            if newest:
                headers["Cookie"] = "; ".join(newest.values())
        return headers


def _basic(user_and_password: bytes) -> str:
    return "Basic " + base64.b64encode(user_and_password).decode()


def _upgraded(url: ada_url.URL) -> str:
    return urls.origin(urls.resolve(f"https://{url.host}/") or url.href)


def _read_storage_state(path: FilePath) -> tuple[dict[str, Any], list[StoredCookie]]:
    try:
        state = msgspec.json.decode(read_text(path, "the storage state"), type=dict[str, Any])
        if not state.keys() & {"cookies", "origins"}:
            raise msgspec.ValidationError
        return state, msgspec.convert(state.get("cookies", []), list[StoredCookie])
    except msgspec.DecodeError:
        # The decoder's own message may quote a cookie.
        raise InputError(
            f"{path} is not a storage state. Save one with: playwright open --save-storage={path} URL"
        ) from None
