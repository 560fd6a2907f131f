import json
import posixpath
import subprocess
from collections.abc import Iterator

from projects.base import HEADINGS, PNG, Page, Project
from projects.built import HOST

DOCS = "src/content/docs"
_COLLECTIONS = """import { defineCollection } from "astro:content";
import { docsLoader } from "@astrojs/starlight/loaders";
import { docsSchema } from "@astrojs/starlight/schema";
export const collections = { docs: defineCollection({ loader: docsLoader(), schema: docsSchema() }) };
"""
_CARD = 'import { LinkButton } from "@astrojs/starlight/components";\n'
_FIRST_ENTRY = 90_000


class Starlight(Project):
    conda = ("nodejs=24",)
    npm = ("astro@7.5.3", "@astrojs/starlight@0.43.3")

    def make(self) -> None:
        choose = self.random.choice
        self.base = choose(("/", "/", "/project/"))
        self._format, self._slash = choose(
            (
                ("directory", "ignore"),
                ("directory", "always"),
                ("directory", "never"),
                ("file", "never"),
                ("preserve", "never"),
            )
        )
        self._default = choose(("root", "en", None))
        self._home = posixpath.join(DOCS, "en" * (self._default == "en"), "")
        self._add(f"{self._home}index.mdx").can_move = False
        names = self.page_names(24, (".md", ".mdx"))
        for number, name in enumerate(names):
            slug = f"slug: {self._home.removeprefix(DOCS + '/')}Own/place.{number}\n"
            self._add(self._home + name, {3: "draft: true\n", 4: slug, 5: slug}.get(number, ""))
        self._listed = [page for page in self.pages[1:] if "draft" not in page.text]
        for number, name in enumerate(names[6:12] if self._default else ()):
            self._add(f"{DOCS}/fr/{name}", "draft: true\n" * (number == 0)).can_move = False
            self.pages[7 + number].can_move = False  # a translation moves with its original
        self._add(f"{self._home}_hidden.md").can_move = False
        self._add(f"{self._home}_folder/shown.md")
        self.add_page("src/pages/Plain Page.md", "# TITLE\n").can_move = False
        self.pages.append(Page("src/parts/note.mdx", _CARD + "\n## From a part\n", can_move=False))
        self.pages[0].text += '\nimport Note from "~/parts/note.mdx";\n\n<Note />\n'
        self.files |= {
            ".gitignore": "/out\nnode_modules\n.astro\n.cache\n",
            "package.json": '{"type": "module", "dependencies": {"astro": "*", "@astrojs/starlight": "*"}}',
            "tsconfig.json": '{"compilerOptions": {"paths": {"~/*": ["./src/*"]}}}',
            "src/content.config.ts": _COLLECTIONS,
            "src/pages/about/team.astro": "<p>Team</p>",
            "public/img/logo.png": PNG,
        }
        self.assets["public/img/logo.png"] = f"{self.base}img/logo.png"

    def _add(self, file: str, matter: str = "") -> Page:
        is_mdx = file.endswith(".mdx")
        start = f"---\ntitle: TITLE\n{matter}---\n" + _CARD * is_mdx
        return self.add_page(file, start, (*HEADINGS, "New :badge[beta]"))

    def _sidebar(self) -> list[object]:
        """Names the pages as the first build has shown them."""
        start = self.base + "en/" * (self._default == "en")
        slugs = [page.url.removeprefix(start).removesuffix(".html").strip("/") for page in self._listed if page.url]
        items = [
            (slug, {"slug": slug}, {"label": f"link{_FIRST_ENTRY + number}text", "link": f"/{slug}/"})[number % 3]
            for number, slug in enumerate(slugs)
        ]
        return [*items[:4], {"label": "More", "items": [*items[4:], {"autogenerate": {"directory": "_folder"}}]}]

    def write(self) -> None:
        options = {"title": "T", "pagefind": False, "expressiveCode": False, "sidebar": self._sidebar()}
        if self._default:
            locales = {self._default: {"label": "English", "lang": "en"}, "fr": {"label": "French"}}
            options |= {"defaultLocale": self._default, "locales": locales}
        settings = {
            "site": HOST,
            "base": self.base,
            "trailingSlash": self._slash,
            "build": {"format": self._format},
            "outDir": self.out,
            "cacheDir": ".cache",
            "redirects": {"/former/page": f"{self.base}about/team"},
            "integrations": "STARLIGHT",
        }
        written = json.dumps(settings, indent=2).replace(
            '"STARLIGHT"', f"[starlight({json.dumps(options, indent=2, ensure_ascii=False)})]"
        )
        self.files["astro.config.mjs"] = f'import starlight from "@astrojs/starlight";\nexport default {written};\n'
        super().write()

    def destinations(self, page: Page, target: Page) -> Iterator[str]:
        yield from super().destinations(page, target)
        yield self.base + self.random.choice(("about/team", "about/nobody", "former/page", "former/other"))
        written = posixpath.splitext(target.file.removeprefix(DOCS + "/"))[0]
        yield from (f"{self.base}{written}/", f"{self.base}{written.lower()}")
        if target.url and self._default:
            yield self.base + "fr/" + target.url.removeprefix(self.base).removeprefix("en/")

    def markup(self, page: Page, text: str, destination: str) -> str:
        if page.file.endswith(".mdx") and self.random.random() < 0.15:
            return f'<LinkButton href="{destination}">{text}</LinkButton>'
        return super().markup(page, text, destination)

    def own_url(self, path: str) -> str:
        return path.rstrip("/") if self._slash == "never" and path != self.base else path

    def command(self, *, strict: bool) -> str:
        return "env ASTRO_TELEMETRY_DISABLED=1 ASTRO_DISABLE_UPDATE_CHECK=true astro build"

    def build(self, *, strict: bool = False) -> subprocess.CompletedProcess[str]:
        """The build stops at a slug in the sidebar that is gone, but not at a link."""
        done = super().build(strict=strict)
        fates = self.read_build().fates(self.own_url) if strict and not done.returncode else {}
        dead = [fate.href for text, fate in fates.items() if int(text[4:-4]) >= _FIRST_ENTRY and not fate.works]
        return subprocess.CompletedProcess(done.args, 1, f"Dead in the sidebar: {dead}") if dead else done
