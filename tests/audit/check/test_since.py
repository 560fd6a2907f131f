"""`--since` lists the places that a full check has and the earlier commit's lacks. `--staged` checks the index."""

import os
import random
import shlex
import subprocess
from pathlib import Path

import pytest
import yaml

from link_harvest import InputError, UsageError
from support.checking import check, found, printed
from support.command import COMMAND, ROOT, cli, write_tree
from support.repositories import commit, git, move, repository
from support.server import links

DOCS = {
    "README.md": "# Top\n\nRead [the guide](docs/guide.md#setup) first.\n\nAn [old fault](gone.md) is here.\n",
    "docs/guide.md": "# Guide\n\n## Setup\n\nSee [nothing](none.md) and [no id](#nope).\n\nText.\n\nMore text.\n",
    "docs/logo.png": b"\x89PNG",
}


@pytest.fixture
def repo(tmp_path, monkeypatch):
    folder = tmp_path / "repo"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


def places(result):
    return sorted(f"{place.file}:{place.line} {place.raw_href}" for f in result.findings for place in f.occurrences)


def edit(file, old, new):
    Path(file).write_text(Path(file).read_text().replace(old, new))


def test_a_new_link_to_a_known_dead_target_is_new_and_the_rest_is_known(repo):
    repository(repo, DOCS)
    edit("README.md", "# Top\n", "# Top\n\nA [new link](gone.md).\n")
    result = check(".", since="HEAD")
    assert (result.ok, places(result)) == (False, ["README.md:3 gone.md"])
    assert [(f.known, f.occurrence_count) for f in result.findings] == [(False, 1), (True, 0), (True, 0)]
    assert "Failed: 1 new error (2 known)." in printed(result, "text")


def test_an_old_link_that_the_change_broke_is_new(repo):
    repository(repo, DOCS)
    edit("docs/guide.md", "## Setup", "## Installation")
    assert places(check(".", since="HEAD")) == ["README.md:3 docs/guide.md#setup"]
    git("rm", "-f", "docs/guide.md")
    commit()
    assert found(check(".", since="HEAD~1")) == ["broken /docs/guide.md"]


def test_of_equal_lines_the_added_one_is_new(repo):
    repository(repo, {"a.md": "One\n\n[x](gone.md)\n\nTwo\n\nThree\n\n[x](gone.md)\n"})
    edit("a.md", "Two\n", "Two\n\n[x](gone.md)\n\nAnd\n")
    assert places(check(".", since="HEAD")) == ["a.md:7 gone.md"]


@pytest.mark.parametrize("targets", [".", "**/*.md", ["README.md", "manual/use.md"]])
def test_a_link_that_moves_with_its_line_or_its_file_or_is_reworded_is_not_new(repo, targets):
    repository(repo, DOCS)
    move(repo, "docs/guide.md", "manual/use.md")
    edit("README.md", "docs/guide.md", "manual/use.md")
    edit("README.md", "An [old fault](gone.md) is here.\n", "")
    edit("manual/use.md", "More text.\n", "More text.\n\nAn [old fault](../gone.md) is here.\n")
    edit("manual/use.md", "See [nothing]", "Look at [nothing]")
    result = check(targets, since="HEAD")
    assert (result.ok, places(result), result.summary.known) == (True, [], 3)


@pytest.mark.parametrize("name", ["index.md", "index.html"])
def test_the_checked_folder_may_have_had_another_name(repo, name):
    repository(repo, {f"docs/{name}": '<a href="gone">Old</a>', "mkdocs.yml": "nav: [lost.md]"})
    move(repo, "docs", "www/manual")
    write_tree(repo, {"mkdocs.yml": "docs_dir: www/manual\nnav: [lost.md]"})
    result = check("www/manual", since="HEAD")
    assert (result.ok, result.summary.known > 0) == (True, True)


def test_a_link_may_come_from_beyond_the_checked_folder(repo):
    repository(repo, DOCS)
    move(repo, "README.md", "docs/start.md")
    assert places(check("docs", since="HEAD")) == ["docs/start.md:3 docs/guide.md#setup"]


def test_a_dead_fragment_stays_old_when_its_link_follows_the_page(repo):
    repository(repo, {"a.md": "[one](b.md#no)\n\n[two](b.md#no)", "b.md": "# B", "other.md": "# Other"})
    move(repo, "b.md", "c.md")
    write_tree(repo, {"a.md": "[one](c.md#no)\n\n[two](other.md#no)"})
    assert places(check(".", since="HEAD")) == ["a.md:3 other.md#no"]


