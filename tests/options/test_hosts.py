"""Settings for single hosts."""

import pytest

import link_harvest
from link_harvest.options.hosts import HostSettings, checked_hosts
from support.checking import check
from support.command import cli, write_tree
from support.fetching import fetch
from support.server import Reply, links, redirect

TOKEN = "t0ken-value"
HEADER = {"header": ["Authorization: Bearer ${TEST_TOKEN}"]}


@pytest.fixture(autouse=True)
def token(monkeypatch):
    monkeypatch.setenv("TEST_TOKEN", f"{TOKEN}\n")


@pytest.mark.parametrize(
    ("glob", "sent", "withheld"),
    [
        ("GitHub.com", "https://github.com/ https://github.com:8443/", "http://github.com/ https://api.github.com/"),
        ("*.example.com", "https://a.b.example.com/", "https://example.com/ https://a.example.com.evil.example/"),
        ("example.com:8443", "https://example.com:8443/", "https://example.com/ https://example.com:8443@a.example/"),
        ("*.bücher.example", "https://www.xn--bcher-kva.example/", "https://www.bucher.example/"),
        ("127.0.0.2", "http://127.0.0.2:81/", "http://127.0.0.20/"),
        ("[::1]", "http://[::1]/", "http://[::2]/"),
        ("10.0.0.1", "https://10.0.0.1/", "http://10.0.0.1/"),
    ],
)
def test_which_urls_get_a_header(glob, sent, withheld):
    """The URLs are only matched here. None is requested."""
    settings = HostSettings(checked_hosts({glob: HEADER}))
    assert [url for url in f"{sent} {withheld}".split() if settings.headers(url)] == sent.split()


@pytest.mark.parametrize(
    "glob",
    [
        "*",
        "*github.com",
        "github.*",
        "*.com",
        "git?ub.com",
        "*.github.co[m.]",
        "127.0.0.*",
        "*.0.0.1",
        "[a-z]*",
        "*:443",
    ],
)
def test_a_glob_that_a_stranger_could_match_gets_no_header(glob):
    assert checked_hosts({glob: {"rate": 1}})
    with pytest.raises(link_harvest.UsageError, match="ends in a domain"):
        link_harvest.Client(hosts={glob: HEADER})


@pytest.mark.parametrize(
    ("hosts", "words"),
    [
        (["github.com"], "a table for each host"),
        ({"rate": 2}, "under a host"),
        ({"github": {"com": {"rate": 2}}}, "needs quotes"),
        ({"https://github.com/": {}}, "no scheme or path"),
        ({f"me:{TOKEN}@github.com": {}}, "not a host"),
        ({"github.com": {"headers": {"Authorization": TOKEN}}}, "Did you mean header?"),
        ({"github.com": {"header": TOKEN}}, "Write it as 'Name: value'"),
        ({"github.com": {"accept": "2xx"}}, "HTTP statuses"),
        ({"github.com": {"concurrency": 0}}, "1 or more"),
        ({"github.com": {"header": "A: ${TEST_TOKEN} ${NO_SUCH_NAME}"}}, "NO_SUCH_NAME is not set"),
    ],
)
def test_a_mistake_names_the_fix_and_no_secret(hosts, words):
    with pytest.raises(link_harvest.UsageError) as raised:
        link_harvest.extract("<p>", hosts=hosts)
    assert (words in str(raised.value), TOKEN in str(raised.value)) == (True, False), raised.value


def test_the_most_specific_glob_wins():
    hosts = {
        "api.example.com": {"rate": 1, "header": {"a": "api"}},
        "*": {"rate": 3, "concurrency": 9, "accept": 429},
        "*.a-longer-name.example.com": {"rate": 4},
        "*.example.com": {"rate": 2, "header": ["A: any", "B: any"], "accept": [403]},
    }
    settings, url = HostSettings(checked_hosts(hosts)), "https://api.example.com/"
    assert (settings.rate(url), settings.concurrency(url), settings.headers(url)) == (1, 9, {"A": "api", "B": "any"})
    assert [settings.accepts(url, status) for status in (403, 404, 429)] == [True, False, True]


