"""Holds the user's credentials, and decides which origins get them."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import unquote_to_bytes

import ada_url
import msgspec

from link_harvest import urls
from link_harvest.errors import InputError
from link_harvest.options.declaration import FilePath
from link_harvest.options.hosts import HostOptions, HostSettings, headers_by_name
from link_harvest.patterns import lazy_pattern
from link_harvest.retrieve.cookies import Cookie
from link_harvest.text.files import read_text

_PUBLIC_HEADERS = (
    "Accept",
    "Cache-Control",
    "Content-Type",
    "Dnt",
    "Host",
    "Origin",
    "Pragma",
    "Referer",
    "User-Agent",
)
_MIN_TOKEN_CHARS = 8
_IN_URL = lazy_pattern(rb"""(?:[/?#]|\]\(|(?:href|src)=["']?)[^\s"'<>]*\Z""")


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
        hosts: Mapping[str, HostOptions] | None = None,
    ) -> None:
        """`typed_urls` are resolved, and still carry their `user:password@`, which counts for that origin alone."""
        self.host_settings = HostSettings(hosts)
        self._headers: dict[str, dict[str, str]] = {}
        self.storage_state, self._cookies = _read_storage_state(storage_state) if storage_state else ({}, [])
        self.add(OriginCredentials(typed_urls, auth, headers))

    def add(self, credentials: OriginCredentials) -> None:
        """Adds credentials. An origin that already has some keeps those."""
        shared = headers_by_name(credentials.headers)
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
        self._secrets = self._find_secrets()

    def reach(self, url: str) -> bool:
        """Returns whether the URL's origin is one that the user typed, or its https upgrade."""
        return urls.origin(url) in self._headers

    @property
    def given(self) -> bool:
        """Whether the user gave any credentials for the origins that they typed."""
        return bool(self.storage_state) or any(map(_secret_headers, self._headers.values()))

    @property
    def are_any(self) -> bool:
        """Whether any URL at all is requested with a credential."""
        return self.given or bool(self.host_settings.all_headers())

    def sign_in_to(self, url: str) -> bool:
        """Returns whether a request to the URL carries a credential."""
        own = self._headers.get(urls.origin(url))
        if own is not None and (self.storage_state or _secret_headers(own)):
            return True
        return bool(_secret_headers(self.host_settings.headers(url)))

    def identity(self, url: str) -> dict[str, str] | None:
        """Returns the headers that tell a request to the URL from someone else's, with a user's name for a password.

        It is None if only a secret does, since even a hash of that would let a weak one be guessed.
        """
        headers = self.headers_for(url)
        secret = _secret_headers(headers)
        scheme, _, encoded = secret.pop("Authorization", "").partition(" ")
        if secret or (self.storage_state and self.reach(url)):
            return None
        if not scheme:
            return headers
        with suppress(ValueError):
            user, _, password = base64.b64decode(encoded).decode().partition(":")
            if scheme == "Basic" and user and password and user != password:
                return headers | {"Authorization": user}
        return None

    def may_be_signed(self, chain: Sequence[str]) -> bool:
        """Returns whether the last of a chain's URLs may grant what a credential did: another host had a part in it."""

        def is_own(url: str) -> bool:
            return any(map(self.reach, (url, url.replace("://www.", "://", 1), url.replace("://", "://www.", 1))))

        return any(map(self.sign_in_to, chain)) and not all(map(is_own, chain))

    def masked(self, body: bytes) -> bytes:
        """Returns a page with asterisks where it prints one of the secrets. A URL stays as the page wrote it."""
        for secret in self._secrets:
            if secret in body:
                first, *rest = body.split(secret)
                parts = [first]
                for part in rest:
                    parts += [secret if _IN_URL.search(parts[-1][-200:]) else b"*" * len(secret), part]
                body = b"".join(parts)
        return body

    def _find_secrets(self) -> list[bytes]:
        """Returns the tokens in the headers and cookies, longest first. A short or plain word may be a page's own."""
        words = {cookie.value for cookie in self._cookies}
        for headers in (*self._headers.values(), *self.host_settings.all_headers()):
            for name, value in _secret_headers(headers).items():
                pairs = (pair.partition("=")[2].strip() for pair in value.split(";"))
                words.update(pairs if name == "Cookie" else value.split())
                if value.startswith("Basic "):
                    with suppress(ValueError):
                        words.add(base64.b64decode(value[6:]).decode().partition(":")[2])
        tokens = (word for word in words if len(word) >= (2 * _MIN_TOKEN_CHARS if word.isalpha() else _MIN_TOKEN_CHARS))
        return sorted((token.encode(errors="replace") for token in tokens), key=lambda token: (-len(token), token))

    def headers_for(self, url: str, site_cookie: str = "", method: str = "GET") -> dict[str, str]:
        """Returns the user's headers and cookies if the URL gets them, and the cookies that the site just set."""
        headers = dict(self._headers.get(urls.origin(url), ()))
        # Other methods come from a rendered page's scripts, which must not act with a token meant for reading.
        if method in ("GET", "HEAD"):
            headers |= self.host_settings.headers(url)
        stored = [cookie.pair for cookie in self._cookies if cookie.belongs_to(url) and self.reach(url)]
        if stored or (site_cookie and "Cookie" in headers):
            pairs = (
                pair.strip() for line in (*stored, headers.get("Cookie", ""), site_cookie) for pair in line.split(";")
            )
            headers["Cookie"] = "; ".join({pair.partition("=")[0]: pair for pair in pairs if pair}.values())
        elif site_cookie:
            headers["Cookie"] = site_cookie
        return headers


def _secret_headers(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if not name.startswith(_PUBLIC_HEADERS)}


def _basic(user_and_password: bytes) -> str:
    return "Basic " + base64.b64encode(user_and_password).decode()


def _upgraded(url: ada_url.URL) -> str:
    return urls.origin(urls.resolve(f"https://{url.host}/") or url.href)


def _read_storage_state(path: FilePath) -> tuple[dict[str, Any], list[Cookie]]:
    try:
        state = msgspec.json.decode(read_text(path, "the storage state"), type=dict[str, Any])
        if not state.keys() & {"cookies", "origins"}:
            raise msgspec.ValidationError
        return state, msgspec.convert(state.get("cookies", []), list[Cookie])
    except msgspec.DecodeError:
        # The decoder's own message may quote a cookie.
        raise InputError(
            f"{path} is not a storage state. Save one with: link-harvest login URL --storage-state {path}"
        ) from None
