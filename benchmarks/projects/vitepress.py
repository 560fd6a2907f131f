import json
import posixpath
import subprocess
from collections.abc import Iterator

from projects.base import PNG, Page, Project, escaped
from projects.built import HOST


class VitePress(Project):
    npm = ("vitepress@1.6",)

    def make(self) -> None:
        choose = self.random.choice
        self.source, self.base = choose(("docs", "docs/src")), choose(("/", "/project/"))
        self.has_clean_urls = choose((True, False))
        self.original = choose(("", "en/"))
        top = f"{self.source}/{self.original}"
        self.files[".gitignore"] += "cache\n.temp\n"
        self.add_page(f"{top}index.md", "# TITLE\n").can_move = False
        names = self.page_names(24)
        for name in names:
            self.add_page(top + name, choose(("# TITLE\n", "---\ntitle: TITLE\n---\n")))
        for name in names[:3]:
            self.add_page(f"{self.source}/de/{name}", "# TITLE\n")
        self.add_page(f"{self.source}/private/notes.md", "# TITLE\n")
        self.add_page(f"{self.source}/packages/core/src/intro.md", "# TITLE\n").can_move = False
        self.pages.append(Page(f"{self.source}/parts/note.md", "## Shared heading\n", can_move=False))
        self.pages[1].text += "\n<!--@include: @/parts/note.md-->\n\n<<< @/parts/code.js{1} [Code]\n"
        note = posixpath.relpath(self.pages[-1].file, posixpath.dirname(self.pages[2].file))
        self.pages[2].text += f"\n<!-- @include: {note} -->\n"
        self.files[f"{self.source}/parts/code.js"] = "export default 1\n"
        for file, url in (("public/img/logo.png", "img/logo.png"), ("pictures/plan.png", "pictures/plan.png")):
            self.files[f"{self.source}/{file}"] = PNG
            self.assets[f"{self.source}/{file}"] = self.base + url
        self._write_config(names)

    def _write_config(self, names: list[str]) -> None:
        """Each entry's text is that of a link, so the build tells what became of it."""
        groups: dict[str, list[dict[str, str]]] = {}
        self.entries = [f"link{9000 + number}text" for number in range(2 * len(names))]
        for name, text in zip(names, self.entries[::2], strict=True):
            directory, stem = posixpath.split(name.removesuffix(".md"))
            groups.setdefault(directory, []).append({"text": text, "link": stem})
        sidebar = [{"text": "Group", "base": f"/{key}/".replace("//", "/"), "items": groups[key]} for key in groups]
        settings = {
            "base": self.base,
            "srcDir": posixpath.relpath(self.source, "docs"),
            "outDir": "../out",
            "cleanUrls": self.has_clean_urls,
            "srcExclude": ["private/**", "parts/*.md"],
            "rewrites": {"en/:rest*": ":rest*", "packages/:name/src/:rest*": ":name/:rest*"},
            "sitemap": {"hostname": HOST + self.base},
            "vite": {"build": {"minify": False}},
        }
        nav = [{"text": text, "link": "/" + name} for name, text in zip(names, self.entries[1::2], strict=True)]
        self.files["docs/.vitepress/nav.mjs"] = f"export const nav = {json.dumps(nav, indent=2, ensure_ascii=False)}\n"
        self.files["docs/.vitepress/config.mjs"] = (
            "import { nav } from './nav.mjs'\n"
            f"const settings = {json.dumps(settings, indent=2)}\n"
            "const themeConfig = { nav, sidebar: sidebar() }\n"
            "export default { ...settings, ignoreDeadLinks: !process.env.STRICT, themeConfig }\n"
            f"function sidebar() {{ return {json.dumps(sidebar, indent=2, ensure_ascii=False)} }}\n"
        )

    def command(self, *, strict: bool) -> str:
        return f"env {'STRICT=1' * strict} vitepress build docs"

    def destinations(self, page: Page, target: Page) -> Iterator[str]:
        yield from super().destinations(page, target)
        if target.url:
            inner = "/" + target.url.removeprefix(self.base).removesuffix(".html")
            yield from (inner, inner, inner + "index" * inner.endswith("/") + ".md")

    def asset_markup(self, page: Page, text: str, destination: str) -> str:
        # An image that is missing stops the build.
        beside = escaped(posixpath.relpath(f"{self.source}/pictures/plan.png", posixpath.dirname(page.file)))
        is_image = destination in ("/img/logo.png", "/pictures/plan.png") or (page.marker and destination == beside)
        return super().asset_markup(page, text, destination) if is_image else self.markup(page, text, destination)

    def passes_strict_build(self, markup: str) -> bool:
        """A browser stops at the root when a link climbs above it, and the build's check does not."""
        page = next(page for page in self.pages if markup in page.links.values())
        destination = markup.partition("](")[2].removesuffix(")")
        starts = [page.url] if page.url else [each.url or "" for each in self.pages[1:3]]
        paths = (posixpath.join(posixpath.dirname(url.removeprefix(self.base)), destination) for url in starts)
        return not any(posixpath.normpath(path).startswith("..") for path in paths)

    def own_url(self, path: str) -> str:
        return path.removesuffix(".html") if self.has_clean_urls else path

    def build(self, *, strict: bool = False) -> subprocess.CompletedProcess[str]:
        """VitePress does not check its navigation, so a strict build does that here."""
        done = super().build(strict=strict)
        if strict and not done.returncode:
            fates = self.read_build().fates(self.own_url)
            if dead := [fates[text].href for text in self.entries if not fates[text].works]:
                done.returncode, done.stdout = 1, f"Dead entries: {dead}"
        return done
