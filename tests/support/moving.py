"""Sites to move, and short ways to compare them."""

import http.client
import random
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from html import escape
from pathlib import Path

import link_harvest
from support.command import write_tree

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


def nginx(folder, root, rules):
    """Runs a real nginx that serves `root` with `rules` in its server block, and gives its URL."""
    port, settings = _free_port(), folder / "nginx.conf"
    scratch = "".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    settings.write_text(
        f"daemon off; master_process off; pid {folder}/nginx.pid; events {{}}\n"
        f"http {{ {scratch} access_log off; default_type text/html;\n"
        f"server {{ listen 127.0.0.1:{port}; root {root};\n{rules}\n}} }}\n"
    )
    return _serving(["nginx", "-e", folder / "errors.log", "-c", settings], port, folder / "errors.log")


def apache(folder, root, rules):
    """Runs Debian's Apache in the same way."""
    port, settings = _free_port(), folder / "apache.conf"
    modules = ("mpm_prefork", "authz_core", "rewrite")
    settings.write_text(
        "".join(f"LoadModule {name}_module /usr/lib/apache2/modules/mod_{name}.so\n" for name in modules)
        + f"ServerName 127.0.0.1\nListen 127.0.0.1:{port}\nPidFile {folder}/apache.pid\nAllowEncodedSlashes NoDecode\n"
        f"ErrorLog {folder}/errors.log\nDocumentRoot {root}\n{rules}"
    )
    return _serving(["apache2", "-X", "-f", settings], port, folder / "errors.log")


def location(server, path, *, statuses=False):
    """Where a 301 leads. Any other response gives None, or with `statuses` its status."""
    connection = http.client.HTTPConnection(server.removeprefix("http://"))
    connection.request("GET", path)
    response = connection.getresponse()
    connection.close()
    if response.status == 301:
        return response.headers["Location"].removeprefix(server)
    return response.status if statuses else None


@contextmanager
def _serving(command, port, log):
    server = subprocess.Popen(command, start_new_session=True)
    try:
        while not _listens(port):
            assert server.poll() is None, log.read_text()
            time.sleep(0.02)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait()


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


def _listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def essay(topic, paragraphs=5, words=25):
    """Paragraphs of made-up words, which no other topic has."""
    rng = random.Random(topic)
    return [" ".join(f"w{rng.randrange(5000)}" for _ in range(words)) + "." for _ in range(paragraphs)]


def post(title, paragraphs=None, *, theme="Old", head="", links=()):
    """A page in a template with no landmarks, so that only its repetition tells it from the text."""
    text = "".join(f"<p>{each}</p>" for each in (essay(title) if paragraphs is None else paragraphs))
    anchors = "".join(f'<li><a href="{escape(href)}">more</a>' for href in links)
    return (
        f"<!doctype html><meta charset=utf-8><title>{title} | {theme} site</title>{head}"
        f"<div><p>{essay(theme, 1, 150)[0]}</div><div><h1>{title}</h1>{text}</div><ul>{anchors}</ul>"
    )


def listing(title, posts, *, theme="Old"):
    """A page of teasers for `posts`, a title by each path."""
    teasers = [
        f'</p><h2><a href="{path}">{name}</a></h2><p>{" ".join(essay(name)[:3])}' for path, name in posts.items()
    ]
    return post(title, teasers, theme=theme)


def compare_builds(folder, old, new, **options):
    """Compares two folders, each given as its pages by path. A few pages are on both sides unchanged."""
    sides = []
    for theme, own in (("Old", old), ("New", new)):
        common = {f"/{name}/": post(name, theme=theme) for name in ("about", "contact", "legal", "press")}
        pages = {"/": post("Home", theme=theme)} | common | own
        files = {path[1:] + "index.html" * path.endswith("/"): text for path, text in pages.items()}
        sides.append(write_tree(Path(tempfile.mkdtemp(dir=folder)), files))
    return compare(*sides, **{"ignore": ["orphan-page"], "site_url": "https://site.example/"} | options)


def places(result, kind):
    """For each finding of a kind, the paths of its pages."""
    return [[local(place.source_url) for place in each.occurrences] for each in result.findings if each.kind == kind]
