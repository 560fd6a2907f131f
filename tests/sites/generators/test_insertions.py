"""What a build inserts leaves a page's anchors judged, unless it may bring ids."""

import pytest

from support.sources import assert_judged


@pytest.mark.parametrize(
    ("tag", "source", "may_add_ids"),
    [
        ("<Banner />", "export default () => <p>Hello</p>", False),
        ("<Banner />", "export default () => <h2>Hello</h2>", True),
        ("<Video />", "", False),
        ("<ApiReference />", "", True),
    ],
)
def test_a_component_is_known_by_its_source_or_else_by_its_name(tag, source, may_add_ids):
    files = {
        "docusaurus.config.js": "export default {}",
        "src/Banner/index.jsx": source,
        "docs/b.mdx": f"## B\n\n{tag}",
    }
    bad, unjudged = ([], ["b.mdx#no"]) if may_add_ids else (["b.mdx#no"], [])
    assert_judged(files, "docs/a.mdx", good=["b.mdx#b"], bad=bad, unjudged=unjudged)


def test_a_tab_may_get_an_id_from_its_title():
    files = {
        "mkdocs.yml": "markdown_extensions: [pymdownx.blocks.tab: {slugify: own}]",
        "docs/b.md": "/// tab | On Linux\n///",
    }
    assert_judged(files, "docs/a.md", good=[], bad=["b.md#windows"], unjudged=["b.md#on-linux"])
