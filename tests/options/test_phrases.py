"""Only a template refers to options, and its references reach whoever renders them."""

import ast
import pickle
import random
import re
from string import Formatter

import msgspec

import link_harvest
from link_harvest.cli.commands import SUMMARIES, command_spec
from link_harvest.errors import too_many_links
from link_harvest.model.pages import action_of
from link_harvest.phrases import OptionRef, Phrase, respelled
from support.command import ROOT

SOURCE = ROOT / "src/link_harvest"
NODES = [
    (file.relative_to(SOURCE).as_posix(), node)
    for file in SOURCE.rglob("*.py")
    for node in ast.walk(ast.parse(file.read_bytes()))
]


def marked(option):
    return option.written_as(f"<{option.name}>")


def is_phrase(node):
    return isinstance(node, ast.Call) and getattr(node.func, "id", None) == "Phrase"


def test_no_argument_is_taken_for_a_reference():
    chance = random.Random(1)
    for _ in range(200):
        text = "".join(chance.choices(["--fix", "{--fix}", "{}", "{", "}", " ", "'", "%s", "\0", "\udc80"], k=5))
        error = link_harvest.UsageError(Phrase("{} needs {--run FILE}", text))
        outer = pickle.loads(pickle.dumps(Phrase("{}: {}", OptionRef("max_depth", text), error)))
        assert outer == f"--max-depth {text}: {text} needs --run FILE"
        assert respelled(outer, marked) == f"<max_depth> {text}: {text} needs <run> FILE"


def test_an_error_keeps_its_references_on_the_way_from_a_worker():
    error = pickle.loads(pickle.dumps(too_many_links(5)))
    assert respelled(error, marked) == "The page has more than 5 links. Raise <max_page_links> to read it."
    assert (error.cause, error.fix) == ("The page has more than 5 links.", "Raise --max-page-links to read it.")


def test_a_finding_keeps_its_references_and_is_plain_json():
    (finding,) = pickle.loads(pickle.dumps(link_harvest.extract("<p>long text", max_page_bytes=5))).findings
    assert msgspec.json.decode(msgspec.json.encode(finding))["nextAction"] == "Raise --max-page-bytes to read it."
    assert respelled(action_of(finding), marked) == "Raise <max_page_bytes> to read it."


def test_every_template_is_a_literal_that_fits_its_arguments_and_names_real_options():
    flags = {field.flag for name in SUMMARIES for field in command_spec(name).command.fields().values()} | {"--help"}
    for file, node in NODES:
        if is_phrase(node):
            assert isinstance(node.args[0], ast.Constant), (file, node.lineno)
            fields = [field for _, field, _, _ in Formatter().parse(node.args[0].value)]
            assert (
                sum(field == "" or field.endswith(" =") for field in fields if field is not None) == len(node.args) - 1
            ), (file, node.lineno)
            assert {field.split()[0] for field in fields if field} <= flags, (file, node.lineno)


def test_an_error_that_python_can_meet_has_no_flag_as_plain_text():
    only_the_command = ("cli/", "service/http/server.py", "options/settings.py", "writing/gate.py")
    plain = [
        (file, text.lineno)
        for file, node in NODES
        if isinstance(node, ast.Raise) and not file.startswith(only_the_command)
        for text in ast.walk(node)
        if isinstance(text, ast.Constant)
        and re.search(
            r"(?<![{\w])--[a-z]", re.sub(r"\b(link-harvest|playwright|pip|git) [a-z]+ .*", "", str(text.value))
        )
    ]
    assert plain == []
