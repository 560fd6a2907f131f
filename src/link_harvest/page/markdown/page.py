"""Converts a Markdown file, or the cells of a notebook, to one page of HTML."""

from collections.abc import Sequence
from itertools import chain

from msgspec.structs import replace

from link_harvest.model.documents import ParseOptions
from link_harvest.model.sources import Dialect
from link_harvest.page.markdown.blocks import BlockWriter
from link_harvest.page.markdown.file import File
from link_harvest.page.markdown.insertions import Insertions, tab_titles
from link_harvest.page.markdown.output import HtmlOutput
from link_harvest.page.markdown.size import max_parts, refuse_too_many_parts
from link_harvest.page.sources.conversion import ConvertedPage, includes_text
from link_harvest.page.sources.mentions import Mention
from link_harvest.page.sources.passages import Passage
from link_harvest.page.sources.templates import protect_templates
from link_harvest.patterns import lazy_pattern

_META = lazy_pattern(rb"<(?i:meta)")


def convert(
    cells: Sequence[tuple[bytes, int]],
    options: ParseOptions,
    encoding: str | None,
    *,
    title: str | None = None,
    lines: Sequence[int] | None = None,
    mentions: Sequence[Mention] = (),
) -> ConvertedPage:
    """Each cell is UTF-8 with LF line ends, and comes with its first line, from 0."""
    dialect, limit = options.dialect or Dialect(), max_parts(options.max_links)
    for data, _ in cells:
        refuse_too_many_parts(data, limit)
    # Whether a `meta` refresh counts as a redirect depends on the length of the text.
    may_abridge = options.reads_links_only and not any(_META.search(data) for data, _ in cells)
    output = HtmlOutput(options, dialect, may_abridge=may_abridge)
    files = [_write(File(data, line, dialect, output, None), data) for data, line in cells]
    insertions = Insertions(dialect, output.components.inserts, output.components.id_hints)
    for file in files:
        insertions.read("\n".join(file.prose))
    awaits = insertions.are_unknown or any(file.awaits_content for file in files)
    # Text that a generator inserts may define references.
    if any(file.has_undefined_references for file in files) and (awaits or includes_text(output.own_links, mentions)):
        dialect, files[0].is_stale = replace(dialect, undefined_references=False), True
    if any(file.is_stale for file in files):
        output = HtmlOutput(options, dialect, may_abridge=may_abridge)
        for (data, line), earlier in zip(cells, files, strict=True):
            _write(File(data, line, dialect, output, earlier), data)
    return ConvertedPage(
        html=output.html(),
        encoding=encoding,
        title=title or output.title,
        awaits_content=awaits or output.generator_ids.are_unknown,
        lines=lines,
        own_links=output.own_links,
        mentions=mentions,
        inserts=insertions.names,
        id_hints=insertions.id_hints | output.generator_ids.hints,
    )


def _write(file: File, data: bytes) -> File:
    dialect, output = file.dialect, file.output
    source = protect_templates(Passage(data)) if "templates" in dialect.extensions else Passage(data)
    first_id = len(output.further_ids)
    BlockWriter(file, source).write()
    declared = map(output.generator_ids.declared, filter(None, file.declared_ids))
    output.further_ids[first_id:first_id] = chain.from_iterable(declared)
    if dialect.preprocessed:
        file.prose += tab_titles(source.data)
    return file
