"""Random git histories in which every file has an identity that only the test knows."""

import posixpath
import random
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from support.checking import check
from support.repositories import commit, git

DIRECTORIES = ("", "guide/", "guide/deep/", "api/")
CHANGES = ("move", "move", "move", "both", "edit", "retitle", "delete", "twin", "twin", "swap", "shift", "link")


@dataclass(eq=False)
class Page:
    title: str
    template: list
    own: list
    links: list = field(default_factory=list)  # each the href, and the page that it was written for
    is_plain: bool = True  # it was never edited while it moved, and shares none of its names with another page

    def text(self):
        links = [f"See [this]({href})." for href, _ in self.links]
        return "\n\n".join([self.title, *self.template, *self.own, *links]) + "\n"


class History:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.templates = [[], *([self.sentence() for _ in range(12)] for _ in range(2))]
        self.pages, self.holders, self.written = {}, {}, set()
        for _ in range(10):
            self.add(self.new_name())
        for name in self.pages:
            self.link(name)
            self.link(name)

    def word(self):
        return "".join(self.random.choices("abcdefghijklmnop", k=7))

    def sentence(self):
        return " ".join(self.word() for _ in range(6)) + "."

    def new_name(self):
        return self.random.choice(DIRECTORIES) + self.word() + ".md"

    def free_name(self):
        """Often one that another file had."""
        used = sorted(self.holders.keys() - self.pages.keys())
        return self.random.choice(used) if used and self.random.random() < 0.4 else self.new_name()

    def put(self, name, page):
        self.pages[name] = page
        self.holders.setdefault(name, set()).add(page)

    def add(self, name, like=None):
        title = self.random.choice([f"# {self.word()}", f"# {self.word()}", "# Overview", ""])
        template = like.template if like else self.random.choice(self.templates)
        self.put(name, Page(title, template, [self.sentence() for _ in range(3)]))

    def link(self, name):
        target = self.random.choice([each for each in self.pages if each != name])
        href = posixpath.relpath(target, posixpath.dirname(name) or ".")
        if href not in dict(self.pages[name].links):
            self.pages[name].links.append((href, self.pages[target]))

    def change(self, name, other):
        page = self.pages[name]
        match self.random.choice(CHANGES):
            case "move":
                self.put(self.free_name(), page)
                del self.pages[name]
            case "both":
                self.put(self.free_name(), page)
                del self.pages[name]
                page.own[0], page.is_plain = self.sentence(), False
            case "edit":
                page.own[self.random.randrange(len(page.own))] = self.sentence()
                page.own.append(self.sentence())
            case "retitle":
                page.title = f"# {self.word()}"
            case "delete":
                del self.pages[name]
            case "twin":
                self.add(self.free_name(), like=page)
                del self.pages[name]
            case "swap":
                self.put(name, self.pages[other])
                self.put(other, page)
            case "shift":
                self.put(self.new_name(), page)
                self.add(name, like=page)
            case "link":
                self.link(name)

    def write(self):
        for name in self.written - self.pages.keys():
            Path(name).unlink()
        for name, page in self.pages.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(page.text())
        self.written = set(self.pages)


def rehearse(seed):
    """Makes a history in the working directory and fixes it. Counts the edits and the plain moves."""
    history = History(seed)
    git("init")
    history.write()
    for _ in range(6):
        commit()
        names = history.random.sample(sorted(history.pages), min(len(history.pages) // 2, 3) * 2)
        for name, other in list(zip(names[::2], names[1::2], strict=True))[: history.random.randint(1, 3)]:
            history.change(name, other)
        history.write()
    history.random.choice([commit, lambda: git("add", "-A"), lambda: None])()
    check(".", fix=True, log_level="error")
    for holders in history.holders.values():
        for page in holders:
            page.is_plain &= len(holders) == 1
    counts = Counter()
    for name, page in history.pages.items():
        for (old, target), new in zip(page.links, re.findall(r"\((.*)\)", Path(name).read_text()), strict=True):
            was, now = (history.pages.get(posixpath.normpath(f"{name}/../{href}")) for href in (old, new))
            counts["edits"] += new != old
            counts["wrong"] += new != old and now is not target
            if was is None and target in history.pages.values() and target.is_plain and page.is_plain:
                counts["plain"] += 1
                counts["repaired"] += now is target
    return counts
