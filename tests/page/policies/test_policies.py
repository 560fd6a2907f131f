"""Policies mark records, and the first rejection stands."""

import re

import pytest

from link_harvest import UsageError, extract
from link_harvest.page.policies import load_policies, rejected_prose_links
from link_harvest.page.policies.accounts import is_account_route
from support.pages import PAGE
from support.reading import PROSE, records

HTML = f"""
<nav><a href="/">Home</a> <a href="/login">Sign in</a></nav>
<main><article><h1>Title</h1>
<p>{PROSE * 3} See <a href="https://other.example/a?utm_source=x&amp;id=1#s" rel="nofollow">a study</a>,
<a href="#notes">the notes</a>, <a href="/empty"></a> and <a href="mailto:a@example.com">write</a>.
<img src="chart.png"></p></article></main>
"""
HREFS = ["/", "/login", "study", "#notes", "/empty", "mailto", "chart.png"]


def rejections(**options):
    links = extract(HTML, url=PAGE, types="all", **options).links
    marked = zip(HREFS, links, strict=True)
    found = {name: (link.rejection.policy, link.rejection.reason) for name, link in marked if link.rejection}
    assert found.pop("mailto") == ("syntax", "unsupported-scheme")
    return found


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ("default", {"/empty": "empty-anchor"}),
        ("all", {}),
        ("citations", {"/": "outside-main", "/login": "outside-main", "#notes": "same-page", "/empty": "empty-anchor"}),
        ("navigation", dict.fromkeys(["study", "#notes", "/empty", "chart.png"], "outside-navigation")),
        ("crawl-queue", {"study": "external", "#notes": "same-page"}),
        ("public-research", {"/login": "account-route", "#notes": "same-page"}),
    ],
)
def test_built_in_policies(policy, expected):
    assert rejections(policy=policy) == {name: (policy, reason) for name, reason in expected.items()}


def test_the_first_rejection_stands():
    assert rejections(policy=["public-research", "citations"])["/login"] == ("public-research", "account-route")
    assert rejections(policy=["citations", "public-research"])["/login"] == ("citations", "outside-main")


def test_within_comes_first_and_leaves_the_default_policy_on():
    outside = ("within", "outside-selector")
    assert rejections(within="article") == {"/": outside, "/login": outside, "/empty": ("default", "empty-anchor")}


@pytest.mark.parametrize(
    ("html", "url", "same"),
    [
        ('<a href="page.html#x">a</a>', PAGE, True),
        ('<a href="page.html?p=2">a</a>', PAGE, False),
        ('<a href="#/guide">a</a>', PAGE, False),
        ('<base href="/other/"><a href="#x">a</a>', PAGE, False),
        ('<base href="https://example.com/"><a href="#x">a</a>', None, True),
        (f'<link rel="canonical" href="{PAGE}"><a href="{PAGE}#x">a</a>', None, True),
    ],
)
def test_same_page(html, url, same):
    assert (extract(html, url=url, policy="public-research").links[0].rejection is not None) == same


@pytest.mark.parametrize(
    "url",
    [
        "/login", "/users/sign_in", "/de/account/orders", "/wp-login.php?x=1", "/shop/cart/", "/?add-to-cart=7",
        "/#/signin", "/wiki/Special:UserLogin", "/w/index.php?title=Special:UserLogin", "//accounts.example.com/",
        "/login.action", "/login.cfm",
    ],
)  # fmt: skip
def test_account_routes(url):
    assert is_account_route(f"https:{url}" if url.startswith("//") else f"https://example.com{url}")


@pytest.mark.parametrize(
    "path", ["/blog/how-to-log-out", "/docs/login", "/actions/checkout", "/accounting", "/?q=login"]
)
def test_pages_about_accounts(path):
    assert not is_account_route(f"https://example.com{path}")


