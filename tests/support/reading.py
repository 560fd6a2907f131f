"""Reading a page as the extractor's tests do."""

from link_harvest.model.documents import ParseOptions
from link_harvest.model.records import LINK_TYPES
from link_harvest.page.reader import read_document

PAGE = "https://example.com/docs/page.html"
EVERY_TYPE = frozenset(LINK_TYPES)
PROSE = "The committee met on Tuesday and talked at length about the state of the harbour wall. "


def read(body, url=PAGE, **options):
    return read_document(body, ParseOptions(url=url, **options))


def records(body, **options):
    return read(body, **options).occurrences


def only(body, **options):
    (record,) = records(body, **options)
    return record


def by_href(body, field, **options):
    return {record.raw_href: getattr(record, field) for record in records(body, **options)}
