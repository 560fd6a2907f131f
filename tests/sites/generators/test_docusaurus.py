"""Links lead where Docusaurus makes them lead."""

from support.sources import HEADINGS, assert_judged


def test_docusaurus_with_its_docs_beside_it():
    files = {
        "website/docusaurus.config.js": "module.exports = { baseUrl: '/p/', presets: [['classic', /** @type {X} */ ({\n"
        "docs: { path: '../docs', editUrl: ({docPath}) => `x/${docPath}` } })]],\n"
        "plugins: [['@docusaurus/plugin-content-docs', { id: 'api', path: 'api', routeBasePath: 'reference' }]] }",
        "website/static/img/a.png": "",
        "website/src/pages/index.js": "",
        "website/src/pages/about.md": "# About",
        "website/blog/2024-01-02-news.md": "# News",
        "website/api/calls.md": "# Calls",
        "docs/01-guide/02-install.mdx": "import Tabs from '@theme/Tabs'\n\n" + HEADINGS,
        "docs/01-guide/index.md": "# Guide",
        "docs/01-guide/renamed.md": "---\nid: other\n---\n",
        "docs/moved.md": "---\nslug: /elsewhere\n---\n",
    }
    assert_judged(
        files,
        "docs/01-guide/links.md",
        good=["./install#set-up--run", "02-install.mdx#own", "/docs/guide/install/", "/docs/guide", "other", "moved.md",
              "../elsewhere", "/about", "/blog/2024/01/02/news", "/reference/calls", "![x](/img/a.png)",
              "![x](@site/static/img/a.png)", "<Link to='/docs/guide/other'>x</Link>"],
        bad=["./instal", "./02-install", "./renamed", "../moved", "./moved.md", "./install#no", "/gone",
             "![x](/img/gone.png)", "<Card icon={<A b={{c: 1}} />} href={'/docs/gone'} />"],
        unjudged=["/", "/blog/tags/a", "/docs/category/guide", "<img src={require('./a.png')} />"],
        target="docs",
    )  # fmt: skip


def test_docusaurus_with_versions():
    files = {
        "docusaurus.config.ts": "export default { title: 'T' } satisfies Config",
        "versions.json": '["2.0", "1.0"]',
        "versioned_docs/version-2.0/two.md": "2",
        "versioned_docs/version-1.0/one.md": "1",
        "docs/next.md": "3",
    }
    assert_judged(files, "docs/a.md", good=["next", "/docs/two", "/docs/1.0/one"], bad=["two", "/docs/one"])
