"""docsify builds nothing, so its pages are visited in Chromium."""

import json
import posixpath
import subprocess
import threading
from collections.abc import Callable, Iterator
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from typing import Any
from urllib.parse import quote

from projects.base import PNG, Page, Project, escaped
from projects.built import Fate

CHROMIUM = "/usr/bin/chromium-headless-shell"
HOME = """<!doctype html><meta charset="utf-8"><title>Docs</title><div id="app"></div>
<script>window.$docsify = SETTINGS</script>
<script>$docsify.plugins = [(hook, vm) => { window.vm = vm; hook.doneEach(() => { window.isReady = true; window.onShown?.() }) }]</script>
<script src="https://cdn.example/docsify.js"></script>
"""  # noqa: E501
# Returns what each route shows, and what each link on it leads to.
VISIT = """async routes => {
  const go = route => decodeURIComponent(route) === decodeURIComponent(vm.route.path) || new Promise((done, fail) => {
    window.onShown = done
    setTimeout(() => fail(new Error(`${route} is not shown`)), 10000)
    location.replace('#' + route)
  })
  const markers = () => document.querySelector('#main').textContent.match(/page\\d+mark/g) ?? []
  const pages = {}, fates = {}
  for (const route of routes) {
    await go(route)
    const ids = [...document.querySelectorAll('#main :is(h1, h2)')].map(each => each.id)
    const links = [...document.querySelectorAll('#main a, #main img, .sidebar-nav a, .app-nav a')]
      .map(each => [each.alt ?? each.textContent, each.src ?? each.href])
      .filter(([text]) => /^link\\d+text$/.test(text))
    pages[route] = {markers: markers(), ids, links}
  }
  for (const href of [...new Set(Object.values(pages).flatMap(page => page.links.map(link => link[1])))].sort()) {
    fates[href] = [null, []]
    if (!href.startsWith(location.origin + '/')) continue
    const url = new URL(href)
    if (url.pathname !== location.pathname || !url.hash) {
      fates[href] = [(await fetch(href)).ok, []]
      continue
    }
    // docsify throws at some ids before it reports a page as shown, so the id is looked up here.
    const {path, query: {id}} = vm.router.parse(url.hash.replace(/^#\\/?/, '/').replace('#', '?id='))
    await go(path)
    fates[href] = [markers().length > 0 && (!id || document.getElementById(id) !== null), markers()]
  }
  return {pages, fates}
}"""


class Files(SimpleHTTPRequestHandler):
    def list_directory(self, path: Any) -> None:
        self.send_error(404)

    def log_message(self, *arguments: Any) -> None:
        pass


class Visit:
    def __init__(self, seen: dict[str, Any]) -> None:
        self._seen = seen
        self.pages = {
            route: SimpleNamespace(markers=set(page["markers"]), heading_ids=page["ids"])
            for route, page in seen["pages"].items()
        }

    def fates(self, own_url: Callable[[str], str]) -> dict[str, Fate]:
        fates: dict[str, Fate] = {}
        for text, href in (link for page in self._seen["pages"].values() for link in page["links"]):
            works, markers = self._seen["fates"][href]
            if text not in fates or works is False:
                fates[text] = Fate(works, href, frozenset(markers))
        return fates


