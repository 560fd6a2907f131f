"""Writes what changed on a site. Text, Markdown and HTML are three forms of one outline."""

import sys
from collections.abc import Callable, Iterator
from html import escape
from itertools import chain, groupby, takewhile
from operator import eq
from typing import NamedTuple

import msgspec

from link_harvest import urls
from link_harvest.audit.changes.comparison import SiteChanges
from link_harvest.errors import UsageError
from link_harvest.model.changes import (
    ChangesCoverage,
    ChangesSummary,
    FieldChange,
    FieldValue,
    PageChange,
    SiteWideChange,
)
from link_harvest.model.records import LinkRecord
from link_harvest.report.markdown import MAX_COMMENT_BYTES, markdown_code, markdown_text
from link_harvest.report.rows import csv_lines, json_document
from link_harvest.report.terminal import one_line
from link_harvest.report.wording import label, sentence
from link_harvest.text.words import clipped, counted

_COLUMNS = ("url", "change", "field", "old", "new", "anchor", "context", "type", "line", "pageCount")
_LIMITS = 50, 12  # in text and Markdown, of a section's entries and of an entry's details
_NO_LIMITS = sys.maxsize, sys.maxsize
_MOST_HTML_BYTES = 10 << 20
_SENTENCE_CHARS = 120
_FEW_PASSAGES = 5  # they say more than the share of the text that is kept
_CHARS_AROUND = 30
_VALUE_CHARS = 400
_STYLE = """
:root { color-scheme: light dark; overflow-wrap: anywhere; }
body { max-width: 64rem; margin: 2rem auto; padding: 0 1rem; font: 15px/1.5 system-ui, sans-serif; }
h2 { margin-top: 2rem; border-bottom: 1px solid #8886; }
h3 { margin: 1.2rem 0 0.3rem; font-size: 1rem; }
dl { display: grid; grid-template-columns: 8rem minmax(0, 1fr); gap: 0.2rem 1rem; margin: 0; }
dd { margin: 0; }
dt, small { opacity: 0.75; }
small { display: block; }
del, ins { padding: 0.1em 0.3em; text-decoration: none; }
del { background: #f334; }
ins { background: #2b54; }
"""


class ChangesData(msgspec.Struct, frozen=True, kw_only=True):
    """All that a report of changes is made from."""

    ok: bool
    subject: str
    root: str
    since: str
    summary: ChangesSummary
    coverage: ChangesCoverage
    found: SiteChanges
    notes: list[str]
    replaces_old: bool  # then no later run can show what this report leaves out
    colour: bool = False


class _Detail(NamedTuple):
    """One change, not yet escaped."""

    name: str
    old: str = ""
    new: str = ""
    remark: str = ""


class _Item(NamedTuple):
    title: str
    details: list[_Detail]
    urls: list[str] | None = None  # of the pages that it stands for


def changes_report(data: ChangesData, output: str) -> Iterator[bytes]:
    found = data.found
    if output == "json":
        head = {"ok": data.ok, "summary": data.summary, "coverage": data.coverage, "newHosts": list(found.new_hosts)}
        rows = {"siteWide": iter(found.site_wide), "pages": iter(found.pages), "notCompared": iter(found.not_compared)}
        return json_document(head | rows)
    if output == "csv":
        return csv_lines(chain([_COLUMNS], _rows(found)))
    writers: dict[str, Callable[[ChangesData], Iterator[str]]] = {"text": _text, "markdown": _markdown, "html": _html}
    if output not in writers:
        raise UsageError(f"Changes have no output {output!r}. Choose from json, csv, {', '.join(writers)}.")
    return (f"{line}\n".encode() for line in writers[output](data))


def _rows(found: SiteChanges) -> Iterator[tuple[object, ...]]:
    """A row for each host, field and link, and for a page's text."""
    nothing = (None,) * 4
    for host, page in found.new_hosts.items():
        yield page, "new-host", "host", None, host, *nothing, None
    changes: list[SiteWideChange | PageChange] = [*found.site_wide, *found.pages]
    for each in changes:
        url, change, count, kept = (
            (each.url, str(each.change), 1, each.text_kept)
            if isinstance(each, PageChange)
            else (each.urls[0], "site-wide", each.page_count, None)
        )
        cells: list[tuple[object, ...]] = [
            (name, _plain(values.old), _plain(values.new), *nothing) for name, values in each.fields.items()
        ]
        if each.text_changed:
            cells.append(("textKept", None, kept, *nothing))
        cells += [("text", passage.old, passage.new, *nothing) for passage in each.passages]
        cells += [("link", None, _address(link), *_link_cells(link)) for link in each.links_added]
        cells += [("link", _address(link), None, *_link_cells(link)) for link in each.links_removed]
        yield from ((url, change, *row, count) for row in cells or [(None, None, None, *nothing)])
    yield from ((url, "not-compared", None, None, None, *nothing, 1) for url in found.not_compared)


