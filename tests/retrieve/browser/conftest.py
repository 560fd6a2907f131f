import asyncio
from contextlib import ExitStack, closing
from dataclasses import dataclass

import pytest

from link_harvest.jobs.loop import LoopThread
from link_harvest.jobs.session import Session
from link_harvest.model.documents import ParseOptions
from link_harvest.options.shared import ClientOptions
from link_harvest.page.reader import read_document
from link_harvest.retrieve.browser.browser import Browser, Rendering
from support.browser_server import BrowserServer


@dataclass
class Rendered:
    rendering: Rendering

    def __post_init__(self):
        self.response, self.note, self.route = self.rendering.chain.response, self.rendering.note, self.rendering.route
        self.hops = [(hop.url, hop.status) for hop in self.rendering.chain.redirects]

    @property
    def links(self):
        assert self.response.body is not None, self.response
        reading = ParseOptions(url=self.response.url, charset=self.response.charset, rendered=True)
        return read_document(self.response.body, reading).occurrences

    @property
    def hrefs(self):
        return [link.raw_href for link in self.links]


class Renderer:
    """Blocking calls to one Browser."""

    def __init__(self, servers=()):
        self.loop = LoopThread()
        self.browser = Browser(None, servers)
        self._sessions = {confined: Session({}, confined=confined) for confined in (False, True)}

    def job(self, url, *, confined=False, folder=None, **given):
        session = self._sessions[confined]
        # The timeout is generous, so that only the tests about it depend on the machine's load.
        return session.fetcher(session.options(ClientOptions, {"timeout_ms": 30_000} | given), [url], folder)

    def __call__(self, url, job=None, document=None, screen=None, forbidden=None, **given):
        work = self.browser.render(job or self.job(url, **given), url, document, screen=screen, forbidden=forbidden)
        return Rendered(self.loop.run(work))

    def together(self, *urls, job=None, **given):
        job = job or self.job(urls[0], **given)

        async def render_all():
            return await asyncio.gather(*(self.browser.render(job, url) for url in urls))

        return [Rendered(each) for each in self.loop.run(render_all())]

    def close(self):
        for part in (self.browser, *self._sessions.values()):
            self.loop.run(part.close())
        self.loop.close()


@pytest.fixture(scope="module")
def render(request):
    """A module can ask for a remote browser as well, by an indirect parameter."""
    with ExitStack() as parts:
        is_remote = getattr(request, "param", "local") == "remote"
        yield parts.enter_context(closing(Renderer([parts.enter_context(BrowserServer()).url] if is_remote else ())))


@pytest.fixture
def render_on():
    """Makes a `render` that uses these servers."""
    with ExitStack() as parts:
        yield lambda *servers: parts.enter_context(closing(Renderer([server.url for server in servers])))


@pytest.fixture(scope="session")
def scripted():
    """Makes a page that runs a script, in which `link(href)` adds a link."""

    def page(script, html=""):
        link = (
            "const link = href => document.body.append(Object.assign(document.createElement('a'), {href, text: 'go'}))"
        )
        return f"<!doctype html><body>{html}<script>{link}; (async () => {{ {script} }})()</script>"

    return page
