"""The ids that GitHub and each generator give to headings."""

import re
import unicodedata
from collections.abc import Callable

from link_harvest.model.sources import HeadingIdRule


class _GithubCharacters(dict[int, str | None]):
    """A table for `str.translate` that fills itself."""

    def __missing__(self, code: int) -> str | None:
        character = chr(code)
        category = unicodedata.category(character)
        stays = category[0] in "LM" or category in ("Nd", "Nl", "Pc")
        self[code] = kept = "-" if character in " -" else character if stays else None
        return kept


_ON_GITHUB = _GithubCharacters()


def _github(text: str) -> str:
    return text.lower().translate(_ON_GITHUB)


def _python_markdown(text: str) -> str:
    if ":" in text:
        text = re.sub(r"(?<!\w):[a-z0-9_+-]+:(?!\w)", "", text)  # an emoji or an icon
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return "-".join(re.split(r"[\s-]+", re.sub(r"[^\w\s-]", "", plain).strip().lower()))


def _vitepress(text: str) -> str:
    text = re.sub(r"(?<!\w):[a-z0-9_+-]+:(?!\w)|[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    slug = "-".join(re.findall(r"[^\s!-/:-@\[-`{-~“”‘’]+", text)).lower()
    return "_" + slug if re.match(r"[0-9]", slug) else slug


def _docutils(text: str) -> str:
    from docutils.nodes import make_id

    return make_id(text)


# For each rule, the functions whose result may be the id, and what joins the number of a repeated heading to it.
_RULES: dict[HeadingIdRule, tuple[tuple[Callable[[str], str], ...], str]] = {
    "github": ((_github,), "-"),
    "python-markdown": ((_python_markdown,), "_"),
    "vitepress": ((_vitepress,), "-"),
    "docutils": ((_docutils, _github), "-"),  # MyST also resolves GitHub's
    "mdbook": ((_github, lambda text: _github(re.sub("---?", "", text))), "-"),  # smart punctuation makes dashes
}


class HeadingIds:
    """Names the headings of one page, in order."""

    def __init__(self, rule: HeadingIdRule = "github") -> None:
        self._functions, self._separator = _RULES.get(rule, _RULES["github"])
        self._repeats: dict[str, int] = {}

    def next(self, text: str) -> list[str]:
        if len(self._functions) == 1:
            return [self._unique(self._functions[0](text))]
        return [self._unique(stem) for stem in dict.fromkeys(function(text) for function in self._functions)]

    def declared(self, name: str) -> list[str]:
        """Returns the forms of an id that the author chose. Sphinx normalises a label."""
        return [name, _docutils(name)] if _docutils in self._functions else [name]

    def _unique(self, stem: str) -> str:
        slug = stem
        # Python-Markdown numbers an empty id from its first use.
        while slug in self._repeats or (not slug and self._separator == "_"):
            self._repeats[stem] = self._repeats.get(stem, 0) + 1
            slug = f"{stem}{self._separator}{self._repeats[stem]}"
        self._repeats[slug] = 0
        return slug
