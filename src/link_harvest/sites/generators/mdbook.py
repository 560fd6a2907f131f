"""Resolves links as mdBook does: `.md` becomes `.html`, in a chapter's file name and in links alike."""

from pathlib import Path

from link_harvest.model.sources import INCLUDE_ROLES
from link_harvest.sites.generators.base import Generator
from link_harvest.sites.generators.config import Settings, read_data
from link_harvest.sites.generators.links import Link, Resolution


class MdBook(Generator):
    name = "mdbook"
    config_files = ("book.toml",)
    default_content = "src"
    page_extensions = (".md",)
    heading_ids = "mdbook"

    def configure(self, config: Path | None) -> None:
        settings = Settings(read_data(config) if config else None)
        if directory := settings.section("book").text("src"):
            self.set_content(directory)
        self.static = [("/", self.home)]
        html = settings.section("output", "html")
        # A book is often one directory of a larger site, so a link that leaves it is not judged.
        self.set_url(html.text("site-url").strip("/") or "book")
        self.generated += [
            "/index.html",
            "/print.html",
            *("/" + old.lstrip("/") for old in html.section("redirect").values),
        ]

    def site_paths(self, file: Path) -> list[str]:
        name = "/" + self.relative(file).removesuffix(".md")
        return [(name.removesuffix(file.stem) + "index" if file.stem.lower() == "readme" else name) + ".html"]

    def linked_as(self, file: Path, target: Path) -> Path:
        """A README is built as `index.html`, and only the summary's links follow it there."""
        is_renamed = target.name.lower() == "readme.md" and self.relative(file) != "SUMMARY.md"
        return target.with_name("index.md") if is_renamed else target

    def resolve_file(self, file: Path, link: Link) -> Resolution | None:
        if link.role in INCLUDE_ROLES:
            return super().resolve_file(file, link)
        if link.extension != ".md":
            return None
        target = self.beside(file, link.path)
        found = self.first_file([target])
        by_url = self.resolve_url(file, link._replace(path=link.path[:-3] + ".html"))
        return by_url if by_url.exists else found
