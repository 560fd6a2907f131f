"""Compares the links that are found in MDX with those in the tree of the real parser, @mdx-js/mdx.

    python benchmarks/mdx.py --install
    python benchmarks/mdx.py [--documents N] [--seed N] [FOLDER...]

It reads seeded random documents, and every .md and .mdx file in the folders. What the real parser refuses is left out.
Compared are the line and the URL of each Markdown link and image, and of each literal `href`, wherever its tag stands.
"""

import argparse
import itertools
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from random import Random

from projects.base import TOOLS

from link_harvest.model.documents import ParseOptions
from link_harvest.model.records import LINK_TYPES
from link_harvest.model.sources import Dialect
from link_harvest.page.reader import read_document

PACKAGES = ("@mdx-js/mdx@3", "remark-gfm@4", "remark-frontmatter@5", "remark-math@6")
# Prints, for each text, its links and the values of its other attributes; or null.
SCRIPT = """
import {json} from 'node:stream/consumers'
import {createProcessor} from '@mdx-js/mdx'
import gfm from 'remark-gfm'
import frontmatter from 'remark-frontmatter'
import math from 'remark-math'

const parser = createProcessor({remarkPlugins: [gfm, frontmatter, math]})
function* nodes(node) {
  if (node === null || typeof node !== 'object' || node.type === 'mdxjsEsm') return
  yield node
  for (const child of Object.values(node)) yield* nodes(child)
}
function literal(value) {
  const inner = value?.data?.estree?.body[0]?.expression ?? value?.expression ?? value
  if (inner?.type === 'TemplateLiteral') return inner.expressions.length ? null : inner.quasis[0].value.cooked
  return inner?.type === 'Literal' ? inner.value : inner
}
function read(text) {
  let all
  try { all = [...nodes(parser.parse(text))] } catch { return null }
  const links = [], others = []
  const defined = new Map(all.filter(n => n.type === 'definition').reverse().map(n => [n.identifier, n.url]))
  for (const node of all) {
    const line = (node.position ?? node.loc)?.start.line ?? null
    if (node.type === 'link' || node.type === 'image') links.push([line, node.url])
    if (/^(link|image)Reference$/.test(node.type)) links.push([line, defined.get(node.identifier)])
    for (const each of node.attributes ?? []) {
      const value = literal(each.value), name = each.name?.name ?? each.name
      if (typeof value !== 'string') continue
      const isElement = /^[a-z]/.test(node.name?.name ?? node.name)
      if (name === 'href') links.push([isElement ? line : (each.position ?? each.loc).start.line, value])
      else others.push(value)
    }
  }
  return {links, others}
}
console.log(JSON.stringify((await json(process.stdin)).map(read)))
"""
# In these `U` becomes a URL of its own, and `E` and `T` an expression and a tag.
DECOYS = ("[no](U)", "}", "{", ">", "<b", "https://no.example/U", "![no](U)", "*", "</a>", "a | b")
EXPRESSIONS = (
    "x", "'D'", '"D it\'s"', "`D`", "`a ${E} \\` D`", "`D\n\n D`", "E /* D ' */", "E // D `\n", "{a: E, b: {c: E}}",
    "[E, E]", "f[0](U)", "a > b ? E : E", "a < b", "a << 2", "a / 2 / E", "/[}'/]\\/D/.test(s)", "x => { return E }",
    "T", "ok && T", "(\n\n  T\n\n)", "() => { return T }", "i++ / 2", "'\\'}'", "items.map(i => T)",
)  # fmt: skip
ELEMENTS = ('<a href="U">it\'s [no](U)</a>', "<>don't {E}</>", "<Icon A />", '<Card A href="U" />', "<b A>T /</b>")
ATTRIBUTES = ("", "a={E}", "{...props}", "{...{a: E}}", 'title="D"', "b='D' c", "\n  a={E}\n  b={E}\n", "a = {E}")
SPANS = (
    "text", "it's", "[a](U)", "![a](U)", "https://a.example/U", "`{` `<a href='U'>`", "{E}", "{/* D */}", "\\{ [a](U)",
    '<a A href="U">a</a>', "<Link href={'U'} A>a</Link>", "<Badge A />", "<>[a](U)</>", "[a {E}](U)", "[a](U{x)",
    "*[a](U)*", "1 < 2", "$a_{[i](j)}$", "<ui.Tip A>[a](U)</ui.Tip>", '[a](U "{ <b")', "<Select>[a](U)</Select>",
)  # fmt: skip
BLOCKS = (
    "S S", "S\nS S", "## S", "- S\n- S", "> S\n> S", "{E}", "{/*\n\nD\n\n*/}", "<Tabs A>\nB\n</Tabs>", "<>\n\nB\n\n</>",
    '<Card\n  A\n  href="U"\n>\n\nB\n\n</Card>', "<div A>{E}</div>", "<iframe A />", "```js\n{ D\n```",
    "import A from './U.js'", "export const a = E", "export const a = {\n\n  b: E,\n\n  c: E\n}",
    "export function F() {\n  const a = E\n\n  return T\n}", "export const a =\n\n  E;", "$$\n\\frac{[i](j)}{\n$$",
    '<Note>\n[label]: U\n</Note>\n\n[a][label]', '> <Card\n>   href="U"\n> />', "<Steps>\n    2. S\n    3. S\n</Steps>",
    "<Icon />\nexport const a = E", "<style>{`a { b: 'D' }`}</style>", '- <Card A\n  href="U" />',
    "| a |\n|-|\n| S |", "<pre>{`D\n\nD`}</pre>",
)  # fmt: skip
GRAMMAR = {"D": DECOYS, "E": EXPRESSIONS, "T": ELEMENTS, "A": ATTRIBUTES, "S": SPANS, "B": BLOCKS}
MAX_DEPTH = 6


