"""The address guard: keeps a page, or a caller of the service, from steering us into a private network."""

import asyncio
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from link_harvest import urls
from link_harvest.phrases import Phrase
from link_harvest.retrieve.dns import addresses_of

_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# Older Pythons call parts of the first global; the second is Azure's platform endpoint, public in name only.
_NOT_PUBLIC = (ip_network("192.0.0.0/24"), ip_network("168.63.129.16/32"))


class RefusedAddressError(OSError):
    """Raised in place of a connection."""


def is_public(address: str) -> bool:
    """Returns whether an IP address belongs to the public internet, also when it is wrapped in an IPv6 one."""
    try:
        parsed = ip_address(address.strip("[]").partition("%")[0])
    except ValueError:
        return False
    if isinstance(parsed, IPv6Address):
        wrapped = IPv4Address(parsed.packed[-4:]) if parsed in _NAT64 else parsed.ipv4_mapped or parsed.sixtofour
        if wrapped is None:
            return parsed in _GLOBAL_UNICAST and parsed.is_global
        parsed = wrapped
    return parsed.is_global and not parsed.is_multicast and not any(parsed in network for network in _NOT_PUBLIC)


def require_public(address: str) -> None:
    if not is_public(address):
        raise RefusedAddressError(
            Phrase("a loopback, private or link-local address; {--allow-host} lets a host through")
        )


async def _is_link_local(host: str) -> bool:
    try:
        addresses = [ip_address(address.partition("%")[0]) for address in await addresses_of(host)]
    except (OSError, UnicodeError):
        return False
    return any((getattr(address, "ipv4_mapped", None) or address).is_link_local for address in addresses)


class AddressGuard:
    """Decides for which URLs the address that we connect to has to be public.

    A confined guard serves callers whom we do not trust, and holds for every host but the allowed ones. Otherwise
    the user's own hosts are exempt, and other hosts are checked unless the site is itself on a private network.
    Even then a link-local address is refused, since that is where a CI machine's cloud keeps its keys.
    """

    def __init__(self, typed_urls: Iterable[str] = (), allowed: Iterable[str] = (), *, confined: bool = False) -> None:
        self.confined = confined
        self._allowed = tuple(allowed)
        self._typed_hosts = {urls.hostname(url) for url in typed_urls}
        self._site_is_private: asyncio.Future[bool] | None = None
        self._link_local: dict[str, asyncio.Future[bool]] = {}

    async def applies_to(self, url: str) -> bool:
        if self._allowed and urls.host_matches(url, self._allowed):
            return False
        if self.confined:
            return True
        if urls.hostname(url) in self._typed_hosts:
            return False
        if self._site_is_private is None:
            self._site_is_private = asyncio.ensure_future(self._resolve_site())
        if not await asyncio.shield(self._site_is_private):
            return True
        host = urls.hostname(url)
        if host not in self._link_local:
            self._link_local[host] = asyncio.ensure_future(_is_link_local(host))
        return await asyncio.shield(self._link_local[host])

    async def _resolve_site(self) -> bool:
        try:
            sites = [await addresses_of(host) for host in sorted(self._typed_hosts)]
        except (OSError, UnicodeError):
            return False
        return bool(sites) and not any(is_public(address) for site in sites for address in site)
