"""Reading a page as the extractor's tests do."""

from link_harvest.model.documents import ParseOptions
from link_harvest.model.records import LINK_TYPES
from link_harvest.page.reader import read_document

PAGE = "https://example.com/docs/page.html"
EVERY_TYPE = frozenset(LINK_TYPES)
PROSE = "The committee met on Tuesday and talked at length about the state of the harbour wall. "
TAGS = (
    *("p", "div", "li", "ul", "dl", "dt", "dd", "table", "tr", "td", "th", "thead", "caption", "h1", "h2", "pre"),
    *("span", "b", "figure", "figcaption", "nav", "main", "header", "footer", "aside", "article", "section", "form"),
    *("blockquote", "button", "select", "noscript", "template", "slot", "svg", "my-card", "hr", "br", "area href=m"),
    *("sup", "label", "rt", "use href=u", "q cite=q"),
)
ATTRIBUTES = (
    *[""] * 8,
    *("class=card", "class=footer", "id=comments", "class=share", "role=heading", "role=main", "hidden"),
    *("colspan=3", "rowspan=2", "style='background:url(b.png)'", "shadowrootmode=open"),
    *("role=row", "role=cell", "id=n", "title=Title"),
)
TEXTS = (
    PROSE,
    PROSE * 7,
    "Read more",
    " ",
    "\n\n",
    "Dr. ",
    "。",
    "© 2020 ",
    "Related:",
    "\0\ud800",
    "x" * 600,
    "\u200b",
    "It fell.",
)


def read(body, url=PAGE, **options):
    return read_document(body, ParseOptions(url=url, **options))


def records(body, **options):
    return read(body, **options).occurrences


def only(body, **options):
    (record,) = records(body, **options)
    return record


def by_href(body, field, **options):
    return {record.raw_href: getattr(record, field) for record in records(body, **options)}


def random_page(rng):
    makers = (
        lambda: f"<{rng.choice(TAGS)} {rng.choice(ATTRIBUTES)}>",
        lambda: f"<{rng.choice(TAGS)} {rng.choice(ATTRIBUTES)}>",
        lambda: f"</{rng.choice(TAGS)}>",
        lambda: rng.choice(TEXTS),
        lambda: rng.choice(("<a href=x>", "</a>", "<a href=y>link</a>", "<img src=i alt=Alt>", "<a href=z></a>")),
        lambda: rng.choice(("<a href=#n>[1]</a>", "<a href=w>", " (<a href=v>v</a>) ")),
        lambda: "<script>SECRET</script>",
    )
    return "".join(rng.choice(makers)() for _ in range(rng.randrange(120)))
