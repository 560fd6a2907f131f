"""Looks up host names."""

import asyncio
import socket
import threading
from concurrent.futures import Future


async def addresses_of(host: str, flags: int = 0) -> list[str]:
    """Returns the host's IP addresses, in the order in which to try them.

    A lookup cannot be cancelled, so each has a daemon thread. In the event loop's small pool, a few slow names would
    make healthy ones time out, and would hold a call past its `total_timeout`.
    """
    result: Future[list[str]] = Future()
    result.set_running_or_notify_cancel()

    def look_up() -> None:
        try:
            found = socket.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM, flags=flags)
            result.set_result([str(entry[4][0]) for entry in found])
        except Exception as error:
            result.set_exception(error)

    try:
        threading.Thread(target=look_up, name="link-harvest-dns", daemon=True).start()
    except RuntimeError:
        raise MemoryError from None  # no room for another thread
    return await asyncio.wrap_future(result)
