"""Makes docutils' state machines cheap to start, and has them fold the nodes that they have finished.

Nothing here may be left to the garbage collector, which is off while a page is read.
"""

# mypy: allow-untyped-calls

from typing import Any

from docutils.parsers.rst import states
from docutils.statemachine import StateMachineWS

from link_harvest.page.sources.rst.parts import folded


class _FoldingMachine(StateMachineWS):  # type: ignore[type-arg]  # generic only in the stubs
    memo: Any
    node: Any

    def check_line(self, context: Any, state: Any, transitions: Any = None) -> Any:
        _fold_children(self.node, self.memo)
        return super().check_line(context, state, transitions)


class DocumentMachine(_FoldingMachine, states.RSTStateMachine):
    """Parses a whole text."""

    def runtime_init(self) -> None:
        self.memo.idle_machines = []
        self.memo.keeps_nodes = False
        super().runtime_init()


class _BlockMachine(_FoldingMachine, states.NestedStateMachine):
    """docutils starts one for each list and each directive, which uses one or two of its fifteen states."""

    def add_states(self, state_classes: Any) -> None:
        self.states = _StatesOnDemand(self, state_classes)

    def unlink(self) -> None:
        for state in self.states.values():
            state.transitions.clear()  # its own methods
        super().unlink()


class _StatesOnDemand(dict[str, Any]):
    def __init__(self, machine: Any, classes: Any) -> None:
        self._machine = machine
        self._classes = classes

    def __missing__(self, name: str) -> Any:
        state = self[name] = next(each for each in self._classes if each.__name__ == name)(self._machine)
        if hasattr(self._machine, "memo"):  # it is running
            state.runtime_init()
        return state


class FoldingState(states.RSTState):
    """Folds the sections that a title ends, and the start of a long paragraph."""

    nested_sm = _BlockMachine
    inliner: Any

    def runtime_init(self) -> None:
        super().runtime_init()
        self.nested_sm_cache = self.memo.idle_machines  # docutils' own is global, and keeps the last document alive

    def new_subsection(self, *arguments: Any) -> None:
        _fold_children(self.parent, self.memo)
        super().new_subsection(*arguments)

    def paragraph(self, *arguments: Any) -> Any:
        self.inliner.may_fold = not self.memo.keeps_nodes
        result = super().paragraph(*arguments)
        self.inliner.may_fold = False
        return result


class FoldingBody(FoldingState, states.Body):
    """Also folds rows and quotations, of which docutils makes any number in one step."""

    def build_table_row(self, *arguments: Any) -> Any:
        row = super().build_table_row(*arguments)
        return row if self.memo.keeps_nodes else folded([row])

    def block_quote(self, lines: Any, offset: int) -> list[Any]:
        """Passes one quotation at a time, since docutils would join all the remaining lines for each."""
        elements: list[Any] = []
        while lines:
            rest = self.split_attribution(lines, offset)[3] or ()
            while rest and not rest[0]:
                rest.trim_start()
            count = len(lines) - len(rest)
            elements = [folded(elements)] if elements and not self.memo.keeps_nodes else elements
            elements += super().block_quote(lines[:count], offset)
            lines.disconnect()  # else each rest would keep the one before it alive
            lines, offset = rest, offset + count
        return elements

    def nest_line_block_lines(self, block: object) -> None:
        """Indentation in a line block changes no link."""

    def explicit_construct(self, match: Any) -> Any:
        """docutils looks through a substitution's nodes once they are parsed."""
        kept = self.memo.keeps_nodes
        self.memo.keeps_nodes = kept or match.string.startswith("|", match.end())
        result = super().explicit_construct(match)
        self.memo.keeps_nodes = kept
        return result


def _fold_children(parent: Any, memo: Any) -> None:
    """Leaves the last child, whose meaning may depend on the next."""
    children = parent.children
    if len(children) > 2 and not memo.keeps_nodes:
        children[:-1] = [folded(children[:-1], children[-1])]
