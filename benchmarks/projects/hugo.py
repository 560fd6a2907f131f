import json
import posixpath
from collections.abc import Callable, Iterator
from typing import Any

from projects.base import PNG, Page, Project
from projects.built import HOST, Build, Fate

LAYOUT = """<!doctype html><title>{{ .Title }}</title>
<nav>{{ if .IsHome }}{{ range site.Menus.main }}
{{ if not .URL }}{{ warnf "A menu's entry has no page" }}{{ end }}<a href="{{ .URL }}">{{ .Name }}</a>
{{ end }}{{ end }}</nav>{{ .Content }}"""
CARD = """{{ $link := .Get "link" }}<a href="{{ $link }}">{{ .Get "title" }}</a>"""
PERMALINKS = (
    {},
    {"posts": "/:year/:month/:slug/", "tags": "/topics/:slug/"},
    {
        "page": {"posts": "/articles/:year/:slugorcontentbasename/", "guide": "/g/:sections[1:]/:contentbasename"},
        "section": {"posts": "/articles/"},
        "term": {"tags": "/t/:slug/"},
    },
    [
        {"target": {"kind": "page", "path": "/posts/**"}, "pattern": "/blog/:year/:monthname/:day/:title/"},
        {"target": {"path": "{/guide,/guide/**}", "kind": "section"}, "pattern": "/manual/:sections/"},
    ],
)
UNPUBLISHED = (
    {"draft": True},
    {"date": "2999-01-01"},
    {"publishDate": "2999-01-01T10:00:00+02:00"},
    {"expiryDate": "2001-01-01"},
    {"headless": True},
    {"build": {"render": "never"}},
    {"build": {"render": "link"}},
)


class _Build(Build):
    """A link to a page that is not rendered keeps only its fragment, which its own page may happen to have."""

    to_other_pages: set[str]  # the texts of the links that are written with a path

    def fates(self, own_url: Callable[[str], str]) -> dict[str, Fate]:
        return {
            text: Fate(False, fate.href) if text in self.to_other_pages and str(fate.href).startswith("#") else fate
            for text, fate in super().fates(own_url).items()
        }


