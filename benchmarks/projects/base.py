"""A seeded random project, which a subclass writes in its generator's terms and builds with the real program."""

import base64
import os
import posixpath
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import ClassVar
from urllib.parse import quote

from projects.built import HOST, Build

TOOLS = Path(os.environ.get("GENERATOR_TOOLS") or Path(__file__).parents[2] / ".venv-peers/generators")
PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
NAMES = (
    "install", "getting-started", "Mixed Case", "what's-new", "v1.2", "01-first", "snake_case", "café", "API", "faq",
    "c++", "a&b", "2020-notes", "日本語", "double--dash", "usage", "setup", "Read.Me", "über uns", "x",
)  # fmt: skip
DIRECTORIES = ("", "", "guide", "guide/advanced", "Reference", "02-how to", "v2.0", "api")
HEADINGS = (
    "Usage", "Usage", "Set-up & run", "What's new in 2.0?", "Café / bar", "2 ways", "std::vector::push",
    "`:root:` selector", "The --force flag", "⚠️ Warning", "हिन्दी शीर्षक", "日本語の見出し", "snake_case_name",
    "*Emphasis* and **bold**", "C++ (and C#)", "A - B", "Trailing dot.", '"Quoted" words...', "Ünïcödé Straße",
    "`foo()` and `bar[0]`", "$HOME and 50%", "a.b.c", "Q: why?", "Привет мир", "A &amp; B", ":tada: Party",
)  # fmt: skip
_WORDS = "amber brook cedar delta ember fjord grove heron islet jetty knoll larch marsh north oasis prism quartz ridge"


@dataclass
class Page:
    """A source file that gets links. One that is only included has no `marker`."""

    file: str
    text: str
    marker: str | None = None  # a word that only this page has, by which it is found in the build
    headings: list[str] = field(default_factory=list)
    can_move: bool = True
    links: dict[str, str] = field(default_factory=dict)  # the markup of each, by its text
    url: str | None = None  # with the base, percent-decoded; None if the build lacks the page
    ids: list[str] = field(default_factory=list)  # of its headings in the build


