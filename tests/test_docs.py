"""The docs' examples run, their links hold, no command or flag is missing, and the reference is up to date.

A `python` block is run. In a `console` block, lines that start with `$ ` are run by a shell and the rest is what they
must print, where `...` stands for any text or any lines. A page's blocks run in order, in one scratch folder.
Python blocks with no console block between them are one script.
"""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import link_harvest
from link_harvest.cli.commands import SUMMARIES, command_spec
from support.command import ROOT, cli
from support.server import files_of

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLE_ADDRESS = "http://localhost:8000"


def examples(page):
    fences = (token for token in MarkdownIt().parse(page.read_text()) if token.type == "fence")
    return [(token.info.strip(), token.content) for token in fences if token.info.strip() in ("python", "console")]


def commands(block):
    """Each command, with its continuation lines or here-document, and the lines that it should print."""
    lines = block.splitlines()
    while lines:
        command = [lines.pop(0).removeprefix("$ ")]
        while command[-1].endswith("\\"):
            command.append(lines.pop(0))
        if marker := re.search(r"<<\s*'?(\w+)", "\n".join(command)):
            while command[-1] != marker[1]:
                command.append(lines.pop(0))
        expected = []
        while lines and not lines[0].startswith("$ "):
            expected.append(lines.pop(0).rstrip())
        yield "\n".join(command), expected


def matches(expected, printed):
    lines = (
        r"(?:.*\n)*?" if line.strip() == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
        for line in expected
    )
    return re.fullmatch("".join(lines), "".join(f"{line.rstrip()}\n" for line in printed.splitlines())) is not None


@pytest.fixture
def run(serve, tmp_path):
    """Runs a command beside a copy of the examples. What it leaves in the background ends with the test."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    live = f"http://localhost:{serve(fallback=files_of(ROOT / 'examples/site')).server_port}"
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    groups = []

    def run(*command):
        command = [part.replace(EXAMPLE_ADDRESS, live) for part in command]
        process = subprocess.Popen(command, cwd=tmp_path, env=environment, text=True, process_group=0, **streams)
        groups.append(process.pid)
        printed, _ = process.communicate(timeout=180)
        return process.returncode, printed.replace(live, EXAMPLE_ADDRESS)

    yield run
    for group in groups:
        with suppress(ProcessLookupError):
            os.killpg(group, signal.SIGTERM)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples(page, run):
    script, status = "", 0
    for language, block in examples(page):
        if language == "python":
            script += block
            continue
        if script:
            status, printed = run(sys.executable, "-c", script)
            assert status == 0, printed
            script = ""
        for command, expected in commands(block):
            status, printed = run("bash", "-c", f"(exit {status}); {command}")
            assert matches(expected, printed) if expected else status in (0, 3), f"$ {command}\n{printed}"
    status, printed = run(sys.executable, "-c", script)
    assert status == 0, printed


def test_the_comparison_of_output_can_fail():
    assert matches(["a", "...", "d ... f"], "a\nb\nc\nd e f\n")
    assert not matches(["a", "c"], "a\nb\nc\n")


def test_every_command_flag_and_public_name_is_documented():
    text = "\n".join(page.read_text() for page in PAGES)
    wanted = {f"link-harvest {name}" for name in SUMMARIES} | set(link_harvest.__all__)
    for name in SUMMARIES:
        for field in command_spec(name).command.flags().values():
            wanted.add(f"--no-{field.key}" if field.option.default is True else field.flag)
    assert sorted(name for name in wanted if not re.search(rf"{re.escape(name)}(?![\w-])", text)) == []


def test_the_reference_is_up_to_date():
    done = subprocess.run([sys.executable, ROOT / "scripts/reference", "--check"], capture_output=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_docs_have_no_broken_link():
    result = cli("check", *PAGES, "--root", ROOT, cwd=ROOT)
    assert result.status == 0, result.stdout
