"""Reads URLs as Markdown through AnyCrawler: its free endpoint, or its page API when there is a key."""

import logging
import math
import os
from typing import Any
from urllib.parse import urlencode

import msgspec
from msgspec.structs import replace

from link_harvest import urls
from link_harvest.clock import now
from link_harvest.errors import UsageError
from link_harvest.extraction.environment import Environment
from link_harvest.extraction.reading import PageOutcome
from link_harvest.extraction.retrieved import Retrieved, failed
from link_harvest.extraction.tasks import ParseScheduler
from link_harvest.model.pages import ProviderPage
from link_harvest.options.shared import ClientOptions
from link_harvest.phrases import Phrase
from link_harvest.retrieve.fetcher import Fetcher
from link_harvest.retrieve.response import TEMPORARY_STATUSES, Request, Response, any_body

KEY_VARIABLE = "ANYCRAWLER_API_KEY"

_RETRIED_STATUSES = (409, 429, 502, 504)
_ACTIONS = {
    400: "Check the URL; the service does not accept it.",
    401: f"Check {KEY_VARIABLE}.",
    402: "Add credits to the AnyCrawler account.",
    403: "Check that the AnyCrawler account is active and that its plan allows this.",
}


log = logging.getLogger(__name__)


class _Results(msgspec.Struct):
    title: str | None = None
    markdown: str | None = None
    links: Any = None


class _ApiResponse(msgspec.Struct):
    ok: bool = False
    status_code: int | None = None
    requested_url: str | None = None
    final_url: str | None = None
    canonical_url: str | None = None
    credits_used: int | float | None = None
    results: _Results | None = None
    error_code: str | int | None = None
    error_message: str | None = None
    retryable: bool | None = None


class AnyCrawler:
    """A client of the AnyCrawler API."""

    def __init__(self, fetcher: Fetcher, base_url: str, key: str | None) -> None:
        """The fetcher must hold none of the user's credentials: they are for the user's sites."""
        self._fetcher = fetcher
        self._base_url = base_url.removesuffix("/")
        self._key = key

    @property
    def can_render(self) -> bool:
        return self._key is not None

    async def read(self, page: ProviderPage, *, render: bool = False) -> Retrieved:
        """Reads the page at `page.requested_url`. Its credits are added to those that `page` has."""
        request = self._request(page.requested_url or "", render)
        attempts: list[Response] = []
        response = await self._fetcher.fetch(request, on_attempt=attempts.append, retry_in=self._retry_in)
        charges = [page.credits_used, *map(_credits, attempts)]
        known = [credits for credits in charges if credits is not None]
        page, reply = replace(page, credits_used=sum(known) if known else None), _decode(response)
        if reply and reply.ok and response.ok:
            return _retrieved(page, reply, response)
        return self._failure(
            replace(page, status=reply.status_code if reply and response.ok else None), response, reply
        )

    def _request(self, url: str, render: bool) -> Request:
        headers = [("Accept", "application/json")]
        if self._key is None:
            endpoint = f"{self._base_url}/free/v1/crawl?{urlencode({'url': url})}"
            return Request(endpoint, any_body, headers=tuple(headers), keep_headers=True)
        headers += [("Authorization", f"Bearer {self._key}"), ("Content-Type", "application/json")]
        body = {"url": url, "method": "render" if render else "fetch", "include_links": True}
        data = msgspec.json.encode(body | {"browser_wait_until": "networkidle2"} if render else body)
        endpoint = f"{self._base_url}/v1/crawl/page"
        return Request(endpoint, any_body, method="POST", data=data, headers=tuple(headers), keep_headers=True)

    def _retry_in(self, response: Response) -> float | None:
        if response.status is None:
            # A paid request that went out may have been charged, although no response came.
            return 0 if response.temporary and (response.unreachable or self._key is None) else None
        reply = _decode(response) if response.status in _RETRIED_STATUSES else None
        return (response.retry_after or 0) if reply and reply.retryable else None

    def _failure(self, page: ProviderPage, response: Response, reply: _ApiResponse | None) -> Retrieved:
        reported = " ".join(str(part) for part in (reply.error_code, reply.error_message) if part) if reply else ""
        cause = f"{response.describe()}, {reported[:300].removesuffix('.')}" if reported else response.describe()
        if response.ok and reply is None:
            cause = "its response is not the JSON that it documents"
        if self._key:
            cause = cause.replace(self._key, "(the key)")
        retryable = response.temporary if reply is None else bool(reply.retryable) and response.status not in _ACTIONS
        action = _ACTIONS.get(response.status or 0, "Try again later." if retryable else Phrase("Try without {--via}."))
        return failed(page, f"AnyCrawler gave no page: {cause}{_request_id(response)}.", action, retryable=retryable)


