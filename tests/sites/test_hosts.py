"""A build folder is served as the static hosts serve it, and a repository as GitHub shows it."""

import pytest

import link_harvest
from link_harvest import InputError, UsageError
from support.checking import check, finding, found, path_of, printed
from support.command import write_tree
from support.server import links


def test_redirects_file(tmp_path):
    rules = """\
# moved
/old/*      /new/:splat  301
/shadowed   /gone
/forced     /new/a       301!
/app/*      /new/a.html  200
/dead/*     /gone.html   200
/removed    /new/a       410
/api/*      https://api.example/:splat  200
/new/b      /new/a       302  Country=de
this line means nothing
"""
    hrefs = "/old/a?q#id", "/old/b", "/shadowed", "/forced", "/app/x#no", "/dead/x", "/removed", "/api/x", "/new/b"
    pages = {"new/a.html": "<p id=id>A", "shadowed/index.html": "S", "forced.html": "F"}
    result = check(write_tree(tmp_path, {"_redirects": rules, "index.html": links(*hrefs), **pages}))
    broken = ["broken /dead/x", "broken /new/b", "broken /old/b", "broken /removed"]
    assert found(result, "error") == [*broken, "missing-fragment /app/x#no"]
    assert path_of(finding(result, "permanent-redirect", "?q").suggestion) == "/new/a?q"
    assert path_of(finding(result, "permanent-redirect", "shadowed").suggestion) == "/shadowed/"
    assert finding(result, "permanent-redirect", "forced").status == 200
    assert "Line 7 of _redirects" in finding(result, "broken", "removed").message
    assert result.coverage.unchecked == 1


def test_a_rule_for_every_path_does_not_hide_missing_pages(tmp_path):
    files = {"_redirects": "/* /404.html 200", "404.html": "<title>Not found</title><p>There is no such page here."}
    write_tree(tmp_path, files | {"index.html": links("/a", "/gone"), "a.html": "A"})
    assert found(check(tmp_path), "error") == ["soft-404 /gone"]
    assert found(check(write_tree(tmp_path, {"_redirects": "/* /index.html 200"})), "error") == []


@pytest.mark.parametrize("rules", ["", "/* /page.html 404"])
def test_what_the_hosts_serve(tmp_path, rules):
    hrefs = "page#file", "page/#folder", "shop/", "/_vercel/insights/script.js", "/.netlify/functions/a", "/cdn-cgi/l/x"
    files = {"page.html": "<p id=file>A", "page/index.html": "<p id=folder>B", "shop/index.php": "<?php echo $a ?>"}
    result = check(write_tree(tmp_path, {"index.html": links(*hrefs), "_redirects": rules, **files}))
    assert (found(result), result.coverage.unchecked) == ([], 3)


@pytest.mark.parametrize(
    ("hrefs", "hint"),
    [
        (("/project/", "/project/a/", "/project/a.css"), "https://example.com/project/"),
        (("/org/project/a/", "/org/project/a.css", "/elsewhere"), "https://example.com/org/project/"),
        (("/a/", "/a.css", "/old/a.css"), None),
        (("/gone/",), None),
    ],
)
def test_a_build_for_a_path_names_the_site_url_first(tmp_path, hrefs, hint):
    write_tree(tmp_path, {"index.html": links(*hrefs), "a/index.html": "A", "a.css": ""})
    first_line = printed(check(tmp_path), "text").partition("\n")[0]
    assert first_line.partition("--site-url ")[2] == (hint or "")
    assert printed(check(tmp_path), "github").startswith("::warning title=link-harvest::This") == bool(hint)


def test_llms_txt_is_part_of_a_site_and_downloads_are_not(tmp_path):
    files = {"index.html": links("_downloads/a.ipynb"), "alone.html": "A", "_downloads/a.ipynb": "{", ".buildinfo": ""}
    write_tree(tmp_path, files | {"llms.txt": "[a](/alone) [b](/gone.md)"})
    assert found(check(tmp_path)) == ["broken /gone.md", "orphan-page /alone.html"]


def test_a_repository_as_github_shows_it(tmp_path):
    hrefs = (
        "../x.md", "docs/../../x.md", "#intro", "#readme-ov-file", "#MIT-1-ov-file", "../../stargazers",
        "../../workflows/CI/badge.svg", "../../actions/workflows/ci.yml/badge.svg", "../../../other", "../main/x.md",
    )  # fmt: skip
    readme = '<a name="Intro"></a>\n\n' + " ".join(f"[x]({href})" for href in hrefs)
    result = check(write_tree(tmp_path, {".git/HEAD": "", "README.md": readme, "x.md": "X"}))
    above = finding(result, "broken")
    assert (len(result.findings), [place.raw_href for place in above.occurrences]) == (1, list(hrefs[:2]))
    assert ("above the top" in above.message, above.occurrences[0].replacement) == (True, "x.md")
    assert result.coverage.unjudged == 5


def test_a_readme_beside_html_leaves_the_case_of_its_fragments_checked(tmp_path):
    write_tree(tmp_path, {"README.md": "Hi", "a.html": "<p id=intro>" + links("#Intro")})
    assert found(check(tmp_path)) == ["missing-fragment /a.html#Intro"]


@pytest.mark.parametrize("git", [{}, {"work/.git": "gitdir: ../.git/worktrees/work"}])
def test_what_the_clone_itself_excludes_is_skipped(tmp_path, git):
    write_tree(tmp_path, {".git/info/exclude": "notes*", "work/notes.md": "[x](gone)", "work/a.md": "A", **git})
    assert check(tmp_path / "work").ok


def test_identical_markdown_trees_compare_as_kept(tmp_path):
    files = {"README.md": "# Home\n\n[a](docs/a.md)", "docs/a.md": "# A\n\nText.", "docs/b.md": "# B\n\nMore text."}
    result = link_harvest.compare(write_tree(tmp_path / "old", files), write_tree(tmp_path / "new", files))
    assert [page.verdict for page in result.pages] == ["kept"] * 3


@pytest.mark.parametrize("target", ["bob:secret@host", "b:secret@host/a", "bob:secret@x@host", "bob:secret@a.md"])
def test_a_password_is_not_shown_when_the_target_is_no_url(target):
    with pytest.raises(InputError) as raised:
        check(target)
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize("target", [r"\\files.example\share\site", "//files.example/share/site", r"C:\site"])
def test_a_windows_path_is_never_taken_for_a_host(target):
    with pytest.raises(InputError, match="no file or folder"):
        check(target)


def test_a_file_url_is_refused_with_its_path():
    with pytest.raises(UsageError, match=r"as in //files\.example/share/my site"):
        check("file://files.example/share/my%20site")


def test_a_redirect_to_another_host_is_followed_only_on_request(tmp_path, serve):
    other = serve({})
    write_tree(tmp_path, {"index.html": links("/chat"), "_redirects": f"/chat {other.url}/room 302"})
    result = check(tmp_path, allow_host=["127.*"])
    assert (found(result), result.coverage.unchecked_external, other.hits["/room"]) == ([], 1, 0)
    assert found(check(tmp_path, allow_host=["127.*"], external=True)) == ["broken /chat"]
