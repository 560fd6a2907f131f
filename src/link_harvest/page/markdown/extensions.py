"""markdown-it rules for the syntax that GitHub and the generators add to CommonMark."""

import re
from html import escape

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference
from markdown_it.rules_block import StateBlock, fence, html_block
from markdown_it.rules_inline import StateInline

from link_harvest.model.sources import MarkdownExtension
from link_harvest.page.markdown.components import JSX_TAG
from link_harvest.page.sources.conversion import undefined_href
from link_harvest.page.sources.directives import content_of, directive_links, read_options, role_link, toctree_links

_INTERRUPTS = ["paragraph", "reference", "blockquote", "list"]
_MAX_MATH_LINES = 100
_MAX_MARKDOWN_ELEMENT_CHARS = 2000
# As on GitHub, no space inside the dollars and no letter or digit after them, so that prices are not maths.
_MATH = re.compile(r"\$\$[^$`]{1,5000}+\$\$|\$(?![\s$])(?![^\[$]{0,1000}?\]\()[^$`]{1,1000}+(?<![\s(])\$(?!\w)")
_LATEX = re.compile(
    r"\\\\?\([^`<]{1,500}?\\\)|\\\\?\[[^`<]{1,500}?\\\]|\\begin\{([a-z]{1,20}\*?)\}[^`<]{1,2000}?\\end\{\1\}"
)
_INDEXED_CALL = re.compile(r"[A-Za-z0-9}]\[[^\[\]]*\]\([^()/#.]*\)")  # `f[h](t)`
_REFERENCE = re.compile(r"\[(?P<text>[^\[\]^][^\[\]]{0,998})\]\[(?P<label>(?:[^\[\]^][^\[\]]{0,998})?)\](?![(\[])")
_WORDS = re.compile(r"[^\W\d]{2}")
_CHARACTER_CLASS = re.compile(r"(?:\w-\w|[\W_])+")
_ADMONITION = re.compile(r'(?:!!!|\?\?\?\+?) *(?=\S)[^"]*(?:"(.*)")? *|===[+!]{0,2} +"(.*)" *')
_MARKDOWN_IN_HTML = re.compile(r"<(\w++)[^<>]*\smarkdown\b")
_ENDS_AN_ELEMENT = re.compile(r"</\w+>\Z")
_RAW_START = re.compile(r"<(?:!--|(?:pre|script|style)[\s>])")
_DIRECTIVE = re.compile(r"(?P<fence>`{3,}|~{3,}|:{3,}) *\{(?P<name>[A-Za-z][\w:-]*)\}(?P<argument>.*)")
_ROLE = re.compile(r"\{([A-Za-z][\w:+-]{0,100})\}`([^`]{1,2000})`")
_MODULE_LINE = re.compile(r"(?:import|export)\s")
_JSX_COMMENT = re.compile(r"\{/\*(.{0,20000}?)\*/\}", re.DOTALL)


def add_math(parser: MarkdownIt) -> None:
    from mdit_py_plugins.dollarmath.index import math_block_dollar

    tight, loose = (math_block_dollar(allow_blank_lines=allow) for allow in (False, True))

    def math_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
        """A block may hold blank lines only if `$$` opens it alone on a line, and soon closes it."""
        if not state.src.startswith("$$", state.bMarks[start] + state.tShift[start]):
            return False
        later = (_line(state, number).rstrip() for number in range(start + 1, min(end, start + _MAX_MATH_LINES)))
        is_fenced = _line(state, start).rstrip() == "$$" and next((each for each in later if "$$" in each), "") == "$$"
        return (loose if is_fenced else tight)(state, start, end, silent)

    parser.block.ruler.before("fence", "math_block", math_block)
    parser.inline.ruler.push("math", _math)
    parser.inline.ruler.before("escape", "latex", _latex)


def add_myst_comments(parser: MarkdownIt) -> None:
    from mdit_py_plugins.myst_blocks.index import line_comment

    parser.block.ruler.before("blockquote", "myst_line_comment", line_comment, {"alt": _INTERRUPTS})


def add_undefined_references(parser: MarkdownIt) -> None:
    parser.inline.ruler.push("undefined_reference", _undefined_reference)


