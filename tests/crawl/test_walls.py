"""A run that was kept from reading the site does not pass, and a site with a private corner does."""

import itertools

import pytest

from link_harvest.model.coverage import Gap
from link_harvest.model.documents import ParseOptions
from link_harvest.page.reader import read_document
from support.checking import check, finding, found
from support.crawling import crawl, paths_read
from support.faults import CHALLENGE, SIGN_IN_FORM
from support.server import Reply, links, redirect

PAGES = [f"/p{number:02}" for number in range(30)]
ROUTES = {"/": links("/a-gone", *PAGES), "/a-gone": Reply(status=404)} | {path: f"<p>Text of {path}" for path in PAGES}
MAINTENANCE = "<title>Back soon</title><h1>We are down for maintenance</h1>"
COOKIE = ["Cookie: session=1"]
_numbers = itertools.count()


def sent_to(location, page):
    return lambda request: (
        page if request.path.startswith(location) else redirect(f"{location}?n={next(_numbers)}", 302)
    )


WALLS = {
    "redirect to a form": (sent_to("/tor", SIGN_IN_FORM), "sign-in"),
    "redirect to /login": (sent_to("/login", "<p>Who are you?"), "sign-in"),
    "form in place": (lambda request: f"{SIGN_IN_FORM}<input type=hidden value={next(_numbers)}>", "sign-in"),
    "401": (lambda request: Reply(status=401), "sign-in"),
    "challenge": (lambda request: CHALLENGE, "bot-challenge"),
    "challenge with 503": (lambda request: Reply("<title>Just a moment...</title>", 503), "bot-challenge"),
    "403": (lambda request: Reply(status=403), "blocked"),
    "maintenance": (lambda request: f"{MAINTENANCE}<p>{next(_numbers)}", "maintenance"),
    "one page in any language": (lambda request: f"<title>Hetkinen</title><p>{request.path} {links('/x')}", "wall"),
    "redirect in any language": (sent_to("/huolto", "<p>Palaamme pian"), "wall"),
    "no title, and a request id": (lambda request: f"<p>Pyyntö on estetty<p>{next(_numbers)}", "wall"),
    "the URL in the title": (lambda request: f"<title>Kirjaudu: {request.path}</title><p>Tunnus", "wall"),
    "a form that posts itself": (lambda request: f"<form><input type=hidden value={next(_numbers)}></form>", "wall"),
    "JSON": (lambda request: Reply('{"error": 1}', type="application/json"), "wall"),
    "a new path for each redirect": (
        lambda request: "<p>Tunnus" if request.path.startswith("/t/") else redirect(f"/t/{next(_numbers)}", 302),
        "wall",
    ),
}


def walled_site(serve, wall, after, until=10**9, public=()):
    def respond(request):
        if after <= len(site.seen) - 1 < site.until and request.path not in public:
            return wall(request)
        return ROUTES.get(request.path, Reply(status=404))

    site = serve(fallback=respond)
    site.until = until
    return site


@pytest.mark.parametrize("style", WALLS)
def test_a_wall_in_mid_run_is_named_and_resume_heals_it(serve, tmp_path, style):
    wall, cause = WALLS[style]
    site = walled_site(serve, wall, after=15, public=["/"])
    options = {"run": tmp_path / "run.db", "concurrency": 1}
    result = check(site.url, **options)
    assert found(result) == ["broken /a-gone", "incomplete /"]
    assert result.coverage.gaps == [Gap(cause, 20, f"{site.url}/p10")]
    assert result.coverage.pages_read == 11
    assert "20 URLs" in finding(result, "incomplete").message
    site.until = 0
    site.seen.clear()
    healed = check(site.url, resume=True, **options)
    assert not set(site.hits) & {"/", "/a-gone", *PAGES[:10]}
    assert healed.to_dict() == check(site.url).to_dict()


def test_a_redirect_to_another_hosts_sign_in(serve):
    provider = serve(fallback="<p>Continue with your company's card", host="127.0.0.2")
    site = walled_site(serve, lambda request: redirect(f"{provider.url}/flow/{next(_numbers)}", 302), after=15)
    assert found(check(site.url), "error") == ["broken /a-gone", "incomplete /"]


@pytest.mark.parametrize(("style", "header"), [("401", []), ("403", COOKIE), ("redirect in any language", COOKIE)])
def test_a_wall_that_hides_only_the_last_url(serve, style, header):
    site = walled_site(serve, WALLS[style][0], after=34)
    assert check(site.url, concurrency=1, header=header).coverage.gaps == [Gap(WALLS[style][1], 1, f"{site.url}/p29")]


@pytest.mark.parametrize(("header", "cause"), [(COOKIE, "blocked"), ([], "wall")])
def test_a_wall_that_shows_as_404(serve, header, cause):
    site = walled_site(serve, lambda request: Reply(status=404), after=15)
    result = check(site.url, concurrency=1, header=header)
    assert [gap.cause for gap in result.coverage.gaps] == [cause]
    assert not [each for each in found(result) if "/p" in each]


@pytest.mark.parametrize(("style", "header"), [("401", []), ("403", []), ("redirect in any language", COOKIE)])
def test_public_pages_between_the_walled_ones_do_not_hide_the_wall(serve, style, header):
    site = walled_site(serve, WALLS[style][0], after=15, public=["/", *PAGES[1::2]])
    assert not check(site.url, concurrency=1, header=header).coverage.complete


