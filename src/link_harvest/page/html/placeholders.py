"""Recognises what a host shows in place of a site, by wording that a small site on the same subject does not have."""

import re

from turbohtml import Document

from link_harvest.model.documents import Placeholder
from link_harvest.page.html.facts import heading_of
from link_harvest.text.words import title_parts

# Each kind has words of which a page must have one, so that most runs never compile its patterns.
_PARKED_WORDS = ("sale", "domain", "domaine", "dominio", "domein", "домен")
_FOR_SALE = (
    r"(?:(?:is|may be|might be) (?:now |currently )?(?:(?:available |up )?for (?:sale|purchase)|parked)|for sale"
    r"|(?:has|is) expired|has (?:just |recently )?been registered|was recently registered"
    r"|steht zum verkauf|kann gekauft werden|est (?:à|en) vend?[rt]e|está (?:en|a la|à) ven[td]a|è in vendita"
    r"|is te koop|прода[её]тся)"
)
_THIS_DOMAIN = (
    r"(?:th(?:is|e) (?:premium )?domain(?: name)?|this (?:web ?site|web page)|diese domain|ce (?:nom de )?domaine"
    r"|este dom[ií]nio|questo dominio|dit domein|(?:этот )?домен)"
)
_NAME = r"(?P<name>(?:[\w-]+\.)+[\w-]+)"
# It begins a sentence, which it does not in a text that quotes it or tells of it.
_PARKED = rf"(?:^|[.!?|\n–—-] ?)(?:(?:{_THIS_DOMAIN} )?{_NAME}|{_THIS_DOMAIN}) {_FOR_SALE}"
_PARKING_MARKUP = "html[data-adblockkey], script[src*=parking-lander], script[src*=sedoparking], [src*=parkingcrew]"

_DEFAULT_WORDS = ("welcome to", "works", "default", "test page", "iis")
_DEFAULT_TITLE = (
    r"welcome to (?:nginx|openresty|tengine)(?: on \w+)?|(?:it|caddy) works|apache2? \w+ default page.*"
    r"|test page for the .*server.*|.*http server test page.*|iis(?: windows(?: server)?|\d+)"
    r"|(?:web server.s )?default (?:web ?site |web )?page"
)
_ERROR_WORDS = (
    "error",
    "erreur",
    "fehler",
    "exception",
    "connect",
    "sql",
    "unavailable",
    "gateway",
    "wrong",
    "suspend",
)
_ERROR = (
    r"(?:database|db|sql|fatal|parse|server|application|critical|unexpected|connection) error|^error\b|sqlstate\["
    r"|error (?:establishing|connecting|has occurred|occurred)|(?:could ?n.t|can ?n?.t|unable to|failed to) connect"
    r"|connection (?:failed|refused)|too many connections|(?:uncaught|unhandled) \w*(?:exception|error)"
    r"|service (?:temporarily )?unavailable|bad gateway|gateway time-?out|something went wrong"
    r"|(?:account|site) (?:has been |is )?suspended|datenbankfehler|fehler beim aufbau"
    r"|erreur (?:lors )?de (?:la )?connexion|error (?:al establecer|de conexión)"
)
# A trade may be named for maintenance, so the bare word counts only as a whole title or heading.
_MAINTENANCE_NAME = (
    r"(?:(?:web)?site |system |server |scheduled |planned )?(?:maintenance|wartung|mantenimiento|manutenzione"
    r"|manutenção|onderhoud|underhåll|konserwacja|huolto|vedligeholdelse|vedlikehold|údržba|karbantartás|mentenanță"
    r"|bakım|pemeliharaan|bảo trì|συντήρηση|صيانة|תחזוקה|メンテナンス|(?:网站|系统|網站|系統)?(?:维护|維護)|점검)"
    r"|coming soon|under construction"
)
_MAINTENANCE = (
    r"(?:(?:down|closed|offline|unavailable) for|under(?:going)?|performing|due to) (?:some |scheduled |planned )*"
    r"maintenance|maintenance (?:mode|in progress)|be (?:right )?back (?:online )?(?:soon|shortly)|be right back"
    r"|^back soon|temporarily (?:unavailable|down|offline)|site is (?:coming soon|under construction)"
    r"|^wartungsarbeiten|wegen wartung|wartungsmodus|\b(?:en|in|em) (?:maintenance|mantenimiento|manutenzione"
    r"|manutenção|onderhoud)\b|przerwa techniczna|huoltokatko|технические работы|технічні роботи"
    r"|メンテナンス中|维护中|維護中|점검 ?중"
)


def placeholder_of(tree: Document, title: str | None, short_text: str | None, url: str | None) -> Placeholder | None:
    """`short_text` is the page's visible text, or None if it is so long that only its title can tell."""
    title = (title or "").lower()
    if _has_any(title, _DEFAULT_WORDS) and re.fullmatch(rf"(?:{_DEFAULT_TITLE})\W*", title):
        return "default"
    if short_text is None:
        return "parked" if _offers_domain(title, url, must_name_it=True) else None
    heading = (heading_of(tree) or "").lower()
    text = f"{title}\n{heading}\n{short_text.lower()}".strip()
    if _offers_domain(text, url, must_name_it=False) or tree.select_one(_PARKING_MARKUP):
        return "parked"
    if _has_any(heading, _DEFAULT_WORDS) and not title and re.fullmatch(rf"(?:{_DEFAULT_TITLE})\W*", heading):
        return "default"
    names = (*title_parts(title), heading)
    if re.search(_MAINTENANCE, text, re.M) or any(re.fullmatch(rf"(?:{_MAINTENANCE_NAME})\W*", each) for each in names):
        return "maintenance"
    return "error" if _has_any(text, _ERROR_WORDS) and re.search(_ERROR, text, re.M) else None


def _offers_domain(text: str, url: str | None, *, must_name_it: bool) -> bool:
    """News names another domain than the one in its URL. A broker's page has the name in its query."""
    if not _has_any(text, _PARKED_WORDS):
        return False
    named = (url or "").lower()
    return any(
        re.search(rf"(?:://|=)(?:[\w-]+\.)*{re.escape(found['name'])}(?![\w.-])", named)
        if found["name"]
        else not must_name_it
        for found in re.finditer(_PARKED, text)
    )


def _has_any(text: str, words: tuple[str, ...]) -> bool:
    return any(word in text for word in words)
