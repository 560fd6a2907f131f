import json
import posixpath
from collections import defaultdict
from collections.abc import Iterator

from projects._nextjs import NextProject
from projects.base import HEADINGS, Page

_SOURCE = """import { loader } from "fumadocs-core/source";
import { defineDocs } from "fumadocs-mdx/macro";
import { i18n, route } from "./shared";
const docs = defineDocs({ dir: "DIRECTORY" });
export const source = loader({ baseUrl: route, source: docs.toFumadocsSource(), I18N });
"""
_LAYOUT = """import { NextProvider } from "fumadocs-core/framework/next";
export default function Layout({ children }) {
  return <html><body><NextProvider>{children}</NextProvider></body></html>;
}
"""
# A page that no `meta.json` lists is in the tree's `fallback`.
_PAGE = """import Link from "fumadocs-core/link";
import { source } from "@/lib/source";
export const generateStaticParams = () =>
  source.generateParams().map((each) => ({ ...each, slug: each.slug.map(decodeURIComponent) }));
export default async function Page({ params }) {
  const { slug, lang } = await params;
  const page = source.getPage(slug, lang);
  if (source.getPageTree(lang).fallback?.children.length) throw new Error("A page is not in the menu");
  const a = ({ href, ...more }) => <Link href={HREF} {...more} />;
  const img = ({ src, alt }) => <img alt={alt} src={src.src ?? src} />;
  const Content = page.data.body;
  return <Content components={{ a, img, Card: Link }} />;
}
"""


class Fumadocs(NextProject):
    conda = ("nodejs=22",)
    npm = (
        "fumadocs-core@16.20.4", "fumadocs-mdx@16.1.7", "next@16.5.3", "react@19", "react-dom@19", "typescript@5",
        "@types/node@22", "@types/react@19",
    )  # fmt: skip

    def make(self) -> None:
        choose, settings = self.random.choice, self.next_settings()
        content, route = choose(("content/docs", "content")), choose(("/docs", "/docs", "/", "/learn/manual"))
        parser, looks_up = choose((None, "dot", "dir")), choose((True, True, False))
        home = content + "/en" * (parser == "dir")
        self._add(f"{home}/index.mdx").can_move = False
        names = [*self.page_names(20, (".md", ".mdx", ".mdx")), "(group)/grouped.mdx", "api/(old)/former.mdx"]
        for name in names:
            self._add(f"{home}/{name}")
        self._write_menus(home)
        for number, name in enumerate(names[:4] if parser else ()):
            stem, extension = posixpath.splitext(name)
            self._add(f"{content}/fr/{name}" if parser == "dir" else f"{content}/{stem}.fr{extension}").can_move = False
            self.pages[1 + number].can_move = False  # a translation moves with its original
        self.pages.append(Page("parts/note.mdx", "## From a part\n", can_move=False))
        self.pages[0].text += f"\n<include>{posixpath.relpath('parts/note.mdx', home)}</include>\n"
        self.pages[0].text += "\n<include cwd>package.json</include>\n"
        app = "app" + "/[lang]" * bool(parser)
        i18n = {"defaultLanguage": "en", "languages": ["en", "fr"], "parser": parser}
        settings["turbopack"] = {"root": "/"}  # node_modules is a link to elsewhere
        options = {"jsx": "react-jsx", "moduleResolution": "bundler", "module": "esnext", "paths": {"@/*": ["./*"]}}
        self.files |= {
            "tsconfig.json": json.dumps({"compilerOptions": options}),
            "lib/shared.ts": f'export const route = "{route}";\nexport const i18n = {json.dumps(i18n)};\n',
            "lib/source.ts": _SOURCE.replace("DIRECTORY", content).replace("I18N", "i18n" * bool(parser)),
            "app/layout.tsx": _LAYOUT,
            "app/(home)/about/team/page.tsx": "export default function Team() { return <p>Team</p>; }\n",
            f"{app}{route.rstrip('/')}/[[...slug]]/page.tsx": _PAGE.replace(
                "HREF", "source.resolveHref(href, page)" if looks_up else "href"
            ),
            "next.config.mjs": 'import { createMDX } from "fumadocs-mdx/next";\n'
            f"export default createMDX()({json.dumps(settings)});\n",
        }

    def _add(self, file: str) -> Page:
        return self.add_page(file, "---\ntitle: TITLE\n---\n", (*HEADINGS, "Named [#own-id]"))

    def _write_menus(self, home: str) -> None:
        menus: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for page in self.pages:
            path = posixpath.splitext(page.file)[0]
            while path != home:
                path, name = posixpath.split(path)
                menus[path][name] = None
        for directory, names in menus.items():
            entries = ["---Pages---", *(self.random.choice(("", "./")) + name for name in names), "[A](/about/team)"]
            self.files[f"{directory}/meta.json"] = json.dumps({"pages": entries}, indent=2, ensure_ascii=False)

    def destinations(self, page: Page, target: Page) -> Iterator[str]:
        yield from super().destinations(page, target)
        yield "./" + posixpath.relpath(target.file, posixpath.dirname(page.file))
        if target.url:
            yield "/" + target.url.removeprefix(self.base).replace("en/", "fr/", 1)

    def markup(self, page: Page, text: str, destination: str) -> str:
        """Fumadocs drops the HTML of a `.md` file."""
        if page.file.endswith(".md"):
            return f"[{text}]({destination})"
        if self.random.random() < 0.1:
            return f'<Card href="{destination}">{text}</Card>'
        return super().markup(page, text, destination)

    def command(self, *, strict: bool) -> str:
        return "env NEXT_TELEMETRY_DISABLED=1 next build"
