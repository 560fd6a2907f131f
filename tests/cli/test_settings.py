import pytest

from support.command import cli, write_tree

SETTINGS = 'user-agent = "from file"\ntimeout-ms = 7000\n\n[crawl]\nmax-depth = 5\nexclude = ["never"]\n'


@pytest.fixture
def project(tmp_path):
    return write_tree(tmp_path, {"site/index.html": '<a href="never.html">x</a>'})


def crawl_in(project, *flags, **keywords):
    return cli("--start", "site", *flags, cwd=project, **keywords)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("link-harvest.toml", SETTINGS),
        ("link-harvest.toml", SETTINGS.replace("\n", "\r\n").encode("utf-8-sig")),
        ("link-harvest.toml", SETTINGS.replace("max-depth", "max_depth").encode("utf-16")),
        (
            "pyproject.toml",
            "[project]\nname = 'x'\n[tool.link-harvest]\n" + SETTINGS.replace("[crawl]", "[tool.link-harvest.crawl]"),
        ),
    ],
    ids=["plain", "Notepad", "PowerShell", "pyproject"],
)
def test_settings_are_found_and_flags_win(project, name, content):
    write_tree(project, {name: content})
    document = crawl_in(project, "--timeout-ms", 9000).json
    assert [document["options"][key] for key in ("userAgent", "maxDepth", "timeoutMs")] == ["from file", 5, 9000]
    assert document["links"][0]["skipped"] == "excluded"


def test_a_named_file_replaces_the_found_one_and_its_paths_start_from_it(project):
    write_tree(
        project, {"link-harvest.toml": SETTINGS, "ci/own.toml": '[crawl]\nout-file = "links.csv"\noutput = "csv"'}
    )
    assert crawl_in(project, "--config", "ci/own.toml").status == 0
    assert ",404," in (project / "ci/links.csv").read_text()


def test_a_switch_in_a_file_can_be_overruled(project):
    write_tree(project, {"link-harvest.toml": "[crawl]\nall = true"})
    assert [crawl_in(project, *flags).json["options"]["maxDepth"] for flags in ([], ["--no-all"])] == [None, 2]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("[crawl]\nmax-dept = 1", "unknown key 'max-dept'. Did you mean max-depth?"),
        ("[check]\nbasline = 'x'", "Did you mean baseline?"),
        ("[crawll]\nmax-depth = 1", "Did you mean crawl?"),
        ("max-depth = 1", "Move it under [crawl]"),
        ("retries = 'two'", "retries 'two': must be a whole number"),
        ("retries = ", "not valid TOML"),
    ],
)
def test_a_mistake_names_the_file_and_the_fix(project, content, words):
    write_tree(project, {"link-harvest.toml": content})
    result = crawl_in(project)
    assert (result.status, words in result.stderr, "link-harvest.toml" in result.stderr) == (2, True, True), (
        result.stderr
    )


@pytest.mark.parametrize("line", ["browser-path = './program'", "cluster = 'tcp://127.0.0.1:1'", "allow-host = ['*']"])
def test_a_found_file_may_not_run_programs_or_lift_the_guard(project, line):
    write_tree(project, {"link-harvest.toml": line})
    result = crawl_in(project)
    assert (result.status, "--config" in result.stderr) == (2, True)


def test_a_found_file_may_name_the_start_only_when_there_are_no_credentials_to_send(project, serve):
    site = serve({"/": "home"})
    write_tree(project, {"link-harvest.toml": f"[crawl]\nstart = '{site.url}'"})
    credentials = {"LINK_HARVEST_AUTH": "user:secret"}
    assert (cli("crawl", cwd=project, env=credentials).status, site.seen) == (2, [])
    assert (
        cli("crawl", cwd=project).status
        == cli("crawl", "--config", "link-harvest.toml", cwd=project, env=credentials).status
        == 0
    )
