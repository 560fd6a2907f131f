"""Applies robots.txt by RFC 9309, and requests it once for each origin."""

import asyncio
import logging
import re

import msgspec
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.concurrency import cancel_all
from link_harvest.limits import MAX_ROBOTS_BYTES
from link_harvest.patterns import lazy_pattern
from link_harvest.phrases import Phrase
from link_harvest.retrieve.fetcher import Fetcher
from link_harvest.retrieve.redirects import fetch_page
from link_harvest.retrieve.response import Response, any_body, may_be_html

log = logging.getLogger(__name__)

_NOTABLE_DELAY_SECONDS = 5
# With the other spellings that the parser accepts.
_GROUP_LINE = lazy_pattern(r"\s*user[- ]?agent(?:\s*:|\s)\s*(\*(?![^\s#])|[\w-]*)", re.IGNORECASE)
_BROWSER_TOKENS = frozenset({"mozilla", "applewebkit", "gecko", "chrome", "safari", "firefox", "version", "mobile"})
_OURS = "ours"


class RobotsRules:
    """The rules of a robots.txt for one crawler."""

    def __init__(self, text: str, user_agent: str) -> None:
        from protego import Protego

        self.text = text
        self._parsed = Protego.parse(_with_groups_renamed(text, user_agent))
        self.sitemaps = list(self._parsed.sitemaps)
        self.crawl_delay = self._parsed.crawl_delay(_OURS)

    def allows(self, url: str) -> bool:
        return self._parsed.can_fetch(url, _OURS)


def _with_groups_renamed(text: str, user_agent: str) -> str:
    """Gives all of the crawler's groups one name, and those of other crawlers another.

    The parser would match `link` to `link-harvest` and `Mozilla` to any crawler, and keep `bot/1.0` apart from `bot`.
    """
    lines = text.splitlines()
    names = {number: line[1].lower() for number, line in enumerate(map(_GROUP_LINE.match, lines)) if line}
    ours = next((token for token in _product_tokens(user_agent) if token in names.values()), None)
    for number, name in names.items():
        lines[number] = f"User-agent: {_OURS if name == ours else '*' if name == '*' else 'another'}"
    return "\n".join(lines)


def _product_tokens(user_agent: str) -> list[str]:
    """Returns the names that a robots.txt may know the crawler by, best first."""
    text = user_agent.lower()
    if compatible := re.findall(r"compatible;\s*([\w-]+)", text):
        return compatible
    # A contact URL or mail address names no crawler.
    words = re.findall(r"(?<![^\s(;,])[\w-]+(?![\w.:@-])", text)
    return [word for word in dict.fromkeys([*re.findall(r"^[\w-]+", text), *words]) if word not in _BROWSER_TOKENS]


class _Loaded(msgspec.Struct, frozen=True):
    rules: RobotsRules | None = None
    refusal: Response | None = None  # the response for every URL of the origin


class Robots:
    """Fetches and keeps the robots.txt rules of each origin."""

    def __init__(self, fetcher: Fetcher, *, obey: bool) -> None:
        self._fetcher = fetcher
        self._obey = obey
        self._agent = fetcher.options["user_agent"]
        self._loads: dict[str, asyncio.Task[_Loaded]] = {}

    async def refusal(self, url: str) -> Response | None:
        """Returns what stands in for the URL's response if it must not, or cannot, be requested."""
        if not self._obey or self._fetcher.is_local(url):
            return None
        loaded = await self._loaded_for(url)
        if loaded.refusal:
            return replace(loaded.refusal, url=url)
        if loaded.rules and not loaded.rules.allows(url):
            return Response(url, skipped="robots", detail="robots.txt disallows it")
        return None

    async def sitemaps(self, url: str) -> list[str]:
        loaded = await self._loaded_for(url)
        return loaded.rules.sitemaps if loaded.rules else []

    async def text(self, url: str) -> str | None:
        """Returns the robots.txt of the URL's origin: empty if there is none, and None if it could not be read."""
        loaded = await self._loaded_for(url)
        return None if loaded.refusal else loaded.rules.text if loaded.rules else ""

    def forget_failures(self) -> None:
        """Lets each robots.txt that could not be read be requested again."""
        for root, task in list(self._loads.items()):
            if task.done() and task.result().refusal:
                del self._loads[root]

    async def close(self) -> None:
        await cancel_all(self._loads.values())

    async def _loaded_for(self, url: str) -> _Loaded:
        root = (
            self._fetcher.folder.site_url
            if self._fetcher.folder and self._fetcher.is_local(url)
            else urls.origin(url) + "/"
        )
        if root not in self._loads:
            self._loads[root] = asyncio.create_task(self._load(root + "robots.txt"))
        task = self._loads[root]
        return task.result() if task.done() else await asyncio.shield(task)

    async def _load(self, url: str) -> _Loaded:
        chain = await fetch_page(self._fetcher, url, any_body, head_bytes=MAX_ROBOTS_BYTES)
        response = chain.response
        if response.ok:
            return _Loaded() if _is_web_page(response) else _Loaded(rules=self._parse(url, response.body or b""))
        if response.skipped == "local-error" or (response.unreachable and not chain.redirects):
            return _Loaded(refusal=response)  # a dead host is reported as such, and not as disallowed
        absent = response.status is not None and response.status < 500 and response.status != 429
        if absent or response.accepted or response.skipped or response.error == "redirect-loop":
            return _Loaded()
        detail = f"robots.txt could not be read, which allows nothing: {response.describe()}"
        return _Loaded(refusal=Response(url, skipped="robots", detail=detail, temporary=True, code="robots-unread"))

    def _parse(self, url: str, body: bytes) -> RobotsRules:
        if len(body) >= MAX_ROBOTS_BYTES:
            body = body[: max(body.rfind(b"\n"), body.rfind(b"\r")) + 1]  # half a rule would be another rule
        rules = RobotsRules(body.decode("utf-8-sig", "replace"), self._agent)
        delay = rules.crawl_delay
        if delay and self._obey and not self._fetcher.is_local(url):
            throttle = self._fetcher.throttle(url)
            throttle.interval = max(throttle.interval, delay)
            level = logging.WARNING if delay >= _NOTABLE_DELAY_SECONDS else logging.INFO
            log.log(level, Phrase("%s sets a Crawl-delay of %g s; {--ignore-robots} goes faster."), url, delay)
        return rules


def _is_web_page(response: Response) -> bool:
    """Detects a site that serves a page for every path. It has no rules, whatever that page happens to quote."""
    start = (response.body or b"")[:100].lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    return may_be_html(response.media_type) and start.startswith((b"<!doctype html", b"<html"))
