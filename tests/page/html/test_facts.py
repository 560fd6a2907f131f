import zlib

import pytest

from support.reading import PROSE, read

APP = "<script src=/app.js></script>"
ANALYTICS = "<script src=https://stats.test/analytics.js></script>"
BANNER = "<div><p>We use cookies to improve this site.</p><button>Accept all</button><a href=/p>Privacy</a></div>"


def test_title_canonical_and_scripts():
    page = """<link rel=canonical href=/c><svg><title>Icon</title></svg><title> A\n page </title>
    <script src=b.js></script><script type=module src=/a.js></script><script src=b.js></script>
    <script type=text/template src=no.js></script><script nomodule src=old.js></script>"""
    facts = read(page).facts
    assert (facts.title, facts.canonical_url, facts.scripted) == ("A page", "https://example.com/c", True)
    assert facts.scripts == ("https://example.com/a.js", "https://example.com/docs/b.js")


def test_data_is_no_script():
    assert not read('<script type="application/ld+json">{}</script><script> </script>').facts.scripted


def test_fragment_ids():
    page = "<p id=café name=pn><span id=Up></span><a name=old id=new></a><template><i id=no></i></template><b id=Up>"
    assert read(page).fragment_ids == ["café", "Up", "new", "old"]


def test_blocks_are_the_visible_text():
    document = read("<title>No</title><h1>Café</h1><div>One\n <b>two</b><p>Three</p></div><script>no</script>")
    assert document.blocks == [(zlib.crc32(text.encode()), len(text)) for text in ("Café", "One two", "Three")]
    assert document.facts.text_length == len("Café One two Three")


@pytest.mark.parametrize(
    ("page", "obstacle"),
    [
        (f"<div id=root></div>{APP}", "shell"),
        (
            f"<body><noscript>Please <a href=//help.test>enable JavaScript</a>.</noscript><my-app></my-app>{APP}",
            "shell",
        ),
        (f"<nav><a href=/>Home</a></nav><main></main><footer>© Us</footer>{APP}", "shell"),
        ("<p>Loading…</p><script>document.body.innerHTML = build()</script>", "shell"),
        (f"<h1>Shop</h1><ul id=list></ul>{APP}", "shell"),
        (f"<h1>404 - Not found</h1><div id=versions></div>{APP}", None),
        ("<div id=root></div>", None),
        ("<p>Hello.</p>", None),
        (f"<h1>About</h1>{APP}", None),
        (f"<div id=root></div>{ANALYTICS}", None),
        (f"<a href=a>A</a> <a href=b>B</a><div id=app></div>{APP}", None),
        (f"<img src=a.png>{APP}", None),
        (f"<frameset><frame src=a></frameset>{APP}", None),
        (BANNER, "consent"),
        ("<h1>Before you continue</h1><p>We use cookies and data.<form><input type=submit value='I agree'>", "consent"),
        (f"<h1>Contact</h1><p>{PROSE}</p>{BANNER}", None),
        ("<h1>Cookies</h1><p>Bake for ten minutes. <a href=a>Accept no substitute</a>", None),
        (f"<title>Just a moment...</title>{APP}", "challenge"),
        ("<p>Verify you are human by completing the action below.", "challenge"),
        ("<form><textarea></textarea><p>Confirm you are not a robot</form>", None),
        (f"<h1>Why sites ask you to verify you are human</h1><p>{PROSE * 12}", None),
    ],
    ids=range(21),
)
def test_obstacles(page, obstacle):
    assert read(page).facts.obstacle == obstacle


def test_markdown_has_its_own_facts_and_no_obstacle():
    document = read("# Café\n\nVerify you are human.\n".encode("utf-16"), format="markdown")
    assert (document.facts.title, document.facts.obstacle) == ("Café", None)
    assert document.facts.encoding == "utf-16le"
    assert "café" in document.fragment_ids


def test_a_rendered_page_has_the_lines_of_its_source():
    source = b"<a href=a>One</a>\n<a href=a>Two</a>\n<a href=b>Old</a>\n<a href=c>Gone</a>"
    rendered = "<a href=new>New</a><a href=a>Added</a><a href=a>Two</a><a href=a>One</a><a href=b>Reworded</a>"
    assert [each.line for each in read(rendered, rendered=True, source=source).occurrences] == [None, None, 2, 1, 3]
    assert {each.line for each in read(rendered, rendered=True).occurrences} == {None}
