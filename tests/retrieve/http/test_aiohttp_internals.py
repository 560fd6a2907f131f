"""The private parts of aiohttp that we use. These must pass before its bound in pyproject.toml is raised."""

import asyncio

from link_harvest.retrieve.http.connections import Connections
from link_harvest.retrieve.http.protocol import LenientProtocol


def test_aiohttp_has_the_private_attributes_that_we_use(serve):
    def unfinished(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\npart")
        site.closing.wait()

    site, other = serve({"/": unfinished}), serve()

    async def use():
        connections = Connections(max_sockets=0)
        session = connections.session(guarded=False)
        try:
            async with session.get(site.url) as response:
                protocol = response.connection.protocol
                assert isinstance(protocol, LenientProtocol)  # _factory, _loop
                assert protocol._payload is response.content
                assert session.connector.size == 1  # _acquired
            for server in (other, serve()):
                async with session.get(server.url) as response:
                    await response.read()
                # The connection is idle in _conns, and _create_connection has closed the one before it.
                assert session.connector.size == 1
            connections.close_idle()
            assert session.connector.size == 0
        finally:
            await connections.close()

    asyncio.run(use())
