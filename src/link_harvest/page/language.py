"""Tells whether a sentence is in the language of a text."""

from heapq import nlargest

from turbohtml.detect import LanguageDetection, LanguageMatch, detect_language

# Among all languages, a short sentence is often taken for a rare one.
_COMMON = frozenset({"eng", "deu", "fra", "spa", "por", "ita", "nld"})
_SURE = LanguageDetection(threshold=0.9)
_SAMPLE_CHARS = 1000
_SURE_CHARS = 100


def language_of_text(text: str) -> LanguageMatch:
    """`text` has a line for each block, of which the longest are likeliest to be prose."""
    return detect_language(" ".join(nlargest(5, text.split("\n"), key=len))[:_SAMPLE_CHARS], _SURE)


def is_other_language(sentence: str, neighbours: str, known: LanguageMatch) -> bool:
    """One in ten short sentences is taken for another language, so it is judged with `neighbours` from its own page."""
    if known.language is None:
        return False
    if detect_language(sentence).script != known.script:
        return True
    sample = sentence if len(sentence) >= _SURE_CHARS else f"{sentence} {neighbours}"[: 3 * _SURE_CHARS]
    found = detect_language(sample, LanguageDetection(threshold=_SURE.threshold, allowed=_COMMON | {known.language}))
    return found.language not in (None, known.language)
