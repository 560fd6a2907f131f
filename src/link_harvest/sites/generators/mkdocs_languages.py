"""The plugin mkdocs-static-i18n, which marks a translation by a directory, `fr/a.md`, or by a suffix, `a.fr.md`."""

import posixpath

from link_harvest.sites.generators.config import Settings


class Languages:
    """Works on paths from the docs directory. With no plugin there is one language, which has no name."""

    def __init__(self, options: Settings) -> None:
        listed = {each.text("locale"): each for each in options.sections("languages")}
        listed = listed or dict.fromkeys(options.section("languages").values, Settings())  # before version 1
        chosen = (name for name, each in listed.items() if each.flag("default"))
        self._default = next(chosen, options.text("default_language"))
        self._names = [name for name in dict.fromkeys((self._default, *listed)) if name]
        self._in_folders = options.text("docs_structure") == "folder"
        self._falls_back = options.flag("fallback_to_default", True)

    def __bool__(self) -> bool:
        return bool(self._names)

    def split(self, path: str) -> tuple[str, str]:
        """Returns a file's language, and its path without the mark of that."""
        if self._in_folders:
            language, _, rest = path.partition("/")
        else:
            stem, extension = posixpath.splitext(path)
            start, _, language = stem.rpartition(".")
            rest = start and start + extension
        return (language, rest) if rest and language in self._names else (self._default, path)

    def candidates(self, path: str, language: str) -> list[str]:
        """Returns the files that a path may mean on a page in that language, the preferred one first."""
        own, plain = self.split(path)
        marked = [self._marked(plain, each) for each in (language, self._default) if each]
        if plain == path or (self._in_folders and own == language):
            return [*marked, plain]
        return [path] if own in (language, self._default) else []  # each language is built by itself

    def as_written(self, path: str, language: str) -> str:
        """Returns the path by which a page in that language names a file."""
        own, plain = self.split(path)
        if plain == path or own not in (language, self._default):
            return path
        return self._marked(plain, language) if self._in_folders else plain

    def copied_to(self, path: str) -> list[str]:
        """Returns the files that may be at a path of the site."""
        first, _, rest = path.partition("/")
        language, plain = (first, rest) if first in self._names else (self._default, path)
        return self.candidates(plain, language) if self else []

    def prefixes(self, language: str) -> list[str]:
        """Returns the start of each URL at which a page in that language may be, its own first."""
        if language != self._default:
            return [f"/{language}"]
        return ["", *(f"/{each}" for each in self._names if each != language and self._falls_back)]

    def _marked(self, path: str, language: str) -> str:
        stem, extension = posixpath.splitext(path)
        return f"{language}/{path}" if self._in_folders else f"{stem}.{language}{extension}"
