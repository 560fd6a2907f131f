"""Cookies, by RFC 6265 and as Chromium applies it.

The jars of aiohttp and the standard library drop or rewrite values that a browser sends back unchanged.
"""

import time

import msgspec

from link_harvest import urls
from link_harvest.retrieve.headers import http_date


class Cookie(msgspec.Struct, frozen=True):
    """The fields are those of a storage state's cookies."""

    name: str
    value: str
    domain: str  # with a leading dot if subdomains get the cookie too
    path: str = "/"
    expires: float = -1  # seconds since 1970; negative for a session cookie
    secure: bool = False

    @property
    def pair(self) -> str:
        return f"{self.name}={self.value}" if self.name else self.value

    def belongs_to(self, url: str) -> bool:
        path = urls.path(url)
        return (
            _covers(self.domain.lower(), urls.hostname(url))
            and (path == self.path or path.startswith(self.path.removesuffix("/") + "/"))
            and (not self.secure or urls.is_secure(url))
            and not 0 <= self.expires < time.time()
        )


class CookieJar:
    """Holds the cookies that are set during one chain of redirects."""

    def __init__(self) -> None:
        self._cookies: dict[tuple[str, str, str], Cookie] = {}

    def store(self, url: str, set_cookies: tuple[str, ...]) -> None:
        for header in set_cookies:
            if cookie := _parse(header, url):
                self._cookies[cookie.name, cookie.domain, cookie.path] = cookie

    def header_for(self, url: str) -> str:
        cookies = [cookie for cookie in self._cookies.values() if cookie.belongs_to(url)]
        return "; ".join(cookie.pair for cookie in sorted(cookies, key=lambda cookie: -len(cookie.path)))


def _parse(header: str, url: str) -> Cookie | None:
    """Returns the cookie of a Set-Cookie header, or None if the URL may not set it."""
    pair, *parts = header.split(";")
    name, value = _split(pair if "=" in pair else f"={pair}")
    attributes = {key.lower(): text for key, text in map(_split, parts)}
    host, domain = urls.hostname(url), attributes.get("domain", "").lower().removeprefix(".")
    secure, path = "secure" in attributes, attributes.get("path", "")
    is_foreign = domain not in ("", host) and (urls.is_ip_address(host) or "." not in domain)
    if (
        not (name or value)
        or is_foreign
        or not _covers(f".{domain or host}", host)
        or (secure and not urls.is_secure(url))
    ):
        return None
    if not path.startswith("/"):
        path = urls.path(url).rpartition("/")[0] or "/"
    return Cookie(name, value, f".{domain}" if domain else host, path, _expiry(attributes), secure)


def _split(pair: str) -> tuple[str, str]:
    name, _, value = pair.partition("=")
    return name.strip(" \t"), value.strip(" \t")


def _expiry(attributes: dict[str, str]) -> float:
    try:
        max_age = float(int(attributes.get("max-age", "")))
        return time.time() + max_age if max_age > 0 else 0
    except (ValueError, OverflowError):
        expires = http_date(attributes.get("expires"))
        return max(0, expires.timestamp()) if expires else -1


def _covers(domain: str, host: str) -> bool:
    return host == domain.removeprefix(".") or (domain.startswith(".") and host.endswith(domain))
