import pytest

from support.checking import check, finding, found
from support.command import write_tree
from support.pdf import pdf
from support.server import Reply, links, redirect

PAGE = '<p id="café">a<p id="a%20b">b<a name="old">c</a><p id="Up">d<p name="pn">e<p id="id">f<p id="set_up">g'


@pytest.fixture
def site(serve):
    return serve({"/page": PAGE, "/a.pdf": Reply(b"%PDF-1.4", type="application/pdf"), "/old": redirect("/page", 302)})


def missing(site, *hrefs):
    site.routes["/"] = links(*hrefs)
    return [line.removeprefix("missing-fragment ") for line in found(check(site.url))]


def test_fragments_are_matched_as_a_browser_does(site):
    assert missing(site, "/page#caf%C3%A9", "/page#café", "/page#a%20b", "/page#old") == []
    assert missing(site, "/page#up", "/page#pn") == ["/page#pn", "/page#up"]


def test_fragments_that_name_no_element(site):
    assert missing(site, "#", "#top", "#TOP", "#:~:note", "#/route", "#!/route", "a.pdf#page=2") == []


def test_a_text_directive_leaves_the_id_to_check(site):
    assert missing(site, "/page#id:~:text=f", "/page#no:~:text=f") == ["/page#no"]


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_text_directive_whose_words_are_gone_is_a_warning(serve, tmp_path, is_stored):
    page = "<p>Sea levels rose.<script src=/a.js></script>" + "<p>More of the same." * 100
    other = serve({"/page": page})
    hrefs = [f"{host}/page#:~:text={words}" for host in ("", other.url) for words in ("levels%20rose", "fell")]
    site = serve({"/": links(*hrefs), "/page": page, "/a.js": Reply("", type="text/javascript")})
    options = {"run": tmp_path / "site.run"} if is_stored else {}
    result = check(site.url, external=True, external_fragments=True, allow_host="127.0.0.1", render="never", **options)
    assert {(each.url, each.severity) for each in result.findings} == {
        (f"{host}/page#:~:text=fell", "warning") for host in (site.url, other.url)
    }


def test_files_are_judged_for_text_directives_and_pdf_pages(tmp_path):
    text = "Levels rose. [a](#:~:text=rose) [b](#:~:text=fell) [c](a.pdf#page=1) [d](a.pdf#page=2) [e](a.pdf#part)"
    write_tree(tmp_path, {"a.md": text})
    (tmp_path / "a.pdf").write_bytes(pdf(["One page."]))
    result = check([tmp_path / "a.md", tmp_path / "a.pdf"])
    assert sorted((each.url.partition("#")[2], each.severity) for each in result.findings) == [
        (":~:text=fell", "warning"),
        ("page=2", "warning"),
    ]


def test_five_fragments_take_one_request(site):
    assert len(missing(site, *(f"/page#n{n}" for n in range(5)))) == 5
    assert site.hits["/page"] == 1


def test_a_fragment_is_checked_where_redirects_end(site):
    site.routes["/pinned"] = redirect("/page#id", 302)
    site.routes["/stub"] = '<meta http-equiv=refresh content="0; url=/page">Moved'
    hrefs = "/old#id", "/old#no", "/pinned#replaced", "/stub#id", "/stub#no"
    assert missing(site, *hrefs) == ["/old#no", "/stub#id", "/stub#no"]


@pytest.mark.parametrize("run", [None, "run.db"])
def test_a_meta_refresh_drops_the_fragment_unless_a_script_passes_it_on(tmp_path, run):
    refresh = '<meta http-equiv=refresh content="0; url=/new/{}">Moved'.format
    files = {
        "index.html": links("old/#billing", "old/#no", "old/#top", "old/", "scripted/#billing", "pinned/#billing"),
        "old/index.html": refresh(""),
        "scripted/index.html": refresh("") + "<script>location = '/new/' + location.hash</script>",
        "pinned/index.html": refresh("#billing"),
        "new/index.html": "<h2 id=billing>Billing</h2>",
    }
    result = check(write_tree(tmp_path / "site", files), run=run and tmp_path / run)
    assert found(result, "warning") == ["missing-fragment /old/#billing"]
    assert found(result, "error") == ["missing-fragment /old/#no"]
    assert "/new/#billing" in finding(result, "missing-fragment", "#billing").message


def test_a_fragment_is_not_judged_on_a_page_that_was_read_without_the_links_parameter(site):
    site.routes["/page?_facet=brand"] = "<p id=facet-brand>Brands"
    site.routes["/"] = links("/page", "/page?_facet=brand#facet-brand", "/page#no")
    result = check(site.url, drop_param=["_facet"])
    assert (found(result), result.coverage.unjudged) == (["missing-fragment /page#no"], 1)


