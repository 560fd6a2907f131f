import json
import random
import subprocess

import pytest

from link_harvest import UsageError
from support.checking import check, finding, found, printed
from support.command import cli, write_tree
from support.repositories import commit, git, move, repository
from support.server import links, redirect


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and ".git" not in file.parts)
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


@pytest.mark.parametrize("committed", [False, True])
def test_links_to_and_from_a_renamed_file_keep_their_style(tmp_path, committed):
    index = "[a](a.md#setup) [b](./a.md?plain=1) [c](/docs/a.md) [d][ref] [e][ref] `a.md`\n\n[ref]: <a.md> 'a.md'\n"
    page = "# Setup\n[home](index.md) ![logo](img/my%20logo.png) [gone](gone.md)\n"
    repository(tmp_path, {"docs/index.md": index, "docs/a.md": page, "docs/img/my logo.png": "png"})
    move(tmp_path, "docs/a.md", "guide/a.md")
    if committed:
        commit()
    broken = finding(check("."), "broken", "/docs/a.md")
    assert broken.suggestion == "https://site.invalid/guide/a.md"
    assert broken.occurrences[0].replacement == "../guide/a.md#setup"
    result = check(".", fix=True)
    assert found(result) == ["broken /guide/gone.md"]
    assert (tmp_path / "docs/index.md").read_text() == (
        "[a](../guide/a.md#setup) [b](../guide/a.md?plain=1) [c](/guide/a.md) [d][ref] [e][ref] `a.md`\n\n"
        "[ref]: <../guide/a.md> 'a.md'\n"
    )
    assert "[home](../docs/index.md) ![logo](../docs/img/my%20logo.png)" in (tmp_path / "guide/a.md").read_text()
    assert "Fixed 6 links in 2 files." in printed(result, "text")


def test_renames_are_followed_to_the_end_and_a_reused_name_is_another_file(tmp_path):
    files = {name: f"# {name}\n" * 5 for name in ("a.md", "b.md", "old/c.md")}
    repository(tmp_path, {"README.md": "[a](a.md) [b](b.md) [c](old/)", **files})
    for old, new in (("a.md", "a2.md"), ("a2.md", "a3.md"), ("b.md", "b2.md"), ("old", "new")):
        move(tmp_path, old, new)
        commit()
    write_tree(tmp_path, {"b.md": "Another page"})
    commit()
    git("rm", "b.md")
    check(".", fix=True)
    assert (tmp_path / "README.md").read_text() == "[a](a3.md) [b](b.md) [c](new/)"


@pytest.mark.parametrize(
    ("config", "content", "old", "new"),
    [
        ("docs/.vitepress/config.js", "docs", "./install#linux", "./guide/Setup#linux"),
        ("hugo.toml", "content", "/install/#linux", "/guide/setup/#linux"),
        ("hugo.toml", "content", '{{< ref "Install.md#linux" >}}', '{{< ref "guide/Setup.md#linux" >}}'),
    ],
)
def test_a_generators_link_stays_in_its_form(tmp_path, config, content, old, new):
    name = "Install.md" if content == "content" else "install.md"
    repository(tmp_path, {config: "", f"{content}/a.md": f"[x]({old})", f"{content}/{name}": "## Linux\n"})
    move(tmp_path, f"{content}/{name}", f"{content}/guide/Setup.md")
    assert check(".", fix=True).ok
    assert (tmp_path / content / "a.md").read_text() == f"[x]({new})"


def test_letter_case_is_fixed_in_one_go_and_a_guess_is_only_shown(tmp_path):
    page = links(
        "Docs/Guide.html#Linux", "/DOCS/guide", "docs/guide.html#LINUX", "docs/guid.html", "docs/guide.html#linx"
    )
    write_tree(tmp_path, {"www/index.html": page, "www/docs/guide.html": '<h1 id="linux">Guide</h1>'})
    result = check("www", fix=True)
    assert [edit.new for edit in result.edits] == ["docs/guide.html#linux", "/docs/guide", "docs/guide.html#linux"]
    assert [each.occurrences[0].replacement for each in result.findings] == ["docs/guide", "docs/guide.html#linux"]


def test_two_files_that_differ_in_case_leave_the_link_alone(tmp_path):
    write_tree(tmp_path, {"README.md": "[x](NOTES.md)", "notes.md": "a", "Notes.md": "b"})
    assert check(".", fix=True).edits == []


def test_a_link_to_an_alias_keeps_its_host(serve):
    site = serve({"/": links("https://www.example.com/old#a"), "/old": redirect("/new"), "/new": '<p id="a">New'})
    (moved,) = check(site.url, alias=["www.example.com"]).findings
    assert moved.occurrences[0].replacement == "https://www.example.com/new#a"


