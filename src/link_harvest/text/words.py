"""Holds the words that several layers share."""

import re

from link_harvest.patterns import lazy_pattern

MONTHS = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november",
    "december",
)  # fmt: skip
# Chinese, Japanese and Thai put no space between words, and Korean joins particles to them.
_UNSEGMENTED = lazy_pattern(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
# The words that make a question are rare in a page's claims, so a search would take them for the telling ones.
STOP_WORDS = frozenset(
    "a about an and any are as at be been by can could did do does for from had has have how i in is it its many "  # noqa: SIM905
    "much of on or s should that the their there these they this to was were what when where which who whom whose "
    "why will with would".split()
)
# How error pages say "not found": the key words, each with the whole titles or headings that are built on them.
_NOT_FOUND = {
    "not found": ("not found", "page not found", "file not found"),
    "not be found": ("this page could not be found",),
    "no such": ("no such page",),
    "nicht gefunden": ("seite nicht gefunden",),
    "introuvable": ("page introuvable",),
    "non trouv": ("page non trouvée",),
    "no encontrad": ("página no encontrada",),
    "não encontrad": ("página não encontrada",),
    "non trovat": ("pagina non trovata",),
    "niet gevonden": ("pagina niet gevonden",),
    "не найден": ("страница не найдена",),
    "見つかりません": ("ページが見つかりません",),
    "未找到": ("页面未找到",),
    "找不到": ("找不到页面", "找不到頁面"),
    "찾을 수 없": ("페이지를 찾을 수 없습니다",),
    "znalezion": ("nie znaleziono strony", "strona nie została znaleziona"),
    "nenalezen": ("stránka nenalezena",),
    "не знайден": ("сторінку не знайдено", "сторінка не знайдена"),
    "bulunamad": ("sayfa bulunamadı",),
    "hittades inte": ("sidan hittades inte",),
    "ikke fundet": ("siden blev ikke fundet",),
    "không tìm thấy": ("không tìm thấy trang",),
    "tidak ditemukan": ("halaman tidak ditemukan",),
    "غير موجود": ("الصفحة غير موجودة",),
}
_THING = (
    r"(?:page|file|object|document|article|post|product|item|content|resource|url|link|listing|story|video|job|site"
    r"|topic)"
)
_LOOKED_FOR = r"(?: (?:that )?you(?:.re| are| were)? (?:looking for|requested|asked for|wanted))?"
_NOTICE = "|".join(
    (
        *(title for titles in _NOT_FOUND.values() for title in titles),
        rf"(?:(?:the|this|that) )?(?:requested )?{_THING}{_LOOKED_FOR} (?:(?:was|is|could|can|does) ?)?"
        r"(?:not|n?.t|no longer) (?:be )?(?:found|exists?|available)(?: yet)?",
        rf"(?:we )?(?:could|can) ?(?:not|n?.t) (?:seem to )?find (?:the|this|that) {_THING}{_LOOKED_FOR}",
    )
)
_STATUS = r"(?:error|fehler|erreur|http)?\W*404\W*(?:error)?"
_APOLOGY = r"(?:(?:oops|whoops|sorry|uh.oh|we.re sorry|error)\W*)"
_IS_NOTICE = lazy_pattern(rf"{_APOLOGY}*(?:{_STATUS}\W*)?(?:{_NOTICE})(?:\W*{_STATUS})?\W*")
_TITLE_SEPARATOR = lazy_pattern(r"\s+[-–—|·•:»]+\s+")
_LONGEST_TITLE = 300
SAYS_NOT_FOUND = lazy_pattern(
    "|".join(_NOT_FOUND) + r"|\b404\b|n.t (?:be )?found|(?:not|n.t) (?:find|exist)|no longer (?:exists|available)"
    r"|missing|不存在",
    re.IGNORECASE,
)
_ENDED = r"(?:removed|retired|archived|deleted|discontinued|withdrawn|expired|ended|closed|shut down|taken down|gone)"
_HAS_ENDED = (
    rf"(?:(?:has|have)(?: now)?(?: been)?|was|were|is|are)(?: now| permanently)? {_ENDED}\b"
    r"|(?:(?:is|are) )?no longer (?:available|exists?|sold|offered|listed|active|online|supported|maintained)"
)
# The first is for a title or a heading. Running text must speak of the page's own subject.
TITLE_SAYS_GONE = lazy_pattern(
    rf"\b(?:{_HAS_ENDED}|discontinued|{_THING} (?:{_ENDED}|unavailable)\b|nicht mehr verfügbar|n.est plus disponible"
    rf"|ya no está disponible)|(?:^|[-–—|:(\[] ?)(?:410 )?{_ENDED}(?:$| ?[-–—|:)\]])",
    re.IGNORECASE,
)
TEXT_SAYS_GONE = lazy_pattern(
    rf"\b(?:(?:this|that)(?: \w+){{1,2}}|the (?:requested )?{_THING}{_LOOKED_FOR}|it) (?:{_HAS_ENDED})", re.IGNORECASE
)
_MISSING_PAGE = lazy_pattern(r"looking for|been (?:re)?moved|mistyped|misspel|[Nn]othing (?:was )?found")
_EXPLAINS_STATUS = lazy_pattern(
    r"\b(?:status(?: code)?|response code)\b.{0,60}\b(?:indicates|means|is (?:sent|returned|used))\b"
)
_MAY_BE_NOTICE = lazy_pattern(rf"{SAYS_NOT_FOUND.pattern}|available|seem to", re.IGNORECASE)


def title_parts(title: str | None) -> set[str]:
    """Splits a title such as "Calibration | Tidegauge"."""
    return set(_TITLE_SEPARATOR.split(title[:_LONGEST_TITLE].casefold())) if title else set()


def is_not_found_notice(title: str | None) -> bool:
    """Tells a title or a heading that says "not found" and no more from one that is about such errors."""
    if not (title and _MAY_BE_NOTICE.search(title)):
        return False
    return any(_IS_NOTICE.fullmatch(part) for part in title_parts(title))


def is_bare_status(heading: str) -> bool:
    return "404" in heading and re.fullmatch(_STATUS, heading.casefold()) is not None


def tells_of_a_missing_page(text: str) -> bool:
    return bool(SAYS_NOT_FOUND.search(text) or _MISSING_PAGE.search(text))


def explains_a_status(text: str) -> bool:
    return _EXPLAINS_STATUS.search(text.casefold()) is not None


def is_apology(heading: str) -> bool:
    return re.match(_APOLOGY, heading.casefold()) is not None


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def clipped(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1].rstrip() + "…"


def segmented(text: str) -> str:
    """Writes a script that has no spaces as overlapping pairs of characters."""

    def pairs(run: re.Match[str]) -> str:
        return f" {' '.join(run[0][at : at + 2] for at in range(max(1, len(run[0]) - 1)))} "

    return _UNSEGMENTED.sub(pairs, text)