def add_extensions(parser: MarkdownIt, extensions: frozenset[MarkdownExtension]) -> None:
    blocks, spans = parser.block.ruler, parser.inline.ruler
    if "admonitions" in extensions:
        blocks.before("table", "admonition", _admonition, {"alt": _INTERRUPTS})
    if "admonitions" in extensions or "templates" in extensions:
        blocks.at("html_block", _html_block_outside_markdown, {"alt": _INTERRUPTS[:3]})
    if "definition-lists" in extensions:
        from mdit_py_plugins.deflist import deflist_plugin

        parser.use(deflist_plugin)
    if "directives" in extensions:
        blocks.before("fence", "directive", _directive, {"alt": _INTERRUPTS})
        spans.push("role", _role)
    if "mdx" in extensions:
        parser.disable("code")
        blocks.at("html_block", _html_block_in_mdx, {"alt": _INTERRUPTS[:3]})
        blocks.before("table", "jsx_block", _jsx_block, {"alt": ["paragraph"]})
        spans.before("html_inline", "jsx", _jsx)


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]


def _push_text(state: StateBlock, text: str, line: int) -> None:
    state.push("paragraph_open", "p", 1).map = [line, line + 1]
    token = state.push("inline", "", 0)
    token.content, token.map = text, [line, line + 1]
    state.push("paragraph_close", "p", -1)


def _push_link(state: StateInline, href: str, text: str) -> None:
    state.push("link_open", "a", 1).attrs = {"href": href}
    state.push("text", "", 0).content = text
    state.push("link_close", "a", -1)


def _math(state: StateInline, silent: bool) -> bool:
    found = state.src[state.pos] == "$" and _MATH.match(state.src, state.pos, state.posMax)
    if not found or state.src[state.pos - 1 : state.pos].isalnum():
        return False
    if not silent:
        state.pending += found[0]
    state.pos = found.end()
    return True


def _latex(state: StateInline, silent: bool) -> bool:
    """Matches LaTeX's delimiters. They are also escaped brackets, so only around what would be misread as a link."""
    found = state.src[state.pos] == "\\" and _LATEX.match(state.src, state.pos, state.posMax)
    if not found or not 0 < found[0].count("](") == len(_INDEXED_CALL.findall(found[0])):
        return False
    if not silent:
        state.pending += found[0]
    state.pos = found.end()
    return True


def _undefined_reference(state: StateInline, silent: bool) -> bool:
    """Matches `[text][label]` that was no link, but not an index, `a[i][j]`, or a pattern, `[a-z][0-9]`."""
    found = not silent and not state.linkLevel and _REFERENCE.match(state.src, state.pos, state.posMax)
    if not found or re.match(r"[A-Za-z0-9_\])]", state.src[state.pos - 1 : state.pos]):
        return False
    text, label = found["text"], found["label"] or found["text"]
    is_likely = _WORDS.search(text) or (state.env.get("references") and _WORDS.search(label))
    if (
        not is_likely
        or _CHARACTER_CLASS.fullmatch(text)
        or normalizeReference(label) in state.env.get("references", ())
    ):
        return False
    _push_link(state, undefined_href(" ".join(label.split())), text)
    state.pos = found.end()
    return True


