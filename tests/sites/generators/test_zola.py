"""Links lead where Zola makes them lead."""

import shutil

import pytest

from support.checking import check, found
from support.repositories import move, repository
from support.sources import HEADINGS, assert_judged

CONFIG = 'base_url = "https://docs.example"\n'


def page(matter=""):
    return f'+++\ntitle = "A title"\n{matter}\n+++\n'


def test_zola():
    files = {
        "config.toml": CONFIG,
        "content/Guide/_index.md": page(),
        "content/Guide/Mixed Case.md": page('aliases = ["/old/", "older.html"]') + HEADINGS,
        "content/loose/a.md": page(),
        "static/a.png": "",
    }
    assert_judged(
        files,
        "content/Guide/links.md",
        good=["@/Guide/Mixed%20Case.md#set-up-run", "@/Guide/_index.md", "../mixed-case/#own", "/Guide/", "/old/",
              "/older.html", "/loose/a/", "![x](/a.png)", "https://docs.example/Guide/mixed-case/",
              '{{ get_url(path="@/loose/a.md") }}'],
        bad=["@/gone.md", "@/loose/a", "@/Guide/_index.md#no", "Mixed%20Case.md", "mixed-case/", "/guide/", "/loose/",
             '<a href="@/loose/a.md">x</a>', "https://docs.example/Guide/gone/", '{{ get_url(path="gone.png") }}'],
        unjudged=["/atom.xml", "/style.css"],
    )  # fmt: skip


@pytest.mark.parametrize(
    ("config", "name", "matter", "good", "bad"),
    [
        ("", "2020-01-02-What's café", "", "/what-s-cafe/", "/2020-01-02-what-s-cafe/"),
        ("slugify.paths_keep_dates = true", "2020-01-02_a", "", "/2020-01-02-a/", "/a/"),
        ('slugify.paths = "safe"', "Le café", "", "/Le%20café/", "/le-cafe/"),
        ("", "a", 'slug = "Other Name"', "/other-name/", "/a/"),
        ("", "a", 'path = "Own/Place"', "/Own/Place/", "/own/place/"),
        ("[languages.fr]", "a.fr", "", "/fr/a/", "/a/"),
    ],
)
def test_the_url_of_a_page(config, name, matter, good, bad):
    files = {"config.toml": CONFIG + config, f"content/{name}.md": page(matter)}
    assert_judged(files, "content/links.md", good=[good], bad=[bad])


def test_a_slug_that_needs_transliteration_leaves_only_its_directory_in_doubt():
    files = {"config.toml": CONFIG, "content/b.md": page()}
    good, bad = ["../../b/", "@/guide/日本語.md"], ["../../gone/", "/guide/a/b/"]
    assert_judged(files, "content/guide/日本語.md", good=good, bad=bad, unjudged=["/guide/ri-ben-yu/"])


def test_assets_follow_their_page():
    files = {"config.toml": CONFIG, "content/2020-01-02-Trip/img/a.png": "", "content/loose/a.png": ""}
    good, bad = ["![x](img/a.png)", "/trip/img/a.png"], ["/2020-01-02-Trip/img/a.png", "![x](/loose/a.png)"]
    assert_judged(files, "content/2020-01-02-Trip/index.md", good=good, bad=bad)


def test_a_link_to_a_page_that_is_not_published_is_an_error():
    files = {
        "config.toml": CONFIG + 'ignored_content = ["*.{tmp,old}.md"]',
        "content/a.md": page("draft = true"),
        "content/b/_index.md": page("draft = true"),
        "content/c/_index.md": page("render = false"),
        **dict.fromkeys(("content/b/a.md", "content/c/a.md", "content/d.old.md"), page()),
    }
    bad = ["@/a.md", "/a/", "@/b/a.md", "@/c/_index.md", "/c/", "@/d.old.md"]
    assert_judged(files, "content/links.md", good=["@/c/a.md"], bad=bad)


def test_terms_and_further_pages_of_a_list():
    files = {"config.toml": CONFIG, "content/blog/_index.md": page("paginate_by = 2")}
    files["content/blog/a.md"] = page('taxonomies.tags = ["Web Dev"]')
    unjudged = ["/tags/", "/tags/web-dev/", "/blog/page/2/"]
    assert_judged(files, "content/links.md", good=[], bad=["/tags/other/", "/page/2/"], unjudged=unjudged)


def test_menus_and_shortcodes_follow_a_move(tmp_path):
    def files(name):
        menu = f'[{{ url = "@/{name}.md" }}, {{ url = "$BASE_URL/{name}/" }}, {{ url = "/a/" }}]'
        return {
            "config.toml": f"{CONFIG}[extra]\nmenu = {menu}",
            "content/a.md": page() + f'[x](@/{name}.md#usage) {{{{ card(title="T", link="/{name}/") }}}}',
        }

    (tmp_path / ".git/HEAD").unlink()
    repository(tmp_path, {**files("old"), "content/old.md": page() + HEADINGS})
    move(tmp_path, "content/old.md", "content/guide/new.md")
    assert check(".", fix=True).ok
    assert {name: (tmp_path / name).read_text() for name in files("")} == files("guide/new")


def test_a_dead_link_below_a_slug_that_is_not_known(tmp_path):
    shutil.rmtree(".git")
    repository(tmp_path, {"config.toml": 'base_url = "https://a.test"', "content/日本語.md": "+++\n+++\n[a](x/y/)"})
    assert found(check(".")) == ["broken /content/_/x/y"]
