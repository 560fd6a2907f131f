"""Each route responds with the bytes that its command prints."""

import json

import jsonschema
import pytest

from support.command import ROOT, cli
from support.pdf import pdf
from support.service import error_of


@pytest.fixture
def conforms(service):
    document = service.get("/openapi.json").json()

    def check(response, path):
        responses = document["paths"][path][response.request.method.lower()]["responses"]
        content = responses.get(str(response.status_code), responses["default"])["content"]
        described = content[response.headers["content-type"].partition(";")[0]]
        if "schema" in described:
            jsonschema.validate(response.json(), described["schema"] | {"components": document["components"]})
        return response.content

    return check


def test_extract(service, sites, conforms):
    url = sites[0] + "docs/"
    response = service.post("/v1/extract", json={"url": url, "policy": "citations", "verifyHost": ["127.0.0.1"]})
    assert conforms(response, "/v1/extract") == cli("extract", url, "--policy=citations", "--verify-host=127.0.0.1").raw
    response = service.post("/v1/extract", json={"url": url, "output": "csv", "excel": True})
    assert conforms(response, "/v1/extract") == cli("extract", url, "--output", "csv", "--excel").raw


def test_citations(service, sites, conforms):
    url = sites[0] + "blog/harbour-trial.html"
    response = service.post("/v1/citations", json={"url": url, "query": "levels route", "top": 1, "verify": True})
    printed = cli("citations", url, "--query", "levels route", "--top", 1, "--verify")
    assert (conforms(response, "/v1/citations"), printed.json["citations"][0]["verdict"]) == (printed.raw, "ok")
    response = service.post("/v1/citations", json={"html": "See [this](a).", "url": url, "output": "markdown"})
    assert f"1. [this](<{sites[0]}blog/a>)" in conforms(response, "/v1/citations").decode()
    assert service.post("/v1/citations", json={"html": "README.md"}).json()["citations"] == []


def test_a_page_that_fails_is_a_result(service, sites):
    response = service.post("/v1/extract", json={"url": sites[0] + "gone"})
    assert (response.status_code, response.json()["ok"]) == (200, False)
    assert error_of(service.post("/v1/resources", json={"url": sites[0] + "gone"})) == (422, "failed")


def test_html_in_the_body_is_not_fetched(service, serve, conforms):
    site = serve()
    response = service.post("/v1/extract", json={"html": '<a href="é">Café</a>', "url": site.url + "/a/"})
    (link,) = json.loads(conforms(response, "/v1/extract"))["links"]
    assert (link["anchor"], link["resolvedUrl"], site.seen) == ("Café", site.url + "/a/%C3%A9", [])


def test_it_takes_values_as_a_workflow_tool_writes_them(service, sites):
    exact = {"start": sites[0], "maxDepth": 2, "sitemap": False, "ignoreRobots": True, "output": "csv"}
    loose = exact | {"maxDepth": "2", "sitemap": "false", "ignoreRobots": "true", "include": None, "exclude": ""}
    loose |= {"": "", "retries": " 2\n", "userAgent": 7, "dropParam": [7], "header": {"X-Run": 7}}
    first, second = (service.post("/v1/crawl?wait=true", json=body) for body in (exact, loose))
    assert (second.status_code, second.content) == (200, first.content)
    for wrong in ({"maxDepth": "two"}, {"maxDepth": "-1"}, {"ignoreRobots": "maybe"}, {"nonsense": None}):
        assert error_of(service.post("/v1/crawl", json=exact | wrong)) == (400, "bad-request")


def test_the_body_may_be_a_file_with_its_options_in_the_query(service):
    def post(path, content, kind):
        return service.post(path, content=content, headers={"Content-Type": kind})

    paper = pdf(["See https://a.example/ and https://b.example/."])
    for kind in ("application/pdf", "application/octet-stream", "binary/octet-stream"):
        (source,) = post("/v1/citations?top=1&verify=false", paper, kind).json()["citations"]
        assert source["url"] == "https://a.example/"
    path = "/v1/extract?url=https://a.example/&policy=all&policy=default"
    (link,) = post(path, "<a href=x>Да</a>".encode("koi8-r"), "text/html; charset=koi8-r").json()["links"]
    assert (link["anchor"], link["resolvedUrl"]) == ("Да", "https://a.example/x")
    for keys in ("types[0]=link&types[1]=image", "types[]=link&types[]=image"):
        assert len(post(f"/v1/extract?{keys}", "<a href=x><img src=y></a>", "text/html").json()["links"]) == 2
    assert error_of(post("/v1/citations?top=1", "a,b", "text/csv")) == (415, "unsupported-media-type")
    assert error_of(post("/v1/extract?inputList=a", paper, "application/pdf")) == (400, "bad-request")
    assert error_of(service.post("/v1/extract?top=1", json={"html": ""})) == (400, "bad-request")


