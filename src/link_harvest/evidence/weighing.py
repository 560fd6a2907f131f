"""Weighs claims against their source, and joins the results of the sources that one claim cites."""

from collections.abc import Sequence
from functools import cache
from unicodedata import normalize

import msgspec
from msgspec.structs import replace

from link_harvest.evidence.details import DetailChecker, Setting
from link_harvest.evidence.directives import fragment_for
from link_harvest.evidence.folding import fold
from link_harvest.evidence.passages import BestPassage, Matches, WordIndex, terms_of
from link_harvest.model.citations import Evidence, EvidenceStatus, UncheckedReason
from link_harvest.model.documents import PageText
from link_harvest.page.language import is_other_language, language_of_text
from link_harvest.patterns import lazy_pattern

# A passage is on a claim's subject if it has this share of the claim's words, and the whole source the second.
_LEAST_IN_PASSAGE = 0.2
_LEAST_IN_SOURCE = 1 / 3
_LONG_SOURCE = 20_000  # characters
_MOST_IN_TRANSLATION = 2 / 3  # names and many stems are the same in another language
_PAYWALL = lazy_pattern(
    r"(?:subscribe|sign in|log ?in|register|sign up|subscription|an account|become a member|purchase|upgrade)"
    r"[^.\n]{0,40} to (?:continue|keep reading|read (?:on|more|the (?:full|rest|whole)|this)|unlock|(?:view|access) th)"
    r"|to (?:continue|keep) reading|(?:for|to) (?:our )?(?:paid |paying |premium )?(?:subscribers|members) only"
    r"|(?:only (?:available )?|reserved |exclusive(?:ly)? |is )(?:for|to) (?:our )?(?:paid |paying )?subscribers"
    r"|(?:subscriber|member)s?-only|already a subscriber|preview of subscription content|subscription (?:is )?required"
    r"|limit of free articles|free articles? (?:limit|remaining)|nur fur abonnenten|reserve aux abonnes"
    r"|exclusivo para suscriptores"
)
_PROSE_LINE = 100  # characters; a shorter line may be a menu's or a teaser's
_MOST_STUB_PROSE = 1200
_MOST_STUB_CHARS = 20_000


class Weighed(msgspec.Struct, frozen=True):
    """What one source has of one claim."""

    unchecked: UncheckedReason | None = None
    is_related: bool = False
    passage: str | None = None
    fragment: str | None = None
    missing: list[str] = []


def weigh(packed: bytes, statements: Sequence[str], is_whole: bool, neighbours: str = "") -> list[Weighed]:
    """Takes a packed `PageText`, and the claims without their marks.

    `is_whole` says that the source was read to its end. `neighbours` are some of the citing page's claims.
    """
    source = PageText.unpacked(packed)
    source = replace(source, text=normalize("NFC", source.text))
    folded = fold(source.text)
    if not folded.strip() or _is_paywall_stub(folded):
        return [Weighed("paywall" if folded.strip() else "no-text")] * len(statements)
    index, details = WordIndex(folded), DetailChecker(f"{folded}\n{fold(source.metadata)}")
    language = cache(lambda: language_of_text(source.text))  # most claims share enough words not to ask

    def weigh_one(statement: str) -> Weighed:
        if not (terms := terms_of(statement)):
            return Weighed("no-claim")
        matches = Matches(terms, source.text, index)
        passage = matches.best_passage()
        is_shared = passage is not None and passage.source_words > _MOST_IN_TRANSLATION * passage.claim_words
        if not is_shared and is_other_language(statement, neighbours, language()):
            return Weighed("language")
        missing = details.missing(statement, Setting(matches.support, passage[:2] if passage else (0, 0)))
        is_related = passage is not None and _is_on_subject(passage, len(folded))
        if not is_whole and (missing or not is_related):
            return Weighed("too-long")
        if passage is None:
            return Weighed(missing=missing)
        text = source.text[passage.start : passage.end].replace("\n", " ").strip()
        return Weighed(None, is_related, text, fragment_for(source, *passage.core), missing)

    return [weigh_one(normalize("NFC", statement)) for statement in statements]


def evidence_of(claim: str, url: str, own: Weighed, all_cited: Sequence[Weighed]) -> Evidence:
    """`all_cited` has each source of the claim, since any of them may have a quotation or a number."""
    if own.unchecked:
        return Evidence(claim, "unchecked", None, None, [], own.unchecked)
    missing = [each for each in own.missing if all(other.unchecked or each in other.missing for other in all_cited)]
    status: EvidenceStatus = "unrelated" if not own.is_related else "mismatch" if missing else "matched"
    return Evidence(claim, status, own.passage, own.fragment and f"{url}#{own.fragment}", missing, None)


def _is_on_subject(passage: BestPassage, source_chars: int) -> bool:
    """One word in common is chance, and in a long source two, unless the claim has little else."""
    is_chance = passage.words <= 1 + (source_chars > _LONG_SOURCE) and passage.claim_words > 2 * passage.words
    shares = passage.words / passage.claim_words, passage.source_words / passage.claim_words
    return not is_chance and shares[0] >= _LEAST_IN_PASSAGE and shares[1] >= _LEAST_IN_SOURCE


def _is_paywall_stub(folded: str) -> bool:
    """A whole article may also ask its reader to subscribe."""
    if len(folded) > _MOST_STUB_CHARS:
        return False
    prose = sum([len(line) for line in folded.split("\n") if len(line) >= _PROSE_LINE])
    return prose <= _MOST_STUB_PROSE and _PAYWALL.search(folded) is not None
