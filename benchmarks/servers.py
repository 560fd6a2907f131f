"""The servers on loopback. Run as a script, this is the one that delays each response: PORT UPSTREAM_PORT."""

import asyncio
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

LATENCY_SECONDS = 0.05

_NGINX = """daemon off; master_process off; pid nginx.pid; events {{ worker_connections 1024; }}
http {{
  types {{ text/html html htm; text/css css; text/javascript js; image/svg+xml svg; }}
  default_type application/octet-stream; access_log off; log_not_found off; sendfile on; keepalive_requests 1000000;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {{ listen 127.0.0.1:{port}; root "{root}"; }}
}}"""


@contextmanager
def serving(root: Path, scratch: Path, *, delayed: bool = False) -> Iterator[str]:
    """The URL of nginx on a folder, with no slash at its end."""
    port = free_port()
    (scratch / "nginx.conf").write_text(_NGINX.format(port=port, root=root))
    with _listening(["nginx", "-p", str(scratch), "-c", "nginx.conf", "-e", "stderr"], port):
        if not delayed:
            yield f"http://127.0.0.1:{port}"
            return
        front = free_port()
        with _listening([sys.executable, __file__, str(front), str(port)], front):
            yield f"http://127.0.0.1:{front}"


@contextmanager
def serving_mkdocs(docs: Path, scratch: Path) -> Iterator[str]:
    """The URL of MkDocs' development server on a copy of a folder of Markdown, with live reload."""
    shutil.copytree(docs, scratch / "docs")
    (scratch / "docs/index.md").write_text("# Home")
    (scratch / "mkdocs.yml").write_text("site_name: Docs\ntheme: {name: material, font: false}")
    port = free_port()
    command = [
        "mkdocs",
        "serve",
        "--quiet",
        "--livereload",
        "-f",
        str(scratch / "mkdocs.yml"),
        "-a",
        f"127.0.0.1:{port}",
    ]
    with _listening(command, port):
        yield f"http://127.0.0.1:{port}/"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def _listening(command: list[str], port: int) -> Iterator[None]:
    with subprocess.Popen(command) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield
        finally:
            process.terminate()


async def _relay(source: asyncio.StreamReader, sink: asyncio.StreamWriter, delay: float) -> None:
    with suppress(OSError):
        while data := await source.read(1 << 18):
            await asyncio.sleep(delay)
            sink.write(data)
            await sink.drain()
    sink.close()


async def _delay(port: int, upstream: int) -> None:
    async def connected(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        responses, requests = await asyncio.open_connection("127.0.0.1", upstream, limit=1 << 18)
        await asyncio.gather(_relay(reader, requests, LATENCY_SECONDS), _relay(responses, writer, 0))

    await (await asyncio.start_server(connected, "127.0.0.1", port)).serve_forever()


if __name__ == "__main__":
    asyncio.run(_delay(int(sys.argv[1]), int(sys.argv[2])))
