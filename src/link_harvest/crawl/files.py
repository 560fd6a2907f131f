"""Reads a folder's listed pages in batches. A worker opens the files itself, and only what it finds comes back."""

import os
import pickle
from functools import lru_cache
from typing import Self
from weakref import WeakValueDictionary

import msgspec
from msgspec.structs import replace

from link_harvest import clock, urls
from link_harvest.crawl.packing import Unreadable, pack_page
from link_harvest.crawl.plan import Needs, Plan
from link_harvest.crawl.reading import DocumentReader, PageRules, is_download
from link_harvest.crawl.scope import Scope
from link_harvest.crawl.visits import Hop
from link_harvest.formats import format_of_response
from link_harvest.model.outcomes import Code
from link_harvest.retrieve.response import Request, Response, any_body
from link_harvest.sites.build import Folder
from link_harvest.store.facts import PackedPage, SeedSource, Target
from link_harvest.workers import HEAVY_BYTES, ParserCrashedError
from link_harvest.workers.parsers import Parsers

_MOST_IN_A_BATCH = 24
_LEAST_BATCHES_PER_CALL = 4  # of those that are under way at once, so that the workers end at about the same time


class _ReadFile(msgspec.Struct, frozen=True, array_like=True):
    content_type: str | None
    file: str
    code: Code | None
    page: PackedPage


_decode_batch = msgspec.msgpack.Decoder(list[_ReadFile | None]).decode


class FileBatches:
    """Gives the hop that a visit would, for the pages that need nothing but parsing. The rest are visited."""

    def __init__(self, plan: Plan, folder: Folder, scope: Scope, reader: DocumentReader, parsers: Parsers) -> None:
        self.size = max(1, min(_MOST_IN_A_BATCH, len(plan.files) // (parsers.capacity * _LEAST_BATCHES_PER_CALL)))
        self.most_at_once = parsers.capacity
        self._folder = _SharedFolder(folder)
        self._scope = scope
        self._reader = reader
        self._parsers = parsers
        self._by_path = Needs.FINDINGS_ONLY in plan.needs

    @classmethod
    def of(cls, plan: Plan, scope: Scope, reader: DocumentReader, parsers: Parsers) -> Self | None:
        """A cluster lacks the files, a browser needs their bytes, and a credential must be masked in them."""
        folder, options = plan.starts.folder, plan.options
        if not (folder and plan.files) or options["cluster"] or options["render"] == "always" or reader.masks_secrets:
            return None
        return cls(plan, folder, scope, reader, parsers)

    def takes(self, target: Target) -> bool:
        is_listed = target.sources & SeedSource.FILE and not target.sources & SeedSource.START
        return bool(is_listed) and self._scope.wants_page(target.url)

    async def read(self, targets: list[Target]) -> list[Hop | None]:
        wanted = [target.url for target in targets]
        try:
            packed = await self._parsers.run(_read_files, self._folder, wanted, self._reader.rules, self._by_path)
        except ParserCrashedError:  # each is then tried alone, and only the one at fault fails
            return [None] * len(targets)
        now = clock.now()
        return [
            Hop(Response(url, 200, found.content_type, file=found.file, code=found.code), "page", found.page, now)
            if found
            else None
            for url, found in zip(wanted, _decode_batch(packed), strict=True)
        ]


def _read_files(shared: "_SharedFolder", wanted: list[str], rules: PageRules, by_path: bool) -> bytes:
    return msgspec.msgpack.encode([_read_file(shared.folder, url, rules, by_path) for url in wanted])


def _read_file(folder: Folder, url: str, rules: PageRules, by_path: bool) -> _ReadFile | None:
    response, part = folder.respond(Request(url, any_body)), folder.part(url)
    body, row = response.body, format_of_response(response.media_type, urls.path(url))
    if not (body and response.file and row and row.is_page) or row.named_only or len(body) > HEAVY_BYTES:
        return None
    if is_download(response, part):
        return None
    options = rules.options_for(response, "page", part, is_own=True)
    page = pack_page(body, options, rules.folder_url, rules.with_records)
    if isinstance(page, Unreadable):
        return None
    page = rules.finished(page, "page", part, body, options)
    if page.facts.obstacle:
        return None
    if by_path and page.original and (path := part.source_of(url)):
        page = replace(page, original=replace(page.original, body=b"", path=bytes(path)))
    return _ReadFile(response.content_type, response.file, response.code, page)


class _SharedFolder:
    """Takes a folder to a worker, which keeps it with all that it has learnt for the job's later batches."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._job = int.from_bytes(os.urandom(16))
        self._pickled: bytes | None = None
        _originals[self._job] = self

    def __reduce__(self) -> tuple[object, ...]:
        self._pickled = self._pickled or pickle.dumps(self.folder)
        return _arrived, (self._job, self._pickled)


_originals: WeakValueDictionary[int, _SharedFolder] = WeakValueDictionary()  # a forked worker has them too


@lru_cache(maxsize=2)
def _arrived(job: int, pickled: bytes) -> _SharedFolder:
    return _originals.get(job) or _SharedFolder(pickle.loads(pickled))
