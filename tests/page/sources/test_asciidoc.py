"""The links and ids that are expected here are those of Asciidoctor's own HTML."""

import time

import pytest

import link_harvest
from link_harvest.errors import PageTooLargeError
from link_harvest.model.documents import ParseOptions
from link_harvest.model.records import LINK_TYPES
from link_harvest.model.sources import Dialect
from link_harvest.page.reader import read_document


def read(text, **options):
    return read_document(text, ParseOptions(format="asciidoc", types=frozenset(LINK_TYPES), **options))


def targets(text):
    return [link.raw_href for link in read(text).occurrences]


def ids(text):
    found = read(text, dialect=Dialect(generator="antora")).fragment_ids
    return [name for name in found[: found.index("toc")] if not name.startswith("user-content-")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "See https://a.test/x, (https://b.test/y). <https://c.test/z.>",
            "https://a.test/x https://b.test/y https://c.test/z.",
        ),
        ("*https://a.test/x* and `https://b.test/a_b_c`", "https://a.test/x https://b.test/a_b_c"),
        (
            "https://a.test[A] link:b.html[B] mailto:c@a.test[C] d@a.test",
            "https://a.test b.html mailto:c@a.test mailto:d@a.test",
        ),
        ("link:++a_b_[1].html++[x] link:pass:[c__d].html[y]", "a_b_[1].html c__d.html"),
        (
            "xref:a.adoc#b[] <<c>> <<d.adoc#e,text>> xref:f[] xref:2.0@g:h:i.adoc[]",
            "a.adoc#b #c d.adoc#e #f 2.0@g:h:i.adoc",
        ),
        ("https://a.test[image:https://b.test/c.svg[Badge]]", "https://a.test https://b.test/c.svg"),
        (":imagesdir: img\n\nimage::a.png[link=b.html]\n\nimage:/c.png[] icon:tip[]", "b.html img/a.png /c.png"),
        ("extlink:a[] myimage:b.png[] link:c[]", "c"),
        ("video::a.mp4[]\n\nvideo::abc[youtube]", "a.mp4"),
        (
            ":a: https://a.test\n:b: {a}/b \\\n c\n:m: xref:d.adoc[]\n\n{a}/x[x] {b} {m}",
            "https://a.test/x https://a.test/b d.adoc",
        ),
        ("Text.footnote:[See https://a.test[this].]", "https://a.test"),
        ("== Set up\n\n<<Set up>>", "#_set_up"),
        ("term::\n  https://a.test\n\n* item\n  https://b.test", "https://a.test https://b.test"),
        (
            "|===\n|https://a.test|https://b.test\nl|https://c.test\n|===\n\nhttps://d.test",
            "https://a.test https://b.test https://d.test",
        ),
        (",===\nhttps://a.test,b\n,===", "https://a.test"),
        ("[subs=+macros]\n----\nhttps://a.test\n----", "https://a.test"),
        ('++++\n<a href="a.html">a</a>\n++++\n\n+++<img src="b.png">+++', "a.html b.png"),
        ("====\n----\n====\nhttps://a.test", "https://a.test"),
        ("ifdef::a[]\n----\nendif::[]\nhttps://a.test", "https://a.test"),
    ],
)
def test_links(text, expected):
    assert targets(text) == expected.split()


@pytest.mark.parametrize(
    "form",
    [
        "----\n{}\n----", "....\n{}\n....", "```ruby\n{}\n```", "////\n{}\n////", "// {}", "  {}", "[source]\n{}",
        "[comment]\n--\n{}\n--", "+{}+", "`+{}+`", "++{}++", "$${}$$", "\\{}", ":unused: {}", "-----\n----\n{}\n-----",
        "|===\na|\n----\n{}\n----\n|===",
    ],
)  # fmt: skip
@pytest.mark.parametrize("link", ["https://a.test", "xref:a.adoc[b]", "<<a>>", "image:a.png[]"])
def test_code_comments_and_escapes_have_no_links(form, link):
    assert targets(form.format(link) + "\n\nlink:after[]") == ["after"]


