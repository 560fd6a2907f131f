"""A run that never got in does not pass, whatever the sign-in or the placeholder looks like."""

import pytest

from support.checking import check, found
from support.server import Reply, links, redirect

MENU_PATHS = [f"/menu{number}" for number in range(12)]
MENU = f"<div class=menu>{links(*MENU_PATHS)}</div>"
PUBLIC = {path: f"<title>{path}</title><p>Text of {path}" for path in MENU_PATHS}
PASSWORD = "<form method=post><input name=user><input type=password></form>"
EMAIL = "<form method=post><input type=email><button>Jatka</button></form>"
COOKIE = ["Cookie: session=expired"]
OAUTH = "?client_id=app&response_type=code&redirect_uri=x"


def causes(result):
    return [gap.cause for gap in result.coverage.gaps]


@pytest.mark.parametrize("header", [[], COOKIE])
@pytest.mark.parametrize(
    ("path", "page"),
    [
        ("/user/login?redirect_to=%2Fnotifications", MENU + PASSWORD),
        ("/gate", f"<title>Sign In - Forge</title>{MENU}{PASSWORD}"),
        ("/gate?back_url=%2Fnotifications", MENU + PASSWORD),
        ("/gate?next=/notifications", MENU + EMAIL),
        ("/gate?ReturnUrl=%2F", "<form method=post><input name=tunnus></form>"),
        (f"/gate{OAUTH}", "<p>Choose an account"),
        ("/signin", EMAIL),
        ("/identify", f"<title>Sign in | Forge</title>{MENU}{EMAIL}"),
        ("/session-expired", f"{MENU}<p>Your session has expired."),
        ("/signin", Reply(status=403)),
    ],
)
def test_a_start_that_is_redirected_to_a_sign_in(serve, path, page, header):
    site = serve(PUBLIC | {"/notifications": redirect(path, 303), path: page})
    result = check(site.url + "/notifications", header=header)
    assert (result.ok, causes(result)) == (False, ["sign-in"])


def test_a_start_that_forwards_to_a_sign_in_or_shows_one_with_the_sites_menu(serve):
    forwarding = "<meta http-equiv=refresh content='0; url=/login?from=/'>"
    for start in (forwarding, f"<title>Log in</title>{MENU}{PASSWORD}"):
        assert causes(check(serve(PUBLIC | {"/": start, "/login?from=/": MENU + PASSWORD}).url)) == ["sign-in"]


@pytest.mark.parametrize("header", [[], COOKIE])
@pytest.mark.parametrize(
    ("path", "page", "robots"),
    [
        ("/oauth2/authorize", f"<p>Choose an account{links('/help')}", ""),
        (f"/flow{OAUTH}", f"<p>Choose an account{links('/help')}", ""),
        ("/u/login/identifier", EMAIL + links("/help"), ""),
        ("/oauth2/v2.0/authorize", "", "User-agent: *\nDisallow: /"),
    ],
)
def test_another_hosts_sign_in_does_not_become_the_site(serve, path, page, robots, header):
    provider = serve({path: page, "/robots.txt": Reply(robots, type="text/plain")}, host="127.0.0.2")
    site = serve({"/robots.txt": Reply(status=404)}, fallback=redirect(provider.url + path, 302))
    result = check(site.url, header=header)
    assert [(each.kind, each.url) for each in result.findings] == [("incomplete", site.url + "/")]
    assert (causes(result), set(provider.hits) <= {path, "/robots.txt"}) == (["sign-in"], True)


@pytest.mark.parametrize(
    ("path", "page"),
    [
        ("/en/", f"<title>Forum</title>{MENU}<div>{PASSWORD}</div>"),
        ("/en/", f"<title>News</title><p>Get our letter.{EMAIL}"),
        ("/en/?from=/", f"<title>News</title><p>{'News of the day. ' * 99}{EMAIL}"),
        ("/en/?from=/", "<p>Find a part<form action=/menu1><input name=q></form>"),
    ],
)
def test_a_start_that_is_redirected_to_a_public_page_with_a_form_passes(serve, path, page):
    assert check(serve(PUBLIC | {"/": redirect(path, 302), path: page, "/menu1": "<p>Parts"}).url).ok