def _retrieved(page: ProviderPage, reply: _ApiResponse, response: Response) -> Retrieved:
    results, status = reply.results or _Results(), reply.status_code
    page = replace(
        page,
        requested_url=_web_url(reply.requested_url) or page.requested_url,
        final_url=_web_url(reply.final_url),
        canonical_url=_web_url(reply.canonical_url),
        status=status,
        title=results.title,
        provider_links=results.links,
    )
    if status is not None and not 200 <= status < 300:
        message = f"No page: the site gave AnyCrawler HTTP {status}{_request_id(response)}."
        return failed(page, message, "Check the URL in a browser.", retryable=status in TEMPORARY_STATUSES)
    if results.markdown is None:
        return failed(
            page, f"AnyCrawler's response has no Markdown{_request_id(response)}.", Phrase("Try without {--via}.")
        )
    return Retrieved(page, page.final_url or page.requested_url, results.markdown, "markdown")


def _decode(response: Response) -> _ApiResponse | None:
    try:
        return msgspec.json.decode(response.body or b"", type=_ApiResponse, strict=False)
    except (ValueError, msgspec.DecodeError, RecursionError):
        return None


def _web_url(text: str | None) -> str | None:
    return urls.resolve_web(text) if text else None


def _header(response: Response, name: str) -> str | None:
    return next((value for key, value in response.headers if key.lower() == name and value.isascii()), None)


def _request_id(response: Response) -> str:
    found = _header(response, "x-request-id")
    return f" (x-request-id {found[:100]})" if found else ""


def _credits(response: Response) -> float | None:
    if (reply := _decode(response)) and reply.credits_used is not None:
        return reply.credits_used
    try:
        credits = float(_header(response, "x-credits-used") or "")
    except ValueError:
        return None
    return (int(credits) if credits.is_integer() else credits) if math.isfinite(credits) else None


class ProviderReader:
    """Reads a page through AnyCrawler, and has it rendered there if that is needed."""

    def __init__(
        self, session: Environment, options: ClientOptions, scheduler: ParseScheduler, service_url: str
    ) -> None:
        key = None if session.confined else os.environ.get(KEY_VARIABLE, "").strip() or None
        if key and not (key.isascii() and key.isprintable()):
            raise UsageError(f"{KEY_VARIABLE} holds a character that no key has. Copy the key again.")
        if options["render"] == "always" and key is None:
            raise UsageError(
                Phrase("AnyCrawler's free endpoint does not render. Set {}, or leave out {--render}.", KEY_VARIABLE)
            )
        anonymous = options | ClientOptions(auth=None, header=[], storage_state=None)
        base = urls.resolve(service_url) or service_url
        self._service = AnyCrawler(session.fetcher(anonymous, [base]), urls.without_credentials(base), key)
        self._scheduler = scheduler
        self._mode = options["render"]

    async def read(self, name: str, url: str) -> PageOutcome[Any]:
        page = ProviderPage(
            input=name, requested_url=urls.without_credentials(url), method="anycrawler", observed_at=now()
        )
        if self._mode == "always":
            return await self._scheduler.page(
                await self._service.read(replace(page, render_reason="requested"), render=True)
            )
        fetched = await self._service.read(page)
        outcome = await self._scheduler.page(fetched)
        if outcome.render_reason != "contract" or self._mode == "never" or not self._service.can_render:
            return outcome
        rendered = await self._service.read(
            replace(page, render_reason="contract", credits_used=fetched.page.credits_used), render=True
        )
        if rendered.finding is None:
            return await self._scheduler.page(rendered)
        log.warning("%s is read without its scripts. %s", name, rendered.finding.message)
        return await self._scheduler.page(
            replace(fetched, page=replace(fetched.page, credits_used=rendered.page.credits_used))
        )
