"""Helpers for tests of the fetcher."""

import asyncio
import ssl

from link_harvest.jobs.loop import run_alone
from link_harvest.jobs.session import Session
from link_harvest.options.shared import ClientOptions
from link_harvest.retrieve.redirects import fetch_page
from link_harvest.retrieve.response import any_body


def fetch(*urls, typed=None, **options):
    """Requests the URLs side by side, with no retry by default, and returns the final responses."""

    async def job():
        session = Session({"retries": 0} | options)
        try:
            fetcher = session.fetcher(session.options(ClientOptions, {}), typed or [f"{urls[0]}/"])
            urls_with_path = (url if url.count("/") > 2 else f"{url}/" for url in urls)
            chains = await asyncio.gather(*(fetch_page(fetcher, url, any_body) for url in urls_with_path))
            return [chain.response for chain in chains]
        finally:
            await session.close()

    return run_alone(job())


def raw(data):
    """Returns a route that sends these bytes and closes the connection."""
    return lambda request: request.wfile.write(data) and None


def stall(request):
    request.server.closing.wait()


def tls_for(authority, name="127.0.0.1", **keywords):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(name, **keywords).configure_cert(context)
    return context
