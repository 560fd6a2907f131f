"""Reading URLs through AnyCrawler. Its renders cost credits, so only an unmet contract buys one."""

import logging
import os
from typing import Any

from msgspec.structs import replace

from link_harvest import urls
from link_harvest.audit.evidence.reading import Verdict
from link_harvest.client.pages.parsing import Parsing
from link_harvest.client.session import Session
from link_harvest.clock import now
from link_harvest.errors import UsageError
from link_harvest.model.pages import ProviderPage
from link_harvest.options.shared import ClientOptions
from link_harvest.retrieve.pages.anycrawler import KEY_VARIABLE, AnyCrawler

log = logging.getLogger(__name__)


class ProviderReader:
    def __init__(self, session: Session, options: ClientOptions, parsing: Parsing, service_url: str) -> None:
        key = None if session.confined else os.environ.get(KEY_VARIABLE, "").strip() or None
        if key and not (key.isascii() and key.isprintable()):
            raise UsageError(f"{KEY_VARIABLE} holds a character that no key has. Copy the key again.")
        if options["render"] == "always" and key is None:
            raise UsageError(f"AnyCrawler's free endpoint does not render. Set {KEY_VARIABLE}, or leave out --render.")
        anonymous = options | ClientOptions(auth=None, header=[], storage_state=None)
        base = urls.resolve(service_url) or service_url
        self._service = AnyCrawler(session.fetcher(anonymous, [base]), urls.without_credentials(base), key)
        self._parsing = parsing
        self._mode = options["render"]

    async def read(self, name: str, url: str) -> Verdict[Any]:
        page = ProviderPage(
            input=name, requested_url=urls.without_credentials(url), method="anycrawler", observed_at=now()
        )
        if self._mode == "always":
            return await self._parsing.page(
                await self._service.read(replace(page, render_reason="requested"), render=True)
            )
        fetched = await self._service.read(page)
        verdict = await self._parsing.page(fetched)
        if verdict.evidence != "contract" or self._mode == "never" or not self._service.can_render:
            return verdict
        rendered = await self._service.read(
            replace(page, render_reason="contract", credits_used=_credits(fetched.page)), render=True
        )
        if rendered.finding is None:
            return await self._parsing.page(rendered)
        log.warning("%s is read without its scripts. %s", name, rendered.finding.message)
        return await self._parsing.page(
            replace(fetched, page=replace(fetched.page, credits_used=_credits(rendered.page)))
        )


def _credits(page: object) -> float | None:
    return page.credits_used if isinstance(page, ProviderPage) else None
