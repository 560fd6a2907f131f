"""Chooses the proxy that the environment names for a URL."""

from link_harvest import urls


def proxy_for(url: str) -> str | None:
    """Reads HTTP_PROXY, HTTPS_PROXY and ALL_PROXY, unless NO_PROXY names the host."""
    import urllib.request

    proxies = urllib.request.getproxies_environment()
    scheme, host, _ = urls.split(url)
    proxy = proxies.get(scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass_environment(host, proxies):  # type: ignore[attr-defined]
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
