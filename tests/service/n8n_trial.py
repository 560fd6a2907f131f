"""Runs examples/n8n in a real n8n, which is too large for the test suite to install.

PYTHONPATH=tests python scripts/isolated python tests/service/n8n_trial.py PATH/TO/n8n
"""

import json
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

from support.command import ROOT, cli
from support.pdf import pdf
from support.server import Reply, Site, files_of, links
from support.service import Service, eventually, plain_environment

TOKEN = "a-token-for-the-trial"
CREDENTIAL = {"id": "token", "name": "link-harvest"}


class N8n:
    def __init__(self, program, folder):
        self.program, self.folder = program, folder
        quiet = ("N8N_DIAGNOSTICS_ENABLED", "N8N_VERSION_NOTIFICATIONS_ENABLED", "N8N_TEMPLATES_ENABLED")
        self.environment = plain_environment() | dict.fromkeys(quiet, "false")
        self.environment |= {"N8N_USER_FOLDER": str(folder), "N8N_LISTEN_ADDRESS": "127.0.0.1"}

    def run(self, *arguments):
        done = subprocess.run(
            [self.program, *arguments], env=self.environment, capture_output=True, text=True, timeout=600, check=False
        )
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
        return done.stdout

    def load(self, kind, items):
        file = self.folder / "import.json"
        file.write_text(json.dumps(items))
        self.run(f"import:{kind}", f"--input={file}")

    def last_items(self, workflow):
        printed = self.run("execute", f"--id={workflow['id']}", "--rawOutput")
        result = json.JSONDecoder().raw_decode(printed, printed.index('{\n  "data"'))[0]["data"]["resultData"]
        return [item["json"] for item in result["runData"][result["lastNodeExecuted"]][0]["data"]["main"][0]]


def set_up(name, **settings):
    """The workflow as a user fills it in: the settings, and with `token` the credential."""
    workflow = json.loads((ROOT / "examples/n8n" / name).read_text())
    for node in workflow["nodes"]:
        if node["name"] == "Settings":
            for entry in node["parameters"]["assignments"]["assignments"]:
                entry["value"] = settings.get(entry["name"], entry["value"])
        if node["type"].endswith("httpRequest") and settings.get("token"):
            node["parameters"] |= {"authentication": "genericCredentialType", "genericAuthType": "httpBearerAuth"}
            node["credentials"] = {"httpBearerAuth": CREDENTIAL}
    return workflow


def with_alerts(workflow, inbox):
    """Every 15 seconds instead of every morning, with a request to `inbox` at the end of each branch."""
    trigger = next(node for node in workflow["nodes"] if node["name"] == "Every morning")
    trigger["parameters"]["rule"]["interval"] = [{"field": "seconds", "secondsInterval": 15}]
    for end, path in (("Only the new ones", "{{ $json.url.split('/').pop() }}"), ("Nothing new", "nothing")):
        alert = {"name": f"After {end}", "type": "n8n-nodes-base.httpRequest", "typeVersion": 4.2, "position": [0, 0]}
        workflow["nodes"].append(alert | {"parameters": {"url": f"={inbox.url}/{path}", "options": {}}})
        workflow["connections"][end] = {"main": [[{"node": alert["name"], "type": "main", "index": 0}]]}
    return workflow


def requests_in_turn(name, *requests):
    nodes = [{"name": "0", "type": "n8n-nodes-base.manualTrigger", "typeVersion": 1, "parameters": {}}]
    nodes += (
        {"name": str(number), "type": "n8n-nodes-base.httpRequest", "typeVersion": 4.2, "parameters": parameters}
        for number, parameters in enumerate(requests, 1)
    )
    connections = {
        node["name"]: {"main": [[{"node": following["name"], "type": "main", "index": 0}]]}
        for node, following in pairwise(nodes)
    }
    placed = [node | {"position": [0, 0]} for node in nodes]
    return {"id": name, "name": name, "nodes": placed, "connections": connections, "settings": {}}


def fields(**values):
    return {"parameters": [{"name": name, "value": value} for name, value in values.items()]}


def try_own_requests(n8n, service):
    """Requests as a user builds them in the editor, where each value is text and a file comes from another node."""
    paper = Reply(pdf(["Levels rose, says https://a.example/report today."]), type="application/pdf")
    site = Site({"/": links("/a"), "/a": links("/b"), "/b": "The end.", "/paper.pdf": paper})
    post = {"method": "POST", "sendBody": True}
    typed = fields(start=site.url, maxDepth="0", all="false", include="={{ null }}", exclude="", render="never")
    crawl = requests_in_turn("typed", post | {"url": f"{service}/v1/crawl?wait=true", "bodyParameters": typed})
    file = {"contentType": "binaryData", "inputDataFieldName": "data"}
    query = {"sendQuery": True, "queryParameters": fields(top="5", verify="false")}
    cite = requests_in_turn(
        "file", {"url": f"{site.url}/paper.pdf"}, post | file | query | {"url": f"{service}/v1/citations"}
    )
    n8n.load("workflow", [crawl, cite])
    assert n8n.last_items(crawl)[0]["links"] == cli("--start", site.url, "--max-depth", 0).json["links"]
    assert [each["url"] for each in n8n.last_items(cite)[0]["citations"]] == ["https://a.example/report"]
    print("Typed values and a PDF from another node are taken.")


def trial(n8n, plain, guarded):
    try_own_requests(n8n, plain)
    example = Site(fallback=files_of(ROOT / "examples/site"))
    changing, inbox = Site({"/": links("/old-fault")}), Site(fallback="thanks")
    harvest = set_up("harvest-site.json", service=plain, site=example.url)
    check = with_alerts(set_up("scheduled-check.json", service=guarded, site=changing.url, token=True), inbox)
    n8n.load("credentials", [CREDENTIAL | {"type": "httpBearerAuth", "data": {"token": TOKEN}}])
    n8n.load("workflow", [harvest, check])

    items = n8n.last_items(harvest)
    assert items == cli("--start", example.url, "--dedupe", "full").json["links"]
    print(f"harvest-site: {len(items)} items, the same as the command's links")

    n8n.run("publish:workflow", f"--id={check['id']}")
    with subprocess.Popen([n8n.program, "start"], env=n8n.environment) as server:
        try:
            eventually(lambda: len(inbox.seen) >= 2, 400)
            changing.routes["/"] = links("/old-fault", "/new-fault")
            eventually(lambda: len(inbox.seen) >= 4, 120)
        finally:
            server.terminate()
    alerts = [seen.path for seen in inbox.seen]
    assert alerts == ["/old-fault", "/nothing", "/new-fault", "/nothing"], alerts
    print("scheduled-check, four scheduled runs:", *alerts)


def main():
    services = [Service("--allow-host", "127.0.0.1", env=env) for env in ({}, {"LINK_HARVEST_TOKEN": TOKEN})]
    try:
        with tempfile.TemporaryDirectory() as folder:
            trial(N8n(sys.argv[1], Path(folder)), *(str(service.base_url).rstrip("/") for service in services))
    finally:
        for service in services:
            service.stop()


if __name__ == "__main__":
    main()
