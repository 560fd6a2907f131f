"""What a caller's site job may be aimed at, and how far it may go."""

from collections.abc import Sequence
from typing import Any, NoReturn

from link_harvest.crawl.starts import web_starts
from link_harvest.errors import UsageError
from link_harvest.limits import WHOLE_SITE_PAGES
from link_harvest.options.crawling import CRAWL_DEFAULTS


def require_addresses(key: str, texts: Sequence[str]) -> None:
    """The worker would refuse a path as well, but only when the job's turn has come."""

    def refuse(_: object) -> NoReturn:
        raise UsageError(f"{key} is not a web address, and local files are not read here. Write https://example.com/")

    if not texts:
        raise UsageError(f"{key} is empty. Give an address, as in https://example.com/")
    web_starts(texts, refuse)


def capped(command: str, options: dict[str, Any], max_pages: int) -> dict[str, Any]:
    """A form holds what was given under the operator's cap. This does the same for the default."""
    usual = CRAWL_DEFAULTS["max_pages"] if command == "crawl" and not options.get("all") else WHOLE_SITE_PAGES
    return {"max_pages": min(usual, max_pages)} | options
