"""What a page, its headers and robots.txt tell search engines."""

import pytest

import link_harvest
from link_harvest.audit.indexing import Indexability, header_facts
from link_harvest.model.documents import ParseOptions
from link_harvest.page.reader import read_document
from link_harvest.store.database import Database
from link_harvest.store.reader import RunReader
from link_harvest.text.search_headers import directives_of
from support.command import write_tree


@pytest.mark.parametrize(
    ("value", "moment"),
    [
        ("unavailable_after: 2020-09-21", "2020-09-21T00:00"),
        ("noarchive, unavailable_after: 2020-09-21T12:00:00+02:00, nosnippet", "2020-09-21T10:00"),
        ("unavailable_after: 25 Jun 2010 15:00:00 PST", "2010-06-25T23:00"),
        ("googlebot: unavailable_after: Friday, 25-Jun-10 15:00:00 GMT", "2010-06-25T15:00"),
        ("UNAVAILABLE_AFTER:25 Jun 2010", "2010-06-25T00:00"),
        ("otherbot: unavailable_after: 2020-09-21", ""),
        ("unavailable_after: soon", ""),
    ],
)
def test_the_date_of_unavailable_after(value, moment):
    assert (directives_of([value]).unavailable_after or "")[:16] == moment


def test_canonicals_and_languages_come_from_the_head_and_the_link_header():
    html = (
        "<link rel=canonical href=/a><link rel=alternate hreflang=DE href=/de>"
        "<body><link rel=canonical href=/body><link rel=alternate hreflang=it href=/it>"
    )
    header = (
        '</x,y>; title="a, <b>"; REL="Canonical", </fr>;rel=alternate;hreflang=fr, </z>; rel=canonical; anchor="/q"'
    )
    page = read_document(html, ParseOptions(url="https://a.example/", link_header=header, profile=True))
    assert page.facts.canonical_url == "https://a.example/a"
    assert page.profile.canonicals == ("https://a.example/a", "https://a.example/x,y")
    assert page.profile.alternates == (("de", "https://a.example/de"), ("fr", "https://a.example/fr"))


HEADERS = """
# Drafts
/drafts/*
  X-Robots-Tag: noindex
/drafts/ready
  ! X-Robots-Tag
/*.pdf
  x-robots-tag: none
/copy.html
  Link: </>; rel="canonical"
https://:project.pages.dev/*
  X-Robots-Tag: noindex
https://preview.example/*
  X-Robots-Tag: noindex
"""


def test_why_each_url_of_a_folder_is_not_indexable(tmp_path):
    files = {
        "index.html": "<a href=a.pdf>PDF</a><link rel=canonical href=/copy.html>",
        "a.pdf": "%PDF-1.4",
        "drafts/a.html": "A",
        "drafts/ready.html": "Ready",
        "copy.html": "Copy",
        "past.html": "<meta name=robots content='unavailable_after: 2001-01-01'>",
        "future.html": "<meta name=robots content='unavailable_after: 2999-01-01'>",
        "google.html": "Only Google may",
        "others.html": "Only others may",
        "robots.txt": "User-agent: *\nDisallow: /google\n\nUser-agent: Googlebot\nDisallow: /others",
        "_headers": HEADERS,
    }
    link_harvest.check(write_tree(tmp_path / "site", files), site_url="https://a.example/", run=tmp_path / "run.db")
    run = RunReader(Database.for_reading(tmp_path / "run.db"))
    index = Indexability(run)
    facts = {page.url: page.facts for page in run.documents()}
    facts["https://a.example/a.pdf"] = header_facts(index.target("https://a.example/a.pdf").outcome)
    reasons = {url.removeprefix("https://a.example"): index.why_not(url, each) for url, each in facts.items()}
    run.close()
    assert {path: reason for path, reason in reasons.items() if reason} == {
        "/a.pdf": "noindex",
        "/drafts/a.html": "noindex",
        "/copy.html": "canonical",
        "/past.html": "unavailable-after",
        "/others.html": "robots-txt",
    }