def test_sparse_and_partial_clones(repo, monkeypatch):
    repository(repo, {"docs/a.md": "[o](../other/o.md) [x](gone.md)", "other/o.md": "One"})
    write_tree(repo, {"other/o.md": "Two"})
    commit()
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "--filter=blob:none", "--sparse", repo.as_uri(), "../partial")
    monkeypatch.chdir("../partial")
    git("sparse-checkout", "set", "docs")
    assert places(check(".", since="HEAD^")) == []
    assert places(check("docs", staged=True)) == ["docs/a.md:1 gone.md"]
    git("sparse-checkout", "disable")
    with pytest.raises(InputError, match=r"other/o\.md.*git diff --stat"):
        check(".", since="HEAD^")


def test_a_copy_is_new_and_so_is_another_link_in_place_of_a_dead_one(repo):
    repository(repo, {"a.md": "An [old fault](gone.md) is here.\n", "b.md": "Some [words](gone.md) of mine.\n"})
    write_tree(repo, {"copy.md": (repo / "a.md").read_text(), "b.md": "Now read [something else](gone.md).\n"})
    assert places(check(".", since="HEAD")) == ["b.md:1 gone.md", "copy.md:1 gone.md"]


def test_what_another_branch_has_done_since_is_not_the_changes_fault(repo):
    repository(repo, DOCS)
    git("branch", "topic")
    write_tree(repo, {"gone.md": "Back"})
    commit()
    git("checkout", "topic")
    assert check(".", since="main").ok
    write_tree(repo, {"mine.md": "Mine"})
    commit()
    git("checkout", "main")
    write_tree(repo, {"theirs.md": "[dead](dead.md)"})
    commit()
    git("checkout", "topic")
    git("merge", "--no-commit", "main")
    assert check(".", since="main").ok


def test_a_changed_config_is_judged_by_each_commits_own(repo):
    repository(repo, {"mkdocs.yml": "site_name: A\n", "docs/index.md": "[b](b.md) [c](c.md)", "docs/b.md": "B"})
    write_tree(repo, {"mkdocs.yml": "site_name: A\nexclude_docs: b.md\n"})
    assert places(check("docs", since="HEAD")) == ["docs/index.md:1 b.md"]


def test_a_symlink_shows_each_commits_own_file(repo):
    write_tree(repo, {"mkdocs.yml": "site_name: A\n", "README.md": "# A\n", "docs/b.md": "[a](index.md#a)"})
    (repo / "docs/index.md").symlink_to("../README.md")
    repository(repo, {})
    write_tree(repo, {"README.md": "# B\n"})
    assert places(check("docs", since="HEAD")) == ["docs/b.md:1 index.md#a"]


def test_a_submodule_is_judged_at_each_commits_own(repo, tmp_path, monkeypatch):
    (tmp_path / "library").mkdir()
    monkeypatch.chdir(tmp_path / "library")
    repository(tmp_path / "library", {"api.md": "[old](gone.md)", "kept.md": "A"})
    monkeypatch.chdir(repo)
    repository(repo, {"README.md": "[api](library/kept.md)"})
    git("-c", "protocol.file.allow=always", "submodule", "add", "../library")
    commit()
    git("-C", "library", "rm", "kept.md")
    git("-C", "library", "commit", "-m", "Remove")
    assert places(check(".", since="HEAD")) == ["README.md:1 library/kept.md"]


def test_a_site_in_git_and_its_orphans(repo):
    repository(repo, {"www/index.html": links("a.html", "gone.html"), "www/a.html": "A", "www/lost.html": "B"})
    write_tree(repo, {"www/index.html": links("gone.html", "new.html")})
    assert found(check("www", since="HEAD")) == ["broken /new.html", "orphan-page /a.html"]


def test_only_urls_with_a_new_link_are_requested(repo, serve):
    other = serve({"/fine": "Fine"})
    repository(repo, {"a.md": f"[1]({other.url}/old)\n\n[2]({other.url}/twice)\n"})
    move(repo, "a.md", "b.md")
    write_tree(repo, {"c.md": "".join(f"Also [{path}]({other.url}/{path})\n" for path in ("fine", "new", "twice"))})
    result = check(".", since="HEAD", external=True, allow_host="127.*", run="../run.db")
    assert set(other.hits) - {"/robots.txt"} == {"/fine", "/new", "/twice"}
    assert places(result) == [f"c.md:2 {other.url}/new", f"c.md:3 {other.url}/twice"]
    assert places(check("../run.db", since="HEAD")) == places(result)


