"""Parses bytes into a page that is ready to store. It holds no state, so it can run in any process."""

import hashlib
import re

import msgspec

from link_harvest import urls
from link_harvest.errors import PageTooLargeError, UnreadableDocumentError
from link_harvest.model.documents import ParseOptions
from link_harvest.model.outcomes import ErrorKind
from link_harvest.model.records import Occurrence
from link_harvest.store.facts import Edge, PackedPage

_NAMES_ITS_HOST = re.compile(r"\s*(?:[a-z]+:)?[/\\]{2}", re.IGNORECASE)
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


def edges_of(occurrences: list[Occurrence], keep_routes: bool, folder_url: str | None) -> list[Edge]:
    has_outside = folder_url is not None and urls.path(folder_url) != "/"
    inside: dict[str, list[tuple[int, str | None]]] = {}
    outside: dict[str, list[tuple[int, str | None]]] = {}
    for index, occurrence in enumerate(occurrences):
        resolved = occurrence.resolved_url
        if resolved is None:
            continue
        url = resolved.partition("#")[0]
        if keep_routes:
            url += urls.hash_route(resolved)
        group = outside if has_outside and folder_url and _leaves(folder_url, url, occurrence.raw_href) else inside
        place = index, occurrence.anchor if occurrence.type == "link" else None
        if url in group:
            group[url].append(place)
        else:
            group[url] = [place]
    return [
        Edge(url, group is outside, sum([anchor is not None for _, anchor in places]), _encode(places))
        for group in (inside, outside)
        for url, places in group.items()
    ]


def _leaves(folder_url: str, url: str, raw_href: str) -> bool:
    """Says whether a link names the folder's host and another path, and so means a neighbouring site."""
    return (
        _NAMES_ITS_HOST.match(raw_href) is not None
        and urls.split(url)[1] == urls.split(folder_url)[1]
        and not (urls.path(url) + "/").startswith(urls.path(folder_url))
    )
