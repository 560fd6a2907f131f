"""What a caller cannot make the service do."""

import http.client
import random
import socket

import pytest

from support.command import ROOT, cli
from support.server import links, redirect
from support.service import error_of

SITE_KEYS = {"crawl": "start", "check": "target", "extract": "url", "citations": "url", "resources": "url"}
HTML = {"html": "<a href=/x>x</a>"}


def by_name(site):
    return site.url.replace("127.0.0.1", "localhost")


def body_for(command, url):
    return {"old": url, "new": url + "new/"} if command == "compare" else {SITE_KEYS[command]: url}


def post(service, command, body):
    return service.post(
        f"/v1/{command}" + "?wait=true" * (command not in ("extract", "citations", "resources")), json=body
    )


def test_loopback_is_refused_without_allow_host(start_service, serve):
    site, service = serve({"/": links("/a")}), start_service()
    for command in (*SITE_KEYS, "compare"):
        assert "refused-address" in post(service, command, body_for(command, site.url + "/")).text
    for spelling in ("localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"):
        assert "refused-address" in post(service, "extract", {"url": site.url.replace("127.0.0.1", spelling)}).text
    checked = post(service, "extract", {"html": links(site.url), "verify": True}).json()
    assert checked["destinations"][0]["skipped"] == "refused-address"
    assert site.seen == []


def test_an_allowed_site_cannot_lead_to_a_refused_one(service, serve):
    secret = serve(fallback="secret")
    there = by_name(secret)
    script = f"""<img src="{there}/image"><iframe src="{there}/frame"></iframe><script>
        new WebSocket("{there.replace("http", "ws")}/socket");
        fetch("{there}/data", {{mode: "no-cors"}}).then(() => "reached", () => "refused")
            .then(word => document.body.insertAdjacentHTML("beforeend", `<a id=end href=/x>${{word}}</a>`));
        </script>"""
    site = serve({"/": links("/away", there), "/away": redirect(there), "/app": script})
    assert "refused-address" in post(service, "extract", {"url": site.url + "/away"}).text
    assert post(service, "check", {"target": site.url, "external": True}).json()["coverage"]["unchecked"] > 0
    assert error_of(post(service, "crawl", {"start": site.url, "sitemap": there})) == (422, "failed")
    rendered = post(service, "extract", {"url": site.url + "/app", "render": "always", "waitFor": "#end"}).json()
    assert [link["anchor"] for link in rendered["links"]] == ["refused"]
    assert secret.seen == []


@pytest.mark.parametrize("command", [*SITE_KEYS, "compare"])
def test_no_file_is_read(service, command):
    page = ROOT / "examples/site/index.html"
    for name in (page.as_uri(), str(page), str(page.parent), "examples/site", ".", "-", "README.md"):
        assert error_of(post(service, command, body_for(command, name))) == (400, "bad-request"), name


@pytest.mark.parametrize(
    "extra",
    [
        *({key: "x"} for key in ("run", "outFile", "config", "storageState", "browserPath", "cluster", "proxy")),
        *({key: "x"} for key in ("allowHost", "inputList", "writeBaseline", "root", "viaUrl", "logLevel")),
        *({key: 10**9} for key in ("maxPageBytes", "maxPageLinks", "workers", "maxPages", "concurrency")),
        *({key: 10**9} for key in ("retries", "timeoutMs", "settleMs")),
        *({key: "x"} for key in ("click", "cache", "sources", "generator")),
        *({key: True} for key in ("fix", "diff")),
        {"hosts": {"example.com": {"header": ["X-Key: ${HOME}"]}}},
        {"maxRounds": 10**9},
        {"via": "anycrawler"},
        {"policy": "examples/policy.toml"},
        {"resume": True},
        {"header": {"host": "intranet"}},
        {"header": "Content-Length: 9"},
    ],
    ids=lambda extra: next(iter(extra)),
)
def test_no_key_names_a_local_thing_or_lifts_a_limit(service, serve, extra):
    site = serve()
    for command in (*SITE_KEYS, "compare"):
        response = post(service, command, body_for(command, site.url + "/") | extra)
        assert error_of(response) == (400, "bad-request")
        assert next(iter(extra)) in response.json()["error"]["message"]
    assert site.seen == []


def test_only_the_callers_own_credentials_are_sent(service, start_service, serve, tmp_path):
    site = serve(fallback=links("/a"))
    post(service, "extract", {"url": site.url, "auth": "ann:pw", "header": {"X-Key": "1"}})
    post(service, "extract", {"url": site.url})
    (tmp_path / "link-harvest.toml").write_text('auth = "operator:secret"\nheader = ["X-Key: operator"]\n')
    post(start_service("--allow-host", "127.0.0.1", cwd=tmp_path), "extract", {"url": site.url})
    sent = [(seen.headers["Authorization"], seen.headers["X-Key"]) for seen in site.seen]
    assert sent == [("Basic YW5uOnB3", "1"), (None, None), (None, None)]


