"""`check --audit`: each fault is found once, and what Google allows is left alone."""

import pytest

import link_harvest
from link_harvest.audit.search.languages import code_fault
from link_harvest.store.reader import RunReader
from support.checking import check, finding, found, path_of, printed
from support.command import ROOT, write_tree
from support.moving import essay
from support.server import Reply, links, redirect

SITE = "https://site.example"
NOINDEX = "<meta name=robots content=noindex>"


def page(name, head="", body="", **own):
    """A page with nothing wrong, unless `own` gives its title, description, h1 or text."""
    own = {"title": name, "description": f"About {name}", "h1": f"On {name}", "text": name} | own
    parts = {"title": "<title>{}</title>", "description": '<meta name=description content="{}">', "h1": "<h1>{}</h1>"}
    title, description, h1 = (form.format(own[key]) if own[key] else "" for key, form in parts.items())
    template, text = (" ".join(essay(each)) for each in ("template", own["text"]))
    return f"<!doctype html>{title}{description}\n{head}\n<div><p>{template}</div>{h1}<p>{text}</p>\n{body}"


def canonical(path):
    return f'<link rel=canonical href="{path}">'


def languages(**paths):
    return "".join(f'<link rel=alternate hreflang={code.replace("_", "-")} href="{to}">' for code, to in paths.items())


def sitemap(*paths, origin=SITE):
    return "<urlset>" + "".join(f"<url><loc>{origin}{path}</loc></url>" for path in paths) + "</urlset>"


def build(folder, pages, files=None):
    """Each page is given by its name and the arguments of `page`, and the home page links to all."""
    tree = {f"{name}/index.html": page(name, **parts) for name, parts in pages.items()}
    home = page("Home", body=links(*(f"/{name}/" for name in pages)))
    return write_tree(folder, {"index.html": home} | tree | (files or {}))


def audit(folder, **options):
    return check(folder, audit=True, site_url=SITE, **options)


HARMLESS = {
    "self": {"head": canonical(f"{SITE}/self/") + canonical("/self/#top")},
    "no-slash": {"head": canonical("/no-slash")},
    "print": {"head": canonical("/self/"), "title": "self", "text": "self", "description": None},
    "reply": {"head": canonical("/self/"), "body": '<a rel=nofollow href="/self/">Cancel reply</a>'},
    "syndicated": {"head": canonical("https://journal.example/1")},
    "in-body": {"head": canonical("/in-body/"), "body": canonical("/hidden/")},
    "for-phones": {"head": canonical("/for-phones/") + '<link rel=canonical media=handheld href="/self/">'},
    "hidden": {"head": NOINDEX, "title": None, "text": "self"},
    "hidden-too": {"head": NOINDEX + canonical("/hidden/")},
    "us": {"head": languages(en_US="/us/", en_gb="/gb/", x_default="/choose", zh_Hant_TW="https://tw.example/")},
    "gb": {"head": languages(en_US="/us/index.html", en_GB="/gb/"), "title": "us", "text": "us"},
    "news": {},
    "news/page/2": {"title": "news", "description": "About news", "h1": "On news"},
    "logo": {"h1": '<img src="/a.png" alt="The logo">'},
    "links": {
        "body": '<a rel=nofollow href="/hidden/">in</a> <a rel="nofollow ugc" href="/self/">a comment</a> '
        '<a rel=nofollow href="#top">up</a> <a rel=nofollow href="/a.png">a file</a> <img src="/a.png" alt="">'
        '<a rel=nofollow href="http://other.example/">out</a> <img src="/a.png" data-link-harvest-ignore>'
    },
}
FILES = {
    "a.png": b"",
    "404.html": "<title>Not found</title>",
    "_redirects": "/choose /us/ 302\n/moved /self/ 301\n/was /news/ 301\n/alt /self/ 301",
}
PLANTED = {
    "two": {"head": canonical("/two/") + canonical("/self/")},
    "header": {"head": canonical("/header/")},
    "chain": {"head": canonical("/print/")},
    "loop-a": {"head": canonical("/loop-b/")},
    "loop-b": {"head": canonical("/loop-a/")},
    "to-moved": {"head": canonical("/moved")},
    "to-hidden": {"head": canonical("/hidden/")},
    "uk": {"head": languages(en_UK="/uk/")},
    "jp": {"head": languages(jp="/jp/")},
    "one-way": {"head": languages(en="/one-way/", de="/news/")},
    "to-closed": {"head": languages(fr="/hidden-too/")},
    "to-alt": {"head": languages(it="/alt")},
    "nofollow": {"body": '<a rel="noopener,nofollow" href="/news/#top">news</a>'},
    "insecure": {"body": '<a href="http://site.example/self/">self</a>'},
    "untitled": {"title": None},
    "undescribed": {"description": " "},
    "headless": {"h1": None},
    "twin-a": {"title": "Twin", "h1": "Twins"},
    "twin-b": {"title": "Twin", "h1": "Twins"},
    "twin-c": {"description": "About twin-a"},
    "copy-a": {"text": "copied", "title": "Copy"},
    "copy-b": {"text": "copied", "title": "Copy"},
    "picture": {"body": '<img src="/a.png" srcset="/a.png?2 2x">'},
}


