"""What stands inside an article with no name to give it away: other stories, picture credits, calls to subscribe."""

import re
from collections.abc import Iterator

from turbohtml import Element

from link_harvest.page.layout import Box, Layout, Run
from link_harvest.page.traits import CAPTION, HEADING, REFERENCES

_SOURCES_LABEL = re.compile(
    r"\W*(?:references?|sources?|bibliography|(?:foot|end)?notes|citations|works cited|further (?:reading|information)"
    r"|see also|external links|links|resources|next steps|via|quellen?|literatur|einzelnachweise|r[ée]f[ée]rences|fuentes?)\b",
    re.IGNORECASE,
)
_OTHER_STORIES = (
    r"(?:related|more|recent|latest|popular|similar|other|top|recommended)(?: \w+){0,2} "
    r"(?:stories|articles|posts|news|coverage|reads|videos)|you (?:may|might) (?:also )?(?:like|enjoy|be interested)"
    r"|read (?:this )?next|share this|leave a (?:reply|comment)|\d+ (?:comments|responses|replies)|most (?:read|popular)"
)
_ASIDE_HEADING = re.compile(rf"\W*(?:{_OTHER_STORIES})\b", re.IGNORECASE)
_ASIDE_LABEL = re.compile(
    rf"\W*(?:{_OTHER_STORIES}|more (?:from|on|in|about)|about the author|trending|don.t miss|up next|filed (?:under|in)"
    r"|posted (?:in|by|on)|also (?:read|on|see)|read (?:also|more)|(?:related(?: \w+)?|more|read|watch|recommended|tags?|tagged"
    r"|topics|categor\w+|comments|next|previous(?:ly)?|(?:photo|image)s?(?: credits?| source)?)(?= ?[:|>»–—-]|$))(?!\w)",
    re.IGNORECASE,
)
_APPEAL = re.compile(
    r"^\W*(?:click here to )?(?:subscribe|sign up:|donate|support us|©|copyright \W{0,3}\d{4})"
    r"|\b(?:subscribe|sign up)\b.{0,60}\b(?:newsletter|inbox|channel|podcast)|\bour (?:\w+ ){0,3}newsletters?\b"
    r"|(?:^\W*|[.!?:] |\bcan |\band |\bor )(?:follow|like us|join us|find us)\b.{0,60}(?:@|\bon (?:twitter|facebook|instagram))",
    re.IGNORECASE,
)
_MAX_LABEL = 60
_MAX_APPEAL = 400
_MAX_TEASER = 500


def teaser_runs(layout: Layout, own: range, external: set[Element], published: bool) -> Iterator[range]:
    """The runs of `own` that are not the author's text. `external` has the elements that lead to other sites."""
    if not published:
        yield from _under_aside_headings(layout, own)
        return
    text = layout.text
    sources = _in_boxes(layout, REFERENCES)
    label = ""  # the heading or lead-in that the run stands under
    for index in own:
        run = layout.runs[index]
        length = run.end - run.start
        if run.box.traits & HEADING or (0 < length <= _MAX_LABEL and not run.linked and _may_introduce(layout, run)):
            label = text[run.start : run.end]
        if run.stop_spot == run.first_spot and not run.linked:
            if length > 3 * _MAX_LABEL and _ASIDE_LABEL.match(label):
                label = ""  # the article goes on after an inset
            continue
        if index in sources or _SOURCES_LABEL.match(label) or _is_source_line(text, run):
            continue
        is_bare = run.linked >= 0.8 * length
        if (_ASIDE_LABEL.match(label) and (run.linked > 0.25 * length or length < 2 * _MAX_LABEL)) or not length or _in_caption(run.box) or _ASIDE_LABEL.match(text, run.start, run.end) or (length <= _MAX_APPEAL and _APPEAL.search(text[run.start : run.end])) or (
            is_bare
            and not any(spot.element in external for spot in layout.spots[run.first_spot : run.stop_spot])
            and not _ends_sentence(text, run)
        ):
            yield range(index, index + 1)


def _may_introduce(layout: Layout, run: Run) -> bool:
    label = layout.text_of(run)
    return bool(_ASIDE_LABEL.match(label) or (_SOURCES_LABEL.match(label) and len(label) < 25))


def _is_source_line(text: str, run: Run) -> bool:
    label = _SOURCES_LABEL.match(text, run.start, run.end)
    return bool(label and text.startswith(":", label.end()) and "see also" not in label[0].lower())


def _ends_sentence(text: str, run: Run) -> bool:
    return run.box.tag == "p" and run.linked < run.end - run.start and text.endswith(".", run.start, run.end)


def _in_boxes(layout: Layout, trait: int) -> set[int]:
    runs: set[int] = set()
    for box in layout.boxes:
        if box.traits & trait and box.first_run not in runs:
            runs.update(range(box.first_run, box.stop_run))
    return runs


def _in_caption(box: Box) -> bool:
    outer: Box | None = box
    for _ in range(4):
        if outer is None or outer.tag in ("blockquote", "table"):
            break
        if outer.traits & CAPTION or outer.tag == "figure":
            return True
        outer = outer.parent
    return False


def _under_aside_headings(layout: Layout, own: range) -> Iterator[range]:
    """From a heading such as "Related stories" to the end of its block or the next heading of its rank."""
    headings = [box for box in layout.boxes if box.traits & HEADING and box.first_run in own]
    covered = 0
    for number, heading in enumerate(headings):
        if (
            number
            and heading.first_run >= covered
            and heading.parent
            and _ASIDE_HEADING.match(layout.text, heading.start, heading.end)
        ):
            peers = (headings[later] for later in range(number + 1, len(headings)))
            stop = min(heading.parent.stop_run, own.stop)
            covered = min(
                next((box.first_run for box in peers if box.tag <= heading.tag or box.first_run >= stop), stop), stop
            )
            yield range(heading.first_run, covered)
