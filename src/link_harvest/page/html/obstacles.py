"""Detects a page that stands in for the content: an app shell, a consent wall or a bot challenge."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from turbohtml import Document, Element

from link_harvest.model.documents import Obstacle
from link_harvest.page.html.facts import Scripts
from link_harvest.page.layout.boxes import Layout, TextRun
from link_harvest.page.text import collapse
from link_harvest.text.words import SAYS_NOT_FOUND

if TYPE_CHECKING:
    from link_harvest.page.regions.assignment import TextRegion

# In characters of visible text, or in links. A page with more has content.
MAX_OBSTACLE_TEXT = 3000
_MAX_CHALLENGE_TEXT = 800
_MAX_CHALLENGE_LINKS = 5
_MAX_WALL_LINKS = 15
_MAX_TEXT_BESIDE_WALL = 30
_MAX_TEXT_BESIDE_MOUNT = 100
_MAX_TEXT_BESIDE_EMPTY_BLOCK = 20
_MAX_SNIPPET = 2000

# Few pages get as far as these patterns, so they are compiled on first use.
_CHALLENGE_TITLE = (
    r"^(?:just a moment|attention required|one more step|are you a (?:robot|human)|pardon our interruption"
    r"|checking your browser|(?:human|bot) verification|robot check|ddos-guard|client challenge|bot detection"
    r"|(?:making sure|checking|verifying)(?: that)? you(?: a|.)re (?:a )?(?:human|not a (?:ro)?bot)"
    r"|(?:\w+ )?security checkpoint|verifying your (?:browser|connection))"
    r"[\s.…!?]*(?:$|[|–-] )"
)
_CHALLENGE_TEXT = (
    r"checking (?:your browser|if the site connection is secure)|enable javascript and cookies to continue"
    r"|(?:verify(?:ing)?|confirm|prove|mak(?:e|ing) sure)(?: that)? you(?: a|.)re (?:a )?(?:human|not a (?:ro)?bot)"
    r"|unusual traffic from your|complete the (?:security check|captcha)|incapsula incident id"
)
_CHALLENGE_MARKUP = (
    "#challenge-form, #challenge-error-text, #px-captcha, script[src*='captcha-delivery.'], #sec-if-cpt-container,"
    " iframe[src*=_Incapsula_Resource], meta[content*='/.well-known/sgcaptcha/']"
)
# A proof of work may explain itself at length and in any language, but only its own page has these scripts.
_PROOF_OF_WORK = "script:is([id^=anubis_], [src*='/.within.website/'], [src*='/.well-known/'][src*='/challenge/'])"
_AT_WORK = r"\b(?:loading|calculating|verifying|please wait)(?:\.\.\.|…)"
_CONSENT_TOPIC = r"cookie|consent|privacy|personal ?data|before ?you ?continue|einwilligung|datenschutz"
_CONSENT_CHOICE = (
    r"^(?:(?:yes|ok),? )?(?:i |j.|alle |tout |ich )?(?:accept|agree|allow|consent|akzeptieren|zustimmen|einverstanden"
    r"|aceptar|acepto|accetta|accetto|accepter?|aceitar|akkoord)"
    r"(?: (?:all|and|&|cookies|continue|close|todo|tutto))*\W*$"
)
_WAITING = (
    r"(?:requires?|enable|needs?|turn on|without) javascript|javascript (?:is |must be )?(?:required|disabled|enabled)"
    r"|^(?:loading|please wait)\b.{0,30}$"
)
_MOUNT_POINTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #main, #content, main, app-root, [ng-view], [ui-view]"
)
_NAMED_BLOCKS = ":is(div, ul, section)[id]"
_MAIN_BLOCKS = ":is(main, [role=main]) :is(p, li):not(:is(nav, header, footer, aside, [role]:not([role=main])) *)"
_BUILDS_PAGE = (
    r"innerhtml|outerhtml|insertadjacent|insertbefore|append|prepend|replacechildren|document\.write|attachshadow"
    r"|textcontent|innertext|\.html\(|render|hydrate|mount|import\b|location"
)
_ANALYTICS = (
    r"analytics|googletagmanager|gtag|gtm\.|plausible|matomo|piwik|_paq|hotjar|fbevents|clarity\.ms|umami|usefathom"
    r"|statcounter|cloudflareinsights|goatcounter"
)


def _may_build_content(scripts: Scripts, is_blank: bool) -> bool:
    """Tells by its URL or its text whether a script could fill the page. On a blank page, any could."""
    return any(not _matches(_ANALYTICS, source) for source in scripts.sources) or any(
        len(text) > _MAX_SNIPPET or ((is_blank or _matches(_BUILDS_PAGE, text)) and not _matches(_ANALYTICS, text))
        for text in scripts.texts
    )


def may_be_obstacle(tree: Document, text: str, title: str, scripts: Scripts) -> bool:
    """Tells by a lower bound of the visible text whether looking for an obstacle is worth the cost of a layout."""
    if len(text) > MAX_OBSTACLE_TEXT:
        return False
    is_short = len(text) <= _MAX_CHALLENGE_TEXT
    if is_short or _matches(_CONSENT_TOPIC, text):
        return True
    return any(scripts) and (_has_placeholder(tree, text) or _is_proof_of_work(tree, text, title))


def _is_proof_of_work(tree: Document, text: str, title: str) -> bool:
    """An article may have the same title, but is not at work."""
    return bool(tree.select_one(_PROOF_OF_WORK)) or (_matches(_CHALLENGE_TITLE, title) and _matches(_AT_WORK, text))


def _has_placeholder(tree: Document, text: str) -> bool:
    """Looks for what every shell with links has: words about waiting, or an empty element for a script to fill."""
    words = text.lower()
    if "javascript" in words or "loading" in words or "please" in words:
        return True
    return any(map(_is_empty, tree.select(f"{_MOUNT_POINTS}, {_NAMED_BLOCKS}")))


def find_obstacle(tree: Document, layout: Layout, title: str, scripts: Scripts) -> Obstacle | None:
    """Detects a bot challenge or a consent wall."""
    if len(layout.text) > MAX_OBSTACLE_TEXT:
        return None
    if _is_challenge(tree, layout, title) or (any(scripts) and _is_proof_of_work(tree, layout.text, title)):
        return "challenge"
    return "consent" if _is_consent_wall(tree, layout) else None


def may_be_shell(tree: Document, layout: Layout, scripts: Scripts) -> bool:
    """Makes the tests that need no regions. `is_shell` makes the rest."""
    if len(layout.text) > MAX_OBSTACLE_TEXT or not any(scripts):
        return False
    if (layout.refs and not _has_placeholder(tree, layout.text)) or _has_main_content(tree):
        return False
    return _may_build_content(scripts, is_blank=not layout.text.strip() and not layout.refs)


def _has_main_content(tree: Document) -> bool:
    """Looks in a `main` landmark for a paragraph or an item that rules a shell out."""
    for block in tree.select(_MAIN_BLOCKS):
        text = collapse(block.text)
        if (len(text) > _MAX_TEXT_BESIDE_MOUNT or block.select_one("a[href]")) and not _matches(_WAITING, text):
            return True
    return False


def _is_challenge(tree: Document, layout: Layout, title: str) -> bool:
    if len(layout.text) > _MAX_CHALLENGE_TEXT or len(layout.refs) > _MAX_CHALLENGE_LINKS:
        return False
    if _matches(_CHALLENGE_TITLE, title) or tree.select_one(_CHALLENGE_MARKUP):
        return True
    # A contact form may have a captcha too.
    return _matches(_CHALLENGE_TEXT, layout.text) and not tree.select_one("textarea:not([name*=captcha]), [type=email]")


def _is_consent_wall(tree: Document, layout: Layout) -> bool:
    """Looks for a consent choice with nearly no other text. A banner over a page is not a wall."""
    if len(layout.refs) > _MAX_WALL_LINKS or not _matches(_CONSENT_TOPIC, layout.text):
        return False
    controls = tree.select("button, input[type=submit i], input[type=button i], a")
    choice = next((c for c in controls if _matches(_CONSENT_CHOICE, collapse(c.attr("value") or c.text))), None)
    if choice is None:
        return False
    around = set(choice.ancestors)
    holders = (box for box in reversed(layout.boxes) if box.element in around)
    notice = next((box for box in holders if _matches(_CONSENT_TOPIC, layout.text_of(box))), layout.boxes[0])
    inside = _off_topic(layout, layout.runs[notice.first_run : notice.stop_run])
    outside = _off_topic(layout, layout.runs[: notice.first_run] + layout.runs[notice.stop_run :])
    if _length(outside) > _MAX_TEXT_BESIDE_WALL or _link_count(outside) > 1:
        return False
    return _length(inside) <= 0.6 * len(layout.text)


def is_shell(tree: Document, layout: Layout, regions: "list[TextRegion]") -> bool:
    """Looks for an empty content area. Menus and a footer may be there already."""
    content = [run for run, region in zip(layout.runs, regions, strict=True) if region.region in ("main", "other")]
    if _length(content) > _MAX_CHALLENGE_TEXT:
        return False
    real = [run for run in content if not _matches(_WAITING, layout.text_of(run))]
    length = _length(real)
    if length > _MAX_TEXT_BESIDE_MOUNT or _link_count(real):
        return False
    if tree.select_one("frameset, meta[http-equiv=refresh i]:not(noscript *)"):
        return False
    if len(real) < len(content) or any(map(_is_empty, tree.select(_MOUNT_POINTS))):
        return True
    if length:
        is_heading = length <= _MAX_TEXT_BESIDE_EMPTY_BLOCK
        is_error_page = any(SAYS_NOT_FOUND.search(layout.text_of(run)) for run in real)  # which has no more to say
        return is_heading and not is_error_page and any(map(_is_empty, tree.select(_NAMED_BLOCKS)))
    return not len(layout.refs) and _is_empty(layout.boxes[0].element)


def _is_empty(element: Element) -> bool:
    shown = "a[href], :is(img, iframe, video, input, canvas, embed, object):not(noscript *)"
    return not element.text.strip() and not element.select_one(shown)


def _off_topic(layout: Layout, runs: list[TextRun]) -> list[TextRun]:
    return [run for run in runs if not _matches(f"{_CONSENT_TOPIC}|terms|accept|reject|agree", layout.text_of(run))]


def _matches(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text.lower()))


def _length(runs: Iterable[TextRun]) -> int:
    return sum(run.end - run.start for run in runs)


def _link_count(runs: Iterable[TextRun]) -> int:
    return sum(run.stop_ref - run.first_ref for run in runs)