@pytest.mark.parametrize(
    "changing",
    [
        lambda request: redirect(PAGES[next(_numbers) // 3 % 2], 302),
        lambda request: f"<title>Tips</title><p>See {links(PAGES[next(_numbers) // 3 % 2])}",
    ],
)
def test_responses_that_differ_on_each_request_are_no_wall(serve, changing):
    routes = {f"/z{number}": changing for number in range(12)}
    assert check(serve(ROUTES | routes | {"/": links(*PAGES, *routes)}).url, concurrency=1).ok


def test_short_untitled_pages_in_one_template_get_no_extra_request(serve):
    menu = f"<nav>{links('/', '/a-gone')}</nav>"
    site = serve({path: f"{menu}<p>{path}" for path in PAGES} | {"/": menu + links(*PAGES)})
    assert (found(check(site.url)), set(site.hits.values())) == (["broken /a-gone"], {1})


def test_a_wall_that_has_gone_again_costs_only_time(serve):
    site = walled_site(serve, WALLS["403"][0], after=15, until=23)
    assert found(check(site.url, concurrency=1)) == ["broken /a-gone"]


@pytest.mark.parametrize("style", ["redirect to a form", "form in place", "maintenance"])
def test_a_wall_from_the_first_request(serve, style):
    site = walled_site(serve, WALLS[style][0], after=0)
    result = check(site.url)
    assert (found(result), [gap.cause for gap in result.coverage.gaps]) == (["incomplete /"], [WALLS[style][1]])
    assert not crawl(site).coverage.complete


@pytest.mark.parametrize("style", ["form in place", "maintenance"])
def test_a_start_that_redirects_to_a_wall_on_another_host(serve, style):
    other = serve(fallback=WALLS[style][0], host="127.0.0.2")
    result = check(serve(fallback=redirect(f"{other.url}/flow", 302)).url)
    assert (result.ok, [gap.cause for gap in result.coverage.gaps]) == (False, [WALLS[style][1]])


def test_a_run_that_began_at_a_wall_is_resumed_with_credentials(serve, tmp_path):
    def respond(request):
        if request.headers["Cookie"]:
            return ROUTES.get(request.path, Reply(status=404))
        return WALLS["redirect to a form"][0](request)

    site, options = serve(fallback=respond), {"run": tmp_path / "run.db", "resume": True}
    assert found(check(site.url, **options)) == ["incomplete /"]
    assert check(site.url, header=COOKIE, **options).to_dict() == check(site.url, header=COOKIE).to_dict()


def test_an_account_page_behind_a_wall_is_not_taken_for_the_sites_sign_in_page(serve):
    site = serve({"/": links("/account", *PAGES)}, fallback=SIGN_IN_FORM)
    site.routes["/sitemap.xml"] = lambda request: site.routes.update({"/": SIGN_IN_FORM}) or Reply(status=404)
    assert check(site.url, concurrency=1).coverage.gaps == [Gap("sign-in", 31, f"{site.url}/account")]


def test_a_small_site_about_maintenance_is_no_wall(serve):
    routes = {"/": "<title>Pool maintenance</title>" + links("/prices"), "/prices": "<p>Maintenance costs little"}
    assert check(serve(routes).url).ok
    assert check(serve({"/": "<p>Pool maintenance"}).url).ok


def test_a_private_corner_passes_with_no_extra_request(serve):
    corner = {"/account": redirect("/login", 302), "/login": SIGN_IN_FORM, "/admin": Reply(status=401)}
    site = serve(ROUTES | corner | {"/": links("/account", "/admin", *PAGES), "/vergessen": "<p>Write to us"})
    result = check(site.url)
    assert (found(result), result.coverage.complete, set(site.hits.values())) == (["blocked /admin"], True, {1})


def test_a_large_private_section_and_duplicates_give_the_same_at_any_concurrency(serve):
    private, copies = [f"/m{number}" for number in range(40)], [f"/q{number}" for number in range(40)]
    routes = dict.fromkeys(private, Reply(status=401)) | dict.fromkeys(copies, "<title>Copy</title><p>The same")
    site = serve(ROUTES | routes | {"/": links(*PAGES, *routes)})
    one, many = (check(site.url, concurrency=count) for count in (1, 16))
    assert (one.ok, one.to_dict()) == (True, many.to_dict())
    assert len(site.seen) < 2 * (len(PAGES) + len(routes) + 25)


def test_a_walls_own_page_and_links_are_not_the_sites(serve):
    site = walled_site(serve, WALLS["redirect to a form"][0], after=13)
    run = crawl(site, concurrency=1)
    assert paths_read(run, site) == ["/", *PAGES[:10]]
    assert not any("vergessen" in row.url for row in run.destinations)


@pytest.mark.parametrize(
    ("html", "evidence"),
    [
        (SIGN_IN_FORM, "sign-in"),
        (f"<nav>{links(*PAGES)}</nav><h1>Welcome</h1>{SIGN_IN_FORM}<footer>{'Small print. ' * 99}</footer>", "sign-in"),
        ("<div><input type=PASSWORD><button>Go</button></div>", "sign-in"),
        (f"<header>{SIGN_IN_FORM}</header><p>Hello", None),
        (f"<input type=password>{links(*PAGES[:3])}", None),
        (SIGN_IN_FORM + links(*PAGES[:7]), None),
        (f"{SIGN_IN_FORM}<p>{'News of the day. ' * 20}", None),
        (f"<form><p>{'News of the day. ' * 60}<input type=password></form>", None),
        (f"<title>Connexion</title><input type=password>{links(*PAGES[:4])}", "sign-in"),
        (f"<title>Down for maintenance</title><p>{'Small print. ' * 99}", "maintenance"),
        ("<h1>Wartungsarbeiten</h1>", "maintenance"),
        (f"<h1>Bicycle maintenance</h1><p>{'Oil the chain. ' * 99}", None),
    ],
)
def test_evidence_on_one_page(html, evidence):
    assert read_document(html, ParseOptions(stage="references")).facts.wall == evidence
