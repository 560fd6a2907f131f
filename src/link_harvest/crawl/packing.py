"""Parses bytes into a page that is ready to store. It holds no state, so it can run in any process."""

import hashlib

import msgspec
from msgspec.structs import replace

from link_harvest.errors import PageTooLargeError, UnreadableDocumentError
from link_harvest.model.documents import ParseOptions
from link_harvest.model.outcomes import ErrorKind
from link_harvest.store.edges import edges_of, edges_of_survey
from link_harvest.store.facts import PackedPage

_encode = msgspec.json.Encoder().encode
_PAGE = msgspec.msgpack.Decoder(PackedPage)


class Unreadable(msgspec.Struct, frozen=True):
    """The reason why a body could not be parsed."""

    error: ErrorKind
    detail: str


def pack(body: bytes, options: ParseOptions, folder_url: str | None, with_records: bool = True) -> bytes | Unreadable:
    """Returns a PackedPage as one byte string, which is far cheaper to send than its many parts."""
    page = pack_page(body, options, folder_url, with_records)
    return page if isinstance(page, Unreadable) else msgspec.msgpack.encode(page)


def pack_page(
    body: bytes, options: ParseOptions, folder_url: str | None, with_records: bool
) -> PackedPage | Unreadable:
    """Without `with_records` the page has only its edges, as the `links` and `destinations` views need."""
    from link_harvest.page.reader import read_document

    try:
        document = read_document(body, options)
    except PageTooLargeError as error:
        return Unreadable("too-large", str(error))
    except UnreadableDocumentError as error:
        return Unreadable("bad-response", str(error))
    except MemoryError:
        return Unreadable("too-large", "reading it takes more memory than there is")
    except Exception as error:
        return Unreadable("bad-response", f"the page could not be parsed ({type(error).__name__})")
    records, survey = document.occurrences, document.survey
    edges = edges_of_survey(survey, folder_url) if survey else edges_of(records, options.rendered, folder_url)
    if edges is None:
        return pack_page(body, replace(options, stage="references"), folder_url, with_records)
    if survey and (own := survey.fragments.get(options.url or "")):
        own[:] = set(own).difference(document.fragment_ids)
    return PackedPage(
        facts=document.facts,
        sha256=hashlib.sha256(body).hexdigest(),
        record_count=survey.record_count if survey else len(records),
        link_count=survey.link_count if survey else sum([record.type == "link" for record in records]),
        occurrences=_encode(records) if with_records else b"[]",
        fragment_ids=_encode(document.fragment_ids) if with_records else b"[]",
        blocks=_encode(document.blocks),
        edges=edges,
        profile=msgspec.msgpack.encode(document.profile) if document.profile else None,
        survey=msgspec.msgpack.encode(replace(survey, named_in_full=[])) if survey else None,
        text=document.text.packed() if document.text else None,
    )


def unpack(packed: bytes) -> PackedPage:
    return _PAGE.decode(packed)
