import pytest

from support.reading import read

ITEMS = "<ul>" + "<li><a href=post>A post</a></li>" * 3 + "</ul>"


@pytest.mark.parametrize(
    ("markup", "selector"),
    [
        ("<button>Menu</button><button id=more><span>Load more…</span></button>", "button#more"),
        ("<a class=btn href=#>Top</a><a class='btn next' href=#>Show 10 more articles</a>", "a.next"),
        ("<div class=load-more><a href=?page=2>Mehr laden</a></div><a href=x>X</a>", "html > body > div > a"),
        ("<input type=button value='Load more (40)'>", "input"),
        (f"<div>{ITEMS}</div><p><button>Show more</button></p>", "button"),
        ("<p>A long text.</p><button>Show more</button>", None),
        (f"{ITEMS}<button aria-expanded=false>Show more</button>", None),
        (f"<nav>{ITEMS}<button>Load more</button></nav>", None),
        (f"{ITEMS}<button disabled>Load more</button><button style='display: none'>Load more</button>", None),
        (f"{ITEMS}<a href=guide>Load more quickly with a cache</a>", None),
    ],
    ids=range(10),
)
def test_controls(markup, selector):
    assert read(markup, for_run=False).facts.load_more == selector
