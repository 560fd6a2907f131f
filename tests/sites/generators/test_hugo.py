"""Links lead where Hugo makes them lead."""

from support.checking import check
from support.command import write_tree
from support.sources import HEADINGS, assert_judged


def test_hugo():
    files = {
        "config/_default/hugo.toml": 'contentDir = "pages"\n[permalinks]\nposts = "/:year/:slug/"',
        "pages/guide/install.md": "---\naliases: [/old/]\n---\n" + HEADINGS,
        "pages/guide/Mixed Case.md": "+++\ntitle = 'M'\n+++",
        "pages/guide/bundle/index.md": "---\nslug: other\n---",
        "pages/posts/first.md": "---\ntitle: First post\ndate: 2020-02-03\n---",
        "static/img/a.png": "",
    }
    assert_judged(
        files,
        "pages/guide/links.md",
        good=["../install/#set-up--run", "/guide/install#own", "/old/", "/guide/mixed-case/", "../other/",
              "/2020/first-post/", '{{< ref "install.md#usage-1" >}}', "{{% relref first %}}", "![x](/img/a.png)"],
        bad=["./instal", "./install", "install.md", "/posts/first/", "../bundle/", '{{< ref "gone" >}}',
             '{{< ref "install" >}}#no', "![x](/static/img/a.png)"],
        unjudged=["/guide/", "/tags/tea/", "/index.xml", "{{< param home >}}"],
    )  # fmt: skip


def test_hugo_figures():
    files = {"hugo.toml": "", "static/a.png": "", "assets/img/b.png": "", "content/post/c d.png": ""}
    good = ['src="/a.png" link="/post/"', "src=img/b.png", 'alt="src=x" src="c d.png#center"']
    bad = ['src="/gone.png"', "alt=`x` src=`a.png`", 'link="/gone/"', 'caption="By [me](/gone/)"']
    page, form = "content/post/index.md", "{{{{< figure {} >}}}}"
    assert_judged(files, page, good=good, bad=bad, form=form)
    assert_judged({"layouts/shortcodes/figure.html": ""}, page, good=good, bad=[], unjudged=bad[:3], form=form)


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
