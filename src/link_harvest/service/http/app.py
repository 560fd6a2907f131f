"""Defines the routes."""

import asyncio
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal, TypeVar

from fastapi import FastAPI, Path, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from link_harvest.errors import LinkHarvestError, UsageError
from link_harvest.model.comparison import RuleStyle
from link_harvest.options.crawling import Dedupe, View
from link_harvest.report.formats import OUTPUT_FORMATS
from link_harvest.service.errors import Failure, ServiceError, failure_of
from link_harvest.service.forms import Form
from link_harvest.service.http import openapi
from link_harvest.service.http.bodies import FILE_COMMANDS, FILE_TYPES, file_options, forms
from link_harvest.service.http.dispatcher import JobDispatcher
from link_harvest.service.http.guard import RequestGuardMiddleware
from link_harvest.service.http.responses import error_response, json_response
from link_harvest.service.runtime import ServiceRuntime
from link_harvest.service.workers.queue import shutting_down

Result = TypeVar("Result")
JobId = Annotated[str, Path(alias="id")]
Output = Literal[(*OUTPUT_FORMATS, "baseline")]  # type: ignore[valid-type]

_NO_SUCH_PARAMETER = "this route has no such parameter. A job's options go in its body"


class _Query(BaseModel):
    model_config = ConfigDict(extra="forbid", alias_generator=to_camel)


class SubmitQuery(_Query):
    wait: bool = Field(False, description="Respond with the result instead of the job. Leaving early cancels the job.")


class PrintQuery(_Query):
    output: Output | None = Field(None, description="One of the command's formats (default: as in the job's body).")
    offset: int = Field(0, ge=0, le=2**53, description="Rows or findings to skip.")
    limit: int | None = Field(None, ge=0, le=2**53, description="Most rows or findings to give (default: all).")
    excel: bool | None = Field(None, description="Start CSV with a byte-order mark.")
    view: View | None = Field(None, description="For a crawl: which rows.")
    dedupe: Dedupe | None = Field(None, description="For a crawl: how to merge links.")
    suggest_redirects: RuleStyle | None = Field(None, description="For a comparison: rules instead of the report.")


def build_app(runtime: ServiceRuntime, token: bytes | None, own_name: str) -> FastAPI:
    # The usual documentation pages load their scripts from other hosts.
    app = FastAPI(docs_url=None, redoc_url=None, redirect_slashes=False)
    app.add_middleware(RequestGuardMiddleware, token=token, own_name=own_name)
    app.add_exception_handler(HTTPException, _no_such_route)
    app.add_exception_handler(RequestValidationError, _bad_query)
    dispatcher, bodies = JobDispatcher(runtime), forms(runtime.max_pages)
    for command in ("extract", "citations", "resources"):
        _add_page_route(app, dispatcher, command, bodies[command])
    for command in ("crawl", "check", "compare", "changes"):
        _add_site_route(app, dispatcher, runtime, command, bodies[command])
    _add_job_routes(app, dispatcher, runtime)
    openapi.describe(app, bodies, needs_token=bool(token))
    return app


def _add_page_route(app: FastAPI, dispatcher: JobDispatcher, command: str, form: Form) -> None:
    @app.post(f"/v1/{command}", operation_id=command)
    async def read_page(request: Request) -> Response:
        content_type, query = request.headers.get("content-type", ""), request.query_params.multi_items()
        with _with_keys_of(form):
            if command in FILE_COMMANDS and _media_type(request) in FILE_TYPES:
                options = await asyncio.to_thread(file_options, form, content_type, query, await request.body())
            elif query and _media_type(request) == "application/json":
                raise UsageError(f"?{query[0][0][:80]}: {_NO_SUCH_PARAMETER}.")
            else:
                options = await _body(request, form)
            return await _while_connected(request, dispatcher.read_page(command, options))


def _add_site_route(app: FastAPI, dispatcher: JobDispatcher, runtime: ServiceRuntime, command: str, form: Form) -> None:
    @app.post(f"/v1/{command}", operation_id=command)
    async def submit(request: Request, query: Annotated[SubmitQuery, Query()]) -> Response:
        with _with_keys_of(form):
            job = dispatcher.submit(command, await _body(request, form), form.spelling)
        place = {"Location": f"/v1/jobs/{job.id}"}
        if not query.wait:
            return json_response(job.status, 202, place)
        try:
            await _while_connected(request, job.ended.wait())
        finally:
            job.cancel()  # nobody else knows its id
        if runtime.is_closing:
            raise shutting_down()
        response = await _while_connected(request, dispatcher.result(job, {}))
        response.headers.update(place)
        return response


def _add_job_routes(app: FastAPI, dispatcher: JobDispatcher, runtime: ServiceRuntime) -> None:
    @app.get("/v1/jobs/{id}", operation_id="getJob")
    async def get_job(job_id: JobId) -> Response:
        return json_response(runtime.jobs.find(job_id).status)

    @app.delete("/v1/jobs/{id}", operation_id="deleteJob")
    async def delete_job(job_id: JobId) -> Response:
        job = runtime.jobs.find(job_id)
        if job.ended.is_set():
            runtime.jobs.forget(job)
        job.cancel()
        await job.ended.wait()
        return json_response(job.status)

    @app.get("/v1/jobs/{id}/result", operation_id="getResult")
    async def get_result(request: Request, job_id: JobId, query: Annotated[PrintQuery, Query()]) -> Response:
        changes = query.model_dump(exclude_none=True)
        return await _while_connected(request, dispatcher.result(runtime.jobs.find(job_id), changes))

    @app.head("/healthz", include_in_schema=False)
    @app.get("/healthz", operation_id="health")
    async def health() -> Response:
        return json_response(openapi.Health())


def _media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


async def _body(request: Request, form: Form) -> dict[str, Any]:
    # A web page may post a form or plain text anywhere, but JSON only where it is invited.
    if _media_type(request) != "application/json":
        fix = "Send `Content-Type: application/json`. extract and citations also take a file, with its own type."
        raise ServiceError("unsupported-media-type", f"The body must be JSON. {fix}")
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
    # On a thread, because it compiles the caller's regular expressions.
    return await asyncio.to_thread(form.decode, body)


@contextmanager
def _with_keys_of(form: Form) -> Iterator[None]:
    try:
        yield
    except LinkHarvestError as error:
        failure = failure_of(error, form.spelling)
        raise ServiceError(failure.code, failure.message) from None


async def _while_connected(request: Request, work: Awaitable[Result]) -> Result:
    async def disconnected() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    working, watching = asyncio.ensure_future(work), asyncio.create_task(disconnected())
    try:
        await asyncio.wait((working, watching), return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise watching.exception() or ClientDisconnect
        return working.result()
    finally:
        working.cancel()
        watching.cancel()


async def _no_such_route(request: Request, error: Exception) -> Response:
    if getattr(error, "status_code", None) != 405:
        return error_response(Failure("not-found", "There is no such route. /openapi.json lists them."))
    path = request.scope["path"]
    routes: list[Any] = request.app.routes
    methods = ", ".join(sorted(name for route in routes if route.path_regex.match(path) for name in route.methods))
    return error_response(Failure("method-not-allowed", f"This route takes only {methods}."), {"Allow": methods})


async def _bad_query(_: Request, error: Exception) -> Response:
    assert isinstance(error, RequestValidationError)
    first = error.errors()[0]
    is_unknown = first["type"] == "extra_forbidden"
    problem = _NO_SUCH_PARAMETER if is_unknown else first["msg"]
    return error_response(Failure("bad-request", f"?{str(first['loc'][-1])[:80]}: {problem}."))
