"""Links lead where Jekyll makes them lead."""

import pytest

from support.checking import check, printed
from support.command import write_tree
from support.repositories import move, repository
from support.sources import HEADINGS, assert_judged


def test_jekyll():
    files = {
        "_config.yml": "baseurl: /p\npermalink: pretty\nrepo: https://code.example/r\n"
        "collections:\n  docs: {output: true, permalink: '/manual/:path/'}",
        "index.html": "---\nlayout: home\n---\n<a href=\"{{ '/about/' | relative_url }}\">About</a>",
        "about.md": "---\nredirect_from: /team/\n---\n" + HEADINGS,
        "_docs/install.md": "---\ntitle: I\n---",
        "_posts/2020-02-03-first.md": "---\ncategories: News\n---",
        "assets/a.png": "",
    }
    assert_judged(
        files,
        "_docs/links.md",
        good=["../install/", "/p/about/#set-up--run", "{{ site.baseurl }}/team/",
              "{{ '/news/2020/02/03/first/' | relative_url }}",
              "{% link about.md %}#own", "{{ site.baseurl }}{% post_url 2020-02-03-first %}", "../about.md",
              "![x]({{ site.baseurl }}/assets/a.png)", "{{ site.repo }}/issues"],
        bad=["../instal/", "/p/about.html", "{% link gone.md %}", "{% post_url 2020-02-04-first %}",
             "{{ '/docs/install/' | relative_url }}", "/p/about/#no"],
        unjudged=["{{ page.next.url }}"],
        exclude_path=["index.html"],
    )  # fmt: skip
    assert "site.invalid/%7B" not in printed(check("."), "text")


def page(**matter):
    return "---\ntitle: A title\n" + "".join(f"{key}: {value}\n" for key, value in matter.items()) + "---\n"


@pytest.mark.parametrize(
    ("config", "name", "matter", "good", "bad"),
    [
        ("", "2020-1-2-x", {}, "/2020/01/02/x.html", "/2020/1/2/x.html"),
        ("permalink: none", "2020-01-02-x", {"categories": "[Web Dev]"}, "/web%20dev/x.html", "/web/dev/x.html"),
        ("permalink: none", "2020-01-02-x", {"categories": "Web Dev"}, "/web/dev/x.html", "/web%20dev/x.html"),
        ("permalink: /:i_month/:slug/", "2020-01-02-It's on", {}, "/1/it-s-on/", "/1/It's-on/"),
        ("timezone: UTC", "2020-01-02-x", {"date": "2020-01-02 23:30 -0500"}, "/2020/01/03/x", "/2020/01/02/x"),
        (
            "defaults: [{scope: {path: '_posts/*-x.md'}, values: {permalink: '/:title/'}}]",
            "2020-01-02-x",
            {},
            "/x/",
            "/2020/01/02/x.html",
        ),
    ],
)
def test_the_url_of_a_post(config, name, matter, good, bad):
    assert_judged({"_config.yml": config, f"_posts/{name}.md": page(**matter)}, "a.md", good=[good], bad=[bad])


def test_a_day_that_depends_on_the_builders_zone_is_not_judged():
    files = {"_config.yml": "", "_posts/2020-01-02-x.md": page(date="2020-01-02 23:30:00 -0500")}
    assert_judged(files, "a.md", good=["/2020/01/03/x.html"], bad=["/2020/01/04/x"], unjudged=["/2020/01/02/x"])


def test_a_link_to_a_page_that_is_not_published_is_an_error():
    files = {
        "_config.yml": "exclude: [private, '*.tmp.md']\ncollections: {parts: {}, docs: {output: true}}",
        "_posts/2999-01-01-x.md": page(),
        "_docs/a.png": "",
        **dict.fromkeys(("_parts/a.md", "_docs/a.md", "private/a.md", "a.tmp.md", "_drafts/a.md"), page()),
        "hidden.md": page(published="false"),
    }
    bad = ["/2999/01/01/x.html", "/parts/a.html", "/private/a.html", "private/a.md", "a.tmp.md", "hidden.md"]
    bad += ["/hidden.html", "{% link private/a.md %}", "{% post_url 2999-01-01-x %}"]
    assert_judged(files, "a.md", good=["/docs/a.html", "![x](/docs/a.png)"], bad=bad)


def test_a_files_name_leads_nowhere_in_a_build_without_github_pages(tmp_path):
    write_tree(tmp_path, {"_config.yml": "", "Gemfile": 'gem "jekyll"', "a.md": page() + "[b](b.md)", "b.md": page()})
    assert check(".").ok
    write_tree(tmp_path, {".gitlab-ci.yml": "pages: {script: bundle exec jekyll build}"})
    assert not check(".").ok


def test_a_plugin_that_makes_pages_leaves_a_missing_one_unjudged():
    files = {"_config.yml": "", "_plugins/people.rb": "site.pages << page"}
    assert_judged(files, "a.md", good=["/a.html"], bad=["![x](/gone.png)"], unjudged=["/people/ann/"])


