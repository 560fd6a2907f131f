"""Finds a "load more" control, which hides links until it is pressed."""

import re

from turbohtml import Document, Element

from link_harvest.page.text import collapse
from link_harvest.patterns import lazy_pattern

_ITEMS = r"(?:\w+ )?(?:posts|articles|stories|news|results|items|products|entries|videos|jobs|events|comments|reviews)"
# These are compiled on first use, since many pages have no button.
_LOADS_ITEMS = (
    r"load (?:\d+ )?(?:more|older|next|earlier)\b.*|(?:show|view|see) (?:\d+ )?(?:more|older) ITEMS|more ITEMS"
    r"|(?:mehr|weitere)(?: \w+)? laden|charger (?:plus|davantage)\b.*|cargar más\b.*|carica altr\w+\b.*"
    r"|carregar mais\b.*|meer(?: \w+)? laden|laad meer\b.*|загрузить (?:ещ[её]|больше)"
    r"|(?:さらに|もっと)読み込む|加载更多|載入更多"
).replace("ITEMS", _ITEMS)
# These as often unfold a paragraph or a menu, so they count only below a list of links.
_SHOWS_MORE = lazy_pattern(
    r"(?:show|view|see) (?:\d+ )?more|(?:mehr|weitere)(?: \w+)? anzeigen|(?:voir|afficher) plus"
    r"|(?:ver|mostrar) m[áa]i?s|mostra (?:altr\w+|di più)|toon meer|показать (?:ещ[её]|больше)"
    r"|もっと見る|查看更多|더 ?보기"
)
_CONTROLS = "button, input[type=button i], [role=button], [onclick], [class*=load i]"
_SCRIPTED_LINKS = "a:is(:not([href]), [href='#'], [href='#!'], [href^=javascript i])"
_NEVER_LOADS = "[disabled], [aria-disabled=true], [aria-expanded], [aria-haspopup]"
_NAME = lazy_pattern(r"[A-Za-z_][\w-]*", re.ASCII)
_MAX_LABEL_CHARS = 40
_MAX_PARTS = 10  # elements in a control
_MAX_CANDIDATES = 50
_MAX_WRAPPERS = 3  # around the control, and around the items
_MIN_ITEMS = 3


def find_load_more(tree: Document) -> str | None:
    """Returns a CSS selector for such a control. Hidden text must be gone, and inline elements still there."""
    vague = 0
    for control in tree.select(_CONTROLS) + tree.select(_SCRIPTED_LINKS):
        if len(control) > _MAX_PARTS or not (label := _label(control)):
            continue
        is_evident = bool(re.fullmatch(_LOADS_ITEMS, label))
        if not is_evident and _SHOWS_MORE.fullmatch(label) and (vague := vague + 1) <= _MAX_CANDIDATES:
            is_evident = _follows_items(control)
        if is_evident and not control.matches(_NEVER_LOADS) and not control.closest("nav, [role=navigation], [hidden]"):
            return _selector(tree, control.select_one("button, a") or control)
    return None


def _label(control: Element) -> str:
    text = collapse(control.text or control.attr("value") or control.attr("aria-label") or "")
    return re.sub(r"^\W+|[\W\d]+$", "", text.lower()) if len(text) <= _MAX_LABEL_CHARS else ""


def _follows_items(control: Element) -> bool:
    """Tells whether the control comes after several like elements with links, or after a block of such elements."""
    if control.closest("header, footer, aside"):
        return False
    for element in [control, *control.ancestors][:_MAX_WRAPPERS]:
        if before := [each for each in element.previous_siblings if isinstance(each, Element)]:
            items = before
            for _ in range(_MAX_WRAPPERS):
                if sum(each.tag == items[0].tag and bool(each.select_one("a[href]")) for each in items) >= _MIN_ITEMS:
                    return items[0].tag != "p"
                items = [each for each in reversed(items[0].children) if isinstance(each, Element)]
                if not items:
                    break
            return False
    return False


def _selector(tree: Document, control: Element) -> str:
    """Prefers an id or a class, since a path by position changes as items are added."""
    names = [("#", control.attr("id") or ""), *((".", name) for name in (control.attr("class") or "").split()[:10])]
    tag = control.tag if _NAME.fullmatch(control.tag) else "*"
    selectors = [*(tag + sign + name for sign, name in names if _NAME.fullmatch(name)), tag]
    return next((selector for selector in selectors if len(tree.select(selector)) == 1), None) or control.css_path()
