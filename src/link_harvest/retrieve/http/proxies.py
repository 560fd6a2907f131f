"""Chooses the proxy that the environment names for a URL."""

import os
from ipaddress import ip_address, ip_network

from link_harvest import urls
from link_harvest.errors import UsageError


def proxy_for(url: str) -> str | None:
    """Reads HTTP_PROXY, HTTPS_PROXY and ALL_PROXY, unless NO_PROXY names the host. Refuses all but HTTP proxies."""
    import urllib.request

    proxies = urllib.request.getproxies_environment()
    key = urls.split(url)[0] if urls.split(url)[0] in proxies else "all"
    proxy = proxies.get(key)
    if not proxy or any(_names_host(entry, url) for entry in proxies.get("no", "").lower().replace(",", " ").split()):
        return None
    scheme, _, address = (proxy.strip() if "://" in proxy else f"http://{proxy}").partition("://")
    if scheme.lower() not in ("http", "https"):
        # No part of the value is shown, since any part of a malformed one may be a password.
        variable = next(name for name, value in os.environ.items() if (name.lower(), value) == (f"{key}_proxy", proxy))
        raise UsageError(
            f"{variable} names a proxy that is not an HTTP proxy; SOCKS and other kinds are not supported. "
            f"Set it to an http:// or https:// URL, unset it, or add {urls.hostname(url)} to NO_PROXY."
        )
    return f"{scheme.lower()}://{address}"


def _names_host(entry: str, url: str) -> bool:
    """Matches one entry of NO_PROXY as curl does. `*.domain`, `[address]` and `host:port` work as well."""
    host, port = urls.host_and_port(url)
    if entry.count(":") == 1 or "]:" in entry:
        entry = entry.removesuffix(f":{port}")
    if entry == "*":
        return True
    try:
        return ip_address(host.strip("[]")) in ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        domain = entry.removeprefix("*").strip(".")
        return not urls.is_ip_address(host) and f".{host.rstrip('.')}".endswith(f".{domain}")