def _admonition(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Matches MkDocs' `!!! note`, `??? tip` and `=== "Tab"`, whose content is indented by four more columns."""
    found = state.src.startswith(("!!!", "???", "==="), state.bMarks[start] + state.tShift[start])
    marker = found and not state.is_code_block(start) and _ADMONITION.fullmatch(_line(state, start))
    if not marker or silent:
        return bool(marker)
    if title := marker[1] or marker[2]:
        _push_text(state, title, start)
    state.push("admonition_open", "div", 1).map = [start, start + 1]
    outer, state.blkIndent, state.line = state.blkIndent, state.sCount[start] + 4, start + 1
    state.md.block.tokenize(state, start + 1, end)
    state.blkIndent = outer
    state.push("admonition_close", "div", -1)
    return True


def _html_block_in_mdx(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    is_raw = _RAW_START.match(state.src, state.bMarks[start] + state.tShift[start])
    return bool(is_raw) and html_block(state, start, end, silent)


def _html_block_outside_markdown(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """In an element with the `markdown` attribute, raw HTML ends at its end tag, and not at the next blank line."""
    position = state.bMarks[start] + state.tShift[start]
    if not state.src.startswith("<", position) or _MARKDOWN_IN_HTML.match(state.src, position, state.eMarks[start]):
        return False
    if not _RAW_START.match(state.src, position):
        opened = _MARKDOWN_IN_HTML.finditer(state.src, max(0, position - _MAX_MARKDOWN_ELEMENT_CHARS), position)
        is_inside = any(state.src.find(f"</{tag[1]}", tag.end(), position) < 0 for tag in opened)
        if is_inside and _ENDS_AN_ELEMENT.search(_line(state, start).rstrip()[-40:]):
            return False
    return html_block(state, start, end, silent)


def _directive(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Matches a MyST directive. The body of an unknown one is prose only between colons."""
    from mdit_py_plugins.colon_fence import _rule as colon_fence

    found = _DIRECTIVE.match(state.src, state.bMarks[start] + state.tShift[start], state.eMarks[start])
    in_colons = bool(found and found["fence"][0] == ":")
    if not found or not (colon_fence if in_colons else fence)(state, start, end, silent):
        return False
    if silent:
        return True
    after, token = state.line, state.tokens[-1]
    name, argument, lines = found["name"].lower(), found["argument"].strip(), token.content.splitlines()
    options, kind = read_options(lines), content_of(name)
    if lines[:1] == ["---"] and "---" in lines[1:]:  # the options as YAML
        skipped = lines.index("---", 1) + 1
        options = read_options([":-:", *(f":{line}" for line in lines[1 : skipped - 1])])
    else:
        skipped = max((distance for _, distance in options.values()), default=0)
    token.type, token.meta = (
        "fence",
        {"directive": name, "label": options.get("name", options.get("label", ("", 0)))[0]},
    )
    if kind == "code" or (kind == "unknown" and not in_colons):
        return True
    token.type, token.content, last = "directive", "", start + 1 + token.content.count("\n")
    links = list(directive_links(name, argument, options))
    if kind == "toctree":
        links += toctree_links(list(enumerate(lines, 1))[skipped:], has_globs="glob" in options)
    elif argument and not any(link.line == 0 for link in links):
        _push_text(state, argument, start)
    for link in sorted(links, key=lambda link: link.line):
        entry = state.push("directive_link", "", 0)
        entry.map, entry.meta = [start + link.line, start + link.line + 1], {"link": link}
    if kind != "toctree":
        state.push("directive_open", "div", 1)
        outer, state.lineMax = state.lineMax, last
        state.md.block.tokenize(state, start + 1 + skipped, state.lineMax)
        state.lineMax, state.line = outer, after
        state.push("directive_close", "div", -1)
    return True


def _role(state: StateInline, silent: bool) -> bool:
    found = state.src[state.pos] == "{" and _ROLE.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        href, text = role_link(found[1], found[2])
        if href and not state.linkLevel:
            _push_link(state, href, text)
        else:
            state.push("code_inline", "code", 0).content = " ".join(text.split())
    state.pos = found.end()
    return True


def _jsx_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Matches a tag or a comment of several lines, which may look like Markdown inside, or a module's statements."""
    position, last = state.bMarks[start] + state.tShift[start], start
    found = JSX_TAG.match(state.src, position) or _JSX_COMMENT.match(state.src, position)
    is_module = not silent and not state.level and _MODULE_LINE.match(state.src, state.bMarks[start])
    while last + 1 < end and (state.eMarks[last] < found.end() if found else is_module and not state.isEmpty(last + 1)):
        last += 1
    if not (is_module or last > start):
        return False
    if not silent:
        state.line = last + 1
        text = state.getLines(start, last + 1, state.blkIndent, False)
        if is_module:
            state.push("module", "", 0).content = text
        else:
            _push_text(state, text, start)
    return True


def _jsx(state: StateInline, silent: bool) -> bool:
    tag = JSX_TAG.match(state.src, state.pos, state.posMax)
    found = tag or _JSX_COMMENT.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        state.push("html_inline", "", 0).content = found[0] if tag else f"<!--{escape(found[1])}-->"
        if tag and tag["name"] in ("a", "Link") and not tag["empty"]:  # a URL in its text is no further link
            state.linkLevel = 0 if tag["end"] else 1
    state.pos = found.end()
    return True
