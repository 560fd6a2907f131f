import os
import subprocess
import sys

import pytest
import yaml

from support.command import ROOT, write_tree
from support.repositories import repository
from support.server import links

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


@pytest.fixture
def run_action(tmp_path):
    """Runs the step that checks as GitHub's runner does, and returns its process, its outputs and the job summary."""
    command = write_tree(tmp_path / "bin", {"link-harvest": f'#!/bin/sh\nexec "{sys.executable}" -m link_harvest "$@"'})
    (command / "link-harvest").chmod(0o755)
    (step,) = (step for step in ACTION["runs"]["steps"] if step.get("id") == "check")

    def run(**given):
        inputs = {
            f"${{{{ inputs.{name} }}}}": given.get(name, each["default"]) for name, each in ACTION["inputs"].items()
        }
        files = {"GITHUB_OUTPUT": tmp_path / "outputs", "GITHUB_STEP_SUMMARY": tmp_path / "summary"}
        for file in files.values():
            file.write_text("")
        env = {name: inputs[value] for name, value in step["env"].items()} | files
        env |= {"PATH": f"{command}:{os.environ['PATH']}", "RUNNER_TEMP": tmp_path}
        shell = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        done = subprocess.run(
            shell, cwd=tmp_path / "work", env=os.environ | env, capture_output=True, text=True, check=False
        )
        outputs = dict(line.split("=", 1) for line in files["GITHUB_OUTPUT"].read_text().splitlines())
        return done, outputs, files["GITHUB_STEP_SUMMARY"].read_text()

    return run


def test_it_annotates_the_source_writes_the_summary_and_keeps_a_cache(run_action, serve, tmp_path):
    other = serve({"/a": "A"})
    page = f"<main><p>See {links('/gone', '/$(known)', other.url + '/a')[3:]}"
    write_tree(tmp_path / "work", {"my site/index.html": page, "docs/index.md": "\nSee [to /gone](/gone)"})
    args = "--external --allow-host '127.*'\n--grace 3d --ignore-url '\\$\\(known\\)'"
    done, outputs, summary = run_action(target="my site", sources="docs", args=args)
    assert (done.returncode, outputs["status"], done.stdout.count("::error")) == (3, "3", 1)
    assert done.stdout.startswith("::error file=docs/index.md,line=2,")
    assert ("docs/index.md:2" in summary, "Failed: 1 error" in summary) == (True, True)
    assert (tmp_path / outputs["report"]).read_text() == summary
    (saved,) = {step["with"]["path"] for step in ACTION["runs"]["steps"] if "cache" in step.get("uses", "")}
    assert (tmp_path / saved.removeprefix("${{ runner.temp }}/") / "links.db").is_file()
    assert other.hits["/a"] == 1


def test_with_no_input_it_checks_the_repository(run_action, tmp_path):
    write_tree(tmp_path / "work", {"README.md": "# A\n[a](#a)"})
    done, _, summary = run_action()
    assert (done.returncode, "Passed" in summary) == (0, True)
    assert run_action(args="--no-such-flag")[0].returncode == 2


def test_each_line_of_the_target_is_one(run_action, tmp_path):
    write_tree(tmp_path / "work", {"README.md": "[a](a.md)", "my docs/b.md": "[c](c.md)", "other.md": "[d](d.md)"})
    done, _, summary = run_action(target="README.md\nmy docs\n")
    assert (done.returncode, "Failed: 2 errors" in summary) == (3, True)


@pytest.mark.parametrize("joint", [" \\\n  ", " \\ "])
def test_since_holds_for_the_summary_too_and_args_may_continue_a_line(run_action, tmp_path, monkeypatch, joint):
    monkeypatch.chdir(write_tree(tmp_path / "work", {"README.md": "[a](a.md)\n"}))
    repository(tmp_path / "work", {})
    write_tree(tmp_path / "work", {"new.md": "[b](b.md) [c](c.md)"})
    done, _, summary = run_action(since="HEAD", args=f"--ignore-url c.md{joint}--fail-on warning")
    assert (done.returncode, done.stdout.count("::error"), "1 new error (1 known)" in summary) == (3, 1, True)
