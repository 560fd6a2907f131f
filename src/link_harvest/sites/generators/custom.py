"""Resolves links by a table from the user's settings."""

from pathlib import Path

from link_harvest import formats
from link_harvest.errors import InputError
from link_harvest.model.profile import Profile, with_prefixes
from link_harvest.sites.generators.base import LOCALE, Generator
from link_harvest.sites.generators.links import Link, Resolution
from link_harvest.sites.paths import Listings, absolute


class Custom(Generator):
    name = "custom"
    page_extensions = formats.SOURCE_EXTENSIONS
    markdown_extensions = ("admonitions", "templates")
    adds_base = True

    def __init__(self, top: Path, profile: Profile, listings: Listings) -> None:
        super().__init__(top, None, listings)
        self.content = {absolute(top / name): prefix for name, prefix in with_prefixes(profile.content).items()}
        static = [(prefix, absolute(top / name)) for name, prefix in with_prefixes(profile.static).items()]
        self.static = [*static, *((prefix, directory) for directory, prefix in self.content.items())]
        for _, directory in self.static:
            if not directory.is_dir():
                raise InputError(f"generators: {directory} is not a folder. Write a path from the repository's top.")
        self.set_url(profile.url)
        self.index_names, self.path_key = tuple(profile.index), profile.path_key
        self.url_style, self.relative_links, self.heading_ids = profile.url_style, profile.relative_links, profile.ids
        self.generated += ["/" * (not glob.startswith(("/", "*"))) + glob for glob in profile.generated]
        if profile.fallback_locale:
            self._find_translations(profile.fallback_locale)

    def _find_translations(self, locale: str) -> None:
        """A language is a content folder, a directory in one, or for the fallback also that folder's top."""
        for directory in self.content:
            original = directory / locale if locale in self.listings.names_in(directory) else directory
            names = sorted(self.listings.names_in(directory) - {locale})
            self.fallbacks |= {directory / name: original for name in names if LOCALE.fullmatch(name)}
            for other in self.content:
                if len(other.parts) == len(directory.parts) and set(other.parts) - set(directory.parts) == {locale}:
                    self.fallbacks[directory] = other

    def resolve_file(self, file: Path, link: Link) -> Resolution | None:
        """Most generators take a source's name for its page, and an image from beside the file, whatever else."""
        names_file = link.is_image or link.extension in self.page_extensions
        if names_file and not link.role and (found := self.first_file([self.beside(file, link.path)])).exists:
            return found
        return super().resolve_file(file, link)
