"""Links lead where Hugo makes them lead."""

import pytest

from support.checking import check
from support.command import write_tree
from support.repositories import move, repository
from support.sources import HEADINGS, assert_judged


def test_hugo():
    files = {
        "config/_default/hugo.toml": 'contentDir = "pages"\n[permalinks]\nposts = "/:year/:slug/"',
        "pages/guide/install.md": "---\naliases: [/old/]\n---\n" + HEADINGS,
        "pages/guide/Mixed Case.md": "+++\ntitle = 'M'\n+++",
        "pages/guide/bundle/index.md": "---\nslug: other\n---",
        "pages/posts/first.md": "---\ntitle: First post\ndate: 2020-02-03\ntags: [Tea]\n---",
        "static/img/a.png": "",
    }
    assert_judged(
        files,
        "pages/guide/links.md",
        good=["../install/#set-up--run", "/guide/install#own", "/old/", "/guide/mixed-case/", "../other/",
              "/2020/first-post/", '{{< ref "install.md#usage-1" >}}', "{{% relref first %}}", "![x](/img/a.png)",
              "/guide/"],
        bad=["./instal", "./install", "install.md", "/posts/first/", "../bundle/", '{{< ref "gone" >}}',
             '{{< ref "install" >}}#no', "![x](/static/img/a.png)"],
        unjudged=["/tags/tea/", "/index.xml", "{{< param home >}}"],
    )  # fmt: skip


def test_hugo_figures():
    files = {"hugo.toml": "", "static/a.png": "", "assets/img/b.png": "", "content/post/c d.png": ""}
    good = ['src="/a.png" link="/post/"', "src=img/b.png", 'alt="src=x" src="c d.png#center"']
    bad = ['src="/gone.png"', "alt=`x` src=`a.png`", 'link="/gone/"', 'caption="By [me](/gone/)"']
    page, form = "content/post/index.md", "{{{{< figure {} >}}}}"
    assert_judged(files, page, good=good, bad=bad, form=form)
    assert_judged(
        {"layouts/shortcodes/figure.html": ""}, page, good=[*good, bad[1]], bad=[], unjudged=bad[:3:2], form=form
    )


def test_a_figure_has_its_own_line_and_is_fixed(tmp_path):
    text = '{{< figure\n  src="/A.png"\n>}}\n\n`{{< figure src="x" >}}` {{</* figure src="y" */>}}'
    write_tree(tmp_path, {"hugo.toml": "", "static/a.png": "", "content/a.md": text})
    assert [place.line for each in check(".").findings for place in each.occurrences] == [2]
    check(".", fix=True)
    assert (tmp_path / "content/a.md").read_text() == text.replace("/A.png", "/a.png")


def test_hugo_with_a_render_hook_and_two_languages():
    files = {
        "hugo.yaml": "languages: {en: {}, fr: {}}",
        "content/install.md": "# Install",
        "content/install.fr.md": "# Installer",
        "content/english.md": "# Only",
    }
    good = ["install.md#installer", "/fr/install/#installer", "/install/", "/english/"]
    assert_judged(files, "content/a.fr.md", good=good, bad=["install.md#install", "/fr/english/", "gone.md"])


def page(**matter):
    return "---\ntitle: A title\n" + "".join(f"{key}: {value}\n" for key, value in matter.items()) + "---\n"


def test_a_language_with_capitals_is_in_lower_case_in_urls():
    files = {
        "config/_default/hugo.toml": "",
        "config/_default/languages.en.toml": "weight = 1",
        "config/_default/languages.pt-BR.toml": 'contentDir = "pt"',
        "content/a.pt-BR.md": "",
        "pt/b.md": "",
    }
    assert_judged(files, "content/links.md", good=["/pt-br/a/", "/pt-br/b/"], bad=["/pt-BR/a/", "/a.pt-br/", "/b/"])


def test_a_directory_that_is_mounted_twice_fills_the_gaps_of_a_language():
    mounts = [("en", "en"), ("fr", "fr"), ("en", "fr")]
    config = "[languages.en]\n[languages.fr]\n" + "".join(
        f'[[module.mounts]]\nsource = "{source}"\ntarget = "content"\nlang = "{lang}"\n' for source, lang in mounts
    )
    files = {"hugo.toml": config, "en/a.md": "# English", "fr/a.md": "# French", "en/b.md": ""}
    good = ["/fr/a/#french", "/fr/b/", '{{< ref "b" >}}']
    assert_judged(files, "fr/links.md", good=good, bad=["/fr/a/#english", '<a href="/links/">x</a>'])


def test_resources_follow_their_bundle():
    files = {
        "hugo.toml": "",
        "content/a/index.md": page(slug="b"),
        "content/a/Photo.png": "",
        "content/a/part.md": "",
        "content/c/index.md": page(url="/d/e.html"),
        "content/c/img/f.png": "",
    }
    good, bad = ["![x](/b/Photo.png)", "![x](../d/e/img/f.png)"], ["![x](/a/Photo.png)", "/a/part/", "/c/img/f.png"]
    assert_judged(files, "content/links.md", good=good, bad=bad)


