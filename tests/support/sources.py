"""Checks a link that is written into a tree of sources."""

from pathlib import Path

from support.checking import check
from support.command import write_tree

HEADINGS = "# Install\n\n## Set-up & run\n\n## Usage\n\n## Usage\n\n## 2 ways\n\n## Named {#own}\n"


def assert_judged(files, page, *, good, bad, unjudged=(), form="[x]({})", target=".", **options):
    """Writes each link into the page, as a destination or as whole markup, and checks which are errors."""
    links = [*good, *bad, *unjudged]
    text = "".join((link if link[0] in "!<:" else form.format(link)) + "\n\n" for link in links)
    write_tree(Path.cwd(), {**files, page: text})
    result = check(target, **options)
    errors = [place for each in result.findings if each.severity == "error" for place in each.occurrences]
    assert {place.file for place in errors} <= {page}
    assert [links[line // 2] for line in sorted(place.line for place in errors)] == list(bad)
    assert result.coverage.unjudged == len(unjudged)
