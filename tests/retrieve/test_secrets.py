"""The user's credentials reach the typed origin, and nothing else."""

import base64
import json

import pytest

from link_harvest.retrieve.credentials import Credentials
from support.command import cli, write_tree
from support.server import Reply, links, redirect

SECRETS = ["pass-w0rd", "t0ken-value", "c00kie-value", base64.b64encode(b"me:pass-w0rd").decode()]


@pytest.mark.parametrize("way", ["flag", "environment", "url"])
def test_secrets_get_in_and_never_get_out(serve, tmp_path, way):
    other = serve(fallback="elsewhere", host="127.0.0.2")
    neighbour = serve(fallback="same host, another port")

    def home(request):
        given = [request.headers[name] for name in ("Authorization", "X-Token", "Cookie")]
        wanted = [f"Basic {SECRETS[3]}", "t0ken-value", "session=c00kie-value"]
        return links("/away", "/next-door", "/gone", "/flaky") if given == wanted else Reply(status=401)

    site = serve(
        {"/": home, "/away": redirect(other.url), "/next-door": redirect(neighbour.url), "/flaky": Reply(status=502)}
    )
    cookies = [
        {"name": "session", "value": "c00kie-value", "domain": host, "path": "/"} for host in ("127.0.0.1", "127.0.0.2")
    ]
    write_tree(tmp_path, {"state.json": json.dumps({"cookies": cookies, "origins": []})})
    start = site.url.replace("//", "//me:pass-w0rd@") if way == "url" else site.url
    result = cli(
        *("--start", start, "--header", "X-Token: t0ken-value", "--storage-state", "state.json", "--retries", 1),
        *("--log-level", "debug", "--run", "run.db", *(["--auth", "me:pass-w0rd"] if way == "flag" else [])),
        cwd=tmp_path,
        env={"LINK_HARVEST_AUTH": "me:pass-w0rd"} if way == "environment" else {},
    )
    assert [link["status"] for link in result.json["links"]] == [200, 502, 404, 200]
    leaked = "".join(str(request.headers) for request in other.seen + neighbour.seen)
    everything = result.raw + result.stderr.encode() + (tmp_path / "run.db").read_bytes() + leaked.encode()
    assert [secret for secret in SECRETS if secret.encode() in everything] == []


@pytest.mark.parametrize(
    "flags",
    [
        "--start {url}",
        "--start http://me:pass-w0rd@[bad",
        "--start http://me:pass-w0rd/x@127.0.0.1:1",
        "--start ftp://me:pass-w0rd@127.0.0.1",
        "--start {url} --auth pass-w0rd",
        "--start {url} --header pass-w0rd",
        "--start {url} --header Authorization: pass-w0rd",
        "--start {url} --site-url me:pass-w0rd@x",
        "--start {url} --oops=pass-w0rd",
        "{url}",
    ],
)
def test_errors_do_not_echo_secrets(serve, flags):
    result = cli(*flags.format(url=serve().url.replace("//", "//me:pass-w0rd@")).split())
    assert result.status in (1, 2)
    assert "error" in result.stderr
    assert "pass-w0rd" not in result.stderr


@pytest.mark.parametrize(
    ("typed", "requested", "sent"),
    [
        ("http://example.com/", "http://example.com/a", True),
        ("http://example.com/", "https://example.com/a", True),
        ("http://example.com:8080/", "https://example.com:8080/", True),
        ("https://example.com/", "http://example.com/", False),
        ("https://example.com/", "https://www.example.com/", False),
        ("https://example.com/", "https://example.com:8443/", False),
        ("https://example.com/", "https://example.com@evil.example/", False),
    ],
)
def test_which_origins_get_credentials(typed, requested, sent):
    assert bool(Credentials([typed], auth="a:b", headers=["X: y"]).headers_for(requested)) is sent


def test_stored_cookies_keep_to_their_path_scheme_and_life(tmp_path):
    cookies = [
        {"name": "wide", "value": "1", "domain": ".example.com"},
        {"name": "host", "value": "1", "domain": "example.com"},
        {"name": "docs", "value": "1", "domain": "www.example.com", "path": "/docs"},
        {"name": "safe", "value": "1", "domain": "www.example.com", "secure": True},
        {"name": "old", "value": "1", "domain": "www.example.com", "expires": 1},
    ]
    write_tree(tmp_path, {"state": json.dumps({"cookies": cookies})})
    credentials = Credentials(["http://www.example.com/"], storage_state=tmp_path / "state")
    assert credentials.headers_for("http://www.example.com/docsify") == {"Cookie": "wide=1"}
    assert credentials.headers_for("https://www.example.com/docs/a", "wide=2") == {"Cookie": "wide=2; docs=1; safe=1"}
