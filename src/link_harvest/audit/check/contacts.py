"""Finds `mailto:` and `tel:` links that cannot work."""

import re
from urllib.parse import unquote

from link_harvest.patterns import lazy_pattern

_MAIL_ADDRESS = lazy_pattern(r'(?:[^\s@/:"]+|".+")@(?:\[.+\]|[^\s@/:.]+(?:\.[^\s@/:.]+)+)')
# Digits with the usual separators, the letters of a vanity number, and dialling codes.
_TELEPHONE_NUMBER = lazy_pattern(r"(?=.*\d)/*[\s(]*\+?[\w\s().\-/*#,‐-―]+")


def contact_fault(href: str) -> str | None:
    """Returns why the link cannot work, or None if it can or is neither kind."""
    scheme, _, rest = href.strip().partition(":")
    if scheme.lower() == "tel":
        number = unquote(rest).partition(";")[0].strip("\u202a\u202c\u202d\u200e ")
        return None if _TELEPHONE_NUMBER.fullmatch(number) else "It has no telephone number that can be dialled."
    if scheme.lower() != "mailto":
        return None
    recipients, _, query = rest.partition("?")
    recipients = unquote(recipients).replace(";", ",").strip(", ")
    if not recipients:  # a share button leaves the recipient to the reader
        return None if "=" in query else "It has no mail address."
    from email.utils import getaddresses

    is_valid = all(_MAIL_ADDRESS.fullmatch(address) for _, address in getaddresses([recipients]))
    is_valid = is_valid and not re.search("^mailto:|&subject=", recipients, re.IGNORECASE)
    return None if is_valid else f"{recipients!r} is not a mail address."
