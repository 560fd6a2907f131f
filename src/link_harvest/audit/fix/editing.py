"""Turns the certain corrections into changes to the files that it is safe to edit."""

import hashlib
import os
from collections.abc import Mapping
from functools import cache

import msgspec

from link_harvest import formats
from link_harvest.audit.check.context import RunContext
from link_harvest.audit.fix.builds import is_build_folder, is_in_built_site
from link_harvest.audit.fix.changes import FileChange
from link_harvest.audit.fix.spans import LinkKey, replace_urls
from link_harvest.model.documents import ParseOptions
from link_harvest.model.findings import LinkEdit
from link_harvest.model.records import LINK_TYPES
from link_harvest.page.html.facts import names_generator
from link_harvest.page.reader import read_document
from link_harvest.sites.paths import absolute
from link_harvest.store.facts import StoredDocument
from link_harvest.text.words import counted


class Editor:
    """Plans the edits to the files that one run read."""

    def __init__(self, context: RunContext, wanted: dict[int, dict[LinkKey, str | None]]) -> None:
        self._context = context
        self._wanted = wanted
        self._named = [absolute(path) for path in context.run.header.start]
        self._is_build = cache(lambda directory: is_build_folder(directory, self._named))
        self._is_in_built_site = cache(is_in_built_site)

    def changes(self, unfixed: Mapping[str, set[str]]) -> tuple[list[FileChange], list[str]]:
        """Also returns warnings of what is not fixed. `unfixed` has the files that got no edit, by the reason."""
        changes = []
        refused = {reason: sorted(files) for reason, files in sorted(unfixed.items())}
        for document_id, links in self._wanted.items():
            page = self._context.run.document(document_id)
            file = page.file or ""
            change = self._change(page, file, {key: text for key, text in links.items() if text})
            if isinstance(change, str):
                refused.setdefault(change, []).append(file)
            else:
                changes.append(change)
                if not {(edit.line, edit.old) for edit in change.edits} >= set(links):
                    refused.setdefault("a link's URL could not be changed safely", []).append(file)
        warnings = [
            f"Not fixed in {counted(len(files), 'file')}, such as {min(files)}: {reason}."
            for reason, files in refused.items()
        ]
        return sorted((change for change in changes if change.edits), key=lambda change: change.file), warnings

    def _change(self, page: StoredDocument, file: str, wanted: dict[LinkKey, str]) -> FileChange | str:
        """Returns the change, or the reason for leaving the file alone."""
        path = absolute(file)
        named = [each for each in self._named if path.is_relative_to(each)]
        if not named:
            return "it is outside the named folder"
        if any(each.is_symlink() for each in (path, *path.parents) if each.is_relative_to(named[0])):
            return "it is behind a symlink"
        try:
            data = path.read_bytes()
        except OSError as error:
            return error.strerror or "it cannot be read"
        row = formats.format_of_response(page.content_type or "", path.name) or formats.INPUT_FORMATS["html"]
        if row.named_only and not row.is_source:
            return "it is no web page or documentation source"
        if (
            self._is_in_built_site(path.parent)
            if row.is_source
            else self._is_build(path.parent) or names_generator(data)
        ):
            return "it is in a build folder. Name its sources with --sources DIR"
        if hashlib.sha256(data).hexdigest() != page.sha256:
            return "its links come from a render" if page.render_reason else "it has changed since it was read"
        if not os.access(path, os.W_OK):
            return "it is read-only"
        options = ParseOptions(url=page.url, format=row.name, types=frozenset(LINK_TYPES))
        if row.is_source and (tree := self._context.site.part(page.url).tree):
            options = msgspec.structs.replace(options, dialect=tree.dialect_of(path))
        edited, changed = replace_urls(data, lambda body: read_document(body, options), wanted, format_name=row.name)
        return FileChange(file, data, edited, [LinkEdit(file, *key, new) for key, new in changed.items()])