def test_state_for_a_script_is_no_id(site):
    site.routes["/tabs"] = "<p>Some tabs to choose from<script>show(location.hash)</script>"
    assert missing(site, "/tabs#tab=2", "/page#tab=2", "/tabs#two") == ["/page#tab=2", "/tabs#two"]


def test_the_likely_id_is_suggested(site):
    site.routes["/"] = links("/page#up", "/page#set-up", "/page#elsewhere")
    result = check(site.url)
    suggested = [finding(result, "missing-fragment", name).suggestion for name in ("#up", "#set-up", "#elsewhere")]
    assert suggested == [f"{site.url}/page#Up", f"{site.url}/page#set_up", None]


def test_a_heading_that_gained_words_is_suggested_if_it_is_the_only_one(site):
    site.routes["/new"] = "<h2 id=usage-notes>a</h2><h2 id=run-here>b</h2><h2 id=run-there>c</h2><h2 id=faqs-x>d</h2>"
    site.routes["/"] = links("/new#Usage", "/new#run", "/new#faq")
    result = check(site.url)
    suggested = [finding(result, "missing-fragment", name).suggestion for name in ("#Usage", "#run", "#faq")]
    assert suggested == [f"{site.url}/new#usage-notes", None, None]


@pytest.mark.parametrize(
    "declaration", ["{#own-id}", "{ #own-id .wide }", "{: #own-id }", "{/* #own-id */}", "\n(own-id)="]
)
def test_a_markdown_heading_may_name_its_id(tmp_path, declaration):
    write_tree(tmp_path, {"a.md": f"## Title {declaration}\n\n    Code {{#code}}\n\n[a](#own-id) [b](#code)"})
    assert found(check(tmp_path)) == ["missing-fragment /a.md#code"]


@pytest.mark.parametrize(
    ("text", "judged"),
    [
        ("::: package.module\n    options: {}", False),
        ('--8<-- "CHANGES.md"', False),
        ("```{include} c.md\n```", False),
        ("{{#include part.md}}", False),
        ("<!--@include: ./part.md-->", False),
        ("import Part from './_part.md'", False),
        ("::: tip\nA note.\n:::", True),
        ("```\n::: package.module\n--8<-- x\n```", True),
        ("Write `{% include x %}` there.", True),
    ],
)
def test_the_ids_of_a_page_that_a_generator_fills_in_are_not_known(tmp_path, text, judged):
    write_tree(tmp_path, {"a.md": f"# Title\n\n{text}\n", "b.md": "[a](a.md#later)", "c.md": "## Other"})
    assert found(check(tmp_path)) == ["missing-fragment /a.md#later"] * judged


def test_a_generator_may_punctuate_its_ids_otherwise(tmp_path):
    page = "# In / out\n\n# Usage\n\n# Usage\n\n[a](#in-out) [b](#usage_1) [c](#usage_2)"
    write_tree(tmp_path, {"zensical.toml": "", "docs/a.md": page, "b.md": page})
    missing = ["/b.md#in-out", "/b.md#usage_1", "/b.md#usage_2", "/docs/a.md#usage_2"]
    assert found(check(tmp_path)) == [f"missing-fragment {url}" for url in missing]


def test_markdown_has_the_ids_that_github_gives_it(tmp_path):
    good = "a-heading", "a-heading-1", "A-Heading", "whats-new-in-v21", "L10", "L3-L5", "user-content-a-heading", "raw"
    write_tree(tmp_path, {
        "docs/README.md": "# A heading\n\n## A heading\n\n## What's `new` in v2.1?\n\n<a name=raw></a>",
        "LICENSE": "MIT",
        "x.py": "pass",
        "index.md": " ".join(f"[x](docs/README.md#{name})" for name in (*good, "a-heading-2"))
        + " [x](docs#a-heading) [x](docs/#no) [x](LICENSE#L1) [x](x.py#L1)",
    })  # fmt: skip
    assert found(check(tmp_path)) == ["missing-fragment /docs/#no", "missing-fragment /docs/README.md#a-heading-2"]


def test_a_healed_run_keeps_the_text_of_its_pages(serve, tmp_path):
    page = "<p>Sea levels rose." + "<p>More of the same." * 100
    site = serve({"/": links("/page#:~:text=fell", "/down"), "/page": page, "/down": Reply(status=503)})
    options = {"run": tmp_path / "site.run", "render": "never", "retries": 0}
    check(site.url, **options)
    site.routes["/down"] = page
    assert found(check(site.url, resume=True, **options)) == ["missing-fragment /page#:~:text=fell"]