@pytest.mark.parametrize(
    ("config", "matter", "good", "bad"),
    [
        ("", {}, "/posts/whats-café/", "/posts/what's-café/"),
        ("removePathAccents = true", {}, "/posts/whats-cafe/", "/posts/whats-café/"),
        ("disablePathToLower = true", {}, "/posts/Whats-café/", "/posts/whats-café/"),
        ("[uglyURLs]\nposts = true", {"slug": "a"}, "/posts/a.html", "/posts/a/"),
        ("[uglyURLs]\nother = true", {"slug": "a"}, "/posts/a/", "/posts/a.html"),
        ("", {"url": "/by/:section/:title"}, "/by/posts/a-title/", "/by/posts/"),
        ("[[cascade]]\nurl = '/c/:slug/'\ntarget = {path = '/posts/**'}", {"slug": "a"}, "/c/a/", "/posts/a/"),
        ("[[cascade]]\nurl = '/c/:slug/'\ntarget = {path = '/other/**'}", {"slug": "a"}, "/posts/a/", "/c/a/"),
        (
            "[[permalinks]]\npattern = '/:year/:monthname/:title'\ntarget = {path = '/{posts,news}/*', kind = 'page'}",
            {"date": "2020-01-31T23:30:00-05:00"},
            "/2020/january/a-title/",
            "/2020/february/a-title/",
        ),
    ],
)
def test_the_url_of_a_page(config, matter, good, bad):
    files = {"hugo.toml": config, "content/posts/What's café.md": page(**matter)}
    assert_judged(files, "content/links.md", good=[good], bad=[bad])


def test_terms_are_where_the_permalinks_put_them():
    files = {"hugo.toml": "[permalinks.term]\ntags = '/t/:slug/'", "content/a.md": page(tags="[Web Dev]")}
    assert_judged(files, "content/b.md", good=[], bad=["/tags/web-dev/", "/t/other/"], unjudged=["/t/web-dev/"])


def test_a_name_gives_the_date_and_the_slug_if_the_settings_say_so():
    config = "frontmatter.date = [':filename', ':default']\npermalinks.posts = '/:year/:slug/'"
    files = {"hugo.toml": config, "content/posts/2020-01-02-first.md": page()}
    assert_judged(files, "content/a.md", good=["/2020/first/"], bad=["/2020/a-title/"])


def test_pages_that_only_the_build_can_place_are_not_judged():
    files = {
        "hugo.toml": "permalinks.posts = '/p/:sectionslugs/:title/'",
        "content/posts/a.md": page(),
        "content/books/_content.gotmpl": "",
    }
    assert_judged(files, "content/a.md", good=[], bad=["/p/any/other/"], unjudged=["/p/any/a-title", "/books/one/"])


