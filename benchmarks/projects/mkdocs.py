import json

from projects.base import PNG, Page, Project
from projects.built import HOST


class MkDocs(Project):
    pip = ("mkdocs-material==9.*",)

    def make(self) -> None:
        choose = self.random.choice
        docs, self.base = choose(("docs", "site/pages")), choose(("/", "/project/"))
        self.add_page(f"{docs}/index.md", "# TITLE\n").can_move = False
        for name in self.page_names(12):
            self.add_page(f"{docs}/{name}", "# TITLE\n")
        self.pages.append(Page("parts/note.md", "Shared text.\n", can_move=False))
        self.pages[1].text += '\n--8<-- "parts/note.md"\n'
        self.files[f"{docs}/img/logo.png"] = PNG
        self.assets[f"{docs}/img/logo.png"] = f"{self.base}img/logo.png"
        settings = {
            "site_name": "T",
            "site_url": HOST + self.base,
            "docs_dir": docs,
            "theme": choose(("material", "mkdocs")),
            "use_directory_urls": choose((True, False)),
            "markdown_extensions": ["attr_list", "pymdownx.snippets"],
            "nav": [page.file.removeprefix(f"{docs}/") for page in self.pages if page.marker],
        }
        self.files["mkdocs.yml"] = json.dumps(settings, indent=2, ensure_ascii=False)

    def command(self, *, strict: bool) -> str:
        return f"mkdocs build -d out {'--strict' if strict else '--quiet'}"