def test_includes_have_a_role():
    text = "include::a.adoc[]\n\ninclude::b.adoc[tag=x]\n\n----\ninclude::c.py[]\n----\n\n////\ninclude::d[]\n////"
    assert [link.attribute for link in read(text).occurrences] == ["include", "excerpt", "listing"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("= Title\n\n== Set-up & run\n\n== Usage\n\n== Usage", "_set_up_run _usage _usage_2"),
        (":idprefix:\n:idseparator: -\n\n== What's new in 2.0?\n\n== _A_ [.x]#b# -- c", "whats-new-in-2-0 a-bc"),
        (":idseparator:\n\n== A b.c", "_ab.c"),
        (":x: Y\n\n== {x} https://a.test[and] `z_z` (C)", "_y_and_z_z"),
        ("== हिन्दी", "_हिन्दी _हनद"),
        (":sectids!:\n\n== A", ""),
        ("Underlined\n----------\n\n## Marked", "_underlined _marked"),
        ("====\n== No section\n\n[discrete]\n== Floating\n====", "_floating"),
        ('[[a]]\n== A\n\n[#b.role]\nText\n\n[id="c"]\n----\n[[no]]\n----\n\n== D [[d]]', "a b c d"),
        ("[[a]]x anchor:b[] [#c]#y# `+[[no]]+`\n\n* [[[d]]] Book", "c a b d"),
        (":context: x\n\n[id='a_{context}']\nText", "a_x"),
    ],
)
def test_ids(text, expected):
    assert ids(text) == expected.split()


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("ifdef::a[]", True), ("ifdef::b[]", False), ("ifdef::a,b[]", True), ("ifdef::a+b[]", False),
        ("ifndef::a,b[]", False), ("ifndef::a+b[]", True), ("ifeval::[{a} > 9]", True),
        ('ifeval::["{a}" == "x"]', False),
    ],
)  # fmt: skip
def test_conditions_decide_which_attributes_are_set(condition, holds):
    text = f":a: 10\n:to: no\n{condition}\n:to: yes\nendif::[]\n\nlink:{{to}}[]"
    assert targets(text) == ["yes" if holds else "no"]


def test_records_have_their_line_anchor_context_and_heading(tmp_path):
    text = (
        "= Guide\r\n:site: https://a.test\r\n\r\n== Set up\r\n\r\nFirst read\r\n// a note\r\nthe "
        'link:{site}/manual["*whole* manual, in full",window=_blank] today.\r\n\r\nhttps://b.test/{unknown}[B^]\r\n'
    )
    (tmp_path / "a.adoc").write_bytes(text.encode("utf-8-sig"))
    first, second = link_harvest.extract_file(tmp_path / "a.adoc").links
    assert (first.line, first.raw_href, first.resolved_url) == (8, "{site}/manual", "https://a.test/manual")
    assert (first.anchor, first.heading) == ("whole manual, in full", "Set up")
    assert first.context == "First read the whole manual, in full today."
    assert (second.line, second.anchor, second.resolved_url) == (10, "B", None)


def test_a_comment_silences_a_link():
    links = read("// link-harvest-ignore\nhttps://a.test\n\nhttps://b.test").occurrences
    assert [bool(link.ignored) for link in links] == [True, False]


@pytest.mark.parametrize(
    "piece",
    [
        "link:", "xref:a", "image:a ", "<<a", "[[a", "+a ", " +a", "*a ", "**a", "_a_b ", "pass:[", "{a", "a@", "[.a]",
        "http://", " http://a[", "a::", "a;", "|", '[a="', "== a\n\n", "[[a,", "anchor:a[", "footnote:",
        "^a ", " ", "=",
        "ifdef::a[", "ifdef::a[]\n", "link:a[b=", "*a*", "kbd:[", "&a", "== a [[b,", "a",
    ],
)  # fmt: skip
@pytest.mark.parametrize("form", ["{}]", "== {}", "|===\n|{}", "[{}]"])
def test_time_is_linear(piece, form):
    def seconds(size):
        start = time.process_time()
        read(form.format(piece * (size // len(piece))))
        return time.process_time() - start

    assert seconds(80_000) < 0.3 + 24 * seconds(10_000)


def test_attributes_cannot_multiply_the_text_without_end():
    doubling = ":a: xx\n" + ":a: {a}{a}\n" * 12
    with pytest.raises(PageTooLargeError):
        read(doubling + "\n" + "{a} " * 10_000)
    assert targets(":a: xx\n" + ":a: {a}{a}\n" * 200 + "\nlink:b[]") == ["b"]
