"""Template tags in link destinations: Hugo's shortcodes, and Liquid or Jinja."""

import re
from html import escape

from link_harvest.model.sources import Role

PLACEHOLDER = re.compile(r"\{\{|\{%|<%|<\?|\$\{|%7B%7B|%7B%25|\$%7B|^%[A-Z_]+%|^\{")

_TAG = r"\{\{[^{}\n]{1,500}\}\}|\{%[^{}\n]{1,500}%\}"
_DESTINATION = re.compile(rf"""(\]\( *|\]: +|(?:href|src)=["'])((?:[^\s(){{"']{{0,500}}+(?:{_TAG}))++)""")
_ENDS_A_DESTINATION = re.compile(r"""[ \t"'<>()|]""")
_QUOTED = r"""["'`]?(?P<target>[^"'`{}|]*?)["'`]?"""
_URL_FILTER = r"(?:relative_url|absolute_url|prepend: *site\.baseurl)"
_SITE = r"(?:\{\{-? *site\.(?:baseurl|url|github\.url) *-?\}\})"
_TARGETS: tuple[tuple[Role, re.Pattern[str]], ...] = (
    ("ref", re.compile(rf"\{{\{{[<%] *(?:rel)?ref +(?:path=)?{_QUOTED} *[>%]\}}\}}(?P<rest>#[^{{]*|/?)")),
    ("figure", re.compile(r"\{\{< figure (?P<target>[^{]*) >\}\}(?P<rest>)")),
    ("link", re.compile(rf"{_SITE}*/?\{{%-? *link +{_QUOTED} *-?%\}}(?P<rest>#[^{{]*|)")),
    ("post_url", re.compile(rf"{_SITE}*/?\{{%-? *post_url +{_QUOTED} *-?%\}}(?P<rest>#[^{{]*|)")),
    (
        "relative_url",
        re.compile(rf"""\{{\{{-? *(?=["']){_QUOTED} *\| *{_URL_FILTER} *-?\}}\}}(?P<rest>[^{{]*)"""),
    ),
    ("relative_url", re.compile(rf"{_SITE}+(?P<target>[^{{]*)(?P<rest>)")),
)
_VALUE = r"""(?:"(?:[^"\\]|\\.){0,2000}+"|`[^`]{0,2000}+`|[^\s"`>%]{1,2000}+)"""
_FIGURE = re.compile(rf"(?<!`)\{{\{{[<%]\s*+figure(?:\s++[\w-]++ *+= *+{_VALUE})++")
_PARAMETER = re.compile(rf"([\w-]++) *+= *+({_VALUE})")
# The text between these tags is code, or is not published.
_VERBATIM = re.compile(r"^[ \t]*\{(?:\{[<%]|%-?) *(/|end)?(highlight|comment)\b.*\}[ \t]*$", re.MULTILINE)
_SHORT_COMMENT = re.compile(r"(?<!`)\{%-? *comment *-?%\}.{0,1000}?\{%-? *endcomment *-?%\}")


def protect_templates(text: str) -> str:
    """Rewrites Markdown, line for line, so that it parses as it will once its tags are expanded."""
    if "{{" not in text and "{%" not in text:
        return text
    text = _DESTINATION.sub(_as_entities, _without_verbatim_blocks(_SHORT_COMMENT.sub("", text)))
    return _FIGURE.sub(lambda figure: _PARAMETER.sub(_figure_parameter, figure[0]), text)


def _figure_parameter(found: re.Match[str]) -> str:
    """Writes `src` as an image and `link` as a link. The others stay, since a caption is Markdown."""
    target = found[2].strip('"`')
    if found[1] not in ("src", "link") or not target or any(sign in target for sign in "{\n"):
        return found[0]
    href = escape(f"{{{{< figure {target} >}}}}")
    return f'<img src="{href}">' if found[1] == "src" else f'<a href="{href}">figure</a>'


def _as_entities(found: re.Match[str]) -> str:
    return found[1] + _ENDS_A_DESTINATION.sub(lambda sign: f"&#{ord(sign[0])};", found[2])


def _without_verbatim_blocks(text: str) -> str:
    parts, kept_from, opening = [], 0, None
    for tag in _VERBATIM.finditer(text):
        if not tag[1]:
            opening = tag
        elif opening and opening[2] == tag[2]:
            parts += [text[kept_from : opening.end()], "\n" * text.count("\n", opening.end(), tag.start())]
            kept_from, opening = tag.start(), None
    return "".join([*parts, text[kept_from:]])


def template_target(href: str) -> tuple[Role, str] | None:
    """Returns what a destination names, if it is one of the tags that name a page or a file."""
    for role, pattern in _TARGETS if len(href) < 2000 else ():
        if found := pattern.fullmatch(href):
            return role, found["target"] + found["rest"]
    return None
