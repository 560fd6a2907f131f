"""With --require-text, the start page must show a text when the run begins and when it ends."""

import pytest

import link_harvest
from support.checking import check, finding, found
from support.command import write_tree
from support.server import Reply, links

TEXT = {"require_text": "Kirjautunut: Zoë"}
GREETING = "<p>Kirjautunut:&nbsp;\n <b>Zoe\u0308</b>"


def application(serve, signed_in=True, ends_at=None):
    """Its session ends when `ends_at` is requested. Signed out, it looks much the same."""

    def respond(request):
        site.signed_in &= request.path != site.ends_at
        if request.path == "/":
            return GREETING * site.signed_in + links("/a", "/b")
        if request.path in ("/a", "/b"):
            return f"<p>Text of {request.path}" + links("/gone") * site.signed_in
        return Reply(status=404)

    site = serve(fallback=respond)
    site.signed_in, site.ends_at = signed_in, ends_at
    return site


def test_a_start_that_shows_it_changes_nothing(serve):
    site = application(serve)
    assert found(check(site.url, **TEXT)) == found(check(site.url)) == ["broken /gone"]


def test_a_start_that_lacks_it_stops_the_run(serve):
    site = application(serve, signed_in=False)
    result = check(site.url, **TEXT)
    assert (found(result), site.hits["/a"]) == (["incomplete /"], 0)
    assert "does not show 'Kirjautunut: Zoë'" in finding(result, "incomplete").message


@pytest.mark.parametrize(
    "page",
    [
        "<title>Sign out</title>",
        "<!-- Sign out --><script>x = 'Sign out'</script>",
        "<div hidden><a href=/>Sign out</a></div>",
        "<p title='Sign out'>sign out",
    ],
)
def test_only_visible_text_counts(serve, page):
    assert found(check(serve({"/": page + "<p>Hello"}).url, require_text="Sign out")) == ["incomplete /"]


@pytest.mark.parametrize("state", [{"signed_in": False}, {"ends_at": "/a"}])
def test_the_run_stays_incomplete_until_it_is_resumed_with_a_session(serve, tmp_path, state):
    site, run = application(serve, **state), tmp_path / "run.db"
    result = check(site.url, run=run, concurrency=1, **TEXT)
    assert [gap.cause for gap in result.coverage.gaps] == ["required-text"]
    assert ("end of the run" in finding(result, "incomplete").message) == ("ends_at" in state)
    assert found(check(run)) == found(check([], run=run, resume=True)) == ["incomplete /"]
    site.signed_in, site.ends_at = True, None
    assert found(check([], run=run, resume=True, header=["Cookie: session=1"])) == ["broken /gone"]


def test_a_resumed_run_needs_the_text_again(serve, tmp_path):
    site, run = application(serve), tmp_path / "run.db"
    site.routes["/b"] = Reply(status=401)
    assert check(site.url, run=run, **TEXT).coverage.complete
    site.signed_in = False
    assert found(check([], run=run, resume=True)) == ["broken /gone", "incomplete /"]


@pytest.mark.parametrize(("old", "new"), [(True, True), (False, True), (True, False)])
def test_both_sides_of_a_comparison_need_it(serve, old, new):
    result = link_harvest.compare(application(serve, old).url, application(serve, new).url, render="never", **TEXT)
    assert (result.coverage.old.complete, result.coverage.new.complete, result.ok) == (old, new, old and new)


def test_a_start_whose_scripts_write_it_is_rendered(serve):
    script = "<script>document.querySelector('i').textContent = ['Kirjautunut:', 'Zoë'].join(' ')</script>"
    site = serve({"/": f"<p>{'A page with content of its own. ' * 9}<i></i>{script}"})
    assert found(check(site.url, render="auto", timeout_ms=60_000, **TEXT)) == []
    assert "scripts were not run" in finding(check(site.url, **TEXT), "incomplete").message


@pytest.mark.parametrize(("script", "cause"), [("", None), ("location.replace('/login')", "sign-in")])
def test_an_app_is_rendered_for_it_and_its_way_to_a_sign_in_is_seen(serve, script, cause):
    app = f"<div id=app></div><script>{script}; app.innerHTML = '<a href=/>Kirjautunut' + ': Zoë</a>'</script>"
    site = serve({"/": app, "/login": "<input type=email>"})
    result = check(site.url, render="auto", timeout_ms=60_000, **({} if cause else TEXT))
    assert [gap.cause for gap in result.coverage.gaps] == [cause] * bool(cause)


def test_a_folder(tmp_path):
    write_tree(tmp_path, {"site/index.html": GREETING, "docs/README.md": "Text"})
    assert check(tmp_path / "site", **TEXT).ok
    assert not check(tmp_path / "site", require_text="Other").ok
    with pytest.raises(link_harvest.UsageError, match="no start page"):
        check(tmp_path / "docs", **TEXT)


def test_an_empty_text_is_refused(serve):
    with pytest.raises(link_harvest.UsageError, match="empty"):
        check(serve().url, require_text=" ")
