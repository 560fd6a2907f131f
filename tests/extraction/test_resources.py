"""What a page uses, by type."""

import json

import pytest

import link_harvest
from link_harvest import Resource, ResourceConfig, extract_all_links, group_links_by_type
from support.command import cli, write_tree
from support.pages import PAGE

HTML = """
<link rel="stylesheet" href="s.css"><link rel="icon" href="i.ico"><link rel="manifest" href="m.json">
<script src="app.js?v=2"></script>
<a href="in"></a> <a href="in">Inside</a> <a href="https://out.example/" title="Outside">Text</a>
<a href="mailto:a@example.com">Mail</a> <a href="">Empty</a> <a href="p.png">Picture</a>
<img src="p.png" alt="Photo"> <img src="my%20chart.png"> <img src="data:image/gif;base64,AAAA">
<video src="v.mp4"></video> <audio src="a.mp3"></audio> <source src="unknown"> <iframe src="frame.html"></iframe>
"""
ENTRIES = [
    ("a.mp3", "a.mp3", "audio"),
    ("app.js?v=2", "app.js", "js"),
    ("i.ico", "i.ico", "icon"),
    ("in", "Inside", "link"),
    ("my%20chart.png", "my chart.png", "image"),
    ("p.png", "Photo", "image"),
    ("p.png", "Picture", "link"),
    ("s.css", "s.css", "css"),
    ("unknown", "unknown", "media"),
    ("v.mp4", "v.mp4", "video"),
]
ALL = [Resource(f"https://example.com/docs/{url}", *rest) for url, *rest in ENTRIES]
ALL.append(Resource("https://out.example/", "Outside", "link"))


def test_one_entry_for_each_type_and_url_in_order():
    assert extract_all_links(HTML, url=PAGE) == ALL


@pytest.mark.parametrize(
    ("switches", "left_out"),
    [
        (["content_links"], ["Inside", "Picture"]),
        (["external_links"], ["Outside"]),
        (["images"], ["my chart.png", "Photo"]),
        (["videos"], ["v.mp4"]),
        (["audios"], ["a.mp3"]),
        (["videos", "audios"], ["a.mp3", "unknown", "v.mp4"]),
        (["css"], ["s.css"]),
        (["js"], ["app.js"]),
        (["icons"], ["i.ico"]),
    ],
)
def test_each_switch_leaves_out_its_own(switches, left_out):
    config = ResourceConfig(base_url=PAGE, **{f"include_{name}": False for name in switches})
    expected = [each for each in ALL if each.title not in left_out]
    assert extract_all_links(HTML, config) == expected
    assert extract_all_links(HTML, url=PAGE, **dict.fromkeys(switches, False)) == expected


@pytest.mark.parametrize(
    ("evidence", "url"),
    [(0, "https://base.example/b/x"), (1, "https://og.example/o/x"), (2, "https://canonical.example/c/x"),
     (3, "https://first.example/x"), (4, "x")],
)  # fmt: skip
def test_the_base_falls_back_step_by_step(evidence, url):
    clues = [
        '<base href="https://base.example/b/">',
        '<meta property="og:url" content="https://og.example/o/">',
        '<link rel="canonical" href="https://canonical.example/c/">',
        '<script src="https://first.example/f/a.js"></script>',
    ]
    assert [each.url for each in extract_all_links("".join(clues[evidence:]) + '<img src="x">', js=False)] == [url]


def test_urls_can_stay_as_written():
    written = extract_all_links(HTML, ResourceConfig(resolve_relative_urls=False), url=PAGE)
    assert [each.url for each in written] == sorted([*(url for url, *_ in ENTRIES), "https://out.example/"])


def test_without_a_base_a_relative_link_is_the_sites_own():
    assert [
        each.url for each in extract_all_links('<a href="a">a</a><a href="//b.example/">b</a>', external_links=False)
    ] == ["a"]


def test_groups_are_sorted():
    groups = group_links_by_type(reversed(ALL))
    assert list(groups) == ["audio", "css", "icon", "image", "js", "link", "media", "video"]
    assert groups["image"] == ALL[4:6]


def test_no_page_is_never_an_empty_list(serve, tmp_path):
    with pytest.raises(link_harvest.InputError, match="a PDF"):
        extract_all_links(b"%PDF-1.7")
    with pytest.raises(link_harvest.InputError, match="No such file"):
        link_harvest.extract_all_links_from_file(tmp_path / "missing.html")
    with pytest.raises(link_harvest.StartError, match="404"):
        link_harvest.extract_all_links_from_url(serve().url)
    with pytest.raises(link_harvest.LinkHarvestError, match="max_page_links"):
        extract_all_links(HTML, max_page_links=2)
    with pytest.raises(link_harvest.TotalTimeoutError):
        extract_all_links(HTML, total_timeout=0)


def test_the_command_in_each_format():
    def printed(*flags):
        return cli("resources", "-", "--url", PAGE, *flags, stdin=HTML.encode()).stdout

    assert json.loads(printed()) == [each.to_dict() for each in ALL]
    assert json.loads(printed("--group", "--no-images"))["css"] == [ALL[7].to_dict()]
    assert [json.loads(line) for line in printed("--output", "jsonl").splitlines()] == [each.to_dict() for each in ALL]
    assert printed("--output", "csv").splitlines()[:2] == ["url,title,type", f"{ALL[0].url},a.mp3,audio"]
    assert printed("--output", "urls").splitlines() == sorted({each.url for each in ALL})
    assert printed("--output", "table", "--group").splitlines()[2].split() == ["css", "s.css", ALL[7].url]


def test_a_batch_is_one_list_and_says_what_it_guessed_and_missed(tmp_path):
    write_tree(
        tmp_path,
        {"a.html": '<img src="https://cdn.example/a.png"><img src="b.png">', "b.md": "![A](https://cdn.example/a.png)"},
    )
    done = cli("resources", tmp_path, "missing.html")
    assert [(each["url"], each["title"]) for each in done.json] == [
        ("https://cdn.example/a.png", "A"),
        ("https://cdn.example/b.png", "b.png"),
    ]
    assert (done.status, "base: https://cdn.example/" in done.stderr, "missing.html" in done.stderr) == (3, True, True)
    assert (cli("resources", "missing.html").status, cli("resources", "missing.html").raw) == (1, b"")
