"""Maps the exceptions of an HTTP request to our kinds of error.

The library's messages are not passed on: they can quote a proxy's password, and they vary from run to run.
"""

import socket
import ssl

import aiohttp
from aiohttp.http import HttpProcessingError

from link_harvest.retrieve.decompression import BrokenCompressionError
from link_harvest.retrieve.guard import RefusedAddressError
from link_harvest.retrieve.response import Response

FAILURES = (aiohttp.ClientError, HttpProcessingError, OSError, ValueError, BrokenCompressionError)


def failure(url: str, error: BaseException) -> Response:
    cause = (
        error.os_error
        if isinstance(error, aiohttp.ClientConnectorError) and not isinstance(error, ssl.SSLError)
        else error
    )
    if isinstance(cause, RefusedAddressError):
        return Response(url, skipped="refused-address", detail=str(cause), unreachable=True)
    if isinstance(error, aiohttp.ClientProxyConnectionError | aiohttp.ClientHttpProxyError):
        return Response(url, error="connection", detail="the proxy did not connect", temporary=True, unreachable=True)
    if isinstance(cause, socket.gaierror | UnicodeError) or isinstance(error, aiohttp.ClientConnectorDNSError):
        temporary = getattr(cause, "errno", None) == socket.EAI_AGAIN
        return Response(url, error="dns", detail="the host name was not found", temporary=temporary, unreachable=True)
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        reason = getattr(error.certificate_error, "verify_message", None) or "the certificate is not valid"
        return Response(url, error="tls", detail=reason, unreachable=True)
    if isinstance(error, aiohttp.ClientSSLError):
        return Response(url, error="tls", detail="the TLS handshake failed", unreachable=True)
    if isinstance(error, aiohttp.ClientConnectorError):
        detail = "the connection was refused" if isinstance(cause, ConnectionRefusedError) else "no connection was made"
        return Response(url, error="connection", detail=detail, temporary=True, unreachable=True)
    if isinstance(error, aiohttp.ClientConnectionError | OSError):
        return Response(url, error="connection", detail="the server closed the connection", temporary=True)
    if isinstance(error, BrokenCompressionError):
        return Response(url, error="bad-response", detail=str(error), temporary=True)
    if isinstance(error, ValueError):
        return Response(url, error="connection", detail="the URL or a header cannot be sent over HTTP")
    cut_short = isinstance(error, aiohttp.ClientPayloadError)
    detail = "the body is cut short or badly framed" if cut_short else "the response is not valid HTTP"
    return Response(url, error="bad-response", detail=detail, temporary=True)