def test_what_google_allows_has_no_finding(tmp_path):
    result = audit(build(tmp_path, HARMLESS, FILES | {"sitemap.xml": sitemap("/", "/self/", "/gb/", "/a.png")}))
    assert found(result, "error", "warning") == []
    assert "The audit found 11 of 16 pages indexable." in printed(result, "text")


def test_each_planted_fault_is_found_once(tmp_path):
    files = {
        "sitemap.xml": sitemap("/", "/was", "/hidden/", "/print/", "/a.pdf"),
        "a.pdf": "%PDF-1.4",
        "_headers": "/header/\n  Link: </self/>; rel=canonical\n/a.pdf\n  X-Robots-Tag: noindex",
    }
    site = build(tmp_path / "site", HARMLESS | PLANTED, FILES | files)
    result = audit(site, run=tmp_path / "run.db")
    assert found(result, "error", "warning") == [
        *(f"bad-canonical {each}" for each in ("/header/", "/hidden/", "/loop-a/", "/moved", "/print/", "/two/")),
        *(f"bad-hreflang {each}" for each in ("/#hreflang=en-uk", "/#hreflang=jp", "/alt", "/hidden-too/", "/news/")),
        *(f"bad-sitemap-entry {each}" for each in ("/a.pdf", "/hidden/", "/print/", "/was")),
        "duplicate-content /copy-a/",
        *("duplicate-metadata /twin-a/", "duplicate-metadata /twin-a/#description"),
        "insecure-link /self/",
        "internal-nofollow /news/",
        "missing-alt /a.png",
        *(f"missing-metadata {each}" for each in ("/headless/", "/undescribed/", "/untitled/")),
    ]
    assert finding(result, "bad-canonical", "/print/").suggestion == f"{SITE}/self/"
    text = printed(result, "text")
    assert "one-way/index.html:2  hreflang=de" in text
    assert "to-hidden/index.html:2  rel=canonical" in text
    assert list(check(tmp_path / "run.db", audit=True).findings) == list(result.findings)
    assert found(check(tmp_path / "run.db"), "error", "warning") == []


def test_a_templates_fault_is_one_finding_and_stays_known_while_it_is_mended(tmp_path):
    site = build(tmp_path / "before", {f"p{n}": {"description": None} for n in range(30)})
    result = audit(site)
    assert [(path_of(each.url), each.page_count) for each in result.findings] == [("/#description", 30)]
    site = build(tmp_path / "after", {"p0": {"description": None}, "p1": {}, "p2": {}})
    assert found(audit(site, baseline_text=result.baseline())) == []
    assert check(site, baseline_text=result.baseline()).summary.fixed == 0
    assert found(audit(site, ignore_url=["^/p0/"])) == []


def test_images_of_one_folder_or_host_are_one_finding_and_each_page_is_read_once(tmp_path, monkeypatch):
    images = "".join(f'<img src="/gallery/{n}.png"><img src="https://faces.example/{n}/s.png">' for n in range(6))
    pages = {name: {"body": images + '<img src="/logo.png"><img src="">'} for name in "ab"}
    site = build(tmp_path, pages, {f"gallery/{n}.png": b"" for n in range(6)} | {"logo.png": b""})
    read, occurrences = [], RunReader.occurrences
    monkeypatch.setattr(RunReader, "occurrences", lambda run, page: read.append(page) or occurrences(run, page))
    result = audit(site, ignore=["empty-src"])
    assert found(result) == [f"missing-alt /{each}" for each in ("#alt=/gallery/", "#alt=faces.example", "logo.png")]
    assert len(read) == 2


def test_translations_without_hreflang_are_one_finding(tmp_path):
    codes = ("", "de/", "pt-BR/")
    pages = {f"{code}text-{name}": {"text": name} for code in codes for name in "abcde"}
    pages |= {f"{code}title-{name}": {"title": name} for code in codes for name in "abcde"}
    pages |= {"one": {"title": "Same"}, "de/other": {"title": "Same"}}
    assert found(audit(build(tmp_path, pages))) == [
        "duplicate-content /#languages", "duplicate-metadata /#languages", "duplicate-metadata /one/",
    ]  # fmt: skip


