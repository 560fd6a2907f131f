"""The published JSON Schemas are current, and real output fits them with no key to spare."""

import json

import jsonschema
import pytest

from link_harvest.report.schemas import OUTPUT_TYPES, published_schema
from support.command import ROOT, cli
from support.server import files_of, redirect


def published(command):
    return json.loads((ROOT / "docs/schemas" / f"{command}.json").read_text())


@pytest.mark.parametrize("command", OUTPUT_TYPES)
def test_the_published_schema_is_current(command):
    jsonschema.Draft202012Validator.check_schema(published(command))
    assert published(command) == json.loads(json.dumps(published_schema(command))), "run scripts/schemas"


@pytest.mark.parametrize(
    "line",
    [
        "crawl --start {site} --max-pages 9 --dedupe full",
        "crawl --start {site} --all --view observations",
        "crawl --start {site} --all --view destinations",
        "crawl --start {site} --view pages",
        "extract {site}/about/ --verify --types all",
        "extract {site}/gone examples/site/index.html README.md",
        "resources {site}",
        "resources {site} --group",
        "check examples/site",
        "check {site}",
        "compare examples/site examples/site-moved",
    ],
)
def test_output_fits_its_schema(serve, line):
    site = serve(
        {"/privacy.html": redirect("/about/"), "/blog/": redirect("/blog/")}, fallback=files_of(ROOT / "examples/site")
    )
    arguments = line.format(site=site.url).split()
    schema = published(arguments[0])
    for definition in schema["$defs"].values():
        definition["additionalProperties"] = False
    jsonschema.validate(cli(*arguments, "--output", "json", cwd=ROOT).json, schema)