class Project:
    pip: ClassVar[tuple[str, ...]] = ()
    npm: ClassVar[tuple[str, ...]] = ()
    conda: ClassVar[tuple[str, ...]] = ()
    debian: ClassVar[tuple[str, ...]] = ()
    links_per_page = 25
    out = "out"  # where the build is written

    def __init__(self, seed: int, folder: Path) -> None:
        self.random, self.folder = Random(seed), folder
        self.files: dict[str, str | bytes] = {".gitignore": f"/{self.out}\nnode_modules\n"}
        self.pages: list[Page] = []
        self.assets: dict[str, str] = {}  # for each file that is copied, its URL
        self.base = "/"  # the path that `out` is served at
        self.make()

    def make(self) -> None:
        """Chooses the settings, and fills `files`, `pages` and `assets`."""
        raise NotImplementedError

    def command(self, *, strict: bool) -> str:
        """Returns the command that builds it. A strict one fails on each dead link or entry that it can see."""
        raise NotImplementedError

    def destinations(self, page: Page, target: Page) -> Iterator[str]:
        """Yields the ways in which authors name a page, right and wrong. The build tells which is which."""
        path = posixpath.relpath(target.file, posixpath.dirname(page.file))
        stem = posixpath.splitext(path)[0]
        yield from (path, f"./{path}", stem, f"{stem}/", f"{stem}.html", path.swapcase(), f"gone/{path}")
        if url := target.url:
            inner = "/" + url.removeprefix(self.base)
            yield from (url, url, inner, url.rstrip("/") or "/", url.rstrip("/") + "/", url.lower())
            yield from (url.rstrip("/") + "-gone/", url.rstrip("/") + ".html")
            if "/" in inner.strip("/"):  # else it may be another version's or language's, which no source can tell
                yield from (HOST + url, HOST + url.rstrip("/") + "-gone/")
        if page.url and target.url:
            relative = posixpath.relpath(target.url, posixpath.dirname(page.url)) + "/" * target.url.endswith("/")
            yield from (relative, relative, f"../{relative}")

    def fragments(self, target: Page) -> list[str]:
        guesses = (
            "-".join("".join(c if c.isalnum() else " " for c in each.lower()).split()) for each in target.headings
        )
        return [*target.ids, *target.ids, *filter(None, guesses), "nowhere"]

    def markup(self, page: Page, text: str, destination: str) -> str:
        if self.random.random() < 0.15:
            return f'<a href="{destination}">{text}</a>'
        return f"[{text}]({destination})"

    def link(self, page: Page, text: str) -> str:
        """Returns the markup of one random link."""
        choose, chance = self.random.choice, self.random.random()
        if chance < 0.1 and page.headings:
            return self.markup(page, text, "#" + escaped(choose(self.fragments(page))))
        if chance < 0.2 and self.assets:
            file, url = choose(sorted(self.assets.items()))
            paths = (url, "/" + url.removeprefix(self.base), posixpath.relpath(file, posixpath.dirname(page.file)))
            return self.asset_markup(page, text, escaped(choose((*paths, url + ".gone.png"))))
        target = choose([each for each in self.pages if each.marker])
        fragment = "#" + escaped(choose(self.fragments(target))) if self.random.random() < 0.5 else ""
        return self.markup(page, text, escaped(choose(list(self.destinations(page, target)))) + fragment)

    def asset_markup(self, page: Page, text: str, destination: str) -> str:
        return self.random.choice((f"![{text}]({destination})", self.markup(page, text, destination)))

    def page_names(self, count: int, extensions: tuple[str, ...] = (".md",)) -> list[str]:
        """Returns odd paths, no two of which are alike but for case and punctuation."""
        names: dict[str, str] = {}
        while len(names) < count:
            directory = self.random.choice(DIRECTORIES)
            stem = "index" if directory and self.random.random() < 0.2 else self.random.choice(NAMES)
            key = "".join(filter(str.isalnum, (directory + stem.replace("index", "")).lower()))
            names.setdefault(key, posixpath.join(directory, stem) + self.random.choice(extensions))
        return list(names.values())

    def add_page(self, file: str, start: str = "", headings: tuple[str, ...] = HEADINGS, mark: str = "## ") -> Page:
        """`start` is the front matter and the title, in which `TITLE` stands for a unique one."""
        marker = f"page{len(self.pages)}mark"
        chosen = self.random.sample(headings, 5)
        prose = (" ".join(self.random.choices(_WORDS.split(), k=12)) for _ in chosen)
        text = start.replace("TITLE", f"Title {len(self.pages)}") + f"\n{marker}\n"
        text += "".join(f"\n{mark}{heading}\n\n{words}.\n" for heading, words in zip(chosen, prose, strict=True))
        self.pages.append(Page(file, text, marker, chosen))
        return self.pages[-1]

    def passes_strict_build(self, markup: str) -> bool:
        """A strict build may refuse a way of writing a link, although it works."""
        return True

    def own_url(self, path: str) -> str:
        """Returns the path at which visitors get a page of the build, and from which its relative links resolve."""
        return path

    def read_build(self) -> Build:
        return Build(self.folder / self.out, self.base)

    def new_place(self, page: Page) -> str:
        """Returns where a page is moved to."""
        directory, name = posixpath.split(page.file)
        return posixpath.join(directory, *self.random.choice((("moved", name), (f"new-{name}",))))

    def write(self) -> None:
        pages = {page.file: page.text + "".join(f"\n{each}\n" for each in page.links.values()) for page in self.pages}
        for name, content in (self.files | pages).items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def build(self, *, strict: bool = False) -> subprocess.CompletedProcess[str]:
        tools, modules = self.tools(), self.folder / "node_modules"
        if self.npm and not modules.exists():
            modules.symlink_to(tools / "node_modules")
        shutil.rmtree(self.folder / self.out, ignore_errors=True)
        path = os.pathsep.join(map(str, (tools / "bin", tools / "node_modules/.bin", os.environ["PATH"])))
        environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"} | {"PATH": path}
        return subprocess.run(
            shlex.split(self.command(strict=strict)),
            cwd=self.folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )

    @classmethod
    def tools(cls) -> Path:
        return TOOLS / cls.__module__.rpartition(".")[2]

    @classmethod
    def install(cls) -> None:
        tools = cls.tools()
        if cls.debian:
            subprocess.run(["apt-get", "install", "-y", "-qq", *cls.debian], check=True)
        if cls.conda:
            subprocess.run(["micromamba", "create", "-yq", "-c", "conda-forge", "-p", tools, *cls.conda], check=True)
        if cls.pip:
            subprocess.run([sys.executable, "-m", "venv", tools], check=True)
            subprocess.run([tools / "bin/pip", "install", "--quiet", *cls.pip], check=True)
        if cls.npm:
            environment = os.environ | {"PATH": f"{tools / 'bin'}{os.pathsep}{os.environ['PATH']}"}
            subprocess.run(["npm", "install", "--silent", "--prefix", tools, *cls.npm], env=environment, check=True)


def escaped(destination: str) -> str:
    """Escapes only what would end a link, as an author does."""
    return "".join(quote(sign) if sign in ' ()"<>%#?[]`' else sign for sign in destination)
