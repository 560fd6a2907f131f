"""Mintlify's site is built by a program that is downloaded at each run, so there is no build to read here.

The authority is the library behind `mint broken-links --check-anchors`. `mint validate` needs the network too, so the
strict build is `mint broken-links`, and a test of our own that each page in the navigation is a file.
"""

import json
import posixpath
import re
import subprocess
from collections.abc import Callable, Iterator

from projects.base import PNG, Page, Project
from projects.built import HOST, Build, BuiltPage, Fate

# Writes the ids of each page, and the fate of each of its links. The check gets each link twice: as it is written,
# and as a visitor would request it, after Mintlify's own rewriting and redirects. Where the two differ, there is none.
_REPORT = """import { writeFileSync } from "node:fs";
import { remarkResolveRelativeLinks } from "@mintlify/common";
import { buildGraph } from "@mintlify/link-rot";
const graph = await buildGraph(process.cwd(), { checkSnippets: true });
const nodes = Object.values(graph.nodes).map((node) => [node, [...node.paths]]);
for (const [node, paths] of nodes) {
  const page = "/" + node.label.replace(/(\\/?index)?\\.mdx?$/, "");
  for (const path of paths) {
    const link = { type: "link", url: path.originalPath };
    remarkResolveRelativeLinks({ path: node.label })({ type: "root", children: [link] });
    const url = new URL(link.url, "https://docs.example" + page);
    const rule = graph.configRedirects.find((each) => each.source === url.pathname);
    node.addPath((rule?.destination ?? url.pathname.replace(/^\\/$/, "/index")) + url.hash);
  }
}
const broken = new Set(graph.getBrokenInternalLinks({ checkAnchors: true }));
const report = nodes.map(([node, paths]) => [node.label, {
  ids: [...(node.headingSlugs ?? [])],
  links: paths.map((path, index) => {
    const requested = node.paths[paths.length + index];
    const works = broken.has(path) === broken.has(requested) ? !broken.has(path) : null;
    return { href: path.originalPath, works, path: requested.toString() };
  }),
}]);
writeFileSync(".report", JSON.stringify(Object.fromEntries(report)));
"""
_API = {
    "openapi": "3.0.0",
    "info": {"title": "T", "version": "1"},
    "paths": {
        "/users": {
            "get": {"summary": "List users", "tags": ["Users"], "responses": {"200": {"description": "Users"}}},
            "post": {"x-mint": {"href": "/guide/add-user"}, "responses": {"200": {"description": "A user"}}},
        }
    },
}


class Mintlify(Project):
    npm = ("--ignore-scripts", "mint@4.2.941")  # a script would download a browser

    def make(self) -> None:
        self.add_page("index.mdx", "---\ntitle: TITLE\n---\n").can_move = False
        for name in self.page_names(24, (".mdx", ".mdx", ".md")):
            self.add_page(name, "---\ntitle: TITLE\n---\n")
        names = [posixpath.splitext(page.file)[0] for page in self.pages]
        self.add_page("drafts/plan.mdx", "---\ntitle: TITLE\n---\n").can_move = False
        self.pages.append(Page("snippets/note.mdx", "Shared text.\n", can_move=False))
        self.pages[0].text += '\nimport Note from "/snippets/note.mdx";\n\n<Note />\n'
        groups = [
            {"group": "A", "pages": [*names[:6], {"group": "B", "root": names[6], "pages": names[7:12]}]},
            {"group": "C", "pages": {"$ref": "./menus/more.json"}},
            {"group": "API", "openapi": {"source": "openapi.json", "directory": "endpoints"}},
        ]
        settings = {
            "theme": "mint",
            "name": "T",
            "colors": {"primary": "#000000"},
            "navigation": self.random.choice(({"groups": groups}, {"tabs": [{"tab": "T", "groups": groups}]})),
            "redirects": [{"source": "/former/page", "destination": "/index"}],
        }
        self.files |= {
            ".gitignore": "node_modules\n.report*\n",
            ".mintignore": "drafts/\n",
            ".report.mjs": _REPORT,
            "docs.json": json.dumps(settings, indent=2, ensure_ascii=False),
            "menus/more.json": json.dumps(names[12:22], indent=2, ensure_ascii=False),
            "openapi.json": json.dumps(_API),
            "img/logo.png": PNG,
        }
        self.assets["img/logo.png"] = "/img/logo.png"

    def destinations(self, page: Page, target: Page) -> Iterator[str]:
        yield from (each for each in super().destinations(page, target) if not each.startswith(HOST))
        stem = posixpath.splitext(target.file)[0]
        yield from (f"/{stem}", f"/{target.file}", "./" + posixpath.relpath(stem, posixpath.dirname(page.file)))
        yield self.random.choice(("/former/page", "/former/other", "/endpoints/users/list-users", "/guide/add-user"))

    def markup(self, page: Page, text: str, destination: str) -> str:
        if self.random.random() < 0.1:
            return f'<Card title="A" href="{destination}">{text}</Card>'
        return super().markup(page, text, destination)

    def command(self, *, strict: bool) -> str:
        checks = "mint broken-links --check-anchors --check-snippets && " * strict
        return f"env DO_NOT_TRACK=1 sh -c '{checks}node .report.mjs'"

    def build(self, *, strict: bool = False) -> subprocess.CompletedProcess[str]:
        navigation = json.loads((self.folder / "docs.json").read_text())["navigation"]
        *names, inner = navigation.get("tabs", [navigation])[0]["groups"][0]["pages"]
        names += [inner["root"], *inner["pages"], *json.loads((self.folder / "menus/more.json").read_text())]
        gone = [name for name in names if not any((self.folder / (name + end)).is_file() for end in (".md", ".mdx"))]
        return subprocess.CompletedProcess("", 1, f"No such pages: {gone}") if gone else super().build(strict=strict)

    def read_build(self) -> Build:
        return _Report(self)


class _Report(Build):
    def __init__(self, project: Mintlify) -> None:
        self._nodes = json.loads((project.folder / ".report").read_text())
        self._texts = {
            name: (project.folder / name).read_text() for name in self._nodes if name.endswith((".md", ".mdx"))
        }
        self.pages = {}
        for name, text in self._texts.items():
            page = self.pages[_url(name)] = BuiltPage(text)
            page.heading_ids = self._nodes[name]["ids"]

    def fates(self, own_url: Callable[[str], str]) -> dict[str, Fate]:
        """The links of a file are reported in order, after its imports."""
        fates = {}
        for name, source in self._texts.items():
            texts = re.findall(r"link\d+text", source)
            for text, link in zip(reversed(texts), reversed(self._nodes[name]["links"]), strict=False):
                target = self.pages.get(_url(link["path"]))
                fates[text] = Fate(link["works"], link["href"], frozenset(target.markers if target else ()))
        return fates


def _url(name: str) -> str:
    return ("/" + re.sub(r"\.(?:mdx?|html)$", "", name)).removesuffix("/index") or "/"
