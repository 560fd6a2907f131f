"""Evaluates the literals of a JavaScript or TypeScript module, and runs none of it."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tree_sitter import Language, Node

COMPUTED = object()  # stands for a value that only running would give
SPREAD = "..."  # the key of such a value that is spread into a mapping

_MAX_ITEMS = 100_000  # of a list or a text, which a few spreads can double many times
_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None}
_WRAPPERS = ("parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression")
_FUNCTIONS = ("function_declaration", "function_expression", "arrow_function")
_PATH_FUNCTIONS = ("require.resolve", "path.resolve", "path.join")  # their result is taken as from the file's directory
_ESCAPE = re.compile(r"\\(?:u\{?([0-9A-Fa-f]{4})\}?|(.))", re.DOTALL)


class PlacedText(str):
    """A text that is written in a file as it is, with its line and column, both from 1."""

    __slots__ = ("column", "line")
    line: int
    column: int

    @classmethod
    def at(cls, text: str, line: int, column: int) -> "PlacedText":
        placed = cls(text)
        placed.line, placed.column = line, column
        return placed


class Module:
    """Constants, spreads and calls of functions without parameters are followed within the file."""

    def __init__(self, text: str, *, is_json: bool = False) -> None:
        from tree_sitter import Parser

        self._shift = len(opening := "export default " * is_json)
        self._data = (opening + text).encode()
        nodes = list(_descendants(Parser(_language()).parse(self._data).root_node))
        self._declared: dict[str, Node | None] = {}  # None for a name that has several meanings
        for node in nodes:
            if node.type in ("variable_declarator", "function_declaration"):
                name = self._text(node.child_by_field_name("name"))
                value = node.child_by_field_name("value") if node.type == "variable_declarator" else node
                self._declared[name] = None if name in self._declared else value
        self._values: dict[int, Any] = {}
        self._held: set[int] = set()  # the ids of the values that are part of another
        literals = [(node, self._value(node)) for node in nodes if node.type in ("object", "array")]
        # Each mapping, with the nearest key that it is written under. Inner ones come first.
        self.objects: list[tuple[str, dict[str, Any]]] = [
            (self._holder(node), value)
            for node, value in sorted(literals, key=lambda each: each[0].end_byte)
            if isinstance(value, dict)
        ]
        uses = {id(self._value(node)): use for node in nodes if (use := self._use(node)) is not None}
        # The mappings and lists that are part of no other, each with its use, as the start of a `KeyRule`'s keys.
        self.roots: list[tuple[str, Any]] = [
            (uses.get(id(value), "/?"), value) for _, value in literals if id(value) not in self._held
        ]
        self._nodes = nodes

    @cached_property
    def calls(self) -> list[tuple[str, list[Any]]]:
        """The text of each function that is called, such as `config.ignores.add`, with its arguments."""
        return [
            (self._text(node.child_by_field_name("function")), self._arguments(node))
            for node in self._nodes
            if node.type == "call_expression"
        ]

    @cached_property
    def imports(self) -> list[str]:
        """The names of the modules that it loads."""
        statements = (node for node in self._nodes if node.type in ("import_statement", "export_statement"))
        names = [self._value(node.child_by_field_name("source")) for node in statements]
        names += [name for function, given in self.calls if function in ("require", "import") for name in given]
        return [name for name in names if isinstance(name, str)]

    def passes_on(self, key: str) -> bool:
        """Whether each function that is given for a key returns only `false`, or another object's value for it."""
        pairs = (node for node in self._nodes if node.type in ("pair", "method_definition", "arguments"))
        names = ((node, self._text(node.named_child(0))) for node in pairs if node.named_child_count > 1)
        waiting = [node.named_children[-1] for node, name in names if name.strip("\"'").rpartition(".")[2] == key]
        seen: set[int] = set()
        while waiting:
            if (node := waiting.pop()).id in seen:
                continue
            seen.add(node.id)
            if node.type == "statement_block":
                returns = (each for each in _descendants(node) if each.type == "return_statement")
                waiting += (each for statement in returns for each in statement.named_children)
            elif node.type in (*_FUNCTIONS, "parenthesized_expression"):
                waiting += node.named_children[-1:]
            elif node.type == "ternary_expression":
                waiting += node.named_children[1:]
            elif declared := node.type == "identifier" and self._declared.get(self._text(node)):
                waiting.append(declared)
            elif node.type not in ("false", "comment") and not self._text(node).endswith(f".{key}"):
                return False
        return bool(seen)

    def _arguments(self, call: "Node") -> list[Any]:
        given = call.child_by_field_name("arguments")
        return [self._value(each) for each in (given.named_children if given else ()) if each.type != "comment"]

    def _use(self, node: "Node") -> str | None:
        """Returns nothing for an expression that is exported, and the function's name for an argument."""
        parent = node.parent
        if parent is None:
            return None
        if parent.type == "arguments" and parent.parent:
            return f"/{self._text(parent.parent.child_by_field_name('function')).rpartition('.')[2]}()"
        if parent.type == "assignment_expression":
            return "" if self._text(parent.child_by_field_name("left")).startswith("module.exports") else None
        if parent.type == "variable_declarator" and parent.parent:
            parent = parent.parent.parent or parent
        return "" if parent.type == "export_statement" else None

    def _holder(self, node: "Node | None") -> str:
        while node and node.type != "pair":
            node = node.parent
        return self._key(node.child_by_field_name("key")) if node else ""

    def _text(self, node: "Node | None") -> str:
        return self._data[node.start_byte : node.end_byte].decode(errors="replace") if node else ""

    def _placed(self, text: str, node: "Node", skipped: int = 0) -> PlacedText:
        row, column = node.start_point
        start = max(node.start_byte - column, self._shift)
        before = self._data[start : node.start_byte]
        return PlacedText.at(text, row + 1, len(before if before.isascii() else before.decode()) + skipped + 1)

    def _value(self, node: "Node | None") -> Any:
        if node is None:
            return COMPUTED
        if node.id not in self._values:
            self._values[node.id] = COMPUTED  # which is what a cycle finds
            value = self._evaluate(node)
            is_too_long = isinstance(value, list | str) and len(value) > _MAX_ITEMS
            self._values[node.id] = COMPUTED if is_too_long else value
        return self._values[node.id]

    def _evaluate(self, node: "Node") -> Any:
        parts = [child for child in node.named_children if child.type != "comment"]
        match node.type:
            case "string" | "template_string":
                return self._string(node, parts)
            case "number":
                return self._text(node)
            case "identifier" if self._text(node) == "__dirname":
                return "."
            case "identifier" | "shorthand_property_identifier":
                return self._value(self._declared.get(self._text(node)))
            case "object":
                return self._object(parts)
            case "array":
                return self._array(parts)
            case "member_expression":
                owner = self._value(parts[0])
                return owner.get(self._text(parts[-1]), COMPUTED) if isinstance(owner, dict) else COMPUTED
            case "binary_expression" if self._text(node.child_by_field_name("operator")) == "+":
                return _joined(list(map(self._value, parts)))
            case "call_expression" if self._text(parts[0]) in _PATH_FUNCTIONS:
                return _joined([piece for name in self._arguments(node) for piece in ("/", name)][1:])
            case "call_expression":
                return self._result(self._declared.get(self._text(parts[0])))
        return self._value(parts[0]) if node.type in _WRAPPERS and parts else _CONSTANTS.get(node.type, COMPUTED)

    def _string(self, node: "Node", parts: list["Node"]) -> Any:
        if any(part.type == "template_substitution" for part in parts):
            pieces = [
                self._value(part.named_child(0)) if part.named_child_count else self._text(part) for part in parts
            ]
            return _joined(pieces)
        text = _ESCAPE.sub(lambda sign: sign[2] or chr(int(sign[1], 16)), self._text(node)[1:-1])
        if "\0" in text:  # it names no file, and the system's calls refuse it
            return COMPUTED
        return self._placed(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"), node, 1)

    def _key(self, node: "Node | None") -> str:
        if node is None or node.type == "computed_property_name":
            return SPREAD
        key = self._value(node) if node.type == "string" else self._placed(self._text(node), node)
        return key if isinstance(key, str) else SPREAD

    def _part(self, node: "Node | None") -> Any:
        value = self._value(node)
        self._held.add(id(value))
        return value

    def _object(self, parts: list["Node"]) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for part in parts:
            if part.type == "spread_element":
                spread = self._part(part.named_child(0))
                values |= spread if isinstance(spread, dict) else {SPREAD: COMPUTED}
            elif part.type == "pair":
                values[self._key(part.child_by_field_name("key"))] = self._part(part.child_by_field_name("value"))
            else:  # a shorthand property or a method
                values[self._key(part.child_by_field_name("name") or part)] = self._part(part)
        return values

    def _array(self, parts: list["Node"]) -> list[Any]:
        values: list[Any] = []
        for part in parts:
            is_spread = part.type == "spread_element"
            value = self._part(part.named_child(0) if is_spread else part)
            values += value if is_spread and isinstance(value, list) else [value]
            if len(values) > _MAX_ITEMS:
                break
        return values

    def _result(self, function: "Node | None") -> Any:
        if function is None or function.type not in _FUNCTIONS:
            return COMPUTED
        parameters, body = function.child_by_field_name("parameters"), function.child_by_field_name("body")
        if parameters is None or parameters.named_child_count or body is None:
            return COMPUTED
        if body.type != "statement_block":
            return self._value(body)
        returns = [node for node in _descendants(body) if node.type == "return_statement"]
        return (
            self._value(returns[0].named_child(0)) if len(returns) == 1 and returns[0].named_child_count else COMPUTED
        )


def _joined(pieces: list[Any]) -> Any:
    return "".join(pieces) if all(isinstance(piece, str) for piece in pieces) else COMPUTED


def _descendants(node: "Node") -> Iterator["Node"]:
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.named_children)


@cache
def _language() -> "Language":
    import tree_sitter_typescript
    from tree_sitter import Language

    return Language(tree_sitter_typescript.language_tsx())
