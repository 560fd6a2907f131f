"""A GitHub wiki, rendered by gollum. Its heading ids are not GitHub's, so the links have no fragments."""

import json
import posixpath
import subprocess
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from projects.base import PNG, Page, Project, escaped
from projects.built import Fate

# GitHub serves each page at the wiki's top, and leaves a Markdown link to the browser.
RENDER = """
module Gollum; GIT_ADAPTER = 'rugged'; end
require 'gollum-lib'
require 'json'
wiki = Gollum::Wiki.new('.', ref: `git branch --show-current`.strip)
markers = ->(page) { page ? page.raw_data.scan(/page\\d+mark/) : [] }
pages = wiki.pages + [wiki.page('Home').sidebar]
puts JSON.generate(pages.to_h { |page|
  links = Nokogiri::HTML.fragment(page.formatted_data('UTF-8')).css('a')
  links = links.select { |a| a.text =~ /^link\\d+text$/ }.map { |a|
    name = URI::DEFAULT_PARSER.unescape(a['href']).delete_prefix('./').delete_prefix('/')
    target = name.include?('/') ? wiki.paged(File.basename(name), File.dirname(name)) : wiki.page(name)
    works = a['class'].to_s.include?('internal') ? a['class'].include?('present') : !!(target || wiki.file(name))
    [a.text, works, a['href'], markers.(target)]
  }
  [page.path.dup.force_encoding('UTF-8'), {markers: markers.(page), links: links}]
})
"""


class Rendered:
    def __init__(self, pages: dict[str, Any]) -> None:
        self._links = [link for page in pages.values() for link in page["links"]]
        self.pages = {
            path: SimpleNamespace(markers=set(page["markers"]), heading_ids=[]) for path, page in pages.items()
        }

    def fates(self, own_url: Callable[[str], str]) -> dict[str, Fate]:
        return {text: Fate(works, href, frozenset(markers)) for text, works, href, markers in self._links}


class GithubWiki(Project):
    debian = ("ruby-gollum-lib", "ruby-gollum-rugged-adapter", "ruby-commonmarker")

    def make(self) -> None:
        self.add_page("Home.md", "# TITLE\n").can_move = False
        # GitHub allows a name only once.
        for name in {posixpath.basename(name): name for name in self.page_names(16)}.values():
            self.add_page(self.random.choice((name, name.replace(" ", "-"))), "# TITLE\n")
        self.pages.append(Page("_Sidebar.md", "Pages\n", can_move=False))
        self.files["images/logo.png"] = PNG

    def link(self, page: Page, text: str) -> str:
        choose = self.random.choice
        path = choose([each for each in self.pages if each.marker]).file.removesuffix(".md")
        name = posixpath.basename(path)
        right = (name, name.replace("-", " "), name.replace(" ", "-"), name.swapcase(), path, "images/logo.png")
        target = choose((*right, f"{name} gone", name.replace("-", "_") + "s", f"gone/{name}", "images/gone.png"))
        return choose((f"[[{text}|{target}]]", f"[[{text} | {target}]]", f"[{text}]({escaped(target)})"))

    def build(self, *, strict: bool = False) -> subprocess.CompletedProcess[str]:
        """gollum reads only what is committed."""
        identity = ["-c", "user.name=T", "-c", "user.email=t@example.com"]
        subprocess.run(["git", *identity, "commit", "-qam", "Edit", "--allow-empty"], cwd=self.folder, check=True)
        done = subprocess.run(
            ["ruby", "-Eutf-8", "-e", RENDER], cwd=self.folder, stdout=subprocess.PIPE, text=True, check=False
        )
        self.rendered = done.stdout
        return done

    def read_build(self) -> Any:
        return Rendered(json.loads(self.rendered))