def test_resources(service, sites, conforms):
    response = service.post("/v1/resources", json={"url": sites[0], "group": True, "css": False})
    assert conforms(response, "/v1/resources") == cli("resources", sites[0], "--group", "--no-css").raw
    page = ROOT / "examples/site/index.html"
    response = service.post("/v1/resources", json={"html": page.read_text(), "url": sites[0]})
    assert conforms(response, "/v1/resources") == cli("resources", page, "--url", sites[0]).raw


def test_crawl_and_its_other_views(service, sites, conforms):
    response = service.result("crawl", start=sites[0], dedupe="url", maxDepth=1)
    flags = ("--start", sites[0], "--max-depth", 1)
    assert conforms(response, "/v1/crawl") == cli(*flags, "--dedupe", "url").raw
    result = response.headers["location"] + "/result"
    pages = service.get(result, params={"view": "pages", "output": "csv"})
    assert conforms(pages, "/v1/jobs/{id}/result") == cli(*flags, "--view", "pages", "--output", "csv").raw
    whole = response.json()
    parts = [service.get(result, params={"offset": at, "limit": 7}).json() for at in range(0, whole["count"] + 7, 7)]
    assert [link for part in parts for link in part["links"]] == whole["links"]
    assert {part["count"] for part in parts} == {whole["count"]}
    assert error_of(service.get(result, params={"output": "sarif"})) == (400, "bad-request")


def test_check_with_a_baseline(service, sites, conforms, tmp_path):
    response = service.result("check", target=sites[0])
    baseline = tmp_path / "baseline"
    assert (
        conforms(response, "/v1/check") == cli("check", sites[0], "--output", "json", "--write-baseline", baseline).raw
    )
    assert (response.status_code, response.json()["ok"]) == (200, False)
    job = response.headers["location"]
    for output in ("text", "html"):
        printed = service.get(f"{job}/result", params={"output": output})
        assert conforms(printed, "/v1/jobs/{id}/result") == cli("check", sites[0], "--output", output).raw
    assert "sandbox" in printed.headers["content-security-policy"]
    assert service.get(f"{job}/result?offset=1&limit=2").json()["findings"] == response.json()["findings"][1:3]
    known = service.get(f"{job}/result?output=baseline").text
    assert known == baseline.read_text()
    again = service.result("check", target=job.rpartition("/")[2], baseline=known).json()
    assert again["ok"] and again["summary"]["known"] == len(response.json()["findings"])


def test_compare(service, sites, conforms):
    old, new = sites
    response = service.result("compare", old=old, new=new)
    assert conforms(response, "/v1/compare") == cli("compare", old, new, "--output", "json").raw
    result = response.headers["location"] + "/result"
    assert service.get(result + "?output=junit").content == cli("compare", old, new, "--output", "junit").raw
    rules = service.get(result + "?suggestRedirects=nginx").content
    assert b"return 301" in rules and rules == cli("compare", old, new, "--suggest-redirects", "nginx").raw


def test_compare_takes_more_old_urls_as_text(service, sites):
    export = f"Page,Clicks\n{sites[0]}privacy.html,7\n"
    pages = service.result("compare", old=sites[0], new=sites[1], urls=export, render="never").json()["pages"]
    assert [page["visits"] for page in pages if page["visits"]] == [7]


def test_a_jobs_id_stands_for_its_run(service, sites, tmp_path):
    old, new = sites
    before = service.submit("crawl", start=old, all=True)
    redirects = "/privacy.html,/\n"
    job = service.submit("compare", old=service.ended(before)["id"], new=new, redirectMap=redirects)
    assert service.delete(before).status_code == 200  # the comparison has its own copy
    assert service.ended(job)["state"] == "done"
    (tmp_path / "map.csv").write_text(redirects)
    cli("--start", old, "--all", "--run", tmp_path / "old.db")
    printed = cli("compare", tmp_path / "old.db", new, "--redirect-map", tmp_path / "map.csv", "--output", "json")
    assert service.get(job + "/result").content == printed.raw
    assert error_of(service.result("check", target=before.rpartition("/")[2])) == (404, "not-found")


def test_jobs_and_errors_are_as_described(service, sites, conforms):
    response = service.post("/v1/crawl", json={"start": sites[0] + "gone"})
    assert list(json.loads(conforms(response, "/v1/crawl"))) == ["id", "state", "progress", "error"]
    job = response.headers["location"]
    assert service.ended(job)["state"] == "failed"
    assert "404" in json.loads(conforms(service.get(job), "/v1/jobs/{id}"))["error"]["message"]
    conforms(result := service.get(job + "/result"), "/v1/jobs/{id}/result")
    assert error_of(result) == (422, "failed")
    assert json.loads(conforms(service.get("/healthz"), "/healthz"))["status"] == "ok"
