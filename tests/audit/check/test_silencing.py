import pytest

from link_harvest import UsageError
from support.checking import check, finding, found, printed
from support.command import write_tree
from support.server import links


def test_marked_links_are_counted_and_not_judged(tmp_path):
    page = (
        '<a href="/a">a</a> <!-- link-harvest-ignore -->\n\n<div data-proofer-ignore><a href="/b"></a></div>\n'
        '<a data-link-harvest-ignore href="only.html#no">c</a> <a href="/a">again</a>'
    )
    result = check(write_tree(tmp_path, {"index.html": page, "only.html": "Only"}), baseline_text="broken /b")
    assert (found(result), result.findings[0].occurrence_count) == (["broken /a"], 1)
    assert (result.coverage.ignored, result.summary.fixed) == (3, 0)
    assert "3 links ignored." in printed(result, "text")


def test_ignore_url_silences_any_kind_but_incomplete(tmp_path):
    page = links("/old/a", "a.html#old-1", "http://[old", "mailto:old", "/kept") + '<a href="https://old.example/"></a>'
    write_tree(tmp_path, {"index.html": page, "a.html": "A", "old/orphan.html": "O"})
    result = check(tmp_path, ignore_url=["^/old/", r"#old-\d$", r"[\[:]old|old\.example"])
    assert (found(result), result.coverage.ignored) == (["broken /kept"], 5)
    assert found(check(tmp_path, ignore_url=["."], max_pages=1)) == ["incomplete /"]


def test_exclude_may_name_a_fragment(tmp_path):
    write_tree(tmp_path, {"index.html": links("a.html#by-script", "a.html#no"), "a.html": "A"})
    assert found(check(tmp_path, exclude=[r"a\.html#by-"])) == ["missing-fragment /a.html#no"]


def test_a_page_linked_only_from_an_excluded_one_is_no_orphan(tmp_path):
    write_tree(tmp_path, {"index.html": links("a.html"), "a.html": links("b.html"), "b.html": "B"})
    assert found(check(tmp_path, exclude=[r"a\.html"])) == []


@pytest.mark.parametrize(
    "severity", [["broken=notice", "Orphan-Page = error"], {"broken": "notice", "orphan-page": "error"}]
)
def test_severity_changes_the_order_the_counts_and_the_gate(tmp_path, severity):
    write_tree(tmp_path, {"index.html": links("/gone"), "orphan.html": "O"})
    result = check(tmp_path, severity=severity)
    assert [(each.kind, each.severity) for each in result.findings] == [("orphan-page", "error"), ("broken", "notice")]
    assert (result.ok, result.summary.errors, result.summary.notices) == (False, 1, 1)
    assert check(tmp_path, severity="broken=warning").ok


@pytest.mark.parametrize("severity", ["broken", "broken=off", "borken=error"])
def test_a_wrong_severity_is_refused(tmp_path, severity):
    with pytest.raises(UsageError, match="severity"):
        check(tmp_path, severity=severity)


def test_a_baseline_may_hold_globs_and_never_writes_one(tmp_path):
    write_tree(tmp_path, {"index.html": links("/old/a?x=[1]", "/old/b/c", "/new", "/n*")})
    result = check(tmp_path, baseline_text="broken /old/*\nbroken /past/*\nempty-anchor /new*")
    assert (found(result), result.summary.known, result.summary.fixed) == (["broken /n*", "broken /new"], 2, 2)
    assert finding(result, "broken", "/b/c").known
    assert "broken /n%2A\n" in result.baseline()
    assert check(tmp_path, baseline_text=result.baseline()).summary.known == 4


def test_a_comment_before_a_definition_silences_its_uses(tmp_path):
    text = "[a][One] ![b][one] [c][two] [](){#id}\n\n<!-- link-harvest-ignore -->\n[one]: a.png\n[two]: c.md\n"
    result = check(write_tree(tmp_path, {"README.md": text}))
    assert (found(result), result.coverage.ignored) == (["broken /c.md"], 2)