def test_links_that_were_unjudged_before_do_not_make_it_incomplete(repo):
    unjudged = "".join(f"[{n}](/{{{{ page{n} }}}})\n".replace(" ", "") for n in range(25))
    repository(repo, {"a.md": unjudged} | {f"{n}.org": "A" for n in range(25)})
    write_tree(repo, {"b.md": "[a](a.md)"})
    assert (check(".").ok, check(".", since="HEAD").ok) == (False, True)
    write_tree(repo, {"c.md": unjudged})
    assert found(check(".", since="HEAD")) == ["incomplete /"]


def test_with_nothing_earlier_all_is_new(repo):
    write_tree(repo, DOCS)
    git("init")
    assert places(check(".", since="HEAD")) == places(check("."))
    git("commit", "--allow-empty", "-m", "Start")
    assert places(check("docs", since="HEAD")) == places(check("docs"))


def state(folder):
    return {path: (facts.st_mtime_ns, facts.st_ctime_ns) for path in folder.rglob("*") if (facts := path.lstat())}


def test_nothing_is_written_and_no_program_of_the_repository_runs(repo, tmp_path, monkeypatch):
    repository(repo, DOCS | {".gitattributes": "*.md filter=spy\n"})
    edit("docs/guide.md", "Setup", "Other")
    for name in ("clean", "smudge"):
        git("config", f"filter.spy.{name}", "touch ran; cat")
    scratch = write_tree(tmp_path, {"scratch/.keep": ""}) / "scratch"
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    before = state(repo)
    assert (check(".", since="HEAD").ok, check(".", since="HEAD", staged=True).ok) == (False, True)
    assert (state(repo), [each.name for each in scratch.iterdir()]) == (before, [".keep"])


def test_a_commit_cannot_name_a_file_outside_its_folder(repo, tmp_path):
    repository(repo, DOCS)

    def made(*arguments, given=""):
        return subprocess.check_output(["git", *arguments], input=given, text=True).strip()

    tree = made("mktree", given=f"100644 blob {made('rev-parse', 'HEAD:README.md')}\tescaped.md\n")
    tree = made("mktree", given=f"040000 tree {tree}\t..\n")
    odd = made("-c", "user.name=a", "-c", "user.email=a@example.com", "commit-tree", tree, "-m", "Odd")
    result = cli("check", ".", "--since", odd)
    assert (result.status, "escaped.md" in result.stderr, list(tmp_path.rglob("escaped.md"))) == (1, True, [])


def test_what_cannot_be_compared_is_refused_with_the_fix(repo, tmp_path, serve):
    repository(repo, DOCS | {".gitignore": "site/\n", "site/index.html": "A"})
    commit()
    git("clone", "--depth=1", repo.as_uri(), "../shallow")
    write_tree(tmp_path, {"plain/a.md": "A", "repo/scratch.md": "A"})
    for target, options, fix in (
        ("../shallow", {"since": "HEAD~1"}, "git fetch --unshallow"),
        (".", {"since": "--output=x"}, "no such commit"),
        (".", {"since": ""}, "is empty"),
        ("../plain", {"since": "HEAD"}, "one git repository"),
        ("site", {"since": "HEAD"}, "git ignores site"),
        (serve().url, {"since": "HEAD"}, "For a live site"),
        (".", {"since": "HEAD", "write_baseline": "b"}, "Leave out one"),
        (".", {"staged": True, "fix": True}, "Leave out one"),
        ("scratch.md", {"staged": True}, "not in git's index"),
    ):
        with pytest.raises(UsageError, match=fix):
            check(target, **options)