def random_document(chance: Random) -> str:
    numbers = itertools.count()

    def expand(text: str, depth: int) -> str:
        def choose(symbol: re.Match[str]) -> str:
            if symbol[0] == "U":
                return f"u{next(numbers)}"
            choices = GRAMMAR[symbol[0]]
            return expand(chance.choice(choices) if depth < MAX_DEPTH else choices[0], depth + 1)

        return re.sub(r"\b(?<!import )[UDETASB]\b", choose, text)

    return expand("B\n\nB\n\nB\n\n[last](U)\n", 0)


def differences(text: str, real: dict[str, list]) -> tuple[list, list]:
    """Returns the links that were missed, and those that are none."""
    options = ParseOptions(format="markdown", types=frozenset(LINK_TYPES), dialect=Dialect.of_file("a.mdx"))
    records = read_document(text, options).occurrences
    found = Counter((each.line, each.raw_href) for each in records if not each.raw_href.startswith("{"))
    missed = []
    for line, url in real["links"]:
        # The real parser gives some bare URLs no position.
        key = (line, url) if line else next((each for each in +found if each[1] == url), None)
        if found[key]:
            found[key] -= 1
        else:
            missed.append((line, url))
    return missed, [each for each in found.elements() if not any(each[1] in value for value in real["others"])]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    parser.add_argument("--install", action="store_true", help="install the real parser")
    parser.add_argument("--documents", type=int, default=2000, help="how many random ones")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    if given.install:
        return subprocess.run(
            ["npm", "install", "--silent", "--prefix", TOOLS / "mdx", *PACKAGES], check=False
        ).returncode
    chance = Random(given.seed)
    texts = {repr(text): text for text in (random_document(chance) for _ in range(given.documents))}
    files = (file for folder in given.folders for file in sorted(folder.rglob("*.md*")) if file.is_file())
    texts |= {str(file): file.read_text() for file in files}
    command = ["node", "--input-type=module", "--eval", SCRIPT]
    trees = subprocess.check_output(command, cwd=TOOLS / "mdx", input=json.dumps([*texts.values()]), text=True)
    counts: Counter[str] = Counter()
    for (name, text), real in zip(texts.items(), json.loads(trees), strict=True):
        if real is None:
            counts["refused"] += 1
            continue
        missed, false = differences(text, real)
        counts.update(documents=1, links=len(real["links"]), missed=len(missed), false=len(false))
        if missed or false:
            print(f"{name}\n  missed {missed}, false {false}")
    print(", ".join(f"{count} {what}" for what, count in counts.items()))
    return bool(counts["missed"] or counts["false"])


if __name__ == "__main__":
    sys.exit(main())
