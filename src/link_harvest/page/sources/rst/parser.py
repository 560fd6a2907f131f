"""docutils, set up so that no directive or role runs: none can read a file, and those of Sphinx need no Sphinx."""

from functools import cache
from typing import Any

from docutils import frontend, nodes, statemachine, utils
from docutils.parsers.rst import Parser, states

from link_harvest.page.sources.directives import content_of, directive_links, read_options, toctree_links
from link_harvest.page.sources.rst.inline import WordInliner
from link_harvest.page.sources.rst.lines import SharedLines
from link_harvest.page.sources.rst.machines import DocumentMachine, FoldingBody, FoldingState
from link_harvest.page.sources.rst.parts import DirectiveNode, DirectivePart, Part, folded

# Their argument is a name or a path, and not the start of their text.
_NAMED = ("image", "figure", "button-link", "include", "only", "role", "default-role")


def parse_rst(text: str) -> list[Part]:
    document = _Document(frontend.get_default_settings(Parser), _SilentReporter("", 5, 5), source="")
    lines = SharedLines(statemachine.string2lines(text, convert_whitespace=True), "")
    machine: Any = DocumentMachine(_state_classes(), "Body")
    machine.run(lines, document, inliner=WordInliner())
    parts = folded(document.children).parts
    # The document and the machines refer to each other, so they would hold their tables until the next collection.
    for each in (document, lines):
        vars(each).clear()
    return parts


class _Document(nodes.document):
    """Puts no message about a repeated name into the tree, for which docutils 0.22 validates the folded nodes."""

    def note_implicit_target(self, target: nodes.Element, msgnode: nodes.Element | None = None) -> None:
        super().note_implicit_target(target)

    def note_explicit_target(self, target: nodes.Element, msgnode: nodes.Element | None = None) -> None:
        super().note_explicit_target(target)


class _SilentReporter(utils.Reporter):
    """Leaves out the text of a message, which nobody reads."""

    def system_message(self, level: int, message: Any, *children: Any, **keywords: Any) -> nodes.system_message:
        return nodes.system_message(None, *children)


@cache
def _state_classes() -> tuple[type, ...]:
    """docutils' registry of directives is global, so its states are subclassed to leave that alone."""
    return tuple(
        type(
            state.__name__,
            (_InertDirectives, FoldingBody if issubclass(state, states.Body) else FoldingState, state),
            {},
        )
        for state in states.state_classes
    )


class _InertDirectives:
    state_machine: Any
    nested_parse: Any

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.nested_sm_kwargs = {"state_classes": _state_classes(), "initial_state": "Body"}

    def run_directive(
        self, directive: object, match: object, name: str, presets: object
    ) -> tuple[list[nodes.Node], bool]:
        return self.unknown_directive(name)

    def unknown_directive(self, name: str) -> tuple[list[nodes.Node], bool]:
        machine, name = self.state_machine, name.lower()
        line = machine.abs_line_number()
        block, _, offset, ends_in_blank = machine.get_first_known_indented(machine.line.find("::") + 2, strip_top=False)
        argument, options = block[0].strip(), read_options(block[1:])
        start = 1 + max((distance for _, distance in options.values()), default=0)
        links = list(directive_links(name, argument, options))
        part = DirectivePart(name, content_of(name), line, options.get("name", ("", 0))[0], links)
        node = DirectiveNode(part=part)
        node.line = line
        if part.kind == "toctree":
            part.links += toctree_links(list(enumerate(block))[start:], has_globs="glob" in options)
        elif name == "raw" and argument == "html":
            part.html = "\n" * start + "\n".join(block[start:])
        elif part.kind != "code":
            has_text = part.kind == "prose" and name not in _NAMED
            block.disconnect()
            block[0] = argument if has_text else ""
            for index in range(1, start):
                block[index] = ""
            self.nested_parse(block, offset, node)
        return [node], ends_in_blank