def notebook(text):
    cell = {"cell_type": "markdown", "metadata": {}, "source": ["é\n", text]}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4}, indent=1)


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.md", "é\r\n[x](@)\r\n", "utf-8-sig"),
        ("a.md", "café [x](@)\r", "cp1252"),
        ("a.md", "é\n<a href='@'>x</a>", "utf-16"),
        ("a.md", "[Page.md] and [`Page.md`]\n\n[Page.md]: @\n[`Page.md`]: @\n", "utf-8"),
        ("a.md", "    [code](Page.md)\n\n[x](@)\n\n<!-- link-harvest-ignore -->\n[x](Page.md)", "utf-8"),
        ("a.rst", "See `x <@>`_ and y_.\n\n.. _y: @\n", "utf-8"),
        ("a.ipynb", notebook("[x](@)"), "utf-8"),
        ("a.html", '<meta charset="shift_jis"><p>日本 <a href="@?a=1&amp;b=2">Page.md</a>', "shift_jis"),
    ],
)
def test_only_the_urls_bytes_change(tmp_path, name, text, encoding):
    write_tree(tmp_path, {name: text.replace("@", "Page.md").encode(encoding), "page.md": "Page"})
    (tmp_path / name).chmod(0o640)
    assert check(".", fix=True).ok
    assert contents(tmp_path) == {name: text.replace("@", "page.md").encode(encoding), "page.md": b"Page"}
    assert (tmp_path / name).stat().st_mode & 0o777 == 0o640


def test_fixing_changes_only_urls_and_a_second_time_nothing(tmp_path):
    forms = (
        "[t](@)", '[Page.md](@ "Page.md")', "![a](<@>)", '<a href="@">x</a>', "[r#]\n\n[r#]: @\n\n", "`[x](Page.md)`",
        "\n\n```\n[x](Page.md)\n```\n\n", "Page.md", "é", "\r\n", "\n\n> ", "\n\n- ", "[y](page.md)", "[n](MyPage.md)",
    )  # fmt: skip
    urls = {"Page.md": "page.md", "./PAGE.md#top": "./page.md#top", "/Sub/a%20B.md": "/sub/a%20b.md"}
    choice = random.Random(1)
    before, after = ({"page.md": b"Page", "sub/a b.md": b"Page"} for _ in range(2))
    for number in range(40):
        parts = [(choice.choice(forms).replace("#]", f"{n}]"), choice.choice(list(urls))) for n in range(12)]
        encoding = choice.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
        before[f"{number}.md"] = " ".join(form.replace("@", url) for form, url in parts).encode(encoding)
        after[f"{number}.md"] = " ".join(form.replace("@", urls[url]) for form, url in parts).encode(encoding)
    check(write_tree(tmp_path, before), fix=True, max_occurrences=1)
    assert contents(tmp_path) == after
    assert check(tmp_path, fix=True).edits == []


def test_diff_writes_nothing_and_is_a_patch(tmp_path):
    write_tree(tmp_path, {"my docs/a.md": "One\r\n[x](B.md)", "my docs/b.md": "B"})
    before = contents(tmp_path)
    shown = cli("check", ".", "--diff")
    assert (shown.status, contents(tmp_path)) == (3, before)
    subprocess.run(["git", "apply"], input=shown.raw, check=True)
    assert (tmp_path / "my docs/a.md").read_bytes() == b"One\r\n[x](b.md)"
    write_tree(tmp_path, before)
    fixed = cli("check", ".", "--fix", "--output", "json", "--run", "run.db")
    assert (fixed.status, fixed.json["edits"]) == (
        0,
        [{"file": "my docs/a.md", "line": 2, "old": "B.md", "new": "b.md"}],
    )
    assert check("run.db").ok


@pytest.mark.parametrize(
    ("folder", "head", "ignored"), [("public", "", ""), ("www", '<meta name="generator">', ""), ("www", "", "www/")]
)
def test_a_build_is_never_edited(tmp_path, caplog, folder, head, ignored):
    repository(
        tmp_path, {f"{folder}/index.html": head + links("A.html"), f"{folder}/a.html": "A", ".gitignore": ignored}
    )
    result = check(folder, fix=True)
    assert (result.ok, result.edits, "--sources" in caplog.text) == (False, [], True)


def test_no_edit_through_a_symlink_or_of_a_changed_file(tmp_path, caplog):
    write_tree(tmp_path, {"outside/b.html": links("A.html"), "www/index.html": links("A.html"), "www/a.html": "A"})
    (tmp_path / "www/b.html").symlink_to("../outside/b.html")
    check("www", run="run.db")
    write_tree(tmp_path, {"www/index.html": "New " + links("A.html")})
    before = contents(tmp_path)
    assert check("run.db", fix=True).edits == []
    assert contents(tmp_path) == before
    assert ("symlink" in caplog.text, "changed since" in caplog.text) == (True, True)


