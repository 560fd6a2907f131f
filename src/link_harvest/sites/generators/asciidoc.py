"""What the generators for AsciiDoc share: attributes in targets, includes in place, and references within a page."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from urllib.parse import quote

from msgspec.structs import replace

from link_harvest import formats
from link_harvest.model.documents import Document, PageFacts
from link_harvest.model.profile import UrlStyle
from link_harvest.model.sources import INCLUDE_ROLES, Dialect, Role, SourceFacts
from link_harvest.patterns import lazy_pattern
from link_harvest.sites.generators.base import Generator
from link_harvest.sites.generators.includes import Includes, Origin
from link_harvest.sites.generators.links import Link, Resolution, unjudged
from link_harvest.sites.generators.outlines import Outlines

UNKNOWN_ATTRIBUTE = lazy_pattern(r"\{[\w:-]+\}")

_TEMPLATE = "{"  # a link that starts so is not judged


class AsciiDocGenerator(Generator):
    """A record has its target as written. `complete` gives what that became when the file's pages were expanded."""

    page_extensions: tuple[str, ...] = formats.INPUT_FORMATS["asciidoc"].extensions
    url_style: UrlStyle = "html"

    @property
    def outlines(self) -> Outlines:
        raise NotImplementedError

    def is_adrift(self, file: Path) -> bool:
        """Whether the file is meant for a page that is not known, so that its links do not start from itself."""
        raise NotImplementedError

    def origins(self, file: Path) -> list[Origin]:
        return self.outlines.origins(file) if _is_asciidoc(file) else []

    def make_includes(self, resolve: Callable[[Path, str, str], Resolution]) -> Includes:
        return _IncludesInPlace(self, resolve)

    def starts_at_own_file(self, file: Path, link: Link) -> bool:
        return link.role in INCLUDE_ROLES

    def assume_front_matter(self, former: Path, text: str) -> None:
        self.outlines.assume_text(former, text)

    def dialect_of(self, file: Path) -> Dialect:
        inherited = self.outlines.shares(file)[0].inherited if _is_asciidoc(file) else {}
        return replace(
            self.dialect, variables=tuple((name, value) for name, value in inherited.items() if value is not None)
        )

    def complete(self, file: Path, href: str, role: Role | None) -> str:
        if not _is_asciidoc(file):
            return href
        first, *others = self.outlines.expansions(file).get(href, [href])
        return _TEMPLATE + href if others or UNKNOWN_ATTRIBUTE.search(first) else first

    def in_page(self, page: Path, reference: str) -> Resolution:
        """Resolves a reference to an id, or to a title."""
        outline = self.outlines.of(page)
        name = reference if reference in outline.ids else outline.ids_by_title.get(reference, reference)
        if name and name not in outline.ids and self.is_adrift(page):
            return unjudged("inserted")
        return with_fragment(Resolution(page, True), name)

    def resolve(self, file: Path, link: Link) -> Resolution:
        if link.path or link.role not in (None, "xref"):
            found = super().resolve(file, link)
            if found.is_dead and self.is_adrift(file):
                return unjudged("inserted")
            return found if found.fragment is not None else with_fragment(found, link.fragment)
        is_exact = link.role is None and not self.is_adrift(file)
        return with_fragment(Resolution(file, True), link.fragment) if is_exact else self.in_page(file, link.fragment)


class _IncludesInPlace(Includes):
    def __init__(self, generator: AsciiDocGenerator, resolve: Callable[[Path, str, str], Resolution]) -> None:
        super().__init__(generator, resolve)
        self._outlines = generator.outlines
        self.origins = cache(generator.origins)

    def whole(self, file: Path) -> tuple[Document, bool] | None:
        outline = self._outlines.of(file)
        facts = PageFacts(source=SourceFacts(id_hints=tuple(sorted(outline.id_hints))))
        return Document(facts, [], list(outline.ids), []), outline.is_complete


def with_fragment(found: Resolution, name: str) -> Resolution:
    """The target as written may have an attribute in its fragment, or may not parse as a URL."""
    return found._replace(fragment=quote(name, safe="!$&'()*+,;=:@/?~%")) if found.path else found


def _is_asciidoc(file: Path) -> bool:
    return file.suffix.lower() in AsciiDocGenerator.page_extensions
