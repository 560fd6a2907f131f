"""What someone tries first: a subdirectory, a quoted glob, lychee's flags and files, an editor, the Tab key."""

import subprocess

import pytest

from link_harvest import InputError, UsageError
from support.checking import check, found, printed
from support.command import cli, write_tree
from support.pdf import Text, pdf


@pytest.fixture(autouse=True)
def in_a_repository(tmp_path, monkeypatch):
    monkeypatch.chdir(write_tree(tmp_path, {".git/HEAD": ""}))


def test_settings_are_found_up_to_gits_top_and_mean_the_same_below_it(tmp_path):
    settings = '[check]\nbaseline = "known"\nexclude-path = ["docs/drafts/*", "!docs/drafts/kept.md", "old/"]'
    pages = {f"docs/{name}.md": f"[x](/{name[-1]})" for name in ("a", "b", "drafts/c", "drafts/kept", "x/old/e")}
    write_tree(tmp_path, {"link-harvest.toml": settings, "known": "broken /a", "docs/pyproject.toml": "", **pages})
    for folder in (tmp_path, tmp_path / "docs"):
        findings = cli("check", ".", "--output", "json", cwd=folder).json["findings"]
        assert [(each["url"][-2:], each["known"]) for each in findings] == [("/b", False), ("/t", False), ("/a", True)]
    write_tree(tmp_path, {"docs/.git/HEAD": ""})
    assert cli("check", ".", "--output", "json", cwd=tmp_path / "docs").json["summary"]["errors"] == 5


def test_a_quoted_glob_names_what_a_walk_would_read(tmp_path):
    names = "top.md", "docs/a.md", "docs/deep/b.md", "docs/c.rst", "docs/node_modules/d.md", "docs/out/e.md", "[f].md"
    write_tree(tmp_path, {".gitignore": "out/"} | {name: f"[x](/{n})\n\n`x </{n}>`_" for n, name in enumerate(names)})
    assert found(check("docs/**/*.md")) == ["broken /1", "broken /2"]
    assert found(check(["t*.md", tmp_path / "docs/?.rst"])) == ["broken /0", "broken /3"]
    assert found(check("[f].md")) == ["broken /6"]
    with pytest.raises(InputError, match=r"docs/\*\.adoc"):
        check("docs/*.adoc")
    with pytest.raises(UsageError, match="Nothing was written"):
        check("*.md", write_baseline="top.md")


def test_a_quoted_glob_names_a_format_that_no_walk_reads_by_its_extension(tmp_path):
    write_tree(tmp_path, {"a.md": "[x](/1)"})
    (tmp_path / "paper.pdf").write_bytes(pdf([Text("See the data", links={"data": "gone.csv"})]))
    assert found(check("*.pdf")) == found(check("paper.pdf")) == ["broken /gone.csv"]
    assert found(check("*")) == ["broken /1"]


def test_lychees_flags_and_files_get_a_hint(tmp_path):
    write_tree(tmp_path, {"a.md": "A", ".lycheeignore": "example.com"})
    assert "That is the default" in cli("check", ".", "--offline").stderr
    assert ".lycheeignore is not read" in cli("check", ".").stderr
    assert cli("check", ".", cwd=write_tree(tmp_path, {"link-harvest.toml": ""})).stderr == ""


def test_lines_has_every_place_with_its_column(tmp_path):
    write_tree(tmp_path, {"a.md": "Süß [x](gone.md)\n" * 25, "b.html": '<p>\n  A <a href="#no">b</a>'})
    lines = cli("check", "a.md", "b.html", "--output", "lines").stdout.splitlines()
    assert lines[24] == 'a.md:25:5: error: /gone.md: No such file. ("x") [broken]'
    assert (len(lines), lines[25].split(" /")[0]) == (26, "b.html:2:5: error:")


def test_annotations_have_paths_from_the_top_and_reach_every_finding(tmp_path, monkeypatch):
    text = "[x](many.md)\n" * 14 + "".join(f"[x]({number:02}.md)\n" for number in range(11))
    monkeypatch.chdir(write_tree(tmp_path, {"docs/a.md": text}) / "docs")
    result = check(".")
    notice, *errors = [line for line in printed(result, "github").splitlines() if line.startswith("::")]
    assert [line.split(",title")[0] for line in errors[:3]] == [f"::error file=docs/a.md,line={n}" for n in (1, 15, 16)]
    assert notice.endswith("these 2:%0Abroken /docs/09.md in docs/a.md:24%0Abroken /docs/10.md in docs/a.md:25")
    assert (len(errors), '"uri": "docs/a.md"' in printed(result, "sarif")) == (25, True)


def test_bash_completes_commands_flags_choices_and_files(tmp_path):
    write_tree(tmp_path, {"completion": cli("completion", "bash").stdout, "links.baseline": ""})
    script = """source ./completion; function=$(complete -p link-harvest | sed 's/.*-F //; s/ .*//')
        for line in 'che' 'check --sta' 'check . --output li' 'check --baseline lin'; do
            COMP_WORDS=(link-harvest $line); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); $function; echo "${COMPREPLY[*]}"
        done"""
    done = subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == ["check", "--staged", "lines", "links.baseline"]