def test_wrong_ways_to_ask_for_a_fix(serve, tmp_path):
    write_tree(tmp_path, {"a.md": "[x](A.md)", "settings.toml": "[check]\nfix = true"})
    site = serve()
    with pytest.raises(UsageError, match="sources"):
        check(site.url, fix=True)
    with pytest.raises(UsageError, match="one of them"):
        check(".", fix=True, diff=True)
    assert cli("check", ".", "--config", "settings.toml").status == 2
    assert (site.seen, (tmp_path / "a.md").read_text()) == ([], "[x](A.md)")


def test_a_replacement_is_in_the_links_style_also_where_it_is_a_guess(tmp_path):
    files = {"README.md": "[x](../x.md#a)", "x.md": "# a", "docs/.vitepress/config.js": "", "docs/install.md": "I"}
    repository(tmp_path, {**files, "docs/a.md": "[x](./instal)"})
    result = check(".", diff=True)
    assert sorted(each.occurrences[0].replacement for each in result.findings) == ["./install", "x.md#a"]
    assert result.edits == []


def test_llms_txt_is_fixed_as_markdown_unless_it_is_built(tmp_path):
    files = {"llms.txt": "[a](A.md)", "a.md": "A"}
    write_tree(tmp_path, {f"{top}/{name}": text for top in ("notes", "dist") for name, text in files.items()})
    write_tree(tmp_path, {"dist/index.html": "Home"})
    assert (check("notes", fix=True).ok, check("dist", fix=True).edits) == (True, [])


def test_an_empty_diff_says_why_the_check_fails(tmp_path, caplog):
    assert check(write_tree(tmp_path, {"a.md": "[b](b.md)"}), diff=True).diff() == ""
    assert "Leave out --diff" in caplog.text


@pytest.mark.parametrize(
    ("folder", "home", "is_fixed"),
    [("site", "Home", False), ("_build/html", "Home", False), ("site", "---\n---", True)],
)
def test_a_builds_copy_of_a_source_is_not_edited(tmp_path, folder, home, is_fixed):
    write_tree(tmp_path / folder, {"index.html": home, "guide/a.md": "[b](B.md)", "guide/b.md": "B"})
    assert bool(check(".", fix=True).edits) == is_fixed


def test_a_rename_that_is_only_intended_is_fixed_and_runs_no_filter(tmp_path):
    text = "".join(f"Line {number}\n" for number in range(20))
    repository(tmp_path, {"README.md": "[a](a.md)", "a.md": text, ".gitattributes": "*.md filter=mark"})
    (tmp_path / "a.md").unlink()
    write_tree(tmp_path, {"guide/b.md": text + "More\n"})
    git("add", "-N", "guide/b.md")
    git("config", "filter.mark.clean", "touch filtered; cat")
    git("config", "filter.mark.required", "true")
    assert found(check(".", fix=True)) == []
    assert (tmp_path / "README.md").read_text() == "[a](guide/b.md)"
    assert not (tmp_path / "filtered").exists()


def test_a_link_in_a_title_does_not_outgrow_its_underline(tmp_path, caplog):
    title = "See `b <b.rst>`_\n================\n\n"
    repository(tmp_path, {"a.rst": title + "And `c <b.rst>`_.\n", "b.rst": "B\n====\n"})
    move(tmp_path, "b.rst", "guide/b.rst")
    assert not check(".", fix=True).ok
    assert (tmp_path / "a.rst").read_text() == title + "And `c <guide/b.rst>`_.\n"
    assert "Not fixed in 1 file, such as a.rst" in caplog.text


def test_hundreds_of_references_whose_labels_are_their_urls(tmp_path):
    names = [f"P{number}.md" for number in range(300)]
    uses = " ".join(f"[{name}]" for name in names) + "\n\n"
    write_tree(tmp_path, {name.lower(): "Page" for name in names})
    write_tree(tmp_path, {"a.md": uses + "".join(f"[{name}]: {name}\n" for name in names)})
    assert check(".", fix=True).ok
    assert (tmp_path / "a.md").read_text() == uses + "".join(f"[{name}]: {name.lower()}\n" for name in names)


def test_a_certain_fix_that_cannot_be_written_is_named(tmp_path, caplog):
    repository(tmp_path, {"mkdocs.yml": "", "docs/a.md": "[b](b.md)", "docs/b.md": "# B"})
    move(tmp_path, "docs/b.md", "unpublished/b.md")
    assert check(".", fix=True).edits == []
    assert "docs/a.md: the new link cannot be written" in caplog.text
