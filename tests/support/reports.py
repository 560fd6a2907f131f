"""One small report in each style in which people and programs cite, as Markdown."""

from markdown_it import MarkdownIt

A, B, C = (f"https://{name}.example/report" for name in "abc")
# The words that each source's claim must have, and that no other's may.
CLAIMS = {A: "levels rose", B: "Storms doubled", C: "Insurance costs"}

_SENTENCES = ("Sea levels rose 4.2 cm in a decade", "Storms doubled along the coast", "Insurance costs grew by 7.5%")
_TITLES = ("Tide gauge records", "Annual weather summary", "Premiums on the shore")
_AUTHORS = ("Lee, J., Wu, K., & Roy, A. (2003)", "Müller, H., & Diaz, P. (2019)", "Lee, J. (2021)")


def _report(template, heading="", entry="", joint="\n", between=" ", marks=(1, 2, 3)):
    rows = [
        {"n": n, "s": sentence, "url": url, "title": title, "authors": authors, "mark": mark}
        for n, sentence, url, title, authors, mark in zip(
            (1, 2, 3), _SENTENCES, CLAIMS, _TITLES, _AUTHORS, marks, strict=True
        )
    ]
    text = between.join(template.format(**row) for row in rows)
    listed = joint.join(entry.format(**row) for row in rows)
    return f"# The coast\n\nThis report looks at the coast.{between}{text}\n\n{heading}\n{listed}\n"


_NUMBERED = "{n}. [{title}]({url})"
_APA = "{authors}. {title}. *Coasts*, 12(3), 45–67. {url}"
STYLES = {
    "link in the sentence": _report("{s}, says [a report]({url})."),
    "numbered link after the stop": _report("{s}. [{n}]({url})"),
    "numbered link before the stop": _report("{s} [{n}]({url})."),
    "bracketed link at the stop": _report("{s}.[[{n}]]({url})"),
    "title after the stop": _report("{s}. [{title}]({url})"),
    "title in parentheses": _report("{s} ([{title} 2021]({url}))."),
    "site in parentheses after the stop": _report("{s}. ([site{n}.example]({url}))"),
    "URL after the stop": _report("{s}. {url}"),
    "links and a list of the same": _report("{s} [{n}]({url}).", "## Sources", _NUMBERED),
    "reference links": _report("{s} [{n}].", "", "[{n}]: {url}"),
    "footnotes": _report("{s}.[^{n}]", "", "[^{n}]: [{title}]({url})"),
    "marks and a numbered list": _report("{s} [{n}].", "## Sources", _NUMBERED),
    "marks after the stop": _report("{s}. [{n}]", "**References:**\n", _NUMBERED),
    "marks and a list with no heading": _report("{s}[{n}].", "---\n", _NUMBERED),
    "marks and lines": _report("{s} [{n}].", "## Sources", "[{n}] {title}, 2020. {url}"),
    "marks and lines under a label": _report("{s}.[{n}]", "Citations:", "[{n}] {url}"),
    "marks and paragraphs": _report("{s} [{n}, p. 14].", "## Bibliography", "[{n}] {title}.\n\n{url}", "\n\n"),
    "marks and a table": _report("{s} [{n}].", "## Sources\n\nNo. | Source\n--|--", "| {n} | [{title}]({url}) |"),
    "named marks": _report("{s} [S{n}].", "## Sources", "- [S{n}] [{title}]({url})"),
    "marks with a prefix": _report("{s} [cite: {n}].", "## Sources", _NUMBERED),
    "lenticular marks": _report("{s}【{n}†L4-L9】.", "## Sources", _NUMBERED),
    "digits after the stop": _report("{s}.{n}", "#### Works cited", "{n}. {title}, accessed May 5, 2025, {url}"),
    "raised digits": _report("{s}.<sup>{n}</sup>", "## References", _NUMBERED),
    "superscript characters": _report("{s}.{mark}", "## Notes", "{mark} {url}", "\n\n", marks="¹²³"),
    "numbers in parentheses": _report("{s} ({n}).", "## Key references", _NUMBERED),
    "source after the sentence": _report("{s}. Source: {url}", between="\n"),
    "source in a paragraph": _report("{s}.\n\n*Source: [{title}]({url}), 2021*", between="\n\n"),
    "source in a sublist": _report("- {s}.\n  - Source: {url}", between="\n"),
    "source after a quotation": _report("> {s}.\n\nSource: {url}", between="\n\n"),
    "attribution in a quotation": _report("> “{s}.”\n> — [{title}]({url})", between="\n\n"),
    "author and year": _report(
        "{s} ({mark}).", "## References", _APA, "\n\n", marks=("Lee et al. 2003", "Müller & Diaz, 2019", "Lee, 2021")
    ),
    "author in the sentence": _report(
        "{mark} write: {s}.", "## References", "- " + _APA,
        marks=("Lee et al. (2003)", "Muller and Diaz (2019, p. 4)", "Lee (2021)"),
    ),
    "author and year in lines": _report(
        "{s} [{mark}].", "## References", _APA, marks=("Lee et al., 2003", "Müller and Diaz 2019", "Lee 2021")
    ),
}  # fmt: skip
ONLY_MARKDOWN = ("footnotes",)


def as_html(markdown):
    """Bare URLs stay text."""
    body = MarkdownIt("commonmark").enable("table").render(markdown)
    return f"<!doctype html><meta charset=utf-8><title>The coast</title><main><article>{body}</article></main>"


def faults(citations):
    """Returns the sources that do not have exactly their own claim."""
    found = {each.url: each.claims for each in citations}
    return {
        url: found.get(url)
        for url, words in CLAIMS.items()
        if len(found.get(url, ())) != 1
        or [each for each in (*CLAIMS.values(), "looks at") if each in found[url][0]] != [words]
    }