def private_site(serve, private, public, wall):
    def respond(request):
        if request.path.startswith("/login"):
            return MENU.replace("menu", "public") + PASSWORD if public > 11 else PASSWORD
        if request.path.startswith("/private") and "valid" not in (request.headers["Cookie"] or ""):
            return wall(request)
        return f"<p>Text of {request.path}" if request.path.startswith(("/private", "/public")) else Reply(status=404)

    paths = [*(f"/private{n}" for n in range(private)), *(f"/public{n}" for n in range(public))]
    return serve({"/": links("/", "/login", *paths)}, fallback=respond)


def to_login(request):
    return redirect(f"/login?next={request.path}", 302)


@pytest.mark.parametrize("wall", [to_login, lambda request: PASSWORD, lambda request: Reply(status=401)])
@pytest.mark.parametrize(("private", "public"), [(30, 0), (3, 2)])
def test_a_session_is_invalid_if_most_of_the_starts_links_lead_to_a_sign_in(serve, tmp_path, wall, private, public):
    site, run = private_site(serve, private, public, wall), tmp_path / "run.db"
    result = check(site.url, header=COOKIE, run=run)
    assert (found(result), causes(result), causes(check(run))) == (["incomplete /"], ["sign-in"], ["sign-in"])
    healed = check(site.url, header=["Cookie: session=valid"], run=run, resume=True)
    assert (found(healed), healed.coverage.complete) == ([], True)


@pytest.mark.parametrize(("private", "public", "header"), [(2, 0, COOKIE), (12, 12, COOKIE), (30, 0, [])])
def test_a_private_corner_is_only_blocked(serve, private, public, header):
    result = check(private_site(serve, private, public, to_login).url, header=header)
    assert (result.ok, {each.kind for each in result.findings}) == (True, {"blocked"})


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (
            "<title>Welcome to nginx!</title><h1>Welcome to nginx!</h1><a href=http://nginx.invalid/>nginx</a>",
            "placeholder",
        ),
        ("<h1>Welcome to nginx!</h1>", "placeholder"),
        (f"<title>Apache2 Debian Default Page: It works</title><p>{'Configuration. ' * 200}", "placeholder"),
        ("<title>Database Error</title><h1>Error establishing a database connection</h1>", "placeholder"),
        ("<b>Fatal error</b>: Uncaught PDOException: SQLSTATE[HY000] [2002]", "placeholder"),
        ("Could not connect to the database.", "placeholder"),
        ("<h1>This domain is for sale</h1>", "placeholder"),
        ("<title>Acme</title><h1>Maintenance</h1>", "maintenance"),
        ("<title>Acme</title><h1>Coming soon</h1>", "maintenance"),
        ("<p>Briefly unavailable for scheduled maintenance. Check back in a minute.", "maintenance"),
    ],
)
def test_one_placeholder_at_every_url_is_not_a_site(serve, page, cause):
    result = check(serve(fallback=page).url)
    assert (found(result), causes(result)) == (["incomplete /"], [cause])


def test_a_servers_default_page_is_not_a_site_even_if_other_paths_give_404(serve):
    assert causes(check(serve({"/": "<title>Welcome to nginx!</title><p>It is installed."}).url)) == ["placeholder"]


@pytest.mark.parametrize(
    "page",
    [
        "<title>Boiler maintenance</title><h1>Boiler maintenance</h1><p>We service and repair boilers. Call us.",
        "<title>Heizungswartung Müller</title><p>Wartung und Reparatur seit 1980.",
        "<title>Welcome to Acme</title><p>We make parts.",
    ],
)
def test_a_one_page_site_on_a_catch_all_host_passes(serve, page):
    assert found(check(serve(fallback=page).url)) == []


def test_a_page_about_an_error_passes(serve):
    assert found(check(serve({"/": "<h1>Database error</h1><p>Restart the server if you see this."}).url)) == []


def test_a_known_problem_behind_a_sign_in_is_not_fixed(serve):
    site = serve(PUBLIC | {"/": MENU + links("/private"), "/private": PASSWORD})
    result = check(site.url, header=COOKIE, baseline_text="# link-harvest baseline 1\nbroken /gone\n")
    assert result.summary.fixed == 0
