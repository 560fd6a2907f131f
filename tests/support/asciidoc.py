"""Checks links that are written into an AsciiDoc file."""

from pathlib import Path

from support.checking import check
from support.command import write_tree


def errors(**options):
    findings = check(".", **options).findings
    return sorted(place.raw_href for each in findings if each.severity == "error" for place in each.occurrences)


def judged(files, page, header="= Title\n", **links):
    """Each link is whole markup."""
    every = [link for group in links.values() for link in group]
    write_tree(Path.cwd(), {**files, page: header + "".join(f"\n{link}\n" for link in every)})
    result = check(".", severity=["unjudged=notice"])
    lines = Path(page).read_text().split("\n")
    places = [(each.kind, place) for each in result.findings for place in each.occurrences]
    assert {place.file for _, place in places} <= {page}, places
    verdicts = {lines[place.line - 1]: "unjudged" if kind == "unjudged" else "bad" for kind, place in places}
    assert verdicts == {link: name for name in ("bad", "unjudged") for link in links.get(name, ())}, verdicts
