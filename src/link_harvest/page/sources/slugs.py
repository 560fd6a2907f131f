"""Turns plain text into an id, in each of the ways that generators have."""

import re
import unicodedata
from collections.abc import Callable
from urllib.parse import quote, unquote

from link_harvest.patterns import lazy_pattern

_EMOJI = lazy_pattern(
    "[©®‼⁉™ℹ↔-↙↩↪⌚⌛⌨⏏⏩-⏺Ⓜ▪▫▶◀◻-◾\u2600-\u2712\u2714-\u2767➕-➿⤴⤵⬅-⬇⬛⬜⭐⭕\U0001f000-\U0001faff\u200d\ufe0e\ufe0f]"
)
_DOCSIFY_PUNCTUATION = lazy_pattern(r"[\u2000-\u206f\u2e00-\u2e7f!-,./:-@\[-^`{-~]")
_WITHOUT_ACCENT_FORM = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"}
_LATIN = str.maketrans(_WITHOUT_ACCENT_FORM)
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "&": " and "})


class _Characters(dict[int, str | None]):
    """A table for `str.translate` that fills itself. A space becomes a hyphen."""

    def __init__(self, stays: Callable[[str, str], bool]) -> None:
        self._stays = stays

    def __missing__(self, code: int) -> str | None:
        character = chr(code)
        stays = self._stays(character, unicodedata.category(character))
        self[code] = kept = "-" if character in " -" else character if stays else None
        return kept


def _is_vowel_sign(mark: str) -> bool:
    """Whether Unicode counts a mark as alphabetic, which Python does not expose. Accents and viramas are not."""
    order = unicodedata.combining(mark)
    return (order == 0 or 10 <= order <= 103) and not "\ufe00" <= mark <= "\ufe0f"


_ON_GITHUB = _Characters(lambda _, category: category[0] in "LM" or category in ("Nd", "Nl", "Pc"))
_IN_HUGO = _Characters(lambda sign, category: category[0] == "L" or category == "Nd" or sign == "_")
_IN_MDBOOK = _Characters(
    lambda sign, category: category[0] in "LN" or sign == "_" or (category in ("Mn", "Mc") and _is_vowel_sign(sign))
)


def github(text: str) -> str:
    return text.lower().translate(_ON_GITHUB)


def hugo(text: str) -> str:
    return text.strip().translate(_IN_HUGO).lower() or "heading"


def mdbook(text: str) -> str:
    return re.sub(r"\s", " ", text.strip()).lower().translate(_IN_MDBOOK)


def mdbook_before_0_5(text: str) -> str:
    return _lower_ascii(re.sub(r"\s", " ", text.strip())).translate(_IN_MDBOOK)


def python_markdown(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[\s-]+", "-", re.sub(r"[^\w\s-]", "", plain).strip().lower())


def pymdownx(text: str) -> str:
    return re.sub(r"[^\w -]", "", unicodedata.normalize("NFC", text).strip().lower()).replace(" ", "-")


def vitepress(text: str) -> str:
    return _not_a_number("-".join(re.findall(r"[^\s!-/:-@\[-`{-~“”‘’]+", _without_accents(text))).lower())


def docutils(text: str) -> str:
    from docutils.nodes import make_id

    return make_id(text)


def docsify(text: str) -> str:
    return _docsify(_EMOJI.sub("", unicodedata.normalize("NFC", text.strip())))


def docsify_before_5(text: str) -> str:
    return re.sub("-+", "-", _docsify(text.strip()))


def _docsify(text: str) -> str:
    text = _DOCSIFY_PUNCTUATION.sub("", re.sub("<[^<>]+>", "", _lower_ascii(text)))
    return _not_a_number(re.sub(r"\s", "-", text))


def mintlify(text: str) -> str:
    """Whatever a URL must escape survives, but for some punctuation and emoji."""
    slug = _with_contractions("-".join(re.findall(r"[\w%]+", percent_encoded(text))))
    return _EMOJI.sub("", re.sub(r"""[?,;:"\[\]{}]""", "", unquote(slug)))


def spaced(text: str) -> str:
    return "-".join(text.lower().split())


def percent_encoded(text: str) -> str:
    """The default of markdown-it-anchor, which keeps all punctuation."""
    return quote(spaced(text), safe="!*'()", errors="replace")


def eleventy(text: str) -> str:
    return _with_contractions(ascii_words(text.lower().translate(_UMLAUTS)))


def ascii_words(text: str) -> str:
    """Leaves out what `needs_transliteration`."""
    return "-".join(re.findall("[a-z0-9]+", _latin(text)))


def needs_transliteration(text: str) -> str:
    """Returns the letters and symbols that only a generator's own table can spell in ASCII."""
    signs = "" if text.isascii() else _latin(text)
    return "".join(sign for sign in signs if not sign.isascii() and unicodedata.category(sign)[0] in "LNS")


def _latin(text: str) -> str:
    return _without_accents(text).lower().translate(_LATIN)


def _without_accents(text: str) -> str:
    return re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


def _lower_ascii(text: str) -> str:
    return re.sub("[A-Z]+", lambda capitals: capitals[0].lower(), text)


def _not_a_number(slug: str) -> str:
    return "_" + slug if re.match("[0-9]", slug) else slug


def _with_contractions(slug: str) -> str:
    return re.sub(r"(?<=[a-zA-Z0-9])-([st])(?=-|$)", r"\1", slug)
