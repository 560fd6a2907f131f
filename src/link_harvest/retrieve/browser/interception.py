"""Fulfils each request of one page load, redirects hop by hop."""

import asyncio
import logging

from msgspec.structs import replace

from link_harvest import urls
from link_harvest.retrieve.actions import is_action
from link_harvest.retrieve.browser.activity import NetworkActivity
from link_harvest.retrieve.browser.blocked_resources import is_analytics, is_blocked_resource
from link_harvest.retrieve.browser.devtools import LARGEST_BODY, Message, fulfilment, page_type, request_of
from link_harvest.retrieve.browser.history import NavigationHistory, is_renderable, leaves_page_in_place
from link_harvest.retrieve.browser.loader import ResourceLoader
from link_harvest.retrieve.browser.request import Rendering, RenderRequest
from link_harvest.retrieve.browser.tab import Tab
from link_harvest.retrieve.browser.timing import PageClock
from link_harvest.retrieve.redirects import is_trap
from link_harvest.retrieve.response import BodyRule, Response, any_body, may_be_html

log = logging.getLogger(__name__)

_WRITING_METHODS = ("PUT", "PATCH", "DELETE")
_SCRIPTS_REQUESTS = ("XHR", "Fetch")


class RequestInterceptor:
    """Handles the requests that Chromium pauses during one page load."""

    def __init__(self, tab: Tab, request: RenderRequest, clock: PageClock) -> None:
        self.history = NavigationHistory(request.url)
        # Set when the main frame's navigation ends in something other than a page.
        self.outcome: asyncio.Future[Rendering] = asyncio.get_running_loop().create_future()
        self.activity = NetworkActivity(request.fetcher, clock)
        self.interacting = False  # while it is set, the page may neither navigate nor request an action
        self._is_offline = False
        self.unloaded: set[str] = set()
        self.refused_hosts: set[str] = set()
        self._tab = tab
        self._request = request
        self._clock = clock
        self.loader = ResourceLoader(request.fetcher, clock)
        self._in_flight: dict[asyncio.Task[None], str | None] = {}
        self._navigation_id: str | None = None

    def on_event(self, event: str, message: Message) -> None:
        if event == "Fetch.requestPaused":
            self._begin(message)
        elif event == "Network.webSocketCreated":
            self._open_tunnel("http" + message["url"].removeprefix("ws"))
        else:
            self._on_loading_failed(message)

    def _on_loading_failed(self, failed: Message) -> None:
        for task, network_id in self._in_flight.items():
            if network_id == failed["requestId"]:
                task.cancel()
        if failed["requestId"] != self._navigation_id or not self.history.pending_url:
            return
        if failed["errorText"] == "net::ERR_TOO_MANY_REDIRECTS":
            self._finish(self.history.looping())
        elif failed.get("canceled") and self.history.shown:
            self.history.cancel()
        else:
            self._finish(self.history.failing("bad-response", f"the browser gave up ({failed['errorText']})"))

    def stop(self) -> None:
        for task in self._in_flight:
            if task is not asyncio.current_task():
                task.cancel()

    def go_offline(self) -> None:
        """Refuses all that the page sends from now on, so that nothing done to it can reach a server."""
        self._is_offline = True
        self._tab.tunnels.cut()

    def _begin(self, paused: Message) -> None:
        url = urls.without_credentials(paused["request"]["url"])
        if self._is_offline or (self.interacting and self._may_act(url, paused)):
            self._tab.refuse(paused)
            return
        if paused["resourceType"] == "Document" and paused["frameId"] == self._tab.frame_id:
            self._navigation_id = paused.get("networkId")
            self.history.begin(url, redirected="redirectedRequestId" in paused)
            task = asyncio.ensure_future(self._navigate(url, paused))
        elif is_blocked_resource(paused) or self._is_blocked(url) or self._writes(url, paused):
            self._tab.refuse(paused)
            return
        else:
            task = asyncio.ensure_future(self._load(url, paused))
        self.activity.track(task, url, by_script=paused["resourceType"] in _SCRIPTS_REQUESTS)
        self._in_flight[task] = paused.get("networkId")
        task.add_done_callback(self._end)

    def _end(self, task: "asyncio.Task[None]") -> None:
        del self._in_flight[task]
        if not task.cancelled() and (error := task.exception()) and not self.outcome.done():
            self.outcome.set_exception(error)

    def _is_blocked(self, url: str) -> bool:
        if not url.startswith(urls.WEB_SCHEMES) or (self._request.forbidden and self._request.forbidden(url)):
            return True
        return is_analytics(url) and not self._request.fetcher.credentials.reach(url)

    def _may_act(self, url: str, paused: Message) -> bool:
        """A document is a navigation or a submitted form, also in a frame. Feeds are read by GET, or by POST."""
        if paused["resourceType"] == "Document" or paused["request"]["method"] in _WRITING_METHODS:
            return True
        return url.startswith(urls.WEB_SCHEMES) and is_action(url)

    def _writes(self, url: str, paused: Message) -> bool:
        """Says whether a script or a frame would change something with the user's session."""
        fetcher = self._request.fetcher
        if fetcher.options.get("follow_actions") or not fetcher.credentials.sign_in_to(url):
            return False
        is_document, method = paused["resourceType"] == "Document", paused["request"]["method"]
        return method in _WRITING_METHODS or is_action(url, signed_in=True, by_script=not is_document)

    def _open_tunnel(self, url: str) -> bool:
        # We cannot see into a tunnel to take cookies out, and a folder has no server to connect to.
        if self._is_blocked(url) or self._tab.storage_state.exposed_to(url) or self._request.fetcher.is_local(url):
            return False
        if self._is_offline or not self._request.fetcher.may_contact(url):
            return False
        self.activity.count += 1
        self._tab.tunnels.expect(url)
        return True

    async def _get(self, url: str, paused: Message, wants_body: BodyRule) -> Response:
        headers = self._tab.storage_state.cleaned(url, paused["request"]["headers"])
        return await self.loader.get(request_of(url, paused["request"], headers, wants_body), paused["resourceType"])

    async def _load(self, url: str, paused: Message) -> None:
        requested, is_frame = paused["request"], paused["resourceType"] == "Document"
        if (
            requested["method"] == "GET"
            and requested["headers"].get("Accept") == "text/event-stream"
            and self._open_tunnel(url)
        ):
            # It has no end to wait for, so the browser reads it itself. Headers given here do not follow a redirect.
            own = self._request.fetcher.credentials.headers_for(url, requested["headers"].get("Cookie", ""))
            headers = [{"name": name, "value": value} for name, value in (requested["headers"] | own).items()]
            await self._tab.try_send("Fetch.continueRequest", requestId=paused["requestId"], headers=headers)
            return
        response = await self._get(url, paused, may_be_html if is_frame else any_body)
        if response.error == "timeout" and paused["resourceType"] in _SCRIPTS_REQUESTS:
            self.activity.note_timeout(url)
        failed = response.error or response.skipped or len(response.body or b"") > LARGEST_BODY
        if failed or (response.status or 0) >= 400:
            bare_url = url.partition("?")[0]  # a script may have put a token in the query
            if paused["resourceType"] in ("Script", *_SCRIPTS_REQUESTS):
                self.unloaded.add(bare_url)
                if response.skipped == "external" and urls.hostname(url).strip("."):  # not a slip such as `//../a`
                    self.refused_hosts.add(urls.split(url)[1])
            log.info("%s could not load %s: %s", self._request.url, bare_url, response.describe())
        if failed or not await self._fulfil(paused, response):
            self._tab.refuse(paused)

    async def _fulfil(self, paused: Message, response: Response, content_type: str | None = None) -> bool:
        if paused["resourceType"] == "Document" and not response.location:
            self._tab.origins.add(urls.origin(response.url))
            for cookie in self._tab.storage_state.exposed_to(response.url):  # its scripts could read them
                await self._tab.send(
                    "Network.deleteCookies", **{key: cookie[key] for key in ("name", "domain", "path")}
                )
        message = fulfilment(response, content_type)
        return await self._tab.try_send("Fetch.fulfillRequest", requestId=paused["requestId"], **message)

    async def _navigate(self, url: str, paused: Message) -> None:
        history = self.history
        if history.too_long:
            self._finish(history.looping())
            return
        navigations = history.navigations
        response = await self._destination(url, paused)
        if navigations != history.navigations:
            return  # the page began another navigation meanwhile
        if response.location and response.status and urls.resolve_web(response.location, url):
            history.redirect(response, response.status)
            await self._fulfil(paused, response)
        elif history.shown and leaves_page_in_place(response):
            history.cancel()
            self._tab.refuse(paused)
        elif not is_renderable(response):
            self._finish(history.ending_in(response))
        elif len(response.body or b"") > LARGEST_BODY:
            self._finish(history.failing("too-large", f"a browser takes no more than {LARGEST_BODY:,} bytes"))
        else:
            self.stop()  # what the page before still waited for
            history.commit(response)
            self._clock.started = True
            shown = tuple(pair for pair in response.headers if pair[0].lower() != "content-disposition")
            await self._fulfil(paused, replace(response, headers=shown), page_type(response))

    async def _destination(self, url: str, paused: Message) -> Response:
        request = self._request
        if self.history.navigations == 1:
            if request.document and request.document.body is not None:
                return replace(request.document, url=url)
        elif is_trap(url):
            return Response(url, skipped="trap", detail="the URL is too long, or repeats a path segment")
        elif self._writes(url, paused) and not request.screen:
            return Response(url, skipped="action")
        elif request.screen and (refusal := await request.screen(url)):
            return refusal
        return await self._get(url, paused, may_be_html)

    def _finish(self, rendering: Rendering) -> None:
        if not self.outcome.done():
            self.outcome.set_result(rendering)