def _link_cells(link: LinkRecord) -> tuple[object, ...]:
    return link.anchor, link.context, link.type, link.line


def _plain(value: FieldValue) -> str | int | None:
    return ", ".join(f"{language}={url}" for language, url in value.items()) if isinstance(value, dict) else value


def _address(link: LinkRecord) -> str:
    return link.resolved_url or link.raw_href


def _sections(data: ChangesData) -> Iterator[tuple[str, list[_Item]]]:
    """Yields the outline, with what is most likely to be unwanted first."""
    found, origin = data.found, urls.origin(data.root) + "/"

    def short(url: str) -> str:
        return url[len(origin) - 1 :] if url.startswith(origin) else url

    def details(each: PageChange | SiteWideChange) -> list[_Detail]:
        is_whole = isinstance(each, PageChange) and each.change != "changed"
        absent = "" if is_whole else "(none)"
        listed = [
            _Detail(name, *(absent if value is None else short(str(_plain(value))) for value in (both.old, both.new)))
            for name, both in each.fields.items()
            if not (is_whole and name == "status" and None in (both.old, both.new))
        ]
        if is_whole and "status" in each.fields and each.fields["status"].new is None:
            listed.append(_Detail("status", remark="not requested, since nothing links to it any more"))
        if isinstance(each, PageChange) and each.text_changed and not 0 < len(each.passages) <= _FEW_PASSAGES:
            extent = f" in {counted(len(each.passages), 'block')}" if each.passages else ""
            listed.append(_Detail("text", remark=f"changed{extent}; {each.text_kept:.0%} of the old main text is kept"))
        listed += [_Detail(f"{link.type} added", "", short(_address(link)), _where(link)) for link in each.links_added]
        listed += [
            _Detail(f"{link.type} removed", short(_address(link)), "", _where(link)) for link in each.links_removed
        ]
        listed += map(_passage, each.passages)
        return list(dict.fromkeys(listed))  # a menu may be there twice, for wide and narrow screens

    if found.new_hosts:
        hosts = found.new_hosts.items()
        yield "New hosts", [_Item(host, [_Detail("named by", remark=short(page))]) for host, page in hosts]
    if found.site_wide:
        yield (
            "Site-wide",
            [
                _Item(
                    f"{counted(each.page_count, 'page')}, such as {short(each.urls[0])}",
                    details(each),
                    list(map(short, each.urls)),
                )
                for each in found.site_wide
            ],
        )
    for change, pages in groupby(found.pages, lambda page: page.change):
        yield f"{change.title()} pages", [_Item(short(page.url), details(page)) for page in pages]
    if found.not_compared:
        yield "Not compared, since one run could not read them", [_Item(short(url), []) for url in found.not_compared]


