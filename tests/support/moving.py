"""Sites to move, and short ways to compare them."""

import random
import socket
import subprocess
import time
from contextlib import contextmanager
from html import escape

import link_harvest

_WORDS = ("tide", "gauge", "radar", "harbour", "level", "storm", "panel", "battery", "datum", "signal", "quay", "wave")


def prose(topic, paragraphs=4):
    """Text that no other topic has."""
    rng = random.Random(topic)
    return "".join(f"<p>{' '.join(rng.choices(_WORDS, k=20))}.</p>" for _ in range(paragraphs))


def page(topic, *hrefs, theme="Old", body=None):
    """A page in a template that outweighs its own text, and that differs by `theme`."""
    anchors = "".join(f'<li><a href="{escape(href)}">to {escape(href)}</a>' for href in hrefs)
    return (
        f"<!doctype html><meta charset=utf-8><title>{topic} | {theme} site</title><header>{prose(theme, 6)}</header>"
        f"<main><h1>{topic}</h1>{prose(topic) if body is None else body}<ul>{anchors}</ul></main>"
    )


def old_routes(*paths):
    return {"/": page("Home", *paths)} | {path: page(path) for path in paths}


def new_page(topic, *hrefs):
    return page(topic, *hrefs, theme="New")


def compare(old, new, **options):
    """Each side is a Site, or whatever `compare` takes."""
    sides = (getattr(side, "url", side) for side in (old, new))
    return link_harvest.compare(*sides, **{"render": "never", "retries": 0} | options)


def snapshot(site, path, **options):
    link_harvest.harvest(start=[site.url], all=True, run=path, **{"render": "never", "retries": 0} | options).close()
    return path


def local(url):
    return "/" + url.split("/", 3)[3]


def by_path(result):
    return {local(each.old_url): each for each in result.pages if each.old_url}


def verdicts(result):
    return {path: each.verdict for path, each in by_path(result).items()}


def suggested(result):
    return {path: local(each.suggestion.url) for path, each in by_path(result).items() if each.suggestion}


@contextmanager
def nginx(folder, root, rules):
    """The URL of a real nginx that serves `root` with `rules` in its server block."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    scratch = "".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    settings = folder / "nginx.conf"
    settings.write_text(
        f"daemon off; master_process off; pid {folder}/nginx.pid; events {{}}\n"
        f"http {{ {scratch} access_log off; default_type text/html;\n"
        f"server {{ listen 127.0.0.1:{port}; root {root};\n{rules}\n}} }}\n"
    )
    log = folder / "nginx.log"
    server = subprocess.Popen(["nginx", "-e", log, "-c", settings])
    try:
        while not _listens(port):
            assert server.poll() is None, log.read_text()
            time.sleep(0.02)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait()


def _listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