def test_a_web_page_cannot_drive_it(service):
    for headers in ({"Origin": "https://page.example"}, {"Origin": "null"}, {"Host": "page.example"}):
        assert error_of(service.post("/v1/extract", json=HTML, headers=headers)) == (403, "forbidden")
    for kind in ("text/plain", "application/x-www-form-urlencoded", "text/plain; x=application/json"):
        response = service.post("/v1/extract", content='{"html": ""}', headers={"Content-Type": kind})
        assert error_of(response) == (415, "unsupported-media-type")
    assert service.post("/v1/extract", json=HTML, headers={"Host": "localhost:1"}).status_code == 200


def test_the_token(start_service):
    service = start_service(env={"LINK_HARVEST_TOKEN": "s3cret"})
    for given in (b"", b"Bearer", b"Bearer s3cre", b"Bearer s3cret2", b"Basic s3cret", b"s3cret", b"Bearer \xff"):
        assert error_of(service.get("/v1/jobs/x", headers={"Authorization": given})) == (401, "unauthorized")
    from_a_container = {"Authorization": "Bearer s3cret", "Host": "host.docker.internal:8765"}
    assert service.post("/v1/extract", json=HTML, headers=from_a_container).status_code == 200
    assert service.get("/healthz").status_code == 200


@pytest.mark.parametrize("token", [{}, {"LINK_HARVEST_TOKEN": " "}])
def test_off_loopback_it_needs_a_token_to_start(token):
    result = cli("serve", "--host", "0.0.0.0", "--port", 0, env=token)
    assert result.status == 2 and "LINK_HARVEST_TOKEN" in result.stderr


def test_a_port_in_use():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("serve", "--port", taken.getsockname()[1])
    assert result.status == 1 and "--port" in result.stderr


def test_a_large_body_is_refused_whether_or_not_it_is_announced(service):
    connection = http.client.HTTPConnection(service.base_url.netloc.decode(), timeout=60)
    connection.request("POST", "/v1/extract", headers={"Content-Length": str(50 * 2**20 + 1)})
    assert connection.getresponse().status == 413
    connection.close()
    pieces = (b" " * 2**20 for _ in range(51))
    response = service.post("/v1/extract", content=pieces, headers={"Content-Type": "application/json"})
    assert error_of(response) == (413, "too-large")


def test_mistakes_are_named_in_the_callers_words(service):
    def message(path, **body):
        return service.post(path, json=body).json()["error"]["message"]

    assert "Did you mean maxDepth?" in message("/v1/crawl", start="http://127.0.0.1/", max_depth=1)
    assert message("/v1/check").startswith("target is missing")
    assert message("/v1/extract", **HTML, expectUrl="(").startswith("expectUrl '(': not a regular expression")
    assert message("/v1/extract", **HTML, within="a[").startswith("within")
    assert "hunter2" not in message("/v1/extract", **HTML, auth="hunter2")
    assert message("/v1/crawl?wiat=true").startswith("?wiat")
    assert error_of(service.get("/v2")) == (404, "not-found")
    response = service.put("/v1/jobs/x")
    assert (error_of(response), response.headers["allow"]) == ((405, "method-not-allowed"), "DELETE, GET")
    for broken in (b"", b"{", b"[]", b'{"html": "\xff"}', b'{"html": "\\ud800"}', b'{"x": ' + b"[" * 100_000):
        response = service.post("/v1/extract", content=broken, headers={"Content-Type": "application/json"})
        assert error_of(response) == (400, "bad-request")


def test_no_value_of_any_key_is_a_server_error(service, serve):
    site = serve(fallback=links("/a"))
    texts = ["", " ", "\0", "*", "[", "é\u202e", "a:b", "a\n", "%", "x" * 9000]
    values = [*texts, *([text] for text in texts), None, True, False, 0, 1, -1, 0.5, 2**70, [], {}, {"é": "\0"}]
    schemas = service.get("/openapi.json").json()["components"]["schemas"]
    for command in (*SITE_KEYS, "compare"):
        body = body_for(command, site.url + "/") | {"render": "never"}
        for key in schemas[f"{command.title()}Request"]["properties"].keys() - {*body, "rate"}:
            for value in random.Random(command + key).sample(values, 2):
                response = post(service, command, body | {key: value})
                assert response.status_code < 500, (command, key, value, response.text)


@pytest.mark.parametrize(("command", "package"), [("serve", "fastapi"), ("mcp", "mcp")])
def test_a_missing_extra_is_named(command, package, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(f"import sys; sys.modules[{package!r}] = None")
    result = cli(command, env={"PYTHONPATH": str(tmp_path)})
    assert result.status == 1 and f'pip install ".[{command}]"' in result.stderr
