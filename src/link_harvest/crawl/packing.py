"""Parses bytes into a page that is ready to store. It holds no state, so it can run in any process."""

import hashlib

import msgspec

from link_harvest.errors import PageTooLargeError, UnreadableDocumentError
from link_harvest.model.documents import ParseOptions
from link_harvest.model.outcomes import ErrorKind
from link_harvest.store.edges import edges_of
from link_harvest.store.facts import PackedPage

_encode = msgspec.json.Encoder().encode
_PAGE = msgspec.msgpack.Decoder(PackedPage)


class Unreadable(msgspec.Struct, frozen=True):
    """The reason why a body could not be parsed."""

    error: ErrorKind
    detail: str


def pack(body: bytes, options: ParseOptions, folder_url: str | None, with_records: bool = True) -> bytes | Unreadable:
    """Returns a PackedPage as one byte string, which is far cheaper to send than its many parts.

    Without `with_records` it has only its edges, which are all that the `links` and `destinations` views need.
    """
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
    edges = edges_of(document.occurrences, options.rendered, folder_url)
    page = PackedPage(
        facts=document.facts,
        sha256=hashlib.sha256(body).hexdigest(),
        record_count=len(document.occurrences),
        link_count=sum([occurrence.type == "link" for occurrence in document.occurrences]),
        occurrences=_encode(document.occurrences) if with_records else b"[]",
        fragment_ids=_encode(document.fragment_ids) if with_records else b"[]",
        blocks=_encode(document.blocks),
        edges=edges,
        profile=msgspec.msgpack.encode(document.profile) if document.profile else None,
    )
    return msgspec.msgpack.encode(page)


def unpack(packed: bytes) -> PackedPage:
    return _PAGE.decode(packed)
