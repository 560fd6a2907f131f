import itertools
import random

import pytest

from support.checking import check, found
from support.server import links, redirect

MENU = "<nav><ul>" + "".join(f"<li>Department number {n} of the shop" for n in range(60)) + "</ul></nav>"
DEAD = ["/gone", "/a/much/longer/path/that-is-gone.html", "/caf%C3%A9"]
_requests = itertools.count(1000)


def page(title, body):
    return f"<title>{title}</title>{MENU}<main>{body}</main><footer>Our shop, since 1999</footer>"


def teasers():
    choice = random.Random(next(_requests))
    return "".join(f"<p>You may like item {'x' * choice.randrange(3, 30)}" for _ in range(4))


NOT_FOUND = {
    "plain": lambda request: page("Not found", "<h1>Not found</h1><p>Sorry."),
    "under the site's one title": lambda request: page("Shop", "<p>Nothing here."),
    "quoting the path": lambda request: page(f"{request.path} not found", f"<p>No page at {request.path}, sorry."),
    "with no template": lambda request: f"<p>No page at {request.path}, sorry.",
    "with a request id": lambda request: page("Shop", f"<h1>Oops</h1><p>Request {next(_requests)}"),
    "with changing teasers": lambda request: page("Not found", f"<h1>Not found</h1>{teasers()}"),
    "with relative links": lambda request: page("Not found", f"<h1>Not found</h1>{links('deeper/')}"),
}
REAL = {
    "/blog/404-errors": page("Page not found: what a 404 means", "<h1>Not found</h1><p>Sorry.<p>" + "Why? " * 99),
    "/short": page("Shop", "<p>Closed today."),
    "/titled-alike": page("Not found", "<h1>Our lost property office</h1><p>Sorry."),
    "/picture": page("Shop", "<img alt=Map src='data:,'>"),
    # One of these differs from a fixed message by just as much as its path differs from the made-up one.
    **{f"/n{n:02}": page("Shop", f"<p>{'x' * n}") for n in range(1, 60)},
}


@pytest.mark.parametrize("style", NOT_FOUND)
def test_only_the_dead_links_of_a_site_that_always_returns_200(serve, style):
    site = serve({"/": page("Shop", "<h1>Welcome</h1>" + links(*DEAD, *REAL)), **REAL}, fallback=NOT_FOUND[style])
    assert found(check(site.url)) == sorted(f"soft-404 {path}" for path in DEAD)
    assert not any("deeper" in path for path in site.hits)


def test_a_start_page_with_a_template_and_title_of_its_own_makes_no_short_page_look_missing(serve):
    routes = {"/": "<title>Welcome</title>" + links("/gone", "/short"), "/short": REAL["/short"]}
    site = serve(routes, fallback=page("Shop", "<p>There is nothing here."))
    assert found(check(site.url)) == ["soft-404 /gone"]


def test_every_unknown_path_gets_the_home_page(serve):
    home = page("Shop", links("/gone", "/real", "/index.php", "/?utm_source=x"))
    site = serve({"/real": page("Shop", "<p>Real")}, fallback=home)
    assert found(check(site.url)) == ["soft-404 /gone"]


def test_unknown_paths_are_sent_to_a_page_of_their_own(serve):
    routes = {"/": links("/gone", "/old"), "/old": redirect("/new", 302), "/new": "New"}

    def fallback(request):
        return "<h1>Not found" if request.path.startswith("/oops") else redirect(f"/oops?from={request.path}", 302)

    assert found(check(serve(routes, fallback=fallback).url)) == ["soft-404 /gone"]


def test_unknown_paths_are_sent_home_or_to_a_sign_in_form(serve):
    home = serve({"/": links("/gone"), "/robots.txt": ""}, fallback=redirect("/", 302))
    assert found(check(home.url)) == ["redirect-to-home /gone"]
    walled = serve({"/": links("/orders"), "/login": "<p>Sign in"}, fallback=redirect("/login", 302))
    assert found(check(walled.url)) == ["blocked /orders"]


def test_a_site_with_real_404s_has_no_soft_ones(serve):
    assert found(check(serve({"/": links("/404"), "/404": "Not found"}).url)) == []
