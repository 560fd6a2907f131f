"""Holds the words that several layers share."""

import re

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
}
NOT_FOUND_TITLES = tuple(title for titles in _NOT_FOUND.values() for title in titles)
SAYS_NOT_FOUND = re.compile(
    "|".join(_NOT_FOUND) + r"|\b404\b|n.t (?:be )?found|(?:not|n.t) (?:find|exist)|no longer (?:exists|available)"
    r"|missing|不存在",
    re.IGNORECASE,
)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