def test_hreflang_in_a_sitemap_leads_back_and_joins_pages(tmp_path):
    pages = {"us": {"head": languages(en="/us/", en_GB="/gb/", de="/de/")}, "gb": {}, "de": {}}
    pages |= {"at": {"title": "de", "text": "de"}}
    entries = "".join(
        f'<url><x:link rel="alternate" hreflang="{code}" href="{SITE}{other}"/><loc>{SITE}{path}</loc></url>'
        for path, code, other in (("/gb/", "en", "/us/"), ("/de/", "de-AT", "/at/"))
    )
    result = audit(build(tmp_path / "site", pages, {"sitemap.xml": f"<urlset>{entries}</urlset>"}), run=tmp_path / "db")
    assert found(result) == found(check(tmp_path / "db", audit=True)) == ["bad-hreflang /de/"]


def test_a_page_with_the_hreflang_links_of_others_is_the_one_at_fault(tmp_path):
    pages = {name: {"head": languages(en="/en/", de="/de/")} for name in ("en", "de", "stray")}
    assert found(audit(build(tmp_path, pages))) == ["bad-hreflang /stray/"]


def test_a_hidden_h1_counts_and_a_tag_may_show_its_only_post(tmp_path):
    pages = {"a": {"h1": None, "body": '<h1 style="visibility: hidden">A</h1>'}, "tags/x": {"text": "a"}}
    pages["b"] = {"h1": None, "body": "<template><h1>B</h1></template>"}
    assert found(audit(build(tmp_path, pages))) == ["missing-metadata /b/"]


def test_a_live_site_is_asked_nothing_more(serve):
    german = {"Link": '</de/>; rel="alternate"; hreflang="de", </>; rel="alternate"; hreflang="en"'}
    site = serve(
        {
            "/": Reply(page("Home", body=links("/de/", "/a/", "/a/?ref=home")), headers=german),
            "/de/": page("Start", head=languages(en="/", de="/de/")),
            "/a/": page("A", head=canonical("/a")),
            "/a/?ref=home": page("A", head=canonical("/a")),
            "/a": redirect("/a/"),
        }
    )
    check(site.url)
    plain, site.seen = site.hits, []
    result = check(site.url, audit=True)
    assert found(result, "warning") == ["bad-canonical /a"]
    assert finding(result, "bad-canonical").page_count == 2
    assert site.hits.total() == plain.total()


def test_a_closed_preview_is_audited_as_it_will_be_opened(tmp_path):
    result = audit(build(tmp_path, {"a": {"title": None}, "b": {}}, {"_headers": "/*\n  X-Robots-Tag: noindex"}))
    assert found(result) == ["missing-metadata /a/"]
    assert "but for the `noindex` that closes them all" in printed(result, "text")


def test_a_copy_whose_canonicals_name_production_says_what_to_add(serve):
    site = serve({"/": page("Home", head=canonical(f"{SITE}/"), title=None)})
    assert "add --alias site.example" in printed(check(site.url, audit=True), "text")
    assert found(check(site.url, audit=True, alias=["site.example"])) == ["missing-metadata /"]


def test_what_cannot_be_audited_is_refused(tmp_path):
    with pytest.raises(link_harvest.UsageError, match="no source files"):
        check(write_tree(tmp_path / "docs", {"README.md": "# Hello"}), audit=True)
    link_harvest.harvest(start=[str(ROOT / "examples/site")], run=tmp_path / "run.db", render="never").close()
    with pytest.raises(link_harvest.UsageError, match="This run lacks"):
        check(tmp_path / "run.db", audit=True)


def test_the_codes_that_google_supports():
    assert not any(map(code_fault, ["de", "de-ch", "zh-hans", "zh-hans-us", "x-default", "be"]))
    assert all(map(code_fault, ["", "en-uk", "en-eu", "es-419", "fil", "us", "en_us", "de-de-1996", "en-"]))


def test_pages_that_link_only_to_each_other_are_orphans(tmp_path):
    files = {
        "index.html": links("a.html"),
        "a.html": links("/"),
        "x.html": links("y.html", "/"),
        "y.html": links("x.html"),
    }
    files |= {
        "alone.html": links("behind.html"),
        "behind.html": links("further.html"),
        "further.html": links("behind.html"),
    }
    files |= {f"old/{n}.html": links(f"{(n + 1) % 9}.html") for n in range(9)}
    result = check(write_tree(tmp_path, files))
    assert found(result) == [f"orphan-page /{name}.html" for name in ("alone", "old/0", "x", "y")]
    assert finding(result, "orphan-page", "/old/0.html").page_count == 9
