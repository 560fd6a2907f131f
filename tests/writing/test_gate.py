"""No output takes the place of something that is the user's."""

import os
import resource
import stat
import subprocess

import pytest

import link_harvest
from link_harvest.errors import OutputError
from link_harvest.writing.replacing import replacing
from support.command import COMMAND, cli, write_tree

FILES = {
    "README.md": "[guide](docs/guide.md) [gone](gone.md)\n",
    "docs/guide.md": "# Guide\n![Logo](logo.png)\n",
    "docs/logo.png": "PNG",
    "site/index.html": "<a href=a.html>a</a>",
    "site/a.html": "<p>a",
    "site/_redirects": "/old /a.html\n",
    "new/index.html": "<p>new",
    "list.txt": "docs/guide.md\n",
    "map.csv": "/a.html,/\n",
    "known.baseline": "broken /gone.md\n",
    "named.toml": "retries = 0\n",
    "policy.toml": 'name = "own"\n',
    "state.json": '{"cookies": []}',
}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def project(tmp_path):
    folder = write_tree(tmp_path / "project", FILES)
    link_harvest.harvest(start=folder / "site", run=folder / "a.db").close()
    (folder / "soft.txt").symlink_to("README.md")
    os.link(folder / "a.db", folder / "hard.txt")
    return folder


@pytest.mark.parametrize(
    "line",
    [
        "export a.db --out-file ./a.db",
        "export a.db --out-file hard.txt",
        "check a.db --write-baseline a.db",
        "check site --out-file a.db",
        "crawl site --run n.db --out-file n.db",
        "crawl site --run n.db --out-file n.db-wal",
        "crawl --run a.db --resume --out-file site/a.html",
        "check site --run n.db --cache docs/../n.db",
        "check site --write-baseline out --out-file out",
        "check README.md --out-file README.md",
        "check README.md --out-file soft.txt",
        "check . --out-file docs/guide.md",
        "check README.md --out-file docs/guide.md",
        "check . --out-file docs/logo.png",
        "check site --sources docs --write-baseline docs/guide.md",
        "check . --baseline known.baseline --out-file known.baseline",
        "check . --config named.toml --out-file named.toml",
        "check . --storage-state state.json --out-file state.json",
        "extract --input-list list.txt --out-file list.txt",
        "extract --input-list list.txt --out-file docs/guide.md",
        "extract README.md --policy policy.toml --out-file policy.toml",
        "resources site --out-file site/index.html",
        "review --score map.csv --out-file map.csv",
        "compare site new --redirect-map map.csv --out-file map.csv",
        "compare site new --urls list.txt --out-file list.txt",
        "compare new site --suggest-redirects netlify --out-file site/_redirects",
        "compare site new --run m.db --out-file m.old.db",
        "compare a.db new --run a.db --resume",
    ],
)
def test_an_output_that_is_another_file_of_the_job_is_refused(project, line):
    before = contents(project)
    result = cli(*line.split(), cwd=project)
    assert (result.status, "name another file" in result.stderr) == (2, True), result.stderr
    assert contents(project) == before


def test_python_has_the_same_gate(project):
    before = contents(project)
    with pytest.raises(link_harvest.UsageError, match="also read"):
        link_harvest.check(project / "README.md", write_baseline=project / "README.md")
    with link_harvest.open_run(project / "a.db") as run, pytest.raises(link_harvest.UsageError, match="run file"):
        link_harvest.check(run, write_baseline=project / "a.db")
    assert contents(project) == before


@pytest.mark.parametrize(
    "line",
    [
        "check . --out-file report.md",
        "check . --output markdown --out-file docs/report.md",
        "check site --output html --out-file site/report.html",
        "citations docs --output markdown --out-file docs/sources.md",
        "check docs --baseline known.baseline --write-baseline known.baseline --out-file out.txt",
    ],
)
def test_a_command_can_be_repeated_and_does_not_read_its_own_output(project, line):
    cli(*line.split(), cwd=project)
    if "baseline" in line:  # the first run finds a problem fixed
        cli(*line.split(), cwd=project)
    first = contents(project)
    assert cli(*line.split(), cwd=project).status in (0, 3)
    assert contents(project) == first


def test_the_file_that_stdout_is_appended_to_is_not_replaced(project):
    log = write_tree(project, {"log": "earlier\n"}) / "log"
    with log.open("ab") as stdout:
        subprocess.run([*COMMAND, "check", "docs", "--out-file", "/dev/stdout"], cwd=project, stdout=stdout, check=True)
    assert log.read_text().startswith("earlier\nRead 1 page")


@pytest.mark.parametrize("key", ["out-file", "write-baseline", "run"])
@pytest.mark.parametrize("path", ["../notes.txt", ".git/config", "sub/.GIT/x", "soft", "up/notes.txt", "{}/notes.txt"])
def test_a_settings_file_that_was_found_writes_only_below_its_folder(tmp_path, key, path):
    settings = f"[tool.link-harvest.check]\n{key} = '{path.format(tmp_path)}'\n"
    files = {"notes.txt": "", "clone/pyproject.toml": settings, "clone/a.md": "a", "clone/.git/config": ""}
    clone = write_tree(tmp_path, files) / "clone"
    (clone / "soft").symlink_to("../notes.txt")
    (clone / "up").symlink_to("..")
    before = contents(tmp_path)
    result = cli("check", ".", cwd=clone)
    assert (result.status, "--config" in result.stderr, contents(tmp_path)) == (2, True, before)