def test_an_accepted_status_is_good_on_that_host_alone_and_is_not_retried(serve):
    routes = {"/403": Reply(status=403), "/500": Reply(status=500), "/robots.txt": Reply(status=404)}
    lenient, strict = (
        serve(routes | {"/robots.txt": Reply(status=500)}, host="127.0.0.2"),
        serve(routes, host="127.0.0.3"),
    )
    lenient.routes["/away"] = redirect(f"{strict.url}/500", 302)
    site = serve({"/": links(f"{lenient.url}/403", f"{lenient.url}/500", f"{lenient.url}/away", f"{strict.url}/403")})
    result = check(site.url, external=True, retries=1, hosts={"127.0.0.2": {"accept": [403, 500]}})
    assert [finding.url for finding in result.findings] == [f"{lenient.url}/away", f"{strict.url}/403"]
    assert set(lenient.hits.values()) == {1}


def test_a_header_is_decided_on_every_hop(serve):
    first, second = serve(host="127.0.0.2"), serve(host="127.0.0.3")
    first.routes = {"/1": redirect(f"{second.url}/2"), "/3": "end"}
    second.routes = {"/2": redirect(f"{first.url}/3")}
    fetch(f"{first.url}/1", hosts={"127.0.0.2": HEADER})
    sent = [request.headers["Authorization"] for request in first.seen + second.seen]
    assert sent == [f"Bearer {TOKEN}", f"Bearer {TOKEN}", None]


def test_the_token_reaches_its_host_and_nothing_else(serve, tmp_path):
    other = serve({"/file?signature=s1gnature": "A file", "/": "Home"}, host="127.0.0.3")

    def private(request):
        replies = {"/page": "A page", "/download": redirect(f"{other.url}/file?signature=s1gnature", 302)}
        known = request.headers["Authorization"] == f"Bearer {TOKEN}"
        return (
            replies.get(request.path, Reply(status=404 if "robots" in request.path else 502))
            if known
            else Reply(status=401)
        )

    host = serve(fallback=private, host="127.0.0.2")
    site = serve({"/": links(*(host.url + path for path in ("/page", "/download", "/flaky")), other.url)})
    write_tree(tmp_path, {"ci.toml": f'[hosts."127.0.0.2"]\nheader = {HEADER["header"]}\n[check]\ncache = "cache.db"'})
    flags = ("--external", "--config", "ci.toml", "--run", "run.db", "--log-level", "debug", "--output", "json")
    result = cli("check", site.url, *flags, "--retries", 1, "--render", "never", cwd=tmp_path)
    assert [finding["status"] for finding in result.json["findings"]] == [502]
    reports = link_harvest.check(tmp_path / "run.db", hosts={"127.0.0.2": HEADER})
    everything = [
        result.raw,
        result.stderr.encode(),
        *(b"".join(reports.report(output)) for output in ("text", "csv", "junit", "sarif", "markdown", "html")),
        *(file.read_bytes() for file in tmp_path.iterdir()),
        *(bytes(request.headers) for request in site.seen + other.seen),
    ]
    assert not any(TOKEN.encode() in each for each in everything)
    cache = (tmp_path / "cache.db").read_bytes()
    assert (b"/page" in cache, b"s1gnature" in cache) == (True, False)


@pytest.mark.parametrize(
    ("settings", "status"),
    [
        ('[hosts."127.0.0.2"]\nheader = "A: ${TEST_TOKEN}"', 2),
        ('[check.hosts."127.0.0.2"]\nheader = "A: ${TEST_TOKEN}"', 2),
        ('[check]\ncache = "cache.db"', 2),
        ('[hosts."127.0.0.2"]\naccept = [403]\nrate = 50', 0),
    ],
)
def test_a_file_that_was_found_may_not_send_secrets_or_name_a_cache(serve, tmp_path, settings, status):
    host = serve(fallback=Reply(status=403), host="127.0.0.2")
    write_tree(tmp_path, {"link-harvest.toml": settings})
    result = cli("check", serve({"/": links(host.url)}).url, "--external", "--fail-on", "warning", cwd=tmp_path)
    assert (result.status, "--config" in result.stderr, bool(host.seen)) == (status, status == 2, status == 0)
