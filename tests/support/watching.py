"""A site that tests edit, and whose server says 304 as a real one does."""

import zlib

from support.server import Reply

TEXT = "The gauge at {0} was read every hour through the winter, and its levels agree with the tables of the harbour."


def page(name, body="", *, title=None, head="", footer=""):
    return (
        f"<!doctype html><title>{title or name.title() + ' | Tides'}</title>{head}"
        f'<nav><a href="/">Home</a></nav><main><h1>{name.title()}</h1><p>{TEXT.format(name)}</p>{body}</main>'
        f"<footer>{footer}</footer>"
    )


def pages(names="abcd", **parts):
    """A home page that links to the others, which all have the `parts`."""
    menu = " ".join(f'<a href="/{name}">see {name}</a>' for name in names)
    return {"/": page("home", f"<p>There is more to read, so {menu}.</p>", **parts)} | {
        f"/{name}": page(name, **parts) for name in names
    }


def with_etags(routes, sent):
    """A `fallback` that serves `routes`, and appends to `sent` the path of each body that it sends."""

    def respond(request):
        reply = routes.get(request.path, routes.get(request.path.partition("?")[0], Reply("Not found", 404)))
        reply = reply(request) if callable(reply) else reply
        reply = reply if reply is None or isinstance(reply, Reply) else Reply(reply)
        if reply is None or reply.status != 200:
            return reply
        headers = {"ETag": f'"{zlib.crc32(str(reply.body).encode())}"'} | reply.headers
        if request.headers["If-None-Match"] == headers["ETag"] is not None:
            return Reply(status=304, type=None, headers=headers)
        sent.append(request.path)
        return Reply(reply.body, type=reply.type, headers=headers)

    return respond
