"""With a credential we only read, and nothing that it obtains is shown or stored."""

import asyncio

import pytest

import link_harvest
from link_harvest.retrieve.actions import is_action
from link_harvest.retrieve.guard import AddressGuard
from support.checking import check, found
from support.command import cli, write_tree
from support.crawling import answers, crawl
from support.server import Reply, links, redirect

COOKIE = {"header": {"Cookie": "session=1"}}
ACTIONS = [
    "/items/1/delete/",
    "/delete.php?id=1",
    "/orders/1/cancel",
    "/doku.php?id=start&do=edit",
    "/?delete=1",
    "/unpublish/",
    "/admin/pages/3/unpublish/",
    "/users/delete/7",
    "/posts/hello-world/delete",
    "/admin/cache/clear",
    "/account/delete",
    "/index.php?r=post/delete&id=3",
    "/x.php?a=approve&id=3",
    "/deleteItem.aspx?itemId=a",
    "/n/550e8400-e29b-41d4-a716-446655440000/mark-as-read",
    "/issues/12/close",
    "/orders/ORD-123/refund",
    "/admin/bulk/core/page/delete/?next=/admin/",
    "/t/12?action=lock",
    "/list?remove_id=4",
    "/admin/pages/3/revisions/5/revert/",
]
PAGES = [
    "/sql/delete/",
    "/docs/16/delete/",
    "/docs/commands/sql/delete",
    "/2024/05/cancel",
    "/questions/123/delete-a-branch",
    "/archive/2024",
    "/?start=10",
    "/search?q=delete&page=2",
    "/sql/delete/?page=2",
    "/items/1/edit",
    "/orders?status=cancel&id=3",
    "/v2/delete/",
    "/publish/",
    "/static/delete.js?v=12",
    "/?archive=2024",
    "/docs/unpublish/",
    "/items/1/",
    "/?delete=0",
]


def test_a_verb_beside_an_id_acts_only_for_someone_who_is_signed_in():
    def acting(paths, signed_in):
        return [path for path in paths if is_action(f"https://app.example{path}", signed_in=signed_in)]

    assert acting(ACTIONS + PAGES, signed_in=True) == ACTIONS
    assert acting(ACTIONS + PAGES, signed_in=False) == []


MARKED = """
<a href="/1" onclick="return confirm('Sure?')">x</a> <a href="/2" data-method="DELETE">x</a>
<a href="/3" data-turbo-method="post">x</a> <a href="/4" data-confirm="Sure?">x</a> <a href="/5" hx-delete="/5">x</a>
<a href="/6" onclick="event.preventDefault(); f.submit()">x</a> <a href="/items/1/delete">x</a>
<a href="/post" data-method="delete" data-confirm="Sure?">x</a> <a href="/get" data-method="get">x</a>
<a href="/1">the same, with no question</a> <a href="/next">next</a>
"""
SKIPPED = ["/1", "/2", "/3", "/4", "/5", "/6", "/items/1/delete"]


@pytest.fixture
def app(serve):
    return serve({"/": MARKED, "/next": links("/post", "/4")}, fallback=lambda request: f"Page {request.path}")


@pytest.mark.parametrize("credential", ["header", "auth", "storage_state", "hosts"])
def test_links_that_look_as_if_they_act_are_skipped_with_any_credential(app, tmp_path, credential):
    value = {
        "header": {"Cookie": "session=1"},
        "auth": "a:b",
        "storage_state": write_tree(tmp_path, {"s.json": '{"cookies": []}'}) / "s.json",
        "hosts": {"127.0.0.1": {"header": ["X-Key: 1"]}},
    }[credential]
    results = answers(crawl(app, **{credential: value}), app)
    assert sorted(path for path, result in results.items() if result == "action") == SKIPPED
    assert not app.hits.keys() & SKIPPED
    assert (results["/post"], results["/get"]) == (200, 200)


@pytest.mark.parametrize("options", [{}, COOKIE | {"follow_actions": True}, {"header": {"Accept-Language": "de"}}])
def test_they_are_requested_without_a_credential_or_on_request(app, options):
    assert set(answers(crawl(app, **options), app).values()) == {200}


def test_a_check_counts_them_and_verifying_skips_them(app):
    assert check(app.url, **COOKIE).coverage.unchecked == len(SKIPPED)
    assert link_harvest.extract_url(app.url, verify=True, render="never", **COOKIE).destinations[0].skipped == "action"
    assert not app.hits.keys() & SKIPPED


def test_a_script_does_not_write_with_the_session(serve):
    script = "fetch('/d/7', {method: 'DELETE'}); fetch('/logout'); fetch('/d/7/cancel'); fetch('/data?_wpnonce=1')"
    site = serve({"/": f"<iframe src='/cart/add?id=1'></iframe>{links('/')}<script>{script}</script>"})
    crawl(site, render="always", **COOKIE)
    assert site.hits.keys() == {"/", "/robots.txt", "/data?_wpnonce=1"}


@pytest.fixture
def signing(serve):
    """A site that links to a host with a token, which redirects to signed URLs, as the site's own download does."""
    files = serve(fallback=lambda request: links("#top") if request.path.endswith("SIGNED") else Reply(status=403))
    host = serve({f"/{name}": redirect(f"{files.url}/via") for name in "ab"} | {"/c": redirect("/x?t=SIGNED")})
    files.routes["/via"] = redirect("/file?token=SIGNED#key=SIGNED", 302)
    written = f"{files.url}/file?as=written"
    site = serve({"/": links(f"{host.url}/a", f"{host.url}/b", f"{host.url}/c", "/own", written)})
    site.routes["/own"] = redirect(f"{files.url}/file?token=SIGNED")
    site.settings = f'[hosts."127.0.0.1:{host.server_port}"]\nheader = ["X-Key: 1"]'
    site.files = files
    return site


