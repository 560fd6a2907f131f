import json
import posixpath
from collections.abc import Iterator

from projects import asciidoctor
from projects.base import PNG, Page, Project
from projects.built import HOST

LAYOUT = "<!doctype html><title>T</title><h1>{{{page.title}}}</h1>{{{page.contents}}}"


class Antora(asciidoctor.Asciidoctor):
    npm = ("antora@3.1.15",)
    build = Project.build

    def make(self) -> None:
        choose = self.random.choice
        self.base, self.anchors, self.chapters = choose(("/", "/project/")), {}, []
        self.components = {"docs": ("main", choose((None, "2.1"))), "more/extra": ("extra", choose((None, "v1")))}
        self.files["ui/layouts/default.hbs"] = self.files["ui/layouts/404.hbs"] = LAYOUT
        for number, name in enumerate(self.page_names(12, (".adoc",))):
            module = choose(("docs/modules/ROOT", "docs/modules/ROOT", "docs/modules/admin", "more/extra/modules/ROOT"))
            self.add_document(f"{module}/pages/{name}", f":page-aliases: old-{number}.adoc\n" * (number % 3 == 0))
        self.add_document("docs/modules/ROOT/pages/_hidden.adoc").can_move = False
        for module in ("docs/modules/ROOT", "docs/modules/admin", "more/extra/modules/ROOT"):
            self.add_document(f"{module}/pages/start.adoc")
            for name in (
                "images/logo.png",
                f"images/{module[-4:]}/two words.png",
                "attachments/a.png",
                "images/_x.png",
            ):
                self.files[f"{module}/{name}"] = PNG
        note = "docs/modules/ROOT/partials/note.adoc"
        self.pages.append(Page(note, "[#shared-{context}]\nShared text.\n", can_move=False))
        self.files["docs/modules/ROOT/examples/a.py"] = "print()\n"
        self.files["docs/modules/admin/partials/tags.adoc"] = "// tag::a[]\n== Tagged\n// end::a[]\n== Untagged\n"
        for number, page in enumerate(self.random.sample(self.pages[:12], 2)):
            page.text += f"\n:context: c{number}\ninclude::main:ROOT:partial$note.adoc[]\n"
            page.text += "\n----\ninclude::main::example$a.py[]\n----\n\ninclude::main:admin:partial$tags.adoc[tag=a]\n"
            self.anchors[page.file] += ["shared-c0", "shared-c1", "_untagged"]
        for start, (name, version) in self.components.items():
            own = [page for page in self.pages if page.marker and page.can_move and page.file.startswith(start)]
            entries = ("* xref:{2}:{4}[]\n".format(*self.coordinates(page.file)) for page in own if self.is_plain(page))
            self.files[f"{start}/modules/ROOT/nav.adoc"] = "".join(entries)
            descriptor = {
                "name": name,
                "version": version,
                "start_page": "start.adoc",
                "nav": ["modules/ROOT/nav.adoc"],
            }
            self.files[f"{start}/antora.yml"] = json.dumps(
                descriptor | {"asciidoc": {"attributes": {"other": "extra"}}}, indent=2
            )
        playbook = {
            "site": {"title": "T", "url": HOST + self.base, "start_page": "main::start.adoc"},
            "content": {"sources": [{"url": ".", "branches": "HEAD", "start_paths": list(self.components)}]},
            "ui": {"bundle": {"url": "./ui"}},
            "urls": {"html_extension_style": choose(("default", "default", "indexify", "drop"))},
            "asciidoc": {"attributes": choose(({}, {"idprefix": "", "idseparator": "-"}, {"idprefix": "id_@"}))},
            "output": {"dir": self.out},
        }
        self.style = playbook["urls"]["html_extension_style"]
        self.files["antora-playbook.yml"] = json.dumps(playbook, indent=2)

    def is_plain(self, page: Page) -> bool:
        """Asciidoctor alters these signs in a target, and such an entry would stop the strict build."""
        return not any(sign in page.file for sign in ("'", "--", "&"))

    def coordinates(self, file: str) -> tuple[str, str | None, str, str, str]:
        start, _, rest = file.partition("/modules/")
        module, family, path = rest.split("/", 2)
        return *self.components[start], module, family[:-1], path

    def ids(self, file: str, family: str = "") -> Iterator[str]:
        component, version, module, _, path = self.coordinates(file)
        starts = ("", "", f"{module}:", f"{module}:", f"{component}:{module}:", f"{component}::", "{other}::")
        yield from (start + family + path for start in (*starts, f"{version or '_'}@{component}:{module}:"))
        yield from (f"{component}:{module}:{family}gone/{path}", f"{component}:gone:{family}{path}")

    def destinations(self, page: Page, target: Page) -> Iterator[str]:
        names = [*self.ids(target.file), *list(self.ids(target.file, "page$"))[2:5]]
        names += ["./" + posixpath.relpath(target.file, posixpath.dirname(page.file)), "old-0.adoc", "admin:old-3.adoc"]
        yield from (f"xref:{name}" for name in names)
        yield from (f"<<{names[2]}", f"xref:{names[4].removesuffix('.adoc')}")
        yield from ("xref:attachment$a.png", "link:{attachmentsdir}/a.png", "xref:admin:attachment$gone.png")
        if page.url and target.url:
            relative = posixpath.relpath(target.url, posixpath.dirname(page.url)) + "/" * target.url.endswith("/")
            yield from (f"link:{each}" for each in (relative, target.url, HOST + target.url, f"gone/{relative}"))

    def image(self, page: Page) -> str:
        file = self.random.choice([name for name in self.files if "/images/" in name])
        return self.random.choice(list(self.ids(file, self.random.choice(("", "", "image$")))))

    def own_url(self, path: str) -> str:
        return path.removesuffix(".html") if self.style == "drop" else path

    def command(self, *, strict: bool) -> str:
        return f"antora --cache-dir out/.cache --log-failure-level {'warn' if strict else 'none'} antora-playbook.yml"
