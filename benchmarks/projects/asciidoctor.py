import json
import posixpath
import shutil
import subprocess
from collections.abc import Iterator
from urllib.parse import unquote

from projects.base import HEADINGS, PNG, Page, Project

ASCIIDOC_HEADINGS = (
    *HEADINGS, "_Stress_ and [.role]#marks#", "Before -- after", "(C) and (TM) -> more", "{product} in use",
    "+literal_text+ here", "A https://example.com/[linked] word", "x^2^ and H~2~O", "Named [[after-title]]",
)  # fmt: skip
ANCHORS = {
    "block": "[[block]]\nText.",
    "short": "[#short.role]\n.A block's title\n----\n[[in-code]]\n== In code\n----",
    "named": '[id="named"]\n== Named section',
    "inline": "Text [[inline]] and anchor:macro[] and [#phrase]#marked#, `+[[passed]]+`.",
    "item": "* [[item]]An item\n\n//\n[[term]]Term:: Meaning",
    "cell": "|===\n|[[cell]]One |Two\n\na|[#inner]\nNested\n|Last\n|===",
    "book": "[bibliography]\n* [[[book]]] A book",
    "raw": '++++\n<a id="raw"></a>\n++++\n\n////\n[[commented]]\n////',
    "_floating": "[discrete]\n=== Floating\n\n====\n== Not a section\n====",
    "_underlined": "Underlined\n----------",
    "in-product": "[#in-{product}]\nText.",
}
COMMAND = "asciidoctor book/book.adoc 'docs/**/*.adoc'"
OTHER_IDS = ("in-code", "macro", "phrase", "passed", "term", "inner", "commented", "_in_code", "_not_a_section")
SURROUNDINGS = (
    *["{}"] * 8, "* Item {}\n\n//", "Term:: {}\n\n//", "NOTE: See {}.", "*Bold {}* and _more_", "|===\n|A |{}\n|===",
    "====\nFirst line\nand {}\n====", "Text.footnote:[See {}.]", ".{}\nText.", "ifndef::absent[]\n{}\nendif::[]",
    "|===\na|\n----\ncode\n----\n\n{}\n|===", "[subs=+macros]\n----\n{}\n----", "ifdef::product[{}]",
)  # fmt: skip
# No build has these links, so an error for one is false.
UNREAD = (
    "----\nxref:gone.adoc[]\n----\n\n// link:gone.html[]\n\n////\ninclude::gone.adoc[]\n////\n\n  <<gone>>\n\n"
    "`+<<gone>>+` \\xref:gone.adoc[] pass:[link:gone.html[\\]] \\<<gone>>\n\n[source]\nimage:gone.png[]\n\n"
    "ifdef::absent[]\nxref:gone.adoc[]\nendif::[]\n\n[comment]\n--\n<<gone>>\n--\n\n|===\nl|<<gone>>\n|===\n"
)


