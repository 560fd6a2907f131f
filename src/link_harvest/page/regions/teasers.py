"""Finds unnamed boilerplate inside the content: related stories, picture credits, calls to subscribe."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from link_harvest.page.layout.boxes import Box, Layout, TextRun
from link_harvest.page.layout.traits import CAPTION, HEADING, ITEM
from link_harvest.page.regions.reference_lists import SOURCES_LABEL, runs_named_as_sources

_OTHER_STORIES = (
    r"(?:related|more|recent|latest|popular|similar|other|top|recommended)(?: \w+){0,2} "
    r"(?:stories|articles|posts|news|coverage|reads|videos)|you (?:may|might) (?:also )?(?:like|enjoy|be interested)"
    r"|read (?:this )?next|share this|leave a (?:reply|comment)|\d+ (?:comments|responses|replies)"
    r"|most (?:read|popular)"
)
_ASIDE_HEADING = re.compile(rf"\W*(?:{_OTHER_STORIES})\b", re.IGNORECASE)
_ASIDE_LABEL = re.compile(
    rf"\W*(?:(?:{_OTHER_STORIES})(?=[^.]{{0,40}}(?::|$))|(?:more (?:from|on|in|about)|trending)(?=[^.]{{0,40}}(?::|$))"
    r"|about the author|don.t miss|up next|filed (?:under|in)|posted (?:in|by|on)|also (?:read|on|see)|read also"
    r"|(?:related(?: \w+)?|(?:read |see )?more|read|watch|recommended|tags?|tagged|topics|categor\w+|comments|next"
    r"|previous(?:ly)?|(?:photo|image)s?(?: credits?| source)?)(?= ?[:|>»–—-]|$))(?!\w)",
    re.IGNORECASE,
)
_PROMOTION = re.compile(
    r"^\W*(?:click here to )?(?:subscribe|sign up:|donate|support us|©|copyright \W{0,3}\d{4})"
    r"|\b(?:subscribe|sign up)\b.{0,60}\b(?:newsletter|inbox|channel|podcast)|\bour (?:\w+ ){0,3}newsletters?\b"
    r"|(?:^\W*|[.!?:] |\bcan |\band |\bor )(?:follow|like us|join us|find us)\b"
    r".{0,60}(?:@|\bon (?:twitter|facebook|instagram))",
    re.IGNORECASE,
)
_MAX_LABEL = 60  # characters
_MAX_PROMOTION = 400
_MAX_ACRONYM = 20


def asides_of_article(layout: Layout, own: range, leaves_site: Callable[[str], bool]) -> Iterator[int]:
    """The runs of `own` that are not the author's text."""
    sources = runs_named_as_sources(layout)
    is_manual = any(run.box.tag == "pre" for run in layout.runs[own.start : own.stop])
    label = ""  # the heading or lead-in that the run stands under
    for index in own:
        run = layout.runs[index]
        length = run.end - run.start
        if run.box.traits & HEADING or (length <= _MAX_LABEL and not run.linked and _is_label(_opening(layout, run))):
            label = _opening(layout, run)
        if run.stop_ref == run.first_ref:
            if length > 3 * _MAX_LABEL and _ASIDE_LABEL.match(label):
                label = ""  # the article goes on after an inset
            continue
        if index in sources or SOURCES_LABEL.match(label) or _is_source_line(_opening(layout, run)):
            continue
        is_teaser = _ASIDE_LABEL.match(label) and (4 * run.linked > length or length < 2 * _MAX_LABEL)
        is_listed = is_manual and run.box.traits & ITEM
        if is_teaser or (not is_listed and _is_aside(layout, run, leaves_site)):
            yield index


def under_aside_headings(layout: Layout, own: range) -> Iterator[int]:
    """From a heading such as "Related stories" to the end of its block or the next heading of its rank."""
    headings = [box for box in layout.headings if box.first_run in own]
    stop = 0
    for number, heading in enumerate(headings[1:], 1):
        if heading.first_run >= stop and heading.parent and _ASIDE_HEADING.match(_opening(layout, heading)):
            stop = min(heading.parent.stop_run, own.stop)
            for later in range(number + 1, len(headings)):
                if headings[later].tag <= heading.tag or headings[later].first_run >= stop:
                    stop = min(stop, headings[later].first_run)
                    break
            yield from range(heading.first_run, stop)


def _is_aside(layout: Layout, run: TextRun, leaves_site: Callable[[str], bool]) -> bool:
    length = run.end - run.start
    if any(box.tag == "blockquote" for box in islice(run.box.lineage(), 2)) and length > run.linked:
        return bool(_ASIDE_LABEL.match(_opening(layout, run)))
    if not length or _in_figure(run.box) or _ASIDE_LABEL.match(_opening(layout, run)):
        return True
    if length <= _MAX_PROMOTION and _PROMOTION.search(layout.text_of(run)):
        return True
    # A link that stands alone is a source if it leaves the site, and else the headline of another story.
    is_sentence = run.box.tag == "p" and run.linked < length and layout.text[run.end - 1] == "."
    refs = layout.refs[run.first_ref : run.stop_ref]
    if run.linked < 0.8 * length or is_sentence:
        return False
    is_upper_case = length > _MAX_ACRONYM and layout.text_of(run).isupper()
    return is_upper_case or not any(leaves_site(ref.element.attr("href") or "") for ref in refs)


def _opening(layout: Layout, span: TextRun | Box) -> str:
    return layout.text[span.start : min(span.end, span.start + 2 * _MAX_LABEL)]


def _is_label(text: str) -> bool:
    return bool(_ASIDE_LABEL.match(text) or SOURCES_LABEL.fullmatch(text))


def _is_source_line(text: str) -> bool:
    """In news, a line that begins "See also:" names another story."""
    return bool(SOURCES_LABEL.match(text)) and "see also" not in text[:12].lower()


def _in_figure(box: Box) -> bool:
    for outer in islice(box.lineage(), 4):
        if outer.tag in ("blockquote", "table", "td"):
            break
        if outer.traits & CAPTION or outer.tag == "figure":
            return True
    return False
