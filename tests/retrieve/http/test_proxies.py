import pytest

import link_harvest
from link_harvest.retrieve.http.proxies import proxy_for
from support.server import links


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


@pytest.mark.parametrize(
    ("job", "variable", "scheme"),
    [
        (link_harvest.check, "ALL_PROXY", "socks5"),
        (link_harvest.extract_url, "http_proxy", "SOCKS5H"),
        (lambda url: list(link_harvest.extract_many([url, f"{url}/b"])), "all_proxy", "socks4"),
        (lambda url: link_harvest.extract_url(url, via="anycrawler", via_url=url), "HTTP_PROXY", "ftp"),
        (lambda url: link_harvest.harvest(start=[url]), "ALL_PROXY", "me:pass-w0rd"),
    ],
)
def test_a_proxy_of_another_kind_is_refused_before_any_request(serve, monkeypatch, job, variable, scheme):
    site, proxy = serve(), serve()
    monkeypatch.setenv(variable, proxy.url.replace("http://", f"{scheme}://me:pass-w0rd@"))
    with pytest.raises(link_harvest.UsageError, match=rf"^{variable} names .* add 127\.0\.0\.1 to NO_PROXY") as raised:
        job(site.url)
    assert "w0rd" not in str(raised.value)
    assert site.seen == proxy.seen == []


def test_a_folder_needs_the_proxy_only_for_other_hosts(serve, monkeypatch, tmp_path):
    other = serve()
    (tmp_path / "index.html").write_text(links(other.url))
    monkeypatch.setenv("ALL_PROXY", other.url.replace("http", "socks5"))
    assert link_harvest.check(tmp_path).ok
    with pytest.raises(link_harvest.UsageError, match="ALL_PROXY"):
        link_harvest.check(tmp_path, external=True)
    assert other.seen == []


@pytest.mark.parametrize(
    ("variable", "value", "used"),
    [("NO_PROXY", "a.example", None), ("HTTP_PROXY", "HTTPS://Me@proxy.example", "https://Me@proxy.example")],
)
def test_a_proxy_that_would_not_be_used_is_no_error(monkeypatch, variable, value, used):
    monkeypatch.setenv("ALL_PROXY", "socks5://proxy.example")
    monkeypatch.setenv("HTTPS_PROXY", "socks5://proxy.example")
    monkeypatch.setenv(variable, value)
    assert proxy_for("http://a.example/") == used
