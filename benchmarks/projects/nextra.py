import json
import posixpath
import subprocess
from collections import defaultdict

from projects._nextjs import NextProject
from projects.base import HEADINGS, Page

_THIRD = ("nextra@3.2.3", "nextra-theme-docs@3.2.3", "next@14", "typescript@5", "react@18", "react-dom@18")
_LAYOUT = """import { getPageMap } from "nextra/page-map";
export default async function Layout({ children, params }) {
  await getPageMap(LANGUAGE);
  return <html><body>{children}</body></html>;
}
"""
_PAGE = """import { generateStaticParamsFor, importPage } from "nextra/pages";
export const generateStaticParams = generateStaticParamsFor("path");
export default async function Page(props) {
  const params = await props.params;
  const { default: Content } = await importPage(params.path, params.lang);
  return <Content {...props} params={params} />;
}
"""
_COMPONENTS = """import { useMDXComponents as own } from "nextra/mdx-components";
export const useMDXComponents = (more) => own({ wrapper: ({ children }) => <main>{children}</main>, ...more });
"""
_TEAM = "export default function Team() { return <p>Team</p>; }\n"


class Nextra(NextProject):
    """Nextra 4, or Nextra 3 with its `pages` directory."""

    npm = ("nextra@4.6.1", "next@15", "typescript@5", "react@19", "react-dom@19")

    @classmethod
    def install(cls) -> None:
        super().install()
        subprocess.run(["npm", "install", "--silent", "--prefix", cls.tools() / "3", *_THIRD], check=True)

    def make(self) -> None:
        choose, settings = self.random.choice, self.next_settings()
        self._is_third, has_locales = choose((True, False, False)), choose((True, False, False))
        start, prefix = choose(("", "src/")), choose(("", "docs"))
        content = start + ("pages" if self._is_third else "content")
        home = content + "/en" * has_locales
        settings |= {"eslint": {"ignoreDuringBuilds": True}}
        settings |= {"i18n": {"locales": ["en", "fr"], "defaultLocale": "en"}} if has_locales else {}
        options = {"search": False, "codeHighlight": False}
        self._add(f"{home}/index.mdx").can_move = False
        names = self.page_names(20, (".md", ".mdx"))
        if self._is_third:  # which writes a name into a script as it is
            names = [name for name in names if "'" not in name]
        for name in names:
            self._add(f"{home}/{name}")
        self._listed = {page.file for page in self.pages[1::2]}
        self._write_menus()
        for name in ("index.mdx", *names[:4]) if has_locales else ():
            self._add(f"{content}/fr/{name}")
        self.pages.append(Page("parts/note.mdx", "## From a part\n", can_move=False))
        part = posixpath.relpath("parts/note.mdx", home)
        self.pages[0].text += f'\nimport Note from "{part}";\n\n<Note />\n'
        if self._is_third:
            options |= {"theme": "nextra-theme-docs", "themeConfig": "./theme.config.jsx"}
            self.files["theme.config.jsx"] = "export default {};\n"
            self.files[f"{content}/_app.jsx"] = (
                "export default ({ Component, pageProps }) => <Component {...pageProps} />;"
            )
            self.files[f"{content}/about/team.jsx"] = _TEAM
        else:
            app = f"{start}app" + "/[lang]" * has_locales
            options |= {"contentDirBasePath": f"/{prefix}"}
            self.files[f"{app}/layout.jsx"] = _LAYOUT.replace("LANGUAGE", '"/" + (await params).lang' * has_locales)
            self.files[posixpath.join(app, prefix, "[[...path]]/page.jsx")] = _PAGE
            self.files["mdx-components.jsx"] = _COMPONENTS
            if not has_locales:
                self.files[f"{app}/about/team/page.jsx"] = _TEAM
                self._add(f"{app}/(legal)/terms/of-use/page.mdx").can_move = False
        self.files["next.config.mjs"] = (
            f'import nextra from "nextra";\nexport default nextra({json.dumps(options)})({json.dumps(settings)});\n'
        )

    def _add(self, file: str) -> Page:
        return self.add_page(file, "# TITLE\n", (*HEADINGS, "Named [#own-id]"))

    def _write_menus(self) -> None:
        menus: defaultdict[str, list[str]] = defaultdict(list)
        for file in sorted(self._listed):
            directory, name = posixpath.split(posixpath.splitext(file)[0])
            menus[directory].append(
                f'  {name if name.isidentifier() else json.dumps(name, ensure_ascii=False)}: "A",\n'
            )
        for directory, entries in menus.items():
            others = '  line: { type: "separator" },\n  away: { title: "B", href: "https://example.com" },\n'
            self.files[f"{directory}/_meta.js"] = f"export default {{\n{''.join(entries)}{others}}};\n"

    def new_place(self, page: Page) -> str:
        """A key of `_meta` can only name a page beside it, so no edit of a link follows a page out of there."""
        directory, name = posixpath.split(page.file)
        return f"{directory}/new-{name}" if page.file in self._listed else super().new_place(page)

    def write(self) -> None:
        super().write()
        if self._is_third and not (self.folder / "node_modules").exists():
            (self.folder / "node_modules").symlink_to(self.tools() / "3/node_modules")

    def command(self, *, strict: bool) -> str:
        return "env NEXT_TELEMETRY_DISABLED=1 node_modules/.bin/next build"
