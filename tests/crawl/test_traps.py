"""Families of URLs without end are left, and those of real pages are read whole."""

import re
import shlex

import pytest

import link_harvest
from support.checking import check, finding, found, printed
from support.crawling import answers, crawl
from support.server import Reply, links
from support.traps import TRAPS, calendar, facets, growing_names, page, prose, repeating, serving

NOINDEX = "<meta name=robots content=noindex>"


def site_with(serve, *corners, **routes):
    home = page("Home", prose("home"), "/about", *(TRAPS[each][0] for each in corners))
    return serve({"/": home, "/about": page("About", prose("about"), "/gone")} | routes, fallback=serving(*corners))


def suggested_exclusions(result):
    notices = [each for each in result.findings if each.kind == "crawl-trap"]
    return [shlex.split(each.message.partition("--exclude ")[2])[0] for each in notices]


@pytest.mark.parametrize("trap", TRAPS, ids=lambda trap: trap.__name__)
def test_a_trap_is_left_and_named_and_its_exclusion_is_right(trap, serve):
    site = site_with(serve, trap)
    result = check(site.url, max_pages=2000)
    assert len(site.seen) <= TRAPS[trap][1]
    assert found(result, "error", "warning") == ["broken /gone"]
    assert result.coverage.complete and result.coverage.unchecked
    assert all(each.occurrences for each in result.findings)
    site.seen.clear()
    excluded = check(site.url, max_pages=2000, exclude=suggested_exclusions(result))
    assert found(excluded) == ["broken /gone"]
    assert "/about" in site.hits and (len(site.seen) < 45 or trap is growing_names)


def test_the_notice_names_the_link_that_opens_the_trap(serve):
    result = check(site_with(serve, repeating).url)
    (place,) = finding(result, "crawl-trap").occurrences
    assert (place.source_url.endswith("/event/12/"), place.raw_href) == (True, "www.ropes.example/")
    assert "in crawl traps" in printed(result, "text")


def test_the_pages_behind_facets_are_read_and_the_parameters_named(serve):
    site = site_with(serve, facets)
    message = finding(check(site.url), "crawl-trap").message
    assert {f"/item/{number}" for number in range(12)} <= site.hits.keys()
    assert "/shop?…" in message and "brand" in message


def following(href, number, last=300):
    return [href.format(number + 1)] * (number < last)


REAL_SERIES = {
    "posts by query": lambda n: page("Post", prose(n), *following("/?p={}", n)),
    "posts from one template": lambda n: page(
        f"Post {n}", f"This is the text of post {n}, which is its own.", *following("/?p={}", n)
    ),
    "a pager with only links": lambda n: page("Archive", "Older posts", f"/post/{n}", *following("/?p={}", n)),
    "a pager of numbers": lambda n: page(
        "Results", "".join(f"<li>Entry {n * 5 + row}" for row in range(5)), *following("/?p={}", n)
    ),
    "a noindex pager": lambda n: page("Tags", "", f"/post/{prose(n, 5)}", *following("/?p={}", n), head=NOINDEX),
    "a noindex pager of text": lambda n: page("Log", prose(n), *following("/?p={}", n), head=NOINDEX),
    "stubs with only a name": lambda n: page(prose(n, 5), "A stub.", *following("/?p={}", n)),
    "a pager of amounts": lambda n: page("Orders", f"Total {n * 7}.50", *following("/?p={}", n)),
    "a gallery": lambda n: page("Photos", f"<img src='/post/{n * 7919}.png' alt=photo>", *following("/?p={}", n)),
}


@pytest.mark.parametrize("name", REAL_SERIES)
def test_a_series_of_300_real_pages_is_read_whole(name, serve):
    def corner(path, query):
        if path.startswith("/post/"):
            return Reply(b"\x89PNG\r\n", type="image/png") if path.endswith(".png") else page("Post", "Soon.")
        return path == "/" and (REAL_SERIES[name](int(query[0][1])) if query else page("Home", "", "/?p=1"))

    site = serve(fallback=serving(corner))
    assert found(check(site.url)) == []
    assert "/?p=300" in site.hits


@pytest.mark.parametrize("head", ["", NOINDEX], ids=["indexed", "staging"])
def test_a_wiki_is_read_whole_beside_its_revisions(head, serve):
    titles = [prose(number, 3)[:-1].replace(" ", "_") for number in range(60)]

    def wiki(path, query):
        asked = dict(query)
        title, view = asked.get("title", titles[0]), f"/index.php?title={asked.get('title', titles[0])}"
        if path != "/index.php" or title not in titles:
            return None
        if "oldid" in asked:
            older = (f"{view}&oldid={int(asked['oldid']) + 1}", f"{view}&diff=prev&oldid={asked['oldid']}")
            return page(title, prose(title), *older, head=NOINDEX)
        onward = [f"?title={each}" for each in titles[titles.index(title) + 1 :][:1]]
        return page(title, prose(title), f"{view}&oldid=1", *onward, head=head)

    site = serve({"/": page("Home", "Welcome", head=head)}, fallback=serving(wiki))
    assert found(check(site.url + "/index.php"), "error") == []
    assert {f"/index.php?title={title}" for title in titles[1:]} <= site.hits.keys()
    assert len(site.seen) < 250


