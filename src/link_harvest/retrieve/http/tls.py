"""TLS settings that accept the servers which a browser accepts."""

import os
import ssl
import sys
from functools import cache

from link_harvest.errors import UsageError

_CA_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")
_SYSTEM_CA_DIRECTORY = "/etc/ssl/certs"
# Python leaves out RSA key exchange and SHA-1 MACs, which browsers still offer. They come last.
_OLDER_CIPHERS = "ECDHE-RSA-AES128-SHA:ECDHE-RSA-AES256-SHA:AES128-GCM-SHA256:AES256-GCM-SHA384:AES128-SHA:AES256-SHA"
_LEGACY_SERVER_CONNECT = 0x4  # OpenSSL's option for servers without RFC 5746, which Python names only from 3.12


def tls_context(*, insecure: bool = False) -> ssl.SSLContext:
    """Returns a context that trusts the system's certificates and those that the usual environment variables name."""
    return _context(insecure, tuple((name, os.environ[name]) for name in _CA_VARIABLES if os.environ.get(name)))


@cache
def _context(insecure: bool, bundles: tuple[tuple[str, str], ...]) -> ssl.SSLContext:
    if insecure:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    else:
        context = _trusting_the_system()
        for path, name in {path: name for name, path in bundles}.items():
            try:
                context.load_verify_locations(path)
            except (FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError, ssl.SSLError):
                raise UsageError(
                    f"{name} names {path}, which is no file of PEM certificates. Fix or unset it."
                ) from None
    usual = [cipher["name"] for cipher in ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).get_ciphers()]
    context.set_ciphers(":".join([*usual, _OLDER_CIPHERS]))
    context.set_alpn_protocols(["http/1.1"])
    context.options |= _LEGACY_SERVER_CONNECT
    return context


def _trusting_the_system() -> ssl.SSLContext:
    context: ssl.SSLContext
    if sys.platform == "darwin" or sys.platform == "win32":
        import truststore

        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    else:
        # truststore has only OpenSSL to ask here, and would load the certificates again for every connection.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(capath=_SYSTEM_CA_DIRECTORY)  # conda's Python, for one, has a store of its own
    context.set_default_verify_paths()
    # As in a browser, a trusted certificate need not be a root.
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    return context
