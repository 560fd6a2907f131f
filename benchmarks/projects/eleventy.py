import json
from collections.abc import Iterator

from projects.base import PNG, Page, Project
from projects.built import HOST

_PERMALINKS = (
    "/own/NAME/", "own/NAME.html", "/own/NAME/index.html", "/t/{{ title | slugify }}/", "/s/{{ page.fileSlug }}-NAME/",
)  # fmt: skip


class Eleventy(Project):
    npm = ("@11ty/eleventy@3.1", "markdown-it-anchor@9")

    def make(self) -> None:
        choose = self.random.choice
        self.source, self.base = choose(("", "src/", "content/site/")), choose(("/", "/", "/project/"))
        top = self.source
        self.add_page(f"{top}index.md", "# TITLE\n").can_move = False
        for number, name in enumerate(self.page_names(20)):
            matter = choose(
                (
                    "",
                    "",
                    "",
                    "",
                    f"permalink: '{choose(_PERMALINKS)}'\n",
                    choose(("draft: true\n", "permalink: false\n")),
                )
            )
            self.add_page(top + name, f"---\ntitle: TITLE\n{matter.replace('NAME', f'p{number}')}---\n")
        for name in ("posts/2024-01-02-first.md", "posts/second/index.md", "notes/notes.md", "ignored/a.md", "skip.md"):
            self.add_page(top + name, "---\ntitle: TITLE\n---\n").can_move = False
        for name in ("about.njk", "team/people.liquid"):
            self.files[top + name] = "<h2 id='top'>A template</h2>"
        self.files[f"{top}tags.njk"] = (
            "---\npagination: {data: tags, size: 1, alias: tag}\ntags: [a, b]\npermalink: /tags/{{ tag }}/\n---\nTag"
        )
        data = json.dumps({"permalink": "/blog/{{ page.fileSlug }}/"})
        self.files |= choose(
            ({f"{top}posts/posts.json": data}, {f"{top}posts/posts.11tydata.mjs": f"export default {data}"})
        )
        self.files[f"{top}_data/metadata.json"] = json.dumps({"url": HOST + self.base})
        self.files[".eleventyignore"] = f"{top}ignored\n"
        copies = {top + name: name for name in ("img/a.png", "guide/c.jpg", "guide/left.png")}
        copies |= {"public/b.png": "b.png", "art/d.png": "logo.png"}
        self.files |= dict.fromkeys(copies, PNG)
        self.assets = {file: self.base + url for file, url in copies.items()}
        plugins = [each for each in ("HtmlBasePlugin", "InputPathToUrlTransformPlugin") if choose((True, False))]
        self.has_base_plugin = "HtmlBasePlugin" in plugins
        has_own_ids = choose((True, False))
        plugins += ["IdAttributePlugin"] * has_own_ids
        lines = [
            *(f"config.addPlugin({each})" for each in plugins),
            *["config.amendLibrary('md', (library) => library.use(anchor))"] * (not has_own_ids),
            f"config.addPassthroughCopy('{top}img')",
            f"config.addPassthroughCopy('./{top}guide/**/*.{{jpg,gif}}')",
            "config.addPassthroughCopy({ './public/': '/', 'art/d.png': 'logo.png' })",
            f"config.ignores.add('{top}skip.md')",
            "config.addPreprocessor('drafts', '*', (data) => (data.draft ? false : undefined))",
            f"return {json.dumps({'dir': {'input': top or '.', 'output': 'out'}, 'pathPrefix': self.base})}",
        ]
        self.files["eleventy.config.mjs"] = (
            f"import {{ {', '.join(plugins)} }} from '@11ty/eleventy'\n"
            + "import anchor from 'markdown-it-anchor'\n" * (not has_own_ids)
            + "export default function (config) {\n"
            + "".join(f"  {line};\n" for line in lines)
            + "}\n"
        )

    def command(self, *, strict: bool) -> str:
        return "eleventy --quiet"

    def destinations(self, page: Page, target: Page) -> Iterator[str]:
        yield from super().destinations(page, target)
        yield from (target.file, "/" + target.file.removeprefix(self.source))
        other = self.random.choice(("about/", "team/people/", "about.html", "team/", "tags/a/"))
        yield ("/" if self.has_base_plugin else self.base) + other

    def markup(self, page: Page, text: str, destination: str) -> str:
        if destination.startswith("/") and self.random.random() < 0.2:
            path, sign, fragment = destination.partition("#")
            return f'[{text}]({{{{ "{path}" | url }}}}{sign}{fragment})'
        return super().markup(page, text, destination)
