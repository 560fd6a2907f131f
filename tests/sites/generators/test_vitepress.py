"""Links lead where VitePress makes them lead."""

from support.checking import check, finding, path_of
from support.sources import HEADINGS, assert_judged


def test_vitepress():
    files = {
        "docs/.vitepress/config.mts": "// srcDir: 'no'\nconst base = '/p/'\nexport default defineConfig({ base,\n"
        "srcDir: `./src`, rewrites: { 'en/:rest*': ':rest*' }, themeConfig: { sidebar: { base: '/no/' } } })",
        "docs/src/en/index.md": "# Home",
        "docs/src/en/guide/install.md": HEADINGS,
        "docs/src/en/guide/a.png": "",
        "docs/src/packages/[name].md": "# Package",
        "docs/src/public/b.png": "",
    }
    assert_judged(
        files,
        "docs/src/en/guide/links.md",
        good=["./install#set-up-run", "install.md#_2-ways", "/guide/install.html#usage-1", "/", "../", "![x](a.png)",
              "![x](/b.png)", '<Card href="./install" />'],
        bad=["./instal", "./Install", "/en/guide/install", "./install/", "./install#2-ways", "![x](/a.png)",
             '<Card title="x" href="./gone" />'],
        unjudged=["/packages/any"],
    )  # fmt: skip
    assert path_of(finding(check("docs"), "broken", "instal").suggestion) == "/docs/src/en/guide/install.md"
