import posixpath
import re
from collections.abc import Iterator
from typing import Any

import yaml

from projects.base import PNG, Page, Project
from projects.built import HOST, Build

_LOWER_CASE = "!!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}"
_HOOK = "def on_page_markdown(markdown, **_):\n    return markdown.replace('<!-- badge -->', '**New**')\n"


class MkDocs(Project):
    pip = (
        "mkdocs==1.6.1", "mkdocs-material==9.8.3", "pymdown-extensions==14.1", "mkdocs-include-markdown-plugin==7.3.2",
        "mdx-include==1.4.2", "mkdocs-static-i18n==1.3.1", "mkdocs-redirects==1.2.3",
    )  # fmt: skip

    def make(self) -> None:
        choose = self.random.choice
        self.docs, self.base = choose(("docs", "site/pages")), choose(("/", "/project/"))
        self.plugins: dict[str, Any] = {}
        self.extensions: dict[str, Any] = {
            name: {} for name in ("attr_list", "pymdownx.emoji", "smarty", "admonition") if choose((True, False))
        }
        self.extensions["toc"] = choose(({}, {}, {"slugify": "TAG" + _LOWER_CASE}))
        self.settings: dict[str, Any] = {
            "site_name": "T",
            "site_url": choose((HOST + self.base, f"TAG!ENV [NOT_SET, '{HOST}{self.base}']")),
            "docs_dir": self.docs,
            "theme": choose(("material", "material", "mkdocs")),
            "use_directory_urls": choose((True, False, "TAG!ENV [NOT_SET, true]")),
            "validation": {"absolute_links": choose(("info", "info", "relative_to_docs"))},
        }
        self.languages = choose((None, None, None, "suffix", "folder"))
        self.top = self.docs + "/en" * (self.languages == "folder")
        self._add_pages()
        self._add_includes()
        if self.languages:
            self._add_translations()
        elif self.settings["theme"] == "material":
            self._add_blog_and_tags()
        self._write_config()

    def _add_pages(self) -> None:
        self.add_page(f"{self.top}/index.md", "# TITLE\n").can_move = False
        names = self.page_names(12)
        for name in names:
            page = self.add_page(f"{self.top}/{name}", "# TITLE\n", mark=self.random.choice(("## ", "## ", "##")))
            page.text += self.random.choice(("", "\n<!-- badge -->\n", "\n## Named {#own-id}\n", "\n<!-- a note -->\n"))
        self.add_page(f"{self.top}/tools/README.md", "# TITLE\n")
        self.settings["nav"] = ["index.md", *({"Page": name} for name in names[:6]), {"Section": names[6:9]}]
        self.add_page(f"{self.top}/private/notes.md", "# TITLE\n")
        self.add_page(f"{self.top}/plan_draft.md", "# TITLE\n")
        self.settings |= {"exclude_docs": "private/\n*.psd\n", "draft_docs": "*_draft.md\n"}
        for name in ("img/logo.png", "private/logo.png"):
            self.files[f"{self.docs}/{name}"] = PNG
            self.assets[f"{self.docs}/{name}"] = self.base + name
        if self.random.random() < 0.5:
            self.files["hook.py"], self.settings["hooks"] = _HOOK, ["hook.py"]
        if not self.languages:
            self.plugins["redirects"] = {"redirect_maps": {"old.md": names[0]}}

    def _add_includes(self) -> None:
        folder = self.random.choice(("", "parts/"))
        self.extensions["pymdownx.snippets"] = {"base_path": [folder or "."], "check_paths": True}
        self.extensions["mdx_include"] = {}
        self.plugins["include-markdown"] = {}
        self.files["parts/code.py"] = "# --8<-- [start:main]\npass\n# --8<-- [end:main]\n"
        self.files["parts/words.md"] = "*[API]: An interface\n"
        start = "" if folder else "parts/"
        self.extensions["pymdownx.snippets"]["auto_append"] = [f"{start}words.md"] * self.random.randrange(2)
        tags = (
            '--8<-- "{snippet}"', "-8<-\n{snippet}\n; gone.md\n-8<-", "{{! {path} !}}",
            '{{% include-markdown "{relative}" %}}', '{{%\n  include "{relative}"\n%}}', '--8<-- "{snippet}:1:"',
        )  # fmt: skip
        for number, (page, tag) in enumerate(zip(self.pages[1:], self.random.sample(tags, 4), strict=False)):
            path = f"parts/part{number}.md"
            self.pages.append(Page(path, f"## Shared {number}\n\nShared text.\n", can_move=False))
            relative = posixpath.relpath(path, posixpath.dirname(page.file))
            page.text += "\n" + tag.format(snippet=path.removeprefix(folder), path=path, relative=relative) + "\n"
            page.text += f'\n```\n--8<-- "{start}code.py:main"\n;--8<-- "escaped.py"\n```\n'

    def _add_translations(self) -> None:
        languages = [{"locale": "en", "name": "English", "default": True}, {"locale": "fr", "name": "French"}]
        self.plugins["i18n"] = {"docs_structure": self.languages, "languages": languages}
        for original in self.pages[5:9]:
            stem = original.file.removeprefix(self.top).removesuffix(".md")
            file = f"{self.docs}/fr{stem}.md" if self.languages == "folder" else f"{self.docs}{stem}.fr.md"
            self.add_page(file, "# TITLE\n").can_move = original.can_move = False

    def _add_blog_and_tags(self) -> None:
        form = self.random.choice(("{date}/{slug}", "{slug}", "{categories}/{file}"))
        self.plugins |= {"blog": {"post_url_format": form}, "tags": {}}
        for number, more in enumerate(("", "slug: chosen\n", "draft: true\n")):
            start = f"---\ndate: 2024-0{number + 1}-09\ncategories: [Big News]\ntags: [Set up]\n{more}---\n# TITLE?\n"
            post = self.add_page(f"{self.docs}/blog/posts/post-{number}.md", start)
            post.text += "\n<!-- more -->\n"
            post.can_move = False
        self.add_page(f"{self.docs}/tags.md", "# TITLE\n\n<!-- material/tags -->\n")

    def _write_config(self) -> None:
        settings = self.settings | {"plugins": self.plugins, "markdown_extensions": self.extensions}
        files = {"mkdocs.yml": settings}
        if self.random.random() < 0.5:
            inherited = {key: settings.pop(key) for key in ("use_directory_urls", "nav", "markdown_extensions")}
            files["config/top.yml"] = {key: settings.pop(key) for key in ("docs_dir", "plugins")}
            files["config/base.yml"] = inherited | {"INHERIT": "top.yml"}
            settings |= {"INHERIT": "config/base.yml", "markdown_extensions": {"tables": {}}}
        for name, values in files.items():
            text = yaml.safe_dump(values, allow_unicode=True, sort_keys=False, width=1000)
            self.files[name] = re.sub(r"'?TAG(.*?)'?$", lambda tag: tag[1].replace("''", "'"), text, flags=re.M)

    def destinations(self, page: Page, target: Page) -> Iterator[str]:
        yield from super().destinations(page, target)
        file = target.file.replace(".fr.md", ".md")
        if self.languages == "folder" and page.file.startswith(self.docs):
            file = re.sub(r"/(?:en|fr)/", page.file.removeprefix(self.docs)[:4], file, count=1)
        yield from [posixpath.relpath(file, posixpath.dirname(page.file))] * 5
        yield file.removeprefix(self.docs)

    def markup(self, page: Page, text: str, destination: str) -> str:
        is_spaced = self.random.random() < 0.3
        return super().markup(page, text, destination.replace("%20", " ") if is_spaced else destination)

    def passes_strict_build(self, markup: str) -> bool:
        """It warns of a link that has an extension, or with some settings a first slash, and names no file."""
        path = re.split(r'[("]', markup)[1].partition("#")[0].removesuffix(")")
        is_checked = self.settings["validation"]["absolute_links"] == "relative_to_docs" or not path.startswith("/")
        is_url = not path.endswith(".md") and ("." in posixpath.basename(path).strip(".") or path.startswith("/"))
        return markup.startswith("<") or path.startswith(HOST) or not (is_checked and is_url)

    def read_build(self) -> Build:
        """A page that is not translated is built twice. Where both copies of a link work, the original's counts."""
        build = super().read_build()
        build.pages = dict(sorted(build.pages.items(), key=lambda page: page[0].startswith(f"{self.base}fr/")))
        return build

    def command(self, *, strict: bool) -> str:
        return f"mkdocs build -d out {'--strict' if strict else '--quiet'}"
