"""Generates small, plainly written pages, whose labels follow from how they are put together.

The benchmarks hold only large production pages. Without these, a note, a short manual page or an index would be unlike
anything that the model has seen.
"""

import random
from collections.abc import Callable, Iterator

from pages import Page

_VOCABULARY = (  # noqa: SIM905
    "the a of and to in that for with on as is was are by from this it at report study data survey council river "
    "team method result season price system value option server module table review energy school city health library "
    "shows found says rose fell uses needs returns describes measured opened changed new early local annual final long"
).split()
_RELATED = (
    "Related stories",
    "Related",
    "Related posts",
    "You may also like",
    "More stories",
    "Read next",
    "Most read",
)
_LEAD_INS = ("Related:", "Read more:", "Also read:", "Tags:", "Filed under", "Share:", "Photo:")
_APPEALS = ("our newsletter", "subscribe to our newsletter", "follow us")
_SITES = ("Twitter", "Facebook", "LinkedIn", "Email", "Reddit")
_MENU = ("Home", "About", "News", "Blog", "Docs", "Contact", "Pricing", "Privacy", "Terms", "Sign in", "Archive")


def small_pages(count: int) -> Iterator[Page]:
    for seed in range(count):
        writer = _PageWriter(seed)
        html = writer.page()
        yield Page(f"{writer.site}/page", html, "generated", frozenset(writer.inside))