@pytest.mark.parametrize(
    "line",
    [
        "check {} --external --external-fragments --run r.db --cache c.db --output json --write-baseline b",
        "check {} --external --output html",
        "crawl {} --run r.db --view destinations",
        "extract {} --verify",
        "extract {}/own",
        "extract {}/own --render always",
        "citations {} --verify --policy public-research",
    ],
)
def test_a_signed_url_is_requested_but_not_shown_or_stored(signing, tmp_path, line):
    write_tree(tmp_path, {"s.toml": signing.settings})
    flags = ["--config", "s.toml", "--auth", "a:b", "--log-level", "debug"]
    result = cli(*line.format(signing.url).split(), *flags, cwd=tmp_path)
    everything = b"".join([result.raw, result.stderr.encode(), *(file.read_bytes() for file in tmp_path.iterdir())])
    assert (b"SIGNED" in everything, b"?hidden-by-link-harvest-" in everything) == (False, True)
    assert signing.files.hits["/file?token=SIGNED"]
    assert "/own" in line or "as=written" in result.stdout


def test_a_signed_url_that_the_browser_is_sent_to_is_hidden(signing):
    signing.routes["/"] = "<script>location = '/own'</script>"
    result = cli("extract", signing.url, "--render", "always", "--auth", "a:b")
    assert ("SIGNED" in result.stdout, "?hidden-by-link-harvest-" in result.stdout) == (False, True)


def test_a_query_is_shown_without_a_credential_on_the_site_itself_and_if_the_page_wrote_it(serve):
    other = serve(fallback="other")
    routes = {"/a": redirect(f"{other.url}/?t=1"), "/b": redirect("/?t=2"), "/c?t=3": redirect(f"{other.url}/?t=3")}
    site = serve(routes | {"/": links(*routes), "/?t=2": "two"})

    def queries(**options):
        return [row.final_url.partition("?")[2][:6] for row in crawl(site, **options).destinations[1:]]

    assert (queries(), queries(**COOKIE)) == (["t=1", "t=2", "t=3"], ["hidden", "t=2", "t=3"])


def test_a_credential_that_a_page_prints_is_masked_but_not_in_a_url(serve, tmp_path):
    site = serve({"/": "<title>k3y-1234567</title><p>Your key k3y-1234567 is <a href='/gone?k=k3y-1234567'>here</a>."})
    for line in ("check --run r.db --output json", "extract"):
        result = cli(*line.split(), site.url, "--header", "X-Api-Key: k3y-1234567", cwd=tmp_path)
        assert "Your key *********** is here." in result.stdout
        assert result.stdout.count("k3y-1234567") == result.stdout.count("/gone?k=k3y-1234567") > 0
    assert b"key k3y" not in (tmp_path / "r.db").read_bytes()


def test_a_start_that_leads_where_the_credentials_do_not_is_incomplete(serve):
    typed = serve({"/": redirect(serve({"/": "Public text"}).url + "/")})
    assert [gap.cause for gap in check(typed.url, **COOKIE).coverage.gaps] == ["credentials"]
    assert check(typed.url).ok


def test_a_folder_contacts_only_the_hosts_that_are_allowed(serve, tmp_path):
    cdn = serve({"/app.js": Reply("app.innerHTML = '<a href=gone.html>Text</a>'", type="text/javascript")})
    socket = f"new WebSocket('{cdn.url.replace('http', 'ws')}'); new EventSource('{cdn.url}')"
    page = f"<div id=app></div><script src='{cdn.url}/app.js'></script><script>{socket}</script>"
    write_tree(tmp_path, {"index.html": page, "a.html": links("/moved"), "_redirects": f"/moved {cdn.url}/x"})
    options = {"render": "auto", "allow_host": "127.0.0.1", "site_url": "http://site.example/"}
    result = check(tmp_path, **options, forbid_host="127.0.0.1")
    assert (cdn.seen, [gap.cause for gap in result.coverage.gaps]) == ([], ["shell"])
    assert f"--also-host 127.0.0.1:{cdn.server_port}" in result.findings[0].message
    assert "forbidden-host /moved" in found(result)
    assert "broken /gone.html" in found(check(tmp_path, **options, also_host="127.0.0.1"))


def test_a_folders_redirect_to_its_alias_stays_in_the_folder(tmp_path):
    rules = "/a https://www.example/b.html\n/c https://www.example/gone"
    write_tree(tmp_path, {"index.html": links("/a", "/c"), "b.html": "b", "_redirects": rules})
    assert found(check(tmp_path, alias="www.example"), "error") == ["broken /c"]


def test_a_repositorys_symlink_does_not_show_the_users_other_files(tmp_path):
    files = {"private.txt": "The PASSWORD is <a href=x>here</a>", "clone/.git/HEAD": "", "clone/index.html": "home"}
    clone = write_tree(tmp_path, files) / "clone"
    (clone / "out.html").symlink_to("../private.txt")
    (clone / "in.html").symlink_to("index.html")
    result = check(clone)
    assert [(gap.cause, gap.count) for gap in result.coverage.gaps] == [("unreadable-file", 1)]
    assert "PASSWORD" not in str(result.to_dict()) + str([each.to_dict() for each in link_harvest.extract_many(clone)])


def test_a_private_site_may_link_to_its_network_but_not_to_a_link_local_address():
    async def is_guarded(url):
        return await AddressGuard(["http://127.0.0.1/"]).applies_to(url)  # this only parses the address

    assert [asyncio.run(is_guarded(url)) for url in ("http://127.0.0.2/", "http://169.254.0.9/")] == [False, True]
