"""Builds the OpenAPI document from the routes, the options and the models."""

from collections.abc import Mapping
from functools import cache
from typing import Any, Literal

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi

from link_harvest.model.base import Value
from link_harvest.model.citations import CitationsResult
from link_harvest.model.pages import ExtractResult
from link_harvest.report.formats import media_type
from link_harvest.report.schemas import OUTPUT_TYPES, Schema, schema_of
from link_harvest.service.forms import Form
from link_harvest.service.http.bodies import FILE_COMMANDS, FILE_TYPES, OUTPUTS
from link_harvest.service.http.guard import OPEN_PATHS
from link_harvest.service.http.responses import ErrorBody
from link_harvest.service.jobs import JobStatus
from link_harvest.version import VERSION


class Health(Value, frozen=True):
    status: Literal["ok"] = "ok"
    version: str = VERSION


_SITE_COMMANDS = ("crawl", "check", "compare", "changes")
_JOB_OPERATIONS = ("getJob", "getResult", "deleteJob")
# For each operation: its summary, and the types that its 200 may have as JSON.
_OPERATIONS: dict[str, tuple[str, tuple[Any, ...]]] = {
    "extract": ("The links of one page, and why each is there", (ExtractResult,)),
    "citations": ("The sources that one page cites, and for which claims", (CitationsResult,)),
    "resources": (
        "The images, media, styles, scripts and icons of one page",
        OUTPUT_TYPES["resources"],
    ),
    "crawl": ("The links of a site, and where each leads", OUTPUT_TYPES["crawl"]),
    "check": ("What is broken, and what is new since the baseline", OUTPUT_TYPES["check"]),
    "compare": ("What a migration lost, and which redirects would fix it", OUTPUT_TYPES["compare"]),
    "changes": ("What changed on a site since an earlier run", OUTPUT_TYPES["changes"]),
    "getJob": ("A job's state and progress", (JobStatus,)),
    "deleteJob": ("Cancel a job, or remove one that has ended", (JobStatus,)),
    "getResult": (
        "A finished job's result",
        tuple(kind for command in _SITE_COMMANDS for kind in OUTPUT_TYPES[command]),
    ),
    "health": ("Whether the service is up", (Health,)),
}
_REFERENCE = "#/components/schemas/{name}"


def describe(app: FastAPI, forms: Mapping[str, Form], *, needs_token: bool) -> None:
    @cache
    def document() -> Schema:
        found = get_openapi(title="link-harvest", version=VERSION, routes=app.routes)
        schemas: Schema = {}
        for path, methods in found["paths"].items():
            for operation in methods.values():
                _fill(operation, forms.get(operation["operationId"]), schemas)
                if needs_token and path not in OPEN_PATHS:
                    operation["security"] = [{"token": []}]
        token = {"token": {"type": "http", "scheme": "bearer"}}
        return found | {"components": {"schemas": dict(sorted(schemas.items())), "securitySchemes": token}}

    app.openapi = document  # type: ignore[method-assign]


def _fill(operation: Schema, form: Form | None, schemas: Schema) -> None:
    def as_json(*kinds: Any) -> Schema:
        return {"application/json": {"schema": schema_of(kinds, schemas, _REFERENCE)}}

    name = operation["operationId"]
    operation["summary"], results = _OPERATIONS[name]
    commands = _SITE_COMMANDS if name == "getResult" else (name,)
    others: Schema = {media_type(output): {} for command in commands for output in OUTPUTS.get(command, ())}
    description = "With wait=true, the result." if name in _SITE_COMMANDS else "The response."
    responses = {"200": {"description": description, "content": others | as_json(*results)}}
    if name in _SITE_COMMANDS:
        links = {each: {"operationId": each, "parameters": {"id": "$response.body#/id"}} for each in _JOB_OPERATIONS}
        responses["202"] = {"description": "The job.", "content": as_json(JobStatus), "links": links}
    responses["default"] = {"description": "Every error has this shape.", "content": as_json(ErrorBody)}
    operation["responses"] = responses
    if form:
        files: Schema = {media_type: {} for media_type in FILE_TYPES if name in FILE_COMMANDS}
        operation["requestBody"] = {"required": True, "content": as_json(form.type) | files}
    for parameter in operation.get("parameters", ()):
        # A query cannot say null, which FastAPI lists for whatever may be left out.
        parameter["schema"] = parameter["schema"].get("anyOf", [parameter["schema"]])[0]
