"""Reads AsciiDoc, with Antora's resource ids."""

import posixpath
import re

from msgspec.structs import replace

from link_harvest.model.documents import Document, ParseOptions
from link_harvest.model.sources import GITHUB_ID_PREFIX, INCLUDE_ROLES, Dialect, Doubt
from link_harvest.page.sources.asciidoc.attributes import REFERENCE
from link_harvest.page.sources.asciidoc.parts import MacroTarget, RawHtml, Scan
from link_harvest.page.sources.asciidoc.scanner import scan_asciidoc
from link_harvest.page.sources.conversion import ConvertedPage, escaped, read_converted, role_href, source_text
from link_harvest.patterns import lazy_pattern

SHOWN_ON_GITHUB = "link-harvest-on-github"  # a variable of the dialect: the ids that GitHub gives are good too

# These fill in attributes and `imagesdir` themselves, so their records hold each target as it is written.
_COMPLETING_GENERATORS = ("antora", "asciidoctor")
_TEMPLATE_IDS = ("toc", "toctitle", "preamble", "header", "footer", "footnotes")
_HAS_SCHEME = lazy_pattern(r"[a-z][a-z0-9+.-]*://|//|(?:mailto|tel|data):", re.IGNORECASE)


def read_asciidoc(body: bytes | str, options: ParseOptions) -> Document:
    text, encoding = source_text(body, options)
    dialect = options.dialect or Dialect()
    writer = _HtmlWriter(scan_asciidoc(text, dict(dialect.variables)), dialect)
    document = read_converted(writer.page(encoding), options)
    doubts: dict[int, Doubt] = {}
    for index, link in enumerate(document.occurrences):
        written, doubt = writer.notes.get((link.line or 0, link.raw_href), (link.raw_href, None))
        if not options.for_run:  # which resolves `raw_href` again
            link.raw_href = written
        if doubt:
            link.resolved_url, link.internal, link.syntax, doubts[index] = None, None, "no-base", doubt
    assert document.facts.source
    source = replace(document.facts.source, doubts=doubts, exact_ids=dialect.exact_ids and writer.is_completed)
    return replace(document, facts=replace(document.facts, source=source))


class _HtmlWriter:
    """Writes the parts as HTML in which each link starts a line, and notes the file's line for each."""

    def __init__(self, scan: Scan, dialect: Dialect) -> None:
        self.is_completed = dialect.generator in _COMPLETING_GENERATORS
        self.notes: dict[tuple[int, str], tuple[str, Doubt | None]] = {}  # by a record's line and `raw_href`
        self._scan = scan
        self._dialect = dialect
        self._html = ["<!doctype html><main>"]
        self._lines = [1]
        self._own_links: set[tuple[int, str]] = set()

    def page(self, encoding: str | None) -> ConvertedPage:
        scan, dialect = self._scan, self._dialect
        for part in scan.parts:
            if isinstance(part, MacroTarget):
                self._target(part)
            elif isinstance(part, RawHtml):
                self._start_line(part.line.number, "\n")
                self._html.append(part.html)
                self._lines += range(part.line.number + 1, part.line.number + 1 + part.html.count("\n"))
            else:
                self._html.append(part)
        is_only_on_site = self.is_completed and SHOWN_ON_GITHUB not in dict(dialect.variables)
        ids = [GITHUB_ID_PREFIX * is_only_on_site + name for name in _github_ids(scan)]
        ids += _TEMPLATE_IDS if dialect.generator else ()
        self._html += (f'<span id="{escaped(name)}"></span>' for name in ids)
        has_includes = any(isinstance(part, MacroTarget) and part.kind in ("include", "excerpt") for part in scan.parts)
        return ConvertedPage(
            html="".join(self._html),
            encoding=encoding,
            title=scan.title,
            awaits_content=scan.awaits_ids or (has_includes and not self.is_completed),
            lines=self._lines,
            own_links=self._own_links,
            id_hints=scan.id_hints,
        )

    def _target(self, target: MacroTarget) -> None:
        is_media = target.kind in ("image", "video", "audio")
        path = target.expanded
        if is_media and target.directory and not (path.startswith("/") or _HAS_SCHEME.match(path)):
            path = posixpath.join(target.directory, path)
        is_url, is_known = bool(_HAS_SCHEME.match(path)), not REFERENCE.search(path)
        if self.is_completed and not (is_url and is_known):
            path = target.written
        elif target.kind == "xref" and path.startswith("#") and path[1:] not in self._scan.ids:
            path = "#" + self._scan.ids_by_title.get(path[1:], path[1:])
        self.notes[target.line.number, path] = target.written, self._doubt(target, is_url=is_url, is_known=is_known)
        href = path
        if target.kind in INCLUDE_ROLES or (target.kind == "xref" and (self.is_completed or path[:1] != "#")):
            href = role_href(target.kind, path)
        elif is_media and self.is_completed and not is_url:
            href = role_href("figure", path)
        self._start_line(target.line.number)
        self._own_links.add((len(self._lines), href))
        href, text = escaped(href), escaped(target.text)
        if target.kind == "image":
            self._html.append(f'<img src="{href}" alt="{text}">')
        elif is_media:
            self._html.append(f'<{target.kind} src="{href}"></{target.kind}>')
        else:
            self._html.append(f'<p><a href="{href}">{text}</a></p>' if text else f'<a href="{href}">')

    def _doubt(self, target: MacroTarget, *, is_url: bool, is_known: bool) -> Doubt | None:
        if not (is_known or self.is_completed):
            return "template"
        if is_url or not self._dialect.generator:
            return None
        # Another generator hands Asciidoctor attributes of its own, such as `imagesdir` and `relfileprefix`.
        is_plain = target.kind == "link" or target.expanded.startswith("#")
        return "template" if target.is_optional else None if self.is_completed or is_plain else "generator"

    def _start_line(self, line: int, newline: str = "<!--\n-->") -> None:
        self._html.append(newline)
        self._lines.append(line)


def _github_ids(scan: Scan) -> list[str]:
    """Returns the ids that Asciidoctor makes on GitHub, with no prefix and with hyphens."""
    counts: dict[str, int] = {}
    for text in scan.headings:
        name = re.sub("[ .-]+", "-", re.sub(r"[^\w .-]", "", text.lower())).strip("-")
        counts[name] = counts.get(name, 0) + 1
    return [name + f"-{number}" * (number > 1) for name, count in counts.items() for number in range(1, count + 1)]
