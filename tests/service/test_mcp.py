"""The tools, through the SDK's own client over stdio. It also checks each result against the tool's schema."""

import json
import subprocess
import threading
import time
from contextlib import contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from support.command import COMMAND, ROOT, cli
from support.server import Reply, links, redirect
from support.service import eventually, plain_environment


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def raw(self, tool, **arguments):
        return self.portal.call(self.client.call_tool, tool, arguments)

    def parts(self, tool, **arguments):
        while True:
            result = self.raw(tool, **arguments)
            assert not result.is_error, result.content
            assert json.loads(result.content[0].text) == result.structured_content
            yield result.structured_content
            arguments = {"cursor": result.structured_content["nextCursor"]}
            if arguments["cursor"] is None:
                return

    def call(self, tool, **arguments):
        return next(part for part in self.parts(tool, **arguments) if part["state"] == "done")

    def refusal(self, tool, **arguments):
        result = self.raw(tool, **arguments)
        assert result.is_error
        return result.content[0].text


@contextmanager
def connected(*flags, **keywords):
    arguments = [*COMMAND[1:], "mcp", "--allow-host", "127.0.0.1", *flags]
    server = StdioServerParameters(command=COMMAND[0], args=arguments, env=plain_environment())
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server, **keywords)) as client:
        yield Agent(portal, client)


@pytest.fixture(scope="module")
def agent():
    with connected() as started:
        yield started


def test_the_tools(agent):
    tools = agent.portal.call(agent.client.list_tools).tools
    assert [tool.name for tool in tools] == [
        "extract_links",
        "list_resources",
        "crawl_site",
        "check_links",
        "list_citations",
    ]
    for tool in tools:
        assert all(argument["description"] for argument in tool.input_schema["properties"].values())
        assert "--" not in json.dumps(tool.input_schema)
        assert tool.output_schema["type"] == "object" and tool.annotations.read_only_hint


def test_each_tool_agrees_with_its_command(agent, sites):
    url = sites[0]
    printed = cli("extract", url, "--policy", "citations", "--kept-only").json["links"]
    found = agent.call("extract_links", url=url, policy="citations")["links"]
    assert [(link["url"], link["anchor"]) for link in found] == [(at["resolvedUrl"], at["anchor"]) for at in printed]
    assert agent.call("list_resources", url=url, css=False)["resources"] == cli("resources", url, "--no-css").json
    printed, crawled = cli("--start", url, "--dedupe", "full").json, agent.call("crawl_site", url=url)
    assert crawled["coverage"] == printed["coverage"]
    linked = [(at["url"], at["status"]) for at in crawled["links"] if at["linkCount"]]
    assert linked == [(at["url"], at["status"]) for at in printed["links"]]
    printed, checked = cli("check", url, "--output", "json").json, agent.call("check_links", url=url)
    assert (checked["ok"], checked["summary"]) == (False, printed["summary"])
    assert [at["url"] for at in checked["findings"]] == [at["url"] for at in printed["findings"]]


def test_crawl_site_lists_every_page_that_it_read_and_ranks_them(agent, serve):
    pages = {"/": "<title>Home</title><a href='/a'>Prices</a>", "/a": "<title>Plans</title>", "/b": "<h1>Refunds</h1>"}
    site = serve(pages | {"/sitemap.xml": lambda _: Reply(f"{site.url}/b", type="text/plain")})

    def listed(**arguments):
        rows = agent.call("crawl_site", url=site.url, sitemap="true", **arguments)["links"]
        return [(row["url"].removeprefix(site.url), row["title"]) for row in rows]

    assert sorted(listed()) == [("/", "Home"), ("/a", "Plans"), ("/b", "Refunds")]
    assert listed(query="What is the price?", top=2) == [("/a", "Plans"), ("/", "Home")]
    assert listed(query="refund", top=1) == [("/b", "Refunds")]


