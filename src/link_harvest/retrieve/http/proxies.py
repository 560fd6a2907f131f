"""Chooses the proxy that the environment names for a URL."""

from ipaddress import ip_address, ip_network

from link_harvest import urls


def proxy_for(url: str) -> str | None:
    """Reads HTTP_PROXY, HTTPS_PROXY and ALL_PROXY, unless NO_PROXY names the host."""
    import urllib.request

    proxies = urllib.request.getproxies_environment()
    proxy = proxies.get(urls.split(url)[0]) or proxies.get("all")
    if not proxy or any(_names_host(entry, url) for entry in proxies.get("no", "").lower().replace(",", " ").split()):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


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
