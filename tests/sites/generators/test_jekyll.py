"""Links lead where Jekyll makes them lead."""

from support.checking import check, printed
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