def test_5000_links_come_in_parts_from_one_request(agent, serve):
    site = serve({"/": "".join(f'<li><a href="/{n}">Part {n}</a> of the catalogue' for n in range(5000))})
    parts = list(agent.parts("extract_links", url=site.url))
    assert [link["url"] for part in parts for link in part["links"]] == [f"{site.url}/{n}" for n in range(5000)]
    assert max(len(json.dumps(part, separators=(",", ":"))) for part in parts) < 10_000
    assert len(site.seen) == 1
    assert agent.call("extract_links", cursor=parts[0]["nextCursor"], limit=2)["links"] == parts[1]["links"][:2]
    assert "extract_links" in agent.refusal("crawl_site", cursor=parts[0]["nextCursor"])
    assert agent.call("extract_links", url=site.url, contains="PART 4999")["total"] == 1


def test_the_five_best_sources_of_300_are_verified_in_one_call(agent, serve):
    wanted = {17: "ok", 101: "moved", 150: "broken", 222: "blocked", 299: "soft-404"}
    sources = serve(
        {"/17": "<title>Ice sheets</title><p>Text", "/101": redirect("/17"), "/222": Reply("", 403), "/": "Home"}
        | {"/299": redirect("/")}
    )
    claims = "".join(
        f"<p>{'Glaciers melt faster' if n in wanted else 'Ships dock later'} in year {n}, {'as many said, ' * 30}too."
        f'<sup><a href="#note-{n}">[{n}]</a></sup>'
        for n in range(300)
    )
    notes = "".join(f'<li id="note-{n}">Lee. <a href="{sources.url}/{n}">Paper {n}</a>. 2020.' for n in range(300))
    site = serve({"/": f"<main><h1>Coasts</h1>{claims}<h2>References</h2><ol>{notes}</ol></main>"})
    arguments = {"url": site.url, "query": "How fast do the glaciers melt?", "top": 5, "verify": True}
    part = agent.raw("list_citations", externalOnly=True, **arguments).structured_content
    assert (part["state"], part["nextCursor"], part["citations"][0]["title"]) == ("done", None, "Ice sheets")
    assert {row["url"]: row["verdict"] for row in part["citations"]} == {
        f"{sources.url}/{n}": v for n, v in wanted.items()
    }
    assert all(row["claims"][0].startswith("Glaciers melt") for row in part["citations"])
    assert len(sources.seen) < 10
    found = agent.call("extract_links", externalOnly=True, **arguments)["links"]
    assert [(row["verdict"], row["citedBy"]) for row in found] == [
        (a["verdict"], a["claims"]) for a in part["citations"]
    ]


def test_evidence_fits_into_a_part_with_the_doubtful_claims_first(agent, serve):
    words = "after a long and stormy winter on the harbour wall " * 8
    source = serve({"/a": f"<p>Sea levels rose 4 cm {words}."})
    claims = (f"Sea levels rose {5 if n == 30 else 4} cm {words}in {'x' * n}." for n in range(1, 40))
    text = "\n\n".join(f"{claim} [1]({source.url}/a)" for claim in claims)
    (row,) = agent.call("list_citations", html=text, verify=True)["citations"]
    assert [each["missing"] for each in row["evidence"][:2]] == [["5"], []]
    assert (len(row["claims"]) + row["moreClaims"], len(json.dumps(row)) < 9000) == (39, True)


def test_extract_links_waits_for_an_element(agent, serve):
    script = "fetch('/data').then(() => document.body.insertAdjacentHTML('beforeend', '<a id=x href=/late>Late</a>'))"
    site = serve({"/": f"{links('/early')}<script>setTimeout(() => {script}, 600)</script>"})
    assert [row["anchor"] for row in agent.call("extract_links", url=site.url, waitFor="#x")["links"]][-1] == "Late"


