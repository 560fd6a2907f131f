import pytest

from link_harvest.model.documents import ParseOptions
from link_harvest.model.sources import GITHUB_ID_PREFIX, Dialect
from link_harvest.page.reader import read_document
from support.sources import assert_judged


def read(rule, text, *extensions):
    dialect = Dialect(generator=rule, heading_ids=rule, extensions=frozenset(extensions))
    return read_document(text, ParseOptions(format="markdown", dialect=dialect))


def ids(rule, text, *extensions):
    return [name for name in read(rule, text, *extensions).fragment_ids if not name.startswith(GITHUB_ID_PREFIX)]


@pytest.mark.parametrize(
    ("rule", "heading", "expected"),
    [
        ("python-markdown", "std::vector::push", "stdvectorpush"),
        ("python-markdown", "`:root:` selector <!-- x -->", "root-selector"),
        ("python-markdown", ":tada: Party", "party tada-party"),
        ("python-markdown", "⚠️ Warning", "warning"),
        ("python-markdown", "हिन्दी", "_1"),
        ("python-markdown", "`{.x}`", "x"),
        ("vitepress", "std::vector::push", "std-vector-push"),
        ("vitepress", "`:link:` selector {.wide}", "link-selector"),
        ("vitepress", ":tada: 2 ways", "_2-ways"),
        ("vitepress", "A &amp; B", "a-amp-b"),
        ("vitepress", "⚠️ Warning", "⚠️-warning"),
        ("mdbook", "The --force flag", "the-force-flag the---force-flag"),
        ("mdbook", "⚠️ Warning", "-warning"),
        ("mdbook", "हिन्दी शीर्षक", "हिनदी-शीरषक"),
        ("mdbook", "Über", "über Über"),
        ("docusaurus", ":tada: The --force flag", "tada-the---force-flag"),
        ("docusaurus", "Title <!-- #own -->", "own"),
        ("docusaurus", "Title <Badge />", "title-"),
        ("docusaurus", "npm run docs:build", "npm-run-docs npm-run-docsbuild"),
        ("docusaurus", "std::vector::push", "stdvectorpush"),
        ("starlight", "Tabs :badge[New]", "_top tabs-badgenew tabs"),
        ("mintlify", "What's new in 2.0?", "what’s-new-in-2-0 whats-new-in-2-0"),
        ("mintlify", "C++ & Café / bar_x", "c++-&-café-/-bar_x"),
        ("nextra", "Title [#My Id]", "my-id"),
        ("fumadocs", "Title [#Own]", "Own"),
        ("hugo", "हिन्दी शीर्षक", "हनद-शरषक"),
        ("hugo", "?", "heading"),
        ("kramdown", "The --force flag", "the-force-flag the---force-flag"),
        ("kramdown", "⚠️ Warning", "\ufe0f-warning"),
        ("zola", "Straße & snake_case", "strasse-snake-case"),
        ("docsify", "2 Ways & Über", "_2-ways--Über _2-ways-amp-Über"),
        ("docsify", "Title :id=own", "own"),
        ("eleventy", "Q&A: Über", "q-and-a-ueber q%26a%3A-%C3%BCber q&a:-über q-a-uber qa-über"),
    ],
)
def test_a_heading_has_its_generators_ids_with_the_likeliest_first(rule, heading, expected):
    assert ids(rule, f"## {heading}\n") == expected.split()


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("python-markdown", "a a_1 a_2"),
        ("mintlify", "a a-2 a-3"),
        ("docusaurus", "a-1 a-2"),
        ("nextra", "a a-1"),
        ("hugo", "a a-1 a-2"),
    ],
)
def test_repeated_headings_and_the_title(rule, expected):
    assert ids(rule, "# A\n\n## A\n\n## A\n") == expected.split()


def test_a_known_setting_leaves_one_id():
    assert ids("mdbook", "## A--b `--c`", "smart-punctuation") == ["ab---c"]
    assert ids("mdbook", "## A--b", "plain-punctuation") == ["a--b"]
    assert ids("python-markdown", "## :material-cog: A `:tada:`", "emoji") == ["a-tada"]
    assert ids("python-markdown", "## :tada: A", "no-emoji") == ["tada-a"]
    assert ids("python-markdown", "## A {#b}") == ["b", "a-b"]
    assert ids("python-markdown", "## A {#b}\n## B", "attributes") == ["b", "b_1"]


def test_a_heading_that_only_the_build_can_name_leaves_a_doubt():
    facts = read("kramdown", "## Version {{ site.version }}").facts
    assert (facts.source.id_hints, facts.awaits_content) == (("version",), False)
    assert read("kramdown", "## {{ page.title }}").facts.awaits_content
    assert read("zola", "## Привет").facts.awaits_content
    assert not read("vitepress", "## {{ title }}").facts.awaits_content


def test_a_components_values_hint_only_at_the_ids_that_it_could_make():
    page = '<Term name="LE">x</Term>\n\n<Note source="/guide#setup">y</Note>\n'
    files = {"docs.json": '{"navigation": {"pages": ["b"]}}', "b.mdx": page}
    assert_judged(files, "a.mdx", good=[], bad=["/b#setup", "/b#table"], unjudged=["/b#def-LE"])
