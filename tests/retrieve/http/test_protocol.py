"""Malformed responses. Each expected result is Chromium's."""

import asyncio

import pytest
import trustme
from hypothesis import given, settings
from hypothesis import strategies as st

import link_harvest
from link_harvest.retrieve.http.protocol import LenientProtocol
from support.fetching import fetch, raw, tls_for
from support.server import Reply, redirect

BODY = b"<p>The page."
OK = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
SIZED = b"Content-Length: 12\r\n\r\n" + BODY
CHUNKED = b"Transfer-Encoding: chunked\r\n\r\nc\r\n" + BODY + b"\r\n0\r\n\r\n"

READ = {
    "one length twice": OK + b"Content-Length: 12\r\n" + SIZED,
    "one length as a list": OK + b"Content-Length: 12, 12\r\n\r\n" + BODY,
    "a length and chunks": OK + b"Content-Length: 3\r\n" + CHUNKED,
    "two lengths and chunks": OK + b"Content-Length: 3\r\nContent-Length: 4\r\n" + CHUNKED,
    "chunked twice": OK + b"Transfer-Encoding: Chunked\r\n" + CHUNKED,
    "another transfer coding": OK + b"Transfer-Encoding: identity\r\n" + SIZED + b"more",
    "chunked in HTTP/1.0": b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\nTransfer-Encoding: chunked\r\n\r\n" + BODY,
    "an empty length": OK + b"Content-Length:\r\n\r\n" + BODY,
    "a length that is no number": OK + b"Content-Length: 3 bytes\r\n\r\n" + BODY,
    "a negative length": OK + b"Content-Length: -5\r\n\r\n" + BODY,
    "a byte past the length": OK + SIZED + b"x",
    "bytes past the length and a close": OK + b"Connection: close\r\n" + SIZED + b"\n<!-- cached -->",
    "bytes past the last chunk": OK + CHUNKED + b"stray",
    "a space in a name": OK + b"X Frame Options: deny\r\n" + SIZED,
    "a space before the colon": OK + b"Content-Length : 12\r\n\r\n" + BODY + b"more",
    "curly quotes in a name": OK + "“X-Frame-Options”: deny\r\n".encode() + SIZED,
    "no colon": OK + b"nosniff\r\n" + SIZED,
    "no name": OK + b": value\r\n" + SIZED,
    "a control character": OK + b"X: a\x01\x7fb\r\n" + SIZED,
    "a folded line": OK + b"Content-Length:\r\n 12\r\n\r\n" + BODY + b"more",
    "2,000 headers": OK + b"".join(b"X-%d: y\r\n" % number for number in range(2000)) + SIZED,
    "a header of 200 KB": OK + b"Link: " + b"x" * 200_000 + b"\r\n" + SIZED,
    "line feeds alone": (OK + SIZED).replace(b"\r\n", b"\n"),
    "a blank line first": b"\r\n" + OK + SIZED,
    "a byte-order mark first": b"\xef\xbb\xbf" + OK + SIZED,
    "no reason phrase": OK.replace(b" OK", b"") + SIZED,
    "an odd status line": OK.replace(b"HTTP/1.1 200 OK", b"http/2  200OK") + SIZED,
    "early hints": b"HTTP/1.1 103 Early Hints\r\nbad header\r\n\r\n" + OK + SIZED,
}
REFUSED = {
    "two lengths": OK + b"Content-Length: 11\r\n" + SIZED,
    "two lengths as a list": OK + b"Content-Length: 12, 11\r\n\r\n" + BODY,
    "a cut body": OK + SIZED[:-1],
    "cut chunks": OK + CHUNKED[:-5],
    "a bad chunk size": OK + CHUNKED.replace(b"\nc\r", b"\nzz\r"),
    "a null byte": OK + b"X: a\0b\r\n" + SIZED,
    "a head of 300 KB": OK + b"Link: " + b"x" * 300_000 + b"\r\n" + SIZED,
    "another protocol": b"220 mail.example ESMTP\r\n",
}


