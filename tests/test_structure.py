"""Rules for the source as a whole. import-linter checks the layers."""

import ast
from collections import Counter
from graphlib import TopologicalSorter

import grimp

from support.command import ROOT

SOURCE = ROOT / "src/link_harvest"
TREES = {file.relative_to(SOURCE): ast.parse(file.read_bytes()) for file in SOURCE.rglob("*.py")}


def test_a_class_name_means_one_thing():
    names = Counter(node.name for tree in TREES.values() for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_every_module_has_a_docstring():
    assert [file for file, tree in TREES.items() if not ast.get_docstring(tree)] == []


def test_only_the_store_queries_a_run():
    def is_query(node):
        return (
            isinstance(node, ast.Constant)
            and isinstance(node.value, str)
            and any(
                f"FROM {table}" in node.value for table in ("targets", "documents", "contents", "edges", "spellings")
            )
        )

    assert {file.parts[0] for file, tree in TREES.items() if any(map(is_query, ast.walk(tree)))} == {"store"}


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions and for type checkers count too. The package's own names are for its users."""
    graph = grimp.build_graph("link_harvest", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules - {"link_harvest"}}
    assert len(list(TopologicalSorter(imports).static_order())) >= len(TREES) - 1
