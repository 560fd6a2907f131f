"""Holds the JavaScript that inspects a page."""

import json
from collections.abc import Sequence
from importlib.resources import files

WATCH_STILLNESS = files(__package__).joinpath("stillness.js").read_text("utf-8")
WATCH_LANDING = files(__package__).joinpath("landing.js").read_text("utf-8")

# "loading", "interactive" or "complete", and whether any script could still change the page.
STATE = """[
  document.readyState,
  document.querySelector("script, iframe, frame, object, embed, meta[http-equiv=refresh i]") !== null
    || document.evaluate("boolean(//@*[starts-with(name(), 'on')])", document).booleanValue,
]"""

LOADED_URLS = "performance.getEntriesByType('resource').map(each => each.name)"

IS_BLANK = "!document.links.length && (document.body?.innerText.length ?? 0) < 100"

# Reading the cookies waits for those still being written, so that none arrives after the jar is emptied.
CLEAR_STORAGE = "sessionStorage.clear(); localStorage.clear(); window.name = ''; document.cookie; true"

_SNAPSHOT = """(limit => {
  globalThis.expansion?.restoreRemovedLinks();
  const root = document.documentElement;
  const shadowRoots = [];
  for (let at = -1, scope = document; scope; scope = shadowRoots[++at]) {
    for (const element of scope.querySelectorAll("*")) if (element.shadowRoot) shadowRoots.push(element.shadowRoot);
  }
  let html = root?.outerHTML ?? "";
  if (shadowRoots.length && root.getHTML) {
    const tags = root.cloneNode(false).outerHTML;
    const end = tags.lastIndexOf("</");
    html = tags.slice(0, end) + root.getHTML({shadowRoots}) + tags.slice(end);
  }
  html = (document.compatMode === "BackCompat" ? "" : "<!doctype html>") + html;
  return [location.href, html.length > limit ? null : html.toWellFormed()];
})(%d)"""


def snapshot(limit: int) -> str:
    """Gives the page's URL and its DOM as HTML, which is null if it has over `limit` characters."""
    return _SNAPSHOT % limit


def is_still_for(seconds: float) -> str:
    """Gives whether no script is going to run within this time. It needs the page's own world."""
    return f"globalThis[Symbol.for('link-harvest.isStillFor')]({seconds * 1000})"


def landing(clicks: Sequence[str]) -> str:
    """Gives a `Landing`, and clicks the page's links to these fragments. It needs the page's own world."""
    return f"globalThis[Symbol.for('link-harvest.landing')]({json.dumps(list(clicks))})"
