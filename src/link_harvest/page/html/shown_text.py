"""Tells whether a page shows a text to its visitor."""

import unicodedata

from link_harvest.model.documents import ParseOptions
from link_harvest.page.html.facts import scripts_of
from link_harvest.page.html.parsing import parse_html
from link_harvest.page.layout.builder import lay_out
from link_harvest.page.layout.visibility import drop_unseen_text
from link_harvest.page.text import collapse

_BUTTONS = "input:is([type=submit i], [type=button i]):not([hidden], [hidden] *, [style*=none] *)"


def find_text(body: bytes, options: ParseOptions, text: str) -> tuple[bool, bool]:
    """Returns whether the text is visible, whatever its white space, and whether the page has scripts."""
    tree = parse_html(body, options)
    is_scripted = any(scripts_of(tree))
    drop_unseen_text(tree, keep_menus=False)  # a signed-out page may have the account's menu, hidden
    shown = lay_out(tree.root, []).text if tree.root else ""
    labels = [button.attr("value") or "" for button in tree.select(_BUTTONS)]
    return any(_plain(text) in _plain(each) for each in (shown, *labels)), is_scripted


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", collapse(text))
