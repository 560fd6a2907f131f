"""Finds positive evidence that a page stands in for the site: a sign-in form or a maintenance notice."""

import re

from turbohtml import Document, Element, Text

from link_harvest.model.documents import WallEvidence

# In characters of text, or in links. A page with more has content of its own.
_MAX_TEXT = 800
_MAX_TEXT_BESIDE_FORM = 250
_MAX_LINKS_BESIDE_FORM = 2

_TEMPLATE = "nav, header, footer, aside, [role=navigation], [role=banner], [role=contentinfo], [hidden]"
_UNSEEN = ("script", "style", "noscript", "template", "svg", "select")
# Few pages get as far as these patterns, so they are compiled on first use.
_SIGN_IN_HELP = r"forg[eo]t|reset|passw|regist|sign|log.?[io]n|account|sso|auth|privacy|terms|legal|help|support"
_MAINTENANCE = (
    r"maintenance|be right back|back (?:online )?(?:soon|shortly)|temporarily (?:unavailable|down|offline)"
    r"|wartung|mantenimiento|manutenzione|manutenção|onderhoud|underhåll|konserwac|przerwa techniczna"
    r"|технические работы|техническое обслуживание|メンテナンス|维护|維護|점검"
)


def wall_evidence(tree: Document, title: str | None, short_text: str | None) -> WallEvidence | None:
    """Says whether a page is nothing but a password form, or a short notice with maintenance wording.

    `short_text` is the page's visible text, or None if it is too long for a notice.
    """
    password = tree.select_one("input[type=password i]")
    if password and _is_only_content(password):
        return "sign-in"
    if short_text is not None and re.search(_MAINTENANCE, f"{title or ''} {short_text}".lower()):
        return "maintenance"
    return None


def _is_only_content(password: Element) -> bool:
    body = password.closest("body")
    if body is None or password.closest(_TEMPLATE):
        return False
    # Some frameworks wrap the whole page in one form, so the text within it is bounded too.
    if _text_length(body, _TEMPLATE) > _MAX_TEXT or _text_length(body, f"{_TEMPLATE}, form") > _MAX_TEXT_BESIDE_FORM:
        return False
    links = (link for link in body.select("a[href]") if not link.closest(_TEMPLATE))
    others = [link for link in links if not re.search(_SIGN_IN_HELP, f"{link.attr('href')} {link.text}".lower())]
    return len(others) <= _MAX_LINKS_BESIDE_FORM


def _text_length(body: Element, left_out: str) -> int:
    """Counts the characters of visible text outside the elements that match the selector `left_out`."""
    length, elements = 0, [body]
    while elements:
        for node in elements.pop():
            if isinstance(node, Text):
                length += len(" ".join(node.data.split()))
            elif isinstance(node, Element) and node.tag not in _UNSEEN and not node.matches(left_out):
                elements.append(node)
    return length
