"""Maps the exceptions of an HTTP request to our kinds of error.

The library's messages are not passed on: they can quote a proxy's password, and they vary from run to run.
"""

import errno
import socket
import ssl
from copy import copy
from http import HTTPStatus

import aiohttp
from aiohttp.http import HttpProcessingError

from link_harvest.phrases import Phrase
from link_harvest.retrieve.decompression import BrokenCompressionError
from link_harvest.retrieve.guard import RefusedAddressError
from link_harvest.retrieve.response import Response

FAILURES = (aiohttp.ClientError, HttpProcessingError, OSError, ValueError, BrokenCompressionError, MemoryError)

_NO_MEMORY = "this machine ran out of memory"
_NO_DESCRIPTORS = "this process ran out of file descriptors; raise `ulimit -n`"
_NO_PORTS = Phrase("this machine ran out of local ports; lower {--concurrency}")
_SHORTAGES = {
    errno.EMFILE: _NO_DESCRIPTORS,
    errno.ENFILE: _NO_DESCRIPTORS,
    errno.ENOMEM: _NO_MEMORY,
    errno.ENOBUFS: _NO_MEMORY,
    errno.EADDRNOTAVAIL: _NO_PORTS,
    errno.EADDRINUSE: _NO_PORTS,
    10024: _NO_DESCRIPTORS,  # WSAEMFILE, for which Windows has a number of its own
}
# OpenSSL's X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY and X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE
_UNKNOWN_ISSUER = (20, 21)


def shortage(error: BaseException) -> str | None:
    """Says what this machine ran out of, if that is why no connection was made."""
    if isinstance(error, aiohttp.ClientConnectorError):
        if isinstance(error, aiohttp.ClientSSLError) or isinstance(error.os_error, RefusedAddressError):
            return None
        if error.errno == errno.EADDRNOTAVAIL and ":" in error.host:
            return None  # a machine without IPv6 gives this too, and waiting does not help
        error = error.os_error
    elif isinstance(error, aiohttp.ClientError) or not isinstance(error, OSError):
        return None
    if isinstance(error, socket.gaierror) or error.errno is None:
        # A lookup that cannot open a socket says "unknown host", and errors for several addresses merge into one text.
        try:
            socket.socket().close()
        except OSError as probed:
            return _SHORTAGES.get(probed.errno or 0)
        return _NO_MEMORY if error.errno == socket.EAI_MEMORY else None
    return _SHORTAGES.get(error.errno)


def local_error(url: str, detail: str, *, unreachable: bool = True) -> Response:
    """Returns the result of a request that failed on our side, and so says nothing about the URL."""
    return Response(
        url, skipped="local-error", detail=str(detail), problem=OSError(detail), temporary=True, unreachable=unreachable
    )


def failure(url: str, error: BaseException) -> Response:
    cause = (
        error.os_error
        if isinstance(error, aiohttp.ClientConnectorError) and not isinstance(error, ssl.SSLError)
        else error
    )
    if isinstance(cause, RefusedAddressError):
        return Response(url, skipped="refused-address", detail=str(cause), problem=copy(cause), unreachable=True)
    if isinstance(error, MemoryError):
        return local_error(url, _NO_MEMORY, unreachable=False)
    if isinstance(error, aiohttp.ClientProxyConnectionError):
        return local_error(url, "no connection was made to the proxy; check HTTP_PROXY and HTTPS_PROXY")
    if isinstance(error, aiohttp.ClientHttpProxyError):
        if error.status == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
            return local_error(url, "the proxy wants a user name and password; put them in HTTPS_PROXY")
        return Response(url, error="connection", detail="the proxy did not connect", temporary=True, unreachable=True)
    if isinstance(cause, socket.gaierror | UnicodeError) or isinstance(error, aiohttp.ClientConnectorDNSError):
        temporary = getattr(cause, "errno", None) == socket.EAI_AGAIN
        return Response(url, error="dns", detail="the host name was not found", temporary=temporary, unreachable=True)
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        reason = getattr(error.certificate_error, "verify_message", None) or "the certificate is not valid"
        if getattr(error.certificate_error, "verify_code", None) in _UNKNOWN_ISSUER:
            reason = "the certificate's issuer is unknown; the server may have left out an intermediate certificate"
            return Response(url, error="tls", detail=reason, unreachable=True, code="incomplete-chain")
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
