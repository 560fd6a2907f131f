"""Resolves links as mdBook does: `.md` becomes `.html`, in a chapter's file name and in links alike."""

from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from link_harvest.model.sources import INCLUDE_ROLES, KeyRule, MarkdownExtension, TextRule
from link_harvest.sites.generators.base import Generator
from link_harvest.sites.generators.config import Settings, read_data
from link_harvest.sites.generators.files import text_of
from link_harvest.sites.generators.links import Link, Resolution, unjudged
from link_harvest.sites.paths import is_within

_TAG = r"(?<!\\)\{\{\s*+#%s\s++(?P<target>[^\s:{}]++)(?P<part>:)?[^{}]*+\}\}"
_THEME_FILES = (
    "/print.html", "/toc.html", "/favicon*", "/css/*", "/fonts/*", "/FontAwesome/*", "/searchindex*", "/book*.js",
)  # fmt: skip


class MdBook(Generator):
    name = "mdbook"
    config_files = ("book.toml",)
    default_content = "src"
    page_extensions = (".md",)
    heading_ids = "mdbook"
    markdown_extensions: tuple[MarkdownExtension, ...] = ()
    text_rules = (
        TextRule("#include", "include", _TAG % "include", True),
        TextRule("#rustdoc_include", "listing", _TAG % "rustdoc_include", True),
        TextRule("#playground", "listing", _TAG % "playground", True),
    )

    def configure(self, config: Path | None) -> None:
        settings = Settings(read_data(config) if config else None)
        if directory := settings.section("book").text("src"):
            self.set_content(directory)
        self.static = [("/", self.home)]
        html = settings.section("output", "html")
        self._knows_base = "site-url" in html or "cname" in html  # a host's name is written to the site's root
        self.set_url(html.text("site-url", "/"))
        self.host = self.host or html.text("cname").lower() or None
        self.generated += [
            *_THEME_FILES,
            *(f"/{name}" for key in ("css", "js") for name in html.texts(f"additional-{key}")),
        ]
        moved = ["/" + old.lstrip("/") for old in html.section("redirect").values]
        if config and moved and self._knows_base:
            self.menus[config] = (KeyRule("^/output/html/redirect/", "route", "(/.*)"),)
        self._moved_ids = {path for path in moved if "#" in path}
        self.redirected += [path.removesuffix(end) for path in moved for end in ("", "index.html", ".html")]
        if any(not name.startswith(("html", "linkcheck")) for name in settings.section("output").values):
            self.generated += ["*.pdf", "*.epub", "*.zip"]  # which a script puts beside the pages
        # It is on by default since version 0.5, and the config does not name the version.
        for key in ("smart-punctuation", "curly-quotes"):
            if key in html:
                self.markdown_extensions = ("smart-punctuation" if html.flag(key) else "plain-punctuation",)
        self._preprocessors = settings.section("preprocessor").values.keys()
        has_defaults = settings.section("build").flag("use-default-preprocessors", True)
        self.markdown_extensions += ("admonish",) if "admonish" in self._preprocessors else ()
        commands = (each.text("command") for each in settings.named_sections("preprocessor").values())
        self._has_own_code = any(command and not command.startswith("mdbook-") for command in commands)
        self._renames_readme = has_defaults or "index" in self._preprocessors
        self.preprocessed = bool(self._preprocessors - {"index", "links"})
        self.reports_undefined_references = not self.preprocessed
        self._summary = self.home / "SUMMARY.md"

    def site_paths(self, file: Path) -> list[str]:
        name = "/" + self.relative(file).removesuffix(".md")
        is_index = self._renames_readme and file.stem.lower() == "readme"
        own = (name.removesuffix(file.stem) + "index" if is_index else name) + ".html"
        return [own, "/index.html"] if file == next(iter(self._chapters), None) else [own]

    def is_draft(self, file: Path) -> bool:
        """While the summary names a file that is gone, any other may be that chapter under its new name."""
        return self._is_summary_sound and file not in self._chapters

    def has_page(self, file: Path, *, is_included: bool) -> bool:
        return self.builds(file) and not (is_included and self._chapters and file not in self._chapters)

    def allows_empty_links(self, file: Path) -> bool:
        """In the summary, one is a chapter that is yet to be written."""
        return file == self._summary

    def linked_as(self, file: Path, target: Path) -> Path:
        """A README is built as `index.html`, and only the summary's links follow it there."""
        is_renamed = self._renames_readme and target.name.lower() == "readme.md" and file != self._summary
        return target.with_name("index.md") if is_renamed else target

    def resolve_file(self, file: Path, link: Link) -> Resolution | None:
        if link.role in INCLUDE_ROLES:
            return self.first_file([file.parent / link.path])
        # A fragment that is written like a title may be for the book's own code to look up.
        if self._has_own_code and not link.path and link.fragment != link.fragment.lower().replace(" ", ""):
            return unjudged("name")
        if not link.path.endswith(".md"):
            return None
        target = self.beside(file, link.path)
        if file == self._summary:
            return self.first_file([target])
        found = self.resolve_url(file, link._replace(path=link.path[:-3] + ".html"))
        # A file such as the repository's README gets no page in a neighbouring book either.
        is_above = found.doubt == "outside" and target.parent in self.home.parents and self.is_file(target)
        return Resolution(target) if found.is_dead or is_above else found

    def resolve_url(self, file: Path, link: Link) -> Resolution:
        """A book is often one directory of a larger site, so a link that may leave it is not judged."""
        found = super().resolve_url(file, link)
        if found.exists and not self._climbs_out(file, link):
            path = self.site_paths(found.path)[0] if self._moved_ids and found.path else ""
            return unjudged("redirect") if f"{path}#{link.fragment}" in self._moved_ids else found
        is_ours = not link.path.startswith("/") or self._knows_base or self.makes_first_segment(link.path)
        return found if is_ours and not self._climbs_out(file, link) else unjudged("outside")

    def _climbs_out(self, file: Path, link: Link) -> bool:
        return not self._knows_base and not is_within(self.beside(file, link.path), self.home)

    @cached_property
    def _is_summary_sound(self) -> bool:
        return bool(self._chapters) and all(map(self.is_file, self._chapters))

    @cached_property
    def _chapters(self) -> dict[Path, None]:
        """The files that the summary names, in order. There are none if a preprocessor writes it."""
        from pyromark import events

        chapters: dict[Path, None] = {}
        is_written = any("summary" in name for name in self._preprocessors)
        for event in () if is_written else events(text_of(self._summary)):
            match event:
                case {"Start": {"Link": {"dest_url": str(path)}}} if path and "://" not in path:
                    chapters[self.beside(self._summary, unquote(path))] = None
        return chapters
