"""A URL of the site itself, or of a file in its repository, is judged from the files."""

import subprocess
from pathlib import Path

import pytest

from support.checking import check, found
from support.command import write_tree
from support.sources import HEADINGS, assert_judged

SITE = {"mkdocs.yml": "site_url: https://a.example/p/", "docs/guide/install.md": HEADINGS, "src/a.py": ""}


def repository(remote="git@github.com:Owner/name.git", default=None):
    Path(".git/HEAD").unlink()
    commands = ["git init -q -b work", f"git remote add origin {remote}"]
    commands += [f"git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/{default}"] * bool(default)
    subprocess.run(" && ".join(commands), shell=True, check=True)


def commit():
    subprocess.run("git add -A && git -c user.name=a -c user.email=a@a.example commit -qm a", shell=True, check=True)


@pytest.mark.parametrize("page", ["docs/a.md", "README.md"])
def test_the_sites_own_url(page):
    good = ["p/guide/install/#set-up-run", "p/guide/install", "p/fr/guide/gone/", "p/gone/", "other/guide/gone/"]
    assert_judged(SITE, page, good=good, bad=["p/guide/gone/", "p/guide/install/#no"], form="[x](https://a.example/{})")
    assert check(".").coverage.unchecked_external == 3


def test_an_alias_is_the_sites_host():
    files = SITE | {"mkdocs.yml": ""}
    form = "[x](https://b.example/{})"
    options = {"form": form, "alias": "b.example"}
    assert_judged(files, "README.md", good=["guide/install/"], bad=["guide/gone/"], unjudged=["fr/a/"], **options)


@pytest.mark.parametrize(
    ("remote", "start"),
    [
        ("git@github.com:Owner/name.git", "https://github.com/owner/name/blob/"),
        ("https://token@github.com/owner/name", "https://raw.githubusercontent.com/owner/name/refs/heads/"),
        ("ssh://git@code.example:22/group/sub/name.git", "https://code.example/group/sub/name/-/blob/"),
        ("https://code.example/owner/name.git", "https://code.example/owner/name/src/branch/"),
    ],
)
def test_a_repositorys_url_on_its_default_branch(remote, start):
    repository(remote)
    good = ["main/src/a.py#L1", "master/src", "main/docs/guide/install.md#set-up--run", "v1.0/gone.py"]
    bad = ["main/src/A.py", "main/docs/guide/install.md#no"]
    assert_judged(SITE, "docs/a.md", good=good, bad=bad, form=f"[x]({start}{{}})")


def test_only_the_default_branch_that_the_clone_records_is_judged():
    write_tree(Path.cwd(), SITE)
    repository(default="trunk")
    commit()
    subprocess.run(["git", "update-ref", "refs/remotes/origin/trunk", "HEAD"], check=True)
    good = ["owner/name/blob/main/gone.py", "owner/other/blob/trunk/gone.py", "owner/name/issues/1"]
    assert_judged({}, "a.md", good=good, bad=["owner/name/tree/trunk/gone"], form="[x](https://github.com/{})")


def test_a_move_is_fixed_in_both_kinds_of_url(tmp_path):
    repository()
    text = "[a](https://a.example/p/guide/{}/#usage) [b](https://github.com/owner/name/blob/main/docs/guide/{}.md)\n"
    old = text.format("install", "install")
    write_tree(tmp_path, SITE | {"README.md": old, "docs/a.md": old})
    commit()
    subprocess.run(["git", "mv", "docs/guide/install.md", "docs/guide/set-up.md"], check=True)
    assert found(check(".", fix=True)) == []
    assert {(tmp_path / name).read_text() for name in ("README.md", "docs/a.md")} == {text.format("set-up", "set-up")}
