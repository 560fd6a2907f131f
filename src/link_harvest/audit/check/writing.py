"""What can be told from how a link is written, without its destination's answer."""

import re

from link_harvest import urls
from link_harvest.model.records import Occurrence

_LOADED_TYPES = frozenset({"image", "video", "audio", "media", "css", "js", "icon", "frame", "font"})
_NOWHERE = "https://nowhere.invalid/"
_PLACEHOLDER = re.compile(r"\{\{|\{%|<%|<\?|\$\{|%7B%7B|%7B%25|\$%7B|^%[A-Z_]+%")
# From a README, `../../issues` leaves the files for the repository's other pages.
_FORGE_PAGE = re.compile(
    r"(?:\./)?(?:\.\./){2,}(?:-/)?(?:issues|pulls?|merge_requests|wikis?|releases|actions|discussions|commits?|compare"
    r"|blob|tree|raw|tags|branches|labels|milestones?|projects|security|graphs|contributors|fork|archive)(?:[/?#]|$)"
)


def names_host(raw_href: str) -> bool:
    return not (urls.resolve(raw_href, _NOWHERE) or "").startswith(_NOWHERE)


def is_loaded(occurrence: Occurrence) -> bool:
    """Whether a browser fetches it to show the page. A preview image is only named."""
    return occurrence.type in _LOADED_TYPES and occurrence.element != "meta"


def means_no_file(raw_href: str, source_url: str) -> bool:
    """Whether a link in a repository is not meant for its files, so that their lacking it says nothing."""
    if _PLACEHOLDER.search(raw_href) or _FORGE_PAGE.match(raw_href):
        return True
    # An HTML file deep in a repository is served from some root that we do not know.
    path = urls.path(source_url)
    return raw_href.startswith("/") and path.count("/") > 1 and not path.lower().endswith((".md", ".markdown"))