@pytest.mark.parametrize(
    "matter",
    [
        {"draft": "true"},
        {"date": "2031-01-01"},
        {"publishDate": "2030-01-01T10:00:00+02:00"},
        {"expiryDate": "2029-12-31"},
        {"headless": "true"},
        {"build": "{render: link}"},
        {"_build": "{render: false}"},
        {"cascade": "{draft: true}"},
    ],
)
def test_a_link_to_a_page_that_is_not_published_is_an_error(matter, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1893456000")  # the start of 2030
    files = {
        "hugo.toml": "",
        "content/a/_index.md": page(**matter),
        "content/b.md": page(date="2029-12-31", expiryDate="2030-01-02"),
    }
    assert_judged(files, "content/links.md", good=["/b/"], bad=["/a/", '{{< ref "a" >}}'])


def test_the_links_of_a_page_that_is_only_included_have_no_known_start():
    files = {"hugo.toml": "", "content/a/index.md": ""}
    assert_judged(files, "content/a/part.md", good=["/a/"], bad=["/gone/"], unjudged=["../b/", "#there"])


def test_a_name_alone_finds_only_a_page_that_no_other_shares_it_with():
    files = {"hugo.toml": "", "content/a/x.md": "", "content/b/x.md": "", "content/a/what's-new.md": ""}
    files |= {"content/a/y.md": "", "content/b/y.md": page(draft="true")}
    assert_judged(files, "content/c.md", good=["y", "what's-new.md"], bad=["x"], form='[x]({{{{< ref "{}" >}}}})')


def test_the_literal_links_of_any_shortcode():
    files = {
        "hugo.toml": "",
        "content/a.md": "## There",
        "static/a.png": "",
        "layouts/_shortcodes/card.html": '<a href="{{ .Get "link" | relURL }}">',
        "layouts/_shortcodes/issue.html": '<a href="https://code.example/{{ .Get "link" }}">',
    }
    good = ['card link="/a/#there" image="a.png"', 'card title="link=`no`" link="../a/"', 'issue link="12"']
    bad = ['card title="A" link="/gone/"', 'card link="../a/#no"', "card src=`/gone.png`"]
    assert_judged(files, "content/b.md", good=good, bad=bad, form="{{{{< {} >}}}}")
    hidden = ['<!-- {{< card link="/gone/" >}} -->', '`{{< card link="/gone/" >}}`', '{{</* card link="/gone/" */>}}']
    assert_judged(files, "content/b.md", good=hidden, bad=[], form="{}")


def test_an_id_that_a_template_has_is_on_the_page():
    files = {"hugo.toml": "", "content/_index.md": "", "layouts/home.html": '<div id="prices">'}
    assert_judged(files, "content/a.md", good=["/#prices"], bad=["/#other"])


def test_menus_and_shortcodes_follow_a_move(tmp_path):
    menus = '[[main]]\npageRef = "/{0}"\n[[main]]\nurl = "/{0}/#part"\n[[main]]\nurl = "#"\n'
    files = {
        "config/_default/hugo.toml": 'baseURL = "https://docs.example/p/"',
        "config/_default/menus.toml": menus.format("setup"),
        "content/setup.md": HEADINGS,
        "content/a.md": '{{< card link="/p/setup/" >}}',
    }
    (tmp_path / ".git/HEAD").unlink()
    repository(tmp_path, files)
    assert check(".").ok
    move(tmp_path, "content/setup.md", "content/guide/start.md")
    assert check(".", fix=True).ok
    assert (tmp_path / "config/_default/menus.toml").read_text() == menus.format("guide/start")
    assert (tmp_path / "content/a.md").read_text() == '{{< card link="/p/guide/start/" >}}'


def test_a_languages_menu_needs_that_languages_page(tmp_path):
    config = "languages:\n  en: {menus: {main: [{pageRef: /a}]}}\n  fr:\n    menus: {main: [{pageRef: /b}]}"
    write_tree(tmp_path, {"hugo.yaml": config, "content/a.md": "", "content/b.md": ""})
    assert [place.line for each in check(".").findings for place in each.occurrences] == [4]


def test_a_link_that_a_move_turns_to_a_section_with_no_file_is_fixed(tmp_path):
    (tmp_path / ".git/HEAD").unlink()
    repository(tmp_path, {"hugo.toml": "", "content/_index.md": "# Home", "content/a.md": HEADINGS + "[Start](../)"})
    move(tmp_path, "content/a.md", "content/new/a.md")
    check(".", fix=True)
    assert (tmp_path / "content/new/a.md").read_text().endswith("[Start](../../)")


def test_html_with_front_matter_is_a_page_like_any_other():
    files = {"hugo.toml": "", "static/a.png": "", "content/_index.html": page() + '<img src="a.png" alt="A">'}
    assert_judged(files, "content/a.md", good=["/"], bad=[])


def test_netlify_serves_a_file_at_its_name_with_a_slash():
    files = {"hugo.toml": "uglyURLs = true", "netlify.toml": "", "content/a.md": ""}
    assert_judged(files, "content/b.md", good=["/a/"], bad=["/c/"])


@pytest.mark.parametrize(
    "text", ['\n+++\naliases = ["/old/"]\n+++', '+++ aliases = ["/old/"]\n+++', "\n---\nurl: /old/\n---"]
)
def test_front_matter_need_not_start_exactly(text):
    assert_judged({"hugo.toml": "", "content/b.md": text}, "content/a.md", good=["/old/"], bad=["/older/"])


@pytest.mark.parametrize("source", ["shared/x.md", "content/.common/x.md"])
def test_a_single_file_is_mounted(source):
    mounts = [("content", "content"), (source, "content/one/x.md"), (source, "content/two/y.md")]
    config = "".join(f'[[module.mounts]]\nsource = "{start}"\ntarget = "{end}"\n' for start, end in mounts)
    files = {"hugo.toml": config, source: HEADINGS}
    assert_judged(files, "content/a.md", good=["/one/x/", "/two/y/#usage"], bad=["/two/x/", "/one/x/#no"])


def test_a_layout_may_join_several_files():
    layout = '{{ .Content }}{{ readFile "content/part.md" | markdownify }}'
    files = {"hugo.toml": 'baseURL = "https://a.test"', "layouts/single.html": layout, "content/part.md": "# Part"}
    assert_judged(files, "content/toc.md", good=["#part", "https://a.test/toc/#part"], bad=["#no"])


def test_a_name_with_a_dot_is_not_looked_for_everywhere():
    files = {"hugo.toml": "[languages.en]\n[languages.fr]", "content/deep/Read.Me.md": "A"}
    good = ['{{< ref "Read.Me.md" >}}', '{{< ref "Read.Me.fr" >}}']
    assert_judged(files, "content/a.md", good=good, bad=['{{< ref "Read.Me" >}}'])


def test_a_theme_adds_nothing_to_the_sites_own_pictures():
    files = {"hugo.toml": 'theme = "elsewhere"', **{f"static/shots/{name}.png": "" for name in "abc"}}
    assert_judged(files, "content/a.md", good=[], bad=["![x](/shots/d.png)"], unjudged=["![x](/img/logo.png)"])
