"""Defines the profile of a page, by which `compare` recognises it and tells what it lost."""

from enum import IntEnum

import msgspec


class BlockRole(IntEnum):
    """What a block of a page's text is part of. Run files store the values."""

    LINKS = 0  # a menu, or another block that has little but links
    MAIN = 1
    BESIDE_MAIN = 2


class PageProfile(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """A page's metadata and a sketch of its main text. Stored in run files: only add fields, with a default."""

    description: str | None = None
    h1: str | None = None
    hreflang: tuple[str, ...] = ()  # the languages of its alternates, in lower case and sorted
    structured_data: tuple[str, ...] = ()  # the types in its JSON-LD, microdata and RDFa, sorted
    sketch: bytes = b""  # the smallest hashes of the main text's shingles; see page/sketch.py
    roles: bytes | None = None  # the `BlockRole` of each block of the page's text; None before format 3
    unscripted_text: bytes | None = None  # if it was rendered only as a sample, the `PageText` that `roles` is of
    words: int = 0  # in the main text
    filler_words: int = 0  # those of them that are in blocks of lorem ipsum
    is_listing: bool = False  # the main text is mostly links to other pages, and their teasers
    canonicals: tuple[str, ...] = ()  # the distinct ones of the head and the `Link` header
    alternates: tuple[tuple[str, str], ...] = ()  # each `hreflang` of those two, in lower case, with its URL; sorted
    form_hosts: tuple[str, ...] = ()  # the other hosts that its forms post to, sorted
    size: int | None = None  # in bytes, decompressed, as the server sent it
