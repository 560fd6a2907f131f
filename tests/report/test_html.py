"""The HTML report, as Chromium shows it with no network."""

import shutil
from html import escape

import pytest
from playwright.sync_api import expect, sync_playwright

import link_harvest
from link_harvest import CheckSummary, Place, SiteFinding
from link_harvest.report.data import ReportData, SiteOverview
from link_harvest.report.html.document import html_report
from link_harvest.report.html.sections import Sections
from support.command import ROOT, write_tree

SITE = "https://site.example/"
TIME = "2026-01-01T00:00:00.000Z"
HOSTILE = '</script><img src=x onerror="window.hacked=1"><!--data--><b>bold</b>'


@pytest.fixture
def show(tmp_path):
    """Opens a report. Afterwards, it must have requested nothing and raised nothing."""
    complaints = []
    with sync_playwright() as driver, driver.chromium.launch(executable_path=shutil.which("chromium")) as browser:

        def open_report(pieces, **settings):
            file = tmp_path / "report.html"
            file.write_bytes(b"".join(pieces))
            page = browser.new_page(offline=True, **settings)
            page.on("request", lambda request: request.url == file.as_uri() or complaints.append(request.url))
            page.on("pageerror", lambda error: complaints.append(error.message))
            page.on("console", lambda message: complaints.append(message.text))
            page.goto(file.as_uri())
            return page

        yield open_report
    assert complaints == []


@pytest.fixture(scope="module")
def example():
    return b"".join(link_harvest.check(ROOT / "examples/site", render="never").report("html"))


def place(page, anchor, context):
    return Place(
        SITE + page, "/gone", SITE + "gone", anchor, context, "sentence", None, "main", True, TIME, "link", "a", "href",
        [], 0, 7, None,
    )  # fmt: skip


def report(findings, pages=()):
    sheet = ReportData(
        command="check", subject=SITE, root=SITE, ok=not findings, fail_on="error", summary=CheckSummary(),
        findings=findings, overview=SiteOverview(TIME, [SITE + page for page in pages]),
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
    for key in ("Tab",) * 5 + ("Enter",):
        page.keyboard.press(key)
    expect(page.locator("summary")).to_be_focused()
    expect(page.get_by_role("link", name="Open the address")).to_be_visible()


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
    assert page.locator(".sentence").inner_html() == "Start with <mark>art</mark> number 89999, they said."


def test_a_move_shows_verdicts_and_fits_a_phone_in_the_dark(show):
    def made():
        sides = ROOT / "examples/site", ROOT / "examples/site-moved"
        return b"".join(link_harvest.compare(*sides, render="never").report("html"))

    first = made()
    page = show([first], viewport={"width": 320, "height": 700}, color_scheme="dark")
    expect(page.locator(".outcome")).to_contain_text("9 of 14 old addresses came through the move. 5 did not.")
    expect(page.locator("summary").first).to_contain_text("Suggested: /docs/getting-started.html")
    assert "https://tidegauge.example/" in listed(page)
    page.get_by_role("button", name="added").click()
    page.get_by_role("button", name="Expand all").click()
    assert "/reference/http.html" in listed(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(17, 21, 28)"
    assert first == made()


def test_a_clean_site_and_a_viewer_without_scripts(show, example):
    expect(show(report([], ["a"])).get_by_role("status")).to_have_text("Nothing to mend")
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