class _PageWriter:
    def __init__(self, seed: int) -> None:
        self.site = f"https://site{seed}.example"
        self.inside: set[str] = set()
        self._random = random.Random(seed)
        self._pick, self._between = self._random.choice, self._random.randint
        self._links = 0
        self._sentences = self._pick((1, 1, 2, 4, 7))
        self._external_share = self._pick((0, 0.5, 0.5, 1))

    def page(self) -> str:
        kind = self._pick(("note", "article", "article", "manual", "manual", "index"))
        title = self._maybe(0.4 if kind == "note" else 0.95, lambda: f"<h1>{self._phrase(1, 7)}</h1>")
        is_article = kind == "article"
        head = self._maybe(
            {"article": 0.8, "manual": 0.3}.get(kind, 0), lambda: '<meta property="og:type" content="article">'
        )
        if is_article:
            top = title + self._maybe(0.4, self._byline) + self._maybe(0.15, self._share_bar)
            body = self._some(1, 8, self._paragraph) + self._some(0, 2, self._inset) + self._some(0, 2, self._part)
            body += self._maybe(0.5, self._source_line) + self._maybe(0.15, self._quote)
            after = "".join(self._maybe(0.4, part) for part in (self._share_bar, self._related, self._comments))
            if head:  # a headline alone, with nothing to mark it, is another story only in an article
                body += self._maybe(0.15, lambda: f"<p>{self._link(False, self._phrase(2, 9), internal=True)}</p>")
                after = self._maybe(0.15, self._headlines) + after
            body = self._wrap(body + self._some(0, 2, self._inset), "", "", "div", "div class=content")
            inner, outer = self._pick(((after, ""), ("", after)))
            content = self._wrap(top + body + inner, "", "article", "article", "div") + outer
        elif kind == "manual":
            content = title + self._wrap(self._some(1, 5, self._paragraph), "", "", "div")
            content += self._maybe(0.15, self._related) + self._some(1, self._pick((1, 5)), self._section)
            content = self._wrap(content, "", "article", "div", "section") + self._maybe(0.1, self._comments)
        elif kind == "index":
            content = title + self._maybe(0.5, self._paragraph) + self._some(1, 3, self._index_section)
        else:
            content = title + self._wrap(self._some(0, 5, self._paragraph), "", "div")
            content += self._some(1, 3, self._pick((self._paragraph, self._part, self._short_line, self._bare_list)))
        share = self._pick((0, 0.5, 0.9))
        before = self._maybe(
            share, lambda: self._wrap(self._menu(), "nav", "header", "div class=menu", "div id=header")
        )
        after = self._maybe(share / 2, self._sidebar) + self._maybe(share, self._footer)
        return f"<html><head>{head}</head><body>{before}{self._wrap(content, '', '', 'main', 'main', 'div')}{after}"

    # Main text

    def _paragraph(self) -> str:
        return f"<p>{self._text(True)}</p>"

    def _short_line(self) -> str:
        words = self._maybe(0.7, lambda: self._phrase(1, 3))
        return self._wrap(f"{words} {self._link(True)}{self._pick(('', '.'))} ", "", "p", "p", "div")

    def _source_line(self) -> str:
        return f"<p>{self._phrase(1, self._pick((1, 4)))} {self._link(True, internal=False)}</p>"

    def _bare_list(self) -> str:
        return self._list(bare=True)

    def _part(self) -> str:
        return self._pick((self._paragraph, self._paragraph, self._list, self._table, self._quote))()

    def _section(self) -> str:
        heading = f"<h2>{self._phrase(1, 4)}</h2>"
        code = self._maybe(0.4, lambda: f"<pre>{self._phrase(2, 12)}</pre>")
        last = self._maybe(0.4, self._pick((self._short_line, self._bare_list)))
        return heading + self._maybe(0.6, self._paragraph) + code + self._some(0 if last else 1, 2, self._part) + last

    def _index_section(self) -> str:
        heading = self._maybe(0.5, lambda: f"<h2>{self._phrase(1, 3)}</h2>")
        return heading + self._pick((self._list, self._table, self._bare_list))()

    def _list(self, *, bare: bool = False, is_main: bool = True) -> str:
        def item() -> str:
            return f"<li>{self._link(is_main)}{'' if bare else f': {self._phrase(2, 12)}'}</li>"

        return self._wrap(self._some(1, 8, item), "ul", "ul", "ol")

    def _table(self) -> str:
        columns, linked = self._between(2, 4), self._between(0, 1)

        def row() -> str:
            return "<tr>" + "".join(
                f"<td>{self._link(True) if n == linked else self._phrase(1, 6)}" for n in range(columns)
            )

        header = "<tr>" + "".join(f"<th>{self._phrase(1, 1)}" for _ in range(columns))
        return f"<table>{self._maybe(0.7, lambda: header)}{self._some(1, 8, row)}</table>"

    def _quote(self) -> str:
        credit = self._maybe(0.5, lambda: f"— {self._phrase(1, 3)} {self._link(True)}")
        return self._wrap(
            f"<blockquote>{self._pick((self._paragraph, self._short_line))()}{credit}</blockquote>",
            "",
            "",
            "div class=social-embed",
        )

    # Boilerplate

    def _menu(self) -> str:
        links = [self._link(False, name, internal=True) for name in self._random.sample(_MENU, self._between(1, 6))]
        return self._pick((" | ".join(links), " ".join(links), f"<ul><li>{'<li>'.join(links)}</ul>"))

    def _sidebar(self) -> str:
        inner = self._pick((self._menu, self._headlines, lambda: f"<p>{self._sentence(False)}</p>"))()
        return self._wrap(inner, "aside", "div class=sidebar")

    def _footer(self) -> str:
        small_print = self._maybe(0.6, lambda: f"<p>© 2024 {self._phrase(1, 9)}. {self._link(False)}</p>")
        return self._wrap(self._menu() + small_print, "footer", "footer", "div class=footer")

    def _byline(self) -> str:
        name = self._link(False, self._phrase(2, 2).title(), internal=True, path=self._pick(("author/", "people/")))
        return self._wrap(f"By {name}{self._pick(('', ', 3 May 2024'))}", "p", "p class=byline", "div class=author")

    def _share_bar(self) -> str:
        prefix = self._pick(("", "Share on "))
        links = " ".join(self._link(False, prefix + site) for site in self._random.sample(_SITES, self._between(1, 4)))
        return self._wrap(links, "div class=share", "div class=social-links", "p class=sharing")

    def _headlines(self) -> str:
        return f"<ul>{self._some(1, 6, lambda: f'<li>{self._link(False, self._phrase(2, 9), internal=True)}')}</ul>"

    def _related(self) -> str:
        heading = self._wrap(self._pick(_RELATED), "h2", "h3")
        listed = self._headlines() if self._random.random() < 0.5 else self._list(is_main=False)
        if self._random.random() < 0.2:
            return self._wrap(self._headlines(), "div class=related", "section class=recommended")
        return self._wrap(heading + listed, "", "div", "section", "aside", "div class=related-posts")

    def _comments(self) -> str:
        def comment() -> str:
            author = self._maybe(0.5, lambda: self._link(False, self._phrase(1, 2)))
            return self._wrap(f"{author}<p>{self._text(False)}</p>", "", "div", "div class=comment")

        heading = self._maybe(0.6, lambda: f"<h2>{self._pick(('Comments', '3 comments', 'Responses'))}</h2>")
        return self._wrap(heading + self._some(1, 6, comment), "section id=comments", "div class=comments")

    def _inset(self) -> str:
        link = self._link(False, self._phrase(2, 8), internal=self._random.random() < 0.7)
        index = self._link(False, internal=True, path=self._pick(("author/", "tag/")))
        return self._pick(
            (
                f"<p>{self._pick(_LEAD_INS)} {link}</p>",
                f"<p>{self._pick(_LEAD_INS)} {link} {self._phrase(1, 4)}</p>",
                f"<p>{self._phrase(1, 3)} {index}, 3 May</p>",
                f"<figure><img src=a.png><figcaption>{self._phrase(2, 9)}. Photo by {link}</figcaption></figure>",
                f"<p>{self._phrase(1, 12)} {self._pick(_APPEALS)} {self._phrase(0, 4).lower()} {link}.</p>",
                f"<div class={self._pick(('ad', 'promo', 'newsletter', 'tags'))}>{self._phrase(1, 9)} {link}</div>",
                f"<p><span class={self._pick(('tags', 'byline', 'share'))}>{link}</span></p>",
            )
        )

    # Words and markup

    def _text(self, is_main: bool) -> str:
        count = self._between((self._sentences + 1) // 2, self._sentences)
        linked = self._between(0, count - 1) if self._random.random() < 0.7 else -1
        return " ".join(self._sentence(is_main) if n == linked else f"{self._phrase(5, 18)}." for n in range(count))

    def _sentence(self, is_main: bool) -> str:
        links = self._some(1, self._pick((1, 1, 3)), lambda: f" {self._link(is_main)} {self._phrase(0, 6).lower()}")
        return f"{self._phrase(1, 10)}{links.rstrip()}."

    def _link(self, is_main: bool, anchor: str = "", *, internal: bool | None = None, path: str = "") -> str:
        self._links += 1
        is_external = self._random.random() < self._external_share if internal is None else not internal
        url = f"{'https://other.example' if is_external else self.site}/{path}{self._pick(_VOCABULARY)}{self._links}"
        if is_main:
            self.inside.add(url)
        return f'<a href="{url}">{anchor or self._pick((str.lower, str))(self._phrase(1, 4))}</a>'

    def _phrase(self, least: int, most: int) -> str:
        return " ".join(self._random.choices(_VOCABULARY, k=self._between(least, most))).capitalize()

    def _wrap(self, html: str, *tags: str) -> str:
        tag = self._pick(tags)
        return f"<{tag}>{html}</{tag.split()[0]}>" if tag else html

    def _maybe(self, probability: float, part: Callable[[], str]) -> str:
        return part() if self._random.random() < probability else ""

    def _some(self, least: int, most: int, part: Callable[[], str]) -> str:
        return "".join(part() for _ in range(self._between(least, most)))
