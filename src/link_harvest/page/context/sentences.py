"""Splits text into sentences. Its white space must be collapsed."""

from collections.abc import Iterable

from link_harvest.patterns import lazy_pattern

_WIDE_STOPS = "。！？｡۔"  # these need no space after them
_STOPS = f".!?…‼⁇⁈⁉؟।॥։።။។{_WIDE_STOPS}"
_DIRECTION_MARKS = "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"
_CLOSERS = f"\"')\\]”’»」』）{_DIRECTION_MARKS}"
_CLOSING = rf"(?: »|[“‘«{_CLOSERS}]){{0,4}}"  # French has a space before its closing quote; German closes with “
_PAGES = r"(?::\s?\d[\d,–-]{0,12}(?:\s(?=\[))?)?"  # as Wikipedia writes them after a mark: "[4]: 23–25"
_NOTE_MARK = rf"(?: ?\[\d[\d,–-]{{0,10}}\]{_PAGES}|\[[\w -]{{1,20}}\]|[⁰¹²³⁴-⁹*†‡]{{1,3}})"
# A stop, with the closing quotes and footnote marks that belong to its sentence.
_STOP = lazy_pattern(
    rf"[{_STOPS}](?:(?<=[{_WIDE_STOPS}])[{_WIDE_STOPS}{_CLOSERS}]*(?:\[\d+\])* ?"
    rf"|{_CLOSING}{_NOTE_MARK}{{0,12}}(?: |$)|(?<=[a-z%)]\.)\d{{1,3}} )"
)
MASK = "\0"  # stands for each character of a mark; no page's text has it
_MASKED_STOP = lazy_pattern(
    rf"[{_STOPS}]{_CLOSING}(?:[ ,;–-]{{0,2}}{MASK}++{_PAGES})++{_NOTE_MARK}{{0,12}}"
    r"\.?(?: (?![a-z])|\Z|(?=[A-Z])|(?![\0-\xff]))"
)
_LAST_STOP = lazy_pattern(rf"([{_STOPS}]{_CLOSING}) ?(?:[(\[（][^.()\[\]]{{0,16}})?\Z")
_MAX_BEFORE_MARK = 26  # characters that `_LAST_STOP` can match
_NEVER_LAST = frozenset(
    "mr mrs ms dr prof sr sra st mt messrs rev hon gen col lt sgt capt cmdr gov sen rep pres supt "  # noqa: SIM905
    "e.g i.e eg ie cf vs viz z.b bzw vgl sog ggf evtl inkl mme mlle".split()
)
_SELDOM_LAST = frozenset(
    "etc inc ltd co corp bros jr no nos nr fig figs eq eqs sec sect ch chap vol vols p pp ed eds al approx "  # noqa: SIM905
    "dept univ ave blvd rd ft ca est resp incl ref refs ver tel ph.d proc conf trans usw abb bd "
    "jan feb mar apr jun jul aug sep sept oct okt nov dec dez calif fla mass conn ill mich minn wash".split()
)
_OPENS_SENTENCE = lazy_pattern(
    r"(?:The|This|That|These|Those|There|It|Its|He|She|They|We|You|If|In|But|And|For|See|When|However|An?) "
)
_BEFORE_WORD = lazy_pattern(r"[ (\[:\"“‘—、，（]")
_INITIALS = lazy_pattern(r"(?:[^\W\d_]\.)*[^\W\d_]")
_NUMBERING = lazy_pattern(r"(?:[A-Z][a-z]+ )?[\dA-Z]{1,3}(?:\.\d+)*|[IVX]+|[a-z]")
# German writes an ordinal with a full stop, and a noun with a capital: "im 19. Jahrhundert", "3. Mai".
_GERMAN_ORDINAL = lazy_pattern(
    r"(?i:\b(?:d(?:er|ie|as|e[mns])|[aiu]m|[iva]ns|vom|beim|zu[mr]|(?:[ms]?ein|ihr|jed|unser)(?:e[mnrs]?)?)) \d{1,3}\. "
    r"|\d\. (?:(?:Januar|Jänner|Februar|März|April|Mai|Ju[nl]i|August|September|Oktober|November|Dezember|Auflage)\b"
    r"|Jahrhundert|Jahrtausend|Jh\.)"
)
_LONGEST_ABBREVIATION = 12


def sentence_starts(text: str, start: int, end: int, marked: dict[int, int] | None = None) -> list[int]:
    """Returns the offsets at which the sentences of `text[start:end]` begin, with `start` first and `end` last.

    `marked` has the stops that linked footnote marks follow, each with the offset of the text after its marks.
    """
    stops: Iterable[tuple[int, int]] = (stop.span() for stop in _STOP.finditer(text, start, end))
    starts = [start]
    for stop, following in sorted((dict(stops) | marked).items()) if marked else stops:
        is_marked = bool(marked and stop in marked)
        if stop >= starts[-1] and following < end and _ends_sentence(text, starts[-1], stop, following, is_marked):
            starts.append(following)
    starts.append(end)
    return starts


def masked_sentence_starts(masked: str, start: int, end: int) -> list[int]:
    """As `sentence_starts`, for text in which marks are masked. Those that follow a stop belong to its sentence."""
    return sentence_starts(masked, start, end, dict(stop.span() for stop in _MASKED_STOP.finditer(masked, start, end)))


def stop_before(text: str, start: int, at: int) -> tuple[int, int] | None:
    """Returns the range of the stop and closing quotes that `at` follows, past a space or an opening bracket."""
    found = _LAST_STOP.search(text, max(start, at - _MAX_BEFORE_MARK), at)
    return found.span(1) if found else None


def _ends_sentence(text: str, start: int, stop: int, following: int, is_marked: bool) -> bool:
    mark, upcoming = text[stop], text[following]
    if mark in _WIDE_STOPS:
        return True
    if mark != ".":
        return not upcoming.islower()
    if stop - start <= _LONGEST_ABBREVIATION + 4 and _NUMBERING.fullmatch(text, start, stop):
        return False
    word = _BEFORE_WORD.split(text[max(start, stop - _LONGEST_ABBREVIATION) : stop])[-1].lower()
    if word in _NEVER_LAST:
        return False
    if word[-1:].isdigit() and _is_german_ordinal(text, start, stop):
        return False
    if word in _SELDOM_LAST or (len(word) < 8 and _INITIALS.fullmatch(word)):
        # A footnote mark or a closing quote seldom parts an abbreviation from the name that it belongs to.
        is_closed = text[stop + 1] in '["”' or (is_marked and text[stop + 1] not in " )")
        return (is_closed and upcoming.isupper()) or bool(_OPENS_SENTENCE.match(text, following))
    # In manuals a sentence may begin with a lower-case name. After a short word, an abbreviation is likelier.
    return not upcoming.islower() or (len(word) > 5 and word.isalpha())


def _is_german_ordinal(text: str, start: int, stop: int) -> bool:
    found = _GERMAN_ORDINAL.finditer(text, max(start, stop - 12), stop + 14)
    return any(each.start() < stop < each.end() for each in found)
