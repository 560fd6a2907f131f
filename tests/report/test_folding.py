"""Text and Markdown fold the findings that share a URL pattern, and lead with a page that visitors find."""

import pytest

from link_harvest.report.url_patterns import shared_patterns
from support.checking import check, finding, printed
from support.command import write_tree
from support.server import Reply, links

NAMES = [first + second for first in "wxyz" for second in "ghijk"]
NOINDEX = '<meta name="robots" content="noindex">'


def test_many_alike_findings_do_not_bury_another(tmp_path):
    page = links(*(f"/row/{n}/edit" for n in range(200)), "/row/7/edit", "/terms")
    result = check(write_tree(tmp_path, {"index.html": page}))
    text, markdown = printed(result, "text"), printed(result, "markdown")
    assert "  /row/N/edit  200 URLs (--output csv lists all), such as /row/7/edit: No such file.\n" in text
    assert "      and 198 more places\n  /terms  No such file.\n" in text
    assert "By kind: 201 broken." in text
    assert "index.html (201)" in text
    assert text.endswith("Failed: 201 errors.\n")
    assert [line.split("`")[1] for line in markdown.splitlines() if line.startswith("- ")] == ["/row/N/edit", "/terms"]
    assert len(result.to_dict()["findings"]) == 201
    assert all(f"/row/{n}/edit" in printed(result, "csv") for n in (0, 199))


def test_a_short_list_another_status_and_known_findings_are_not_folded_in(serve):
    site = serve({"/": links(*(f"/row/{n}" for n in range(12))), "/row/3": Reply(status=410)})
    text = printed(check(site.url, baseline_text="broken /row/4"), "text")
    assert "/row/N  10 URLs" in text
    assert "/row/3  HTTP 410." in text
    assert "/row/N" not in printed(check(site.url, ignore_url=r"/row/[0-3]$"), "text")


@pytest.mark.parametrize(
    ("paths", "patterns"),
    [
        ([f"/v2/caf%C3%A9/{n}.png" for n in range(5)], {"/v2/caf%C3%A9/N.png": 5}),
        ([f"/?p={n}&view=edit" for n in range(5)], {"/?p=N&view=edit": 5}),
        ([f"/commit/{n}fa9c0de" for n in range(5)], {"/commit/N": 5}),
        ([f"/user/{name}/feed" for name in NAMES] + ["/user/wg/edit"], {"/user/*/feed": 20}),
        ([f"/w?title={name}&action=edit" for name in NAMES], {"/w?title=*&action=edit": 20}),
        ([f"/api#{name}" for name in NAMES], {"/api#*": 20}),
        ([f"/row/{n}" for n in range(4)], {}),
        ([f"/docs/{name}" for name in NAMES[1:]], {}),
        ([f"/{name}/" for name in NAMES], {}),
    ],
)
def test_patterns(paths, patterns):
    found = shared_patterns({index: "https://a.example" + path for index, path in enumerate(paths)})
    assert {pattern.removeprefix("https://a.example"): len(keys) for pattern, keys in found} == patterns


@pytest.mark.parametrize("keeps_a_run", [False, True])
def test_the_first_place_is_an_indexable_page_however_late_it_was_read(serve, tmp_path, keeps_a_run):
    views = {f"/a{n}": f"<title>View {n}</title>{NOINDEX}{links('/gone')}" for n in range(4)}
    views["/b"] = '<link rel="canonical" href="/">' + links("/gone")
    site = serve({"/": links(*views, "/z"), "/z": "<title>Z</title>" + links("/gone"), **views})
    result = check(site.url, max_occurrences=2, run=tmp_path / "run.db" if keeps_a_run else None)
    gone = finding(result, "broken")
    assert [place.source_url for place in gone.occurrences] == [site.url + "/z", site.url + "/a0"]
    assert (gone.occurrence_count, gone.page_count) == (6, 6)
    assert "HTTP 404.\n      /z line 1" in printed(result, "text")
