"""A real HTTP server on loopback whose answers a test writes down."""

import mimetypes
import sys
import threading
from collections import Counter
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    type: str | None = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)


@dataclass
class Seen:
    method: str
    path: str
    headers: Message
    body: bytes


def redirect(location, status=301, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


def links(*hrefs):
    """A page with a link to each address."""
    return "<p>" + " ".join(f'<a href="{href}">to {href}</a>' for href in hrefs)


def files_of(folder):
    """A `fallback` that serves a folder."""

    def serve(request):
        path = request.path.partition("?")[0]
        file = Path(folder, unquote(path).lstrip("/"))
        if file.is_dir() and not path.endswith("/"):
            return redirect(path + "/")
        file = file / "index.html" if file.is_dir() else file
        if not file.is_file():
            return Reply("Not found", 404)
        return Reply(file.read_bytes(), type=mimetypes.guess_type(file)[0])

    return serve


class Site(ThreadingHTTPServer):
    """`routes` maps a path, with its query, to HTML, a Reply, or a function of the request handler.

    A function returns one of the first two, or None after writing raw bytes to `request.wfile` itself.
    """

    request_queue_size = 256

    def __init__(self, routes=None, *, fallback=None, host="127.0.0.1", tls=None):
        super().__init__((host, 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.routes = dict(routes or {})
        self.fallback = fallback or Reply("Not found", 404)
        self.seen = []
        self.closing = threading.Event()  # a stalling route waits on this, so that it ends with the test
        self.url = f"{'https' if tls else 'http'}://{host}:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def hits(self):
        return Counter(request.path for request in self.seen)

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.path = self.requestline.split()[1]  # as sent: the base class folds leading slashes
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(Seen(self.command, self.path, self.headers, self.body))
        reply = self.server.routes.get(self.path, self.server.fallback)
        reply = reply(self) if callable(reply) else reply
        if reply is None:
            self.close_connection = True
            return
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        headers = {"Content-Type": reply.type, "Content-Length": len(body), **reply.headers}
        for name, value in headers.items():
            if value is not None:
                self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_HEAD = do_POST = do_GET

    def log_message(self, *_):
        pass
