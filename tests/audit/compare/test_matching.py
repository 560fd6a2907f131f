"""Finding a lost page by its slug, title and text."""

import random

import pytest

from link_harvest.audit.compare import similarity
from link_harvest.audit.compare.similarity import Corpus, TextSample, TextSimilarity
from link_harvest.page.sketch import hashes_of, sketch_of, words_of
from support.moving import (
    by_path,
    compare_builds,
    essay,
    listing,
    post,
    suggested,
    verdicts,
)


def new(title, paragraphs=None):
    return post(title, paragraphs, theme="New")


def edited(paragraphs):
    return [" ".join(["changed" if at == 9 else word for at, word in enumerate(each.split())]) for each in paragraphs]


def test_a_page_is_found_by_its_text_alone_whatever_the_templates(tmp_path):
    old = {f"/{name}/": post(name) for name in ("same", "edited", "quoted", "merged", "host")}
    result = compare_builds(
        tmp_path,
        old,
        {
            "/1/": new("same"),
            "/2/": new("Two", edited(essay("edited"))),
            "/3/": new("Three", essay("quoted")[:1] + essay("Three")),
            "/host/": new("host", essay("host") + essay("merged")),
            "/everything/": new("All", [each for name in ("same", "edited", "All") for each in essay(name)]),
        },
    )
    assert suggested(result) == {"/same/": "/1/", "/edited/": "/2/", "/merged/": "/host/"}
    assert by_path(result)["/same/"].suggestion.score > 0.95


def test_a_rewritten_page_needs_both_its_slug_and_its_title(tmp_path):
    old = {f"/2020/{name}.html": post(name) for name in ("both", "title", "slug")}
    rewritten = {"/p/both/": "both", "/p/other/": "title", "/p/slug/": "Another"}
    result = compare_builds(tmp_path, old, {path: new(title, essay(path)) for path, title in rewritten.items()})
    assert suggested(result) == {"/2020/both.html": "/p/both/"}


def test_a_deleted_page_is_not_sent_to_its_look_alike(tmp_path):
    def product(name, theme):
        return post(name, essay("terms", 12) + essay(name, 1, 12), theme=theme)

    old = {"/a/": product("Amp", "Old"), "/b/": product("Bass", "Old")}
    assert suggested(compare_builds(tmp_path, old, {"/shop/2/": product("Bass", "New")})) == {"/b/": "/shop/2/"}


def test_versions_with_one_text_go_each_to_its_own(tmp_path):
    versions = ("v1", "v2", "v3")
    old = {f"/{version}/setup/": post("Setup") for version in versions}
    result = compare_builds(tmp_path, old, {f"/docs/{version}/setup/": new("Setup") for version in versions})
    assert suggested(result) == {path: "/docs" + path for path in old}


def test_a_listing_is_matched_by_its_name_and_never_by_its_teasers(tmp_path):
    was, now = ({f"{folder}/{name}/": name for name in ("one", "two")} for folder in ("", "/posts"))
    old = {path: post(name) for path, name in was.items()}
    old |= {path: listing(path, was) for path in ("/category/sql/", "/tag/sql/", "/tag/gone/", "/2021/05/", "/all/")}
    old |= {f"/category/sql/page/{number}/": listing("/category/sql/", was) + str(number) for number in (2, 3)}
    old["/tag/one/"] = listing("Tag: one", {"/one/": "one"})
    built = {path: new(name) for path, name in now.items()}
    for path in ("/categories/sql/", "/categories/sql/page/2/", "/tags/sql/", "/tags/new/", "/archive/2021/5/", "/x/"):
        built[path] = listing(path, now, theme="New")
    assert suggested(compare_builds(tmp_path, old, built)) == {
        "/one/": "/posts/one/",
        "/two/": "/posts/two/",
        "/category/sql/": "/categories/sql/",
        "/category/sql/page/2/": "/categories/sql/page/2/",
        "/category/sql/page/3/": "/categories/sql/",
        "/tag/sql/": "/tags/sql/",
        "/2021/05/": "/archive/2021/5/",
    }


def test_a_deleted_post_is_not_sent_to_a_listing_that_still_shows_it(tmp_path):
    teasers = listing("Latest", {"/about/": "gone", "/press/": "press"}, theme="New")
    assert suggested(compare_builds(tmp_path, {"/gone/": post("gone")}, {"/latest/": teasers})) == {}


def sample(text):
    return TextSample(hashes_of(sketch_of(words_of(text))))


def test_a_sketch_ignores_case_and_typesetting_in_any_script():
    assert sample('It\'s "one" -- two... three') == sample("IT’S “One” – two… three")
    japanese = "吾輩は猫である。名前はまだ無い。どこで生れたかとんと見当がつかぬ。"
    assert 0.7 < similarity.raw_overlap(sample(japanese), sample(japanese.replace("猫", "犬"))).kept_share < 1


def test_a_sample_of_a_long_text_tells_the_share_that_was_kept():
    rng = random.Random(1)
    for _ in range(10):
        words, share = [f"w{rng.randrange(9999)}" for _ in range(rng.randrange(600, 6000))], rng.random()
        before, after = sample(" ".join(words)), sample(" ".join(words[: int(len(words) * share)]))
        assert abs(similarity.raw_overlap(before, after).kept_share - share) < 0.08


def test_a_large_site_is_searched_through_a_small_index(monkeypatch):
    monkeypatch.setattr(similarity, "_INDEX_ENTRIES", 0)
    rng = random.Random(3)
    template = rng.sample(range(2**32), 60)
    own = {page: rng.sample(range(2**32), 60) for page in range(1500)}
    read = []

    def corpus(pages, edits):
        return Corpus(pages, lambda page: read.append(page) or TextSample(tuple(sorted(template + own[page][edits:]))))

    texts = TextSimilarity(corpus(list(own), 0), corpus([page for page in own if page % 10], 15))
    assert [texts.candidates(page)[0] for page in own if page % 10] == [page for page in own if page % 10]
    assert len(read) < 4 * len(own)


@pytest.mark.parametrize("count", [5, 20])
def test_posts_that_were_merged_get_their_guide(tmp_path, count):
    names = [f"tip{n}" for n in range(count)]
    guide = post("The guide", [text for name in names for text in essay(name)[:4]], theme="New")
    old = {f"/{name}/": post(name) for name in (*names, "deleted", "moved")}
    whole = post("Everything", essay("moved") + essay("more", 30), theme="New")
    new = {"/guide/": guide, "/arrived/": post("Arrived", essay("moved"), theme="New"), "/print/": whole}
    assert suggested(compare_builds(tmp_path, old, new)) == {f"/{name}/": "/guide/" for name in names} | {
        "/moved/": "/arrived/"
    }


def test_a_page_that_was_emptied_is_not_its_own_replacement(tmp_path):
    new = {"/tides.html": post("Tides", [], theme="New"), "/_redirects": "/tides/ /tides.html 301"}
    result = compare_builds(tmp_path, {"/tides/": post("Tides")}, new)
    assert (verdicts(result)["/tides/"], suggested(result)) == ("soft-404", {})