def test_what_a_real_page_or_the_sitemap_names_is_never_skipped(serve):
    chain = {f"/{'a' * n}": page("Step", prose(n), f"/{'a' * (n + 1)}") for n in range(1, 60)}
    site = site_with(serve, calendar, **chain)
    site.routes["/about"] = links("/a")
    site.routes["/" + "a" * 60] = page("Last", prose(60))
    skipped = [url for url, answer in answers(crawl(site, all=True), site).items() if answer == "trap"]
    assert len(skipped) > 2
    site.routes["/" + "a" * 60] = page("Last", prose(60), skipped[0])
    site.routes["/sitemap.xml"] = Reply(site.url + skipped[1], type="text/plain")
    now = answers(crawl(site, all=True), site)
    assert (now[skipped[0]], now[skipped[1]]) == (200, 200)


def test_a_plain_crawl_and_follow_traps_go_on(serve):
    site = site_with(serve, calendar)
    assert "trap" not in answers(crawl(site, max_pages=400), site).values()
    assert check(site.url, max_pages=400, follow_traps=True).coverage.stopped_by == "max-pages"


def test_compare_leaves_the_trap_on_both_sides(serve):
    old, new = (site_with(serve, calendar, facets) for _ in range(2))
    assert link_harvest.compare(old.url, new.url, render="never", max_pages=2000).coverage.old.complete
    assert {path for path in old.hits if "no-such-page" not in path} <= new.hits.keys()


@pytest.mark.parametrize("stop", [20, 150])
def test_a_resumed_run_decides_as_an_unbroken_one(stop, serve, tmp_path):
    site = site_with(serve, calendar, facets, repeating)

    def interrupt(now):
        if now.done == stop:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        check(site.url, run=tmp_path / "run.db", progress=interrupt)
    resumed = check(site.url, run=tmp_path / "run.db", resume=True, concurrency=1)
    assert printed(resumed, "json") == printed(check(site.url), "json")


def test_resuming_takes_a_new_exclusion_and_keeps_the_pages_that_it_has(serve, tmp_path):
    site = site_with(serve, calendar, **{"/about": Reply("", 503)})
    options = {"run": tmp_path / "run.db", "follow_traps": True}

    def interrupt(now):
        if now.done == 30:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        check(site.url, progress=interrupt, exclude=["/ical/"], **options)
    with link_harvest.open_run(options["run"]) as run:
        before = {each.url for each in run.pages}
    site.routes["/about"] = page("About", prose("about"))
    site.seen.clear()
    assert check(site.url, resume=True, exclude=["month=", "/day/"], **options).coverage.complete
    assert not [path for path in site.hits if re.search("month=|/day/|/ical/", path)]
    with link_harvest.open_run(options["run"]) as run:
        assert before < {each.url for each in run.pages}


def test_a_check_takes_a_depth(serve):
    site = site_with(serve, calendar)
    assert check(site.url, max_depth=1).coverage.stopped_by == "max-depth"
    assert "/calendar?month=2026-03" not in site.hits


SECTIONS = """<main></main><script>
const word = n => [...String(n)].map(digit => "bcdfghjklm"[digit] + "a").join("");
const route = location.hash.split("/")[2];
let html = "<p>The reference of all operations</p><a href='#/all'>All operations</a>";
if (location.hash) {
  for (let n = 0; n < 40; n++) html += `<p><a href="#/all/${word(n)}">The operation ${word(n)}</a>`;
}
if (route) html = (KEEPS_LIST ? html : "") + `<p>The parameters of ${route} are these`;
document.querySelector("main").innerHTML = html;
</script>"""


@pytest.mark.parametrize(("keeps_list", "skipped"), [("true", 16), ("false", 0)])
def test_routes_that_only_open_a_section_are_left(keeps_list, skipped, serve):
    site = serve({"/": SECTIONS.replace("KEEPS_LIST", keeps_list)})
    assert check(site.url, render="auto").coverage.unchecked == skipped


@pytest.mark.parametrize(("has_text", "least", "most"), [(True, 300, 300), (False, 24, 60)])
def test_unindexed_pages_behind_an_unindexed_list_are_read_while_they_have_text(has_text, least, most, serve):
    names = [f"/members/{first}{second}" for first in "abcdefghijklmno" for second in "abcdefghijklmnopqrst"]
    members = {name: page("Member", prose(name) * has_text, head=NOINDEX) for name in names}
    site = site_with(serve, **members, **{"/about": page("List", "", *names, "/zebra", head=NOINDEX)})
    assert found(check(site.url), "error") == ["broken /zebra"]
    assert least <= len(site.hits.keys() & names) <= most


def test_no_exclusion_is_suggested_that_matches_real_pages(serve):
    def wiki(path, query):
        name = dict(query).get("id", "")
        if name.isalpha():
            return page(name, prose(name), "?id=0", *[f"?id={name}a"] * (len(name) < 8))
        return path == "/wiki" and page("Empty", "Nothing here.", f"?id={int(name) + 1}")

    site = serve({"/": page("Home", "Welcome", "/wiki?id=a")}, fallback=serving(wiki))
    assert "--exclude" not in finding(check(site.url), "crawl-trap").message


def test_a_path_that_repeats_is_left_although_its_page_spells_it_out(serve):
    def docs(path, _):
        crumbs = "".join(f"<b>{name}</b>" for name in path.split("/"))
        return path.startswith("/docs/") and page("Docs", f"{crumbs}<p>{prose(1)}", "alpha/", "beta/", "gamma/")

    site = serve({"/": page("Home", "Welcome", "/docs/")}, fallback=serving(docs))
    assert check(site.url, max_pages=100).coverage.complete