def test_several_pages_and_given_html(agent, serve):
    site = serve({"/a": links("/1"), "/b": f"<title>{'long ' * 50_000}</title>" + links("/" + "x" * 50_000)})
    parts = list(agent.parts("extract_links", urls=[site.url + path for path in ("/a", "/gone", "/b")], html=None))
    assert [page["ok"] for page in parts[0]["pages"]] == [True, False, True]
    assert [link["page"] for part in parts for link in part["links"]] == [0, 2]
    assert max(len(json.dumps(part)) for part in parts) < 10_000
    given = agent.call("extract_links", html='<a href="mailto:a@example.com">Mail</a>', keptOnly=False)
    assert given["links"][0]["rejected"] == "unsupported-scheme"


def test_the_guard_holds(agent, serve):
    secret = serve(fallback="secret")
    there = secret.url.replace("127.0.0.1", "localhost")
    site = serve({"/away": redirect(there)})
    pages = agent.call("extract_links", urls=[there, site.url + "/away"])["pages"]
    assert ["refused-address" in page["findings"][0]["message"] for page in pages] == [True, True]
    for tool in ("list_resources", "crawl_site", "check_links"):
        assert "refused-address" in agent.refusal(tool, url=there)
    for tool in ("extract_links", "list_citations", "list_resources", "crawl_site", "check_links"):
        for name in (str(ROOT / "README.md"), (ROOT / "README.md").as_uri()):
            assert "https://example.com/" in agent.refusal(tool, url=name)
        for key in ("allowHost", "fix", "diff", "click", "cache", "sources", "hosts"):
            assert f"{key!r} cannot be given" in agent.refusal(tool, url=there, **{key: "*"})
        assert "url is missing" in agent.refusal(tool)
        assert "cursor" in agent.refusal(tool, cursor="../x")
    for tool, rows in (("extract_links", "links"), ("list_citations", "citations")):
        text = f"See [this]({there}) and [that]({site.url}/away)."
        assert [row["verdict"] for row in agent.call(tool, html=text, verify=True)[rows]] == ["unknown"] * 2
    assert secret.seen == []


def test_a_long_job_is_waited_for_in_several_calls(serve):
    released = threading.Event()
    site = serve({"/": lambda request: released.wait(30) and links("/a")}, fallback="page")
    with connected("--patience", "0.2", mode="legacy") as agent:
        parts = []
        for part in agent.parts("crawl_site", url=site.url):
            parts.append(part)
            released.set()
    assert (parts[0]["state"], parts[-1]["state"], parts[-1]["total"], site.hits["/"]) == ("running", "done", 2, 1)


def test_a_cancelled_call_ends_its_crawl(agent, serve):
    site = serve(fallback=lambda request: time.sleep(0.01) or links(f"/{len(request.server.seen)}"))
    reported = []

    async def note(done, *_):
        reported.append(done)

    body = {"url": site.url, "maxDepth": 100_000, "maxPages": 100_000}
    call = agent.portal.start_task_soon(lambda: agent.client.call_tool("crawl_site", body, progress_callback=note))
    eventually(lambda: reported)
    call.cancel()
    eventually(lambda: len(site.seen) == (time.sleep(0.4) or len(site.seen)), 20)


@pytest.mark.parametrize("stop", ["stdin", "signal"])
def test_it_ends_cleanly(stop, tmp_path):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "mcp"], env=plain_environment() | {"TMPDIR": str(tmp_path)}, **pipes) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        server.stdin.flush()
        assert json.loads(server.stdout.readline())["id"] == 1
        server.terminate() if stop == "signal" else server.stdin.close()
        assert (server.wait(30), server.stderr.read(), list(tmp_path.iterdir())) == (0, b"", [])


def test_advice_and_notes_name_the_tools_own_keys(agent, serve):
    app = '<div id="root"></div><script src="/app.js"></script>'
    site = serve({"/": '<a href="/a">a</a> <a href="/b">b</a>', "/a": "A", "/b": "B", "/app": app})
    (page,) = agent.call("extract_links", url=f"{site.url}/app", render="never")["pages"]
    assert "with render always" in page["findings"][0]["nextAction"]
    assert "maxPages 1 left 2 URLs" in agent.call("crawl_site", url=site.url, maxPages=1)["notes"][0]
