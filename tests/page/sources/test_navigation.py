"""The pages that a config file names."""

import pytest

from link_harvest.errors import UnreadableDocumentError
from link_harvest.model.documents import ParseOptions
from link_harvest.model.sources import Dialect, KeyRule
from link_harvest.page.reader import read_document


def named(name, text, *rules):
    dialect = Dialect(generator="mkdocs", key_rules=rules or (KeyRule(r"^(/define\(\))?/nav/"),))
    options = ParseOptions(url=f"https://a.example/{name}", format="navigation", dialect=dialect)
    links = read_document(text, options).occurrences
    for link in links:
        assert text.split("\n")[link.line - 1][link.column - 1 :].startswith(link.raw_href)
    return [link.raw_href for link in links]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yml", "x: b\nnav:\n- é: a\n- Group: ['b', !include z]\n"),
        ("a.json", '{"x": "b", "nav": [{"é": "a"}, // c\n["b"]]}'),
        ("a.toml", "x = 'b'\n[nav]\n'é' = 'a'\nlist = [\"b\"]"),
        ("a.js", "module.exports = { x: 'b', nav: [/* 'c' */ {é: 'a'}, `b`, name, 'c' + 'd', ...more] }"),
        ("a.ts", "const one = ['a'] as const\nfunction two(): T[] { return ['b'] }\n"
         "export default define({ nav: [...one, two(), one, ['c'].map(f), f({ nav: ['d'] })] } satisfies T)"),
    ],
)  # fmt: skip
def test_each_syntax(name, text):
    assert named(name, text) == ["a", "b"]


def test_conditions():
    text = "export default { a: 'A', b: { type: 'separator' }, c: [{ type: 'doc', id: 'd' }, { id: 'e' }, '!f'] }"
    assert named("a.js", text, KeyRule("^/[^/]+$", lacking=(("type", "separator"),), is_key=True)) == ["a", "c"]
    assert named("a.js", text, KeyRule("/id$", having=(("type", "doc|ref"),))) == ["d"]
    assert named("a.js", text, KeyRule(r"/\[\]$", text="!(.+)")) == ["f"]


def test_values_that_double_or_refer_to_themselves():
    doubling = "".join(f"const a{n + 1} = [...a{n}, ...a{n}, a{n}]\n" for n in range(60))
    script = f"const a0 = ['x'], b = {{b}}\n{doubling}export default {{ nav: [b, a9, a60, 'y'] }}"
    assert named("a.js", script) == [
        "x",
        "y",
    ]
    aliases = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
    assert named("a.yml", f"nav: &a0 [x, *a0]\n{aliases}") == ["x"]


def test_bad_syntax():
    with pytest.raises(UnreadableDocumentError, match="cannot be parsed"):
        named("a.yml", "nav: [")
