"""Reads a Word document: its text, notes, comments, headers and footers."""

import posixpath
import zlib
from io import BytesIO
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser
from zipfile import BadZipFile, ZipFile

from msgspec.structs import replace

from link_harvest.errors import PageTooLargeError, UnreadableDocumentError, too_many_links
from link_harvest.limits import MAX_PAGE_BYTES
from link_harvest.model.documents import Document, ParseOptions
from link_harvest.model.records import Region, number_by_type
from link_harvest.page.documents.markup import read_markup
from link_harvest.page.documents.word_html import Styles, WordWriter
from link_harvest.page.html.parsing import refuse_too_many_elements

_REGIONS: dict[str, Region] = {"comments": "aside", "header": "header", "footer": "footer"}  # by the type of the part
# RuntimeError is an encrypted member, an unknown compression, or elements that nest too deep.
_DAMAGE = (BadZipFile, EOFError, LookupError, OSError, ParseError, RuntimeError, ValueError, zlib.error)


def read_docx(body: bytes | str, options: ParseOptions) -> Document:
    if isinstance(body, str):
        raise UnreadableDocumentError("The Word document was given as text.", 'Give its bytes: open it with "rb".')
    try:
        html = _as_html(_Package(body, options.max_links))
    except _DAMAGE:
        raise UnreadableDocumentError(
            "It is damaged, has a password, or is no Word document.", "Save it again as .docx, without a password."
        ) from None
    # The file says what its main text is, so nothing need be guessed.
    options = replace(options, for_run=True, main_text=False)
    documents = {region: read_markup(each, options) for region, each in html.items()}
    records = []
    for region, document in documents.items():
        for record in document.occurrences:
            record.region, record.in_content = region, region == "main"
            records.append(record)
    if len(records) > options.max_links:
        raise too_many_links(options.max_links)
    number_by_type(records)
    main = documents["main"]
    return replace(main, occurrences=records, facts=replace(main.facts, title=main.facts.heading))


class _Package:
    """The XML parts of a ZIP file, which refer to each other and to URLs through their relationships."""

    def __init__(self, body: bytes, max_links: int) -> None:
        self._archive = ZipFile(BytesIO(body))
        self._members = {each.filename.lower(): each for each in self._archive.infolist()}
        self._room, self._max_links = MAX_PAGE_BYTES, max_links

    def root(self, name: str) -> Element:
        member = self._members[name.lower()]
        self._room -= member.file_size
        if self._room < 0:
            raise PageTooLargeError(f"The Word document unpacks to more than {MAX_PAGE_BYTES >> 20} MiB.", "Split it.")
        with self._archive.open(member) as file:
            xml = file.read(member.file_size)
        refuse_too_many_elements(xml, self._max_links)
        parser = XMLParser(target=_WithoutDoctype())
        parser.feed(xml)
        root: Element = parser.close()
        return root

    def targets(self, name: str) -> dict[str, str]:
        return {each.attrib["Id"]: each.get("Target", "") for each in self._relationships(name)}

    def parts(self, name: str) -> dict[str, list[str]]:
        """Returns the names of the parts that a part refers to, by their type."""
        found: dict[str, list[str]] = {}
        for each in self._relationships(name):
            part = posixpath.normpath(posixpath.join(posixpath.dirname(name), each.get("Target", ""))).lstrip("/")
            found.setdefault(each.get("Type", "").rpartition("/")[2], []).append(part)
        return found

    def _relationships(self, name: str) -> list[Element]:
        folder, file = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        return list(self.root(listing)) if listing.lower() in self._members else []


class _WithoutDoctype(TreeBuilder):
    def doctype(self, *_: object) -> None:
        raise ValueError("The format allows no doctype, whose entities could expand without bound.")


def _as_html(package: _Package) -> dict[Region, str]:
    main = package.parts("")["officeDocument"][0]
    parts, root = package.parts(main), package.root(main)
    if not root.tag.endswith("}document"):
        raise ValueError("A workbook or a presentation is packed the same way.")
    if "aFChunk" in parts:
        raise UnreadableDocumentError(
            "It holds content in another format, which Word converts on opening.", "Open it in Word and save it."
        )
    writer = WordWriter(
        Styles([package.root(name) for kind in ("styles", "numbering") for name in parts.get(kind, ())])
    )
    html: dict[Region, str] = {"main": writer.story(root, package.targets(main))}
    for name in (*parts.get("footnotes", ()), *parts.get("endnotes", ())):
        html["main"] += writer.notes(package.root(name), package.targets(name))
    for kind, region in _REGIONS.items():
        if stories := [writer.story(package.root(name), package.targets(name)) for name in parts.get(kind, ())]:
            html[region] = "".join(dict.fromkeys(stories))  # sections often repeat a header
    return html