class Asciidoctor(Project):
    npm: tuple[str, ...] = ("asciidoctor@3.0.4",)

    def make(self) -> None:
        choose = self.random.choice
        self.base = choose(("/", "/project/"))
        self.images: dict[str, str] = {}  # `imagesdir`, by document
        self.anchors: dict[str, list[str]] = {}
        self.book = self.add_document("book/book.adoc", "include::_settings.adoc[]\n")
        self.book.can_move = False
        self.files["book/_settings.adoc"] = self.id_settings() + ":imagesdir: ../img\n"
        self.images[self.book.file] = "../img"
        self.chapters = [self.add_document(f"book/{name}.adoc") for name in ("one", "parts/two", "parts/c++")]
        self.book.text += (
            "\ninclude::one.adoc[leveloffset=+1]\n\n:parts: parts\ninclude::{parts}/two.adoc[leveloffset=+1]\n"
        )
        self.chapters[1].text += "\ninclude::c++.adoc[leveloffset=+1]\n\n----\ninclude::../../package.json[]\n----\n"
        for name in (f"docs/{each}" for each in self.page_names(10, (".adoc",))):
            self.images[name] = choose(("", "", "pictures", posixpath.relpath("img", posixpath.dirname(name))))
            self.add_document(name, self.id_settings() + f":imagesdir: {self.images[name]}\n" * bool(self.images[name]))
        for name in ("img/logo.png", "img/two words.png", "docs/guide/pictures/a.png"):
            self.files[name], self.assets[name] = PNG, self.base + name
        self.files["package.json"] = json.dumps({"scripts": {"build": COMMAND}}, indent=2)

    def id_settings(self) -> str:
        return self.random.choice(("", "", ":idprefix:\n:idseparator: -\n", ":idprefix: s.\n", ":idseparator:\n"))

    def add_document(self, file: str, header: str = "") -> Page:
        page = self.add_page(file, f"= TITLE\n:product: product\n:here: .\n{header}", ASCIIDOC_HEADINGS, "== ")
        self.anchors[file] = self.random.sample(sorted(ANCHORS), 5)
        page.text += "".join(f"\n{ANCHORS[name]}\n" for name in self.anchors[file]) + f"\n{UNREAD}"
        return page

    def shown_in(self, page: Page) -> Page:
        return self.book if page in self.chapters else page

    def fragments(self, target: Page) -> list[str]:
        guesses = self.random.sample([*ANCHORS, *OTHER_IDS], 4)
        return [*super().fragments(target), *self.anchors.get(target.file, ()), *guesses]

    def destinations(self, page: Page, target: Page) -> Iterator[str]:
        for start in (self.shown_in(page), self.shown_in(page), page):
            path = posixpath.relpath(target.file, posixpath.dirname(start.file))
            stem = path.removesuffix(".adoc")
            yield from (f"xref:{each}" for each in (path, path, f"{{here}}/{path}", f"gone/{path}", path.swapcase()))
            yield from (f"<<{path}", f"<<{stem}", f"link:{stem}.html", f"link:{stem}{{outfilesuffix}}")
            yield from (f"link:{stem}-gone.html", f"xref:{stem}-gone.adoc")

    def markup(self, page: Page, text: str, destination: str) -> str:
        choose = self.random.choice
        if destination.startswith("#"):
            # Other titles would make no link at all.
            titles = [each for each in page.headings if each[0].isalnum() and "[" not in each]
            name = choose(titles) if titles and self.random.random() < 0.3 else destination[1:]
            destination = choose((f"<<{name}", f"xref:{name}", f"link:{destination}"))
        elif "%20" in destination and "{" not in destination and self.random.random() < 0.5:
            destination = f"link:++{unquote(destination[5:])}++"
        if destination.startswith("<<"):
            is_document = destination.endswith(".adoc") and "#" not in destination
            return choose(SURROUNDINGS).format(f"{destination}{'#' * is_document},{text}>>")
        label = choose((text, text, f"{text}^", f'"{text}",role=x'))
        return choose(SURROUNDINGS).format(f"{destination}[{label}]")

    def link(self, page: Page, text: str) -> str:
        chance = self.random.random()
        if chance < 0.15:
            return self.random.choice(("image::{}[{}]", "An image:{}[{},16] inline")).format(self.image(page), text)
        if chance < 0.3 and page.headings:
            return self.markup(page, text, "#" + self.random.choice(self.fragments(self.shown_in(page))))
        target = self.random.choice([each for each in self.pages if each.marker])
        destination = self.random.choice(list(self.destinations(page, target)))
        destination = destination.replace(" ", "%20") if destination.startswith("link:") else destination
        fragment = "#" + self.random.choice(self.fragments(target)) if self.random.random() < 0.5 else ""
        return self.markup(page, text, destination + fragment)

    def image(self, page: Page) -> str:
        shown, file = self.shown_in(page), self.random.choice(sorted(self.assets))
        directory = posixpath.dirname(shown.file)
        right = posixpath.relpath(file, posixpath.join(directory, self.images[shown.file]))
        return self.random.choice((right, right, posixpath.relpath(file, directory), "gone.png"))

    def build(self, *, strict: bool = False) -> subprocess.CompletedProcess[str]:
        """Does what `COMMAND` does, in a copy."""
        out = self.folder / self.out
        shutil.rmtree(out, ignore_errors=True)
        shutil.copytree(self.folder, out, ignore=shutil.ignore_patterns(".git", self.out))
        documents = sorted(out.glob("docs/**/*.adoc"))
        command = [self.tools() / "node_modules/.bin/asciidoctor", "--failure-level", "ERROR" if strict else "FATAL"]
        command += ["-a", "stylesheet!", *documents, out / self.book.file]
        return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