@pytest.fixture
def policy_file(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "mine.toml").write_bytes(text.encode(encoding))
        return tmp_path / "mine.toml"

    return write


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('[keep]\nregion = "main"', {"/": "unlisted-region", "/login": "unlisted-region"}),
        ('[keep]\ntype = ["link"]', {"chart.png": "unlisted-type"}),
        ('[keep]\nhost = ["example.com"]', {"study": "unlisted-host"}),
        ('[reject]\nhost = ["*.example"]', {"study": "excluded-host"}),
        ('[reject]\nrel = ["NoFollow"]\nurl = ["/log", "study"]', {"study": "excluded-rel", "/login": "excluded-url"}),
    ],
)
def test_a_policy_file_rejects_under_its_own_name(policy_file, text, expected):
    assert rejections(policy=policy_file(text)) == {name: ("mine", reason) for name, reason in expected.items()}


def test_a_policy_file_from_windows_drops_parameters_from_the_key_alone(policy_file):
    result = extract(HTML, url=PAGE, policy=policy_file('name = "é"\r\ndrop-params = ["utm_*"]\r\n', "utf-16"))
    (study,) = (each for each in result.destinations if not each.internal)
    assert study.fetch_key == "https://other.example/a?id=1"
    assert study.transformations == ["drop-fragment", "drop-param:utm_source"]
    assert result.links[study.links[0]].resolved_url == "https://other.example/a?utm_source=x&id=1#s"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rule"),
        ("name = “x”", "line 1"),
        ('region = "main"', r"\[keep\] or \[reject\]"),
        ('[keep]\nregions = "main"', "Did you mean region"),
        ('[keep]\nregion = "foter"', "Did you mean footer"),
        ('[keep]\ndrop-params = "a"', "top of the file"),
        ('[reject]\nurl = "("', "not a regular expression"),
        ('[reject]\nhost = "https://a.example/"', "not a host"),
        ("[reject]\nrel = 1", "list of strings"),
        ('name = "syntax"\ndrop-params = "a"', "cannot name"),
    ],
)
def test_an_invalid_policy_file_gets_a_specific_error(policy_file, text, message):
    with pytest.raises(UsageError, match=message):
        extract(HTML, policy=policy_file(text))


def test_names_that_are_refused(policy_file):
    with pytest.raises(UsageError, match="Did you mean citations"):
        load_policies(["citation"])
    with pytest.raises(UsageError, match="local files are not read"):
        load_policies([str(policy_file('drop-params = "a"'))], files=False)


def apply(*policies, html=HTML, **options):
    return load_policies(policies, **options).records(records(html, url=PAGE), PAGE, "")


def test_a_function_is_a_policy_in_its_place_in_the_list():
    def no_login(link):
        return "account" if link.raw_href == "/login" else None

    found = [link.rejection for link in apply(no_login, "navigation", lambda link: link.anchor != "Home")[:3]]
    assert [(each.policy, each.reason) for each in found] == [
        ("function", "rejected"),
        ("no_login", "account"),
        ("navigation", "outside-navigation"),
    ]


@pytest.mark.parametrize(
    ("function", "message"),
    [(lambda link: re.search("/", link.raw_href), r"returned <re.Match.*bool"), (lambda link: link.url, "raised Attr")],
)
def test_a_faulty_function_ends_the_call(function, message):
    with pytest.raises(UsageError, match=message):
        apply(function)


def test_internal_hosts_are_internal_before_any_rule():
    html = "<a href=//docs.example.com/>a</a><a href=//example.com.test/>b</a><a href=mailto:a@docs.example.com>c</a>"
    found = apply("crawl-queue", html=html, internal_hosts=["*.Example.com"])
    assert [(link.internal, not link.rejection) for link in found] == [(True, True), (False, False), (None, False)]


@pytest.mark.parametrize(
    ("html", "count"),
    [
        (f"<main><p>{PROSE * 9}</main><div class=comments><p>I have read <a href=a>this</a> and I disagree.</div>", 1),
        (f"<main><p>{PROSE} See <a href=b>b</a>.</main><aside><p>I have read <a href=a>this</a> and I disagree.", 0),
        (f"<nav><a href=a>A</a></nav><p>{PROSE * 9}<footer>Use of this site is under our <a href=t>terms</a>.", 0),
    ],
)
def test_prose_links_are_counted_only_where_there_is_no_citation(html, count):
    assert rejected_prose_links(apply("citations", html=html)) == count
