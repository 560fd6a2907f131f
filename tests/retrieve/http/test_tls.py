import hashlib
import ssl

import pytest
import trustme
from cryptography import x509

import link_harvest
from link_harvest.retrieve.http import tls
from support.crawling import crawl
from support.fetching import fetch, tls_for


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture(scope="module")
def bundle(authority, tmp_path_factory):
    path = tmp_path_factory.mktemp("tls") / "ca.pem"
    authority.cert_pem.write_to_path(path)
    return str(path)


@pytest.fixture
def trusted(authority, bundle, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", bundle)
    return authority


def test_certificates(serve, authority, bundle, monkeypatch):
    site, misnamed = (serve(fallback="page", tls=tls_for(authority, name)) for name in ("127.0.0.1", "other.example"))
    with pytest.raises(link_harvest.StartError, match=r"tls.*insecure"):
        crawl(site)
    assert crawl(site, insecure=True).coverage.pages_read == 1
    monkeypatch.setenv("SSL_CERT_FILE", bundle)
    assert crawl(site).coverage.pages_read == 1
    with pytest.raises(link_harvest.StartError, match="mismatch"):
        crawl(misnamed)


def test_a_proxys_own_certificate_is_checked(serve, authority, monkeypatch):
    proxy = serve(fallback="page", tls=tls_for(authority))
    monkeypatch.setenv("http_proxy", proxy.url)
    assert (fetch("http://127.0.0.2:9/")[0].error, proxy.seen) == ("tls", [])


@pytest.mark.parametrize("insecure", [False, True])
def test_rsa_key_exchange_and_alpn_are_offered(serve, trusted, insecure):
    context = tls_for(trusted, key_type=trustme.KeyType.RSA)
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    context.set_ciphers("AES128-SHA")
    context.set_alpn_protocols(["h2", "http/1.1"])
    site = serve(fallback=lambda request: str(request.connection.selected_alpn_protocol()), tls=context)
    assert fetch(site.url, insecure=insecure)[0].body == b"http/1.1"


def test_a_missing_intermediate_is_told_from_other_faults(serve, trusted):
    intermediate = trusted.create_child_ca()
    leaf = intermediate.issue_cert("127.0.0.1")
    leaf.cert_chain_pems[1:] = []
    leaf.private_key_and_cert_chain_pem = trustme.Blob(leaf.private_key_pem.bytes() + leaf.cert_chain_pems[0].bytes())
    incomplete = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    leaf.configure_cert(incomplete)
    contexts = incomplete, tls_for(intermediate), tls_for(intermediate, "other.example")
    responses = fetch(*(serve(fallback="page", tls=context).url for context in contexts))
    assert [(response.error, response.code == "incomplete-chain") for response in responses] == [
        ("tls", True),
        (None, False),
        ("tls", False),
    ]


def test_the_systems_store_is_trusted_beside_a_named_bundle(serve, trusted, tmp_path, monkeypatch):
    system = trustme.CA(organization_name="system", organization_unit_name="test")
    # OpenSSL finds a certificate by the hash of its subject's canonical form.
    subject = x509.load_pem_x509_certificate(system.cert_pem.bytes()).subject.public_bytes()[2:]
    name = hashlib.sha1(subject).digest()[3::-1].hex()
    system.cert_pem.write_to_path(tmp_path / f"{name}.0")
    monkeypatch.setattr(tls, "_SYSTEM_CA_DIRECTORY", str(tmp_path))
    tls._context.cache_clear()
    sites = [serve(fallback="page", tls=tls_for(authority)) for authority in (system, trusted)]
    assert [response.status for response in fetch(*(site.url for site in sites))] == [200, 200]