def test_includes():
    files = {
        "_config.yml": "",
        "_includes/note.md": "## Noted",
        "_includes/card.html": '<a href="{{ include.url }}">Card</a>',
        "guide/_near.md": "## Near",
    }
    good = ["{% include note.md %}", "{% include_relative _near.md %}", "[x](#noted)", "[x](#near)"]
    good += ['{% include card.html url="/guide/a.html" %}', "{% raw %}{% include gone.md %}{% endraw %}"]
    bad = ["[x](#no)", '{% include card.html url="/gone/" %}']
    assert_judged(files, "guide/a.md", good=good, bad=bad, form="{}")
    bad = ["{% include gone.md %}", "{% include_relative ../guide/_near.md %}"]
    assert_judged(files, "guide/a.md", good=[], bad=bad, form="{}")


def test_an_included_template_may_compute_ids():
    files = {"_config.yml": "", "_includes/part.html": '<p id="part-{{ include.n }}">'}
    good, unjudged = ["{% include part.html n=1 %}"], ["[x](#part-1)"]
    assert_judged(files, "a.md", good=good, bad=[], unjudged=unjudged, form="{}")


def test_the_sites_own_url():
    files = {"_config.yml": "url: https://docs.example\nbaseurl: /p", "guide/a.md": page()}
    good, bad = ["https://docs.example/p/guide/a.html"], ["https://docs.example/p/guide/gone.html"]
    assert_judged(files, "a.md", good=good, bad=bad)


def test_a_menu_whose_entries_mostly_lead_nowhere_has_a_prefix_of_the_themes(tmp_path):
    write_tree(tmp_path, {"_config.yml": "", "_data/nav.yml": "- url: /a.html\n- url: /b.html", "docs/a.md": page()})
    result = check(".")
    assert (result.ok, result.coverage.unjudged) == (True, 2)


def test_menus_and_tags_follow_a_move(tmp_path):
    def files(name):
        return {
            "_config.yml": f"baseurl: /p\nheader_pages: [{name}.md]",
            "_data/navigation.yml": f"main:\n  - url: /{name}.html\n  - url: /a.html\n",
            "a.md": page() + f"[x]({{% link {name}.md %}}) [y]({{{{ '/{name}.html' | relative_url }}}})",
        }

    (tmp_path / ".git/HEAD").unlink()
    repository(tmp_path, {**files("old"), "old.md": page() + HEADINGS})
    move(tmp_path, "old.md", "guide/new.md")
    assert check(".", fix=True).ok
    assert {name: (tmp_path / name).read_text() for name in files("")} == files("guide/new")


def test_a_tag_gets_a_files_name_as_it_is(tmp_path):
    (tmp_path / ".git/HEAD").unlink()
    repository(tmp_path, {"_config.yml": "", "a.md": "[x]({% link old.md %})", "old.md": HEADINGS})
    move(tmp_path, "old.md", "le café.md")
    assert check(".", fix=True).ok
    assert (tmp_path / "a.md").read_text() == "[x]({% link le café.md %})"


def test_a_layout_is_no_page_and_has_only_its_links_to_other_hosts():
    layout = '<a href="{{ page.url }}">A</a> <a href="#top-of-page">B</a> <a href="https://other.example/">C</a>'
    files = {"_config.yml": "", "_layouts/default.html": layout, "index.html": "<p>Copied as it is"}
    assert_judged(files, "a.md", good=["/"], bad=["/gone/"])
    assert check(".").coverage.unchecked == 1


def test_a_page_without_liquid_includes_nothing(tmp_path):
    write_tree(tmp_path, {"_config.yml": "", "a.md": page(render_with_liquid="false") + "{% include gone.md %}"})
    assert check(".").ok


def test_a_page_that_a_template_links_to_is_not_taken_as_included(tmp_path):
    card = '{% include card.html url="/b.html" %} {% include card.html url="b" %}'
    files = {"_config.yml": "", "_includes/card.html": "", "a.md": card, "b.md": HEADINGS + "[x](a.html)"}
    (tmp_path / ".git/HEAD").unlink()
    repository(tmp_path, files)
    move(tmp_path, "b.md", "guide/b.md")
    assert check(".", fix=True).ok
    assert (tmp_path / "guide/b.md").read_text().endswith("[x](../a.html)")


def test_markdown_in_html(tmp_path):
    text = '---\n---\n<details>\n<div markdown="1">\n    * [a](/gone)\n</div>\n<div>\n[b](/plain)\n</div>\n</details>\n'
    write_tree(tmp_path, {"_config.yml": "", "a.md": text})
    [finding] = check(".").findings
    assert [(place.line, place.raw_href) for place in finding.occurrences] == [(5, "/gone")]


def test_a_post_with_a_day_of_its_own_needs_its_directory():
    files = {"_config.yml": "", "_posts/old/2020-05-06-late.md": "---\ndate: 2020-05-07\n---"}
    assert_judged(files, "a.md", good=["{% post_url old/2020-05-06-late %}"], bad=["{% post_url 2020-05-06-late %}"])
