import pytest

from link_harvest import extract
from support.reading import EVERY_TYPE, PAGE, records

COMMENT = "<!-- link-harvest-ignore -->"


def ignored(page, **options):
    return "".join(record.raw_href for record in records(page, types=EVERY_TYPE, **options) if record.ignored)


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (f"<a href=a>A</a>\n{COMMENT}\n<a href=b>B</a> <img src=c>\n<a href=d>D</a>", "bc"),
        (f"<a href=a>A</a> {COMMENT} <a href=b>B</a>\r\n<a href=c>C</a>", "ab"),
        ("<!--link-harvest-ignore: it needs\na sign-in-->\n<a\nhref=a>A</a>\n<a href=b>B</a>", "a"),
        (f"{COMMENT}\n\n<a href=a>A</a>", ""),
        ("<!-- link-harvest-ignore-start -->\n<a href=a>A</a>", ""),
        (f"<textarea>{COMMENT}</textarea>\n<a href=a title='{COMMENT}'>A</a>", ""),
        ("<div data-link-harvest-ignore><p><a href=a><img src=b></a></div><a href=c>C</a>", "ab"),
        ("<a href=a DATA-PROOFER-IGNORE>A</a><a href=b>B</a>", "a"),
        ("<iframe data-proofer-ignore srcdoc='<img src=a>'></iframe>", "a"),
    ],
    ids=range(9),
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_marks(page, expected, encoding):
    assert ignored(page.encode(encoding), stage="references") == expected


def test_a_rendered_page_keeps_its_marks():
    assert ignored(f"{COMMENT}\n<a href=a>A</a>\n<a href=b>B</a>", rendered=True) == "a"


def test_markdown():
    text = f"{COMMENT}\n[A](a)\n\nText\n[B](b) {COMMENT}\n[C](c)\n\n`{COMMENT}`\n[D](d)\n\n- x\n  {COMMENT}\n  [E](e)\n"
    links = extract(text, url=PAGE, input_format="markdown").links
    assert {link.raw_href: link.ignored for link in links} == {"a": True, "b": True, "c": False, "d": False, "e": True}
