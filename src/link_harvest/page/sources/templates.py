"""Template tags in link destinations: Hugo's shortcodes, and Liquid, Jinja or Tera."""

import re
from collections.abc import Iterator
from html import escape

from link_harvest.model.sources import Role
from link_harvest.page.sources.passages import Edit, Passage
from link_harvest.patterns import lazy_pattern

PLACEHOLDER = lazy_pattern(r"\{\{|\{%|<%|<\?|\$\{|%7B%7B|%7B%25|\$%7B|^%[A-Z_]+%|^\{")

# Few files have tags, so these are compiled on first use.
_TAG = r"\{\{[^{}\n]{1,500}\}\}|\{%[^{}\n]{1,500}%\}"
_DESTINATION = rf"""(?:\]\( *|\]: +|href=["']|src=["'])((?:[^\s(){{"']{{0,500}}+(?:{_TAG}))++)""".encode()
_ENDS_A_DESTINATION = lazy_pattern(rb"""[ \t"'<>()|]""")
_QUOTED = r"""["'`]?(?P<target>(?:[^"'`{}|]|\b'\b)*?)["'`]?"""
_URL_FILTER = r"(?:\| *(?:relative_url|absolute_url|url|htmlBaseUrl|prepend: *site\.(?:baseurl|url)) *)+"
_SITE = r"(?:\{\{-? *site\.(?:baseurl|url|github\.url) *-?\}\})"
_TARGETS: tuple[tuple[Role, str], ...] = (
    ("ref", rf"\{{\{{[<%] *(?:rel)?ref +(?:path=)?{_QUOTED} *[>%]\}}\}}(?P<rest>#[^{{]*|/?)"),
    ("figure", r"\{\{< figure (?P<target>[^{]*) >\}\}(?P<rest>)"),
    ("link", rf"{_SITE}*/?\{{%-? *link +{_QUOTED} *-?%\}}(?P<rest>#[^{{]*|)"),
    ("post_url", rf"{_SITE}*/?\{{%-? *post_url +{_QUOTED} *-?%\}}(?P<rest>#[^{{]*|)"),
    ("relative_url", rf"""\{{\{{-? *(?=["']){_QUOTED} *{_URL_FILTER}-?\}}\}}(?P<rest>[^{{]*)"""),
    ("link", rf"""\{{\{{-? *(?=["']){_QUOTED} *\| *inputPathToUrl *-?\}}\}}(?P<rest>#[^{{]*|)"""),
    (
        "relative_url",
        rf"""\{{\{{-? *get_url\( *path *= *(?=["']){_QUOTED} *\)(?: *\| *safe)? *-?\}}\}}(?P<rest>[^{{]*)""",
    ),
    ("relative_url", rf"{_SITE}+(?P<target>[^{{]*)(?P<rest>)"),
)
_VALUE = r"""(?:"(?:[^"\\]|\\.){0,2000}+"|`[^`]{0,2000}+`|[^\s"`>%]{1,2000}+)"""
_FIGURE = rf"\{{\{{(?<!`..)[<%]\s*+figure(?:\s++[\w-]++ *+= *+{_VALUE})++".encode()
_PARAMETER = rf"([\w-]++) *+= *+({_VALUE})".encode()
# The text between these tags is code, or is not published.
_VERBATIM = lazy_pattern(rb"(?m)^[ \t]*\{(?:\{[<%]|%-?) *(/|end)?(highlight|comment)\b.*\}[ \t]*$")
_SHORT_COMMENT = lazy_pattern(rb"\{%(?<!`..)-? *comment *-?%\}.{0,1000}?\{%-? *endcomment *-?%\}")


def protect_templates(source: Passage) -> Passage:
    """Rewrites Markdown, line for line, so that it parses as it will once its tags are expanded."""
    if b"{{" not in source.data and b"{%" not in source.data:
        return source
    if b"comment" in source.data or b"highlight" in source.data:
        source = source.edited((*comment.span(), b"") for comment in _SHORT_COMMENT.finditer(source.data))
        source = source.edited(_verbatim_blocks(source.data))
    source = source.edited(_destinations(source.data))
    return source.edited(_figure_parameters(source.data))


def _figure_parameters(data: bytes) -> Iterator[Edit]:
    """Writes `src` as an image and `link` as a link. The others stay, since a caption is Markdown."""
    for figure in re.finditer(_FIGURE, data):
        for found in re.compile(_PARAMETER).finditer(data, *figure.span()):
            target = found[2].decode(errors="ignore").strip('"`')
            if found[1] in (b"src", b"link") and target and not any(sign in target for sign in "{\n"):
                href = escape(f"{{{{< figure {target} >}}}}")
                tag = f'<img src="{href}">' if found[1] == b"src" else f'<a href="{href}">figure</a>'
                yield *found.span(), tag.encode()


def _destinations(data: bytes) -> Iterator[Edit]:
    for found in re.finditer(_DESTINATION, data):
        yield *found.span(1), _ENDS_A_DESTINATION.sub(lambda sign: b"&#%d;" % ord(sign[0]), found[1])


def _verbatim_blocks(data: bytes) -> Iterator[Edit]:
    opening = None
    for tag in _VERBATIM.finditer(data):
        if not tag[1]:
            opening = tag
        elif opening and opening[2] == tag[2]:
            yield opening.end(), tag.start(), b"\n" * data.count(b"\n", opening.end(), tag.start())
            opening = None


def template_target(href: str) -> tuple[Role, str] | None:
    """Returns what a destination names, if it is one of the tags that name a page or a file."""
    for role, pattern in _TARGETS if len(href) < 2000 else ():
        if found := re.fullmatch(pattern, href):
            return role, found["target"] + found["rest"]
    return None
