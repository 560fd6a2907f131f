"""The HTML report, as Chromium shows it with no network."""

import json
import re
import shutil
from html import escape

import pypdfium2
import pytest
from playwright.sync_api import expect, sync_playwright

import link_harvest
from link_harvest import CheckSummary, Place, SiteFinding
from link_harvest.report.data import PageSummary, ReportData, SiteOverview
from link_harvest.report.html.document import html_report
from link_harvest.report.html.sections import Sections
from support.command import ROOT, cli, write_tree
from support.firefox import evaluate_in_firefox
from support.moving import post
from support.server import links

SITE = "https://site.example/"
TIME = "2026-01-01T00:00:00.000Z"
HOSTILE = '</script><img src=x onerror="window.hacked=1"><!--data--><b>bold</b>'


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as driver, driver.chromium.launch(executable_path=shutil.which("chromium")) as chromium:
        yield chromium


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report. Afterwards, it must have requested nothing and raised nothing."""
    complaints = []

    def open_report(pieces, **settings):
        file = tmp_path / "report.html"
        file.write_bytes(b"".join(pieces))
        page = browser.new_page(offline=True, permissions=["clipboard-read", "clipboard-write"], **settings)
        page.on("request", lambda request: request.url.startswith(file.as_uri()) or complaints.append(request.url))
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(file.as_uri())
        return page

    yield open_report
    for context in browser.contexts:
        context.close()
    assert complaints == []


@pytest.fixture(scope="module")
def example():
    return b"".join(link_harvest.check(ROOT / "examples/site", render="never").report("html"))


def place(page, anchor, context):
    return Place(
        SITE + page, "/gone", SITE + "gone", anchor, context, "sentence", None, "main", True, TIME, "link", "a", "href",
        [], 0, 7, None,
    )  # fmt: skip


def report(findings, pages=(), **more):
    sheet = ReportData(
        command="check", subject=SITE, root=SITE, ok=not findings, fail_on="error", summary=CheckSummary(),
        findings=findings, overview=SiteOverview(TIME, [PageSummary(SITE + page) for page in pages]), **more,
    )  # fmt: skip
    return html_report(sheet)


def broken(url, places, **facts):
    facts = {"message": "HTTP 404.", "occurrence_count": len(places)} | facts
    return SiteFinding(kind="broken", severity="error", url=url, occurrences=places, **facts)


def listed(page):
    return page.locator("summary .what > code").all_inner_texts()


def test_a_check_has_its_summary_picture_places_and_filters(show, example):
    page = show([example])
    expect(page.locator(".outcome")).to_have_text("Failed 3 errors in 10 pages.")
    docs = page.locator(".picture button", has_text="/docs/")
    assert [square.get_attribute("class") for square in docs.locator("i").all()] == ["error", "fine", "fine", "fine"]
    pricing = page.locator("details", has_text="/pricing.html")
    expect(pricing.locator(".where")).to_contain_text("about/index.html:23")
    expect(pricing.locator(".sentence")).to_have_text("See the price list for what each one holds, or write to us.")
    expect(pricing.locator("mark")).to_have_text("price list")
    docs.click()
    assert listed(page) == ["/assets/Mounting.svg", "/docs/calibration.html#datum"]
    page.get_by_role("button", name="missing-fragment").click()
    assert listed(page) == ["/docs/calibration.html#datum"]
    page.get_by_role("button", name="Clear filters").click()
    page.get_by_role("checkbox", name="Errors").uncheck()
    assert len(listed(page)) == 2
    page.get_by_role("searchbox").fill("EACH holds")
    expect(page.get_by_role("status")).to_have_text("Nothing matches · 1 more under an unticked box")


def test_it_works_by_keyboard(show, example):
    page = show([example])
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert listed(page) == ["/pricing.html"]
    page.keyboard.press("Space")
    page.keyboard.type("/launch")
    assert listed(page) == ["/blog/launch.html"]
    for key in ("Tab",) * 7 + ("Enter",):
        page.keyboard.press(key)
    expect(page.locator("summary")).to_be_focused()
    expect(page.get_by_role("link", name="Open the URL")).to_be_visible()


def test_text_from_a_site_stays_text(show, tmp_path):
    text = escape(HOSTILE)
    html = f'<h1>{text}</h1><p>See <a href="/{text}">{text}</a> or <a href="http://[{text}">this</a>.'
    site = write_tree(tmp_path / "<i>site", {"index.html": html, "<img src=x>/index.html": html})
    # Without the page's own policy, so that only the escaping is tested.
    page = show(link_harvest.check(site, render="never").report("html"), bypass_csp=True)
    page.get_by_role("button", name="Expand all").click()
    expect(page.locator("mark").first).to_have_text(HOSTILE)
    expect(page.locator(".picture")).to_contain_text("/<img src=x>/")
    assert page.evaluate("[window.hacked, document.images.length, document.scripts.length]") == [None, 0, 2]


def test_only_web_urls_become_links(show):
    findings = [broken("javascript:alert(1)", [place("a", "x", "x")], suggestion=" data:text/html,x"), broken(SITE, [])]
    page = show(report(findings))
    page.get_by_role("button", name="Expand all").click()
    assert page.evaluate("[...document.links].map(a => a.getAttribute('href'))") == ["#problems", SITE + "a", SITE]


def test_100000_places_are_all_searched_and_few_are_drawn(show):
    pages = [f"part{number % 7}/{number}" for number in range(5000)]
    places = [place(pages[n % 5000], "art", f"Start with art number {n}, they said.") for n in range(100_000)]
    findings = [broken(SITE + "gone", places[:90_000])]
    findings += [broken(f"{SITE}gone/{n}", places[n : n + 5]) for n in range(90_000, 100_000, 5)]
    page = show(report(findings, pages))
    page.locator("summary").first.click()
    page.get_by_role("button", name="Show more (89,980 left)").click()
    expect(page.locator(".place")).to_have_count(120)
    assert page.evaluate("document.querySelectorAll('*').length") < 5000
    page.get_by_role("searchbox").fill("number 89999,")
    assert page.locator(".sentence mark").all_inner_texts() == ["art", "number", "89999,"]


def test_a_move_shows_verdicts_and_fits_a_phone_in_the_dark(show):
    def made():
        sides = ROOT / "examples/site", ROOT / "examples/site-moved"
        return b"".join(link_harvest.compare(*sides, render="never").report("html"))

    first = made()
    page = show([first], viewport={"width": 320, "height": 700}, color_scheme="dark")
    expect(page.locator(".outcome")).to_contain_text("old pages did not come through the move.")
    expect(page.locator("summary").first).to_contain_text("Suggested: /docs/getting-started.html")
    assert "https://tidegauge.example/" in listed(page)
    page.get_by_role("button", name="added").click()
    page.get_by_role("button", name="Expand all").click()
    assert "/reference/http.html" in listed(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(17, 21, 28)"
    assert first == made()


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    """Thirty pages with one broken link each, in a folder whose name is also a word to search for."""
    pages = {f"ref/p{n:02}.html": f'<title>Page {n}</title>\n<p>See <a href="/gone">this</a>.' for n in range(30)}
    pages["guide/install.html"] = "<p>A valid key\n\n" + "".join(f'<a href="../x{n}.html">x</a> ' for n in range(120))
    pages["index.html"] = "".join(f'<a href="{name}">{name}</a> ' for name in pages) + '<a href="index.html"></a>'
    site = write_tree(tmp_path_factory.mktemp("sqlite"), pages)
    return b"".join(link_harvest.check(site, render="never").report("html"))


def status(page):
    return page.get_by_role("status").inner_text()


def test_counts_and_the_search_cover_the_places_past_the_limit(show, manual):
    page = show([manual])
    section = page.locator(".picture button", has_text="/ref/")
    expect(section.locator(".count")).to_have_text("1 problem on 30 of 30 pages")
    page.get_by_role("searchbox").fill("p28")
    assert listed(page) == ["/gone"]
    expect(page.locator(".place")).to_have_text("ref/p28.html:2 · 1 place")
    assert "10 places searched by page and line only" in status(page)


def test_only_visible_text_is_searched_and_a_match_is_marked(show, manual):
    page = show([manual])
    for word, count in (("invalid", 0), ("sqlite", 0), ("install.html:3", 100), ("p03.html:2", 1)):
        page.get_by_role("searchbox").fill(word)
        assert len(listed(page)) == count
    expect(page.locator("mark.match")).to_have_text("ref/p03.html:2")


def test_every_count_agrees_with_the_list_that_it_opens(show, manual):
    page = show([manual])
    buttons = page.locator(".picture button, .kinds button, .busiest button").all()
    assert len(buttons) == 6
    for button in buttons:
        count = re.search(r"\d+ problems?", button.locator(".count").inner_text())[0]
        button.click()
        assert status(page).startswith(f"Showing {count} ")
        button.click()


def test_filters_combine_and_survive_a_reload(show, manual):
    page = show([manual])
    kind = page.locator(".kinds button", has_text="broken")
    for pressed in ("true", "false", "true"):
        kind.click()
        expect(kind).to_have_attribute("aria-pressed", pressed)
    page.locator(".picture button", has_text="/ref/").click()
    page.locator(".busiest button").click()
    page.get_by_role("checkbox", name="Notices").uncheck()
    page.get_by_role("searchbox").fill("x11")
    before = status(page)
    assert before.startswith("Showing 11 problems · broken · in guide/install.html ·")
    page.reload()
    assert (status(page), page.get_by_role("searchbox").input_value()) == (before, "x11")


def test_rows_stay_expanded_copy_as_text_and_fit_a_phone(show, manual):
    page = show([manual], viewport={"width": 390, "height": 800})
    row = page.locator("summary").first
    assert row.text_content() == "broken /gone No such file. 30 places on 30 pages"
    row.scroll_into_view_if_needed()
    box = row.locator("small").bounding_box()
    page.mouse.move(box["x"] + 1, box["y"] + 5)
    page.mouse.down()
    page.mouse.move(box["x"] + 60, box["y"] + 5)
    page.mouse.up()
    expect(page.locator("details").first).not_to_have_attribute("open", "")
    page.get_by_role("button", name="Expand all").click()
    page.locator(".list > .more").click()
    expect(page.locator("details[open]")).to_have_count(122)
    assert page.evaluate("[...document.querySelectorAll('.line')].every(line => line.getClientRects().length === 1)")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_pages_tab_sorts_and_searches(show, example):
    page = show([example])
    page.get_by_role("tab", name="Pages").click()
    page.get_by_role("button", name="Click depth").click()
    assert page.locator("tbody tr").first.locator("td").all_inner_texts()[::2] == ["/", "0", "yes"]
    page.get_by_role("button", name="Click depth").click()
    assert page.locator("tbody tr").last.locator("td").all_inner_texts()[::2] == ["/blog/launch.html", "–", "yes"]
    page.get_by_role("searchbox").fill("calibration")
    assert status(page) == "Showing 1 of 10 pages"


def test_a_move_filters_by_role_copies_its_rows_and_charts_its_links(show, tmp_path):
    def site(name, names, home):
        pages = {f"{each}.html": f"<title>{each}</title><p>{f'{each} words on {each} ' * 20}" for each in "abcd"}
        pages = {
            names.get(file, file): html + '<a href="/d.html">d</a>' * (name == "old") for file, html in pages.items()
        }
        return write_tree(tmp_path / name, pages | {"index.html": home} | {f"{name}.png": b""})

    old = site("old", {}, links("a.html", "b.html", "c.html", "d.html") + "<img src=old.png>")
    new = site("new", {"a.html": "moved.html"}, links("moved.html", "b.html", "c.html"))
    page = show(link_harvest.compare(old, new, render="never").report("html"))
    expect(page.locator(".outcome")).to_contain_text(
        "1 of 5 old pages did not come through the move. 1 of 1 other URL (listings"
    )
    expect(page.locator(".losses li")).to_have_text("/d.html 4 → 0 inlinks")
    expect(page.locator(".depths li").last).to_have_text("not linked 0 pages before 1 page after")
    page.get_by_role("combobox", name="Role").select_option("file")
    assert listed(page) == ["/old.png"]
    page.get_by_role("button", name="Clear filters").click()
    page.get_by_role("checkbox", name="Has a suggestion").check()
    assert listed(page) == ["/a.html"]
    page.get_by_role("button", name="Copy 1 row as CSV").click()
    expect(page.get_by_role("button", name="Copied 1 row")).to_be_visible()
    assert (
        page.evaluate("navigator.clipboard.readText()") == "from,to,score,visits,kind\n/a.html,/moved.html,0.94,,lost\n"
    )


def test_a_pages_count_opens_its_problems(show, example):
    page = show([example])
    page.get_by_role("tab", name="Pages").click()
    page.get_by_role("searchbox").fill("about")
    page.locator("tbody").get_by_role("button", name="1 problem").click()
    assert (listed(page), status(page)) == (["/pricing.html"], "Showing 1 problem · in about/index.html")


def test_an_encoded_url_is_found_as_it_is_shown(show):
    page = show(report([broken(SITE + "caf%C3%A9", []), broken(SITE + "tea", [])]))
    page.get_by_role("searchbox").fill("caf%C3%A9")
    assert listed(page) == ["/café"]


def test_a_moved_page_with_a_new_problem_is_marked_in_its_old_section(show, tmp_path):
    text = "<title>Tides</title><p>" + "The tide rises twice a day. " * 20
    old = {"index.html": links("blog/a.html"), "blog/a.html": text}
    new = {"index.html": links("news/a.html"), "news/a.html": '<meta name="robots" content="noindex">' + text}
    new["_redirects"] = "/blog/a.html /news/a.html 301"
    sides = write_tree(tmp_path / "old", old), write_tree(tmp_path / "new", new)
    page = show(link_harvest.compare(*sides, render="never").report("html"))
    expect(page.locator(".outcome")).to_contain_text("none was lost. Also found: 1 error.")
    blog = page.locator(".picture button", has_text="/blog/")
    expect(blog.locator(".count")).to_have_text("1 problem 1 of 1 page affected")
    expect(blog.locator("i")).to_have_class("error")
    blog.click()
    expect(page.locator(".badge")).to_have_text("deindexed")


def test_a_host_that_is_down_is_one_row(show):
    findings = [broken(f"https://down.example/{n}", [place("a", "x", "x")]) for n in range(3)]
    page = show(report(findings, ["a"], down_hosts={"https://down.example"}))
    assert (listed(page), status(page)) == (["https://down.example"], "Showing 3 problems")


def test_printing_has_the_problems_and_no_control(show, example):
    text = "".join(sheet.get_textpage().get_text_range() for sheet in pypdfium2.PdfDocument(show([example]).pdf()))
    assert all(part in text for part in ("Failed", "/pricing.html", "about/index.html:23", "/blog/launch.html"))
    assert not any(part in text for part in ("Expand all", "Search URLs"))


def checked(folder, files, *flags):
    site, out = write_tree(folder / "my site", files), folder / "out.html"
    cli("check", site, "--site-url", SITE, "--render", "never", "--output", "html", "--out-file", out, *flags)
    return out.read_bytes()


def test_the_search_finds_every_place_in_any_spelling(show, tmp_path):
    lines = "\n".join(f'<p><a href="/gone">anchor{n}x</a>' for n in range(1, 421))
    files = {"index.html": lines, "keyword_index.html": lines, "deep/index.html": lines, "deep/last.html": lines}
    page = show([checked(tmp_path, files, "--ignore", "orphan-page")])
    for query, places in {
        "index.html:42": ["index.html:42"],
        "last.html:420": ["deep/last.html:420"],
        "deep/last anchor333x": ["deep/last.html:333"],
        f'{tmp_path}/my site/deep/index.html:7  "anchor7x"': ["deep/index.html:7"],
        f"{SITE}keyword_index.html anchor9x": ["keyword_index.html:9"],
        f"{SITE}gone /deep/ line 400": ["deep/index.html:400"],
    }.items():
        page.get_by_role("searchbox").fill(query)
        assert page.locator(".where > :first-child").all_inner_texts() == places


def test_past_its_size_a_report_keeps_each_places_page_and_line(show, monkeypatch):
    monkeypatch.setattr("link_harvest.report.html.entries.MAX_REPORT_CHARS", 2000)
    page = show(report([broken(SITE + "gone", [place(f"p{n}", "art", f"The art of {n}.") for n in range(99)])]))
    page.get_by_role("searchbox").fill("/p98:7")
    expect(page.locator(".place")).to_have_text("/p98:7 · 1 place")


def test_a_filter_means_the_same_page_in_the_next_report(show, tmp_path):
    files = {"index.html": links("a.html", "b.html"), "a.html": links("1", "2", "3"), "b.html": links("4", "5")}
    page = show([checked(tmp_path, files)])
    page.locator(".busiest button", has_text="b.html").click()
    (tmp_path / "report.html").write_bytes(checked(tmp_path, files | {"a.html": "Mended"}))
    page.reload()
    assert (listed(page), status(page)) == (["/4", "/5"], "Showing 2 problems · in b.html")


def test_sections_tabs_back_and_scrolling_work_as_people_expect(show, manual):
    page = show([manual], viewport={"width": 1200, "height": 500})
    page.locator(".picture button", has_text="/ref/").click()
    expect(page.locator("summary")).to_be_in_viewport()
    page.get_by_role("tab", name="Problems").press("ArrowRight")
    expect(page.get_by_role("tab", name="Pages")).to_be_focused()
    assert status(page) == "Showing 30 of 32 pages · in /ref/"
    page.locator("tbody tr").last.scroll_into_view_if_needed()
    expect(page.locator("th").first).to_be_in_viewport()
    page.locator("tbody button").last.click()
    assert status(page).startswith("Showing 1 problem · in ref/p")
    page.go_back()
    expect(page.get_by_role("status")).to_have_text("Showing 30 of 32 pages · in /ref/")


@pytest.fixture(scope="module")
def move(tmp_path_factory):
    """One page is emptied, one moved, one deleted, one hidden and one added."""
    folder = tmp_path_factory.mktemp("move")
    old = {f"{name}.html": post(name) for name in "abcdef"}
    new = {"a.html": post("a", []), "moved.html": post("b"), "g.html": post("g"), "e.html": post("e")}
    new |= {"d.html": post("d", head="<meta name=robots content=noindex>"), "f.html": post("f", links=["e.html"])}
    sides = (
        write_tree(folder / name, pages | {"index.html": post("Home", links=pages)})
        for name, pages in (("old", old), ("new", new))
    )
    visits = "Page,Views\n/b.html,30\n/c.html,12"
    result = link_harvest.compare(*sides, render="never", urls_text=visits, old_site_url="https://old.example/")
    return b"".join(result.report("html"))


COPIED = "from,to,score,visits,kind\n/b.html,/moved.html,1,30,lost\n/c.html,,,12,lost\n"


def test_a_moves_table_and_its_copy_leave_nothing_out(show, move):
    page = show([move])
    page.locator(".kinds button", has_text="lost").click()
    page.get_by_role("button", name="Copy 2 rows as CSV").click()
    expect(page.get_by_role("button", name="Copied 2 rows")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == COPIED
    page.get_by_role("tab", name="Pages").click()
    for _ in range(2):
        page.get_by_role("button", name="Inlinks before").click()
        expect(page.locator("tbody tr").last).to_contain_text("/g.html")
    expect(page.locator("tr", has_text="/e.html").locator("td").last).to_have_text("+1")
    expect(page.locator("tr", has_text="/d.html")).to_contain_text("no: noindex")
    page.locator("tr", has_text="/a.html").get_by_role("button", name="1 problem").click()
    expect(page.locator(".badge")).to_have_text("soft-404")


def test_search_filters_and_copying_work_in_firefox(move, tmp_path):
    (tmp_path / "report.html").write_bytes(move)
    script = """(async () => {
      const one = (selector) => document.querySelector(selector), told = [];
      const tell = () => told.push(one("#status").textContent);
      const until = async (test) => { while (!test()) await new Promise((go) => setTimeout(go, 10)); };
      one("[data-kind='error.lost']").click(); tell();
      one("#copy").click();
      await until(() => one("#copy").textContent.startsWith("Copied") || !one("#csv").hidden);
      told.push(await navigator.clipboard.readText());
      Object.assign(one("#search"), { value: "https://old.example/c.html" }).dispatchEvent(new Event("input")); tell();
      history.back();
      await until(() => !one("#search").value); tell();
      one("#reset").click();
      one("[data-tab='']").dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" })); tell();
      return JSON.stringify([...told, location.hash]);
    })()"""
    assert json.loads(evaluate_in_firefox(tmp_path / "report.html", script, tmp_path / "profile")) == [
        *("Showing 2 problems · lost", COPIED, "Showing 1 problem · lost", "Showing 2 problems · lost"),
        *("Showing 7 of 7 pages", "#tab=pages"),
    ]


def test_a_clean_site_and_a_viewer_without_scripts(show, example):
    expect(show(report([], ["a"])).get_by_role("status")).to_have_text("Nothing to fix")
    assert "/pricing.html No such file." in show([example], java_script_enabled=False).inner_text("body")


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["", "a/1", "a/2", "b/x/1"], ["/", "/a/", "/b/"]),
        ([f"en/{part}/{n}" for part in "ab" for n in range(5)], ["/en/a/", "/en/b/"]),
        ([f"{family}-{n}" for family in ("sql", "view", "app") for n in range(9)], ["/", "/app-*", "/sql-*"]),
    ],
    ids=["directories", "nested", "flat"],
)
def test_sections(paths, names):
    picture, scale = Sections(paths).picture(dict.fromkeys(paths, "fine"), "/")
    assert ([section.name for section in picture.values()], scale) == (names, 1)


def test_one_bad_page_among_thousands_still_shows():
    states = {str(n): "fine" for n in range(5000)} | {"bad": "error"}
    picture, scale = Sections(states).picture(states, "/")
    assert (picture[0].squares, scale) == ({"error": 1, "fine": 100}, 50)
