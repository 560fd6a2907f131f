import posixpath
from collections.abc import Iterator

from projects.base import PNG, Page, Project
from projects.built import HOST


class MdBook(Project):
    conda = ("mdbook=0.5.2",)

    def make(self) -> None:
        choose = self.random.choice
        source, self.base = choose(("src", "book/text")), choose(("/", "/", "/project/"))
        names = [choose(("README.md", "intro.md")), *self.page_names(12), "tools/README.md"]
        for name in (*names, "unlisted.md"):
            page = self.add_page(f"{source}/{name}", "# TITLE\n")
            page.text += choose(("", "\n## Named {#own-id}\n", "\n## Boxed <span>text</span>\n"))
        self.pages[0].can_move = False
        entries = "".join(f"- [Chapter](<{name}>)\n" for name in names)
        self.files[f"{source}/SUMMARY.md"] = f"# Summary\n\n{entries}- [Not yet written]()\n"
        self.files[f"{source}/img/logo.png"] = PNG
        self.assets[f"{source}/img/logo.png"] = f"{self.base}img/logo.png"
        self._add_includes(source)
        html = [choose(("", "", "smart-punctuation = false", "smart-punctuation = true"))]
        html += [f'site-url = "{self.base}"'] * (self.base != "/" or choose((True, False)))
        html += [f'cname = "{HOST.partition("//")[2]}"', "[output.html.redirect]", '"/old.html" = "index.html"']
        start = f'[book]\nsrc = "{source}"\n[build]\ncreate-missing = false\n[output.html]\n'
        self.files["book.toml"] = start + "\n".join(html) + "\n"

    def _add_includes(self, source: str) -> None:
        self.files["listings/main.rs"] = "// ANCHOR: all\nfn main() {}\n// ANCHOR_END: all\n"
        parts = (("parts/note.md", ""), (f"{source}/shared/note.md", ""), ("parts/lines.md", ":1:"))
        for page, (file, part) in zip(self.pages[1:], parts, strict=False):
            self.pages.append(Page(file, "## Shared\n\nShared text.\n", can_move=False))
            text, code = (posixpath.relpath(each, posixpath.dirname(page.file)) for each in (file, "listings/main.rs"))
            tag = self.random.choice(("include", "rustdoc_include"))
            page.text += f"\n{{{{#include {text}{part}}}}}\n\n```rust\n{{{{#{tag} {code}:all}}}}\n```\n"
            page.text += "\n\\{{#include escaped.md}}\n"

    def destinations(self, page: Page, target: Page) -> Iterator[str]:
        yield from super().destinations(page, target)
        path = posixpath.relpath(target.file, posixpath.dirname(page.file))
        yield from (path, path, path.replace("README.md", "index.md"))

    def command(self, *, strict: bool) -> str:
        return "mdbook build -d out"