class Hugo(Project):
    conda = ("hugo=0.162",)

    def make(self) -> None:
        choose, chance = self.random.choice, self.random.random
        self.content, self.base = choose(("content", "pages")), choose(("/", "/", "/project/"))
        settings: dict[str, Any] = {
            "baseURL": HOST + self.base,
            "contentDir": self.content,
            "permalinks": choose(PERMALINKS),
            "uglyURLs": choose((False, False, True, {"guide": True})),
            "removePathAccents": chance() < 0.4,
            "disablePathToLower": chance() < 0.2,
            "markup": {"goldmark": {"renderer": {"unsafe": True}}},
        }
        if chance() < 0.3:
            hook = {"useEmbedded": "always"}
            settings["markup"]["goldmark"]["renderHooks"] = {"link": hook, "image": hook}
        self._add("_index.md", {}).can_move = False
        cascade = choose(({}, {"url": "/flat/:contentbasename/"}, {"draft": True}))
        self._add("guide/_index.md", {"cascade": [cascade | {"target": {"path": "/guide/advanced/**"}}]})
        self._add("posts/_index.md", {})
        for page in self.pages:
            page.can_move = False
        for name in self.page_names(12):
            if name != "guide/index.md":
                self._add(name.replace("index.md", "_index.md"), self._matter())
        for name in ("posts/first.md", "posts/2020-01-02-second.md"):
            self._add(name, {"date": "2020-01-02T23:30:00-05:00", "tags": ["Web Dev", "tea"], **self._matter()})
        for folder in ("posts/My Trip", "kit", "guide/bundle"):
            self._add(f"{folder}/index.md", {"date": "2021-03-04", **self._matter()}).can_move = False
            self._add_asset(f"{self.content}/{folder}/Photo.png", f"{folder}/Photo.png")
        self._add("kit/part.md", {}).can_move = False
        self._add_asset("static/img/logo.png", "img/logo.png")
        self._add_asset(f"{self.content}/guide/img/chart.png", "guide/img/chart.png")
        if chance() < 0.5:
            settings["languages"] = {"en": {"weight": 1}, "pt-BR": {"weight": 2}}
            # With both, Hugo overwrites the home page with a redirect to itself.
            settings["defaultContentLanguageInSubdir"] = chance() < 0.3 and settings["uglyURLs"] is not True
            for page in self.random.sample(self.pages, 6):
                self._add(page.file.removeprefix(f"{self.content}/").replace(".md", ".pt-BR.md"), {}).can_move = False
        named = [page for page in self.pages if page.can_move and "advanced" not in page.file]
        paths = [page.file.removeprefix(self.content) for page in named if not self._may_be_hidden(page)]
        menu = [{"name": f"Entry {at}", "pageRef": choose((path, path[:-3]))} for at, path in enumerate(paths)]
        place = settings["languages"]["en"] if "languages" in settings else settings
        place["menus"] = {"main": menu}
        self.files |= {"layouts/all.html": LAYOUT, "layouts/_shortcodes/card.html": CARD}
        self.files[".gitignore"] = "/out\n/resources\n.hugo_build.lock\n"
        config = choose(("hugo.json", "hugo.yaml", "config/_default/hugo.yaml"))
        self.files[config] = json.dumps(settings, indent=2, ensure_ascii=False)

    def _may_be_hidden(self, page: Page) -> bool:
        return any(_yaml(each) in page.text for each in UNPUBLISHED)

    def _matter(self) -> dict[str, Any]:
        number = len(self.pages)
        return self.random.choice(
            (
                *[{}] * 7,
                {"slug": f"Other Näme {number}"},
                {"url": f"/Own/Place{number}"},
                {"url": f"files/p{number}.html"},
                {"url": "/by/:section/:title/"},
                {"aliases": [f"/old{number}/", f"older{number}"]},
                *self.random.sample(UNPUBLISHED, 2),
            )
        )

    def _add(self, name: str, matter: dict[str, Any]) -> Page:
        lines = _yaml({"title": "TITLE?", **matter})
        page = self.add_page(f"{self.content}/{name}", f"---\n{lines}---\n")
        page.can_move = not name.endswith("_index.md")
        return page

    def _add_asset(self, file: str, path: str) -> None:
        self.files[file], self.assets[file] = PNG, self.base + path

    def command(self, *, strict: bool) -> str:
        lenient = "env HUGO_REFLINKSERRORLEVEL=WARNING HUGO_REFLINKSNOTFOUNDURL=/project/no-such-ref/ "
        return f"{'' if strict else lenient}hugo -d out {'--panicOnWarning' * strict}"

    def read_build(self) -> Build:
        build = _Build(self.folder / self.out, self.base)
        links = (link for page in self.pages for link in page.links.items())
        build.to_other_pages = {text for text, markup in links if "(#" not in markup and '"#' not in markup}
        return build

    def destinations(self, page: Page, target: Page) -> Iterator[str]:
        yield from super().destinations(page, target)
        if target.url and target.file.endswith("/index.md"):
            yield from [target.url.removesuffix(".html").rstrip("/") + "/Photo.png"] * 3
        yield self.base + self.random.choice(("tags/web-dev/", "topics/tea/", "t/web-dev/", "tags/gone/", "api/"))
        yield f"{self.base}old{self.pages.index(target)}/"

    def link(self, page: Page, text: str) -> str:
        if self.random.random() > 0.25:
            return super().link(page, text)
        choose, target = self.random.choice, self.random.choice(self.pages)
        whole = target.file.removeprefix(self.content)
        relative = posixpath.relpath(target.file, posixpath.dirname(page.file))
        path = choose((whole, whole[1:], relative, relative, posixpath.basename(whole), "gone" + whole))
        path = choose((path, path, path[:-3], path[:-3].lower()))
        fragment = choose(("", "#" + choose(self.fragments(target))))
        return f'[{text}]({{{{< {choose(("ref", "relref"))} "{path}{fragment}" >}}}})'

    def markup(self, page: Page, text: str, destination: str) -> str:
        if self.random.random() < 0.1:
            return f'{{{{< card title="{text}" link="{destination}" >}}}}'
        return super().markup(page, text, destination)


def _yaml(values: dict[str, Any]) -> str:
    return "".join(f"{key}: {json.dumps(value)}\n" for key, value in values.items())
