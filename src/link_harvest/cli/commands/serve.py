"""Defines `link-harvest serve`."""

from importlib.util import find_spec

from link_harvest.cli.invocation import CommandSpec, Exit, Invocation
from link_harvest.errors import MissingExtraError
from link_harvest.options.serving import SERVE


def serve(call: Invocation) -> Exit:
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise MissingExtraError.for_extra("serve", "link-harvest serve")
    from link_harvest.service.http.server import listen

    listen({name: call.value(name) for name in SERVE.fields()})
    return Exit.DONE


SPEC = CommandSpec(SERVE, serve, examples=("serve", "serve --host 0.0.0.0 --allow-host staging.internal"))
