import pytest

from link_harvest.retrieve.http.proxies import proxy_for


@pytest.mark.parametrize(
    ("no_proxy", "direct", "proxied"),
    [
        ("10.0.0.0/8,*.corp.example,::1", "10.1.2.3 a.b.corp.example [::1]:81", "11.0.0.1 mycorp.example [::2] 10.x"),
        (" .Corp.Example. \t other ", "corp.example a.corp.example. other", "corp.example.net another"),
        ("fd00::/8, [::1]:81, 192.168.1.7/24", "[fd12::1] [::1]:81 192.168.1.200", "[fe80::1] [::1]:82 192.168.2.1"),
        ("wiki:8080,0.0.1,10.0.0.0/99,.", "wiki:8080", "wiki wiki:80 127.0.0.1 10.0.0.0 a.example."),
        ("*", "a.example 10.0.0.1", ""),
    ],
)
def test_no_proxy(monkeypatch, no_proxy, direct, proxied):
    """The hosts are only matched here. None is connected to."""
    monkeypatch.setenv("HTTP_PROXY", "proxy.example:3128")
    monkeypatch.setenv("NO_PROXY", no_proxy)
    assert [host for host in f"{direct} {proxied}".split() if proxy_for(f"http://{host}/") is None] == direct.split()