class Docsify(Project):
    debian = ("chromium-headless-shell",)
    npm = ("docsify4@npm:docsify@4.13.1", "docsify5@npm:docsify@5.1.0")

    def make(self) -> None:
        choose = self.random.choice
        self.script = choose(("docsify4/lib/docsify.min.js", "docsify5/dist/docsify.min.js"))
        base, homepage = choose(("", "", "pages/", "/pages/")), choose(("README.md", "start.md"))
        self.docs, self.homepage = f"docs/{base.lstrip('/')}", homepage
        self.add_page(self.docs + homepage, "# TITLE\n").can_move = False
        # docsify never reports a page with an apostrophe in its route as shown.
        for name in (*(each.replace("'", "") for each in self.page_names(10)), "de/usage.md"):
            self.add_page(self.docs + name.replace("index.md", "README.md"), "# TITLE\n")
        self.pages[2].text += "\n## Named :id=own\n\n## Unlisted <!-- {docsify-ignore} -->\n"
        aliased = self.pages[3]
        aliased.can_move = False
        settings = {
            "basePath": base,
            "homepage": homepage,
            "relativePath": choose((True, False)),
            "loadSidebar": True,
            "loadNavbar": True,
            "notFoundPage": True,  # without one, docsify 4 never reports a dead route as shown
            "fallbackLanguages": ["de"],
            "alias": {"/old/(.*)": "/$1", "/short": "/" + quote(aliased.file.removeprefix(self.docs))},
        }
        self.files["docs/index.html"] = HOME.replace("SETTINGS", json.dumps(settings, indent=2))
        self.files[self.docs + "_404.md"] = "Not found.\n"
        listed = "".join(f"- [Entry](/{escaped(page.file.removeprefix(self.docs))})\n" for page in self.pages)
        for name in ("_sidebar.md", "guide/_sidebar.md", "_navbar.md"):
            self.pages.append(Page(self.docs + name, listed, can_move=False))
        self.pages.append(Page(self.docs + "parts/note.md", "Shared text.\n", can_move=False))
        part = posixpath.relpath(self.pages[-1].file, posixpath.dirname(aliased.file))
        aliased.text += f"\n[note]({part} ':include')\n"
        self.files[self.docs + "img/logo.png"] = PNG
        self.assets[self.docs + "img/logo.png"] = "/img/logo.png"

    def destinations(self, page: Page, target: Page) -> Iterator[str]:
        path = target.file.removeprefix(self.docs)
        route = path.removesuffix(".md").removesuffix("README")
        relative = posixpath.relpath(target.file, posixpath.dirname(page.file))
        yield from (path, "/" + path, "/" + route, "/" + route, route or "/", relative, f"./{relative}", relative[:-3])
        yield from (f"/{route}/", f"/{route}.html", path.swapcase(), f"gone/{path}", f"/de/{route}", f"/fr/{route}")
        yield from (f"/old/{route}", "/short")

    def markup(self, page: Page, text: str, destination: str) -> str:
        chance = self.random.random()
        with_id = destination.replace("#", "?id=")
        if chance < 0.1:
            return f'<a href="#/{with_id.lstrip("/")}">{text}</a>'
        if chance < 0.15:
            return f'<a href="{destination}">{text}</a>'
        if chance < 0.2:
            return f"[{text}]({self.random.choice((destination, '#/' + with_id.lstrip('/')))} ':ignore')"
        if chance < 0.23:
            return f"[{text}](#/{with_id.lstrip('/')})"
        return f"[{text}]({with_id if chance < 0.6 else destination})"

    def link(self, page: Page, text: str) -> str:
        return "- " * posixpath.basename(page.file).startswith("_") + super().link(page, text)

    def build(self, *, strict: bool = False) -> subprocess.CompletedProcess[str]:
        return subprocess.CompletedProcess([], 0, "")

    def read_build(self) -> Any:
        from playwright.sync_api import sync_playwright

        top = self.folder / self.docs
        names = (file.relative_to(top).as_posix() for file in sorted(top.rglob("[!_]*.md")))
        routes = ["/" + quote(name[:-3].removesuffix("README"), "/'+&") for name in names if name != "parts/note.md"]
        routes = ["/" if route == f"/{self.homepage[:-3]}" else route for route in routes]
        handler = partial(Files, directory=self.folder / "docs")
        with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, sync_playwright() as playwright:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
            script = self.tools() / "node_modules" / self.script
            page.route("https://cdn.example/*", lambda route: route.fulfill(path=script))
            page.goto(f"http://127.0.0.1:{server.server_port}/")
            page.wait_for_function("window.isReady")
            seen = page.evaluate(VISIT, routes)
            server.shutdown()
        return Visit(seen)
