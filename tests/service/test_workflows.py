"""The n8n workflows fit today's service. n8n_trial.py runs them in n8n itself."""

import json
import re

import pytest

from support.command import ROOT


@pytest.mark.parametrize("name", ["harvest-site.json", "scheduled-check.json"])
def test_a_workflow_is_connected_and_asks_for_what_the_service_has(name, service):
    text = (ROOT / "examples/n8n" / name).read_text()
    workflow, document = json.loads(text), service.get("/openapi.json").json()
    nodes = {node["name"]: node for node in workflow["nodes"] if node["name"] != "About"}
    reached = {link["node"] for ends in workflow["connections"].values() for end in ends["main"] for link in end}
    assert reached == {name for name, node in nodes.items() if not node["type"].endswith("Trigger")}
    assert {*workflow["connections"], *re.findall(r"\$\('(.*?)'\)", text)} <= nodes.keys()
    (post,) = (node["parameters"] for node in nodes.values() if node["parameters"].get("method") == "POST")
    command = re.fullmatch(r".*/v1/(\w+)\?wait=true", post["url"])[1]
    schema = document["components"]["schemas"][f"{command.title()}Request"]
    assert set(schema["required"]) <= set(re.findall(r"(\w+): ", post["jsonBody"])) <= schema["properties"].keys()
    (split,) = (node["parameters"] for node in nodes.values() if node["type"].endswith("splitOut"))
    assert split["fieldToSplitOut"] in document["components"]["schemas"][f"{command.title()}Output"]["properties"]
