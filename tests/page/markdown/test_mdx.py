"""MDX is read as @mdx-js/mdx reads it. benchmarks/mdx.py compares the two."""

import time

import pytest

from link_harvest.model.documents import ParseOptions
from link_harvest.model.records import LINK_TYPES
from link_harvest.model.sources import Dialect
from link_harvest.page.reader import read_document

MDX = Dialect.of_file("a.mdx")


def read(text, dialect=MDX):
    return read_document(text, ParseOptions(format="markdown", types=frozenset(LINK_TYPES), dialect=dialect))


def hrefs(text, dialect=MDX):
    return [link.raw_href for link in read(text, dialect).occurrences]


@pytest.mark.parametrize(
    "code",
    [
        "'} [no](no)'", '"it\'s > [no](no)"', "`${{a: `}`}.a} \\` [no](no)`", "f[0](no) /* } ' */", "f[0](no) // }\n",
        "/[}'/]\\//.test(f[0](no))", "a / 2 + f[0](no) / 3", "i++ / f[0](no)", "a < b || a << f[0](no)",
        "ok && <b title='}'>it's [no](no) {'<'}</b>", "() => { return <>don't [no](no)</> }", "'https://no.example/'",
        "{a: " * 50 + "f[0](no)" + "}" * 50,
    ],
)  # fmt: skip
@pytest.mark.parametrize(
    "place", ["{@}", "Text {@} text", "<Tab a={@} />", "Text <b {...@}>x</b>", "export const a = @", "> {@}"]
)
def test_javascript_holds_no_markdown(code, place):
    code = code.replace("\n", "\n> ") if place[0] == ">" else code
    assert hrefs(place.replace("{@}", "{ @}").replace("@", code) + "\n\n[a](a) {'}'}") == ["a"]


@pytest.mark.parametrize(
    "text",
    [
        "export const a = {\n\n  b: '[no](no)',\n\n}\n\n[a](a)",
        "export const a =\n\n  f[0](no);\n\n[a](a)",
        "<Icon />\nexport const a = f[0](no)\n\n[a](a)",
        "Text that goes on to\nimport [a](a)",
        "<pre>{`\n\n<a href='no'>x</a>\n\n`}</pre>\n[a](a)",
        "<>\n[a](a)\n</>",
        "<Note>\n[label]: a\n</Note>\n\n[text][label]",
        "<iframe />\n<script />\n\n<Select>[a](a)</Select>",
        "`{` \\{ [a](a) `}`",
        "$$\n\\frac{[i](j)}{\n$$\n\n[a](a) }",
        "An open { in prose.\n\n[a](a) }",
        "<!-- { [no](no) -->\n[a](a) }",
        '> <Card\n>   href="a"\n> />',
        "<div style={{background: 'url(no.png)'}}>[a](a)</div>",
        "{% aside type='tip' %}\n[a](a)\n{% /aside %}\n\n{% partial file=$x /%} {{#include }",
    ],
)
def test_where_markdown_goes_on(text):
    assert hrefs(text) == ["a"]


def test_a_destination_may_hold_braces():
    assert hrefs('[a](a{) [b](b "{") }\n\n[c]: c{\n[d]: d}\n\n[c] [d]') == ["a{", "b", "c{", "d}"]


def test_tags_in_expressions_are_links_in_their_places():
    text = '<Card\n  note={<a href="a">first</a>}\n  href="b"\n  end={ok && <Link to="c" />}\n/>\n\n[d](d)'
    links = [(link.raw_href, link.line, link.column, link.anchor) for link in read(text).occurrences]
    assert links == [("a", 2, 9, "first"), ("b", 3, 3, "Card"), ("c", 4, 14, "Link"), ("d", 7, 1, "d")]


def test_a_link_keeps_the_text_between_its_lines():
    links = read('<a href="a">\n  One{" "}two\n</a>\n<Link to="b">\n  Three\n</Link>\n\nAfter.').occurrences
    assert [link.anchor for link in links] == ["One two", "Three"]


def test_components_and_expressions_give_ids():
    assert sorted(read('<Step id="a" />\n\n{ok && <h2 id="b">B</h2>}\n\nText\n<Icon />\n---').fragment_ids) == [
        "a",
        "b",
    ]


@pytest.mark.parametrize("dialect", [MDX, Dialect()], ids=["mdx", "vue"])
@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        ('<Card img="/a.png"\n  href="b" icon="rocket" />', ["/a.png", "b"]),
        ('<router-link to="a">x</router-link> <NuxtLink to="b" />', ["a", "b"]),
        ('<Feature link="/a" /> <LinkCard url="../b" /> <Button to="https://c.example/" />', ["/a", "../b", "https://c.example/"]),
        ('<Video src="a.mp4" /> <Image src="./b.png" /> <Figure darkSrc="/c.svg" />', ["a.mp4", "./b.png", "/c.svg"]),
        ('<Endpoint url="/v1/users" /> <Mount to="/var" /> <ApiLink to="class/A" /> <Tab link="true" />', []),
        ('<Figure src="a.png" /> <Demo src="/button" /> <File name="/a.png" /> <Card :href="a" url="/{id}" />', []),
    ],
)  # fmt: skip
def test_which_attributes_of_a_component_are_links(tag, expected, dialect):
    assert hrefs(tag, dialect) == expected


@pytest.mark.parametrize(
    "piece", ["{\n\n", "{`${", "<a b={\n\n", '<a b="', "{<a>", "export {\n\n", "<!-- ", "{/*\n\n", "](", "]: ", "{/["]
)
def test_what_is_never_closed_takes_linear_time(piece):
    start = time.process_time()
    assert hrefs("Text\n\nx " + piece * 5000 + "\n\n[a](a)")[-1:] == ["a"]
    assert time.process_time() - start < 5