@pytest.mark.parametrize("key", ["out-file", "write-baseline"])
@pytest.mark.parametrize("text", ["TOKEN=1\n", '{\n  "token": 1\n}\n', "name,salary\n", "# Notes\n"])
def test_a_settings_file_that_was_found_replaces_no_file_of_the_user(tmp_path, key, text):
    write_tree(tmp_path, {"link-harvest.toml": f"[check]\n{key} = '.env'", "a.md": "a", ".env": text})
    result = cli("check", "a.md", cwd=tmp_path)
    assert (result.status, "--config" in result.stderr, (tmp_path / ".env").read_text()) == (2, True, text)


@pytest.mark.parametrize(
    ("command", "outputs"),
    [
        ("check site", "text json csv junit sarif markdown github html"),
        ("crawl site", "json jsonl csv"),
        ("extract site", "json jsonl csv table"),
        ("resources site/index.html --url https://example.org/", "json table urls"),
    ],
)
def test_a_settings_file_that_was_found_replaces_an_earlier_output(tmp_path, command, outputs):
    name, *operands = command.split()
    pages = {"site/index.html": "<a href=a.html>a</a><a href=gone.html>b</a>", "site/a.html": "<a href=/>a</a>"}
    write_tree(tmp_path, pages | {"link-harvest.toml": f"[{name}]\nout-file = 'out'"})
    for output in (*outputs.split(), "json"):
        assert cli(name, *operands, "--output", output, cwd=tmp_path).status in (0, 3), output


def test_a_baseline_that_is_updated_loses_only_what_is_fixed(tmp_path):
    baseline = "# link-harvest baseline 1\n# See the ticket.\nbroken /x.md\nbroken /old/*  # later\n"
    files = {"README.md": "[x](x.md) [y](old/y.md)", "a.md": "a", "b": baseline + "broken /fixed.md\n"}
    both = {"baseline": write_tree(tmp_path, files) / "b", "write_baseline": tmp_path / "b", "root": tmp_path}
    assert link_harvest.check(tmp_path / "a.md", **both).summary.fixed == 0
    assert link_harvest.check(tmp_path, ignore=["broken"], **both).summary.fixed == 0
    assert (tmp_path / "b").read_text() == files["b"]
    (tmp_path / "a.md").write_text("[new](new.md)")
    assert link_harvest.check(tmp_path, **both).summary.fixed == 1
    assert (tmp_path / "b").read_text() == baseline + "broken /new.md\n"


def test_a_settings_file_writes_below_its_folder_or_anywhere_once_it_is_named(tmp_path):
    files = {"link-harvest.toml": "[check]\nout-file = 'out/r.txt'", "far.toml": "[check]\nout-file = '../r.txt'"}
    clone = write_tree(tmp_path / "clone", files | {"out/a.md": "a"})
    assert cli("check", ".", cwd=clone).status == cli("check", ".", "--config", "far.toml", cwd=clone).status == 0
    assert (clone / "out/r.txt").read_text() == (tmp_path / "r.txt").read_text() != ""


@pytest.mark.parametrize("setting", ["insecure = true", "[check]\nfollow-actions = true", "[check]\nresume = true"])
@pytest.mark.parametrize("flags", [["http://127.0.0.1:9/", "--auth", "a:b"], ["http://a:b@127.0.0.1:9/"]])
def test_a_settings_file_that_was_found_does_not_steer_credentials(tmp_path, setting, flags):
    result = cli("check", *flags, cwd=write_tree(tmp_path, {"link-harvest.toml": setting}))
    assert (result.status, "--config" in result.stderr) == (2, True)


@pytest.mark.parametrize("links", [1, 2])
@pytest.mark.parametrize("new", [b"n", b"new" * 100])
def test_a_replaced_file_keeps_all_but_its_content(tmp_path, links, new):
    file = write_tree(tmp_path, {"a": "old text"}) / "a"
    if links == 2:
        os.link(file, tmp_path / "b")
    owner = (1234, 5678) if os.geteuid() == 0 else (os.getuid(), os.getgid())
    os.chown(file, *owner)
    file.chmod(0o640)
    os.setxattr(file, "user.note", b"mine")
    with replacing(file) as draft:
        assert not os.fstat(draft.fileno()).st_mode & 0o077
        draft.write(new)
    facts = file.stat()
    assert (facts.st_uid, facts.st_gid, stat.S_IMODE(facts.st_mode), facts.st_nlink) == (*owner, 0o640, links)
    assert (os.getxattr(file, "user.note"), list(contents(tmp_path).values())) == (b"mine", [new] * links)


def test_a_file_with_hard_links_is_left_alone_if_it_cannot_grow(tmp_path):
    file = write_tree(tmp_path, {"a": "old text"}) / "a"
    os.link(file, tmp_path / "b")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    try:
        with pytest.raises(OutputError, match="has room"), replacing(file) as draft:
            draft.write(b"new" * 100)
            draft.flush()
            resource.setrlimit(resource.RLIMIT_FSIZE, (20, limits[1]))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(contents(tmp_path).values()) == [b"old text"] * 2


def test_a_fix_that_cannot_be_written_leaves_the_others_made_and_listed(tmp_path):
    large = "[c](C.md)\n\n" + "words " * 50_000
    write_tree(tmp_path, {"a.md": "[c](C.md)", "b.md": large, "c.md": "[c](C.md)"})
    done = subprocess.run(
        [*COMMAND, "check", ".", "--fix", "--fail-on", "never"],
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, "Cannot write b.md" in done.stderr) == (3, True)
    assert "Fixed 2 links in 2 files (a.md, c.md); 1 other file could not be written." in done.stdout
    assert [(tmp_path / name).read_text() for name in ("a.md", "b.md")] == ["[c](c.md)", large]
