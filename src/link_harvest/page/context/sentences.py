"""Splits text into sentences. Its white space must be collapsed."""

import re

_CLOSERS = "\"')\\]”’»」』）"
_NOTE_MARK = r"(?: ?\[\d[\d,–-]{0,10}\]|\[[\w ]{1,20}\])"
# A stop, with the closing quotes and footnote marks that belong to its sentence. A wide stop needs no space after it.
_STOP = re.compile(
    rf"[.!?…।؟。！？](?:(?<=[。！？])[。！？{_CLOSERS}]*(?:\[\d+\])* ?"
    rf"|[{_CLOSERS}]{{0,3}}{_NOTE_MARK}{{0,12}}(?: |$)|(?<=[a-z]\.)\d{{1,3}} )"
)
_NEVER_LAST = frozenset(
    "mr mrs ms dr prof sr sra st mt messrs rev hon gen col lt sgt capt cmdr gov sen rep pres supt "  # noqa: SIM905
    "e.g i.e eg ie cf vs viz z.b bzw vgl mme mlle".split()
)
_SELDOM_LAST = frozenset(
    "etc inc ltd co corp bros jr no nos nr fig figs eq eqs sec sect ch chap vol vols p pp ed eds al approx "  # noqa: SIM905
    "dept univ ave blvd rd ft ca est resp incl ref refs ver tel ph.d proc conf trans "
    "jan feb mar apr jun jul aug sep sept oct nov dec calif fla mass conn ill mich minn wash".split()
)
_OPENS_SENTENCE = re.compile(
    r"(?:The|This|That|These|Those|There|It|Its|He|She|They|We|You|If|In|But|And|For|See|When|However|An?) "
)
_BEFORE_WORD = re.compile(r"[ (\[:\"“‘—]")
_INITIALS = re.compile(r"(?:[^\W\d_]\.)*[^\W\d_]")
_NUMBERING = re.compile(r"(?:[A-Z][a-z]+ )?[\dA-Z]{1,3}(?:\.\d+)*|[IVX]+|[a-z]")
_LONGEST_ABBREVIATION = 12


def sentence_starts(text: str, start: int, end: int) -> list[int]:
    """Returns the offsets at which the sentences of `text[start:end]` begin, with `start` first and `end` last."""
    starts = [start]
    for stop in _STOP.finditer(text, start, end):
        following = stop.end()
        if following < end and _ends_sentence(text, starts[-1], stop.start(), following):
            starts.append(following)
    starts.append(end)
    return starts


def _ends_sentence(text: str, start: int, stop: int, following: int) -> bool:
    mark, upcoming = text[stop], text[following]
    if mark in "。！？":
        return True
    if mark != ".":
        return not upcoming.islower()
    if stop - start <= _LONGEST_ABBREVIATION + 4 and _NUMBERING.fullmatch(text, start, stop):
        return False
    word = _BEFORE_WORD.split(text[max(start, stop - _LONGEST_ABBREVIATION) : stop])[-1].lower()
    if word in _NEVER_LAST:
        return False
    if word in _SELDOM_LAST or (len(word) < 8 and _INITIALS.fullmatch(word)):
        return bool(_OPENS_SENTENCE.match(text, following))
    # In manuals a sentence may begin with a lower-case name. After a short word, an abbreviation is likelier.
    return not upcoming.islower() or (len(word) > 5 and word.isalpha())
