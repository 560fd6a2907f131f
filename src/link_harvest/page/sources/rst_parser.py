"""docutils, set up so that no directive or role runs: none can read a file, and those of Sphinx need no Sphinx."""

from functools import cache
from typing import Any

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser, states

from link_harvest.page.sources.directives import content_of, directive_links, read_options, role_link, toctree_links

# Their argument is a name or a path, and not the start of their text.
_NAMED = ("image", "figure", "button-link", "include", "only", "role", "default-role")


class DirectiveNode(nodes.Inline, nodes.Element):
    """Holds a directive's `links` and `kind`, and its body if that is prose. Inline, to fit in a substitution."""


def parse_rst(text: str) -> nodes.document:
    inliner: Any = states.Inliner()
    inliner.interpreted = _role
    parser: Any = Parser(inliner=inliner)
    parser.state_classes = _state_classes()
    settings = frontend.get_default_settings(Parser)
    settings.report_level = settings.halt_level = 5
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.line_length_limit = len(text) * 8  # a longer line would end the parse in silence
    document = utils.new_document("", settings)
    parser.parse(text, document)
    return document


def _role(rawsource: str, text: str, role: str, line: int) -> tuple[list[nodes.Node], list[nodes.Node]]:
    href, shown = role_link(role.lower(), nodes.unescape(text))
    return [nodes.reference(rawsource, shown, refuri=href) if href else nodes.literal(rawsource, shown)], []


@cache
def _state_classes() -> tuple[type, ...]:
    """docutils' registry of directives is global, so its states are subclassed to leave that alone."""
    return tuple(type(state.__name__, (_InertDirectives, state), {}) for state in states.state_classes)


class _InertDirectives:
    nested_sm_cache: list[Any] = []  # noqa: RUF012 (shared on purpose, as docutils' own is)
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
        node = DirectiveNode(name=name, kind=content_of(name), links=list(directive_links(name, argument, options)))
        node.line = line
        node["label"] = options.get("name", ("", 0))[0]
        if node["kind"] == "toctree":
            node["links"] += toctree_links(list(enumerate(block))[start:], has_globs="glob" in options)
        elif name == "raw" and argument == "html":
            node["html"] = "\n" * start + "\n".join(block[start:])
        elif node["kind"] != "code":
            has_text = node["kind"] == "prose" and name not in _NAMED
            block.disconnect()
            block[0] = argument if has_text else ""
            for index in range(1, start):
                block[index] = ""
            self.nested_parse(block, offset, node)
        return [node], ends_in_blank
