"""An included file's links resolve from the pages that include it, which get its ids."""

from pathlib import Path

from support.checking import check, found
from support.command import write_tree
from support.sources import assert_judged

SITE = {"mkdocs.yml": "markdown_extensions: [pymdownx.snippets]", "docs/b.md": "# B", "docs/guide/c.md": "# C"}


def test_a_link_must_work_on_each_page():
    files = SITE | {"docs/a.md": '## Own\n--8<-- "parts/p.md"', "docs/z.md": '--8<-- "docs/a.md"', "parts/q.md": "Q"}
    assert_judged(files, "parts/p.md", good=["b.md", "/b/", "#own"], bad=["q.md", "../docs/gone.md", "#no"])
    files = {"docs/guide/d.md": '--8<-- "parts/p.md"'}
    assert_judged(files, "parts/p.md", good=["/b/"], bad=["b.md", "c.md"])


def test_a_part_of_a_file_may_not_have_the_link():
    files = SITE | {"docs/a.md": '--8<-- "parts/p.md:one"', "docs/guide/d.md": '--8<-- "parts/p.md:two"'}
    assert_judged(files, "parts/p.md", good=["b.md", "c.md"], bad=["gone.md"])


def test_a_file_that_is_shown_as_code_keeps_its_own_links():
    files = SITE | {"docs/a.md": '!!! note\n\n    ```md\n    --8<-- "parts/p.md"\n    ```', "parts/q.md": "Q"}
    assert_judged(files, "parts/p.md", good=["q.md"], bad=["b.md"])


def test_a_readme_is_also_read_on_the_code_host():
    files = SITE | {"docs/index.md": '--8<-- "README.md"'}
    assert_judged(files, "README.md", good=[], bad=["b.md", "docs/b.md"])


def test_a_page_has_the_ids_of_what_it_includes():
    files = SITE | {"docs/b.md": '## A\n--8<-- "p.md"', "p.md": '## A\n--8<-- "q.md"', "q.md": '## Q\n--8<-- "p.md"'}
    for target in (".", "docs/a.md"):
        assert_judged(files, "docs/a.md", good=["b.md#a_1", "b.md#q"], bad=["b.md#no"], target=target)


def test_a_missing_file_is_an_error_at_its_line():
    write_tree(Path.cwd(), SITE | {"docs/a.md": '[x](#any)\n\n```py\n--8<-- "src/gone.py"\n```\n[x](b.md)'})
    result = check(".")
    assert (found(result), result.coverage.unjudged) == (["broken /src/gone.py", "missing-fragment /docs/a.md#any"], 0)
    (place,) = result.findings[0].occurrences
    assert (place.line, place.attribute, place.position) == (4, "listing", 1)


def test_an_included_file_may_include_another():
    files = SITE | {"docs/a.md": '--8<-- "parts/p.md"', "parts/p.md": '--8<-- "parts/q.md"'}
    assert_judged(files, "parts/q.md", good=["b.md"], bad=["p.md"])


def test_a_link_outside_an_excerpt_may_be_for_the_code_host():
    files = SITE | {"docs/a.md": '--8<-- "NOTES.md:start"', "LICENSE": "MIT"}
    assert_judged(files, "NOTES.md", good=["LICENSE", "docs/", "b.md"], bad=["gone.md"])