@pytest.mark.parametrize(("tls", "plain_loop"), [(False, False), (True, True)])
def test_what_a_browser_reads_is_read_and_real_faults_stay_errors(serve, monkeypatch, caplog, tls, plain_loop):
    if plain_loop:
        monkeypatch.setattr("link_harvest.jobs.loop.loop_factory", lambda: asyncio.new_event_loop)
    cases = READ | REFUSED
    site = serve(
        {f"/{number}": raw(data) for number, data in enumerate(cases.values())}, tls=tls and tls_for(trustme.CA())
    )
    responses = fetch(*(site.url + path for path in site.routes), insecure=True, concurrency=1)
    assert caplog.text == ""
    assert {name: response.error or response.body for name, response in zip(cases, responses, strict=True)} == (
        dict.fromkeys(READ, BODY) | dict.fromkeys(REFUSED, "bad-response")
    )


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from([data for data in READ.values() if len(data) < 200]), st.lists(st.integers(1, 40), min_size=1))
def test_the_result_does_not_depend_on_how_the_bytes_arrive(data, sizes):
    async def read():
        protocol = LenientProtocol(asyncio.get_running_loop())
        protocol.connection_made(_Transport())
        protocol.set_response_params(read_until_eof=True)
        rest = data
        for size in [*sizes, len(data)]:
            if protocol.exception() is None:
                protocol.data_received(rest[:size])
            rest = rest[size:]
        protocol.connection_lost(None)
        while (message := await protocol.read())[0].code != 200:
            pass
        return await message[1].read()

    assert asyncio.run(read()) == BODY


class _Transport(asyncio.Transport):
    def close(self):
        pass


def test_stray_bytes_do_not_spoil_the_next_response_on_the_connection(serve):
    def respond(request):
        request.wfile.write(b"!" * (len(request.server.seen) > 1) + OK + SIZED)
        request.handle_one_request()

    site = serve(fallback=respond)
    assert [response.body for response in fetch(f"{site.url}/a", f"{site.url}/b", concurrency=1)] == [BODY, BODY]


@pytest.mark.parametrize(
    ("values", "content_type"),
    [
        (["text/plain", "text/html"], "text/html"),
        (["text/html", "nonsense", "*/*", ""], "text/html"),
        (["text/html; charset=gbk", "text/html"], "text/html; charset=gbk"),
        (["text/plain; charset=gbk", "text/html"], "text/html"),
        (["text/html, text/plain"], "text/plain"),
        (['text/html; note="a, text/plain"'], "text/html"),
    ],
)
def test_the_last_valid_content_type_counts(serve, values, content_type):
    lines = "".join(f"Content-Type: {value}\r\n" for value in values)
    site = serve({"/": raw(f"HTTP/1.1 200 OK\r\n{lines}".encode() + SIZED)})
    assert fetch(site.url)[0].content_type == content_type


@pytest.mark.parametrize(
    ("refresh", "final"),
    [
        ("0; url=#top", "/a"),
        ("0; url=/a", "/a"),
        ("0; url=/a#top", "/a"),
        ("05; url=/b", "/a"),
        ("0; url=mailto:a@example.com", "/a"),
        ("00; url=/b#top", "/b"),
        ("0.5, b", "/b"),
    ],
)
def test_only_an_immediate_refresh_to_another_page_redirects(serve, refresh, final):
    site = serve({"/a": Reply("<p>A", headers={"Refresh": refresh}), "/b": "<p>B"})
    page = link_harvest.extract_url(f"{site.url}/a", render="never").page
    assert (page.final_url, page.status) == (site.url + final, 200)


def test_a_cookie_from_a_redirect_to_itself_is_sent_back(serve):
    def gate(request):
        cookie = request.headers["Cookie"]
        return cookie or redirect("/", 302, Set_Cookie='a="x y"; Secure')

    assert fetch(serve({"/": gate}).url)[0].body == b'a="x y"'