def _passage(passage: FieldChange) -> _Detail:
    """Leaves out all but the nearest of the words that stayed, so that a long paragraph shows its change."""
    old, new = (str(text or "") for text in (passage.old, passage.new))
    if not (old and new):
        return _Detail("text added" if new else "text removed", old, new)
    for _ in ("start", "end"):
        cut = sum(takewhile(bool, map(eq, old, new))) - _CHARS_AROUND
        if cut > _CHARS_AROUND:
            cut = old.rfind(" ", cut - _CHARS_AROUND // 2, cut) + 1 or cut
            old, new = f"…{old[cut:]}", f"…{new[cut:]}"
        old, new = old[::-1], new[::-1]
    return _Detail("text", old, new)


def _where(link: LinkRecord) -> str:
    context = sentence(link, _SENTENCE_CHARS)
    return f"{label(link)}  in: {context}" if context else label(link)


def _verdict(data: ChangesData) -> str:
    summary = data.summary
    pages = {"changed": summary.changed, "added": summary.added, "removed": summary.removed}
    parts = [f"{counted(count, 'page')} {change}" for change, count in pages.items() if count]
    others = {"site-wide change": summary.site_wide, "new host": summary.new_hosts}
    parts += [counted(count, noun) for noun, count in others.items() if count]
    nothing = f"no changes on {counted(summary.compared, 'page')}" if summary.compared else "nothing to compare"
    found = ", ".join(parts) or nothing
    return f"{'Done' if data.ok else 'Failed'}: {found}{'' if data.coverage.new.complete else ' (incomplete)'}."


def _joined(detail: _Detail, old: Callable[[str], str], new: Callable[[str], str]) -> str:
    return " → ".join(
        form(clipped(one_line(value), _VALUE_CHARS)) for form, value in ((old, detail.old), (new, detail.new)) if value
    )


def _more(count: int, where: str = "--output html") -> str:
    return f"and {count:,} more; {where} lists all"


def _text(data: ChangesData) -> Iterator[str]:
    def styled(code: str) -> Callable[[str], str]:
        return lambda text: f"\x1b[{code}m{text}\x1b[0m" if data.colour else text

    most_entries, most_details = _NO_LIMITS if data.replaces_old else _LIMITS
    for heading, entries in _sections(data):
        yield styled("1")(heading)
        for entry in entries[:most_entries]:
            yield f"  {one_line(entry.title)}"
            for detail in entry.details[:most_details]:
                parts = f"{detail.name}:", _joined(detail, styled("31"), styled("32")), one_line(detail.remark)
                yield "      " + " ".join(filter(None, parts))
            if len(entry.details) > most_details:
                yield "      " + _more(len(entry.details) - most_details)
        if len(entries) > most_entries:
            yield "  " + _more(len(entries) - most_entries)
        yield ""
    yield from map(one_line, data.notes)
    yield _verdict(data)


def _markdown(data: ChangesData) -> Iterator[str]:
    whole = list(_markdown_within(data, *_NO_LIMITS)) if data.replaces_old else []
    fits = whole and sum(len(line.encode()) for line in whole) <= MAX_COMMENT_BYTES
    yield from whole if fits else _markdown_within(data, *_LIMITS, most_bytes=MAX_COMMENT_BYTES)


def _markdown_within(
    data: ChangesData, most_entries: int, most_details: int, most_bytes: int = sys.maxsize
) -> Iterator[str]:
    yield f"## link-harvest changes: {markdown_code(data.subject)}\n\n**{_verdict(data)}**"
    yield from (f"\n{markdown_text(note, 1000)}" for note in data.notes)
    size = 0
    for heading, entries in _sections(data):
        yield f"\n### {heading}\n"
        for number, entry in enumerate(entries):
            lines = [f"- {markdown_code(entry.title)}"]
            for detail in entry.details[:most_details]:
                parts = f"{detail.name}:", _joined(detail, markdown_code, markdown_code), markdown_text(detail.remark)
                lines.append("  - " + " ".join(filter(None, parts)))
            if len(entry.details) > most_details:
                lines.append("  - " + _more(len(entry.details) - most_details, "`--output html`"))
            size += len((item := "\n".join(lines)).encode())
            if number == most_entries or size > most_bytes:
                yield "- " + _more(len(entries) - number, "`--output html`")
                break
            yield item


def _html(data: ChangesData) -> Iterator[str]:
    """It has no script and no link, since what it shows may have been put on the site to do harm."""

    def text(value: str) -> str:
        return escape(one_line(value))

    yield (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">\n"""
        f"<title>Link report: changes to {text(data.subject)}</title>\n<style>{_STYLE}</style>\n"
        f"<h1>Changes to {text(data.subject)}</h1>\n"
        f"<p><strong>{_verdict(data)}</strong> The earlier run began at {text(data.since)}.</p>"
    )
    yield from (f"<p>{text(note)}</p>" for note in data.notes)
    size = 0
    for heading, entries in _sections(data):
        yield f"<h2>{heading} ({len(entries):,})</h2>"
        for number, entry in enumerate(entries):
            item = f"<h3>{text(entry.title)}</h3>\n<dl>"
            for detail in entry.details:
                values = _joined(
                    detail, lambda old: f"<del>{escape(old)}</del>", lambda new: f"<ins>{escape(new)}</ins>"
                )
                remark = f"<small>{text(detail.remark)}</small>" if values else text(detail.remark)
                item += f"\n<dt>{detail.name}</dt><dd>{values}{remark}</dd>"
            item += "</dl>"
            if entry.urls:
                item += f"\n<details><summary>The pages</summary>{'<br>'.join(map(text, entry.urls))}</details>"
            size += len(item)
            if size > _MOST_HTML_BYTES:
                yield f"<p>{_more(len(entries) - number, '<code>--output csv</code>')}.</p>"
                break
            yield item
    yield "</html>"