def test_the_index_is_checked_and_its_paths_are_shown(repo, monkeypatch):
    repository(repo, {"README.md": "A", "docs/a.md": "# A", "docs/drafts/d.md": "[d](gone.md)", "art/a.png": "A"})
    write_tree(repo, {"docs/a.md": "# A\n[b](b.md) ![b](../art/b.png) ![a](../art/a.png) [c](c.md)"})
    git("add", "-A")
    write_tree(repo, {"docs/a.md": "# A", "docs/b.md": "B", "art/b.png": "B", "docs/c.md": "[e](gone.md)"})
    git("add", "--intent-to-add", "docs/c.md")
    (repo / "art/a.png").unlink()
    (repo / "README.md").unlink()
    assert check("README.md", staged=True).ok
    monkeypatch.chdir("docs")
    expected = ["a.md:2 ../art/b.png", "a.md:2 b.md", "a.md:2 c.md"]
    assert places(check(".", staged=True, exclude_path=f"{repo}/docs/drafts")) == expected
    assert places(check(repo / "docs", staged=True, since="HEAD")) == [f"{repo}/docs/{each}" for each in expected]


def test_the_hook_judges_what_each_kind_of_commit_holds(repo):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert (hook["pass_filenames"], hook["always_run"]) == (False, True)
    repository(repo, {"README.md": "[Guide](guide.md)", "guide.md": "Guide"})
    command = shlex.join([*COMMAND, *hook["entry"].split()[1:], *hook["args"]])
    os.chmod(write_tree(repo, {".git/hooks/pre-commit": f"#!/bin/sh\n{command}"}) / ".git/hooks/pre-commit", 0o755)  # noqa: PTH101
    write_tree(repo, {"guide.md": "[New](new.md)", "new.md": "New", "scratch.md": "[To do](gone.md)"})
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        git("commit", "-a", "-m", "Link")
    assert b"guide.md:1" in refusal.value.stderr
    git("add", "new.md")
    git("commit", "-a", "-m", "Link")
    git("rm", "--cached", "new.md")
    with pytest.raises(subprocess.CalledProcessError):
        git("commit", "-m", "Remove")


class RandomTree:
    """Each link has a text of its own, by which a test knows it wherever it goes."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.names = [f"{folder}{name}.md" for folder in ("", "a/", "a/b/") for name in "pqr"]
        self.files = {name: [self.line(name) for _ in range(8)] for name in self.chance.sample(self.names, 6)}

    def words(self):
        return " ".join(f"w{self.chance.getrandbits(40)}" for _ in range(3))

    def line(self, name):
        if self.chance.random() < 0.25:
            return f"## h{self.chance.randrange(3)}"
        path = os.path.relpath(self.chance.choice(self.names), Path(name).parent)
        href = self.chance.choice([path, f"{path}#h{self.chance.randrange(3)}", f"#h{self.chance.randrange(3)}"])
        return f"{self.words()} [{self.words()}]({href})"

    def change(self):
        chance, files = self.chance, self.files
        name, other = chance.sample(sorted(files), 2)
        lines, at = files[name], chance.randrange(len(files[name]))
        step = chance.choice(["add", "remove", "reword", "move line", "move file", "delete", "create"])
        free = chance.choice(sorted(set(self.names) - set(files)) or [name])
        if step == "add":
            lines.insert(at, self.line(name))
        elif step == "reword" and "[" in lines[at]:
            lines[at] = f"Now {lines[at]}"
        elif step in ("remove", "move line") and len(lines) > 1:
            line = lines.pop(at)
            files[other][:0] = [line] * (step == "move line")
        elif step == "move file":
            files[free] = files.pop(name)
        elif step == "delete" and len(files) > 3:
            del files[name]
        elif step == "create":
            files.setdefault(free, [self.line(free) for _ in range(4)])

    def write(self, folder):
        for file in list(folder.rglob("*.md")):
            file.unlink()
        write_tree(folder, {name: "\n\n".join(lines) for name, lines in self.files.items()})


def faults(result):
    return {
        (each.kind, place.anchor): (place.file, place.line) for each in result.findings for place in each.occurrences
    }


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", "5"))))
def test_it_gives_the_places_that_a_full_check_has_and_the_parents_lacks(repo, seed):
    tree = RandomTree(seed)
    tree.write(repo)
    repository(repo, {})
    before, total = faults(check(".", max_occurrences=0)), 0
    for _ in range(5):
        for _ in range(3):
            tree.change()
        tree.write(repo)
        commit()
        after = faults(check(".", max_occurrences=0))
        new = {link: place for link, place in after.items() if link not in before}
        assert faults(check(".", since="HEAD~1", max_occurrences=0)) == new
        before, total = after, total + len(after)
    assert total
