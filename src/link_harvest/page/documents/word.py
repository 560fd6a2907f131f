"""Reads a Word document's text, footnotes and endnotes, through the HTML that mammoth makes of them."""

from importlib.util import find_spec
from io import BytesIO
from zipfile import ZipFile

from msgspec.structs import replace

from link_harvest.errors import MissingExtraError, PageTooLargeError, UnreadableDocumentError
from link_harvest.limits import MAX_PAGE_BYTES
from link_harvest.model.documents import Document, ParseOptions
from link_harvest.page.documents.markup import read_markup

_STYLES = "p[style-name='Title'] => h1:fresh"


def require_docx_support() -> None:
    """Raises `MissingExtraError` unless mammoth is installed."""
    if find_spec("mammoth") is None:
        raise MissingExtraError.for_extra("docx", "Reading a Word document")


def read_docx(body: bytes | str, options: ParseOptions) -> Document:
    require_docx_support()
    if isinstance(body, str):
        raise UnreadableDocumentError("The Word document was given as text.", 'Give its bytes: open it with "rb".')
    document = read_markup(_as_html(BytesIO(body)), replace(options, for_run=True))
    return replace(document, facts=replace(document.facts, title=document.facts.heading))


def _as_html(file: BytesIO) -> str:
    import mammoth

    try:
        # A member is never unpacked past the size that it declares.
        size = sum(each.file_size for each in ZipFile(file).infolist() if "/media/" not in each.filename)
        if size <= MAX_PAGE_BYTES:
            converted = mammoth.convert_to_html(
                file, style_map=_STYLES, include_embedded_style_map=False, convert_image=lambda _: []
            )
            return str(converted.value)
    except Exception as error:  # mammoth has no errors of its own
        raise UnreadableDocumentError("It is damaged, or no Word document.", "Save it again as .docx.") from error
    raise PageTooLargeError(f"The Word document unpacks to more than {MAX_PAGE_BYTES >> 20} MiB.", "Split it.")
