import pytest

from link_harvest.retrieve.cookies import CookieJar

PAGE = "https://www.example.com/docs/a"


@pytest.mark.parametrize(
    ("headers", "url", "sent"),
    [
        (
            ['a="x y"', "b=x y", 'c={"k": [1, 2]}', "d[0]=é", "e=", "f"],
            PAGE,
            'a="x y"; b=x y; c={"k": [1, 2]}; d[0]=é; e=; f',
        ),
        (["z=1; Path=/", "b=1", "a=1; Partitioned; Priority=High", "b=2"], PAGE, "b=2; a=1; z=1"),
        (["a=1; Path=/", "a=2; Path=/docs"], PAGE, "a=2; a=1"),
        (["a=1", "b=1; path=/"], "https://www.example.com/docsify", "b=1"),
        (["a=1", "b=1; Domain=.Example.com"], "https://shop.example.com/docs/", "b=1"),
        (["a=1; Domain=com", "b=1; Domain=ample.com", "c=1; Domain=shop.example.com"], PAGE, ""),
        (["a=1; Secure", "b=1"], PAGE.replace("https", "http"), "b=1"),
        (["a=1", "a=1; Max-Age=0", "b=1; Expires=Thu, 01-Jan-1970 00:00:00 GMT", "c=1; Expires=soon"], PAGE, "c=1"),
        (["a=1; Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:00 GMT", "b=1; Max-Age=" + "9" * 400], PAGE, "a=1; b=1"),
    ],
)
def test_which_cookies_are_sent_back(headers, url, sent):
    jar = CookieJar()
    jar.store(PAGE, tuple(headers))
    assert jar.header_for(url) == sent


@pytest.mark.parametrize(
    ("host", "kept"), [("127.0.0.1", True), ("localhost:81", True), ("[::1]", True), ("example.com", False)]
)
def test_over_http_only_loopback_may_set_a_secure_cookie(host, kept):
    jar = CookieJar()
    jar.store(f"http://{host}/", ("a=1; Secure",))
    assert [bool(jar.header_for(f"{scheme}://{host}/")) for scheme in ("http", "https")] == [kept, kept]
