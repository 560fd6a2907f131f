"""--scroll and --click."""

import pytest

import link_harvest
from link_harvest.retrieve.browser.expansion import NOTHING_TO_CLICK
from support.server import redirect

_ROW = '`<li style="height:100px">Post ${n}: <a href="/post/${n}">read it</a></li>`'
_MORE = f"""let next = 0;
const more = async () => {{
  if (next >= total) return;
  const first = (next += 10) - 10;
  await fetch('/data');
  for (let n = first; n < first + 10; n++) feed.insertAdjacentHTML('beforeend', {_ROW});
}};
await more();"""
_ON_SCROLL = "new IntersectionObserver(([end]) => end.isIntersecting && more()).observe(document.querySelector('hr'));"
_FEED = "<ul id=feed></ul><hr><button id=button>Load more</button>"


def posts(count):
    return [f"/post/{n}" for n in range(count)]


def test_a_feed_is_scrolled_and_a_button_is_clicked_to_the_end(render, serve, scripted):
    site = serve(
        {
            "/scroll": scripted(f"const total = 50; {_MORE} {_ON_SCROLL}", _FEED),
            "/click": scripted(f"const total = 50; {_MORE} button.onclick = more", _FEED),
            "/data": "",
        }
    )
    assert render(site.url + "/click").hrefs == posts(10)
    pages = render.together(site.url + "/scroll", site.url + "/click", scroll=True, click="text=Load more")
    assert [(page.hrefs, page.note) for page in pages] == [(posts(50), None)] * 2


def test_an_endless_feed_ends_at_the_bound_and_says_so(serve, scripted):
    site = serve({"/": scripted(f"const total = Infinity; {_MORE} button.onclick = more", _FEED), "/data": ""})
    result = link_harvest.extract_url(site.url, click="#button", max_rounds=3, timeout_ms=30_000)
    assert [link.raw_href for link in result.links] == posts(40)
    assert (result.page.method, "bound of 3 rounds" in result.page.render_note) == ("render", True)


@pytest.mark.parametrize(
    "draw",
    [
        """rows.innerHTML = shown.map(n =>
            `<div style='height:50px'>Post ${n}: <a href=/post/${n}>read</a></div>`).join('')""",
        """rows.innerHTML ||= "<div style='height:50px'><b></b><a>read</a></div>".repeat(8);
        shown.forEach((n, i) => {
            rows.children[i].firstChild.textContent = `Post ${n}: `;
            rows.children[i].lastChild.href = `/post/${n}` })""",
    ],
    ids=["redrawn", "recycled"],
)
def test_a_virtual_list_gives_each_link_once_in_order_with_its_text(render, serve, scripted, draw):
    html = """<a href=/home>Home</a><div id=view style="height:300px; overflow:auto"><div style="height:3000px">
        <div id=rows style="position:relative"></div></div></div><a href=/end>End</a>"""
    script = f"""(view.onscroll = () => {{
        const first = Math.min(Math.floor(view.scrollTop / 50), 52);
        const shown = Array.from({{length: 8}}, (_, i) => first + i);
        rows.style.top = first * 50 + 'px'; {draw} }})()"""
    page = render(serve({"/": scripted(script, html)}).url + "/", scroll=True)
    assert (page.hrefs, page.note) == (["/home", *posts(60), "/end"], None)
    assert page.links[4].context == "Post 3: read"


def test_a_click_submits_nothing_leaves_for_nowhere_and_requests_no_action(render, serve, scripted):
    html = """<a class=x href=/away>Away</a> <a class=x href=/window target=_blank>Window</a>
    <a class=x href=#/route>Route</a>
    <form action=/form method=post onsubmit="fetch('/handler')"><button class=x>Send</button></form>
    <iframe name=frame></iframe><form id=hidden action=/framed target=frame></form>
    <b class=x onclick="hidden.submit(); document.forms[1].submit()">Script</b>
    <b class=x onclick="location = '/location'">Leave</b>
    <b class=x onclick="fetch('/logout'); fetch('/hop'); fetch('/item', {method: 'DELETE'}); fetch('/data')">Act</b>"""
    site = serve({"/": scripted("", html), "/hop": redirect("/cart/add")})
    page = render(site.url + "/", click=".x")
    assert (page.response.url, page.hops, page.route) == (site.url + "/", [], "")
    assert set(site.hits) == {"/", "/hop", "/data"}
    assert "would have submitted a form or left the page" in page.note


def test_a_click_is_under_the_address_guard(render, serve, scripted):
    other = serve(host="127.0.0.2")
    site = serve({"/": scripted(f"button.onclick = () => fetch('{other.url}/').catch(() => link('refused'))", _FEED)})
    job = render.job(site.url, confined=True, allow_host=["127.0.0.1"], click="#button", max_rounds=1)
    assert (render(site.url + "/", job).hrefs, other.seen) == (["refused"], [])


def test_a_selector_that_matches_nothing_or_is_none_is_named(render, serve):
    url = serve({"/": "<button hidden>More</button>"}).url + "/"
    assert render(url, click="button").note == NOTHING_TO_CLICK
    with pytest.raises(link_harvest.UsageError, match=r"--click 'a\[' is not a CSS selector"):
        render(url, click="a[")


def test_scrolling_needs_a_browser():
    with pytest.raises(link_harvest.UsageError, match="does not work with render='never'"):
        link_harvest.extract_url("http://127.0.0.1:1/", scroll=True, render="never")
