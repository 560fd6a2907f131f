import random

import pytest

from link_harvest import InputError
from link_harvest.audit.baseline import baseline_text, moved, parse_baseline, problem
from link_harvest.findings.kinds import KINDS
from support.checking import check, found, printed
from support.command import cli, write_tree
from support.server import links

OLD = links("/gone", "/#no", "http://[bad link", "https://other.example/x") + '<a href="/"></a>'
CLEAN = "# link-harvest baseline 1\nbroken /a,b;c?d=1\nmissing-fragment /e#f\n"


def test_only_a_new_problem_fails_and_only_it_is_shown(tmp_path):
    write_tree(tmp_path, {"site/index.html": OLD})
    assert cli("check", "site", "--write-baseline", "known.txt", cwd=tmp_path).status == 3
    assert (tmp_path / "known.txt").read_text() == (
        "# link-harvest baseline 1\nbroken /gone\nempty-anchor /\n"
        "malformed-link http://[bad%20link\nmissing-fragment /#no\n"
    )
    assert cli("check", "site", "--baseline", "known.txt", cwd=tmp_path).status == 0
    write_tree(tmp_path, {"site/index.html": OLD.replace("/#no", "/fresh")})
    result = check(tmp_path / "site", baseline=tmp_path / "known.txt")
    assert result.summary.to_dict() == {"errors": 1, "warnings": 0, "notices": 0, "known": 3, "fixed": 1}
    assert [each.known for each in result.findings] == [False, True, True, True]
    for output in ("text", "markdown", "sarif"):
        assert "/fresh" in printed(result, output)
        assert "/gone" not in printed(result, output)


def test_a_baseline_holds_on_another_host_and_after_lines_moved(serve):
    known = check(serve({"/": OLD}).url).baseline()
    result = check(serve({"/": f"\n\n<h1>New</h1>\n{OLD}"}).url, baseline_text=known)
    assert (result.ok, found(result), result.summary.known, result.summary.fixed) == (True, [], 4, 0)


def test_what_was_not_looked_for_is_not_fixed(serve):
    site = serve({"/": OLD})
    known = f"broken https://other.example/x\nempty-anchor /\nbroken {site.url}/gone\nbroken /mended"
    summary = check(site.url, baseline_text=known, ignore=["empty-anchor"]).summary
    assert (summary.known, summary.fixed) == (1, 1)


def test_a_baseline_that_cannot_be_used_costs_no_request(serve, tmp_path):
    site = serve({"/": OLD})
    for flag in ("--baseline", "--write-baseline"):
        result = cli("check", site.url, flag, tmp_path / "no" / "file")
        assert (result.status, "Cannot" in result.stderr, site.seen) == (1, True, [])


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("\n", "\r"),
        "Known problems\nkind destination\n  Broken   /a,b;c?d=1  # see the ticket\nmissing-fragment\t/e#f\t\t",
        '"# link-harvest baseline 1";;\nkind;url\nbroken;"/a,b;c?d=1";\n;;\n"missing-fragment"; /e#f;an old one',
        'kind,url\n"broken","/a,b;c?d=1"\nmissing-fragment , /e#f,,',
    ],
)
def test_a_baseline_reads_the_same_however_it_was_saved(text):
    assert parse_baseline(text, "b") == {("broken", "/a,b;c?d=1"), ("missing-fragment", "/e#f")}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("# link-harvest baseline 2\nbroken /a", "newer link-harvest"),
        ("borken /a\nbroken /b", "line 1.*Did you mean broken"),
        ("broken /a\nbroken", "line 2"),
        ("broken\nbroken /a", "line 1"),
        ("broken /a b", "line 1"),
        ("kind,url\n**broken**,/a\nbroken,/b", "line 2"),
        ("broken /a\n<<<<<<< HEAD", "line 2"),
        ('{"ok": false}', "--write-baseline"),
    ],
)
def test_a_wrong_baseline_is_refused_by_line(text, words):
    with pytest.raises(InputError, match=words):
        parse_baseline(text, "b")


def test_any_destination_survives_being_written_and_read():
    choice = random.Random(1)
    pieces = *'/a#,;" \t\r\n\0%é\x85\u2028\ufeff', "http://[", "link-harvest baseline 9"
    for _ in range(500):
        problems = {problem(kind, "".join(choice.choices(pieces, k=choice.randint(1, 6)))) for kind in KINDS}
        assert parse_baseline(baseline_text(problems), "b") == problems


def test_any_text_is_a_baseline_or_a_clear_error():
    choice = random.Random(2)
    outcomes = set()
    for _ in range(3000):
        text = "".join(choice.choices(["broken", "broken ", "/a", *' ,;"\t\n\r#\0'], k=choice.randrange(8)))
        try:
            problems = parse_baseline(text, "b")
            assert parse_baseline(baseline_text(problems), "b") == problems
            outcomes.add(bool(problems))
        except InputError:
            outcomes.add("refused")
    assert outcomes == {True, False, "refused"}


def test_problems_follow_a_site_to_another_path():
    problems = {("broken", "/old/a"), ("broken", "/b"), ("broken", "https://x.example/old/a")}
    expected = {("broken", "/a"), ("broken", "/b"), ("broken", "https://x.example/old/a")}
    assert moved(problems, "https://a.example/old/", "https://b.example/") == expected
