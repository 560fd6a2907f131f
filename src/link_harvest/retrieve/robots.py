"""Applies robots.txt by RFC 9309, and requests it once for each origin."""

import asyncio
import logging
import re
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.limits import MAX_ROBOTS_BYTES
from link_harvest.retrieve.fetcher import Fetcher
from link_harvest.retrieve.redirects import fetch_page
from link_harvest.retrieve.response import Response, any_body, may_be_html

if TYPE_CHECKING:
    from protego import Protego

log = logging.getLogger(__name__)

_NOTABLE_DELAY_SECONDS = 5
_GROUP_NAME = re.compile(r"(user-agent[ \t]*:[ \t]*)([\w-]+)", re.IGNORECASE)


class _Rules(msgspec.Struct, frozen=True):
    parsed: "Protego | None" = None
    refusal: Response | None = None  # the response for every URL of the origin


class Robots:
    def __init__(self, fetcher: Fetcher, *, obey: bool) -> None:
        self._fetcher = fetcher
        self._obey = obey
        self._agent = fetcher.options["user_agent"]
        self._rules: dict[str, asyncio.Task[_Rules]] = {}

    async def refusal(self, url: str) -> Response | None:
        """Returns what stands in for the URL's response if it must not, or cannot, be requested."""
        if not self._obey or self._fetcher.is_local(url):
            return None
        rules = await self._rules_for(url)
        if rules.refusal:
            return replace(rules.refusal, url=url)
        if rules.parsed and not rules.parsed.can_fetch(url, self._agent):
            return Response(url, skipped="robots", detail="robots.txt disallows it")
        return None

    async def sitemaps(self, url: str) -> list[str]:
        rules = await self._rules_for(url)
        return list(rules.parsed.sitemaps) if rules.parsed else []

    async def close(self) -> None:
        for task in self._rules.values():
            task.cancel()
        await asyncio.gather(*self._rules.values(), return_exceptions=True)

    async def _rules_for(self, url: str) -> _Rules:
        root = (
            self._fetcher.folder.site_url
            if self._fetcher.folder and self._fetcher.is_local(url)
            else urls.origin(url) + "/"
        )
        if root not in self._rules:
            self._rules[root] = asyncio.create_task(self._load(root + "robots.txt"))
        return await asyncio.shield(self._rules[root])

    async def _load(self, url: str) -> _Rules:
        chain = await fetch_page(self._fetcher, url, any_body, head_bytes=MAX_ROBOTS_BYTES)
        response = chain.response
        if response.ok:
            return _Rules() if _is_web_page(response) else _Rules(parsed=self._parse(url, response.body or b""))
        if response.unreachable and not chain.redirects:
            return _Rules(refusal=response)  # a dead host is reported as such, and not as disallowed
        absent = response.status is not None and response.status < 500 and response.status != 429
        if absent or response.skipped or response.error == "redirect-loop":
            return _Rules()
        detail = f"robots.txt could not be read, which allows nothing: {response.describe()}"
        return _Rules(refusal=Response(url, skipped="robots", detail=detail, temporary=True))

    def _parse(self, url: str, body: bytes) -> "Protego":
        from protego import Protego

        if len(body) >= MAX_ROBOTS_BYTES:
            body = body[: max(body.rfind(b"\n"), body.rfind(b"\r")) + 1]  # half a rule would be another rule
        parsed = Protego.parse(_whole_tokens_only(body.decode("utf-8-sig", "replace"), self._agent))
        delay = parsed.crawl_delay(self._agent)
        if delay and self._obey and not self._fetcher.is_local(url):
            throttle = self._fetcher.throttle(url)
            throttle.interval = max(throttle.interval, delay)
            level = logging.WARNING if delay >= _NOTABLE_DELAY_SECONDS else logging.INFO
            log.log(level, "%s sets a Crawl-delay of %g s; --ignore-robots goes faster.", url, delay)
        return parsed


def _whole_tokens_only(text: str, user_agent: str) -> str:
    """Renames the groups of other crawlers. The parser would take one for `link` as meant for `link-harvest`."""
    ours = set(re.findall(r"[\w-]+", user_agent.lower()))
    return _GROUP_NAME.sub(lambda line: line[0] if line[2].lower() in ours else f"{line[1]}another-crawler", text)


def _is_web_page(response: Response) -> bool:
    """Detects a site that serves a page for every path. It has no rules, whatever that page happens to quote."""
    start = (response.body or b"")[:100].lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    return may_be_html(response.media_type) and start.startswith((b"<!doctype html", b"<html"))
