import posixpath
import re
from collections.abc import Iterator

from projects.base import HEADINGS, PNG, Page, Project
from projects.built import HOST


class Sphinx(Project):
    pip = ("sphinx==9.0.4", "myst-parser==5.2.1")

    def make(self) -> None:
        choose = self.random.choice
        self.source, self.base = choose(("docs", "doc/source")), choose(("/", "/en/latest/"))
        source, names = self.source, self.page_names(12, (".rst", ".md"))
        for name in ("index.rst", *names, "private/notes.rst", "private/plan.md"):
            self._add_document(f"{source}/{name}")
        entries = (choose((name, posixpath.splitext(name)[0], f"Entry <{name}>")) for name in names)
        self.pages[0].text += "\n.. toctree::\n\n" + "".join(f"   {entry}\n" for entry in entries)
        self.pages[0].can_move = False
        for name in ("_static/logo.png", "img/plot.png"):
            self.files[f"{source}/{name}"] = PNG
            self.assets[f"{source}/{name}"] = self.base + name
        self._add_includes()
        settings = {
            "extensions": ["myst_parser"],
            "exclude_patterns": [choose(("private", "private/*", "private/**")), "_parts"],
            "html_static_path": ["_static"],
            "html_baseurl": HOST + self.base,
            "myst_heading_anchors": 3,
            "suppress_warnings": ["myst.header", "image.not_readable"],
        }
        self.files[f"{source}/conf.py"] = "".join(f"{key} = {value!r}\n" for key, value in settings.items())

    def _add_document(self, file: str) -> None:
        label = f"label-{len(self.pages)}"
        if file.endswith(".md"):
            self.add_page(file, f"({label})=\n# TITLE\n")
            return
        titles = (re.sub("^:", r"\\:", each).replace("`", "``") for each in HEADINGS)  # a colon would start a field
        headings = tuple(f"{each}\n{'-' * 40}" for each in titles)
        self.add_page(file, f".. _{label}:\n\nTITLE\n{'=' * 40}\n", headings, mark="")

    def _add_includes(self) -> None:
        self.files["examples/code.py"] = "pass\n"
        for number, page in enumerate(self.pages[1:4]):
            extension = posixpath.splitext(page.file)[1]
            file = f"{self.random.choice(('parts', self.source + '/_parts'))}/part{number}{extension}"
            self.pages.append(Page(file, "Shared text.\n", can_move=False))
            form = "\n.. {}:: {}\n" if extension == ".rst" else "\n```{{{}}} {}\n```\n"
            for name, path in (("include", file), ("literalinclude", "examples/code.py")):
                starts = (
                    posixpath.relpath(path, posixpath.dirname(page.file)),
                    "/" + posixpath.relpath(path, self.source),
                )
                page.text += form.format(name, self.random.choice(starts))

    def link(self, page: Page, text: str) -> str:
        if self.random.random() < 0.6:
            return super().link(page, text)
        number, target = self.random.choice([each for each in enumerate(self.pages) if each[1].marker])
        stem = posixpath.splitext(target.file)[0]
        name = posixpath.relpath(stem, posixpath.dirname(page.file))
        role, names = self.random.choice(
            (
                ("doc", (name, name, stem.removeprefix(self.source), name + "-gone", name.swapcase())),
                ("ref", (f"label-{number}", f"Label-{number}", f"label-{number}-gone")),
            )
        )
        content = f"`{text} <{self.random.choice(names)}>`"
        return f":{role}:{content}" if page.file.endswith(".rst") else f"{{{role}}}{content}"

    def destinations(self, page: Page, target: Page) -> Iterator[str]:
        yield from super().destinations(page, target)
        if page.file.endswith(".md"):
            yield from [posixpath.relpath(target.file, posixpath.dirname(page.file))] * 4

    def markup(self, page: Page, text: str, destination: str) -> str:
        if page.file.endswith(".rst"):
            return f"`{text} <{destination}>`__"
        return super().markup(page, text, destination)

    def asset_markup(self, page: Page, text: str, destination: str) -> str:
        if page.file.endswith(".rst"):
            return self.random.choice((self.markup(page, text, destination), f":download:`{text} <{destination}>`"))
        return super().asset_markup(page, text, destination)

    def passes_strict_build(self, markup: str) -> bool:
        """MyST warns of a relative URL, and of a fragment that is not its own slug, although both may work."""
        is_url = re.search(r"#|(?:\.html|/|\.)\)$|/_static/|\(/en/", markup)
        return not markup.startswith("[") or HOST in markup or not is_url

    def command(self, *, strict: bool) -> str:
        return f"sphinx-build -q {'-W' * strict} {self.source} out"
